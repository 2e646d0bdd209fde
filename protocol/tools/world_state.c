// world_state and world_set.
#include "physd/joint.h"
#include "physd/soft.h"
#include "protocol/host/host_state.h"
#include "protocol/scene/settings.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

#define COUNT(member) AT(PhysdCounts, member)

static const Field body_count_fields[] = {
    {"total", &type_u32, "Of every type, disabled ones too", COUNT(bodies)},
    {"awake", &type_u32, "Enabled dynamic and kinematic ones that are being simulated", COUNT(awake)},
    {"sleeping", &type_u32, "And those that are not", COUNT(sleeping)},
    {"dynamic", &type_u32, "By type", COUNT(dynamic)},
    {"kinematic", &type_u32, "By type", COUNT(kinematic)},
    {"static", &type_u32, "By type", COUNT(static_bodies)},
    {"none", &type_u32, "By type", COUNT(bodiless)},
    {"disabled", &type_u32, "Of any type", COUNT(disabled)},
    {0},
};

static const Field contact_count_fields[] = {
    {"pairs", &type_u32, "Of bodies that are near each other", COUNT(pairs)},
    {"touching", &type_u32, "Pairs that touch", COUNT(touching_pairs)},
    {"points", &type_u32, "Of contact", COUNT(contact_points)},
    {0},
};

static const Field joint_count_fields[] = {
    {"total", &type_u32, "Broken ones too", AT(PhysdJointCounts, joints)},
    {"broken", &type_u32, "Those that hold nothing", AT(PhysdJointCounts, broken)},
    {"movers", &type_u32, "Of all bodies", AT(PhysdJointCounts, movers)},
    {0},
};

typedef struct Memory {
    uint64_t world, snapshots, history, limit;
} Memory;

static const Field memory_fields[] = {
    {"bytes", &type_u64, "Of the live state", AT(Memory, world)},
    {"snapshot_bytes", &type_u64, "Charged for snapshots", AT(Memory, snapshots)},
    {"history_bytes", &type_u64, "Kept for rewinding, which has a limit of its own", AT(Memory, history)},
    {"limit_bytes", &type_u64, "For the state and its snapshots", AT(Memory, limit)},
    {0},
};

static const Field replica_fields[] = {
    {"leader", &type_string, "Its address", AT(HostLeader, address)},
    {"linked", &type_bool, "False while the leader cannot be reached, and the world stands still",
     AT(HostLeader, linked)},
    {"mismatches", &type_u32, "Times that a hash differed, and the leader was copied afresh",
     AT(HostLeader, mismatches)},
    {0},
};

static const Field state_fields[] = {
    MODE_RESULT,
    HASH_RESULT,
    {"time_scale", &type_double, .about = "Of play mode"},
    {"settings", &type_object, .about = "As in a scene"},
    {"bodies", OBJECT_OF(body_count_fields), .about = "Counts"},
    {"soft_bodies", &type_u32, .about = "How many of the dynamic bodies are soft"},
    {"soft_particles", &type_u64, .about = "Of all of those"},
    {"colliders", &type_u64, .about = "Of all bodies"},
    {"contacts", OBJECT_OF(contact_count_fields), .about = "Counts, as of the last tick"},
    {"joints", OBJECT_OF(joint_count_fields), .about = "Counts"},
    {"memory", OBJECT_OF(memory_fields), .about = "In bytes"},
    RETAINED_RESULT,
    {"replica", OBJECT_OF(replica_fields), "Only on a replica", .flags = FIELD_OPTIONAL},
    {0},
};

static bool read_state(Job *job) {
    const World *world = job->world;
    JsonWriter *json = job->json;
    PhysdCounts counts = physd_world_counts(world->physics);
    Memory memory = {physd_world_memory(world->physics, NULL), world->snapshots.bytes, world->history.bytes,
                     job->host->config.limits.world_bytes};
    json_string(json, "mode", world_mode_names[world->mode]);
    json_hash(json, "hash", physd_world_hash(world->physics));
    json_double(json, "time_scale", world->time_scale);
    settings_write(json, "settings", world->physics);
    record_write_object(json, "bodies", body_count_fields, &counts);
    json_uint(json, "soft_bodies", physd_world_soft_count(world->physics));
    json_uint(json, "soft_particles", physd_world_particle_count(world->physics));
    json_uint(json, "colliders", counts.colliders);
    record_write_object(json, "contacts", contact_count_fields, &counts);
    PhysdJointCounts joints = physd_world_joint_counts(world->physics);
    record_write_object(json, "joints", joint_count_fields, &joints);
    record_write_object(json, "memory", memory_fields, &memory);
    retained_write(json, world);
    if (job->host->leader) {
        record_write_object(json, "replica", replica_fields, job->host->leader);
    }
    return true;
}

const Tool world_state_tool = {
    .name = "world_state",
    .about = "The world at a glance: mode, tick, state hash, settings, and counts of bodies, contacts, "
             "joints and memory.",
    .kind = TOOL_READ,
    .arguments = &target_type,
    .result = state_fields,
    .example = "{}",
    .handle = read_state,
};

typedef struct SetArguments {
    Target target;
    SettingsSpec flat, nested;
} SetArguments;

static const Field set_fields[] = {
    WORLD_FIELD,
    {"flat", &settings_type, AT(SetArguments, flat), .flags = FIELD_INLINE | FIELD_PATCH},
    {"settings", &settings_type, "The same fields, nested as in a scene", AT(SetArguments, nested),
     .flags = FIELD_PATCH},
    {0},
};

static bool finish_set(Reader *reader, void *record) {
    const SetArguments *set = record;
    return !is_given(set, &set->flat) || !is_given(set, &set->nested) ||
           fault_set(reader->fault, FAULT_INVALID, "settings", "cannot be given with settings beside it");
}

static bool set_world(Job *job) {
    const SetArguments *arguments = job->arguments;
    PhysdSettings settings = physd_world_settings(job->world->physics);
    settings_apply(is_given(arguments, &arguments->flat) ? &arguments->flat : &arguments->nested, &settings);
    PhysdError error;
    return physd_world_set_settings(job->world->physics, &settings, &error)
               ? read_state(job)
               : fault_from_physics(job->fault, &error);
}

const Tool world_set_tool = {
    .name = "world_set",
    .about = "Change the world's settings, live. Only those given change, and null resets one. Returns "
             "world_state.",
    .kind = TOOL_EDIT,
    .arguments = &(const Type){RECORD(SetArguments, set_fields), .finish = finish_set},
    .result = state_fields,
    .example = "{\"gravity\":[0,-1.62,0]}",
    .handle = set_world,
};
