// Free flight: a tick in one step, exact for constant acceleration, for bodies that nothing touches.
#include "physics/body/inertia.h"
#include "physics/body/motion.h"
#include "physics/math/decay.h"

// An uneven body tumbles in steps of at most this many radians, in which the iteration converges.
#define TUMBLE_ANGLE 0.25f
#define TUMBLE_ITERATIONS 6
#define MAX_TUMBLE_STEPS 1024

// One step of Euler's equations in the principal frame. The implicit midpoint rule keeps the energy, and
// the Cayley rotation that goes with it keeps the angular momentum, in size and direction.
static Quat tumble_step(Vec3 *spin, Vec3 imbalance, float seconds) {
    // A Cayley rotation turns by 2 atan(angle / 2), so the step is stretched to match.
    float squared = vec3_length_squared(*spin) * seconds * seconds;
    float half = seconds * (0.5f + squared * (1.0f / 24.0f + squared * (1.0f / 240.0f)));
    Vec3 middle = *spin;
    Vec3 half_change = {0};
    for (int i = 0; i < TUMBLE_ITERATIONS; i++) {
        Vec3 products = {middle.y * middle.z, middle.z * middle.x, middle.x * middle.y};
        half_change = vec3_scale(vec3_mul(imbalance, products), half);
        middle = vec3_add(*spin, half_change);
    }
    *spin = vec3_add_scaled(*spin, half_change, 2.0f);
    return (Quat){middle.x * half, middle.y * half, middle.z * half, 1.0f};
}

// Returns the turn, and updates the angular velocity.
static Quat tumble(const Motion *motion, Vec3 *spin, float seconds) {
    float steps = floorf(vec3_length(*spin) * seconds / TUMBLE_ANGLE) + 1.0f;
    if (!motion_is_gyroscopic(motion) || !(steps <= MAX_TUMBLE_STEPS)) {
        return quat_from_turn(vec3_scale(*spin, seconds));
    }
    Quat axes = quat_mul(motion->now.pose.rotation, motion->inertia_axes);
    Point start = quat_unrotate_point(axes, point_from(*spin));
    Vec3 local_spin = vec3_from(start);
    Vec3 imbalance = motion_imbalance(motion);
    Quat local_turn = QUAT_IDENTITY;
    for (int i = 0; i < (int)steps; i++) {
        local_turn =
            quat_normalize(quat_mul(local_turn, tumble_step(&local_spin, imbalance, seconds / steps)));
    }
    // Only the change is rotated back, so that rounding does not wear the spin down.
    Point change =
        point_sub(quat_rotate_point(local_turn, point_from(local_spin)), point_from(vec3_from(start)));
    *spin = vec3_from(point_add(point_from(*spin), quat_rotate_point(axes, change)));
    Vec3 axis = quat_rotate(axes, quat_vector(local_turn));
    return (Quat){axis.x, axis.y, axis.z, local_turn.w};
}

// Torque and damping act for half the tick on each side of the tumble.
static Quat spin_freely(Motion *motion, float seconds) {
    Decay decay = decay_over(motion->angular_damping, 0.5f * seconds);
    Vec3 gain = {0};
    if (!vec3_is_zero(motion->torque)) {
        Symmetric inverse_inertia = motion_inverse_inertia(motion);
        gain = vec3_scale(symmetric_apply(&inverse_inertia, motion->torque), decay.first);
    }
    Vec3 spin = vec3_add_scaled(gain, motion->now.angular_velocity, decay.remaining);
    Quat turn = tumble(motion, &spin, seconds);
    motion->now.angular_velocity = vec3_add_scaled(gain, spin, decay.remaining);
    return turn;
}

Quat motion_fly(Motion *motion, float seconds) {
    Decay decay = decay_over(motion->linear_damping, seconds);
    motion->now.velocity =
        vec3_add_scaled(vec3_scale(motion->now.velocity, decay.remaining), motion->acceleration, decay.first);
    bool spins = !vec3_is_zero(motion->now.angular_velocity) || !vec3_is_zero(motion->torque);
    return spins ? spin_freely(motion, seconds) : QUAT_IDENTITY;
}
