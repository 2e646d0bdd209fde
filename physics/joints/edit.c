// Adding, changing, breaking and removing joints.
#include "physics/base/error.h"
#include "physics/contact/pairs.h"
#include "physics/joints/bonds.h"
#include "physics/soft/clusters.h"
#include "physics/world/events.h"

#include <string.h>

// What a joint's name and share of the tables are expected to take.
#define JOINT_OVERHEAD_BYTES 64

static void set_excludes(PhysdWorld *world, uint32_t joint, bool excludes) {
    JointEdges *edges = joint_edges(world, joint);
    if (edges->excludes != excludes && edges->bodies[1] != NONE) {
        edges->excludes = excludes;
        pairs_reconsider(world, edges->bodies[0], edges->bodies[1]);
    }
}

// Brings a threaded, named joint into the running world, with the turns of `def`.
static void engage(PhysdWorld *world, uint32_t joint, const PhysdJointDef *def) {
    const PhysdJointDef stored = joint_def_whole(world, joint);
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        if (kind_counts_turns(&joint_kinds[def->type], axis)) {
            joint_bond(world, joint)->load.positions[axis] =
                def->broken ? 0.0 : joint_measure(world, &stored, axis) + FULL_TURN * def->axes[axis].turns;
        }
    }
    bond_derive(world, joint);
    set_excludes(world, joint, !def->collide && !def->broken);
    joint_wake_bodies(world, joint);
    world->state.resting_hash += joint_hash(world, joint);
    world->state.joint_counts.joints++;
    world->state.joint_counts.broken += def->broken;
}

static void disengage(PhysdWorld *world, uint32_t joint) {
    joint_wake_bodies(world, joint);
    world->state.resting_hash -= joint_hash(world, joint);
    world->state.joint_counts.joints--;
    world->state.joint_counts.broken -= joint_def(world, joint)->broken;
}

// Comes before the stored definition changes.
static void set_regions(PhysdWorld *world, uint32_t joint, const PhysdJointDef *def) {
    const Bond *bond = joint_bond(world, joint);
    const uint32_t *bodies = joint_edges(world, joint)->bodies;
    uint32_t clustered[2] = {bond->clustered[0] ? bodies[0] : NONE, bond->clustered[1] ? bodies[1] : NONE};
    clusters_replace(world, joint, clustered, def);
}

static bool check_additions(PhysdWorld *world, const PhysdJointDef *defs, uint32_t count, PhysdError *error) {
    Scratch *scratch = &world->scratch;
    uint32_t present = world->state.joint_counts.joints;
    if (count > PHYSD_MAX_JOINTS - present) {
        return error_set(error, PHYSD_LIMIT, "",
                         "a world holds at most %d joints; this one has %u, and %u more were given",
                         PHYSD_MAX_JOINTS, present, count);
    }
    scratch->listed_names.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!joint_check(world, &defs[i], NONE, error)) {
            return error_at_item(error, i);
        }
        if (defs[i].name != NULL) {
            *array_push(world, scratch->listed_names) = (ListedName){defs[i].name, i};
        }
    }
    size_t each = sizeof(Joint) + sizeof(JointEdges) + sizeof(Bond) + JOINT_OVERHEAD_BYTES;
    return names_check_distinct(scratch->listed_names.items, scratch->listed_names.count, error) &&
           world_check_room(world, count * each, error);
}

void joints_make_slots(PhysdWorld *world, uint32_t count) {
    State *state = &world->state;
    uint32_t first = state->joints.count;
    array_resize(world, state->joints, count);
    array_resize(world, state->joint_edges, count);
    array_resize(world, state->bonds, count);
    for (uint32_t joint = first; joint < count; joint++) {
        state->joints.items[joint] = (Joint){0};
        *joint_edges(world, joint) = (JointEdges){.bodies = {NONE, NONE}};
        *joint_bond(world, joint) = (Bond){0};
    }
    while (state->stirring_joints.count * 64 < count) {
        *array_push(world, state->stirring_joints) = 0;
    }
}

bool joints_add(PhysdWorld *world, const PhysdJointDef *defs, uint32_t count, PhysdJointId *ids,
                PhysdError *error) {
    State *state = &world->state;
    if (!check_additions(world, defs, count, error)) {
        return false;
    }
    world_own_definitions(world);
    world_own_joints(world);
    IndexArray *spare = &state->spare_joints;
    uint32_t fresh = state->joints.count;
    joints_make_slots(world, fresh + (count > spare->count ? count - spare->count : 0));
    uint32_t *slots = array_resize(world, world->scratch.indices, count);
    // Given names go first, so that no made-up name takes one of them.
    for (uint32_t i = 0; i < count; i++) {
        slots[i] = spare->count > 0 ? spare->items[--spare->count] : fresh++;
        if (defs[i].name != NULL) {
            names_set(&world->escape, &state->joint_names, slots[i], defs[i].name, "joint");
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (defs[i].name == NULL) {
            names_set(&world->escape, &state->joint_names, slots[i], NULL, "joint");
        }
        Joint *joint = &state->joints.items[slots[i]];
        set_regions(world, slots[i], &defs[i]);
        *joint = (Joint){joint_canonical(&defs[i]), joint->generation % UINT32_MAX + 1};
        joint_thread(world, slots[i]);
        engage(world, slots[i], &defs[i]);
        if (ids != NULL) {
            ids[i] = (PhysdJointId){slots[i], joint->generation};
        }
    }
    return true;
}

typedef struct AddCall {
    const PhysdJointDef *defs;
    uint32_t count;
    PhysdJointId *ids;
} AddCall;

static bool add_joints(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const AddCall *call = arguments;
    return joints_add(world, call->defs, call->count, call->ids, error);
}

bool physd_joints_add(PhysdWorld *world, const PhysdJointDef *defs, uint32_t count, PhysdJointId *ids,
                      PhysdError *error) {
    return count == 0 || world_change(world, add_joints, &(AddCall){defs, count, ids}, error);
}

static bool check_id(const PhysdWorld *world, PhysdJointId id, PhysdError *error) {
    return physd_joint_exists(world, id) ||
           error_set(error, PHYSD_NOT_FOUND, "joint", "is not a joint of this world");
}

static void rename_joint(PhysdWorld *world, uint32_t joint, const char *name) {
    State *state = &world->state;
    char own[PHYSD_MAX_NAME_BYTES + 1];
    memcpy(own, name, strlen(name) + 1); // it may point into the names, which are about to change
    world_own_joints(world);
    state->resting_hash -= joint_hash(world, joint);
    names_clear(&world->escape, &state->joint_names, joint);
    names_set(&world->escape, &state->joint_names, joint, own, "joint");
    state->resting_hash += joint_hash(world, joint);
}

static bool joins_the_same(const PhysdJointDef *one, const PhysdJointDef *other) {
    return one->a.index == other->a.index && one->b.index == other->b.index &&
           one->b.generation == other->b.generation;
}

// A joint that keeps its type and bodies keeps its load, so that an edit in every tick does not make it sag.
void joint_redefine(PhysdWorld *world, uint32_t joint, const PhysdJointDef *def) {
    PhysdJointDef stored = joint_canonical(def);
    world_own_joints(world);
    disengage(world, joint);
    set_regions(world, joint, def);
    bool moves = !joins_the_same(&stored, joint_def(world, joint));
    if (moves || def->type != joint_def(world, joint)->type) {
        joint_bond(world, joint)->load = (JointLoad){0};
    }
    *joint_def(world, joint) = stored;
    if (moves) {
        world_own_definitions(world);
        set_excludes(world, joint, false);
        joint_unthread(world, joint);
        joint_thread(world, joint);
    }
    engage(world, joint, def);
}

void joint_move_end(PhysdWorld *world, uint32_t edge, uint32_t body, Vec3 shift, uint32_t count) {
    uint32_t joint = edge >> 1;
    world_own_definitions(world);
    world_own_joints(world);
    world->state.resting_hash -= joint_hash(world, joint);
    PhysdJointDef *def = joint_def(world, joint);
    Point *anchor = edge & 1u ? &def->anchor_b : &def->anchor_a;
    *anchor = point_offset(*anchor, shift);
    def->regions[edge & 1u].count = count;
    if (joint_edges(world, joint)->bodies[edge & 1u] != body) {
        set_excludes(world, joint, false);
        joint_unthread(world, joint);
        *(edge & 1u ? &def->b : &def->a) = world_body_id(world, body);
        joint_thread(world, joint);
        set_excludes(world, joint, !def->collide && !def->broken);
    }
    bond_derive(world, joint);
    world->state.resting_hash += joint_hash(world, joint);
}

static bool same_particles(PhysdParticleList a, PhysdParticleList b) {
    return a.count == b.count &&
           (a.count == 0 || memcmp(a.indices, b.indices, a.count * sizeof *a.indices) == 0);
}

static bool differs(const PhysdJointDef *old, const PhysdJointDef *def) {
    PhysdJointDef stored = joint_canonical(def);
    bool same = joins_the_same(old, &stored) && joint_definition_hash(old) == joint_definition_hash(&stored);
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        same &= old->axes[axis].turns == def->axes[axis].turns;
    }
    return !same || !same_particles(old->regions[0], def->regions[0]) ||
           !same_particles(old->regions[1], def->regions[1]);
}

typedef struct SetCall {
    PhysdJointId id;
    const PhysdJointDef *def;
} SetCall;

static bool set_joint(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const SetCall *call = arguments;
    uint32_t joint = call->id.index;
    if (!check_id(world, call->id, error) || !joint_check(world, call->def, joint, error)) {
        return false;
    }
    PhysdJointDef old = physd_joint_get(world, call->id);
    if (call->def->name != NULL && strcmp(call->def->name, old.name) != 0) {
        rename_joint(world, joint, call->def->name);
    }
    if (differs(&old, call->def)) {
        joint_redefine(world, joint, call->def);
    }
    return true;
}

bool physd_joint_set(PhysdWorld *world, PhysdJointId id, const PhysdJointDef *def, PhysdError *error) {
    return world_change(world, set_joint, &(SetCall){id, def}, error);
}

static void discard(PhysdWorld *world, uint32_t joint) {
    world_own_joints(world);
    disengage(world, joint);
    set_excludes(world, joint, false);
    set_regions(world, joint, &(PhysdJointDef){0});
    joint_unthread(world, joint);
    names_clear(&world->escape, &world->state.joint_names, joint);
    *joint_bond(world, joint) = (Bond){0};
    *array_push(world, world->state.spare_joints) = joint;
}

static bool remove_joint(PhysdWorld *world, const void *arguments, PhysdError *error) {
    PhysdJointId id = *(const PhysdJointId *)arguments;
    if (!check_id(world, id, error)) {
        return false;
    }
    world_own_definitions(world);
    discard(world, id.index);
    return true;
}

bool physd_joint_remove(PhysdWorld *world, PhysdJointId id, PhysdError *error) {
    return world_change(world, remove_joint, &id, error);
}

// In the order of their indices, because that of the list depends on how the world was built.
void joints_clear(PhysdWorld *world, uint32_t body) {
    IndexArray *doomed = &world->scratch.indices;
    doomed->count = 0;
    EACH_JOINT_EDGE(world, body, edge) {
        *array_push(world, *doomed) = edge >> 1;
    }
    array_sort(*doomed, compare_indices);
    for (uint32_t i = 0; i < doomed->count; i++) {
        discard(world, doomed->items[i]);
    }
}

static float size_of(Vec3 load) {
    return (float)point_length(point_from(load));
}

static void break_if_overloaded(PhysdWorld *world, uint32_t joint) {
    PhysdJointDef def = joint_def_whole(world, joint);
    float force = size_of(joint_bond(world, joint)->load.force);
    float torque = size_of(joint_bond(world, joint)->load.torque);
    if (!(force > bound_or_none(def.break_force) || torque > bound_or_none(def.break_torque))) {
        return;
    }
    const uint32_t *bodies = joint_edges(world, joint)->bodies;
    PhysdEvent *event = event_raise_for_joint(world, PHYSD_EVENT_JOINT_BREAK, joint, bodies[0], bodies[1]);
    if (event != NULL) {
        event->point = physd_joint_world_frame(world, &def, 0).anchor;
        event->force = force;
        event->torque = torque;
    }
    def.broken = true;
    joint_redefine(world, joint, &def);
}

void joints_break(PhysdWorld *world) {
    for (uint32_t i = 0; i < world->scratch.breakable_joints.count; i++) {
        break_if_overloaded(world, world->scratch.breakable_joints.items[i]);
    }
}
