// Keeping clusters, and finding their frames.
#include "physics/soft/clusters.h"

#include "physics/base/error.h"
#include "physics/body/inertia.h"
#include "physics/joints/joints.h"
#include "physics/soft/fit.h"

#include <stdlib.h>
#include <string.h>

// Particles are in a line if they spread across it by less than this share of the spacing. Those within the
// second number of spacings are then near them.
#define LINE_SPACINGS 0.1
#define NEAR_SPACINGS 1.6f

// A fit starts from the body's own rotation, and a region may have turned far from that.
#define FIT_ROUNDS 4

bool particle_list_has(PhysdParticleList list, uint32_t particle) {
    return list.count > 0 &&
           bsearch(&particle, list.indices, list.count, sizeof particle, compare_indices) != NULL;
}

static Vec3 center_of(const Soft *soft, PhysdParticleList region, size_t member) {
    Point sum = {0};
    double share = 0.0;
    for (uint32_t i = 0; i < region.count; i++) {
        const SoftParticle *particle = &soft->particles.items[region.indices[i]];
        Vec3 value;
        memcpy(&value, (const char *)particle + member, sizeof value);
        sum = point_add_scaled(sum, point_from(value), particle->share);
        share += particle->share;
    }
    return vec3_from(point_scale(sum, 1.0 / share));
}

#define CENTER_OF(soft, region, member) center_of(soft, region, offsetof(SoftParticle, member))

static Point rest_from(const Soft *soft, uint32_t particle, uint32_t origin) {
    return point_from(vec3_sub(soft->particles.items[particle].rest, soft->particles.items[origin].rest));
}

Surround surround_start(const Soft *soft, PhysdParticleList region) {
    Bounds bounds = BOUNDS_EMPTY;
    Point line = {0};
    for (uint32_t i = 0; i < region.count; i++) {
        Point span = rest_from(soft, region.indices[i], region.indices[0]);
        line = point_dot(span, span) > point_dot(line, line) ? span : line;
        bounds = bounds_include(bounds, soft->particles.items[region.indices[i]].rest);
    }
    double allowed = LINE_SPACINGS * soft->facts.spacing * point_length(line);
    bool in_line = true;
    for (uint32_t i = 0; i < region.count && in_line; i++) {
        in_line =
            point_length(point_cross(rest_from(soft, region.indices[i], region.indices[0]), line)) <= allowed;
    }
    return (Surround){soft, region, in_line, bounds_grow(bounds, NEAR_SPACINGS * soft->facts.spacing), 0};
}

bool surround_next(Surround *surround, uint32_t *particle) {
    if (!surround->widened) {
        bool more = surround->next < surround->region.count;
        *particle = more ? surround->region.indices[surround->next++] : NONE;
        return more;
    }
    while (surround->next < surround->soft->particles.count) {
        *particle = surround->next++;
        Vec3 rest = surround->soft->particles.items[*particle].rest;
        if (bounds_contain(surround->near, (Bounds){rest, rest})) {
            return true;
        }
    }
    return false;
}

// The mean position of a surround's particles, by mass.
static Vec3 surround_center(Surround surround) {
    Point sum = {0};
    double share = 0.0;
    for (uint32_t i; surround_next(&surround, &i);) {
        const SoftParticle *particle = &surround.soft->particles.items[i];
        sum = point_add_scaled(sum, point_from(particle->position), particle->share);
        share += particle->share;
    }
    return vec3_from(point_scale(sum, 1.0 / share));
}

Pose cluster_pose(const PhysdWorld *world, uint32_t body, PhysdParticleList region) {
    const Soft *soft = world_soft(world, body);
    Pose pose = *world_body_pose(world, body);
    Surround surround = surround_start(soft, region);
    Vec3 center = surround_center(surround);
    Vec3 rest_center = CENTER_OF(soft, region, rest);
    Point covariance[3] = {0};
    for (uint32_t i; surround_next(&surround, &i);) {
        const SoftParticle *particle = &soft->particles.items[i];
        covariance_add(
            covariance,
            point_scale(point_from(vec3_sub(particle->position, center)), particle->share / soft->share),
            vec3_sub(particle->rest, rest_center));
    }
    for (int round = 0; round < FIT_ROUNDS; round++) {
        pose.rotation = covariance_rotation(covariance, pose.rotation);
    }
    pose.position = point_offset(pose.position, CENTER_OF(soft, region, position));
    return pose;
}

Point cluster_velocity(const PhysdWorld *world, uint32_t body, PhysdParticleList region, Point *spin) {
    const Soft *soft = world_soft(world, body);
    Surround surround = surround_start(soft, region);
    BulkSums sums = {0};
    for (uint32_t i; surround_next(&surround, &i);) {
        const SoftParticle *particle = &soft->particles.items[i];
        bulk_add(&sums, particle->position, particle->velocity, particle->share);
    }
    *spin = point_from(bulk_from(&sums).spin);
    return point_from(CENTER_OF(soft, region, velocity));
}

bool cluster_check(const PhysdWorld *world, PhysdBodyId body, PhysdParticleList region, const char *field,
                   PhysdError *error) {
    if (region.count == 0) {
        return true;
    }
    if (body.generation == 0 || world_soft(world, body.index) == NULL) {
        return error_set(error, PHYSD_INVALID, field, "needs a soft body at that end of the joint");
    }
    return soft_check_particles(world_soft(world, body.index), region, field, error) &&
           world_check_room(world, region.count * (sizeof(uint32_t) + sizeof(ClusterMember)), error);
}

// The place of the first cluster whose edge is at least this.
static uint32_t cluster_from(const Soft *soft, uint32_t edge) {
    uint32_t low = 0;
    for (uint32_t high = soft->clusters.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        bool before = soft->clusters.items[middle].edge < edge;
        low = before ? middle + 1 : low;
        high = before ? high : middle;
    }
    return low;
}

PhysdParticleList cluster_region(const PhysdWorld *world, uint32_t body, uint32_t edge) {
    const Soft *soft = world_soft(world, body);
    return cluster_particles(soft, &soft->clusters.items[cluster_from(soft, edge)]);
}

static void cluster_remove(PhysdWorld *world, uint32_t body, uint32_t edge) {
    Soft *soft = soft_own(world, body);
    uint32_t place = cluster_from(soft, edge);
    SoftCluster *cluster = &soft->clusters.items[place];
    Span gone = cluster->particles;
    memmove(cluster, cluster + 1, (--soft->clusters.count - place) * sizeof *cluster);
    soft->clustered.count -= gone.count;
    uint32_t *gap = soft->clustered.items + gone.first;
    memmove(gap, gap + gone.count, (soft->clustered.count - gone.first) * sizeof *gap);
    for (cluster = soft->clusters.items; cluster < soft->clusters.items + soft->clusters.count; cluster++) {
        cluster->particles.first -= cluster->particles.first > gone.first ? gone.count : 0;
    }
    soft_note_edit(world, soft);
}

void cluster_add(PhysdWorld *world, Soft *soft, uint32_t edge, PhysdParticleList region, Vec3 rest_center) {
    uint32_t place = cluster_from(soft, edge);
    (void)array_push(world, soft->clusters);
    SoftCluster *cluster = &soft->clusters.items[place];
    memmove(cluster + 1, cluster, (soft->clusters.count - 1 - place) * sizeof *cluster);
    *cluster = (SoftCluster){edge, {soft->clustered.count, region.count}, rest_center};
    for (uint32_t i = 0; i < region.count; i++) {
        *array_push(world, soft->clustered) = region.indices[i];
    }
}

void clusters_replace(PhysdWorld *world, uint32_t joint, const uint32_t old_bodies[2],
                      const PhysdJointDef *def) {
    // The lists may be the very ones that are about to go.
    IndexArray *copies = &world->scratch.soft.items;
    copies->count = 0;
    for (int end = 0; end < 2; end++) {
        for (uint32_t i = 0; i < def->regions[end].count; i++) {
            *array_push(world, *copies) = def->regions[end].indices[i];
        }
    }
    for (uint32_t end = 0; end < 2; end++) {
        if (old_bodies[end] != NONE) {
            cluster_remove(world, old_bodies[end], 2 * joint + end);
        }
        if (def->regions[end].count > 0) {
            PhysdParticleList region = {copies->items + (end == 0 ? 0 : def->regions[0].count),
                                        def->regions[end].count};
            Soft *soft = soft_own(world, end == 0 ? def->a.index : def->b.index);
            cluster_add(world, soft, 2 * joint + end, region, CENTER_OF(soft, region, rest));
            soft_note_edit(world, soft);
        }
    }
}

void clusters_claim(PhysdWorld *world, uint32_t body) {
    Soft *soft = world_soft(world, body);
    for (uint32_t i = 0; i < soft->clusters.count; i++) {
        SoftCluster *cluster = &soft->clusters.items[i];
        Vec3 center = CENTER_OF(soft, cluster_particles(soft, cluster), rest);
        joint_move_end(world, cluster->edge, body, vec3_sub(cluster->rest_center, center),
                       cluster->particles.count);
        cluster->rest_center = center;
    }
}
