// Everything that a world is, as plain numbers and arrays. The lists at the end drive copying, sharing and
// the count of memory, so an array that is in none of them is a bug.
#ifndef PHYSICS_WORLD_STATE_H
#define PHYSICS_WORLD_STATE_H

#include "physd/world.h"
#include "physics/base/names.h"
#include "physics/body/records.h"
#include "physics/contact/records.h"
#include "physics/joints/records.h"
#include "physics/soft/records.h"
#include "physics/world/part_records.h"

typedef struct WorldTree {
    TreeHeader header;
    ARRAY(TreeNode) nodes;
    IndexArray places;
} WorldTree;

typedef struct State {
    PhysdSettings settings;
    uint64_t tick;
    uint64_t resting_hash; // the sum of the hashes of all that is not awake
    PhysdCounts counts;    // those that edits keep; `sleeping` includes the awake
    PhysdJointCounts joint_counts;
    bool joints_stirred; // a joint may have one end awake and the other asleep
    size_t asset_bytes;

    ARRAY(Body) bodies;
    IndexArray spare_bodies;
    Names body_names;
    ARRAY(Ignored) ignored;
    IndexArray spare_ignored;
    ARRAY(Asset) assets;
    IndexArray spare_assets;
    Lookup asset_lookup;

    ARRAY(Joint) joints;
    ARRAY(JointEdges) joint_edges;
    IndexArray spare_joints;
    Names joint_names;

    WorldTree fixed_tree; // of bodies

    WorldTree moving_tree; // of motions
    ARRAY(Motion) motions;
    IndexArray spare_motions;
    IndexArray awake_motions;
    IndexArray searching_motions; // those with `searching` set, which a free slot keeps
    bool pairs_edited;            // since the last search, more has happened than that fat bounds have moved
    ARRAY(Vicinity) vicinities;   // by motion
    ARRAY(Push) pushes;
    ARRAY(Target) targets;
    ARRAY(Pair) pairs;
    IndexArray spare_pairs;
    IndexArray awake_pairs; // those with an awake end
    ARRAY(Contact) contacts;
    IndexArray spare_contacts;
    ARRAY(Bond) bonds;               // by joint
    ARRAY(uint64_t) stirring_joints; // a bit for each joint that may have an awake end
    ARRAY(Mover) movers;
    IndexArray spare_movers;

    ARRAY(Soft) softs; // each holds arrays of its own
    size_t soft_bytes;
    uint32_t drag_bodies;

    PartArray parts[PART_KIND_COUNT]; // parts.c shares and counts these
    size_t part_bytes;
    bool cracks_waiting; // a destructible part may be waiting for its turn to split
} State;

// Written by edits of definitions. The assets belong here too, but hold references and so are named apart.
#define DEFINITION_ARRAYS(X)    \
    X(bodies)                   \
    X(spare_bodies)             \
    NAMES_ARRAYS(X, body_names) \
    X(ignored)                  \
    X(spare_ignored)            \
    X(spare_assets)             \
    X(asset_lookup.slots)

// Written by edits of joints.
#define JOINT_ARRAYS(X) \
    X(joints)           \
    X(joint_edges)      \
    X(spare_joints)     \
    NAMES_ARRAYS(X, joint_names)

// Written when a fixed body comes, goes or moves.
#define FIXED_ARRAYS(X) \
    X(fixed_tree.nodes) \
    X(fixed_tree.places)

// Written by ticks. Their sizes follow what can move, never what is fixed.
#define MOVING_ARRAYS(X)  \
    X(moving_tree.nodes)  \
    X(moving_tree.places) \
    X(motions)            \
    X(spare_motions)      \
    X(awake_motions)      \
    X(searching_motions)  \
    X(vicinities)         \
    X(pushes)             \
    X(targets)            \
    X(pairs)              \
    X(spare_pairs)        \
    X(awake_pairs)        \
    X(contacts)           \
    X(spare_contacts)     \
    X(bonds)              \
    X(stirring_joints)    \
    X(movers)             \
    X(spare_movers)

#define STATE_ARRAYS(X)                                                             \
    DEFINITION_ARRAYS(X) JOINT_ARRAYS(X) FIXED_ARRAYS(X) MOVING_ARRAYS(X) X(assets) \
    X(softs)

#endif
