// Contacts are speculative: they are made as far ahead as the bodies can move in the tick. For a fast pair
// that would invent collisions, so it is swept, and its contact is made where it will really hit.
#include "physics/contact/manifolds.h"

#include "physics/body/motion.h"
#include "physics/contact/filter.h"
#include "physics/contact/pairs.h"
#include "physics/contact/pieces.h"

// A new contact continues an old one whose normal is within this cosine, about 25 degrees.
#define SAME_CONTACT_COSINE 0.9f

// A sweep stops this share of the margin short, so that the shapes are still apart where they are collided.
#define CLEARANCE_SHARE 0.05f

// Past this turn in one tick, in radians, points no longer move along straight lines.
#define WHIRL_ANGLE 0.5f

// Rocking is slow: a pair that moves more than this many margins in a tick is doing something else.
#define ROLLING_MARGINS 2.0f

typedef struct Making {
    PhysdWorld *world;
    const Approach *approach;
    Placed bodies[2];
    bool ccd;
    bool rolling; // the bodies already touch, and turn slowly enough to be followed
    uint32_t pieces[2];
    Facing facing;
    float gap;
} Making;

static Vec3 point_velocity(const Motion *motion, Vec3 arm) {
    return motion != NULL ? vec3_add(motion->now.velocity, vec3_cross(motion->now.angular_velocity, arm))
                          : vec3_splat(0.0f);
}

static Vec3 spin_of(const Motion *motion) {
    return motion != NULL ? motion->now.angular_velocity : vec3_splat(0.0f);
}

// Whether any point is within the margin now, or will be by the end of the tick.
static bool will_come_close(const Making *making, const Contact *contact) {
    const Approach *approach = making->approach;
    if (contact_least_separation(contact) < approach->margin) {
        return true;
    }
    float seconds = world_tick_seconds(making->world);
    for (uint32_t i = 0; i < contact->count; i++) {
        Vec3 arm = contact_point(contact, i);
        Vec3 swing = vec3_sub(vec3_cross(spin_of(approach->motions[1]), arm),
                              vec3_cross(spin_of(approach->motions[0]), vec3_add(arm, contact->offset)));
        if (contact->separations[i] +
                vec3_dot(contact->normal, vec3_add_scaled(approach->travel, swing, seconds)) <
            approach->margin) {
            return true;
        }
    }
    return false;
}

static void mix_materials(Contact *contact, const Piece *a, const Piece *b) {
    contact->friction_kinetic = sqrtf(a->friction_kinetic * b->friction_kinetic);
    // What could not keep sliding must not start to, or it would creep.
    contact->friction_static =
        float_max(sqrtf(a->friction_static * b->friction_static), contact->friction_kinetic);
    contact->restitution = float_max(a->restitution, b->restitution);
}

// The manifold was made with the bodies moved on by `fraction` of their travel.
static void add_contact(Making *making, const Manifold *manifold, float fraction) {
    const Approach *approach = making->approach;
    const Facing *facing = &making->facing;
    Vec3 shift = vec3_scale(approach->travel, fraction);
    Vec3 origin = vec3_from(point_sub(facing->origin, approach->centers[1]));
    origin = facing->sign < 0.0f ? vec3_sub(origin, shift) : origin;
    Mat3 axes = mat3_from_quat(facing->axes);

    Contact *contact = array_push(making->world, making->world->scratch.fresh_contacts);
    *contact =
        (Contact){.normal = vec3_scale(mat3_apply(axes, manifold->normal), facing->sign),
                  .offset = vec3_add(vec3_from(point_sub(approach->centers[1], approach->centers[0])), shift),
                  .pieces = {making->pieces[0], making->pieces[1]},
                  .count = (uint8_t)manifold->count,
                  .color = UNCOLORED,
                  .points_end = facing->sign > 0.0f};
    float unshifted = vec3_dot(contact->normal, shift);
    for (uint32_t i = 0; i < MANIFOLD_POINTS; i++) {
        bool used = i < manifold->count;
        Vec3 point = vec3_add(origin, mat3_apply(axes, manifold->points[used ? i : 0]));
        contact->x[i] = point.x;
        contact->y[i] = point.y;
        contact->z[i] = point.z;
        contact->separations[i] = contact->made_separations[i] =
            used ? manifold->separations[i] - unshifted : UNUSED_POINT;
    }
    contact->nearest = contact_least_separation(contact);
    mix_materials(contact, &making->bodies[0].compound->pieces[making->pieces[0]],
                  &making->bodies[1].compound->pieces[making->pieces[1]]);
    if (!will_come_close(making, contact)) {
        making->world->scratch.fresh_contacts.count--;
    }
}

// Of the smaller piece, from its origin.
static Vec3 core_center(const Making *making) {
    const Facing *facing = &making->facing;
    int end = facing->sign > 0.0f;
    Point center =
        making->bodies[end].compound->piece_count == 1 ? making->approach->centers[end] : facing->origin;
    return quat_unrotate(facing->axes, vec3_from(point_sub(center, facing->origin)));
}

// A shape that turns far within the tick can satisfy its points by turning, and go on through. Its core is
// the same at any angle, so the core's nearest point joins the manifold, or replaces its last.
static void add_core_point(const Making *making, Manifold *manifold) {
    uint32_t index = manifold->count < MANIFOLD_POINTS ? manifold->count++ : MANIFOLD_POINTS - 1;
    Vec3 core = vec3_add_scaled(core_center(making), manifold->normal,
                                -CORE_SHARE * making->facing.small->inner_radius);
    manifold->separations[index] =
        manifold->separations[0] + vec3_dot(manifold->normal, vec3_sub(core, manifold->points[0]));
    manifold->points[index] = core;
}

// When a long tip has gone through something thin, the shortest way out may be to follow it. The body is
// sent back to the side that its centre is on.
static void keep_side(const Making *making, Pose pose, Manifold *manifold) {
    const Facing *facing = &making->facing;
    Vec3 center = core_center(making);
    if (manifold->separations[0] + vec3_dot(manifold->normal, vec3_sub(center, manifold->points[0])) >=
        0.0f) {
        return;
    }
    Shape dot = {.kind = SHAPE_SPHERE};
    Pose at_center = {point_offset(pose.position, center), QUAT_IDENTITY};
    Nearness nearness;
    if (shapes_distance(facing->large, &dot, &at_center, INFINITY, making->world->runtime.isa, &nearness) &&
        nearness.distance > 0.0 && vec3_dot(nearness.normal, manifold->normal) < 0.0f) {
        Vec3 tip = quat_rotate(
            pose.rotation,
            shape_support(facing->small, quat_unrotate(pose.rotation, vec3_negate(nearness.normal))));
        *manifold = (Manifold){nearness.normal,
                               1,
                               {tip},
                               {(float)nearness.distance + vec3_dot(nearness.normal, vec3_sub(tip, center))}};
    }
}

// Returns whether the pieces have points to meet at there.
static bool collide_at(Making *making, float fraction, float margin) {
    const Facing *facing = &making->facing;
    Pose pose = facing->small_in_large;
    if (fraction > 0.0f) {
        pose.position =
            point_add_scaled(pose.position, facing_travel(facing, making->approach->travel), fraction);
    }
    Manifold manifolds[MAX_MANIFOLDS];
    uint32_t count = 0;
    float gap = 0.0f;
    if (facing->large->kind == SHAPE_SURFACE) {
        count = collide_surface(facing->large, facing->small, &pose, margin, making->world->runtime.isa,
                                manifolds);
    } else {
        gap = collide_convex(facing->large, facing->small, &pose, margin, manifolds);
        count = manifolds[0].count > 0;
        if (count > 0 && gap < -facing->small->inner_radius) {
            keep_side(making, pose, manifolds);
        }
    }
    making->gap = float_min(making->gap, fraction > 0.0f ? 0.0f : gap);
    const Motion *motion = making->approach->motions[facing->sign > 0.0f];
    bool whirls = motion != NULL && motion->turn_reach > WHIRL_ANGLE * motion->turn_radius;
    for (uint32_t i = 0; i < count; i++) {
        if (whirls) {
            add_core_point(making, &manifolds[i]);
        }
        add_contact(making, &manifolds[i], fraction);
    }
    return count > 0;
}

// A curved surface that is passed at a slant looks, from here, as if it will be hit when it may not be.
static bool is_doubtful(const Making *making, const Contact *contact) {
    float separation = contact_least_separation(contact);
    float closing = -vec3_dot(contact->normal, making->approach->travel);
    float passing_squared = making->approach->distance * making->approach->distance - closing * closing;
    return contact->count <= 2 && separation > TOUCH_SLOP && closing > separation &&
           passing_squared > 2.0f * making->facing.small->inner_radius * TOUCH_SLOP;
}

static void collide_swept(Making *making) {
    const Approach *approach = making->approach;
    const Facing *facing = &making->facing;
    Impact impact;
    float clearance = CLEARANCE_SHARE * approach->margin + approach->turn_reach;
    if (!shapes_sweep(facing->large, facing->small, &facing->small_in_large,
                      facing_travel(facing, approach->travel), clearance, making->world->runtime.isa,
                      &impact)) {
        making->gap = 0.0f;
        return;
    }
    // The rest of the way may bring other points down, but must not take in all of a surface.
    float rest = approach->distance * (1.0f - (float)impact.fraction);
    float margin =
        approach->margin + approach->turn_reach + float_min(rest, 2.0f * facing->small->outer_radius);
    if (collide_at(making, (float)impact.fraction, margin)) {
        return;
    }
    // Corners that face each other have no points, since they may yet pass. Those that do not will overlap.
    if (shapes_sweep(facing->large, facing->small, &facing->small_in_large,
                     facing_travel(facing, approach->travel), 0.0f, making->world->runtime.isa, &impact)) {
        float bite = CLEARANCE_SHARE * approach->margin / approach->distance;
        collide_at(making, (float)impact.fraction + bite, margin);
    }
}

// Takes a contact that was made `lead` seconds ahead back to the start of the tick.
static void rewind_contact(Contact *contact, const Approach *approach, float lead) {
    for (uint32_t i = 0; i < contact->count; i++) {
        Vec3 arm = contact_point(contact, i);
        Vec3 opening = vec3_sub(point_velocity(approach->motions[1], arm),
                                point_velocity(approach->motions[0], vec3_add(arm, contact->offset)));
        contact->made_separations[i] -= lead * vec3_dot(contact->normal, opening);
        contact->separations[i] = contact->made_separations[i];
    }
}

// Where a round shape touches moves as it rolls. Taken from the start of the tick, that place would always
// lag, which feeds energy to anything that rocks; so it is taken from the middle.
static void collide_rolling(Making *making, float margin) {
    float lead = 0.5f * world_tick_seconds(making->world);
    Approach approach = *making->approach;
    Making ahead = *making;
    Pose poses[2];
    for (int end = 0; end < 2; end++) {
        const Motion *motion = approach.motions[end];
        if (motion != NULL) {
            approach.centers[end] =
                point_offset(approach.centers[end], vec3_scale(motion->now.velocity, lead));
            poses[end].rotation = quat_mul(quat_from_turn(vec3_scale(motion->now.angular_velocity, lead)),
                                           motion->now.pose.rotation);
            poses[end].position = point_offset(
                approach.centers[end], vec3_negate(quat_rotate(poses[end].rotation, motion->local_center)));
            ahead.bodies[end].pose = &poses[end];
        }
    }
    ahead.approach = &approach;
    ahead.facing = pieces_facing(ahead.bodies, making->pieces[0], making->pieces[1]);
    Scratch *scratch = &making->world->scratch;
    uint32_t first = scratch->fresh_contacts.count;
    collide_at(&ahead, 0.0f, margin);
    making->gap = 0.0f;
    for (uint32_t i = first; i < scratch->fresh_contacts.count; i++) {
        rewind_contact(&scratch->fresh_contacts.items[i], &approach, lead);
    }
}

static void collide_pieces(Making *making, uint32_t piece_0, uint32_t piece_1) {
    const Approach *approach = making->approach;
    making->pieces[0] = piece_0;
    making->pieces[1] = piece_1;
    making->facing = pieces_facing(making->bodies, piece_0, piece_1);
    if (making->facing.small->kind == SHAPE_SURFACE) {
        return;
    }
    float slow = float_max(FAST_SHARE * making->facing.small->inner_radius, approach->margin);
    if (approach->distance > slow && making->ccd) {
        collide_swept(making);
        return;
    }
    float margin = approach->margin + approach->turn_reach + float_min(approach->distance, slow);
    if (making->rolling && (is_round(making->facing.small) || is_round(making->facing.large))) {
        collide_rolling(making, margin);
        return;
    }
    Scratch *scratch = &making->world->scratch;
    uint32_t first = scratch->fresh_contacts.count;
    collide_at(making, 0.0f, margin);
    // Where turning matters as much as travelling, a sweep is no better a guess.
    if (scratch->fresh_contacts.count == first + 1 && making->ccd &&
        approach->turn_reach < 0.1f * approach->distance &&
        is_doubtful(making, &scratch->fresh_contacts.items[first])) {
        scratch->fresh_contacts.count = first;
        collide_swept(making);
    }
}

static bool list_pieces(void *context, uint32_t piece_0, uint32_t piece_1) {
    Making *making = context;
    if (pieces_collide(&making->bodies[0].compound->pieces[piece_0],
                       &making->bodies[1].compound->pieces[piece_1])) {
        *array_push(making->world, making->world->scratch.piece_pairs) = (uint64_t)piece_0 << 32 | piece_1;
    }
    return true;
}

float contacts_make(PhysdWorld *world, const Pair *pair, const Approach *approach) {
    Scratch *scratch = &world->scratch;
    scratch->fresh_contacts.count = scratch->piece_pairs.count = 0;
    if (!bodies_can_press(world, pair->bodies[0], pair->bodies[1])) {
        return UNUSED_POINT;
    }
    Making making = {.world = world,
                     .approach = approach,
                     .bodies = {body_placed(world, pair->bodies[0]), body_placed(world, pair->bodies[1])}};
    making.ccd = (approach->motions[0] != NULL && approach->motions[0]->ccd) ||
                 (approach->motions[1] != NULL && approach->motions[1]->ccd);
    making.rolling = (pair->meeting & MEETING_CONTACT) &&
                     approach->distance + approach->turn_reach < ROLLING_MARGINS * approach->margin;
    // Pieces that are not looked at could be anywhere beyond reach.
    making.gap = making.bodies[0].compound->piece_count == 1 && making.bodies[1].compound->piece_count == 1
                     ? UNUSED_POINT
                     : 0.0f;
    pieces_visit(making.bodies, approach->travel, approach->margin + approach->turn_reach, world->runtime.isa,
                 list_pieces, &making);
    array_sort(scratch->piece_pairs, compare_keys);
    for (uint32_t i = 0; i < scratch->piece_pairs.count; i++) {
        collide_pieces(&making, (uint32_t)(scratch->piece_pairs.items[i] >> 32),
                       (uint32_t)scratch->piece_pairs.items[i]);
    }
    return making.gap;
}

// Each old point's force goes to the nearest new point, so the total stays the same.
static void inherit(Contact *fresh, Contact *old) {
    for (uint32_t from = 0; from < old->count; from++) {
        if (old->forces[from] == 0.0f) {
            continue;
        }
        uint32_t nearest = 0;
        float least = INFINITY;
        for (uint32_t to = 0; to < MANIFOLD_POINTS;
             to++) { // unused points repeat the first, and so never win
            float distance =
                vec3_length_squared(vec3_sub(contact_point(fresh, to), contact_point(old, from)));
            nearest = distance < least ? to : nearest;
            least = float_min(distance, least);
        }
        fresh->forces[nearest] += old->forces[from];
    }
    fresh->friction_force = old->friction_force;
    fresh->twist_torque = old->twist_torque;
    fresh->approach_speed = old->approach_speed;
    fresh->color = old->color;
    fresh->touching = old->touching;
    old->count = 0;
}

static uint64_t pieces_key(const Contact *contact) {
    return (uint64_t)contact->pieces[0] << 32 | contact->pieces[1];
}

void contacts_inherit(PhysdWorld *world, const Pair *pair) {
    uint32_t first = pair->first_contact;
    for (uint32_t i = 0; i < world->scratch.fresh_contacts.count; i++) {
        Contact *fresh = &world->scratch.fresh_contacts.items[i];
        while (first != NONE && pieces_key(world_contact(world, first)) < pieces_key(fresh)) {
            first = world_contact(world, first)->next;
        }
        Contact *best = NULL;
        float best_cosine = SAME_CONTACT_COSINE;
        for (uint32_t index = first;
             index != NONE && pieces_key(world_contact(world, index)) == pieces_key(fresh);
             index = world_contact(world, index)->next) {
            Contact *old = world_contact(world, index);
            float cosine = vec3_dot(old->normal, fresh->normal);
            if (old->count > 0 && cosine > best_cosine) {
                best = old;
                best_cosine = cosine;
            }
        }
        if (best != NULL) {
            inherit(fresh, best);
        }
    }
}
