// A robot's links as the bodies of a scene.
#include "tools/import/robot.h"

// A link that only joins two joints gets this share of a neighbour's mass: less would make the joints soft.
#define FILLER_SHARE 0.1

// In kg, for a robot that states no mass at all.
#define FILLER_MASS 0.1

// In m^2: a mass with no shape and no inertia turns like a ball of 5 cm radius.
#define POINT_GYRATION 1e-3

// In m^2: the least moment for each kg that physd takes, with room for rounding.
#define MIN_GYRATION 1e-11

static Frame inertial_frame(const Link *top, const Link *member) {
    return member == top->namesake
               ? member->inertial
               : frame_compose(frame_relative(top->namesake->place, member->place), member->inertial);
}

static void write_tensor(JsonWriter *json, const Tensor *tensor, double scale) {
    static const int entries[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
    json_begin_array(json, "inertia_tensor");
    for (int i = 0; i < 6; i++) {
        json_float(json, NULL, (float)(scale * tensor->at[entries[i][0]][entries[i][1]]));
    }
    json_end_array(json);
}

static void write_ball(JsonWriter *json, double moment) {
    write_tensor(json, &(Tensor){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, moment);
}

static bool has_inertia(const Link *link) {
    const Tensor *tensor = &link->tensor;
    double least = MIN_GYRATION * link->mass;
    return tensor_is_sound(tensor) && tensor->at[0][0] > least && tensor->at[1][1] > least &&
           tensor->at[2][2] > least;
}

// The first body with mass that it carries, or else that carries it.
static const Link *find_neighbour(const Link *top) {
    for (const Link *link = top; link; link = link->first_child) {
        if (link->top->total_mass > 0) {
            return link->top->namesake;
        }
    }
    for (const Link *link = top; link->joint; link = link->joint->parent) {
        if (link->joint->parent->top->total_mass > 0) {
            return link->joint->parent->top->namesake;
        }
    }
    return NULL;
}

static void write_filler(JsonWriter *json, const Link *top) {
    const Link *neighbour = find_neighbour(top);
    double mass = neighbour && neighbour->mass > 0 ? FILLER_SHARE * neighbour->mass : FILLER_MASS;
    json_double(json, "mass", mass);
    if (neighbour && has_inertia(neighbour)) {
        const Tensor *tensor = &neighbour->tensor;
        write_ball(json, FILLER_SHARE * (tensor->at[0][0] + tensor->at[1][1] + tensor->at[2][2]) / 3);
    } else {
        write_ball(json, mass * POINT_GYRATION);
    }
}

static void write_mass(Robot *robot, const Link *top, JsonWriter *json) {
    Frame center = FRAME_IDENTITY;
    for (const Link *member = top; member; member = member->next_member) {
        for (int i = 0; i < 3; i++) {
            center.position[i] += inertial_frame(top, member).position[i] * (member->mass / top->total_mass);
        }
    }
    Tensor whole = {0};
    for (const Link *member = top; member; member = member->next_member) {
        bool counts = member->mass > 0 && has_inertia(member);
        tensor_add(&whole, counts ? &member->tensor : &(Tensor){0}, member->mass,
                   frame_relative(center, inertial_frame(top, member)));
    }
    json_double(json, "mass", top->total_mass);
    json_point(json, "local_center",
               (PhysdPoint){center.position[0], center.position[1], center.position[2]});
    if (has_inertia(top->namesake) && tensor_is_sound(&whole)) {
        write_tensor(json, &whole, 1);
    } else if (!top->anchored) {
        robot_note(robot, CAVEAT_TENSOR, top->namesake->name);
        if (!top->collides) {
            write_ball(json, top->total_mass * POINT_GYRATION);
        }
    }
}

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
    if (top->total_mass > 0) {
        write_mass(robot, top, json);
    } else if (!top->anchored) {
        robot_note(robot, top->collides ? CAVEAT_NO_MASS : CAVEAT_FILLER, top->name);
        if (!top->collides) {
            write_filler(json, top);
        }
    }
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
