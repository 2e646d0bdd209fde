// A tick's working view of its soft bodies.
#ifndef PHYSICS_SOFT_WORK_H
#define PHYSICS_SOFT_WORK_H

#include "physics/soft/fem_work.h"
#include "physics/soft/records.h"

// Lanes move these by rows of four floats.
typedef struct Particle {
    _Alignas(32) Vec3 position; // from where the body's origin was when the tick began
    float mass;
    Vec3 velocity;
    float inverse_mass; // 0 while it is pinned, and then its velocity is given
} Particle;

// Elements laid out for lanes, in the scratch's `element_lanes`.
typedef struct Batches {
    size_t offset;
    uint32_t count;
} Batches;

// An awake soft body, through one tick.
typedef struct SoftRun {
    uint32_t body, soft;
    uint32_t group, slot; // in the rigid solver, where its frame stands in for it
    uint32_t first;       // of its particles in the scratch, which are followed by a spare one
    Point origin;
    Vec3 center; // of mass
    Span knots;
    Batches cells, edges, folds;
    float vibration;       // its slowest, as stiff as a substep lets it be, rad/s
    float damping_seconds; // the viscous stress is the elastic one of the strain gained in this time
    float peak_strain;
    bool capped;                     // some element is stiffer than a substep can carry
    bool flowed;                     // some element has yielded
    bool jointed;                    // joints or movers act on its frame
    bool sound;                      // it ended the tick within the accepted range
    Vec3 frame_velocity, frame_spin; // as last given to the rigid solver
    Vec3 angular_acceleration;
    Quat rotation; // of the best fit
} SoftRun;

#define SOFT_CONTACT_PARTICLES 8

// What a contact or a knot has at its other end, unless that is soft.
typedef struct RigidEnd {
    uint32_t slot; // among the solver bodies; NONE for what forces do not move
    Vec3 arm;      // from its centre of mass
    Vec3 velocity; // of that point, when it has no slot
} RigidEnd;

// Keeps a weighted sum of particles' positions on one side of a plane.
typedef struct SoftContact {
    Vec3 normal;         // toward the meeting's soft body
    float separation;    // when the tick began
    Vec3 point;          // from that body's origin
    uint32_t own, count; // the first `own` particles are that body's, and the rest the other's
    uint32_t particles[SOFT_CONTACT_PARTICLES];
    float weights[SOFT_CONTACT_PARTICLES]; // negative for the other's
    uint32_t piece;
    bool untangles; // it leads a point back through a surface
    float friction_static, friction_kinetic, restitution;

    RigidEnd rigid;
    float level; // separation less the normal's part of the weighted sum
    float normal_mass, tangent_mass;
    float wanted_speed;
    float approach_speed;
    float impulse; // in this substep
    Vec3 friction;
    float total_impulse;
} SoftContact;

// The contacts of a soft body with another body, or with itself.
typedef struct SoftMeeting {
    uint64_t key;         // orders it among the others
    uint32_t body, other; // the first is soft
    uint32_t pair;        // NONE with itself
    uint32_t group;
    Span contacts;
    float closing; // how far the fastest of those that will be hit closes in this tick
} SoftMeeting;

// One particle of an attachment.
typedef struct SoftKnot {
    uint32_t particle, hold;
    RigidEnd rigid;
    Vec3 start; // where its anchor was when the tick began
    Vec3 spin;  // of a rigid end with no slot
    Vec3 total_impulse;
} SoftKnot;

// A particle that turns a cluster.
typedef struct ClusterMember {
    uint32_t particle;
    float pull; // its share of the region's mass; 0 if it is only near
} ClusterMember;

// A cluster, through one tick.
typedef struct ClusterRun {
    uint32_t edge, run, slot;
    Span members;
    Pose pose;  // of its solver body, as the tick began
    Vec3 lever; // to there from the region's centre
    float mass; // of its solver body, likewise
    Symmetric inertia;
    Vec3 velocity, spin; // as last given to that
    Vec3 center;         // of the members, as they stand
    float member_mass;
    Symmetric inverse_gyration;
} ClusterRun;

// A point of a surface, measured against a rigid shape.
typedef struct SoftProbe {
    Vec3 normal;
    float separation;
} SoftProbe;

// Something to sort by key.
typedef struct SoftEntry {
    uint64_t key;
    uint32_t item, detail;
} SoftEntry;

// For building a body's elements, and for tearing them.
typedef struct SoftShaping {
    ARRAY(SoftEntry) entries;
    ARRAY(double) sums;
    IndexArray sets, marks, queue, grid, nodes, owners, cluster_pieces;
    Soft piece; // being built
} SoftShaping;

#define SOFT_SHAPING_ARRAYS(X)     \
    FEM_SCRATCH_ARRAYS(X)          \
    X(soft.shaping.entries)        \
    X(soft.shaping.sums)           \
    X(soft.shaping.sets)           \
    X(soft.shaping.marks)          \
    X(soft.shaping.queue)          \
    X(soft.shaping.grid)           \
    X(soft.shaping.cluster_pieces) \
    X(soft.shaping.nodes)          \
    X(soft.shaping.owners)

typedef struct SoftScratch {
    SoftShaping shaping;
    FemScratch fem;
    ARRAY(Soft) built;              // by an edit that may yet be refused
    uint32_t installed;             // of those
    const struct PhysdWorld *donor; // whose soft bodies are copied, in order, rather than built
    ARRAY(SoftRun) runs;            // sorted by body
    IndexArray run_of;              // by soft
    Span group_runs, group_meetings;
    ARRAY(Particle) particles;
    ARRAY(Particle) spare_particles;
    ARRAY(char) element_lanes;
    ARRAY(SoftMeeting) meetings;
    ARRAY(SoftContact) contacts;
    ARRAY(SoftKnot) knots;
    ARRAY(ClusterRun) clusters; // of the group that is being solved, sorted by edge
    ARRAY(ClusterMember) cluster_members;
    ARRAY(Point) cluster_field;
    ARRAY(Link) links;
    ARRAY(SoftEntry) skin_edges[2];
    ARRAY(Vec3) points[2];
    ARRAY(Vec3) forces; // by particle, through the tick
    ARRAY(SoftProbe) probes;
    IndexArray items, pieces;
    ARRAY(uint64_t) keys;
    ARRAY(TreeLeaf) leaves;
    ARRAY(TreeNode) nodes;
    ARRAY(char) bytes;
} SoftScratch;

#define SOFT_SCRATCH_ARRAYS(X) \
    SOFT_SHAPING_ARRAYS(X)     \
    X(soft.built)              \
    X(soft.runs)               \
    X(soft.run_of)             \
    X(soft.particles)          \
    X(soft.spare_particles)    \
    X(soft.element_lanes)      \
    X(soft.meetings)           \
    X(soft.contacts)           \
    X(soft.knots)              \
    X(soft.clusters)           \
    X(soft.cluster_members)    \
    X(soft.cluster_field)      \
    X(soft.skin_edges[0])      \
    X(soft.skin_edges[1])      \
    X(soft.links)              \
    X(soft.points[0])          \
    X(soft.points[1])          \
    X(soft.forces)             \
    X(soft.probes)             \
    X(soft.items)              \
    X(soft.pieces)             \
    X(soft.keys)               \
    X(soft.leaves)             \
    X(soft.nodes)              \
    X(soft.bytes)

#endif
