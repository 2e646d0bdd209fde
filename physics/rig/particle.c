// Keeping shapes from passing between the particles at the ends of a bone.
#include "physics/rig/particle.h"

// A bone that has sunk into a shape rises at this speed, in m/s, so that it is not thrown off.
#define RISING_SPEED 0.1f

// Of its radius: how much further than it is headed a bone looks, since its neighbours pull it too.
#define GUARD_MARGIN 0.5f

BoneGuard bone_guard_post(const RigShapes *shapes, const Flight *from, const Flight *to, float radius,
                          float seconds, float lead) {
    if (shapes->count == 0) {
        return (BoneGuard){0};
    }
    float travel = float_max(vec3_length(vec3_sub(from->predicted, from->start)),
                             vec3_length(vec3_sub(to->predicted, to->start)));
    RodTouch touch =
        rig_shapes_near_rod(shapes, from->start, to->start, radius, travel + GUARD_MARGIN * radius, lead);
    if (touch.shape == NULL) {
        return (BoneGuard){0};
    }
    Vec3 start = vec3_between(from->start, to->start, touch.along);
    Vec3 velocity = rig_shape_velocity(touch.shape, vec3_between(from->start, to->start, 0.5f));
    float gap = float_max(touch.gap, -RISING_SPEED * seconds);
    float level = vec3_dot(touch.normal, vec3_add_scaled(start, velocity, lead)) - gap;
    return (BoneGuard){touch.along, level, start, touch.normal, velocity};
}

uint32_t bone_guard_hold(const BoneGuard *guard, Vec3 *from, Vec3 *to, bool fixed, float friction,
                         float seconds) {
    if (guard->along == 0.0f) {
        return 0;
    }
    Vec3 point = vec3_between(*from, *to, guard->along);
    RigTouch touch = {guard->level - vec3_dot(guard->normal, point), guard->normal, guard->velocity, false};
    if (touch.depth <= 0.0f) {
        return 0;
    }
    Vec3 grip = rig_touch_grip(&touch, vec3_sub(point, guard->start), seconds, friction);
    Vec3 move = vec3_add_scaled(grip, guard->normal, touch.depth);
    float from_share = fixed ? 0.0f : 1.0f - guard->along, to_share = guard->along;
    float response = from_share * from_share + to_share * to_share;
    *from = vec3_add_scaled(*from, move, from_share / response);
    *to = vec3_add_scaled(*to, move, to_share / response);
    return PART_TOUCHING;
}
