// The binned surface area heuristic (Wald, 2007), with size as a fourth axis to set floors apart.
#include "physics/spatial/floats.h"
#include "physics/spatial/split.h"

#define AXES 4
#define MAX_BINS 16 // more make a slower build and no better tree

typedef struct Bin {
    Floats min, max;
    uint32_t count;
} Bin;

// Maps a leaf's coordinates to a bin on each axis.
typedef struct Binning {
    Floats start, scale;
    int count;
} Binning;

typedef struct Cut {
    float cost;
    int axis, bin; // the second part starts at this bin
} Cut;

static Bin bin_empty(void) {
    return (Bin){floats_splat(INFINITY), floats_splat(-INFINITY), 0};
}

static Bin bin_of_leaf(const TreeLeaf *leaf) {
    const Bounds *bounds = &leaf->bounds;
    return (Bin){
        {bounds->min.x, bounds->min.y, bounds->min.z}, {bounds->max.x, bounds->max.y, bounds->max.z}, 1};
}

static void bin_merge(Bin *bin, const Bin *other) {
    bin->min = floats_min(other->min, bin->min);
    bin->max = floats_max(other->max, bin->max);
    bin->count += other->count;
}

// Leaves are tested a node at a time, so a part pays for whole nodes. That also keeps nodes full.
static float bin_cost(const Bin *bin) {
    Floats size = bin->max - bin->min;
    float area = size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
    uint32_t nodes = (bin->count + TREE_WIDTH - 1) / TREE_WIDTH;
    return area * (float)nodes;
}

// Twice the centre, and the size.
static inline Floats leaf_coordinates(const TreeLeaf *leaf) {
    Vec3 center = vec3_add(leaf->bounds.min, leaf->bounds.max);
    Vec3 size = vec3_sub(leaf->bounds.max, leaf->bounds.min);
    return (Floats){center.x, center.y, center.z, size.x + size.y + size.z};
}

static Binning binning_fit(const TreeLeaf *leaves, uint32_t count) {
    Bin range = bin_empty();
    for (uint32_t i = 0; i < count; i++) {
        Floats coordinates = leaf_coordinates(&leaves[i]);
        bin_merge(&range, &(Bin){coordinates, coordinates, 1});
    }
    int bins = count < 2 * MAX_BINS ? MAX_BINS / 2 : MAX_BINS;
    return (Binning){range.min, (float)bins / (range.max - range.min), bins};
}

// An axis with no extent gives NaN, which the clamp turns into the first bin.
static inline FloatMask binning_place(const Binning *binning, const TreeLeaf *leaf) {
    Floats place = (leaf_coordinates(leaf) - binning->start) * binning->scale;
    place = floats_min(floats_max(place, floats_splat(0.0f)), floats_splat((float)(binning->count - 1)));
    return __builtin_convertvector(place, FloatMask);
}

static void cut_improve(Cut *best, const Bin *bins, int bin_count, int axis, uint32_t leaf_count) {
    float costs_after[MAX_BINS];
    Bin after = bin_empty();
    for (int i = bin_count - 1; i > 0; i--) {
        bin_merge(&after, &bins[i]);
        costs_after[i] = bin_cost(&after);
    }
    Bin before = bin_empty();
    for (int i = 1; i < bin_count; i++) {
        bin_merge(&before, &bins[i - 1]);
        float cost = bin_cost(&before) + costs_after[i];
        if (cost < best->cost && before.count > 0 && before.count < leaf_count) {
            *best = (Cut){cost, axis, i};
        }
    }
}

static Cut cut_find(const TreeLeaf *leaves, uint32_t count, const Binning *binning) {
    Bin bins[AXES][MAX_BINS];
    for (int axis = 0; axis < AXES; axis++) {
        for (int i = 0; i < binning->count; i++) {
            bins[axis][i] = bin_empty();
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        FloatMask place = binning_place(binning, &leaves[i]);
        Bin leaf = bin_of_leaf(&leaves[i]);
#pragma GCC unroll 4
        for (int axis = 0; axis < AXES; axis++) {
            bin_merge(&bins[axis][place[axis]], &leaf);
        }
    }
    Cut best = {.cost = INFINITY};
    for (int axis = 0; axis < AXES; axis++) {
        cut_improve(&best, bins[axis], binning->count, axis, count);
    }
    return best;
}

uint32_t split_by_area(TreeLeaf *leaves, uint32_t count) {
    Binning binning = binning_fit(leaves, count);
    Cut cut = cut_find(leaves, count, &binning);
    if (cut.bin == 0) {
        return count / 2; // nothing tells them apart
    }
    // Swapping every leaf is faster than a branch that cannot be predicted.
    uint32_t middle = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_first = binning_place(&binning, &leaves[i])[cut.axis] < cut.bin;
        TreeLeaf leaf = leaves[i];
        leaves[i] = leaves[middle];
        leaves[middle] = leaf;
        middle += is_first;
    }
    return middle;
}
