// A joint's frames: making them, and finding them in the world.
#include "physics/joints/bonds.h"
#include "physics/soft/clusters.h"

// Two directions whose sine is under this are parallel.
#define PARALLEL_SINE 1e-4

PhysdJointDef physd_joint_default(PhysdJointType type) {
    return (PhysdJointDef){.type = type,
                           .rotation_a = QUAT_IDENTITY,
                           .rotation_b = QUAT_IDENTITY,
                           .ratio = 1.0f,
                           .break_force = PHYSD_UNSET,
                           .break_torque = PHYSD_UNSET};
}

static bool make_unit(Point *direction) {
    double largest = double_max(fabs(direction->x), double_max(fabs(direction->y), fabs(direction->z)));
    Point scaled = {direction->x / largest, direction->y / largest, direction->z / largest};
    *direction = point_scale(scaled, 1.0 / point_length(scaled));
    return point_within(*direction, 2.0);
}

// From whichever of four forms has the largest leading term (Shepperd, 1978).
static Quat quat_from_axes(Point x, Point y, Point z) {
    double forms[4][4] = {{1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                          {x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                          {x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x},
                          {y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z}};
    int best = 3;
    for (int i = 0; i < 3; i++) {
        best = forms[i][i] > forms[best][best] ? i : best;
    }
    const double *form = forms[best];
    double scale = 0.5 / sqrt(form[best]);
    return (Quat){(float)(form[0] * scale), (float)(form[1] * scale), (float)(form[2] * scale),
                  (float)(form[3] * scale)};
}

bool physd_joint_frame(PhysdPoint axis, PhysdPoint cross_axis, PhysdQuat *frame) {
    if (!make_unit(&axis)) {
        return false;
    }
    if (point_equal(cross_axis, (Point){0})) {
        cross_axis = fabs(axis.x) < 0.9 ? (Point){1.0, 0.0, 0.0} : (Point){0.0, 1.0, 0.0};
    }
    if (!make_unit(&cross_axis)) {
        return false;
    }
    Point y = point_cross(axis, cross_axis);
    if (point_length(y) < PARALLEL_SINE) {
        return false;
    }
    make_unit(&y);
    *frame = quat_from_axes(point_cross(y, axis), y, axis);
    return true;
}

static Pose pose_of(const PhysdWorld *world, const PhysdJointDef *def, int end) {
    PhysdBodyId body = end == 0 ? def->a : def->b;
    if (body.generation == 0) {
        return (Pose){.rotation = QUAT_IDENTITY};
    }
    return def->regions[end].count > 0 ? cluster_pose(world, body.index, def->regions[end])
                                       : *world_body_pose(world, body.index);
}

void physd_joint_place(const PhysdWorld *world, PhysdJointDef *def, PhysdPoint anchor, PhysdQuat frame) {
    Pose on_a = pose_relative(pose_of(world, def, 0), (Pose){anchor, frame});
    Pose on_b = pose_relative(pose_of(world, def, 1), (Pose){anchor, frame});
    def->anchor_a = on_a.position;
    def->rotation_a = on_a.rotation;
    def->anchor_b = on_b.position;
    def->rotation_b = on_b.rotation;
}

PhysdJointFrame physd_joint_world_frame(const PhysdWorld *world, const PhysdJointDef *def, int end) {
    Pose local = end == 0 ? (Pose){def->anchor_a, def->rotation_a} : (Pose){def->anchor_b, def->rotation_b};
    quat_accept(&local.rotation);
    Pose pose = pose_compose(pose_of(world, def, end), local);
    return (PhysdJointFrame){pose.position, pose.rotation};
}
