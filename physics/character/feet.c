// Where a character's feet go, for an animation to follow. They take turns to be planted, and a planted one
// is held on the body under it. Nothing here moves the capsule.
#include "physics/character/walker.h"

// Shares of the height: from the centre line to a foot, a step at a stroll and at a run, the lift of a
// swinging foot, and how far a foot reaches above or below the soles.
#define HIP_WIDTH 0.055
#define SHORTEST_STEP 0.3
#define LONGEST_STEP 0.5
#define SWING_LIFT 0.06
#define LEG_REACH 0.25

#define MAX_TILT_COSINE 0.8191520442889918 // of 35 degrees
#define MAX_TILT_SINE 0.573576436351046

// In run speeds: placement fades out between these.
#define FADE_START 1.4
#define FADE_END 1.75

#define STANDING_SPEED 0.02 // m/s

static double step_length(const Character *self, double height) {
    double effort = double_min(self->speed / character_run_speed(&self->def, (float)height), 1.0);
    return height * (SHORTEST_STEP + (LONGEST_STEP - SHORTEST_STEP) * effort);
}

static double foot_weight(const Character *self, double height) {
    double pace = self->speed / character_run_speed(&self->def, (float)height);
    return self->mode == PHYSD_CHARACTER_GROUNDED
               ? double_clamp((FADE_END - pace) / (FADE_END - FADE_START), 0.0, 1.0)
               : 0.0;
}

// From 0 to 1 on the ground, and on to 2 in the air.
static double foot_phase(const Character *self, int foot) {
    double phase = 2.0 * self->gait + foot;
    return phase < 2.0 ? phase : phase - 2.0;
}

// Under the hip, from the capsule's centre.
static Point foot_home(Point up, Point forward, double height, int foot) {
    Point right = point_cross(forward, up);
    return point_add_scaled(point_scale(up, -0.5 * height), right,
                            (foot == 0 ? -HIP_WIDTH : HIP_WIDTH) * height);
}

static void plant(Walker *walker, int foot, Point spot) {
    Character *self = walker->self;
    double reach = LEG_REACH * walker->height;
    spot.y = walker_sole(walker) + reach;
    Hit hit = nearby_ray(&walker->nearby, spot, upward(-2.0 * reach));
    self->foot_bodies[foot] = (PhysdBodyId){0};
    if (!hit_found(&hit) || hit.separation < 0.0 || hit.normal.y <= 0.0) {
        return;
    }
    Point normal =
        hit.normal.y >= MAX_TILT_COSINE
            ? hit.normal
            : point_add_scaled(upward(MAX_TILT_COSINE), level_direction(hit.normal), MAX_TILT_SINE);
    spot.y = hit.point.y - point_dot(level_part(point_sub(spot, hit.point)), hit.normal) /
                               double_max(hit.normal.y, walker->level_cosine);
    self->foot_bodies[foot] = world_body_id(walker->world, hit.body);
    self->feet[foot] = walker_to_body(walker, hit.body, spot);
    self->foot_normals[foot] =
        quat_unrotate(world_body_pose(walker->world, hit.body)->rotation, walker_out(walker, normal));
}

// A planted foot stays for as long as the leg reaches it, or at a stand while it is about under the hip.
static bool stays(const Walker *walker, int foot, Point home, bool walking) {
    const Character *self = walker->self;
    if (!physd_body_exists(walker->world, self->foot_bodies[foot])) {
        return false;
    }
    Point offset = point_sub(walker_from_body(walker, self->foot_bodies[foot].index, self->feet[foot]), home);
    return point_length(offset) <= LONGEST_STEP * walker->height &&
           (walking || point_length(level_part(offset)) <= 2.0 * HIP_WIDTH * walker->height);
}

void feet_place(Walker *walker, Point travel) {
    Character *self = walker->self;
    bool walking = self->speed > STANDING_SPEED;
    Point forward = walking ? level_direction(travel) : walker_facing(walker);
    double step = step_length(self, walker->height);
    double gait = self->gait + point_length(level_part(travel)) / (2.0 * step);
    self->gait = walking ? (float)(gait - floor(gait)) : 0.25f; // it sets off from the middle of a step
    self->heading = walking ? walker_out(walker, forward) : vec3_splat(0.0f);
    for (int foot = 0; foot < 2; foot++) {
        Point home = point_add(walker->at, foot_home(upward(1.0), forward, walker->height, foot));
        double phase = foot_phase(self, foot);
        if (foot_weight(self, walker->height) == 0.0 || (walking && phase >= 1.0)) {
            self->foot_bodies[foot] = (PhysdBodyId){0};
        } else if (!stays(walker, foot, home, walking)) {
            plant(walker, foot, point_add_scaled(home, forward, walking ? step * (0.5 - phase) : 0.0));
        }
    }
}

void feet_describe(const PhysdWorld *world, uint32_t body, const Character *self,
                   PhysdCharacterState *state) {
    const Pose *pose = world_body_pose(world, body);
    bool walking = self->mode == PHYSD_CHARACTER_GROUNDED && !vec3_is_zero(self->heading);
    Vec3 up = quat_rotate(pose->rotation, vec3(0.0f, 1.0f, 0.0f));
    Vec3 facing = quat_rotate(pose->rotation, vec3(0.0f, 0.0f, -1.0f));
    Vec3 forward = walking ? self->heading : facing;
    float yaw = (float)physd_atan2(vec3_dot(vec3_cross(facing, forward), up), vec3_dot(facing, forward));
    Quat level = quat_mul(quat_from_turn(vec3_scale(up, yaw)), pose->rotation);
    state->foot_weight = (float)foot_weight(self, state->height);
    for (int i = 0; i < 2; i++) {
        PhysdFoot *foot = &state->feet[i];
        foot->planted = state->grounded && physd_body_exists(world, self->foot_bodies[i]);
        foot->normal = up;
        foot->position =
            point_add(pose->position, foot_home(point_from(up), point_from(forward), state->height, i));
        if (foot->planted) {
            const Pose *ground = world_body_pose(world, self->foot_bodies[i].index);
            foot->position = pose_apply(*ground, self->feet[i]);
            foot->normal = quat_rotate(ground->rotation, self->foot_normals[i]);
        } else if (walking) {
            double swing = foot_phase(self, i) - 1.0;
            double ahead = step_length(self, state->height) * (fabs(swing) - 0.5);
            double lift = SWING_LIFT * state->height * double_max(4.0 * swing * (1.0 - swing), 0.0);
            foot->position = point_add_scaled(foot->position, point_from(forward), ahead);
            foot->position = point_add_scaled(foot->position, point_from(up), lift);
        }
        foot->tilt =
            (float)physd_atan2(vec3_length(vec3_cross(up, foot->normal)), vec3_dot(up, foot->normal));
        foot->rotation = quat_mul(turn_between(up, foot->normal), level);
    }
}
