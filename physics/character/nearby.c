// Gathering obstacles and sweeping against them. They are kept in order, so no tree's layout shows.
#include "physics/character/nearby.h"

#include "physics/character/record.h"
#include "physics/collide/gap.h"
#include "physics/contact/filter.h"
#include "physics/contact/pieces.h"
#include "physics/geometry/surface.h"
#include "physics/soft/surface.h"

// A dynamic body may press this share of the radius into a character before the character gives way.
#define PRESS_SHARE 0.1f

// A sweep has arrived when this near, in m. It takes one step to a face, and a few to an edge.
#define ARRIVED 1e-6
#define MAX_SWEEP_STEPS 24

// In m: how much nearer a sweep may come to what it is too near already, so that sliding along it is free.
#define ROUNDING 1e-7

#define RAY_RADIUS 1e-4f // m
static const Shape ray_tip = {.kind = SHAPE_SPHERE,
                              .half = {RAY_RADIUS, RAY_RADIUS, RAY_RADIUS},
                              .radius = RAY_RADIUS,
                              .inner_radius = RAY_RADIUS,
                              .outer_radius = RAY_RADIUS};

typedef struct Gathering {
    Nearby *nearby;
    const Piece *own;
    const Compound *compound;
    Pose body_pose, piece_pose; // in the character's frame
    const Surface *surface;
    Obstacle like;
} Gathering;

// Seen from above, whether the region is wholly outside one of the triangle's edges. `winding` has the sign
// of the Y of its normal.
static bool is_beside(const Point corners[3], double winding, Bounds region) {
    for (int i = 0; i < 3; i++) {
        Point edge = point_sub(corners[(i + 1) % 3], corners[i]);
        Point inward = {edge.z * winding, 0.0, -edge.x * winding};
        Point furthest = {inward.x > 0.0 ? region.max.x : region.min.x, 0.0,
                          inward.z > 0.0 ? region.max.z : region.min.z};
        if (point_dot(inward, point_sub(furthest, corners[i])) < 0.0) {
            return true;
        }
    }
    return false;
}

static void gather_corners(const Gathering *gathering, uint32_t index, const Vec3 vertices[3]) {
    const Pose *pose = &gathering->piece_pose;
    Nearby *nearby = gathering->nearby;
    Obstacle obstacle = gathering->like;
    obstacle.triangle = index;
    obstacle.bounds = BOUNDS_EMPTY;
    bool turned = !quat_equal(pose->rotation, QUAT_IDENTITY);
    for (int i = 0; i < 3; i++) {
        obstacle.corners[i] =
            turned ? pose_apply(*pose, point_from(vertices[i])) : point_offset(pose->position, vertices[i]);
        obstacle.bounds = bounds_include(obstacle.bounds, vec3_from(obstacle.corners[i]));
    }
    obstacle.bounds = bounds_grow(obstacle.bounds, obstacle.thickness);
    Point across = point_cross(point_sub(obstacle.corners[1], obstacle.corners[0]),
                               point_sub(obstacle.corners[2], obstacle.corners[0]));
    if (bounds_overlap(obstacle.bounds, nearby->region) && point_dot(across, across) > 0.0 &&
        !is_beside(obstacle.corners, across.y, bounds_grow(nearby->region, obstacle.thickness))) {
        obstacle.normal = point_scale(across, 1.0 / point_length(across));
        *array_push(nearby->world, *nearby->obstacles) = obstacle;
    }
}

static bool gather_triangle(void *context, uint32_t index) {
    const Gathering *gathering = context;
    Vec3 vertices[3];
    surface_vertices(gathering->surface, index, vertices);
    gather_corners(gathering, index, vertices);
    return true;
}

// Its particles are kept along the world's axes.
static void gather_soft(Gathering *gathering, uint32_t body) {
    const Nearby *nearby = gathering->nearby;
    const Soft *soft = world_soft(nearby->world, body);
    gathering->piece_pose = (Pose){gathering->body_pose.position, quat_conjugate(nearby->frame.rotation)};
    gathering->like.thickness = soft->facts.radius;
    Bounds near = bounds_transform(bounds_grow(nearby->region, soft->facts.radius),
                                   pose_inverse(gathering->piece_pose));
    for (uint32_t face = 0; face < soft_facet_count(soft); face++) {
        Facet facet = soft_facet(soft, face);
        if (bounds_overlap(facet_bounds(&facet), near)) {
            gather_corners(gathering, face, facet.corners);
        }
    }
}

static bool gather_piece(void *context, uint32_t index) {
    Gathering *gathering = context;
    Nearby *nearby = gathering->nearby;
    const Piece *piece = &gathering->compound->pieces[index];
    if (!pieces_collide(gathering->own, piece)) {
        return true;
    }
    Pose pose = piece_world_pose(piece, &gathering->body_pose);
    gathering->like.piece = index;
    if (piece->shape.kind == SHAPE_SURFACE) {
        gathering->piece_pose = pose;
        gathering->surface = piece->shape.surface;
        gathering->like.one_sided = !surface_is_two_sided(piece->shape.surface);
        surface_overlap(piece->shape.surface, nearby->world->runtime.isa,
                        bounds_transform(nearby->region, pose_inverse(pose)), gather_triangle, gathering);
        return true;
    }
    Obstacle obstacle = gathering->like;
    obstacle.shape = &piece->shape;
    obstacle.pose = pose;
    obstacle.bounds = bounds_transform((Bounds){vec3_negate(piece->shape.half), piece->shape.half}, pose);
    if (bounds_overlap(obstacle.bounds, nearby->region)) {
        *array_push(nearby->world, *nearby->obstacles) = obstacle;
    }
    return true;
}

static bool gather_body(void *context, uint32_t body) {
    Nearby *nearby = context;
    const PhysdWorld *world = nearby->world;
    if (body == nearby->body || body == nearby->ignored || soft_gives_way(world, nearby->body, body) ||
        bodies_are_excluded(world, nearby->body, body)) {
        return true;
    }
    const Motion *motion = world_body_motion(world, body);
    const Piece *own = &world_body_compound(world, nearby->body)->pieces[0];
    bool presses = motion != NULL && motion->dynamic && body != nearby->support;
    Gathering gathering = {.nearby = nearby,
                           .own = own,
                           .compound = world_body_compound(world, body),
                           .body_pose = pose_relative(nearby->frame, *world_body_pose(world, body)),
                           .like = {.body = body,
                                    .moving = motion != NULL && motion->awake != NONE,
                                    .allowance = presses ? PRESS_SHARE * own->shape.radius : 0.0f}};
    if (world_body(world, body)->soft > 0) {
        if (pieces_collide(own, gathering.compound->pieces)) {
            gather_soft(&gathering, body);
        }
        return true;
    }
    if (gathering.compound->piece_count == 1) {
        return gather_piece(&gathering, 0);
    }
    compound_overlap(gathering.compound, world->runtime.isa,
                     bounds_transform(nearby->region, pose_inverse(gathering.body_pose)), gather_piece,
                     &gathering);
    return true;
}

static int compare_obstacles(const void *left, const void *right) {
    const Obstacle *a = left;
    const Obstacle *b = right;
    return a->body != b->body     ? compare_numbers(a->body, b->body)
           : a->piece != b->piece ? compare_numbers(a->piece, b->piece)
                                  : compare_numbers(a->triangle, b->triangle);
}

void nearby_cover(Nearby *nearby, Bounds bounds) {
    if (bounds_contain(nearby->region, bounds)) {
        return;
    }
    nearby->region = bounds;
    nearby->obstacles->count = 0;
    world_overlap(nearby->world, bounds_transform(bounds, nearby->frame), gather_body, nearby);
    if (nearby->obstacles->count > 1) {
        array_sort(*nearby->obstacles, compare_obstacles);
    }
}

Bounds shape_bounds_at(const Shape *shape, Point at, float margin) {
    Vec3 half = vec3_add(shape->half, vec3_splat(margin));
    return (Bounds){vec3_sub(vec3_from(at), half), vec3_add(vec3_from(at), half)};
}

static double core_half(const Shape *shape) {
    return shape->kind == SHAPE_CAPSULE ? shape->half_height : 0.0;
}

static bool triangle_covers(const Obstacle *triangle, Point point) {
    for (int i = 0; i < 3; i++) {
        Point edge = point_sub(triangle->corners[(i + 1) % 3], triangle->corners[i]);
        if (point_dot(point_cross(edge, point_sub(point, triangle->corners[i])), triangle->normal) < 0.0) {
            return false;
        }
    }
    return true;
}

// The way from an edge, given from the core's centre, to the core.
static Point edge_offset(Point start, Point along, double half, Point *nearest) {
    double level = along.x * along.x + along.z * along.z;
    double share =
        level > 0.0 ? double_clamp(-(start.x * along.x + start.z * along.z) / level, 0.0, 1.0) : 0.0;
    double height = double_clamp(start.y + share * along.y, -half, half);
    share = (height * along.y - point_dot(start, along)) / point_dot(along, along);
    *nearest = point_add_scaled(start, along, double_clamp(share, 0.0, 1.0));
    return (Point){-nearest->x, double_clamp(nearest->y, -half, half) - nearest->y, -nearest->z};
}

// The triangle's normal on the side that it pushes the shape to, and the height of the shape's core over it.
static double plane_gap(const Obstacle *triangle, double half, Point at, Point *normal) {
    double over = point_dot(triangle->normal, point_sub(at, triangle->corners[0]));
    double side = over < 0.0 && !triangle->one_sided ? -1.0 : 1.0;
    *normal = point_scale(triangle->normal, side);
    return over * side - fabs(normal->y) * half;
}

static void triangle_gap(const Obstacle *triangle, double half, Point at, Hit *hit) {
    hit->separation = plane_gap(triangle, half, at, &hit->normal);
    Point lowest = {at.x, at.y + (hit->normal.y > 0.0 ? -half : half), at.z};
    bool crosses = hit->separation < 0.0 && hit->normal.y != 0.0;
    hit->point = crosses ? (Point){at.x, lowest.y - hit->separation / hit->normal.y, at.z}
                         : point_add_scaled(lowest, hit->normal, -hit->separation);
    if (triangle_covers(triangle, hit->point)) {
        return;
    }
    double least = INFINITY;
    Point offset = {0};
    for (int i = 0; i < 3; i++) {
        Point nearest;
        Point way =
            edge_offset(point_sub(triangle->corners[i], at),
                        point_sub(triangle->corners[(i + 1) % 3], triangle->corners[i]), half, &nearest);
        if (point_dot(way, way) < least) {
            least = point_dot(way, way);
            offset = way;
            hit->point = point_add(at, nearest);
        }
    }
    hit->separation = sqrt(least);
    hit->normal = least > 0.0 ? point_scale(offset, 1.0 / hit->separation) : hit->normal;
}

static Hit obstacle_gap(const Obstacle *obstacle, const Shape *shape, Point at) {
    Hit hit = {.body = obstacle->body, .piece = obstacle->piece};
    if (obstacle->shape == NULL) {
        triangle_gap(obstacle, core_half(shape), at, &hit);
        hit.separation -= shape->radius + obstacle->thickness;
        return hit;
    }
    Point local = pose_unapply(obstacle->pose, at);
    Convex solid = convex_at(obstacle->shape, point_negate(local));
    Convex own = convex_turned(shape, quat_conjugate(obstacle->pose.rotation));
    Gap gap;
    gap_find(&solid, &own, local, INFINITY, &gap);
    hit.separation = gap.separation;
    hit.normal = quat_rotate_point(obstacle->pose.rotation, gap.normal);
    hit.point = point_add_scaled(point_add(at, quat_rotate_point(obstacle->pose.rotation, gap.point)),
                                 hit.normal, -gap.separation);
    return hit;
}

// A quick test, by a triangle's plane, that the shape stays `gap` away as it travels. False if in doubt.
static bool obstacle_is_beyond(const Obstacle *obstacle, const Shape *shape, Point at, Point travel,
                               double gap) {
    if (obstacle->shape != NULL) {
        return false;
    }
    Point normal;
    double start = plane_gap(obstacle, core_half(shape), at, &normal) - (shape->radius + obstacle->thickness);
    return start + double_min(point_dot(normal, travel), 0.0) >= gap;
}

// Conservative advancement (Mirtich, 1996). The separation is convex along the way, so its tangent bounds it.
static void obstacle_sweep(const Obstacle *obstacle, const Shape *shape, Point at, Point travel, Hit *first) {
    Hit hit = obstacle_gap(obstacle, shape, at);
    double least = double_min(SKIN - SKIN_SLACK, hit.separation - ROUNDING);
    for (int i = 0;; i++) {
        double closing = -point_dot(hit.normal, travel);
        if (hit.separation - closing * (first->fraction - hit.fraction) >= least) {
            return;
        }
        if (hit.separation <= SKIN + ARRIVED || i == MAX_SWEEP_STEPS) {
            *first = hit;
            return;
        }
        double fraction = hit.fraction + (hit.separation - SKIN) / closing;
        hit = obstacle_gap(obstacle, shape, point_add_scaled(at, travel, fraction));
        hit.fraction = fraction;
    }
}

#define FOR_EACH_OBSTACLE(nearby, obstacle)                                                          \
    for (const Obstacle *(obstacle) = (nearby)->obstacles->items;                                    \
         (obstacle) != NULL && (obstacle) < (nearby)->obstacles->items + (nearby)->obstacles->count; \
         (obstacle)++)

static Hit sweep(Nearby *nearby, const Shape *shape, Point at, Point travel, bool from_outside_only) {
    Bounds bounds = bounds_sweep(shape_bounds_at(shape, at, (float)(2.0 * SKIN)), vec3_from(travel));
    nearby_cover(nearby, bounds);
    Hit first = NO_HIT;
    FOR_EACH_OBSTACLE(nearby, obstacle) {
        if (bounds_overlap(obstacle->bounds, bounds) &&
            !(nearby->still_only && (obstacle->moving || obstacle->body == nearby->support)) &&
            !obstacle_is_beyond(obstacle, shape, at, point_scale(travel, first.fraction),
                                SKIN - SKIN_SLACK) &&
            !(from_outside_only && obstacle_gap(obstacle, shape, at).separation < 0.0)) {
            obstacle_sweep(obstacle, shape, at, travel, &first);
        }
    }
    return first;
}

Hit nearby_sweep(Nearby *nearby, const Shape *shape, Point at, Point travel) {
    return sweep(nearby, shape, at, travel, false);
}

Hit nearby_sweep_body(Nearby *nearby, const Shape *shape, Point at, Point travel, uint32_t body) {
    nearby_cover(nearby, bounds_sweep(shape_bounds_at(shape, at, (float)(2.0 * SKIN)), vec3_from(travel)));
    Hit first = NO_HIT;
    FOR_EACH_OBSTACLE(nearby, obstacle) {
        if (obstacle->body == body) {
            obstacle_sweep(obstacle, shape, at, travel, &first);
        }
    }
    return first;
}

Hit nearby_nearest(Nearby *nearby, const Shape *shape, Point at, uint32_t body, double reach) {
    Bounds bounds = shape_bounds_at(shape, at, (float)reach);
    nearby_cover(nearby, bounds);
    Hit nearest = NO_HIT;
    nearest.separation = reach;
    FOR_EACH_OBSTACLE(nearby, obstacle) {
        if (obstacle->body == body && bounds_overlap(obstacle->bounds, bounds) &&
            !obstacle_is_beyond(obstacle, shape, at, (Point){0}, nearest.separation)) {
            Hit hit = obstacle_gap(obstacle, shape, at);
            nearest = hit.separation < nearest.separation ? hit : nearest;
        }
    }
    return nearest;
}

Hit nearby_overlap(Nearby *nearby, const Shape *shape, Point at) {
    Bounds bounds = shape_bounds_at(shape, at, 0.0f);
    nearby_cover(nearby, bounds);
    Hit deepest = NO_HIT;
    FOR_EACH_OBSTACLE(nearby, obstacle) {
        if (bounds_overlap(obstacle->bounds, bounds) &&
            !obstacle_is_beyond(obstacle, shape, at, (Point){0}, 0.0)) {
            Hit hit = obstacle_gap(obstacle, shape, at);
            double allowance = shape == &ray_tip ? 0.0 : obstacle->allowance;
            if (hit.separation < double_min(deepest.separation, -SKIN_SLACK - allowance)) {
                deepest = hit;
            }
        }
    }
    return deepest;
}

bool nearby_is_in_sight(Nearby *nearby, Point from, Point to) {
    return sweep(nearby, &ray_tip, from, point_sub(to, from), true).body == NONE;
}

Hit nearby_ray(Nearby *nearby, Point from, Point travel) {
    Hit first = nearby_sweep(nearby, &ray_tip, from, travel);
    Hit inside = nearby_overlap(nearby, &ray_tip, from);
    return hit_found(&inside) ? inside : first;
}
