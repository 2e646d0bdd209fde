// Changing and removing a body. Only what the change touches is disturbed, or copied from a shared world.
#include "physics/body/assets.h"
#include "physics/body/edit.h"
#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/body/weighing.h"
#include "physics/contact/filter.h"
#include "physics/contact/pairs.h"
#include "physics/joints/movers.h"
#include "physics/soft/softs.h"
#include "physics/world/events.h"
#include "physics/world/hash.h"
#include "physics/world/parts.h"
#include "physics/world/trees.h"

#include <string.h>

typedef struct Difference {
    bool renamed;
    bool redefined;  // its Body record changes, apart from the pose
    bool recast;     // its type changes, or whether it is in the trees
    bool displaced;  // its colliders change, or where they are
    bool redirected; // its velocities change
    bool was_asleep, sleeps;
} Difference;

static bool same_record(const Body *a, const Body *b) {
    return a->compound == b->compound && a->pinned_mass == b->pinned_mass &&
           a->gravity_scale == b->gravity_scale && a->linear_damping == b->linear_damping &&
           a->angular_damping == b->angular_damping && a->drag == b->drag && a->type == b->type &&
           a->locks == b->locks && a->ccd == b->ccd && a->can_sleep == b->can_sleep &&
           a->enabled == b->enabled;
}

static Difference difference_of(const PhysdWorld *world, uint32_t index, const PhysdBodyDef *def,
                                const Body *record) {
    const Body *body = world_body(world, index);
    PhysdBodyDef old = physd_body_get(world, world_body_id(world, index));
    return (Difference){
        .renamed = def->name != NULL && strcmp(def->name, old.name) != 0,
        .redefined = !same_record(body, record),
        .recast = body->type != record->type || body->enabled != record->enabled ||
                  (def->collider_count == 0) != (old.collider_count == 0),
        .displaced = body->compound != record->compound || !point_equal(def->position, old.position) ||
                     !quat_equal(def->rotation, old.rotation),
        .redirected = !vec3_equal(def->velocity, old.velocity) ||
                      !vec3_equal(def->angular_velocity, old.angular_velocity),
        .was_asleep = old.sleeping,
        .sleeps = def->sleeping && !old.sleeping,
    };
}

// What else in the resting hash knows the body by name.
static uint64_t relations_hash(const PhysdWorld *world, uint32_t index) {
    return ignored_hash(world, index) + joints_hash(world, index) + movers_hash(world, index);
}

static void rename_body(PhysdWorld *world, uint32_t index, const char *name) {
    State *state = &world->state;
    Motion *motion = world_body_motion(world, index);
    bool resting = motion == NULL || motion->awake == NONE;
    char own[PHYSD_MAX_NAME_BYTES + 1];
    memcpy(own, name, strlen(name) + 1); // it may point into the names, which are about to change
    world_own_definitions(world);
    state->resting_hash -= relations_hash(world, index) + (resting ? body_hash(world, index) : 0);
    names_clear(&world->escape, &state->body_names, index);
    names_set(&world->escape, &state->body_names, index, own, "body");
    if (motion != NULL) {
        motion->definition_hash = body_definition_hash(world, index);
    }
    state->resting_hash += relations_hash(world, index) + (resting ? body_hash(world, index) : 0);
    parts_rename(world, index);
}

static bool list_pair(void *context, uint32_t edge) {
    PhysdWorld *world = context;
    *array_push(world, world->scratch.lost_pairs) = edge >> 1;
    return true;
}

// Takes a suspended body's leaf away, and wakes what was near. Its pairs are left listed in the scratch.
static void vacate(PhysdWorld *world, uint32_t index) {
    world->scratch.lost_pairs.count = 0;
    if (body_has_leaf(world, index)) {
        const Motion *motion = world_body_motion(world, index);
        pairs_visit(world, index, list_pair, world);
        leaf_remove(world, index);
        motions_wake_near(world, motion != NULL ? motion_bounds(motion) : world_body_bounds(world, index));
    }
}

static void destroy_listed_pairs(PhysdWorld *world) {
    while (world->scratch.lost_pairs.count > 0) {
        pair_destroy(world, world->scratch.lost_pairs.items[--world->scratch.lost_pairs.count]);
    }
}

// Pairs that survive an edit go on touching, so that a change of friction raises no event.
static void reset_listed_pairs(PhysdWorld *world) {
    for (uint32_t i = 0; i < world->scratch.lost_pairs.count; i++) {
        uint32_t index = world->scratch.lost_pairs.items[i];
        const Pair *pair = world_pair(world, index);
        if (bodies_need_pair(world, pair->bodies[0], pair->bodies[1])) {
            pair_reset(world, index);
        } else {
            pair_destroy(world, index);
        }
    }
}

static void withdraw_inputs(PhysdWorld *world, uint32_t index, bool pushes) {
    Motion *motion = world_body_motion(world, index);
    if (motion != NULL) {
        target_withdraw(world, motion);
        if (pushes) {
            pushes_withdraw(world, index);
        }
    }
}

static void redefine(PhysdWorld *world, uint32_t index, const PhysdBodyDef *def, Body record,
                     Difference difference) {
    bool relocates = difference.recast || difference.displaced;
    if (difference.redefined || record.motion == NONE) {
        world_own_definitions(world);
    }
    body_suspend(world, index);
    if (relocates || difference.redirected || difference.sleeps) {
        withdraw_inputs(world, index, difference.recast || difference.sleeps);
    }
    if (relocates) {
        vacate(world, index);
    }
    if (difference.recast) {
        destroy_listed_pairs(world);
    }
    if (difference.redefined) {
        *world_body(world, index) = record;
    }
    body_place(world, index, def);
    soft_follow(world, index, difference.sleeps && record.enabled);
    if (relocates || difference.redefined) {
        joints_follow_body(world, index, difference.displaced);
    }
    body_resume(world, index, difference.sleeps);
    if (relocates) {
        reset_listed_pairs(world);
        if (body_has_leaf(world, index)) {
            leaf_add(world, index);
        }
    }
    if (record.type == PHYSD_DYNAMIC && record.enabled && difference.was_asleep != difference.sleeps) {
        event_raise(world, difference.sleeps ? PHYSD_EVENT_SLEEP : PHYSD_EVENT_WAKE, index, NONE);
    }
}

static void apply(PhysdWorld *world, uint32_t index, const PhysdBodyDef *def, uint32_t compound) {
    Body record = body_record(def, compound, world_body(world, index));
    Difference difference = difference_of(world, index, def, &record);
    if (difference.renamed) {
        rename_body(world, index, def->name);
    }
    if (difference.redefined || difference.displaced || difference.redirected ||
        def->sleeping != difference.was_asleep) {
        redefine(world, index, def, record, difference);
        parts_follow(world, index, difference.displaced);
    }
}

typedef struct SetCall {
    PhysdBodyId id;
    const PhysdBodyDef *def;
} SetCall;

static bool has_same_colliders(const Compound *compound, const PhysdBodyDef *def) {
    return def->collider_count == compound->collider_count &&
           ((def->colliders == compound->colliders && !weighing_is_involved(def, compound)) ||
            (compound_check(def->colliders, def->collider_count, NULL) &&
             weighing_hash(def) == compound->hash));
}

static bool set_checked(PhysdWorld *world, const SetCall *call, PhysdError *error) {
    uint32_t index = call->id.index;
    uint32_t old = world_body(world, index)->compound;
    if (has_same_colliders(world_body_compound(world, index), call->def)) {
        if (!body_check_compound(call->def, world_body_compound(world, index), error)) {
            return false;
        }
        apply(world, index, call->def, old);
        return true;
    }
    // Owning the definitions moves the names, and the caller's may be one of them.
    PhysdBodyDef def = *call->def;
    char name[PHYSD_MAX_NAME_BYTES + 1];
    def.name = def.name != NULL ? memcpy(name, def.name, strlen(def.name) + 1) : NULL;
    world_own_definitions(world);
    uint32_t compound = asset_acquire(world, &def, error);
    if (compound == NONE) {
        return false;
    }
    bool fits = body_check_compound(&def, world->state.assets.items[compound].compound, error) &&
                world_check_room(world, 1, error);
    if (fits) {
        apply(world, index, &def, compound);
    }
    asset_drop(world, fits ? old : compound);
    return fits;
}

static bool set(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const SetCall *call = arguments;
    uint32_t index = call->id.index;
    if (!body_check_id(world, call->id, error) || !body_check(world, call->def, index, error) ||
        !parts_allow(world, index, call->def, error)) {
        return false;
    }
    if (call->def->soft == NULL) {
        return set_checked(world, call, error);
    }
    PhysdSoftDef soft = *call->def->soft;
    if (!soft_prepare_change(world, index, call->def, error) || !set_checked(world, call, error)) {
        return false;
    }
    soft_finish_change(world, index, &soft);
    return true;
}

bool physd_body_set(PhysdWorld *world, PhysdBodyId id, const PhysdBodyDef *def, PhysdError *error) {
    return world_change(world, set, &(SetCall){id, def}, error);
}

static bool remove_body(PhysdWorld *world, const void *arguments, PhysdError *error) {
    PhysdBodyId id = *(const PhysdBodyId *)arguments;
    if (!body_check_id(world, id, error)) {
        return false;
    }
    world_own_definitions(world);
    parts_forget(world, id.index);
    body_suspend(world, id.index);
    withdraw_inputs(world, id.index, true);
    vacate(world, id.index);
    destroy_listed_pairs(world);
    ignored_clear(world, id.index);
    joints_clear(world, id.index);
    movers_replace(world, id.index, NULL, 0);
    softs_forget(world, id.index);
    body_drop_motion(world, id.index);
    names_clear(&world->escape, &world->state.body_names, id.index);
    asset_drop(world, world_body(world, id.index)->compound);
    world_body(world, id.index)->compound = NONE;
    *array_push(world, world->state.spare_bodies) = id.index;
    return true;
}

bool physd_body_remove(PhysdWorld *world, PhysdBodyId id, PhysdError *error) {
    return world_change(world, remove_body, &id, error);
}

void body_redefine(PhysdWorld *world, uint32_t body, const PhysdBodyDef *def) {
    apply(world, body, def, world_body(world, body)->compound);
}

void runaways_disable(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    array_sort(scratch->runaways, compare_indices);
    for (uint32_t i = 0; i < scratch->runaways.count; i++) {
        uint32_t index = scratch->runaways.items[i];
        PhysdBodyDef def = physd_body_get(world, world_body_id(world, index));
        def.enabled = false;
        body_redefine(world, index, &def);
        event_raise(world, PHYSD_EVENT_NON_FINITE, index, NONE);
    }
}
