// Building small worlds for tests. A call that the library refuses ends the test.
#ifndef TESTS_PHYSICS_PROPS_H
#define TESTS_PHYSICS_PROPS_H

#include "physd/body.h"
#include "physd/world.h"
#include "physics/math/rotation.h"

#include <stdio.h>
#include <stdlib.h>

#define GRAVITY 9.81
#define TICK (1.0 / 60.0)

// A body with one collider.
typedef struct Prop {
    PhysdBodyDef body;
    PhysdCollider collider;
} Prop;

static inline void must(bool done, const PhysdError *error) {
    if (!done) {
        (void)fprintf(stderr, "refused: %s: %s\n", error->field, error->message);
        abort();
    }
}

static inline PhysdWorld *world_on(PhysdIsa isa, PhysdSettings settings) {
    PhysdRuntime runtime = physd_runtime_default();
    runtime.isa = isa;
    PhysdError error;
    PhysdWorld *world = physd_world_create(&settings, &runtime, &error);
    must(world != NULL, &error);
    return world;
}

static inline PhysdWorld *world_plain(void) {
    return world_on(physd_isa_best(), physd_settings_default());
}

static inline PhysdWorld *world_sleepless(void) {
    PhysdSettings settings = physd_settings_default();
    settings.sleep = false;
    return world_on(physd_isa_best(), settings);
}

static inline PhysdWorld *world_weightless(void) {
    PhysdSettings settings = physd_settings_default();
    settings.gravity = vec3_splat(0.0f);
    return world_on(physd_isa_best(), settings);
}

static inline Prop prop_of(PhysdShape shape, double x, double y, double z) {
    Prop prop = {physd_body_default(), physd_collider_default()};
    prop.collider.shape = shape;
    prop.body.position = (Point){x, y, z};
    return prop;
}

static inline Prop prop_box(double x, double y, double z, Vec3 size) {
    return prop_of((PhysdShape){.kind = PHYSD_BOX, .size = size}, x, y, z);
}
static inline Prop prop_cube(double x, double y, double z) {
    return prop_box(x, y, z, vec3_splat(1.0f));
}
static inline Prop prop_ball(double x, double y, double z, float radius) {
    return prop_of((PhysdShape){.kind = PHYSD_SPHERE, .radius = radius}, x, y, z);
}

static inline Prop prop_typed(Prop prop, PhysdBodyType type) {
    prop.body.type = type;
    return prop;
}

static inline Prop prop_named(Prop prop, const char *name) {
    prop.body.name = name;
    return prop;
}

static inline Prop prop_moving(Prop prop, Vec3 velocity) {
    prop.body.velocity = velocity;
    return prop;
}

static inline Prop prop_weighing(Prop prop, float mass) {
    prop.body.mass = mass;
    return prop;
}

static inline Prop prop_gripping(Prop prop, float friction_static, float friction_kinetic) {
    prop.collider.friction_static = friction_static;
    prop.collider.friction_kinetic = friction_kinetic;
    return prop;
}

static inline Prop prop_slick(Prop prop) {
    return prop_gripping(prop, 0.0f, 0.0f);
}

static inline Prop prop_bouncing(Prop prop, float restitution) {
    prop.collider.restitution = restitution;
    return prop;
}

// Its top is at y = 0.
static inline Prop prop_floor(void) {
    return prop_named(prop_typed(prop_box(0.0, -0.5, 0.0, vec3(200.0f, 1.0f, 200.0f)), PHYSD_STATIC),
                      "floor");
}

// Turns the prop, and its place, about the world's Z axis.
static inline Prop prop_tilted(Prop prop, double angle) {
    prop.body.rotation = physd_quat_from_axis_angle((Point){0.0, 0.0, 1.0}, angle);
    prop.body.position = quat_rotate_point(prop.body.rotation, prop.body.position);
    return prop;
}

static inline PhysdBodyId add_body(PhysdWorld *world, const PhysdBodyDef *def) {
    PhysdBodyId id = {0};
    PhysdError error;
    must(physd_bodies_add(world, def, 1, &id, &error), &error);
    return id;
}

static inline PhysdBodyId add_prop(PhysdWorld *world, Prop prop) {
    prop.body.colliders = &prop.collider;
    prop.body.collider_count = 1;
    return add_body(world, &prop.body);
}

static inline void set_body(PhysdWorld *world, PhysdBodyId id, const PhysdBodyDef *def) {
    PhysdError error;
    must(physd_body_set(world, id, def, &error), &error);
}

// SET_BODY(world, id, def.enabled = false)
#define SET_BODY(world, id, change)                   \
    do {                                              \
        PhysdBodyDef def = physd_body_get(world, id); \
        (void)(change);                               \
        set_body(world, id, &def);                    \
    } while (0)

// The same for a body's only collider.
#define SET_COLLIDER(world, id, change)                                  \
    do {                                                                 \
        PhysdCollider collider = physd_body_get(world, id).colliders[0]; \
        SET_BODY(world, id, ((change), def.colliders = &collider));      \
    } while (0)

static inline void remove_body(PhysdWorld *world, PhysdBodyId id) {
    PhysdError error;
    must(physd_body_remove(world, id, &error), &error);
}

static inline void push_body(PhysdWorld *world, PhysdBodyId id, PhysdPush push) {
    PhysdError error;
    must(physd_body_push(world, id, &push, &error), &error);
}

static inline void run_ticks(PhysdWorld *world, int ticks) {
    PhysdError error;
    for (int i = 0; i < ticks; i++) {
        must(physd_world_step(world, &error), &error);
    }
}

static inline Point position_of(const PhysdWorld *world, PhysdBodyId id) {
    return physd_body_get(world, id).position;
}
static inline Vec3 velocity_of(const PhysdWorld *world, PhysdBodyId id) {
    return physd_body_get(world, id).velocity;
}
static inline Vec3 spin_of(const PhysdWorld *world, PhysdBodyId id) {
    return physd_body_get(world, id).angular_velocity;
}
static inline bool is_sleeping(const PhysdWorld *world, PhysdBodyId id) {
    return physd_body_get(world, id).sleeping;
}

static inline double distance_from(const PhysdWorld *world, PhysdBodyId id, Point place) {
    return point_length(point_sub(position_of(world, id), place));
}

// About the centre of mass.
static inline Vec3 angular_momentum_of(const PhysdWorld *world, PhysdBodyId id) {
    PhysdBodyState state = physd_body_state(world, id);
    Quat axes = quat_mul(physd_body_get(world, id).rotation, state.inertia_rotation);
    return quat_rotate(axes, vec3_mul(state.inertia, quat_unrotate(axes, spin_of(world, id))));
}

// Kinetic and potential, under the default gravity.
static inline double body_energy(const PhysdWorld *world, PhysdBodyId id) {
    PhysdBodyState state = physd_body_state(world, id);
    return state.mass *
               (0.5 * vec3_length_squared(velocity_of(world, id)) + GRAVITY * state.center_of_mass.y) +
           0.5 * vec3_dot(spin_of(world, id), angular_momentum_of(world, id));
}

// For Criterion tests.
#define EXPECT_NEAR(value, expected, tolerance)                                                           \
    do {                                                                                                  \
        double seen_ = (value);                                                                           \
        double wanted_ = (expected);                                                                      \
        cr_expect(fabs(seen_ - wanted_) <= (tolerance), "%s is %.7g, expected %.7g +- %g", #value, seen_, \
                  wanted_, (double)(tolerance));                                                          \
    } while (0)

#endif
