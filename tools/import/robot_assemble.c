// Standing a robot in its first pose, and deciding which links make one body.
#include "tools/import/robot.h"

#include <math.h>
#include <string.h>

// A weld is soft where one side has less than this share of the other's mass, so the two become one body.
#define SLIGHT_SHARE 0.01

// A longer chain of mimics is taken to be a circle.
enum { MAX_MIMIC_DEPTH = 64 };

static bool order_links(Robot *robot) {
    Link *root = NULL;
    for (Link *link = robot->links + robot->link_count; link-- > robot->links;) {
        if (link->joint) {
            link->next_sibling = link->joint->parent->first_child;
            link->joint->parent->first_child = link;
        } else if (root) {
            return xml_refuse(robot->fault, root->element,
                              "\"%.200s\" has no parent, and nor has \"%.200s\"; a robot has one root",
                              root->name, link->name);
        } else {
            root = link;
        }
    }
    if (!(robot->order = (Link **)request_alloc(robot->request, robot->link_count, sizeof(Link *)))) {
        return false;
    }
    uint32_t count = root != NULL;
    robot->order[0] = root;
    for (uint32_t i = 0; i < count; i++) {
        robot->order[i]->top = robot->order[i];
        for (Link *child = robot->order[i]->first_child; child; child = child->next_sibling) {
            robot->order[count++] = child;
        }
    }
    for (const Link *link = robot->links; link < robot->links + robot->link_count; link++) {
        if (!link->top) {
            return xml_refuse(robot->fault, link->element, "\"%.200s\" hangs from a circle of joints",
                              link->name);
        }
    }
    return true;
}

static bool take_pose(Robot *robot) {
    for (Joint *joint = robot->joints; joint < robot->joints + robot->joint_count; joint++) {
        if (joint->limited) {
            joint->position = joint->lower > 0 ? joint->lower : joint->upper < 0 ? joint->upper : 0;
        }
    }
    const cJSON *pose = json_member(robot->request->options, "pose");
    for (const cJSON *item = pose ? pose->child : NULL; item; item = item->next) {
        Joint *joint = xmlHashLookup(robot->joints_by_name, (const xmlChar *)item->string);
        double position = item->valuedouble;
        if (!joint || !joint_has_one_axis(joint) || joint->leader) {
            return fault_set(robot->fault, FAULT_NOT_FOUND, NULL, "pose names \"%.200s\", which %s",
                             item->string,
                             joint && joint->leader ? "mimics another joint"
                                                    : "is no revolute, continuous or prismatic joint");
        }
        if (joint->limited && (position < joint->lower || position > joint->upper)) {
            return fault_set(robot->fault, FAULT_INVALID, NULL,
                             "pose must keep \"%.200s\" from %g to %g, got %g", joint->name, joint->lower,
                             joint->upper, position);
        }
        joint->position = position;
    }
    return true;
}

// Makes every follower follow a joint that follows none, and puts it where that has it.
static bool follow_leaders(Robot *robot) {
    for (Joint *joint = robot->joints; joint < robot->joints + robot->joint_count; joint++) {
        for (int depth = 0; joint->leader && joint->leader->leader; depth++) {
            if (depth == MAX_MIMIC_DEPTH) {
                return xml_refuse(robot->fault, joint->element, "\"%.200s\" mimics in a circle", joint->name);
            }
            joint->offset += joint->multiplier * joint->leader->offset;
            joint->multiplier *= joint->leader->multiplier;
            joint->leader = joint->leader->leader;
        }
        if (joint->leader) {
            joint->position = joint->multiplier * joint->leader->position + joint->offset;
        }
    }
    return true;
}

// URDF has Z up, and physd has Y.
static Frame base_frame(const Request *request) {
    Frame base = FRAME_IDENTITY;
    request_numbers(request, "position", base.position, 3);
    request_numbers(request, "rotation", base.rotation, 4);
    double *q = base.rotation;
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (int i = 0; i < 4; i++) {
        q[i] /= length;
    }
    return frame_compose(base, frame_turn((double[]){1, 0, 0}, -QUARTER_TURN));
}

static Frame joint_motion(const Joint *joint) {
    if (joint->type != JOINT_PRISMATIC) {
        return frame_turn(joint->axis, joint->position);
    }
    Frame slid = FRAME_IDENTITY;
    for (int i = 0; i < 3; i++) {
        slid.position[i] = joint->axis[i] * joint->position;
    }
    return slid;
}

static bool joins_parent(const Robot *robot, const Link *link) {
    if (!link->joint || link->joint->type != JOINT_FIXED || !link_makes_body(link->joint->parent->top)) {
        return false;
    }
    double other = link->joint->parent->top->total_mass;
    bool slight = link->anchored ? link->mass == 0 && !link->collides
                                 : link->mass <= SLIGHT_SHARE * other || other <= SLIGHT_SHARE * link->mass;
    return slight || request_flag(robot->request, "merge_fixed");
}

static void place_link(Robot *robot, Link *link) {
    const Joint *joint = link->joint; // NOLINT(clang-analyzer-core.NullDereference): every link is in order
    link->collides = xml_child(link->element, "collision") != NULL;
    if (joint) {
        link->place = frame_compose(joint->parent->place, frame_compose(joint->origin, joint_motion(joint)));
        link->anchored = joint->parent->anchored && joint->type == JOINT_FIXED;
    } else {
        link->place = base_frame(robot->request);
        link->anchored = !request_flag(robot->request, "free_base") || strcmp(link->name, "world") == 0;
    }
    if (!link->collides && xml_child(link->element, "visual")) {
        robot_note(robot, CAVEAT_VISUAL_ONLY, link->name);
    }
    link->namesake = link;
    link->total_mass = link->mass;
    if (joint && joins_parent(robot, link)) {
        Link *top = link->top = joint->parent->top;
        link->next_member = top->next_member;
        top->next_member = link;
        top->total_mass += link->mass;
        top->collides |= link->collides;
        top->namesake = !link->anchored && link->mass > top->namesake->mass ? link : top->namesake;
    }
}

bool robot_assemble(Robot *robot) {
    if (!order_links(robot) || !take_pose(robot) || !follow_leaders(robot)) {
        return false;
    }
    for (uint32_t i = 0; i < robot->link_count; i++) {
        place_link(robot, robot->order[i]);
    }
    for (const Link *link = robot->links; link < robot->links + robot->link_count; link++) {
        robot->colliding += link->top == link && link->collides;
    }
    return true;
}
