// A tumbling palm whose fingers mimic one another, all with centres of mass and inertias of their own.
#include "physd/joint.h"
#include "tests/golden/golden.h"

#define FINGERS 4

static void add_joint(PhysdWorld *world, const PhysdJointDef *joint) {
    PhysdError error;
    must(physd_joints_add(world, joint, 1, NULL, &error), &error);
}

static PhysdBodyId add_link(PhysdWorld *world, double x) {
    PhysdBodyId id = add_prop(world, prop_box(x, 1, 0, vec3(0.3f, 0.2f, 0.4f)));
    PhysdBodyDef def = physd_body_get(world, id);
    def.mass = 2.0f;
    def.center = (PhysdCenter){true, {0.05f, -0.02f, 0.1f}};
    def.inertia = (PhysdInertia){{0.04f, 0.05f, 0.03f}, {0.01f, -0.005f, 0.002f}};
    PhysdError error;
    must(physd_body_set(world, id, &def, &error), &error);
    return id;
}

static void build(PhysdWorld *world) {
    add_prop(world, prop_typed(prop_box(0, -0.5, 0, vec3(20.0f, 1.0f, 20.0f)), PHYSD_STATIC));
    PhysdBodyId palm = add_link(world, 0), leader = {0};
    SET_BODY(world, palm, def.angular_velocity.z = 8.0f);
    for (int i = 1; i <= FINGERS; i++) {
        PhysdJointDef joint = physd_joint_default(i % 2 == 1 ? PHYSD_JOINT_HINGE : PHYSD_JOINT_PRISMATIC);
        joint.a = add_link(world, 0.5 * i);
        joint.b = palm;
        physd_joint_place(world, &joint, (Point){0.5 * i - 0.2, 1, 0}, QUAT_IDENTITY);
        joint.axes[0].motor = (PhysdMotor){PHYSD_MOTOR_TARGET, 2.0f, 0.7, i == 1 ? 30.0f : 0.0f};
        add_joint(world, &joint);
        PhysdJointDef mimic = physd_joint_default(PHYSD_JOINT_MIMIC);
        mimic.a = joint.a;
        mimic.b = leader;
        mimic.ratio = -0.5f;
        mimic.offset = 0.02f;
        if (i > 1) {
            add_joint(world, &mimic);
        }
        leader = joint.a;
    }
}

const GoldenScene golden_robot = {"robot", 60, build, NULL};
