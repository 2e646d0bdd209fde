// The fields of a mover, and which types take each.
#include "protocol/joints/mover.h"

#include "physd/joint.h"

#include <string.h>

typedef struct MoverSpec {
    Given given;
    PhysdMover mover;
    PhysdVec3 force, torque, velocity, angular_velocity; // the one that its type takes is its vector
} MoverSpec;

static const char *const kind_names[] = {
    "force", "torque", "velocity", "angular_velocity", "align_position", "align_orientation", NULL};

#define OWN(member) AT(MoverSpec, mover.member)

static const Field mover_fields[] = {
    {"type", &(const Type){CHOICE(kind_names)}, "Says which of the next six fields it needs", OWN(type),
     .flags = FIELD_REQUIRED},
    {"force", &type_vec3, "That lasts", "N", AT(MoverSpec, force), .flags = FIELD_OPTIONAL},
    {"torque", &type_vec3, "That lasts", "N m", AT(MoverSpec, torque), .flags = FIELD_OPTIONAL},
    {"velocity", &type_vec3, "To hold", "m/s", AT(MoverSpec, velocity), .flags = FIELD_OPTIONAL},
    {"angular_velocity", &type_vec3, "To hold", "rad/s", AT(MoverSpec, angular_velocity),
     .flags = FIELD_OPTIONAL},
    {"position", &type_point, "align_position: where to bring the body's origin", "m", OWN(position),
     .flags = FIELD_OPTIONAL},
    {"rotation", &type_quat, "align_orientation: the rotation to bring it to", OWN(rotation),
     .flags = FIELD_OPTIONAL},
    {"local", &type_bool, "The force, torque or velocity, and `axes`, turn with the body", OWN(local)},
    {"point", &type_vec3, "force: where it acts, local to the body; default the centre of mass", "m",
     OWN(point), .flags = FIELD_OPTIONAL},
    {"axes", &type_axes, "Along which a velocity, angular velocity or position is held; the others stay free",
     OWN(axes)},
    {"axis", &type_vec3,
     "align_orientation: align only this local direction, as [0,1,0] keeps a body upright", OWN(axis),
     .flags = FIELD_OPTIONAL},
    {"max_force", &type_float,
     "For the types that hold or align, a torque for the angular ones; left out, unlimited", "N or N m",
     OWN(max_force), .flags = FIELD_OPTIONAL, .max = PHYSD_MAX_FORCE},
    {"max_speed", &type_float, "While aligning", "m/s or rad/s", OWN(max_speed), .flags = FIELD_OPTIONAL,
     .max = PHYSD_MAX_SPEED},
    {"responsiveness", &type_float, "While aligning, what is left shrinks as exp(-responsiveness t)", "1/s",
     OWN(responsiveness), .max = PHYSD_MAX_RESPONSIVENESS},
    {0},
};

enum { MAX_TAKEN = 5 };

// The fields that each type takes, of which it needs the first.
static const char *const taken_fields[PHYSD_MOVER_TYPE_COUNT][MAX_TAKEN + 1] = {
    [PHYSD_MOVER_FORCE] = {"force", "local", "point"},
    [PHYSD_MOVER_TORQUE] = {"torque", "local"},
    [PHYSD_MOVER_VELOCITY] = {"velocity", "local", "axes", "max_force"},
    [PHYSD_MOVER_ANGULAR_VELOCITY] = {"angular_velocity", "local", "axes", "max_force"},
    [PHYSD_MOVER_ALIGN_POSITION] = {"position", "axes", "max_force", "max_speed", "responsiveness"},
    [PHYSD_MOVER_ALIGN_ORIENTATION] = {"rotation", "axis", "max_force", "max_speed", "responsiveness"},
};

static const Field *needed_field(PhysdMoverType type) {
    return field_find(mover_fields, taken_fields[type][0], NULL);
}

static void *member_of(MoverSpec *spec, const Field *field) {
    return (char *)spec + field->offset;
}

static bool check_taken(PhysdMoverType type, const char *name, Fault *fault) {
    for (const char *const *taken = taken_fields[type]; *taken; taken++) {
        if (strcmp(*taken, name) == 0) {
            return true;
        }
    }
    fault_set(fault, FAULT_INVALID, name, "is not for a mover of type %s, which takes:", kind_names[type]);
    for (const char *const *taken = taken_fields[type]; *taken; taken++) {
        fault_append(fault, "%s%s", taken == taken_fields[type] ? " " : ", ", *taken);
    }
    return false;
}

static void set_defaults(void *record) {
    ((MoverSpec *)record)->mover = physd_mover_default(PHYSD_MOVER_FORCE);
}

static bool finish_mover(Reader *reader, void *record) {
    MoverSpec *spec = record;
    PhysdMover *mover = &spec->mover;
    for (const Field *field = mover_fields + 1; field->name; field++) {
        if (is_given(spec, member_of(spec, field)) && !check_taken(mover->type, field->name, reader->fault)) {
            return false;
        }
    }
    const Field *needed = needed_field(mover->type);
    if (!is_given(spec, member_of(spec, needed))) {
        return fault_set(reader->fault, FAULT_INVALID, needed->name, "is required for a mover of type %s",
                         kind_names[mover->type]);
    }
    if (needed->type == &type_vec3) {
        mover->vector = *(const PhysdVec3 *)member_of(spec, needed);
    }
    mover->at_point = is_given(spec, &mover->point);
    PhysdError error;
    return physd_movers_check(mover, 1, &error) || fault_from_physics(reader->fault, &error);
}

const Type mover_type = {
    RECORD(MoverSpec, mover_fields),
    .defaults = set_defaults,
    .finish = finish_mover,
    .topic = "mover",
    .about = "One of a dynamic body's `movers`, which act on every tick until the list is replaced: a force "
             "or torque, "
             "a velocity or angular velocity that is held, or a position or rotation that is sought.",
    .example = "{\"tool\":\"body_set\",\"arguments\":{\"body\":\"crate\",\"movers\":["
               "{\"type\":\"align_position\",\"position\":[2,3,0],\"max_force\":20000,\"max_speed\":4},"
               "{\"type\":\"angular_velocity\",\"angular_velocity\":[0,1,0],\"max_force\":500}]}}",
};

bool movers_apply(PhysdWorld *physics, PhysdBodyId id, List specs, Fault *fault) {
    PhysdMover movers[PHYSD_MAX_MOVERS];
    for (uint32_t i = 0; i < specs.count; i++) {
        movers[i] = ((const MoverSpec *)specs.items)[i].mover;
    }
    PhysdError error;
    return physd_body_set_movers(physics, id, movers, specs.count, &error) ||
           fault_from_physics(fault, &error);
}

// A field is written where it differs from `usual`, which has NaN in those that must be written.
void mover_write(JsonWriter *json, const PhysdMover *mover) {
    MoverSpec spec = {.mover = *mover};
    MoverSpec usual = {.mover = physd_mover_default(PHYSD_MOVER_TYPE_COUNT)};
    const Field *needed = needed_field(mover->type);
    if (needed->type == &type_vec3) {
        *(PhysdVec3 *)member_of(&spec, needed) = mover->vector;
    }
    memset(member_of(&usual, needed), 0xff, needed->size);
    if (mover->at_point) {
        memset(&usual.mover.point, 0xff, sizeof usual.mover.point);
    }
    json_begin_object(json, NULL);
    record_write(json, mover_fields, &spec, &usual);
    json_end_object(json);
}

void movers_write(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id, bool always) {
    PhysdMover movers[PHYSD_MAX_MOVERS];
    uint32_t count = physd_body_movers(physics, id, movers);
    if (count > 0 || always) {
        json_begin_array(json, key);
        for (uint32_t i = 0; i < count; i++) {
            mover_write(json, &movers[i]);
        }
        json_end_array(json);
    }
}
