// rig_edit: kicks, and the commands of a ragdoll.
#include "protocol/rig/rig.h"
#include "protocol/scene/lookup.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

#include <string.h>

// Quick, but not a jump, in s.
#define FADE_SECONDS 0.15f

typedef struct RigEditArguments {
    Target target;
    const char *body, *part, *bone;
    PhysdVec3 impulse, hit;
    float muscle, recover;
    bool off, reset;
} RigEditArguments;

#define VERB(member) AT(RigEditArguments, member), .flags = FIELD_OPTIONAL
#define KICK(member) "m/s", VERB(member), .min = -PHYSD_MAX_RIG_SPEED, .max = PHYSD_MAX_RIG_SPEED

static const Field edit_fields[] = {
    WORLD_FIELD,
    BODY_FIELD(RigEditArguments, body),
    {"impulse", &type_vec3, "Kicks `part`, or all but the ragdoll", KICK(impulse)},
    {"part", &type_name, "A part, or a bone of one", AT(RigEditArguments, part)},
    {"ragdoll", &type_float, "Lets it go with this muscle: 0 limp, 1 as animated", VERB(muscle), .max = 1},
    {"hit", &type_vec3, "Shoves the ragdoll at `bone`, or all over", KICK(hit)},
    {"bone", &type_name, "Of the ragdoll", AT(RigEditArguments, bone)},
    {"recover", &type_float, "The muscle returns over this long", "s", VERB(recover),
     .max = PHYSD_MAX_RIG_SECONDS},
    {"off", &type_bool, "True fades the ragdoll out", VERB(off)},
    {"reset", &type_bool, "True puts every part back on the animation", VERB(reset)},
    {0},
};

static bool finish_edit(Reader *reader, void *record) {
    const RigEditArguments *edit = record;
    bool kicks = is_given(edit, &edit->impulse), hits = is_given(edit, &edit->hit);
    bool recovers = is_given(edit, &edit->recover);
    bool loosens = is_given(edit, &edit->muscle) || hits || recovers;
    if ((edit->part && !kicks) || (edit->bone && !hits)) {
        bool part = edit->part && !kicks;
        return fault_set(reader->fault, FAULT_INVALID, part ? "part" : "bone", "needs `%s`%s",
                         part ? "impulse" : "hit",
                         !part && kicks ? "; an impulse takes its bone as `part`" : "");
    }
    if (edit->off && loosens) {
        return fault_set(reader->fault, FAULT_INVALID, "off", "cannot be given with ragdoll, hit or recover");
    }
    return kicks || loosens || edit->off || edit->reset ||
           fault_set(reader->fault, FAULT_INVALID, NULL,
                     "give impulse, ragdoll, hit, recover, off: true or reset: true");
}

static bool kick_parts(Job *job, PhysdBodyId id, const RigEditArguments *edit) {
    PhysdWorld *physics = job->world->physics;
    const PhysdRigDef *def = physd_rig_get(physics, id);
    bool marked[PHYSD_MAX_RIG_PARTS];
    if (edit->part && !rig_parts_need(def, edit->part, marked, job->fault)) {
        return fault_in_key(job->fault, "part");
    }
    uint32_t kicked = 0;
    for (uint32_t i = 0; i < def->part_count; i++) {
        if (edit->part ? marked[i] : def->parts[i].kind != PHYSD_RIG_RAGDOLL) {
            bool whole = !edit->part || strcmp(def->parts[i].name, edit->part) == 0;
            uint32_t bone = whole ? PHYSD_NO_BONE : physd_rig_find_bone(physics, id, edit->part);
            PhysdError error;
            if (!physd_rig_kick(physics, id, i, bone, edit->impulse, &error)) {
                return fault_from_physics(job->fault, &error);
            }
            kicked++;
        }
    }
    json_uint(job->json, "kicked", kicked);
    return true;
}

static bool command_ragdoll(Job *job, PhysdBodyId id, const RigEditArguments *edit) {
    PhysdWorld *physics = job->world->physics;
    const PhysdRigDef *def = physd_rig_get(physics, id);
    uint32_t part = 0, bone = PHYSD_NO_BONE;
    while (part < def->part_count && def->parts[part].kind != PHYSD_RIG_RAGDOLL) {
        part++;
    }
    bool hits = is_given(edit, &edit->hit);
    if (hits && part == def->part_count) {
        return fault_set(job->fault, FAULT_INVALID, "hit", "the rig of \"%s\" has no ragdoll", edit->body);
    }
    if (edit->bone && !bone_need(physics, id, edit->bone, "bone", &bone, job->fault)) {
        return false;
    }
    PhysdError error;
    bool done =
        (!is_given(edit, &edit->muscle) ||
         physd_rig_set_ragdoll(physics, id, PHYSD_RAGDOLL_LOOSE, edit->muscle, &error)) &&
        (!hits || physd_rig_kick(physics, id, part, bone, edit->hit, &error)) &&
        (!is_given(edit, &edit->recover) ||
         physd_rig_set_ragdoll(physics, id, PHYSD_RAGDOLL_RECOVERING, edit->recover, &error)) &&
        (!edit->off || physd_rig_set_ragdoll(physics, id, PHYSD_RAGDOLL_FADING, FADE_SECONDS, &error));
    return done || fault_from_physics(job->fault, &error);
}

static bool edit_rig(Job *job) {
    const RigEditArguments *edit = job->arguments;
    PhysdBodyId id;
    if (!body_need(job->world->physics, edit->body, "body", &id, job->fault) ||
        !rig_need(job->world->physics, id, "body", job->fault) || !world_guard(job->world, job->fault)) {
        return false;
    }
    PhysdError error;
    if (edit->reset && !physd_rig_reset(job->world->physics, id, &error)) {
        return fault_from_physics(job->fault, &error);
    }
    return command_ragdoll(job, id, edit) && (!is_given(edit, &edit->impulse) || kick_parts(job, id, edit));
}

const Tool rig_edit_tool = {
    .name = "rig_edit",
    .about = "Kick a rig's parts, or let its ragdoll go, hit it and bring it back. body_set poses and tunes "
             "a rig; see "
             "describe \"rig\".",
    .details = "Fields act in the order reset, ragdoll, hit, recover or off, impulse, so one call can "
               "stagger a figure. "
               "A ragdoll that has recovered is off, and one that is off cannot be hit.",
    .kind = TOOL_EDIT,
    .arguments = &(const Type){RECORD(RigEditArguments, edit_fields), .finish = finish_edit},
    .result =
        (const Field[]){{"kicked", &type_u32, "How many parts the impulse reached", .flags = FIELD_OPTIONAL},
                        {0}},
    .setup = "[" RIG_EXAMPLE("\"ragdoll\":{\"bones\":[\"hip\",\"upper\",\"lower\"]}") "]",
    .example = "{\"body\":\"doll\",\"ragdoll\":0,\"hit\":[3,0,0],\"bone\":\"hip\"}",
    .handle = edit_rig,
};
