// Reading and writing a character's fields.
#include "protocol/character/format.h"

#include "protocol/scene/lookup.h"

#include <string.h>

#define ADULT_RADIUS 0.3f // m

typedef struct SeatSpec {
    Given given;
    const char *body; // NULL for no seat
    PhysdSeat seat;
} SeatSpec;

static const Field seat_fields[] = {
    {"body", &type_name, "That it sits on", AT(SeatSpec, body), .flags = FIELD_REQUIRED},
    {"position", &type_vec3, "Of the capsule's centre, local to that body", "m", AT(SeatSpec, seat.position),
     .min = -PHYSD_MAX_SIZE, .max = PHYSD_MAX_SIZE},
    {"rotation", &type_quat, "Local to that body", AT(SeatSpec, seat.rotation)},
    {0},
};

static void seat_defaults(void *record) {
    ((SeatSpec *)record)->seat.rotation.w = 1.0f;
}

static const Type seat_type = {RECORD(SeatSpec, seat_fields), .defaults = seat_defaults};

typedef struct CharacterSpec {
    Given given;
    float height, radius;
    PhysdCharacterDef def;
    SeatSpec seat;
} CharacterSpec;

#define DEF(member) AT(CharacterSpec, def.member)
#define LENGTH .max = PHYSD_MAX_CHARACTER_HEIGHT

static const Field character_fields[] = {
    {"height", &type_float, "Of the capsule, whose centre is the body's position", "m",
     AT(CharacterSpec, height), .flags = FIELD_INPUT_ONLY | FIELD_ABOVE_MIN, LENGTH},
    {"radius", &type_float, "Of the capsule; by default a sixth of the height", "m",
     AT(CharacterSpec, radius), .flags = FIELD_INPUT_ONLY | FIELD_OPTIONAL, .min = PHYSD_MIN_CHARACTER_RADIUS,
     LENGTH},
    {"move", &type_vec3,
     "Its velocity over what it stands on, held until changed; up counts only with no gravity", "m/s",
     DEF(move), .min = -PHYSD_MAX_CHARACTER_SPEED, .max = PHYSD_MAX_CHARACTER_SPEED},
    {"jump", &type_flag, "True asks for one jump, also off a seat or along a ledge", DEF(jump)},
    {"climb", &type_flag, "While true, it vaults, grabs and mantles the ledges that it moves against",
     DEF(climb)},
    {"drop", &type_flag, "True lowers it over the edge ahead, or lets go of a ledge; needs climb", DEF(drop)},
    {"seat", &seat_type, "Holds it on a body; null gets up", AT(CharacterSpec, seat),
     .flags = FIELD_OPTIONAL},
    {"slope_limit", &type_float, "The steepest ground that it stands on", "rad", DEF(slope_limit),
     .max = PHYSD_MAX_CHARACTER_SLOPE},
    {"step_height", &type_float, "The highest step that it walks up", "m", DEF(step_height), LENGTH},
    {"ground_snap", &type_float, "The deepest drop that it follows without falling", "m", DEF(ground_snap),
     LENGTH},
    {"jump_height", &type_float, "Of a jump's apex; by default 0.55 + 0.35 height / 1.8", "m",
     DEF(jump_height), .flags = FIELD_OPTIONAL, LENGTH},
    {"coyote_time", &type_float, "How long after leaving the ground it may still jump", "s", DEF(coyote_time),
     .max = PHYSD_MAX_CHARACTER_GRACE},
    {"jump_buffer", &type_float, "How long a jump asked for in the air waits for the ground", "s",
     DEF(jump_buffer), .max = PHYSD_MAX_CHARACTER_GRACE},
    {"run_speed", &type_float,
     "Scales vaults and strides, and does not limit move; by default 3.9 height / 1.8", "m/s", DEF(run_speed),
     .flags = FIELD_OPTIONAL | FIELD_ABOVE_MIN, .max = PHYSD_MAX_CHARACTER_SPEED},
    {"push_mass", &type_float, "It pushes dynamic bodies up to this mass", "kg", DEF(push_mass),
     .max = PHYSD_MAX_MASS},
    {0},
};

static void character_defaults(void *record) {
    CharacterSpec *spec = record;
    spec->height = PHYSD_CHARACTER_HEIGHT;
    spec->def = physd_character_default();
}

#define CHARACTER_TOPIC                                                                                   \
    .defaults = character_defaults, .topic = "character",                                                 \
    .about = "The `character` of a body: a kinematic capsule that walks, jumps, climbs and rides. Mass, " \
             "material and filters are the body's own fields. body_set changes any field live.",          \
    .example =                                                                                            \
        "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[{\"name\":\"walker\",\"position\":[0,0.9,6],"  \
        "\"character\":{\"height\":1.8,\"radius\":0.3,\"move\":[1.45,0,0]}}]}}"

const Type character_type = {RECORD(CharacterSpec, character_fields), CHARACTER_TOPIC};
const Type character_pointer_type = {PART_POINTER(character_fields), CHARACTER_TOPIC};

static float radius_for(const CharacterSpec *spec, float height) {
    return spec->radius > 0 ? spec->radius : ADULT_RADIUS * (height / PHYSD_CHARACTER_HEIGHT);
}

PhysdCollider character_capsule(const void *given) {
    const CharacterSpec *spec = given;
    return physd_character_capsule(spec->height, radius_for(spec, spec->height));
}

static bool size_capsule(const CharacterSpec *spec, PhysdShape *capsule, Fault *fault) {
    capsule->height = is_given(spec, &spec->height) ? spec->height : capsule->height;
    capsule->radius = is_given(spec, &spec->radius) ? radius_for(spec, capsule->height) : capsule->radius;
    return capsule->height >= 2 * capsule->radius ||
           fault_set(fault, FAULT_INVALID, "character.height",
                     "must be at least twice the radius of %g, got %g", capsule->radius, capsule->height);
}

static bool prepare(const PhysdWorld *physics, PhysdBodyId id, const void *given, bool typed,
                    PhysdBodyDef *def, Arena *arena, Fault *fault) {
    (void)physics;
    (void)id;
    const CharacterSpec *spec = given;
    if (typed && def->type != PHYSD_KINEMATIC) {
        return fault_set(fault, FAULT_INVALID, "type", "a character is kinematic; leave the type out");
    }
    bool is_new = def->collider_count == 0;
    if (def->soft || (!is_new && def->colliders[0].shape.kind != PHYSD_CAPSULE)) {
        return fault_set(
            fault, FAULT_INVALID, def->soft ? "soft" : "shape",
            "a character is a rigid capsule; character.height and character.radius give its size");
    }
    def->type = PHYSD_KINEMATIC;
    def->sleeping = false;
    PhysdCollider *colliders = arena_alloc(arena, def->collider_count + is_new, sizeof *colliders);
    if (!colliders) {
        return fault_no_memory(fault);
    }
    if (is_new) {
        colliders[0] = character_capsule(spec);
    } else {
        memcpy(colliders, def->colliders, def->collider_count * sizeof *colliders);
    }
    def->colliders = colliders;
    def->collider_count += is_new;
    return size_capsule(spec, &colliders[0].shape, fault);
}

static bool is_ready(const PhysdWorld *physics, PhysdBodyId id, const void *given) {
    const CharacterSpec *spec = given;
    return physd_character_get(physics, id) && !is_given(spec, &spec->height) &&
           !is_given(spec, &spec->radius) && !is_given(spec, &spec->seat);
}

static bool apply_seat(PhysdWorld *physics, PhysdBodyId id, const SeatSpec *spec, Fault *fault) {
    PhysdSeat seat = spec->seat;
    PhysdError error;
    return (!spec->body || body_need(physics, spec->body, "body", &seat.body, fault)) &&
           (physd_character_seat(physics, id, spec->body ? &seat : NULL, &error) ||
            fault_from_physics(fault, &error));
}

static bool apply(PhysdWorld *physics, PhysdBodyId id, const void *given, Fault *fault) {
    const CharacterSpec *spec = given;
    const PhysdCharacterDef *old = physd_character_get(physics, id);
    CharacterSpec merged = {.def = old ? *old : physd_character_default()};
    if (spec) {
        record_merge(character_fields, &merged, spec);
    }
    PhysdError error;
    if (!physd_character_set(physics, id, spec ? &merged.def : NULL, &error)) {
        return fault_from_physics(fault, &error);
    }
    return !spec || !is_given(spec, &spec->seat) || apply_seat(physics, id, &spec->seat, fault) ||
           fault_in_key(fault, "seat");
}

void character_write_def(JsonWriter *json, const PhysdCharacterDef *def, bool all) {
    CharacterSpec usual = {.def = physd_character_default()};
    record_write(json, character_fields, &(CharacterSpec){.def = *def}, all ? NULL : &usual);
}

void character_write_seat(JsonWriter *json, const PhysdWorld *physics, const PhysdSeat *seat) {
    json_begin_object(json, "seat");
    json_string(json, "body", physd_body_name(physics, seat->body));
    json_vec3(json, "position", seat->position);
    json_quat(json, "rotation", seat->rotation);
    json_end_object(json);
}

// Reading a seat moves the character to it, so an exact save leaves one that has just been teleported to its
// exact section.
static void save(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id, bool exact) {
    const PhysdCharacterDef *def = physd_character_get(physics, id);
    if (!def) {
        return;
    }
    PhysdCharacterState state = physd_character_state(physics, id);
    json_begin_object(json, key);
    character_write_def(json, def, false);
    if (state.seat.body.generation && (state.at_seat || !exact)) {
        character_write_seat(json, physics, &state.seat);
    }
    json_end_object(json);
}

const PartFormat character_format = {.spec = &character_type,
                                     .view = &character_view_type,
                                     .prepare = prepare,
                                     .is_ready = is_ready,
                                     .apply = apply,
                                     .write = save,
                                     .look = character_look};
