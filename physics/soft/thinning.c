// Holding the contacts between soft skins to a number in proportion to their points. In a heap of shreds, or
// a fast crash, every point is within a tick's reach of many faces.
#include "physics/soft/tick.h"
#include "physics/soft/topology.h"
#include "physics/world/hash.h"

#include <string.h>

// A body keeps this many for each point of its skin. A sheet pressed between two others needs about half.
#define CONTACTS_PER_POINT 6

static uint32_t contacts_allowed(const Soft *soft) {
    return CONTACTS_PER_POINT *
           (soft_shows_carried(soft) ? soft->carried_vertices.count : soft->particles.count);
}

// Lower for a contact that would end the tick deeper. Ties fall evenly, whatever order the meetings are in.
static uint64_t contact_rank(const PhysdWorld *world, const SoftMeeting *meeting, uint32_t index) {
    const SoftContact *contact = &world->scratch.soft.contacts.items[meeting->contacts.first + index];
    float separation = contact->separation;
    for (uint32_t i = 0; i < contact->count; i++) {
        const Soft *soft = world_soft(world, i < contact->own ? meeting->body : meeting->other);
        float speed = vec3_dot(soft->particles.items[contact->particles[i]].velocity, contact->normal);
        separation += contact->weights[i] * speed * world_tick_seconds(world);
    }
    uint32_t bits;
    memcpy(&bits, &separation, sizeof bits);
    uint64_t rising = bits >> 31 ? ~bits : bits | 1U << 31;
    uint32_t names[] = {meeting->other, index};
    return rising << 32 | (uint32_t)hash_bytes(names, sizeof names, 0);
}

// Keeps those that rank under the limit. The pair has been told that it meets, so its first in rank stays.
static void meeting_thin(PhysdWorld *world, SoftMeeting *meeting, uint64_t limit) {
    SoftContact *contacts = world->scratch.soft.contacts.items + meeting->contacts.first;
    uint32_t kept = 0, best = 0;
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 0; i < meeting->contacts.count; i++) {
        uint64_t rank = contact_rank(world, meeting, i);
        if (rank < limit) {
            contacts[kept++] = contacts[i];
        } else if (rank < least) {
            least = rank;
            best = i;
        }
    }
    if (kept == 0) {
        contacts[kept++] = contacts[best];
    }
    meeting->contacts.count = kept;
}

// `entries` list all of one body's meetings with soft skins.
static void body_thin(PhysdWorld *world, const SoftEntry *entries, uint32_t count) {
    SoftScratch *scratch = &world->scratch.soft;
    uint32_t allowed = contacts_allowed(world_soft(world, (uint32_t)entries->key));
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += scratch->meetings.items[entries[i].item].contacts.count;
    }
    if (total <= allowed) {
        return;
    }
    uint64_t *rank = array_resize(world, scratch->keys, total);
    for (uint32_t i = 0; i < count; i++) {
        const SoftMeeting *meeting = &scratch->meetings.items[entries[i].item];
        for (uint32_t k = 0; k < meeting->contacts.count; k++) {
            *rank++ = contact_rank(world, meeting, k);
        }
    }
    array_sort(scratch->keys, compare_keys);
    for (uint32_t i = 0; i < count; i++) {
        meeting_thin(world, &scratch->meetings.items[entries[i].item], scratch->keys.items[allowed]);
    }
}

void meetings_thin(PhysdWorld *world) {
    SoftScratch *scratch = &world->scratch.soft;
    SoftShaping *shaping = &scratch->shaping;
    shaping->entries.count = 0;
    for (uint32_t i = 0; i < scratch->meetings.count; i++) {
        if (world_soft(world, scratch->meetings.items[i].other) != NULL) {
            *array_push(world, shaping->entries) =
                (SoftEntry){.key = scratch->meetings.items[i].body, .item = i};
        }
    }
    array_sort(shaping->entries, compare_entries);
    const SoftEntry *entries = shaping->entries.items;
    for (uint32_t first = 0, end = 1; first < shaping->entries.count; end++) {
        if (end == shaping->entries.count || entries[end].key != entries[first].key) {
            body_thin(world, entries + first, end - first);
            first = end;
        }
    }
}
