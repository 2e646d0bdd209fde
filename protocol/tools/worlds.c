// world_create, world_drop and world_list.
#include "protocol/host/host_state.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

#include <string.h>

static const Field summary_fields[] = {
    {"world", &type_name, .about = "Its name"},
    MODE_RESULT,
    {"bodies", &type_u32, .about = "How many it has"},
    {"hash", &type_hash, "Of its state; absent if it is spoiled", .flags = FIELD_OPTIONAL},
    {"stamp", OBJECT_OF(stamp_fields), .flags = FIELD_INLINE},
    {0},
};

static void write_summary(JsonWriter *json, const World *world) {
    json_string(json, "world", world->name);
    json_string(json, "mode", world_mode_names[world->mode]);
    json_uint(json, "bodies", physd_world_counts(world->physics).bodies);
    if (!physd_world_is_broken(world->physics)) {
        json_hash(json, "hash", physd_world_hash(world->physics));
    }
    json_uint(json, "tick", physd_world_tick(world->physics));
    json_uint(json, "epoch", world->epoch);
}

typedef struct CreateArguments {
    Given given;
    const char *world, *from;
} CreateArguments;

static const Field create_fields[] = {
    {"world", &type_name, "The new world's name", AT(CreateArguments, world), .flags = FIELD_REQUIRED},
    {"from", &type_name, "A world to fork; left out, it starts empty", AT(CreateArguments, from)},
    {0},
};

static bool create_world(Job *job) {
    const CreateArguments *arguments = job->arguments;
    WorldImage image = {0};
    if (arguments->from) {
        const World *origin = host_world_need(job->host, arguments->from, "from", job->fault);
        if (!origin || !world_check_whole(origin, job->fault) ||
            !world_image_copy(&image, &origin->image, job->fault)) {
            return false;
        }
    }
    const World *world = host_world_create(job->host, arguments->world, &image, job->fault);
    if (world) {
        write_summary(job->json, world);
    }
    return world != NULL;
}

const Tool world_create_tool = {
    .name = "world_create",
    .about = "Make another world, empty or as an exact fork of one. Other tools reach it through their "
             "`world` argument.",
    .details = "A fork shares memory with its origin until one of them changes. It is paused, or in edit "
               "mode if its "
               "origin is, and has none of the origin's snapshots, events or earlier ticks.",
    .kind = TOOL_CONTROL,
    .flags = TOOL_NO_WORLD | TOOL_ADDITIVE,
    .arguments = &(const Type){RECORD(CreateArguments, create_fields)},
    .result = summary_fields,
    .example = "{\"world\":\"moon\",\"from\":\"main\"}",
    .handle = create_world,
};

static const Field drop_fields[] = {
    {"world", &type_name, "The world to drop", AT(Target, world), .flags = FIELD_REQUIRED},
    {0},
};

static bool drop_world(Job *job) {
    World *world = job->world;
    if (strcmp(world->name, HOST_MAIN_WORLD) == 0) {
        return fault_set(job->fault, FAULT_INVALID, "world",
                         "\"%s\" cannot be dropped; scene_load with {\"scene\":{}} empties it", world->name);
    }
    json_string(job->json, "world", world->name);
    job_leave_world(job);
    host_world_drop(job->host, world);
    return true;
}

const Tool world_drop_tool = {
    .name = "world_drop",
    .about = "Delete a world other than \"main\", with its snapshots.",
    .kind = TOOL_CONTROL,
    .flags = TOOL_REPAIRS | TOOL_REPLACES,
    .arguments = &(const Type){RECORD(Target, drop_fields)},
    .result = (const Field[]){{"world", &type_name, .about = "The one that was dropped"}, {0}},
    .setup = "[{\"tool\":\"world_create\",\"arguments\":{\"world\":\"moon\"}}]",
    .example = "{\"world\":\"moon\"}",
    .handle = drop_world,
};

static bool list_worlds(Job *job) {
    json_begin_array(job->json, "worlds");
    for (uint32_t i = 0; i < job->host->world_count; i++) {
        json_begin_object(job->json, NULL);
        write_summary(job->json, job->host->worlds[i]);
        json_end_object(job->json);
    }
    json_end_array(job->json);
    return host_check_current(job->host, job->fault);
}

static const Field no_fields[] = {{0}};

const Tool world_list_tool = {
    .name = "world_list",
    .about = "List the worlds, each with its mode, tick and hash.",
    .kind = TOOL_READ,
    .flags = TOOL_NO_WORLD,
    .arguments = &(const Type){RECORD(Given, no_fields)},
    .result = (const Field[]){{"worlds", LIST_OF(OBJECT_OF(summary_fields)), .about = "Oldest first"}, {0}},
    .example = "{}",
    .handle = list_worlds,
};
