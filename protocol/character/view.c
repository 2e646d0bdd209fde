// A character in bodyState.
#include "protocol/character/format.h"
#include "protocol/observe/body_view.h"

static const char *const mode_names[] = {"airborne", "grounded", "wedged",       "seated",   "hanging",
                                         "vaulting", "mantling", "transferring", "lowering", NULL};
static const char *const hindrance_names[] = {"none",      "blocked", "too_steep", "too_high",
                                              "too_heavy", "no_room", "ledge_end", NULL};

static const Field foot_fields[] = {
    {"position", &type_point, "Of the sole", "m", AT(PhysdFoot, position)},
    {"normal", &type_vec3, "Of the sole", AT(PhysdFoot, normal)},
    {"rotation", &type_quat, "From a foot that is level and points along -Z", AT(PhysdFoot, rotation)},
    {"tilt", &type_float, "From level, at most 35 degrees", "rad", AT(PhysdFoot, tilt)},
    {"planted", &type_bool, "Held in place on the ground", AT(PhysdFoot, planted)},
    {0},
};

#define STATE(member) AT(PhysdCharacterState, member)

// Fields of these types have no place in the state, and are written apart.
static const Type any_name = {.label = "string", .schema = "\"type\":\"string\""};
static const Type any_object = {.label = "object", .schema = "\"type\":\"object\""};

static const Field view_fields[] = {
    {"grounded", &type_bool, "Stands on ground within its slope limit", STATE(grounded)},
    {"mode", &(const Type){CHOICE(mode_names)}, "What it is doing", STATE(mode)},
    {"speed", &type_float, "Level, over its ground or along its ledge", "m/s", STATE(speed)},
    {"ground_normal", &type_vec3, "Zero unless it is grounded", STATE(ground_normal)},
    {"slope", &type_float, "Of the ground", "rad", STATE(slope)},
    {"support_velocity", &type_vec3, "Of its support, where it is", "m/s", STATE(support_velocity)},
    {"hindrance", &(const Type){CHOICE(hindrance_names)}, "What kept it from moving as asked",
     STATE(hindrance)},
    {"progress", &type_float, "Of a climbing move, from 0 to 1", STATE(progress)},
    {"foot_weight", &type_float, "How far an animation should follow the feet, from 0 to 1",
     STATE(foot_weight)},
    {"up", &type_vec3, "Against its gravity", STATE(up)},
    {"height", &type_float, "Of the capsule", "m", STATE(height)},
    {"radius", &type_float, "Of the capsule", "m", STATE(radius)},
    {"support", &any_name, "The body that it stands, hangs or sits on", .flags = FIELD_NULLABLE},
    {"blocked_by", &any_name, "The body that hindered it", .flags = FIELD_NULLABLE},
    {"seat", &any_object, "As given", .flags = FIELD_OPTIONAL},
    {"feet", LIST_OF(OBJECT_OF(foot_fields)), .about = "Left and right"},
    {"settings", &any_object, .about = "Its settings and controls, with their defaults put in"},
    {0},
};

bool character_look(const PhysdWorld *physics, PhysdBodyId id, void *view) {
    _Static_assert(sizeof(PhysdCharacterState) <= PART_VIEW_BYTES, "a view must hold the state");
    if (!physd_character_get(physics, id)) {
        return false;
    }
    *(PhysdCharacterState *)view = physd_character_state(physics, id);
    return true;
}

static void write_name(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id) {
    json_string(json, key, id.generation ? physd_body_name(physics, id) : NULL);
}

static void write_view(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    const BodySource *source = value;
    PhysdCharacterState state;
    if (!character_look(source->physics, source->id, &state)) {
        return;
    }
    json_begin_object(json, key);
    record_write(json, view_fields, &state, NULL);
    write_name(json, "support", source->physics, state.support);
    write_name(json, "blocked_by", source->physics, state.blocker);
    if (state.seat.body.generation) {
        character_write_seat(json, source->physics, &state.seat);
    }
    json_begin_array(json, "feet");
    record_write_object(json, NULL, foot_fields, &state.feet[0]);
    record_write_object(json, NULL, foot_fields, &state.feet[1]);
    json_end_array(json);
    PhysdCharacterDef def = *physd_character_get(source->physics, source->id);
    def.jump_height = state.jump_height;
    def.run_speed = state.run_speed;
    json_begin_object(json, "settings");
    character_write_def(json, &def, true);
    json_end_object(json);
    json_end_object(json);
}

const Type character_view_type = {.label = "object", .fields = view_fields, .write = write_view};
