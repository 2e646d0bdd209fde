// Joints: each ties a frame on body a to a frame on body b, or in the world. A frame's Z is the joint's axis.
#ifndef PHYSD_JOINT_H
#define PHYSD_JOINT_H

#include "physd/base.h"

#define PHYSD_MAX_JOINTS 2000000
#define PHYSD_MAX_JOINT_AXES 3
#define PHYSD_MAX_FORCE 1e30 // N or N m, and the same for each m, rad, m/s or rad/s
#define PHYSD_MIN_GEAR_RATIO 1e-3
#define PHYSD_MAX_GEAR_RATIO 1e3

// As PhysdBodyId.
typedef struct PhysdJointId {
    uint32_t index, generation;
} PhysdJointId;

// With the axes that each leaves free, in their order.
typedef enum PhysdJointType {
    PHYSD_JOINT_FIXED,
    PHYSD_JOINT_HINGE,       // angle, about Z
    PHYSD_JOINT_BALL,        // swing, between the two Z; twist, about them
    PHYSD_JOINT_PRISMATIC,   // travel, along Z
    PHYSD_JOINT_CYLINDRICAL, // travel; angle
    PHYSD_JOINT_UNIVERSAL,   // x, about b's X; y, about a's Y
    PHYSD_JOINT_PLANE,       // x and y, along b's X and Y; angle
    PHYSD_JOINT_ROD,         // distance between the anchors, held at `length`
    PHYSD_JOINT_ROPE,        // distance, at most `length`
    PHYSD_JOINT_SPRING,      // distance, at rest at `length`
    PHYSD_JOINT_GEAR,        // none of its own: a turns about its Z -`ratio` times as fast as b about its Z
    // None of its own: a's carrier stands at `ratio` times the position of b's, plus `offset`. A body's
    // carrier is the first hinge or prismatic joint that has it as `a`. Both bodies must be dynamic.
    PHYSD_JOINT_MIMIC,
    PHYSD_JOINT_TYPE_COUNT,
} PhysdJointType;

typedef struct PhysdJointKind {
    const char *name;
    uint32_t axis_count;
    const char *axis_names[PHYSD_MAX_JOINT_AXES];
    bool has_length;
    bool has_settings; // its axes take limits, springs and motors
} PhysdJointKind;

const PhysdJointKind *physd_joint_kind(PhysdJointType type);

typedef enum PhysdMotorMode { PHYSD_MOTOR_OFF, PHYSD_MOTOR_SPEED, PHYSD_MOTOR_TARGET } PhysdMotorMode;

// On an angular axis, read rad for m and N m for N.
typedef struct PhysdMotor {
    PhysdMotorMode mode;
    float speed;     // m/s to keep; or the most on the way to the target, which may be PHYSD_UNSET
    double target;   // m
    float max_force; // N, or PHYSD_UNSET
} PhysdMotor;

// All zero is a free axis.
typedef struct PhysdJointAxis {
    bool limited;
    double lower, upper;
    float stiffness, damping; // N/m and N s/m
    double rest;              // where the spring pulls to; a distance rests at `length` instead
    PhysdMotor motor;
    int32_t turns; // whole turns to add to the angle that the poses show
} PhysdJointAxis;

// Some of a soft body's particles, by number, in rising order.
typedef struct PhysdParticleList {
    const uint32_t *indices;
    uint32_t count;
} PhysdParticleList;

typedef struct PhysdJointDef {
    const char *name; // unique among joints; NULL has one generated
    PhysdJointType type;
    PhysdBodyId a, b;              // b all zero is the world
    PhysdPoint anchor_a, anchor_b; // local to each body
    PhysdQuat rotation_a, rotation_b;
    // Where a and b are soft, the particles that each end holds, or none for the whole body. Such an end's
    // anchor is measured from their centre, and turns as they do. A list that is read lasts until a change.
    PhysdParticleList regions[2];
    float length; // m
    float ratio;
    PhysdJointAxis axes[PHYSD_MAX_JOINT_AXES];
    float break_force, break_torque; // N and N m, or PHYSD_UNSET
    bool collide;                    // whether a and b still collide
    bool broken;                     // it holds nothing; clearing this attaches it again
    float offset;                    // of a mimic, m or rad
} PhysdJointDef;

// An unbreakable joint with free axes, and frames at the origins of bodies yet to be named.
PhysdJointDef physd_joint_default(PhysdJointType type);

// The frame whose Z is along `axis` and whose X is nearest `cross_axis`, which may be zero. False if the
// axis is zero or the two are parallel.
bool physd_joint_frame(PhysdPoint axis, PhysdPoint cross_axis, PhysdQuat *frame);

// Sets both local frames from one in the world, as a and b stand now.
void physd_joint_place(const PhysdWorld *world, PhysdJointDef *def, PhysdPoint anchor, PhysdQuat frame);

typedef struct PhysdJointFrame {
    PhysdPoint anchor;
    PhysdQuat rotation;
} PhysdJointFrame;

// Where a definition's frame on a (end 0) or b (end 1) is in the world now.
PhysdJointFrame physd_joint_world_frame(const PhysdWorld *world, const PhysdJointDef *def, int end);

// Adds all of the joints or none, and wakes their bodies. `ids` may be NULL. A joint does nothing while one
// of its bodies is disabled or neither is dynamic, and is removed with either.
bool physd_joints_add(PhysdWorld *world, const PhysdJointDef *defs, uint32_t count, PhysdJointId *ids,
                      PhysdError *error);

// Get, change, set, as for a body. Any change but the name wakes the bodies.
PhysdJointDef physd_joint_get(const PhysdWorld *world, PhysdJointId id);
bool physd_joint_set(PhysdWorld *world, PhysdJointId id, const PhysdJointDef *def, PhysdError *error);
bool physd_joint_remove(PhysdWorld *world, PhysdJointId id, PhysdError *error);

bool physd_joint_exists(const PhysdWorld *world, PhysdJointId id);
PhysdJointId physd_joint_find(const PhysdWorld *world, const char *name);
const char *physd_joint_name(const PhysdWorld *world, PhysdJointId id);

// The first joint whose index is at least `index`, or none.
PhysdJointId physd_joint_from(const PhysdWorld *world, uint32_t index);

// Writes up to `capacity` of a body's joints, by index, and returns how many it has. A short buffer's
// contents are unspecified.
uint32_t physd_body_joints(const PhysdWorld *world, PhysdBodyId id, PhysdJointId *joints, uint32_t capacity);

typedef struct PhysdJointCounts {
    uint32_t joints, broken, movers;
} PhysdJointCounts;

PhysdJointCounts physd_world_joint_counts(const PhysdWorld *world);

typedef struct PhysdAxisState {
    double position;   // of a relative to b; an angle does not wrap
    float speed;       // m/s or rad/s
    float motor_force; // N or N m
} PhysdAxisState;

// Forces are means over the last tick that solved the joint.
typedef struct PhysdJointState {
    PhysdAxisState axes[PHYSD_MAX_JOINT_AXES];
    PhysdVec3 force, torque; // on a, at its anchor; springs, limits and motors included
    float separation;        // how far the anchors are from where the joint would have them, m
    float misalignment;      // and the frames, rad
    bool active;             // whole, with both bodies enabled and one of them dynamic
} PhysdJointState;

PhysdJointState physd_joint_state(const PhysdWorld *world, PhysdJointId id);

#endif
