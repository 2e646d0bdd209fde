// Walking a tree, with all the slots of a node tested at once.
#include "physics/spatial/floats.h"
#include "physics/spatial/node.h"
#include "physics/spatial/search.h"

#include <float.h>

#define STACK_SIZE (TREE_MAX_DEPTH * TREE_WIDTH)

// m. Keeps a cast that runs along a face at zero strictly inside it, as rounding outward does elsewhere.
#define CAST_PADDING 1e-12

static inline uint32_t slots_in_use(const TreeNode *node) {
    return (1u << node->count) - 1;
}

static inline uint32_t slot_take(uint32_t *slots) {
    uint32_t slot = (uint32_t)__builtin_ctz(*slots);
    *slots &= *slots - 1;
    return slot;
}

void ISA_SYMBOL(search_overlap)(const TreeNode *nodes, const Bounds *bounds, TreeVisitor *visit,
                                void *context) {
    Floats min_x = floats_splat(bounds->min.x), max_x = floats_splat(bounds->max.x);
    Floats min_y = floats_splat(bounds->min.y), max_y = floats_splat(bounds->max.y);
    Floats min_z = floats_splat(bounds->min.z), max_z = floats_splat(bounds->max.z);
    uint32_t stack[STACK_SIZE];
    stack[0] = 0;
    for (uint32_t top = 1; top > 0;) {
        const TreeNode *node = &nodes[stack[--top]];
        uint32_t met = 0, leaves = 0;
#pragma GCC unroll 2
        for (int at = 0; at < TREE_WIDTH; at += FLOAT_LANES) {
            FloatMask x = (floats_load(node->min_x + at) <= max_x) & (floats_load(node->max_x + at) >= min_x);
            FloatMask y = (floats_load(node->min_y + at) <= max_y) & (floats_load(node->max_y + at) >= min_y);
            FloatMask z = (floats_load(node->min_z + at) <= max_z) & (floats_load(node->max_z + at) >= min_z);
            met |= floats_signs(x & y & z) << at;
            leaves |= floats_signs(floats_load(node->children + at)) << at;
        }
        met &= slots_in_use(node);
        for (uint32_t slots = met & ~leaves; slots;) {
            stack[top++] = node->children[slot_take(&slots)];
        }
        for (uint32_t slots = met & leaves; slots;) {
            if (!visit(context, node->children[slot_take(&slots)] & ~NODE_LEAF)) {
                return;
            }
        }
    }
}

// A cast along one axis. Every rounding makes it enter a box sooner and leave it later.
typedef struct Slab {
    Floats leading, trailing; // the faces of the moving box
    Floats entry_rate, exit_rate;
    size_t entry_row, exit_row; // byte offsets in a node
} Slab;

static inline Slab slab_prepare(double origin, double direction, float half, size_t min_row, size_t max_row) {
    double extent = half + (fabs(origin) + half) * BOUNDS_ROUNDING + CAST_PADDING;
    double ahead = copysign(extent, direction);
    float rate = 1.0f / (float)direction;
    size_t flip = signbit(direction) ? max_row - min_row : 0;
    return (Slab){
        .leading = floats_splat((float)(origin + ahead)),
        .trailing = floats_splat((float)(origin - ahead)),
        .entry_rate = floats_splat(rate * (float)(1.0 - BOUNDS_ROUNDING)),
        .exit_rate = floats_splat(rate * (float)(1.0 + BOUNDS_ROUNDING)),
        .entry_row = min_row + flip,
        .exit_row = max_row - flip,
    };
}

// The slots that the cast meets within `reach`, and when it enters each.
static inline uint32_t node_cast(const TreeNode *node, const Slab slabs[3], float reach, float *entries) {
    uint32_t met = 0;
#pragma GCC unroll 2
    for (int at = 0; at < TREE_WIDTH; at += FLOAT_LANES) {
        const char *lanes = (const char *)node + at * sizeof(float);
        Floats entry = floats_splat(0.0f), exit = floats_splat(reach);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            const Slab *slab = &slabs[axis];
            entry =
                floats_max((floats_load(lanes + slab->entry_row) - slab->leading) * slab->entry_rate, entry);
            exit = floats_min((floats_load(lanes + slab->exit_row) - slab->trailing) * slab->exit_rate, exit);
        }
        memcpy(entries + at, &entry, sizeof entry);
        met |= floats_signs(entry <= exit) << at;
    }
    return met & slots_in_use(node);
}

typedef struct Pending {
    float entry;
    uint32_t child;
} Pending;

// Pushes the slots so that the nearest is on top, and returns the new top.
static inline Pending *pending_push(Pending *top, const TreeNode *node, uint32_t slots,
                                    const float *entries) {
    const Pending *bottom = top;
    while (slots) {
        uint32_t slot = slot_take(&slots);
        Pending *at = top++;
        for (; at > bottom && at[-1].entry < entries[slot]; at--) {
            at[0] = at[-1];
        }
        *at = (Pending){entries[slot], node->children[slot]};
    }
    return top;
}

static inline float reach_limit(double reach) {
    return float_min(round_up(reach), FLT_MAX);
}

double ISA_SYMBOL(search_cast)(const TreeNode *nodes, const TreeCast *cast, TreeCastVisitor *visit,
                               void *context) {
    Point origin = cast->origin, direction = cast->direction;
    const Slab slabs[3] = {
        slab_prepare(origin.x, direction.x, cast->half.x, offsetof(TreeNode, min_x),
                     offsetof(TreeNode, max_x)),
        slab_prepare(origin.y, direction.y, cast->half.y, offsetof(TreeNode, min_y),
                     offsetof(TreeNode, max_y)),
        slab_prepare(origin.z, direction.z, cast->half.z, offsetof(TreeNode, min_z),
                     offsetof(TreeNode, max_z)),
    };
    double reach = cast->reach;
    float limit = reach_limit(reach);
    Pending stack[STACK_SIZE];
    Pending *top = stack;
    for (uint32_t child = 0;;) {
        if (child & NODE_LEAF) {
            reach = visit(context, child & ~NODE_LEAF, reach);
            if (reach < 0.0) {
                return reach;
            }
            limit = reach_limit(reach);
        } else {
            const TreeNode *node = &nodes[child];
            float entries[TREE_WIDTH];
            uint32_t met = node_cast(node, slabs, limit, entries);
            if (met && !(met & (met - 1))) {
                child = node->children[slot_take(&met)];
                continue;
            }
            top = pending_push(top, node, met, entries);
        }
        do {
            if (top == stack) {
                return reach;
            }
        } while ((--top)->entry > limit);
        child = top->child;
    }
}
