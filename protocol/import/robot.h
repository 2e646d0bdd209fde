// A robot that a scene takes from a URDF file.
#ifndef PROTOCOL_IMPORT_ROBOT_H
#define PROTOCOL_IMPORT_ROBOT_H

#include "protocol/scene/body.h"

typedef struct RobotOptions {
    Given given;
    const char *prefix;
    PhysdPoint position;
    PhysdQuat rotation;
    bool free_base, motors, self_collide, merge_fixed, exact_inertia;
    double default_effort;
    float friction;
    PhysdFit fit;
    const cJSON *pose, *packages;
} RobotOptions;

typedef struct Robot {
    Given given;
    const char *path, *text; // with text, the path only names it and says where its meshes start
    RobotOptions options;

    // What the file holds.
    NewBodies bodies;
    List joints;         // of JointDraft
    const cJSON *result; // the importer's
} Robot;

extern const Type robot_type;         // a Robot, whose file is read with it
extern const Type robot_options_type; // RobotOptions

// Fills in what the file holds.
bool robot_import(Reader *reader, Robot *robot);

// Its bodies and joints. A fault names the link or joint.
bool robot_add(const Robot *robot, PhysdWorld *physics, Fault *fault);

// Sentences, into an open array.
void robot_write_warnings(JsonWriter *json, const Robot *robot);

#endif
