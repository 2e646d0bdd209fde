// Reading joints. Positions come from the poses, so they are right after any edit.
#include "physics/joints/bonds.h"
#include "physics/joints/mimics.h"
#include "physics/soft/clusters.h"

#include <stdlib.h>

// Below this, one plus the cosine of a swing is too near a half turn to say how fast it twists.
#define MIN_ALIGNMENT 1e-6

static const Point UNIT_X = {1.0, 0.0, 0.0};
static const Point UNIT_Y = {0.0, 1.0, 0.0};
static const Point UNIT_Z = {0.0, 0.0, 1.0};

// Frame a as frame b sees it.
typedef struct Stance {
    Pose pose;
    Point y, z;           // a's axes
    Point velocity, spin; // of a's anchor, and of a
} Stance;

static Point velocity_at(const PhysdWorld *world, const PhysdJointDef *def, int end, Point place,
                         Point *spin) {
    PhysdBodyId body = end == 0 ? def->a : def->b;
    if (def->regions[end].count > 0) {
        Point velocity = cluster_velocity(world, body.index, def->regions[end], spin);
        Point center = cluster_pose(world, body.index, def->regions[end]).position;
        return point_add(velocity, point_cross(*spin, point_sub(place, center)));
    }
    const Motion *motion = body.generation != 0 ? world_body_motion(world, body.index) : NULL;
    if (motion == NULL) {
        return *spin = (Point){0};
    }
    *spin = point_from(motion->now.angular_velocity);
    Point arm = point_sub(place, world_body_center(world, body.index));
    return point_add(point_from(motion->now.velocity), point_cross(*spin, arm));
}

static Stance stance_of(const PhysdWorld *world, const PhysdJointDef *def) {
    PhysdJointFrame a = physd_joint_world_frame(world, def, 0);
    PhysdJointFrame b = physd_joint_world_frame(world, def, 1);
    Pose pose = pose_relative((Pose){b.anchor, b.rotation}, (Pose){a.anchor, a.rotation});
    Point spin_a;
    Point spin_b;
    Point velocity_a = velocity_at(world, def, 0, a.anchor, &spin_a);
    Point velocity_b = velocity_at(world, def, 1, a.anchor, &spin_b);
    return (Stance){pose, quat_rotate_point(pose.rotation, UNIT_Y), quat_rotate_point(pose.rotation, UNIT_Z),
                    quat_unrotate_point(b.rotation, point_sub(velocity_a, velocity_b)),
                    quat_unrotate_point(b.rotation, point_sub(spin_a, spin_b))};
}

static double position_of(const Stance *stance, Measure measure) {
    Quat turn = stance->pose.rotation;
    Point z = stance->z;
    switch (measure) {
    case MEASURE_DISTANCE:
        return point_length(stance->pose.position);
    case MEASURE_SWING:
        return physd_atan2(sqrt(z.x * z.x + z.y * z.y), z.z);
    case MEASURE_TWIST:
        return 2.0 * physd_atan2(turn.w < 0.0f ? -turn.z : turn.z, fabsf(turn.w));
    case MEASURE_CROSS_X:
        return physd_atan2(stance->y.z, stance->y.y);
    case MEASURE_CROSS_Y:
        return physd_atan2(z.x, quat_rotate_point(turn, UNIT_X).x);
    default:
        return point_axis(stance->pose.position, (int)measure);
    }
}

// The part of a velocity along a direction of any length, or all of it when there is no direction yet.
static double speed_along(Point velocity, Point direction) {
    double length = point_length(direction);
    return length > 0.0 ? point_dot(velocity, direction) / length : point_length(velocity);
}

static double speed_of(const Stance *stance, Measure measure) {
    Point spin = stance->spin;
    switch (measure) {
    case MEASURE_DISTANCE:
        return speed_along(stance->velocity, stance->pose.position);
    case MEASURE_SWING:
        return speed_along((Point){spin.x, spin.y, 0.0}, point_cross(UNIT_Z, stance->z));
    case MEASURE_TWIST:
        return point_dot(spin, point_add(stance->z, UNIT_Z)) / double_max(1.0 + stance->z.z, MIN_ALIGNMENT);
    case MEASURE_CROSS_X:
        return spin.x;
    case MEASURE_CROSS_Y:
        return point_dot(spin, stance->y);
    default:
        return point_axis(stance->velocity, (int)measure);
    }
}

double joint_measure(const PhysdWorld *world, const PhysdJointDef *def, uint32_t axis) {
    Stance stance = stance_of(world, def);
    return position_of(&stance, joint_kinds[def->type].measures[axis]);
}

static double turns_of(const PhysdWorld *world, uint32_t joint, uint32_t axis, double measured) {
    const PhysdJointDef *def = joint_def(world, joint);
    bool counted = kind_counts_turns(&joint_kinds[def->type], axis) && !def->broken;
    return counted ? turns_between(measured, joint_bond(world, joint)->load.positions[axis]) : 0.0;
}

static double separation_of(const Stance *stance, const PhysdJointDef *def) {
    Point gap = stance->pose.position;
    switch (joint_kinds[def->type].anchor_lock) {
    case ANCHOR_ON_POINT:
        return point_length(gap);
    case ANCHOR_ON_LINE:
        return point_length((Point){gap.x, gap.y, 0.0});
    case ANCHOR_ON_PLANE:
        return fabs(gap.z);
    case ANCHOR_AT_LENGTH:
        return fabs(point_length(gap) - def->length);
    default:
        return def->type == PHYSD_JOINT_ROPE ? double_max(point_length(gap) - def->length, 0.0) : 0.0;
    }
}

static double misalignment_of(const Stance *stance, const PhysdJointDef *def, const JointLoad *load) {
    switch (joint_kinds[def->type].frame_lock) {
    case FRAME_WHOLE:
        return vec3_length(quat_to_turn(stance->pose.rotation));
    case FRAME_AXIS:
        return position_of(stance, MEASURE_SWING);
    case FRAME_CROSS:
        return physd_atan2(fabs(stance->y.x), point_length(point_cross(UNIT_X, stance->y)));
    case FRAME_GEARED:
        return fabs(load->positions[0]);
    default:
        return 0.0;
    }
}

PhysdJointDef joint_def_whole(const PhysdWorld *world, uint32_t joint) {
    PhysdJointDef def = *joint_def(world, joint);
    for (uint32_t end = 0; end < 2; end++) {
        if (def.regions[end].count > 0) {
            def.regions[end] = cluster_region(world, joint_edges(world, joint)->bodies[end], 2 * joint + end);
        }
    }
    return def;
}

PhysdJointState physd_joint_state(const PhysdWorld *world, PhysdJointId id) {
    const PhysdJointDef whole = joint_def_whole(world, id.index);
    const PhysdJointDef *def = &whole;
    const JointKind *kind = &joint_kinds[def->type];
    const Bond *bond = joint_bond(world, id.index);
    Stance stance = stance_of(world, def);
    PhysdJointState state = {.force = bond->load.force,
                             .torque = bond->load.torque,
                             .separation = (float)separation_of(&stance, def),
                             .misalignment = (float)misalignment_of(&stance, def, &bond->load),
                             .active = bond->active};
    if (def->type == PHYSD_JOINT_MIMIC) {
        state.misalignment = (float)fabs(mimic_error(world, def));
    }
    for (uint32_t axis = 0; axis < kind->shown.axis_count; axis++) {
        double measured = position_of(&stance, kind->measures[axis]);
        state.axes[axis] =
            (PhysdAxisState){measured + FULL_TURN * turns_of(world, id.index, axis, measured),
                             (float)speed_of(&stance, kind->measures[axis]), bond->load.motor_forces[axis]};
    }
    return state;
}

PhysdJointDef physd_joint_get(const PhysdWorld *world, PhysdJointId id) {
    PhysdJointDef def = joint_def_whole(world, id.index);
    def.name = physd_joint_name(world, id);
    for (uint32_t axis = 0; axis < PHYSD_MAX_JOINT_AXES; axis++) {
        if (kind_counts_turns(&joint_kinds[def.type], axis)) {
            double turns = turns_of(world, id.index, axis, joint_measure(world, &def, axis));
            def.axes[axis].turns = (int32_t)double_clamp(turns, INT32_MIN, INT32_MAX);
        }
    }
    return def;
}

static PhysdJointId id_of(const PhysdWorld *world, uint32_t joint) {
    return joint != NONE ? (PhysdJointId){joint, world->state.joints.items[joint].generation}
                         : (PhysdJointId){0};
}

bool physd_joint_exists(const PhysdWorld *world, PhysdJointId id) {
    return id.index < world->state.joints.count && joint_edges(world, id.index)->bodies[0] != NONE &&
           world->state.joints.items[id.index].generation == id.generation;
}

PhysdJointId physd_joint_find(const PhysdWorld *world, const char *name) {
    return id_of(world, names_find(&world->state.joint_names, name));
}

const char *physd_joint_name(const PhysdWorld *world, PhysdJointId id) {
    return names_get(&world->state.joint_names, id.index);
}

PhysdJointId physd_joint_from(const PhysdWorld *world, uint32_t index) {
    while (index < world->state.joints.count && joint_edges(world, index)->bodies[0] == NONE) {
        index++;
    }
    return id_of(world, index < world->state.joints.count ? index : NONE);
}

uint32_t physd_body_joints(const PhysdWorld *world, PhysdBodyId id, PhysdJointId *joints, uint32_t capacity) {
    uint32_t count = 0;
    EACH_JOINT_EDGE(world, id.index, edge) {
        if (count++ < capacity) {
            joints[count - 1] = id_of(world, edge >> 1);
        }
    }
    if (count > 1 && count <= capacity) {
        qsort(joints, count, sizeof *joints, compare_indices);
    }
    return count;
}

PhysdJointCounts physd_world_joint_counts(const PhysdWorld *world) {
    return world->state.joint_counts;
}
