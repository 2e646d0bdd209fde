// Small worlds of bodies and joints for tests. Every call must succeed.
#ifndef TESTS_PHYSICS_JOINTS_RIG_H
#define TESTS_PHYSICS_JOINTS_RIG_H

#include "physd/joint.h"
#include "physd/mover.h"
#include "physd/observe.h"
#include "tests/physics/props.h"

#include <criterion/criterion.h>

#define THE_WORLD ((PhysdBodyId){0})
#define ORIGIN ((Point){0.0, 0.0, 0.0})
#define ALONG_X ((Point){1.0, 0.0, 0.0})
#define ALONG_Y ((Point){0.0, 1.0, 0.0})
#define ALONG_Z ((Point){0.0, 0.0, 1.0})

// As SET_BODY.
#define SET_JOINT(world, id, ...)                       \
    do {                                                \
        PhysdJointDef def = physd_joint_get(world, id); \
        (void)(__VA_ARGS__);                            \
        rig_set_joint(world, id, &def);                 \
    } while (0)

void rig_set_joint(PhysdWorld *world, PhysdJointId id, const PhysdJointDef *def);

// It lasts until the test's process ends.
PhysdWorld *rig_world(double gravity);

PhysdBodyId rig_body(PhysdWorld *world, PhysdShape shape, Point position, double mass);
PhysdBodyId rig_ball(PhysdWorld *world, Point position, double radius, double mass);
PhysdBodyId rig_cube(PhysdWorld *world, Point position, double mass); // 1 m

PhysdJointDef rig_joint(const PhysdWorld *world, PhysdJointType type, PhysdBodyId a, PhysdBodyId b,
                        Point anchor, Point axis);
PhysdJointId rig_add(PhysdWorld *world, PhysdJointDef def);
PhysdJointId rig_join(PhysdWorld *world, PhysdJointType type, PhysdBodyId a, PhysdBodyId b, Point anchor,
                      Point axis);

// A rod, rope or spring from a body's origin to the world's.
PhysdJointId rig_tether(PhysdWorld *world, PhysdJointType type, PhysdBodyId body, double length);

void rig_move(PhysdWorld *world, PhysdBodyId body, PhysdMover mover);

Point rig_velocity(const PhysdWorld *world, PhysdBodyId body);
Point rig_spin(const PhysdWorld *world, PhysdBodyId body);
double rig_energy(const PhysdWorld *world); // kinetic and gravitational, J

PhysdAxisState rig_axis(const PhysdWorld *world, PhysdJointId joint, int axis);
double rig_force(const PhysdWorld *world, PhysdJointId joint);
double rig_torque(const PhysdWorld *world, PhysdJointId joint);

#endif
