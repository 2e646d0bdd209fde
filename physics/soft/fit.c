// Sums are in doubles, so that a large body's fit is as steady as a small one's.
#include "physics/soft/fit.h"

#include "physics/body/inertia.h"

// Added to each moment as a share of their sum, so that particles in a line have a fit too.
#define SLENDERNESS 1e-6

#define ROTATION_ITERATIONS 8
#define ROTATION_TOLERANCE 1e-4f // rad: the step after one this small would be lost in rounding

Symmetric symmetric_inverse(Symmetric m) {
    double xx = (double)m.yy * m.zz - (double)m.yz * m.yz;
    double xy = (double)m.xz * m.yz - (double)m.xy * m.zz;
    double xz = (double)m.xy * m.yz - (double)m.xz * m.yy;
    double yy = (double)m.xx * m.zz - (double)m.xz * m.xz;
    double yz = (double)m.xy * m.xz - (double)m.xx * m.yz;
    double zz = (double)m.xx * m.yy - (double)m.xy * m.xy;
    double determinant = m.xx * xx + m.xy * xy + m.xz * xz;
    double s = determinant > 1e-100 ? 1.0 / determinant : 0.0;
    return (Symmetric){(float)(xx * s), (float)(xy * s), (float)(xz * s),
                       (float)(yy * s), (float)(yz * s), (float)(zz * s)};
}

// The inverse of tr(m) I - m, for the symmetric part of the matrix with these columns.
static Symmetric inverse_moments(Point x, Point y, Point z) {
    double trace = (x.x + y.y + z.z) * (1.0 + SLENDERNESS);
    return symmetric_inverse((Symmetric){(float)(trace - x.x), (float)(-0.5 * (x.y + y.x)),
                                         (float)(-0.5 * (x.z + z.x)), (float)(trace - y.y),
                                         (float)(-0.5 * (y.z + z.y)), (float)(trace - z.z)});
}

Bulk bulk_of(const Particle *particles, uint32_t count) {
    BulkSums sums = {0};
    for (const Particle *particle = particles; particle < particles + count; particle++) {
        bulk_add(&sums, particle->position, particle->velocity, particle->mass);
    }
    return bulk_from(&sums);
}

Bulk bulk_from(const BulkSums *sums) {
    double per_mass = 1.0 / sums->mass;
    Point center = point_scale(sums->center, per_mass);
    Point velocity = point_scale(sums->velocity, per_mass);
    Point momentum = point_sub(point_scale(sums->momentum, per_mass), point_cross(center, velocity));
    Point x = sums->moments[0], y = sums->moments[1], z = sums->moments[2];
    Symmetric inverse = inverse_moments(point_add_scaled(point_scale(x, per_mass), center, -center.x),
                                        point_add_scaled(point_scale(y, per_mass), center, -center.y),
                                        point_add_scaled(point_scale(z, per_mass), center, -center.z));
    return (Bulk){vec3_from(center), vec3_from(velocity), symmetric_apply(&inverse, vec3_from(momentum)),
                  inverse};
}

Quat bulk_rotation(const Soft *soft, const Particle *particles, Vec3 center, Quat guess) {
    Point columns[3] = {0};
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        Point arm =
            point_scale(point_from(vec3_sub(particles[i].position, center)), particles[i].mass / soft->mass);
        covariance_add(columns, arm, vec3_sub(soft->particles.items[i].settled, soft->rest_center));
    }
    return covariance_rotation(columns, guess);
}

// Newton's method, with a plain step down the slope where that is not yet a bowl.
Quat covariance_rotation(const Point columns[3], Quat guess) {
    double size = point_length(columns[0]) + point_length(columns[1]) + point_length(columns[2]);
    for (int i = 0; i < ROTATION_ITERATIONS && size > 0.0; i++) {
        Point x = quat_unrotate_point(guess, columns[0]);
        Point y = quat_unrotate_point(guess, columns[1]);
        Point z = quat_unrotate_point(guess, columns[2]);
        Vec3 torque = vec3_from((Point){y.z - z.y, z.x - x.z, x.y - y.x});
        Symmetric inverse = inverse_moments(x, y, z);
        Vec3 turn = symmetric_apply(&inverse, torque);
        if (!(vec3_dot(turn, torque) > 0.0f && vec3_length_squared(turn) < 1.0f)) {
            turn = vec3_scale(torque, (float)(1.0 / size));
        }
        guess = quat_normalize(quat_mul(guess, (Quat){turn.x, turn.y, turn.z, 2.0f}));
        if (vec3_within(turn, ROTATION_TOLERANCE)) {
            break;
        }
    }
    return guess;
}

void particles_load(const Soft *soft, Particle *particles) {
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        const SoftParticle *particle = &soft->particles.items[i];
        float mass = soft_particle_mass(soft, i);
        particles[i] = (Particle){particle->position, mass, particle->velocity, 1.0f / mass};
    }
    particles[soft->particles.count] = (Particle){0};
}
