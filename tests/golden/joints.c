// Every type of joint and mover, with limits, springs, motors, breaking and live edits.
#include "physd/joint.h"
#include "physd/mover.h"
#include "tests/golden/golden.h"

#define LINKS 5

static PhysdJointAxis settings_of(int link) {
    const PhysdJointAxis choices[LINKS] = {
        {0},
        {.limited = true, .lower = -0.2, .upper = 0.4},
        {.stiffness = 40.0f, .damping = 0.5f, .rest = 0.1},
        {.motor = {PHYSD_MOTOR_SPEED, 6.0f, 0.0, 8.0f}},
        {.limited = true, .upper = 1.0, .motor = {PHYSD_MOTOR_TARGET, 2.0f, 0.7, 30.0f}}};
    return choices[link];
}

static void add_string(PhysdWorld *world, PhysdJointType type, Random *random) {
    const PhysdJointKind *kind = physd_joint_kind(type);
    PhysdBodyId before = add_prop(world, prop_typed(prop_ball(-1, 3, 2.0 * type, 0.2f), PHYSD_KINEMATIC));
    SET_BODY(world, before, def.angular_velocity.x = 1.0f);
    for (int link = 0; link < LINKS; link++) {
        PhysdJointDef joint = physd_joint_default(type);
        joint.a = add_prop(world, prop_weighing(prop_box(link, 3, 2.0 * type, vec3(0.8f, 0.2f, 0.3f)),
                                                link == 3 ? 9.0f : 1.0f));
        joint.b = before;
        physd_joint_place(world, &joint, (Point){link - 0.5, 3, 2.0 * type}, random_rotation(random));
        joint.length = 0.1f;
        joint.ratio = -2.0f;
        joint.break_force = link == 2 ? 150.0f : PHYSD_UNSET;
        for (uint32_t axis = 0; kind->has_settings && axis < kind->axis_count; axis++) {
            joint.axes[axis] = settings_of(link);
        }
        PhysdError error;
        must(physd_joints_add(world, &joint, 1, NULL, &error), &error);
        before = joint.a;
    }
}

static void add_mover(PhysdWorld *world, PhysdMoverType type, Random *random) {
    PhysdMover mover = physd_mover_default(type);
    mover.vector = vec3_from(random_point(random, -2, 2));
    mover.rotation = random_rotation(random);
    mover.position = (Point){-9, 4, 3.0 * type};
    mover.local = type % 2 == 0;
    mover.max_force = 20.0f;
    PhysdBodyId body = add_prop(world, prop_box(-6, 2, 3.0 * type, vec3(1.0f, 0.5f, 2.0f)));
    PhysdError error;
    must(physd_body_set_movers(world, body, &mover, 1, &error), &error);
}

static void build_joints(PhysdWorld *world) {
    Random random = {5};
    add_prop(world, prop_floor());
    for (PhysdJointType type = 0; type <= PHYSD_JOINT_GEAR; type++) {
        add_string(world, type, &random);
    }
    for (PhysdMoverType type = 0; type < PHYSD_MOVER_TYPE_COUNT; type++) {
        add_mover(world, type, &random);
    }
}

// Reels a rope out, and halfway attaches a weld again.
static void edit_joints(PhysdWorld *world) {
    bool halfway = physd_world_tick(world) == 90;
    PhysdJointId id = physd_joint_from(world, halfway ? 2 : LINKS * PHYSD_JOINT_ROPE);
    PhysdJointDef joint = physd_joint_get(world, id);
    joint.length += 0.005f;
    joint.broken = false;
    joint.break_force = PHYSD_UNSET;
    PhysdError error;
    must(physd_joint_set(world, id, &joint, &error), &error);
}

const GoldenScene golden_joints = {"joints", 180, build_joints, edit_joints};
