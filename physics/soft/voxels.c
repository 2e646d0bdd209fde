// The cubes that a triangle reaches, found by halving ranges and testing them on separating axes.
#include "physics/soft/voxels.h"

#define AXIS_COUNT 10 // the normal, and each edge crossed with each axis of the grid

typedef struct Search {
    Point axes[AXIS_COUNT];
    double low[AXIS_COUNT], high[AXIS_COUNT]; // of the triangle along each
    double margin;
    VoxelVisitor *visit;
    void *context;
} Search;

VoxelRange voxels_around(Extent extent, double margin) {
    VoxelRange range;
    for (int axis = 0; axis < 3; axis++) {
        range.low[axis] = (int32_t)floor(point_axis(extent.min, axis) - margin);
        range.high[axis] = (int32_t)floor(point_axis(extent.max, axis) + margin) + 1;
    }
    return range;
}

static bool range_meets(const Search *search, const VoxelRange *range) {
    Point low = {range->low[0], range->low[1], range->low[2]};
    Point half = point_scale(point_sub((Point){range->high[0], range->high[1], range->high[2]}, low), 0.5);
    Point center = point_add(low, half);
    half = point_add(half, (Point){search->margin, search->margin, search->margin});
    for (int i = 0; i < AXIS_COUNT; i++) {
        Point axis = search->axes[i];
        double middle = point_dot(axis, center);
        double reach = point_dot((Point){fabs(axis.x), fabs(axis.y), fabs(axis.z)}, half);
        if (middle - reach > search->high[i] || middle + reach < search->low[i]) {
            return false;
        }
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the range
static void range_search(const Search *search, VoxelRange range) {
    if (!range_meets(search, &range)) {
        return;
    }
    int longest = 0;
    for (int axis = 1; axis < 3; axis++) {
        longest =
            range.high[axis] - range.low[axis] > range.high[longest] - range.low[longest] ? axis : longest;
    }
    int32_t length = range.high[longest] - range.low[longest];
    if (length == 1) {
        search->visit(search->context, range.low);
        return;
    }
    VoxelRange upper = range;
    range.high[longest] = upper.low[longest] = range.low[longest] + length / 2;
    range_search(search, range);
    range_search(search, upper);
}

void voxels_of_triangle(const Point corners[3], double margin, VoxelVisitor *visit, void *context) {
    static const Point units[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    Search search = {.margin = margin, .visit = visit, .context = context};
    search.axes[AXIS_COUNT - 1] =
        point_cross(point_sub(corners[1], corners[0]), point_sub(corners[2], corners[0]));
    for (int i = 0; i < AXIS_COUNT - 1; i++) {
        search.axes[i] = point_cross(point_sub(corners[(i + 1) % 3], corners[i % 3]), units[i / 3]);
    }
    for (int i = 0; i < AXIS_COUNT; i++) {
        double a = point_dot(search.axes[i], corners[0]);
        double b = point_dot(search.axes[i], corners[1]);
        double c = point_dot(search.axes[i], corners[2]);
        search.low[i] = double_min(a, double_min(b, c));
        search.high[i] = double_max(a, double_max(b, c));
    }
    range_search(&search, voxels_around(extent_of(corners, 3), margin));
}
