// What the rest of the library needs of liquids: their part, and their stages in a tick.
#ifndef PHYSICS_LIQUID_LIQUIDS_H
#define PHYSICS_LIQUID_LIQUIDS_H

#include "physd/liquid.h"
#include "physics/world/parts.h"

extern const PartClass liquid_class;

static inline const PhysdLiquid *world_liquid(const PhysdWorld *world, uint32_t body) {
    return part_read(world, PART_LIQUID, body);
}

// Against gravity, or +Y where there is none.
Point world_up(const PhysdWorld *world);

// Visits, by body index and in no fixed order, the enabled liquids that may meet `bounds`.
void liquids_visit(const PhysdWorld *world, Bounds bounds, TreeVisitor *visit, void *context);

// Of a liquid at a point: its current, and the motion of its body.
Vec3 liquid_velocity(const PhysdWorld *world, uint32_t body, Point point);

// Input, once kinematic bodies have their velocities: wakes what moving liquids reach.
void liquids_stir(PhysdWorld *world);

// Input, after all other forces: gives rigid bodies in liquid their forces, and for this tick more inertia.
void liquids_lift(PhysdWorld *world);

// Detect: the same for the bodies that have woken since.
void liquids_lift_woken(PhysdWorld *world);

// Takes both away again. If the tick is `moving` bodies, those that met no constraint get their velocities.
void liquids_release(PhysdWorld *world, bool moving);

// Adds the liquids' forces, for the tick, to those on a soft body's particles.
void liquids_load(const PhysdWorld *world, const SoftRun *run, Vec3 *forces);

// Whether buoyancy about balances its weight.
bool body_is_afloat(const PhysdWorld *world, uint32_t body);

PhysdImmersion soft_immersion(const PhysdWorld *world, uint32_t body);

#endif
