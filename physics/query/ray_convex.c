// Rays against convex solids. A line is inside each for one span, which the solid's sides cut down.
#include "physics/query/ray.h"

typedef struct Span {
    double entry, exit; // empty when the entry is later
    Point normal;       // at the entry
} Span;

#define SPAN_ALL ((Span){.entry = -INFINITY, .exit = INFINITY})
#define SPAN_NONE ((Span){.entry = INFINITY, .exit = -INFINITY})

static const Point up = {0.0, 1.0, 0.0};

static inline Span span_intersect(Span a, Span b) {
    Span later = b.entry > a.entry ? b : a;
    later.exit = double_min(a.exit, b.exit);
    return later;
}

// For parts of one convex solid, whose spans leave no gap.
static Span span_unite(Span a, Span b) {
    if (a.entry > a.exit || b.entry > b.exit) {
        return a.entry > a.exit ? b : a;
    }
    Span earlier = b.entry < a.entry ? b : a;
    earlier.exit = double_max(a.exit, b.exit);
    return earlier;
}

static Span span_delay(Span span, double delay) {
    return (Span){span.entry + delay, span.exit + delay, span.normal};
}

// Within `half` of zero along an axis, on which the line starts at `start` and moves at `speed`.
static inline Span slab_span(double start, double speed, double half, Point axis) {
    if (speed == 0.0) {
        return fabs(start) <= half ? SPAN_ALL : SPAN_NONE;
    }
    double side = copysign(1.0, speed);
    return (Span){(-side * half - start) / speed, (side * half - start) / speed, point_scale(axis, -side)};
}

static Span box_span(Point origin, Point direction, Vec3 half) {
    Span x = slab_span(origin.x, direction.x, half.x, (Point){1.0, 0.0, 0.0});
    Span y = slab_span(origin.y, direction.y, half.y, up);
    Span z = slab_span(origin.z, direction.z, half.z, (Point){0.0, 0.0, 1.0});
    return span_intersect(span_intersect(x, y), z);
}

// Works from the line's nearest point to the centre, where the usual quadratic would cancel from far away.
static Span ball_span(Point origin, Point direction, double radius) {
    double speed_squared = point_dot(direction, direction);
    if (speed_squared == 0.0) {
        return point_dot(origin, origin) <= radius * radius ? SPAN_ALL : SPAN_NONE;
    }
    double middle = -point_dot(origin, direction) / speed_squared;
    Point nearest = point_add_scaled(origin, direction, middle);
    double chord_squared = radius * radius - point_dot(nearest, nearest);
    if (chord_squared < 0.0) {
        return SPAN_NONE;
    }
    double half = sqrt(chord_squared / speed_squared);
    return (Span){middle - half, middle + half, point_add_scaled(nearest, direction, -half)};
}

static Span cylinder_span(Point origin, Point direction, const Shape *shape) {
    Span side =
        ball_span((Point){origin.x, 0.0, origin.z}, (Point){direction.x, 0.0, direction.z}, shape->radius);
    return span_intersect(side, slab_span(origin.y, direction.y, shape->half_height, up));
}

static Span capsule_span(Point origin, Point direction, const Shape *shape) {
    Span top = ball_span(point_add_scaled(origin, up, -shape->half_height), direction, shape->radius);
    Span bottom = ball_span(point_add_scaled(origin, up, shape->half_height), direction, shape->radius);
    return span_unite(span_unite(top, bottom), cylinder_span(origin, direction, shape));
}

// Solves x^2 + z^2 <= k y^2, as a t^2 + 2 b t + c <= 0, for the half that hangs below an apex at zero.
static Span nappe_span(Point origin, Point direction, double k) {
    double a = direction.x * direction.x + direction.z * direction.z - k * direction.y * direction.y;
    double b = origin.x * direction.x + origin.z * direction.z - k * origin.y * direction.y;
    double c = origin.x * origin.x + origin.z * origin.z - k * origin.y * origin.y;
    // b^2 - a c, in a form that does not cancel near the apex
    Point moment = point_cross(origin, direction);
    double discriminant = k * (moment.x * moment.x + moment.z * moment.z) - moment.y * moment.y;
    if (a >= 0.0 && discriminant < 0.0) {
        return SPAN_NONE;
    }
    if (a == 0.0) {
        // Parallel to the side, so that one root has gone to infinity.
        if (b == 0.0) {
            return c <= 0.0 ? SPAN_ALL : SPAN_NONE;
        }
        double root = -c / (2.0 * b);
        return b < 0.0 ? (Span){.entry = root, .exit = INFINITY} : (Span){.entry = -INFINITY, .exit = root};
    }
    double q = -(b + copysign(sqrt(double_max(discriminant, 0.0)), b));
    double one = q / a;
    double other = discriminant > 0.0 ? c / q : one;
    double first = double_min(one, other), second = double_max(one, other);
    if (a > 0.0) {
        return (Span){.entry = first, .exit = second};
    }
    // Steeper than the side: the line is in one half before the first root and in the other after the second.
    return direction.y < 0.0 ? (Span){.entry = second, .exit = INFINITY}
                             : (Span){.entry = -INFINITY, .exit = first};
}

static Span cone_span(Point origin, Point direction, const Shape *shape) {
    double slope = shape->radius / (2.0 * shape->half_height);
    Point from_apex = point_add_scaled(origin, up, -shape->half_height);
    double delay = -point_dot(from_apex, direction);
    Point nearest = point_add_scaled(from_apex, direction, delay);
    Span side = nappe_span(nearest, direction, slope * slope);
    if (isfinite(side.entry)) {
        Point at = point_add_scaled(nearest, direction, side.entry);
        Point outward = {at.x, slope * sqrt(at.x * at.x + at.z * at.z), at.z};
        // At the apex there is no one normal, and rounding may pick one that faces away.
        side.normal = point_dot(outward, direction) < 0.0 ? outward : up;
    }
    return span_intersect(span_delay(side, delay), slab_span(origin.y, direction.y, shape->half_height, up));
}

static Span hull_span(Point origin, Point direction, const Hull *hull) {
    Span span = SPAN_ALL;
    for (uint32_t face = 0; face < hull->face_count && span.entry <= span.exit; face++) {
        Point normal = point_from(hull->planes[face].normal);
        double height = point_dot(normal, origin) - hull->planes[face].offset;
        double climb = point_dot(normal, direction);
        if (climb < 0.0) {
            span = span_intersect(span, (Span){-height / climb, INFINITY, normal});
        } else if (climb > 0.0) {
            span.exit = double_min(span.exit, -height / climb);
        } else if (height > 0.0) {
            return SPAN_NONE;
        }
    }
    return span;
}

static Span shape_span(Point origin, Point direction, const Shape *shape) {
    switch (shape->kind) {
    case SHAPE_BOX:
        return box_span(origin, direction, shape->half);
    case SHAPE_SPHERE:
        return ball_span(origin, direction, shape->radius);
    case SHAPE_CAPSULE:
        return capsule_span(origin, direction, shape);
    case SHAPE_CYLINDER:
        return cylinder_span(origin, direction, shape);
    case SHAPE_CONE:
        return cone_span(origin, direction, shape);
    default:
        return hull_span(origin, direction, shape->hull);
    }
}

bool line_cross_convex(const Ray *ray, const Shape *shape, double *entry, double *exit) {
    Span span = shape_span(ray->origin, ray->direction, shape);
    *entry = span.entry;
    *exit = span.exit;
    return span.entry <= span.exit;
}

bool ray_hit_convex(const Ray *ray, const Shape *shape, RayHit *hit) {
    Span span = shape_span(ray->origin, ray->direction, shape);
    double distance = double_max(span.entry, 0.0);
    if (!(distance <= span.exit && distance <= ray->reach)) {
        return false;
    }
    *hit = (RayHit){distance, span.entry < 0.0 ? point_scale(ray->direction, -1.0) : span.normal};
    return true;
}
