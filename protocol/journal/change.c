// Checks a record, and does the slow part of applying it: reading an edit, or building a world.
#include "protocol/journal/change.h"

#include "protocol/host/host_state.h"
#include "protocol/json/reader.h"
#include "protocol/scene/scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const change_kind_names[] = {
    [JOURNAL_EDIT] = "edit",
    [JOURNAL_TICK] = "tick",
    [JOURNAL_MODE] = "mode",
    [JOURNAL_SNAPSHOT] = "snapshot",
    [JOURNAL_SNAPSHOT_DROP] = "snapshot_drop",
    [JOURNAL_RESET] = "reset",
    [JOURNAL_DROP] = "drop",
    [CHANGE_JOURNAL] = "journal",
    [CHANGE_CHECKPOINT] = "checkpoint",
    [CHANGE_END] = "end",
    NULL,
};

typedef struct Record {
    Given given;
    int kind;
    uint32_t format;
    Preface preface;
    const char *world, *name, *tool, *hash;
    cJSON *arguments, *scene, *start;
    uint64_t tick, epoch;
    bool more;
    WorldMode mode;
    double time_scale;
} Record;

static const Field record_fields[] = {
    {"kind", &(const Type){CHOICE(change_kind_names)}, AT(Record, kind), .flags = FIELD_REQUIRED},
    {"world", &type_name, AT(Record, world)},
    {"tick", &type_u64, AT(Record, tick)},
    {"hash", &type_string, AT(Record, hash)},
    {"more", &type_bool, AT(Record, more)},
    {"tool", &type_name, AT(Record, tool)},
    {"arguments", &type_object, AT(Record, arguments)},
    {"name", &type_name, AT(Record, name)},
    {"mode", &world_mode_type, AT(Record, mode)},
    {"time_scale", &type_double, AT(Record, time_scale), .initial = 1, .min = WORLD_MIN_TIME_SCALE,
     .max = WORLD_MAX_TIME_SCALE},
    {"epoch", &type_u64, AT(Record, epoch)},
    {"scene", &type_object, AT(Record, scene)},
    {"start", &type_object, AT(Record, start)},
    {"format", &type_u32, AT(Record, format)},
    {"revision", &type_u32, AT(Record, preface.revision)},
    {"generation", &type_u64, AT(Record, preface.generation)},
    {"position", &type_u64, AT(Record, preface.position)},
    {0},
};
static const Type record_type = {RECORD(Record, record_fields)};

// A later format may have fields that this one lacks, and its number explains them better than they do.
static bool check_format(const cJSON *record, Fault *fault) {
    const cJSON *format = json_member(record, "format");
    return !cJSON_IsNumber(format) || format->valuedouble == JOURNAL_FORMAT ||
           fault_set(fault, FAULT_CONFLICT, NULL, "it is of format %g, and this physd reads format %d",
                     format->valuedouble, JOURNAL_FORMAT);
}

static bool require(const void *value, const char *key, Fault *fault) {
    return value || fault_set(fault, FAULT_INVALID, key, "is required");
}

static bool check_members(const Record *record, Fault *fault) {
    int kind = record->kind;
    bool named = kind == JOURNAL_SNAPSHOT || kind == JOURNAL_SNAPSHOT_DROP || kind == JOURNAL_RESET;
    return kind >= CHANGE_JOURNAL ||
           (require(record->world, "world", fault) && require(record->hash, "hash", fault) &&
            (!named || require(record->name, "name", fault)) &&
            (kind != JOURNAL_EDIT || require(record->tool, "tool", fault)) &&
            (kind != JOURNAL_RESET || require(record->scene, "scene", fault)));
}

static bool read_edit(Reader *reader, const Record *record, Command *command) {
    const Tool *tool = tool_find(record->tool, reader->fault);
    if (!tool || tool->kind != TOOL_EDIT) {
        return tool && fault_set(reader->fault, FAULT_INVALID, "tool", "%s is not an edit", tool->name);
    }
    return command_read(reader, tool, record->arguments, command) || fault_in_key(reader->fault, "arguments");
}

// Leaves the image without a start.
static bool build_state(const Host *host, cJSON *tree, WorldImage *image, bool *approximate, Fault *fault) {
    Arena arena = {0};
    Reader reader = host_reader(host, &arena, fault);
    PhysdRuntime runtime = host_runtime(host, host->config.limits.world_bytes);
    Scene scene;
    bool built = schema_read(&reader, &scene_type, tree, &scene);
    if (built && !scene_build(&scene, &runtime, image, fault)) {
        // The scene is whole without its caches, and is worth more than a refusal.
        scene.exact.revision = PHYSD_SOLVER_REVISION + 1;
        built = fault->kind == FAULT_INVALID && scene_build(&scene, &runtime, image, fault);
    }
    if (built) {
        *approximate |= scene.exact.revision != PHYSD_SOLVER_REVISION;
        world_image_free(&(WorldImage){.start = image->start});
        image->start = NULL;
    }
    arena_free(&arena);
    return built;
}

static bool build_image(const Host *host, const Record *record, Change *change, Fault *fault) {
    if (!build_state(host, record->scene, &change->image, &change->approximate, fault)) {
        return fault_in_key(fault, "scene");
    }
    WorldImage start = {0};
    if (record->start && !build_state(host, record->start, &start, &change->approximate, fault)) {
        return fault_in_key(fault, "start");
    }
    change->image.start = start.physics;
    free(start.notes);
    return true;
}

bool change_read(const Host *host, cJSON *tree, Change *change, Fault *fault) {
    *change = (Change){0};
    Reader reader = host_reader(host, &change->arena, fault);
    Record record;
    if (!check_format(tree, fault) || !schema_read(&reader, &record_type, tree, &record) ||
        !check_members(&record, fault)) {
        return false;
    }
    change->kind = record.kind;
    change->preface = record.preface;
    snprintf(change->world, sizeof change->world, "%s", record.world ? record.world : "");
    snprintf(change->name, sizeof change->name, "%s", record.name ? record.name : "");
    change->tick = record.tick;
    change->hash = record.hash ? strtoull(record.hash, NULL, 16) : 0;
    change->epoch = record.epoch;
    change->more = record.more;
    change->mode = record.mode;
    change->time_scale = record.time_scale;
    if (record.kind == JOURNAL_EDIT) {
        return read_edit(&reader, &record, &change->command);
    }
    return !record.scene || build_image(host, &record, change, fault);
}

void change_free(Change *change) {
    arena_free(&change->arena);
    world_image_free(&change->image);
    *change = (Change){0};
}
