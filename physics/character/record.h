// What a world stores about a character.
#ifndef PHYSICS_CHARACTER_RECORD_H
#define PHYSICS_CHARACTER_RECORD_H

#include "physd/character.h"
#include "physics/world/parts.h"

// Three runs of plain numbers with no padding, which are hashed and saved as runs, and then the handles.
typedef struct Character {
    Point position; // where the last tick or edit left it
    Point anchor;   // its lower cap's centre, or its seat, local to its support
    Point path[3];  // of a climbing move, likewise
    Point feet[2];  // each local to what it is planted on

    Vec3 velocity;      // as the last tick or edit left it
    Vec3 carried;       // the velocity of its last support
    Vec3 drift;         // level velocity beyond `move`: from a support that it left, a launch or a vault
    float rise;         // m/s upward, in the air
    Vec3 ground_normal; // in the world
    float ground_level; // of the point that it stands on, from its soles
    float anchor_drop;  // from its centre to its anchor, when that was noted
    Vec3 wall;          // the normal under its ledge, local to its support
    Quat seat_rotation;
    Vec3 heading; // of its last stride, or zero at a stand
    Vec3 foot_normals[2];
    float speed, gait; // m/s, and how far through a pair of steps it is
    float excess;
    float elapsed, duration;                     // s, of a climbing move
    float coyote_left, buffer_left, regrab_left; // s

    PhysdCharacterDef def;
    uint32_t mode, hindrance; // PhysdCharacterMode, PhysdHindrance
    uint32_t launch;          // Launch
    uint32_t edited;          // 0 or 1: since the last tick
    uint32_t busy;            // 0 or 1: it needs the next tick even if it is still

    PhysdBodyId support; // in the air, the last one
    PhysdBodyId blocker;
    PhysdBodyId foot_bodies[2]; // none for a foot that is not planted
} Character;

// Where the body's velocity came from.
typedef enum Launch {
    LAUNCH_NONE,
    LAUNCH_PLACED, // it is what a new character was given, which includes its `move`
    LAUNCH_THROWN, // an edit, on top of its `move`
} Launch;

static inline bool body_is_character(const PhysdWorld *world, uint32_t body) {
    return body_has_part(world, body, PART_CHARACTER);
}

static inline bool character_is_climbing(const Character *self) {
    return self->mode >= PHYSD_CHARACTER_HANGING;
}

static inline bool character_is_supported(const PhysdWorld *world, const Character *self) {
    return self->mode != PHYSD_CHARACTER_AIRBORNE && self->mode != PHYSD_CHARACTER_WEDGED &&
           physd_body_exists(world, self->support) && world_body(world, self->support.index)->enabled;
}

static inline const Shape *character_shape(const PhysdWorld *world, uint32_t body) {
    return &world_body_compound(world, body)->pieces[0].shape;
}

static inline float character_height(const PhysdWorld *world, uint32_t body) {
    return world_body_compound(world, body)->colliders[0].shape.height;
}

static inline Pose seat_pose(const PhysdWorld *world, uint32_t body, Pose local) {
    Pose pose = pose_compose(*world_body_pose(world, body), local);
    return (Pose){pose.position, quat_normalize(pose.rotation)};
}

float character_jump_height(const PhysdCharacterDef *def, float height);
float character_run_speed(const PhysdCharacterDef *def, float height);

bool character_can_push(const PhysdWorld *world, uint32_t body, uint32_t other);

// Whether the other body is soft and no obstacle: a sheet, or light enough to push.
bool soft_gives_way(const PhysdWorld *world, uint32_t body, uint32_t other);

// With no gravity, it is the body's own Y axis.
Vec3 character_up(const PhysdWorld *world, uint32_t body);

// The shortest turn between two unit vectors.
Quat turn_between(Vec3 from, Vec3 to);

// Leaves its ground, ledge or seat, with that one's velocity.
void character_let_go(Character *self, Vec3 up);

// Fills in the feet and their weight, once the rest of the state is there.
void feet_describe(const PhysdWorld *world, uint32_t body, const Character *self, PhysdCharacterState *state);

#endif
