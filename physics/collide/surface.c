// Contact with a mesh or a heightfield: visits the triangles in order, and gathers their contacts by normal.
#include "physics/collide/patch.h"
#include "physics/collide/triangle.h"

#include <string.h>

// Normals within this cosine, a quarter of a degree, share a manifold. With more, the shared normal
// flickers between them on curved ground, which drags on a sliding body.
#define ALIKE_COSINE 0.99999f

// Of the shape's size: how far from a plane a triangle's top may be and still be flush with it.
#define FLUSH_HEIGHT 1e-4

// More than the relative error of the few float operations behind a distance.
#define FLOAT_ROUNDING 2e-6f

#define LISTED_TRIANGLES 128    // up to this many are sorted in a list
#define WINDOW_TRIANGLES 262144 // more are marked in a bitmap, a window of indices at a time
#define BATCH_CONTACTS 64

// Contacts wait in a batch, where they are compared, and then join the groups.
typedef struct Gathering {
    Visitor visitor;
    TriangleContact batch[BATCH_CONTACTS];
    Patch groups[MAX_MANIFOLDS];
    float group_depths[MAX_MANIFOLDS];
    uint32_t batch_count, group_count;
} Gathering;

// Whether a triangle reaches just up to the plane of another's contact.
static bool contact_is_flush(const TriangleContact *contact, const TriangleContact *under, double tolerance) {
    const Manifold *plane = &under->manifold;
    Point normal = point_from(plane->normal);
    double level = point_dot(normal, point_from(plane->points[0])) - plane->separations[0];
    double top = -INFINITY;
    for (int i = 0; i < 3; i++) {
        top = double_max(point_dot(normal, contact->corners[i]), top);
    }
    return fabs(top - level) <= tolerance;
}

// A triangle that only reaches up to the plane that the shape slides on cannot be struck, though its edge or
// corner is ahead: the next stretch of a ridge, or the side of a tile. Two faces of one ridge are each flush
// with the other, so there the one that hides must be the nearer.
static bool contact_hides(const TriangleContact *under, const TriangleContact *contact, const Convex *shape) {
    float resting = (float)RESTING_DEPTH * shape->shape->inner_radius;
    if (under->deepest >= float_max(contact->deepest, resting) ||
        contact->deepest < float_min(under->deepest, 0.0f) - resting ||
        (under->part != TRIANGLE_FACE && contact->part != TRIANGLE_CORNER) ||
        vec3_dot(under->manifold.normal, contact->manifold.normal) > ALIKE_COSINE) {
        return false;
    }
    double tolerance = FLUSH_HEIGHT * shape->size;
    bool further = contact->deepest > float_max(under->deepest, 0.0f);
    return contact_is_flush(contact, under, tolerance) &&
           (further || !contact_is_flush(under, contact, tolerance));
}

// The group that faces most like the contact, or a new one if none is alike and there is room.
static uint32_t gathering_group(Gathering *gathering, const TriangleContact *contact) {
    uint32_t best = 0;
    float best_cosine = -INFINITY;
    for (uint32_t i = 0; i < gathering->group_count; i++) {
        float cosine = vec3_dot(gathering->groups[i].normal, contact->manifold.normal);
        best = cosine > best_cosine ? i : best;
        best_cosine = float_max(cosine, best_cosine);
    }
    if (best_cosine > ALIKE_COSINE || gathering->group_count == MAX_MANIFOLDS) {
        return best;
    }
    patch_start(&gathering->groups[gathering->group_count], contact->manifold.normal,
                (float)gathering->visitor.shape.size);
    gathering->group_depths[gathering->group_count] = contact->deepest;
    return gathering->group_count++;
}

// A sphere's or capsule's points follow the normal, or they would push it round.
static Vec3 point_for_normal(const Gathering *gathering, Vec3 point, Vec3 old_normal, Vec3 normal) {
    return vec3_add_scaled(point, vec3_sub(old_normal, normal), (float)gathering->visitor.shape.radius);
}

static void gathering_add(Gathering *gathering, const TriangleContact *contact) {
    const Manifold *manifold = &contact->manifold;
    uint32_t index = gathering_group(gathering, contact);
    Patch *group = &gathering->groups[index];
    if (contact->deepest < gathering->group_depths[index]) { // a group has its deepest contact's normal
        for (uint32_t i = 0; i < group->count; i++) {
            group->points[i] = point_for_normal(gathering, group->points[i], group->normal, manifold->normal);
        }
        group->normal = manifold->normal;
        gathering->group_depths[index] = contact->deepest;
    }
    for (uint32_t i = 0; i < manifold->count; i++) {
        patch_add(group, point_for_normal(gathering, manifold->points[i], manifold->normal, group->normal),
                  manifold->separations[i]);
    }
}

// Deepest first, so that those get the groups.
static void gathering_flush(Gathering *gathering) {
    const TriangleContact *sorted[BATCH_CONTACTS];
    uint32_t count = gathering->batch_count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = i;
        for (; place > 0 && sorted[place - 1]->deepest > gathering->batch[i].deepest; place--) {
            sorted[place] = sorted[place - 1];
        }
        sorted[place] = &gathering->batch[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        bool hidden = false;
        for (uint32_t j = 0; j < count && !hidden; j++) {
            hidden = contact_hides(sorted[j], sorted[i], &gathering->visitor.shape);
        }
        if (!hidden) {
            gathering_add(gathering, sorted[i]);
        }
    }
    gathering->batch_count = 0;
}

static void gathering_visit(Gathering *gathering, uint32_t triangle) {
    if (triangle_collide(&gathering->visitor, triangle, &gathering->batch[gathering->batch_count]) &&
        ++gathering->batch_count == BATCH_CONTACTS) {
        gathering_flush(gathering);
    }
}

typedef struct List {
    uint32_t triangles[LISTED_TRIANGLES];
    uint32_t count;
    bool overflowed;
} List;

static bool list_insert(void *context, uint32_t triangle) {
    List *list = context;
    if (list->count == LISTED_TRIANGLES) {
        list->overflowed = true;
        return false;
    }
    uint32_t place = list->count++;
    for (; place > 0 && list->triangles[place - 1] > triangle; place--) {
        list->triangles[place] = list->triangles[place - 1];
    }
    list->triangles[place] = triangle;
    return true;
}

typedef struct Window {
    uint64_t marks[WINDOW_TRIANGLES / 64];
    uint32_t first;
    uint32_t next; // the lowest index past the window
} Window;

static bool window_mark(void *context, uint32_t triangle) {
    Window *window = context;
    uint32_t offset = triangle - window->first;
    if (offset < WINDOW_TRIANGLES) {
        window->marks[offset / 64] |= (uint64_t)1 << (offset % 64);
    } else if (triangle > window->first && triangle < window->next) {
        window->next = triangle;
    }
    return true;
}

static void gathering_visit_many(Gathering *gathering, PhysdIsa isa, Bounds bounds) {
    Window window;
    for (window.first = 0; window.first != UINT32_MAX; window.first = window.next) {
        memset(window.marks, 0, sizeof window.marks);
        window.next = UINT32_MAX;
        surface_overlap(gathering->visitor.surface, isa, bounds, window_mark, &window);
        for (uint32_t word = 0; word < WINDOW_TRIANGLES / 64; word++) {
            for (uint64_t bits = window.marks[word]; bits != 0; bits &= bits - 1) {
                gathering_visit(gathering, window.first + 64 * word + (uint32_t)__builtin_ctzll(bits));
            }
        }
    }
}

uint32_t collide_surface(const Shape *a, const Shape *b, const Pose *b_in_a, float margin, PhysdIsa isa,
                         Manifold manifolds[MAX_MANIFOLDS]) {
    Gathering gathering;
    gathering.visitor =
        (Visitor){a->surface,
                  convex_turned(b, b_in_a->rotation),
                  b_in_a->position,
                  margin,
                  b->outer_radius + margin + (a->outer_radius + b->outer_radius) * FLOAT_ROUNDING,
                  surface_is_two_sided(a->surface)};
    gathering.batch_count = gathering.group_count = 0;
    Vec3 half = vec3_add(convex_half_extents(&gathering.visitor.shape), vec3_splat(margin));
    Bounds bounds = bounds_at((Bounds){vec3_negate(half), half}, b_in_a->position);
    if (!gathering.visitor.two_sided) {
        bounds.max.y = float_max(bounds.max.y, a->half.y); // the ground may be overhead
    }

    List list;
    list.count = 0;
    list.overflowed = false;
    surface_overlap(a->surface, isa, bounds, list_insert, &list);
    if (list.overflowed) {
        gathering_visit_many(&gathering, isa, bounds);
    } else {
        for (uint32_t i = 0; i < list.count; i++) {
            gathering_visit(&gathering, list.triangles[i]);
        }
    }
    gathering_flush(&gathering);
    for (uint32_t i = 0; i < gathering.group_count; i++) {
        patch_reduce(&gathering.groups[i], &manifolds[i]);
    }
    return gathering.group_count;
}
