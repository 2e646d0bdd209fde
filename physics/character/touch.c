// A character's pairs. Loose bodies meet it through the solver, as they would any kinematic body, unless
// they shove it. With all else it keeps one contact of its own, which gives the events and is never solved.
#include "physics/body/inertia.h"
#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/character/characters.h"
#include "physics/character/walker.h"
#include "physics/contact/pairs.h"
#include "physics/soft/soft.h"

// A body whose top is within this share of the radius of the soles is underfoot.
#define UNDERFOOT_SHARE 0.25f

// m/s^2 for a body of `push_mass`: the force that a character pushes with could just lift one.
#define PUSH_ACCELERATION 9.81

static bool is_underfoot(const PhysdWorld *world, const Motion *own, const Motion *other) {
    Vec3 up = quat_rotate(own->now.pose.rotation, vec3(0.0f, 1.0f, 0.0f));
    Vec3 middle = vec3_add(vec3_from(point_sub(other->now.pose.position, own->now.pose.position)),
                           bounds_center(other->extent));
    float top = vec3_dot(middle, up) + vec3_dot(bounds_half(other->extent), vec3_abs(up));
    const Shape *shape = character_shape(world, own->body);
    return top < UNDERFOOT_SHARE * shape->radius - shape->half.y;
}

// What carries a character is left out, since a kinematic body would stop it dead.
static bool is_solved(const PhysdWorld *world, const Character *self, const Motion *own,
                      const Motion *other) {
    return other != NULL && other->dynamic && self->mode != PHYSD_CHARACTER_SEATED &&
           !(self->support.index == other->body && character_is_supported(world, self)) &&
           !is_underfoot(world, own, other);
}

// Characters wake each other once they have moved. A loose body that is settling against one could not fall
// asleep if it kept waking it.
static bool disturbs(const PhysdWorld *world, const Character *self, const Pair *pair, const Motion *own,
                     const Motion *other) {
    bool settling = other->rest_seconds > 0.0f && self->support.index != other->body;
    if (settling || body_is_character(world, other->body)) {
        return false;
    }
    Bounds way = bounds_grow(bounds_sweep(motion_bounds(other), other->travel), other->turn_reach);
    return self->support.index == other->body || pair->first_contact != NONE ||
           (world_body_compound(world, other->body)->has_solid && bounds_overlap(way, motion_bounds(own)));
}

bool character_takes_pair(PhysdWorld *world, uint32_t index) {
    Pair *pair = world_pair(world, index);
    int end = !body_is_character(world, pair->bodies[0]);
    const Motion *own = world_motion(world, pair->motions[end]);
    const Motion *other = world_body_motion(world, pair->bodies[1 - end]);
    if (other == NULL) {
        return true;
    }
    const Character *self = part_read(world, PART_CHARACTER, own->body);
    if (own->awake == NONE && disturbs(world, self, pair, own, other)) {
        motion_wake(world, pair->motions[end]);
    }
    bool taken = !is_solved(world, self, own, other) || shove_foresee(world, pair, own->body, other);
    pair->stale = taken || (pair->stale && !pair->soft); // a soft pair is collided anew in every tick
    return taken;
}

bool character_can_push(const PhysdWorld *world, uint32_t body, uint32_t other) {
    const Character *self = part_read(world, PART_CHARACTER, body);
    const Motion *motion = world_body_motion(world, other);
    return motion != NULL && motion->inverse_mass * self->def.push_mass >= 1.0f - 1e-6f;
}

bool soft_gives_way(const PhysdWorld *world, uint32_t body, uint32_t other) {
    const Soft *soft = world_soft(world, other);
    return soft != NULL && (!soft->facts.closed || character_can_push(world, body, other));
}

// Level and through the centre of mass, with as much of its force as brings the body to its own speed.
static void push(Walker *walker, const Hit *hit) {
    Character *self = walker->self;
    Point inward = level_direction(point_scale(hit->normal, -1.0));
    double wanted = point_dot(walker->move, inward);
    if (wanted <= 0.0 || is_walkable(walker, hit) || !walker_can_push(walker, hit->body)) {
        return;
    }
    Motion *motion = world_body_motion(walker->world, hit->body);
    Vec3 direction = walker_out(walker, inward);
    double lag = wanted - vec3_dot(vec3_sub(motion->now.velocity, self->carried), direction);
    double most = PUSH_ACCELERATION * self->def.push_mass * motion->inverse_mass * walker->seconds;
    motion_wake(walker->world, world_body(walker->world, hit->body)->motion);
    Vec3 change = vec3_scale(direction, (float)double_clamp(lag, 0.0, most));
    motion->now.velocity =
        vec3_add(motion->now.velocity, motion_unlocked(motion, change, LOCK_TRANSLATION_SHIFT));
    self->busy = true;
}

static Contact contact_of(const Walker *walker, const Pair *pair, uint32_t end, const Hit *hit) {
    const PhysdWorld *world = walker->world;
    const Motion *other = world_body_motion(world, hit->body);
    Vec3 normal = walker_out(walker, hit->normal);
    Vec3 approach = vec3_sub(other != NULL ? other->now.velocity : vec3_splat(0.0f), walker->self->velocity);
    Point center = world_body_center(world, pair->bodies[1]);
    Vec3 arm = vec3_from(point_sub(walker_to_world(walker, hit->point), center));
    float separation = (float)hit->separation;
    Contact contact = {.normal = vec3_add_scaled(vec3_splat(0.0f), normal, end == 1 ? 1.0f : -1.0f),
                       .offset = vec3_from(point_sub(center, world_body_center(world, pair->bodies[0]))),
                       .x = {arm.x},
                       .y = {arm.y},
                       .z = {arm.z},
                       .separations = {separation, UNUSED_POINT, UNUSED_POINT, UNUSED_POINT},
                       .made_separations = {separation, UNUSED_POINT, UNUSED_POINT, UNUSED_POINT},
                       .impulses = {hit->body == walker->shover ? walker->shove_impulse : 0.0f},
                       .approach_speed = float_max(vec3_dot(approach, normal), 0.0f),
                       .nearest = separation,
                       .count = 1,
                       .color = UNCOLORED,
                       .touching = true};
    contact.pieces[1 - end] = hit->piece;
    return contact;
}

void walker_touch(Walker *walker, bool moved) {
    PhysdWorld *world = walker->world;
    const Motion *own = world_body_motion(world, walker->nearby.body);
    for (uint32_t edge = own->first_edge; edge != NONE; edge = edge_next(world, edge)) {
        Pair *pair = edge_pair(world, edge);
        uint32_t other = edge_other_body(world, edge);
        bool touched = pair->first_contact != NONE;
        Hit hit = nearby_nearest(&walker->nearby, walker->shape, walker->at, other, RELEASE_SLOP);
        if (hit_found(&hit)) {
            push(walker, &hit);
        }
        if (moved && touched && body_is_character(world, other)) {
            motion_wake(world, world_body(world, other)->motion);
        }
        if (!pair->stale &&
            (pair->soft || is_solved(world, walker->self, own, world_body_motion(world, other)))) {
            continue;
        }
        bool touches =
            hit_found(&hit) && (touched || other == walker->shover || hit.separation <= TOUCH_SLOP);
        Contact contact = touches ? contact_of(walker, pair, edge_end(edge), &hit) : (Contact){0};
        pair_set_contacts(world, edge >> 1, &contact, touches);
        pair->stale = true;
        if (touches != touched || touches != ((pair->meeting & MEETING_CONTACT) != 0)) {
            *array_push(world, world->scratch.changed_pairs) = edge >> 1;
        }
    }
}
