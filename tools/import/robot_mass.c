// The mass, centre and inertia of each of a robot's bodies, with stand-ins for what its file leaves out.
#include "tools/import/robot.h"

// A link that only joins two joints gets this share of a neighbour's mass: less would make the joints soft.
#define FILLER_SHARE 0.1

// In kg, for a robot that states no mass at all.
#define FILLER_MASS 0.1

// In m^2: a mass with no shape and no inertia turns like a ball of 5 cm radius.
#define POINT_GYRATION 1e-3

// In m^2: the least moment for each kg that physd takes, with room for rounding.
#define MIN_GYRATION 1e-11

// Torque passes through a link only as fast as its inertia lets the solver hand it on. So each of its moments
// is at least this share of the lesser of those on its two sides, which changes the motion by about as much.
#define PASSING_SHARE 0.02

// A link that has this much of that already is left as its file states it.
#define RAISING_GAP 0.25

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

static void bulk_add(Bulk *sum, Bulk part, double sign) {
    sum->mass += sign * part.mass;
    sum->second += sign * part.second;
    for (int i = 0; i < 3; i++) {
        sum->first[i] += sign * part.first[i];
    }
}

static Bulk body_bulk(const Robot *robot, const Link *top) {
    Bulk sum = {0};
    for (const Link *link = top; link; link = link->next_member) {
        Frame center = frame_relative(robot->order[0]->place, frame_compose(link->place, link->inertial));
        sum.mass += link->mass;
        for (int i = 0; i < 3; i++) {
            double r = center.position[i];
            sum.first[i] += link->mass * r;
            sum.second +=
                link->mass * r * r + (link->mass > 0 && has_inertia(link) ? 0.5 * link->tensor.at[i][i] : 0);
        }
    }
    return sum;
}

// Over all axes through a point: 2/3 of the sum of m |r - p|^2.
static double bulk_mean_moment(Bulk bulk, const double point[3]) {
    double sum = bulk.second;
    for (int i = 0; i < 3; i++) {
        sum += (bulk.mass * point[i] - 2 * bulk.first[i]) * point[i];
    }
    return 2 * sum / 3;
}

void robot_survey_masses(Robot *robot) {
    for (uint32_t i = robot->link_count; i-- > 0;) {
        const Link *link = robot->order[i];
        if (link->top == link) {
            Bulk *sum = link->joint ? &link->joint->parent->top->beyond : &robot->whole;
            bulk_add(sum, body_bulk(robot, link), 1);
            bulk_add(sum, link->beyond, 1);
        }
    }
}

static void raise_moments(Robot *robot, const Link *top, Frame center, Tensor *tensor) {
    if (top->anchored || !top->joint || top->joint->type == JOINT_FLOATING ||
        request_flag(robot->request, "exact_inertia")) {
        return;
    }
    Frame place = frame_relative(robot->order[0]->place, frame_compose(top->namesake->place, center));
    Bulk before = robot->whole;
    bulk_add(&before, top->beyond, -1);
    bulk_add(&before, body_bulk(robot, top), -1);
    double carried = bulk_mean_moment(top->beyond, place.position);
    double carrying = robot->order[0]->anchored ? carried : bulk_mean_moment(before, place.position);
    double least = PASSING_SHARE * (carried < carrying ? carried : carrying);
    bool raised = false;
    for (int i = 0; i < 3; i++) {
        raised |= tensor->at[i][i] < RAISING_GAP * least;
    }
    for (int i = 0; i < 3 && raised; i++) {
        tensor->at[i][i] = tensor->at[i][i] < least ? least : tensor->at[i][i];
    }
    if (raised) {
        robot_note(robot, CAVEAT_RAISED, top->namesake->name);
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
        raise_moments(robot, top, center, &whole);
        write_tensor(json, &whole, 1);
    } else if (!top->anchored) {
        robot_note(robot, CAVEAT_TENSOR, top->namesake->name);
        if (!top->collides) {
            write_ball(json, top->total_mass * POINT_GYRATION);
        }
    }
}

void robot_write_mass(Robot *robot, const Link *top, JsonWriter *json) {
    if (top->total_mass > 0) {
        write_mass(robot, top, json);
    } else if (!top->anchored) {
        robot_note(robot, top->collides ? CAVEAT_NO_MASS : CAVEAT_FILLER, top->name);
        if (!top->collides) {
            write_filler(json, top);
        }
    }
}
