// Characters: upright capsules that walk, jump, climb and ride. Up is against the gravity that one feels.
#ifndef PHYSD_CHARACTER_H
#define PHYSD_CHARACTER_H

#include "physd/body.h"

#define PHYSD_CHARACTER_HEIGHT 1.8f     // m; the defaults are those of an adult this tall
#define PHYSD_MIN_CHARACTER_RADIUS 0.01 // m
#define PHYSD_MAX_CHARACTER_HEIGHT 100  // m
#define PHYSD_MAX_CHARACTER_SPEED 1e3   // m/s
#define PHYSD_MAX_CHARACTER_SLOPE 1.5   // rad
#define PHYSD_MAX_CHARACTER_GRACE 10    // s

// Every field is made of four-byte members, so that it has no padding.
typedef struct PhysdCharacterDef {
    float slope_limit; // rad: the steepest ground that it stands on
    float step_height; // m
    float ground_snap; // m: the deepest drop that it follows without falling
    float jump_height; // m; PHYSD_UNSET takes it from the height
    float coyote_time; // s after leaving the ground in which it may still jump
    float jump_buffer; // s for which a jump asked for in the air waits for the ground
    float run_speed;   // m/s, which scales vaults and strides; PHYSD_UNSET takes it from the height
    float push_mass;   // kg: it pushes dynamic bodies up to this
    PhysdVec3 move;    // m/s, relative to what it stands on
    uint32_t climb;    // 0 or 1: it takes the ledges that it moves against
    uint32_t jump;     // 0 or 1: a request, which the next tick takes
    uint32_t drop;     // likewise: it lowers itself over an edge, or lets go of one
} PhysdCharacterDef;

PhysdCharacterDef physd_character_default(void);

// The frictionless capsule of a character.
PhysdCollider physd_character_capsule(float height, float radius);

// Makes a body a character, changes one, or with NULL makes it a plain body again. It must be kinematic, and
// its first collider a capsule about its origin; any others may only sense.
bool physd_character_set(PhysdWorld *world, PhysdBodyId id, const PhysdCharacterDef *def, PhysdError *error);

// NULL for a body that is no character. It lasts until the world next changes.
const PhysdCharacterDef *physd_character_get(const PhysdWorld *world, PhysdBodyId id);

typedef struct PhysdSeat {
    PhysdBodyId body;
    PhysdVec3 position; // of the capsule's centre, local to that body
    PhysdQuat rotation;
} PhysdSeat;

// Moves the character to a seat and holds it there, until it jumps, is teleported or is given NULL.
bool physd_character_seat(PhysdWorld *world, PhysdBodyId id, const PhysdSeat *seat, PhysdError *error);

typedef enum PhysdCharacterMode {
    PHYSD_CHARACTER_AIRBORNE,
    PHYSD_CHARACTER_GROUNDED,
    PHYSD_CHARACTER_WEDGED, // inside something, with no free space nearby
    PHYSD_CHARACTER_SEATED,
    PHYSD_CHARACTER_HANGING,
    PHYSD_CHARACTER_VAULTING,
    PHYSD_CHARACTER_MANTLING,
    PHYSD_CHARACTER_TRANSFERRING, // on its way to a ledge
    PHYSD_CHARACTER_LOWERING,
} PhysdCharacterMode;

// What kept it from moving as asked in the last tick.
typedef enum PhysdHindrance {
    PHYSD_HINDRANCE_NONE,
    PHYSD_HINDRANCE_BLOCKED,
    PHYSD_HINDRANCE_TOO_STEEP,
    PHYSD_HINDRANCE_TOO_HIGH,  // a step
    PHYSD_HINDRANCE_TOO_HEAVY, // a dynamic body
    PHYSD_HINDRANCE_NO_ROOM,   // on top of the ledge
    PHYSD_HINDRANCE_LEDGE_END,
} PhysdHindrance;

typedef struct PhysdFoot {
    PhysdPoint position; // of the sole
    PhysdVec3 normal;    // of the sole
    PhysdQuat rotation;  // takes a foot that is level and points along -Z to this one
    float tilt;          // rad from level
    bool planted;
} PhysdFoot;

typedef struct PhysdCharacterState {
    PhysdCharacterMode mode;
    bool grounded;
    float height, radius;
    float jump_height, run_speed; // with their defaults put in
    PhysdBodyId support;          // its ground, ledge or seat, or none
    PhysdSeat seat;               // with no body unless it is seated
    bool at_seat;                 // false from an edit that moves the seat until the next tick
    bool pending;                 // it has been added, changed or woken since the last tick
    PhysdVec3 up, ground_normal;
    float slope; // rad, of the ground
    float speed; // m/s across the ground, or along a ledge
    PhysdVec3 support_velocity;
    PhysdHindrance hindrance;
    PhysdBodyId blocker;
    float excess;      // what is too steep, high or heavy: its slope, height or mass
    float progress;    // of a climbing move, from 0 to 1
    PhysdFoot feet[2]; // left and right
    float foot_weight; // how far an animation should follow them, from 0 to 1
} PhysdCharacterState;

// The body must be a character.
PhysdCharacterState physd_character_state(const PhysdWorld *world, PhysdBodyId id);

#endif
