// Each piece of body 1 that is near body 0 is looked up in body 0's tree.
#include "physics/contact/pieces.h"

typedef struct Walk {
    const Placed *bodies;
    Pose second_in_first;
    Vec3 travel; // in body 0's frame
    float reach;
    PhysdIsa isa;
    uint32_t piece_1;
    PieceVisitor *visit;
    void *context;
    bool ended;
} Walk;

static bool visit_first(void *context, uint32_t piece_0) {
    Walk *walk = context;
    walk->ended = !walk->visit(walk->context, piece_0, walk->piece_1);
    return !walk->ended;
}

static bool visit_second(void *context, uint32_t piece_1) {
    Walk *walk = context;
    const Piece *piece = &walk->bodies[1].compound->pieces[piece_1];
    Bounds local = {vec3_negate(piece->shape.half), piece->shape.half};
    Bounds bounds = bounds_transform(local, pose_compose(walk->second_in_first, piece_pose(piece)));
    walk->piece_1 = piece_1;
    compound_overlap(walk->bodies[0].compound, walk->isa,
                     bounds_grow(bounds_sweep(bounds, walk->travel), walk->reach), visit_first, walk);
    return !walk->ended;
}

void pieces_visit(const Placed bodies[2], Vec3 travel, float reach, PhysdIsa isa, PieceVisitor *visit,
                  void *context) {
    if (bodies[0].compound->piece_count == 1 && bodies[1].compound->piece_count == 1) {
        visit(context, 0, 0);
        return;
    }
    Walk walk = {.bodies = bodies,
                 .second_in_first = pose_relative(*bodies[0].pose, *bodies[1].pose),
                 .travel = quat_unrotate(bodies[0].pose->rotation, travel),
                 .reach = reach,
                 .isa = isa,
                 .visit = visit,
                 .context = context};
    Bounds first = bounds_grow(bounds_sweep(bodies[0].compound->bounds, vec3_negate(walk.travel)), reach);
    compound_overlap(bodies[1].compound, isa, bounds_transform(first, pose_inverse(walk.second_in_first)),
                     visit_second, &walk);
}
