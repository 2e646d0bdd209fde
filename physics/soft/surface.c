// A soft body's surface as its users read it.
#include "physics/soft/surface.h"

// Skew to every lattice, so that a line of sight from a round point meets no edge.
static const Point sight = {0.5347225, 0.8017837, 0.2668613};

Closest soft_closest(const Soft *soft, Vec3 point, float reach) {
    Closest best = {.face = NONE, .distance = reach};
    for (uint32_t i = 0; i < soft_facet_count(soft); i++) {
        Facet facet = soft_facet(soft, i);
        if (!bounds_overlap(facet_bounds(&facet), bounds_grow((Bounds){point, point}, best.distance))) {
            continue;
        }
        Vec3 shares = triangle_shares(point, facet.corners[0], facet.corners[1], facet.corners[2]);
        Vec3 on = shares_mix(shares, facet.corners[0], facet.corners[1], facet.corners[2]);
        float distance = vec3_length(vec3_sub(point, on));
        if (distance < best.distance) {
            best = (Closest){i, shares, on, distance};
        }
    }
    return best;
}

bool soft_encloses(const Soft *soft, Point point) {
    int winding = 0;
    for (uint32_t face = 0; face < soft_facet_count(soft) && soft->facts.closed; face++) {
        Facet facet = soft_facet(soft, face);
        Point arms[3];
        int turns = 0;
        for (int i = 0; i < 3; i++) {
            arms[i] = point_sub(point_from(facet.corners[i]), point);
        }
        for (int i = 0; i < 3; i++) {
            turns += point_dot(point_cross(arms[i], arms[(i + 1) % 3]), sight) > 0.0 ? 1 : -1;
        }
        double volume = point_dot(point_cross(arms[0], arms[1]), arms[2]);
        winding += (turns == 3 && volume > 0.0) - (turns == -3 && volume < 0.0);
    }
    return winding > 0;
}

static void spot_weigh(PhysdSoftSpot *spot, uint32_t particle, float weight) {
    uint32_t at = 0;
    while (at < spot->count && spot->particles[at] != particle) {
        at++;
    }
    spot->count += at == spot->count;
    spot->particles[at] = particle;
    spot->weights[at] += weight;
}

PhysdSoftSpot physd_soft_spot(const PhysdWorld *world, PhysdBodyId id, PhysdPoint point) {
    const Soft *soft = world_soft(world, id.index);
    Vec3 local = vec3_from(point_sub(point, world_body_pose(world, id.index)->position));
    Closest closest = soft_closest(soft, local, INFINITY);
    PhysdSoftSpot spot = {.element = closest.face};
    for (int i = 0; i < 3 && closest.face != NONE; i++) {
        float share = vec3_axis(closest.shares, i);
        if (!soft_shows_carried(soft)) {
            spot_weigh(&spot, soft->faces.items[closest.face].corners[i], share);
            continue;
        }
        const SoftVertex *vertex =
            &soft->carried_vertices.items[soft->carried_faces.items[closest.face].corners[i]];
        for (int corner = 0; corner < 4; corner++) {
            spot_weigh(&spot, vertex->particles[corner], share * vertex->weights[corner]);
        }
    }
    float least = INFINITY;
    for (uint32_t i = 0; i < spot.count; i++) {
        float squared =
            vec3_length_squared(vec3_sub(soft->particles.items[spot.particles[i]].position, local));
        spot.particle = squared < least ? spot.particles[i] : spot.particle;
        least = float_min(squared, least);
    }
    return spot;
}

PhysdCageReport physd_soft_cage(const PhysdWorld *world, PhysdBodyId id, bool *cached) {
    const Soft *soft = world_soft(world, id.index);
    *cached = soft->cage_cached;
    return soft->facts.cage;
}

static bool reads_carried(const Soft *soft, bool carried) {
    return carried && soft->carried_faces.count > 0;
}

PhysdSoftMeshSize physd_soft_mesh_size(const PhysdWorld *world, PhysdBodyId id, bool carried) {
    const Soft *soft = world_soft(world, id.index);
    return reads_carried(soft, carried)
               ? (PhysdSoftMeshSize){soft->carried_vertices.count, soft->carried_faces.count}
               : (PhysdSoftMeshSize){soft->particles.count, soft->faces.count};
}

PhysdPoint physd_soft_mesh_vertex(const PhysdWorld *world, PhysdBodyId id, bool carried, uint32_t vertex) {
    const Soft *soft = world_soft(world, id.index);
    return point_offset(world_body_pose(world, id.index)->position,
                        reads_carried(soft, carried)
                            ? soft_vertex_position(soft, &soft->carried_vertices.items[vertex])
                            : soft->particles.items[vertex].position);
}

const uint32_t *physd_soft_mesh_triangle(const PhysdWorld *world, PhysdBodyId id, bool carried,
                                         uint32_t triangle) {
    const Soft *soft = world_soft(world, id.index);
    return (reads_carried(soft, carried) ? soft->carried_faces.items : soft->faces.items)[triangle].corners;
}
