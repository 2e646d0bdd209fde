// A character and its support: being carried by it, weighing on it, sitting on it and leaving it.
#include "physics/body/motion.h"
#include "physics/character/characters.h"
#include "physics/character/walker.h"
#include "physics/contact/pairs.h"

// A support bears at most this many times its own weight, past which its contacts would give way.
#define MAX_LOAD_RATIO 10.0f

#define LEAVING_SPEED 0.1 // m/s off the ground, above which a launch is a leap

Vec3 velocity_at(const PhysdWorld *world, uint32_t body, Point place) {
    const Motion *motion = world_body_motion(world, body);
    if (motion == NULL) {
        return vec3_splat(0.0f);
    }
    Vec3 arm = vec3_from(point_sub(place, world_body_center(world, body)));
    return vec3_add(motion->now.velocity, vec3_cross(motion->now.angular_velocity, arm));
}

Motion *bearer_of(const PhysdWorld *world, const Character *self) {
    Motion *motion =
        character_is_supported(world, self) ? world_body_motion(world, self->support.index) : NULL;
    return motion != NULL && motion->inverse_mass > 0.0f ? motion : NULL;
}

static void burden_bearers(PhysdWorld *world, bool burdened) {
    if (parts_count(world, PART_CHARACTER) == 0) {
        return;
    }
    const IndexArray *awake = parts_awake(world, PART_CHARACTER);
    for (uint32_t i = 0; i < awake->count; i++) {
        const Body *body = world_body(world, awake->items[i]);
        const Character *self = part_read(world, PART_CHARACTER, awake->items[i]);
        Motion *bearer = bearer_of(world, self);
        if (bearer == NULL || bearer->awake == NONE) {
            continue;
        }
        float mass = float_min((float)body_mass(body, world_body_compound(world, awake->items[i])),
                               MAX_LOAD_RATIO / bearer->inverse_mass);
        Vec3 weight = vec3_scale(world->state.settings.gravity, mass * body->gravity_scale);
        Vec3 arm = vec3_from(point_sub(self->position, world_body_center(world, bearer->body)));
        if (self->mode == PHYSD_CHARACTER_GROUNDED) {
            // It stands over its support's edge at the most, so its weight alone tips no crate.
            Vec3 from_origin = vec3_add(arm, bearer->center);
            arm = vec3_sub(vec3_min(vec3_max(from_origin, bearer->extent.min), bearer->extent.max),
                           bearer->center);
        }
        bearer->force = burdened ? vec3_add(bearer->force, weight) : vec3_splat(0.0f);
        bearer->torque = burdened ? vec3_add(bearer->torque, vec3_cross(arm, weight)) : vec3_splat(0.0f);
    }
}

void characters_weigh(PhysdWorld *world) {
    burden_bearers(world, true);
}

void characters_lift(PhysdWorld *world) {
    burden_bearers(world, false);
}

static Point anchored_place(const Walker *walker) {
    Point cap = walker_from_body(walker, walker->self->support.index, walker->self->anchor);
    return point_add(cap, upward(walker->shape->half_height));
}

void walker_anchor(Walker *walker) {
    Character *self = walker->self;
    self->anchor_drop = walker->shape->half_height;
    if (character_is_supported(walker->world, self) &&
        point_length(point_sub(anchored_place(walker), walker->at)) > STILL_WAY) {
        Point cap = point_sub(walker->at, upward(walker->shape->half_height));
        self->anchor = walker_to_body(walker, self->support.index, cap);
    }
}

// Takes up the velocity that an edit gave the body, and looks for ground under a place that it gave. This
// comes before anything moves, so that a platform carries it from the first tick.
static void take_launch(Walker *walker, Vec3 given) {
    Character *self = walker->self;
    Point velocity = walker_in(walker, given);
    bool grounded = walker->gravity > 0.0 && walker_settle(walker, 0.0);
    if (grounded) {
        self->carried = velocity_at(walker->world, self->support.index, self->position);
        Point relative = point_sub(velocity, walker_in(walker, self->carried));
        grounded = point_is_zero(velocity) || point_dot(relative, walker->ground_normal) <= LEAVING_SPEED;
        velocity = grounded && !point_is_zero(velocity) ? relative : velocity;
    }
    if (self->launch == LAUNCH_PLACED && !point_is_zero(walker->move) &&
        !point_is_zero(level_part(velocity))) {
        velocity = grounded ? (Point){0} : point_sub(velocity, level_part(walker->move));
    }
    self->mode = grounded ? PHYSD_CHARACTER_GROUNDED : PHYSD_CHARACTER_AIRBORNE;
    if (!grounded && self->launch == LAUNCH_PLACED && self->def.climb && walker->gravity > 0.0 &&
        climb_take_hold(walker)) {
        velocity = (Point){0};
    }
    self->rise = grounded ? 0.0f : (float)velocity.y;
    self->launch = LAUNCH_NONE;
    self->drift = walker_out(walker, level_part(velocity));
    self->ground_normal = walker_out(walker, walker->ground_normal);
    walker_anchor(walker);
}

// What gives way to it has to see it coming. Any other loose body must not, and comes first.
static bool meets_only_soft(const PhysdWorld *world, const Motion *motion) {
    bool soft = false;
    for (uint32_t edge = motion->first_edge; edge != NONE; edge = edge_next(world, edge)) {
        uint32_t other = edge_other_body(world, edge);
        bool gives_way = soft_gives_way(world, motion->body, other);
        if (!gives_way && world_body(world, other)->type == PHYSD_DYNAMIC) {
            return false;
        }
        soft |= gives_way;
    }
    return soft;
}

void characters_brace(PhysdWorld *world) {
    if (parts_count(world, PART_CHARACTER) == 0) {
        return;
    }
    character_scratch(world)->shoves.count = 0;
    const IndexArray *awake = parts_awake(world, PART_CHARACTER);
    for (uint32_t i = 0; i < awake->count; i++) {
        const Character *self = part_read(world, PART_CHARACTER, awake->items[i]);
        Motion *motion = world_body_motion(world, awake->items[i]);
        if (motion->target == NONE && self->launch != LAUNCH_NONE) {
            Walker walker = walker_start(world, motion->body);
            take_launch(&walker, motion->now.velocity);
            self = walker.self;
        }
        if (motion->target == NONE && !meets_only_soft(world, motion)) {
            motion->now.velocity = character_is_supported(world, self)
                                       ? velocity_at(world, self->support.index, self->position)
                                       : self->carried;
            motion->travel = vec3_scale(motion->now.velocity, world_tick_seconds(world));
        }
    }
}

// Its place is kept local to its support, so nothing accumulates. One that was teleported leaves it behind.
bool walker_ride(Walker *walker, Motion *motion) {
    Character *self = walker->self;
    uint32_t support = walker->nearby.support;
    const Motion *carrier = world_body_motion(walker->world, support);
    self->carried = velocity_at(walker->world, support, self->position);
    Point growth = upward(walker->shape->half_height - self->anchor_drop); // it crouches with its feet down
    Point way = carrier != NULL ? anchored_place(walker) : growth;
    if (point_length(point_sub(way, growth)) >
        walker->radius + 2.0 * vec3_length(self->carried) * walker->seconds) {
        return false;
    }
    if (point_length(way) > STILL_WAY) {
        walker->nearby.still_only = true;
        walker_shift(walker, way);
        walker->nearby.still_only = false;
        self->carried = velocity_at(walker->world, support, walker_to_world(walker, walker->at));
    }
    Vec3 up = walker_out(walker, upward(1.0));
    float yaw = carrier != NULL ? vec3_dot(carrier->now.angular_velocity, up) * (float)walker->seconds : 0.0f;
    if (yaw != 0.0f) {
        Quat turn = quat_from_turn(vec3_scale(up, yaw));
        motion->now.pose.rotation = quat_normalize(quat_mul(turn, motion->now.pose.rotation));
    }
    return true;
}

void walker_leave_support(Walker *walker) {
    Point carried = walker_in(walker, walker->self->carried);
    walker->drift = point_add(walker->drift, level_part(carried));
    walker->self->rise += (float)carried.y;
}

void walker_sit(Walker *walker, Motion *motion) {
    Character *self = walker->self;
    motion->now.pose =
        seat_pose(walker->world, self->support.index, (Pose){self->anchor, self->seat_rotation});
    motion->now.velocity = self->carried =
        velocity_at(walker->world, self->support.index, motion->now.pose.position);
    self->speed = 0.0f;
    walker->at = walker_from_world(walker, motion->now.pose.position);
    if (self->buffer_left > 0.0f) {
        character_let_go(self, walker_out(walker, upward(1.0)));
        walker->drift = walker_in(walker, self->drift);
        self->coyote_left = (float)(1.5 * walker->seconds); // it jumps in the next tick, once it is clear
        self->buffer_left = float_max(self->buffer_left, self->coyote_left);
    }
}
