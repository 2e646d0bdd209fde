// After a vehicle has moved: the state of its wheels, levelling in the air and recovery from the roof.
#include "physics/body/inertia.h"
#include "physics/vehicle/records.h"

// A wheel in the air takes up its motor's speed, or its brake's, at this rate, and else slows at that, in
// 1/s.
#define SPIN_UP_RATE 8.0f
#define SPIN_DOWN_RATE 0.5f

// It is falling while it gains this share of what gravity would give, and is levelled after this long, in s.
#define FALLING_SHARE 0.5f
#define LEVELING_DELAY 0.1f

// Its spin follows what levelling asks this many times as fast as its tilt does, which is critical damping.
#define LEVELING_RESPONSE 4.0f

// It is upturned when the cosine of its tilt is under this, and lies still below this spin, in rad/s.
#define UPTURNED_COSINE 0.5f
#define LYING_SPIN 1.0f

// A recovery lifts and turns it at this rate, in 1/s, until its tilt is under this many rad or the time is
// up.
#define RIGHTING_RATE 4.0f
#define RIGHTED_ANGLE 0.1f
#define RIGHTING_SECONDS 2.0f

// One that is wedged gives up after this many, so that it can sleep.
#define MAX_RECOVERIES 3

static void wheel_fly(WheelState *state, const PhysdWheel *wheel, WheelOrder order, float seconds) {
    bool braked = order.locked || order.brake > 0.0f || order.brake_share > 0.0f;
    float goal = order.motor != 0.0f && !braked ? order.top_speed / wheel->radius : 0.0f;
    float rate = order.motor != 0.0f || braked ? SPIN_UP_RATE : SPIN_DOWN_RATE;
    *state = (WheelState){.steer_sine = state->steer_sine,
                          .steer_cosine = state->steer_cosine,
                          .spin = state->spin + (goal - state->spin) * float_min(rate * seconds, 1.0f),
                          .angle = state->angle};
}

static void wheel_roll(WheelState *state, const PhysdWheel *wheel, const Tyre *tyre) {
    float dragged = tyre->order.locked ? tyre->forward_speed : 0.0f;
    state->contact = true;
    state->skid = tyre->skid;
    state->forces = tyre->impulses;
    state->normal = tyre->normal.direction;
    state->compression = float_clamp(tyre->compression, 0.0f, tyre->travel);
    state->spin = (tyre->forward_speed - dragged) / wheel->radius;
    state->slip = vec3_length(vec3(dragged, tyre->side_speed, 0.0f));
}

// A body that has left the accepted range must not bring that back when it is enabled again.
static bool tyre_is_sound(const Tyre *tyre) {
    const WheelLoads *last = &tyre->impulses;
    const WheelLoads *total = &tyre->totals;
    return isfinite(last->spring + last->stop + last->forward + last->side) &&
           isfinite(total->spring + total->stop + total->forward + total->side) &&
           vec3_within(vec3(tyre->forward_speed, tyre->side_speed, tyre->compression), PHYSD_MAX_COORDINATE);
}

// Returns how many are on the ground.
static uint32_t wheels_settle(const PhysdWorld *world, const VehicleScratch *scratch, VehicleRun *run,
                              float mass) {
    const Vehicle *vehicle = run->vehicle;
    float seconds = world_tick_seconds(world);
    uint32_t grounded = 0;
    for (uint32_t i = 0, next = 0; i < vehicle->wheels.count; i++) {
        const PhysdWheel *wheel = &vehicle->wheels.items[i];
        WheelState *state = &vehicle->states.items[i];
        bool cast = next < run->tyres.count && run_tyre(scratch, run, next)->wheel == i;
        const Tyre *tyre = cast ? run_tyre(scratch, run, next++) : NULL;
        tyre = tyre != NULL && tyre_is_sound(tyre) ? tyre : NULL;
        if (tyre != NULL && tyre->compression > -TYRE_SLOP * wheel->radius) {
            wheel_roll(state, wheel, tyre);
            state->ground = world_body_id(world, tyre->ground);
            run->powered |= tyre->order.motor != 0.0f;
            grounded++;
        } else {
            wheel_fly(state, wheel, driver_order(vehicle, wheel, mass), seconds);
        }
        state->impulses = tyre != NULL ? tyre->totals : (WheelLoads){0};
        float angle = state->angle + state->spin * seconds;
        state->angle = angle - 2.0f * (float)PI * floorf(angle / (2.0f * (float)PI) + 0.5f);
    }
    return grounded;
}

Vec3 vehicle_sky(const PhysdWorld *world, const Motion *motion) {
    return vec3_normalize_or(vec3_scale(world->state.settings.gravity, -motion->gravity_scale),
                             vec3_splat(0.0f));
}

bool vehicle_is_upturned(const PhysdWorld *world, const Motion *motion, uint32_t grounded, uint32_t wheels) {
    Vec3 sky = vehicle_sky(world, motion);
    return !vec3_is_zero(sky) && 2 * grounded <= wheels &&
           quat_unrotate(motion->now.pose.rotation, sky).y < UPTURNED_COSINE;
}

// The turn that would bring its roof to face `goal`. From upside down it rolls, which takes the least room.
static Vec3 tilt_toward(const Mat3 *axes, Vec3 goal) {
    Vec3 normal = vec3_cross(axes->y, goal);
    float cosine = vec3_dot(axes->y, goal);
    Vec3 roll = vec3_dot(normal, axes->z) < 0.0f ? vec3_negate(axes->z) : axes->z;
    Vec3 axis = cosine < -UPTURNED_COSINE ? roll : vec3_normalize_or(normal, roll);
    return vec3_scale(axis, (float)physd_atan2(vec3_length(normal), cosine));
}

static void spin_add(Motion *motion, Vec3 change) {
    motion->now.angular_velocity =
        vec3_add(motion->now.angular_velocity, motion_unlocked(motion, change, LOCK_ROTATION_SHIFT));
}

// Leaves its yaw alone.
static void level(const Vehicle *vehicle, Motion *motion, Vec3 sky, float seconds) {
    Mat3 axes = mat3_from_quat(motion->now.pose.rotation);
    float pitch = vehicle->controls.throttle * vehicle->tuning.air_pitch;
    Vec3 behind = vec3_normalize_or(vec3_add_scaled(axes.z, sky, -vec3_dot(axes.z, sky)), vec3_splat(0.0f));
    Vec3 goal = vec3_add_scaled(vec3_scale(sky, (float)physd_cos(pitch)), behind, (float)physd_sin(pitch));
    float rate = float_min(vehicle->tuning.air_leveling, 1.0f / (LEVELING_RESPONSE * seconds));
    Vec3 spin = motion->now.angular_velocity;
    Vec3 tumble = vec3_add_scaled(spin, sky, -vec3_dot(spin, sky));
    Vec3 lack = vec3_sub(vec3_scale(tilt_toward(&axes, goal), rate), tumble);
    spin_add(motion, vec3_scale(lack, LEVELING_RESPONSE * rate * seconds));
}

// High enough to roll over, and to have its wheels hang under it.
void driver_start_recovery(DriverState *driver, const Motion *motion) {
    driver->righting_seconds = RIGHTING_SECONDS;
    driver->lift = float_max(motion->local_half.x, 2.0f * motion->local_half.y);
    driver->upturned_seconds = 0.0f;
}

// By velocities, not by a jump in place, so that it passes through nothing and brings along what it holds.
static void right(DriverState *driver, Motion *motion, Vec3 sky, float seconds) {
    Mat3 axes = mat3_from_quat(motion->now.pose.rotation);
    Vec3 tilt = tilt_toward(&axes, sky);
    float rate = float_min(RIGHTING_RATE, 0.5f / seconds);
    float pull = -vec3_dot(motion->acceleration, sky);
    float rise = rate * driver->lift + 0.5f * pull * seconds - vec3_dot(motion->now.velocity, sky);
    motion->now.velocity = vec3_add(motion->now.velocity,
                                    motion_unlocked(motion, vec3_scale(sky, rise), LOCK_TRANSLATION_SHIFT));
    spin_add(motion, vec3_sub(vec3_scale(tilt, rate), motion->now.angular_velocity));
    driver->lift *= 1.0f - rate * seconds;
    driver->righting_seconds =
        vec3_length(tilt) < RIGHTED_ANGLE ? 0.0f : float_max(driver->righting_seconds - seconds, 0.0f);
}

// Returns whether it has more to do, for which it must stay awake.
static bool assist(const PhysdWorld *world, Vehicle *vehicle, Motion *motion, uint32_t grounded) {
    DriverState *driver = &vehicle->driver;
    float seconds = world_tick_seconds(world);
    Vec3 sky = vehicle_sky(world, motion);
    float gravity = -motion->gravity_scale * vec3_dot(world->state.settings.gravity, sky);
    float gain = -vec3_dot(motion->now.velocity, sky) - driver->fall_speed;
    bool falling = grounded == 0 && gravity > 0.0f && gain > FALLING_SHARE * gravity * seconds;
    bool upturned = vehicle_is_upturned(world, motion, grounded, vehicle->wheels.count);
    bool waits = upturned && vehicle->tuning.auto_recover && driver->recoveries < MAX_RECOVERIES;
    bool lies = waits && !falling && vec3_length(motion->now.angular_velocity) < LYING_SPIN;
    driver->air_seconds = falling ? driver->air_seconds + seconds : 0.0f;
    driver->upturned_seconds = waits ? driver->upturned_seconds + (lies ? seconds : 0.0f) : 0.0f;
    driver->recoveries = !upturned && grounded > 0 ? 0 : driver->recoveries;
    if (driver->righting_seconds == 0.0f && lies &&
        driver->upturned_seconds > vehicle->tuning.recover_delay) {
        driver->recoveries++;
        driver_start_recovery(driver, motion);
    }
    if (driver->righting_seconds > 0.0f) {
        right(driver, motion, sky, seconds);
    } else if (driver->air_seconds > LEVELING_DELAY && vehicle->tuning.air_leveling > 0.0f) {
        level(vehicle, motion, sky, seconds);
    }
    driver->fall_speed = -vec3_dot(motion->now.velocity, sky);
    return waits || driver->righting_seconds > 0.0f;
}

void vehicles_react(PhysdWorld *world) {
    VehicleScratch *scratch = vehicle_scratch(world);
    for (uint32_t i = 0; scratch != NULL && i < scratch->runs.count; i++) {
        VehicleRun *run = &scratch->runs.items[i];
        Vehicle *vehicle = run->vehicle;
        Motion *motion = world_body_motion(world, run->body);
        uint32_t grounded = wheels_settle(world, scratch, run, 1.0f / motion->inverse_mass);
        bool busy = assist(world, vehicle, motion, grounded);
        vehicle->driver.sensed = true;
        Island *island = &world->scratch.islands.items[world->scratch.members.items[motion->awake].island];
        island->restless |= busy || run->powered || vehicle->driver.steering != vehicle->controls.steer;
    }
}
