// Working arrays of a tick or an edit. Nothing in them outlasts it, so copies start without them.
#ifndef PHYSICS_WORLD_SCRATCH_H
#define PHYSICS_WORLD_SCRATCH_H

#include "physd/observe.h"
#include "physics/base/names.h"
#include "physics/contact/records.h"
#include "physics/joints/records.h"
#include "physics/soft/work.h"
#include "physics/solver/records.h"
#include "physics/spatial/tree.h"
#include "physics/world/part_records.h"

typedef struct PendingEvent {
    uint64_t key;      // orders it among the others
    uint32_t names[5]; // a, b, joint and two fragments, in the events' text; NONE for none
    PhysdEvent event;
} PendingEvent;

// An index with what it is sorted by.
typedef struct Keyed {
    uint64_t key;
    uint32_t ordinal; // settles ties
    uint32_t index;
} Keyed;

// A contact in which a piece of a dynamic body stands on, or runs into, something that may have seams.
typedef struct Footing {
    uint32_t piece;
    float separation;
    uint32_t ground_body, ordinal;
    uint32_t edge, contact;
    Vec3 normal; // from the ground to the body
} Footing;

// A fast body's path, shortened to where it would have passed through something.
typedef struct Shortening {
    uint32_t motion;
    Vec3 travel;
} Shortening;

typedef ARRAY(TreeLeaf) TreeLeaves;

typedef struct Scratch {
    ARRAY(char) bytes;
    IndexArray indices;
    ARRAY(Keyed) keyed;
    ARRAY(ListedName) listed_names;
    ARRAY(PhysdBodyId) imported_ids;
    ARRAY(PendingEvent) events;
    ARRAY(char) event_text;

    TreeLeaves new_fixed_leaves;
    TreeLeaves new_moving_leaves;
    ARRAY(uint64_t) found_pairs;
    IndexArray lost_pairs;
    ARRAY(uint64_t) piece_pairs;
    ARRAY(Contact) fresh_contacts;
    IndexArray sensing_pairs;
    IndexArray changed_pairs; // whose touching may have changed; may list one several times
    IndexArray seam_bodies;
    ARRAY(Footing) footings;
    ARRAY(Footing) planes;
    IndexArray runaways;  // motions that have left the accepted range
    IndexArray deflected; // motions that the solver took off their predicted path
    ARRAY(Shortening) shortenings;

    ARRAY(Member) members;
    ARRAY(Island) islands;
    ARRAY(Link) contact_links;
    ARRAY(Link) grouped_contact_links;
    ARRAY(Group) groups;
    IndexArray grouped_members;
    ARRAY(SolverBody) solver_bodies;
    ARRAY(SolverTraits) solver_traits;
    ARRAY(Slender) slenders;
    LanePlans contact_plans;
    ARRAY(char) body_lanes;
    ARRAY(char) contact_lanes;
    ARRAY(char) impact_lanes;

    ARRAY(Link) joint_links;
    ARRAY(Link) grouped_joint_links;
    IndexArray breakable_joints; // among those linked
    LanePlans joint_plans;
    ARRAY(char) joint_lanes;
    LanePlans strand_plans;
    ARRAY(Span) strand_bundles; // of those plans: the strands that share lanes
    ARRAY(char) strand_lanes;
    ARRAY(Mimic) mimics;
    ARRAY(Drive) drives;

    SoftScratch soft;
    PartScratch parts;
} Scratch;

#define SCRATCH_ARRAYS(X)    \
    X(bytes)                 \
    X(indices)               \
    X(keyed)                 \
    X(listed_names)          \
    X(imported_ids)          \
    X(events)                \
    X(event_text)            \
    X(new_fixed_leaves)      \
    X(new_moving_leaves)     \
    X(found_pairs)           \
    X(lost_pairs)            \
    X(piece_pairs)           \
    X(fresh_contacts)        \
    X(sensing_pairs)         \
    X(changed_pairs)         \
    X(seam_bodies)           \
    X(footings)              \
    X(planes)                \
    X(runaways)              \
    X(deflected)             \
    X(shortenings)           \
    X(members)               \
    X(islands)               \
    X(contact_links)         \
    X(grouped_contact_links) \
    X(groups)                \
    X(grouped_members)       \
    X(solver_bodies)         \
    X(solver_traits)         \
    X(slenders)              \
    X(contact_plans)         \
    X(body_lanes)            \
    X(contact_lanes)         \
    X(impact_lanes)          \
    X(joint_links)           \
    X(grouped_joint_links)   \
    X(breakable_joints)      \
    X(joint_plans)           \
    X(mimics)                \
    X(joint_lanes)           \
    X(strand_plans)          \
    X(strand_bundles)        \
    X(strand_lanes)          \
    X(drives)

#endif
