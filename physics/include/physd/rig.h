// Rigs: a skeleton on a body, its animation, and the parts that add secondary motion to it. A rig feels the
// world and never pushes back.
#ifndef PHYSD_RIG_H
#define PHYSD_RIG_H

#include "physd/collider.h"
#include "physd/rig_mesh.h"

#define PHYSD_MAX_BONES 1024
#define PHYSD_MAX_RIG_PARTS 256
#define PHYSD_MAX_RIG_SHAPES 4096 // colliders, and likewise all the geometry of one skeleton
#define PHYSD_MAX_RIG_PATTERNS 64 // in one allow or deny list
#define PHYSD_MAX_CLIP_KEYS 1000000
#define PHYSD_MAX_CLIP_IMPULSES 1024
#define PHYSD_MAX_RAGDOLL_BONES 128
#define PHYSD_MAX_RIG_FREQUENCY 1e3 // Hz
#define PHYSD_MAX_RIG_RATE 1e3      // a damping, a drag or a gravity
#define PHYSD_MAX_RIG_SCALE 100     // a firmness, a softness, a friction or a clip's speed
#define PHYSD_MAX_RIG_LENGTH 1e3    // m: any offset or size
#define PHYSD_MAX_RIG_SPEED 1e3     // m/s along an axis: a kick or a wind
#define PHYSD_MAX_RIG_SECONDS 1e6
#define PHYSD_NO_BONE UINT32_MAX

typedef struct PhysdNames {
    const char *const *items;
    uint32_t count;
} PhysdNames;

typedef struct PhysdFrame {
    PhysdVec3 position;
    PhysdQuat rotation;
} PhysdFrame;

// How shapes for parts to bump into are made from a bone's geometry.
typedef enum PhysdMadeShapes {
    PHYSD_MADE_AUTO,   // exact for a few solids, else simple
    PHYSD_MADE_EXACT,  // the geometry itself
    PHYSD_MADE_SIMPLE, // one capsule or box around all of it
    PHYSD_MADE_OFF,
} PhysdMadeShapes;

typedef struct PhysdBone {
    const char *name;
    const char *parent;            // NULL: the body. Bones may come in any order
    PhysdFrame rest;               // local to the parent
    const PhysdCollider *geometry; // what is modelled on it: only shape, position and rotation count
    uint32_t geometry_count;
    PhysdMadeShapes made;
} PhysdBone;

// A part feels the shapes whose layers it lists, as bits.
typedef enum PhysdRigLayer {
    PHYSD_LAYER_BODY,    // its own rig's shapes
    PHYSD_LAYER_WORLD,   // the colliders of bodies that are neither players nor mobs
    PHYSD_LAYER_OTHER,   // the body shapes of other rigs
    PHYSD_LAYER_PLAYERS, // the colliders of characters
    PHYSD_LAYER_MOBS,    // the colliders of other bodies that have a rig
    PHYSD_LAYER_LIMB,    // shapes that were put on this layer, on any rig
    PHYSD_LAYER_COUNT,
} PhysdRigLayer;

#define PHYSD_ALL_LAYERS ((1U << PHYSD_LAYER_COUNT) - 1)

// Local to its bone.
typedef struct PhysdRigCollider {
    const char *bone;
    PhysdShapeKind shape; // a sphere, capsule or box
    PhysdRigLayer layer;
    PhysdVec3 center;   // sphere, box
    PhysdVec3 from, to; // capsule: the centres of its caps
    float radius;       // sphere, capsule
    PhysdVec3 size;     // box: full extents
    PhysdQuat rotation; // box
} PhysdRigCollider;

// Below, `gravity` is in m/s^2 on Earth, and follows the world's in direction and in proportion. `inertia`
// is the share of the body's acceleration that the part feels.

typedef struct PhysdSpringBone {
    float frequency, damping; // Hz, and a ratio
    float inertia, gravity;
    PhysdVec3 tip; // from the pivot toward the mass, in the bone's frame
    float length;  // of that lever
    uint32_t rotate, translate;
    PhysdVec3 lower, upper; // limits on the turn about each of the bone's axes
    float max_translate;
    float radius; // of the mass
    float squish; // how much a press flattens the bone
} PhysdSpringBone;

typedef struct PhysdChain {
    float frequency, damping; // of the pull toward the animated shape
    float inertia, gravity;
    float drag; // 1/s, against the air
    float radius, friction;
    float max_angle;  // of a segment, from its animated direction
    float tip_length; // of the last bone
} PhysdChain;

typedef struct PhysdRagdoll {
    float radius, gravity, friction;
    float damping;         // 1/s, against the air
    float min_joint_angle; // between the two limbs at a joint
} PhysdRagdoll;

// What a ragdoll is told about one of its bones.
typedef struct PhysdRagdollLink {
    const char *bone;
    const char *parent; // NULL: its nearest ancestor in the ragdoll
    PhysdVec3 tip;      // a further joint, in the bone's frame; zero for none
} PhysdRagdollLink;

// In the order in which they are stepped, except that springs and chains go together, parents first.
typedef enum PhysdRigPartKind {
    PHYSD_RIG_RAGDOLL,
    PHYSD_RIG_SPRING,
    PHYSD_RIG_CHAIN,
    PHYSD_RIG_CLOTH,
    PHYSD_RIG_FLESH,
    PHYSD_RIG_KIND_COUNT,
} PhysdRigPartKind;

typedef struct PhysdRigPart {
    const char *name; // unique among its kind
    PhysdRigPartKind kind;
    uint32_t preset; // that it started from
    PhysdNames bones;
    uint32_t collides_with; // a bit for each PhysdRigLayer
    // Of its own rig's bones it feels only the first, if there are any, and never the second. A name may
    // start or end with *.
    PhysdNames collide_bones, ignore_bones;
    float weight;              // how much of its motion shows, from 0 to 1
    PhysdNames carry, presses; // flesh: bones that ride on it, and patterns of those that press into it
    const PhysdRagdollLink *links;
    uint32_t link_count;
    union { // four-byte numbers alone
        PhysdRagdoll ragdoll;
        PhysdSpringBone spring;
        PhysdChain chain;
        PhysdCloth cloth;
        PhysdFlesh flesh;
    };
} PhysdRigPart;

// The names of each kind's presets, ended by NULL. The first is the default.
extern const char *const physd_spring_bone_presets[];
extern const char *const physd_chain_presets[];

// With no name and no bones.
PhysdRigPart physd_rig_part_default(PhysdRigPartKind kind, uint32_t preset);

typedef struct PhysdRigDef {
    const PhysdBone *bones;
    const PhysdRigCollider *colliders;
    const PhysdRigPart *parts;
    uint32_t bone_count, collider_count, part_count;
    bool made_shapes;   // false: no bone has any
    uint32_t max_cubes; // the most solids that PHYSD_MADE_AUTO keeps as they are
} PhysdRigDef;

PhysdRigDef physd_rig_default(void);

// Gives a body a rig, replaces its rig, or with NULL takes it off. While the bones keep their names, parents
// and rest frames, the animation stays, and so does the motion of each part that keeps its name and bones.
// If a part is refused, `error->field` starts with "parts." and `error->item` says which.
bool physd_rig_set(PhysdWorld *world, PhysdBodyId id, const PhysdRigDef *def, PhysdError *error);

// NULL for a body with no rig, which no other reading function takes. It lasts until the next edit.
const PhysdRigDef *physd_rig_get(const PhysdWorld *world, PhysdBodyId id);

// Its index in the definition, or PHYSD_NO_BONE.
uint32_t physd_rig_find_bone(const PhysdWorld *world, PhysdBodyId id, const char *name);

typedef struct PhysdRigControls {
    uint32_t enabled; // 0: exactly the animation
    float firmness;   // scales every frequency
    float softness;   // scales flesh's own
    uint32_t dressed;
    PhysdVec3 wind;   // m/s, on top of the world's
    float clip_speed; // 0 holds the clip
} PhysdRigControls;

PhysdRigControls physd_rig_controls_default(void);
bool physd_rig_set_controls(PhysdWorld *world, PhysdBodyId id, const PhysdRigControls *controls,
                            PhysdError *error);

// Scales the weight that a part was defined with.
bool physd_rig_set_weight(PhysdWorld *world, PhysdBodyId id, uint32_t part, float weight, PhysdError *error);

// A bone's animated frame, local to its parent, at a time of a clip.
typedef struct PhysdBoneKey {
    uint32_t bone;
    float time;
    PhysdFrame frame;
} PhysdBoneKey;

// Holds these bones so, wherever no clip moves them. Times are ignored.
bool physd_rig_set_pose(PhysdWorld *world, PhysdBodyId id, const PhysdBoneKey *keys, uint32_t count,
                        PhysdError *error);

// Kicks the parts on a bone each time that the clip passes.
typedef struct PhysdClipImpulse {
    uint32_t bone;
    float time;
    PhysdVec3 velocity; // in the body's frame
} PhysdClipImpulse;

typedef struct PhysdClip {
    float duration;           // 0 for no clip
    bool loop;                // false: it holds its end
    const PhysdBoneKey *keys; // by bone, then by rising time
    const PhysdClipImpulse *impulses;
    uint32_t key_count, impulse_count;
} PhysdClip;

// Plays it from the start.
bool physd_rig_set_clip(PhysdWorld *world, PhysdBodyId id, const PhysdClip *clip, PhysdError *error);
bool physd_rig_seek(PhysdWorld *world, PhysdBodyId id, double time, PhysdError *error);
PhysdClip physd_rig_clip(const PhysdWorld *world, PhysdBodyId id);

// Adds a velocity, along world axes, to one of a part's bones, or with PHYSD_NO_BONE to all of it.
bool physd_rig_kick(PhysdWorld *world, PhysdBodyId id, uint32_t part, uint32_t bone, PhysdVec3 velocity,
                    PhysdError *error);

typedef enum PhysdRagdollMode {
    PHYSD_RAGDOLL_OFF,
    PHYSD_RAGDOLL_LOOSE,      // let go, with a muscle from 0 (limp) to 1 (exactly the animation)
    PHYSD_RAGDOLL_RECOVERING, // the muscle returns over some seconds, and then it is off
    PHYSD_RAGDOLL_FADING,     // the pose blends into the animation, and then it is off
} PhysdRagdollMode;

// `amount` is the muscle when loose, and the seconds when recovering or fading.
bool physd_rig_set_ragdoll(PhysdWorld *world, PhysdBodyId id, PhysdRagdollMode mode, float amount,
                           PhysdError *error);

// Puts the bones of a ragdoll that is not off where they lie, local to their parents and at rest.
bool physd_rig_lay_ragdoll(PhysdWorld *world, PhysdBodyId id, const PhysdBoneKey *keys, uint32_t count,
                           PhysdError *error);

// Puts every part back where the animation has it now, at rest.
bool physd_rig_reset(PhysdWorld *world, PhysdBodyId id, PhysdError *error);

typedef enum PhysdRigActivity {
    PHYSD_RIG_MOVING,
    PHYSD_RIG_RESTING,
    PHYSD_RIG_WAITING, // for its turn in a crowd
    PHYSD_RIG_OUT_OF_RANGE,
    PHYSD_RIG_DISABLED,
} PhysdRigActivity;

typedef struct PhysdRigState {
    PhysdRigControls controls;
    PhysdRigActivity activity;
    bool still;   // no bone and no part moved in its last step
    bool trapped; // some part is
    double clip_time;
    PhysdRagdollMode ragdoll;
    float muscle, ragdoll_seconds; // the latter are those left of a recovery or a fade
    uint32_t work;                 // of one step, in the units of the world's budget
    uint32_t period;               // it takes a step every this many ticks
    uint32_t shapes;               // authored and made
} PhysdRigState;

PhysdRigState physd_rig_state(const PhysdWorld *world, PhysdBodyId id);

// Differs whenever what the rig shows may.
uint64_t physd_rig_stamp(const PhysdWorld *world, PhysdBodyId id);

// The bodies that have a rig, in the world's own order.
uint32_t physd_world_rig_count(const PhysdWorld *world);
PhysdBodyId physd_world_rig_body(const PhysdWorld *world, uint32_t position);

typedef struct PhysdBoneState {
    PhysdPoint position; // in the world, with secondary motion
    PhysdQuat rotation;
    PhysdVec3 scale;  // along its own axes; other than 1 only while it is squished
    PhysdFrame local; // the same, from its parent
    PhysdFrame held;  // as physd_rig_set_pose left it
    bool in_ragdoll;  // it is one of the ragdoll's, and that has begun to move
} PhysdBoneState;

PhysdBoneState physd_rig_bone_state(const PhysdWorld *world, PhysdBodyId id, uint32_t bone);

typedef struct PhysdRigPartState {
    float weight; // as physd_rig_set_weight left it
    bool active;  // its last step simulated it
    bool moving, touching;
    bool trapped; // it could not both keep its lengths and stay out of every shape
    bool has_tip; // a spring's mass, or a chain's free end
    PhysdPoint tip;
    const char *warning; // what its definition asked for and did not get, or NULL
} PhysdRigPartState;

PhysdRigPartState physd_rig_part_state(const PhysdWorld *world, PhysdBodyId id, uint32_t part);

#endif
