// Finding bodies by name.
#include "protocol/scene/lookup.h"

#include "physd/world.h"
#include "protocol/base/names.h"

bool body_need(const PhysdWorld *physics, const char *name, const char *field, PhysdBodyId *id,
               Fault *fault) {
    *id = physd_body_find(physics, name);
    if (id->generation != 0) {
        return true;
    }
    Suggestion suggestion = {.wanted = name};
    FOR_EACH_BODY(physics, other) {
        if (!suggestion_offer(&suggestion, physd_body_name(physics, other))) {
            break;
        }
    }
    fault_set(fault, FAULT_NOT_FOUND, field, "no body is named \"%s\"", name);
    return suggestion_append(&suggestion, fault);
}

bool bodies_need(const PhysdWorld *physics, List names, const char *field, PhysdBodyId *ids, Fault *fault) {
    for (uint32_t i = 0; i < names.count; i++) {
        PhysdBodyId unused;
        if (!body_need(physics, ((const char **)names.items)[i], NULL, ids ? &ids[i] : &unused, fault)) {
            return fault_in_item(fault, field, i);
        }
    }
    return true;
}

PhysdBodyId body_next_match(const PhysdWorld *physics, const char *glob, uint32_t index) {
    PhysdBodyId id = physd_body_from(physics, index);
    while (id.generation && !name_matches(glob, physd_body_name(physics, id))) {
        id = physd_body_from(physics, id.index + 1);
    }
    return id;
}

uint32_t bodies_count_matches(const PhysdWorld *physics, const char *glob) {
    if (!glob) {
        return physd_world_body_count(physics);
    }
    uint32_t count = 0;
    FOR_EACH_BODY(physics, id) {
        count += name_matches(glob, physd_body_name(physics, id));
    }
    return count;
}
