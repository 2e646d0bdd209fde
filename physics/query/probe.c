// Checking and building a probe.
#include "physics/query/probe.h"

#include "physics/base/error.h"

bool probe_build(const PhysdProbe *definition, Probe *probe, PhysdError *error) {
    PhysdCollider collider = physd_collider_default();
    collider.shape = definition->shape;
    probe->pose = (Pose){definition->position, definition->rotation};
    if (!compound_check(&collider, 1, error) ||
        !error_check_vector(error, "position", definition->position, PHYSD_MAX_COORDINATE)) {
        return false;
    }
    if (!quat_accept(&probe->pose.rotation)) {
        return error_set(error, PHYSD_INVALID, "rotation", "must be finite and not zero");
    }
    probe->compound = compound_build(&collider, 1);
    if (!probe->compound) {
        return error_set(error, PHYSD_NO_MEMORY, "", "out of memory");
    }
    if (probe->compound->has_surface) {
        compound_release(probe->compound);
        return error_set(error, PHYSD_INVALID, definition->shape.kind == PHYSD_MESH ? "fit" : "shape",
                         "a query needs a solid, which an exact mesh or a heightfield is not; use a hull, "
                         "or a mesh with fit \"hull\" or \"decompose\"");
    }
    return true;
}

ProbePair probe_pair(const Piece *probe_piece, Pose probe_pose, const Piece *piece, Pose body_pose) {
    bool probe_is_a =
        piece->shape.kind != SHAPE_SURFACE && probe_piece->shape.outer_radius > piece->shape.outer_radius;
    const Piece *a = probe_is_a ? probe_piece : piece;
    const Piece *b = probe_is_a ? piece : probe_piece;
    Pose a_frame = probe_is_a ? probe_pose : body_pose;
    Pose b_frame = probe_is_a ? body_pose : probe_pose;
    Pose b_in_a = pose_relative(piece_pose(a), pose_relative(a_frame, pose_compose(b_frame, piece_pose(b))));
    return (ProbePair){&a->shape, &b->shape, pose_compose(a_frame, piece_pose(a)), b_in_a, probe_is_a};
}
