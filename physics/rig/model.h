// What is built once from a rig's definition: immutable, counted, and shared by copies of a world.
#ifndef PHYSICS_RIG_MODEL_H
#define PHYSICS_RIG_MODEL_H

#include "physics/geometry/compound.h"
#include "physics/rig/frame.h"

typedef struct RigBone {
    uint32_t parent;    // NONE for a root
    uint32_t first, end; // it is at `first` in the model's `order`, and all that is under it follows, to `end`
    Frame rest;          // in the body's frame
    // Its `colliders` are the definition's, so a mesh is physd_geometry_source(shape.geometry), and its
    // `pieces` are ready for physics/collide. NULL for a bare bone.
    Compound *geometry;
} RigBone;

typedef enum ShapeSource { SOURCE_AUTHORED, SOURCE_MADE, SOURCE_GEOMETRY } ShapeSource;

typedef struct BoneShape {
    Shape shape;
    Frame frame; // in its bone's
    uint32_t bone;
    PhysdRigLayer layer;
    ShapeSource source;
} BoneShape;

typedef struct RigPart {
    const PhysdRigPart *def;
    const uint32_t *bones; // those that the definition names
    uint32_t bone_count;

    // Set by its kind's `build`.
    const void *data;   // the kind's own, from rig_model_alloc
    size_t state_size;  // a multiple of four
    uint32_t work;      // of a step at medium quality: about one for each particle
    float reach;        // how far from its bones' pivots it can get, m
    const Vec3 *points; // balls at rest, in the body's frame. It ignores the made shapes that they overlap
    uint32_t point_count;
    float radius;
    const char *warning; // see rig_part_warn

    size_t state_offset;
    const uint32_t *felt; // those of the model's shapes that it feels
    uint32_t felt_count;
} RigPart;

typedef struct RigBlock RigBlock;

typedef struct RigModel {
    PhysdRigDef def; // a deep copy
    RigBone *bones;
    uint32_t *order;   // of the bones: depth first
    uint32_t *by_name; // the bones, sorted
    BoneShape *shapes;
    uint32_t shape_count;
    RigPart *parts;     // as the definition lists them
    uint32_t *sequence; // of the parts, as they are stepped
    uint32_t ragdoll;   // among the parts, or NONE
    uint32_t layers;    // that any part feels
    uint32_t work;
    size_t state_size; // of all the parts
    uint64_t hash, skeleton_hash;
    size_t bytes;
    RigBlock *blocks;
    atomic_uint references;
} RigModel;

// Has one reference.
RigModel *rig_model_build(const PhysdRigDef *def, PhysdError *error);
void rig_model_release(RigModel *model);

// Zeroed, aligned to 16 bytes, and freed with the model. NULL sets the error.
void *rig_model_alloc(RigModel *model, size_t count, size_t size, PhysdError *error);

// Leaves a warning for the reply. False when memory runs out.
__attribute__((format(printf, 4, 5))) bool rig_part_warn(RigModel *model, RigPart *part, PhysdError *error,
                                                         const char *format, ...);

// NONE if there is none. The second sets the error then.
uint32_t rig_bone_find(const RigModel *model, const char *name);
uint32_t rig_bone_need(const RigModel *model, const char *name, const char *field, PhysdError *error);

// Whether `bone` is `root` or under it.
static inline bool rig_bone_within(const RigModel *model, uint32_t bone, uint32_t root) {
    uint32_t place = model->bones[bone].first;
    return place >= model->bones[root].first && place < model->bones[root].end;
}

// Whether any of the patterns, which may start or end with *, fits the name.
bool rig_names_match(PhysdNames patterns, const char *name);

#endif
