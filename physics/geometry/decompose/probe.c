// Every line is tested against every triangle's shadow, and large meshes get fewer lines.
#include "physics/geometry/decompose/probe.h"

#include <stdlib.h>

#define LEAKAGE_LINES 512
#define OVERLAP_LINES 16384

// Lines times triangles for one estimate: a few tenths of a second.
#define OVERLAP_WORK 100000000

// A direction that no modelled face or edge is likely to share.
static const Point LINE_DIRECTION = {0.5381297614, 0.6472190353, 0.5398810467};

static Point probe_project(const Probe *probe, Point p) {
    return (Point){point_dot(p, probe->axes[0]), point_dot(p, probe->axes[1]), point_dot(p, probe->axes[2])};
}

bool probe_start(Probe *probe, const Shard *shards, uint32_t count) {
    Point along = point_unit(LINE_DIRECTION);
    Point across = point_unit(point_cross(along, (Point){1, 0, 0}));
    *probe = (Probe){shards,
                     count,
                     {across, point_cross(along, across), along},
                     malloc(count * sizeof(Extent)),
                     malloc(count * sizeof(Crossing))};
    for (uint32_t i = 0; probe->shadows != NULL && i < count; i++) {
        probe->shadows[i] = EXTENT_EMPTY;
        for (int corner = 0; corner < 3; corner++) {
            probe->shadows[i] =
                extent_include(probe->shadows[i], probe_project(probe, shards[i].corners[corner]));
        }
    }
    return probe->shadows != NULL && probe->crossings != NULL;
}

void probe_free(Probe *probe) {
    free(probe->shadows);
    free(probe->crossings);
}

static bool shard_cross(const Probe *probe, uint32_t index, Point point, Crossing *crossing) {
    Point arms[3];
    for (int i = 0; i < 3; i++) {
        arms[i] = probe_project(probe, point_sub(probe->shards[index].corners[i], point));
    }
    double total = 0.0, along = 0.0;
    int positive = 0;
    for (int i = 0; i < 3; i++) {
        Point a = arms[(i + 1) % 3], b = arms[(i + 2) % 3];
        double share = a.x * b.y - a.y * b.x;
        positive += share > 0.0;
        total += share;
        along += share * arms[i].z;
    }
    if (positive % 3 != 0 || total == 0.0) {
        return false;
    }
    *crossing = (Crossing){along / total, index, total > 0.0 ? 1 : -1};
    return true;
}

static int crossing_compare(const void *left, const void *right) {
    const Crossing *a = left, *b = right;
    if (a->along != b->along) {
        return a->along < b->along ? -1 : 1;
    }
    return (a->shard > b->shard) - (a->shard < b->shard);
}

uint32_t probe_line(Probe *probe, Point point) {
    Point at = probe_project(probe, point);
    uint32_t count = 0;
    for (uint32_t i = 0; i < probe->count; i++) {
        const Extent *shadow = &probe->shadows[i];
        if ((at.x >= shadow->min.x) & (at.x <= shadow->max.x) & (at.y >= shadow->min.y) &
            (at.y <= shadow->max.y)) {
            count += shard_cross(probe, i, point, &probe->crossings[count]);
        }
    }
    qsort(probe->crossings, count, sizeof(Crossing), crossing_compare);
    return count;
}

int probe_winding(Probe *probe, Point point, uint32_t group) {
    int winding = 0;
    for (uint32_t i = probe_line(probe, point); i-- > 0;) {
        Crossing crossing = probe->crossings[i];
        winding += crossing.along > 0.0 && probe->shards[crossing.shard].group == group ? crossing.sign : 0;
    }
    return winding;
}

// The shadow of one group, or of all the others.
static Extent group_shadow(const Probe *probe, uint32_t group, bool others) {
    Extent shadow = EXTENT_EMPTY;
    for (uint32_t i = 0; i < probe->count; i++) {
        if ((probe->shards[i].group != group) == others) {
            shadow = extent_union(shadow, probe->shadows[i]);
        }
    }
    return shadow;
}

// A point on one of many lines that cover a shadow evenly: a Fibonacci lattice.
static Point line_point(const Probe *probe, Extent shadow, uint32_t line, uint32_t line_count) {
    double turns = (line + 0.5) * 0.6180339887498949;
    Point size = extent_size(shadow);
    Point point = point_scale(probe->axes[2], shadow.min.z);
    point = point_add_scaled(point, probe->axes[0], shadow.min.x + size.x * (line + 0.5) / line_count);
    return point_add_scaled(point, probe->axes[1], shadow.min.y + size.y * (turns - floor(turns)));
}

double probe_leakage(Probe *probe, uint32_t group) {
    Extent shadow = group_shadow(probe, group, false);
    uint32_t met = 0, leaked = 0;
    for (uint32_t line = 0; line < LEAKAGE_LINES; line++) {
        uint32_t crossed = 0;
        for (uint32_t i = probe_line(probe, line_point(probe, shadow, line, LEAKAGE_LINES)); i-- > 0;) {
            crossed += probe->shards[probe->crossings[i].shard].group == group;
        }
        met += crossed > 0;
        leaked += crossed % 2;
    }
    return met == 0 ? 1.0 : (double)leaked / met;
}

// `section` is the area that the line stands for.
static void line_subtract_overlap(Probe *probe, Point point, double section, uint32_t ignored,
                                  MomentSum *sum) {
    MomentSum corrected = *sum;
    uint32_t count = probe_line(probe, point);
    int winding = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Crossing *crossing = &probe->crossings[i];
        if (winding > 1) {
            Point ends[2] = {point_add_scaled(point, probe->axes[2], crossing[-1].along),
                             point_add_scaled(point, probe->axes[2], crossing->along)};
            Moments excess =
                moments_of_simplex((1 - winding) * section * (crossing->along - crossing[-1].along), ends, 2);
            moment_sum_add(&corrected, &excess);
        }
        winding -= probe->shards[crossing->shard].group == ignored ? 0 : crossing->sign;
    }
    // A line that slipped through a crack says nothing.
    if (winding == 0) {
        *sum = corrected;
    }
}

void probe_subtract_overlap(Probe *probe, uint32_t ignored, MomentSum *sum) {
    Extent shadow = group_shadow(probe, ignored, true);
    uint32_t lines =
        OVERLAP_WORK / probe->count < OVERLAP_LINES ? OVERLAP_WORK / probe->count : OVERLAP_LINES;
    double section = extent_size(shadow).x * extent_size(shadow).y / lines;
    for (uint32_t line = 0; line < lines; line++) {
        line_subtract_overlap(probe, line_point(probe, shadow, line, lines), section, ignored, sum);
    }
}
