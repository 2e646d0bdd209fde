// The last guard against tunnelling. Detect sweeps the path that each fast body was expected to take; a body
// that the solver sent elsewhere is swept again here, by its core, and stopped at what it would have crossed.
#include "physics/body/motion.h"
#include "physics/contact/filter.h"

// As CORE_SHARE, for a piece that is already sunk that deep.
#define SUNKEN_CORE_SHARE 0.02f

typedef struct Sweep {
    const PhysdWorld *world;
    const Motion *motion;
    const Piece *piece;
    Point center; // of the piece, in the world

    // The body that is being tried.
    uint32_t other;
    Vec3 other_travel;
    Pose core_in_other;
    Point travel_in_other;

    double fraction; // of the earliest stop
    uint32_t stopper;
    Vec3 travel;
} Sweep;

static bool core_hits(const Sweep *sweep, const Piece *piece, const Pose *pose, Point travel, float radius,
                      Impact *impact) {
    Shape core = {.kind = SHAPE_SPHERE,
                  .half = vec3_splat(radius),
                  .radius = radius,
                  .inner_radius = radius,
                  .outer_radius = radius};
    return shapes_sweep(&piece->shape, &core, pose, travel, 0.0f, sweep->world->runtime.isa, impact);
}

static bool sweep_piece(void *context, uint32_t index) {
    Sweep *sweep = context;
    const Piece *piece = &world_body_compound(sweep->world, sweep->other)->pieces[index];
    if (!pieces_collide(sweep->piece, piece)) {
        return true;
    }
    float inner = sweep->piece->shape.inner_radius;
    float radius = CORE_SHARE * inner;
    Pose pose = pose_relative(piece_pose(piece), sweep->core_in_other);
    Point travel = quat_unrotate_point(piece->rotation, sweep->travel_in_other);
    Impact impact;
    bool hits = core_hits(sweep, piece, &pose, travel, radius, &impact);
    if (hits && impact.fraction == 0.0) {
        radius = SUNKEN_CORE_SHARE * inner;
        hits = core_hits(sweep, piece, &pose, travel, radius, &impact);
    }
    if (!hits || impact.fraction == 0.0) {
        return true;
    }
    // Back to where the piece itself, rather than its core, arrives.
    double approach = double_max(-point_dot(travel, point_from(impact.normal)), 1e-9);
    double fraction = double_max(impact.fraction - (inner - radius) / approach, 0.0);
    if (fraction < sweep->fraction || (fraction == sweep->fraction && sweep->other < sweep->stopper)) {
        sweep->fraction = fraction;
        sweep->stopper = sweep->other;
        sweep->travel = vec3_add_scaled(
            sweep->other_travel, vec3_sub(sweep->motion->travel, sweep->other_travel), (float)fraction);
    }
    return true;
}

static bool sweep_body(void *context, uint32_t other) {
    Sweep *sweep = context;
    const PhysdWorld *world = sweep->world;
    const Motion *other_motion = world_body_motion(world, other);
    sweep->other = other;
    sweep->other_travel = other_motion != NULL ? other_motion->travel : vec3_splat(0.0f);
    // Of two that move, the faster gives way.
    if (other == sweep->motion->body || world_body(world, other)->soft > 0 ||
        !(vec3_length_squared(sweep->other_travel) <= vec3_length_squared(sweep->motion->travel)) ||
        bodies_are_excluded(world, sweep->motion->body, other)) {
        return true;
    }
    Pose pose = *world_body_pose(world, other);
    sweep->core_in_other = (Pose){pose_unapply(pose, sweep->center), QUAT_IDENTITY};
    sweep->travel_in_other =
        quat_unrotate_point(pose.rotation, point_from(vec3_sub(sweep->motion->travel, sweep->other_travel)));
    Bounds path = bounds_sweep(bounds_grow((Bounds){0}, sweep->piece->shape.inner_radius),
                               vec3_from(sweep->travel_in_other));
    compound_overlap(world_body_compound(world, other), world->runtime.isa,
                     bounds_at(path, sweep->core_in_other.position), sweep_piece, sweep);
    return true;
}

static void sweep_motion(PhysdWorld *world, uint32_t index) {
    const Motion *motion = world_motion(world, index);
    if (!vec3_within(motion->travel, PHYSD_MAX_SPEED)) {
        return; // it is about to be disabled
    }
    const Compound *compound = world_body_compound(world, motion->body);
    Sweep sweep = {.world = world, .motion = motion, .fraction = 1.0, .stopper = NONE};
    for (uint32_t i = 0; i < compound->piece_count; i++) {
        sweep.piece = &compound->pieces[i];
        sweep.center = compound->piece_count == 1
                           ? world_body_center(world, motion->body)
                           : pose_apply(motion->now.pose, point_from(sweep.piece->position));
        Bounds path = bounds_sweep(bounds_grow((Bounds){0}, sweep.piece->shape.inner_radius), motion->travel);
        world_overlap(world, bounds_at(path, sweep.center), sweep_body, &sweep);
    }
    if (sweep.stopper != NONE) {
        *array_push(world, world->scratch.shortenings) = (Shortening){index, sweep.travel};
    }
}

void motions_sweep(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    scratch->shortenings.count = 0;
    for (uint32_t i = 0; i < scratch->deflected.count; i++) {
        sweep_motion(world, scratch->deflected.items[i]);
    }
    // Only now, so that the order of the sweeps cannot matter.
    for (uint32_t i = 0; i < scratch->shortenings.count; i++) {
        world_motion(world, scratch->shortenings.items[i].motion)->travel =
            scratch->shortenings.items[i].travel;
    }
}
