// soft_edit: pins, attachments, cuts, tears and repair.
#include "protocol/scene/lookup.h"
#include "protocol/soft/region.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

#include <string.h>

typedef struct CutSpec {
    Given given;
    PhysdSoftCut cut;
} CutSpec;

#define CUT_POINT(member)                                                           \
    AT(CutSpec, cut.member), .flags = FIELD_OPTIONAL, .min = -PHYSD_MAX_COORDINATE, \
                             .max = PHYSD_MAX_COORDINATE

static const Field cut_fields[] = {
    {"point", &type_point, "On a plane", CUT_POINT(point)},
    {"normal", &type_direction, "Of the plane", AT(CutSpec, cut.normal), .flags = FIELD_OPTIONAL},
    {"a", &type_point, "Or a blade's corner", CUT_POINT(corners[0])},
    {"b", &type_point, "Its second", CUT_POINT(corners[1])},
    {"c", &type_point, "Its third", CUT_POINT(corners[2])},
    {0},
};

static bool finish_cut(Reader *reader, void *record) {
    CutSpec *spec = record;
    PhysdSoftCut *cut = &spec->cut;
    int plane = is_given(spec, &cut->point) + is_given(spec, &cut->normal);
    int blade = is_given(spec, &cut->corners[0]) + is_given(spec, &cut->corners[1]) +
                is_given(spec, &cut->corners[2]);
    cut->is_blade = blade > 0;
    return (plane == 2 && blade == 0) || (plane == 0 && blade == 3) ||
           fault_set(reader->fault, FAULT_INVALID, NULL,
                     "give point and normal for a plane, or a, b and c for a blade");
}

// True, for all, leaves the name NULL.
static bool read_which(Reader *reader, const Field *field, cJSON *json, void *value) {
    return cJSON_IsTrue(json) ||
           (cJSON_IsString(json) ? type_name.read(reader, field, json, value)
                                 : schema_refuse(reader, "a name, or true for all", json));
}

static const Type which_type = {.label = "name or true",
                                .schema = "\"anyOf\":[{\"type\":\"string\"},{\"type\":\"boolean\"}]",
                                .size = sizeof(char *),
                                .read = read_which};

typedef struct EditArguments {
    Target target;
    const char *body, *release, *detach;
    bool repair;
    PhysdRegion tear;
    HoldSpec pin, attach;
    CutSpec cut;
} EditArguments;

enum { FIRST_VERB = 2 };

static const Field edit_fields[] = {
    WORLD_FIELD,
    BODY_FIELD(EditArguments, body),
    [FIRST_VERB] = {"pin", &pin_type, "Holds a region; with no region, aims the pin of that name anew",
                    AT(EditArguments, pin)},
    {"release", &which_type, "A pin's name, or true for all", AT(EditArguments, release)},
    {"attach", &attachment_type, "Ties a region to a rigid body", AT(EditArguments, attach)},
    {"detach", &which_type, "A rigid body's name, or true for all", AT(EditArguments, detach)},
    {"cut", &(const Type){RECORD(CutSpec, cut_fields), .finish = finish_cut}, "In world space",
     AT(EditArguments, cut)},
    {"tear", &region_type, "Opens the body at these particles", AT(EditArguments, tear)},
    {"repair", &type_bool, "True takes out every dent", AT(EditArguments, repair), .flags = FIELD_OPTIONAL},
    {0},
};

static bool finish_edit(Reader *reader, void *record) {
    const EditArguments *edit = record;
    const Field *verb = record_first_given(edit_fields + FIRST_VERB, edit);
    if (!verb) {
        return fault_set(reader->fault, FAULT_INVALID, NULL,
                         "give one of pin, release, attach, detach, cut, tear and repair");
    }
    const Field *second = record_first_given(verb + 1, edit);
    if (second) {
        return fault_set(reader->fault, FAULT_INVALID, second->name,
                         "cannot be given with %s; use batch for several", verb->name);
    }
    return edit->repair || !is_given(edit, &edit->repair) ||
           fault_set(reader->fault, FAULT_INVALID, "repair", "must be true");
}

static bool edit_hold(Job *job, PhysdBodyId id, const HoldSpec *spec) {
    PhysdWorld *physics = job->world->physics;
    uint32_t count = physd_soft_state(physics, id).hold_count;
    uint32_t hold = spec->name && !is_given(spec, &spec->region) ? 0 : count;
    while (hold < count && strcmp(physd_soft_hold_state(physics, id, hold).hold.name, spec->name) != 0) {
        hold++;
    }
    PhysdError error;
    if (hold < count &&
        !physd_soft_aim(physics, id, hold, is_given(spec, &spec->target) ? &spec->target : NULL, &error)) {
        return fault_from_physics(job->fault, &error);
    }
    if (hold == count && !hold_add(physics, id, spec, job->fault)) {
        return false;
    }
    PhysdSoftHoldState state = physd_soft_hold_state(physics, id, hold);
    if (hold_is_pin(&state.hold)) {
        json_string(job->json, "pin", state.hold.name);
    }
    json_uint(job->json, "particles", state.particles);
    return true;
}

static bool edit_release(Job *job, PhysdBodyId id, bool pins, const char *name) {
    uint32_t released;
    if (!world_guard(job->world, job->fault) ||
        !holds_release(job->world->physics, id, pins, name, &released, job->fault)) {
        return false;
    }
    json_uint(job->json, "released", released);
    return released > 0 || !name ||
           fault_set(job->fault, FAULT_NOT_FOUND, NULL,
                     pins ? "the body has no pin named \"%s\"" : "the body is not attached to \"%s\"", name);
}

static bool edit_open(Job *job, PhysdBodyId id, const EditArguments *edit) {
    PhysdWorld *physics = job->world->physics;
    PhysdTearReport report;
    PhysdError error;
    if (!(is_given(edit, &edit->cut) ? physd_soft_cut(physics, id, &edit->cut.cut, &report, &error)
                                     : physd_soft_tear(physics, id, &edit->tear, &report, &error))) {
        return fault_from_physics(job->fault, &error);
    }
    json_uint(job->json, "opened", report.opened);
    json_begin_array(job->json, "pieces");
    for (uint32_t i = 0; i < report.piece_count; i++) {
        json_string(job->json, NULL, physd_body_name(physics, report.pieces[i]));
    }
    json_end_array(job->json);
    return true;
}

static bool apply_verb(Job *job, PhysdBodyId id, const EditArguments *edit) {
    PhysdError error;
    if (edit->repair) {
        return physd_soft_repair(job->world->physics, id, &error) || fault_from_physics(job->fault, &error);
    }
    if (is_given(edit, &edit->pin) || is_given(edit, &edit->attach)) {
        return edit_hold(job, id, is_given(edit, &edit->pin) ? &edit->pin : &edit->attach);
    }
    if (is_given(edit, &edit->release)) {
        return edit_release(job, id, true, edit->release);
    }
    return is_given(edit, &edit->detach) ? edit_release(job, id, false, edit->detach)
                                         : edit_open(job, id, edit);
}

static bool edit_soft(Job *job) {
    const EditArguments *edit = job->arguments;
    PhysdBodyId id;
    return body_need(job->world->physics, edit->body, "body", &id, job->fault) &&
           soft_need(job->world->physics, id, "body", job->fault) &&
           (apply_verb(job, id, edit) ||
            fault_in_key(job->fault, record_first_given(edit_fields + FIRST_VERB, edit)->name));
}

const Tool soft_edit_tool = {
    .name = "soft_edit",
    .about = "Pin, release, attach, detach, cut, tear or repair a soft body: one in a call. Make one with "
             "body_add; see describe \"soft\".",
    .details =
        "A cut or tear acts at once and opens the body between its elements. Pieces become bodies, and the "
        "torn body keeps the largest.",
    .kind = TOOL_EDIT,
    .arguments = &(const Type){RECORD(EditArguments, edit_fields), .finish = finish_edit},
    .result =
        (const Field[]){
            {"pin", &type_name, "The pin's name", .flags = FIELD_OPTIONAL},
            {"particles", &type_u32, "That the pin or attachment holds", .flags = FIELD_OPTIONAL},
            {"released", &type_u32, "Pins or attachments", .flags = FIELD_OPTIONAL},
            {"opened", &type_u32, "Particles that a cut or tear split; 0 if it missed",
             .flags = FIELD_OPTIONAL},
            {"pieces", LIST_OF(&type_name), "The new bodies", .flags = FIELD_OPTIONAL},
            {0},
        },
    .setup = JELLY_SETUP,
    .example = "{\"body\":\"jelly\",\"cut\":{\"point\":[0,0,6],\"normal\":[1,0,0]}}",
    .handle = edit_soft,
};
