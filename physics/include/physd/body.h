// Bodies: adding, editing, pushing and reading them. Every edit wakes what it affects.
#ifndef PHYSD_BODY_H
#define PHYSD_BODY_H

#include "physd/base.h"
#include "physd/collider.h"

#define PHYSD_MAX_DRAG 100

typedef enum PhysdBodyType {
    PHYSD_DYNAMIC,
    PHYSD_STATIC,
    PHYSD_KINEMATIC,
    PHYSD_BODILESS, // colliders fixed in the world, with no body
} PhysdBodyType;

struct PhysdSoftDef;

// A centre of mass in place of the colliders' own.
typedef struct PhysdCenter {
    uint32_t given;  // 0 or 1
    PhysdVec3 local; // to the body
} PhysdCenter;

// An inertia tensor about the centre of mass, along the body's axes, in kg m^2. It needs a pinned mass. All
// zero takes it from the colliders.
typedef struct PhysdInertia {
    PhysdVec3 moments;  // its xx, yy and zz
    PhysdVec3 products; // its xy, xz and yz
} PhysdInertia;

typedef struct PhysdBodyDef {
    const char *name; // unique; NULL has one generated
    PhysdBodyType type;
    PhysdPoint position; // of the body's origin
    PhysdQuat rotation;
    PhysdVec3 velocity;         // of the centre of mass; zero for a static body and along a locked axis
    PhysdVec3 angular_velocity; // likewise
    float mass;                 // pins the total; 0 takes it from the colliders
    float gravity_scale;
    float linear_damping, angular_damping;      // 1/s: speed decays as exp(-damping t)
    bool lock_translation[3], lock_rotation[3]; // world axes
    bool ccd;
    bool can_sleep;
    bool enabled;
    bool sleeping; // a dynamic body starts, or is put, asleep, which zeroes its velocities
    const PhysdCollider *colliders;
    uint32_t collider_count;
    float drag;                      // coefficient, against air that moves with the world's wind
    const struct PhysdSoftDef *soft; // NULL for a rigid body: see physd/soft.h
    PhysdCenter center;
    PhysdInertia inertia;
} PhysdBodyDef;

// A dynamic body at the origin, with no collider.
PhysdBodyDef physd_body_default(void);

// Adds all of the bodies or none. `ids` may be NULL.
bool physd_bodies_add(PhysdWorld *world, const PhysdBodyDef *defs, uint32_t count, PhysdBodyId *ids,
                      PhysdError *error);

// The body as it stands; adding this to another world gives the same body. Its pointers last until the
// world's next edit. Here and below, a reading function needs a live id.
PhysdBodyDef physd_body_get(const PhysdWorld *world, PhysdBodyId id);

// The part of that which is read most often, at a fraction of the cost.
void physd_body_pose(const PhysdWorld *world, PhysdBodyId id, PhysdPoint *position, PhysdQuat *rotation);

// Replaces the definition: get, change, set. A new position teleports. Any change but the name wakes the
// body, unless `sleeping` is what turned true.
bool physd_body_set(PhysdWorld *world, PhysdBodyId id, const PhysdBodyDef *def, PhysdError *error);

bool physd_body_remove(PhysdWorld *world, PhysdBodyId id, PhysdError *error);

bool physd_body_exists(const PhysdWorld *world, PhysdBodyId id);
PhysdBodyId physd_body_find(const PhysdWorld *world, const char *name);
const char *physd_body_name(const PhysdWorld *world, PhysdBodyId id);

// The first body whose index is at least `index`, or none. Listing this way gives the world's own order.
PhysdBodyId physd_body_from(const PhysdWorld *world, uint32_t index);

// The bodies that the last tick moved, or that edits have since woken, in no fixed order. A body that has
// just fallen asleep is not among them.
uint32_t physd_world_awake_count(const PhysdWorld *world);
PhysdBodyId physd_world_awake_body(const PhysdWorld *world, uint32_t position);

// A kinematic body travels to this pose over the next tick, and stops there.
bool physd_body_move_to(PhysdWorld *world, PhysdBodyId id, PhysdPoint position, PhysdQuat rotation,
                        PhysdError *error);

// Replaces the set of bodies that this one passes through. The relation is mutual.
bool physd_body_set_ignored(PhysdWorld *world, PhysdBodyId id, const PhysdBodyId *others, uint32_t count,
                            PhysdError *error);

// Writes up to `capacity` of them, by index, and returns how many there are.
uint32_t physd_body_ignored(const PhysdWorld *world, PhysdBodyId id, PhysdBodyId *others, uint32_t capacity);

typedef struct PhysdPush {
    PhysdVec3 force, torque;            // act for `ticks` ticks
    PhysdVec3 impulse, angular_impulse; // act at once
    bool at_point;                      // false: at the centre of mass
    PhysdPoint point;                   // in the world now; it then moves with the body
    uint32_t ticks;
} PhysdPush;

// Only an enabled dynamic body with mass can be pushed.
bool physd_body_push(PhysdWorld *world, PhysdBodyId id, const PhysdPush *push, PhysdError *error);

// An impulse away from `center` on each dynamic body whose centre of mass is within `radius`: all of
// `impulse` at the centre, falling linearly to none at the rim. A body at the very centre goes up.
bool physd_world_push_radial(PhysdWorld *world, PhysdPoint center, float radius, float impulse,
                             uint32_t *pushed, PhysdError *error);

// What the solver holds beyond the definition.
typedef struct PhysdBodyState {
    float mass, inverse_mass;   // the inverse is 0 unless forces can move the body
    PhysdPoint center_of_mass;  // in the world
    PhysdVec3 local_center;     // the same point, local to the body
    PhysdVec3 inertia;          // principal moments, kg m^2
    PhysdQuat inertia_rotation; // of the principal axes, local to the body
    PhysdPoint bounds_min, bounds_max;
    PhysdVec3 force, torque; // queued for the next tick, gravity apart
    float rest_seconds;      // how long it has been slow enough to sleep
    bool in_island;          // the last tick simulated it
    bool free_falling;       // and it touched nothing
    uint32_t substeps;       // of its island's tier
    uint32_t touching;       // how many bodies it touches
} PhysdBodyState;

PhysdBodyState physd_body_state(const PhysdWorld *world, PhysdBodyId id);

#endif
