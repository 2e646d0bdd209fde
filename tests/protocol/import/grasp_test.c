// Arms, driven only by joint targets, lift a box of 100 g and hold it.
#include "protocol/base/files.h"
#include "tests/protocol/fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

HOST_SUITE(grasp);

typedef struct Arm {
    const char *path, *hand, *gripper;
    const char *joints[3];
    double raised[3], lowered[3];
    const char *other_pose;
    double box_x;
} Arm;

static void move(const Arm *arm, const double targets[3]) {
    for (int i = 0; i < 3; i++) {
        call("joint_set", "{'joint':'%s','motor':{'target':%g}}", arm->joints[i], targets[i]);
    }
    step(90);
}

static void coordinates(const char *name, const char *field, double *values) {
    const cJSON *item;
    cJSON_ArrayForEach (item, find(body(name), field)) {
        *values++ = item->valuedouble;
    }
}

// Where the box is in the hand's frame: v + 2 q x (q x v - w v).
static void locate_box(const Arm *arm, double local[3]) {
    double hand[3] = {0}, q[4] = {0}, v[3] = {0}, inner[3];
    coordinates(arm->hand, "position", hand);
    coordinates(arm->hand, "rotation", q);
    coordinates("box", "position", v);
    for (int i = 0; i < 3; i++) {
        v[i] -= hand[i];
    }
    for (int i = 0; i < 3; i++) {
        inner[i] = q[(i + 1) % 3] * v[(i + 2) % 3] - q[(i + 2) % 3] * v[(i + 1) % 3] - q[3] * v[i];
    }
    for (int i = 0; i < 3; i++) {
        local[i] = v[i] + 2 * (q[(i + 1) % 3] * inner[(i + 2) % 3] - q[(i + 2) % 3] * inner[(i + 1) % 3]);
    }
}

// Sleep is off, so that it is friction which holds the box. Slip counts from before the lift.
static void lift_and_hold(const Arm *arm) {
    char *robot = realpath(arm->path, NULL);
    cr_assert_not_null(robot, "%s is missing", arm->path);
    char *text = cJSON_Print(parse(
        "{'settings':{'sleep':false},'robots':[{'path':'%s','pose':{'%s':%g,'%s':%g,'%s':%g,'%s':0.04%s}}],"
        "'bodies':[" GROUND
        ",{'name':'box','shape':'box','size':[0.04,0.04,0.04],'mass':0.1,'position':[%g,0.02,0]}]}",
        robot, arm->joints[0], arm->raised[0], arm->joints[1], arm->raised[1], arm->joints[2], arm->raised[2],
        arm->gripper, arm->other_pose, arm->box_x));
    char scene[4096];
    snprintf(scene, sizeof scene, "%s/lift.json", fixture_root());
    Fault fault;
    cr_assert(files_replace(&(Files){0}, scene, text, strlen(text), &fault) &&
                  host_load_scene(fixture_host(), "main", scene, &fault),
              "%s", fault_message(&fault).text);
    free(text);
    free(robot);

    move(arm, arm->lowered);
    call("joint_set", "{'joint':'%s','motor':{'target':0}}", arm->gripper);
    step(30);
    double gripped[3], held[3], slip = 0;
    locate_box(arm, gripped);
    move(arm, arm->raised);
    for (int second = 0; second < 10; second++) {
        step(60);
        locate_box(arm, held);
        slip = fmax(slip, hypot(hypot(held[0] - gripped[0], held[1] - gripped[1]), held[2] - gripped[2]));
        cr_assert_gt(number(body("box"), "position.1"), 0.25);
    }
    cr_assert_lt(slip, 1e-3, "the box slipped by %g mm", 1e3 * slip);
    cr_log_info("the box slipped by %.3f mm", 1e3 * slip);

    call("joint_set", "{'joint':'%s','motor':{'target':0.04}}", arm->gripper);
    step(40);
    cr_assert_lt(number(body("box"), "position.1"), 0.05);
}

Test(grasp, the_desk_arm) {
    lift_and_hold(&(Arm){"scenes/robots/arm.urdf",
                         "hand",
                         "grip",
                         {"shoulder", "elbow", "wrist"},
                         {0, 0, 0},
                         {0.5, 0.3, -0.8},
                         "",
                         0.353});
}

Test(grasp, the_franka_panda) {
    const char *path = getenv("PHYSD_PANDA");
    if (!path) {
        cr_skip_test("tests/panda.sh fetches the Panda and runs this");
    }
    lift_and_hold(&(Arm){path,
                         "panda_hand",
                         "panda_finger_joint1",
                         {"panda_joint2", "panda_joint4", "panda_joint6"},
                         {0, -2.2, 2.2},
                         {0.52, -2.27, 2.79},
                         ",'panda_joint7':0.785",
                         0.525});
}
