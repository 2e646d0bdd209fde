// Box against box: fifteen separating axes (Gottschalk, Lin and Manocha, 1996), then one face cut by another.
#include "physics/collide/float4.h"
#include "physics/collide/pairs.h"

// The tolerances here are shares of the pair's size, which is the middle half extent of the smaller box.

// How much better an axis must be to win over a face of a, or over any face. A stack keeps its axis.
#define FACE_BIAS 5e-4f
#define EDGE_BIAS 2e-3f

// How far outside a face a corner may be and still count, so that flush sides do.
#define FLUSH_TOLERANCE 1e-4f

// Faces that overlap by less than this share only an edge or a corner, and get no points.
#define LEAST_OVERLAP 2e-4f

// Edges with a squared sine under this are parallel. Their axis would be noise, and a face's does as well.
#define PARALLEL_SINE_SQUARED 1e-5f

// An axis from two edges that is within this cosine of a face's normal gets that face's other points too.
#define NEAR_FACE_COSINE 0.9f

// In margins: a search goes on until it has shown this much room, since a pair that is known to be well apart
// is left alone for longer.
#define WELL_APART 3.0f

// One box as the other sees it. The last lane of each vector is zero.
typedef struct View {
    Float4 axes[3], center, half; // of the box that is seen
    Float4 own_half;
    Float4 separations; // along the viewer's axes; the last lane is minus infinity
} View;

typedef struct Boxes {
    View from_a, from_b;
    float size, margin;
} Boxes;

typedef struct EdgeAxis {
    float separation;
    int of_a, of_b;
} EdgeAxis;

// Four points, a lane each, over a face: x and y run along it, and `height` is above it.
typedef struct Quad {
    Float4 x, y, height;
} Quad;

// What is left of one face over another: up to two points on each edge, and the other's corners.
typedef struct Outline {
    Quad quads[3];
    uint32_t kept; // four bits for each quad
} Outline;

static const Float4 NO_FOURTH_AXIS = {0.0f, 0.0f, 0.0f, -INFINITY};
static const Float4 UNIT_AXES[3] = {{1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}, {0.0f, 0.0f, 1.0f}};
static const int NEXT_AXIS[4] = {1, 2, 0, 1};

static inline Float4 axes_apply(const Float4 axes[3], Float4 v) {
    return axes[0] * v[0] + axes[1] * v[1] + axes[2] * v[2];
}

// How far the box that is seen reaches along each of the viewer's axes.
static inline Float4 view_extents(const View *view) {
    return float4_abs(view->axes[0]) * view->half[0] + float4_abs(view->axes[1]) * view->half[1] +
           float4_abs(view->axes[2]) * view->half[2];
}

static inline int greatest_lane(Float4 v) {
    return bits_first(mask4_bits(v == float4_greatest(v)) | 4u);
}

// Cuts a down to the part within `reach` of b's origin, which floats can hold exactly enough.
static void view_crop(View *view, Point position, float reach) {
    for (int i = 0; i < 3; i++) {
        double half = view->own_half[i], place = point_axis(position, i);
        double low = double_max(-half - place, -reach), high = double_min(half - place, reach);
        view->own_half[i] = (float)(0.5 * (high - low));
        view->center[i] = (float)(-0.5 * (high + low));
    }
}

static inline void view_reverse(const View *from, View *to) {
    const Float4 *axes = from->axes;
    to->axes[0] = (Float4){axes[0][0], axes[1][0], axes[2][0], 0.0f};
    to->axes[1] = (Float4){axes[0][1], axes[1][1], axes[2][1], 0.0f};
    to->axes[2] = (Float4){axes[0][2], axes[1][2], axes[2][2], 0.0f};
    to->center = -axes_apply(to->axes, from->center);
    to->half = from->own_half;
    to->own_half = from->half;
    to->separations = float4_abs(to->center) - to->own_half - view_extents(to) + NO_FOURTH_AXIS;
}

// Separations along each of a's axes crossed with axis j of b.
static inline Float4 edge_separations(const View *view, int j) {
    int k = NEXT_AXIS[j], l = NEXT_AXIS[j + 1];
    Float4 next = float4_next(view->axes[j]), previous = float4_previous(view->axes[j]);
    Float4 distance = float4_previous(view->center) * next - float4_next(view->center) * previous;
    Float4 reach_a = float4_next(view->own_half) * float4_abs(previous) +
                     float4_previous(view->own_half) * float4_abs(next);
    Float4 reach_b = float4_abs(view->axes[l]) * view->half[k] + float4_abs(view->axes[k]) * view->half[l];
    Float4 sine_squared = next * next + previous * previous;
    Float4 sine = float4_sqrt(float4_max(sine_squared, float4_splat(PARALLEL_SINE_SQUARED)));
    Float4 separations = (float4_abs(distance) - reach_a - reach_b) / sine;
    return float4_select(sine_squared > PARALLEL_SINE_SQUARED, separations, float4_splat(-INFINITY));
}

static inline EdgeAxis edge_axis_best(const View *view) {
    Float4 first = edge_separations(view, 0), second = edge_separations(view, 1);
    Float4 third = edge_separations(view, 2);
    Float4 best = float4_greatest(float4_max(first, float4_max(second, third)));
    int lane = bits_first(mask4_bits(first == best) | mask4_bits(second == best) << 4 |
                          mask4_bits(third == best) << 8 | 1u << 10);
    return (EdgeAxis){best[0], lane & 3, lane >> 2};
}

// The fractions of each edge between which one of its coordinates is within the limit.
static inline void slab_narrow(Float4 start, Float4 step, float limit, Float4 *enter, Float4 *leave) {
    Float4 inverse = 1.0f / float4_max(float4_abs(step), float4_splat(1e-20f));
    Float4 forward = float4_flip(start, step);
    *enter = float4_max(*enter, (-limit - forward) * inverse);
    *leave = float4_min(*leave, (limit - forward) * inverse);
}

static inline Quad quad_along(Quad start, Quad step, Float4 fraction) {
    return (Quad){start.x + step.x * fraction, start.y + step.y * fraction,
                  start.height + step.height * fraction};
}

// Cuts the parallelogram center +- u +- v to the rectangle of half extents x and y (Liang and Barsky, 1984).
static inline void outline_cut(Outline *outline, Vec3 center, Vec3 u, Vec3 v, float x, float y, float flush) {
    const Float4 signs_u = {1.0f, -1.0f, -1.0f, 1.0f}, signs_v = {1.0f, 1.0f, -1.0f, -1.0f};
    const Float4 steps_u = {-2.0f, 0.0f, 2.0f, 0.0f}, steps_v = {0.0f, -2.0f, 0.0f, 2.0f};
    Quad start = {center.x + signs_u * u.x + signs_v * v.x, center.y + signs_u * u.y + signs_v * v.y,
                  center.z + signs_u * u.z + signs_v * v.z};
    Quad step = {steps_u * u.x + steps_v * v.x, steps_u * u.y + steps_v * v.y, steps_u * u.z + steps_v * v.z};
    Float4 enter = float4_splat(0.0f), leave = float4_splat(1.0f);
    slab_narrow(start.x, step.x, x + flush, &enter, &leave);
    slab_narrow(start.y, step.y, y + flush, &enter, &leave);
    Mask4 crosses = enter <= leave;
    outline->quads[0] = quad_along(start, step, float4_min(enter, float4_splat(1.0f)));
    outline->quads[1] = quad_along(start, step, float4_max(leave, float4_splat(0.0f)));

    // Solves corner = center + s u + t v. The face that is cut is the most level one, so this is well posed.
    Float4 corner_x = signs_u * (x + flush), corner_y = signs_v * (y + flush);
    float inverse = 1.0f / (u.x * v.y - u.y * v.x);
    Float4 s = ((corner_x - center.x) * v.y - (corner_y - center.y) * v.x) * inverse;
    Float4 t = ((corner_y - center.y) * u.x - (corner_x - center.x) * u.y) * inverse;
    Mask4 covered = float4_max(float4_abs(s), float4_abs(t)) < 1.0f;
    outline->quads[2] = (Quad){corner_x, corner_y, center.z + s * u.z + t * v.z};
    outline->kept =
        mask4_bits(crosses) | mask4_bits(crosses & (leave < 1.0f)) << 4 | mask4_bits(covered) << 8;
}

// The points of a face of a, or of b, with the other box.
static void face_contact(const Boxes *boxes, bool of_b, int axis, Manifold *manifold) {
    const View *view = of_b ? &boxes->from_b : &boxes->from_a;
    const View *reverse = of_b ? &boxes->from_a : &boxes->from_b;
    int x = NEXT_AXIS[axis], y = NEXT_AXIS[axis + 1];
    float side = copysignf(1.0f, view->center[axis]);
    const Float4 *frame = of_b ? reverse->axes : UNIT_AXES;
    Float4 outward = frame[axis] * side;
    manifold->normal = float4_vec3(of_b ? -outward : outward);

    int facing = greatest_lane(float4_abs(reverse->axes[axis]));
    int j = NEXT_AXIS[facing], k = NEXT_AXIS[facing + 1];
    Float4 center =
        view->center - view->axes[facing] * copysignf(view->half[facing], side * view->axes[facing][axis]);
    Float4 u = view->axes[j] * view->half[j], v = view->axes[k] * view->half[k];
    Outline outline;
    outline_cut(&outline, vec3(center[x], center[y], center[axis] * side - view->own_half[axis]),
                vec3(u[x], u[y], u[axis] * side), vec3(v[x], v[y], v[axis] * side), view->own_half[x],
                view->own_half[y], FLUSH_TOLERANCE * boxes->size);
    uint32_t kept = outline.kept & (mask4_bits(outline.quads[0].height < boxes->margin) |
                                    mask4_bits(outline.quads[1].height < boxes->margin) << 4 |
                                    mask4_bits(outline.quads[2].height < boxes->margin) << 8);

    // Points go on b: on its own face, or at their height over a's.
    Float4 base = outward * view->own_half[axis] - (of_b ? float4_splat(0.0f) : view->center);
    Float4 rise = of_b ? float4_splat(0.0f) : outward;
    Patch patch;
    patch_start(&patch, manifold->normal, boxes->size);
    for (; kept != 0; kept &= kept - 1) {
        const Quad *quad = &outline.quads[bits_first(kept) >> 2];
        int lane = bits_first(kept) & 3;
        Float4 point = base + frame[x] * quad->x[lane] + frame[y] * quad->y[lane] + rise * quad->height[lane];
        patch.points[patch.count] = float4_vec3(point);
        patch.separations[patch.count++] = quad->height[lane];
    }
    if (patch.count > MANIFOLD_POINTS) {
        patch_reduce(&patch, manifold);
        return;
    }
    for (uint32_t i = 0; i < patch.count; i++) {
        manifold_add(manifold, patch.points[i], patch.separations[i]);
    }
}

// When an edge's axis is nearly a face's normal, the boxes are about to lie flat, and one point would rock.
static void edge_add_face_points(const Boxes *boxes, Float4 normal, Float4 normal_in_b, Manifold *manifold) {
    float cosine_a = float4_greatest(float4_abs(normal))[0];
    float cosine_b = float4_greatest(float4_abs(normal_in_b))[0];
    float cosine = float_max(cosine_a, cosine_b);
    if (cosine < NEAR_FACE_COSINE) {
        return;
    }
    bool of_b = cosine_b > cosine_a;
    Manifold face;
    face.count = 0;
    face_contact(boxes, of_b, greatest_lane(float4_abs(of_b ? normal_in_b : normal)), &face);
    if (face.count < 2 || vec3_dot(face.normal, manifold->normal) < 0.0f) {
        return;
    }
    // The face's deepest point is the edges' own, seen along another axis.
    uint32_t deepest = 0;
    for (uint32_t i = 1; i < face.count; i++) {
        deepest = face.separations[i] < face.separations[deepest] ? i : deepest;
    }
    for (uint32_t i = 0; i < face.count; i++) {
        if (i != deepest) {
            manifold_add(manifold, face.points[i],
                         float_max(face.separations[i] * cosine, manifold->separations[0]));
        }
    }
}

// False when the edges do not cross as seen along their axis.
static bool edge_contact(const Boxes *boxes, EdgeAxis edge, Manifold *manifold) {
    const View *view = &boxes->from_a;
    int i = edge.of_a, j = edge.of_b;
    Vec3 along_b = float4_vec3(view->axes[j]);
    Vec3 across = vec3_cross(float4_vec3(UNIT_AXES[i]), along_b);
    float sine_squared = vec3_length_squared(across);
    float scale = copysignf(1.0f, vec3_dot(across, float4_vec3(view->center))) / sqrtf(sine_squared);
    Float4 normal = float4_from(across) * scale;
    Float4 normal_in_b = axes_apply(boxes->from_b.axes, normal);

    // The middles of the two edges, from b's origin, and how far along each the nearest points are.
    Float4 middle_a = float4_flip(view->own_half * (1.0f - UNIT_AXES[i]), normal) - view->center;
    Float4 middle_b = -axes_apply(view->axes, float4_flip(view->half * (1.0f - UNIT_AXES[j]), normal_in_b));
    Float4 between = middle_b - middle_a;
    float cosine = view->axes[j][i];
    float on_b = (cosine * between[i] - vec3_dot(float4_vec3(between), along_b)) / sine_squared;
    float on_a = between[i] + cosine * on_b;
    if (fabsf(on_a) > view->own_half[i] || fabsf(on_b) > view->half[j]) {
        return false;
    }
    manifold->normal = float4_vec3(normal);
    manifold_add(manifold, float4_vec3(middle_b + view->axes[j] * on_b), edge.separation);
    edge_add_face_points(boxes, normal, normal_in_b, manifold);
    return true;
}

static inline float middle_extent(Vec3 half) {
    return float_max(float_min(half.x, half.y), float_min(float_max(half.x, half.y), half.z));
}

// Measures from a's sides in doubles, since a may be vast.
static inline void view_start(View *view, const Shape *a, const Shape *b, const Pose *b_in_a) {
    Mat3 axes = mat3_from_quat(b_in_a->rotation);
    Point position = b_in_a->position;
    view->axes[0] = float4_from(axes.x);
    view->axes[1] = float4_from(axes.y);
    view->axes[2] = float4_from(axes.z);
    view->center = float4_from(vec3_from(position));
    view->half = float4_from(b->half);
    view->own_half = float4_from(a->half);
    Point beyond = {fabs(position.x) - a->half.x, fabs(position.y) - a->half.y, fabs(position.z) - a->half.z};
    view->separations = float4_from(vec3_from(beyond)) - view_extents(view) + NO_FOURTH_AXIS;
}

float collide_boxes(const Shape *a, const Shape *b, const Pose *b_in_a, float margin, Manifold *manifold) {
    Boxes boxes;
    view_start(&boxes.from_a, a, b, b_in_a);
    float face_a = float4_greatest(boxes.from_a.separations)[0];
    if (face_a >= WELL_APART * margin) {
        return face_a;
    }
    // No way out that is shorter than a's nearest side leads beyond this.
    float reach = 2.0f * (b->outer_radius + fabsf(face_a));
    if (a->outer_radius > reach) {
        view_crop(&boxes.from_a, b_in_a->position, reach);
    }
    view_reverse(&boxes.from_a, &boxes.from_b);
    float face_b = float4_greatest(boxes.from_b.separations)[0];
    if (face_b >= WELL_APART * margin) {
        return face_b;
    }
    EdgeAxis edge = edge_axis_best(&boxes.from_a);
    float face = float_max(face_a, face_b), separation = float_max(face, edge.separation);
    if (separation >= margin) {
        return separation;
    }

    boxes.size = float_min(middle_extent(a->half), middle_extent(b->half));
    boxes.margin = margin;
    if (edge.separation > face + EDGE_BIAS * boxes.size && edge_contact(&boxes, edge, manifold)) {
        return separation;
    }
    bool of_b = face_b > face_a + FACE_BIAS * boxes.size;
    Float4 separations = of_b ? boxes.from_b.separations : boxes.from_a.separations;
    uint32_t clear = mask4_bits(separations > -LEAST_OVERLAP * boxes.size);
    if ((clear & (clear - 1)) == 0) {
        face_contact(&boxes, of_b, greatest_lane(separations), manifold);
    }
    return separation;
}
