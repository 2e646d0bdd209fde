// Placing a joint: from what was said in world space, or left out, to a local frame on each body.
#include "protocol/joints/draft.h"

#include "protocol/scene/lookup.h"
#include "protocol/soft/region.h"

#include <math.h>

// A ball joint nearer than this, in m, to its body's centre does not take its axis from there.
#define MIN_ARM 1e-6

static const char *const end_names[] = {"a", "b"};
static const PhysdQuat UNTURNED = {.w = 1};

static PhysdBodyId *body_of(PhysdJointDef *def, int end) {
    return end == 0 ? &def->a : &def->b;
}

static bool is_zero(PhysdPoint point) {
    return point.x == 0 && point.y == 0 && point.z == 0;
}

static PhysdPoint way_between(PhysdPoint from, PhysdPoint to) {
    return (PhysdPoint){to.x - from.x, to.y - from.y, to.z - from.z};
}

static double length_of(PhysdPoint way) {
    return sqrt(way.x * way.x + way.y * way.y + way.z * way.z);
}

static void place_anchor(const PhysdWorld *physics, PhysdJointDef *def, int end, PhysdPoint anchor) {
    PhysdJointDef placed = *def;
    physd_joint_place(physics, &placed, anchor, UNTURNED);
    *(end == 0 ? &def->anchor_a : &def->anchor_b) = end == 0 ? placed.anchor_a : placed.anchor_b;
}

static void place_rotation(const PhysdWorld *physics, PhysdJointDef *def, int end, PhysdQuat rotation) {
    PhysdJointDef placed = *def;
    physd_joint_place(physics, &placed, (PhysdPoint){0}, rotation);
    *(end == 0 ? &def->rotation_a : &def->rotation_b) = end == 0 ? placed.rotation_a : placed.rotation_b;
}

static bool find_body(const PhysdWorld *physics, const char *name, int end, PhysdJointDef *def,
                      Fault *fault) {
    *body_of(def, end) = (PhysdBodyId){0};
    return !name || body_need(physics, name, end_names[end], body_of(def, end), fault);
}

bool joint_draft_move_end(JointDraft *draft, int end, const char *body, const PhysdWorld *physics,
                          Fault *fault) {
    PhysdJointFrame frame = physd_joint_world_frame(physics, &draft->def, end);
    uint32_t generation = body_of(&draft->def, end)->generation;
    uint32_t index = body_of(&draft->def, end)->index;
    if (!find_body(physics, body, end, &draft->def, fault)) {
        return false;
    }
    draft->bodies[end] = body;
    if (generation != body_of(&draft->def, end)->generation || index != body_of(&draft->def, end)->index) {
        draft->def.regions[end] = (PhysdParticleList){0};
        place_anchor(physics, &draft->def, end, frame.anchor);
        place_rotation(physics, &draft->def, end, frame.rotation);
    }
    return true;
}

static bool seat_end(const PhysdWorld *physics, PhysdJointDef *def, int end, const PhysdRegion *region,
                     Arena *arena, Fault *fault) {
    const char *field = end == 0 ? "region" : "remote_region";
    def->regions[end] = (PhysdParticleList){0};
    if (region && body_of(def, end)->generation == 0) {
        return fault_set(fault, FAULT_INVALID, field, "is a region of b, and the joint has no b");
    }
    return !region ||
           region_select(physics, *body_of(def, end), region, field, arena, &def->regions[end], fault);
}

bool joint_draft_reseat(JointDraft *draft, int end, const PhysdRegion *region, const PhysdWorld *physics,
                        Arena *arena, Fault *fault) {
    PhysdJointFrame frame = physd_joint_world_frame(physics, &draft->def, end);
    if (!seat_end(physics, &draft->def, end, region, arena, fault)) {
        return false;
    }
    place_anchor(physics, &draft->def, end, frame.anchor);
    place_rotation(physics, &draft->def, end, frame.rotation);
    return true;
}

// A rod, rope or spring has two ends, each by default its body's origin, and `anchor` is the far one.
static bool place_ends_apart(const JointDraft *draft, const PhysdWorld *physics, PhysdJointDef *def,
                             Fault *fault) {
    if (draft->placing.has_anchor) {
        place_anchor(physics, def, 1, draft->placing.anchor);
    } else if (!draft->knows_anchor[1] && def->b.generation == 0) {
        return fault_set(fault, FAULT_INVALID, "anchor",
                         "is required: where in the world the %s's far end is fixed; or else give b",
                         physd_joint_kind(def->type)->name);
    }
    if (def->length == PHYSD_UNSET) {
        def->length = (float)length_of(way_between(physd_joint_world_frame(physics, def, 0).anchor,
                                                   physd_joint_world_frame(physics, def, 1).anchor));
    }
    return true;
}

// An anchor that is not known is put on the other, and with neither both go to a's origin, or to b's
// if only that is the centre of a region.
static void place_ends_together(const JointDraft *draft, const PhysdWorld *physics, PhysdJointDef *def) {
    const bool *known = draft->knows_anchor;
    bool from_b = known[1] || (!known[0] && def->regions[0].count == 0 && def->regions[1].count > 0);
    PhysdPoint anchor = draft->placing.has_anchor
                            ? draft->placing.anchor
                            : physd_joint_world_frame(physics, def, from_b ? 1 : 0).anchor;
    for (int end = 0; end < 2; end++) {
        if (draft->placing.has_anchor || !known[end]) {
            place_anchor(physics, def, end, anchor);
        }
    }
}

// Zero for a type that cannot do without being told.
static PhysdPoint usual_axis(const PhysdWorld *physics, const PhysdJointDef *def) {
    if (def->type == PHYSD_JOINT_BALL) {
        PhysdPoint arm = way_between(physd_joint_world_frame(physics, def, 0).anchor,
                                     physd_body_state(physics, def->a).center_of_mass);
        return length_of(arm) > MIN_ARM ? arm : (PhysdPoint){.y = 1};
    }
    return (PhysdPoint){.z = def->type == PHYSD_JOINT_FIXED || def->type == PHYSD_JOINT_MIMIC ||
                             physd_joint_kind(def->type)->has_length};
}

static bool place_along(const PhysdWorld *physics, PhysdJointDef *def, int end, PhysdPoint axis,
                        PhysdPoint cross_axis, Fault *fault) {
    PhysdQuat frame;
    if (!physd_joint_frame(axis, cross_axis, &frame)) {
        return fault_set(fault, FAULT_INVALID, "cross_axis", "must not be parallel to axis");
    }
    place_rotation(physics, def, end, frame);
    return true;
}

static bool place_rotations(const JointDraft *draft, const PhysdWorld *physics, PhysdJointDef *def,
                            Fault *fault) {
    const Placing *placing = &draft->placing;
    const bool *known = draft->knows_rotation;
    if (is_zero(placing->axis) && (known[0] || known[1])) {
        int other = known[0] ? 1 : 0;
        if (!known[other]) {
            place_rotation(physics, def, other, physd_joint_world_frame(physics, def, 1 - other).rotation);
        }
        return true;
    }
    PhysdPoint axis = is_zero(placing->axis) ? usual_axis(physics, def) : placing->axis;
    if (is_zero(axis)) {
        return fault_set(fault, FAULT_INVALID, "axis",
                         "is required for a %s joint, in world space, such as [0,1,0]",
                         physd_joint_kind(def->type)->name);
    }
    return place_along(physics, def, 0, axis, placing->cross_axis, fault) &&
           place_along(physics, def, 1, is_zero(placing->axis_b) ? axis : placing->axis_b,
                       placing->cross_axis, fault);
}

bool joint_draft_resolve(const JointDraft *draft, const PhysdWorld *physics, PhysdJointDef *def, Arena *arena,
                         Fault *fault) {
    *def = draft->def;
    if (!find_body(physics, draft->bodies[0], 0, def, fault) ||
        !find_body(physics, draft->bodies[1], 1, def, fault)) {
        return false;
    }
    for (int end = 0; end < 2; end++) {
        if (draft->regions[end] && !seat_end(physics, def, end, draft->regions[end], arena, fault)) {
            return false;
        }
    }
    if (!physd_joint_kind(def->type)->has_length) {
        place_ends_together(draft, physics, def);
    } else if (!place_ends_apart(draft, physics, def, fault)) {
        return false;
    }
    return place_rotations(draft, physics, def, fault);
}
