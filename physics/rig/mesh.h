// The geometry of some bones as one mesh, for cloth or flesh to deform.
#ifndef PHYSICS_RIG_MESH_H
#define PHYSICS_RIG_MESH_H

#include "physics/geometry/indexed_mesh.h"
#include "physics/rig/kind.h"

// The data of a cloth or flesh part starts with this.
typedef struct RigMesh {
    PhysdRigMesh whole;
    const Point *vertices; // at rest, in the body's frame
} RigMesh;

// Which geometry: that of each bone in turn.
typedef struct MeshChoice {
    const uint32_t *bones;
    uint32_t bone_count;
    uint32_t mesh; // among each bone's meshes, or PHYSD_EVERY_MESH
    bool solids;   // boxes and other convex shapes too, cut into triangles
} MeshChoice;

bool rig_mesh_gather(RigModel *model, const MeshChoice *choice, RigMesh *mesh, PhysdError *error);

// Welds the patches from `first` up to `end`. Its vertices are numbered from the first patch's. Either way
// the caller frees it.
bool rig_mesh_weld(const RigMesh *mesh, uint32_t first, uint32_t end, IndexedMesh *welded, PhysdError *error);

// Returns false, like error_set.
bool rig_mesh_out_of_memory(PhysdError *error);

static inline Pose frame_pose(Frame frame) {
    return (Pose){point_from(frame.position), frame.rotation};
}

static inline bool patch_is_box(const RigModel *model, const PhysdRigPatch *patch) {
    return model->bones[patch->bone].geometry->colliders[patch->geometry].shape.kind == PHYSD_BOX;
}

// Some vertices of one patch, being read. They start where the animation has them, in the world.
typedef struct MeshReading {
    const void *data, *state; // the part's
    float weight;
    const RigView *view;
    uint32_t patch, first, count;
    Point *vertices;
} MeshReading;

void cloth_deform(const MeshReading *reading);
void flesh_deform(const MeshReading *reading);
void flesh_deform_cage(const MeshReading *reading);

const RigMesh *flesh_cages(const void *data);

#endif
