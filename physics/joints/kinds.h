// Every type of joint is the same machine: some of six ways to move are locked, and the rest are axes.
#ifndef PHYSICS_JOINTS_KINDS_H
#define PHYSICS_JOINTS_KINDS_H

#include "physd/joint.h"
#include "physics/math/vector.h"

#define FULL_TURN (2.0 * PI)

// Where a's anchor is kept.
typedef enum AnchorLock {
    ANCHOR_FREE,
    ANCHOR_ON_POINT,
    ANCHOR_ON_LINE,
    ANCHOR_ON_PLANE,
    ANCHOR_AT_LENGTH,
} AnchorLock;

typedef enum FrameLock {
    FRAME_FREE,
    FRAME_WHOLE,
    FRAME_AXIS,  // the two Z stay parallel
    FRAME_CROSS, // b's X and a's Y stay at right angles
    FRAME_GEARED,
} FrameLock;

// What an axis measures. Lengths come first, then angles, and last the angles that count turns.
typedef enum Measure {
    MEASURE_X,
    MEASURE_Y,
    MEASURE_Z,
    MEASURE_DISTANCE,
    MEASURE_SWING,
    MEASURE_SWAY, // going round at a constant swing: no axis of the user's, but a swing's damper resists it
    MEASURE_TWIST,
    MEASURE_CROSS_X,
    MEASURE_CROSS_Y,
} Measure;

static inline bool measure_is_angle(Measure measure) {
    return measure >= MEASURE_SWING;
}
static inline bool measure_counts_turns(Measure measure) {
    return measure >= MEASURE_TWIST;
}

enum { BALL_SWING, BALL_TWIST, BALL_SWAY };

typedef struct JointKind {
    PhysdJointKind shown;
    AnchorLock anchor_lock;
    FrameLock frame_lock;
    Measure measures[PHYSD_MAX_JOINT_AXES];
} JointKind;

extern const JointKind joint_kinds[PHYSD_JOINT_TYPE_COUNT];

static inline bool kind_counts_turns(const JointKind *kind, uint32_t axis) {
    return axis < kind->shown.axis_count && measure_counts_turns(kind->measures[axis]);
}

// A pattern is a type, and above it the features of each axis.
enum { FEATURE_MOTOR = 1, FEATURE_SPRING = 2, FEATURE_LIMITS = 4, FEATURE_BITS = 3 };
enum { PATTERN_TYPE_BITS = 4, PATTERN_PLAIN_BALL = 1 << 15 | PHYSD_JOINT_BALL };

static inline const JointKind *pattern_kind(unsigned pattern) {
    return &joint_kinds[pattern & ((1u << PATTERN_TYPE_BITS) - 1)];
}
static inline unsigned pattern_features(unsigned pattern, uint32_t axis) {
    return pattern >> (PATTERN_TYPE_BITS + FEATURE_BITS * axis) & ((1u << FEATURE_BITS) - 1);
}

// An axis's settings as the solver takes them: a rope's length is a limit, a spring's is its rest.
PhysdJointAxis joint_axis_settings(const PhysdJointDef *def, uint32_t axis);

uint16_t joint_pattern(const PhysdJointDef *def);

// A joint's spring rings once in this many substeps, and is damped well past critical, so that the slow
// bounce of a long chain dies away too.
#define JOINT_PERIOD 4.0f
#define JOINT_DAMPING_RATIO 5.0f

static inline bool joint_has_ratio(PhysdJointType type) {
    return type == PHYSD_JOINT_GEAR || type == PHYSD_JOINT_MIMIC;
}

// Stands for a limit, force or speed that was not given.
#define UNBOUNDED 1e30f

static inline float bound_or_none(float bound) {
    return bound == PHYSD_UNSET ? UNBOUNDED : bound;
}

// A motor or mover within this of its goal, in m or rad, has arrived and lets its body sleep.
#define ARRIVAL_TOLERANCE 1e-3f

// On the way it plans to brake with this share of its force, and keeps the rest for loads.
#define BRAKING_SHARE 0.5f

#endif
