// From URDF's elements to links and joints that know one another. Shapes are read when they are written.
#include "tools/import/robot.h"

#include <math.h>
#include <string.h>

static const char *const type_names[JOINT_TYPE_COUNT] = {"fixed",  "revolute", "continuous", "prismatic",
                                                         "planar", "floating", "spherical"};

static bool is_xacro(const xmlNode *element) {
    return strncmp(xml_name(element), "xacro:", 6) == 0 ||
           (element->ns && element->ns->href && strstr((const char *)element->ns->href, "xacro"));
}

// `known` has a space before and after each name.
static bool check_children(Robot *robot, const xmlNode *element, const char *known) {
    EACH_CHILD(child, element, NULL) {
        if (is_xacro(child)) {
            return xml_refuse(robot->fault, child,
                              "is a macro; run xacro on this file, and load what it prints");
        }
        Buffer word = {0};
        buffer_printf(&word, " %s ", xml_name(child));
        if (!strstr(known, buffer_text(&word))) {
            robot_note(robot, CAVEAT_IGNORED, xml_name(child));
        }
        buffer_free(&word);
    }
    return true;
}

static bool read_amount(const xmlNode *element, const char *attribute, double *amount, Fault *fault) {
    return xml_numbers(element, attribute, amount, 1, fault) &&
           (*amount >= 0 ||
            xml_refuse(fault, element, "%s must not be negative, got %g", attribute, *amount));
}

static bool read_name(xmlHashTable *table, const xmlNode *element, const char **name, void *item,
                      Fault *fault) {
    return (*name = xml_need(element, "name", fault)) &&
           (xmlHashAddEntry(table, (const xmlChar *)*name, item) == 0 ||
            xml_refuse(fault, element, "repeats the name \"%.200s\"", *name));
}

static bool read_link(Robot *robot, const xmlNode *element, Link *link) {
    static const char *const entries[3][3] = {
        {"ixx", "ixy", "ixz"}, {"ixy", "iyy", "iyz"}, {"ixz", "iyz", "izz"}};
    const xmlNode *inertial = xml_child(element, "inertial");
    link->element = element;
    for (int i = 0; i < 9; i++) {
        if (!xml_numbers(xml_child(inertial, "inertia"), entries[i / 3][i % 3],
                         &link->tensor.at[i / 3][i % 3], 1, robot->fault)) {
            return false;
        }
    }
    return check_children(robot, element, " inertial visual collision contact material ") &&
           check_children(robot, inertial, " origin mass inertia ") &&
           read_name(robot->links_by_name, element, &link->name, link, robot->fault) &&
           xml_origin(inertial, &link->inertial, robot->fault) &&
           read_amount(xml_child(inertial, "mass"), "value", &link->mass, robot->fault);
}

static bool read_type(Joint *joint, Fault *fault) {
    const char *name = xml_need(joint->element, "type", fault);
    for (joint->type = 0; name && joint->type < JOINT_TYPE_COUNT; joint->type++) {
        if (strcmp(name, type_names[joint->type]) == 0) {
            return true;
        }
    }
    return name && xml_refuse(fault, joint->element,
                              "type must be fixed, revolute, continuous, prismatic, planar, floating or "
                              "spherical, got \"%.64s\"",
                              name);
}

static bool read_end(Robot *robot, const Joint *joint, const char *role, Link **link) {
    const xmlNode *end = xml_child(joint->element, role);
    if (!end) {
        return xml_refuse(robot->fault, joint->element, "\"%.200s\" needs a <%s>", joint->name, role);
    }
    const char *name = xml_need(end, "link", robot->fault);
    return name && ((*link = xmlHashLookup(robot->links_by_name, (const xmlChar *)name)) ||
                    xml_refuse(robot->fault, end, "names \"%.200s\", which is no link", name));
}

static bool read_axis(Joint *joint, Fault *fault) {
    const xmlNode *element = xml_child(joint->element, "axis");
    double *axis = joint->axis;
    axis[0] = 1;
    if (!joint_has_one_axis(joint) && joint->type != JOINT_PLANAR) {
        return true;
    }
    if (!xml_numbers(element, "xyz", axis, 3, fault)) {
        return false;
    }
    double length = sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
    if (length == 0) {
        return xml_refuse(fault, element, "must not be zero for a %s joint", type_names[joint->type]);
    }
    for (int i = 0; i < 3; i++) {
        axis[i] /= length;
    }
    return true;
}

static bool read_limits(Robot *robot, Joint *joint) {
    const xmlNode *limit = xml_child(joint->element, "limit");
    const xmlNode *dynamics = xml_child(joint->element, "dynamics");
    Fault *fault = robot->fault;
    if (!xml_numbers(limit, "lower", &joint->lower, 1, fault) ||
        !xml_numbers(limit, "upper", &joint->upper, 1, fault) ||
        !xml_numbers(limit, "effort", &joint->effort, 1, fault) ||
        !xml_numbers(limit, "velocity", &joint->velocity, 1, fault) ||
        !read_amount(dynamics, "damping", &joint->damping, fault) ||
        !read_amount(dynamics, "friction", &joint->friction, fault)) {
        return false;
    }
    if (joint->type == JOINT_REVOLUTE || joint->type == JOINT_PRISMATIC) {
        joint->limited = limit && joint->lower <= joint->upper;
        if (!joint->limited) {
            robot_note(robot, CAVEAT_NO_LIMITS, joint->name);
        }
    }
    return true;
}

static bool read_joint(Robot *robot, const xmlNode *element, Joint *joint) {
    Fault *fault = robot->fault;
    joint->element = element;
    if (!check_children(robot, element,
                        " origin parent child axis limit dynamics mimic calibration safety_controller ") ||
        !read_name(robot->joints_by_name, element, &joint->name, joint, fault) || !read_type(joint, fault) ||
        !read_end(robot, joint, "parent", &joint->parent) ||
        !read_end(robot, joint, "child", &joint->child) || !xml_origin(element, &joint->origin, fault) ||
        !read_axis(joint, fault) || !read_limits(robot, joint)) {
        return false;
    }
    if (joint->child->joint) {
        return xml_refuse(fault, element,
                          "\"%.200s\" gives the link \"%.200s\" a second parent; URDF is a tree", joint->name,
                          joint->child->name);
    }
    joint->child->joint = joint;
    return true;
}

static bool read_mimic(Robot *robot, Joint *joint) {
    const xmlNode *mimic = xml_child(joint->element, "mimic");
    if (!mimic) {
        return true;
    }
    const char *name = xml_need(mimic, "joint", robot->fault);
    const Joint *leader = name ? xmlHashLookup(robot->joints_by_name, (const xmlChar *)name) : NULL;
    if (!leader) {
        return name && xml_refuse(robot->fault, mimic, "names \"%.200s\", which is no joint", name);
    }
    if (!joint_has_one_axis(joint) || !joint_has_one_axis(leader)) {
        robot_note(robot, CAVEAT_IDLE_MIMIC, joint->name);
        return true;
    }
    joint->leader = leader;
    joint->multiplier = 1;
    return xml_numbers(mimic, "multiplier", &joint->multiplier, 1, robot->fault) &&
           xml_numbers(mimic, "offset", &joint->offset, 1, robot->fault);
}

static uint32_t count_children(const xmlNode *element, const char *name) {
    uint32_t count = 0;
    EACH_CHILD(child, element, name) {
        count++;
    }
    return count;
}

bool robot_read(Robot *robot, const xmlNode *root) {
    if (!xml_is(root, "robot")) {
        return xml_refuse(robot->fault, root, "is not URDF, whose root is <robot>");
    }
    if (!check_children(robot, root, " link joint material ")) {
        return false;
    }
    uint32_t links = count_children(root, "link"), joints = count_children(root, "joint");
    if (links == 0 || links > ROBOT_MAX_LINKS) {
        return xml_refuse(robot->fault, root, "must have from 1 to %d links, got %u", ROBOT_MAX_LINKS, links);
    }
    robot->links = request_alloc(robot->request, links, sizeof(Link));
    robot->joints = request_alloc(robot->request, joints, sizeof(Joint));
    robot->links_by_name = xmlHashCreate((int)links);
    robot->joints_by_name = xmlHashCreate((int)links);
    if (!robot->links || !robot->joints || !robot->links_by_name || !robot->joints_by_name) {
        return fault_no_memory(robot->fault);
    }
    bool valid = true;
    EACH_CHILD(element, root, "link") {
        valid = valid && read_link(robot, element, &robot->links[robot->link_count++]);
    }
    EACH_CHILD(element, root, "joint") {
        valid = valid && read_joint(robot, element, &robot->joints[robot->joint_count++]);
    }
    for (uint32_t i = 0; i < robot->joint_count; i++) {
        valid = valid && read_mimic(robot, &robot->joints[i]);
    }
    return valid;
}
