// Keeping a joint's lists, its bond and its hash in step with its definition and its bodies.
#include "physics/joints/bonds.h"

#include "physics/body/sleep.h"
#include "physics/contact/filter.h"
#include "physics/world/hash.h"

// Past the gap that would turn one of its bodies by the first, in rad, or past the second, in m, a joint
// closes at a steady pace.
#define REACH_ANGLE 0.3f
#define MAX_REACH 1.0f

// Rounding leaves far less than the first of a repeated row. A body's locks repeat rows only as exactly as
// they were lined up with the joint, which takes the second.
#define FREE_REDUNDANCY 1e-12f
#define LOCKED_REDUNDANCY 1e-6f

// The plain ball inverts a matrix in floats. Past this many squared radii of gyration, an arm ruins that.
#define PLAIN_BALL_ARM_SQUARED 200.0f

// A joint that bends moves what lies beyond it, taken to be this many times its size away.
#define BENDING_SIZES 2.0f

// Where a joint leaves the frames free, its give cannot add up to buckling, and it is stiffer than a contact.
// So its force counts for this much: enough to keep a chain of half-metre links within a hundredth of its
// length. On a body smaller than the second, in m, it counts for more.
#define LOOSE_TENDERNESS 0.2f
#define FULL_SIZE 0.4f

// A joint gives in proportion to its load over the mass that it holds, and a few particles may carry a whole
// soft body. So its frequency is this many times higher.
#define CLUSTER_RIGIDITY 8.0f

void joint_thread(PhysdWorld *world, uint32_t joint) {
    const PhysdJointDef *def = joint_def(world, joint);
    JointEdges *edges = joint_edges(world, joint);
    *edges = (JointEdges){.bodies = {def->a.index, def->b.generation != 0 ? def->b.index : NONE},
                          .next = {NONE, NONE},
                          .previous = {NONE, NONE}};
    for (uint32_t end = 0; end < 2 && edges->bodies[end] != NONE; end++) {
        uint32_t *first = &world_body(world, edges->bodies[end])->first_joint;
        if (*first != NONE) {
            joint_edges(world, *first >> 1)->previous[*first & 1u] = 2 * joint + end;
        }
        edges->next[end] = *first;
        *first = 2 * joint + end;
    }
}

void joint_unthread(PhysdWorld *world, uint32_t joint) {
    JointEdges *edges = joint_edges(world, joint);
    for (uint32_t end = 0; end < 2 && edges->bodies[end] != NONE; end++) {
        uint32_t next = edges->next[end];
        uint32_t previous = edges->previous[end];
        if (next != NONE) {
            joint_edges(world, next >> 1)->previous[next & 1u] = previous;
        }
        if (previous != NONE) {
            joint_edges(world, previous >> 1)->next[previous & 1u] = next;
        } else {
            world_body(world, edges->bodies[end])->first_joint = next;
        }
    }
    *edges = (JointEdges){.bodies = {NONE, NONE}};
}

static bool edge_excludes(const PhysdWorld *world, uint32_t edge, uint32_t other) {
    const JointEdges *edges = joint_edges(world, edge >> 1);
    return edges->bodies[1 - (edge & 1u)] == other && edges->excludes;
}

// Walks both lists in step, so that it costs only the shorter.
bool bodies_are_jointed(const PhysdWorld *world, uint32_t a, uint32_t b) {
    uint32_t of_a = world_body(world, a)->first_joint;
    uint32_t of_b = world_body(world, b)->first_joint;
    while (of_a != NONE && of_b != NONE) {
        if (edge_excludes(world, of_a, b) || edge_excludes(world, of_b, a)) {
            return true;
        }
        of_a = joint_edge_next(world, of_a);
        of_b = joint_edge_next(world, of_b);
    }
    return false;
}

static void list_as_stirring(State *state, uint32_t joint) {
    state->stirring_joints.items[joint / 64] |= 1ull << joint % 64;
    state->joints_stirred = true;
}

void joints_stir(PhysdWorld *world, uint32_t body) {
    EACH_JOINT_EDGE(world, body, edge) {
        list_as_stirring(&world->state, edge >> 1);
    }
}

static void derive_end(const PhysdWorld *world, uint32_t joint, int end) {
    const PhysdJointDef *def = joint_def(world, joint);
    Bond *bond = joint_bond(world, joint);
    uint32_t body = joint_edges(world, joint)->bodies[end];
    bond->clustered[end] = def->regions[end].count > 0;
    bond->ends[end].motion = body != NONE ? world_body(world, body)->motion : NONE;
    if (bond->ends[end].motion == NONE) {
        PhysdJointFrame frame = physd_joint_world_frame(world, def, end);
        bond->ends[end].arm = vec3_splat(0.0f);
        bond->ends[end].frame = frame.rotation;
        bond->fixed_anchor = frame.anchor;
        return;
    }
    Point center = bond->clustered[end]
                       ? (Point){0}
                       : point_from(world_motion(world, bond->ends[end].motion)->local_center);
    bond->ends[end].arm = vec3_from(point_sub(end == 0 ? def->anchor_a : def->anchor_b, center));
    bond->ends[end].frame = end == 0 ? def->rotation_a : def->rotation_b;
}

// What depends on the sizes and masses of the ends that forces move. Returns whether it suits the plain ball.
static bool derive_scales(const PhysdWorld *world, Bond *bond, const JointKind *kind) {
    float inverse_mass = 0.0f;
    float inverse_inertia = 0.0f;
    float size = (float)PHYSD_MAX_SIZE;
    bool plain = true;
    bond->reach = MAX_REACH;
    bond->redundancy = FREE_REDUNDANCY;
    for (int end = 0; end < 2; end++) {
        const Motion *motion =
            bond->ends[end].motion != NONE ? world_motion(world, bond->ends[end].motion) : NULL;
        if (motion == NULL || motion->inverse_mass == 0.0f) {
            continue;
        }
        float arm = vec3_length(bond->ends[end].arm);
        float easiest = vec3_largest(motion->inverse_inertia);
        float hardest = vec3_smallest(motion->inverse_inertia);
        float gyration_squared = motion->inverse_mass / hardest;
        float turn_per_metre = arm / (arm * arm + gyration_squared); // for a pull across the arm
        bond->reach = bond->reach * turn_per_metre > REACH_ANGLE ? REACH_ANGLE / turn_per_metre : bond->reach;
        bond->redundancy = motion->locks != 0 ? LOCKED_REDUNDANCY : bond->redundancy;
        size = float_min(size, arm + float_max(motion->outer_radius, sqrtf(gyration_squared)));
        plain &= motion->locks == 0 && arm * arm * easiest <= PLAIN_BALL_ARM_SQUARED * motion->inverse_mass;
        inverse_mass += motion->inverse_mass;
        inverse_inertia += hardest;
    }
    bond->tenderness =
        (kind->frame_lock == FRAME_FREE ? LOOSE_TENDERNESS : 1.0f) * float_max(FULL_SIZE / size, 1.0f);
    bond->leverage = inverse_mass > 0.0f ? BENDING_SIZES * size * (inverse_inertia / inverse_mass) : 0.0f;
    return plain;
}

static bool is_active(const PhysdWorld *world, uint32_t joint) {
    const uint32_t *bodies = joint_edges(world, joint)->bodies;
    bool enabled = true;
    bool dynamic = false;
    for (int end = 0; end < 2 && bodies[end] != NONE; end++) {
        enabled &= world_body(world, bodies[end])->enabled;
        dynamic |= world_body(world, bodies[end])->type == PHYSD_DYNAMIC;
    }
    return enabled && dynamic && !joint_def(world, joint)->broken;
}

// Keeps only the count of turns.
static void forget_load(Bond *bond) {
    JointLoad blank = {0};
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        if (kind_counts_turns(pattern_kind(bond->pattern), axis)) {
            blank.positions[axis] = bond->load.positions[axis];
        }
    }
    bond->load = blank;
}

void bond_derive(PhysdWorld *world, uint32_t joint) {
    const PhysdJointDef *def = joint_def(world, joint);
    Bond *bond = joint_bond(world, joint);
    derive_end(world, joint, 0);
    derive_end(world, joint, 1);
    bool plain = derive_scales(world, bond, &joint_kinds[def->type]);
    uint16_t pattern = joint_pattern(def);
    bool clustered = bond_is_clustered(bond);
    bond->rigidity = clustered ? CLUSTER_RIGIDITY : 1.0f;
    bond->pattern = plain && !clustered && pattern == PHYSD_JOINT_BALL ? PATTERN_PLAIN_BALL : pattern;
    bond->breakable = def->break_force != PHYSD_UNSET || def->break_torque != PHYSD_UNSET;
    bond->active = is_active(world, joint);
    if (!bond->active) {
        forget_load(bond);
    }
    bond->load.reopened = 1.0f;
    list_as_stirring(&world->state, joint);
}

void joint_wake_bodies(PhysdWorld *world, uint32_t joint) {
    const uint32_t *bodies = joint_edges(world, joint)->bodies;
    for (int end = 0; end < 2 && bodies[end] != NONE; end++) {
        if (world_body(world, bodies[end])->type == PHYSD_DYNAMIC) {
            motion_wake(world, world_body(world, bodies[end])->motion);
        }
    }
}

// A teleported joint takes the turns that leave it nearest to where it was.
static void recount_turns(PhysdWorld *world, uint32_t joint) {
    const PhysdJointDef whole = joint_def_whole(world, joint);
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        if (kind_counts_turns(&joint_kinds[whole.type], axis) && !whole.broken) {
            double measured = joint_measure(world, &whole, axis);
            double turns = turns_between(measured, joint_bond(world, joint)->load.positions[axis]);
            joint_set_angle(world, joint, axis, measured + FULL_TURN * turns);
        }
    }
}

void joints_follow_body(PhysdWorld *world, uint32_t body, bool displaced) {
    EACH_JOINT_EDGE(world, body, edge) {
        uint32_t joint = edge >> 1;
        bool was_active = joint_bond(world, joint)->active;
        if (displaced) {
            forget_load(joint_bond(world, joint));
            recount_turns(world, joint);
        }
        bond_derive(world, joint);
        if (was_active || joint_bond(world, joint)->active) {
            uint32_t other = joint_edges(world, joint)->bodies[1 - (edge & 1u)];
            if (other != NONE && world_body(world, other)->type == PHYSD_DYNAMIC) {
                motion_wake(world, world_body(world, other)->motion);
            }
        }
    }
}

uint32_t joints_count_active(const PhysdWorld *world, uint32_t body) {
    uint32_t count = 0;
    EACH_JOINT_EDGE(world, body, edge) {
        count += joint_bond(world, edge >> 1)->active;
    }
    return count;
}

uint64_t hash_numbers(double *numbers, size_t count, uint64_t seed) {
    for (size_t i = 0; i < count; i++) {
        numbers[i] += 0.0; // without the sign of a zero
    }
    return hash_bytes(numbers, count * sizeof *numbers, seed);
}

static uint64_t frame_hash(Point anchor, Quat rotation, uint64_t seed) {
    double numbers[] = {anchor.x, anchor.y, anchor.z, rotation.x, rotation.y, rotation.z, rotation.w};
    return hash_numbers(numbers, sizeof numbers / sizeof *numbers, seed);
}

uint64_t joint_definition_hash(const PhysdJointDef *def) {
    double whole[] = {def->type,         def->length,  def->ratio, def->break_force,
                      def->break_torque, def->collide, def->broken};
    uint64_t hash = hash_numbers(whole, sizeof whole / sizeof *whole, 0);
    for (uint32_t i = 0; i < joint_kinds[def->type].shown.axis_count; i++) {
        const PhysdJointAxis *axis = &def->axes[i];
        const PhysdMotor *motor = &axis->motor;
        double numbers[] = {axis->limited, axis->lower, axis->upper,  axis->stiffness, axis->damping,
                            axis->rest,    motor->mode, motor->speed, motor->target,   motor->max_force};
        hash = hash_numbers(numbers, sizeof numbers / sizeof *numbers, hash);
    }
    hash = def->offset != 0.0f ? hash_bytes(&def->offset, sizeof def->offset, hash) : hash;
    return frame_hash(def->anchor_b, def->rotation_b, frame_hash(def->anchor_a, def->rotation_a, hash));
}

static double laps_of(double angle) {
    return fabs(angle) < -LAP_START ? 0.0 : floor((angle - LAP_START) * (1.0 / FULL_TURN));
}

// The bodies' hashes cover the rest of an angle, so this one changes only once in a turn.
uint64_t joint_hash(const PhysdWorld *world, uint32_t joint) {
    const State *state = &world->state;
    const PhysdJointDef *def = joint_def(world, joint);
    const uint32_t *bodies = joint_edges(world, joint)->bodies;
    uint64_t names[] = {name_hash(names_get(&state->joint_names, joint)),
                        name_hash(names_get(&state->body_names, bodies[0])),
                        bodies[1] != NONE ? name_hash(names_get(&state->body_names, bodies[1])) : 0};
    double laps[PHYSD_MAX_JOINT_AXES] = {0};
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        if (kind_counts_turns(&joint_kinds[def->type], axis)) {
            laps[axis] = laps_of(joint_bond(world, joint)->load.positions[axis]);
        }
    }
    return hash_numbers(laps, PHYSD_MAX_JOINT_AXES,
                        hash_bytes(names, sizeof names, joint_definition_hash(def)));
}

uint64_t joints_hash(const PhysdWorld *world, uint32_t body) {
    uint64_t sum = 0;
    EACH_JOINT_EDGE(world, body, edge) {
        sum += joint_hash(world, edge >> 1);
    }
    return sum;
}

void joint_set_lap(PhysdWorld *world, uint32_t joint, uint32_t axis, double angle) {
    double *position = &joint_bond(world, joint)->load.positions[axis];
    if (laps_of(angle) == laps_of(*position)) {
        *position = angle;
    } else if (fabs(angle) < FULL_TURN * INT32_MAX) { // which NaN, from a body about to be disabled, is not
        world->state.resting_hash -= joint_hash(world, joint);
        *position = angle;
        world->state.resting_hash += joint_hash(world, joint);
    }
}
