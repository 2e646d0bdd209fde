// What the passes of a check share: a note on each body, and the findings so far.
#ifndef PHYSICS_CHECK_SURVEY_H
#define PHYSICS_CHECK_SURVEY_H

#include "physd/check.h"
#include "physics/contact/pieces.h"

// A search looks at no more bodies than this, so that a crowd costs no more for each of its bodies.
#define MAX_NEIGHBOURS 128

// A surface bears a body if its normal is this much upward.
#define BEARING_COSINE 0.05f

// Ways in which dynamic bodies belong together.
typedef enum Bunch {
    BUNCH_ASSEMBLY, // by joints and attachments
    BUNCH_PILE,     // by those, by touch, or by landing on each other
    BUNCH_CLUMP,    // by overlapping
    BUNCH_COUNT,
} Bunch;

typedef struct Note {
    uint32_t parents[BUNCH_COUNT];  // toward the root, which is the body with the lowest index
    uint32_t findings[BUNCH_COUNT]; // at a root: the bunch's worst, or NONE
    uint32_t next;                  // around its assembly
    uint32_t material;              // at the root of a pile: a body in it that has one, or NONE
    float mass;                     // 0 unless forces move it
    bool anchored;                  // at an assembly's root: it is tied to what forces do not move
    bool caught;                    // likewise: it will not fall for ever
    bool rests, bears;              // on something; the load of something
    bool explained;                 // it will fall through a gap that has been reported
    bool misfit;                    // in other units than the rest, so what it meets means nothing
} Note;

// Where a body stands in the parting that is being worked out.
typedef struct Berth {
    uint32_t round; // of the parting that last queued it
    bool placed;
    Point offset;
} Berth;

typedef struct Queued {
    double height;
    uint32_t root;
} Queued;

struct PhysdCheck {
    const PhysdWorld *world;
    Escape escape;
    bool quick;
    int64_t tests_left; // of two shapes

    Vec3 up;
    Quat level;               // takes Y to `up`
    float gravity;            // m/s^2
    Bounds extent;            // of all bodies, along the level axes
    uint32_t ground;          // the widest solid that forces do not move, or NONE
    float lightest, thinnest; // among the dynamic bodies

    ARRAY(Note) notes;
    IndexArray loose;        // the bodies that can fall: those that forces move, and characters
    IndexArray fixed;        // the enabled ones that never move
    IndexArray switched_off; // some that would be among those, were they enabled
    ARRAY(PhysdFinding) findings;
    ARRAY(uint64_t) memberships; // a finding's index, then a body's
    ARRAY(PhysdBodyId) members;

    // For partings.
    uint32_t round;
    ARRAY(Berth) berths;
    ARRAY(Queued) queue;
    ARRAY(PhysdMove) moves;
    WorldTree placed;
    Compound *exact;            // the mesh that was last tried without its hull
    const PhysdCollider *tried; // and where that came from
};
typedef PhysdCheck Survey;

static inline Note *survey_note(const Survey *survey, uint32_t body) {
    return &survey->notes.items[body];
}
static inline bool body_is_firm(const Survey *survey, uint32_t body) {
    return survey_note(survey, body)->mass == 0.0f;
}
static inline double survey_height(const Survey *survey, Point point) {
    return point_dot(point, point_from(survey->up));
}

uint32_t bunch_root(const Survey *survey, Bunch bunch, uint32_t body);
void bunch_join(Survey *survey, Bunch bunch, uint32_t a, uint32_t b);

static inline Note *assembly_note(const Survey *survey, uint32_t body) {
    return survey_note(survey, bunch_root(survey, BUNCH_ASSEMBLY, body));
}

// How many to step over among `count` things that each take a search.
uint32_t survey_stride(const Survey *survey, uint64_t count);

// A finding at the first body's centre; `other` may be NONE.
PhysdFinding finding_about(const Survey *survey, PhysdFindingKind kind, PhysdSeverity severity, uint32_t body,
                           uint32_t other);

// Returns its index.
uint32_t survey_report(Survey *survey, PhysdFinding finding);
void survey_add_member(Survey *survey, uint32_t finding, uint32_t body);

// Of the findings of this kind that are not stuck, keeps the worst of each bunch, and tells its root.
void survey_keep_worst(Survey *survey, PhysdFindingKind kind, Bunch bunch);

// Around a body as it is now, a soft one too: along the world's axes, and along the level ones.
Bounds body_outline(const PhysdWorld *world, uint32_t body);
Bounds body_level_outline(const Survey *survey, uint32_t body);

// The sides of a body's own box.
Vec3 body_sides(const PhysdWorld *world, uint32_t body);

// probing.c

typedef struct Neighbours {
    uint32_t bodies[2 * MAX_NEIGHBOURS]; // ascending
    uint32_t count;
    bool crowded; // some were left out
} Neighbours;

void neighbours_find(const PhysdWorld *world, Bounds bounds, Neighbours *neighbours);

// A body, moved by `offset` from where it stands.
typedef struct Stand {
    uint32_t body;
    Point offset;
} Stand;

typedef struct Meeting {
    float depth; // negative for a gap
    Vec3 normal; // the way out for the first
    Point point;
    uint32_t colliders[2];
} Meeting;

// Where two bodies that can collide are deepest in each other. False if they do not touch. `in_place`, unless
// NULL, stands in for the second one's colliders.
bool stands_meet(Survey *survey, Stand first, Stand second, const Compound *in_place, Meeting *meeting);

typedef struct Obstacle {
    uint32_t body; // or NONE
    double distance;
    uint32_t colliders[2]; // of the body that moves, and of this one
    bool solid;
} Obstacle;

typedef enum SweepFlag {
    SWEEP_NEAREST = 1 << 0,  // else the first that is found ends it
    SWEEP_ANY_SIDE = 1 << 1, // what it only grazes counts too
    SWEEP_FIXED = 1 << 2,    // only among bodies that never move
} SweepFlag;

typedef struct Swept {
    Obstacle blocked; // what stops it; a liquid does
    Obstacle passed;  // the likeliest floor among what does not
    bool unsure;      // the search was cut short
} Swept;

Swept stand_sweep(Survey *survey, Stand stand, Point travel, unsigned flags);

// From a body's centre to below everything.
Point survey_drop(const Survey *survey, Stand stand);

// The passes, in their order.
void check_sizes(Survey *survey);
void check_builds(Survey *survey);
void check_touches(Survey *survey);
void check_floors(Survey *survey);
void check_falls(Survey *survey);
void check_joints(Survey *survey);
void check_masses(Survey *survey);

// Notes that one dynamic body puts its weight on another. If that is far lighter, returns a new finding.
PhysdFinding *survey_load(Survey *survey, uint32_t heavy, uint32_t light, PhysdLoading loading, Point point);
bool body_can_crush(const Survey *survey, uint32_t body);

#endif
