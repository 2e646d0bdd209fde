// Rays through a world.
#include "physics/query/caster.h"
#include "physics/query/ray.h"

#include <float.h>

static bool ray_test(const Caster *caster, const Piece *piece, double reach, PhysdHit *hit) {
    // Each rotation is applied in doubles by itself; their product in floats would miss from far away.
    Ray ray = {caster->local_path.origin, caster->local_path.direction, reach};
    if (!piece->at_origin) {
        ray.origin = pose_unapply(piece_pose(piece), ray.origin);
        ray.direction = quat_unrotate_point(piece->rotation, ray.direction);
    }
    RayHit found;
    if (!ray_hit_shape(&ray, &piece->shape, caster->world->runtime.isa, &found)) {
        return false;
    }
    Point normal = piece->at_origin ? found.normal : quat_rotate_point(piece->rotation, found.normal);
    if (!quat_equal(caster->pose->rotation, QUAT_IDENTITY)) {
        normal = quat_rotate_point(caster->pose->rotation, normal);
    }
    hit->distance = found.distance;
    hit->point = point_add_scaled(caster->path.origin, caster->path.direction, found.distance);
    // Adding to zero clears negative zeros.
    hit->normal = vec3_from(point_add_scaled((Point){0}, normal, 1.0 / point_length(normal)));
    return true;
}

static uint32_t ray_cast(Caster *caster, const PhysdRay *ray) {
    caster->path = (TreeCast){.origin = ray->origin, .direction = ray->direction, .reach = ray->max_distance};
    if (!direction_normalize(&caster->path.direction) || !point_within(ray->origin, FLT_MAX) ||
        !(ray->max_distance >= 0.0)) {
        return 0;
    }
    caster_run(caster);
    return caster->count;
}

uint32_t physd_raycast(const PhysdWorld *world, const PhysdRay *ray, const PhysdFilter *filter,
                       PhysdHit *hits, uint32_t capacity) {
    Caster caster = {.world = world, .filter = filter, .test = ray_test, .hits = hits, .capacity = capacity};
    return ray_cast(&caster, ray);
}

uint32_t physd_raycast_batch(const PhysdWorld *world, const PhysdRay *rays, uint32_t count,
                             const PhysdFilter *filter, PhysdHit *hits) {
    Caster caster = {.world = world, .filter = filter, .test = ray_test, .capacity = 1};
    uint32_t hit_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        hits[i] = (PhysdHit){.distance = -1.0};
        caster.hits = &hits[i];
        hit_count += ray_cast(&caster, &rays[i]);
    }
    return hit_count;
}
