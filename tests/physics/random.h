// Seeded random values for property tests (SplitMix64, by Steele, Lea and Flood).
#ifndef TESTS_PHYSICS_RANDOM_H
#define TESTS_PHYSICS_RANDOM_H

#include "physics/math/rotation.h"

typedef struct Random {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

static inline uint32_t random_below(Random *random, uint32_t limit) {
    return (uint32_t)(random_bits(random) % limit);
}

static inline double random_between(Random *random, double low, double high) {
    return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

static inline Point random_point(Random *random, double low, double high) {
    Point point;
    point.x = random_between(random, low, high);
    point.y = random_between(random, low, high);
    point.z = random_between(random, low, high);
    return point;
}

static inline Point random_direction(Random *random) {
    for (;;) {
        Point point = random_point(random, -1.0, 1.0);
        double length = point_length(point);
        if (length > 0.1 && length < 1.0) {
            return point_scale(point, 1.0 / length);
        }
    }
}

static inline Quat random_rotation(Random *random) {
    Point axis = random_direction(random);
    return physd_quat_from_axis_angle(axis, random_between(random, -PI, PI));
}

#endif
