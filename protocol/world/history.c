// Keeping, thinning and replaying a world's history.
#include "protocol/world/history.h"

#include "protocol/host/host_state.h"
#include "protocol/world/world.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    // A keyframe makes the next tick copy whatever it writes. Ticks earn that copying at these rates, which
    // keep it under a tenth of their own cost.
    CREDIT_BYTES_PER_BODY = 5,
    CREDIT_BYTES_PER_TICK = 256,
    MIN_KEYFRAME_TICKS = 64,
    PROMISED_TICKS = 600, // the budget thins keyframes before it gives up any of these
};

typedef struct HistoryEdit {
    uint64_t tick;
    const char *tool;
    char *arguments;
    size_t size;
} HistoryEdit;

static HistoryEdit *edit_at(const History *history, uint64_t serial) {
    return (HistoryEdit *)history->edits.data + (serial - history->first_edit);
}

static uint64_t edit_end(const History *history) {
    return history->first_edit + history->edits.size / sizeof(HistoryEdit);
}

static void free_edits(History *history, uint64_t from, uint64_t to) {
    for (uint64_t serial = from; serial < to; serial++) {
        history->bytes -= sizeof(HistoryEdit) + edit_at(history, serial)->size;
        free(edit_at(history, serial)->arguments);
    }
}

static void measure_keyframe(History *history, uint32_t index) {
    Keyframe *keyframe = &history->keyframes[index];
    history->bytes -= keyframe->bytes;
    bool newest = index + 1 == history->keyframe_count;
    keyframe->bytes = newest ? 0 : physd_world_memory(keyframe->physics, keyframe[1].physics);
    history->bytes += keyframe->bytes;
}

static void drop_keyframe(History *history, uint32_t index) {
    Keyframe *keyframe = &history->keyframes[index];
    history->bytes -= keyframe->bytes;
    physd_world_destroy(keyframe->physics);
    memmove(keyframe, keyframe + 1, (--history->keyframe_count - index) * sizeof *keyframe);
    if (index > 0) {
        measure_keyframe(history, index - 1);
    } else if (history->keyframe_count > 0) {
        free_edits(history, history->first_edit, keyframe->moment.edits);
        buffer_consume(&history->edits, (keyframe->moment.edits - history->first_edit) * sizeof(HistoryEdit));
        history->first_edit = keyframe->moment.edits;
    }
}

void history_clear(History *history) {
    for (uint32_t i = 0; i < history->keyframe_count; i++) {
        physd_world_destroy(history->keyframes[i].physics);
    }
    free_edits(history, history->first_edit, edit_end(history));
    buffer_free(&history->edits);
    history->keyframe_count = 0;
    history->first_edit = history->bytes = history->credit = 0;
}

// The inner keyframe whose loss leaves the shortest gap to replay.
static uint32_t least_needed_keyframe(const History *history) {
    const Keyframe *frames = history->keyframes;
    uint32_t best = 1;
    for (uint32_t i = 2; i + 1 < history->keyframe_count; i++) {
        uint64_t gap = frames[i + 1].moment.tick - frames[i - 1].moment.tick;
        best = gap < frames[best + 1].moment.tick - frames[best - 1].moment.tick ? i : best;
    }
    return best;
}

static void evict(World *world, uint64_t now) {
    History *history = &world->history;
    size_t budget = world_history_budget(world);
    while (history->keyframe_count > 0 &&
           (history->bytes > budget || history->keyframe_count == HISTORY_MAX_KEYFRAMES)) {
        if (history->keyframe_count == 1) {
            history_clear(history);
        } else if (history->keyframe_count == 2 ||
                   history->keyframes[1].moment.tick + PROMISED_TICKS <= now) {
            drop_keyframe(history, 0);
        } else {
            drop_keyframe(history, least_needed_keyframe(history));
        }
    }
}

static void add_keyframe(World *world, const PhysdWorld *physics) {
    History *history = &world->history;
    PhysdWorld *copy = world->host->config.limits.history_bytes > 0 ? physd_world_copy(physics) : NULL;
    if (!copy) {
        return;
    }
    history->timeline += history->keyframe_count == 0;
    Moment moment = {history->timeline, physd_world_tick(copy), edit_end(history)};
    history->keyframes[history->keyframe_count++] = (Keyframe){copy, moment, 0};
    history->credit = 0;
    if (history->keyframe_count > 1) {
        measure_keyframe(history, history->keyframe_count - 2);
    }
    evict(world, moment.tick);
}

static bool keep_edit(History *history, const JournalEntry *entry) {
    char *arguments = malloc(entry->arguments_size);
    HistoryEdit edit = {entry->tick, entry->name, arguments, entry->arguments_size};
    buffer_append(&history->edits, &edit, arguments ? sizeof edit : 0);
    if (!arguments || history->edits.failed) {
        free(arguments);
        return false;
    }
    memcpy(arguments, entry->arguments, edit.size);
    history->bytes += sizeof edit + edit.size;
    return true;
}

static void note_edit(World *world, const JournalEntry *entry) {
    History *history = &world->history;
    if (!keep_edit(history, entry)) {
        history_clear(history);
        return;
    }
    history->credit += CREDIT_BYTES_PER_BODY * entry->arguments_size;
    evict(world, entry->tick);
}

static bool keyframe_is_due(const World *world, uint64_t tick) {
    const History *history = &world->history;
    if (history->keyframe_count == 0) {
        return true;
    }
    const Keyframe *last = &history->keyframes[history->keyframe_count - 1];
    uint64_t age = tick - last->moment.tick;
    return age > 0 && age % MIN_KEYFRAME_TICKS == 0 &&
           history->credit >= physd_world_memory(last->physics, world->physics);
}

void history_note(World *world, const JournalEntry *entry) {
    History *history = &world->history;
    if (entry->kind == JOURNAL_EDIT && history->keyframe_count > 0) {
        note_edit(world, entry);
    } else if (entry->kind == JOURNAL_TICK) {
        history->credit +=
            CREDIT_BYTES_PER_TICK + (uint64_t)CREDIT_BYTES_PER_BODY * physd_world_awake_count(world->physics);
        if (!entry->more && keyframe_is_due(world, entry->tick)) {
            add_keyframe(world, world->physics);
        }
    } else if (history->keyframe_count == 0 && world->image.start) {
        // The history begins where edit mode ends, or where the state was replaced.
        if (entry->kind == JOURNAL_RESET) {
            add_keyframe(world, world->physics);
        } else if (entry->kind == JOURNAL_MODE && world->left_edit_mode) {
            add_keyframe(world, world->image.start);
        }
    }
}

Moment history_now(const World *world) {
    const History *history = &world->history;
    return (Moment){history->keyframe_count ? history->timeline : 0, physd_world_tick(world->physics),
                    edit_end(history)};
}

static bool is_after(Moment a, Moment b) {
    return a.tick > b.tick || a.edits > b.edits;
}

void history_cut(World *world, Moment moment) {
    History *history = &world->history;
    if (history->keyframe_count == 0 || moment.timeline != history->timeline ||
        is_after(history->keyframes[0].moment, moment)) {
        history_clear(history);
        return;
    }
    while (is_after(history->keyframes[history->keyframe_count - 1].moment, moment)) {
        drop_keyframe(history, history->keyframe_count - 1);
    }
    free_edits(history, moment.edits, edit_end(history));
    buffer_truncate(&history->edits, (moment.edits - history->first_edit) * sizeof(HistoryEdit));
    for (uint32_t i = 0; i < world->snapshots.count; i++) {
        Moment *kept = &world->snapshots.items[i].moment;
        kept->timeline = is_after(*kept, moment) ? 0 : kept->timeline;
    }
}

uint64_t history_first_tick(const History *history) {
    return history->keyframes[0].moment.tick;
}

bool history_edit(const History *history, uint64_t serial, JournalEntry *entry) {
    if (serial == edit_end(history)) {
        return false;
    }
    const HistoryEdit *edit = edit_at(history, serial);
    *entry = (JournalEntry){JOURNAL_EDIT, edit->tool, edit->arguments, edit->size, .tick = edit->tick};
    return true;
}

bool history_copy_edits(History *copy, const History *history, uint64_t serial) {
    copy->first_edit = serial;
    for (JournalEntry entry; history_edit(history, serial, &entry); serial++) {
        if (!keep_edit(copy, &entry)) {
            return false;
        }
    }
    return true;
}

bool rewind_begin(Rewind *rewind, World *world, uint64_t tick, Fault *fault) {
    const History *history = &world->history;
    uint64_t now = physd_world_tick(world->physics);
    if (history->keyframe_count == 0) {
        return fault_set(fault, FAULT_NOT_FOUND, "tick", "no tick is retained: %s",
                         world->mode == WORLD_EDIT ? "the world has not run since it was loaded or stopped"
                                                   : "the history's memory limit holds none");
    }
    if (tick < history_first_tick(history) || tick > now) {
        return fault_set(fault, FAULT_NOT_FOUND, "tick",
                         "must be a retained tick, from %" PRIu64 " to %" PRIu64 ", got %" PRIu64,
                         history_first_tick(history), now, tick);
    }
    const Keyframe *keyframe = &history->keyframes[history->keyframe_count - 1];
    while (keyframe->moment.tick > tick) {
        keyframe--;
    }
    WorldImage image = world->image;
    image.physics = keyframe->physics;
    *rewind = (Rewind){world_branch(world, &image, WORLD_SCRATCH, fault), history, keyframe->moment, tick};
    if (rewind->scratch) {
        // What fitted once must fit again, whatever snapshots have been taken since.
        physd_world_set_memory_budget(rewind->scratch->physics, world->host->config.limits.world_bytes);
    }
    return rewind->scratch != NULL;
}

bool rewind_is_done(const Rewind *rewind) {
    return rewind->moment.tick == rewind->target;
}

bool rewind_step(Rewind *rewind, Fault *fault) {
    Moment *moment = &rewind->moment;
    JournalEntry entry;
    if (!history_edit(rewind->history, moment->edits, &entry) || entry.tick > moment->tick) {
        moment->tick++;
        return world_tick(rewind->scratch, fault);
    }
    moment->edits++;
    return journal_apply(rewind->scratch, &entry, fault);
}

void rewind_free(Rewind *rewind) {
    world_destroy(rewind->scratch);
    rewind->scratch = NULL;
}

PhysdWorld *history_rebuild(World *world, Moment present) {
    Rewind rewind = {0};
    Fault fault;
    bool sound = rewind_begin(&rewind, world, present.tick, &fault) && rewind.scratch;
    while (sound && is_after(present, rewind.moment)) {
        sound = rewind_step(&rewind, &fault);
    }
    PhysdWorld *physics = sound ? physd_world_copy(rewind.scratch->physics) : NULL;
    rewind_free(&rewind);
    return physics;
}
