// The fields of a joint.
#include "protocol/joints/joint.h"

#include "physd/body.h"
#include "physd/soft_form.h"
#include "protocol/base/names.h"
#include "protocol/soft/region.h"

#include <math.h>
#include <stdlib.h>

// A joint that is further out than this, in m or rad, will be seen to snap shut.
#define NOTICEABLE_ERROR 0.05f

static const char *const kind_names[] = {"fixed",     "hinge", "ball", "prismatic", "cylindrical",
                                         "universal", "plane", "rod",  "rope",      "spring",
                                         "gear",      "mimic", NULL};
const Type joint_kind_type = {CHOICE(kind_names)};

#define DEF(member) AT(JointSpec, def.member)
#define PLACING(member) AT(JointSpec, placing.member), .flags = FIELD_OPTIONAL | FIELD_INPUT_ONLY
#define COORDINATES .min = -PHYSD_MAX_COORDINATE, .max = PHYSD_MAX_COORDINATE

static const Field joint_fields[] = {
    {"name", &type_name, "Unique among joints; generated when left out", DEF(name)},
    {"type", &joint_kind_type, "Required", DEF(type), .flags = FIELD_OPTIONAL},
    {"a", &type_name, "Required: a body's name", AT(JointSpec, a)},
    {"b", &type_name, "Another body's; left out, the world", AT(JointSpec, b)},
    {"region", &region_pointer_type,
     "If a is soft: the particles that the joint holds, whose centre then stands for a's origin",
     AT(JointSpec, regions[0])},
    {"remote_region", &region_pointer_type, "Likewise on b", AT(JointSpec, regions[1])},
    {"anchor", &type_point,
     "In the world, as the bodies stand now; default a's origin. For a rod, rope or spring it is b's end, "
     "and each "
     "end's default is its body's origin",
     "m", PLACING(anchor), COORDINATES},
    {"axis", &type_direction,
     "In the world: what a hinge or gear turns about, a prismatic or cylindrical joint slides along, a "
     "plane's "
     "normal, a universal's shaft. A ball's default is from the anchor to a's centre",
     PLACING(axis)},
    {"cross_axis", &type_direction, "With axis: the direction of x, for a plane or universal",
     PLACING(cross_axis)},
    {"axis_b", &type_direction, "With axis: what b turns about, for a gear whose shafts are not parallel",
     PLACING(axis_b)},
    {"anchor_a", &type_point, "In place of anchor: local to a", "m", DEF(anchor_a), .flags = FIELD_OPTIONAL,
     COORDINATES},
    {"anchor_b", &type_point, "Local to b, or in the world", "m", DEF(anchor_b), .flags = FIELD_OPTIONAL,
     COORDINATES},
    {"rotation_a", &type_quat, "In place of axis: a frame local to a, whose Z is the axis", DEF(rotation_a),
     .flags = FIELD_OPTIONAL},
    {"rotation_b", &type_quat, "Likewise on b; the position is zero where the two agree", DEF(rotation_b),
     .flags = FIELD_OPTIONAL},
    {"length", &type_float, "Of a rod, of a rope when taut, of a spring at rest; default the distance now",
     "m", DEF(length), .flags = FIELD_OPTIONAL, .max = PHYSD_MAX_SIZE},
    {"ratio", &type_float,
     "Gear: a turns this many times for each turn of b, the opposite way; negative for a belt. Mimic: see "
     "offset",
     DEF(ratio)},
    {"offset", &type_float, "Mimic: a's own joint stands at ratio times the position of b's, plus this",
     DEF(offset)},
    {"axis_settings", &axis_type, AT(JointSpec, axis), .flags = FIELD_INLINE},
    {"axes", &axes_type, "For a joint with several axes: limits, stiffness, damping, rest and motor, by axis",
     AT(JointSpec, axes)},
    {"break_force", &type_float, "It breaks when joint_state's force passes this", "N", DEF(break_force),
     .flags = FIELD_OPTIONAL, .max = PHYSD_MAX_FORCE},
    {"break_torque", &type_float, "Or its torque this", "N m", DEF(break_torque), .flags = FIELD_OPTIONAL,
     .max = PHYSD_MAX_FORCE},
    {"collide", &type_bool, "Whether a and b still collide with each other", DEF(collide)},
    {"broken", &type_bool, "It holds nothing; false attaches it again", DEF(broken)},
    {0},
};

// What has no default is marked, so that null can be told from a value.
static void set_defaults(void *record) {
    JointSpec *spec = record;
    spec->def = physd_joint_default(PHYSD_JOINT_TYPE_COUNT);
    spec->def.length = PHYSD_UNSET;
    spec->placing.anchor.x = NAN;
}

static bool has(const JointSpec *spec, const char *name) {
    return is_given(spec, (const char *)spec + field_find(joint_fields, name, NULL)->offset);
}

static bool finish_joint(Reader *reader, void *record) {
    static const char *const rivals[][2] = {
        {"anchor", "anchor_b"}, {"axis", "rotation_a"}, {"axis", "rotation_b"}};
    static const char *const companions[] = {"cross_axis", "axis_b"};
    JointSpec *spec = record;
    spec->placing.has_anchor = !isnan(spec->placing.anchor.x);
    for (size_t i = 0; i < sizeof rivals / sizeof *rivals; i++) {
        if (has(spec, rivals[i][0]) && has(spec, rivals[i][1])) {
            return fault_set(reader->fault, FAULT_INVALID, rivals[i][0],
                             "cannot be given with %s, which says the same locally", rivals[i][1]);
        }
    }
    for (size_t i = 0; i < sizeof companions / sizeof *companions; i++) {
        if (has(spec, companions[i]) && !is_given(spec, &spec->placing.axis)) {
            return fault_set(reader->fault, FAULT_INVALID, companions[i], "needs axis beside it");
        }
    }
    return !is_given(spec, &spec->axes) || !is_given(spec, &spec->axis) ||
           fault_set(reader->fault, FAULT_INVALID, record_first_given(axis_type.fields, &spec->axis)->name,
                     "belongs inside `axes`, since this joint gives that");
}

const Type joint_type = {
    RECORD(JointSpec, joint_fields),
    .defaults = set_defaults,
    .finish = finish_joint,
    .topic = "joint",
    .about = "A tie between two bodies, or one and the world; the same in a scene, in joint_add and in "
             "joint_set. The "
             "types, with the axes they leave free: fixed; hinge (angle); ball (swing, twist); prismatic "
             "(travel); "
             "cylindrical (travel, angle); universal (x, y); plane (x, y, angle); rod, rope and spring "
             "(distance); gear, "
             "which couples two bodies that hinges hold; mimic, which makes the hinge or prismatic joint "
             "whose `a` is a "
             "follow the one whose `a` is b. Angles and travel are a's relative to b, zero as "
             "the joint is "
             "made, and do not wrap.",
    .example = "{\"tool\":\"joint_add\",\"arguments\":{\"joints\":[{\"name\":\"flap\",\"type\":\"hinge\","
               "\"a\":\"crate\","
               "\"anchor\":[0.5,8.5,0],\"axis\":[0,0,1],\"limits\":[-0.5,0.5],\"damping\":200,\"break_"
               "force\":50000}]}}",
};

static bool check_suits_type(const JointSpec *spec, PhysdJointType type, Fault *fault) {
    const PhysdJointKind *kind = physd_joint_kind(type);
    bool coupling = type == PHYSD_JOINT_GEAR || type == PHYSD_JOINT_MIMIC;
    const char *stranger = !kind->has_length && is_given(spec, &spec->def.length)              ? "length"
                           : !coupling && is_given(spec, &spec->def.ratio)                     ? "ratio"
                           : type != PHYSD_JOINT_MIMIC && is_given(spec, &spec->def.offset)    ? "offset"
                           : type != PHYSD_JOINT_GEAR && is_given(spec, &spec->placing.axis_b) ? "axis_b"
                           : kind->has_length && is_given(spec, &spec->placing.axis)           ? "axis"
                                                                                               : NULL;
    if (stranger) {
        return fault_set(fault, FAULT_INVALID, stranger, "is not for a %s joint", kind->name);
    }
    return kind->has_length || !spec->placing.has_anchor || !is_given(spec, &spec->def.anchor_a) ||
           fault_set(fault, FAULT_INVALID, "anchor",
                     "cannot be given with anchor_a, which says the same locally");
}

// Settings of axes belong to a type, and turns to the frames that they were counted from.
static void forget_outdated(const JointSpec *spec, PhysdJointType old_type, PhysdJointDef *def) {
    bool cleared = is_given(spec, &spec->axes) && !spec->axes.present;
    for (PhysdJointAxis *axis = def->axes; axis < def->axes + PHYSD_MAX_JOINT_AXES; axis++) {
        int32_t turns = def->type != old_type || is_given(spec, &spec->placing.axis) ? 0 : axis->turns;
        if (def->type != old_type || cleared) {
            *axis = (PhysdJointAxis){0};
        }
        axis->turns = turns;
    }
}

// Changes the draft by all but the bodies.
static bool joint_apply(const JointSpec *spec, JointDraft *draft, Fault *fault) {
    PhysdJointDef *def = &draft->def;
    JointSpec merged;
    merged.def = *def;
    record_merge(joint_fields, &merged, spec);
    if (merged.def.type == PHYSD_JOINT_TYPE_COUNT) {
        return fault_set(fault, FAULT_INVALID, "type",
                         "is required, such as \"fixed\", \"hinge\", \"ball\" or \"rope\"");
    }
    forget_outdated(spec, def->type, &merged.def);
    *def = merged.def;
    draft->placing = spec->placing;
    draft->knows_anchor[0] |= is_given(spec, &spec->def.anchor_a);
    draft->knows_anchor[1] |= is_given(spec, &spec->def.anchor_b);
    draft->knows_rotation[0] |= is_given(spec, &spec->def.rotation_a);
    draft->knows_rotation[1] |= is_given(spec, &spec->def.rotation_b);
    return (draft->bodies[0] || fault_set(fault, FAULT_INVALID, "a", "is required: a body's name")) &&
           check_suits_type(spec, def->type, fault) &&
           (!is_given(spec, &spec->axis) || axis_apply_only(&spec->axis, def, fault)) &&
           (!is_given(spec, &spec->axes) || axes_apply(&spec->axes, def, fault));
}

static bool read_new_joints(Reader *reader, const Field *field, cJSON *json, void *value) {
    List *list = value;
    if (!schema_check_length(reader, field, json, &list->count) ||
        !(list->items = schema_alloc(reader, list->count, sizeof(JointDraft)))) {
        return false;
    }
    size_t index = 0;
    for (cJSON *item = json->child; item; item = item->next, index++) {
        JointSpec spec;
        JointDraft *draft = (JointDraft *)list->items + index;
        if (!schema_read(reader, &joint_type, item, &spec)) {
            return fault_in_index(reader->fault, index);
        }
        *draft = (JointDraft){
            .def = spec.def, .bodies = {spec.a, spec.b}, .regions = {spec.regions[0], spec.regions[1]}};
        if (!joint_apply(&spec, draft, reader->fault)) {
            return fault_in_index(reader->fault, index);
        }
    }
    return true;
}

const Type new_joints_type = {
    .label = "array", .size = sizeof(List), .read = read_new_joints, .element = &joint_type};

static bool resolve_and_add(PhysdWorld *physics, List drafts, PhysdJointId *ids, Arena *arena, Fault *fault) {
    PhysdJointDef *defs = arena_alloc(arena, (size_t)drafts.count + 1, sizeof *defs);
    if (!defs) {
        return fault_no_memory(fault);
    }
    for (uint32_t i = 0; i < drafts.count; i++) {
        if (!joint_draft_resolve((const JointDraft *)drafts.items + i, physics, &defs[i], arena, fault)) {
            return fault_in_index(fault, i);
        }
    }
    PhysdError error;
    if (physd_joints_add(physics, defs, drafts.count, ids, &error)) {
        return true;
    }
    fault_from_physics(fault, &error);
    return error.field[0] && fault_in_index(fault, error.item);
}

bool new_joints_add(PhysdWorld *physics, List drafts, PhysdJointId *ids, Fault *fault) {
    Arena arena = {0};
    bool added = resolve_and_add(physics, drafts, ids, &arena, fault);
    arena_free(&arena);
    return added;
}

static const char *name_or_null(const PhysdWorld *physics, PhysdBodyId body) {
    return body.generation ? physd_body_name(physics, body) : NULL;
}

bool joint_change(PhysdWorld *physics, PhysdJointId id, const JointSpec *patch, Fault *fault) {
    PhysdJointDef def = physd_joint_get(physics, id);
    def.length = physd_joint_kind(def.type)->has_length ? def.length : PHYSD_UNSET;
    JointDraft draft = {.def = def,
                        .bodies = {name_or_null(physics, def.a), name_or_null(physics, def.b)},
                        .knows_anchor = {true, true},
                        .knows_rotation = {true, true}};
    PhysdError error;
    Arena arena = {0};
    bool changed = (!is_given(patch, (const void *)&patch->a) ||
                    joint_draft_move_end(&draft, 0, patch->a, physics, fault)) &&
                   (!is_given(patch, (const void *)&patch->b) ||
                    joint_draft_move_end(&draft, 1, patch->b, physics, fault)) &&
                   (!is_given(patch, (const void *)&patch->regions[0]) ||
                    joint_draft_reseat(&draft, 0, patch->regions[0], physics, &arena, fault)) &&
                   (!is_given(patch, (const void *)&patch->regions[1]) ||
                    joint_draft_reseat(&draft, 1, patch->regions[1], physics, &arena, fault)) &&
                   joint_apply(patch, &draft, fault) &&
                   joint_draft_resolve(&draft, physics, &def, &arena, fault) &&
                   (physd_joint_set(physics, id, &def, &error) || fault_from_physics(fault, &error));
    arena_free(&arena);
    return changed;
}

bool joint_need(const PhysdWorld *physics, const char *name, PhysdJointId *id, Fault *fault) {
    *id = physd_joint_find(physics, name);
    if (id->generation != 0) {
        return true;
    }
    Suggestion suggestion = {.wanted = name};
    FOR_EACH_JOINT(physics, other) {
        if (!suggestion_offer(&suggestion, physd_joint_name(physics, other))) {
            break;
        }
    }
    fault_set(fault, FAULT_NOT_FOUND, "joint", "no joint is named \"%s\"", name);
    return suggestion_append(&suggestion, fault);
}

PhysdJointId *joints_of_body(const PhysdWorld *physics, PhysdBodyId body, uint32_t *count) {
    *count = physd_body_joints(physics, body, NULL, 0);
    PhysdJointId *joints = calloc((size_t)*count + 1, sizeof *joints);
    if (joints) {
        physd_body_joints(physics, body, joints, *count);
    }
    return joints;
}

// Both frames are always written, since one that is left out would be placed anew.
void joint_write(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdJointId id, bool exact) {
    JointSpec spec = {.def = physd_joint_get(physics, id)};
    JointSpec usual = {.def = physd_joint_default(PHYSD_JOINT_TYPE_COUNT)};
    spec.a = name_or_null(physics, spec.def.a);
    spec.b = name_or_null(physics, spec.def.b);
    usual.def.anchor_a.x = usual.def.anchor_b.x = NAN;
    usual.def.rotation_a.x = usual.def.rotation_b.x = NAN;
    usual.def.length = physd_joint_kind(spec.def.type)->has_length ? NAN : 0;
    json_begin_object(json, key);
    record_write(json, joint_fields, &spec, &usual);
    for (int end = 0; end < 2; end++) {
        PhysdBodyId body = end == 0 ? spec.def.a : spec.def.b;
        if (spec.def.regions[end].count > 0) {
            region_write_selecting(json, end == 0 ? "region" : "remote_region", physics, body,
                                   spec.def.regions[end], NULL,
                                   exact || !physd_soft_is_as_built(physics, body));
        }
    }
    axes_write(json, &spec.def);
    json_end_object(json);
}

// The first of some joints, and how many there are.
typedef struct Finding {
    PhysdJointId first;
    uint32_t count;
} Finding;

static void note_finding(Finding *finding, PhysdJointId id, bool found) {
    if (found && finding->count++ == 0) {
        finding->first = id;
    }
}

void joints_write_warnings(JsonWriter *json, const PhysdWorld *physics, const PhysdJointId *ids,
                           uint32_t count) {
    Finding open = {0};
    Finding idle = {0};
    PhysdJointId id = {0};
    for (uint32_t i = 0; i < count; i++) {
        id = ids ? ids[i] : physd_joint_from(physics, i == 0 ? 0 : id.index + 1);
        PhysdJointState state = physd_joint_state(physics, id);
        note_finding(&open, id,
                     state.active &&
                         (state.separation > NOTICEABLE_ERROR || state.misalignment > NOTICEABLE_ERROR));
        note_finding(&idle, id, !state.active && !physd_joint_get(physics, id).broken);
    }
    if (open.count > 0) {
        PhysdJointState state = physd_joint_state(physics, open.first);
        json_format(json, NULL,
                    "joints whose frames do not meet will pull their bodies together hard: %u, starting with "
                    "\"%s\", out by %.3g m and %.3g rad",
                    open.count, physd_joint_name(physics, open.first), state.separation, state.misalignment);
    }
    if (idle.count > 0) {
        json_format(json, NULL,
                    "joints with a disabled body, or no dynamic one, do nothing: %u, starting with \"%s\"",
                    idle.count, physd_joint_name(physics, idle.first));
    }
}
