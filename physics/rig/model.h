// What is built once from a rig's definition: immutable, counted, and shared by copies of a world.
#ifndef PHYSICS_RIG_MODEL_H
#define PHYSICS_RIG_MODEL_H

#include "physics/base/array.h"
#include "physics/geometry/compound.h"
#include "physics/rig/frame.h"

typedef struct RigBone {
    uint32_t parent; // NONE for a root
    uint32_t first,
        end;    // it is at `first` in the model's `order`, and all that is under it follows, to `end`
    Frame rest; // in the body's frame
    // Its `colliders` are the definition's, so a mesh is physd_geometry_source(shape.geometry), and its
    // `pieces` are ready for physics/collide. NULL for a bare bone.
    Compound *geometry;
    bool in_ragdoll;
} RigBone;

typedef enum ShapeSource { SOURCE_AUTHORED, SOURCE_MADE, SOURCE_GEOMETRY } ShapeSource;

typedef struct BoneShape {
    Shape shape;
    Frame frame; // in its bone's
    uint32_t bone;
    PhysdRigLayer layer;
    ShapeSource source;
    PhysdGeometry *geometry; // of a hull or a mesh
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

    uint64_t identity; // equal for parts whose states mean the same
    size_t state_offset;
    const uint32_t *felt; // those of the model's shapes that it feels
    uint32_t felt_count;
} RigPart;

// Parts step in this order.
typedef enum RigStage { STAGE_RAGDOLL, STAGE_SWINGS, STAGE_MESHES, STAGE_COUNT } RigStage;

static inline RigStage rig_part_stage(const RigPart *part) {
    PhysdRigPartKind kind = part->def->kind;
    return kind == PHYSD_RIG_RAGDOLL ? STAGE_RAGDOLL : kind < PHYSD_RIG_CLOTH ? STAGE_SWINGS : STAGE_MESHES;
}

typedef struct RigBlock RigBlock;

typedef struct RigModel {
    PhysdRigDef def; // a deep copy
    RigBone *bones;
    uint32_t *order;   // of the bones: depth first
    uint32_t *by_name; // the bones, sorted
    BoneShape *shapes;
    uint32_t shape_count;
    RigPart *parts;                         // as the definition lists them
    uint32_t *sequence;                     // of the parts, as they are stepped
    uint32_t stage_starts[STAGE_COUNT + 1]; // in that
    uint32_t ragdoll;                       // among the parts, or NONE
    uint32_t layers;                        // that any part feels
    uint32_t work;
    float reach;       // from the bones' pivots, of every part and shape
    size_t state_size; // of all the parts
    uint64_t hash, skeleton_hash;
    size_t bytes;
    RigBlock *blocks;
    atomic_uint references;
} RigModel;

// Returns one reference: to a new model, or to one of the `known` that is the same.
RigModel *rig_model_build(const PhysdRigDef *def, RigModel *const *known, uint32_t known_count,
                          PhysdError *error);
void rig_model_release(RigModel *model);

// Zeroed, aligned to 16 bytes, and freed with the model. NULL sets the error.
void *rig_model_alloc(RigModel *model, size_t count, size_t size, PhysdError *error);

// Leaves a warning for the reply. False when memory runs out.
__attribute__((format(printf, 4, 5))) bool rig_part_warn(RigModel *model, RigPart *part, PhysdError *error,
                                                         const char *format, ...);

// NONE if there is none. The second sets the error then.
uint32_t rig_bone_find(const RigModel *model, const char *name);
uint32_t rig_bone_need(const RigModel *model, const char *name, const char *field, PhysdError *error);

// The steps of a build. The first checks the definition's lists and makes the model's copy of it.
bool rig_model_copy(RigModel *model, const PhysdRigDef *def, PhysdError *error);
bool rig_skeleton_build(RigModel *model, PhysdError *error);
bool bone_shapes_build(RigModel *model, PhysdError *error);
bool bone_shapes_choose(RigModel *model, RigPart *part, PhysdError *error);

// Fills `sequence` and `stage_starts`. `swung` has, by bone, the spring or chain that moves it.
bool rig_sequence_build(RigModel *model, const RigPart *const *swung, PhysdError *error);

// Normalises the rotation.
bool rig_frame_accept(Frame *frame, PhysdError *error);

// Puts "list[index]." before the error's field. Returns false.
bool rig_error_in(PhysdError *error, const char *list, uint32_t index);

// Whether `bone` is `root` or under it.
static inline bool rig_bone_within(const RigModel *model, uint32_t bone, uint32_t root) {
    uint32_t place = model->bones[bone].first;
    return place >= model->bones[root].first && place < model->bones[root].end;
}

// Where a bone is among a part's, or NONE.
static inline uint32_t rig_part_place(const RigPart *part, uint32_t bone) {
    for (uint32_t i = 0; i < part->bone_count; i++) {
        if (part->bones[i] == bone) {
            return i;
        }
    }
    return NONE;
}

// Whether any of the patterns, which may start or end with *, fits the name.
bool rig_names_match(PhysdNames patterns, const char *name);

#endif
