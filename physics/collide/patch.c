// Chooses a manifold's points from a patch.
#include "physics/collide/patch.h"

// Of the size: how much depth the point furthest from the middle is credited with. When a patch is nearly
// level this starts the choice from a corner, rather than from wherever rounding puts the deepest point.
#define CORNER_BIAS 1e-3f

// Of the size: how much deeper than an earlier point a later one must be, so that a tie always ends alike.
#define DEPTH_TIE 5e-5f

// The same for lengths and areas, as a ratio.
#define SPAN_TIE 1.002f

// Of the size: points closer than this to another, or to the line through two, add nothing.
#define LEAST_SPAN 2e-3f

// Of the size: points within this of the deepest bear the load. The others count for only a share of the
// span that they add, so that they cannot crowd those out.
#define BEARING_DEPTH 0.01f
#define HOVERING_WEIGHT 0.1f

static float bearing_limit(const Patch *patch) {
    return float_max(patch_deepest(patch), 0.0f) + BEARING_DEPTH * patch->size;
}

static uint32_t patch_first(const Patch *patch) {
    Vec3 sum = vec3_splat(0.0f);
    for (uint32_t i = 0; i < patch->count; i++) {
        sum = vec3_add(sum, patch->points[i]);
    }
    Vec3 middle = vec3_scale(sum, 1.0f / (float)patch->count);
    float spreads[PATCH_POINTS], widest = 0.0f, tie = DEPTH_TIE * patch->size;
    for (uint32_t i = 0; i < patch->count; i++) {
        spreads[i] = vec3_length_squared(vec3_sub(patch->points[i], middle));
        widest = float_max(spreads[i], widest);
    }
    float bias = CORNER_BIAS * patch->size / (widest + tie * tie);
    uint32_t best = 0;
    float to_beat = -INFINITY;
    for (uint32_t i = 0; i < patch->count; i++) {
        float score = bias * spreads[i] - patch->separations[i];
        best = score > to_beat ? i : best;
        to_beat = score > to_beat ? score + tie : to_beat;
    }
    return best;
}

// The point with the greatest weighted span, of those whose span is above `least`; -1 when there is none.
static int patch_widest(const Patch *patch, const float *spans, float least, float bearing) {
    int best = -1;
    float to_beat = 0.0f;
    for (uint32_t i = 0; i < patch->count; i++) {
        float score = spans[i] * (patch->separations[i] <= bearing ? 1.0f : HOVERING_WEIGHT);
        bool better = (score > to_beat) & (spans[i] > least);
        best = better ? (int)i : best;
        to_beat = better ? score * SPAN_TIE : to_beat;
    }
    return best;
}

static void manifold_take(Manifold *manifold, const Patch *patch, uint32_t index) {
    manifold_add(manifold, patch->points[index], patch->separations[index]);
}

void patch_reduce(const Patch *patch, Manifold *manifold) {
    manifold->normal = patch->normal;
    manifold->count = 0;
    if (patch->count == 0) {
        return;
    }
    manifold_take(manifold, patch, patch->count == 1 ? 0 : patch_first(patch));
    const Vec3 *points = patch->points, first = manifold->points[0];
    float least = LEAST_SPAN * patch->size, bearing = bearing_limit(patch);
    float spans[PATCH_POINTS];

    for (uint32_t i = 0; i < patch->count; i++) {
        spans[i] = vec3_length_squared(vec3_cross(patch->normal, vec3_sub(points[i], first)));
    }
    int second = patch_widest(patch, spans, least * least, bearing);
    if (second < 0) {
        return;
    }
    manifold_take(manifold, patch, (uint32_t)second);
    float least_area = least * sqrtf(spans[second]);

    Vec3 left = vec3_cross(patch->normal, vec3_sub(points[second], first));
    for (uint32_t i = 0; i < patch->count; i++) {
        spans[i] = fabsf(vec3_dot(left, vec3_sub(points[i], first)));
    }
    int third = patch_widest(patch, spans, least_area, bearing);
    if (third < 0) {
        return;
    }
    manifold_take(manifold, patch, (uint32_t)third);

    // The last is the one that adds the most area outside a side of the triangle.
    float turn = vec3_dot(left, vec3_sub(points[third], first)) > 0.0f ? -1.0f : 1.0f;
    Vec3 axis = vec3_scale(patch->normal, turn);
    Vec3 out_first = vec3_scale(left, turn);
    Vec3 out_second = vec3_cross(axis, vec3_sub(points[third], points[second]));
    Vec3 out_third = vec3_cross(axis, vec3_sub(first, points[third]));
    for (uint32_t i = 0; i < patch->count; i++) {
        Vec3 from_third = vec3_sub(points[i], points[third]);
        spans[i] = float_max(vec3_dot(out_first, vec3_sub(points[i], first)),
                             float_max(vec3_dot(out_second, from_third), vec3_dot(out_third, from_third)));
    }
    int fourth = patch_widest(patch, spans, least_area, bearing);
    if (fourth >= 0) {
        manifold_take(manifold, patch, (uint32_t)fourth);
    }
}

// The point furthest along a direction, of those with a separation up to `limit`.
static uint32_t patch_extreme(const Patch *patch, Vec3 direction, float limit) {
    uint32_t best = 0;
    float furthest = -INFINITY;
    for (uint32_t i = 0; i < patch->count; i++) {
        float along = vec3_dot(direction, patch->points[i]);
        if (patch->separations[i] <= limit && along > furthest) {
            furthest = along;
            best = i;
        }
    }
    return best;
}

void patch_thin(Patch *patch) {
    // Eight ways round, and askew, so that the side of a box that is square to the axes gives its corners.
    static const float ways[8][2] = {{3, 1}, {1, 2}, {-1, 3}, {-2, 1}, {-3, -1}, {-1, -2}, {1, -3}, {2, -1}};
    Vec3 along = vec3_perpendicular(patch->normal), across = vec3_cross(patch->normal, along);
    float bearing = bearing_limit(patch);
    uint32_t kept = 1u << patch_first(patch);
    for (int i = 0; i < 8; i++) {
        Vec3 direction = vec3_add_scaled(vec3_scale(along, ways[i][0]), across, ways[i][1]);
        kept |= 1u << patch_extreme(patch, direction, bearing);
        kept |= 1u << patch_extreme(patch, direction, INFINITY);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < patch->count; i++) {
        if (kept >> i & 1u) {
            patch->points[count] = patch->points[i];
            patch->separations[count++] = patch->separations[i];
        }
    }
    patch->count = count;
}
