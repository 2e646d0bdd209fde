// An event keeps copies of its names, because its bodies may be gone by the time it is delivered.
#include "physics/world/events.h"

#include <string.h>

const char *physd_event_name(PhysdEventType type) {
    static const char *const names[PHYSD_EVENT_TYPE_COUNT] = {
        [PHYSD_EVENT_WAKE] = "wake",
        [PHYSD_EVENT_TRIGGER_EXIT] = "trigger_exit",
        [PHYSD_EVENT_TOUCH_END] = "touch_end",
        [PHYSD_EVENT_TRIGGER_ENTER] = "trigger_enter",
        [PHYSD_EVENT_TOUCH_BEGIN] = "touch_begin",
        [PHYSD_EVENT_JOINT_BREAK] = "joint_break",
        [PHYSD_EVENT_TEAR] = "tear",
        [PHYSD_EVENT_DENT] = "dent",
        [PHYSD_EVENT_FRACTURE] = "fracture",
        [PHYSD_EVENT_NON_FINITE] = "non_finite",
        [PHYSD_EVENT_SLEEP] = "sleep",
    };
    return names[type];
}

void physd_world_listen(PhysdWorld *world, PhysdListener *listener, void *context) {
    world->listener = listener;
    world->listener_context = context;
}

static uint32_t keep_name(PhysdWorld *world, const Names *names, uint32_t number) {
    if (number == NONE) {
        return NONE;
    }
    const char *name = names_get(names, number);
    size_t size = strlen(name) + 1;
    uint32_t start = world->scratch.event_text.count;
    memcpy(array_resize(world, world->scratch.event_text, start + size) + start, name, size);
    return start;
}

PhysdEvent *event_raise(PhysdWorld *world, PhysdEventType type, uint32_t a, uint32_t b) {
    if (world->listener == NULL) {
        return NULL;
    }
    PendingEvent *pending = array_push(world, world->scratch.events);
    *pending = (PendingEvent){.key = (uint64_t)type << 56 | (uint64_t)a << 32 | b,
                              .names = {NONE, NONE, NONE, NONE, NONE},
                              .event.type = type};
    pending->names[0] = keep_name(world, &world->state.body_names, a);
    pending->names[1] = keep_name(world, &world->state.body_names, b);
    return &pending->event;
}

PhysdEvent *event_raise_for_joint(PhysdWorld *world, PhysdEventType type, uint32_t joint, uint32_t a,
                                  uint32_t b) {
    PhysdEvent *event = event_raise(world, type, a, b);
    if (event != NULL) {
        PendingEvent *pending = &world->scratch.events.items[world->scratch.events.count - 1];
        pending->key = (uint64_t)type << 56 | (uint64_t)a << 32 | joint;
        pending->names[2] = keep_name(world, &world->state.joint_names, joint);
    }
    return event;
}

void event_name_fragments(PhysdWorld *world, const PhysdBodyId fragments[2]) {
    PendingEvent *pending = &world->scratch.events.items[world->scratch.events.count - 1];
    pending->names[3] = keep_name(world, &world->state.body_names, fragments[0].index);
    pending->names[4] = keep_name(world, &world->state.body_names, fragments[1].index);
}

static const char *kept_name(const Scratch *scratch, uint32_t start) {
    return start != NONE ? scratch->event_text.items + start : NULL;
}

void events_deliver(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    array_sort(scratch->events, compare_keys);
    for (uint32_t i = 0; i < scratch->events.count; i++) {
        PendingEvent *pending = &scratch->events.items[i];
        pending->event.tick = world->state.tick;
        pending->event.a = kept_name(scratch, pending->names[0]);
        pending->event.b = kept_name(scratch, pending->names[1]);
        pending->event.joint = kept_name(scratch, pending->names[2]);
        pending->event.damage.fragments[0] = kept_name(scratch, pending->names[3]);
        pending->event.damage.fragments[1] = kept_name(scratch, pending->names[4]);
        world->listener(world->listener_context, &pending->event);
    }
    scratch->events.count = scratch->event_text.count = 0;
}
