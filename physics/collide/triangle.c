// One triangle's contact. An edge may give a normal only from the wedge between its two faces' normals, which
// a flat edge or a valley does not have. Otherwise the face's normal is used, for what lies over the face.
#include "physics/collide/triangle.h"

#include "physics/collide/feature.h"
#include "physics/collide/pairs.h"

// An edge that bends by a sine under this is flat.
#define FLAT_SINE 1e-3

// How far a normal may be outside a wedge, in rad. Times the shape's size, it is also how far outside a face
// a point may be, which closes the slit that a nearly flat edge leaves.
#define WEDGE_TOLERANCE 2e-3

// Of the shape's inner radius: this far through a plane, its lowest feature no longer tells all that it
// meets.
#define SUNK_DEPTH 0.25

// Two faces within this cosine, 26 degrees, are one floor.
#define GENTLE_COSINE 0.9f

// How like the true normal a neighbour's must be to stand in for it.
#define BORROWED_COSINE 0.3

// Of an edge's length: more than floats could misjudge whether a point is under a triangle.
#define ROUGHLY_UNDER 0.01f

// Of the pair's size: how near to an edge the nearest point must be to lie on it.
#define ON_EDGE 1e-6

// A triangle as the shape sees it.
typedef struct Facing {
    const Visitor *visitor;
    Convex convex;
    Point corners[3];
    Point front;      // the triangle's own normal
    Point normal;     // on the shape's side
    Point toward;     // roughly from the triangle to the shape
    Point outward[3]; // unit, in the plane, by edge
    float sines[3], cosines[3];
} Facing;

// How far outside an edge a point is.
static double facing_beyond(const Facing *facing, int edge, Point p) {
    return point_dot(facing->outward[edge], point_sub(p, facing->corners[edge]));
}

static double facing_most_beyond(const Facing *facing, Point p) {
    return double_max(facing_beyond(facing, 0, p),
                      double_max(facing_beyond(facing, 1, p), facing_beyond(facing, 2, p)));
}

// Whether an edge is a ridge or is open, from the shape's side.
static bool facing_is_ridge(const Facing *facing, int edge) {
    double sine = facing->sines[edge] * point_dot(facing->front, facing->normal);
    return sine > FLAT_SINE || (sine > -FLAT_SINE && facing->cosines[edge] < 0.0f);
}

static bool facing_has_ridge(const Facing *facing) {
    return facing_is_ridge(facing, 0) || facing_is_ridge(facing, 1) || facing_is_ridge(facing, 2);
}

// A normal is in the wedge when neither face rises along it from the edge.
static bool wedge_holds(const Facing *facing, int edge, Point normal) {
    double sine = facing->sines[edge], cosine = facing->cosines[edge];
    double outward = point_dot(normal, facing->outward[edge]);
    double along_neighbour = cosine * outward - sine * point_dot(normal, facing->front);
    bool bent = fabs(sine) > FLAT_SINE || cosine < 0.0;
    return bent && outward >= -WEDGE_TOLERANCE && along_neighbour <= WEDGE_TOLERANCE;
}

// The edges that a gap's nearest point lies on, a bit each.
static uint32_t facing_edges_at(const Facing *facing, const Gap *gap) {
    Point nearest = point_add_scaled(gap->point, gap->normal, -gap->separation);
    double tolerance = ON_EDGE * convex_pair_size(&facing->convex, &facing->visitor->shape);
    if (facing->visitor->shape.kind == SHAPE_CYLINDER || facing->visitor->shape.kind == SHAPE_CONE) {
        tolerance += WEDGE_TOLERANCE * fabs(gap->separation); // their normals are not exact
    }
    uint32_t edges = 0;
    for (int i = 0; i < 3; i++) {
        edges |= (uint32_t)(facing_beyond(facing, i, nearest) > -tolerance) << i;
    }
    return edges;
}

// How steeply an edge rises along a normal, from the corner that it shares with another edge.
static double edge_rise(const Facing *facing, int edge, int other, Point normal) {
    double forward = point_dot(normal, point_cross(facing->front, facing->outward[edge]));
    return other == (edge + 1) % 3 ? -forward : forward;
}

// Which part may give this normal from those edges. The face, when they may not. A corner is left to its
// highest edge, or the far end of any ridge that leads straight away from the shape would claim it.
static TrianglePart facing_part(const Facing *facing, uint32_t edges, Point normal) {
    for (int i = 0; i < 3; i++) {
        if (!(edges >> i & 1u) || !wedge_holds(facing, i, normal)) {
            continue;
        }
        if (edges == 1u << i) {
            return TRIANGLE_EDGE;
        }
        int other = bits_first(edges & ~(1u << i));
        if (edge_rise(facing, i, other, normal) >= edge_rise(facing, other, i, normal) - WEDGE_TOLERANCE) {
            return TRIANGLE_CORNER;
        }
    }
    return TRIANGLE_FACE;
}

static void patch_start_facing(Patch *patch, const Facing *facing, Point normal) {
    patch_start(patch, vec3_from(normal), (float)facing->visitor->shape.size);
}

// The points of the shape's lowest feature that lie over the face.
static void face_patch(const Facing *facing, Point normal, Point lowest, Patch *patch) {
    const Convex *shape = &facing->visitor->shape;
    Feature face, feature;
    feature_of_triangle(facing->corners, facing->front, normal, &face);
    feature_find(shape, point_negate(normal), lowest, &feature);
    patch_start_facing(patch, facing, normal);
    features_clip(&face, &feature, normal, shape->size, facing->visitor->margin, patch);
}

// Whether the shape's origin is straight under a heightfield's triangle, whose normal points up.
static bool facing_is_overhead(const Facing *facing) {
    for (int i = 0; i < 3; i++) {
        Point from = facing->corners[i], to = facing->corners[(i + 1) % 3];
        if (from.z * to.x - from.x * to.z < 0.0) {
            return false;
        }
    }
    return true;
}

// From behind its plane, a heightfield's triangle can be touched only at a ridge.
static bool facing_may_touch_behind(const Facing *facing) {
    double reach = facing->visitor->shape.extent + facing->visitor->margin;
    return facing_has_ridge(facing) && point_dot(facing->normal, facing->corners[0]) < reach &&
           facing_most_beyond(facing, (Point){0.0, 0.0, 0.0}) < reach;
}

// A shape that has sunk into a heightfield is lifted by the plane above it, however narrow the triangle is.
static void sunken_patch(const Facing *facing, Point lowest, Patch *patch) {
    Feature feature;
    feature_find(&facing->visitor->shape, point_negate(facing->normal), lowest, &feature);
    for (uint32_t i = 0; i < feature.count; i++) {
        double height = point_dot(facing->normal, point_sub(feature.points[i], facing->corners[0]));
        if (height < facing->visitor->margin) {
            patch_add(patch, vec3_from(feature.points[i]), (float)height);
        }
    }
}

static TrianglePart sphere_patch(const Facing *facing, Point lowest, double height, Patch *patch) {
    double radius = facing->visitor->shape.radius;
    double beyond = facing_most_beyond(facing, lowest);
    if (beyond <= 0.0 || (beyond <= WEDGE_TOLERANCE * radius && !facing_has_ridge(facing))) {
        patch_add(patch, vec3_from(lowest), (float)height);
        return TRIANGLE_FACE;
    }
    Difference corners[3] = {
        {.point = facing->corners[0]}, {.point = facing->corners[1]}, {.point = facing->corners[2]}};
    Point offset = point_negate(simplex_nearest(corners, 3).point);
    Gap gap = {.normal = point_normalize_or(offset, facing->normal),
               .separation = point_length(offset) - radius};
    gap.point = point_scale(gap.normal, -radius);
    if (gap.separation >= facing->visitor->margin) {
        return TRIANGLE_FACE;
    }
    TrianglePart part = facing_part(facing, facing_edges_at(facing, &gap), gap.normal);
    if (part != TRIANGLE_FACE) {
        patch->normal = vec3_from(gap.normal);
        patch_add(patch, vec3_from(gap.point), (float)gap.separation);
    } else if (beyond <= WEDGE_TOLERANCE * radius) {
        patch_add(patch, vec3_from(lowest), (float)height);
    }
    return part;
}

// Whether a shape whose shortest way out is sideways, over these edges, has really sunk through the face. It
// has not if it only grazes a corner or a ridge, as when it hangs over the top of a wall.
static bool facing_is_pierced(const Facing *facing, uint32_t edges, Point lowest) {
    bool ridge = false;
    for (int i = 0; i < 3; i++) {
        if (edges == 1u << i && !facing_is_ridge(facing, i)) {
            return true;
        }
        ridge = ridge || ((edges >> i & 1u) && facing_is_ridge(facing, i));
    }
    return (!ridge && facing_most_beyond(facing, lowest) <= 0.0) ||
           facing_most_beyond(facing, (Point){0.0, 0.0, 0.0}) <= 0.0;
}

// Only where these edges barely bend does the plane say how deep a shape is.
static bool facing_is_gentle(const Facing *facing, uint32_t edges) {
    for (int i = 0; i < 3; i++) {
        if ((edges >> i & 1u) && facing->cosines[i] < GENTLE_COSINE) {
            return false;
        }
    }
    return true;
}

// When a sharp tip overlaps a ridge, each face may leave it to the other. Finds the normal of the face across
// a ridge that is nearest to the gap's, if one is near enough.
static bool facing_borrow_normal(const Facing *facing, uint32_t edges, const Gap *gap, Point *normal) {
    double side = point_dot(facing->front, facing->normal), best = BORROWED_COSINE;
    for (int i = 0; i < 3; i++) {
        Point across = point_add_scaled(point_scale(facing->normal, facing->cosines[i]), facing->outward[i],
                                        side * facing->sines[i]);
        if ((edges >> i & 1u) && facing_is_ridge(facing, i) && point_dot(across, gap->normal) > best) {
            best = point_dot(across, gap->normal);
            *normal = across;
        }
    }
    return best > BORROWED_COSINE;
}

// For a gap whose normal is not this triangle's to give.
static void substitute_patch(const Facing *facing, uint32_t edges, const Gap *gap, Point lowest,
                             Patch *patch) {
    double resting = RESTING_DEPTH * facing->visitor->shape.shape->inner_radius;
    bool pierced = gap->separation < 0.0 && facing_is_pierced(facing, edges, lowest);
    face_patch(facing, facing->normal, lowest, patch);
    if (!(pierced && facing_is_gentle(facing, edges)) &&
        patch_deepest(patch) < double_min(gap->separation, 0.0) - resting) {
        patch->count = 0;
    }
    Point normal = facing->normal;
    bool overlooked = gap->separation < -resting && patch_deepest(patch) > gap->separation + resting;
    if (overlooked && (facing_borrow_normal(facing, edges, gap, &normal) || pierced)) {
        patch_start_facing(patch, facing, normal);
        patch_add(patch, vec3_from(gap->point), (float)gap->separation);
    }
}

// Finds the true axis, and uses it if it is this triangle's to give.
static TrianglePart searched_patch(const Facing *facing, Point lowest, Patch *patch) {
    const Convex *shape = &facing->visitor->shape;
    float margin = facing->visitor->margin;
    Gap gap;
    patch->count = 0;
    if (!gap_find(&facing->convex, shape, facing->toward, margin, &gap)) {
        return TRIANGLE_FACE;
    }
    double height = point_dot(facing->normal, point_sub(lowest, facing->corners[0]));
    gap.normal = height >= gap.separation ? facing->normal : gap.normal; // rounding can hide the best axis
    uint32_t edges = facing_edges_at(facing, &gap);
    double cosine = point_dot(gap.normal, facing->normal);
    bool level = fabs(cosine) > (edges == 0 ? GENTLE_COSINE : 1.0 - 0.5 * FLAT_SINE * FLAT_SINE);
    if (level) {
        Point normal =
            cosine < 0.0 && facing->visitor->two_sided ? point_negate(facing->normal) : facing->normal;
        face_patch(facing, normal, convex_extreme(shape, point_negate(normal)), patch);
        return TRIANGLE_FACE;
    }
    TrianglePart part = facing_part(facing, edges, gap.normal);
    if (part != TRIANGLE_FACE && (facing->visitor->two_sided || gap.normal.y > -WEDGE_TOLERANCE)) {
        patch_from_gap(&facing->convex, shape, &gap, margin, patch);
        return part;
    }
    substitute_patch(facing, edges, &gap, lowest, patch);
    return TRIANGLE_FACE;
}

static TrianglePart convex_patch(const Facing *facing, Point lowest, double height, Patch *patch) {
    double resting = RESTING_DEPTH * facing->visitor->shape.shape->inner_radius;
    // No edge can be nearer than the face when the lowest point is well within it, or when none is a ridge.
    bool within = facing_most_beyond(facing, lowest) <= double_min(height, 0.0) && height > -resting;
    if (within ||
        (!facing_has_ridge(facing) && height > -SUNK_DEPTH * facing->visitor->shape.shape->inner_radius)) {
        face_patch(facing, facing->normal, lowest, patch);
        if (within || patch_deepest(patch) > -resting) {
            return TRIANGLE_FACE;
        }
    }
    return searched_patch(facing, lowest, patch);
}

// A quick look in floats, an edge to a lane. False when the shape's bounding sphere is beside the triangle,
// unless that is a heightfield's and may be overhead.
static bool triangle_is_near(const Visitor *visitor, uint32_t index, Point *toward) {
    Vec3 vertices[3];
    surface_vertices(visitor->surface, index, vertices);
    Vec3 center = vec3_from(visitor->position);
    Float4 x = (Float4){vertices[0].x, vertices[1].x, vertices[2].x, vertices[2].x} - center.x;
    Float4 y = (Float4){vertices[0].y, vertices[1].y, vertices[2].y, vertices[2].y} - center.y;
    Float4 z = (Float4){vertices[0].z, vertices[1].z, vertices[2].z, vertices[2].z} - center.z;
    Float4 run_x = float4_next(x) - x, run_y = float4_next(y) - y, run_z = float4_next(z) - z;
    Float4 area_x = y * run_z - z * run_y, area_y = z * run_x - x * run_z, area_z = x * run_y - y * run_x;
    Vec3 normal = vec3_cross(vec3(run_x[0], run_y[0], run_z[0]), vec3(run_x[1], run_y[1], run_z[1]));
    uint32_t outside = mask4_bits(area_x * normal.x + area_y * normal.y + area_z * normal.z < 0.0f);

    Float4 squared = run_x * run_x + run_y * run_y + run_z * run_z;
    Float4 along = -(x * run_x + y * run_y + z * run_z) / float4_max(squared, float4_splat(1e-30f));
    along = float4_min(float4_max(along, float4_splat(0.0f)), float4_splat(1.0f));
    x += run_x * along, y += run_y * along, z += run_z * along;
    Float4 nearness = -(x * x + y * y + z * z);
    Float4 nearest = float4_greatest(nearness);
    int edge = bits_first(mask4_bits(nearness == nearest) | 8u);
    *toward = outside ? (Point){-x[edge], -y[edge], -z[edge]} : (Point){0.0, 0.0, 0.0};
    return !outside || -nearest[0] <= visitor->rough_reach * visitor->rough_reach ||
           (!visitor->two_sided && mask4_bits(area_y < -ROUGHLY_UNDER * squared) == 0);
}

// False when the shape's bounding sphere is clear of the triangle.
static bool facing_start(Facing *facing, const Visitor *visitor, uint32_t index) {
    if (!triangle_is_near(visitor, index, &facing->toward)) {
        return false;
    }
    Triangle triangle = surface_triangle(visitor->surface, index);
    facing->visitor = visitor;
    facing->convex = convex_triangle(triangle.vertices, visitor->position);
    const Point *spans = facing->convex.corners;
    facing->front = point_normalize_or(point_cross(spans[1], spans[2]), point_from(triangle.normal));
    double height = -point_dot(facing->front, facing->convex.origin);
    facing->normal = height < 0.0 && visitor->two_sided ? point_negate(facing->front) : facing->front;
    facing->toward = point_normalize_or(facing->toward, facing->normal);
    for (int i = 0; i < 3; i++) {
        Point edge = point_sub(spans[i == 2 ? 0 : i + 1], spans[i]);
        facing->corners[i] = point_sub(point_from(triangle.vertices[i]), visitor->position);
        facing->outward[i] = point_normalize_or(point_cross(edge, facing->front), facing->front);
        facing->sines[i] = triangle.edge_sine[i];
        facing->cosines[i] = triangle.edge_cosine[i];
    }
    return (visitor->two_sided ? fabs(height) : height) <= visitor->shape.extent + visitor->margin;
}

bool triangle_collide(const Visitor *visitor, uint32_t index, TriangleContact *contact) {
    Facing facing;
    if (!facing_start(&facing, visitor, index)) {
        return false;
    }
    bool behind = !visitor->two_sided && point_dot(facing.normal, facing.corners[0]) > 0.0;
    bool sunken = behind && facing_is_overhead(&facing);
    if (behind && !sunken && !facing_may_touch_behind(&facing)) {
        return false;
    }
    Point lowest = convex_extreme(&visitor->shape, point_negate(facing.normal));
    double height = point_dot(facing.normal, point_sub(lowest, facing.corners[0]));
    if (height >= visitor->margin) {
        return false;
    }
    Patch patch;
    patch_start_facing(&patch, &facing, facing.normal);
    contact->part = TRIANGLE_FACE;
    if (sunken) {
        sunken_patch(&facing, lowest, &patch);
    } else if (behind) {
        contact->part = searched_patch(&facing, lowest, &patch);
        patch.count = contact->part == TRIANGLE_FACE ? 0 : patch.count;
    } else if (visitor->shape.kind == SHAPE_SPHERE) {
        contact->part = sphere_patch(&facing, lowest, height, &patch);
    } else {
        contact->part = convex_patch(&facing, lowest, height, &patch);
    }
    if (patch.count == 0) {
        return false;
    }
    patch_reduce(&patch, &contact->manifold);
    contact->deepest = patch_deepest(&patch);
    for (int i = 0; i < 3; i++) {
        contact->corners[i] = facing.corners[i];
    }
    return true;
}
