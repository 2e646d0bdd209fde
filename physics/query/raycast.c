// Rays through a world.
#include "physics/query/caster.h"
#include "physics/query/ray.h"
#include "physics/query/soft_skin.h"

#include <float.h>

// Few enough to stay in the first cache, with their hits.
#define PATHS_AT_ONCE 128

bool caster_test_ray(const Caster *caster, const Piece *piece, double reach, PhysdHit *hit) {
    if (world_body(caster->world, caster->body.index)->soft) {
        return soft_skin_cast(caster, NULL, reach, hit);
    }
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

// A ray that makes no sense gets a negative reach, within which there is nothing.
static void ray_path(const PhysdRay *ray, TreeCast *path) {
    *path = (TreeCast){.origin = ray->origin, .direction = ray->direction, .reach = ray->max_distance};
    if (!direction_normalize(&path->direction) || !point_within(ray->origin, FLT_MAX) ||
        !(path->reach >= 0.0)) {
        *path = (TreeCast){.reach = -1.0};
    }
}

uint32_t physd_raycast(const PhysdWorld *world, const PhysdRay *ray, const PhysdFilter *filter,
                       PhysdHit *hits, uint32_t capacity) {
    Caster caster = {
        .world = world, .filter = filter, .test = caster_test_ray, .hits = hits, .capacity = capacity};
    ray_path(ray, &caster.path);
    caster_run(&caster);
    return caster.count;
}

uint32_t physd_raycast_batch(const PhysdWorld *world, const PhysdRay *rays, uint32_t count,
                             const PhysdFilter *filter, PhysdHit *hits) {
    Caster caster = {.world = world, .filter = filter, .test = caster_test_ray};
    TreeCast paths[PATHS_AT_ONCE];
    uint32_t hit_count = 0;
    for (uint32_t first = 0, size; first < count; first += size) {
        size = count - first < PATHS_AT_ONCE ? count - first : PATHS_AT_ONCE;
        for (uint32_t i = 0; i < size; i++) {
            ray_path(&rays[first + i], &paths[i]);
            hits[first + i] = (PhysdHit){.distance = -1.0};
        }
        caster_run_batch(&caster, paths, size, hits + first);
        for (uint32_t i = 0; i < size; i++) {
            hit_count += hits[first + i].body.generation != 0;
        }
    }
    return hit_count;
}
