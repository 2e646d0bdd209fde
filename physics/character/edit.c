// Making, changing, seating and reading characters.
#include "physics/body/edit.h"
#include "physd/query.h"
#include "physics/base/error.h"
#include "physics/body/sleep.h"
#include "physics/character/characters.h"
#include "physics/character/walker.h"
#include "physics/contact/filter.h"
#include "physics/contact/pairs.h"
#include "physics/world/hash.h"

#include <stdlib.h>

// An adult's run, in m/s, and jump, in m; the legs' share of each scales with the height.
#define RUN_SPEED 3.9f
#define JUMP_BASE 0.55f
#define JUMP_OF_LEGS 0.35f

// Headroom is looked for with this share of the radius, so that a wall which it leans on takes none.
#define HEADROOM_SHARE 0.85f

PhysdCharacterDef physd_character_default(void) {
    return (PhysdCharacterDef){.slope_limit = (float)(50.0 * PI / 180.0),
                               .step_height = 0.3f,
                               .ground_snap = 0.35f,
                               .jump_height = PHYSD_UNSET,
                               .coyote_time = 0.12f,
                               .jump_buffer = 0.1f,
                               .run_speed = PHYSD_UNSET};
}

PhysdCollider physd_character_capsule(float height, float radius) {
    PhysdCollider capsule = physd_collider_default();
    capsule.shape = (PhysdShape){.kind = PHYSD_CAPSULE, .radius = radius, .height = height};
    capsule.friction_static = capsule.friction_kinetic = 0.0f;
    return capsule;
}

float character_jump_height(const PhysdCharacterDef *def, float height) {
    return def->jump_height >= 0.0f ? def->jump_height
                                    : JUMP_BASE + JUMP_OF_LEGS * (height / PHYSD_CHARACTER_HEIGHT);
}

float character_run_speed(const PhysdCharacterDef *def, float height) {
    return def->run_speed >= 0.0f ? def->run_speed : RUN_SPEED * (height / PHYSD_CHARACTER_HEIGHT);
}

Vec3 character_up(const PhysdWorld *world, uint32_t body) {
    Point down =
        point_scale(point_from(world->state.settings.gravity), world_body(world, body)->gravity_scale);
    double length = point_length(down);
    return length > 0.0
               ? vec3_from((Point){0.0 - down.x / length, 0.0 - down.y / length, 0.0 - down.z / length})
               : quat_rotate(world_body_pose(world, body)->rotation, vec3(0.0f, 1.0f, 0.0f));
}

Quat turn_between(Vec3 from, Vec3 to) {
    Vec3 halfway = vec3_add(from, to);
    halfway = vec3_length_squared(halfway) > 1e-10f ? halfway : vec3_perpendicular(from);
    Vec3 axis = vec3_cross(from, halfway);
    return quat_normalize((Quat){axis.x, axis.y, axis.z, vec3_dot(from, halfway)});
}

void character_let_go(Character *self, Vec3 up) {
    if (self->mode != PHYSD_CHARACTER_AIRBORNE) {
        self->mode = PHYSD_CHARACTER_AIRBORNE;
        self->rise = vec3_dot(self->carried, up);
        self->drift = vec3_add_scaled(self->carried, up, -self->rise);
    }
}

static bool is_in_the_way(const PhysdWorld *world, uint32_t body, const PhysdCollider *capsule,
                          PhysdOverlap overlap) {
    uint32_t other = overlap.body.index;
    const PhysdCollider *collider = &world_body_compound(world, other)->colliders[overlap.collider];
    return other != body && (collider->group & capsule->mask) != 0 &&
           (capsule->group & collider->mask) != 0 && !bodies_are_excluded(world, body, other) &&
           !soft_gives_way(world, body, other);
}

// One that stood up into a roof would be wedged, and would escape through it.
static bool check_headroom(const PhysdWorld *world, uint32_t body, const PhysdBodyDef *def,
                           PhysdError *error) {
    const Character *self = part_read(world, PART_CHARACTER, body);
    const PhysdCollider *capsule = def->colliders;
    if (self == NULL || self->mode != PHYSD_CHARACTER_GROUNDED ||
        !point_equal(def->position, self->position) ||
        capsule->shape.height <= character_height(world, body) || !capsule->can_collide || capsule->trigger) {
        return true;
    }
    float radius = character_shape(world, body)->radius;
    float clearance = (1.0f - HEADROOM_SHARE) * radius; // under the probe, above its soles
    float height = capsule->shape.height - clearance;
    float rise = clearance + 0.5f * height - (self->anchor_drop + radius);
    Vec3 up = character_up(world, body);
    PhysdProbe probe = {{.kind = PHYSD_CAPSULE, .radius = HEADROOM_SHARE * radius, .height = height},
                        point_offset(self->position, vec3_scale(up, rise)),
                        turn_between(vec3(0.0f, 1.0f, 0.0f), up)};
    PhysdOverlap *overlaps;
    uint32_t count;
    if (!physd_overlap(world, &probe, NULL, &overlaps, &count, error)) {
        return false;
    }
    bool clear = true;
    for (uint32_t i = 0; i < count && clear; i++) {
        clear = !is_in_the_way(world, body, capsule, overlaps[i]) ||
                error_set(error, PHYSD_INVALID, "height", "it has no room to stand %g m tall under \"%s\"",
                          capsule->shape.height, physd_body_name(world, overlaps[i].body));
    }
    free(overlaps);
    return clear;
}

static bool check_body(const PhysdWorld *world, uint32_t body, const PhysdBodyDef *def, PhysdError *error) {
    if (def->type != PHYSD_KINEMATIC) {
        return error_set(error, PHYSD_INVALID, "type",
                         "a character is kinematic; `character: null` makes it a plain body of any type");
    }
    const PhysdCollider *capsule = def->colliders;
    if (def->collider_count == 0 || capsule->shape.kind != PHYSD_CAPSULE ||
        !vec3_is_zero(capsule->position) || !vec3_is_zero(quat_vector(capsule->rotation))) {
        return error_set(error, PHYSD_INVALID, "shape",
                         "a character's first collider must be an upright capsule about its origin");
    }
    for (uint32_t i = 1; i < def->collider_count; i++) {
        if (def->colliders[i].can_collide && !def->colliders[i].trigger) {
            return error_set(error, PHYSD_INVALID, "colliders",
                             "only a character's capsule is solid; collider %u must be a trigger, or have "
                             "can_collide false",
                             i);
        }
    }
    return error_check_range(error, "radius", capsule->shape.radius, (float)PHYSD_MIN_CHARACTER_RADIUS,
                             PHYSD_MAX_CHARACTER_HEIGHT) &&
           error_check_range(error, "height", capsule->shape.height, 0.0, PHYSD_MAX_CHARACTER_HEIGHT) &&
           check_headroom(world, body, def, error);
}

static bool check_def(const PhysdCharacterDef *def, PhysdError *error) {
    const double longest = PHYSD_MAX_CHARACTER_HEIGHT;
    return error_check_range(error, "slope_limit", def->slope_limit, 0.0, PHYSD_MAX_CHARACTER_SLOPE) &&
           error_check_range(error, "step_height", def->step_height, 0.0, longest) &&
           error_check_range(error, "ground_snap", def->ground_snap, 0.0, longest) &&
           (def->jump_height == PHYSD_UNSET ||
            error_check_range(error, "jump_height", def->jump_height, 0.0, longest)) &&
           error_check_range(error, "coyote_time", def->coyote_time, 0.0, PHYSD_MAX_CHARACTER_GRACE) &&
           error_check_range(error, "jump_buffer", def->jump_buffer, 0.0, PHYSD_MAX_CHARACTER_GRACE) &&
           (def->run_speed == PHYSD_UNSET ||
            error_check_range(error, "run_speed", def->run_speed, STILL_SPEED, PHYSD_MAX_CHARACTER_SPEED)) &&
           error_check_range(error, "push_mass", def->push_mass, 0.0, (float)PHYSD_MAX_MASS) &&
           error_check_vector(error, "move", point_from(def->move), PHYSD_MAX_CHARACTER_SPEED) &&
           error_check_range(error, "climb", def->climb, 0, 1) &&
           error_check_range(error, "jump", def->jump, 0, 1) &&
           error_check_range(error, "drop", def->drop, 0, 1) &&
           (def->climb || !def->drop || error_set(error, PHYSD_INVALID, "drop", "needs `climb` to be true"));
}

// A character has pairs that a plain kinematic body does not.
static void renew_pairs(PhysdWorld *world, uint32_t body) {
    const Motion *motion = world_body_motion(world, body);
    for (uint32_t edge = motion->first_edge; edge != NONE;) {
        uint32_t index = edge >> 1;
        uint32_t other = edge_other_body(world, edge);
        edge = edge_next(world, edge);
        pair_set_contacts(world, index, NULL, 0);
        world_pair(world, index)->stale = true;
        pairs_reconsider(world, body, other);
    }
    pairs_request_search(world, world_body(world, body)->motion);
}

typedef struct SetCall {
    PhysdBodyId id;
    const void *value;
} SetCall;

static bool set(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const SetCall *call = arguments;
    uint32_t body = call->id.index;
    if (!body_check_id(world, call->id, error)) {
        return false;
    }
    bool existed = body_is_character(world, body);
    if (call->value == NULL) {
        if (existed) {
            part_remove(world, PART_CHARACTER, body);
            renew_pairs(world, body);
        }
        return true;
    }
    PhysdCharacterDef def = *(const PhysdCharacterDef *)call->value;
    if (!check_def(&def, error)) {
        return false;
    }
    if (!existed) {
        PhysdBodyDef given = physd_body_get(world, call->id);
        if (!check_body(world, body, &given, error) || !world_check_room(world, sizeof(Character), error)) {
            return false;
        }
        *(Character *)part_add(world, PART_CHARACTER, body) =
            (Character){.position = given.position, .velocity = given.velocity, .launch = LAUNCH_PLACED};
        renew_pairs(world, body);
    }
    Character *self = part_write(world, PART_CHARACTER, body);
    self->def = def;
    self->edited = true;
    motion_wake(world, world_body(world, body)->motion);
    return true;
}

bool physd_character_set(PhysdWorld *world, PhysdBodyId id, const PhysdCharacterDef *def, PhysdError *error) {
    return world_change(world, set, &(SetCall){id, def}, error);
}

const PhysdCharacterDef *physd_character_get(const PhysdWorld *world, PhysdBodyId id) {
    const Character *self = part_read(world, PART_CHARACTER, id.index);
    return self != NULL ? &self->def : NULL;
}

static bool check_seat(const PhysdWorld *world, uint32_t sitter, PhysdSeat *seat, PhysdError *error) {
    if (!body_check_id(world, seat->body, error)) {
        return false;
    }
    const Body *body = world_body(world, seat->body.index);
    const char *fault = seat->body.index == sitter ? "the character itself"
                        : body->soft > 0           ? "soft"
                        : !body->enabled           ? "disabled"
                                                   : NULL;
    if (fault != NULL) {
        return error_set(error, PHYSD_INVALID, "body",
                         "a seat must be on another enabled, rigid body, and \"%s\" is %s",
                         physd_body_name(world, seat->body), fault);
    }
    return error_check_vector(error, "position", point_from(seat->position), PHYSD_MAX_SIZE) &&
           body_check_rotation(&seat->rotation, "rotation", error);
}

static bool take_seat(PhysdWorld *world, const void *arguments, PhysdError *error) {
    (void)error;
    const SetCall *call = arguments;
    const PhysdSeat *seat = call->value;
    Character *self = part_write(world, PART_CHARACTER, call->id.index);
    if (seat != NULL) {
        *self = (Character){.position = self->position,
                            .anchor = point_from(seat->position),
                            .velocity = self->velocity,
                            .seat_rotation = seat->rotation,
                            .def = self->def,
                            .mode = PHYSD_CHARACTER_SEATED,
                            .support = seat->body};
    } else if (self->mode == PHYSD_CHARACTER_SEATED) {
        character_let_go(self, character_up(world, call->id.index));
    }
    motion_wake(world, world_body(world, call->id.index)->motion);
    return true;
}

bool physd_character_seat(PhysdWorld *world, PhysdBodyId id, const PhysdSeat *seat, PhysdError *error) {
    if (!body_check_id(world, id, error)) {
        return false;
    }
    if (!body_is_character(world, id.index)) {
        return error_set(error, PHYSD_INVALID, "body", "\"%s\" is not a character",
                         physd_body_name(world, id));
    }
    if (seat == NULL) {
        return world_change(world, take_seat, &(SetCall){id, NULL}, error);
    }
    PhysdSeat checked = *seat;
    if (!check_seat(world, id.index, &checked, error)) {
        return false;
    }
    Pose pose = seat_pose(world, checked.body.index, (Pose){point_from(checked.position), checked.rotation});
    PhysdBodyDef def = physd_body_get(world, id);
    def.position = pose.position;
    def.rotation = pose.rotation;
    return physd_body_set(world, id, &def, error) &&
           world_change(world, take_seat, &(SetCall){id, &checked}, error);
}

PhysdCharacterState physd_character_state(const PhysdWorld *world, PhysdBodyId id) {
    const Character *self = part_read(world, PART_CHARACTER, id.index);
    bool supported = character_is_supported(world, self);
    bool hindered = self->hindrance != PHYSD_HINDRANCE_NONE && physd_body_exists(world, self->blocker);
    float height = character_height(world, id.index);
    const Motion *motion = world_body_motion(world, id.index);
    PhysdCharacterState state = {
        .mode = supported || self->mode == PHYSD_CHARACTER_WEDGED ? self->mode : PHYSD_CHARACTER_AIRBORNE,
        .grounded = supported && self->mode == PHYSD_CHARACTER_GROUNDED,
        .height = height,
        .radius = character_shape(world, id.index)->radius,
        .jump_height = character_jump_height(&self->def, height),
        .run_speed = character_run_speed(&self->def, height),
        .support = supported ? self->support : (PhysdBodyId){0},
        .pending = self->edited || (motion->awake != NONE && !motion->simulated),
        .up = character_up(world, id.index),
        .speed = self->speed,
        .support_velocity = supported ? self->carried : vec3_splat(0.0f),
        .hindrance = hindered ? self->hindrance : PHYSD_HINDRANCE_NONE,
        .blocker = hindered ? self->blocker : (PhysdBodyId){0},
        .excess = hindered ? self->excess : 0.0f,
    };
    if (state.grounded) {
        state.ground_normal = vec3_add(self->ground_normal, vec3_splat(0.0f));
        state.slope = (float)physd_atan2(vec3_length(vec3_cross(state.up, self->ground_normal)),
                                         vec3_dot(state.up, self->ground_normal));
    } else if (state.mode == PHYSD_CHARACTER_SEATED) {
        state.seat = (PhysdSeat){self->support, vec3_from(self->anchor), self->seat_rotation};
        Pose seat = seat_pose(world, self->support.index, (Pose){self->anchor, self->seat_rotation});
        state.at_seat = point_equal(seat.position, motion->now.pose.position) &&
                        quat_equal(seat.rotation, motion->now.pose.rotation);
    } else if (state.mode > PHYSD_CHARACTER_HANGING) {
        state.progress = self->elapsed / self->duration;
    }
    feet_describe(world, id.index, self, &state);
    return state;
}

// A new place takes it off its support, and a new velocity throws it unless it is seated.
static void follow(PhysdWorld *world, uint32_t body, bool displaced) {
    Character *self = part_write(world, PART_CHARACTER, body);
    const Kinematics *now = &world_body_motion(world, body)->now;
    bool teleported = displaced && !point_equal(now->pose.position, self->position);
    bool thrown = !vec3_equal(now->velocity, self->velocity);
    if (teleported || (thrown && self->mode != PHYSD_CHARACTER_SEATED)) {
        self->mode = PHYSD_CHARACTER_AIRBORNE;
        self->launch = thrown && self->launch != LAUNCH_PLACED ? LAUNCH_THROWN : LAUNCH_PLACED;
        self->carried = vec3_splat(0.0f);
        self->coyote_left = 0.0f;
        self->foot_bodies[0] = self->foot_bodies[1] = (PhysdBodyId){0};
    }
    self->position = now->pose.position;
    self->velocity = now->velocity;
}

static uint64_t hash(const void *record) {
    return hash_bytes(record, offsetof(Character, support), 0);
}

static void exact(Codec *codec, PhysdWorld *world, uint32_t body, void *record) {
    (void)world;
    (void)body;
    Character *self = record;
    codec_doubles(codec, self, offsetof(Character, velocity));
    codec_floats(codec, &self->velocity, offsetof(Character, def) - offsetof(Character, velocity));
    codec_bytes(codec, &self->mode, offsetof(Character, foot_bodies) - offsetof(Character, mode));
    codec_number(codec, self->foot_bodies);
    codec_require(codec, self->mode <= PHYSD_CHARACTER_LOWERING &&
                             self->hindrance <= PHYSD_HINDRANCE_LEDGE_END &&
                             (self->mode <= PHYSD_CHARACTER_HANGING || self->duration > 0.0f));
}

const PartClass character_class = {
    .size = sizeof(Character),
    .scratch_size = sizeof(CharacterScratch),
    .scratch_arrays = (const ArrayPlace[]){ARRAY_PLACE(CharacterScratch, obstacles),
                                           ARRAY_PLACE(CharacterScratch, shoves),
                                           {0}},
    .hash = hash,
    .allows = check_body,
    .follow = follow,
    .exact = exact,
};
