// Summing moments by the parallel-axis theorem, and finding principal axes by Jacobi's method.
#include "physics/geometry/moments.h"

// Moments that differ by less than this fraction are equal, and couplings under it are none: it is the noise
// of the floats that shapes are given in.
#define MOMENT_NOISE 5e-7

// Jacobi's method converges quadratically; a 3 x 3 matrix needs about five sweeps.
#define JACOBI_SWEEPS 16

// After a turn, a moment below this fraction of the largest is lost in rounding.
#define SMALLEST_TURNED_MOMENT 1e-15

static void outer_add(double matrix[3][3], Point v, double scale) {
    double parts[3] = {v.x, v.y, v.z};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            matrix[i][j] += parts[i] * parts[j] * scale;
        }
    }
}

Moments moments_diagonal(double weight, Point center, Point spread) {
    return (Moments){weight, center, {{spread.x, 0, 0}, {0, spread.y, 0}, {0, 0, spread.z}}};
}

// A simplex of n corners has spread = sum of r r^T / (n (n + 1)), with r from its centroid to each corner.
Moments moments_of_simplex(double weight, const Point *corners, int count) {
    Moments moments = {.weight = weight};
    for (int i = 0; i < count; i++) {
        moments.center = point_add_scaled(moments.center, corners[i], 1.0 / count);
    }
    for (int i = 0; i < count; i++) {
        outer_add(moments.spread, point_sub(corners[i], moments.center), 1.0 / (count * (count + 1)));
    }
    return moments;
}

Moments moments_transform(const Moments *moments, Pose pose) {
    Moments moved = *moments;
    moved.center = pose_apply(pose, moments->center);
    if (vec3_is_zero(quat_vector(pose.rotation))) {
        return moved;
    }
    // R S R^T: turn the rows, then the columns.
    Point rows[3];
    for (int i = 0; i < 3; i++) {
        const double *row = moments->spread[i];
        rows[i] = quat_rotate_point(pose.rotation, (Point){row[0], row[1], row[2]});
    }
    for (int i = 0; i < 3; i++) {
        Point column = {point_axis(rows[0], i), point_axis(rows[1], i), point_axis(rows[2], i)};
        Point turned = quat_rotate_point(pose.rotation, column);
        for (int j = i; j < 3; j++) {
            moved.spread[i][j] = moved.spread[j][i] = point_axis(turned, j);
        }
    }
    return moved;
}

void moment_sum_add(MomentSum *sum, const Moments *moments) {
    Point arm = point_sub(moments->center, sum->origin);
    sum->weight += moments->weight;
    sum->first = point_add_scaled(sum->first, arm, moments->weight);
    outer_add(sum->second, arm, moments->weight);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            sum->second[i][j] += moments->spread[i][j] * moments->weight;
        }
    }
}

void moment_sum_add_face(MomentSum *sum, Point a, Point b, Point c) {
    Point twice_area = point_cross(point_sub(b, a), point_sub(c, a));
    double volume = point_dot(point_sub(a, sum->origin), twice_area) / 6.0;
    Moments tetrahedron = moments_of_simplex(volume, (Point[]){sum->origin, a, b, c}, 4);
    moment_sum_add(sum, &tetrahedron);
}

Moments moment_sum_result(const MomentSum *sum) {
    if (!(sum->weight > 0.0)) {
        return (Moments){0};
    }
    Point arm = point_scale(sum->first, 1.0 / sum->weight);
    Moments moments = {.weight = sum->weight, .center = point_add(sum->origin, arm)};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            moments.spread[i][j] = sum->second[i][j] / sum->weight;
        }
    }
    outer_add(moments.spread, arm, -1.0);
    return moments;
}

// Turns the matrix about axis k, by at most 45 degrees, so that the other two axes decouple. `frame` is a
// quaternion, x y z w, that gathers the turns. False if they were decoupled already.
static bool jacobi_turn(double m[3][3], int k, double frame[4]) {
    int p = (k + 1) % 3, q = (k + 2) % 3;
    double coupling = m[p][q];
    if (coupling * coupling <= MOMENT_NOISE * MOMENT_NOISE * fabs(m[p][p] * m[q][q])) {
        return false;
    }
    double cotangent = (m[p][p] - m[q][q]) / (2.0 * coupling); // of twice the angle
    double tangent = (cotangent < 0.0 ? -1.0 : 1.0) / (fabs(cotangent) + sqrt(cotangent * cotangent + 1.0));
    double cosine = 1.0 / sqrt(tangent * tangent + 1.0);
    double sine = tangent * cosine;

    double kp = m[k][p], kq = m[k][q];
    m[p][p] += tangent * coupling;
    m[q][q] -= tangent * coupling;
    m[p][q] = m[q][p] = 0.0;
    m[k][p] = m[p][k] = cosine * kp + sine * kq;
    m[k][q] = m[q][k] = cosine * kq - sine * kp;

    double half_cosine = sqrt(0.5 * (1.0 + cosine));
    double half_sine = 0.5 * sine / half_cosine;
    double old[4] = {frame[0], frame[1], frame[2], frame[3]};
    frame[k] = half_cosine * old[k] + half_sine * old[3];
    frame[p] = half_cosine * old[p] + half_sine * old[q];
    frame[q] = half_cosine * old[q] - half_sine * old[p];
    frame[3] = half_cosine * old[3] - half_sine * old[k];
    return true;
}

void moments_principal(const Moments *moments, Vec3 *gyration, Quat *axes) {
    Moments work = *moments;
    double frame[4] = {0, 0, 0, 1};
    double least = 0.0;
    for (int sweep = 0; sweep < JACOBI_SWEEPS; sweep++) {
        bool turned = false;
        for (int k = 0; k < 3; k++) {
            turned |= jacobi_turn(work.spread, k, frame);
        }
        if (!turned) {
            break;
        }
        least = SMALLEST_TURNED_MOMENT * (work.spread[0][0] + work.spread[1][1] + work.spread[2][2]);
    }
    double inertia[3];
    for (int k = 0; k < 3; k++) {
        int p = (k + 1) % 3, q = (k + 2) % 3;
        inertia[k] = double_max(work.spread[p][p] + work.spread[q][q], least);
        for (int earlier = 0; earlier < k; earlier++) {
            if (fabs(inertia[k] - inertia[earlier]) <= 2.0 * MOMENT_NOISE * inertia[k]) {
                inertia[k] = inertia[earlier];
            }
        }
    }
    *gyration = (Vec3){(float)inertia[0], (float)inertia[1], (float)inertia[2]};
    *axes = (Quat){(float)frame[0], (float)frame[1], (float)frame[2], (float)frame[3]};
}
