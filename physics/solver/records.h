// The solver's view of a tick: islands, the groups they are solved in, and bodies laid out for lanes.
#ifndef PHYSICS_SOLVER_RECORDS_H
#define PHYSICS_SOLVER_RECORDS_H

#include "physics/base/array.h"
#include "physics/math/rotation.h"

#define MAX_LANE_COUNT 16

// Constraints of one colour share no dynamic body, so any number can be solved at once. Those for which no
// colour is left take the last, and are solved one at a time.
#define COLOR_COUNT 64
#define OVERFLOW_COLOR (COLOR_COUNT - 1)

// An awake motion, at the same index as in the list of those.
typedef struct Member {
    uint64_t colors; // taken by its constraints
    uint32_t parent; // toward the first member of its island
    uint32_t island; // NONE for a kinematic body
    uint32_t slot;   // among its group's solver bodies
    float inverse_mass;
    Quat turn; // over this tick, once it is solved
    uint8_t tier;
    bool dynamic, fast;
} Member;

typedef enum LinkKind { LINK_CONTACT, LINK_JOINT, LINK_KINDS } LinkKind;

// A contact or a joint, between two members. NONE is an end that does not move.
typedef struct Link {
    uint32_t index;
    uint32_t ends[2];
    float force; // that it carried in the last tick, N
    uint8_t color;
    uint16_t pattern; // of a joint
} Link;

// Dynamic bodies joined by links. They share a tier, and sleep together.
typedef struct Island {
    float peak_load;     // the most that a link carries for each kg that it holds apart, m/s^2
    uint64_t total_load; // over all links; in whole units, so that the order of adding cannot matter
    uint32_t link_count, body_count;
    uint32_t ground_links; // with what forces cannot move
    uint32_t fast_bodies;
    uint32_t tier_bodies;     // that bring its tier with them
    float least_inverse_mass; // of a jointed body that forces move; 0 with none
    float foreseen_load;      // that the heaviest could put on the lightest joint, m/s^2
    float tier_hold;
    uint32_t group; // NONE when it needs no solver
    uint32_t ring;  // the first of its motions to fall asleep
    uint8_t tier;
    bool jointed;
    uint8_t soft_substeps; // the fewest that its soft bodies need; 0 if it has none
    bool restless;         // it may not sleep yet
} Island;

// A range in an array that is sorted by group.
typedef struct Span {
    uint32_t first, count;
} Span;

// Islands that are solved together: alike in tier, and few enough to stay in the cache. Which islands
// share a group never changes a result.
typedef struct Group {
    Span members, links[LINK_KINDS];
    uint32_t island_count;
    uint8_t tier;
    bool jointed;
    uint8_t soft_substeps; // an island with soft bodies has a group to itself
} Group;

// The solver moves these in and out of lanes by rows of four floats, so the order of fields matters.
typedef struct SolverBody {
    _Alignas(64) Vec3 velocity;
    Vec3 angular_velocity;
    Vec3 shift; // of the centre of mass, since the tick began
    Vec3 angle; // the sum of its small turns since then
    Quat turn;  // the same, exactly
} SolverBody;

// A slender body with contacts, in a group with joints.
typedef struct Slender {
    uint32_t slot;
    Vec3 axis;  // its length, as the tick began
    Quat swing; // of that, since then
} Slender;

typedef struct Symmetric {
    float xx, xy, xz, yy, yz, zz;
} Symmetric;

// What stays the same about a body through a tick. All along world axes, with locks applied.
typedef struct SolverTraits {
    _Alignas(32) Symmetric inverse_inertia;
    Vec3 inverse_mass;
    Vec3 acceleration;
    Vec3 angular_acceleration;
    float linear_decay; // what damping leaves of a velocity in a substep
    Vec3 imbalance;     // the coefficients of Euler's equations; zero when there is no gyroscopic torque
    float angular_decay;
    Quat principal_axes;
} SolverTraits;

// Slots that every group has: one that stands for all that is fixed, and one that takes the writes to what
// must not change, so that lanes never disagree about it.
enum { FIXED_SLOT, DISCARD_SLOT, FIRST_BODY_SLOT };

// Which constraints fill one vector's lanes, and where their bodies are.
typedef struct LanePlan {
    uint32_t indices[MAX_LANE_COUNT];
    uint32_t reads[2][MAX_LANE_COUNT];
    uint32_t writes[2][MAX_LANE_COUNT];
    uint32_t count;   // the other lanes repeat the first index, on the fixed slot
    uint32_t flipped; // of strands: a bit for each lane whose end 1 is toward the free end
} LanePlan;

typedef ARRAY(LanePlan) LanePlans;

// A spring and damper as the three numbers that a velocity constraint needs (Catto, 2011).
typedef struct Softness {
    float bias_rate;     // 1/s: velocity asked for, for each metre of error
    float mass_scale;    // of the impulse that a rigid constraint would apply
    float impulse_scale; // of the impulse so far, which is given back
} Softness;

static inline Softness softness_of(float hertz, float damping_ratio, float substep) {
    float omega = 2.0f * (float)PI * hertz;
    float damping = 2.0f * damping_ratio + substep * omega;
    float stiffness = substep * omega * damping;
    float compliance = 1.0f / (1.0f + stiffness);
    return (Softness){omega / damping, stiffness * compliance, compliance};
}

#endif
