// Flesh: cages fitted to the meshes on a bone. A step moves only the cages, and a read moves the meshes.
#ifndef PHYSICS_RIG_FLESH_H
#define PHYSICS_RIG_FLESH_H

#include "physics/rig/flesh_sphere.h"
#include "physics/rig/mesh.h"
#include "physics/rig/shapes.h"

typedef struct CageNode {
    Vec3 rest;     // from the cage's centre
    Vec3 tuck;     // from the node to the centre of the ball that feels for it, just under the surface
    float depth;   // from 0 at the base to 1 at the tip
    float freedom; // how much of a swing it shows
    float swell;   // and of a bulge
} CageNode;

// A vertex that stands well out of a face of the cage, such as a box's corner. It feels for that face's
// nodes.
typedef struct Peak {
    uint32_t face;
    Vec3 shares; // of their spokes
    Vec3 beyond; // the rest of its way from the middle
} Peak;

// A piece of flesh with a cage of its own, in its bone's frame.
typedef struct Lobe {
    uint32_t bone;
    uint32_t partner; // the nearest other lobe, or NONE
    Vec3 center, half;
    Vec3 arm;                // from the pivot to the centre
    Vec3 sideways;           // 1 along the axis that is neither its tip's nor its up; else zero
    float size, outer, ball; // the radii of the cage, on average and at most, and of a node's ball
    float volume;            // six times the cage's
    CageNode nodes[CAGE_NODES];
    uint32_t peak_count;
    Peak peaks[SHELL_FACES];
} Lobe;

// How a point follows a cage: three nodes of the shell, and the middle for the rest of `softness`.
typedef struct Binding {
    uint16_t lobe, face;
    float softness; // 0 outside the soft zone
    Vec3 shares;
} Binding;

// A patch that rides on the flesh in one piece, as its middle does.
typedef struct Rider {
    Binding binding;
    Vec3 middle; // in its bone's frame
} Rider;

typedef enum BoneRole { ROLE_RESTED_ON, ROLE_PRESSES, ROLE_FLESH, ROLE_CARRIED } BoneRole;

typedef struct Flesh {
    RigMesh mesh, cages;
    uint8_t *roles; // by bone
    Lobe *lobes;
    uint32_t lobe_count;
    uint32_t first_rider; // among the patches
    Binding *bindings;    // by vertex, up to that patch
    Rider *riders;
    Sphere sphere;
} Flesh;

typedef struct NodeState {
    Vec3 lag, lag_velocity;
    float dent, dent_velocity; // as a share of the way to the middle
    float wake;                // the dent that it returns to for now
    Vec3 moved;                // by everything together
} NodeState;

// Floats alone, in the bone's frame unless they say otherwise.
typedef struct LobeState {
    Frame frame;         // the bone's, when it was last stepped
    Vec3 velocity, spin; // of the animated centre, along world axes
    Vec3 lump, lump_velocity;
    Vec3 shove;       // how far presses hold the lump aside
    float squeeze;    // how far it has given way to its partner, m
    float phase, bob; // of a walk, in strides, and how hard the animation itself shakes it, m/s^2
    NodeState nodes[CAGE_NODES];
} LobeState;

typedef struct FleshState {
    float still;    // how long nothing has moved it or changed around it, s
    float stamp[2]; // of what surrounds it
    float flags;    // that its last step gave
    LobeState lobes[];
} FleshState;

// Times a cage's outer radius: how far from its centre swinging and swelling can take a node.
#define FLESH_REACH 2.0f

// A region that has been still for this long rests, in s.
#define FLESH_REST_SECONDS 0.5f

bool flesh_build(RigModel *model, RigPart *part, PhysdError *error);

// flesh_fit.c: gives the patches from `first` up to `end`, which are on or under `bone`, their lobes.
bool flesh_fit(RigModel *model, RigPart *part, Flesh *flesh, uint32_t bone, uint32_t first, uint32_t end,
               PhysdError *error);

// `point` is in the lobe's bone's frame. The search for its face starts from `face`.
Binding flesh_bind(const Flesh *flesh, const PhysdFlesh *def, uint32_t lobe, Vec3 point, uint32_t face);

// Six times the volume within a cage whose nodes are at these offsets from its middle.
float cage_volume(const Sphere *sphere, const Vec3 spokes[SHELL_NODES]);

// A lobe on its way through a step.
typedef struct LobeWork {
    const RigStep *step;
    const PhysdFlesh *def;
    const Flesh *flesh;
    const Lobe *lobe;
    LobeState *state;
    float frequency;         // of the lump, Hz
    Frame space;             // the bone's axes, at the animated centre
    Plane meeting;           // it stays behind this; the normal is zero while it has no partner
    Vec3 places[CAGE_NODES]; // from the animated centre
} LobeWork;

// flesh_swing.c: advances the lump and the nodes' lag, and fills `places`.
void lobe_swing(LobeWork *work);

// Dressed, a pair's lumps are drawn to move alike.
void lobes_couple(LobeWork *work, const LobeWork *partner);

// flesh_press.c: finds where a lobe meets its partner, before either is dented.
void lobe_squeeze(LobeWork *work, const LobeWork *partner);

// Dents `places`, gives the volume back and stores them. Returns the part's flags.
uint32_t lobe_press(LobeWork *work, const RigShapes *shapes);

// What dents and lagging nodes swing at, in Hz.
static inline float lobe_node_frequency(const LobeWork *work) {
    return work->frequency * (1.0f + 3.0f * work->def->node_shape);
}

// Times every damping ratio: 1 at the usual `meat`.
static inline float flesh_deadness(const PhysdFlesh *def) {
    return 0.75f + 0.5f * def->meat;
}

static inline float smooth_step(float from, float to, float value) {
    float share = float_clamp((value - from) / float_max(to - from, 1e-6f), 0.0f, 1.0f);
    return share * share * (3.0f - 2.0f * share);
}

static inline Vec3 vec3_inverse(Vec3 v) {
    return (Vec3){1.0f / v.x, 1.0f / v.y, 1.0f / v.z};
}

#endif
