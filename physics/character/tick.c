// A character's tick: it is carried by its support, gets out of what has moved into it, and then moves
// itself.
#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/character/characters.h"
#include "physics/character/walker.h"
#include "physics/contact/pairs.h"

#define UPRIGHT_SINE 1e-4f

// A character has been stopped when it makes less than this share of the way that it was asked to.
#define STOPPED_SHARE 0.05

// A wall whose normal is this far from level is a slope.
#define SLOPE_SINE 0.05

Walker walker_start(PhysdWorld *world, uint32_t body) {
    Character *self = part_write(world, PART_CHARACTER, body);
    Vec3 up = character_up(world, body);
    Walker walker = {
        .world = world,
        .self = self,
        .nearby = {.world = world,
                   .body = body,
                   .support = character_is_supported(world, self) ? self->support.index : NONE,
                   .ignored = NONE,
                   .frame = {self->position, turn_between(vec3(0.0f, 1.0f, 0.0f), up)},
                   .turned = !vec3_equal(up, vec3(0.0f, 1.0f, 0.0f)),
                   .region = BOUNDS_EMPTY,
                   .obstacles = &character_scratch(world)->obstacles},
        .shape = character_shape(world, body),
        .radius = character_shape(world, body)->radius,
        .height = character_height(world, body),
        .gravity = fabs(world_body(world, body)->gravity_scale *
                        point_length(point_from(world->state.settings.gravity))),
        .level_cosine = physd_cos(self->def.slope_limit) - 1e-6, // a slope at the limit is within it
        .seconds = 1.0 / world->state.settings.tick_rate,
        .blocker = NO_HIT,
        .shover = NONE,
    };
    walker.steepest_rise = sqrt(1.0 - walker.level_cosine * walker.level_cosine) / walker.level_cosine;
    walker.move = walker_in(&walker, self->def.move);
    walker.drift = level_part(walker_in(&walker, self->drift));
    walker.ground_normal = walker_in(&walker, self->ground_normal);
    if (walker.ground_normal.y < walker.level_cosine) {
        walker.ground_normal = upward(1.0);
    }
    return walker;
}

// Enough for a plain stride, so that most ticks gather once.
static void look_around(Walker *walker) {
    double way = point_length(point_add(walker->move, walker->drift)) * walker->seconds;
    float margin = (float)double_min(way, walker->height) + 2.0f * RELEASE_SLOP;
    Bounds bounds = shape_bounds_at(walker->shape, walker->at, margin);
    bounds.min.y -= walker->self->def.ground_snap + 2.0f * margin;
    bounds.max.y += walker->self->def.step_height;
    nearby_cover(&walker->nearby, bounds);
}

// v = sqrt(2 g h)
static void take_jump(Walker *walker) {
    Character *self = walker->self;
    bool footed = self->mode == PHYSD_CHARACTER_GROUNDED;
    if (self->buffer_left > 0.0f && (footed || self->coyote_left > 0.0f)) {
        double speed = sqrt(2.0 * walker->gravity * character_jump_height(&self->def, (float)walker->height));
        self->rise = (float)(speed + (footed ? 0.0 : walker_in(walker, self->carried).y));
        self->mode = PHYSD_CHARACTER_AIRBORNE;
        self->buffer_left = self->coyote_left = 0.0f;
    }
}

static void note_blocker(Walker *walker, Point travel) {
    const Hit *wall = &walker->blocker;
    const Motion *motion = world_body_motion(walker->world, wall->body);
    Point wish = point_scale(level_part(walker->move), walker->seconds);
    bool stopped = point_dot(travel, wish) < STOPPED_SHARE * point_dot(wish, wish);
    double top = stopped && walker->self->mode == PHYSD_CHARACTER_GROUNDED ? climb_measure(walker) : 0.0;
    if (motion != NULL && motion->inverse_mass > 0.0f) {
        walker_hinder(
            walker, walker_can_push(walker, wall->body) ? PHYSD_HINDRANCE_BLOCKED : PHYSD_HINDRANCE_TOO_HEAVY,
            wall->body, 1.0 / motion->inverse_mass);
    } else if (top > 0.0 &&
               !(wall->normal.y > SLOPE_SINE && wall->point.y < walker_sole(walker) + top - 2.0 * SKIN)) {
        walker_hinder(walker, PHYSD_HINDRANCE_TOO_HIGH, wall->body, top);
    } else if (wall->normal.y > SLOPE_SINE) {
        walker_hinder(walker, PHYSD_HINDRANCE_TOO_STEEP, wall->body,
                      physd_atan2(point_length(level_part(wall->normal)), wall->normal.y));
    } else {
        walker_hinder(walker, PHYSD_HINDRANCE_BLOCKED, wall->body, 0.0);
    }
}

static void move_itself(Walker *walker) {
    Character *self = walker->self;
    Point start = walker->at;
    bool supported = self->mode != PHYSD_CHARACTER_AIRBORNE;
    if (character_is_climbing(self)) {
        climb_continue(walker);
    } else {
        self->coyote_left = supported ? self->def.coyote_time : self->coyote_left;
        take_jump(walker);
        walker_travel(walker);
        if (hit_found(&walker->blocker)) {
            note_blocker(walker, point_sub(walker->at, start));
        }
        if (self->def.climb && walker->gravity > 0.0) {
            climb_begin(walker);
        }
    }
    // This tick's share of the support's velocity has been had by riding.
    if (supported && self->mode == PHYSD_CHARACTER_AIRBORNE) {
        walker_leave_support(walker);
    }
}

// What the body reports: its own way and its support's, but a step's rise is no speed.
static Point velocity_after(const Walker *walker, Point travel, bool rode) {
    const Character *self = walker->self;
    Point velocity = point_scale(travel, 1.0 / walker->seconds);
    if (self->mode == PHYSD_CHARACTER_GROUNDED) {
        velocity.y = -point_dot(level_part(velocity), walker->ground_normal) / walker->ground_normal.y;
    }
    velocity = point_add(velocity, rode ? walker_in(walker, self->carried) : (Point){0});
    if (self->mode == PHYSD_CHARACTER_AIRBORNE && walker->gravity > 0.0) {
        velocity.y = self->rise;
    }
    return velocity;
}

// Returns its velocity.
static Point move_among_obstacles(Walker *walker, Motion *motion, const Shove *shove) {
    Character *self = walker->self;
    bool rode = walker->nearby.support != NONE && walker_ride(walker, motion);
    if (!rode && self->mode != PHYSD_CHARACTER_AIRBORNE) {
        self->mode = PHYSD_CHARACTER_AIRBORNE;
        walker_leave_support(walker);
    }
    if (shove != NULL) {
        walker_yield(walker, shove);
    }
    Point ridden = walker->at;
    look_around(walker);
    bool escapes = !walker_recover(walker);
    if (escapes && !walker_escape(walker)) {
        self->mode = PHYSD_CHARACTER_WEDGED;
        self->rise = self->speed = 0.0f;
        self->carried = vec3_splat(0.0f);
        walker->drift = (Point){0};
        walker_hinder(walker, PHYSD_HINDRANCE_BLOCKED, walker->blocker.body, 0.0);
        return (Point){0};
    }
    self->mode = escapes ? PHYSD_CHARACTER_AIRBORNE : self->mode;
    walker->blocker = NO_HIT;
    Point start = walker->at;
    move_itself(walker);
    if (shove != NULL) {
        walker_ignore(walker, NONE);
        (void)walker_recover(walker); // or else it escapes in the next tick
    }
    walker_anchor(walker);
    Point travel = point_sub(walker->at, start);
    self->speed = (float)(point_length(level_part(travel)) / walker->seconds);
    feet_place(walker, travel);
    Point nudge = escapes ? (Point){0} : level_part(point_sub(start, ridden));
    return velocity_after(walker, point_add(travel, nudge), rode);
}

static void stand_upright(Motion *motion, Vec3 up) {
    Vec3 own = quat_rotate(motion->now.pose.rotation, vec3(0.0f, 1.0f, 0.0f));
    if (vec3_length_squared(vec3_sub(own, up)) > UPRIGHT_SINE * UPRIGHT_SINE) {
        motion->now.pose.rotation =
            quat_normalize(quat_mul(turn_between(own, up), motion->now.pose.rotation));
    }
}

// A sleeping character hears only of what reaches its bounds, which a seat or the room on a ledge may not.
static bool needs_next_tick(const Walker *walker, const Motion *motion) {
    const PhysdWorld *world = walker->world;
    const Character *self = walker->self;
    const Motion *bearer = bearer_of(world, self);
    bool out_of_touch =
        self->mode == PHYSD_CHARACTER_SEATED &&
        (pair_find(world, motion->body, self->support.index) == NONE ||
         !bounds_overlap(motion_bounds(motion), world_body_bounds(world, self->support.index)));
    return (self->mode == PHYSD_CHARACTER_AIRBORNE && walker->gravity > 0.0) ||
           self->mode > PHYSD_CHARACTER_HANGING || self->buffer_left > 0.0f || self->regrab_left > 0.0f ||
           self->hindrance == PHYSD_HINDRANCE_NO_ROOM || !vec3_is_zero(self->drift) ||
           motion_vicinity(world, world_body(world, motion->body)->motion)->searching || out_of_touch ||
           (bearer != NULL && bearer->awake != NONE);
}

static void wake_bearer(PhysdWorld *world, const Motion *bearer) {
    if (bearer != NULL) {
        motion_wake(world, world_body(world, bearer->body)->motion);
    }
}

static void count_down(Character *self, float seconds) {
    self->coyote_left =
        self->mode == PHYSD_CHARACTER_GROUNDED ? 0.0f : float_max(self->coyote_left - seconds, 0.0f);
    self->buffer_left = float_max(self->buffer_left - seconds, 0.0f);
    self->regrab_left = float_max(self->regrab_left - seconds, 0.0f);
    self->def.jump = self->def.drop = self->edited = false;
}

static void character_move(PhysdWorld *world, uint32_t body, const Shove *shove) {
    Walker walker = walker_start(world, body);
    Character *self = walker.self;
    Motion *motion = world_body_motion(world, body);
    const Motion *bearer = bearer_of(world, self);
    if (motion->target != NONE) { // move_to has put it there
        self->position = motion->now.pose.position;
        self->velocity = motion->now.velocity;
        self->mode = PHYSD_CHARACTER_AIRBORNE;
        self->launch = LAUNCH_THROWN;
        return;
    }
    self->hindrance = PHYSD_HINDRANCE_NONE;
    self->buffer_left =
        self->def.jump ? self->def.jump_buffer + (float)(0.5 * walker.seconds) : self->buffer_left;
    if (self->mode == PHYSD_CHARACTER_SEATED && walker.nearby.support != NONE) {
        walker_sit(&walker, motion);
    } else {
        motion->now.velocity = walker_out(&walker, move_among_obstacles(&walker, motion, shove));
        motion->now.pose.position = walker_to_world(&walker, walker.at);
        stand_upright(motion, walker_out(&walker, upward(1.0)));
    }
    if (!point_within(motion->now.pose.position, PHYSD_MAX_COORDINATE)) {
        motion->now.pose.position = self->position;
        *array_push(world, world->scratch.runaways) = body;
    }
    bool moved = point_length(walker.at) > STILL_WAY;
    motion->travel = vec3_from(point_sub(motion->now.pose.position, self->position));
    motion_orient(motion);
    motion_refit(world, world_body(world, body)->motion);
    if (self->speed > 0.0f || bearer != bearer_of(world, self)) {
        wake_bearer(world, bearer);
        wake_bearer(world, bearer_of(world, self));
    }
    count_down(self, (float)walker.seconds);
    self->drift = walker_out(&walker, walker.drift);
    self->ground_normal = walker_out(&walker, walker.ground_normal);
    self->busy = moved || needs_next_tick(&walker, motion);
    walker_touch(&walker, moved);
    self->position = motion->now.pose.position;
    self->velocity = motion->now.velocity;
}

void characters_move(PhysdWorld *world) {
    if (parts_count(world, PART_CHARACTER) == 0) {
        return;
    }
    characters_lift(world);
    const IndexArray *awake = parts_awake(world, PART_CHARACTER);
    const CharacterScratch *scratch = character_scratch(world);
    shoves_sort(world);
    for (uint32_t i = 0, next = 0; i < awake->count; i++) {
        while (next < scratch->shoves.count && scratch->shoves.items[next].body < awake->items[i]) {
            next++;
        }
        bool shoved = next < scratch->shoves.count && scratch->shoves.items[next].body == awake->items[i];
        character_move(world, awake->items[i], shoved ? &scratch->shoves.items[next] : NULL);
    }
}

bool character_is_busy(const PhysdWorld *world, uint32_t body) {
    const Character *self = part_read(world, PART_CHARACTER, body);
    return self != NULL && self->busy;
}
