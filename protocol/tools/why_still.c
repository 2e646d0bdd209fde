// whyStill: the nearest cause of a body's stillness, and the call that removes it.
#include "protocol/character/format.h"
#include "protocol/damage/destructible.h"
#include "protocol/joints/joint.h"
#include "protocol/liquid/liquid.h"
#include "protocol/rig/rig.h"
#include "protocol/tools/fix.h"
#include "protocol/tools/tools.h"
#include "protocol/vehicle/vehicle.h"

#include <math.h>
#include <stdlib.h>

// Indexed from the first reason, since a moving body has none.
static const char *const reason_names[] = {
    "noBody",    "simulationNotStepping", "disabled",          "static",
    "kinematic", "infiniteMass",          "translationLocked", "gravityDisabled",
    "asleep",    "outsideIsland",         "resting",           "aboutToMove",
    NULL,
};

typedef struct Case {
    const World *world;
    PhysdBodyDef def;
    PhysdStillness still;
} Case;

static void name_a_joint(Buffer *text, const PhysdWorld *physics, PhysdBodyId body) {
    uint32_t count = 0;
    PhysdJointId *joints = joints_of_body(physics, body, &count);
    text->failed |= !joints;
    for (uint32_t i = 0; joints && i < count; i++) {
        if (physd_joint_state(physics, joints[i]).active) {
            PhysdJointDef joint = physd_joint_get(physics, joints[i]);
            buffer_printf(text, ", starting with the %s joint \"%s\"", physd_joint_kind(joint.type)->name,
                          joint.name);
            break;
        }
    }
    free(joints);
}

static void explain_support(Buffer *text, const Case *subject) {
    const PhysdStillness *still = &subject->still;
    if (still->contacts > 0) {
        buffer_printf(text, "; it touches %u bod%s", still->contacts, still->contacts == 1 ? "y" : "ies");
    }
    if (still->deepest.generation) {
        buffer_printf(text, ", deepest \"%s\" by %.2g m",
                      physd_body_name(subject->world->physics, still->deepest), fmax(still->penetration, 0));
    }
    if (still->holds > 0) {
        buffer_printf(text, "; pins and attachments that hold it: %u", still->holds);
    }
    if (still->joints > 0) {
        buffer_printf(text, "; joints and movers that hold it: %u", still->joints);
        name_a_joint(text, subject->world->physics,
                     physd_body_find(subject->world->physics, subject->def.name));
    }
}

static PhysdBodyId case_body(const Case *subject) {
    return physd_body_find(subject->world->physics, subject->def.name);
}

static bool case_is_broken(const Case *subject) {
    return subject->still.reason == PHYSD_STILL_DISABLED &&
           destructible_is_broken(subject->world->physics, case_body(subject));
}

static void explain(Buffer *text, const Case *subject) {
    static const char *const sentences[] = {
        [PHYSD_STILL_NO_BODY] = "its type is none: colliders fixed in the world, with no body to move",
        [PHYSD_STILL_NOT_STEPPING] = "the world is in edit mode, and nothing moves until sim_step or play",
        [PHYSD_STILL_DISABLED] = "it is disabled, so the solver passes over it",
        [PHYSD_STILL_STATIC] = "it is static, and the solver never moves a static body",
        [PHYSD_STILL_KINEMATIC] =
            "it is kinematic, so forces do not move it, and it has no velocity or move_to",
        [PHYSD_STILL_INFINITE_MASS] = "it has no solid collider and no mass, so no force can accelerate it",
        [PHYSD_STILL_TRANSLATION_LOCKED] = "every axis along which it is pulled is locked",
        [PHYSD_STILL_GRAVITY_DISABLED] = "nothing pushes it, and no gravity reaches it",
        [PHYSD_STILL_ASLEEP] = "it came to rest and fell asleep; a touch, a push or an edit wakes it",
        [PHYSD_STILL_OUTSIDE_ISLAND] =
            "it is supported, but was added or woken since the last tick, which did not simulate it",
        [PHYSD_STILL_RESTING] = "it is awake, but what supports it and its friction cancel all that pulls it",
        [PHYSD_STILL_ABOUT_TO_MOVE] = "nothing holds it, so the next tick will accelerate it",
    };
    const PhysdStillness *still = &subject->still;
    if (still->reason == PHYSD_STILL_MOVING) {
        buffer_printf(text, "it is moving at %.3g m/s and turning at %.3g rad/s", still->speed, still->spin);
        if (subject->def.soft) {
            buffer_printf(text, "; its fastest particle moves at %.3g m/s", still->particle_speed);
        }
        return;
    }
    buffer_append_text(text, sentences[still->reason]);
    if (case_is_broken(subject)) {
        destructible_explain(text, subject->world->physics, case_body(subject));
    } else if (still->reason == PHYSD_STILL_GRAVITY_DISABLED) {
        buffer_append_text(text, subject->def.gravity_scale == 0 ? ": its gravity_scale is 0"
                                                                 : ": the world's gravity is zero");
    } else if (still->reason == PHYSD_STILL_TRANSLATION_LOCKED ||
               still->reason == PHYSD_STILL_ABOUT_TO_MOVE || still->reason == PHYSD_STILL_RESTING) {
        buffer_printf(text, "; gravity and pushes give [%.3g, %.3g, %.3g] m/s^2", still->acceleration.x,
                      still->acceleration.y, still->acceleration.z);
    }
    if (still->reason >= PHYSD_STILL_ASLEEP && still->reason <= PHYSD_STILL_RESTING) {
        liquid_explain(text, subject->world->physics, case_body(subject));
        explain_support(text, subject);
        vehicle_explain(text, subject->world->physics,
                        physd_body_find(subject->world->physics, subject->def.name));
    }
}

// Frees only the axes along which it is pulled, or all if it is pulled along none.
static void write_unlock(JsonWriter *json, const Case *subject) {
    PhysdVec3 pull = subject->still.acceleration;
    bool pulled[] = {pull.x != 0, pull.y != 0, pull.z != 0};
    fix_begin(json, "fix", subject->world, "body_set", subject->def.name);
    json_begin_array(json, "lock_translation");
    for (int axis = 0; axis < 3; axis++) {
        json_bool(json, NULL,
                  subject->def.lock_translation[axis] && !pulled[axis] &&
                      (pulled[0] || pulled[1] || pulled[2]));
    }
    json_end_array(json);
    fix_end(json);
}

static void write_fix(JsonWriter *json, const Case *subject) {
    const World *world = subject->world;
    const char *body = subject->def.name;
    bool held = subject->still.reason == PHYSD_STILL_ASLEEP || subject->still.reason == PHYSD_STILL_RESTING;
    if (held && vehicle_write_fix(json, world, physd_body_find(world->physics, body))) {
        return;
    }
    switch (case_is_broken(subject) ? PHYSD_STILL_MOVING : subject->still.reason) { // it has no fix
    case PHYSD_STILL_NO_BODY:
    case PHYSD_STILL_STATIC:
    case PHYSD_STILL_KINEMATIC:
        fix_make_dynamic(json, world, &subject->def);
        break;
    case PHYSD_STILL_NOT_STEPPING:
    case PHYSD_STILL_OUTSIDE_ISLAND:
    case PHYSD_STILL_ABOUT_TO_MOVE:
        fix_write(json, world, "sim_step", NULL, "ticks", "1");
        break;
    case PHYSD_STILL_DISABLED:
        fix_write(json, world, "body_set", body, "enabled", "true");
        break;
    case PHYSD_STILL_INFINITE_MASS:
        fix_write(json, world, "body_set", body, "mass", "1");
        break;
    case PHYSD_STILL_TRANSLATION_LOCKED:
        write_unlock(json, subject);
        break;
    case PHYSD_STILL_GRAVITY_DISABLED:
        if (subject->def.gravity_scale == 0) {
            fix_write(json, world, "body_set", body, "gravity_scale", "1");
        } else {
            fix_write(json, world, "world_set", NULL, "gravity", "[0,-9.81,0]");
        }
        break;
    case PHYSD_STILL_ASLEEP:
        fix_write(json, world, "body_set", body, "sleeping", "false");
        break;
    default:
        json_null(json, "fix");
    }
}

typedef struct WhyArguments {
    Target target;
    const char *body;
} WhyArguments;

static const Field why_fields[] = {WORLD_FIELD, BODY_FIELD(WhyArguments, body), {0}};

static bool why_still(Job *job) {
    const World *world = job->world;
    PhysdBodyId id;
    if (!body_need(world->physics, ((const WhyArguments *)job->arguments)->body, "body", &id, job->fault)) {
        return false;
    }
    Case subject = {world, physd_body_get(world->physics, id),
                    physd_why_still(world->physics, id, world->mode != WORLD_EDIT)};
    PhysdStillReason reason = subject.still.reason;
    json_string(job->json, "reason",
                reason == PHYSD_STILL_MOVING ? NULL : reason_names[reason - PHYSD_STILL_NO_BODY]);
    if (reason == PHYSD_STILL_KINEMATIC && physd_character_get(world->physics, id)) {
        character_explain(job->json, world, id);
        return true;
    }
    Buffer detail = {0};
    explain(&detail, &subject);
    rig_explain(&detail, world->physics, id);
    json_take_string(job->json, "detail", &detail);
    write_fix(job->json, &subject);
    return true;
}

const Tool why_still_tool = {
    .name = "whyStill",
    .about = "Why a body is not moving: the nearest cause (null if it is moving), a sentence on it, and a "
             "ready call "
             "that removes it. Ask this before guessing.",
    .details = "Reasons are considered in the order listed. Still means under 1 mm/s and 1 mrad/s. "
               "simulationNotStepping is for edit mode only: a paused world explains its last tick.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(WhyArguments, why_fields)},
    .result =
        (const Field[]){
            {"reason", &(const Type){CHOICE(reason_names)}, "Null if it is moving", .flags = FIELD_NULLABLE},
            {"detail", &type_string, .about = "The cause in words, with its figures"},
            FIX_RESULT,
            {0},
        },
    .example = "{\"body\":\"crate\"}",
    .handle = why_still,
};
