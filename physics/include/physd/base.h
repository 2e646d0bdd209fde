// Types that every part of the library shares. Units are SI, angles are radians, Y is up.
#ifndef PHYSD_BASE_H
#define PHYSD_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Raised whenever trajectories change. Hashes compare only within one revision.
#define PHYSD_SOLVER_REVISION 2

#define PHYSD_MAX_BODIES 2000000
#define PHYSD_MAX_NAME_BYTES 255
#define PHYSD_MAX_COORDINATE 1e9 // m
#define PHYSD_MIN_SIZE 1e-4      // m
#define PHYSD_MAX_SIZE 1e6       // m
#define PHYSD_MAX_SPEED 1e6      // m/s
#define PHYSD_MAX_SPIN 1e4       // rad/s
#define PHYSD_MIN_MASS 1e-15     // kg
#define PHYSD_MAX_MASS 1e24      // kg

// Marks an optional quantity, never negative otherwise, as not given.
#define PHYSD_UNSET (-1.0f)

typedef struct PhysdVec3 {
    float x, y, z;
} PhysdVec3;

// A place in the world, in doubles so that far away is as exact as nearby.
typedef struct PhysdPoint {
    double x, y, z;
} PhysdPoint;

// A rotation. The library normalises those it is given, and keeps the bits of one that is already unit.
typedef struct PhysdQuat {
    float x, y, z, w;
} PhysdQuat;

// A handle that is never reused: the generation rises when the slot is. Generation 0 names no body.
typedef struct PhysdBodyId {
    uint32_t index, generation;
} PhysdBodyId;

typedef struct PhysdWorld PhysdWorld;

typedef enum PhysdStatus {
    PHYSD_OK,
    PHYSD_INVALID,   // a value is outside what is accepted
    PHYSD_NOT_FOUND, // a handle or name refers to nothing
    PHYSD_DUPLICATE, // a name is taken
    PHYSD_LIMIT,     // a stated limit or the memory budget would be passed
    PHYSD_NO_MEMORY, // the system refused an allocation
} PhysdStatus;

// Filled by a call that returns false or NULL. Such a call has changed nothing.
typedef struct PhysdError {
    PhysdStatus status;
    uint32_t item;     // which element, for a call that takes a list
    int32_t collider;  // which of the body's colliders, or -1
    char field[48];    // spelled as in a scene file, such as "radius"; may be empty
    char message[400]; // what was wrong and what is accepted, such as "must be above 0, got -1"
} PhysdError;

// Sine, cosine and arc tangent with the same bits on every machine, unlike those of libm.
double physd_sin(double angle);
double physd_cos(double angle);
double physd_atan2(double y, double x);

// The axis may have any length above zero.
PhysdQuat physd_quat_from_axis_angle(PhysdPoint axis, double angle);

// The instruction set of the hot loops. It never changes a result.
typedef enum PhysdIsa { PHYSD_ISA_BASELINE, PHYSD_ISA_AVX2, PHYSD_ISA_AVX512, PHYSD_ISA_COUNT } PhysdIsa;

const char *physd_isa_name(PhysdIsa isa);
bool physd_isa_available(PhysdIsa isa);
PhysdIsa physd_isa_best(void);

#endif
