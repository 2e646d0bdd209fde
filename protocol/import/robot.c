// The importer turns URDF into bodies and joints, which are then read and checked like any others.
#include "protocol/import/robot.h"

#include "protocol/import/importer.h"
#include "protocol/joints/joint.h"
#include "protocol/json/reader.h"
#include "protocol/scene/material.h"

#include <stdlib.h>
#include <string.h>

// Escaped, it must fit the 128 KiB that Linux allows one argument of the importer.
enum { MAX_TEXT_BYTES = 60000 };

// An object whose members all have one type.
static bool read_members(Reader *reader, const Type *type, cJSON *json, void *value) {
    if (!schema_read(reader, &type_object, json, value)) {
        return false;
    }
    for (cJSON *member = json->child; member; member = member->next) {
        union {
            double number;
            const char *text;
        } unused;
        if (!schema_read(reader, type, member, &unused)) {
            return fault_in_key(reader->fault, member->string);
        }
    }
    return true;
}

static bool read_pose(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    return read_members(reader, &type_double, json, value);
}

static bool read_packages(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    return read_members(reader, &type_string, json, value);
}

#define MEMBERS(kind, reader)                                                                        \
    (&(const Type){.label = "object",                                                                \
                   .schema = "\"type\":\"object\",\"additionalProperties\":{\"type\":\"" kind "\"}", \
                   .size = sizeof(cJSON *),                                                          \
                   .read = (reader)})
#define OPTION(member) AT(RobotOptions, member)

static const Field option_fields[] = {
    {"prefix", &type_name, "Goes before the name of each link and joint", OPTION(prefix)},
    {"position", &type_point, "Of the root link", "m", OPTION(position), .min = -PHYSD_MAX_COORDINATE,
     .max = PHYSD_MAX_COORDINATE},
    {"rotation", &type_quat, "Of the whole, once its Z has been turned up to Y", OPTION(rotation)},
    {"free_base", &type_bool, "The root link is dynamic, as for a car or a walker; else static",
     OPTION(free_base)},
    {"pose", MEMBERS("number", read_pose), "Where joints start, by their names in the file", "rad or m",
     OPTION(pose)},
    {"motors", &type_bool, "Each joint that states an effort holds its position with a motor", OPTION(motors),
     .initial = 1},
    {"default_effort", &type_double, "For joints that state none", "N or N m", OPTION(default_effort),
     .max = PHYSD_MAX_FORCE},
    {"self_collide", &type_bool, "Links that share no joint collide with each other", OPTION(self_collide)},
    {"merge_fixed", &type_bool, "All links that are fixed together become one body", OPTION(merge_fixed)},
    {"exact_inertia", &type_bool, "Never raises the inertia of a slight link between heavy ones",
     OPTION(exact_inertia)},
    {"fit", &fit_type, "Of its meshes; exact decomposes those of moving links", OPTION(fit)},
    {"friction", &type_float, "Of links that state none; 0.5 when left out", OPTION(friction),
     .flags = FIELD_OPTIONAL, .max = MATERIAL_MAX_FRICTION},
    {"packages", MEMBERS("string", read_packages),
     "The folder of each package:// name that is not found by itself", OPTION(packages)},
    {0},
};

static void set_defaults(void *record) {
    RobotOptions *options = record;
    options->rotation.w = 1;
    options->friction = PHYSD_UNSET;
}

static bool finish_robot(Reader *reader, void *record) {
    Robot *robot = record;
    if (!robot->path == !robot->text) {
        return fault_set(reader->fault, FAULT_INVALID, NULL, "give exactly one of path and urdf");
    }
    if (robot->text && strlen(robot->text) > MAX_TEXT_BYTES) {
        return fault_set(reader->fault, FAULT_LIMIT, "urdf",
                         "must have at most %d bytes; a longer one needs a file", MAX_TEXT_BYTES);
    }
    robot->path = robot->text ? "urdf" : robot->path;
    return robot_import(reader, robot) || fault_in_key(reader->fault, robot->text ? "urdf" : "path");
}

static const Field robot_fields[] = {
    {"path", &type_string, "A URDF file", AT(Robot, path)},
    {"urdf", &type_string, "Or its text", AT(Robot, text)},
    {"options", &robot_options_type, AT(Robot, options), .flags = FIELD_INLINE},
    {0},
};

const Type robot_options_type = {RECORD(RobotOptions, option_fields), .defaults = set_defaults,
                                 .topic = "robot"};

const Type robot_type = {
    RECORD(Robot, robot_fields),
    .finish = finish_robot,
    .topic = "robot",
    .about =
        "A URDF robot, in a scene's `robots`. Its links become bodies and its joints become joints, under "
        "their own names; joint_set with motor.target then moves one. scene_load also takes a URDF file as "
        "its `path`, with the other fields under `robot`.",
    .example =
        "{\"tool\":\"scene_load\",\"arguments\":{\"scene\":{\"robots\":[{\"position\":[0,1,0],"
        "\"pose\":{\"pin\":0.5},\"urdf\":\"<robot name='r'><link name='post'/><link name='bob'><collision>"
        "<origin xyz='0.5 0 0'/><geometry><sphere radius='0.1'/></geometry></collision></link>"
        "<joint name='pin' type='continuous'><parent link='post'/><child link='bob'/><axis xyz='0 1 0'/>"
        "</joint></robot>\"}]}}}",
};

// The importer's lists are no place that the user could look at, so "[3].mass" becomes the name of item 3.
static bool blame_item(Fault *fault, const char *kind, const cJSON *list) {
    Fault cause = *fault;
    if (cause.path[0] != '[') {
        return false;
    }
    char *rest;
    const cJSON *item = cJSON_GetArrayItem(list, (int)strtol(cause.path + 1, &rest, 10));
    const char *name = cJSON_GetStringValue(json_member(item, "name"));
    rest += 1 + (rest[1] == '.');
    return fault_set(fault, cause.kind, NULL, "%s \"%.200s\": %s%s%s", kind, name ? name : "", rest,
                     rest[0] ? ": " : "", cause.reason);
}

bool robot_import(Reader *reader, Robot *robot) {
    const RobotOptions *options = &robot->options;
    Buffer request = {0};
    JsonWriter json = importer_begin(reader, robot->path, &request);
    json_bool(&json, "robot", true);
    json_string(&json, "text", robot->text);
    record_write(&json, option_fields, options, NULL);
    if (options->pose) {
        json_tree(&json, "pose", options->pose);
    }
    json_begin_object(&json, "packages");
    for (const cJSON *item = options->packages ? options->packages->child : NULL; item; item = item->next) {
        Buffer folder = {0};
        files_beside(reader->origin, item->valuestring, &folder);
        json_take_string(&json, item->string, &folder);
    }
    json_end_object(&json);
    const cJSON *result = robot->result = importer_run(reader, robot->path, &request);
    cJSON *bodies = json_member(result, "bodies"), *joints = json_member(result, "joints");
    return result &&
           (schema_read(reader, &new_bodies_type, bodies, &robot->bodies) ||
            blame_item(reader->fault, "link", bodies)) &&
           (schema_read(reader, &new_joints_type, joints, &robot->joints) ||
            blame_item(reader->fault, "joint", joints));
}

bool robot_add(const Robot *robot, PhysdWorld *physics, Fault *fault) {
    PhysdBodyId *ids = calloc((size_t)robot->bodies.count + 1, sizeof *ids);
    bool added = (ids || fault_no_memory(fault)) &&
                 (new_bodies_add(physics, &robot->bodies, ids, fault) ||
                  blame_item(fault, "link", json_member(robot->result, "bodies"))) &&
                 (new_joints_add(physics, robot->joints, NULL, fault) ||
                  blame_item(fault, "joint", json_member(robot->result, "joints")));
    free(ids);
    return added;
}

void robot_write_warnings(JsonWriter *json, const Robot *robot) {
    const cJSON *warning;
    cJSON_ArrayForEach (warning, json_member(robot->result, "warnings")) {
        json_format(json, NULL, "%s: %s", robot->path, warning->valuestring);
    }
}
