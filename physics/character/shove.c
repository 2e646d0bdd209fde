// Being run into by a heavier body. The solver would stop that dead, as at any kinematic body, so the pair is
// kept from it for the tick, and the two share their momentum here.
#include "physics/body/inertia.h"
#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/character/walker.h"
#include "physics/contact/pairs.h"

// A blow from higher up or lower down, by the sine of its angle, is not one that it can step away from.
#define STEEPEST_BLOW 0.8

static double own_mass(const PhysdWorld *world, uint32_t body) {
    return body_mass(world_body(world, body), world_body_compound(world, body));
}

// How fast a point of the other body moves past the ground that the character has under it, or last had.
static Point velocity_past(const Walker *walker, uint32_t other, Point point) {
    const Character *self = walker->self;
    Vec3 ground = walker->nearby.support != NONE
                      ? velocity_at(walker->world, walker->nearby.support, self->position)
                      : vec3_splat(0.0f);
    return walker_in(walker,
                     vec3_sub(velocity_at(walker->world, other, walker_to_world(walker, point)), ground));
}

// Where the other body touches it, or will in this tick.
static Hit find_blow(Walker *walker, const Motion *other) {
    double reach =
        vec3_length(velocity_at(walker->world, other->body, walker->self->position)) * walker->seconds +
        vec3_length(walker->self->carried) * walker->seconds + other->turn_reach + RELEASE_SLOP;
    Hit nearest = nearby_nearest(&walker->nearby, walker->shape, walker->at, other->body, reach);
    if (!hit_found(&nearest) || nearest.separation <= RELEASE_SLOP) {
        return nearest;
    }
    Point travel = point_scale(velocity_past(walker, other->body, nearest.point), -walker->seconds);
    Hit hit = nearby_sweep_body(&walker->nearby, walker->shape, walker->at, travel, other->body);
    hit.separation = -point_dot(travel, hit.normal) * hit.fraction;
    return hit;
}

// With its back to something that will not move, it stops the other body as that would.
static bool is_cornered(Walker *walker, uint32_t other, Point way) {
    Point from = walker->at;
    walker_ignore(walker, other);
    walker_advance(walker, upward(walker->self->def.step_height + SKIN));
    Hit hit = walker_advance(walker, way);
    walker->at = from;
    return hit_found(&hit) && !is_walkable(walker, &hit) &&
           -point_dot(hit.normal, level_direction(way)) > 0.5 &&
           world_body(walker->world, hit.body)->type != PHYSD_DYNAMIC &&
           !body_is_character(walker->world, hit.body);
}

bool shove_foresee(PhysdWorld *world, const Pair *pair, uint32_t body, const Motion *other) {
    const Character *self = part_read(world, PART_CHARACTER, body);
    double mass = own_mass(world, body);
    // Not whether it is awake, which would depend on the order of the pairs.
    bool under_way =
        other->simulated || !vec3_is_zero(other->now.velocity) || !vec3_is_zero(other->now.angular_velocity);
    if (pair->soft || !under_way || !(other->inverse_mass > 0.0f && other->inverse_mass * mass < 1.0) ||
        self->mode > PHYSD_CHARACTER_GROUNDED || world_body_motion(world, body)->target != NONE) {
        return false;
    }
    Walker walker = walker_start(world, body);
    Hit hit = find_blow(&walker, other);
    if (!hit_found(&hit) || fabs(hit.normal.y) > STEEPEST_BLOW) {
        return false;
    }
    Point away = level_direction(hit.normal);
    double speed = point_dot(velocity_past(&walker, other->body, hit.point), away);
    // Its shoes hold against what they could stop within a tick.
    double hold = self->mode == PHYSD_CHARACTER_GROUNDED ? mass * DRIFT_BRAKING * walker.seconds : 0.0;
    if (!(speed / other->inverse_mass + pair_impulse(world, pair) > hold) ||
        is_cornered(&walker, other->body,
                    point_scale(away, double_max(speed * walker.seconds, RELEASE_SLOP)))) {
        return false;
    }
    motion_wake(world, world_body(world, body)->motion);
    double gap = double_max(hit.separation, 0.0);
    *array_push(world, character_scratch(world)->shoves) =
        (Shove){body, other->body, away, hit.point, gap, speed * walker.seconds - gap};
    return true;
}

// By character, and then the furthest first.
static int compare_shoves(const void *left, const void *right) {
    const Shove *a = left;
    const Shove *b = right;
    return a->body != b->body ? compare_numbers(a->body, b->body)
           : a->way != b->way ? (a->way > b->way ? -1 : 1)
                              : compare_numbers(a->other, b->other);
}

void shoves_sort(PhysdWorld *world) {
    array_sort(character_scratch(world)->shoves, compare_shoves);
}

// With no bounce: J = closing speed / (1 / m + 1 / M + (r x n) . I^-1 (r x n))
void walker_yield(Walker *walker, const Shove *shove) {
    PhysdWorld *world = walker->world;
    Motion *other = world_body_motion(world, shove->other);
    Point point = point_add(shove->point, point_add(walker->at, point_scale(shove->away, shove->way)));
    Vec3 direction = walker_out(walker, shove->away);
    Vec3 arm = vec3_from(point_sub(walker_to_world(walker, point), world_body_center(world, shove->other)));
    Vec3 lever = vec3_cross(arm, direction);
    Symmetric inverse_inertia = motion_inverse_inertia(other);
    Vec3 turn = symmetric_apply(&inverse_inertia, lever);
    Vec3 slide = motion_unlocked(other, vec3_scale(direction, other->inverse_mass), LOCK_TRANSLATION_SHIFT);
    double mass = own_mass(world, shove->body);
    double closing =
        point_dot(point_sub(velocity_past(walker, shove->other, point), walker->drift), shove->away);
    double gain =
        double_max(closing, 0.0) / (1.0 + mass * (vec3_dot(slide, direction) + vec3_dot(turn, lever)));
    walker->shover = shove->other;
    walker->shove_impulse = (float)(mass * gain);
    other->now.velocity = vec3_add_scaled(other->now.velocity, slide, -walker->shove_impulse);
    other->now.angular_velocity = vec3_add_scaled(other->now.angular_velocity, turn, -walker->shove_impulse);
    walker->drift = point_add_scaled(walker->drift, shove->away, gain);
    walker->move = clipped(walker->move, shove->away);
    // It is about to drift for a whole tick, though the blow came only once the gap had closed.
    walker_ignore(walker, shove->other);
    walker_advance(walker, point_scale(shove->away, -shove->gap));
}
