// A robot's joints as the joints of a scene. Their frames are local, so each keeps URDF's zero in any pose.
#include "tools/import/robot.h"

#include "physd/joint.h"

#include <math.h>

static const char *const type_names[JOINT_TYPE_COUNT] = {
    [JOINT_FIXED] = "fixed",         [JOINT_REVOLUTE] = "hinge", [JOINT_CONTINUOUS] = "hinge",
    [JOINT_PRISMATIC] = "prismatic", [JOINT_PLANAR] = "plane",   [JOINT_SPHERICAL] = "ball"};

// Files write a huge number for "no limit".
static double at_most(double value, double most) {
    return value > most ? most : value < -most ? -most : value;
}

// The frame whose Z is the axis. A plane's x is the link's X, or its Y where X is the normal.
static Frame axis_frame(const Joint *joint) {
    PhysdPoint axis = {joint->axis[0], joint->axis[1], joint->axis[2]};
    PhysdQuat q = {.w = 1};
    physd_joint_frame(axis, fabs(axis.x) < 0.9 ? (PhysdPoint){.x = 1} : (PhysdPoint){.y = 1}, &q);
    return (Frame){.rotation = {q.x, q.y, q.z, q.w}};
}

static void write_end(const Robot *robot, const Link *link, Frame local, int end, JsonWriter *json) {
    static const char *const keys[2][3] = {{"a", "anchor_a", "rotation_a"}, {"b", "anchor_b", "rotation_b"}};
    const Link *namesake = link->top->namesake;
    Frame frame = frame_compose(link->place, local);
    if (link_makes_body(link->top)) {
        robot_write_name(robot, json, keys[end][0], namesake->name);
        frame = link == namesake ? local : frame_relative(namesake->place, frame);
    }
    frame_write(json, keys[end][1], keys[end][2], frame);
}

// An axis has one motor. Where nothing drives it, that is a brake which stands for the joint's friction.
static void write_resistance(const Joint *joint, bool driven, JsonWriter *json) {
    if (joint->damping > 0) {
        json_double(json, "damping", joint->damping);
    }
    if (joint->friction > 0 && !driven) {
        json_begin_object(json, "motor");
        json_double(json, "speed", 0);
        json_double(json, "max_force", joint->friction);
        json_end_object(json);
    }
}

static bool write_motor(Robot *robot, const Joint *joint, JsonWriter *json) {
    if (!request_flag(robot->request, "motors") || joint->leader) {
        return false;
    }
    double effort = joint->effort > 0 ? joint->effort : request_number(robot->request, "default_effort", 0);
    if (effort == 0) {
        if (joint->type != JOINT_CONTINUOUS) {
            robot_note(robot, CAVEAT_NO_EFFORT, joint->name);
        }
        return false;
    }
    if (joint->friction > 0) {
        robot_note(robot, CAVEAT_DRIVEN_FRICTION, joint->name);
    }
    json_begin_object(json, "motor");
    json_double(json, "target", joint->position);
    json_double(json, "max_force", effort);
    if (joint->velocity > 0) {
        double fastest = joint->type == JOINT_PRISMATIC ? PHYSD_MAX_SPEED : PHYSD_MAX_SPIN;
        json_double(json, "max_speed", at_most(joint->velocity, fastest));
    }
    json_end_object(json);
    return true;
}

// It follows so little that it is merely held.
static bool is_held(const Joint *joint) {
    return joint->leader && fabs(joint->multiplier) < PHYSD_MIN_GEAR_RATIO;
}

static void write_only_axis(Robot *robot, const Joint *joint, JsonWriter *json) {
    if (joint->limited || is_held(joint)) {
        json_begin_array(json, "limits");
        json_double(json, NULL,
                    is_held(joint) ? joint->position : at_most(joint->lower, PHYSD_MAX_COORDINATE));
        json_double(json, NULL,
                    is_held(joint) ? joint->position : at_most(joint->upper, PHYSD_MAX_COORDINATE));
        json_end_array(json);
    }
    double turns = floor(joint->position / (4 * QUARTER_TURN) + 0.5);
    if (joint->type != JOINT_PRISMATIC && turns != 0) {
        json_double(json, "turns", turns);
    }
    write_resistance(joint, write_motor(robot, joint, json), json);
}

static void write_each_axis(const Joint *joint, JsonWriter *json) {
    const PhysdJointKind *kind =
        physd_joint_kind(joint->type == JOINT_PLANAR ? PHYSD_JOINT_PLANE : PHYSD_JOINT_BALL);
    json_begin_object(json, "axes");
    for (uint32_t axis = 0; axis < kind->axis_count; axis++) {
        json_begin_object(json, kind->axis_names[axis]);
        write_resistance(joint, false, json);
        json_end_object(json);
    }
    json_end_object(json);
}

static void write_joint(Robot *robot, const Joint *joint, JsonWriter *json) {
    json_begin_object(json, NULL);
    robot_write_name(robot, json, "name", joint->name);
    json_string(json, "type", type_names[joint->type]);
    write_end(robot, joint->child, axis_frame(joint), 0, json);
    write_end(robot, joint->parent, frame_compose(joint->origin, axis_frame(joint)), 1, json);
    if (joint_has_one_axis(joint)) {
        write_only_axis(robot, joint, json);
    } else if (joint->type != JOINT_FIXED) {
        write_each_axis(joint, json);
    }
    json_end_object(json);
}

static void write_mimic(const Robot *robot, const Joint *joint, JsonWriter *json) {
    Buffer name = {0};
    buffer_printf(&name, "%s.mimic", joint->name);
    json_begin_object(json, NULL);
    robot_write_name(robot, json, "name", buffer_text(&name));
    json_string(json, "type", "mimic");
    robot_write_name(robot, json, "a", joint->child->top->namesake->name);
    robot_write_name(robot, json, "b", joint->leader->child->top->namesake->name);
    json_double(json, "ratio", joint->multiplier);
    json_double(json, "offset", joint->offset);
    json_bool(json, "collide", true);
    json_end_object(json);
    buffer_free(&name);
}

void robot_write_joints(Robot *robot, JsonWriter *json) {
    json_begin_array(json, "joints");
    for (const Joint *joint = robot->joints; joint < robot->joints + robot->joint_count; joint++) {
        if (joint->type != JOINT_FLOATING && !joint->child->anchored && joint->child->top == joint->child) {
            write_joint(robot, joint, json);
        }
        if (joint->leader && !is_held(joint)) {
            write_mimic(robot, joint, json);
        }
    }
    json_end_array(json);
}
