// Pairs of bodies that pass through each other. Each body lists the others, so both know.
#include "physics/base/error.h"
#include "physics/body/edit.h"
#include "physics/contact/filter.h"
#include "physics/contact/pairs.h"
#include "physics/world/hash.h"

#include <stdlib.h>

// Walks both lists in step, so that it costs only the shorter.
bool bodies_ignore(const PhysdWorld *world, uint32_t a, uint32_t b) {
    const Ignored *items = world->state.ignored.items;
    uint32_t of_a = world_body(world, a)->first_ignored;
    uint32_t of_b = world_body(world, b)->first_ignored;
    for (; of_a != NONE && of_b != NONE; of_a = items[of_a].next, of_b = items[of_b].next) {
        if (items[of_a].other == b || items[of_b].other == a) {
            return true;
        }
    }
    return false;
}

static uint64_t relation_hash(const PhysdWorld *world, uint32_t a, uint32_t b) {
    uint64_t either_way =
        name_hash(names_get(&world->state.body_names, a)) + name_hash(names_get(&world->state.body_names, b));
    return hash_bytes(&either_way, sizeof either_way, 0);
}

uint64_t ignored_hash(const PhysdWorld *world, uint32_t body) {
    const Ignored *items = world->state.ignored.items;
    uint64_t sum = 0;
    for (uint32_t entry = world_body(world, body)->first_ignored; entry != NONE; entry = items[entry].next) {
        sum += relation_hash(world, body, items[entry].other);
    }
    return sum;
}

static void list_add(PhysdWorld *world, uint32_t body, uint32_t other) {
    uint32_t entry = array_take(world, world->state.ignored, world->state.spare_ignored);
    world->state.ignored.items[entry] = (Ignored){other, world_body(world, body)->first_ignored};
    world_body(world, body)->first_ignored = entry;
}

void ignored_add(PhysdWorld *world, uint32_t a, uint32_t b) {
    list_add(world, a, b);
    list_add(world, b, a);
    world->state.resting_hash += relation_hash(world, a, b);
}

static void list_unlink(PhysdWorld *world, uint32_t *link) {
    *array_push(world, world->state.spare_ignored) = *link;
    *link = world->state.ignored.items[*link].next;
}

// Ends the relation that `link`, in the body's list, leads to.
static void relation_end(PhysdWorld *world, uint32_t body, uint32_t *link) {
    Ignored *items = world->state.ignored.items;
    uint32_t other = items[*link].other;
    uint32_t *back = &world_body(world, other)->first_ignored;
    while (items[*back].other != body) {
        back = &items[*back].next;
    }
    list_unlink(world, back);
    list_unlink(world, link);
    world->state.resting_hash -= relation_hash(world, body, other);
}

void ignored_clear(PhysdWorld *world, uint32_t body) {
    while (world_body(world, body)->first_ignored != NONE) {
        relation_end(world, body, &world_body(world, body)->first_ignored);
    }
}

typedef struct IgnoreCall {
    PhysdBodyId id;
    const PhysdBodyId *others;
    uint32_t count;
} IgnoreCall;

// Lists the others in the scratch's indices, sorted.
static bool list_wanted(PhysdWorld *world, const IgnoreCall *call, PhysdError *error) {
    uint32_t *wanted = array_resize(world, world->scratch.indices, call->count);
    for (uint32_t i = 0; i < call->count; i++) {
        if (!body_check_id(world, call->others[i], error)) {
            return error_at_item(error, i);
        }
        if (call->others[i].index == call->id.index) {
            error_set(error, PHYSD_INVALID, "ignore",
                      "names \"%s\" itself; a body never collides with itself",
                      physd_body_name(world, call->id));
            return error_at_item(error, i);
        }
        wanted[i] = call->others[i].index;
    }
    array_sort(world->scratch.indices, compare_indices);
    return true;
}

static bool set_ignored(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const IgnoreCall *call = arguments;
    uint32_t body = call->id.index;
    if (!body_check_id(world, call->id, error) || !list_wanted(world, call, error) ||
        !world_check_room(world, 2 * sizeof(Ignored) * call->count, error)) {
        return false;
    }
    world_own_definitions(world);
    const uint32_t *wanted = world->scratch.indices.items;
    for (uint32_t *link = &world_body(world, body)->first_ignored; *link != NONE;) {
        uint32_t other = world->state.ignored.items[*link].other;
        if (call->count > 0 &&
            bsearch(&other, wanted, call->count, sizeof *wanted, compare_indices) != NULL) {
            link = &world->state.ignored.items[*link].next;
        } else {
            relation_end(world, body, link);
            pairs_reconsider(world, body, other);
        }
    }
    for (uint32_t i = 0; i < call->count; i++) {
        if (!bodies_ignore(world, body, wanted[i])) {
            ignored_add(world, body, wanted[i]);
            pairs_reconsider(world, body, wanted[i]);
        }
    }
    return true;
}

bool physd_body_set_ignored(PhysdWorld *world, PhysdBodyId id, const PhysdBodyId *others, uint32_t count,
                            PhysdError *error) {
    return world_change(world, set_ignored, &(IgnoreCall){id, others, count}, error);
}

uint32_t physd_body_ignored(const PhysdWorld *world, PhysdBodyId id, PhysdBodyId *others, uint32_t capacity) {
    const Ignored *items = world->state.ignored.items;
    uint32_t count = 0;
    for (uint32_t entry = world_body(world, id.index)->first_ignored; entry != NONE;
         entry = items[entry].next) {
        if (count++ < capacity) {
            others[count - 1] = world_body_id(world, items[entry].other);
        }
    }
    if (count > 1 && capacity > 1) {
        qsort(others, count < capacity ? count : capacity, sizeof *others, compare_indices);
    }
    return count;
}
