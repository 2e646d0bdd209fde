// Listing the colliders that a probe overlaps.
#include "physics/base/error.h"
#include "physics/collide/collide.h"
#include "physics/query/filter.h"
#include "physics/query/probe.h"
#include "physics/query/soft_skin.h"

#include <stdlib.h>

typedef struct OverlapSearch {
    const PhysdWorld *world;
    const PhysdFilter *filter;
    Probe probe;
    uint32_t body; // being visited
    PhysdOverlap *found;
    uint32_t count, capacity;
    bool out_of_memory;
} OverlapSearch;

static bool overlap_add(OverlapSearch *search, uint32_t collider) {
    if (search->count == search->capacity) {
        uint64_t capacity = 2 * (uint64_t)search->capacity + 16;
        PhysdOverlap *grown =
            capacity <= UINT32_MAX ? realloc(search->found, capacity * sizeof *grown) : NULL;
        if (!grown) {
            search->out_of_memory = true;
            return false;
        }
        search->found = grown;
        search->capacity = (uint32_t)capacity;
    }
    search->found[search->count++] = (PhysdOverlap){world_body_id(search->world, search->body), collider};
    return true;
}

static bool piece_visit(void *context, uint32_t index) {
    OverlapSearch *search = context;
    const Piece *piece = &world_body_compound(search->world, search->body)->pieces[index];
    if (!filter_sees_piece(search->filter, piece)) {
        return true;
    }
    const Probe *probe = &search->probe;
    const Pose *pose = world_body_pose(search->world, search->body);
    for (uint32_t i = 0; i < probe->compound->piece_count; i++) {
        ProbePair pair = probe_pair(&probe->compound->pieces[i], probe->pose, piece, *pose);
        if (shapes_overlap(pair.a, pair.b, &pair.b_in_a, search->world->runtime.isa)) {
            return overlap_add(search, piece->collider);
        }
    }
    return true;
}

static Bounds probe_bounds(const Probe *probe, Pose pose) {
    return bounds_transform(bounds_grow(probe->compound->bounds, PROBE_MARGIN), pose);
}

static bool body_visit(void *context, uint32_t body) {
    OverlapSearch *search = context;
    const PhysdWorld *world = search->world;
    if (filter_sees_body(search->filter, world_body_id(world, body))) {
        search->body = body;
        if (world_body(world, body)->soft) {
            bool met = filter_sees_piece(search->filter, world_body_compound(world, body)->pieces) &&
                       soft_skin_overlaps(world, body, &search->probe);
            return !met || overlap_add(search, 0);
        }
        Bounds local =
            probe_bounds(&search->probe, pose_relative(*world_body_pose(world, body), search->probe.pose));
        compound_overlap(world_body_compound(world, body), world->runtime.isa, local, piece_visit, search);
    }
    return !search->out_of_memory;
}

static int overlap_compare(const void *first, const void *second) {
    const PhysdOverlap *a = first, *b = second;
    return compare_numbers((uint64_t)a->body.index << 32 | a->collider,
                           (uint64_t)b->body.index << 32 | b->collider);
}

// A collider of several pieces may have been found more than once.
static uint32_t overlaps_sort_unique(PhysdOverlap *overlaps, uint32_t count) {
    if (count == 0) {
        return 0;
    }
    qsort(overlaps, count, sizeof *overlaps, overlap_compare);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < count; i++) {
        if (overlap_compare(&overlaps[i], &overlaps[kept - 1]) != 0) {
            overlaps[kept++] = overlaps[i];
        }
    }
    return kept;
}

bool physd_overlap(const PhysdWorld *world, const PhysdProbe *probe, const PhysdFilter *filter,
                   PhysdOverlap **overlaps, uint32_t *count, PhysdError *error) {
    OverlapSearch search = {.world = world, .filter = filter};
    if (!probe_build(probe, &search.probe, error)) {
        return false;
    }
    world_overlap(world, probe_bounds(&search.probe, search.probe.pose), body_visit, &search);
    compound_release(search.probe.compound);
    if (search.out_of_memory) {
        free(search.found);
        return error_set(error, PHYSD_NO_MEMORY, "", "out of memory");
    }
    *overlaps = search.found;
    *count = overlaps_sort_unique(search.found, search.count);
    return true;
}
