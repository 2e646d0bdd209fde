// One character during one tick, in a frame that starts at its centre and whose Y axis is up.
#ifndef PHYSICS_CHARACTER_WALKER_H
#define PHYSICS_CHARACTER_WALKER_H

#include "physics/character/nearby.h"
#include "physics/character/record.h"

#define STILL_WAY 1e-6 // m: less is no move

#define DRIFT_BRAKING 12.0 // m/s^2: shoes with a good grip

// A heavier body that runs into a character in this tick, in the character's frame.
typedef struct Shove {
    uint32_t body, other;
    Point away, point; // level and unit, and on the other body
    double gap, way;   // m: that it closes before they touch, and goes on after
} Shove;

typedef struct CharacterScratch {
    Obstacles obstacles;
    ARRAY(Shove) shoves;
} CharacterScratch;

static inline CharacterScratch *character_scratch(PhysdWorld *world) {
    return part_scratch(world, PART_CHARACTER);
}

typedef struct Walker {
    PhysdWorld *world;
    Character *self;
    Nearby nearby;
    const Shape *shape;
    double radius, height;
    double gravity;       // m/s^2
    double level_cosine;  // a normal whose Y is at least this is walkable
    double steepest_rise; // the tangent of the slope limit
    double seconds;
    Point at;
    Point move, drift; // m/s
    Point ground_normal;
    Hit blocker;         // the last wall that it met
    uint32_t shover;     // the body that has run into it, or NONE
    float shove_impulse; // N s
} Walker;

static inline Point upward(double length) {
    return (Point){0.0, length, 0.0};
}
static inline Point level_part(Point p) {
    return (Point){p.x, 0.0, p.z};
}

// A unit vector, or zero.
static inline Point level_direction(Point p) {
    double length = point_length(level_part(p));
    return point_scale(level_part(p), length > 1e-9 ? 1.0 / length : 0.0);
}

// Without its part that goes into a plane.
static inline Point clipped(Point travel, Point normal) {
    return point_add_scaled(travel, normal, -double_min(point_dot(travel, normal), 0.0));
}

static inline bool point_is_zero(Point p) {
    return point_equal(p, (Point){0});
}

// A direction, between the world's axes and the walker's.
static inline Point walker_in(const Walker *walker, Vec3 direction) {
    return walker->nearby.turned ? quat_unrotate_point(walker->nearby.frame.rotation, point_from(direction))
                                 : point_from(direction);
}
static inline Vec3 walker_out(const Walker *walker, Point direction) {
    return vec3_from(walker->nearby.turned ? quat_rotate_point(walker->nearby.frame.rotation, direction)
                                           : direction);
}

// A place, between the world and the walker's frame.
static inline Point walker_from_world(const Walker *walker, Point place) {
    const Nearby *nearby = &walker->nearby;
    return nearby->turned ? pose_unapply(nearby->frame, place) : point_sub(place, nearby->frame.position);
}
static inline Point walker_to_world(const Walker *walker, Point place) {
    const Nearby *nearby = &walker->nearby;
    return nearby->turned ? pose_apply(nearby->frame, place) : point_add(nearby->frame.position, place);
}

// A place, between a body's frame and the walker's.
static inline Point walker_from_body(const Walker *walker, uint32_t body, Point local) {
    return walker_from_world(walker, pose_apply(*world_body_pose(walker->world, body), local));
}
static inline Point walker_to_body(const Walker *walker, uint32_t body, Point place) {
    return pose_unapply(*world_body_pose(walker->world, body), walker_to_world(walker, place));
}

static inline Point walker_facing(const Walker *walker) {
    Quat rotation = world_body_pose(walker->world, walker->nearby.body)->rotation;
    return level_direction(walker_in(walker, quat_rotate(rotation, vec3(0.0f, 0.0f, -1.0f))));
}

static inline double walker_sole(const Walker *walker) {
    return walker->at.y - 0.5 * walker->height;
}

// The level of the point that it last stood on, when its centre was at `place`.
static inline double ground_under(const Walker *walker, Point place) {
    return place.y - 0.5 * walker->height + walker->self->ground_level;
}

static inline bool is_walkable(const Walker *walker, const Hit *hit) {
    return hit_found(hit) && hit->normal.y >= walker->level_cosine;
}

static inline void walker_hinder(Walker *walker, PhysdHindrance hindrance, uint32_t body, double excess) {
    walker->self->hindrance = hindrance;
    walker->self->blocker = world_body_id(walker->world, body);
    walker->self->excess = (float)excess;
}

// Passes through a body from now on, or with NONE through nothing.
static inline void walker_ignore(Walker *walker, uint32_t body) {
    walker->nearby.ignored = body;
    walker->nearby.region = BOUNDS_EMPTY;
}

static inline bool walker_can_push(const Walker *walker, uint32_t body) {
    return character_can_push(walker->world, walker->nearby.body, body);
}

Walker walker_start(PhysdWorld *world, uint32_t body);

// ride.c

Vec3 velocity_at(const PhysdWorld *world, uint32_t body, Point place);

// The dynamic body that bears its weight, or NULL.
Motion *bearer_of(const PhysdWorld *world, const Character *self);

// Goes where its support has taken it. False if that has gone without it.
bool walker_ride(Walker *walker, Motion *motion);

// Notes where it is on its support.
void walker_anchor(Walker *walker);

// Takes on the velocity of the support that it has left.
void walker_leave_support(Walker *walker);

void walker_sit(Walker *walker, Motion *motion);

// walk.c

// Moves as far as is clear.
Hit walker_advance(Walker *walker, Point travel);

// Moves, and slides along whatever is in the way.
void walker_shift(Walker *walker, Point travel);

// Stands on ground that is at most `drop` below, or else stays where it is.
bool walker_settle(Walker *walker, double drop);

// A tick of walking or falling.
void walker_travel(Walker *walker);

// escape.c: leaves whatever it overlaps. False if there is no room nearby.

bool walker_recover(Walker *walker);
bool walker_escape(Walker *walker);

// climb.c

// How high the top of the wall that it met is above its soles, or 0 if that is out of reach.
double climb_measure(Walker *walker);

// Starts a move up a ledge, or down over one, if there is one that it fits on.
void climb_begin(Walker *walker);

// Hangs from a ledge that its hands are on already, if there is one.
bool climb_take_hold(Walker *walker);

// A tick of hanging, or of a move.
void climb_continue(Walker *walker);

// feet.c: `travel` is over the ground.

void feet_place(Walker *walker, Point travel);

// shove.c

// Detect: lists a shove, and wakes the character, if the other body of a pair is about to give one.
bool shove_foresee(PhysdWorld *world, const Pair *pair, uint32_t body, const Motion *other);
void shoves_sort(PhysdWorld *world);

// Takes its share of the other body's momentum, and ignores that body so as to drift out of it.
void walker_yield(Walker *walker, const Shove *shove);

// touch.c

// Records what it touches where it has stopped, and pushes that if it may.
void walker_touch(Walker *walker, bool moved);

#endif
