// Keeping a ball or a rod out of shapes, with the collision and the rays that bodies use.
#include "physics/collide/collide.h"
#include "physics/query/ray.h"
#include "physics/rig/shapes.h"

// An overlap under this, in m, is rounding.
#define SLOP 1e-5f

// Of the ball that stands for a point, in m: the general methods take their tolerances from its size.
#define POINT_RADIUS 0.01f

#define EXPEL_ROUNDS 8
#define SWING_ROUNDS 6

// Two faces whose normals have a squared sine under this are a vice, not a corner to slide out of.
#define VICE_SINE_SQUARED 0.01f

// A ball that no sliding frees tries these many directions, in rings about the one that it had.
#define SEARCH_RINGS 24
#define SEARCH_SPOKES 16

// Of a bone's radius: the core that no step leaves in a shape. It is thinner than the balls at its ends, so a
// bone can turn freely about a ball that lies on something.
#define CORE_SHARE 0.5f

// This share of a rod at either end is left to the ball there.
#define ROD_END_SHARE 0.05f

// Returns how many manifolds there are. They are along the shape's axes.
static uint32_t shape_meet(const RigShape *shape, PhysdIsa isa, const Shape *other, const Pose *local,
                           float margin, Manifold manifolds[MAX_MANIFOLDS]) {
    if (shape->shape->kind == SHAPE_SURFACE) {
        return collide_surface(shape->shape, other, local, margin, isa, manifolds);
    }
    collide_convex(shape->shape, other, local, margin, manifolds);
    return 1;
}

static float ball_separation(const RigShape *shape, PhysdIsa isa, Vec3 center, float radius, float margin,
                             Vec3 *normal) {
    Shape ball = {SHAPE_SPHERE, vec3_splat(radius), radius, 0.0f, radius, radius, {NULL}};
    Pose pose = {pose_unapply(shape->pose, point_from(center)), QUAT_IDENTITY};
    Manifold manifolds[MAX_MANIFOLDS];
    uint32_t count = shape_meet(shape, isa, &ball, &pose, margin, manifolds);
    float least = INFINITY;
    for (const Manifold *manifold = manifolds; manifold < manifolds + count; manifold++) {
        for (uint32_t i = 0; i < manifold->count; i++) {
            if (manifold->separations[i] < least) {
                least = manifold->separations[i];
                *normal = quat_rotate(shape->pose.rotation, manifold->normal);
            }
        }
    }
    return least;
}

float rig_shape_distance(const RigShape *shape, PhysdIsa isa, Vec3 point, float reach, Vec3 *normal) {
    float margin = float_max(reach - POINT_RADIUS, 0.0f);
    return ball_separation(shape, isa, point, POINT_RADIUS, margin, normal) + POINT_RADIUS;
}

Vec3 rig_shape_velocity(const RigShape *shape, Vec3 point) {
    Vec3 lever = vec3_from(point_sub(point_from(point), shape->pose.position));
    return vec3_add(shape->velocity, vec3_cross(shape->spin, lever));
}

// The deepest overlap alone, so that a seam between two shapes has no edge to catch on.
static RigTouch deepest_touch(const RigShapes *shapes, Vec3 center, float radius) {
    Bounds bounds = bounds_grow((Bounds){center, center}, radius);
    RigTouch touch = {0};
    for (const RigShape *shape = shapes->items; shapes->count > 0 && shape < shapes->items + shapes->count;
         shape++) {
        Vec3 normal = {0};
        if (bounds_overlap(shape->bounds, bounds)) {
            float depth = -ball_separation(shape, shapes->isa, center, radius, 0.0f, &normal);
            if (depth > float_max(touch.depth, SLOP)) {
                touch = (RigTouch){depth, normal, rig_shape_velocity(shape, center), false};
            }
        }
    }
    return touch;
}

static RigTouch touch_between(Vec3 start, Vec3 end, RigTouch last) {
    Vec3 move = vec3_sub(end, start);
    return (RigTouch){vec3_length(move), vec3_normalize_or(move, last.normal), last.velocity, last.trapped};
}

RigTouch rig_shapes_expel(const RigShapes *shapes, Vec3 *center, float radius) {
    Vec3 start = *center;
    RigTouch last = {0};
    for (int round = 0; round <= EXPEL_ROUNDS; round++) {
        RigTouch touch = deepest_touch(shapes, *center, radius);
        if (touch.depth == 0.0f) {
            return round > 0 ? touch_between(start, *center, last) : touch;
        }
        // In a corner, it slides along the face that it has just left.
        float cosine = float_min(vec3_dot(touch.normal, last.normal), 0.0f);
        float sine_squared = 1.0f - cosine * cosine;
        Vec3 way = sine_squared > VICE_SINE_SQUARED
                       ? vec3_scale(vec3_add_scaled(touch.normal, last.normal, -cosine), 1.0f / sine_squared)
                       : touch.normal;
        *center = vec3_add_scaled(*center, way, touch.depth);
        last = touch;
    }
    last.trapped = true;
    return touch_between(start, *center, last);
}

// If the centre's path enters the shape, takes out of it what lies beyond the plane that it enters by.
static bool stop_at(const RigShape *shape, PhysdIsa isa, Vec3 from, Vec3 *center, float radius) {
    Vec3 travel = vec3_sub(*center, from);
    float length = vec3_length(travel);
    if (length < radius || !bounds_overlap(shape->bounds, bounds_include((Bounds){from, from}, *center))) {
        return false;
    }
    Vec3 direction = vec3_scale(travel, 1.0f / length);
    Ray ray = {pose_unapply(shape->pose, point_from(from)),
               point_from(quat_unrotate(shape->pose.rotation, direction)), length};
    RayHit hit;
    if (!ray_hit_shape(&ray, shape->shape, isa, &hit) || hit.distance == 0.0) {
        return false;
    }
    Vec3 normal = vec3_from(point_scale(hit.normal, 1.0 / point_length(hit.normal)));
    normal = quat_rotate(shape->pose.rotation, normal);
    float beyond = ((float)hit.distance - length) * vec3_dot(direction, normal);
    *center = vec3_add_scaled(*center, normal, beyond + radius);
    return true;
}

RigTouch rig_shapes_stop(const RigShapes *shapes, Vec3 from, float seconds, Vec3 *center, float radius) {
    Vec3 start = *center;
    RigTouch swept = {0};
    for (uint32_t i = 0; i < shapes->count; i++) {
        const RigShape *shape = &shapes->items[i];
        Vec3 velocity = rig_shape_velocity(shape, from);
        if (stop_at(shape, shapes->isa, vec3_add_scaled(from, velocity, seconds), center, radius)) {
            swept = (RigTouch){.depth = radius, .velocity = velocity};
        }
    }
    RigTouch touch = rig_shapes_expel(shapes, center, radius);
    return swept.depth == 0.0f ? touch : touch_between(start, *center, touch.depth > 0.0f ? touch : swept);
}

typedef struct Rod {
    Vec3 from, to;
    float radius;
    float end_share; // of its length, that meets nothing at either end
} Rod;

// Replaces `nearest` if the rod comes nearer to this shape, somewhere between its ends.
static void rod_meet(const RigShape *shape, PhysdIsa isa, Rod rod, RodTouch *nearest) {
    Bounds bounds = bounds_include((Bounds){rod.from, rod.from}, rod.to);
    Vec3 run = vec3_sub(rod.to, rod.from);
    float length = vec3_length(run), radius = rod.radius, margin = float_max(nearest->gap, 0.0f);
    if (length <= radius || !bounds_overlap(shape->bounds, bounds_grow(bounds, radius + margin))) {
        return;
    }
    float half = 0.5f * length;
    Shape capsule = {SHAPE_CAPSULE, {radius, half + radius, radius}, radius, half, radius, half + radius,
                     {NULL}};
    Vec3 axis = quat_unrotate(shape->pose.rotation, vec3_scale(run, 1.0f / length));
    Pose pose = {pose_unapply(shape->pose, point_from(vec3_between(rod.from, rod.to, 0.5f))),
                 quat_swing(vec3(0.0f, 1.0f, 0.0f), axis)};
    Manifold manifolds[MAX_MANIFOLDS];
    uint32_t count = shape_meet(shape, isa, &capsule, &pose, margin, manifolds);
    for (const Manifold *manifold = manifolds; manifold < manifolds + count; manifold++) {
        for (uint32_t i = 0; i < manifold->count; i++) {
            Vec3 on_axis = vec3_add_scaled(manifold->points[i], manifold->normal, radius);
            float along = 0.5f + vec3_dot(on_axis, axis) / length;
            bool between = along > rod.end_share && along < 1.0f - rod.end_share;
            if (manifold->separations[i] < nearest->gap && between) {
                *nearest = (RodTouch){shape, manifold->separations[i], along,
                                      quat_rotate(shape->pose.rotation, manifold->normal)};
            }
        }
    }
}

RodTouch rig_shapes_near_rod(const RigShapes *shapes, Vec3 from, Vec3 to, float radius, float travel,
                             float seconds) {
    RodTouch nearest = {.gap = INFINITY};
    for (uint32_t i = 0; i < shapes->count; i++) {
        const RigShape *shape = &shapes->items[i];
        Vec3 carry = vec3_scale(rig_shape_velocity(shape, vec3_between(from, to, 0.5f)), seconds);
        RodTouch touch = {.gap = travel + vec3_length(carry)};
        rod_meet(shape, shapes->isa, (Rod){vec3_add(from, carry), vec3_add(to, carry), radius, ROD_END_SHARE},
                 &touch);
        if (touch.shape != NULL && touch.gap > -radius && touch.gap < nearest.gap) {
            nearest = touch;
        }
    }
    return nearest;
}

// A ball that is held at a distance from a pivot, on a rod or on nothing.
typedef struct Arm {
    const RigShapes *shapes;
    Vec3 pivot;
    float length, radius;
    float core; // the rod's radius, or 0
} Arm;

// How far the ball has to move for the rod to leave a shape. It cannot leave one that its pivot is in.
static RigTouch core_touch(const Arm *arm, Vec3 way) {
    Rod rod = {arm->pivot, vec3_add_scaled(arm->pivot, way, arm->length), arm->core, -INFINITY};
    PhysdIsa isa = arm->shapes->isa;
    for (uint32_t i = 0; arm->core > 0.0f && i < arm->shapes->count; i++) {
        const RigShape *shape = &arm->shapes->items[i];
        RodTouch touch = {.gap = -SLOP};
        Vec3 unused;
        rod_meet(shape, isa, rod, &touch);
        if (touch.shape != NULL &&
            ball_separation(shape, isa, arm->pivot, arm->core, 0.0f, &unused) >= 0.0f) {
            float lever = float_clamp(touch.along, ROD_END_SHARE, 1.0f);
            return (RigTouch){.depth = (SLOP - touch.gap) / lever, .normal = touch.normal};
        }
    }
    return (RigTouch){0};
}

static bool search_around(const Arm *arm, Vec3 *direction) {
    Quat tilt = quat_from_turn(vec3_scale(vec3_perpendicular(*direction), (float)PI / SEARCH_RINGS));
    Quat spin = quat_from_turn(vec3_scale(*direction, 2.0f * (float)PI / SEARCH_SPOKES));
    Vec3 first = *direction;
    for (int ring = 0; ring < SEARCH_RINGS; ring++) {
        first = vec3_normalize_or(quat_rotate(tilt, first), first);
        Vec3 spoke = first;
        for (int i = 0; i < SEARCH_SPOKES; i++, spoke = quat_rotate(spin, spoke)) {
            Vec3 center = vec3_add_scaled(arm->pivot, spoke, arm->length);
            if (deepest_touch(arm->shapes, center, arm->radius).depth == 0.0f &&
                core_touch(arm, spoke).depth == 0.0f) {
                *direction = vec3_normalize_or(spoke, first);
                return true;
            }
        }
    }
    return false;
}

// Whether one convex shape holds every place that the ball could swing to.
static bool is_buried(const Arm *arm) {
    return deepest_touch(arm->shapes, arm->pivot, arm->radius).depth > arm->length + SLOP;
}

// Each round moves it to the nearest point of the circle in which its sphere meets the plane of contact.
static uint32_t arm_swing(const Arm *arm, Vec3 *direction) {
    Vec3 way = *direction;
    for (int round = 0; round <= SWING_ROUNDS; round++) {
        Vec3 center = vec3_add_scaled(arm->pivot, way, arm->length);
        RigTouch touch = rig_shapes_expel(arm->shapes, &center, arm->radius);
        touch = touch.depth > 0.0f || touch.trapped ? touch : core_touch(arm, way);
        if (touch.depth == 0.0f && !touch.trapped) {
            *direction = way;
            return round > 0 ? PART_TOUCHING : 0;
        }
        float along = vec3_dot(way, touch.normal);
        float cosine = float_min(along + touch.depth / float_max(arm->length, SLOP), 1.0f);
        Vec3 across = vec3_add_scaled(way, touch.normal, -along);
        across = vec3_length_squared(across) > 1e-10f ? across : vec3_perpendicular(touch.normal);
        across = vec3_scale(vec3_normalize_or(across, way), sqrtf(float_max(1.0f - cosine * cosine, 0.0f)));
        way = vec3_normalize_or(vec3_add_scaled(across, touch.normal, cosine), way);
    }
    return !is_buried(arm) && search_around(arm, direction) ? PART_TOUCHING : PART_TOUCHING | PART_TRAPPED;
}

uint32_t rig_shapes_swing(const RigShapes *shapes, Vec3 pivot, float length, Vec3 *direction, float radius) {
    return arm_swing(&(Arm){shapes, pivot, length, radius, 0.0f}, direction);
}

uint32_t rig_shapes_swing_bone(const RigShapes *shapes, Vec3 pivot, float length, Vec3 *direction,
                               float radius) {
    uint32_t result = arm_swing(&(Arm){shapes, pivot, length, radius, CORE_SHARE * radius}, direction);
    return result & PART_TRAPPED ? result | rig_shapes_swing(shapes, pivot, length, direction, radius)
                                 : result;
}

Vec3 rig_touch_grip(const RigTouch *touch, Vec3 travel, float seconds, float friction) {
    Vec3 slip = vec3_add_scaled(travel, touch->velocity, -seconds);
    slip = vec3_add_scaled(slip, touch->normal, -vec3_dot(slip, touch->normal));
    float length = vec3_length(slip), most = friction * touch->depth;
    return vec3_scale(slip, length > most ? -most / length : -1.0f);
}
