// Making and changing a vehicle, and how the world keeps one.
#include "physics/body/edit.h"
#include "physics/base/error.h"
#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/vehicle/records.h"
#include "physics/world/hash.h"
#include "physics/world/trees.h"

#include <string.h>

_Static_assert(sizeof(PhysdWheel) == 17 * sizeof(float) && sizeof(PhysdVehicleTuning) == 14 * sizeof(float) &&
                   offsetof(Vehicle, tuning) == 15 * sizeof(float) &&
                   offsetof(WheelState, ground) == 19 * sizeof(float),
               "hashed records have no padding");

// Axles nearer to each other than this share of a radius are one.
#define SAME_AXLE 0.01f

void vehicle_widen(PhysdWorld *world, uint32_t body) {
    const Vehicle *vehicle = world_vehicle(world, body);
    Motion *motion = world_body_motion(world, body);
    if (vehicle == NULL || motion == NULL) {
        return;
    }
    Bounds box = world_body_compound(world, body)->bounds;
    for (uint32_t i = 0; i < vehicle->wheels.count; i++) {
        const PhysdWheel *wheel = &vehicle->wheels.items[i];
        box = bounds_include(box, wheel_hub(wheel, wheel->suspension_distance));
        box = bounds_include(box, wheel_hub(wheel, -wheel->radius));
    }
    motion->local_middle = bounds_center(box);
    motion->local_half = bounds_half(box);
    motion_orient(motion);
}

static WheelLayout layout_of(const PhysdWheel *wheels, uint32_t count) {
    Point all = {0};
    double fixed_z = 0.0;
    uint32_t fixed = 0;
    WheelLayout layout = {0};
    for (uint32_t i = 0; i < count; i++) {
        all = point_offset(all, wheels[i].position);
        fixed_z += wheels[i].steers ? 0.0 : wheels[i].position.z;
        fixed += !wheels[i].steers;
        layout.driven += wheels[i].drives;
    }
    layout.middle_x = (float)(all.x / count);
    layout.middle_z = (float)(all.z / count);
    layout.pivot_z = fixed > 0 ? (float)(fixed_z / fixed) : layout.middle_z;
    for (uint32_t i = 0; i < count; i++) {
        float lead = fabsf(wheels[i].position.z - layout.pivot_z);
        if (wheels[i].steers && lead > SAME_AXLE * wheels[i].radius) {
            layout.wheelbase = float_max(layout.wheelbase, lead);
        }
    }
    return layout;
}

static uint64_t build_hash_of(const PhysdVehicleDef *def) {
    return hash_bytes(def->wheels, def->wheel_count * sizeof *def->wheels,
                      hash_bytes(&def->tuning, sizeof def->tuning, 0));
}

static void wake(PhysdWorld *world, uint32_t body) {
    if (world_body(world, body)->type == PHYSD_DYNAMIC) {
        motion_wake(world, world_body(world, body)->motion);
    }
}

// After its wheels have changed or gone.
static void refit(PhysdWorld *world, uint32_t body) {
    Motion *motion = world_body_motion(world, body);
    if (motion != NULL) {
        motion_derive(motion, world_body(world, body), world_body_compound(world, body));
        vehicle_widen(world, body);
        if (body_has_leaf(world, body)) {
            motion_refit(world, world_body(world, body)->motion);
        }
    }
    wake(world, body);
}

static void apply_controls(PhysdWorld *world, uint32_t body, PhysdVehicleControls controls) {
    if (hash_bytes(&controls, sizeof controls, 0) !=
        hash_bytes(&world_vehicle(world, body)->controls, sizeof controls, 0)) {
        ((Vehicle *)part_write(world, PART_VEHICLE, body))->controls = controls;
        wake(world, body);
    }
}

// Wheels keep their state while there are as many as before.
static void rebuild(PhysdWorld *world, uint32_t body, const PhysdVehicleDef *def) {
    PhysdWheel wheels[PHYSD_MAX_WHEELS]; // the caller's may be the vehicle's own
    uint32_t count = def->wheel_count;
    memcpy(wheels, def->wheels, count * sizeof *wheels);
    uint64_t build_hash = build_hash_of(def);
    Vehicle *vehicle = part_write(world, PART_VEHICLE, body);
    if (vehicle == NULL || vehicle->wheels.count != count) {
        vehicle = part_add(world, PART_VEHICLE, body);
        vehicle->driver.steering = def->controls.steer;
        WheelState *states = array_resize(world, vehicle->states, count);
        for (uint32_t i = 0; i < count; i++) {
            states[i] = (WheelState){.steer_cosine = 1.0f};
        }
    }
    array_own(world, vehicle->wheels);
    memcpy(array_resize(world, vehicle->wheels, count), wheels, count * sizeof *wheels);
    vehicle->tuning = def->tuning;
    vehicle->layout = layout_of(wheels, count);
    vehicle->build_hash = build_hash;
    vehicle->driver.sensed = false;
    refit(world, body);
}

static bool check_chassis(const PhysdBodyDef *def, const char *field, PhysdError *error) {
    bool solid = false;
    for (uint32_t i = 0; i < def->collider_count && def->colliders != NULL; i++) {
        solid |= def->colliders[i].can_collide && !def->colliders[i].trigger;
    }
    if (def->soft != NULL) {
        return error_set(error, PHYSD_INVALID, field,
                         "a vehicle needs a rigid chassis; attach the soft body to one");
    }
    return solid ||
           error_set(
               error, PHYSD_INVALID, field,
               "a vehicle needs a solid collider for its chassis, one that is no trigger and can collide");
}

typedef struct VehicleCall {
    PhysdBodyId id;
    const PhysdVehicleDef *def;
    PhysdVehicleControls controls;
} VehicleCall;

static bool set(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const VehicleCall *call = arguments;
    uint32_t body = call->id.index;
    if (!body_check_id(world, call->id, error)) {
        return false;
    }
    const Vehicle *old = world_vehicle(world, body);
    if (call->def == NULL) {
        if (old != NULL) {
            part_remove(world, PART_VEHICLE, body);
            refit(world, body);
        }
        return true;
    }
    PhysdBodyDef chassis = physd_body_get(world, call->id);
    if (!vehicle_check(call->def, error) || !check_chassis(&chassis, "", error)) {
        return false;
    }
    if (old == NULL || old->build_hash != build_hash_of(call->def)) {
        if (!world_check_room(
                world, sizeof(Vehicle) + call->def->wheel_count * (sizeof(PhysdWheel) + sizeof(WheelState)),
                error)) {
            return false;
        }
        rebuild(world, body, call->def);
    }
    apply_controls(world, body, call->def->controls);
    return true;
}

bool physd_vehicle_set(PhysdWorld *world, PhysdBodyId id, const PhysdVehicleDef *def, PhysdError *error) {
    return world_change(world, set, &(VehicleCall){.id = id, .def = def}, error);
}

static bool check_id(const PhysdWorld *world, PhysdBodyId id, PhysdError *error) {
    return body_check_id(world, id, error) &&
           (body_has_part(world, id.index, PART_VEHICLE) ||
            error_set(error, PHYSD_INVALID, "body", "\"%s\" is not a vehicle", physd_body_name(world, id)));
}

static bool control(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const VehicleCall *call = arguments;
    if (!check_id(world, call->id, error) || !vehicle_check_controls(&call->controls, error)) {
        return false;
    }
    apply_controls(world, call->id.index, call->controls);
    return true;
}

bool physd_vehicle_control(PhysdWorld *world, PhysdBodyId id, PhysdVehicleControls controls,
                           PhysdError *error) {
    return world_change(world, control, &(VehicleCall){.id = id, .controls = controls}, error);
}

static bool recover(PhysdWorld *world, const void *arguments, PhysdError *error) {
    PhysdBodyId id = *(const PhysdBodyId *)arguments;
    if (!check_id(world, id, error)) {
        return false;
    }
    const Body *body = world_body(world, id.index);
    const Motion *motion = world_body_motion(world, id.index);
    if (body->type != PHYSD_DYNAMIC || !body->enabled || vec3_is_zero(vehicle_sky(world, motion))) {
        return error_set(error, PHYSD_INVALID, "recover",
                         "needs a body that is dynamic and enabled, and gravity to say which way is up");
    }
    driver_start_recovery(&((Vehicle *)part_write(world, PART_VEHICLE, id.index))->driver, motion);
    wake(world, id.index);
    return true;
}

bool physd_vehicle_recover(PhysdWorld *world, PhysdBodyId id, PhysdError *error) {
    return world_change(world, recover, &id, error);
}

static uint64_t vehicle_hash(const void *record) {
    const Vehicle *vehicle = record;
    uint64_t hash = hash_bytes(vehicle, offsetof(Vehicle, tuning), vehicle->build_hash);
    for (uint32_t i = 0; i < vehicle->states.count; i++) {
        hash = hash_bytes(&vehicle->states.items[i], offsetof(WheelState, ground), hash);
    }
    return hash;
}

static bool allows(const PhysdWorld *world, uint32_t body, const PhysdBodyDef *def, PhysdError *error) {
    (void)world, (void)body;
    return check_chassis(def, "colliders", error);
}

// What the wheels carried in the old place would be a kick in the new one.
static void follow(PhysdWorld *world, uint32_t body, bool displaced) {
    const Body *record = world_body(world, body);
    if (!displaced && record->enabled && record->type == PHYSD_DYNAMIC) {
        return;
    }
    Vehicle *vehicle = part_write(world, PART_VEHICLE, body);
    array_own(world, vehicle->states);
    vehicle->driver = (DriverState){.steering = vehicle->driver.steering};
    for (WheelState *state = vehicle->states.items; state < vehicle->states.items + vehicle->states.count;
         state++) {
        *state = (WheelState){
            .steer_sine = state->steer_sine, .steer_cosine = state->steer_cosine, .angle = state->angle};
    }
}

static void exact(Codec *codec, PhysdWorld *world, uint32_t body, void *record) {
    Vehicle *vehicle = record;
    bool reading = codec->input != NULL;
    if (reading) {
        array_own(world, vehicle->states);
        vehicle_widen(world, body);
    }
    DriverState *driver = &vehicle->driver;
    codec_floats(codec, driver, offsetof(DriverState, recoveries));
    codec_number(codec, driver->recoveries);
    codec_number(codec, driver->sensed);
    codec_require(codec, fabsf(driver->steering) <= 1.0f);
    for (WheelState *state = vehicle->states.items; state < vehicle->states.items + vehicle->states.count;
         state++) {
        codec_floats(codec, state, offsetof(WheelState, contact));
        codec_number(codec, state->contact);
        codec_number(codec, state->skid);
        codec_number(codec, state->ground);
        codec_require(codec, state->contact <= 1 && state->compression >= 0.0f);
    }
}

const PartClass vehicle_class = {
    .size = sizeof(Vehicle),
    .arrays = (const ArrayPlace[]){ARRAY_PLACE(Vehicle, wheels), ARRAY_PLACE(Vehicle, states), {0}},
    .scratch_size = sizeof(VehicleScratch),
    .scratch_arrays = (const ArrayPlace[]){ARRAY_PLACE(VehicleScratch, runs),
                                           ARRAY_PLACE(VehicleScratch, tyres),
                                           ARRAY_PLACE(VehicleScratch, links),
                                           ARRAY_PLACE(VehicleScratch, first_runs),
                                           ARRAY_PLACE(VehicleScratch, stirred),
                                           ARRAY_PLACE(VehicleScratch, soft_grounds),
                                           {0}},
    .hash = vehicle_hash,
    .allows = allows,
    .follow = follow,
    .exact = exact,
};
