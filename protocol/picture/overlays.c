// Lines for what has no surface: contacts, joints, suspensions and the elements of soft bodies.
#include "physd/drawing.h"
#include "physd/joint.h"
#include "physd/observe.h"
#include "physd/soft_surface.h"
#include "physd/vehicle.h"
#include "protocol/base/arena.h"
#include "protocol/base/names.h"
#include "protocol/picture/drawing.h"

// Of a normal or an axis, as a share of the diagonal of the smaller body.
#define MARKER_SHARE 0.22

// The strain that is red in a body that cannot tear, and so has no load of its own.
#define RED_STRAIN 0.3

enum { TYRE_SEGMENTS = 24 };

static double body_diagonal(const PhysdWorld *physics, PhysdBodyId id) {
    PhysdBodyState state = physd_body_state(physics, id);
    return extent_diagonal((Extent){state.bounds_min, state.bounds_max});
}

static double marker_length(const Drawing *drawing, PhysdBodyId other) {
    double own = extent_diagonal(drawing_figure(drawing)->extent);
    return MARKER_SHARE * (other.generation ? lesser(own, body_diagonal(drawing->physics, other)) : own);
}

static bool body_is_drawn(const Drawing *drawing, PhysdBodyId id) {
    return name_matches(drawing->spec.match, physd_body_name(drawing->physics, id));
}

static void *scratch_alloc(Drawing *drawing, Arena *arena, size_t count, size_t size) {
    void *items = count > 0 ? arena_alloc(arena, count, size) : NULL;
    drawing->failed |= count > 0 && !items;
    return items;
}

static void draw_touch(Drawing *drawing, Xyz at, PhysdVec3 normal, double length) {
    drawing_add_line(drawing, ROLE_NORMAL, at, xyz_along(at, xyz_of(normal), length));
    drawing_add_dot(drawing, ROLE_CONTACT, at);
}

// The later of two bodies draws what they share, so that normals point out of a floor that was added first.
static void draw_contacts(Drawing *drawing, PhysdBodyId id, Arena *arena) {
    uint32_t count = physd_body_contacts(drawing->physics, id, NULL, 0);
    PhysdContact *contacts = scratch_alloc(drawing, arena, count, sizeof *contacts);
    if (!contacts) {
        return;
    }
    physd_body_contacts(drawing->physics, id, contacts, count);
    for (const PhysdContact *contact = contacts; contact < contacts + count; contact++) {
        if (contact->other.index > id.index && body_is_drawn(drawing, contact->other)) {
            continue;
        }
        double length = marker_length(drawing, contact->other);
        for (uint32_t i = 0; i < contact->point_count; i++) {
            draw_touch(drawing, contact->points[i].position, contact->normal, length);
        }
    }
}

// Both anchors, the gap between them, and the axis if it has one that matters.
static void draw_joint(Drawing *drawing, const PhysdJointDef *def) {
    Role role = def->broken ? ROLE_BROKEN_JOINT : ROLE_JOINT;
    PhysdJointFrame a = physd_joint_world_frame(drawing->physics, def, 0);
    PhysdJointFrame b = physd_joint_world_frame(drawing->physics, def, 1);
    if (!def->broken) {
        drawing_add_line(drawing, role, a.anchor, b.anchor);
    }
    if (!physd_joint_kind(def->type)->has_length && def->type != PHYSD_JOINT_FIXED) {
        Xyz axis = xyz_turn(a.rotation, (Xyz){0, 0, marker_length(drawing, def->b)});
        drawing_add_line(drawing, role, xyz_sub(a.anchor, axis), xyz_add(a.anchor, axis));
    }
    drawing_add_dot(drawing, role, a.anchor);
    drawing_add_dot(drawing, role, b.anchor);
}

static void draw_joints(Drawing *drawing, PhysdBodyId id, Arena *arena) {
    uint32_t count = physd_body_joints(drawing->physics, id, NULL, 0);
    PhysdJointId *joints = scratch_alloc(drawing, arena, count, sizeof *joints);
    if (!joints) {
        return;
    }
    physd_body_joints(drawing->physics, id, joints, count);
    for (uint32_t i = 0; i < count; i++) {
        PhysdJointDef def = physd_joint_get(drawing->physics, joints[i]);
        if (def.a.index == id.index || !body_is_drawn(drawing, def.a)) {
            draw_joint(drawing, &def);
        }
    }
}

static void draw_suspension(Drawing *drawing, const PhysdWheel *wheel, const PhysdWheelState *state) {
    Placement body = drawing_figure(drawing)->placement, hub = {state->center, state->rotation};
    Xyz mount = placement_apply(body, xyz_of(wheel->position));
    Xyz tread = xyz_add(state->center, xyz_turn(body.rotation, (Xyz){0, -wheel->radius, 0}));
    Xyz rim[2] = {placement_apply(hub, (Xyz){0, wheel->radius, 0})};
    for (int i = 1; i <= TYRE_SEGMENTS; i++) {
        double angle = 2 * M_PI * i / TYRE_SEGMENTS;
        rim[i % 2] =
            placement_apply(hub, xyz_scale((Xyz){0, physd_cos(angle), physd_sin(angle)}, wheel->radius));
        drawing_add_stroke(drawing, (Stroke){rim[0], rim[1], {COLOR_WHITE, 1}, 1.2f, 0.5f, ROLE_WHEEL, 0});
    }
    Paint ray = {state->contact ? COLOR_GREEN : COLOR_RED, 1};
    Paint travel = {load_color(state->compression / wheel->suspension_distance), 1};
    drawing_add_stroke(drawing, (Stroke){mount, tread, ray, 2, 0.9f, ROLE_RAY, 0});
    drawing_add_stroke(drawing, (Stroke){mount, state->center, travel, 4.5f, 0.9f, ROLE_SUSPENSION, 0});
    if (state->contact) {
        draw_touch(drawing, state->point, state->normal, wheel->radius / 2);
    }
}

static void draw_holds(Drawing *drawing, PhysdBodyId id, uint32_t hold_count, Arena *arena) {
    for (uint32_t hold = 0; hold < hold_count; hold++) {
        PhysdSoftHoldState state = physd_soft_hold_state(drawing->physics, id, hold);
        uint32_t *particles = scratch_alloc(drawing, arena, state.particles, sizeof *particles);
        PhysdVec3 *anchors = scratch_alloc(drawing, arena, state.particles, sizeof *anchors);
        if (particles && anchors) {
            physd_soft_hold_ties(drawing->physics, id, hold, particles, anchors);
            for (uint32_t i = 0; i < state.particles; i++) {
                drawing_add_dot(drawing, state.hold.body.generation ? ROLE_ATTACHMENT : ROLE_PIN,
                                physd_soft_mesh_vertex(drawing->physics, id, false, particles[i]));
            }
        }
        arena_free(arena);
    }
}

// The more an element inside the body is loaded, the more it shows through.
static void draw_elements(Drawing *drawing, PhysdBodyId id, Arena *arena) {
    const PhysdSoftDef *def = physd_body_get(drawing->physics, id).soft;
    bool tears = def->tear_strain > 0 || def->tear_force > 0;
    PhysdSoftState state = physd_soft_state(drawing->physics, id);
    for (uint32_t i = 0; i < state.edge_count; i++) {
        PhysdSoftEdge edge = physd_soft_edge(drawing->physics, id, i);
        double load = within(tears ? edge.load : fabsf(edge.strain) / RED_STRAIN, 0, 1);
        Xyz from = physd_soft_mesh_vertex(drawing->physics, id, false, edge.particles[0]);
        Xyz to = physd_soft_mesh_vertex(drawing->physics, id, false, edge.particles[1]);
        drawing_add_stroke(
            drawing,
            (Stroke){from, to, {load_color(load), 1}, 1.2f, (float)(load * load / 2), ROLE_ELEMENT, 0});
    }
    draw_holds(drawing, id, state.hold_count, arena);
}

void overlays_draw(Drawing *drawing, PhysdBodyId id) {
    const bool *shows = drawing->spec.shows;
    Arena arena = {0};
    PhysdVehicleDef vehicle;
    if (shows[OVERLAY_LOAD] && physd_body_is_soft(drawing->physics, id)) {
        draw_elements(drawing, id, &arena);
    }
    if (shows[OVERLAY_WHEELS] && physd_vehicle_get(drawing->physics, id, &vehicle)) {
        for (uint32_t i = 0; i < vehicle.wheel_count; i++) {
            PhysdWheelState state = physd_wheel_state(drawing->physics, id, i);
            draw_suspension(drawing, &vehicle.wheels[i], &state);
        }
    }
    if (shows[OVERLAY_CONTACTS]) {
        draw_contacts(drawing, id, &arena);
    }
    if (shows[OVERLAY_JOINTS]) {
        draw_joints(drawing, id, &arena);
    }
    arena_free(&arena);
}
