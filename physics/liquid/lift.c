// What liquids do to rigid bodies. Near the surface a light body sits on a spring far too stiff for a tick,
// so the step is implicit: (m + added mass + dt C) dv = dt (F - C v). The bracket on the left is lent to the
// solver as the body's inertia, so that contacts and joints feel the same system and a raft carries its load.
#include "physics/body/inertia.h"
#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/liquid/immersion.h"

// The share of the displaced liquid that moves with a body: exact for a sphere.
#define ADDED_MASS_SHARE 0.5

// Against the faces of a box that is spread like the submerged volume.
#define FORM_DRAG_COEFFICIENT 1.0

// The damping ratio of bobbing, for the energy that waves would carry off.
#define WAVE_DAMPING 0.3

// The surface's spring is damped by this many ticks of its stiffness, so that it never overshoots by itself.
#define SURFACE_DAMPING_TICKS 4.0

// Below this drag, in 1/s, form drag and waves fade out with it.
#define FULL_DRAG 1.0

static const Point AXES[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

typedef struct Screw {
    Point linear, angular;
} Screw;

// Along the body's principal axes, about its centre of mass.
typedef struct Lift {
    double seconds;
    Point gravity, up;
    Screw buoyancy, drag;
    double power; // that the drag takes, W
    double mass;
    Point inertia;
} Lift;

static Point spread_apply(const Moments *moments, Point v) {
    const double(*s)[3] = moments->spread;
    return (Point){s[0][0] * v.x + s[0][1] * v.y + s[0][2] * v.z,
                   s[1][0] * v.x + s[1][1] * v.y + s[1][2] * v.z,
                   s[2][0] * v.x + s[2][1] * v.y + s[2][2] * v.z};
}

// Dampers along `direction`, of `rate` kg/s in all, spread over a volume or an area.
static void resist(Lift *lift, const Moments *over, Point direction, double rate, Screw slip) {
    Point lever = point_cross(over->center, direction);
    double speed = point_dot(direction, slip.linear) + point_dot(lever, slip.angular);
    Point twist = point_cross(spread_apply(over, point_cross(direction, slip.angular)), direction);
    lift->drag.linear = point_add_scaled(lift->drag.linear, direction, -rate * speed);
    lift->drag.angular = point_add_scaled(lift->drag.angular, point_add_scaled(twist, lever, speed), -rate);
    lift->power += rate * (speed * speed + point_dot(twist, slip.angular));
}

// The moments of inertia of a mass that is spread likewise, and resists only along `direction`.
static void weigh(Lift *lift, const Moments *over, Point direction, double mass) {
    Point lever = point_cross(over->center, direction);
    for (int axis = 0; axis < 3; axis++) {
        Point sweep = point_cross(direction, AXES[axis]);
        double arm = point_axis(lever, axis);
        double squared = arm * arm + double_max(point_dot(sweep, spread_apply(over, sweep)), 0.0);
        lift->inertia = point_add_scaled(lift->inertia, AXES[axis], mass * squared);
    }
}

static Point slip_at(Screw slip, Point arm) {
    return point_add(slip.linear, point_cross(slip.angular, arm));
}

// `slip` is the body's velocity through the liquid.
static void lift_by_volume(Lift *lift, const PhysdLiquid *liquid, const Moments *volume,
                           const Moments *waterline, Screw slip) {
    double displaced = liquid->density * volume->weight;
    Point buoyancy = point_scale(lift->gravity, -displaced);
    lift->buoyancy.linear = point_add(lift->buoyancy.linear, buoyancy);
    lift->buoyancy.angular = point_add(lift->buoyancy.angular, point_cross(volume->center, buoyancy));

    // The liquid that joins the added mass in this tick has to be brought up to speed (von Karman's
    // slamming).
    double sinking = double_max(-point_dot(slip_at(slip, waterline->center), lift->up), 0.0);
    double entering = double_min(waterline->weight * sinking, volume->weight / lift->seconds);
    double slam = ADDED_MASS_SHARE * liquid->density * entering;

    double spread = volume->spread[0][0] + volume->spread[1][1] + volume->spread[2][2];
    double speed = point_length(slip_at(slip, volume->center)) +
                   point_length(slip.angular) * sqrt(double_max(spread, 0.0));
    double form = 0.5 * FORM_DRAG_COEFFICIENT * speed * double_min(liquid->drag / FULL_DRAG, 1.0);
    double heaviest = 0.0;
    for (int axis = 0; axis < 3; axis++) {
        double length = sqrt(double_max(12.0 * volume->spread[axis][axis], PHYSD_MIN_SIZE * PHYSD_MIN_SIZE));
        double rate = displaced * (liquid->drag + form / length);
        double mass = ADDED_MASS_SHARE * displaced + lift->seconds * rate;
        resist(lift, volume, AXES[axis], rate + slam, slip);
        weigh(lift, volume, AXES[axis], mass);
        heaviest = double_max(heaviest, mass);
    }
    lift->mass += heaviest;
}

static void lift_by_surface(Lift *lift, const PhysdLiquid *liquid, const Moments *waterline, double mass,
                            Screw slip) {
    double stiffness = liquid->density * point_length(lift->gravity) * waterline->weight;
    double waves = 2.0 * WAVE_DAMPING * sqrt(stiffness * mass) * double_min(liquid->drag / FULL_DRAG, 1.0);
    double rate = waves + SURFACE_DAMPING_TICKS * lift->seconds * stiffness;
    resist(lift, waterline, lift->up, rate, slip);
    double lent = lift->seconds * rate;
    weigh(lift, waterline, lift->up, lent);
    lift->mass += lent;
    // That mass is slowed like the liquid that it stands for, or a very light body would skate on for
    // minutes.
    for (int axis = 0; axis < 3; axis++) {
        resist(lift, waterline, AXES[axis], lent * liquid->drag, slip);
    }
}

static Screw slip_through(const PhysdWorld *world, const Motion *motion, uint32_t liquid, Pose frame) {
    const Motion *carrier = world_body_motion(world, liquid);
    Vec3 linear = vec3_sub(motion->now.velocity, liquid_velocity(world, liquid, frame.position));
    Vec3 angular = carrier != NULL ? vec3_sub(motion->now.angular_velocity, carrier->now.angular_velocity)
                                   : motion->now.angular_velocity;
    return (Screw){quat_unrotate_point(frame.rotation, point_from(linear)),
                   quat_unrotate_point(frame.rotation, point_from(angular))};
}

static Point point_reciprocal(Point p) {
    return (Point){1.0 / p.x, 1.0 / p.y, 1.0 / p.z};
}

// The solver's inertia cannot tie turning to travel, so drag on one corner could overshoot. This is the share
// of it that takes the most energy out in a tick.
static double drag_share(const Lift *lift) {
    Point torque = lift->drag.angular;
    double response = point_dot(lift->drag.linear, lift->drag.linear) / lift->mass +
                      point_dot((Point){torque.x * torque.x, torque.y * torque.y, torque.z * torque.z},
                                point_reciprocal(lift->inertia));
    return response > 0.0 ? double_clamp(lift->power / (lift->seconds * response), 0.0, 1.0) : 1.0;
}

static void lift_apply(const Lift *lift, Motion *motion, Quat axes) {
    double share = drag_share(lift);
    Point force = point_add_scaled(lift->buoyancy.linear, lift->drag.linear, share);
    Point torque = point_add_scaled(lift->buoyancy.angular, lift->drag.angular, share);
    // The lent mass has no weight.
    force = point_add_scaled(force, lift->gravity, 1.0 / motion->inverse_mass - lift->mass);
    motion->force = vec3_add(motion->force, vec3_from(quat_rotate_point(axes, force)));
    motion->torque = vec3_add(motion->torque, vec3_from(quat_rotate_point(axes, torque)));
    motion->inverse_mass = (float)(1.0 / lift->mass);
    motion->inverse_inertia = vec3_from(point_reciprocal(lift->inertia));
}

// Returns whether the body is in a liquid.
static bool lift_body(PhysdWorld *world, LiquidScratch *scratch, uint32_t index) {
    Motion *motion = world_motion(world, index);
    Immersion *immersion = &scratch->immersion;
    Pose frame = {world_body_center(world, motion->body),
                  quat_mul(motion->now.pose.rotation, motion->inertia_axes)};
    immersion_measure(immersion, world, motion->body, frame);
    if (immersion->basins.count == 0) {
        return false;
    }
    double own_mass = 1.0 / motion->inverse_mass;
    Point gravity = point_scale(point_from(world->state.settings.gravity), motion->gravity_scale);
    Lift lift = {.seconds = world_tick_seconds(world),
                 .gravity = quat_unrotate_point(frame.rotation, gravity),
                 .up = immersion->up,
                 .mass = own_mass,
                 .inertia = point_reciprocal(point_from(motion->inverse_inertia))};
    double area = 0.0, displaced = 0.0;
    for (uint32_t i = 0; i < immersion->basins.count; i++) {
        area += immersion->basins.items[i].waterline.weight;
        displaced += immersion->basins.items[i].density * immersion->basins.items[i].volume.weight;
    }
    if (!(displaced > 0.0)) {
        return false;
    }
    for (uint32_t i = 0; i < immersion->basins.count; i++) {
        const Basin *basin = &immersion->basins.items[i];
        const PhysdLiquid *liquid = world_liquid(world, basin->body);
        Moments volume = moment_sum_result(&basin->volume), waterline = moment_sum_result(&basin->waterline);
        Screw slip = slip_through(world, motion, basin->body, frame);
        lift_by_volume(&lift, liquid, &volume, &waterline, slip);
        if (waterline.weight > 0.0) {
            double bobbing = (own_mass + ADDED_MASS_SHARE * displaced) * waterline.weight / area;
            lift_by_surface(&lift, liquid, &waterline, bobbing, slip);
        }
    }
    *array_push(world, scratch->lifted) = (Lifted){index, motion->inverse_mass, motion->inverse_inertia};
    lift_apply(&lift, motion, frame.rotation);
    return true;
}

void liquids_lift_woken(PhysdWorld *world) {
    if (parts_count(world, PART_LIQUID) == 0) {
        return;
    }
    LiquidScratch *scratch = part_scratch(world, PART_LIQUID);
    scratch->immersion.pile.escape = &world->escape;
    for (; scratch->seen < world->state.awake_motions.count; scratch->seen++) {
        uint32_t index = world->state.awake_motions.items[scratch->seen];
        Motion *motion = world_motion(world, index);
        if (motion->inverse_mass > 0.0f && world_body(world, motion->body)->soft == 0 &&
            lift_body(world, scratch, index)) {
            Vec3 acceleration = motion_acceleration(motion, world->state.settings.gravity, motion->force);
            motion->acceleration = motion_unlocked(motion, acceleration, LOCK_TRANSLATION_SHIFT);
        }
    }
}

void liquids_lift(PhysdWorld *world) {
    if (parts_count(world, PART_LIQUID) == 0) {
        return;
    }
    LiquidScratch *scratch = part_scratch(world, PART_LIQUID);
    scratch->seen = 0;
    liquids_lift_woken(world);
}

// With no acceleration left it counts as supported, and so may sleep: but only once it has all but stopped.
static void drift(Motion *motion, float seconds) {
    Symmetric inverse_inertia = motion_inverse_inertia(motion);
    Kinematics *now = &motion->now;
    now->velocity = vec3_add_scaled(now->velocity, motion->acceleration, seconds);
    now->angular_velocity =
        vec3_add_scaled(now->angular_velocity, symmetric_apply(&inverse_inertia, motion->torque), seconds);
    motion->acceleration = vec3_splat(0.0f);
    if (vec3_length(now->velocity) + vec3_length(now->angular_velocity) * motion->outer_radius >
        STILL_SPEED) {
        motion->rest_seconds = 0.0f;
    }
}

void liquids_release(PhysdWorld *world, bool moving) {
    if (parts_count(world, PART_LIQUID) == 0) {
        return;
    }
    LiquidScratch *scratch = part_scratch(world, PART_LIQUID);
    while (scratch->lifted.count > 0) {
        const Lifted *lifted = &scratch->lifted.items[--scratch->lifted.count];
        Motion *motion = world_motion(world, lifted->motion);
        if (moving && !motion->solved) {
            drift(motion, world_tick_seconds(world));
        }
        motion->force = motion->torque = vec3_splat(0.0f);
        motion->inverse_mass = lifted->inverse_mass;
        motion->inverse_inertia = lifted->inverse_inertia;
    }
}
