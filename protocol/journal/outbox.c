// Writes records, leaving a gap in those that hold a world's state until they are taken.
#include "protocol/journal/outbox.h"

#include "protocol/scene/scene.h"

#include <string.h>

typedef struct PendingState {
    size_t offset; // in the text, where it belongs
    WorldImage image;
} PendingState;

static JsonWriter begin_record(Outbox *outbox, int kind) {
    JsonWriter json = {.buffer = &outbox->text};
    json_begin_object(&json, NULL);
    json_string(&json, "kind", change_kind_names[kind]);
    return json;
}

static void end_record(JsonWriter *json) {
    json_end_object(json);
    buffer_append(json->buffer, "\n", 1);
}

static void add_state(Outbox *outbox, const WorldImage *image) {
    PendingState state = {.offset = outbox->text.size};
    Fault fault;
    if (!buffer_reserve(&outbox->states, sizeof state) || !world_image_copy(&state.image, image, &fault)) {
        outbox->text.failed = true;
        return;
    }
    buffer_append(&outbox->states, &state, sizeof state);
    outbox->state_bytes += physd_world_memory(image->physics, NULL);
}

// `image` is NULL for an entry that can be repeated without one.
static void add_record(Outbox *outbox, const World *world, const JournalEntry *entry,
                       const WorldImage *image) {
    JsonWriter json = begin_record(outbox, entry->kind);
    json_string(&json, "world", world->name);
    if (entry->kind == JOURNAL_EDIT) {
        json_string(&json, "tool", entry->name);
        json_raw(&json, "arguments", entry->arguments, entry->arguments_size);
    } else if (entry->name) {
        json_string(&json, "name", entry->name);
    }
    if (entry->kind == JOURNAL_MODE || entry->kind == JOURNAL_RESET) {
        json_string(&json, "mode", world_mode_names[world->mode]);
        json_double(&json, "time_scale", world->time_scale);
    }
    if (entry->kind == JOURNAL_RESET) {
        json_uint(&json, "epoch", world->epoch);
    }
    if (image) {
        add_state(outbox, image);
    }
    if (entry->more) {
        json_bool(&json, "more", true);
    }
    json_uint(&json, "tick", entry->tick);
    json_hash(&json, "hash", entry->hash);
    end_record(&json);
}

void outbox_add_entry(Outbox *outbox, const World *world, const JournalEntry *entry) {
    add_record(outbox, world, entry, entry->kind == JOURNAL_RESET ? &world->image : NULL);
}

static void add_preface(Outbox *outbox, int kind, Preface preface) {
    JsonWriter json = begin_record(outbox, kind);
    json_uint(&json, "format", JOURNAL_FORMAT);
    json_uint(&json, "revision", preface.revision);
    json_uint(&json, "generation", preface.generation);
    if (preface.position > 0) {
        json_uint(&json, "position", preface.position);
    }
    end_record(&json);
}

void outbox_add_preface(Outbox *outbox, Preface preface) {
    add_preface(outbox, CHANGE_JOURNAL, preface);
}

static void add_image(Outbox *outbox, const World *world, JournalEntry entry, const WorldImage *image) {
    entry.tick = physd_world_tick(image->physics);
    entry.hash = physd_world_hash(image->physics);
    add_record(outbox, world, &entry, image);
}

bool outbox_add_checkpoint(Outbox *outbox, const Host *host, Preface preface, Fault *fault) {
    add_preface(outbox, CHANGE_CHECKPOINT, preface);
    for (uint32_t i = 0; i < host_world_count(host); i++) {
        const World *world = host_world_at(host, i);
        if (!world_check_whole(world, fault)) {
            return false;
        }
        add_image(outbox, world, (JournalEntry){.kind = JOURNAL_RESET, .name = "checkpoint"}, &world->image);
        for (uint32_t j = 0; j < world->snapshots.count; j++) {
            const Snapshot *snapshot = &world->snapshots.items[j];
            add_image(outbox, world, (JournalEntry){.kind = JOURNAL_SNAPSHOT, .name = snapshot->name},
                      &snapshot->image);
        }
    }
    JsonWriter json = begin_record(outbox, CHANGE_END);
    end_record(&json);
    return !outbox_has_failed(outbox) || fault_no_memory(fault);
}

static PendingState *next_state(const Outbox *outbox) {
    return outbox->states_taken < outbox->states.size
               ? (PendingState *)(outbox->states.data + outbox->states_taken)
               : NULL;
}

static void discard_state(Outbox *outbox) {
    world_image_free(&next_state(outbox)->image);
    outbox->states_taken += sizeof(PendingState);
}

static void take_text(Outbox *outbox, size_t end, Buffer *output) {
    buffer_append(output, outbox->text.data + outbox->text_taken, end - outbox->text_taken);
    outbox->text_taken = end;
}

void outbox_take(Outbox *outbox, Buffer *output) {
    const Buffer *text = &outbox->text;
    const char *line_end = memchr(text->data + outbox->text_taken, '\n', text->size - outbox->text_taken);
    size_t end = (size_t)(line_end - text->data);
    const PendingState *state = next_state(outbox);
    if (state && state->offset < end) {
        take_text(outbox, state->offset, output);
        JsonWriter json = {output, .after_value = true};
        scene_write(&json, "scene", &state->image, SCENE_EXACT);
        if (state->image.start) {
            scene_write(&json, "start", &(WorldImage){.physics = state->image.start}, SCENE_EXACT);
        }
        discard_state(outbox);
    }
    take_text(outbox, end, output);
    outbox->text_taken++;
}

bool outbox_is_empty(const Outbox *outbox) {
    return outbox->text_taken == outbox->text.size;
}

size_t outbox_bytes(const Outbox *outbox) {
    return outbox->text.size + outbox->state_bytes;
}

bool outbox_has_failed(const Outbox *outbox) {
    return outbox->text.failed;
}

void outbox_free(Outbox *outbox) {
    while (next_state(outbox)) {
        discard_state(outbox);
    }
    buffer_free(&outbox->text);
    buffer_free(&outbox->states);
    *outbox = (Outbox){0};
}
