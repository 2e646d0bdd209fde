// A kind of part: how it is built and stepped, and what a step gives it.
//
// Positions are from the body's origin along world axes, and velocities are relative to that origin. A part's
// state is one block of four-byte numbers with no pointer and no padding. The rig copies, hashes and saves
// it. It can come from a file, so nothing in it may be trusted as an index.
#ifndef PHYSICS_RIG_KIND_H
#define PHYSICS_RIG_KIND_H

#include "physd/world.h"
#include "physics/rig/model.h"

// What moves slower than this, in m/s, is still.
#define RIG_STILL_SPEED 1e-3f

// A ball that is given no radius has this one, in m, so that a surface still stops it.
#define SMALLEST_RADIUS 1e-3f

#define RIG_LAYER(name) (1U << PHYSD_LAYER_##name)

typedef struct Rig Rig;

typedef struct RigStep {
    PhysdWorld *world;
    uint32_t body;
    Rig *rig;
    const RigModel *model;
    const PhysdRigControls *controls;
    float seconds;     // a tick, or several for a rig that has waited its turn
    uint32_t substeps; // to split that into, for what is not exact over any time
    float effort;      // scales relaxation passes: 0.5, 1 or 1.5 by quality
    Point origin;      // of the body
    Vec3 velocity;     // of the origin, over this step
    Vec3 jolt;         // how much that has changed since the step before
    Quat turn;         // of the body, over this step
    Vec3 gravity;      // the world's, over Earth's: multiply by a part's own
    Vec3 wind;         // the world's and the rig's

    // By bone: the animation with what the parts before this one did, and how the last step ended.
    Frame *frames;
    const Frame *before;
    uint8_t *placed; // by bone: see rig_bone_place
    bool wet;        // some liquid is near

    // Of the part that is being stepped.
    const RigPart *part;
    uint32_t layers; // that it feels now: settings and distance take some away
    float weight;    // its own times the control's; never 0, since it is not stepped then
} RigStep;

// What a step returns.
enum { PART_MOVING = 1 << 0, PART_TOUCHING = 1 << 1, PART_TRAPPED = 1 << 2 };

typedef struct RigKind {
    void (*preset)(PhysdRigPart *def, uint32_t preset); // fills `collides_with` and the kind's settings
    bool feels_geometry; // it meets bones' own geometry in place of made shapes

    // Checks the settings, naming a bad one as the error's field. The model has its bones and shapes, and the
    // part its `def` and at least one of `bones`.
    bool (*build)(RigModel *model, RigPart *part, PhysdError *error);

    // Puts a zeroed state where `step->frames` have the part, at rest. It may feel nothing: `step->world` is
    // NULL. A part starts again whenever it has been left out of a step.
    void (*start)(const RigStep *step, void *state);

    uint32_t (*step)(RigStep *step, void *state);

    // `bone` is one of the part's, or NONE for all. The velocity is along world axes.
    void (*kick)(const RigPart *part, void *state, uint32_t bone, Vec3 velocity);

    // Optional: its free end, in the frame of its last bone.
    Vec3 (*tip)(const RigPart *part);
} RigKind;

extern const RigKind ragdoll_kind, spring_bone_kind, chain_kind, cloth_kind, flesh_kind;
extern const RigKind *const rig_kinds[PHYSD_RIG_KIND_COUNT];

// Moves one of the part's bones. What is under it follows once the part's step is over.
void rig_bone_place(const RigStep *step, uint32_t bone, Frame frame);

// Memory that lasts until the next call, aligned to a cache line and not zeroed.
void *rig_scratch(const RigStep *step, size_t bytes);

// What surrounds a point: a particle's velocity v gains `push` - `drag` v each second.
typedef struct Medium {
    Vec3 push;
    float drag;
} Medium;

// Gravity, the air and any liquid together. `drag` is the part's against the air, in 1/s.
Medium rig_medium(const RigStep *step, Vec3 position, float gravity, float drag, float inertia);

// For reading, between steps.
typedef struct RigView {
    const RigModel *model; // NULL for a body with no rig
    Pose pose;             // in the world, of the space that frames and states are in
    const Frame *frames;   // by bone, as they are shown now
    const Rig *rig;
} RigView;

RigView rig_view(const PhysdWorld *world, uint32_t body);

// A part's state, and how much of it shows. NULL while the part is left out, and so is as modelled. Bones may
// have moved on since its last step, so what is to follow them must be kept relative to them.
const void *rig_view_part(const RigView *view, uint32_t part, float *weight);

#endif
