// Reading a vehicle, and finding what keeps it from driving.
#include "physics/body/motion.h"
#include "physics/contact/filter.h"
#include "physics/vehicle/records.h"

bool physd_vehicle_get(const PhysdWorld *world, PhysdBodyId id, PhysdVehicleDef *def) {
    const Vehicle *vehicle = world_vehicle(world, id.index);
    if (vehicle != NULL) {
        *def = (PhysdVehicleDef){vehicle->controls, vehicle->tuning, vehicle->wheels.items,
                                 vehicle->wheels.count};
    }
    return vehicle != NULL;
}

typedef struct GroundSearch {
    uint32_t body;
    WheelRay ray;
} GroundSearch;

static bool try_ground(void *context, uint32_t other) {
    GroundSearch *search = context;
    if (other != search->body && !bodies_are_excluded(search->ray.world, search->body, other)) {
        wheel_ray_cast(&search->ray, other);
    }
    return true;
}

// Through the trees, since a body that has just been placed has no pairs.
static WheelRay look_down(const PhysdWorld *world, uint32_t body, const PhysdWheel *wheel) {
    GroundSearch search = {body, wheel_ray(world, body, wheel, TYRE_SLOP * wheel->radius)};
    const TreeCast *path = &search.ray.path;
    Bounds swept = bounds_sweep((Bounds){0}, vec3_from(point_scale(path->direction, path->reach)));
    if (world_body(world, body)->enabled) {
        world_overlap(world, bounds_at(swept, path->origin), try_ground, &search);
    }
    return search.ray;
}

static WheelState wheel_now(const PhysdWorld *world, uint32_t body, const Vehicle *vehicle, uint32_t index) {
    WheelState state = vehicle->states.items[index];
    if (vehicle->driver.sensed && (!state.contact || physd_body_exists(world, state.ground))) {
        return state;
    }
    const PhysdWheel *wheel = &vehicle->wheels.items[index];
    WheelRay ray = look_down(world, body, wheel);
    state.contact = ray.found;
    state.ground = ray.hit.body;
    state.normal = ray.hit.normal;
    state.compression =
        ray.found ? float_clamp(ray.length - (float)ray.hit.distance, 0.0f, wheel->suspension_distance)
                  : 0.0f;
    return state;
}

uint32_t vehicle_wheels_on_ground(const PhysdWorld *world, uint32_t body) {
    const Vehicle *vehicle = world_vehicle(world, body);
    uint32_t count = 0;
    for (uint32_t i = 0; vehicle != NULL && i < vehicle->wheels.count; i++) {
        count += wheel_now(world, body, vehicle, i).contact;
    }
    return count;
}

static bool is_awake(const Motion *motion) {
    return motion != NULL && motion->awake != NONE && motion->dynamic;
}

PhysdWheelState physd_wheel_state(const PhysdWorld *world, PhysdBodyId id, uint32_t wheel) {
    const Vehicle *vehicle = world_vehicle(world, id.index);
    const PhysdWheel *def = &vehicle->wheels.items[wheel];
    const Pose *pose = world_body_pose(world, id.index);
    WheelState state = wheel_now(world, id.index, vehicle, wheel);
    bool awake = is_awake(world_body_motion(world, id.index));
    Vec3 hub = wheel_hub(def, state.compression);
    float steer_angle = (float)physd_atan2(state.steer_sine, state.steer_cosine);
    Quat turned = quat_mul(quat_from_turn(vec3(0.0f, -steer_angle, 0.0f)),
                           quat_from_turn(vec3(-state.angle, 0.0f, 0.0f)));
    return (PhysdWheelState){.contact = state.contact,
                             .skid = state.skid,
                             .ground = state.ground,
                             .center = pose_apply(*pose, point_from(hub)),
                             .rotation = quat_mul(pose->rotation, turned),
                             .point = pose_apply(*pose, (Point){hub.x, hub.y - def->radius, hub.z}),
                             .normal = state.normal,
                             .compression = state.compression,
                             .steer_angle = steer_angle,
                             .spin = awake ? state.spin : 0.0f,
                             .angle = state.angle,
                             .slip = awake ? state.slip : 0.0f,
                             .suspension_impulse = state.impulses.spring,
                             .stop_impulse = state.impulses.stop,
                             .forward_impulse = state.impulses.forward,
                             .side_impulse = state.impulses.side};
}

static PhysdVehicleHindrance drive_hindrance(const PhysdWorld *world, uint32_t body, const Vehicle *vehicle) {
    float mass = (float)body_mass(world_body(world, body), world_body_compound(world, body));
    bool powered = false, grounded = false, gripping = false, braked = false;
    for (uint32_t i = 0; i < vehicle->wheels.count; i++) {
        const PhysdWheel *wheel = &vehicle->wheels.items[i];
        braked |= wheel->brake_torque > 0.0f && wheel->motor_torque == 0.0f;
        if (driver_order(vehicle, wheel, mass).motor != 0.0f) {
            WheelRay ray = look_down(world, body, wheel);
            powered = true;
            grounded |= ray.found;
            gripping |= ray.found && wheel_ray_friction(&ray, wheel, true) > 0.0f;
        }
    }
    if (!powered) {
        return vehicle->layout.driven == 0          ? PHYSD_VEHICLE_NO_DRIVEN_WHEEL
               : vehicle->controls.throttle == 0.0f ? PHYSD_VEHICLE_NO_THROTTLE
                                                    : PHYSD_VEHICLE_NO_TORQUE;
    }
    if (!gripping) {
        return grounded ? PHYSD_VEHICLE_NO_GRIP : PHYSD_VEHICLE_DRIVE_OFF_GROUND;
    }
    return braked ? PHYSD_VEHICLE_WHEEL_BRAKED : PHYSD_VEHICLE_UNHINDERED;
}

static PhysdVehicleHindrance hindrance_of(const PhysdWorld *world, uint32_t body, const Vehicle *vehicle,
                                          const PhysdVehicleState *state) {
    if (state->upturned || state->wheels_on_ground == 0) {
        return state->upturned ? PHYSD_VEHICLE_UPTURNED : PHYSD_VEHICLE_OFF_GROUND;
    }
    if (vehicle->controls.brake > 0.0f || vehicle->controls.handbrake) {
        return vehicle->controls.brake > 0.0f ? PHYSD_VEHICLE_BRAKED : PHYSD_VEHICLE_HANDBRAKED;
    }
    return drive_hindrance(world, body, vehicle);
}

PhysdVehicleState physd_vehicle_state(const PhysdWorld *world, PhysdBodyId id) {
    const Vehicle *vehicle = world_vehicle(world, id.index);
    const Motion *motion = world_body_motion(world, id.index);
    PhysdVehicleState state = {.steer_angle = vehicle->driver.steer_angle,
                               .air_seconds = vehicle->driver.air_seconds,
                               .recovering = vehicle->driver.righting_seconds > 0.0f};
    Vec3 ground_velocity = {0};
    for (uint32_t i = 0; i < vehicle->wheels.count; i++) {
        PhysdWheelState wheel = physd_wheel_state(world, id, i);
        if (wheel.contact) {
            state.wheels_on_ground++;
            ground_velocity =
                vec3_add(ground_velocity, ground_velocity_at(world, wheel.ground.index, wheel.point));
        }
    }
    if (motion != NULL) {
        Vec3 forward = quat_rotate(motion->now.pose.rotation, vec3(0.0f, 0.0f, -1.0f));
        state.speed = vec3_dot(motion->now.velocity, forward) + 0.0f;
        state.ground_speed =
            state.speed - vec3_dot(ground_velocity, forward) / float_max((float)state.wheels_on_ground, 1.0f);
        state.upturned = vehicle_is_upturned(world, motion, state.wheels_on_ground, vehicle->wheels.count);
    }
    state.hindrance = hindrance_of(world, id.index, vehicle, &state);
    return state;
}
