// A spring bone: a mass on a lever, which lags the bone on exact damped springs.
#include "physics/base/error.h"
#include "physics/math/decay.h"
#include "physics/math/oscillator.h"
#include "physics/rig/rig.h"

// The wind pushes a mass as it would one with this drag, in 1/s. The spring alone damps it.
#define WIND_RATE 1.0f

// How quickly a bone flattens and fills out again, in 1/s.
#define SQUISH_RATE 20.0f

// The most that a bone flattens, so that it never vanishes.
#define MOST_SQUISH 0.9f

// How far the mass is from where the animation has it, and how fast that changes.
typedef struct Spring {
    Vec3 offset, velocity;
} Spring;

typedef struct SpringState {
    Spring swing; // along the arc about the pivot
    Spring slide;
    Vec3 target, target_velocity;
    Vec3 press; // the way that it is pressed, times how much it is flattened
} SpringState;

const char *const physd_spring_bone_presets[] = {"jiggle_soft", "jiggle_firm", "hair", "tail",
                                                 "ear",         "soft_bone",   NULL};

static void preset_spring(PhysdRigPart *def, uint32_t preset) {
    static const struct {
        float frequency, damping, gravity, limit, squish;
    } presets[] = {{1.7f, 0.2f, 0.0f, 1.0f, 0.0f}, {2.5f, 0.35f, 0.0f, 0.6f, 0.0f},
                   {1.2f, 0.3f, 9.8f, 1.4f, 0.0f}, {1.5f, 0.3f, 2.0f, 1.0f, 0.0f},
                   {3.0f, 0.3f, 1.0f, 0.7f, 0.0f}, {1.9f, 0.25f, 0.0f, 1.0f, 0.3f}};
    def->spring = (PhysdSpringBone){.frequency = presets[preset].frequency,
                                    .damping = presets[preset].damping,
                                    .inertia = 1.0f,
                                    .gravity = presets[preset].gravity,
                                    .tip = {0.0f, -1.0f, 0.0f},
                                    .length = 0.25f,
                                    .rotate = 1,
                                    .lower = vec3_splat(-presets[preset].limit),
                                    .upper = vec3_splat(presets[preset].limit),
                                    .max_translate = 0.125f,
                                    .radius = 0.08f,
                                    .squish = presets[preset].squish};
    uint32_t pressed = RIG_LAYER(BODY) | RIG_LAYER(OTHER) | RIG_LAYER(PLAYERS) | RIG_LAYER(MOBS);
    def->collides_with = presets[preset].squish > 0.0f ? pressed : 0;
}

static Vec3 lever_direction(const PhysdSpringBone *def) {
    return vec3_normalize_or(def->tip, vec3(0.0f, -1.0f, 0.0f));
}

static Vec3 spring_tip(const RigPart *part) {
    return vec3_scale(lever_direction(&part->def->spring), part->def->spring.length);
}

static bool check_spring(const PhysdSpringBone *def, PhysdError *error) {
    bool limits_hold = vec3_largest(def->lower) <= 0.0f && vec3_smallest(def->upper) >= 0.0f &&
                       vec3_within(def->lower, (float)PI) && vec3_within(def->upper, (float)PI);
    return error_check_range(error, "frequency", def->frequency, 0.0, PHYSD_MAX_RIG_FREQUENCY) &&
           error_check_range(error, "damping", def->damping, 0.0, PHYSD_MAX_RIG_RATE) &&
           error_check_range(error, "inertia", def->inertia, 0.0, 1.0) &&
           error_check_range(error, "gravity", def->gravity, -PHYSD_MAX_RIG_RATE, PHYSD_MAX_RIG_RATE) &&
           error_check_vector(error, "tip", point_from(def->tip), PHYSD_MAX_RIG_LENGTH) &&
           (!vec3_is_zero(def->tip) ||
            error_set(error, PHYSD_INVALID, "tip", "must have a length above 0")) &&
           error_check_range(error, "length", def->length, (float)PHYSD_MIN_SIZE, PHYSD_MAX_RIG_LENGTH) &&
           error_check_range(error, "max_translate", def->max_translate, 0.0, PHYSD_MAX_RIG_LENGTH) &&
           error_check_range(error, "radius", def->radius, 0.0, PHYSD_MAX_RIG_LENGTH) &&
           error_check_range(error, "squish", def->squish, 0.0, 1.0) &&
           (limits_hold ||
            error_set(error, PHYSD_INVALID, "limit", "each range must hold 0, within half a turn"));
}

static bool build_spring(RigModel *model, RigPart *part, PhysdError *error) {
    const PhysdSpringBone *def = &part->def->spring;
    Vec3 *mass = rig_model_alloc(model, 1, sizeof *mass, error);
    if (mass == NULL || !check_spring(def, error) ||
        !error_check_range(error, "bones", part->bone_count, 1, 1)) {
        return false;
    }
    *mass = frame_apply(model->bones[part->bones[0]].rest, spring_tip(part));
    part->points = mass;
    part->point_count = 1;
    part->radius = float_max(def->radius, SMALLEST_RADIUS);
    part->reach = def->length + part->radius + (def->translate ? def->max_translate : 0.0f);
    part->state_size = sizeof(SpringState);
    part->work = 8;
    return true;
}

static void start_spring(const RigStep *step, void *state) {
    ((SpringState *)state)->target = frame_apply(step->frames[step->part->bones[0]], spring_tip(step->part));
}

static void kick_spring(const RigPart *part, void *record, uint32_t bone, Vec3 velocity) {
    (void)part;
    (void)bone;
    SpringState *state = record;
    state->swing.velocity = vec3_add(state->swing.velocity, velocity);
    state->slide.velocity = vec3_add(state->slide.velocity, velocity);
}

// The bone as animated.
typedef struct Lever {
    const PhysdSpringBone *def;
    Frame frame;
    Vec3 direction;
} Lever;

static Vec3 vec3_across(Vec3 v, Vec3 direction) {
    return vec3_add_scaled(v, direction, -vec3_dot(v, direction));
}

static Vec3 arc_turn(const Lever *lever, Vec3 arc) {
    return vec3_scale(vec3_cross(lever->direction, arc), 1.0f / lever->def->length);
}

// Moves it to where something stops it, and takes away the velocity that would carry it on.
static void spring_stop_at(Spring *spring, Vec3 offset) {
    Vec3 back = vec3_normalize_or(vec3_sub(offset, spring->offset), vec3_splat(0.0f));
    spring->velocity =
        vec3_add_scaled(spring->velocity, back, float_max(-vec3_dot(spring->velocity, back), 0.0f));
    spring->offset = offset;
}

static void swing_stop_at(const Lever *lever, Spring *swing, Vec3 turn) {
    spring_stop_at(swing, vec3_scale(vec3_cross(turn, lever->direction), lever->def->length));
}

static void advance(const RigStep *step, const PhysdSpringBone *def, Spring *spring, Medium medium,
                    float stiffening) {
    float omega = 2.0f * (float)PI * def->frequency * step->controls->firmness;
    Oscillator oscillator =
        oscillator_over(omega * omega + stiffening, 2.0f * def->damping * omega + medium.drag, step->seconds);
    oscillator_advance(&oscillator, &spring->offset, &spring->velocity,
                       vec3_add_scaled(medium.push, spring->offset, stiffening));
}

// Returns the turn, within its limits. A push along the lever makes it a pendulum, whose stiffness goes into
// the exact spring so that a short lever stays stable.
static Vec3 advance_swing(const RigStep *step, const Lever *lever, Spring *swing, Medium medium) {
    const PhysdSpringBone *def = lever->def;
    swing->offset = vec3_across(swing->offset, lever->direction);
    swing->velocity = vec3_across(swing->velocity, lever->direction);
    Vec3 push = quat_unrotate(quat_from_turn(arc_turn(lever, swing->offset)), medium.push);
    medium.push = vec3_across(push, lever->direction);
    advance(step, def, swing, medium, float_max(vec3_dot(push, lever->direction), 0.0f) / def->length);

    Vec3 local = quat_unrotate(lever->frame.rotation, arc_turn(lever, swing->offset));
    Vec3 limited = vec3_min(vec3_max(local, def->lower), def->upper);
    Vec3 turn = quat_rotate(lever->frame.rotation, limited);
    if (!vec3_equal(local, limited)) {
        swing_stop_at(lever, swing, turn);
    }
    return turn;
}

static Vec3 limit_slide(const PhysdSpringBone *def, Vec3 slide) {
    float length = vec3_length(slide);
    return length > def->max_translate ? vec3_scale(slide, def->max_translate / length) : slide;
}

// Slides and swings the mass, as it is shown, out of the shapes. Those win over the limits on its turn.
static uint32_t keep_clear(const RigStep *step, const Lever *lever, SpringState *state, Vec3 *slide,
                           Vec3 *turn, Vec3 *press) {
    const PhysdSpringBone *def = lever->def;
    Vec3 pivot = lever->frame.position;
    float radius = step->part->radius;
    RigShapes shapes = rig_shapes_near(step, bounds_grow((Bounds){pivot, pivot}, step->part->reach));
    Vec3 target = state->target;
    RigTouch pressed = rig_shapes_expel(&shapes, &target, radius);
    *press = vec3_scale(pressed.normal,
                        float_min(def->squish * float_min(pressed.depth / radius, 1.0f), MOST_SQUISH));

    Vec3 direction = quat_rotate(quat_from_turn(*turn), lever->direction);
    Vec3 mass = vec3_add_scaled(vec3_add(pivot, *slide), direction, def->length);
    RigTouch touch = rig_shapes_expel(&shapes, &mass, radius);
    if (touch.depth == 0.0f && !touch.trapped) {
        return 0;
    }
    Vec3 wanted = vec3_add_scaled(*slide, touch.normal, touch.depth);
    if (def->translate) {
        *slide = limit_slide(def, wanted);
        spring_stop_at(&state->slide, vec3_scale(*slide, 1.0f / step->weight));
    }
    if (!def->rotate) {
        return vec3_equal(*slide, wanted) && !touch.trapped ? PART_TOUCHING : PART_TOUCHING | PART_TRAPPED;
    }
    uint32_t result = rig_shapes_swing(&shapes, vec3_add(pivot, *slide), def->length, &direction, radius);
    *turn = quat_to_turn(quat_swing(lever->direction, direction));
    swing_stop_at(lever, &state->swing, vec3_scale(*turn, 1.0f / step->weight));
    return result | PART_TOUCHING;
}

// Flattens along the press and swells across it, which keeps the volume if the press is along an axis.
static Vec3 squish_scale(Vec3 press) {
    float amount = vec3_length(press);
    Vec3 way = vec3_normalize_or(press, vec3_splat(0.0f));
    float swell = 1.0f / sqrtf(1.0f - amount);
    return vec3_add_scaled(vec3_splat(swell), vec3_mul(way, way), 1.0f - amount - swell);
}

// The target moves at a steady speed within a step, so the springs feel only the jolt between steps.
static Medium follow_target(const RigStep *step, const PhysdSpringBone *def, SpringState *state,
                            Vec3 target) {
    Vec3 carried = vec3_between(quat_rotate(step->turn, state->target), state->target, def->inertia);
    Vec3 velocity = vec3_scale(vec3_sub(target, carried), 1.0f / step->seconds);
    Vec3 jolt = vec3_add_scaled(vec3_sub(velocity, state->target_velocity), step->jolt, def->inertia);
    kick_spring(step->part, state, NONE, vec3_negate(jolt));
    state->target = target;
    state->target_velocity = velocity;

    Medium medium = rig_medium(step, target, def->gravity, 0.0f, def->inertia);
    medium.push =
        vec3_add_scaled(vec3_add_scaled(medium.push, velocity, -medium.drag), step->wind, WIND_RATE);
    return medium;
}

static uint32_t step_spring(RigStep *step, void *record) {
    SpringState *state = record;
    const SpringState old = *state;
    const PhysdSpringBone *def = &step->part->def->spring;
    uint32_t bone = step->part->bones[0];
    Lever lever = {def, step->frames[bone], quat_rotate(step->frames[bone].rotation, lever_direction(def))};
    Medium medium = follow_target(step, def, state, frame_apply(lever.frame, spring_tip(step->part)));

    Vec3 turn = {0}, press = {0};
    if (def->rotate) {
        turn = vec3_scale(advance_swing(step, &lever, &state->swing, medium), step->weight);
    } else {
        state->swing = (Spring){0};
    }
    if (def->translate) {
        advance(step, def, &state->slide, medium, 0.0f);
        spring_stop_at(&state->slide, limit_slide(def, state->slide.offset));
    } else {
        state->slide = (Spring){0};
    }
    Vec3 slide = vec3_scale(state->slide.offset, step->weight);
    uint32_t result = step->layers != 0 ? keep_clear(step, &lever, state, &slide, &turn, &press) : 0;
    state->press = vec3_between(press, state->press, decay_over(SQUISH_RATE, step->seconds).remaining);

    Frame frame = {vec3_add(lever.frame.position, slide),
                   quat_mul(quat_from_turn(turn), lever.frame.rotation)};
    rig_bone_place(step, bone, frame);
    step->rig->bones.items[bone].scale =
        squish_scale(quat_unrotate(frame.rotation, vec3_scale(state->press, step->weight)));
    float slowest = RIG_STILL_SPEED * step->seconds;
    bool still = vec3_within(vec3_sub(state->swing.offset, old.swing.offset), slowest) &&
                 vec3_within(vec3_sub(state->slide.offset, old.slide.offset), slowest) &&
                 vec3_within(vec3_sub(state->press, old.press), slowest);
    return still ? result : result | PART_MOVING;
}

const RigKind spring_bone_kind = {.preset = preset_spring,
                                  .build = build_spring,
                                  .start = start_spring,
                                  .step = step_spring,
                                  .kick = kick_spring,
                                  .tip = spring_tip};
