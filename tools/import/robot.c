// The stages of importing a robot, and its warnings.
#include "tools/import/robot.h"

#include <string.h>

static const char *const caveat_texts[CAVEAT_COUNT] = {
    [CAVEAT_NO_MASS] = "moving links with no mass are given the density of water",
    [CAVEAT_FILLER] = "moving links with no mass and no shape are given a tenth of a neighbour's mass",
    [CAVEAT_TENSOR] =
        "links whose inertia is missing, zero or not positive definite take it from their shape",
    [CAVEAT_RAISED] =
        "links with very little inertia between heavy ones get more, unless exact_inertia is set",
    [CAVEAT_VISUAL_ONLY] = "links with <visual> but no <collision> touch nothing",
    [CAVEAT_TINY_SHAPE] = "collision shapes under 0.1 mm are left out",
    [CAVEAT_NO_PACKAGE] =
        "meshes not found in a folder with their package's name are taken from above this file",
    [CAVEAT_NO_LIMITS] = "joints with no <limit>, or with lower above upper, are unlimited",
    [CAVEAT_NO_EFFORT] = "joints that state no effort have no motor, unless default_effort is given",
    [CAVEAT_DRIVEN_FRICTION] = "joints that have a motor have no friction",
    [CAVEAT_IDLE_MIMIC] = "mimics are ignored unless both joints are revolute, continuous or prismatic",
    [CAVEAT_GROUPED] = "so many links are kept apart by group bit 31, and so miss other robots as large",
    [CAVEAT_IGNORED] = "elements that are not supported are ignored",
};

void robot_note(Robot *robot, Caveat caveat, const char *name) {
    if (robot->caveats[caveat].count++ == 0) {
        robot->caveats[caveat].first = name;
    }
}

void robot_write_name(const Robot *robot, JsonWriter *json, const char *key, const char *name) {
    const char *prefix = request_text(robot->request, "prefix");
    json_format(json, key, "%s%s", prefix ? prefix : "", name);
}

bool link_makes_body(const Link *top) {
    return top->joint || top->collides || strcmp(top->name, "world") != 0;
}

bool robot_import(Request *request, JsonWriter *json) {
    Robot robot = {.request = request, .fault = &request->fault};
    const xmlNode *root = xml_read(request);
    if (!root || !robot_read(&robot, root) || !robot_assemble(&robot) || !robot_write_bodies(&robot, json)) {
        return (root || robot.fault->kind == FAULT_SYNTAX) &&
               fault_append(robot.fault, " (in \"%.200s\")", request->path);
    }
    robot_write_joints(&robot, json);
    json_begin_array(json, "warnings");
    for (Caveat caveat = 0; caveat < CAVEAT_COUNT; caveat++) {
        if (robot.caveats[caveat].count > 0) {
            json_format(json, NULL, "%s: %u, starting with \"%s\"", caveat_texts[caveat],
                        robot.caveats[caveat].count, robot.caveats[caveat].first);
        }
    }
    json_end_array(json);
    return true;
}
