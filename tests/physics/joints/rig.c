#include "tests/physics/joints/rig.h"

#define MAX_RIGS 64

// Criterion gives each test a process, and these keep the leak checker from reporting its worlds.
static PhysdWorld *volatile rigs[MAX_RIGS];
static int rig_count;

PhysdWorld *rig_world(double gravity) {
    PhysdSettings settings = physd_settings_default();
    settings.gravity = vec3(0.0f, (float)-gravity, 0.0f);
    cr_assert(rig_count < MAX_RIGS);
    rigs[rig_count] = world_on(physd_isa_best(), settings);
    return rigs[rig_count++];
}

void rig_set_joint(PhysdWorld *world, PhysdJointId id, const PhysdJointDef *def) {
    PhysdError error;
    must(physd_joint_set(world, id, def, &error), &error);
}

PhysdBodyId rig_body(PhysdWorld *world, PhysdShape shape, Point position, double mass) {
    return add_prop(world,
                    prop_typed(prop_weighing(prop_of(shape, position.x, position.y, position.z), (float)mass),
                               mass > 0.0 ? PHYSD_DYNAMIC : PHYSD_STATIC));
}

PhysdBodyId rig_ball(PhysdWorld *world, Point position, double radius, double mass) {
    return rig_body(world, (PhysdShape){.kind = PHYSD_SPHERE, .radius = (float)radius}, position, mass);
}

PhysdBodyId rig_cube(PhysdWorld *world, Point position, double mass) {
    return rig_body(world, (PhysdShape){.kind = PHYSD_BOX, .size = {1.0f, 1.0f, 1.0f}}, position, mass);
}

PhysdJointDef rig_joint(const PhysdWorld *world, PhysdJointType type, PhysdBodyId a, PhysdBodyId b,
                        Point anchor, Point axis) {
    PhysdJointDef def = physd_joint_default(type);
    def.a = a;
    def.b = b;
    Quat frame;
    cr_assert(physd_joint_frame(axis, ORIGIN, &frame));
    physd_joint_place(world, &def, anchor, frame);
    return def;
}

PhysdJointId rig_add(PhysdWorld *world, PhysdJointDef def) {
    PhysdJointId id;
    PhysdError error;
    must(physd_joints_add(world, &def, 1, &id, &error), &error);
    return id;
}

PhysdJointId rig_join(PhysdWorld *world, PhysdJointType type, PhysdBodyId a, PhysdBodyId b, Point anchor,
                      Point axis) {
    return rig_add(world, rig_joint(world, type, a, b, anchor, axis));
}

PhysdJointId rig_tether(PhysdWorld *world, PhysdJointType type, PhysdBodyId body, double length) {
    PhysdJointDef def = physd_joint_default(type);
    def.a = body;
    def.length = (float)length;
    return rig_add(world, def);
}

void rig_move(PhysdWorld *world, PhysdBodyId body, PhysdMover mover) {
    PhysdError error;
    must(physd_body_set_movers(world, body, &mover, 1, &error), &error);
}

Point rig_velocity(const PhysdWorld *world, PhysdBodyId body) {
    return point_from(physd_body_get(world, body).velocity);
}

Point rig_spin(const PhysdWorld *world, PhysdBodyId body) {
    return point_from(physd_body_get(world, body).angular_velocity);
}

double rig_energy(const PhysdWorld *world) {
    Point gravity = point_from(physd_world_settings(world).gravity);
    double energy = 0.0;
    for (PhysdBodyId id = physd_body_from(world, 0); id.generation != 0;
         id = physd_body_from(world, id.index + 1)) {
        PhysdBodyDef def = physd_body_get(world, id);
        PhysdBodyState state = physd_body_state(world, id);
        if (def.type == PHYSD_DYNAMIC) {
            energy += state.mass * (0.5 * vec3_length_squared(def.velocity) -
                                    point_dot(gravity, state.center_of_mass)) +
                      0.5 * vec3_dot(def.angular_velocity, angular_momentum_of(world, id));
        }
    }
    return energy;
}

PhysdAxisState rig_axis(const PhysdWorld *world, PhysdJointId joint, int axis) {
    return physd_joint_state(world, joint).axes[axis];
}

double rig_force(const PhysdWorld *world, PhysdJointId joint) {
    return vec3_length(physd_joint_state(world, joint).force);
}

double rig_torque(const PhysdWorld *world, PhysdJointId joint) {
    return vec3_length(physd_joint_state(world, joint).torque);
}
