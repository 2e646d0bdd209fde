// Wheels in the solver's substeps. Like contacts, they keep their directions and arms for the whole tick.
#include "physics/body/inertia.h"
#include "physics/vehicle/records.h"

// Springs that are left to the body's mass: its weight, at this many m/s^2, takes this share of their travel.
#define USUAL_GRAVITY 9.81f
#define USUAL_SAG 0.25f
#define USUAL_DAMPING_RATIO 0.5f

// A spring that meets the ground aslant bears on it harder, up to this many times.
#define MAX_LEVERAGE 2.0f

// A tyre that is past its stop is pushed out at this rate, in 1/s, and no faster than this, in m/s.
#define STOP_RECOVERY 30.0f
#define STOP_PUSH_SPEED 3.0f

// Stops are rigid, so a vehicle that is on them is solved this many times in a pass, lest it land askew.
#define STOP_ROUNDS 6

// A rolling tyre gives its whole grip sideways at this slip angle, in rad. At a standstill it does not yield.
#define FULL_SLIP_ANGLE 0.05f

// A motor or a brake leaves a tyre this share of its grip to steer with, as traction control and ABS do.
#define STEERING_SHARE 0.8f

typedef struct Ends {
    SolverBody *body, *ground; // NULL for ground that forces do not move
} Ends;

static void axis_load(TyreAxis *axis, const Scratch *scratch, const uint32_t slots[2], const Vec3 arms[2],
                      Vec3 ground_velocity) {
    axis->inverse_mass = 0.0f;
    for (int end = 0; end < 2 && slots[end] != NONE; end++) {
        const SolverTraits *traits = &scratch->solver_traits.items[slots[end]];
        axis->levers[end] = vec3_cross(arms[end], axis->direction);
        axis->shoves[end] = vec3_mul(traits->inverse_mass, axis->direction);
        axis->turns[end] = symmetric_apply(&traits->inverse_inertia, axis->levers[end]);
        axis->inverse_mass +=
            vec3_dot(axis->shoves[end], axis->direction) + vec3_dot(axis->turns[end], axis->levers[end]);
    }
    axis->mass = axis->inverse_mass > 1e-37f ? 1.0f / axis->inverse_mass : 0.0f;
    axis->ground_speed = vec3_dot(ground_velocity, axis->direction);
}

// Of ground that forces do not move. A turntable's is along the chord, or its rider would creep outward.
static Vec3 given_velocity(const PhysdWorld *world, const Tyre *tyre, Point rider) {
    const Motion *under = world_body_motion(world, tyre->ground);
    if (under == NULL) {
        return tyre->ground_velocity;
    }
    Vec3 spin = under->now.angular_velocity;
    Vec3 arm = vec3_from(point_sub(rider, world_body_center(world, tyre->ground)));
    return vec3_add_scaled(tyre->ground_velocity, vec3_cross(spin, vec3_cross(spin, arm)),
                           0.5f * world_tick_seconds(world));
}

static void axes_load(const PhysdWorld *world, const VehicleRun *run, Tyre *tyre, const Mat3 *axes) {
    const Scratch *scratch = &world->scratch;
    const WheelState *state = &run->vehicle->states.items[tyre->wheel];
    const Motion *under = world_body_motion(world, tyre->ground);
    bool pushed = under != NULL && under->dynamic && under->awake != NONE;
    tyre->ground_slot = pushed ? scratch->members.items[under->awake].slot : NONE;

    Vec3 normal = tyre->normal.direction;
    Vec3 axle = vec3_add_scaled(vec3_scale(axes->x, state->steer_cosine), axes->z, state->steer_sine);
    tyre->forward.direction = vec3_normalize_or(vec3_cross(normal, axle), vec3_negate(axes->z));
    tyre->side.direction = vec3_cross(tyre->forward.direction, normal);

    Point center = world_body_center(world, run->body);
    const uint32_t slots[2] = {run->slot, tyre->ground_slot};
    Vec3 arms[2] = {vec3_from(point_sub(tyre->point, center)),
                    vec3_from(point_sub(tyre->point, world_body_center(world, tyre->ground)))};
    Vec3 velocity = pushed ? vec3_splat(0.0f) : given_velocity(world, tyre, center);
    axis_load(&tyre->normal, scratch, slots, arms, velocity);
    axis_load(&tyre->forward, scratch, slots, arms, velocity);

    // Side forces act at the roll centre. That high up they would topple a light body under the wheel.
    if (!pushed || under->inverse_mass <= world_body_motion(world, run->body)->inverse_mass) {
        Vec3 rise =
            vec3_scale(normal, (run->vehicle->tuning.roll_influence - 1.0f) * vec3_dot(arms[0], normal));
        arms[0] = vec3_add(arms[0], rise);
        arms[1] = vec3_add(arms[1], rise);
        if (!pushed && under != NULL) {
            velocity = vec3_add(velocity, vec3_cross(under->now.angular_velocity, rise));
        }
    }
    axis_load(&tyre->side, scratch, slots, arms, velocity);
}

// The spring is implicit, so it is stable at any stiffness: impulse = h (k (x + h v) + c v).
static void spring_load(Tyre *tyre, const PhysdWheel *wheel, float carried_mass, float seconds) {
    float sag = USUAL_SAG * float_max(wheel->suspension_distance, TYRE_SLOP * wheel->radius);
    float stiffness = wheel->spring_rate >= 0.0f ? wheel->spring_rate : carried_mass * USUAL_GRAVITY / sag;
    float damping = wheel->damper_rate >= 0.0f
                        ? wheel->damper_rate
                        : 2.0f * USUAL_DAMPING_RATIO * sqrtf(stiffness) * sqrtf(carried_mass);
    float gain = seconds * tyre->leverage;
    tyre->travel = wheel->suspension_distance;
    tyre->spring_rate = gain * stiffness;
    tyre->spring_drag = gain * tyre->spring_rate;
    tyre->damper_drag = gain * tyre->leverage * damping;
    tyre->spring_limit = wheel->max_suspension_force >= 0.0f ? gain * wheel->max_suspension_force : INFINITY;
}

static WheelLoads loads_scale(WheelLoads loads, float scale) {
    return (WheelLoads){loads.spring * scale, loads.stop * scale, loads.forward * scale, loads.side * scale};
}

static void run_load(const PhysdWorld *world, const VehicleScratch *scratch, VehicleRun *run, float seconds) {
    const Vehicle *vehicle = run->vehicle;
    const Motion *motion = world_body_motion(world, run->body);
    Mat3 axes = mat3_from_quat(motion->now.pose.rotation);
    float carried_mass = 1.0f / (motion->inverse_mass * (float)vehicle->wheels.count);
    run->slot = world->scratch.members.items[motion->awake].slot;
    for (uint32_t i = 0; i < run->tyres.count; i++) {
        Tyre *tyre = run_tyre(scratch, run, i);
        const PhysdWheel *wheel = &vehicle->wheels.items[tyre->wheel];
        axes_load(world, run, tyre, &axes);
        tyre->leverage = float_min(1.0f / vec3_dot(tyre->normal.direction, axes.y), MAX_LEVERAGE);
        spring_load(tyre, wheel, carried_mass, seconds);
        tyre->forward_friction = wheel->forward_friction;
        tyre->slip_angle = FULL_SLIP_ANGLE / wheel->side_friction_stiffness;
        tyre->order.motor *= seconds;
        tyre->order.brake *= seconds;
        tyre->compression = tyre->first_compression;
        tyre->impulses = loads_scale(vehicle->states.items[tyre->wheel].forces, seconds);
        tyre->totals = (WheelLoads){0};
    }
}

void vehicles_load(PhysdWorld *world, const Group *group, const Substeps *substeps) {
    VehicleScratch *scratch = vehicle_scratch(world);
    if (scratch == NULL) {
        return;
    }
    scratch->substep = 0;
    scratch->first_run = scratch->first_runs.items[group - world->scratch.groups.items];
    for (uint32_t i = scratch->first_run; i != NONE; i = scratch->runs.items[i].next) {
        run_load(world, scratch, &scratch->runs.items[i], substeps->seconds);
    }
}

// Of the body over the ground.
static inline float axis_speed(const TyreAxis *axis, Ends ends) {
    float speed = vec3_dot(axis->direction, ends.body->velocity) +
                  vec3_dot(axis->levers[0], ends.body->angular_velocity);
    if (ends.ground == NULL) {
        return speed - axis->ground_speed;
    }
    return speed - (vec3_dot(axis->direction, ends.ground->velocity) +
                    vec3_dot(axis->levers[1], ends.ground->angular_velocity));
}

static inline void axis_push(const TyreAxis *axis, Ends ends, float impulse) {
    ends.body->velocity = vec3_add_scaled(ends.body->velocity, axis->shoves[0], impulse);
    ends.body->angular_velocity = vec3_add_scaled(ends.body->angular_velocity, axis->turns[0], impulse);
    if (ends.ground != NULL) {
        ends.ground->velocity = vec3_add_scaled(ends.ground->velocity, axis->shoves[1], -impulse);
        ends.ground->angular_velocity =
            vec3_add_scaled(ends.ground->angular_velocity, axis->turns[1], -impulse);
    }
}

static float compression_after(const Tyre *tyre, Ends ends, float elapsed) {
    const TyreAxis *axis = &tyre->normal;
    float rise = vec3_dot(axis->direction, ends.body->shift) + vec3_dot(axis->levers[0], ends.body->angle);
    float ground_rise = ends.ground == NULL ? axis->ground_speed * elapsed
                                            : vec3_dot(axis->direction, ends.ground->shift) +
                                                  vec3_dot(axis->levers[1], ends.ground->angle);
    return tyre->first_compression - tyre->leverage * (rise - ground_rise);
}

// The spring, and then the stop, which lets the wheel close no faster than `stop_speed`.
static void suspend(Tyre *tyre, Ends ends) {
    const TyreAxis *axis = &tyre->normal;
    WheelLoads *impulses = &tyre->impulses;
    float speed = axis_speed(axis, ends);
    float drag = tyre->spring_drag + (tyre->compression > 0.0f ? tyre->damper_drag : 0.0f);
    float lack = tyre->spring_rate * tyre->compression - drag * speed - impulses->spring;
    float spring =
        float_clamp(impulses->spring + lack / (1.0f + drag * axis->inverse_mass), 0.0f, tyre->spring_limit);
    float gained = spring - impulses->spring;
    speed += gained * axis->inverse_mass;
    float stop = float_max(impulses->stop - axis->mass * (speed + tyre->stop_speed), 0.0f);
    axis_push(axis, ends, gained + (stop - impulses->stop));
    impulses->spring = spring;
    impulses->stop = stop;
}

// What the motor and the brake would have the tyre pass on, if it had the grip.
static float rolling_demand(const Tyre *tyre, float speed, float load, float grip) {
    const WheelOrder *order = &tyre->order;
    float brake = order->brake + order->brake_share * grip + order->drag_share * load;
    float stopping = tyre->impulses.forward - tyre->forward.mass * speed;
    if (fabsf(order->motor) <= brake) {
        return float_clamp(stopping, order->motor - brake, order->motor + brake);
    }
    float reaching = stopping + tyre->forward.mass * order->top_speed;
    return order->motor > 0.0f ? float_clamp(reaching, 0.0f, order->motor - brake)
                               : float_clamp(reaching, order->motor + brake, 0.0f);
}

// Each as a share of the grip in that direction, so the two can be met while they lie in the unit circle.
typedef struct Demand {
    float forward, side;
} Demand;

static float demand_size(Demand demand) {
    return demand.forward * demand.forward + demand.side * demand.side;
}

// What one share leaves for the other.
static float share_left(float share) {
    return sqrtf(float_max(1.0f - share * share, 0.0f));
}

static Demand demand_ration(Demand demand) {
    float most_side = float_max(share_left(demand.forward), STEERING_SHARE);
    float side = float_clamp(demand.side, -most_side, most_side);
    float most_forward = share_left(side);
    return (Demand){float_clamp(demand.forward, -most_forward, most_forward), side};
}

// A locked tyre that slides pushes straight against the sliding.
static Demand demand_slide(const Tyre *tyre, float forward_speed, float side_speed, Demand grips) {
    float mass = float_min(tyre->forward.mass, tyre->side.mass);
    Point impulse = {(tyre->impulses.forward - mass * forward_speed) / (double)grips.forward,
                     (tyre->impulses.side - mass * side_speed) / (double)grips.side, 0.0};
    double size = double_max(point_length(impulse), 1.0);
    return (Demand){(float)(impulse.x / size), (float)(impulse.y / size)};
}

static void grip(Tyre *tyre, Ends ends) {
    WheelLoads *impulses = &tyre->impulses;
    float load = impulses->spring + impulses->stop;
    Demand grips = {tyre->friction * load * tyre->forward_friction, tyre->friction * load};
    Demand demand = {0};
    tyre->skid = load > 0.0f;
    if (grips.forward > 1e-30f) {
        float forward_speed = axis_speed(&tyre->forward, ends);
        float side_speed = axis_speed(&tyre->side, ends);
        bool locked = tyre->order.locked;
        // Rolling, it drifts sideways at its share of the grip times the slip angle times its speed.
        float yield = locked ? 0.0f : tyre->slip_angle * fabsf(forward_speed) * tyre->side.mass;
        float forward = locked ? impulses->forward - tyre->forward.mass * forward_speed
                               : rolling_demand(tyre, forward_speed, load, grips.forward);
        demand = (Demand){forward / grips.forward,
                          (impulses->side - tyre->side.mass * side_speed) / (grips.side + yield)};
        tyre->skid = demand_size(demand) > 1.0f;
        if (tyre->skid) {
            demand = locked ? demand_slide(tyre, forward_speed, side_speed, grips) : demand_ration(demand);
        }
    }
    float forward = demand.forward * grips.forward;
    float side = demand.side * grips.side;
    axis_push(&tyre->forward, ends, forward - impulses->forward);
    axis_push(&tyre->side, ends, side - impulses->side);
    impulses->forward = forward;
    impulses->side = side;
}

static Ends ends_of(const PhysdWorld *world, const VehicleRun *run, const Tyre *tyre) {
    SolverBody *bodies = world->scratch.solver_bodies.items;
    return (Ends){&bodies[run->slot], tyre->ground_slot != NONE ? &bodies[tyre->ground_slot] : NULL};
}

static void run_solve(const PhysdWorld *world, const VehicleRun *run, Tyre *tyres) {
    bool stopped = true;
    for (int round = 0; round < STOP_ROUNDS && stopped; round++) {
        stopped = false;
        for (Tyre *tyre = tyres; tyre < tyres + run->tyres.count; tyre++) {
            stopped |= tyre->impulses.stop > 0.0f;
            suspend(tyre, ends_of(world, run, tyre));
            stopped |= tyre->impulses.stop > 0.0f;
        }
        for (Tyre *tyre = tyres; tyre < tyres + run->tyres.count; tyre++) {
            grip(tyre, ends_of(world, run, tyre));
        }
    }
}

static void run_press(const PhysdWorld *world, const VehicleRun *run, Tyre *tyres, const Substeps *substeps) {
    for (Tyre *tyre = tyres; tyre < tyres + run->tyres.count; tyre++) {
        float gap = (tyre->travel - tyre->compression) / tyre->leverage;
        float push_out =
            float_max(gap * float_min(STOP_RECOVERY, 0.5f * substeps->per_second), -STOP_PUSH_SPEED);
        tyre->stop_speed = gap > 0.0f ? gap * substeps->per_second : push_out;
    }
    run_solve(world, run, tyres);
}

// Takes back the speed that pushing out of the stops added. The springs go on answering to where they began.
static void run_relax(const PhysdWorld *world, const VehicleRun *run, Tyre *tyres, const Substeps *substeps,
                      float elapsed) {
    float compressions[PHYSD_MAX_WHEELS];
    for (uint32_t i = 0; i < run->tyres.count; i++) {
        compressions[i] = compression_after(&tyres[i], ends_of(world, run, &tyres[i]), elapsed);
        tyres[i].stop_speed =
            float_max(tyres[i].travel - compressions[i], 0.0f) * substeps->per_second / tyres[i].leverage;
    }
    run_solve(world, run, tyres);
    for (uint32_t i = 0; i < run->tyres.count; i++) {
        WheelLoads total = tyres[i].totals;
        WheelLoads last = tyres[i].impulses;
        tyres[i].compression = compressions[i];
        tyres[i].totals = (WheelLoads){total.spring + last.spring, total.stop + last.stop,
                                       total.forward + last.forward, total.side + last.side};
    }
}

static void run_warm_start(const PhysdWorld *world, const VehicleRun *run, const Tyre *tyres) {
    for (const Tyre *tyre = tyres; tyre < tyres + run->tyres.count; tyre++) {
        Ends ends = ends_of(world, run, tyre);
        axis_push(&tyre->normal, ends, tyre->impulses.spring + tyre->impulses.stop);
        axis_push(&tyre->forward, ends, tyre->impulses.forward);
        axis_push(&tyre->side, ends, tyre->impulses.side);
    }
}

static void run_store(const PhysdWorld *world, const VehicleRun *run, Tyre *tyres, float per_second) {
    for (Tyre *tyre = tyres; tyre < tyres + run->tyres.count; tyre++) {
        Ends ends = ends_of(world, run, tyre);
        tyre->forward_speed = axis_speed(&tyre->forward, ends);
        tyre->side_speed = axis_speed(&tyre->side, ends);
        tyre->impulses = loads_scale(tyre->impulses, per_second);
    }
}

void vehicles_pass(PhysdWorld *world, const Substeps *substeps, WheelPass pass) {
    VehicleScratch *scratch = vehicle_scratch(world);
    if (scratch == NULL) {
        return;
    }
    scratch->substep += pass == WHEELS_RELAX;
    for (uint32_t i = scratch->first_run; i != NONE; i = scratch->runs.items[i].next) {
        const VehicleRun *run = &scratch->runs.items[i];
        Tyre *tyres = run_tyre(scratch, run, 0);
        if (pass == WHEELS_WARM_START) {
            run_warm_start(world, run, tyres);
        } else if (pass == WHEELS_PRESS) {
            run_press(world, run, tyres, substeps);
        } else if (pass == WHEELS_RELAX) {
            run_relax(world, run, tyres, substeps, substeps->seconds * (float)scratch->substep);
        } else {
            run_store(world, run, tyres, substeps->per_second);
        }
    }
}
