// Building soft bodies for tests.
#ifndef TESTS_PHYSICS_SOFT_JELLIES_H
#define TESTS_PHYSICS_SOFT_JELLIES_H

#include "physd/soft.h"
#include "tests/physics/props.h"

typedef struct Jelly {
    Prop prop;
    PhysdSoftDef soft;
} Jelly;

static inline Jelly jelly_of(PhysdSoftShape shape, double x, double y, double z, Vec3 size) {
    Jelly jelly = {prop_box(x, y, z, size), physd_soft_default()};
    jelly.soft.shape = shape;
    jelly.soft.size = size;
    return jelly;
}

static inline Jelly jelly_cube(double x, double y, double z) {
    return jelly_of(PHYSD_SOFT_BOX, x, y, z, vec3_splat(1.0f));
}

// A square metre of cloth that stands upright, with its local +Z on top.
static inline Jelly jelly_flag(double x, double y, double z) {
    Jelly flag = jelly_of(PHYSD_SOFT_CLOTH, x, y, z, vec3_splat(1.0f));
    flag.prop.body.rotation = physd_quat_from_axis_angle((Point){1.0, 0.0, 0.0}, -0.5 * PI);
    return flag;
}

static inline PhysdBodyId add_jelly(PhysdWorld *world, Jelly jelly) {
    jelly.prop.body.soft = &jelly.soft;
    return add_prop(world, jelly.prop);
}

static inline PhysdSoftDef soft_def_of(const PhysdWorld *world, PhysdBodyId id) {
    return *physd_body_get(world, id).soft;
}

static inline void set_soft(PhysdWorld *world, PhysdBodyId id, PhysdSoftDef soft) {
    PhysdBodyDef def = physd_body_get(world, id);
    def.soft = &soft;
    set_body(world, id, &def);
}

// The face of the unit box at one end of an axis.
static inline PhysdRegion region_face(int axis, double side) {
    double low[3] = {-9.0, -9.0, -9.0};
    double high[3] = {9.0, 9.0, 9.0};
    (side > 0.0 ? low : high)[axis] = side > 0.0 ? 0.499 : -0.499;
    return (PhysdRegion){
        .kind = PHYSD_REGION_BOX, .min = {low[0], low[1], low[2]}, .max = {high[0], high[1], high[2]}};
}

// A pin, unless `body` names one.
static inline void hold_region(PhysdWorld *world, PhysdBodyId id, PhysdRegion region, PhysdBodyId body) {
    PhysdError error;
    must(physd_soft_hold(world, id, &(PhysdSoftHold){.region = region, .body = body}, &error), &error);
}

static inline void pin_region(PhysdWorld *world, PhysdBodyId id, PhysdRegion region) {
    hold_region(world, id, region, (PhysdBodyId){0});
}

static inline void push_soft(PhysdWorld *world, PhysdBodyId id, PhysdSoftPush push) {
    PhysdError error;
    must(physd_soft_push(world, id, &push, &error), &error);
}

static inline double top_of(const PhysdWorld *world, PhysdBodyId id) {
    return physd_body_state(world, id).bounds_max.y;
}
static inline double bottom_of(const PhysdWorld *world, PhysdBodyId id) {
    return physd_body_state(world, id).bounds_min.y;
}

#endif
