// The fields of a body that are applied after it has been added.
#include "protocol/scene/body.h"

#include "protocol/joints/mover.h"
#include "protocol/scene/lookup.h"

#include <stdlib.h>

static const Field links_fields[] = {
    {"ignore", &type_names, "Bodies that it passes through, and that pass through it", AT(BodyLinks, ignore)},
    {"movers", LIST_OF(&mover_type), "Lasting forces, held velocities and poses to seek",
     AT(BodyLinks, movers), .max = PHYSD_MAX_MOVERS},
    {"parts", &body_parts_type, AT(BodyLinks, parts), .flags = FIELD_INLINE},
    {0},
};
const Type body_links_type = {RECORD(BodyLinks, links_fields)};

static int compare_indices(const void *a, const void *b) {
    uint32_t left = ((const PhysdBodyId *)a)->index;
    uint32_t right = ((const PhysdBodyId *)b)->index;
    return (left > right) - (left < right);
}

static uint32_t drop_repeats(PhysdBodyId *ids, uint32_t count) {
    qsort(ids, count, sizeof *ids, compare_indices);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept == 0 || ids[kept - 1].index != ids[i].index) {
            ids[kept++] = ids[i];
        }
    }
    return kept;
}

static bool apply_ignore(PhysdWorld *physics, PhysdBodyId id, List names, bool adding, Fault *fault) {
    uint32_t kept = adding ? physd_body_ignored(physics, id, NULL, 0) : 0;
    PhysdBodyId *others = calloc((size_t)kept + names.count + 1, sizeof *others);
    if (!others) {
        return fault_no_memory(fault);
    }
    physd_body_ignored(physics, id, others, kept);
    PhysdError error;
    bool applied =
        bodies_need(physics, names, "ignore", others + kept, fault) &&
        (physd_body_set_ignored(physics, id, others, drop_repeats(others, kept + names.count), &error) ||
         fault_from_physics(fault, &error));
    free(others);
    return applied;
}

bool body_links_apply(PhysdWorld *physics, PhysdBodyId id, const BodyLinks *links, bool adding,
                      Fault *fault) {
    if (links->soft && !soft_spec_hold(physics, id, links->soft, fault)) {
        return fault_in_key(fault, "soft");
    }
    return (!is_given(links, &links->ignore) || apply_ignore(physics, id, links->ignore, adding, fault)) &&
           (!is_given(links, &links->movers) || movers_apply(physics, id, links->movers, fault)) &&
           body_parts_apply(physics, id, &links->parts, fault);
}

void body_write_ignored(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id) {
    uint32_t count = physd_body_ignored(physics, id, NULL, 0);
    PhysdBodyId *others = calloc((size_t)count + 1, sizeof *others);
    if (!others) {
        json->buffer->failed = true;
        return;
    }
    physd_body_ignored(physics, id, others, count);
    json_begin_array(json, key);
    for (uint32_t i = 0; i < count; i++) {
        json_string(json, NULL, physd_body_name(physics, others[i]));
    }
    json_end_array(json);
    free(others);
}

void body_links_write(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, bool exact) {
    if (physd_body_ignored(physics, id, NULL, 0) > 0) {
        body_write_ignored(json, "ignore", physics, id);
    }
    movers_write(json, "movers", physics, id, false);
    body_parts_write(json, physics, id, exact);
}
