// What the files of this folder share: a joint's records, and keeping them in step with its bodies.
#ifndef PHYSICS_JOINTS_BONDS_H
#define PHYSICS_JOINTS_BONDS_H

#include "physics/joints/joints.h"
#include "physics/joints/kinds.h"

static inline PhysdJointDef *joint_def(const PhysdWorld *world, uint32_t joint) {
    return &world->state.joints.items[joint].def;
}
static inline JointEdges *joint_edges(const PhysdWorld *world, uint32_t joint) {
    return &world->state.joint_edges.items[joint];
}
static inline Bond *joint_bond(const PhysdWorld *world, uint32_t joint) {
    return &world->state.bonds.items[joint];
}
static inline bool bond_is_clustered(const Bond *bond) {
    return bond->clustered[0] || bond->clustered[1];
}
static inline uint32_t joint_edge_next(const PhysdWorld *world, uint32_t edge) {
    return joint_edges(world, edge >> 1)->next[edge & 1u];
}

#define EACH_JOINT_EDGE(world, body, edge)                                     \
    for (uint32_t edge = world_body(world, body)->first_joint; (edge) != NONE; \
         (edge) = joint_edge_next(world, edge))

// All of a definition. `joint` is the one that is being changed, or NONE.
bool joint_check(const PhysdWorld *world, const PhysdJointDef *def, uint32_t joint, PhysdError *error);

// A checked definition as it is stored, with unit rotations and nothing in the fields that have no effect.
PhysdJointDef joint_canonical(const PhysdJointDef *def);

// A stored definition only counts the particles of its regions. This one lists them.
PhysdJointDef joint_def_whole(const PhysdWorld *world, uint32_t joint);

// A change as physd_joints_add makes it.
bool joints_add(PhysdWorld *world, const PhysdJointDef *defs, uint32_t count, PhysdJointId *ids,
                PhysdError *error);

// A change as physd_joint_set makes it, for a checked definition. The name stays.
void joint_redefine(PhysdWorld *world, uint32_t joint, const PhysdJointDef *def);

// Adds free slots, which are on no list, until there are `count` in all.
void joints_make_slots(PhysdWorld *world, uint32_t count);

// Puts a joint into, or takes it out of, the lists of the bodies that its definition names.
void joint_thread(PhysdWorld *world, uint32_t joint);
void joint_unthread(PhysdWorld *world, uint32_t joint);

// Fills in what follows from the definitions of the joint and its bodies, and lists it for the next tick.
void bond_derive(PhysdWorld *world, uint32_t joint);

void joint_wake_bodies(PhysdWorld *world, uint32_t joint);

// Clears the signs of their zeros first.
uint64_t hash_numbers(double *numbers, size_t count, uint64_t seed);

uint64_t joint_definition_hash(const PhysdJointDef *def);
uint64_t joint_hash(const PhysdWorld *world, uint32_t joint);

// The hash counts a lap at this angle, in rad, where no limit or target is likely to hold a joint.
#define LAP_START (-2.718)

void joint_set_lap(PhysdWorld *world, uint32_t joint, uint32_t axis, double angle);

// Moves an angle that counts turns, and the hash with it.
static inline void joint_set_angle(PhysdWorld *world, uint32_t joint, uint32_t axis, double angle) {
    double *position = &joint_bond(world, joint)->load.positions[axis];
    if (fabs(angle) < -LAP_START && fabs(*position) < -LAP_START) {
        *position = angle;
    } else {
        joint_set_lap(world, joint, axis, angle);
    }
}

// An axis's position as the poses show it; an angle is within half a turn of zero.
double joint_measure(const PhysdWorld *world, const PhysdJointDef *def, uint32_t axis);

// The whole turns that bring a measured angle nearest to a known one.
static inline double turns_between(double measured, double known) {
    return floor((known - measured) / FULL_TURN + 0.5);
}

#endif
