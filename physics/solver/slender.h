// Slender bodies. Contacts keep their arms and inertia as they were when the tick began. A rod takes a spin
// about its length almost for nothing, and once the rod has swung, that same spin would be a tumble with a
// thousand times the energy. So it is solved in axes that swing with it, in which it does not precess.
#ifndef PHYSICS_SOLVER_SLENDER_H
#define PHYSICS_SOLVER_SLENDER_H

#include "physics/body/inertia.h"

// Its greatest moment is over this many times its least. The two large ones are then nearly equal.
#define SLENDER_RATIO 12.0f

// Joints follow their bodies through the substeps, and need the spin along world axes.
static inline bool motion_is_solved_swinging(const Motion *motion, const Group *group) {
    Vec3 inverse = motion->inverse_inertia;
    return vec3_largest(inverse) > SLENDER_RATIO * vec3_smallest(inverse) && !group->jointed &&
           (motion->locks & LOCK_ROTATION) == 0;
}

// Back to world axes. As for any symmetric top, the body twists about its length, and that swings about the
// angular momentum.
static inline void slender_unswing(SolverBody *body, const Motion *motion) {
    Vec3 inverse = motion->inverse_inertia;
    float largest = vec3_largest(inverse);
    Vec3 local = vec3(inverse.x == largest, inverse.y == largest, inverse.z == largest);
    Vec3 length = quat_rotate(quat_mul(motion->now.pose.rotation, motion->inertia_axes), local);
    Vec3 twist =
        vec3_scale(length, vec3_dot(length, body->angle) * (1.0f - vec3_smallest(inverse) / largest));
    Quat swing = quat_from_turn(vec3_sub(body->angle, twist));
    body->turn = quat_mul(swing, quat_from_turn(twist));
    body->angular_velocity = quat_rotate(swing, body->angular_velocity);
}

#endif
