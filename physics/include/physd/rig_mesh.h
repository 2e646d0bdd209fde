// The parts of a rig that deform its meshes: cloth and flesh.
#ifndef PHYSD_RIG_MESH_H
#define PHYSD_RIG_MESH_H

#include "physd/base.h"

#define PHYSD_MAX_CLOTH_PARTICLES 16384
#define PHYSD_MAX_CLOTH_ITERATIONS 64
#define PHYSD_EVERY_MESH UINT32_MAX
#define PHYSD_MAX_FLESH_LOBES 8 // of one part: half for each of its bones

// Ended by NULL. The first is the default.
extern const char *const physd_cloth_presets[];
extern const char *const physd_flesh_presets[];

typedef struct PhysdCloth {
    uint32_t mesh;         // among its bone's meshes, or PHYSD_EVERY_MESH
    float stiffness, bend; // 0 to 1: how firmly edges keep their length, and folds their angle
    float pin_height;      // the share of its height, from the top, that is sewn to the bone
    float anchor;          // the pull toward the animated shape, 1/s
    float damping;         // 0 to 1, of its motion against the animated shape
    float drag;            // 1/s, against the air
    float inertia, gravity, radius, friction;
    uint32_t iterations;
    uint32_t max_particles; // a mesh with more welded vertices is left as modelled
} PhysdCloth;

// Of a bone.
typedef enum PhysdAxis {
    PHYSD_AXIS_AUTO,
    PHYSD_AXIS_PLUS_X,
    PHYSD_AXIS_MINUS_X,
    PHYSD_AXIS_PLUS_Y,
    PHYSD_AXIS_MINUS_Y,
    PHYSD_AXIS_PLUS_Z,
    PHYSD_AXIS_MINUS_Z,
} PhysdAxis;

typedef enum PhysdPivotKind { PHYSD_PIVOT_BONE, PHYSD_PIVOT_AUTO, PHYSD_PIVOT_POINT } PhysdPivotKind;

typedef struct PhysdFleshPivot {
    PhysdPivotKind kind; // auto: the base of the cage
    PhysdVec3 point;     // in the bone's frame
} PhysdFleshPivot;

// What has no unit here is a share or a factor.
typedef struct PhysdFlesh {
    float frequency; // of the whole, Hz; times `firmness`, over the root of `softness`
    float softness, firmness;
    float meat;            // 0 to 2: more damps sooner, sags more and keeps a dent longer
    PhysdVec3 soft_center; // in the bone's frame
    float soft_radius;     // m; 0: all of it is soft
    float limit, reach;    // the furthest that a node moves, m, and the share of that which swinging uses
    PhysdAxis tip, up;     // toward the free end, and toward the side that it hangs from
    PhysdFleshPivot pivot;
    float anchor_from, anchor_full, anchor_hold; // the top is held from one share of the height to the other
    float anchor_depth[2]; // and from base to tip it goes from held to free between these
    float lump_damping, lump_inertia;
    float lump_share;   // of the inertia; the nodes take the rest
    float lump_side;    // times the stiffness, sideways
    float lump_stiffen; // stiffness gained at the end of its travel
    float node_damping, node_shape, node_link;
    float node_gravity;            // its sag on Earth, m
    float squeeze_in, squeeze_out; // of the way to giving in to its partner, or back, in 1/60 s
    float squeeze_k, squeeze_rim;
    float volume, bulge; // given back of what swinging changes, and of what dents take
    float rigid;         // of the swing, that turns about the pivot and does not slide
    float turn;
    float step_rise, step_sway; // m
    float dressed_stiff, dressed_limit, dressed_couple;
} PhysdFlesh;

// One of a bone's geometries, within a part's mesh. A mesh keeps its vertices and triangles in order.
typedef struct PhysdRigPatch {
    uint32_t bone, geometry;
    uint32_t first_vertex, vertex_count;
    uint32_t first_triangle, triangle_count;
} PhysdRigPatch;

typedef struct PhysdRigMesh {
    const PhysdRigPatch *patches;
    const uint32_t *indices; // three for each triangle
    uint32_t patch_count, vertex_count, triangle_count;
} PhysdRigMesh;

// Empty for a part that is neither cloth nor flesh. With `cage`, flesh gives its cages, as a patch each, in
// place of what they move. It lasts until the next edit.
PhysdRigMesh physd_rig_mesh(const PhysdWorld *world, PhysdBodyId id, uint32_t part, bool cage);

// Works out where some of those vertices are in the world. No tick does.
void physd_rig_vertices(const PhysdWorld *world, PhysdBodyId id, uint32_t part, bool cage, uint32_t first,
                        uint32_t count, PhysdPoint *vertices);

typedef struct PhysdClothState {
    uint32_t particles, pinned; // none if it is left as modelled
    float stretch;              // of its most stretched edge, as a share of its length
} PhysdClothState;

PhysdClothState physd_cloth_state(const PhysdWorld *world, PhysdBodyId id, uint32_t part);

// A piece of flesh that has a cage of its own.
typedef struct PhysdLobeState {
    uint32_t bone;
    PhysdPoint center; // in the world
    PhysdVec3 swing;   // of the whole, from where it is animated, along world axes
    float volume_ratio;
    float dent; // the deepest, m
    bool resting;
} PhysdLobeState;

// Returns how many there are.
uint32_t physd_flesh_state(const PhysdWorld *world, PhysdBodyId id, uint32_t part,
                           PhysdLobeState lobes[PHYSD_MAX_FLESH_LOBES]);

#endif
