// What a world stores about a rig, and what the files of this folder do with it.
#ifndef PHYSICS_RIG_RIG_H
#define PHYSICS_RIG_RIG_H

#include "physics/rig/shapes.h"
#include "physics/world/parts.h"

// The most ticks between two steps of a rig in a crowd.
#define LONGEST_TURN 6

// Within this of the viewpoint, in m, a rig never waits and its flesh feels everything.
#define NEAR_RANGE 8.0

// Hashed and saved whole, like the two below.
typedef struct RigStatus {
    Pose seen; // the body's, at the last step
    double clip_time;
    Vec3 velocity; // of the origin, over the last step
    float still_seconds;
    Bounds bounds; // around all that it is and can reach
    PhysdRigActivity activity;
    uint32_t waited, period; // ticks since its last step, and between its steps
    uint32_t still;
    PhysdRagdollMode ragdoll;
    float muscle;
    float ragdoll_seconds; // left of a recovery or a fade
    float ragdoll_share;   // of its motion that a fade leaves

    // Only ever compared, and left out of the hash, since they depend on how the rig came about.
    uint64_t surroundings; // a stamp of all that it feels, as it came to rest
    uint64_t stirs;        // rises whenever it moves enough to wake another
    uint64_t steps;        // of its parts
} RigStatus;

// A bone is shown at its parent's frame, times `animated`, times `offset`.
typedef struct BoneMotion {
    Frame held;
    Frame animated; // by the clip, or else as held
    Frame offset;   // by the parts
    Vec3 scale;
} BoneMotion;

typedef struct PartStatus {
    float weight;
    uint32_t active; // its state is in use
    uint32_t result; // of its last step
} PartStatus;

// The keys of one bone.
typedef struct Track {
    uint32_t first, count;
} Track;

struct Rig {
    RigModel *model;
    PhysdRigControls controls;
    RigStatus status;
    ARRAY(BoneMotion) bones;
    ARRAY(Frame) shown;
    ARRAY(Frame) before; // as shown after the last step
    ARRAY(PartStatus) parts;
    ARRAY(uint32_t) states; // of the parts, one after another

    float clip_duration;
    bool clip_loops;
    uint64_t clip_hash;
    ARRAY(PhysdBoneKey) keys;
    ARRAY(Track) tracks;
    ARRAY(PhysdClipImpulse) impulses;
};

typedef struct RigScratch {
    ARRAY(RigShape) shapes;
    ARRAY(char) bytes;
    ARRAY(uint8_t) placed;
    IndexArray stepping; // the bodies whose rigs want a step

    // Over every rig, built when one first looks for others in a tick.
    TreeHeader header;
    ARRAY(TreeNode) nodes;
    ARRAY(TreeLeaf) leaves;
    ARRAY(char) building;
    bool has_tree;

    // After a tick that found nothing to do, what would have to change before another could.
    bool quiet;
    uint64_t quiet_hash; // the world's resting one
    PhysdSettings quiet_settings;
} RigScratch;

static inline const Rig *world_rig(const PhysdWorld *world, uint32_t body) {
    return part_read(world, PART_RIG, body);
}

// With the arrays that a tick writes made its own.
Rig *rig_write(PhysdWorld *world, uint32_t body);

static inline void *rig_part_state(const Rig *rig, const RigPart *part) {
    return rig->states.items + part->state_offset / sizeof(uint32_t);
}

// Of the body's origin.
Vec3 rig_body_velocity(const PhysdWorld *world, uint32_t body);

// Where the bone's parent and its animation put it, for a body that is turned so.
static inline Frame rig_bone_base(const Rig *rig, Quat rotation, uint32_t bone) {
    uint32_t parent = rig->model->bones[bone].parent;
    Frame above = parent != NONE ? rig->shown.items[parent] : (Frame){.rotation = rotation};
    return frame_compose(above, rig->bones.items[bone].animated);
}

// Sets the bone's `offset` so that it will be shown at `frame`. Its parent must be shown already.
static inline void rig_bone_offset_to(Rig *rig, Quat rotation, uint32_t bone, Frame frame) {
    Frame offset = frame_relative(rig_bone_base(rig, rotation, bone), frame);
    rig->bones.items[bone].offset = (Frame){offset.position, quat_normalize(offset.rotation)};
}

// Works out `shown` for the bones from `first` to `end` in the model's order, or for all with their bounds.
void rig_show_some(Rig *rig, Quat rotation, uint32_t first, uint32_t end);
void rig_show(Rig *rig, Quat rotation);
void rig_bound(Rig *rig);

// Ends its rest, after an edit.
void rig_stir(Rig *rig);

// A part that is left out lets go of its bones. The caller shows the rig again.
void rig_part_stop(Rig *rig, uint32_t index);

// Stops every part, and has the next step take the pose as it is now for where it has always been.
void rig_restart(Rig *rig, Quat rotation);

// Starts the part if it was left out.
void rig_part_start(Rig *rig, uint32_t index);
void rig_part_kick(Rig *rig, uint32_t index, uint32_t bone, Vec3 velocity);

bool rig_is_playing(const Rig *rig);

// Sets the bones' `animated` for the clip's time.
void rig_animate(Rig *rig);

// Moves the clip's time on, and gives the kicks that it passes.
void rig_play(Rig *rig, Quat rotation, double seconds);

// Moves a recovery or a fade on.
void ragdoll_pass_time(RigStatus *status, float seconds);

// While its rig waits its turn, keeps a limp ragdoll where it lies in the world.
void ragdoll_wait(Rig *rig, const Pose *pose);

// How much of the ragdoll shows; 0 when it is off.
float ragdoll_share(const RigStatus *status);

// Of one step at medium quality.
uint32_t rig_work(const Rig *rig);

// From the viewpoint, in m; 0 if there is none.
double rig_distance(const PhysdWorld *world, uint32_t body);

// How far from it a rig, or its flesh, is simulated.
double rig_range(const PhysdRigSettings *settings, bool flesh);

// A step covers the ticks since a rig's last one. It is each stage in turn, and then its end.
void rig_step_stage(PhysdWorld *world, uint32_t body, RigStage stage);
void rig_step_end(PhysdWorld *world, uint32_t body);

// A number that changes whenever something that the rig could feel does.
uint64_t rig_surroundings(PhysdWorld *world, uint32_t body);

// Whether an awake body has a rig or is near one. True too if finding out would cost more than asking each
// rig.
bool rigs_near_awake_bodies(PhysdWorld *world);

// Inside a change: the rig that an edit is for, or NULL with the error set.
const Rig *rig_for_edit(const PhysdWorld *world, PhysdBodyId id, PhysdError *error);

// That each key's bone exists and its frame can be accepted. `list` names them in the error.
bool rig_check_keys(const Rig *rig, const PhysdBoneKey *keys, uint32_t count, const char *list,
                    PhysdError *error);

#endif
