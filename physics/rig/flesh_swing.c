// The two layers of flesh's own motion, both exact damped springs: the lump, and each node on top of it.
#include "physics/math/oscillator.h"
#include "physics/rig/flesh.h"

#define EARTH_GRAVITY 9.81f // m/s^2

// So that no cage folds over: the most that the lump moves, over the half width along each axis, and that any
// node swings, over the cage's size.
#define MOST_LUMP_TRAVEL 0.35f
#define MOST_NODE_TRAVEL 0.8f
#define LUMP_OF_TRAVEL 0.5f // the free end goes about twice as far as the centre
#define LAG_OF_TRAVEL 0.35f

#define TURN_DRAG 4.0f       // 1/s: the push behind a turn, for each m/s that it carries the centre round
#define PRESSED_DAMPING 0.5f // added to the lump's ratio while something holds it aside
#define LAG_OF_LUMP 0.3f     // of the lump's own acceleration, that the free end is left behind by
#define LINK_RATE 30.0f      // 1/s: how fast fully linked nodes take up their neighbours' velocity
#define COUPLE_RATE 60.0f    // and a fully coupled pair each other's motion
#define LAG_BANDS 4          // of nodes that share a spring; those at the base are half again as quick

#define STEP_LENGTH 0.7f  // m
#define MOST_CADENCE 3.0f // steps a second; faster, the steps lengthen
#define FULL_WALK 1.0f    // m/s: slower, it bounces less
#define FASTEST_RUN 10.0f // m/s: by half again as much it is being carried, and does not bounce
#define BOB_RATE 2.0f     // 1/s: how fast it notices that the animation bobs it

// What a step does to a lobe from outside, in its bone's frame.
typedef struct Drive {
    Vec3 jolt, twist; // the changes in the animated centre's velocity and spin
    Vec3 push;        // on the lump, m/s^2
    Vec3 sag;         // of the free end, m
    float drag;       // of a liquid, 1/s
} Drive;

// The acceleration of a walk that the animation does not show. `jolt` is the animation's own.
static Vec3 walk_acceleration(const LobeWork *work, Vec3 jolt) {
    const RigStep *step = work->step;
    LobeState *state = work->state;
    Vec3 up = vec3_normalize_or(vec3_negate(step->gravity), vec3(0.0f, 1.0f, 0.0f));
    Vec3 across = vec3_cross(up, step->velocity);
    float speed = vec3_length(across);
    float cadence = float_min(speed / STEP_LENGTH, MOST_CADENCE);
    float omega = 2.0f * (float)PI * cadence;
    float shaking = fabsf(vec3_dot(jolt, up)) / step->seconds;
    state->bob += (shaking - state->bob) * float_min(BOB_RATE * step->seconds, 1.0f);
    state->phase += 0.5f * cadence * step->seconds;
    state->phase -= floorf(state->phase);
    float gain = smooth_step(0.0f, FULL_WALK, speed) - smooth_step(FASTEST_RUN, 1.5f * FASTEST_RUN, speed);
    if (gain <= 0.0f) {
        return vec3_splat(0.0f);
    }
    // It rises on each step, and sways once in two. A sine's mean size is about half its height.
    float rise = float_max(work->def->step_rise * omega * omega - 2.0f * state->bob, 0.0f);
    float sway = work->def->step_sway * 0.25f * omega * omega / speed;
    Vec3 bounce = vec3_scale(up, rise * (float)physd_sin(4.0 * PI * state->phase));
    return vec3_scale(vec3_add_scaled(bounce, across, sway * (float)physd_sin(2.0 * PI * state->phase)),
                      gain);
}

static Drive lobe_drive(const LobeWork *work) {
    const RigStep *step = work->step;
    const PhysdFlesh *def = work->def;
    LobeState *state = work->state;
    Quat axes = work->space.rotation;
    Vec3 travel = vec3_sub(work->space.position, frame_apply(state->frame, work->lobe->center));
    Vec3 velocity = vec3_scale(travel, 1.0f / step->seconds);
    Vec3 spin =
        vec3_scale(quat_to_turn(quat_mul(axes, quat_conjugate(state->frame.rotation))), 1.0f / step->seconds);
    Vec3 jolt = vec3_add(vec3_sub(velocity, state->velocity), step->jolt);
    jolt = vec3_add_scaled(jolt, walk_acceleration(work, jolt), step->seconds);

    Medium medium = rig_medium(step, work->space.position, EARTH_GRAVITY, 0.0f, 1.0f);
    float sag = def->node_gravity * (0.5f + def->meat) * def->softness * step->controls->softness;
    Drive drive = {
        .jolt = quat_unrotate(axes, vec3_scale(jolt, def->lump_inertia)),
        .twist = quat_unrotate(axes, vec3_scale(vec3_sub(spin, state->spin), def->lump_inertia * def->turn)),
        .push = vec3_scale(vec3_cross(work->lobe->arm, quat_unrotate(axes, spin)), def->turn * TURN_DRAG),
        .sag = quat_unrotate(axes, vec3_scale(medium.push, sag / EARTH_GRAVITY)),
        .drag = medium.drag};
    state->frame = step->frames[work->lobe->bone];
    state->velocity = velocity;
    state->spin = spin;
    return drive;
}

// The furthest that swinging takes a node, m.
static float lobe_travel(const LobeWork *work) {
    const PhysdRigControls *controls = work->step->controls;
    const PhysdFlesh *def = work->def;
    float share = float_min(def->reach * sqrtf(def->softness * controls->softness), 1.0f);
    float travel = float_min(def->limit * share, MOST_NODE_TRAVEL * work->lobe->size);
    return float_max(travel * (controls->dressed ? def->dressed_limit : 1.0f), 1e-9f);
}

// Holds an offset within an ellipsoid, and takes away the velocity that leads out of it.
static inline void spring_confine(Vec3 *offset, Vec3 *velocity, Vec3 per_limit) {
    Vec3 shares = vec3_mul(*offset, per_limit);
    float squared = vec3_length_squared(shares);
    if (squared > 1.0f) {
        Vec3 normal = vec3_normalize_or(vec3_mul(shares, per_limit), vec3_splat(0.0f));
        *offset = vec3_scale(*offset, 1.0f / sqrtf(squared));
        *velocity = vec3_add_scaled(*velocity, normal, -float_max(vec3_dot(*velocity, normal), 0.0f));
    }
}

// Returns how its spring changed its velocity.
static Vec3 lump_advance(const LobeWork *work, const Drive *drive, float travel) {
    const PhysdFlesh *def = work->def;
    LobeState *state = work->state;
    Vec3 per_limit = vec3_inverse(
        vec3_min(vec3_scale(work->lobe->half, MOST_LUMP_TRAVEL), vec3_splat(LUMP_OF_TRAVEL * travel)));
    float omega = 2.0f * (float)PI * work->frequency;
    float stiffness =
        omega * omega * (1.0f + def->lump_stiffen * vec3_length_squared(vec3_mul(state->lump, per_limit)));
    float ratio =
        def->lump_damping * flesh_deadness(def) + (vec3_is_zero(state->shove) ? 0.0f : PRESSED_DAMPING);
    Vec3 start = vec3_add_scaled(state->lump_velocity, drive->jolt, -def->lump_share);
    Vec3 offsets[2], velocities[2];
    for (int side = 0; side < 2; side++) {
        float k = side == 0 ? stiffness : stiffness * def->lump_side;
        Oscillator spring = oscillator_over(k, 2.0f * ratio * sqrtf(k) + drive->drag, work->step->seconds);
        offsets[side] = state->lump;
        velocities[side] = start;
        oscillator_advance(&spring, &offsets[side], &velocities[side],
                           vec3_add_scaled(drive->push, state->shove, k));
    }
    Vec3 sideways = work->lobe->sideways;
    state->lump = vec3_add(offsets[0], vec3_mul(sideways, vec3_sub(offsets[1], offsets[0])));
    state->lump_velocity =
        vec3_add(velocities[0], vec3_mul(sideways, vec3_sub(velocities[1], velocities[0])));
    spring_confine(&state->lump, &state->lump_velocity, per_limit);
    return vec3_sub(state->lump_velocity, start);
}

static void nodes_advance(const LobeWork *work, const Drive *drive, Vec3 lump_jolt, float travel) {
    const PhysdFlesh *def = work->def;
    NodeState *nodes = work->state->nodes;
    float seconds = work->step->seconds;
    Oscillator springs[LAG_BANDS];
    float stiffnesses[LAG_BANDS];
    for (int band = 0; band < LAG_BANDS; band++) {
        float omega =
            2.0f * (float)PI * lobe_node_frequency(work) * (1.5f - 0.5f * (float)band / (LAG_BANDS - 1));
        float rate = 2.0f * def->node_damping * flesh_deadness(def) * omega + drive->drag;
        stiffnesses[band] = omega * omega;
        springs[band] = oscillator_over(omega * omega, rate, seconds);
    }
    Vec3 velocities[SHELL_NODES];
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        velocities[i] = nodes[i].lag_velocity;
    }
    Vec3 jolt = vec3_add_scaled(vec3_scale(drive->jolt, 1.0f - def->lump_share), lump_jolt, LAG_OF_LUMP);
    Vec3 per_limit = vec3_splat(1.0f / (LAG_OF_TRAVEL * travel));
    float link = float_min(def->node_link * LINK_RATE * seconds, 1.0f);
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        const CageNode *node = &work->lobe->nodes[i];
        Vec3 around = {0};
        for (int j = 0; j < NODE_NEIGHBOURS; j++) {
            around = vec3_add(around, velocities[work->flesh->sphere.neighbours[i][j]]);
        }
        float looseness = node->depth * node->depth;
        Vec3 velocity = vec3_between(velocities[i], vec3_scale(around, 1.0f / NODE_NEIGHBOURS), link);
        velocity =
            vec3_add_scaled(velocity, vec3_add(jolt, vec3_cross(drive->twist, node->rest)), -looseness);
        int band = (int)(node->depth * (LAG_BANDS - 0.01f));
        oscillator_advance(&springs[band], &nodes[i].lag, &velocity,
                           vec3_scale(drive->sag, looseness * stiffnesses[band]));
        spring_confine(&nodes[i].lag, &velocity, per_limit);
        nodes[i].lag_velocity = velocity;
    }
}

// The lump's offset shows as a turn about the pivot, a slide, and a stretch along the arm that keeps volume.
static void nodes_place(LobeWork *work, float travel) {
    const Lobe *lobe = work->lobe;
    const LobeState *state = work->state;
    float length = vec3_length(lobe->arm), rigid = work->def->rigid;
    Vec3 along = vec3_scale(lobe->arm, 1.0f / length);
    float outward = vec3_dot(state->lump, along);
    Vec3 slide = vec3_scale(vec3_add_scaled(state->lump, along, -outward), 1.0f - rigid);
    Quat turn = quat_from_turn(vec3_scale(vec3_cross(along, state->lump), rigid / length));
    float stretch = float_clamp(1.0f + outward / length, 0.5f, 2.0f);
    float girth = 1.0f / sqrtf(stretch);

    // turn (girth I + (stretch - girth) a a^T) - I
    Vec3 columns[3];
    for (int axis = 0; axis < 3; axis++) {
        Vec3 unit = vec3(axis == 0, axis == 1, axis == 2);
        Vec3 stretched =
            vec3_add_scaled(vec3_scale(unit, girth), along, (stretch - girth) * vec3_axis(along, axis));
        columns[axis] = vec3_sub(quat_rotate(turn, stretched), unit);
    }
    Mat3 change = {columns[0], columns[1], columns[2]};
    Vec3 central = vec3_add(slide, mat3_apply(change, lobe->arm));
    for (uint32_t i = 0; i < CAGE_NODES; i++) {
        const CageNode *node = &lobe->nodes[i];
        Vec3 swing = vec3_add(vec3_add(central, mat3_apply(change, node->rest)), state->nodes[i].lag);
        float squared = vec3_length_squared(swing);
        float share = squared > travel * travel ? travel / sqrtf(squared) : 1.0f;
        work->places[i] = vec3_add_scaled(node->rest, swing, share * node->freedom);
    }
}

void lobe_swing(LobeWork *work) {
    const RigStep *step = work->step;
    Drive drive = lobe_drive(work);
    float travel = lobe_travel(work);
    Vec3 lump_jolt = lump_advance(work, &drive, travel);
    bool distant = step->layers == 0 && step->part->def->collides_with != 0;
    if (!distant) {
        nodes_advance(work, &drive, lump_jolt, travel);
    }
    nodes_place(work, travel);
}

void lobes_couple(LobeWork *work, const LobeWork *partner) {
    LobeState *a = work->state, *b = partner->state;
    Quat to_own = quat_mul(quat_conjugate(work->space.rotation), partner->space.rotation);
    float share = 0.5f * float_min(work->def->dressed_couple * COUPLE_RATE * work->step->seconds, 1.0f);
    Vec3 change = vec3_scale(vec3_sub(quat_rotate(to_own, b->lump_velocity), a->lump_velocity), share);
    a->lump_velocity = vec3_add(a->lump_velocity, change);
    b->lump_velocity = vec3_sub(b->lump_velocity, quat_unrotate(to_own, change));
}
