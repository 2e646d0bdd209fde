// The one door through which a world changes, and which feeds the journal.
#include "protocol/host/host_state.h"
#include "protocol/json/reader.h"
#include "protocol/world/world.h"

#include <string.h>

// A draft's entry. Its arguments follow it in the buffer.
typedef struct HeldEntry {
    JournalEntry entry;
    bool left_edit_mode;
} HeldEntry;

static void publish(World *world, const JournalEntry *entry) {
    world->changes++;
    history_note(world, entry);
    const Host *host = world->host;
    for (uint32_t i = 0; i < host->observer_count; i++) {
        host->observers[i].observe(host->observers[i].context, world, entry);
    }
}

void world_commit(World *world, JournalEntry *entry) {
    if (world->role == WORLD_SCRATCH) {
        return;
    }
    entry->tick = physd_world_tick(world->physics);
    // A hash costs what is awake, which a batch must not pay for each of its edits.
    bool wanted = world->role == WORLD_DRAFT ? entry->kind != JOURNAL_EDIT : world->host->observer_count > 0;
    entry->hash = wanted && !physd_world_is_broken(world->physics) ? physd_world_hash(world->physics) : 0;
    if (world->role == WORLD_DRAFT) {
        buffer_append(&world->held_back, &(HeldEntry){*entry, world->left_edit_mode}, sizeof(HeldEntry));
        buffer_append(&world->held_back, entry->arguments, entry->arguments_size);
    } else {
        publish(world, entry);
    }
}

bool world_check_whole(const World *world, Fault *fault) {
    return !physd_world_is_broken(world->physics) ||
           fault_set(fault, FAULT_CONFLICT, NULL,
                     "the system ran out of memory in mid-change, which spoiled this world; load a scene or "
                     "restore a snapshot");
}

bool world_guard(World *world, Fault *fault) {
    world->undo = world->undo ? world->undo : physd_world_copy(world->physics);
    return world->undo || fault_no_memory(fault);
}

// Puts a world back as it was before a change that failed.
static void roll_back(World *world, Moment before, const EventMark *mark) {
    PhysdWorld *sound = world->undo;
    world->undo = NULL;
    if (!sound && physd_world_is_broken(world->physics)) {
        sound = history_rebuild(world, before);
    }
    if (sound) {
        world_set_physics(world, sound);
    }
    event_log_truncate(&world->events, mark);
}

static bool apply_edit(World *world, const Command *command, const Caller *caller, JsonWriter *json,
                       Fault *fault) {
    Moment before = history_now(world);
    EventMark mark = world->events.end;
    Arena arena = {0};
    Buffer unread = {0};
    Job job = {.host = world->host,
               .tool = command->tool,
               .caller = caller,
               .world = world,
               .arguments = command->arguments,
               .tree = command->tree,
               .json = json ? json : &(JsonWriter){.buffer = &unread},
               .fault = fault,
               .arena = &arena};
    bool applied = command->tool->handle(&job);
    arena_free(&arena);
    buffer_free(&unread);
    if (!applied) {
        roll_back(world, before, &mark);
        memory_limit_explain(world_memory_limit(world), fault);
    } else if (world->undo) {
        physd_world_destroy(world->undo);
        world->undo = NULL;
    }
    return applied;
}

static bool is_recorded(const World *world) {
    return world->role == WORLD_DRAFT || (world->role == WORLD_LIVE && (world->host->observer_count > 0 ||
                                                                        world->history.keyframe_count > 0));
}

bool world_edit(World *world, const Command *command, const Caller *caller, JsonWriter *json, Fault *fault) {
    if (!claims_check_edit(world, command, caller, fault)) {
        return false;
    }
    // The entry is written first, so that an edit is never made and then missed by the journal.
    Buffer text = {0};
    if (is_recorded(world)) {
        command_write_arguments(&text, command);
    }
    bool applied = text.failed ? fault_no_memory(fault) : apply_edit(world, command, caller, json, fault);
    if (applied) {
        world_commit(world, &(JournalEntry){JOURNAL_EDIT, command->tool->name, text.data,
                                            .arguments_size = text.size});
    }
    buffer_free(&text);
    return applied;
}

static void note_cost(World *world, PhysdStepCost cost) {
    world->costs[world->cost_count++ % WORLD_RECENT_STEPS] = cost;
}

bool world_tick(World *world, Fault *fault) {
    if (world->mode == WORLD_EDIT && !world_set_mode(world, WORLD_PAUSE, world->time_scale, fault)) {
        return false;
    }
    Moment before = history_now(world);
    EventMark mark = world->events.end;
    if (world->mode == WORLD_PLAY) {
        drawn_keep(world);
    }
    PhysdError error;
    if (!physd_world_step(world->physics, &error)) {
        roll_back(world, before, &mark);
        fault_from_physics(fault, &error);
        return memory_limit_explain(world_memory_limit(world), fault);
    }
    note_cost(world, physd_world_step_cost(world->physics));
    world_commit(world, &(JournalEntry){.kind = JOURNAL_TICK});
    return true;
}

uint64_t world_tick_interval(const World *world) {
    return (uint64_t)(1e9 / (physd_world_settings(world->physics).tick_rate * world->time_scale));
}

static bool stop(World *world, Fault *fault) {
    WorldImage image;
    if (!world_image_copy(&image, &(WorldImage){.physics = world->image.start, .notes = world->image.notes},
                          fault)) {
        return false;
    }
    world_replace(world, &image, "sim_control");
    return true;
}

bool world_set_mode(World *world, WorldMode mode, double time_scale, Fault *fault) {
    if (mode == WORLD_EDIT && world->mode != WORLD_EDIT && !stop(world, fault)) {
        return false;
    }
    if (mode == world->mode && time_scale == world->time_scale) {
        return true;
    }
    bool leaving = world->mode == WORLD_EDIT && mode != WORLD_EDIT;
    if (leaving && !(world->image.start = physd_world_copy(world->physics))) {
        return fault_no_memory(fault);
    }
    world->drawn.alpha_held = drawn_alpha(world);
    world->mode = mode;
    world->time_scale = time_scale;
    world->next_tick_at = host_now(world->host) + world_tick_interval(world);
    world->left_edit_mode = leaving;
    world_commit(world, &(JournalEntry){.kind = JOURNAL_MODE});
    return true;
}

bool world_adopt(World *world, World *draft, Fault *fault) {
    const Buffer *held = &draft->held_back;
    if (held->failed) {
        return fault_no_memory(fault);
    }
    world_image_free(&world->image);
    world->image = draft->image;
    draft->image = (WorldImage){0};
    world->mode = draft->mode;
    physd_world_listen(world->physics, event_log_add, &world->events);
    event_log_append(&world->events, &draft->events);
    for (uint64_t i = world_oldest_cost(draft); i < draft->cost_count; i++) {
        note_cost(world, draft->costs[i % WORLD_RECENT_STEPS]);
    }
    for (size_t offset = 0; offset < held->size;) {
        HeldEntry next;
        memcpy(&next, held->data + offset, sizeof next);
        next.entry.arguments = held->data + offset + sizeof next;
        offset += sizeof next + next.entry.arguments_size;
        next.entry.more = offset < held->size;
        next.entry.hash = next.entry.more ? next.entry.hash : physd_world_hash(world->physics);
        world->left_edit_mode = next.left_edit_mode;
        publish(world, &next.entry);
    }
    return true;
}

static bool repeat_edit(World *world, const JournalEntry *entry, Fault *fault) {
    const Tool *tool = tool_find(entry->name, fault);
    if (!tool || tool->kind != TOOL_EDIT) {
        return tool && fault_set(fault, FAULT_INVALID, NULL, "%s is not an edit", tool->name);
    }
    cJSON *tree = json_read(entry->arguments, entry->arguments_size, fault);
    Arena arena = {0};
    Reader reader = host_reader(world->host, &arena, fault);
    Command command;
    bool applied =
        tree && command_read(&reader, tool, tree, &command) && world_edit(world, &command, NULL, NULL, fault);
    arena_free(&arena);
    cJSON_Delete(tree);
    return applied;
}

bool journal_apply(World *world, const JournalEntry *entry, Fault *fault) {
    switch (entry->kind) {
    case JOURNAL_EDIT:
        return repeat_edit(world, entry, fault);
    case JOURNAL_TICK:
        return world_tick(world, fault);
    case JOURNAL_SNAPSHOT:
        return snapshot_take(world, entry->name, fault);
    case JOURNAL_SNAPSHOT_DROP:
        return snapshot_drop(world, entry->name, fault);
    default:
        return fault_set(fault, FAULT_INVALID, NULL, "this kind of entry does not hold all that it changed");
    }
}
