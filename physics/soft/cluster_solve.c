// Clusters through a tick. Each is a solver body of its own, which answers an impulse as the region does, so
// any joint can hold it. What the joint does to it is passed on to the particles.
#include "physics/body/inertia.h"
#include "physics/joints/bonds.h"
#include "physics/soft/clusters.h"
#include "physics/soft/fem.h"
#include "physics/soft/fit.h"
#include "physics/soft/tick.h"
#include "physics/soft/topology.h"

#include <stdlib.h>

// Added to each moment as a share of their sum, so that a region with pins in it still has an inertia.
#define LEAST_RESPONSE 1e-4f

// A velocity and a spin, or an impulse and an angular one.
typedef struct Twist {
    Vec3 linear, angular;
} Twist;

#define EACH_CLUSTER(world, cluster)                                  \
    EACH_IN_SPAN(ClusterRun, cluster, (world)->scratch.soft.clusters, \
                 ((Span){0, (world)->scratch.soft.clusters.count}))
#define EACH_MEMBER(world, cluster, member) \
    EACH_IN_SPAN(ClusterMember, member, (world)->scratch.soft.cluster_members, (cluster)->members)

static const SoftRun *cluster_run(const PhysdWorld *world, const ClusterRun *cluster) {
    return &world->scratch.soft.runs.items[cluster->run];
}

// From the region's centre to that of its solver body.
static Vec3 cluster_lever(const PhysdWorld *world, const ClusterRun *cluster) {
    return quat_rotate(world->scratch.solver_bodies.items[cluster->slot].turn, cluster->lever);
}

// Finds how the members stand, and returns how the solver body's centre moves with them.
static Twist cluster_survey(const PhysdWorld *world, ClusterRun *cluster, const Point *velocities) {
    const Particle *particles = run_particles(world, cluster_run(world, cluster));
    BulkSums sums = {0};
    Vec3 mean = {0};
    EACH_MEMBER(world, cluster, member) {
        const Particle *particle = &particles[member->particle];
        Vec3 velocity = velocities != NULL ? vec3_from(velocities[member->particle]) : particle->velocity;
        bulk_add(&sums, particle->position, velocity, particle->mass);
        mean = vec3_add_scaled(mean, velocity, member->pull);
    }
    Bulk bulk = bulk_from(&sums);
    cluster->center = bulk.center;
    cluster->inverse_gyration = bulk.inverse_gyration;
    cluster->member_mass = (float)sums.mass;
    return (Twist){vec3_add(mean, vec3_cross(bulk.spin, cluster_lever(world, cluster))), bulk.spin};
}

// Shares an impulse at the solver body's centre between the members. With `whole`, a stiff body answers it
// through all of its particles. Returns the velocities that this gives, by particle, and in `all` whether
// more than the members' were set.
static const Point *cluster_respond(PhysdWorld *world, const ClusterRun *cluster, Twist impulse, bool whole,
                                    bool *all) {
    const SoftRun *run = cluster_run(world, cluster);
    const Soft *soft = run_soft(world, run);
    const Particle *particles = run_particles(world, run);
    Point *field = array_resize(world, world->scratch.soft.cluster_field, soft->particles.count);
    *all = whole && soft_uses_fem(soft);
    for (uint32_t i = 0; i < soft->particles.count && *all; i++) {
        field[i] = (Point){0};
    }
    Vec3 angular = vec3_add(impulse.angular, vec3_cross(cluster_lever(world, cluster), impulse.linear));
    Vec3 spin = vec3_scale(symmetric_apply(&cluster->inverse_gyration, angular), 1.0f / cluster->member_mass);
    EACH_MEMBER(world, cluster, member) {
        const Particle *particle = &particles[member->particle];
        Vec3 swing = vec3_cross(spin, vec3_sub(particle->position, cluster->center));
        Vec3 share = vec3_add_scaled(vec3_scale(swing, particle->mass), impulse.linear, member->pull);
        field[member->particle] = particle->inverse_mass > 0.0f ? point_from(share) : (Point){0};
    }
    *all = *all && fem_respond(world, run, field);
    if (!*all) {
        EACH_MEMBER(world, cluster, member) {
            field[member->particle] =
                point_scale(field[member->particle], particles[member->particle].inverse_mass);
        }
    }
    return field;
}

static Twist cluster_try(PhysdWorld *world, ClusterRun *cluster, Twist impulse) {
    bool all;
    return cluster_survey(world, cluster, cluster_respond(world, cluster, impulse, true, &all));
}

static Vec3 unit_along(int axis) {
    return vec3(axis == 0, axis == 1, axis == 2);
}

static Symmetric symmetric_from(const Vec3 columns[3], float extra) {
    return (Symmetric){columns[0].x + extra, columns[0].y, columns[0].z,
                       columns[1].y + extra, columns[1].z, columns[2].z + extra};
}

// A solver body is not moved by an angular impulse, so its centre goes where the region's answer to one is
// least: the lever r that minimises the sum of |v + w x r|^2 over three trials. Returns their spins.
static Symmetric cluster_center(PhysdWorld *world, ClusterRun *cluster) {
    Vec3 spins[3];
    Vec3 normal[3] = {0};
    Vec3 right = {0};
    Twist answers[3];
    float trace = 0.0f;
    for (int axis = 0; axis < 3; axis++) {
        answers[axis] = cluster_try(world, cluster, (Twist){.angular = unit_along(axis)});
        spins[axis] = answers[axis].angular;
        trace += vec3_axis(spins[axis], axis);
    }
    for (int trial = 0; trial < 3 && trace > 0.0f; trial++) {
        Vec3 spin = vec3_scale(spins[trial], 1.0f / trace);
        right = vec3_add(right, vec3_cross(spin, vec3_scale(answers[trial].linear, 1.0f / trace)));
        for (int axis = 0; axis < 3; axis++) {
            normal[axis] = vec3_sub(normal[axis], vec3_cross(spin, vec3_cross(spin, unit_along(axis))));
        }
    }
    Symmetric inverse = symmetric_inverse(symmetric_from(normal, LEAST_RESPONSE));
    cluster->lever = symmetric_apply(&inverse, right);
    return symmetric_from(spins, LEAST_RESPONSE * trace);
}

// The solver body gives way at least as much as the region, in every direction, or the joint would overshoot.
// Clusters that share a particle each count for a share of its mass.
static void cluster_weigh(PhysdWorld *world, ClusterRun *cluster, const uint32_t *uses) {
    float sharing = 1.0f;
    EACH_MEMBER(world, cluster, member) {
        sharing = float_max(sharing, (float)uses[member->particle]);
    }
    cluster_survey(world, cluster, NULL);
    Symmetric g = cluster_center(world, cluster);
    float ease = 0.0f;
    for (int axis = 0; axis < 3; axis++) {
        Vec3 row = vec3_abs(cluster_try(world, cluster, (Twist){.linear = unit_along(axis)}).linear);
        ease = float_max(ease, sharing * (row.x + row.y + row.z));
    }
    SolverTraits *traits = &world->scratch.solver_traits.items[cluster->slot];
    traits->inverse_mass = vec3_splat(ease);
    traits->inverse_inertia = (Symmetric){sharing * g.xx, sharing * g.xy, sharing * g.xz,
                                          sharing * g.yy, sharing * g.yz, sharing * g.zz};
    cluster->mass = ease > 0.0f ? 1.0f / ease : 0.0f;
    cluster->inertia = symmetric_inverse(traits->inverse_inertia);
}

static void cluster_list(PhysdWorld *world, const SoftRun *run, const SoftCluster *stored, uint32_t *uses) {
    SoftScratch *scratch = &world->scratch.soft;
    const Soft *soft = run_soft(world, run);
    PhysdParticleList region = cluster_particles(soft, stored);
    float share = 0.0f;
    for (uint32_t i = 0; i < region.count; i++) {
        share += soft->particles.items[region.indices[i]].share;
    }
    uint32_t first = scratch->cluster_members.count;
    Surround surround = surround_start(soft, region);
    for (uint32_t i; surround_next(&surround, &i);) {
        float pull = particle_list_has(region, i) ? soft->particles.items[i].share / share : 0.0f;
        *array_push(world, scratch->cluster_members) = (ClusterMember){i, pull};
        uses[i]++;
    }
    *array_push(world, scratch->clusters) =
        (ClusterRun){.edge = stored->edge,
                     .run = (uint32_t)(run - scratch->runs.items),
                     .slot = world->scratch.solver_bodies.count,
                     .members = {first, scratch->cluster_members.count - first},
                     .pose = cluster_pose(world, run->body, region)};
    *array_push(world, world->scratch.solver_bodies) = (SolverBody){.turn = QUAT_IDENTITY};
    *array_push(world, world->scratch.solver_traits) =
        (SolverTraits){.linear_decay = 1.0f, .angular_decay = 1.0f, .principal_axes = QUAT_IDENTITY};
}

// Moves the pose to the solver body's centre, and measures the joint's arm from there.
static void cluster_place(PhysdWorld *world, ClusterRun *cluster) {
    const PhysdJointDef *def = joint_def(world, cluster->edge >> 1);
    Vec3 anchor = vec3_from(cluster->edge & 1u ? def->anchor_b : def->anchor_a);
    joint_bond(world, cluster->edge >> 1)->ends[cluster->edge & 1u].arm =
        vec3_sub(anchor, quat_unrotate(cluster->pose.rotation, cluster->lever));
    cluster->pose.position = point_offset(cluster->pose.position, cluster->lever);
}

static void run_clusters_load(PhysdWorld *world, const SoftRun *run) {
    SoftScratch *scratch = &world->scratch.soft;
    const Soft *soft = run_soft(world, run);
    uint32_t first = scratch->clusters.count;
    uint32_t *uses = indices_fill(world, &scratch->items, soft->particles.count, 0);
    for (uint32_t i = 0; i < soft->clusters.count; i++) {
        if (joint_bond(world, soft->clusters.items[i].edge >> 1)->active) {
            cluster_list(world, run, &soft->clusters.items[i], uses);
        }
    }
    for (uint32_t i = first; i < scratch->clusters.count; i++) {
        cluster_weigh(world, &scratch->clusters.items[i], uses);
        cluster_place(world, &scratch->clusters.items[i]);
    }
}

static const ClusterRun *cluster_find(const PhysdWorld *world, uint32_t edge) {
    const SoftScratch *scratch = &world->scratch.soft;
    return bsearch(&edge, scratch->clusters.items, scratch->clusters.count, sizeof(ClusterRun),
                   compare_indices);
}

Pose cluster_placement(const PhysdWorld *world, uint32_t edge) {
    return cluster_find(world, edge)->pose;
}

void clusters_load(PhysdWorld *world) {
    SoftScratch *scratch = &world->scratch.soft;
    scratch->clusters.count = scratch->cluster_members.count = 0;
    EACH_RUN(world, run) {
        if (run_soft(world, run)->clusters.count > 0) {
            run_clusters_load(world, run);
        }
    }
    array_sort(scratch->clusters, compare_indices);
    for (uint32_t i = 0; i < world->scratch.joint_plans.count && scratch->clusters.count > 0; i++) {
        LanePlan *plan = &world->scratch.joint_plans.items[i];
        for (uint32_t place = 0; place < 2 * plan->count; place++) {
            uint32_t lane = place / 2, end = place % 2;
            const ClusterRun *cluster = cluster_find(world, 2 * plan->indices[lane] + end);
            if (cluster != NULL) {
                plan->reads[end][lane] = plan->writes[end][lane] = cluster->slot;
            }
        }
    }
    clusters_publish(world);
}

void clusters_publish(PhysdWorld *world) {
    EACH_CLUSTER(world, cluster) {
        Twist motion = cluster_survey(world, cluster, NULL);
        SolverBody *body = &world->scratch.solver_bodies.items[cluster->slot];
        body->velocity = cluster->velocity = motion.linear;
        body->angular_velocity = cluster->spin = motion.angular;
    }
}

static void cluster_pass_on(PhysdWorld *world, ClusterRun *cluster, bool whole) {
    const SolverBody *body = &world->scratch.solver_bodies.items[cluster->slot];
    // The joint has turned the inertia along with the body.
    Vec3 spin = quat_unrotate(body->turn, vec3_sub(body->angular_velocity, cluster->spin));
    Twist impulse = {vec3_scale(vec3_sub(body->velocity, cluster->velocity), cluster->mass),
                     quat_rotate(body->turn, symmetric_apply(&cluster->inertia, spin))};
    cluster->velocity = body->velocity;
    cluster->spin = body->angular_velocity;
    bool all;
    const Point *field = cluster_respond(world, cluster, impulse, whole, &all);
    Particle *particles = run_particles(world, cluster_run(world, cluster));
    uint32_t count =
        all ? run_soft(world, cluster_run(world, cluster))->particles.count : cluster->members.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at =
            all ? i : world->scratch.soft.cluster_members.items[cluster->members.first + i].particle;
        particles[at].velocity = vec3_from(point_offset(field[at], particles[at].velocity));
    }
}

void clusters_absorb(PhysdWorld *world) {
    EACH_CLUSTER(world, cluster) {
        cluster_pass_on(world, cluster, false);
    }
}

void clusters_answer(PhysdWorld *world, float moved_seconds) {
    EACH_CLUSTER(world, cluster) {
        cluster_pass_on(world, cluster, true);
    }
    // A solver body has just moved as its joint expected. It is put where its particles are about to go.
    EACH_CLUSTER(world, cluster) {
        Twist motion = cluster_survey(world, cluster, NULL);
        SolverBody *body = &world->scratch.solver_bodies.items[cluster->slot];
        Vec3 half_turn = vec3_scale(vec3_sub(motion.angular, cluster->spin), 0.5f * moved_seconds);
        body->shift = vec3_add_scaled(body->shift, vec3_sub(motion.linear, cluster->velocity), moved_seconds);
        body->turn =
            quat_normalize(quat_mul((Quat){half_turn.x, half_turn.y, half_turn.z, 1.0f}, body->turn));
        body->velocity = cluster->velocity = motion.linear;
        body->angular_velocity = cluster->spin = motion.angular;
    }
}

void clusters_press(PhysdWorld *world, const Substeps *substeps) {
    if (world->scratch.soft.clusters.count > 0) {
        clusters_publish(world);
        ISA_CHOOSE(joints_pass, world->runtime.isa)(world, substeps, JOINTS_PRESS);
        clusters_answer(world, 0.0f);
    }
}
