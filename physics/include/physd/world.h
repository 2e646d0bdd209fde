// A world: creation, settings, stepping, copies and hashes. One thread uses a world at a time.
#ifndef PHYSD_WORLD_H
#define PHYSD_WORLD_H

#include "physd/base.h"

#define PHYSD_MIN_TICK_RATE 1
#define PHYSD_MAX_TICK_RATE 10000
#define PHYSD_MAX_SUBSTEPS 64
#define PHYSD_MAX_GRAVITY 1e6 // m/s^2 along an axis
#define PHYSD_MAX_WIND 1e3    // m/s along an axis

// Quality against cost, for all soft bodies. Every field takes four bytes, so that it has no padding.
typedef struct PhysdSoftSettings {
    uint32_t max_extra_substeps;  // for a body that is hit fast or loaded hard
    float contact_stiffening;     // how quickly a contact undoes an overlap
    float resweep_strain;         // past which a body's elements are solved twice in a substep; 0 for never
    float recovery_pace;          // m/s: the fastest that an overlap or a tangle is undone
    uint32_t tangle_detection;    // 0 or 1: a closed surface that has passed through itself is led back
    uint32_t overlap_constraints; // 0 or 1: what is deep inside a closed surface is pushed out
    uint32_t fem_max_dense_dofs;  // the largest system that is factorised
    uint32_t fem_max_iterations;
    float fem_tolerance;
} PhysdSoftSettings;

typedef enum PhysdRigQuality { PHYSD_RIG_LOW, PHYSD_RIG_MEDIUM, PHYSD_RIG_HIGH } PhysdRigQuality;

// Quality against cost, for all rigs. It has no padding either.
typedef struct PhysdRigSettings {
    PhysdPoint viewpoint;
    uint32_t has_viewpoint;   // 0: every rig counts as near
    float range, flesh_range; // m from the viewpoint, past which a rig, or its flesh, is as animated
    PhysdRigQuality quality;
    uint32_t budget; // work for each tick, past which rigs take turns; 0 takes it from the quality
    uint32_t layers; // that parts may feel: a bit for each PhysdRigLayer
    uint32_t enabled, cloth, flesh, liquids; // 0 or 1
} PhysdRigSettings;

typedef struct PhysdSettings {
    PhysdVec3 gravity;           // m/s^2
    float restitution_threshold; // m/s; slower impacts do not bounce
    double tick_rate;            // Hz
    uint64_t seed;               // names the run; part of the hash
    uint32_t substeps;           // of the base tier
    bool sleep;                  // islands at rest stop being simulated
    bool adaptive;               // islands under load get more substeps
    bool free_fall;              // bodies that touch nothing skip the solver
    PhysdVec3 wind;              // m/s; it acts on cloth, and on bodies that set `drag`
    PhysdSoftSettings soft;
    PhysdRigSettings rigs;
} PhysdSettings;

// How a world runs. Nothing here changes what a tick computes.
typedef struct PhysdRuntime {
    PhysdIsa isa;
    size_t memory_budget;    // bytes; edits and ticks that would pass it fail with PHYSD_LIMIT
    uint64_t (*clock)(void); // nanoseconds, for step costs; may be NULL
} PhysdRuntime;

PhysdSettings physd_settings_default(void);
PhysdRuntime physd_runtime_default(void);

PhysdWorld *physd_world_create(const PhysdSettings *settings, const PhysdRuntime *runtime, PhysdError *error);
void physd_world_destroy(PhysdWorld *world);

// An exact copy, in constant time: the two share their arrays until one writes. It serves as snapshot, as
// fork and, by replacing a world, as restore or undo. The copy has no listener. NULL when memory runs out.
PhysdWorld *physd_world_copy(const PhysdWorld *world);

PhysdSettings physd_world_settings(const PhysdWorld *world);
bool physd_world_set_settings(PhysdWorld *world, const PhysdSettings *settings, PhysdError *error);
void physd_world_set_memory_budget(PhysdWorld *world, size_t bytes);

// Runs one tick. Fails only for memory. After PHYSD_NO_MEMORY, from this or any edit, the world is
// half changed: it reports itself broken, and may only be destroyed.
bool physd_world_step(PhysdWorld *world, PhysdError *error);
bool physd_world_is_broken(const PhysdWorld *world);

uint64_t physd_world_tick(const PhysdWorld *world);

// Covers settings, definitions and motion, but not the tick number. Costs only what is awake.
uint64_t physd_world_hash(const PhysdWorld *world);

typedef struct PhysdCounts {
    uint32_t bodies;                                      // of every type, disabled ones too
    uint32_t dynamic, kinematic, static_bodies, bodiless; // by type
    uint32_t awake, sleeping;                             // split the enabled dynamic and kinematic ones
    uint32_t disabled;
    uint64_t colliders;
    uint32_t pairs, touching_pairs, contact_points;
} PhysdCounts;

PhysdCounts physd_world_counts(const PhysdWorld *world);

// Its `bodies` alone, in constant time.
uint32_t physd_world_body_count(const PhysdWorld *world);

// Bytes held. With `other`, only those that the two worlds do not share. Takes constant time.
size_t physd_world_memory(const PhysdWorld *world, const PhysdWorld *other);

typedef enum PhysdStage {
    PHYSD_STAGE_INPUT,
    PHYSD_STAGE_ADVANCE,
    PHYSD_STAGE_BROAD_PHASE,
    PHYSD_STAGE_NARROW_PHASE,
    PHYSD_STAGE_ISLANDS,
    PHYSD_STAGE_SOLVER,
    PHYSD_STAGE_CONTINUOUS,
    PHYSD_STAGE_REACT,
    PHYSD_STAGE_COUNT,
} PhysdStage;

#define PHYSD_TIER_COUNT 6

// What the last tick of this world cost. All zero before its first.
typedef struct PhysdStepCost {
    uint64_t nanoseconds;
    uint64_t stage_nanoseconds[PHYSD_STAGE_COUNT];
    uint32_t awake_bodies, free_bodies, islands, contacts, pairs_collided;
    uint32_t soft_bodies;                   // of those awake
    uint64_t soft_work;                     // their elements and contacts, times their substeps
    uint32_t tier_bodies[PHYSD_TIER_COUNT]; // tier t has substeps << t substeps
} PhysdStepCost;

const char *physd_stage_name(PhysdStage stage);
PhysdStepCost physd_world_step_cost(const PhysdWorld *world);

// What a world knows beyond its definitions: handles, the tick, sleep timers, contacts and their impulses.
// The bytes are the same on every machine and valid for one solver revision. The caller frees them.
uint8_t *physd_world_export_exact(const PhysdWorld *world, size_t *size);

// A new world that continues bit for bit. `rebuilt` has the exporter's settings, and its bodies and joints
// added in the order in which it listed them. Bytes that are damaged or from another world are refused.
PhysdWorld *physd_world_import_exact(const PhysdWorld *rebuilt, const uint8_t *bytes, size_t size,
                                     PhysdError *error);

// For a saved world whose exact state cannot be used.
void physd_world_set_tick(PhysdWorld *world, uint64_t tick);

#endif
