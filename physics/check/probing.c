// The questions that a check asks of space. Each has a bounded cost, however crowded the place.
#include "physd/soft.h"
#include "physics/check/survey.h"
#include "physics/contact/filter.h"
#include "physics/liquid/liquids.h"

#include <stdlib.h>

#define TOUCH_REACH 5e-3f     // m: bodies this near count as touching
#define SWEEP_CLEARANCE 1e-4f // m
#define TESTS_FOR_A_PIECE 32  // between two compounds, whose pieces might all be in one spot

typedef struct Gathering {
    const PhysdWorld *world;
    Bounds bounds;
    Neighbours *found;
    uint32_t visits;
    bool moving; // the tree's items are motions
} Gathering;

static bool gather(void *context, uint32_t item) {
    Gathering *gathering = context;
    if (gathering->visits++ == MAX_NEIGHBOURS) {
        gathering->found->crowded = true;
        return false;
    }
    uint32_t body = gathering->moving ? world_motion(gathering->world, item)->body : item;
    if (!gathering->moving || bounds_overlap(gathering->bounds, body_outline(gathering->world, body))) {
        gathering->found->bodies[gathering->found->count++] = body;
    }
    return true;
}

void neighbours_find(const PhysdWorld *world, Bounds bounds, Neighbours *neighbours) {
    neighbours->count = 0;
    neighbours->crowded = false;
    for (int moving = 0; moving < 2; moving++) {
        Gathering gathering = {world, bounds_grow(bounds, TOUCH_REACH), neighbours, 0, moving};
        tree_overlap(world_tree(moving ? &world->state.moving_tree : &world->state.fixed_tree),
                     world->runtime.isa, gathering.bounds, gather, &gathering);
    }
    qsort(neighbours->bodies, neighbours->count, sizeof *neighbours->bodies, compare_indices);
}

static Pose stand_pose(const PhysdWorld *world, Stand stand) {
    Pose pose = *world_body_pose(world, stand.body);
    pose.position = point_add(pose.position, stand.offset);
    return pose;
}

static int64_t tests_allowed(const Placed bodies[2]) {
    return TESTS_FOR_A_PIECE * ((int64_t)bodies[0].compound->piece_count + bodies[1].compound->piece_count);
}

// Body 1 is the one that is asked about, so that normals point its way out.
typedef struct Measuring {
    Survey *survey;
    Placed bodies[2];
    Meeting *deepest;
    int64_t tests_left;
    Shape ball; // a soft body's particle
    Point center;
} Measuring;

static void measure_facing(Measuring *measuring, const Facing *facing, const Piece *own, const Piece *other) {
    Manifold manifolds[MAX_MANIFOLDS];
    uint32_t count = 1;
    if (facing->large->kind == SHAPE_SURFACE) {
        count = collide_surface(facing->large, facing->small, &facing->small_in_large, TOUCH_REACH,
                                measuring->survey->world->runtime.isa, manifolds);
    } else {
        collide_convex(facing->large, facing->small, &facing->small_in_large, TOUCH_REACH, manifolds);
    }
    for (const Manifold *manifold = manifolds; manifold < manifolds + count; manifold++) {
        for (uint32_t i = 0; i < manifold->count; i++) {
            if (-manifold->separations[i] > measuring->deepest->depth) {
                *measuring->deepest =
                    (Meeting){-manifold->separations[i],
                              facing_normal(facing, manifold->normal),
                              point_offset(facing->origin, quat_rotate(facing->axes, manifold->points[i])),
                              {own->collider, other->collider}};
            }
        }
    }
}

static bool measure_pieces(void *context, uint32_t piece_0, uint32_t piece_1) {
    Measuring *measuring = context;
    const Piece *other = &measuring->bodies[0].compound->pieces[piece_0];
    const Piece *own = &measuring->bodies[1].compound->pieces[piece_1];
    if (pieces_collide(own, other)) {
        Placed bodies[] = {measuring->bodies[0], measuring->bodies[1]};
        Facing facing = pieces_facing(bodies, piece_0, piece_1);
        measure_facing(measuring, &facing, own, other);
    }
    return --measuring->tests_left > 0 && --measuring->survey->tests_left > 0;
}

static bool measure_particle(void *context, uint32_t piece) {
    Measuring *measuring = context;
    const Piece *other = &measuring->bodies[0].compound->pieces[piece];
    const Piece *own = measuring->bodies[1].compound->pieces;
    if (pieces_collide(own, other)) {
        Pose pose = piece_world_pose(other, measuring->bodies[0].pose);
        Pose ball = pose_relative(pose, (Pose){measuring->center, QUAT_IDENTITY});
        Facing facing = {&other->shape, &measuring->ball, ball, pose.rotation, measuring->center, 1.0f};
        measure_facing(measuring, &facing, own, other);
    }
    return --measuring->tests_left > 0 && --measuring->survey->tests_left > 0;
}

static void measure_particles(Measuring *measuring, Stand soft) {
    const PhysdWorld *world = measuring->survey->world;
    PhysdBodyId id = world_body_id(world, soft.body);
    PhysdSoftState state = physd_soft_state(world, id);
    float radius = state.particle_radius;
    measuring->ball = (Shape){.kind = SHAPE_SPHERE,
                              .half = vec3_splat(radius),
                              .radius = radius,
                              .inner_radius = radius,
                              .outer_radius = radius};
    Bounds near = bounds_grow((Bounds){0}, radius + TOUCH_REACH);
    for (uint32_t i = 0; i < state.particle_count && measuring->survey->tests_left > 0; i++) {
        measuring->center = point_add(physd_soft_particle(world, id, i).position, soft.offset);
        measuring->tests_left = TESTS_FOR_A_PIECE;
        compound_overlap(measuring->bodies[0].compound, world->runtime.isa,
                         bounds_at(near, pose_unapply(*measuring->bodies[0].pose, measuring->center)),
                         measure_particle, measuring);
    }
}

// A character finds its own way out, and two soft bodies are led apart gently, so neither is measured.
bool stands_meet(Survey *survey, Stand first, Stand second, const Compound *in_place, Meeting *meeting) {
    const PhysdWorld *world = survey->world;
    bool soft = world_body(world, first.body)->soft;
    if (world_body(world, second.body)->soft) {
        if (soft || !stands_meet(survey, second, first, NULL, meeting)) {
            return false;
        }
        meeting->normal = vec3_negate(meeting->normal);
        meeting->colliders[0] = meeting->colliders[1];
        meeting->colliders[1] = 0;
        return true;
    }
    if (first.body == second.body || bodies_include_character(world, first.body, second.body) ||
        !bodies_can_press(world, first.body, second.body) ||
        bodies_are_excluded(world, first.body, second.body)) {
        return false;
    }
    Pose poses[] = {stand_pose(world, second), stand_pose(world, first)};
    Measuring measuring = {
        .survey = survey,
        .bodies = {{in_place != NULL ? in_place : world_body_compound(world, second.body), &poses[0]},
                   {world_body_compound(world, first.body), &poses[1]}},
        .deepest = meeting};
    *meeting = (Meeting){.depth = -TOUCH_REACH};
    if (soft) {
        measure_particles(&measuring, first);
    } else {
        measuring.tests_left = tests_allowed(measuring.bodies);
        pieces_visit(measuring.bodies, vec3_splat(0.0f), TOUCH_REACH, world->runtime.isa, measure_pieces,
                     &measuring);
    }
    return meeting->depth > -TOUCH_REACH;
}

typedef struct Sweeping {
    Survey *survey;
    uint32_t body, other;
    Placed bodies[2]; // the other, then the one that moves
    Vec3 travel;
    unsigned flags;
    uint32_t visits;
    int64_t tests_left;
    bool moving;   // the tree's items are motions
    bool excluded; // the other is kept from colliding with it
    Swept swept;
} Sweeping;

static void keep_nearer(Obstacle *kept, Obstacle found) {
    if (kept->body == NONE || found.solid > kept->solid ||
        (found.solid == kept->solid && (found.distance < kept->distance ||
                                        (found.distance == kept->distance && found.body < kept->body)))) {
        *kept = found;
    }
}

static bool sweep_is_over(const Sweeping *sweeping) {
    return sweeping->swept.unsure ||
           (sweeping->swept.blocked.body != NONE && !(sweeping->flags & SWEEP_NEAREST));
}

// Where either is soft, both are taken as their boxes, which the tree has met already, and as falling.
static bool pieces_impact(const Sweeping *sweeping, uint32_t piece_0, uint32_t piece_1, Impact *impact) {
    const PhysdWorld *world = sweeping->survey->world;
    if (world_body(world, sweeping->body)->soft || world_body(world, sweeping->other)->soft) {
        const Survey *survey = sweeping->survey;
        Point offset =
            point_sub(sweeping->bodies[1].pose->position, world_body_pose(world, sweeping->body)->position);
        double drop = body_level_outline(survey, sweeping->body).min.y + survey_height(survey, offset) -
                      body_level_outline(survey, sweeping->other).max.y;
        *impact = (Impact){.fraction = double_clamp(drop / vec3_length(sweeping->travel), 0.0, 1.0),
                           .normal = survey->up};
        return true;
    }
    Placed bodies[] = {sweeping->bodies[0], sweeping->bodies[1]};
    Facing facing = pieces_facing(bodies, piece_0, piece_1);
    if (!shapes_sweep(facing.large, facing.small, &facing.small_in_large,
                      facing_travel(&facing, sweeping->travel), SWEEP_CLEARANCE, world->runtime.isa,
                      impact)) {
        return false;
    }
    impact->normal = facing_normal(&facing, impact->normal);
    return true;
}

static bool sweep_pieces(void *context, uint32_t piece_0, uint32_t piece_1) {
    Sweeping *sweeping = context;
    Survey *survey = sweeping->survey;
    const Piece *other = &sweeping->bodies[0].compound->pieces[piece_0];
    const Piece *own = &sweeping->bodies[1].compound->pieces[piece_1];
    bool wet = other->trigger && world_liquid(survey->world, sweeping->other) != NULL;
    bool stops = wet || (!sweeping->excluded && pieces_collide(own, other));
    bool senses_only = !piece_is_solid(own) && sweeping->bodies[1].compound->has_solid;
    Impact impact;
    if ((stops || (body_is_firm(survey, sweeping->other) && !senses_only)) &&
        pieces_impact(sweeping, piece_0, piece_1, &impact)) {
        float length = vec3_length(sweeping->travel);
        Obstacle found = {sweeping->other,
                          impact.fraction * length,
                          {own->collider, other->collider},
                          stops || piece_is_solid(other)};
        if (!stops) {
            keep_nearer(&sweeping->swept.passed, found);
        } else if (wet || (sweeping->flags & SWEEP_ANY_SIDE) ||
                   vec3_dot(impact.normal, sweeping->travel) < -BEARING_COSINE * length) {
            keep_nearer(&sweeping->swept.blocked, found);
        }
    }
    sweeping->swept.unsure |= --sweeping->tests_left <= 0 || --survey->tests_left <= 0;
    return !sweep_is_over(sweeping);
}

static void sweep_body(Sweeping *sweeping, uint32_t other) {
    const Survey *survey = sweeping->survey;
    const PhysdWorld *world = survey->world;
    if (assembly_note(survey, other) == assembly_note(survey, sweeping->body) ||
        world_body_compound(world, other)->piece_count == 0) {
        return;
    }
    // Bodies that overlap in mid-air do not hold each other up.
    if (!body_is_firm(survey, other) && !assembly_note(survey, other)->anchored &&
        bunch_root(survey, BUNCH_CLUMP, other) == bunch_root(survey, BUNCH_CLUMP, sweeping->body)) {
        return;
    }
    sweeping->other = other;
    sweeping->excluded =
        !world_body(world, other)->enabled || bodies_are_excluded(world, sweeping->body, other);
    sweeping->bodies[0] = body_placed(world, other);
    sweeping->tests_left = tests_allowed(sweeping->bodies);
    if (world_body(world, sweeping->body)->soft || world_body(world, other)->soft) {
        for (uint32_t i = 0; i < sweeping->bodies[0].compound->piece_count && sweep_pieces(sweeping, i, 0);) {
            i++;
        }
    } else {
        pieces_visit(sweeping->bodies, sweeping->travel, SWEEP_CLEARANCE, world->runtime.isa, sweep_pieces,
                     sweeping);
    }
}

static double sweep_item(void *context, uint32_t item, double reach) {
    Sweeping *sweeping = context;
    sweep_body(sweeping, sweeping->moving ? world_motion(sweeping->survey->world, item)->body : item);
    sweeping->swept.unsure |= ++sweeping->visits >= MAX_NEIGHBOURS;
    if (sweep_is_over(sweeping)) {
        return -1.0;
    }
    return sweeping->swept.blocked.body != NONE ? double_min(sweeping->swept.blocked.distance, reach) : reach;
}

Swept stand_sweep(Survey *survey, Stand stand, Point travel, unsigned flags) {
    const PhysdWorld *world = survey->world;
    Pose pose = stand_pose(world, stand);
    Sweeping sweeping = {.survey = survey,
                         .body = stand.body,
                         .bodies[1] = {world_body_compound(world, stand.body), &pose},
                         .travel = vec3_from(travel),
                         .flags = flags,
                         .swept = {.blocked.body = NONE, .passed.body = NONE}};
    double length = point_length(travel);
    if (sweeping.bodies[1].compound->piece_count == 0 || length < SWEEP_CLEARANCE) {
        return sweeping.swept;
    }
    Bounds outline = bounds_grow(body_outline(world, stand.body), SWEEP_CLEARANCE);
    TreeCast cast = {point_offset(stand.offset, bounds_center(outline)), point_scale(travel, 1.0 / length),
                     bounds_half(outline), length};
    cast.reach =
        tree_cast(world_tree(&world->state.fixed_tree), world->runtime.isa, &cast, sweep_item, &sweeping);
    if (cast.reach >= 0.0 && !(flags & SWEEP_FIXED)) {
        sweeping.moving = true;
        tree_cast(world_tree(&world->state.moving_tree), world->runtime.isa, &cast, sweep_item, &sweeping);
    }
    Bounds path = bounds_sweep(bounds_at(outline, stand.offset), sweeping.travel);
    for (uint32_t i = 0; i < survey->switched_off.count && sweeping.swept.blocked.body == NONE; i++) {
        if (bounds_overlap(path, body_outline(world, survey->switched_off.items[i]))) {
            sweep_body(&sweeping, survey->switched_off.items[i]);
        }
    }
    return sweeping.swept;
}

Point survey_drop(const Survey *survey, Stand stand) {
    Point center = point_add(world_body_center(survey->world, stand.body), stand.offset);
    double fall = double_max(survey_height(survey, center) - survey->extent.min.y, 0.0);
    return point_scale(point_from(survey->up), -(fall + TOUCH_REACH));
}
