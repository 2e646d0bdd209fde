// Between world axes and those that swing with a slender body.
#include "physics/solver/slender.h"

#include "physics/solver/solver.h"

#include <string.h>

// In the world, as the tick began.
static Vec3 long_axis(const Motion *motion) {
    Vec3 inverse = motion->inverse_inertia;
    float largest = vec3_largest(inverse);
    Vec3 local = vec3(inverse.x == largest, inverse.y == largest, inverse.z == largest);
    return quat_rotate(quat_mul(motion->now.pose.rotation, motion->inertia_axes), local);
}

// As for any symmetric top, the body twists about its length, and that swings about the angular momentum.
void slender_finish(SolverBody *body, const Motion *motion) {
    Vec3 axis = long_axis(motion);
    float share = 1.0f - vec3_smallest(motion->inverse_inertia) / vec3_largest(motion->inverse_inertia);
    Vec3 twist = vec3_scale(axis, share * vec3_dot(axis, body->angle));
    Quat swing = quat_from_turn(vec3_sub(body->angle, twist));
    body->turn = quat_mul(swing, quat_from_turn(twist));
    body->angular_velocity = quat_rotate(swing, body->angular_velocity);
}

// Only those with a contact of their own, so that nothing depends on the rest of the group.
void slenders_list(PhysdWorld *world, const Group *group) {
    Scratch *scratch = &world->scratch;
    scratch->slenders.count = 0;
    Span span = group->links[LINK_CONTACT];
    if (!group->jointed || span.count == 0) {
        return;
    }
    uint32_t *seen = array_resize(world, scratch->indices, scratch->solver_bodies.count);
    memset(seen, 0, scratch->solver_bodies.count * sizeof *seen);
    for (uint32_t i = span.first; i < span.first + span.count; i++) {
        const Link *link = &scratch->grouped_contact_links.items[i];
        for (int end = 0; end < 2; end++) {
            if (!link_end_is_dynamic(scratch->members.items, link, end)) {
                continue;
            }
            uint32_t slot = scratch->members.items[link->ends[end]].slot;
            const Motion *motion = world_awake_motion(world, link->ends[end]);
            if (seen[slot]++ == 0 && motion_is_slender(motion)) {
                *array_push(world, scratch->slenders) = (Slender){.slot = slot, .axis = long_axis(motion)};
            }
        }
    }
}

// What is left of a turn without its twist about the axis. Turned end over end, it is all swing.
static Quat swing_of(Quat turn, Vec3 axis) {
    float along = vec3_dot(quat_vector(turn), axis);
    if (along * along + turn.w * turn.w < 1e-12f) {
        return turn;
    }
    Vec3 back = vec3_scale(axis, -along);
    return quat_normalize(quat_mul(turn, (Quat){back.x, back.y, back.z, turn.w}));
}

void slenders_enter(PhysdWorld *world) {
    for (uint32_t i = 0; i < world->scratch.slenders.count; i++) {
        Slender *slender = &world->scratch.slenders.items[i];
        SolverBody *body = &world->scratch.solver_bodies.items[slender->slot];
        slender->swing = swing_of(body->turn, slender->axis);
        body->angular_velocity = quat_unrotate(slender->swing, body->angular_velocity);
    }
}

void slenders_leave(PhysdWorld *world) {
    for (uint32_t i = 0; i < world->scratch.slenders.count; i++) {
        const Slender *slender = &world->scratch.slenders.items[i];
        SolverBody *body = &world->scratch.solver_bodies.items[slender->slot];
        body->angular_velocity = quat_rotate(slender->swing, body->angular_velocity);
    }
}

void slenders_foresee(PhysdWorld *world, float seconds) {
    for (uint32_t i = 0; i < world->scratch.slenders.count; i++) {
        const Slender *slender = &world->scratch.slenders.items[i];
        SolverBody *body = &world->scratch.solver_bodies.items[slender->slot];
        Vec3 spin = body->angular_velocity;
        body->angle =
            vec3_add_scaled(body->angle, vec3_sub(quat_unrotate(slender->swing, spin), spin), seconds);
    }
}
