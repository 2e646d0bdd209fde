// What the rest of the library needs of vehicles: the stages of a tick, and the consequences of edits.
#ifndef PHYSICS_VEHICLE_VEHICLES_H
#define PHYSICS_VEHICLE_VEHICLES_H

#include "physics/solver/solver.h"

extern const struct PartClass vehicle_class;

// Makes the box of a vehicle's motion hold its wheels too. It then has a pair with all that they could stand
// on, and is woken when that changes.
void vehicle_widen(PhysdWorld *world, uint32_t body);

// Detect, once the pairs are found: casts the wheels' rays, and wakes across them in both directions.
void vehicles_sense(PhysdWorld *world);

typedef struct WheelLinks {
    const Link *items;
    uint32_t count;
} WheelLinks;

// Resolve: a link for each wheel that may touch in this tick; and, once the islands have groups, who is in
// which.
WheelLinks vehicles_link(PhysdWorld *world);
void vehicles_group(PhysdWorld *world);

// Whether a wheel stands on this awake soft body, and so pushes its frame as a joint would.
bool vehicles_stand_on(PhysdWorld *world, uint32_t body);

// A group's wheels are laid out once its bodies are, and go through each pass just before the contacts.
typedef enum WheelPass { WHEELS_WARM_START, WHEELS_PRESS, WHEELS_RELAX, WHEELS_STORE } WheelPass;
void vehicles_load(PhysdWorld *world, const Group *group, const Substeps *substeps);
void vehicles_pass(PhysdWorld *world, const Substeps *substeps, WheelPass pass);

// React, before the islands sleep: spins the wheels, and levels or rights the body.
void vehicles_react(PhysdWorld *world);

// 0 for a body that is no vehicle.
uint32_t vehicle_wheels_on_ground(const PhysdWorld *world, uint32_t body);

#endif
