// Distances are exact beside the triangles and are swept outward from there. What a flood from the border
// cannot reach without crossing a triangle is inside, however the triangles are wound and overlap.
#include "physics/rig/field.h"

#include "physics/geometry/geometry.h"
#include "physics/soft/skin.h"
#include "physics/soft/voxels.h"

#include <stdlib.h>

#define MOST_SAMPLES 32768 // 128 kB, and about 30 along each side of a ball
#define MOST_CELLS 256     // along the longest side
#define BORDER 2.3         // cells around the mesh; not whole, so that flat sides miss the samples

// In cells: a step between samples that passes this near a triangle crosses it.
#define CROSSING_SLACK 1e-4f

#define OUTSIDE 8 // among a sample's marks, after one for the step along each axis that a triangle crosses

typedef struct Sample {
    Vec3 nearest; // point of the mesh, in cells
    float squared;
    uint32_t marks;
    uint32_t queued; // an entry of the flood's queue, not of this sample
} Sample;

typedef struct Survey {
    const int32_t *counts;
    int32_t strides[3], total;
    Sample *samples;
    Vec3 corners[3]; // of the triangle in hand, in cells
} Survey;

static DistanceField field_measure(Extent extent) {
    Point size = extent_size(extent);
    DistanceField field = {.cell = (float)(extent_longest(extent) / MOST_CELLS)};
    for (;; field.cell *= 1.05f) {
        for (int axis = 0; axis < 3; axis++) {
            field.counts[axis] = (int32_t)(point_axis(size, axis) / field.cell + 2.0 * BORDER) + 2;
        }
        if (field.counts[0] * field.counts[1] * field.counts[2] <= MOST_SAMPLES) {
            field.origin = point_add_scaled(extent.min, (Point){1.0, 1.0, 1.0}, -BORDER * field.cell);
            return field;
        }
    }
}

static void sample_offer(Sample *sample, Vec3 place, Vec3 nearest) {
    float squared = vec3_length_squared(vec3_sub(nearest, place));
    if (squared < sample->squared) {
        sample->nearest = nearest;
        sample->squared = squared;
    }
}

// Whether the step of one cell from `place` along an axis crosses the triangle.
static bool step_crosses(const Vec3 corners[3], Vec3 place, int axis) {
    Vec3 normal = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    float facing = vec3_axis(normal, axis);
    float along = facing != 0.0f ? vec3_dot(normal, vec3_sub(corners[0], place)) / facing : -1.0f;
    if (along < -CROSSING_SLACK || along > 1.0f + CROSSING_SLACK) {
        return false;
    }
    Vec3 hit = vec3_add_scaled(place, vec3(axis == 0, axis == 1, axis == 2), along);
    Vec3 shares = triangle_shares(hit, corners[0], corners[1], corners[2]);
    Vec3 miss = vec3_sub(shares_mix(shares, corners[0], corners[1], corners[2]), hit);
    return vec3_within(miss, CROSSING_SLACK);
}

static void survey_cube(void *context, const int32_t cube[3]) {
    const Survey *survey = context;
    const Vec3 *corners = survey->corners;
    const int32_t *strides = survey->strides;
    Sample *first = survey->samples + cube[0] + cube[1] * strides[1] + cube[2] * strides[2];
    Vec3 low = {(float)cube[0], (float)cube[1], (float)cube[2]};
    for (int i = 0; i < 8; i++) {
        int x = i & 1, y = i >> 1 & 1, z = i >> 2;
        Vec3 place = vec3_add(low, vec3((float)x, (float)y, (float)z));
        Vec3 shares = triangle_shares(place, corners[0], corners[1], corners[2]);
        sample_offer(first + x + y * strides[1] + z * strides[2], place,
                     shares_mix(shares, corners[0], corners[1], corners[2]));
    }
    for (int axis = 0; axis < 3; axis++) {
        first->marks |= (uint32_t)step_crosses(corners, low, axis) << axis;
    }
}

static void survey_triangles(Survey *survey, const DistanceField *field, const PhysdGeometrySource *source) {
    for (uint32_t triangle = 0; triangle < source->triangle_count; triangle++) {
        Point corners[3];
        for (uint32_t i = 0; i < 3; i++) {
            Point vertex = source->vertices[source->indices[3 * triangle + i]];
            corners[i] = point_scale(point_sub(vertex, field->origin), 1.0 / field->cell);
            survey->corners[i] = vec3_from(corners[i]);
        }
        voxels_of_triangle(corners, 10.0 * CROSSING_SLACK, survey_cube, survey);
    }
}

// Offers each sample the nearest points of the 13 neighbours that come before it, going this `way`. At the
// border some of those are no neighbours, but their points are still on the mesh.
static void survey_sweep(const Survey *survey, int32_t way) {
    const int32_t *counts = survey->counts;
    for (int32_t at = way > 0 ? 0 : survey->total - 1; at >= 0 && at < survey->total; at += way) {
        int32_t row = at / counts[0], layer = row / counts[1];
        Vec3 place = {(float)(at % counts[0]), (float)(row % counts[1]), (float)layer};
        for (int32_t i = 0; i < 13; i++) {
            int32_t step =
                i % 3 - 1 + (i / 3 % 3 - 1) * survey->strides[1] + (i / 9 - 1) * survey->strides[2];
            int32_t other = at + way * step;
            if (other >= 0 && other < survey->total && survey->samples[other].squared < INFINITY) {
                sample_offer(&survey->samples[at], place, survey->samples[other].nearest);
            }
        }
    }
}

// The whole border is outside, so a step that wraps round it does no harm.
static void survey_flood(const Survey *survey) {
    Sample *samples = survey->samples;
    samples[0].marks |= OUTSIDE;
    for (int32_t next = 0, end = 1; next < end; next++) {
        int32_t at = (int32_t)samples[next].queued;
        for (int i = 0; i < 6; i++) {
            int axis = i / 2;
            int32_t other = i % 2 == 0 ? at + survey->strides[axis] : at - survey->strides[axis];
            if (other >= 0 && other < survey->total && (samples[other].marks & OUTSIDE) == 0 &&
                (samples[other < at ? other : at].marks & 1u << axis) == 0) {
                samples[other].marks |= OUTSIDE;
                samples[end++].queued = (uint32_t)other;
            }
        }
    }
}

static DistanceField *field_build(Escape *escape, const PhysdGeometry *mesh) {
    const PhysdGeometrySource *source = &mesh->source;
    Extent extent = EXTENT_EMPTY;
    for (uint32_t i = 0; i < 3 * source->triangle_count; i++) {
        extent = extent_include(extent, source->vertices[source->indices[i]]);
    }
    DistanceField header = field_measure(extent);
    const int32_t *counts = header.counts;
    Survey survey = {
        counts, {1, counts[0], counts[0] * counts[1]}, .total = counts[0] * counts[1] * counts[2]};
    DistanceField *field = malloc(sizeof *field + (size_t)survey.total * sizeof(float));
    survey.samples = field == NULL ? NULL : calloc((size_t)survey.total, sizeof(Sample));
    if (survey.samples == NULL) {
        free(field);
        escape_now(escape);
    }
    *field = header;
    for (int32_t i = 0; i < survey.total; i++) {
        survey.samples[i].squared = INFINITY;
    }
    survey_triangles(&survey, field, source);
    for (int pass = 0; pass < 3; pass++) {
        survey_sweep(&survey, pass % 2 == 0 ? 1 : -1);
    }
    survey_flood(&survey);
    for (int32_t i = 0; i < survey.total; i++) {
        float distance = sqrtf(survey.samples[i].squared);
        field->distances[i] = (survey.samples[i].marks & OUTSIDE) != 0 ? distance : -distance;
    }
    free(survey.samples);
    return field;
}

const DistanceField *field_of(Escape *escape, PhysdGeometry *mesh) {
    void *kept = atomic_load(&mesh->field);
    if (kept != NULL) {
        return kept;
    }
    DistanceField *field = field_build(escape, mesh);
    if (atomic_compare_exchange_strong(&mesh->field, &kept, field)) {
        return field;
    }
    free(field); // another thread made the same
    return kept;
}

static float mix(float a, float b, float share) {
    return a + (b - a) * share;
}

float field_distance(const DistanceField *field, Vec3 point, Vec3 *normal) {
    const int32_t *counts = field->counts;
    Vec3 place = vec3_scale(vec3_from(point_sub(point_from(point), field->origin)), 1.0f / field->cell);
    Vec3 last = {(float)counts[0] - 1.001f, (float)counts[1] - 1.001f, (float)counts[2] - 1.001f};
    Vec3 within = vec3_min(vec3_max(place, vec3_splat(0.0f)), last);
    int32_t x = (int32_t)within.x, y = (int32_t)within.y, z = (int32_t)within.z;
    Vec3 share = vec3_sub(within, vec3((float)x, (float)y, (float)z));

    // Trilinear, along X and then Y and Z, with the slopes of each stage.
    float rows[4], slopes[4];
    for (int i = 0; i < 4; i++) {
        const float *at = field->distances + x + counts[0] * (y + (i & 1) + counts[1] * (z + (i >> 1)));
        rows[i] = mix(at[0], at[1], share.x);
        slopes[i] = at[1] - at[0];
    }
    float near = mix(rows[0], rows[1], share.y);
    float far = mix(rows[2], rows[3], share.y);
    float distance = mix(near, far, share.z);
    Vec3 slope = {mix(mix(slopes[0], slopes[1], share.y), mix(slopes[2], slopes[3], share.y), share.z),
                  mix(rows[1] - rows[0], rows[3] - rows[2], share.z), far - near};

    *normal = vec3_normalize_or(slope, vec3(0.0f, 1.0f, 0.0f));
    if (!vec3_equal(place, within)) {
        Vec3 away = vec3_add_scaled(vec3_sub(place, within), *normal, distance);
        distance = vec3_length(away);
        *normal = vec3_normalize_or(away, *normal);
    }
    return distance * field->cell;
}
