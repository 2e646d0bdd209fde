// Each face, grown by the skin, is convex, so a cast closes on it by conservative advancement.
#include "physics/query/soft_skin.h"

#include "physics/collide/gap.h"
#include "physics/contact/filter.h"
#include "physics/soft/surface.h"

#define TOUCH_SHARE 1e-4 // of the skin: a cast this near has arrived
#define MAX_ADVANCES 32

// A convex shape, with its origin measured from the soft body's.
typedef struct Visitor {
    Convex convex;
    Point origin;
    Vec3 half; // of a box about that origin which holds it
} Visitor;

static Visitor visitor_of(const Piece *piece, Pose pose, Point body_origin) {
    Pose placed = pose_compose(pose, piece_pose(piece));
    Bounds box = bounds_rotate((Bounds){vec3_negate(piece->shape.half), piece->shape.half}, placed.rotation);
    return (Visitor){convex_turned(&piece->shape, placed.rotation), point_sub(placed.position, body_origin),
                     box.max};
}

// From the skin to the visitor when it stands at `origin`. One with no shape is a point.
static Gap facet_gap(const Soft *soft, const Facet *facet, const Visitor *visitor, Point origin) {
    Gap gap = {0};
    if (visitor->convex.shape == NULL) {
        const Vec3 *at = facet->corners;
        Point away =
            point_sub(origin, point_from(shares_mix(triangle_shares(vec3_from(origin), at[0], at[1], at[2]),
                                                    at[0], at[1], at[2])));
        gap.normal = point_normalize_or(away, (Point){0, 1, 0});
        gap.separation = point_length(away);
    } else {
        Convex triangle = convex_triangle(facet->corners, origin);
        gap_find(&triangle, &visitor->convex, point_negate(triangle.origin), INFINITY, &gap);
    }
    gap.separation -= soft->facts.radius;
    return gap;
}

// How far along the path the visitor's box first meets the face's; negative if it does not within reach.
static double facet_entry(const Soft *soft, const Facet *facet, const Visitor *visitor, Point direction,
                          double reach) {
    Bounds bounds = bounds_grow(facet_bounds(facet), 2.0f * soft->facts.radius);
    double enter = 0.0;
    for (int axis = 0; axis < 3 && enter <= reach; axis++) {
        double start = point_axis(visitor->origin, axis);
        double low = vec3_axis(bounds.min, axis) - vec3_axis(visitor->half, axis) - start;
        double high = vec3_axis(bounds.max, axis) + vec3_axis(visitor->half, axis) - start;
        double speed = point_axis(direction, axis);
        if (speed == 0.0 && (low > 0.0 || high < 0.0)) {
            return -1.0;
        }
        if (speed != 0.0) {
            enter = double_max(enter, (speed > 0.0 ? low : high) / speed);
            reach = double_min(reach, (speed > 0.0 ? high : low) / speed);
        }
    }
    return enter <= reach ? enter : -1.0;
}

// Keeps the hit if it is nearer than the one there. Its point is measured from the soft body's origin.
static void facet_cast(const Soft *soft, const Facet *facet, const Visitor *visitor, Point direction,
                       double reach, PhysdHit *hit) {
    double distance = facet_entry(soft, facet, visitor, direction, reach);
    for (int i = 0; i < MAX_ADVANCES && distance >= 0.0 && distance <= reach && distance < hit->distance;
         i++) {
        Point origin = point_add_scaled(visitor->origin, direction, distance);
        Gap gap = facet_gap(soft, facet, visitor, origin);
        double closing = -point_dot(gap.normal, direction);
        if (gap.separation <=
            TOUCH_SHARE * soft->facts.radius + 1e-6 * vec3_largest(vec3_abs(facet->corners[0]))) {
            hit->distance = distance;
            hit->point = point_add(origin, gap.point);
            hit->normal = vec3_from(distance > 0.0 ? gap.normal : point_negate(direction));
            return;
        }
        distance = closing > 0.0 ? distance + gap.separation / closing : -1.0;
    }
}

// All that a visitor sweeps lies between two planes across `way`, which is square to its path.
typedef struct Slab {
    Vec3 way;
    float low, high;
} Slab;

static Slab slab_of(const Soft *soft, const Visitor *visitor, Point way) {
    double middle = point_dot(way, visitor->origin);
    Vec3 rounded = vec3_from(way);
    float half = vec3_dot(vec3_abs(rounded), visitor->half) + 2.0f * soft->facts.radius;
    return (Slab){rounded, round_down(middle - half), round_up(middle + half)};
}

static inline bool facet_misses(const Facet *facet, const Slab *slab) {
    Vec3 along = {vec3_dot(facet->corners[0], slab->way), vec3_dot(facet->corners[1], slab->way),
                  vec3_dot(facet->corners[2], slab->way)};
    return vec3_largest(along) < slab->low || vec3_smallest(along) > slab->high;
}

static void visitor_cast(const PhysdWorld *world, uint32_t body, const Visitor *visitor, Point direction,
                         double reach, PhysdHit *hit) {
    const Soft *soft = world_soft(world, body);
    Vec3 start = vec3_from(visitor->origin);
    if (bounds_contain(world_body_motion(world, body)->extent, (Bounds){start, start}) &&
        soft_encloses(soft, visitor->origin)) {
        hit->distance = 0.0;
        hit->point = visitor->origin;
        hit->normal = vec3_from(point_negate(direction));
    }
    Point ahead = point_normalize_or(direction, (Point){0, 1, 0});
    Point across = point_cross(ahead, point_from(vec3_perpendicular(vec3_from(ahead))));
    Slab slabs[2] = {slab_of(soft, visitor, across), slab_of(soft, visitor, point_cross(ahead, across))};
    uint32_t count = soft_facet_count(soft);
    for (uint32_t i = 0; i < count && hit->distance > 0.0; i++) {
        Facet facet = soft_facet(soft, i);
        if (!facet_misses(&facet, &slabs[0]) && !facet_misses(&facet, &slabs[1])) {
            facet_cast(soft, &facet, visitor, direction, reach, hit);
        }
    }
}

static void probe_cast(const PhysdWorld *world, uint32_t body, const Probe *probe, Point direction,
                       double reach, PhysdHit *hit) {
    for (uint32_t i = 0; i < probe->compound->piece_count; i++) {
        Visitor visitor =
            visitor_of(&probe->compound->pieces[i], probe->pose, world_body_pose(world, body)->position);
        visitor_cast(world, body, &visitor, direction, reach, hit);
    }
}

bool soft_skin_cast(const Caster *caster, const Probe *probe, double reach, PhysdHit *hit) {
    hit->distance = INFINITY;
    if (probe != NULL) {
        probe_cast(caster->world, caster->body.index, probe, caster->path.direction, reach, hit);
    } else {
        Visitor point = {.origin = point_sub(caster->path.origin, caster->pose->position)};
        visitor_cast(caster->world, caster->body.index, &point, caster->path.direction, reach, hit);
    }
    hit->point = point_add(hit->point, caster->pose->position);
    hit->normal = vec3_add(hit->normal, vec3_splat(0.0f)); // clears negative zeros
    return hit->distance < INFINITY;
}

bool soft_skin_overlaps(const PhysdWorld *world, uint32_t body, const Probe *probe) {
    PhysdHit hit = {.distance = INFINITY};
    probe_cast(world, body, probe, (Point){0}, 0.0, &hit);
    return hit.distance == 0.0;
}

static void nearness_offer(Nearness *nearest, double distance, Vec3 normal) {
    if (distance < nearest->distance) {
        *nearest = (Nearness){.distance = double_max(distance, 0.0), .normal = normal};
    }
}

// A surface is measured to the particles, and a convex shape to the faces.
static void measure_to_piece(const PhysdWorld *world, uint32_t body, const Piece *piece, Pose pose,
                             Nearness *nearest) {
    const Soft *soft = world_soft(world, body);
    Point origin = world_body_pose(world, body)->position;
    if (piece->shape.kind != SHAPE_SURFACE) {
        Visitor visitor = visitor_of(piece, pose, origin);
        if (soft_encloses(soft, visitor.origin)) {
            nearness_offer(nearest, 0.0, vec3(0.0f, 1.0f, 0.0f));
        }
        double beyond = point_length(visitor.origin) - piece->shape.outer_radius -
                        vec3_length(vec3_max(vec3_abs(world_body_motion(world, body)->extent.min),
                                             vec3_abs(world_body_motion(world, body)->extent.max)));
        for (uint32_t i = 0; i < soft_facet_count(soft) && beyond < nearest->distance; i++) {
            Facet facet = soft_facet(soft, i);
            Gap gap = facet_gap(soft, &facet, &visitor, visitor.origin);
            nearness_offer(nearest, gap.separation, vec3_from(gap.normal));
        }
        return;
    }
    float radius = soft->facts.radius;
    Shape ball = {.kind = SHAPE_SPHERE,
                  .half = vec3_splat(radius),
                  .radius = radius,
                  .inner_radius = radius,
                  .outer_radius = radius};
    Pose placed = pose_compose(pose, piece_pose(piece));
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        Pose at = {pose_unapply(placed, point_offset(origin, soft->particles.items[i].position)),
                   QUAT_IDENTITY};
        Nearness found;
        if (shapes_distance(&piece->shape, &ball, &at, nearest->distance, world->runtime.isa, &found)) {
            nearness_offer(nearest, found.distance, vec3_negate(quat_rotate(placed.rotation, found.normal)));
        }
    }
}

// From the faces of one soft body to the particles of another.
static void measure_to_particles(const PhysdWorld *world, uint32_t body, uint32_t other, float sign,
                                 Nearness *nearest) {
    const Soft *soft = world_soft(world, body);
    const Soft *cloud = world_soft(world, other);
    Point offset = point_sub(world_body_pose(world, other)->position, world_body_pose(world, body)->position);
    float skins = soft->facts.radius + cloud->facts.radius;
    if (soft_encloses(soft, point_offset(offset, cloud->particles.items[0].position))) {
        nearness_offer(nearest, 0.0, vec3(0.0f, sign, 0.0f));
    }
    for (uint32_t i = 0; i < cloud->particles.count; i++) {
        Vec3 point = vec3_from(point_offset(offset, cloud->particles.items[i].position));
        Closest closest = soft_closest(soft, point, (float)nearest->distance + skins);
        if (closest.face != NONE) {
            nearness_offer(
                nearest, closest.distance - skins,
                vec3_scale(vec3_normalize_or(vec3_sub(point, closest.point), vec3(0, 1, 0)), sign));
        }
    }
}

bool soft_skin_distance(const PhysdWorld *world, uint32_t a, uint32_t b, double reach, Nearness *nearest) {
    uint32_t body = world_soft(world, a) != NULL ? a : b;
    uint32_t other = a + b - body;
    const Compound *compound = world_body_compound(world, other);
    *nearest = (Nearness){.distance = reach};
    for (uint32_t i = 0; i < compound->piece_count; i++) {
        if (!pieces_collide(world_body_compound(world, body)->pieces, &compound->pieces[i])) {
            continue;
        }
        if (world_soft(world, other) != NULL) {
            measure_to_particles(world, body, other, 1.0f, nearest);
            measure_to_particles(world, other, body, -1.0f, nearest);
            break;
        }
        measure_to_piece(world, body, &compound->pieces[i], *world_body_pose(world, other), nearest);
    }
    nearest->normal = body == a ? nearest->normal : vec3_negate(nearest->normal);
    return nearest->distance < reach;
}
