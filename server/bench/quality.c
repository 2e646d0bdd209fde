// Measures overlaps and joint gaps, in doubles and independently of the library's collision code.
#include "server/bench/quality.h"

#include <math.h>
#include <stdlib.h>

#define CUBE_DIAGONAL 1.7321 // m; cubes further apart cannot touch

typedef struct Axes {
    PhysdPoint along[3];
} Axes;

static Axes pose_axes(const BenchPose *pose) {
    double x = pose->rotation.x, y = pose->rotation.y, z = pose->rotation.z, w = pose->rotation.w;
    return (Axes){{{1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)},
                   {2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)},
                   {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)}}};
}

static double dot(PhysdPoint a, PhysdPoint b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static PhysdPoint moved(PhysdPoint from, PhysdPoint by, double times) {
    return (PhysdPoint){from.x + by.x * times, from.y + by.y * times, from.z + by.z * times};
}

static double cube_extent(const Axes *cube, PhysdPoint axis) {
    return 0.5 * (fabs(dot(cube->along[0], axis)) + fabs(dot(cube->along[1], axis)) +
                  fabs(dot(cube->along[2], axis)));
}

static double overlap_along(const Axes *a, const Axes *b, PhysdPoint offset, PhysdPoint axis) {
    double length = sqrt(dot(axis, axis));
    double overlap = cube_extent(a, axis) + cube_extent(b, axis) - fabs(dot(offset, axis));
    return length > 1e-6 ? overlap / length : INFINITY;
}

// The least overlap along the fifteen axes that can separate two boxes.
static double cubes_overlap(const BenchPose *first, const BenchPose *second) {
    PhysdPoint offset = moved(second->position, first->position, -1.0);
    if (dot(offset, offset) > CUBE_DIAGONAL * CUBE_DIAGONAL) {
        return 0.0;
    }
    Axes a = pose_axes(first), b = pose_axes(second);
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        least = fmin(least, overlap_along(&a, &b, offset, a.along[i]));
        least = fmin(least, overlap_along(&a, &b, offset, b.along[i]));
        for (int j = 0; j < 3; j++) {
            PhysdPoint u = a.along[i], v = b.along[j];
            PhysdPoint across = {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
            least = fmin(least, overlap_along(&a, &b, offset, across));
        }
    }
    return least;
}

static int pose_compare_x(const void *first, const void *second) {
    const BenchPose *a = first, *b = second;
    return (a->position.x > b->position.x) - (a->position.x < b->position.x);
}

double quality_deepest_overlap(BenchPose *cubes, uint32_t count) {
    qsort(cubes, count, sizeof *cubes, pose_compare_x);
    double deepest = 0.0;
    for (uint32_t i = 0; i < count; i++) {
        Axes axes = pose_axes(&cubes[i]);
        deepest = fmax(deepest, cube_extent(&axes, (PhysdPoint){0.0, 1.0, 0.0}) - cubes[i].position.y);
        for (uint32_t j = i + 1; j < count && cubes[j].position.x - cubes[i].position.x < CUBE_DIAGONAL;
             j++) {
            deepest = fmax(deepest, cubes_overlap(&cubes[i], &cubes[j]));
        }
    }
    return deepest;
}

static PhysdPoint link_end(const BenchPose *link, double side) {
    return moved(link->position, pose_axes(link).along[1], side * 0.5 * bench_shapes[BENCH_LINK].height);
}

double quality_widest_joint_gap(const BenchPose *links, uint32_t count) {
    double widest = 0.0;
    for (uint32_t i = 0; i < count; i++) {
        PhysdPoint holder = i % BENCH_CHAIN_LINKS ? link_end(&links[i - 1], 1.0) : bench_link_anchor(i);
        PhysdPoint gap = moved(link_end(&links[i], -1.0), holder, -1.0);
        widest = fmax(widest, sqrt(dot(gap, gap)));
    }
    return widest;
}
