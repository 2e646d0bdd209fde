// What a world stores about bodies that are near each other.
#ifndef PHYSICS_CONTACT_RECORDS_H
#define PHYSICS_CONTACT_RECORDS_H

#include "physics/collide/collide.h"

// Two bodies whose fat bounds overlap. End 0 is the larger. An edge is a pair's index times two, plus an end.
typedef struct Pair {
    // How the two stood when their contacts were made.
    _Alignas(64) Point offset; // between their centres of mass
    Quat rotations[2];
    float gap;       // with no contacts: they were at least this far apart
    float tolerance; // with contacts: those hold until the bodies have drifted this far

    uint32_t bodies[2];
    uint32_t motions[2]; // NONE for a fixed body, which keeps no list of pairs
    uint32_t first_contact;
    uint32_t awake; // its place in the world's list of awake pairs, or NONE
    uint32_t next_edge[2], previous_edge[2];
    bool stale;      // nothing above that was measured can be trusted
    bool sensing;    // a trigger or a collider that cannot collide is involved
    bool soft;       // an end is: its one Contact only sums up what physics/soft has found and solved
    uint8_t meeting; // PairMeeting bits, as of the last tick
} Pair;

// What the broad phase knows of a motion, kept apart from it so that all of them fit in the cache.
typedef struct Vicinity {
    _Alignas(32) Bounds searched; // its fat bounds when the pairs were last brought up to date
    uint32_t pair_count;
    bool searching; // its pairs must be looked for again
} Vicinity;

typedef enum PairMeeting {
    MEETING_CONTACT = 1,   // they press on each other
    MEETING_TOUCH = 2,     // and that, or passing through each other, raises touch events
    MEETING_TRIGGER_0 = 4, // a trigger of end 0 holds the other body
    MEETING_TRIGGER_1 = 8,
} PairMeeting;

// The solver reads and writes contacts in rows of this many floats.
#define ROW_FLOATS 4

#define UNCOLORED UINT8_MAX

// Surfaces within this, in m, touch. They go on touching until a few times as far, so events do not flicker.
#define TOUCH_SLOP 1e-3f
#define RELEASE_SLOP 4e-3f

// One plane of contact, along world axes.
typedef struct Contact {
    _Alignas(64) Vec3 normal; // from end 0 to end 1
    float friction_static;
    Vec3 offset; // added to a point, gives it from end 0's centre of mass
    float friction_kinetic;
    float x[MANIFOLD_POINTS], y[MANIFOLD_POINTS], z[MANIFOLD_POINTS]; // from end 1's centre of mass
    float separations[MANIFOLD_POINTS]; // at the start of the tick; UNUSED_POINT for none
    float forces[MANIFOLD_POINTS];      // of the last substep, to start the next from
    Vec3 friction_force;
    float twist_torque;
    float impulses[MANIFOLD_POINTS]; // over the whole last tick
    float restitution;
    float approach_speed; // at the start of the last tick
    float nearest;        // the least separation at the end of it
    uint8_t count, color;
    uint8_t points_end; // whose surface the points lie on
    bool touching;

    float made_separations[MANIFOLD_POINTS]; // when the contact was made
    uint32_t pieces[2];
    uint32_t pair, next; // and the next contact of that pair
} Contact;

// A separation, in m, that no body can close in a tick.
#define UNUSED_POINT 1e12f

static inline Vec3 contact_point(const Contact *contact, uint32_t point) {
    return vec3(contact->x[point], contact->y[point], contact->z[point]);
}

static inline float contact_impulse(const Contact *contact) {
    return (contact->impulses[0] + contact->impulses[1]) + (contact->impulses[2] + contact->impulses[3]);
}

static inline float contact_least_separation(const Contact *contact) {
    const float *s = contact->separations;
    return float_min(float_min(s[0], s[1]), float_min(s[2], s[3]));
}

#endif
