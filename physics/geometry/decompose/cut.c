// Candidate planes are tried on a sample of the shards, so that a choice costs the same for any mesh.
#include "physics/geometry/decompose/cut.h"

#include <stdlib.h>

#define MEASURE_SAMPLES 2048
#define TRIAL_SAMPLES 160
#define TRIAL_HULL_VERTICES 40

// Candidates: the planes of the shards that face the most air, planes across the edges of the first few of
// those, and planes across each axis.
#define FACE_CANDIDATES 8
#define EDGE_CANDIDATE_FACES 3
#define AXIS_CANDIDATES 5

// A cut's score counts its hollower side this much extra, so that of equally good cuts the even one wins.
#define IMBALANCE_PENALTY 0.25

// A later candidate must score under this fraction of the best, which favours cuts along faces.
#define IMPROVEMENT 0.98

// Directions at an angle with a smaller sine than this are parallel.
#define PARALLEL_SINE 1e-3

static double shard_area(const Point corners[3]) {
    return 0.5 * point_length(triangle_cross(corners[0], corners[1], corners[2]));
}

static uint32_t shard_clip(const Skin *skin, const Shard *shard, Cut cut, bool keep_sheet, Shard kept[2]) {
    double heights[3];
    int above = 0, below = 0;
    for (int i = 0; i < 3; i++) {
        double height = cut_height(cut, shard->corners[i]);
        heights[i] = fabs(height) <= skin->slack ? 0.0 : height;
        above += heights[i] > 0.0;
        below += heights[i] < 0.0;
    }
    if (above == 0 || below == 0) {
        kept[0] = *shard;
        bool backs_onto = skin->thickness > 0.0 ? keep_sheet : point_dot(shard->normal, cut.normal) > 0.0;
        return above == 0 && (below > 0 || backs_onto);
    }
    Point polygon[4];
    uint32_t corner_count = 0;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        if (heights[i] <= 0.0) {
            polygon[corner_count++] = shard->corners[i];
        }
        if (heights[i] * heights[next] < 0.0) {
            Point edge = point_sub(shard->corners[next], shard->corners[i]);
            polygon[corner_count++] =
                point_add_scaled(shard->corners[i], edge, heights[i] / (heights[i] - heights[next]));
        }
    }
    double whole = shard_area(shard->corners);
    for (uint32_t i = 0; i + 2 < corner_count; i++) {
        kept[i] = (Shard){{polygon[0], polygon[i + 1], polygon[i + 2]}, shard->normal, 0.0, shard->group};
        kept[i].weight = whole > 0.0 ? shard->weight * shard_area(kept[i].corners) / whole : 0.0;
    }
    return corner_count - 2;
}

uint32_t skin_clip(const Skin *skin, Cut cut, bool keep_sheet, Shard *kept) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < skin->count; i++) {
        Shard parts[2];
        uint32_t part_count = shard_clip(skin, &skin->shards[i], cut, keep_sheet, parts);
        for (uint32_t part = 0; kept != NULL && part < part_count; part++) {
            kept[count + part] = parts[part];
        }
        count += part_count;
    }
    return count;
}

HullStatus skin_wrap(const Skin *skin, const Point *extra, uint32_t extra_count, uint32_t vertex_limit,
                     Polytope *hull) {
    uint32_t layers = skin->thickness > 0.0 ? 2 : 1;
    Point *points = malloc(((size_t)3 * layers * skin->count + extra_count + 1) * sizeof *points);
    if (points == NULL) {
        *hull = (Polytope){0};
        return HULL_NO_MEMORY;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < 3 * skin->count; i++) {
        const Shard *shard = &skin->shards[i / 3];
        for (uint32_t layer = 0; layer < layers; layer++) {
            points[count++] =
                point_add_scaled(shard->corners[i % 3], shard->normal, (layer - 0.5) * skin->thickness);
        }
    }
    for (uint32_t i = 0; i < extra_count; i++) {
        points[count++] = extra[i];
    }
    HullStatus status = polytope_build(hull, points, count, vertex_limit);
    free(points);
    return status;
}

// Takes every shard if there is room, or else `limit` of them in proportion to their areas.
static Skin skin_sample(const Skin *skin, uint32_t limit, Shard *storage) {
    if (skin->count <= limit) {
        return *skin;
    }
    double total = 0.0, passed = 0.0;
    for (uint32_t i = 0; i < skin->count; i++) {
        total += skin->shards[i].weight;
    }
    Skin sample = *skin;
    sample.shards = storage;
    sample.count = 0;
    double step = total / limit;
    for (uint32_t i = 0, taken = 0; i < skin->count; i++) {
        uint32_t before = taken;
        passed += skin->shards[i].weight;
        // Each pick falls at a different place in its step, or a regular mesh would be sampled along a line.
        while (taken < limit && (taken + (taken * 40503U % 65536) / 65536.0) * step < passed) {
            taken++;
        }
        if (taken > before) {
            storage[sample.count] = skin->shards[i];
            storage[sample.count++].weight = (taken - before) * step;
        }
    }
    return sample;
}

// Moves a point along a unit direction until it leaves the hull. Returns the facet that it met, if any.
static const Facet *hull_exit(const Polytope *hull, Point *point, Point direction) {
    const Facet *met = NULL;
    double distance = 2.0 * hull->extent;
    for (const Facet *facet = hull->facets; facet < hull->facets + hull->facet_count; facet++) {
        double closing = point_dot(facet->normal, direction);
        double gap = double_max(facet->offset - point_dot(facet->normal, *point), 0.0);
        if (closing > PARALLEL_SINE && gap < distance * closing) {
            distance = gap / closing;
            met = facet;
        }
    }
    *point = point_add_scaled(*point, direction, distance);
    return met;
}

static bool facet_is_cut(const Skin *skin, const Facet *facet) {
    for (uint32_t i = 0; facet != NULL && i < skin->cut_count; i++) {
        if (point_dot(facet->normal, skin->cuts[i].normal) > 1.0 - 0.5 * PARALLEL_SINE * PARALLEL_SINE) {
            return true;
        }
    }
    return false;
}

// How far the hull reaches out from a point. The way slides along cuts instead of ending at them, or slicing
// a hollow thinly would seem to remove it.
static double depth_along(const Skin *skin, const Polytope *hull, Point start, Point normal) {
    Point point = start;
    const Facet *first = hull_exit(hull, &point, normal);
    if (facet_is_cut(skin, first)) {
        Point slide = point_add_scaled(normal, first->normal, -point_dot(normal, first->normal));
        const Facet *second = hull_exit(hull, &point, point_unit(slide));
        if (facet_is_cut(skin, second)) {
            Point crease = point_cross(first->normal, second->normal);
            hull_exit(hull, &point, point_unit(point_scale(crease, point_dot(crease, normal))));
        }
    }
    return point_dot(point_sub(point, start), normal);
}

static double shard_depth(const Skin *skin, const Shard *shard, const Polytope *hull) {
    Point center = triangle_center(shard->corners);
    double depth = depth_along(skin, hull, center, shard->normal);
    if (skin->thickness > 0.0) {
        depth = double_max(depth, depth_along(skin, hull, center, point_scale(shard->normal, -1.0)));
    }
    return double_max(depth - 0.5 * skin->thickness, 0.0);
}

static Hollow hollow_sum(const Skin *skin, const Polytope *hull) {
    Hollow hollow = {0};
    for (uint32_t i = 0; i < skin->count; i++) {
        double depth = shard_depth(skin, &skin->shards[i], hull);
        hollow.volume += skin->shards[i].weight * depth;
        hollow.depth = double_max(hollow.depth, depth);
    }
    return hollow;
}

bool skin_measure(const Skin *skin, const Polytope *hull, Hollow *hollow) {
    Shard *storage = malloc(MEASURE_SAMPLES * sizeof *storage);
    if (storage == NULL) {
        return false;
    }
    Skin sample = skin_sample(skin, MEASURE_SAMPLES, storage);
    *hollow = hollow_sum(&sample, hull);
    free(storage);
    return true;
}

typedef struct Chooser {
    Skin sample;
    Shard storage[TRIAL_SAMPLES], side[2 * TRIAL_SAMPLES];
    double air[TRIAL_SAMPLES]; // by shard of the sample: area times depth, until its plane has been tried
    Cut best;
    double best_score;
    bool out_of_memory;
} Chooser;

// Infinite if nothing is behind the cut.
static double side_hollow(Chooser *chooser, Cut cut, bool keep_sheet) {
    Skin side = chooser->sample;
    side.shards = chooser->side;
    side.cuts[side.cut_count++] = cut;
    side.count = skin_clip(&chooser->sample, cut, keep_sheet, side.shards);
    Polytope hull;
    HullStatus status = skin_wrap(&side, NULL, 0, TRIAL_HULL_VERTICES, &hull);
    chooser->out_of_memory |= status == HULL_NO_MEMORY;
    double volume = hollow_sum(&side, &hull).volume;
    polytope_free(&hull);
    return side.count == 0 ? INFINITY : volume;
}

static void cut_try(Chooser *chooser, Point normal, Point through) {
    Cut cut = {normal, point_dot(normal, through)};
    double behind = side_hollow(chooser, cut, true);
    if (behind >= chooser->best_score) {
        return;
    }
    double in_front = side_hollow(chooser, cut_reverse(cut), false);
    double score = behind + in_front + IMBALANCE_PENALTY * double_max(behind, in_front);
    if (score < IMPROVEMENT * chooser->best_score) {
        chooser->best = cut;
        chooser->best_score = score;
    }
}

// The shard that faces the most air, or NULL. Those in its plane are not offered again.
static const Shard *airiest_take(Chooser *chooser) {
    const Skin *sample = &chooser->sample;
    const Shard *best = NULL;
    double most = 0.0;
    for (uint32_t i = 0; i < sample->count; i++) {
        if (chooser->air[i] > most) {
            most = chooser->air[i];
            best = &sample->shards[i];
        }
    }
    for (uint32_t i = 0; best != NULL && i < sample->count; i++) {
        Point arm = point_sub(triangle_center(sample->shards[i].corners), best->corners[0]);
        chooser->air[i] = fabs(point_dot(arm, best->normal)) <= sample->slack ? 0.0 : chooser->air[i];
    }
    return best;
}

static void faces_try(Chooser *chooser) {
    const Shard *faces[FACE_CANDIDATES];
    int count = 0;
    for (; count < FACE_CANDIDATES; count++) {
        const Shard *face = faces[count] = airiest_take(chooser);
        if (face == NULL) {
            break;
        }
        cut_try(chooser, face->normal, face->corners[0]);
        if (chooser->sample.thickness > 0.0) {
            cut_try(chooser, point_scale(face->normal, -1.0), face->corners[0]);
        }
    }
    for (int i = 0; i < 3 * count && i < 3 * EDGE_CANDIDATE_FACES; i++) {
        const Shard *face = faces[i / 3];
        Point edge = point_sub(face->corners[(i + 1) % 3], face->corners[i % 3]);
        cut_try(chooser, point_unit(point_cross(edge, face->normal)), face->corners[i % 3]);
    }
}

// Evenly spaced, and each moved to a corner that is near, where the mesh may have a crease.
static void axis_try(Chooser *chooser, int axis, Extent extent) {
    Point normal = {axis == 0, axis == 1, axis == 2};
    double spacing = point_axis(extent_size(extent), axis) / (AXIS_CANDIDATES + 1);
    for (int step = 1; step <= AXIS_CANDIDATES; step++) {
        double even = point_axis(extent.min, axis) + step * spacing, chosen = even, nearest = 0.5 * spacing;
        for (uint32_t i = 0; i < 3 * chooser->sample.count; i++) {
            double coordinate = point_axis(chooser->sample.shards[i / 3].corners[i % 3], axis);
            if (fabs(coordinate - even) < nearest) {
                nearest = fabs(coordinate - even);
                chosen = coordinate;
            }
        }
        cut_try(chooser, normal, point_scale(normal, chosen));
    }
}

bool cut_choose(const Skin *skin, const Polytope *hull, Cut *cut) {
    Chooser *chooser = calloc(1, sizeof *chooser);
    if (chooser == NULL) {
        return false;
    }
    chooser->best_score = INFINITY;
    chooser->sample = skin_sample(skin, TRIAL_SAMPLES, chooser->storage);
    for (uint32_t i = 0; i < chooser->sample.count; i++) {
        const Shard *shard = &chooser->sample.shards[i];
        chooser->air[i] = shard->weight * shard_depth(skin, shard, hull);
    }
    faces_try(chooser);
    Extent extent = extent_of(hull->vertices, hull->vertex_count);
    for (int axis = 0; axis < 3; axis++) {
        axis_try(chooser, axis, extent);
    }
    *cut = chooser->best;
    bool chosen = !chooser->out_of_memory;
    free(chooser);
    return chosen;
}
