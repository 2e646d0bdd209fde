// Sines come from physd, so that a robot is the same bits on every machine.
#include "tools/import/frame.h"

// The least share of the product of its diagonal that a tensor's determinant keeps.
#define SOUND_SHARE 1e-5

static const double UNIT[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

// v + 2 q x (q x v + w v)
static void rotate(const double q[4], const double v[3], double turned[3]) {
    double inner[3];
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        inner[i] = q[j] * v[k] - q[k] * v[j] + q[3] * v[i];
    }
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        turned[i] = v[i] + 2 * (q[j] * inner[k] - q[k] * inner[j]);
    }
}

Frame frame_turn(const double axis[3], double angle) {
    double sine = physd_sin(0.5 * angle);
    return (Frame){.rotation = {axis[0] * sine, axis[1] * sine, axis[2] * sine, physd_cos(0.5 * angle)}};
}

Frame frame_from_angles(const double position[3], const double angles[3]) {
    Frame frame = {{position[0], position[1], position[2]}, {0, 0, 0, 1}};
    for (int axis = 2; axis >= 0; axis--) {
        frame = frame_compose(frame, frame_turn(UNIT[axis], angles[axis]));
    }
    return frame;
}

Frame frame_compose(Frame frame, Frame local) {
    const double *a = frame.rotation, *b = local.rotation;
    Frame whole = {.rotation[3] = a[3] * b[3] - (a[0] * b[0] + a[1] * b[1] + a[2] * b[2])};
    rotate(a, local.position, whole.position);
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        whole.position[i] += frame.position[i];
        whole.rotation[i] = a[3] * b[i] + a[i] * b[3] + (a[j] * b[k] - a[k] * b[j]);
    }
    return whole;
}

Frame frame_relative(Frame frame, Frame other) {
    const double *q = frame.rotation;
    for (int i = 0; i < 3; i++) {
        other.position[i] -= frame.position[i];
    }
    return frame_compose((Frame){.rotation = {-q[0], -q[1], -q[2], q[3]}}, other);
}

void frame_write(JsonWriter *json, const char *position_key, const char *rotation_key, Frame frame) {
    const double *p = frame.position, *q = frame.rotation;
    json_point(json, position_key, (PhysdPoint){p[0] + 0.0, p[1] + 0.0, p[2] + 0.0});
    json_quat(json, rotation_key,
              (PhysdQuat){(float)q[0] + 0.0f, (float)q[1] + 0.0f, (float)q[2] + 0.0f, (float)q[3] + 0.0f});
}

// R I R^T + m (|r|^2 E - r r^T)
void tensor_add(Tensor *sum, const Tensor *own, double mass, Frame frame) {
    double axes[3][3];
    for (int axis = 0; axis < 3; axis++) {
        rotate(frame.rotation, UNIT[axis], axes[axis]);
    }
    const double *r = frame.position;
    double squared = r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            sum->at[i][j] += mass * (squared * UNIT[i][j] - r[i] * r[j]);
            for (int entry = 0; entry < 9; entry++) {
                sum->at[i][j] += axes[entry / 3][i] * own->at[entry / 3][entry % 3] * axes[entry % 3][j];
            }
        }
    }
}

bool tensor_is_sound(const Tensor *tensor) {
    double xx = tensor->at[0][0], yy = tensor->at[1][1], zz = tensor->at[2][2];
    double xy = tensor->at[0][1], xz = tensor->at[0][2], yz = tensor->at[1][2];
    double minor = xx * yy - xy * xy;
    double determinant = minor * zz + 2 * xy * xz * yz - xx * yz * yz - yy * xz * xz;
    return xx > 0 && zz > 0 && minor > 0 && determinant > SOUND_SHARE * xx * yy * zz;
}
