// The inverse inertia of a body that is uneven or locked.
#include "physics/body/inertia.h"

// W - w w^T / w[axis], with w the axis's column: the response left once a reaction holds that axis.
static void lock_axis(double w[3][3], int axis) {
    double column[3] = {w[0][axis], w[1][axis], w[2][axis]};
    double scale = column[axis] > 0.0 ? 1.0 / column[axis] : 0.0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            w[i][j] = i == axis || j == axis ? 0.0 : w[i][j] - column[i] * column[j] * scale;
        }
    }
}

static Symmetric locked(Symmetric free, unsigned locks) {
    double w[3][3] = {{free.xx, free.xy, free.xz}, {free.xy, free.yy, free.yz}, {free.xz, free.yz, free.zz}};
    for (int axis = 0; axis < 3; axis++) {
        if (locks >> axis & 1u) {
            lock_axis(w, axis);
        }
    }
    return (Symmetric){(float)w[0][0], (float)w[0][1], (float)w[0][2],
                       (float)w[1][1], (float)w[1][2], (float)w[2][2]};
}

Symmetric motion_turned_inverse_inertia(const Motion *motion) {
    // R D R^T
    Mat3 r = mat3_from_quat(quat_mul(motion->now.pose.rotation, motion->inertia_axes));
    Vec3 d = motion->inverse_inertia;
    Mat3 scaled = {vec3_scale(r.x, d.x), vec3_scale(r.y, d.y), vec3_scale(r.z, d.z)};
    Vec3 x = mat3_apply(scaled, vec3(r.x.x, r.y.x, r.z.x));
    Vec3 y = mat3_apply(scaled, vec3(r.x.y, r.y.y, r.z.y));
    Vec3 z = mat3_apply(scaled, vec3(r.x.z, r.y.z, r.z.z));
    Symmetric free = {x.x, x.y, x.z, y.y, y.z, z.z};
    unsigned locks = (motion->locks & LOCK_ROTATION) >> LOCK_ROTATION_SHIFT;
    return locks == 0 ? free : locked(free, locks);
}
