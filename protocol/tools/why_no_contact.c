// why_no_contact: the nearest reason that two bodies do not touch, and the call that removes it.
#include "protocol/joints/joint.h"
#include "protocol/tools/fix.h"
#include "protocol/tools/tools.h"

#include <stdlib.h>

// Indexed from the first reason, since touching bodies have none.
static const char *const reason_names[] = {"noCollider", "disabled",   "trigger", "cannotCollide",
                                           "filtered",   "ignored",    "jointed", "neitherDynamic",
                                           "apart",      "notStepped", NULL};

typedef struct Pair {
    const World *world;
    PhysdBodyId a_id, b_id;
    PhysdBodyDef a, b;
    PhysdApartness apart;
    const PhysdBodyDef *culprit;
} Pair;

// The collider whose filter stands for the body's: its first solid one.
static uint32_t solid_collider(const PhysdBodyDef *def) {
    uint32_t index = 0;
    while (index + 1 < def->collider_count &&
           (def->colliders[index].trigger || !def->colliders[index].can_collide)) {
        index++;
    }
    return index;
}

static void explain(Buffer *text, const Pair *pair) {
    static const char *const sentences[] = {
        [PHYSD_APART_TOUCHING] = "they are touching",
        [PHYSD_APART_NO_COLLIDER] = "has no collider",
        [PHYSD_APART_DISABLED] = "is disabled",
        [PHYSD_APART_TRIGGER] = "is a trigger, which reports overlaps and blocks nothing",
        [PHYSD_APART_CANNOT_COLLIDE] = "has can_collide false",
        [PHYSD_APART_FILTERED] = "each one's group must share a bit with the other's mask",
        [PHYSD_APART_IGNORED] = "they ignore each other",
        [PHYSD_APART_JOINTED] = "a joint between them has collide false",
        [PHYSD_APART_NEITHER_DYNAMIC] = "neither is dynamic, and only dynamic bodies make contacts",
        [PHYSD_APART_DISTANT] = "nothing forbids it, but their surfaces are apart",
        [PHYSD_APART_NOT_STEPPED] = "they meet now, but no tick has run since",
    };
    PhysdApartReason reason = pair->apart.reason;
    if (reason >= PHYSD_APART_NO_COLLIDER && reason <= PHYSD_APART_CANNOT_COLLIDE) {
        buffer_printf(text, "\"%s\" ", pair->culprit->name);
    }
    buffer_append_text(text, sentences[reason]);
    if (reason == PHYSD_APART_DISTANT) {
        buffer_printf(text, " by %.4g m", pair->apart.distance);
    }
    for (int side = 0; reason == PHYSD_APART_FILTERED && side < 2; side++) {
        const PhysdBodyDef *def = side ? &pair->b : &pair->a;
        const PhysdCollider *collider = &def->colliders[solid_collider(def)];
        buffer_printf(text, "; \"%s\" has group %u and mask %u", def->name, collider->group, collider->mask);
    }
}

static uint32_t some_group(const PhysdBodyDef *def) {
    uint32_t group = def->colliders[solid_collider(def)].group;
    return group ? group : 1;
}

// Each mask has to admit the other's group, so it takes two edits.
static void write_admission(JsonWriter *json, const Pair *pair) {
    fix_begin(json, "fix", pair->world, "batch", NULL);
    json_begin_array(json, "calls");
    for (int side = 0; side < 2; side++) {
        const PhysdBodyDef *def = side ? &pair->b : &pair->a;
        fix_begin(json, NULL, pair->world, "body_set", def->name);
        json_uint(json, "collider", solid_collider(def));
        json_uint(json, "group", some_group(def));
        json_uint(json, "mask",
                  def->colliders[solid_collider(def)].mask | some_group(side ? &pair->a : &pair->b));
        fix_end(json);
    }
    json_end_array(json);
    fix_end(json);
}

static void write_notice(JsonWriter *json, const Pair *pair) {
    const PhysdWorld *physics = pair->world->physics;
    uint32_t count = physd_body_ignored(physics, pair->a_id, NULL, 0);
    PhysdBodyId *ignored = calloc(count, sizeof *ignored);
    if (!ignored) {
        json->buffer->failed = true;
        return;
    }
    physd_body_ignored(physics, pair->a_id, ignored, count);
    fix_begin(json, "fix", pair->world, "body_set", pair->a.name);
    json_begin_array(json, "ignore");
    for (uint32_t i = 0; i < count; i++) {
        if (ignored[i].index != pair->b_id.index) {
            json_string(json, NULL, physd_body_name(physics, ignored[i]));
        }
    }
    json_end_array(json);
    fix_end(json);
    free(ignored);
}

// Every joint between the two has to let them collide.
static void write_joint_admission(JsonWriter *json, const Pair *pair) {
    const PhysdWorld *physics = pair->world->physics;
    uint32_t count = 0;
    PhysdJointId *joints = joints_of_body(physics, pair->a_id, &count);
    json->buffer->failed |= !joints;
    fix_begin(json, "fix", pair->world, "batch", NULL);
    json_begin_array(json, "calls");
    for (uint32_t i = 0; joints && i < count; i++) {
        PhysdJointDef joint = physd_joint_get(physics, joints[i]);
        if (!joint.collide && joint.b.generation &&
            (joint.a.index == pair->b_id.index || joint.b.index == pair->b_id.index)) {
            fix_begin(json, NULL, pair->world, "joint_set", NULL);
            json_string(json, "joint", joint.name);
            json_bool(json, "collide", true);
            fix_end(json);
        }
    }
    json_end_array(json);
    fix_end(json);
    free(joints);
}

// Moves a dynamic one of the two across the gap.
static void write_approach(JsonWriter *json, const Pair *pair) {
    bool first = pair->a.type == PHYSD_DYNAMIC;
    const PhysdBodyDef *def = first ? &pair->a : &pair->b;
    double travel = first ? pair->apart.distance : -pair->apart.distance;
    PhysdVec3 way = pair->apart.direction;
    fix_begin(json, "fix", pair->world, "body_set", def->name);
    json_point(json, "position",
               (PhysdPoint){def->position.x + way.x * travel, def->position.y + way.y * travel,
                            def->position.z + way.z * travel});
    fix_end(json);
}

static void write_fix(JsonWriter *json, const Pair *pair) {
    const World *world = pair->world;
    switch (pair->apart.reason) {
    case PHYSD_APART_DISABLED:
        fix_write(json, world, "body_set", pair->culprit->name, "enabled", "true");
        break;
    case PHYSD_APART_TRIGGER:
        fix_write(json, world, "body_set", pair->culprit->name, "trigger", "false");
        break;
    case PHYSD_APART_CANNOT_COLLIDE:
        fix_write(json, world, "body_set", pair->culprit->name, "can_collide", "true");
        break;
    case PHYSD_APART_FILTERED:
        write_admission(json, pair);
        break;
    case PHYSD_APART_IGNORED:
        write_notice(json, pair);
        break;
    case PHYSD_APART_JOINTED:
        write_joint_admission(json, pair);
        break;
    case PHYSD_APART_NEITHER_DYNAMIC:
        fix_make_dynamic(json, world, pair->b.type == PHYSD_KINEMATIC ? &pair->b : &pair->a);
        break;
    case PHYSD_APART_DISTANT:
        write_approach(json, pair);
        break;
    case PHYSD_APART_NOT_STEPPED:
        fix_write(json, world, "sim_step", NULL, "ticks", "1");
        break;
    default:
        json_null(json, "fix");
    }
}

typedef struct PairArguments {
    Target target;
    const char *a, *b;
} PairArguments;

static const Field pair_fields[] = {
    WORLD_FIELD, BODY_FIELD(PairArguments, a), BODY_FIELD(PairArguments, b), {0}};

static bool why_no_contact(Job *job) {
    const PairArguments *arguments = job->arguments;
    const PhysdWorld *physics = job->world->physics;
    Pair pair = {.world = job->world};
    if (!body_need(physics, arguments->a, "a", &pair.a_id, job->fault) ||
        !body_need(physics, arguments->b, "b", &pair.b_id, job->fault)) {
        return false;
    }
    if (pair.a_id.index == pair.b_id.index) {
        return fault_set(job->fault, FAULT_INVALID, "b", "must be another body than a");
    }
    pair.a = physd_body_get(physics, pair.a_id);
    pair.b = physd_body_get(physics, pair.b_id);
    pair.apart = physd_why_no_contact(physics, pair.a_id, pair.b_id);
    pair.culprit =
        pair.apart.culprit.generation && pair.apart.culprit.index == pair.b_id.index ? &pair.b : &pair.a;

    PhysdApartReason reason = pair.apart.reason;
    json_string(job->json, "reason",
                reason == PHYSD_APART_TOUCHING ? NULL : reason_names[reason - PHYSD_APART_NO_COLLIDER]);
    Buffer detail = {0};
    explain(&detail, &pair);
    json_take_string(job->json, "detail", &detail);
    if (reason == PHYSD_APART_DISTANT) {
        json_double(job->json, "distance", pair.apart.distance);
    }
    write_fix(job->json, &pair);
    return true;
}

const Tool why_no_contact_tool = {
    .name = "why_no_contact",
    .about = "Why two bodies do not touch, or pass through each other: the cause (null if they touch), and a "
             "ready "
             "call that removes it.",
    .details = "Reasons are considered in the order listed.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(PairArguments, pair_fields)},
    .result =
        (const Field[]){
            {"reason", &(const Type){CHOICE(reason_names)}, "Null if they touch", .flags = FIELD_NULLABLE},
            {"detail", &type_string, .about = "The cause in words, with its figures"},
            {"distance", &type_double, "For apart: between the nearest surfaces", "m",
             .flags = FIELD_OPTIONAL},
            FIX_RESULT,
            {0},
        },
    .example = "{\"a\":\"crate\",\"b\":\"ground\"}",
    .handle = why_no_contact,
};
