// Going from two bodies to the pairs of their pieces that may meet.
#ifndef PHYSICS_CONTACT_PIECES_H
#define PHYSICS_CONTACT_PIECES_H

#include "physics/world/world.h"

typedef struct Placed {
    const Compound *compound;
    const Pose *pose;
} Placed;

static inline Placed body_placed(const PhysdWorld *world, uint32_t body) {
    return (Placed){world_body_compound(world, body), world_body_pose(world, body)};
}

// Returns false to end the search.
typedef bool PieceVisitor(void *context, uint32_t piece_0, uint32_t piece_1);

// Visits, in no fixed order, the pieces that may come within `reach` as body 1 moves by `travel`.
void pieces_visit(const Placed bodies[2], Vec3 travel, float reach, PhysdIsa isa, PieceVisitor *visit,
                  void *context);

// Two pieces as collide.h wants them: the larger first, and the other in its frame.
typedef struct Facing {
    const Shape *large, *small;
    Pose small_in_large;
    Quat axes;    // of the larger, in the world
    Point origin; // of the smaller, in the world
    float sign;   // 1 if the smaller is body 1's, else -1
} Facing;

static inline Pose piece_world_pose(const Piece *piece, const Pose *body) {
    return piece->at_origin ? *body : pose_compose(*body, piece_pose(piece));
}

static inline Facing pieces_facing(const Placed bodies[2], uint32_t piece_0, uint32_t piece_1) {
    const Piece *pieces[2] = {&bodies[0].compound->pieces[piece_0], &bodies[1].compound->pieces[piece_1]};
    const Shape *first = &pieces[0]->shape;
    const Shape *second = &pieces[1]->shape;
    int large = first->kind != SHAPE_SURFACE &&
                (second->kind == SHAPE_SURFACE || second->outer_radius > first->outer_radius);
    Pose large_pose = piece_world_pose(pieces[large], bodies[large].pose);
    Pose small_pose = piece_world_pose(pieces[1 - large], bodies[1 - large].pose);
    return (Facing){&pieces[large]->shape, &pieces[1 - large]->shape, pose_relative(large_pose, small_pose),
                    large_pose.rotation,   small_pose.position,       large == 0 ? 1.0f : -1.0f};
}

// Body 1's travel relative to body 0, as the smaller's in the larger's frame.
static inline Point facing_travel(const Facing *facing, Vec3 travel) {
    return point_from(quat_unrotate(facing->axes, vec3_scale(travel, facing->sign)));
}

// A normal from collide.h, in the world and from body 0 to body 1.
static inline Vec3 facing_normal(const Facing *facing, Vec3 normal) {
    return vec3_scale(quat_rotate(facing->axes, normal), facing->sign);
}

#endif
