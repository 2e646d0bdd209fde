// A mimic joint is one row over up to four bodies, which no lane can hold, so they are solved one at a time.
#include "physics/joints/mimics.h"

#include "physics/body/inertia.h"
#include "physics/joints/bonds.h"

// A larger error, in m or rad, is corrected at a steady pace.
#define MIMIC_REACH 0.1f

// Where one side yields many times as easily as the other, it is as soft as a joint under that mass ratio. So
// each time counts as this load, in m/s^2, toward its island's substeps.
#define IMBALANCE_LOAD 100.0f
#define MAX_IMBALANCE 1e4f

// The hinge or prismatic joint that carries a body: the first that has it as `a`. Or NONE.
static uint32_t carrier_of(const PhysdWorld *world, uint32_t body) {
    uint32_t first = NONE;
    EACH_JOINT_EDGE(world, body, edge) {
        uint32_t joint = edge >> 1;
        PhysdJointType type = joint_def(world, joint)->type;
        if ((edge & 1u) == 0 && (type == PHYSD_JOINT_HINGE || type == PHYSD_JOINT_PRISMATIC) &&
            joint_bond(world, joint)->active && !bond_is_clustered(joint_bond(world, joint)) &&
            joint < first) {
            first = joint;
        }
    }
    return first;
}

static bool find_carriers(const PhysdWorld *world, const PhysdJointDef *def, uint32_t carriers[2]) {
    carriers[0] = carrier_of(world, def->a.index);
    carriers[1] = carrier_of(world, def->b.index);
    return carriers[0] != NONE && carriers[1] != NONE;
}

static double position_of(const PhysdWorld *world, uint32_t joint) {
    return physd_joint_state(world, physd_joint_from(world, joint)).axes[0].position;
}

double mimic_error(const PhysdWorld *world, const PhysdJointDef *def) {
    uint32_t carriers[2];
    if (!find_carriers(world, def, carriers)) {
        return 0.0;
    }
    double wanted = def->ratio * position_of(world, carriers[1]) + def->offset;
    return position_of(world, carriers[0]) - wanted;
}

// The two terms whose sum is `weight` times a carrier's speed.
static void plan_terms(PhysdWorld *world, uint32_t joint, float weight, MimicTerm terms[2]) {
    const PhysdJointDef *def = joint_def(world, joint);
    const Bond *bond = joint_bond(world, joint);
    Link link = {.index = joint};
    for (int end = 0; end < 2; end++) {
        uint32_t motion = bond->ends[end].motion;
        link.ends[end] = motion != NONE ? world_motion(world, motion)->awake : NONE;
    }
    LanePlan plan = {.count = 0};
    plan_place_link(world, &plan, &link, LINK_JOINT);
    Point anchor = physd_joint_world_frame(world, def, 0).anchor;
    Vec3 axis = quat_rotate(physd_joint_world_frame(world, def, 1).rotation, vec3(0.0f, 0.0f, weight));
    for (int end = 0; end < 2; end++) {
        Vec3 along = end == 0 ? axis : vec3_negate(axis);
        terms[end] = (MimicTerm){.slot = plan.reads[end][0], .moves = plan.writes[end][0] != DISCARD_SLOT};
        if (def->type == PHYSD_JOINT_HINGE) {
            terms[end].first_angular = along;
        } else if (link.ends[end] != NONE) {
            Point center = world_body_center(world, joint_edges(world, joint)->bodies[end]);
            terms[end].first_linear = along;
            terms[end].first_angular = vec3_cross(vec3_from(point_sub(anchor, center)), along);
        }
    }
}

void mimic_plan(PhysdWorld *world, const Link *link) {
    const PhysdJointDef *def = joint_def(world, link->index);
    const Member *members = world->scratch.members.items;
    uint32_t carriers[2];
    // Only then are all the bodies that it moves in one island.
    bool joined = link_end_is_dynamic(members, link, 0) && link_end_is_dynamic(members, link, 1);
    if (!joined || !find_carriers(world, def, carriers)) {
        joint_bond(world, link->index)->load = (JointLoad){.hertz = 1.0f};
        return;
    }
    Mimic mimic = {.joint = link->index, .error = (float)mimic_error(world, def)};
    plan_terms(world, carriers[0], 1.0f, &mimic.terms[0]);
    plan_terms(world, carriers[1], -def->ratio, &mimic.terms[2]);
    *array_push(world, world->scratch.mimics) = mimic;
}

// The speed that a unit impulse gives. Terms may share a body, such as the palm of two fingers.
static float response_of(const MimicTerm *terms, int count) {
    float response = 0.0f;
    for (const MimicTerm *a = terms; a < terms + count; a++) {
        for (const MimicTerm *b = terms; b < terms + count; b++) {
            response +=
                a->slot == b->slot ? vec3_dot(a->linear, b->push) + vec3_dot(a->angular, b->spin) : 0.0f;
        }
    }
    return response;
}

// Turns the row with the carriers' parents, and finds its mass.
static void mimic_follow(const Scratch *scratch, Mimic *mimic) {
    for (int i = 0; i < MIMIC_TERMS; i++) {
        MimicTerm *term = &mimic->terms[i];
        Quat parent_turn = scratch->solver_bodies.items[mimic->terms[i | 1].slot].turn;
        term->linear = quat_rotate(parent_turn, term->first_linear);
        term->angular = quat_rotate(parent_turn, term->first_angular);
        if (term->moves) {
            const SolverTraits *traits = &scratch->solver_traits.items[term->slot];
            const Symmetric *inverse = &traits->inverse_inertia;
            bool locked = inverse->xx == 0.0f || inverse->yy == 0.0f || inverse->zz == 0.0f;
            Quat turn = locked ? QUAT_IDENTITY : scratch->solver_bodies.items[term->slot].turn;
            term->push = vec3_mul(traits->inverse_mass, term->linear);
            term->spin = quat_rotate(turn, symmetric_apply(inverse, quat_unrotate(turn, term->angular)));
        }
    }
    float response = response_of(mimic->terms, MIMIC_TERMS);
    mimic->mass = response > 1.0f / UNBOUNDED ? 1.0f / response : 0.0f;
}

static float mimic_speed(const Scratch *scratch, const Mimic *mimic) {
    float speed = 0.0f;
    for (const MimicTerm *term = mimic->terms; term < mimic->terms + MIMIC_TERMS; term++) {
        const SolverBody *body = &scratch->solver_bodies.items[term->slot];
        speed += vec3_dot(term->linear, body->velocity) + vec3_dot(term->angular, body->angular_velocity);
    }
    return speed;
}

static void mimic_apply(const Scratch *scratch, const Mimic *mimic, float impulse) {
    for (const MimicTerm *term = mimic->terms; term < mimic->terms + MIMIC_TERMS; term++) {
        SolverBody *body = &scratch->solver_bodies.items[term->slot];
        if (term->moves) {
            body->velocity = vec3_add_scaled(body->velocity, term->push, impulse);
            body->angular_velocity = vec3_add_scaled(body->angular_velocity, term->spin, impulse);
        }
    }
}

static void mimic_solve(const Scratch *scratch, Mimic *mimic, Softness softness) {
    float bias = softness.bias_rate * float_clamp(mimic->error, -MIMIC_REACH, MIMIC_REACH);
    float lacking = -(mimic_speed(scratch, mimic) + bias);
    float gained = mimic->mass * softness.mass_scale * lacking - mimic->impulse * softness.impulse_scale;
    mimic->impulse += gained;
    mimic_apply(scratch, mimic, gained);
}

static void mimic_store(const Mimic *mimic, const Substeps *substeps, JointLoad *load) {
    const MimicTerm *follower = &mimic->terms[0];
    float effort = mimic->impulse * substeps->per_second;
    float mean = mimic->total * substeps->per_second / (float)substeps->count;
    *load = (JointLoad){.hertz = substeps->per_second / JOINT_PERIOD};
    // A body that has left the accepted range must not bring that back when it is enabled again.
    if (fabsf(effort) < UNBOUNDED && fabsf(mean) < UNBOUNDED) {
        float follows = response_of(&mimic->terms[0], 2), leads = response_of(&mimic->terms[2], 2);
        bool both = follows > 0.0f && leads > 0.0f;
        load->positions[0] =
            both ? float_min(float_max(follows / leads, leads / follows), MAX_IMBALANCE) : 0.0f;
        load->efforts[0][EFFORT_MOTOR] = effort;
        load->force = vec3_scale(follower->first_linear, mean);
        load->torque =
            vec3_scale(follower->first_angular, vec3_is_zero(follower->first_linear) ? mean : 0.0f);
    }
}

float mimic_foreseen_load(const JointLoad *load) {
    return IMBALANCE_LOAD * (float)(load->positions[0] - 1.0);
}

void mimics_pass(PhysdWorld *world, const Substeps *substeps, JointPass pass) {
    const Scratch *scratch = &world->scratch;
    for (uint32_t i = 0; i < scratch->mimics.count; i++) {
        Mimic *mimic = &scratch->mimics.items[i];
        JointLoad *load = &joint_bond(world, mimic->joint)->load;
        switch (pass) {
        case JOINTS_PREPARE:
            mimic->impulse = load->efforts[0][EFFORT_MOTOR] * substeps->seconds;
            mimic_follow(scratch, mimic);
            break;
        case JOINTS_WARM_START:
            mimic_apply(scratch, mimic, mimic->impulse);
            break;
        case JOINTS_PRESS:
            mimic_solve(
                scratch, mimic,
                softness_of(substeps->per_second / JOINT_PERIOD, JOINT_DAMPING_RATIO, substeps->seconds));
            break;
        case JOINTS_RELAX:
            mimic->error += mimic_speed(scratch, mimic) * substeps->seconds;
            mimic_follow(scratch, mimic);
            mimic_solve(scratch, mimic, (Softness){.mass_scale = 1.0f});
            mimic->total += mimic->impulse;
            break;
        case JOINTS_STORE:
            mimic_store(mimic, substeps, load);
            break;
        }
    }
}
