// Graph colouring. A contact keeps its colour for life and new ones are coloured in the order of their
// bodies, so the order of solving depends on nothing outside the island, nor on where anything is stored.
#include "physics/solver/solver.h"

static void color_hold(Member *members, const Link *link, uint8_t color) {
    for (int end = 0; end < 2; end++) {
        if (link->ends[end] != NONE) {
            members[link->ends[end]].colors |= 1ull << color;
        }
    }
}

uint8_t color_claim(Member *members, const Link *link) {
    uint64_t available = ~(1ull << OVERFLOW_COLOR);
    int dynamic_ends = 0;
    for (int end = 0; end < 2; end++) {
        if (link_end_is_dynamic(members, link, end)) {
            available &= ~members[link->ends[end]].colors;
            dynamic_ends++;
        }
    }
    if (available == 0) {
        return OVERFLOW_COLOR;
    }
    // What is solved last holds best, and nothing should be pushed through the ground.
    uint8_t color =
        (uint8_t)(dynamic_ends == 2 ? __builtin_ctzll(available) : 63 - __builtin_clzll(available));
    color_hold(members, link, color);
    return color;
}

void colors_release(Member *members, const Link *links, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        for (int end = 0; end < 2; end++) {
            if (links[i].ends[end] != NONE) {
                members[links[i].ends[end]].colors = 0;
            }
        }
    }
}

static int compare_keyed(const void *left, const void *right) {
    const Keyed *a = left;
    const Keyed *b = right;
    return a->key != b->key ? compare_numbers(a->key, b->key) : compare_numbers(a->ordinal, b->ordinal);
}

// Lists the links that need a colour. Links follow the awake pairs, and each pair's contacts in order.
static void list_colorless(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    scratch->keyed.count = 0;
    for (uint32_t i = 0; i < scratch->contact_links.count; i++) {
        const Link *link = &scratch->contact_links.items[i];
        if (link->color < OVERFLOW_COLOR) {
            color_hold(scratch->members.items, link, link->color);
            continue;
        }
        const Pair *pair = world_pair(world, world_contact(world, link->index)->pair);
        uint64_t key = (uint64_t)pair->bodies[0] << 32 | pair->bodies[1];
        *array_push(world, scratch->keyed) = (Keyed){.key = key, .ordinal = i, .index = i};
    }
    array_sort(scratch->keyed, compare_keyed);
}

// Those that overflow are solved in the order of the list, so they move to its end, sorted.
static void order_overflow(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    Link *links = scratch->contact_links.items;
    Link *ordered = array_resize(world, scratch->grouped_contact_links, scratch->contact_links.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < scratch->contact_links.count; i++) {
        if (links[i].color != OVERFLOW_COLOR) {
            ordered[count++] = links[i];
        }
    }
    for (uint32_t i = 0; i < scratch->keyed.count; i++) {
        if (links[scratch->keyed.items[i].index].color == OVERFLOW_COLOR) {
            ordered[count++] = links[scratch->keyed.items[i].index];
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        links[i] = ordered[i];
    }
}

void contacts_color(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    list_colorless(world);
    bool overflowed = false;
    for (uint32_t i = 0; i < scratch->keyed.count; i++) {
        Link *link = &scratch->contact_links.items[scratch->keyed.items[i].index];
        link->color = color_claim(scratch->members.items, link);
        world_contact(world, link->index)->color = link->color;
        overflowed |= link->color == OVERFLOW_COLOR;
    }
    if (overflowed) {
        order_overflow(world);
    }
}
