// Soft bodies: particles held together by elastic elements. A body is soft when its definition has `soft`.
// It must be dynamic and have one collider, which gives its density, friction, restitution and filter, and
// for PHYSD_SOFT_MESH its mesh. Its pose and velocities are the rigid motion that best fits its particles.
#ifndef PHYSD_SOFT_H
#define PHYSD_SOFT_H

#include "physd/body.h"
#include "physd/joint.h"

#define PHYSD_MIN_SOFT_RESOLUTION 2
#define PHYSD_MAX_SOFT_RESOLUTION 24
#define PHYSD_MAX_SOFT_CELLS 60000
#define PHYSD_MIN_SOFT_SIZE 1e-2  // m
#define PHYSD_MAX_SOFT_SIZE 1e3   // m
#define PHYSD_MAX_SOFT_HOLDS 1024 // pins and attachments of one body
#define PHYSD_MAX_PIN_NAME_BYTES 63

typedef enum PhysdSoftShape {
    PHYSD_SOFT_BOX,
    PHYSD_SOFT_SPHERE,
    PHYSD_SOFT_BALLOON,
    PHYSD_SOFT_CLOTH, // in the body's XZ plane
    PHYSD_SOFT_MESH,
} PhysdSoftShape;

typedef enum PhysdSoftModel {
    PHYSD_SOFT_COROTATIONAL,
    PHYSD_SOFT_NEO_HOOKEAN,
    PHYSD_SOFT_VOLUME, // springs, and cells that keep their volume
} PhysdSoftModel;

typedef enum PhysdSoftSolver { PHYSD_SOFT_CONSTRAINTS, PHYSD_SOFT_FEM } PhysdSoftSolver;

typedef enum PhysdSoftSurface { PHYSD_SOFT_CAGE, PHYSD_SOFT_SURFACE } PhysdSoftSurface;

struct PhysdSoftForm;

// Every field but the last takes four bytes, so that there is no padding between them.
typedef struct PhysdSoftDef {
    // Changing one of these builds the body anew where it stands, and ties its holds again.
    PhysdSoftShape shape;
    PhysdVec3 size;
    uint32_t resolution; // particles along the longest side
    float cell_size;     // mesh: m; 0 takes it from the resolution

    // These take effect on the running body.
    PhysdSoftSurface collide_with; // mesh
    PhysdSoftModel model;
    PhysdSoftSolver solver;
    float stiffness; // Young's modulus, Pa
    float poisson;
    float damping;            // 0 rings on; 1 settles without overshoot
    float inflation;          // the share of its built volume that `preserve_volume` holds
    float shape_matching;     // Hz
    float plastic_yield;      // strain; 0 is fully elastic
    float plastic_creep;      // 1/s
    float plastic_max;        // strain
    float tear_strain;        // 0 for none
    float tear_force;         // N; 0 for none
    float tear_smoothing;     // s
    float interior_toughness; // multiplies both thresholds away from the surface
    uint32_t max_tears_per_step;
    uint32_t min_piece;                     // elements
    uint32_t preserve_volume, self_contact; // 0 or 1

    const struct PhysdSoftForm *form; // built in place of the shape: see physd/soft_form.h. It reads as NULL
} PhysdSoftDef;

// A 1 m jelly box.
PhysdSoftDef physd_soft_default(void);

bool physd_body_is_soft(const PhysdWorld *world, PhysdBodyId id);
uint32_t physd_world_soft_count(const PhysdWorld *world);
uint64_t physd_world_particle_count(const PhysdWorld *world);

typedef enum PhysdRegionKind {
    PHYSD_REGION_ALL,
    PHYSD_REGION_BOX,
    PHYSD_REGION_NEAREST,
    PHYSD_REGION_PARTICLES
} PhysdRegionKind;

// Some of a body's particles, by where they stand now. A box takes those whose skin reaches into it.
typedef struct PhysdRegion {
    PhysdRegionKind kind;
    bool in_world;               // false: in the body's unit box, -0.5 to 0.5 along each of its axes
    PhysdPoint min, max;         // PHYSD_REGION_BOX
    PhysdPoint point;            // PHYSD_REGION_NEAREST
    PhysdParticleList particles; // PHYSD_REGION_PARTICLES
} PhysdRegion;

// That the body is soft, and that the region is one that it could have. It may still select nothing.
bool physd_region_check(const PhysdWorld *world, PhysdBodyId id, const PhysdRegion *region,
                        PhysdError *error);

// Here and below, a reading function needs a live soft body, and a list is written up to `capacity` while
// its whole length is returned. Particles come in the order of their numbers.
uint32_t physd_soft_select(const PhysdWorld *world, PhysdBodyId id, const PhysdRegion *region,
                           uint32_t *particles, uint32_t capacity);

// Those that touched `other` in the last tick that moved the body.
uint32_t physd_soft_touching(const PhysdWorld *world, PhysdBodyId id, PhysdBodyId other, uint32_t *particles,
                             uint32_t capacity);

typedef struct PhysdParticle {
    PhysdPoint position;
    PhysdVec3 velocity;
    float mass;
    bool pinned;
} PhysdParticle;

PhysdParticle physd_soft_particle(const PhysdWorld *world, PhysdBodyId id, uint32_t particle);

typedef struct PhysdSoftState {
    uint32_t particle_count, cell_count, edge_count, face_count;
    uint32_t pinned_particles, attached_particles, hold_count;
    uint32_t joint_regions; // ends of joints that hold part of it
    uint32_t inverted_cells;
    uint32_t tangled_points; // that the last tick was leading back through a sheet or a mesh
    uint32_t loaded_edges;   // past half of what tears them
    float max_load;          // of any edge, as a share of what tears it
    float max_strain;        // the most that an edge is stretched or squeezed, as a share of its length
    float particle_radius;
    float volume, rest_volume, volume_ratio; // 0, 0 and 1 for an open surface
    float plastic, plastic_mean;             // m: the deepest dent that stayed, and the mean
    float max_speed;                         // of any particle
    PhysdPoint bounds_min, bounds_max;       // skin included
    uint32_t contacts, substeps;             // of the last tick that moved it
    uint64_t work;                           // its part of that tick's PhysdStepCost.soft_work
} PhysdSoftState;

PhysdSoftState physd_soft_state(const PhysdWorld *world, PhysdBodyId id);

// A pin, which makes a region's particles kinematic, or an attachment, which ties each to the point of a
// rigid body at which it stands.
typedef struct PhysdSoftHold {
    char name[PHYSD_MAX_PIN_NAME_BYTES + 1]; // of a pin; empty has "pin1", "pin2" and so on chosen
    PhysdRegion region;
    PhysdBodyId body; // an attachment's rigid body; all zero for a pin
    bool has_target;  // a pin's centre is carried to `target` over the next tick, and kept there
    PhysdPoint target;
    // Of an attachment: for each particle of the region, its point in the rigid body's frame. With none, each
    // is tied where it stands. They read as none.
    const PhysdVec3 *anchors;
    uint32_t anchor_count;
} PhysdSoftHold;

typedef struct PhysdSoftHoldState {
    PhysdSoftHold hold;
    uint32_t particles;
    PhysdPoint center;
    PhysdVec3 force; // with which an attachment pulled its rigid body in the last tick, N
} PhysdSoftHoldState;

// Adds a hold after the others. A pin whose name is taken, and a region with no particle, are refused.
// An attachment goes when its rigid body does.
bool physd_soft_hold(PhysdWorld *world, PhysdBodyId id, const PhysdSoftHold *hold, PhysdError *error);

// Later holds move down by one.
bool physd_soft_release(PhysdWorld *world, PhysdBodyId id, uint32_t hold, PhysdError *error);

// NULL holds the pin where it stands.
bool physd_soft_aim(PhysdWorld *world, PhysdBodyId id, uint32_t hold, const PhysdPoint *target,
                    PhysdError *error);

// A region that was a list of particles reads with none listed.
PhysdSoftHoldState physd_soft_hold_state(const PhysdWorld *world, PhysdBodyId id, uint32_t hold);

// Fills both arrays, which have room for the hold's particles. Returns how far the furthest of an
// attachment's is from its anchor, m.
float physd_soft_hold_ties(const PhysdWorld *world, PhysdBodyId id, uint32_t hold, uint32_t *particles,
                           PhysdVec3 *anchors);

// A push on part of a body. physd_body_push shares one over the whole, or with `at_point` acts as this does.
typedef struct PhysdSoftPush {
    PhysdVec3 force, impulse;
    uint32_t ticks;     // of the force
    PhysdRegion region; // whose particles accelerate alike, unless `at_point`
    bool at_point;      // weighted from all at `point` to none at `radius`, and on at least four particles
    PhysdPoint point;
    float radius; // 0 is twice the spacing of the particles
} PhysdSoftPush;

bool physd_soft_push(PhysdWorld *world, PhysdBodyId id, const PhysdSoftPush *push, PhysdError *error);

// Puts the body back in the shape it was built in, where it stands and moving on as it moved.
bool physd_soft_repair(PhysdWorld *world, PhysdBodyId id, PhysdError *error);

#endif
