// The car of the `cars` scene and how it is driven, for both engines. Forward is -Z.
#ifndef SERVER_BENCH_CARS_H
#define SERVER_BENCH_CARS_H

#include "server/bench/scenes.h"

#define BENCH_CAR_MASS 600.0f       // kg
#define BENCH_CAR_START_HEIGHT 1.2  // m
#define BENCH_CAR_SPEED 8.0f        // m/s
#define BENCH_CAR_STEER_ANGLE 0.3f  // rad, at full lock
#define BENCH_CAR_WHEELS 4          // all driven; the first two steer
#define BENCH_WHEEL_RADIUS 0.35f    // m
#define BENCH_WHEEL_TRAVEL 0.3f     // m, all of it below the mount
#define BENCH_WHEEL_SPRING 20000.0f // N/m
#define BENCH_WHEEL_DAMPER 2000.0f  // N s/m
#define BENCH_WHEEL_FRICTION 1.2f   // the peak of Jolt's default tyre
#define BENCH_STEER_TICKS 30        // between two changes of a car's steering

static const PhysdVec3 bench_car_size = {1.8f, 0.6f, 4.0f};

static inline PhysdVec3 bench_wheel_mount(uint32_t wheel) {
    PhysdVec3 mount = {wheel % 2 ? 0.85f : -0.85f, -0.15f, wheel < 2 ? -1.3f : 1.3f};
    return mount;
}

// Always to the right, so that each car keeps to a patch of its own.
static inline float bench_car_steer(uint32_t car, uint32_t tick) {
    return 0.6f + 0.1f * (float)((car + tick / BENCH_STEER_TICKS) % 5);
}

#endif
