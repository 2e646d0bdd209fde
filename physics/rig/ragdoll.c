// A ragdoll's step: balls held apart by distances that the animation gives, and pulled to it by a muscle.
#include "physics/rig/ragdoll.h"
#include "physics/math/oscillator.h"
#include "physics/rig/rig.h"

// For each of the rig's own, and of relaxation in each, at medium quality. Short steps hold better than many
// passes (Macklin and others, 2019).
#define SUBSTEPS 4
#define PASSES 2.0f

// At half strength the muscle is a critically damped spring of this frequency, in Hz.
#define MUSCLE_FREQUENCY 2.5f

// A joint that touches something loses velocity at this rate, in 1/s, as flesh does not roll or rock for
// long.
#define CONTACT_DRAG 4.0f

// The joints start with speeds of this order, in m/s, or a figure that stands straight would never topple.
#define TREMOR 0.02f

#define CREEP_SPEED 0.03f // m/s: see particles_moving

// After creeping for this long, in s, it sticks, until it is pushed by more than this, in m/s^2.
#define STICK_SECONDS 0.5f
#define STICK_HOLD 1.0f

// For a bone that is aimed by several joints.
#define AIM_ROUNDS 4

typedef struct JointWork {
    Vec3 target;
    Vec3 start; // of the step
    Vec3 shown;
    float length; // to its parent
    Flight flight;
    BoneGuard guard; // of the limb from its parent
} JointWork;

// Two balls that keep their distance, or at least that distance.
typedef struct Brace {
    uint16_t a, b;
    bool at_least;
    float distance;
} Brace;

typedef struct Ragdoll {
    const RigStep *step;
    const PhysdRagdoll *def;
    const RagdollJoint *joints;
    JointState *states;
    JointWork *work;
    Brace *braces;
    uint32_t count, brace_count;
    float radius, seconds; // the latter of a substep
    float muscle, omega;
    RigShapes shapes;
} Ragdoll;

static void preset_ragdoll(PhysdRigPart *def, uint32_t preset) {
    (void)preset;
    def->ragdoll = (PhysdRagdoll){
        .radius = 0.1f, .gravity = 9.8f, .friction = 0.8f, .damping = 0.3f, .min_joint_angle = 0.7f};
    def->collides_with = RIG_LAYER(WORLD);
}

static void start_ragdoll(const RigStep *step, void *state) {
    const RagdollData *data = step->part->data;
    JointState *states = ((RagdollState *)state)->joints;
    for (uint32_t i = 0; i < data->count; i++) {
        Frame frame = step->frames[data->joints[i].bone];
        states[i] = (JointState){{.position = frame_apply(frame, data->joints[i].offset)}, frame.rotation};
        states[i].ball.velocity =
            vec3_scale(vec3((float)(i % 3) - 1.0f, 0.0f, (float)(i % 2) - 0.5f), TREMOR);
    }
}

// A bone is hit at both its ends.
static void kick_ragdoll(const RigPart *part, void *state, uint32_t bone, Vec3 velocity) {
    const RagdollData *data = part->data;
    JointState *states = ((RagdollState *)state)->joints;
    for (uint32_t i = 0; i < data->count; i++) {
        const RagdollJoint *joint = &data->joints[i];
        if (bone == NONE || joint->bone == bone || (i > 0 && data->joints[joint->parent].bone == bone)) {
            states[i].ball.velocity = vec3_add(states[i].ball.velocity, velocity);
        }
    }
}

// A limb, and the joints on one bone, keep their distance. A joint's two limbs keep their least angle, by the
// law of cosines. Any other two balls stay out of each other. None asks for more than the animation has.
static Brace brace_between(const Ragdoll *doll, uint32_t a, uint32_t b) {
    const RagdollData *data = doll->step->part->data;
    uint32_t parent = doll->joints[b].parent;
    Brace brace = {(uint16_t)a, (uint16_t)b, parent != a && parent != doll->joints[a].parent,
                   vec3_length(vec3_sub(doll->work[a].target, doll->work[b].target))};
    float least = 2.0f * doll->radius;
    if (doll->joints[parent].parent == a) {
        float upper = doll->work[parent].length, lower = doll->work[b].length;
        least =
            sqrtf(float_max(upper * upper + lower * lower - 2.0f * upper * lower * data->fold_cosine, 0.0f));
    }
    brace.distance = brace.at_least ? float_min(brace.distance, least) : brace.distance;
    return brace;
}

// Measures the animation, and returns the bounds of all that the ragdoll can reach in this step.
static Bounds begin_step(Ragdoll *doll) {
    const RigStep *step = doll->step;
    Bounds bounds = BOUNDS_EMPTY;
    float longest = 0.0f;
    for (uint32_t i = 0; i < doll->count; i++) {
        const RagdollJoint *joint = &doll->joints[i];
        RigParticle *ball = &doll->states[i].ball;
        JointWork *work = &doll->work[i];
        *work = (JointWork){.target = frame_apply(step->frames[joint->bone], joint->offset),
                            .start = ball->position};
        work->length = i > 0 ? vec3_length(vec3_sub(work->target, doll->work[joint->parent].target)) : 0.0f;
        longest = float_max(longest, work->length);
        ball->velocity = vec3_sub(ball->velocity, step->jolt);
        bounds = bounds_include(bounds, ball->position);
        bounds = bounds_include(bounds, vec3_add_scaled(ball->position, ball->velocity, step->seconds));
        bounds = doll->muscle > 0.0f || step->weight < 1.0f ? bounds_include(bounds, work->target) : bounds;
        for (uint32_t other = 0; other < i; other++) {
            doll->braces[doll->brace_count++] = brace_between(doll, other, i);
        }
    }
    float fall = vec3_length(step->gravity) * fabsf(doll->def->gravity) * step->seconds * step->seconds;
    return bounds_grow(bounds, longest + fall + doll->radius);
}

static void predict(const Ragdoll *doll) {
    Oscillator spring = {0};
    float drag = -1.0f;
    for (uint32_t i = 0; i < doll->count; i++) {
        RigParticle *ball = &doll->states[i].ball;
        JointWork *work = &doll->work[i];
        Medium medium = rig_medium(doll->step, ball->position, doll->def->gravity * (1.0f - doll->muscle),
                                   doll->def->damping, 1.0f);
        if (medium.drag != drag) {
            drag = medium.drag;
            spring = oscillator_over(doll->omega * doll->omega, 2.0f * doll->omega + drag, doll->seconds);
        }
        // Measured from where it is, since the target may be far off.
        Vec3 pull = vec3_scale(vec3_sub(work->target, ball->position), doll->omega * doll->omega);
        Vec3 travel = {0};
        oscillator_advance(&spring, &travel, &ball->velocity, vec3_add(medium.push, pull));
        work->flight = flight_begin(ball, vec3_add(ball->position, travel));
    }
}

static void relax_braces(const Ragdoll *doll) {
    for (uint32_t i = 0; i < doll->brace_count; i++) {
        const Brace *brace = &doll->braces[i];
        Vec3 *a = &doll->states[brace->a].ball.position, *b = &doll->states[brace->b].ball.position;
        Vec3 span = vec3_sub(*b, *a);
        float squared = vec3_length_squared(span);
        if (squared > 1e-12f && (!brace->at_least || squared < brace->distance * brace->distance)) {
            float share = 0.5f * (1.0f - brace->distance / sqrtf(squared));
            *a = vec3_add_scaled(*a, span, share);
            *b = vec3_add_scaled(*b, span, -share);
        }
    }
}

static uint32_t touch_shapes(const Ragdoll *doll) {
    uint32_t result = 0;
    for (uint32_t i = 1; i < doll->count; i++) {
        result |= bone_guard_hold(&doll->work[i].guard, &doll->states[doll->joints[i].parent].ball.position,
                                  &doll->states[i].ball.position, false, doll->def->friction, doll->seconds);
    }
    for (uint32_t i = 0; i < doll->count; i++) {
        flight_touch(&doll->work[i].flight, &doll->states[i].ball, &doll->shapes, doll->radius,
                     doll->def->friction, doll->seconds);
    }
    return result;
}

static uint32_t run_substep(const Ragdoll *doll, bool first) {
    predict(doll);
    for (uint32_t i = 1; i < doll->count; i++) {
        doll->work[i].guard =
            bone_guard_post(&doll->shapes, &doll->work[doll->joints[i].parent].flight, &doll->work[i].flight,
                            doll->radius, doll->seconds, first ? doll->step->seconds : 0.0f);
    }
    uint32_t result = 0;
    for (int pass = 0; pass < (int)(PASSES * doll->step->effort); pass++) {
        relax_braces(doll);
        result |= doll->shapes.count > 0 ? touch_shapes(doll) : 0;
    }
    for (uint32_t i = 0; i < doll->count; i++) {
        const Flight *flight = &doll->work[i].flight;
        RigParticle *ball = &doll->states[i].ball;
        flight_end(flight, ball, doll->seconds);
        if (flight->touch.depth > 0.0f) {
            ball->velocity = vec3_between(flight->touch.velocity, ball->velocity,
                                          1.0f / (1.0f + CONTACT_DRAG * doll->seconds));
            result = PART_TOUCHING;
        }
    }
    return result;
}

// Returns PART_MOVING or 0. A creep would keep what hangs from the ragdoll from resting, so a lasting one is
// undone. The joints' velocities are only damped, so a real push still builds up and frees them.
static uint32_t settle(const Ragdoll *doll, RagdollState *state, uint32_t result) {
    const RigStep *step = doll->step;
    float furthest = 0.0f;
    for (uint32_t i = 0; i < doll->count; i++) {
        Vec3 travel = vec3_sub(doll->states[i].ball.position, doll->work[i].start);
        furthest = float_max(furthest, vec3_largest(vec3_abs(travel)));
    }
    uint32_t moving = particles_moving(furthest / step->seconds, CREEP_SPEED, result);
    bool creeps = !moving && result & PART_TOUCHING && vec3_within(step->velocity, RIG_STILL_SPEED);
    state->lain = creeps ? state->lain + step->seconds : 0.0f;
    for (uint32_t i = 0; state->lain >= STICK_SECONDS && i < doll->count; i++) {
        RigParticle *ball = &doll->states[i].ball;
        ball->position = doll->work[i].start;
        ball->velocity = vec3_scale(ball->velocity, 1.0f / (1.0f + STICK_HOLD / CREEP_SPEED * step->seconds));
    }
    return moving;
}

// Relaxation leaves the limbs nearly right. What is shown has their exact lengths, from the root outward.
static uint32_t lay_out(const Ragdoll *doll) {
    float weight = doll->step->weight;
    JointWork *root = doll->work;
    root->shown = vec3_between(root->target, doll->states->ball.position, weight);
    uint32_t result = rig_shapes_expel(&doll->shapes, &root->shown, doll->radius).trapped ? PART_TRAPPED : 0;
    for (uint32_t i = 1; i < doll->count; i++) {
        uint32_t parent = doll->joints[i].parent;
        JointWork *work = &doll->work[i];
        Vec3 animated =
            vec3_normalize_or(vec3_sub(work->target, doll->work[parent].target), vec3(0.0f, 1.0f, 0.0f));
        Vec3 span = vec3_sub(doll->states[i].ball.position, doll->states[parent].ball.position);
        Vec3 direction = vec3_normalize_or(span, animated);
        direction = weight < 1.0f ? direction_between(animated, direction, weight) : direction;
        result |= rig_shapes_swing_bone(&doll->shapes, doll->work[parent].shown, work->length, &direction,
                                        doll->radius);
        work->shown = vec3_add_scaled(doll->work[parent].shown, direction, work->length);
    }
    return result;
}

// Turns a bone from `rotation` toward its children as they are shown: exactly for one, and for several by the
// iteration of Mueller and others (2016).
static Quat aim_bone(const Ragdoll *doll, uint32_t index, Quat rotation) {
    const JointWork *own = &doll->work[index];
    Quat animated = doll->step->frames[doll->joints[index].bone].rotation;
    for (int round = 0; round < AIM_ROUNDS; round++) {
        Vec3 torque = {0};
        float stiffness = 1e-12f;
        for (uint32_t i = index + 1; i < doll->count; i++) {
            if (doll->joints[i].parent == index && doll->work[i].length > 0.0f) {
                Vec3 has = quat_rotate(rotation,
                                       quat_unrotate(animated, vec3_sub(doll->work[i].target, own->target)));
                Vec3 wants = vec3_sub(doll->work[i].shown, own->shown);
                if (doll->joints[index].children == 1) {
                    Quat swing = quat_swing(vec3_normalize_or(has, wants), vec3_normalize_or(wants, has));
                    return quat_normalize(quat_mul(swing, rotation));
                }
                torque = vec3_add(torque, vec3_cross(has, wants));
                stiffness += vec3_length_squared(has);
            }
        }
        rotation = quat_normalize(quat_mul(quat_from_turn(vec3_scale(torque, 1.0f / stiffness)), rotation));
    }
    return rotation;
}

// A bone that aims at nothing turns with its parent. The muscle also undoes a twist, which no ball shows.
static void place_bones(const Ragdoll *doll) {
    const RigStep *step = doll->step;
    float untwist = float_max(float_min(0.5f * doll->omega * step->seconds, 1.0f), 1.0f - step->weight);
    for (uint32_t i = 0; i < step->part->bone_count; i++) {
        const RagdollJoint *joint = &doll->joints[i];
        Quat *rotation = &doll->states[i].rotation;
        Quat animated = step->frames[joint->bone].rotation;
        if (joint->children == 0 && i > 0) {
            Quat above = step->frames[doll->joints[joint->parent].bone].rotation;
            *rotation =
                quat_mul(doll->states[joint->parent].rotation, quat_mul(quat_conjugate(above), animated));
            continue;
        }
        if (untwist > 0.0f) {
            *rotation = frame_between((Frame){.rotation = *rotation}, (Frame){.rotation = animated}, untwist)
                            .rotation;
        }
        *rotation = aim_bone(doll, i, *rotation);
    }
    for (uint32_t i = 0; i < step->part->bone_count; i++) {
        rig_bone_place(step, doll->joints[i].bone, (Frame){doll->work[i].shown, doll->states[i].rotation});
    }
}

static uint32_t step_ragdoll(RigStep *step, void *state) {
    const RagdollData *data = step->part->data;
    uint32_t count = data->count, substeps = SUBSTEPS * step->substeps;
    JointWork *work = rig_scratch(step, count * (sizeof(JointWork) + count * sizeof(Brace) / 2));
    float muscle = step->rig->status.muscle;
    float frequency = MUSCLE_FREQUENCY * step->controls->firmness * muscle / float_max(1.0f - muscle, 0.01f);
    Ragdoll doll = {.step = step,
                    .def = &step->part->def->ragdoll,
                    .joints = data->joints,
                    .states = ((RagdollState *)state)->joints,
                    .work = work,
                    .braces = (Brace *)(work + count),
                    .count = count,
                    .radius = step->part->radius,
                    .seconds = step->seconds / (float)substeps,
                    .muscle = muscle,
                    .omega = 2.0f * (float)PI * frequency};
    doll.shapes = rig_shapes_near(step, begin_step(&doll));
    uint32_t result = 0;
    for (uint32_t i = 0; i < substeps; i++) {
        result |= run_substep(&doll, i == 0);
    }
    result |= settle(&doll, state, result);
    result |= lay_out(&doll);
    place_bones(&doll);
    return result;
}

const RigKind ragdoll_kind = {.preset = preset_ragdoll,
                              .build = ragdoll_build,
                              .start = start_ragdoll,
                              .step = step_ragdoll,
                              .kick = kick_ragdoll};
