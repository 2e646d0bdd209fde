// What a world stores about a vehicle, and a tick's working view of it.
#ifndef PHYSICS_VEHICLE_RECORDS_H
#define PHYSICS_VEHICLE_RECORDS_H

#include "physd/query.h"
#include "physd/vehicle.h"
#include "physics/vehicle/vehicles.h"
#include "physics/world/parts.h"

// What a wheel puts on the body: forces or impulses.
typedef struct WheelLoads {
    float spring, stop, forward, side;
} WheelLoads;

// Floats up to `contact`; all but the ground is hashed.
typedef struct WheelState {
    WheelLoads forces;   // of the last substep, to start the next from
    WheelLoads impulses; // over the last tick
    Vec3 normal;
    float compression;
    float steer_sine, steer_cosine;
    float spin, angle, slip;
    uint32_t contact, skid;
    PhysdBodyId ground;
} WheelState;

// Floats up to `recoveries`.
typedef struct DriverState {
    float steering; // the steer control, as far as it has been followed
    float steer_angle;
    float ground_speed;
    float fall_speed; // along gravity, after the last tick
    float air_seconds, upturned_seconds;
    float righting_seconds, lift; // what is left of a recovery, in s and m
    uint32_t recoveries;          // tried by itself since it last stood on its wheels
    uint32_t sensed;              // a tick has cast its rays since it was placed
} DriverState;

// Where the wheels stand among each other, along the body's axes.
typedef struct WheelLayout {
    float middle_x, middle_z;
    float pivot_z;   // it turns about a point on this line: that of the wheels which do not steer
    float wheelbase; // from there to the furthest wheel that does
    uint32_t driven;
} WheelLayout;

typedef struct Vehicle {
    PhysdVehicleControls controls;
    DriverState driver;
    PhysdVehicleTuning tuning;
    WheelLayout layout;
    uint64_t build_hash; // of the tuning and the wheels
    ARRAY(PhysdWheel) wheels;
    ARRAY(WheelState) states;
} Vehicle;

// One direction in which a wheel pushes. End 0 is the body and end 1 the ground, which takes the opposite.
typedef struct TyreAxis {
    Vec3 direction;
    Vec3 levers[2];           // arm x direction
    Vec3 shoves[2], turns[2]; // the velocities that a unit impulse gives
    float mass, inverse_mass;
    float ground_speed; // of ground that forces do not move
} TyreAxis;

// What the driver asks of a wheel.
typedef struct WheelOrder {
    float motor, brake; // forces
    float brake_share;  // of the grip, beside `brake`
    float drag_share;   // of the load
    float top_speed;    // signed as the motor is
    bool locked;
} WheelOrder;

// A wheel whose ray has met something, through one tick.
typedef struct Tyre {
    uint32_t wheel;
    uint32_t ground, ground_slot; // the slot is NONE if forces do not move it
    Point point;
    Vec3 ground_velocity; // there
    TyreAxis normal, forward, side;
    float friction, forward_friction, slip_angle;

    float leverage; // metres of compression for each metre along the normal
    float first_compression, travel;
    float spring_rate, spring_drag, damper_drag; // impulses in a substep, for each m and each m/s
    float spring_limit;

    WheelOrder order; // with impulses in a substep for forces, once it is loaded

    float compression;               // at the start of this substep
    float stop_speed;                // at which the stop lets the body near the ground
    WheelLoads impulses, totals;     // of this substep, which are stored as forces, and of the tick
    float forward_speed, side_speed; // at the end
    bool skid;
} Tyre;

// An awake vehicle, through one tick.
typedef struct VehicleRun {
    uint32_t body;       // first, for sorting
    uint32_t slot, next; // in its group
    Span tyres;
    bool powered; // a motor turns a wheel that is on the ground
    Vehicle *vehicle;
} VehicleRun;

typedef struct VehicleScratch {
    ARRAY(VehicleRun) runs;
    ARRAY(Tyre) tyres;
    ARRAY(Link) links;
    IndexArray first_runs;       // by group
    IndexArray stirred;          // sleeping vehicles to wake
    IndexArray soft_grounds;     // sorted
    uint32_t sensed_motions;     // how many of the awake have been looked at
    uint32_t first_run, substep; // of the group that is being solved
} VehicleScratch;

static inline const Vehicle *world_vehicle(const PhysdWorld *world, uint32_t body) {
    return part_read(world, PART_VEHICLE, body);
}

// NULL in a world with no vehicle.
static inline VehicleScratch *vehicle_scratch(PhysdWorld *world) {
    return parts_count(world, PART_VEHICLE) > 0 ? part_scratch(world, PART_VEHICLE) : NULL;
}

static inline Tyre *run_tyre(const VehicleScratch *scratch, const VehicleRun *run, uint32_t index) {
    return &scratch->tyres.items[run->tyres.first + index];
}

// The hub, local to the body.
static inline Vec3 wheel_hub(const PhysdWheel *wheel, float compression) {
    float drop = wheel->suspension_distance * wheel->target_position - compression;
    return vec3(wheel->position.x, wheel->position.y - drop, wheel->position.z);
}

// A tyre counts as touching within this share of its radius.
#define TYRE_SLOP 2e-3f

// A wheel's ray runs down the body's Y axis, from the hub on its stop to `beyond` past the unloaded tyre.
typedef struct WheelRay {
    const PhysdWorld *world;
    const Piece *filter; // the piece of the body whose group and mask the wheels share
    TreeCast path;
    float length; // to the unloaded tyre
    bool found;
    PhysdHit hit;
} WheelRay;

WheelRay wheel_ray(const PhysdWorld *world, uint32_t body, const PhysdWheel *wheel, float beyond);

// Keeps the nearer of the ray's hit and its hit on this body.
void wheel_ray_cast(WheelRay *ray, uint32_t other);

// The coefficient between a tyre and what its ray has hit.
float wheel_ray_friction(const WheelRay *ray, const PhysdWheel *wheel, bool sliding);

Vec3 ground_velocity_at(const PhysdWorld *world, uint32_t ground, Point point);

bool vehicle_check(const PhysdVehicleDef *def, PhysdError *error);
bool vehicle_check_controls(const PhysdVehicleControls *controls, PhysdError *error);

// The driver: steers the wheels, and tells the tyres what their motors and brakes do.
void driver_command(const PhysdWorld *world, VehicleScratch *scratch, VehicleRun *run);
WheelOrder driver_order(const Vehicle *vehicle, const PhysdWheel *wheel, float mass);

// Against gravity; zero where there is none.
Vec3 vehicle_sky(const PhysdWorld *world, const Motion *motion);
bool vehicle_is_upturned(const PhysdWorld *world, const Motion *motion, uint32_t grounded, uint32_t wheels);
void driver_start_recovery(DriverState *driver, const Motion *motion);

#endif
