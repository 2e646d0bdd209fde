// Finding the bodies that have changed.
#include "protocol/observe/tracker.h"

#include "physd/world.h"
#include "protocol/base/names.h"
#include "protocol/scene/lookup.h"

#include <stdlib.h>
#include <string.h>

typedef struct Slot {
    TrackedBody *body;   // NULL for one that is passed over
    uint32_t generation; // 0 for no body
    bool suspect;
} Slot;

static uint32_t slot_count(const Tracker *tracker) {
    return (uint32_t)(tracker->slots.size / sizeof(Slot));
}

static Slot *slot_at(const Tracker *tracker, uint32_t index) {
    return (Slot *)tracker->slots.data + index;
}

static Slot *slot_need(Tracker *tracker, uint32_t index) {
    return buffer_grow(&tracker->slots, ((size_t)index + 1) * sizeof(Slot)) ? slot_at(tracker, index) : NULL;
}

void tracker_forget(Tracker *tracker) {
    for (uint32_t i = 0; i < slot_count(tracker); i++) {
        free(slot_at(tracker, i)->body);
    }
    buffer_free(&tracker->removed);
    buffer_free(&tracker->changed);
    buffer_free(&tracker->slots);
    buffer_free(&tracker->suspects);
    *tracker = (Tracker){.match = tracker->match, .movers_only = tracker->movers_only};
}

void tracker_note_edit(Tracker *tracker) {
    tracker->current = false;
}

void tracker_note_tick(Tracker *tracker, const PhysdWorld *physics) {
    uint32_t count = physd_world_awake_count(physics);
    for (uint32_t i = 0; i < count && tracker->current; i++) {
        PhysdBodyId id = physd_world_awake_body(physics, i);
        Slot *slot = id.index < slot_count(tracker) ? slot_at(tracker, id.index) : NULL;
        if (!slot || slot->generation != id.generation) {
            tracker->current = false; // the tick itself made a body, as a fracture does
        } else if (slot->body && !slot->suspect) {
            slot->suspect = true;
            buffer_append(&tracker->suspects, &id.index, sizeof id.index);
        }
    }
    tracker->current &= physd_world_body_count(physics) == tracker->known && !tracker->suspects.failed;
}

static bool has_motion(const PhysdBodyDef *def, const BodyMotion *motion) {
    PhysdPoint p = motion->position;
    PhysdQuat q = motion->rotation;
    return def->position.x == p.x && def->position.y == p.y && def->position.z == p.z &&
           def->rotation.x == q.x && def->rotation.y == q.y && def->rotation.z == q.z &&
           def->rotation.w == q.w && vectors_are_equal(def->velocity, motion->velocity) &&
           vectors_are_equal(def->angular_velocity, motion->angular_velocity) &&
           def->sleeping == motion->sleeping && (def->sleeping || !def->soft); // its particles may move alone
}

static void report_motion(Tracker *tracker, TrackedBody *body, const PhysdBodyDef *def) {
    body->motion =
        (BodyMotion){def->position, def->rotation, def->velocity, def->angular_velocity, def->sleeping};
    buffer_append(&tracker->changed, (const void *)&body, sizeof(TrackedBody *));
}

static void untrack(Tracker *tracker, Slot *slot) {
    if (slot->body) {
        size_t name_size = strlen(slot->body->name) + 1;
        buffer_append(&tracker->removed, slot->body->name, name_size);
        tracker->tracked--;
        tracker->tracked_bytes -= sizeof(TrackedBody) + name_size;
        free(slot->body);
        slot->body = NULL;
    }
}

static void track(Tracker *tracker, Slot *slot, const PhysdBodyDef *def) {
    size_t name_size = strlen(def->name) + 1;
    slot->body = malloc(sizeof(TrackedBody) + name_size);
    if (!slot->body) {
        tracker->changed.failed = true;
        return;
    }
    memcpy(slot->body->name, def->name, name_size);
    tracker->tracked++;
    tracker->tracked_bytes += sizeof(TrackedBody) + name_size;
    report_motion(tracker, slot->body, def);
}

static void look_at(Tracker *tracker, Slot *slot, const PhysdWorld *physics, PhysdBodyId id) {
    PhysdBodyDef def = physd_body_get(physics, id);
    bool kind_wanted = !tracker->movers_only || def.type == PHYSD_DYNAMIC || def.type == PHYSD_KINEMATIC;
    if (slot->body && kind_wanted && strcmp(slot->body->name, def.name) == 0) {
        if (!has_motion(&def, &slot->body->motion)) {
            report_motion(tracker, slot->body, &def);
        }
        return;
    }
    untrack(tracker, slot);
    if (kind_wanted && name_matches(tracker->match, def.name)) {
        track(tracker, slot, &def);
    }
}

static void look_at_all(Tracker *tracker, const PhysdWorld *physics) {
    for (uint32_t i = 0; i < slot_count(tracker); i++) {
        Slot *slot = slot_at(tracker, i);
        slot->suspect = false;
        if (slot->generation && !physd_body_exists(physics, (PhysdBodyId){i, slot->generation})) {
            untrack(tracker, slot);
            slot->generation = 0;
        }
    }
    FOR_EACH_BODY(physics, id) {
        Slot *slot = slot_need(tracker, id.index);
        if (!slot) {
            return;
        }
        slot->generation = id.generation;
        look_at(tracker, slot, physics, id);
    }
    tracker->known = physd_world_body_count(physics);
}

static int compare_indices(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

// In the world's own order, so that equal worlds give equal findings. False if one of them has gone.
static bool look_at_suspects(Tracker *tracker, const PhysdWorld *physics) {
    uint32_t *indices = (uint32_t *)tracker->suspects.data;
    size_t count = tracker->suspects.size / sizeof *indices;
    for (size_t i = 0; i < count; i++) {
        if (!physd_body_exists(physics,
                               (PhysdBodyId){indices[i], slot_at(tracker, indices[i])->generation})) {
            return false;
        }
    }
    if (count > 1) {
        qsort(indices, count, sizeof *indices, compare_indices);
    }
    for (size_t i = 0; i < count; i++) {
        Slot *slot = slot_at(tracker, indices[i]);
        slot->suspect = false;
        look_at(tracker, slot, physics, (PhysdBodyId){indices[i], slot->generation});
    }
    return true;
}

bool tracker_update(Tracker *tracker, const PhysdWorld *physics) {
    buffer_truncate(&tracker->removed, 0);
    buffer_truncate(&tracker->changed, 0);
    if (!tracker->current || !look_at_suspects(tracker, physics)) {
        look_at_all(tracker, physics);
    }
    if (tracker->slots.failed || tracker->removed.failed || tracker->changed.failed) {
        tracker_forget(tracker);
        return false;
    }
    // What is awake now may be asleep after the next tick, and then in no list.
    buffer_truncate(&tracker->suspects, 0);
    tracker->current = true;
    tracker_note_tick(tracker, physics);
    return true;
}

size_t tracker_bytes(const Tracker *tracker) {
    return tracker->tracked_bytes + tracker->slots.capacity + tracker->suspects.capacity +
           tracker->changed.capacity + tracker->removed.capacity;
}

size_t tracker_changed_count(const Tracker *tracker) {
    return tracker->changed.size / sizeof(TrackedBody *);
}

const TrackedBody *tracker_changed(const Tracker *tracker, size_t position) {
    return ((const TrackedBody *const *)tracker->changed.data)[position];
}

const char *tracker_next_removed(const Tracker *tracker, const char *name) {
    size_t offset = name ? (size_t)(name - tracker->removed.data) + strlen(name) + 1 : 0;
    return offset < tracker->removed.size ? tracker->removed.data + offset : NULL;
}

void tracker_write_removed(JsonWriter *json, const Tracker *tracker) {
    json_begin_array(json, "removed");
    for (const char *name = NULL; (name = tracker_next_removed(tracker, name));) {
        json_string(json, NULL, name);
    }
    json_end_array(json);
}
