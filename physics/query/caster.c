// Walks a cast through the world's trees and each body's pieces, keeping the nearest hits.
#include "physics/query/caster.h"

#include <float.h>

static bool hit_precedes(const PhysdHit *a, const PhysdHit *b) {
    if (a->distance != b->distance) {
        return a->distance < b->distance;
    }
    if (a->body.index != b->body.index) {
        return a->body.index < b->body.index;
    }
    if (a->collider != b->collider) {
        return a->collider < b->collider;
    }
    // Two pieces of one collider: any rule will do that ignores the order of visits.
    const double first[] = {a->normal.x, a->normal.y, a->normal.z, a->point.x, a->point.y, a->point.z};
    const double second[] = {b->normal.x, b->normal.y, b->normal.z, b->point.x, b->point.y, b->point.z};
    int at = 0;
    while (at < 5 && first[at] == second[at]) {
        at++;
    }
    return first[at] < second[at];
}

// The place that a hit competes for: its collider's, else a new one, else the last.
static uint32_t hit_place(const Caster *caster, const PhysdHit *hit) {
    if (caster->compound->piece_count > 1) {
        for (uint32_t i = 0; i < caster->count; i++) {
            if (caster->hits[i].body.index == hit->body.index && caster->hits[i].collider == hit->collider) {
                return i;
            }
        }
    }
    return caster->count < caster->capacity ? caster->count : caster->count - 1;
}

static void hit_keep(Caster *caster, const PhysdHit *hit) {
    uint32_t at = hit_place(caster, hit);
    if (at == caster->count) {
        caster->count++;
    } else if (!hit_precedes(hit, &caster->hits[at])) {
        return;
    }
    for (; at > 0 && hit_precedes(hit, &caster->hits[at - 1]); at--) {
        caster->hits[at] = caster->hits[at - 1];
    }
    caster->hits[at] = *hit;
}

static double piece_visit(void *context, uint32_t index, double reach) {
    Caster *caster = context;
    const Piece *piece = &caster->compound->pieces[index];
    PhysdHit hit = {.body = caster->body, .collider = piece->collider};
    if (!filter_sees_piece(caster->filter, piece) || !caster->test(caster, piece, reach, &hit)) {
        return reach;
    }
    hit_keep(caster, &hit);
    return caster->count == caster->capacity ? caster->hits[caster->count - 1].distance : reach;
}

static TreeCast path_in_frame(const TreeCast *path, const Pose *frame, double reach) {
    TreeCast local = {point_sub(path->origin, frame->position), path->direction, path->half, reach};
    if (!quat_equal(frame->rotation, QUAT_IDENTITY)) {
        local.origin = quat_unrotate_point(frame->rotation, local.origin);
        local.direction = quat_unrotate_point(frame->rotation, local.direction);
        if (!vec3_is_zero(path->half)) {
            Bounds box = {vec3_negate(path->half), path->half};
            local.half = bounds_rotate(box, quat_conjugate(frame->rotation)).max;
        }
    }
    return local;
}

static double body_visit(void *context, uint32_t body, double reach) {
    Caster *caster = context;
    caster->body = world_body_id(caster->world, body);
    if (!filter_sees_body(caster->filter, caster->body)) {
        return reach;
    }
    caster->compound = world_body_compound(caster->world, body);
    caster->pose = world_body_pose(caster->world, body);
    caster->local_path = path_in_frame(&caster->path, caster->pose, reach);
    if (caster->compound->piece_count == 1 || world_body(caster->world, body)->soft) {
        return piece_visit(caster, 0, reach);
    }
    return tree_cast(caster->compound->tree, caster->world->runtime.isa, &caster->local_path, piece_visit,
                     caster);
}

static double motion_visit(void *context, uint32_t motion, double reach) {
    const Caster *caster = context;
    return body_visit(context, world_motion(caster->world, motion)->body, reach);
}

void caster_run(Caster *caster) {
    const State *state = &caster->world->state;
    PhysdIsa isa = caster->world->runtime.isa;
    caster->count = 0;
    if (caster->capacity > 0) {
        TreeCast path = caster->path;
        path.reach = tree_cast(world_tree(&state->fixed_tree), isa, &path, body_visit, caster);
        tree_cast(world_tree(&state->moving_tree), isa, &path, motion_visit, caster);
    }
}

void caster_run_body(Caster *caster, uint32_t body) {
    bool full = caster->count == caster->capacity;
    body_visit(caster, body, full ? caster->hits[caster->count - 1].distance : caster->path.reach);
}

typedef struct Batch {
    Caster *caster;
    const TreeCast *paths;
    PhysdHit *hits;
} Batch;

static double batch_body_visit(void *context, uint32_t path, uint32_t body) {
    const Batch *batch = context;
    Caster *caster = batch->caster;
    caster->path = batch->paths[path];
    caster->hits = &batch->hits[path];
    caster->count = caster->hits->body.generation != 0;
    return body_visit(caster, body, caster->path.reach);
}

static double batch_motion_visit(void *context, uint32_t path, uint32_t motion) {
    const Batch *batch = context;
    return batch_body_visit(context, path, world_motion(batch->caster->world, motion)->body);
}

void caster_run_batch(Caster *caster, TreeCast *paths, uint32_t count, PhysdHit *hits) {
    const State *state = &caster->world->state;
    PhysdIsa isa = caster->world->runtime.isa;
    caster->capacity = 1;
    Batch batch = {caster, paths, hits};
    tree_cast_batch(world_tree(&state->fixed_tree), isa,
                    &(TreeBatch){paths, count, batch_body_visit, &batch, state->bodies.items, sizeof(Body)});
    tree_cast_batch(
        world_tree(&state->moving_tree), isa,
        &(TreeBatch){paths, count, batch_motion_visit, &batch, state->motions.items, sizeof(Motion)});
}

bool direction_normalize(Point *direction) {
    // Powers of two bring any length to where its square is a normal number, and change no digit.
    double squared = point_dot(*direction, *direction);
    if (!(squared > 0x1p-600 && squared < 0x1p600)) {
        *direction = point_scale(*direction, squared < 1.0 ? 0x1p600 : 0x1p-600);
        squared = point_dot(*direction, *direction);
    }
    double length = sqrt(squared);
    *direction = (Point){direction->x / length, direction->y / length, direction->z / length};
    return length > 0.0 && length <= DBL_MAX;
}
