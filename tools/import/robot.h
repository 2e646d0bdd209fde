// A URDF robot on its way to bodies and joints: it is read, then assembled, then written.
#ifndef TOOLS_IMPORT_ROBOT_H
#define TOOLS_IMPORT_ROBOT_H

#include "tools/import/xml.h"

#include <libxml/hash.h>

enum {
    ROBOT_MAX_LINKS = 10000,
    ROBOT_MAX_IGNORING = 128, // bodies that ignore one another pair by pair; more share a collision group
};

typedef enum JointType {
    JOINT_FIXED,
    JOINT_REVOLUTE,
    JOINT_CONTINUOUS,
    JOINT_PRISMATIC,
    JOINT_PLANAR,
    JOINT_FLOATING,
    JOINT_SPHERICAL,
    JOINT_TYPE_COUNT,
} JointType;

typedef struct Link Link;

typedef struct Joint {
    const xmlNode *element;
    const char *name;
    JointType type;
    Link *parent, *child;
    Frame origin;   // of the child at position zero, in the parent
    double axis[3]; // a unit vector, in the child
    bool limited;
    double lower, upper, effort, velocity, damping, friction;
    const struct Joint *leader; // that it mimics
    double multiplier, offset;
    double position; // at which it starts
} Joint;

// Sums over some links, about the root's origin.
typedef struct Bulk {
    double mass, first[3];
    double second; // of m r^2, and half the trace of each tensor
} Bulk;

struct Link {
    const xmlNode *element;
    const char *name;
    double mass;
    Frame inertial; // the centre of mass and the tensor's axes, in the link
    Tensor tensor;
    Joint *joint; // to its parent; NULL for the root
    Link *first_child, *next_sibling;

    // Links that are fixed together may make one body. The link nearest the root keeps their list.
    Frame place; // in the world
    bool anchored;
    Bulk beyond; // of a top: all that its body carries
    Link *top, *next_member;
    Link *namesake;    // of a top: the link whose name and frame the body has
    double total_mass; // of a top
    bool collides;     // of a top
};

// What loaded, but not quite as the file says.
typedef enum Caveat {
    CAVEAT_NO_MASS,
    CAVEAT_FILLER,
    CAVEAT_TENSOR,
    CAVEAT_RAISED,
    CAVEAT_VISUAL_ONLY,
    CAVEAT_TINY_SHAPE,
    CAVEAT_NO_PACKAGE,
    CAVEAT_NO_LIMITS,
    CAVEAT_NO_EFFORT,
    CAVEAT_DRIVEN_FRICTION,
    CAVEAT_IDLE_MIMIC,
    CAVEAT_GROUPED,
    CAVEAT_IGNORED,
    CAVEAT_COUNT,
} Caveat;

typedef struct Robot {
    Request *request;
    Fault *fault;
    Link *links;
    Joint *joints;
    uint32_t link_count, joint_count;
    xmlHashTable *links_by_name, *joints_by_name;
    Link **order; // parents before their children
    Bulk whole;
    uint32_t colliding; // bodies
    struct {
        uint32_t count;
        const char *first;
    } caveats[CAVEAT_COUNT];
} Robot;

// Writes `bodies`, `joints` and `warnings` into an open object.
bool robot_import(Request *request, JsonWriter *json);

void robot_note(Robot *robot, Caveat caveat, const char *name);

static inline bool joint_has_one_axis(const Joint *joint) {
    return joint->type >= JOINT_REVOLUTE && joint->type <= JOINT_PRISMATIC;
}

// The stages.
bool robot_read(Robot *robot, const xmlNode *root);
bool robot_assemble(Robot *robot);
bool robot_write_bodies(Robot *robot, JsonWriter *json);
void robot_write_joints(Robot *robot, JsonWriter *json);

// Masses are surveyed once, and then written for each body, which is given by its top link.
void robot_survey_masses(Robot *robot);
void robot_write_mass(Robot *robot, const Link *top, JsonWriter *json);

// Of one body, given by its top link.
bool robot_write_colliders(Robot *robot, const Link *top, JsonWriter *json);

// With the request's prefix.
void robot_write_name(const Robot *robot, JsonWriter *json, const char *key, const char *name);

// False for a bare link named "world", which stands for the world itself.
bool link_makes_body(const Link *top);

#endif
