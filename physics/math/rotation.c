// Conversions between quaternions and turns about an axis.
#include "physics/math/rotation.h"

// Up to this squared angle, in rad^2, three terms of the series are as good as a float can hold.
#define SMALL_TURN_SQUARED 0.25f

// How far a squared length may be from 1 through rounding alone.
#define UNIT_TOLERANCE 1e-6

PhysdQuat physd_quat_from_axis_angle(PhysdPoint axis, double angle) {
    double largest = double_max(fabs(axis.x), double_max(fabs(axis.y), fabs(axis.z)));
    Point direction = {axis.x / largest, axis.y / largest, axis.z / largest};
    Vec3 vector = vec3_from(point_scale(direction, physd_sin(0.5 * angle) / point_length(direction)));
    return (Quat){vector.x, vector.y, vector.z, (float)physd_cos(0.5 * angle)};
}

Quat quat_from_turn(Vec3 turn) {
    float squared = vec3_length_squared(turn);
    if (squared > SMALL_TURN_SQUARED) {
        return physd_quat_from_axis_angle(point_from(turn), point_length(point_from(turn)));
    }
    // sin(a / 2) / a and cos(a / 2)
    float sine = 0.5f - squared * (1.0f / 48.0f - squared * (1.0f / 3840.0f));
    float cosine = 1.0f - squared * (1.0f / 8.0f - squared * (1.0f / 384.0f - squared * (1.0f / 46080.0f)));
    return (Quat){turn.x * sine, turn.y * sine, turn.z * sine, cosine};
}

Vec3 quat_to_turn(Quat q) {
    Point axis = point_scale(point_from(quat_vector(q)), q.w < 0.0f ? -1.0 : 1.0);
    double sine = point_length(axis);
    if (sine == 0.0) {
        return vec3_splat(0.0f);
    }
    return vec3_from(point_scale(axis, 2.0 * physd_atan2(sine, fabsf(q.w)) / sine));
}

bool quat_accept(Quat *q) {
    Point axis = point_from(quat_vector(*q));
    double squared = point_dot(axis, axis) + (double)q->w * q->w;
    if (!(squared > 0.0) || isinf(squared)) {
        return false;
    }
    if (fabs(squared - 1.0) > UNIT_TOLERANCE) {
        double scale = 1.0 / sqrt(squared);
        Vec3 vector = vec3_from(point_scale(axis, scale));
        *q = (Quat){vector.x, vector.y, vector.z, (float)(q->w * scale)};
    }
    return true;
}
