// Sweeping a probe through a world.
#include "physics/base/error.h"
#include "physics/collide/collide.h"
#include "physics/query/caster.h"
#include "physics/query/probe.h"
#include "physics/query/soft_skin.h"

// The part of b's way during which the shapes' outer spheres meet. Sweeping only that keeps a cast from far
// away as exact as a short one.
static bool pair_window(const ProbePair *pair, Point direction, double reach, double *start, double *end) {
    double radius =
        ((double)pair->a->outer_radius + pair->b->outer_radius) * (1.0 + BOUNDS_ROUNDING) + PROBE_MARGIN;
    double middle = -point_dot(pair->b_in_a.position, direction);
    Point nearest = point_add_scaled(pair->b_in_a.position, direction, middle);
    *start = double_max(middle - radius, 0.0);
    *end = double_min(middle + radius, reach);
    return *start <= *end && point_dot(nearest, nearest) <= radius * radius;
}

static bool pair_sweep(const Caster *caster, const Piece *probe_piece, const Piece *piece, PhysdHit *hit) {
    const Probe *probe = caster->subject;
    Point heading = caster->path.direction;
    ProbePair pair = probe_pair(probe_piece, probe->pose, piece, *caster->pose);
    double sign = pair.probe_is_a ? -1.0 : 1.0;
    Point direction = point_scale(quat_unrotate_point(pair.a_pose.rotation, heading), sign);
    double start, end;
    if (!pair_window(&pair, direction, caster->path.reach, &start, &end)) {
        return false;
    }
    // Placing the probe anew, near the piece, keeps the rounding of rotations from being magnified.
    Pose near = {point_add_scaled(probe->pose.position, heading, start), probe->pose.rotation};
    pair = probe_pair(probe_piece, near, piece, *caster->pose);
    Impact impact;
    if (!shapes_sweep(pair.a, pair.b, &pair.b_in_a, point_scale(direction, end - start), 0.0f,
                      caster->world->runtime.isa, &impact)) {
        return false;
    }
    double moved = impact.fraction * (end - start);
    Point b_origin = pair.probe_is_a ? pose_apply(*caster->pose, point_from(piece->position))
                                     : point_add_scaled(pose_apply(near, point_from(probe_piece->position)),
                                                        heading, moved);
    Point normal = point_scale(quat_rotate_point(pair.a_pose.rotation, point_from(impact.normal)), sign);
    hit->distance = double_min(start + moved, end);
    hit->point = point_add(b_origin, quat_rotate_point(pair.a_pose.rotation, point_from(impact.point)));
    hit->normal =
        vec3_add(vec3_from(hit->distance > 0.0 ? normal : point_scale(heading, -1.0)), vec3_splat(0.0f));
    return true;
}

static bool probe_test(const Caster *caster, const Piece *piece, double reach, PhysdHit *hit) {
    if (world_body(caster->world, caster->body.index)->soft) {
        return soft_skin_cast(caster, caster->subject, reach, hit);
    }
    const Compound *compound = ((const Probe *)caster->subject)->compound;
    bool found = false;
    for (uint32_t i = 0; i < compound->piece_count; i++) {
        PhysdHit candidate = *hit;
        if (pair_sweep(caster, &compound->pieces[i], piece, &candidate) && candidate.distance <= reach &&
            (!found || candidate.distance < hit->distance)) {
            *hit = candidate;
            found = true;
        }
    }
    return found;
}

bool physd_shapecast(const PhysdWorld *world, const PhysdShapeCast *cast, const PhysdFilter *filter,
                     PhysdHit *hits, uint32_t capacity, uint32_t *count, PhysdError *error) {
    Point direction = cast->direction;
    if (!direction_normalize(&direction)) {
        return error_set(error, PHYSD_INVALID, "direction", "must be finite and not zero");
    }
    Probe probe;
    if (!error_check_range(error, "max_distance", cast->max_distance, 0.0, INFINITY) ||
        !probe_build(&cast->probe, &probe, error)) {
        return false;
    }
    Bounds box = bounds_grow(bounds_rotate(probe.compound->bounds, probe.pose.rotation), PROBE_MARGIN);
    Caster caster = {
        .world = world,
        .filter = filter,
        .test = probe_test,
        .subject = &probe,
        .path = {point_offset(probe.pose.position, bounds_center(box)), direction, bounds_half(box),
                 cast->max_distance},
        .hits = hits,
        .capacity = capacity,
    };
    caster_run(&caster);
    compound_release(probe.compound);
    *count = caster.count;
    return true;
}
