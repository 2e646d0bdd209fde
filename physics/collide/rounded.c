// Closed forms for spheres and capsules.
#include "physics/collide/pairs.h"

// Capsules whose axes differ by a sine under this lie beside each other, and touch at two points.
#define BESIDE_SINE 0.1

// Of the smaller radius: the least length worth two points.
#define BESIDE_LENGTH 0.01

// Of the smaller radius: how much deeper than both ends the nearest point must be to be kept as well.
#define CROSSING_DEPTH 1e-3

// A sphere's or capsule's core in the frame of a, whose own core lies along Y.
typedef struct Cores {
    Point center, axis; // b's
    double half_a, half_b;
    double radius_b, radii;
} Cores;

// From a's core to the point that is `along` b's.
static Point cores_offset(const Cores *cores, double along) {
    Point p = point_add_scaled(cores->center, cores->axis, along);
    p.y -= double_clamp(p.y, -cores->half_a, cores->half_a);
    return p;
}

// How far along b's core the nearest point is.
static double cores_nearest(const Cores *cores) {
    Point center = cores->center, axis = cores->axis;
    double sine_squared = axis.x * axis.x + axis.z * axis.z;
    double on_lines = sine_squared > 1e-20 ? -(center.x * axis.x + center.z * axis.z) / sine_squared : 0.0;
    double along_b = double_clamp(on_lines, -cores->half_b, cores->half_b);
    double along_a = double_clamp(center.y + axis.y * along_b, -cores->half_a, cores->half_a);
    return double_clamp(along_a * axis.y - point_dot(center, axis), -cores->half_b, cores->half_b);
}

static void cores_add_point(const Cores *cores, double along, double separation, Manifold *manifold) {
    Vec3 on_core = vec3_from(point_scale(cores->axis, along));
    manifold_add(manifold, vec3_add_scaled(on_core, manifold->normal, (float)-cores->radius_b),
                 (float)separation);
}

// Adds the ends of the stretch along which two capsules lie side by side. Returns their least separation.
static double cores_add_stretch(const Cores *cores, double least_length, float margin, Manifold *manifold) {
    double cosine = cores->axis.y;
    double deepest = INFINITY;
    if (1.0 - cosine * cosine > BESIDE_SINE * BESIDE_SINE) {
        return deepest;
    }
    double middle = -cores->center.y / cosine, reach = cores->half_a / fabs(cosine);
    double ends[2] = {double_max(middle - reach, -cores->half_b), double_min(middle + reach, cores->half_b)};
    for (int i = 0; i < 2 && ends[1] - ends[0] > least_length; i++) {
        double separation = point_length(cores_offset(cores, ends[i])) - cores->radii;
        if (separation < margin) {
            cores_add_point(cores, ends[i], separation, manifold);
            deepest = double_min(separation, deepest);
        }
    }
    return deepest;
}

float collide_rounded(const Shape *a, const Shape *b, const Pose *b_in_a, float margin, Manifold *manifold) {
    Cores cores = {.center = b_in_a->position,
                   .axis = {0.0, 1.0, 0.0},
                   .half_a = a->kind == SHAPE_CAPSULE ? a->half_height : 0.0,
                   .radius_b = b->radius,
                   .radii = (double)a->radius + b->radius};
    double along = 0.0;
    if (b->kind == SHAPE_CAPSULE) {
        cores.axis = quat_rotate_point(b_in_a->rotation, cores.axis);
        cores.half_b = b->half_height;
        along = cores_nearest(&cores);
    }
    Point offset = cores_offset(&cores, along);
    double distance = point_length(offset);
    double separation = distance - cores.radii;
    if (distance > 1e-9 * cores.radii) {
        manifold->normal = vec3_from(point_scale(offset, 1.0 / distance));
    } else { // the cores cross, and the way out is at right angles to both
        Point across = {cores.axis.z, 0.0, -cores.axis.x};
        bool spheres = cores.half_a + cores.half_b == 0.0;
        manifold->normal = vec3_from(point_normalize_or(across, (Point){!spheres, spheres, 0.0}));
    }
    if (separation < margin) {
        double size = float_min(a->radius, b->radius);
        double deepest = cores_add_stretch(&cores, BESIDE_LENGTH * size, margin, manifold);
        if (deepest > separation + CROSSING_DEPTH * size) {
            cores_add_point(&cores, along, separation, manifold);
        }
    }
    return (float)separation;
}

// How far a point is outside a solid, negative inside, and which way is out.
typedef struct Clearance {
    Point normal;
    double distance;
} Clearance;

static Clearance box_clearance(Point half, Point p) {
    Point beyond = {fabs(p.x) - half.x, fabs(p.y) - half.y, fabs(p.z) - half.z};
    Point out = {double_max(beyond.x, 0.0), double_max(beyond.y, 0.0), double_max(beyond.z, 0.0)};
    double distance = point_length(out);
    if (distance > 0.0) {
        out = point_scale(out, 1.0 / distance);
    } else {
        distance = double_max(beyond.x, double_max(beyond.y, beyond.z));
        int axis = distance == beyond.y ? 1 : distance == beyond.x ? 0 : 2;
        out = (Point){axis == 0, axis == 1, axis == 2};
    }
    return (Clearance){{p.x < 0.0 ? -out.x : out.x, p.y < 0.0 ? -out.y : out.y, p.z < 0.0 ? -out.z : out.z},
                       distance};
}

// In the plane through the axis and the point, with x as the distance from the axis.
static Clearance cone_profile_clearance(double radius, double half_height, Point p) {
    Point rim = {radius, -half_height, 0.0};
    Point slant = {-radius, 2.0 * half_height, 0.0};
    double length = point_length(slant);
    Point from_rim = point_sub(p, rim);
    Clearance base = {{0.0, -1.0, 0.0}, -from_rim.y};
    Clearance side = {.normal = {slant.y / length, radius / length, 0.0}};
    side.distance = point_dot(side.normal, from_rim);
    if (base.distance <= 0.0 && side.distance <= 0.0) {
        return base.distance > side.distance ? base : side;
    }
    if (base.distance > 0.0 && p.x <= radius) {
        return base;
    }
    double along = point_dot(from_rim, slant) / (length * length);
    if (along > 0.0 && along < 1.0) {
        return side;
    }
    Point from_corner = along <= 0.0 ? from_rim : point_sub(from_rim, slant);
    return (Clearance){point_normalize_or(from_corner, side.normal), point_length(from_corner)};
}

static Clearance solid_clearance(const Shape *solid, Point p) {
    if (solid->kind == SHAPE_BOX) {
        return box_clearance(point_from(solid->half), p);
    }
    Point outward = point_normalize_or((Point){p.x, 0.0, p.z}, (Point){1.0, 0.0, 0.0});
    Point in_profile = {point_dot(outward, p), p.y, 0.0};
    Clearance flat = solid->kind == SHAPE_CONE
                         ? cone_profile_clearance(solid->radius, solid->half_height, in_profile)
                         : box_clearance((Point){solid->radius, solid->half_height, INFINITY}, in_profile);
    return (Clearance){{outward.x * flat.normal.x, flat.normal.y, outward.z * flat.normal.x}, flat.distance};
}

float collide_sphere(const Shape *a, const Shape *b, const Pose *b_in_a, float margin, Manifold *manifold) {
    Point normal, point;
    double separation;
    if (b->kind == SHAPE_SPHERE) {
        Clearance clearance = solid_clearance(a, b_in_a->position);
        normal = clearance.normal;
        separation = clearance.distance - b->radius;
        point = point_scale(normal, -b->radius);
    } else {
        Point center = point_negate(b_in_a->position);
        Clearance clearance = solid_clearance(b, quat_unrotate_point(b_in_a->rotation, center));
        normal = point_negate(quat_rotate_point(b_in_a->rotation, clearance.normal));
        separation = clearance.distance - a->radius;
        point = point_add_scaled(center, normal, clearance.distance);
    }
    manifold->normal = vec3_from(normal);
    if (separation < margin) {
        manifold_add(manifold, vec3_from(point), (float)separation);
    }
    return (float)separation;
}
