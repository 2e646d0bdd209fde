// A robot's links as the bodies of a scene.
#include "tools/import/robot.h"

// Ignoring is mutual, so each body names those before it.
static void write_ignored(const Robot *robot, uint32_t index, JsonWriter *json) {
    json_begin_array(json, "ignore");
    for (uint32_t i = 0; i < index; i++) {
        const Link *other = robot->order[i];
        if (other->top == other && other->collides && !(other->anchored && robot->order[index]->anchored)) {
            robot_write_name(robot, json, NULL, other->namesake->name);
        }
    }
    json_end_array(json);
}

static bool write_body(Robot *robot, uint32_t index, JsonWriter *json) {
    const Link *top = robot->order[index];
    json_begin_object(json, NULL);
    robot_write_name(robot, json, "name", top->namesake->name);
    json_string(json, "type", top->anchored ? "static" : "dynamic");
    frame_write(json, "position", "rotation", top->namesake->place);
    robot_write_mass(robot, top, json);
    if (top->collides && !request_flag(robot->request, "self_collide")) {
        if (robot->colliding <= ROBOT_MAX_IGNORING) {
            write_ignored(robot, index, json);
        } else {
            robot_note(robot, CAVEAT_GROUPED, top->namesake->name);
        }
    }
    bool written = robot_write_colliders(robot, top, json);
    json_end_object(json);
    return written;
}

bool robot_write_bodies(Robot *robot, JsonWriter *json) {
    robot_survey_masses(robot);
    json_begin_array(json, "bodies");
    for (uint32_t i = 0; i < robot->link_count; i++) {
        const Link *link = robot->order[i];
        if (link->top == link && link_makes_body(link) && !write_body(robot, i, json)) {
            return false;
        }
    }
    json_end_array(json);
    return true;
}
