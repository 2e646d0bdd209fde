// body_set: live changes to a body and its colliders.
#include "protocol/base/names.h"
#include "protocol/scene/body.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

#include <string.h>

typedef struct Destination {
    Given given;
    PhysdPoint position;
    PhysdQuat rotation;
} Destination;

static const Field destination_fields[] = {
    {"position", &type_point, "Default: where it is", "m", AT(Destination, position), .flags = FIELD_OPTIONAL,
     .min = -PHYSD_MAX_COORDINATE, .max = PHYSD_MAX_COORDINATE},
    {"rotation", &type_quat, "Default: as it is", AT(Destination, rotation), .flags = FIELD_OPTIONAL},
    {0},
};

// A bare point stands for {position}.
static bool read_destination(Reader *reader, const Field *field, cJSON *json, void *value) {
    Reader whole = *reader;
    whole.patch = false;
    if (cJSON_IsObject(json) && !cJSON_HasObjectItem(json, "x")) {
        return record_read(&whole, field, json, value);
    }
    Destination *destination = value;
    mark_given(destination, &destination->position);
    return type_point.read(&whole, &destination_fields[0], json, &destination->position);
}

typedef struct ColliderChoice {
    const char *name;
    uint32_t index;
} ColliderChoice;

static bool read_choice(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    ColliderChoice *choice = value;
    return cJSON_IsString(json) ? schema_read(reader, &type_name, json, (void *)&choice->name)
                                : schema_read(reader, &type_u32, json, &choice->index);
}

static const Type destination_type = {
    .label = "[x,y,z] or object",
    .schema = "\"anyOf\":[{\"type\":\"array\",\"items\":{\"type\":\"number\"}},{\"type\":\"object\"}]",
    .size = sizeof(Destination),
    .read = read_destination,
    .fields = destination_fields,
};

static const Type choice_type = {.label = "name or index",
                                 .schema = "\"anyOf\":[{\"type\":\"string\"},{\"type\":\"integer\"}]",
                                 .size = sizeof(ColliderChoice),
                                 .read = read_choice};

typedef struct SetArguments {
    Target target;
    const char *body;
    ColliderChoice collider;
    Destination move_to;
    BodySpec patch;
} SetArguments;

static const Field set_fields[] = {
    WORLD_FIELD,
    BODY_FIELD(SetArguments, body),
    {"collider", &choice_type, "Picks one collider; name, position and rotation are then its own",
     AT(SetArguments, collider)},
    {"move_to", &destination_type,
     "Kinematic: travel there over the next tick; [x,y,z] or {position, rotation}",
     AT(SetArguments, move_to)},
    {"patch", &body_type, AT(SetArguments, patch), .flags = FIELD_INLINE | FIELD_PATCH},
    {0},
};

static bool finish_set(Reader *reader, void *record) {
    const SetArguments *set = record;
    return !is_given(set, &set->collider) || !is_given(&set->patch, &set->patch.colliders) ||
           fault_set(reader->fault, FAULT_INVALID, "collider",
                     "cannot be given with `colliders`, which replaces them all");
}

static bool find_collider(const PhysdBodyDef *def, ColliderChoice choice, uint32_t *index, Fault *fault) {
    if (!choice.name) {
        *index = choice.index;
        return choice.index < def->collider_count ||
               fault_set(fault, FAULT_NOT_FOUND, "collider", "must be below the body's count of %u, got %u",
                         def->collider_count, choice.index);
    }
    for (*index = 0; *index < def->collider_count; ++*index) {
        if (def->colliders[*index].name && strcmp(def->colliders[*index].name, choice.name) == 0) {
            return true;
        }
    }
    Suggestion suggestion = {.wanted = choice.name};
    for (uint32_t i = 0; i < def->collider_count; i++) {
        if (def->colliders[i].name && !suggestion_offer(&suggestion, def->colliders[i].name)) {
            break;
        }
    }
    fault_set(fault, FAULT_NOT_FOUND, "collider", "no collider of \"%s\" is named \"%s\"", def->name,
              choice.name);
    return suggestion_append(&suggestion, fault);
}

// With a collider picked, the three fields that a body and a collider share go to the collider.
static void redirect_shared_fields(const BodySpec *patch, const PhysdBodyDef *before, PhysdBodyDef *def,
                                   PhysdCollider *collider) {
    if (is_given(patch, &patch->def.name)) {
        collider->name = def->name;
    }
    if (is_given(patch, &patch->def.position)) {
        collider->position =
            (PhysdVec3){(float)def->position.x, (float)def->position.y, (float)def->position.z};
    }
    if (is_given(patch, &patch->def.rotation)) {
        collider->rotation = def->rotation;
    }
    def->name = before->name;
    def->position = before->position;
    def->rotation = before->rotation;
}

// Collider fields go to the one that is picked, or else to all; a body with none gains one.
static bool patch_colliders(Job *job, const PhysdBodyDef *before, PhysdBodyDef *def) {
    const SetArguments *arguments = job->arguments;
    const ColliderSpec *spec = &arguments->patch.collider;
    bool picked = is_given(arguments, &arguments->collider);
    uint32_t first = 0;
    if (picked && !find_collider(before, arguments->collider, &first, job->fault)) {
        return false;
    }
    if (!picked && before->collider_count > 1 && is_given(spec, &spec->shape)) {
        return fault_set(job->fault, FAULT_INVALID, "collider",
                         "is required to change a shape, since \"%s\" has %u", before->name,
                         before->collider_count);
    }
    bool existing = before->collider_count > 0;
    def->collider_count = existing ? before->collider_count : 1;
    PhysdCollider *colliders = job_alloc(job, def->collider_count, sizeof *colliders);
    if (!colliders) {
        return false;
    }
    if (existing) {
        memcpy(colliders, before->colliders, before->collider_count * sizeof *colliders);
    }
    def->colliders = colliders;
    for (uint32_t i = first; i < (picked ? first + 1 : def->collider_count); i++) {
        if (!collider_apply(spec, existing, &colliders[i], job->fault)) {
            return false;
        }
    }
    if (picked) {
        redirect_shared_fields(&arguments->patch, before, def, &colliders[first]);
    }
    return true;
}

static bool set_definition(Job *job, PhysdBodyId id) {
    const SetArguments *arguments = job->arguments;
    const BodySpec *patch = &arguments->patch;
    PhysdBodyDef before = physd_body_get(job->world->physics, id);
    PhysdBodyDef def = before;
    body_apply(patch, &def);
    if (!body_check_sleep(patch, def.type, job->fault)) {
        return false;
    }
    if ((is_given(patch, &patch->collider) || is_given(arguments, &arguments->collider)) &&
        !patch_colliders(job, &before, &def)) {
        return false;
    }
    SoftChange soft;
    if (!soft_spec_change(is_given(patch, &patch->soft), patch->soft, &patch->collider, &def, &soft,
                          job->fault)) {
        return false;
    }
    bool typed = is_given(patch, &patch->def.type) || is_given(patch, &patch->anchored);
    if (!body_parts_prepare(job->world->physics, id, &patch->links.parts, typed, &def, job->arena,
                            job->fault)) {
        return false;
    }
    PhysdError error;
    if (physd_body_set(job->world->physics, id, &def, &error)) {
        return true;
    }
    error.collider = is_given(patch, &patch->colliders) ? error.collider : -1;
    return fault_from_physics(job->fault, &error);
}

static bool move_to(Job *job, PhysdBodyId id, const Destination *destination) {
    PhysdBodyDef def = physd_body_get(job->world->physics, id);
    PhysdPoint position =
        is_given(destination, &destination->position) ? destination->position : def.position;
    PhysdQuat rotation = is_given(destination, &destination->rotation) ? destination->rotation : def.rotation;
    PhysdError error;
    if (physd_body_move_to(job->world->physics, id, position, rotation, &error)) {
        return true;
    }
    error.field[0] = '\0';
    fault_from_physics(job->fault, &error);
    return fault_in_key(job->fault, "move_to");
}

static bool set_body(Job *job) {
    const SetArguments *arguments = job->arguments;
    const BodySpec *patch = &arguments->patch;
    PhysdBodyId id;
    if (!body_need(job->world->physics, arguments->body, "body", &id, job->fault)) {
        return false;
    }
    bool defines = body_spec_defines(patch) || is_given(arguments, &arguments->collider) ||
                   body_parts_need_preparing(job->world->physics, id, &patch->links.parts);
    const BodyLinks *links = &patch->links;
    bool moves = is_given(arguments, &arguments->move_to);
    int changes = defines + moves + is_given(links, &links->ignore) + is_given(links, &links->movers);
    for (PartSlot slot = 0; slot < SLOT_COUNT; slot++) {
        changes += is_given(&links->parts, (const void *)&links->parts.specs[slot]);
    }
    bool rigged = links->parts.specs[SLOT_RIG] != NULL; // which is several changes by itself
    if ((changes > 1 || rigged) && !world_guard(job->world, job->fault)) {
        return false;
    }
    if (!body_parts_remove(job->world->physics, id, &links->parts, job->fault) ||
        (defines && !set_definition(job, id)) || (moves && !move_to(job, id, &arguments->move_to)) ||
        !body_links_apply(job->world->physics, id, links, false, job->fault) ||
        (body_spec_sleeps(patch) && !body_keep_asleep(job->world->physics, id, job->fault))) {
        return false;
    }
    json_string(job->json, "name", physd_body_name(job->world->physics, id));
    if (rigged) {
        json_begin_array(job->json, "warnings");
        body_parts_warn(job->json, &links->parts, physd_body_name(job->world->physics, id));
        json_end_array(job->json);
    }
    return true;
}

const Tool body_set_tool = {
    .name = "body_set",
    .about = "Change any fields of a body, live, and wake it. Only those given change, and null resets one. "
             "position "
             "teleports. describe \"body\" explains each field.",
    .details =
        "Objects merge and arrays replace. A collider's fields change the one that `collider` picks, or else "
        "all of the body's; changing a shape needs `collider` if the body has several. `name` renames.",
    .kind = TOOL_EDIT,
    .arguments = &(const Type){RECORD(SetArguments, set_fields), .finish = finish_set},
    .result = (const Field[]){{"name", &type_name, .about = "The body's, after the change"},
                              {"warnings", LIST_OF(&type_string), "On a rig", .flags = FIELD_OPTIONAL},
                              {0}},
    .example = "{\"body\":\"crate\",\"position\":[0,2,6],\"velocity\":[0,5,0],\"restitution\":0.6}",
    .handle = set_body,
};
