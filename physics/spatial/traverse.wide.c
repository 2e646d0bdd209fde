// Walking a tree, with all the slots of a node tested at once.
#include "physics/spatial/floats.h"
#include "physics/spatial/node.h"
#include "physics/spatial/search.h"

#include <float.h>

#define STACK_SIZE (TREE_MAX_DEPTH * TREE_WIDTH)

// Enough casts take turns that a node has come from main memory by the time its cast is up again.
#define WALKS_AT_ONCE 8
// Entries between their stacks, which would otherwise compete for the same sets of the cache.
#define STACK_STAGGER 32

// A call would cost as much as the work, and gcc drops one to a function that only prefetches.
#define IN_LOOP static inline __attribute__((always_inline))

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
    float leading, trailing; // the faces of the moving box
    float entry_rate, exit_rate;
    uint32_t entry_row, exit_row; // byte offsets in a node
} Slab;

// A child below the bits of its entry time. Those are never negative, so they order as the times do.
typedef uint64_t Pending;

static inline Pending pending_make(float entry, uint32_t child) {
    uint32_t bits;
    memcpy(&bits, &entry, sizeof bits);
    return (uint64_t)bits << 32 | child;
}

// One cast on its way through a tree.
typedef struct Walk {
    Slab slabs[3];
    float limit;    // the reach, rounded up
    uint32_t child; // to look at next
    Pending *bottom, *top;
} Walk;

static inline Slab slab_prepare(double origin, double direction, float half, uint32_t min_row) {
    const uint32_t to_max_row = offsetof(TreeNode, max_x) - offsetof(TreeNode, min_x);
    double extent = half + (fabs(origin) + half) * BOUNDS_ROUNDING + CAST_PADDING;
    double ahead = copysign(extent, direction);
    float rate = 1.0f / (float)direction;
    uint32_t flip = signbit(direction) ? to_max_row : 0;
    return (Slab){
        .leading = (float)(origin + ahead),
        .trailing = (float)(origin - ahead),
        .entry_rate = rate * (float)(1.0 - BOUNDS_ROUNDING),
        .exit_rate = rate * (float)(1.0 + BOUNDS_ROUNDING),
        .entry_row = min_row + flip,
        .exit_row = min_row + to_max_row - flip,
    };
}

// A negative reach is before every entry, and so ends the walk.
static inline void walk_limit(Walk *walk, double reach) {
    walk->limit = reach < 0.0 ? -1.0f : float_min(round_up(reach), FLT_MAX);
}

IN_LOOP void walk_start(Walk *walk, const TreeCast *cast, Pending *stack) {
    walk->slabs[0] = slab_prepare(cast->origin.x, cast->direction.x, cast->half.x, offsetof(TreeNode, min_x));
    walk->slabs[1] = slab_prepare(cast->origin.y, cast->direction.y, cast->half.y, offsetof(TreeNode, min_y));
    walk->slabs[2] = slab_prepare(cast->origin.z, cast->direction.z, cast->half.z, offsetof(TreeNode, min_z));
    walk_limit(walk, cast->reach);
    walk->child = 0;
    walk->bottom = walk->top = stack;
}

// The slots that the cast meets within its reach, and when it enters each.
IN_LOOP uint32_t walk_test(const Walk *walk, const TreeNode *node, float *entries) {
    uint32_t met = 0;
#pragma GCC unroll 2
    for (int at = 0; at < TREE_WIDTH; at += FLOAT_LANES) {
        const char *lanes = (const char *)node + at * sizeof(float);
        Floats entry = floats_splat(0.0f), exit = floats_splat(walk->limit);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            const Slab *slab = &walk->slabs[axis];
            entry =
                floats_max((floats_load(lanes + slab->entry_row) - slab->leading) * slab->entry_rate, entry);
            exit = floats_min((floats_load(lanes + slab->exit_row) - slab->trailing) * slab->exit_rate, exit);
        }
        memcpy(entries + at, &entry, sizeof entry);
        met |= floats_signs(entry <= exit) << at;
    }
    return met & slots_in_use(node);
}

// Moves on to the nearest child that is left. False when there is none.
IN_LOOP bool walk_pop(Walk *walk) {
    while (walk->top > walk->bottom) {
        Pending next = *--walk->top;
        if ((int64_t)next <= (int64_t)pending_make(walk->limit, UINT32_MAX)) {
            walk->child = (uint32_t)next;
            return true;
        }
    }
    return false;
}

// Likewise, after adding the children of a node.
IN_LOOP bool walk_open(Walk *walk, const TreeNode *node) {
    float entries[TREE_WIDTH];
    uint32_t slots = walk_test(walk, node, entries);
    // None, one or two are usual and cannot be predicted, so they are pushed without a branch.
    uint32_t others = slots & (slots - 1);
    uint32_t one = __builtin_ctz(slots | 1u << (TREE_WIDTH - 1));
    uint32_t two = __builtin_ctz(others | 1u << (TREE_WIDTH - 1));
    two = others ? two : one;
    Pending a = pending_make(entries[one], node->children[one]);
    Pending b = pending_make(entries[two], node->children[two]);
    Pending *first = walk->top;
    first[0] = a < b ? b : a;
    first[1] = a ^ b ^ first[0];
    Pending *top = first + (slots != 0) + (others != 0);
    for (others &= others - 1; others;) {
        uint32_t slot = slot_take(&others);
        Pending pending = pending_make(entries[slot], node->children[slot]);
        Pending *at = top++;
        for (; at > first && at[-1] < pending; at--) {
            at[0] = at[-1];
        }
        *at = pending;
    }
    walk->top = top;
    return walk_pop(walk);
}

double ISA_SYMBOL(search_cast)(const TreeNode *nodes, const TreeCast *cast, TreeCastVisitor *visit,
                               void *context) {
    Pending stack[STACK_SIZE];
    Walk walk;
    walk_start(&walk, cast, stack);
    double reach = cast->reach;
    for (bool walking = true; walking;) {
        if (walk.child & NODE_LEAF) {
            reach = visit(context, walk.child & ~NODE_LEAF, reach);
            walk_limit(&walk, reach);
            walking = walk_pop(&walk);
        } else {
            walking = walk_open(&walk, &nodes[walk.child]);
        }
    }
    return reach;
}

IN_LOOP void walk_prefetch(const Walk *walk, const TreeNode *nodes, const TreeBatch *batch) {
    bool is_leaf = walk->child & NODE_LEAF;
    size_t size = is_leaf ? batch->record_size : sizeof *nodes;
    const char *start = is_leaf ? batch->records : (const void *)nodes;
    start += (walk->child & ~NODE_LEAF) * size;
    // Four even steps from its first byte to its last reach every cache line of a node.
    __builtin_prefetch(start);
    __builtin_prefetch(start + size / 4);
    __builtin_prefetch(start + size / 2);
    __builtin_prefetch(start + size - 1);
}

void ISA_SYMBOL(search_batch)(const TreeNode *nodes, const TreeBatch *batch) {
    Pending stacks[WALKS_AT_ONCE][STACK_SIZE + STACK_STAGGER];
    Walk walks[WALKS_AT_ONCE];
    uint32_t casts[WALKS_AT_ONCE];
    uint32_t active = 0, started = 0;
    for (; active < WALKS_AT_ONCE && started < batch->count; active++, started++) {
        casts[active] = started;
        walk_start(&walks[active], &batch->casts[started], stacks[active]);
    }
    for (uint32_t turn = 0; active > 0; turn = turn + 1 < active ? turn + 1 : 0) {
        Walk *walk = &walks[turn];
        bool walking;
        if (walk->child & NODE_LEAF) {
            double *reach = &batch->casts[casts[turn]].reach;
            *reach = batch->visit(batch->context, casts[turn], walk->child & ~NODE_LEAF);
            walk_limit(walk, *reach);
            walking = walk_pop(walk);
        } else {
            walking = walk_open(walk, &nodes[walk->child]);
        }
        if (walking) {
            walk_prefetch(walk, nodes, batch);
        } else if (started < batch->count) {
            casts[turn] = started;
            walk_start(walk, &batch->casts[started++], walk->bottom);
        } else {
            *walk = walks[--active];
            casts[turn] = casts[active];
        }
    }
}
