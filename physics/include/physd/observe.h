// Asking why: stillness, contacts and events. Nothing here changes a world's state.
#ifndef PHYSD_OBSERVE_H
#define PHYSD_OBSERVE_H

#include "physd/base.h"

// In the order in which they are considered.
typedef enum PhysdStillReason {
    PHYSD_STILL_MOVING,
    PHYSD_STILL_NO_BODY,
    PHYSD_STILL_NOT_STEPPING,
    PHYSD_STILL_DISABLED,
    PHYSD_STILL_STATIC,
    PHYSD_STILL_KINEMATIC,
    PHYSD_STILL_INFINITE_MASS,
    PHYSD_STILL_TRANSLATION_LOCKED,
    PHYSD_STILL_GRAVITY_DISABLED,
    PHYSD_STILL_ASLEEP,
    PHYSD_STILL_OUTSIDE_ISLAND,
    PHYSD_STILL_RESTING,
    PHYSD_STILL_ABOUT_TO_MOVE,
} PhysdStillReason;

typedef struct PhysdStillness {
    PhysdStillReason reason;
    float speed, spin;      // m/s and rad/s
    PhysdVec3 acceleration; // from gravity and pushes, before locks
    uint32_t contacts;      // bodies that touch it
    uint32_t joints;        // joints and movers that hold it
    uint32_t holds;         // pins and attachments that hold it, be it soft or rigid
    float particle_speed;   // of a soft one's fastest particle, m/s
    PhysdBodyId deepest;    // the body it presses furthest into, or none
    float penetration;      // into that body, m
} PhysdStillness;

// `stepping` is false while the world is only being edited.
PhysdStillness physd_why_still(const PhysdWorld *world, PhysdBodyId id, bool stepping);

typedef struct PhysdContactPoint {
    PhysdPoint position;
    float penetration; // m; negative for a gap
    float impulse;     // N s along the normal, over the whole last tick
} PhysdContactPoint;

// One plane of contact. Two bodies have several when compounds or meshes meet.
typedef struct PhysdContact {
    PhysdBodyId other;
    uint32_t collider, other_collider;
    PhysdVec3 normal;  // the direction in which the body asked about is pushed
    float penetration; // of the deepest point
    float impulse;     // of all points
    uint32_t point_count;
    PhysdContactPoint points[4];
} PhysdContact;

// The touching contacts of the last tick, ordered by the other body. Writes up to `capacity` and returns
// how many there are; a short buffer's contents are unspecified.
uint32_t physd_body_contacts(const PhysdWorld *world, PhysdBodyId id, PhysdContact *contacts,
                             uint32_t capacity);

bool physd_bodies_touch(const PhysdWorld *world, PhysdBodyId a, PhysdBodyId b);

// In the order in which they are considered.
typedef enum PhysdApartReason {
    PHYSD_APART_TOUCHING,
    PHYSD_APART_NO_COLLIDER,
    PHYSD_APART_DISABLED,
    PHYSD_APART_TRIGGER,
    PHYSD_APART_CANNOT_COLLIDE,
    PHYSD_APART_FILTERED,
    PHYSD_APART_IGNORED,
    PHYSD_APART_JOINTED,
    PHYSD_APART_NEITHER_DYNAMIC,
    PHYSD_APART_DISTANT,
    PHYSD_APART_NOT_STEPPED, // they meet now, but no tick has seen it yet
} PhysdApartReason;

typedef struct PhysdApartness {
    PhysdApartReason reason;
    PhysdBodyId culprit; // the one of the two that the reason is about, or none
    double distance;     // PHYSD_APART_DISTANT: between the nearest surfaces, m
    PhysdVec3 direction; // and the way from a to b
} PhysdApartness;

PhysdApartness physd_why_no_contact(const PhysdWorld *world, PhysdBodyId a, PhysdBodyId b);

// A tick reports its events in this order, and those of one type by body index.
typedef enum PhysdEventType {
    PHYSD_EVENT_WAKE,
    PHYSD_EVENT_TRIGGER_EXIT,
    PHYSD_EVENT_TOUCH_END,
    PHYSD_EVENT_TRIGGER_ENTER,
    PHYSD_EVENT_TOUCH_BEGIN,
    PHYSD_EVENT_JOINT_BREAK,
    PHYSD_EVENT_NON_FINITE, // the body left the accepted range, and was disabled where it last stood
    PHYSD_EVENT_SLEEP,
    PHYSD_EVENT_TEAR,     // of a; one for each piece b that came off, or one with no b
    PHYSD_EVENT_DENT,     // of a, struck by b
    PHYSD_EVENT_FRACTURE, // likewise
    PHYSD_EVENT_TYPE_COUNT,
} PhysdEventType;

typedef enum PhysdTearKind { PHYSD_TEAR_LOAD, PHYSD_TEAR_CUT, PHYSD_TEAR_REGION } PhysdTearKind;

// Of a dent or a fracture, which also have a point, the struck surface's normal, and a speed.
typedef struct PhysdDamageEvent {
    float energy;             // of the impact, J
    float threshold;          // J: at which a dent turns permanent, or that the crack took
    float driving;            // fracture: the part of the energy that drove the crack, J
    float depth, radius;      // dent: m
    bool permanent;           // dent
    const char *fragments[2]; // fracture: the names of the bodies that replace the part
} PhysdDamageEvent;

// The names last only until the listener returns.
typedef struct PhysdEvent {
    PhysdEventType type;
    uint64_t tick;           // the world's tick once the step or edit that raised it is done
    const char *a, *b;       // b may be NULL; for trigger events, a has the trigger
    const char *joint;       // PHYSD_EVENT_JOINT_BREAK
    PhysdPoint point;        // PHYSD_EVENT_TOUCH_BEGIN and PHYSD_EVENT_JOINT_BREAK
    PhysdVec3 normal;        // PHYSD_EVENT_TOUCH_BEGIN: from a to b; zero if they pass through each other
    float speed;             // PHYSD_EVENT_TOUCH_BEGIN: of approach, m/s
    float impulse;           // PHYSD_EVENT_TOUCH_BEGIN: over the tick, N s
    float force;             // PHYSD_EVENT_JOINT_BREAK: N
    float torque;            // PHYSD_EVENT_JOINT_BREAK: N m
    PhysdTearKind tear_kind; // PHYSD_EVENT_TEAR, which also has a point
    PhysdDamageEvent damage;
} PhysdEvent;

// Called at the end of a step or edit. It must not use the world.
typedef void PhysdListener(void *context, const PhysdEvent *event);

void physd_world_listen(PhysdWorld *world, PhysdListener *listener, void *context);

// Its name in snake_case, such as "touch_begin".
const char *physd_event_name(PhysdEventType type);

#endif
