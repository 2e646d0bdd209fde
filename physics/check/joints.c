// Joints that their bodies do not satisfy, that will break at once, or that tie masses too far apart.
#include "physics/check/survey.h"
#include "physics/joints/bonds.h"
#include "physics/joints/mimics.h"

// In m or rad: what is noticeable in a joint as it was built, and in one that gives under its load.
#define BUILT_ERROR 0.01
#define LOADED_ERROR 0.1
#define GROSS_ERROR 0.25

// A load that arrives suddenly doubles, and a swing triples it.
#define BREAK_MARGIN 4.0

static PhysdFinding finding_at(const Survey *survey, PhysdFindingKind kind, PhysdSeverity severity,
                               PhysdJointId id, const PhysdJointDef *def) {
    PhysdFinding finding =
        finding_about(survey, kind, severity, def->a.index, def->b.generation != 0 ? def->b.index : NONE);
    finding.joint = id;
    finding.point = physd_joint_world_frame(survey->world, def, 0).anchor;
    return finding;
}

static PhysdSeverity severity_of(double error) {
    return error > GROSS_ERROR ? PHYSD_SEVERITY_ERROR : PHYSD_SEVERITY_WARNING;
}

static void check_fit(Survey *survey, PhysdJointId id, const PhysdJointDef *def) {
    const JointLoad *load = &joint_bond(survey->world, id.index)->load;
    const Motion *motion = world_body_motion(survey->world, def->a.index);
    bool loaded = (load->hertz > 0.0f && load->reopened == 0.0f) ||
                  (motion != NULL && !vec3_is_zero(motion->now.angular_velocity));
    double allowed = loaded ? LOADED_ERROR : BUILT_ERROR;
    PhysdJointState state = physd_joint_state(survey->world, id);
    double error = double_max(state.separation, state.misalignment);
    if (error > allowed && def->type != PHYSD_JOINT_GEAR) {
        PhysdFinding finding = finding_at(survey, PHYSD_FINDING_JOINT_APART, severity_of(error), id, def);
        finding.badness = error;
        finding.measure = state.separation;
        finding.bound = state.misalignment;
        survey_report(survey, finding);
        return;
    }
    for (uint32_t axis = 0; axis < physd_joint_kind(def->type)->axis_count; axis++) {
        double position = state.axes[axis].position;
        double nearest = double_clamp(position, def->axes[axis].lower, def->axes[axis].upper);
        error = fabs(position - nearest);
        if (def->axes[axis].limited && error > allowed) {
            PhysdFinding finding = finding_at(survey, PHYSD_FINDING_JOINT_LIMIT, severity_of(error), id, def);
            finding.axis = axis;
            finding.badness = error;
            finding.measure = position;
            finding.bound = nearest;
            survey_report(survey, finding);
        }
    }
}

static bool has_one_joint(const PhysdWorld *world, uint32_t body) {
    return joint_edge_next(world, world_body(world, body)->first_joint) == NONE;
}

// Only where the load is certain: the joint is the one thing that holds a body up.
static void check_strength(Survey *survey, PhysdJointId id, const PhysdJointDef *def, uint32_t body) {
    const Note *note = survey_note(survey, body);
    double weight = (double)note->mass * survey->gravity * world_body(survey->world, body)->gravity_scale;
    if (def->break_force != PHYSD_UNSET && weight > def->break_force && !note->rests &&
        assembly_note(survey, body)->anchored && has_one_joint(survey->world, body)) {
        PhysdFinding finding = finding_at(survey, PHYSD_FINDING_WEAK_JOINT, PHYSD_SEVERITY_NOTE, id, def);
        finding.badness = finding.measure = weight;
        finding.bound = def->break_force;
        finding.cure = BREAK_MARGIN * weight;
        survey_report(survey, finding);
    }
}

// A light body at a free end carries nothing but itself.
static void check_balance(Survey *survey, PhysdJointId id, const PhysdJointDef *def) {
    bool a_heavier = survey_note(survey, def->a.index)->mass > survey_note(survey, def->b.index)->mass;
    uint32_t heavy = a_heavier ? def->a.index : def->b.index;
    uint32_t light = a_heavier ? def->b.index : def->a.index;
    survey_note(survey, heavy)->bears = true;
    PhysdFinding *finding = survey_load(survey, heavy, light, PHYSD_LOAD_JOINTED,
                                        physd_joint_world_frame(survey->world, def, 0).anchor);
    if (finding != NULL) {
        finding->joint = id;
        if (has_one_joint(survey->world, light) && !survey_note(survey, light)->rests) {
            finding->severity = PHYSD_SEVERITY_NOTE;
        }
    }
}

void check_joints(Survey *survey) {
    const PhysdWorld *world = survey->world;
    uint32_t stride = survey_stride(survey, world->state.joints.count);
    for (uint32_t joint = 0; joint < world->state.joints.count; joint += stride) {
        const uint32_t *ends = joint_edges(world, joint)->bodies;
        if (ends[0] == NONE || !joint_bond(world, joint)->active) {
            continue;
        }
        PhysdJointId id = physd_joint_from(world, joint);
        PhysdJointDef def = physd_joint_get(world, id);
        check_fit(survey, id, &def);
        for (int end = 0; end < 2 && ends[end] != NONE; end++) {
            check_strength(survey, id, &def, ends[end]);
        }
        if (ends[1] != NONE && !body_is_firm(survey, ends[0]) && !body_is_firm(survey, ends[1])) {
            check_balance(survey, id, &def);
        }
    }
}

// The shortest turn that takes Z to where `turn` takes it.
static Quat swing_of(Quat turn) {
    Vec3 z = quat_rotate(turn, vec3(0.0f, 0.0f, 1.0f));
    return z.z > -0.999f ? quat_normalize((Quat){-z.y, z.x, 0.0f, 1.0f + z.z}) : turn;
}

PhysdJointDef physd_joint_seated(const PhysdWorld *world, PhysdJointId id) {
    PhysdJointDef def = physd_joint_get(world, id);
    const JointKind *kind = &joint_kinds[def.type];
    if (def.type == PHYSD_JOINT_MIMIC) {
        def.offset += (float)mimic_error(world, &def);
        return def;
    }
    PhysdJointFrame a = physd_joint_world_frame(world, &def, 0);
    PhysdJointFrame b = physd_joint_world_frame(world, &def, 1);
    if (kind->shown.has_length) {
        def.length = (float)point_length(point_sub(a.anchor, b.anchor));
        return def;
    }
    Quat turn = quat_mul(quat_conjugate(b.rotation), a.rotation);
    if (kind->frame_lock == FRAME_AXIS) {
        b.rotation = quat_mul(b.rotation, swing_of(turn));
    } else if (physd_joint_state(world, id).misalignment > 0.0f) {
        b.rotation = a.rotation;
    }
    // The part of the gap that is along free axes is the joint's travel, and stays.
    Point travel = quat_unrotate_point(b.rotation, point_sub(a.anchor, b.anchor));
    travel.z = kind->anchor_lock == ANCHOR_ON_LINE ? travel.z : 0.0;
    travel.x = kind->anchor_lock == ANCHOR_ON_PLANE ? travel.x : 0.0;
    travel.y = kind->anchor_lock == ANCHOR_ON_PLANE ? travel.y : 0.0;
    PhysdJointDef placed = def;
    physd_joint_place(world, &placed, point_sub(a.anchor, quat_rotate_point(b.rotation, travel)), b.rotation);
    def.anchor_b = placed.anchor_b;
    def.rotation_b = placed.rotation_b;
    return def;
}
