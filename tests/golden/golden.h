// The scenes whose hashes must be the same everywhere. They may use nothing from libm but sqrt, and must
// draw random numbers one statement at a time, since compilers evaluate arguments in different orders.
#ifndef TESTS_GOLDEN_GOLDEN_H
#define TESTS_GOLDEN_GOLDEN_H

#include "tests/physics/props.h"
#include "tests/physics/random.h"

typedef struct GoldenScene {
    const char *name;
    int ticks;
    void (*build)(PhysdWorld *world);
    void (*before_tick)(PhysdWorld *world); // may be NULL
} GoldenScene;

extern const GoldenScene golden_vehicles;
extern const GoldenScene golden_characters;
extern const GoldenScene golden_joints, golden_chains;
extern const GoldenScene golden_robot;
extern const GoldenScene golden_spring_bones, golden_hair, golden_ragdolls, golden_cloth, golden_flesh;
extern const GoldenScene golden_soft;
extern const GoldenScene golden_stiff;
extern const GoldenScene golden_damage, golden_liquids;
extern const GoldenScene golden_cubes, golden_stacks, golden_shapes, golden_edits;

#endif
