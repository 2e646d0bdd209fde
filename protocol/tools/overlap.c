// scene_overlap.
#include "protocol/query/filter.h"
#include "protocol/query/probe.h"
#include "protocol/tools/page.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

#include <stdlib.h>

typedef struct OverlapArguments {
    Target target;
    bool colliders;
    Page page;
    FilterSpec filter;
    ProbeSpec probe;
} OverlapArguments;

static const Field argument_fields[] = {
    WORLD_FIELD,
    {"probe", &probe_type, AT(OverlapArguments, probe), .flags = FIELD_INLINE | FIELD_REQUIRED},
    {"filter", &filter_type, AT(OverlapArguments, filter), .flags = FIELD_INLINE},
    {"colliders", &type_bool, "Also say which colliders of each body", AT(OverlapArguments, colliders)},
    {"page", &page_type, AT(OverlapArguments, page), .flags = FIELD_INLINE},
    {0},
};

static const Field result_fields[] = {
    {"names", LIST_OF(&type_string), .about = "The bodies, in the world's order"},
    {"colliders", LIST_OF(LIST_OF(&type_u32)),
     .about = "If asked for: for each name, the indices of its colliders that are overlapped",
     .flags = FIELD_OPTIONAL},
    {"page", &page_result_type, .flags = FIELD_INLINE},
    {0},
};

// The overlaps from `first` up to `end`, which belong to whole bodies.
typedef struct Listing {
    const PhysdOverlap *overlaps;
    uint32_t first, end;
    uint32_t total; // of bodies, on every page
} Listing;

static bool starts_body(const PhysdOverlap *overlaps, uint32_t at) {
    return at == 0 || overlaps[at].body.index != overlaps[at - 1].body.index;
}

// A cursor is a body's index, so that edits between pages neither repeat nor skip a body.
static Listing listing_find(const PhysdOverlap *overlaps, uint32_t count, const Page *page) {
    Listing listing = {.overlaps = overlaps};
    uint32_t listed = 0;
    for (uint32_t at = 0; at < count; at++) {
        listing.total += starts_body(overlaps, at);
        if (overlaps[at].body.index < page->cursor) {
            listing.first = listing.end = at + 1;
            continue;
        }
        listed += starts_body(overlaps, at);
        listing.end = listed <= page->limit ? at + 1 : listing.end;
    }
    return listing;
}

static void names_write(JsonWriter *json, const PhysdWorld *physics, const Listing *listing) {
    json_begin_array(json, "names");
    for (uint32_t at = listing->first; at < listing->end; at++) {
        if (starts_body(listing->overlaps, at)) {
            json_string(json, NULL, physd_body_name(physics, listing->overlaps[at].body));
        }
    }
    json_end_array(json);
}

static void colliders_write(JsonWriter *json, const Listing *listing) {
    json_begin_array(json, "colliders");
    for (uint32_t at = listing->first; at < listing->end;) {
        json_begin_array(json, NULL);
        do {
            json_uint(json, NULL, listing->overlaps[at++].collider);
        } while (at < listing->end && !starts_body(listing->overlaps, at));
        json_end_array(json);
    }
    json_end_array(json);
}

static bool overlap(Job *job) {
    const OverlapArguments *arguments = job->arguments;
    const PhysdWorld *physics = job->world->physics;
    PhysdFilter filter;
    if (!filter_resolve(&arguments->filter, physics, (PhysdBodyId){0}, job->arena, &filter, job->fault)) {
        return false;
    }
    PhysdOverlap *overlaps;
    uint32_t count;
    PhysdError error;
    if (!physd_overlap(physics, &arguments->probe.probe, &filter, &overlaps, &count, &error)) {
        return probe_fault(job->fault, error);
    }
    Listing listing = listing_find(overlaps, count, &arguments->page);
    names_write(job->json, physics, &listing);
    if (arguments->colliders) {
        colliders_write(job->json, &listing);
    }
    bool cut = listing.end < count;
    page_write(job->json, listing.total, cut, cut ? overlaps[listing.end].body.index : 0);
    free(overlaps);
    return true;
}

const Tool scene_overlap_tool = {
    .name = "scene_overlap",
    .about = "List the bodies that a shape would overlap at a place. Use it to find what is nearby, or to "
             "check that a spot is free before adding a body.",
    .details =
        "Colliders are tested exactly, not by their bounds. Triggers, colliders with can_collide off and "
        "disabled bodies are left out. The shape must be a solid, so not an exact mesh or a heightfield.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(OverlapArguments, argument_fields)},
    .result = result_fields,
    .example = "{\"shape\":\"sphere\",\"radius\":3,\"position\":[0,1,0]}",
    .handle = overlap,
};
