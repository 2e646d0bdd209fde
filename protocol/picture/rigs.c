// Draws a rig: what is modelled on its bones, its cloth and flesh as they move, and its skeleton.
#include "physd/rig.h"
#include "protocol/picture/drawing.h"

#include <stdlib.h>

// The geometry that cloth and flesh draw in their own way, as a mark for each, bone after bone.
typedef struct Replaced {
    uint32_t first[PHYSD_MAX_BONES];
    bool marks[PHYSD_MAX_RIG_SHAPES];
} Replaced;

static void draw_part(Drawing *drawing, PhysdBodyId id, uint32_t part, Role role, Replaced *replaced) {
    PhysdRigMesh mesh = physd_rig_mesh(drawing->physics, id, part, false);
    if (mesh.triangle_count == 0) {
        return;
    }
    Xyz *points = calloc(mesh.vertex_count, sizeof *points);
    if (!points) {
        drawing->failed = true;
        return;
    }
    physd_rig_vertices(drawing->physics, id, part, false, 0, mesh.vertex_count, points);
    drawing_add_surface(
        drawing, &(MeshSource){points, mesh.indices, mesh.vertex_count, mesh.triangle_count, true, true},
        role, role_paint_varied(role, id.index + part));
    free(points);
    for (const PhysdRigPatch *patch = mesh.patches; patch < mesh.patches + mesh.patch_count; patch++) {
        replaced->marks[replaced->first[patch->bone] + patch->geometry] = true;
    }
}

static Placement bone_placement(const Drawing *drawing, const PhysdBoneState *state) {
    return placement_within(drawing_figure(drawing)->placement,
                            (Placement){state->position, state->rotation});
}

// A squished bone stretches each piece by as much as it does along that piece's own axes.
static void draw_bone(Drawing *drawing, PhysdBodyId id, const PhysdBone *bone, uint32_t index,
                      const bool *replaced) {
    PhysdBoneState state = physd_rig_bone_state(drawing->physics, id, index);
    Xyz squish = xyz_of(state.scale);
    for (uint32_t i = 0; i < bone->geometry_count; i++) {
        if (replaced[i]) {
            continue;
        }
        const PhysdCollider *geometry = &bone->geometry[i];
        Basis axes = basis_turned(geometry->rotation);
        Xyz stretch = {xyz_length(xyz_times(axes.x, squish)), xyz_length(xyz_times(axes.y, squish)),
                       xyz_length(xyz_times(axes.z, squish))};
        Model model = model_of_shape(&drawing->meshes, &geometry->shape);
        model.scale = xyz_times(model.scale, stretch);
        model.center = xyz_times(model.center, stretch);
        Placement local = {xyz_times(xyz_of(geometry->position), squish), geometry->rotation};
        drawing_add_piece(drawing, model, placement_join(bone_placement(drawing, &state), local), ROLE_BONE,
                          role_paint_varied(ROLE_BONE, index));
    }
}

// A shape that the rig's own parts bump into.
static void draw_bumper(Drawing *drawing, PhysdBodyId id, const PhysdRigCollider *collider) {
    PhysdShape shape = {.kind = collider->shape, .size = collider->size, .radius = collider->radius};
    Placement local = {xyz_of(collider->center), collider->shape == PHYSD_BOX ? collider->rotation : NO_TURN};
    if (collider->shape == PHYSD_CAPSULE) {
        Xyz span = xyz_sub(xyz_of(collider->to), xyz_of(collider->from));
        // Half a turn about the direction midway between Y and the span takes one onto the other.
        PhysdVec3 midway = xyz_rounded(xyz_unit(xyz_along(WORLD_UP, xyz_unit(span), span.y < 0 ? -1 : 1)));
        shape.height = (float)xyz_length(span) + 2 * shape.radius;
        local = (Placement){xyz_along(xyz_of(collider->from), span, 0.5), {midway.x, midway.y, midway.z, 0}};
    }
    PhysdBoneState state =
        physd_rig_bone_state(drawing->physics, id, physd_rig_find_bone(drawing->physics, id, collider->bone));
    drawing_add_piece(drawing, model_of_shape(&drawing->meshes, &shape),
                      placement_join(bone_placement(drawing, &state), local), ROLE_GHOST,
                      role_paint(ROLE_GHOST));
}

static void draw_skeleton(Drawing *drawing, PhysdBodyId id, const PhysdRigDef *rig) {
    const PhysdWorld *physics = drawing->physics;
    for (uint32_t i = 0; i < rig->bone_count; i++) {
        Xyz at = physd_rig_bone_state(physics, id, i).position;
        if (rig->bones[i].parent) {
            uint32_t parent = physd_rig_find_bone(physics, id, rig->bones[i].parent);
            drawing_add_line(drawing, ROLE_BONE, physd_rig_bone_state(physics, id, parent).position, at);
        }
        drawing_add_dot(drawing, ROLE_BONE, at);
    }
    for (uint32_t i = 0; i < rig->part_count; i++) {
        PhysdRigPartState state = physd_rig_part_state(physics, id, i);
        if (state.has_tip) {
            drawing_add_dot(drawing, ROLE_JOINT, state.tip);
        }
    }
    for (uint32_t i = 0; i < rig->collider_count; i++) {
        draw_bumper(drawing, id, &rig->colliders[i]);
    }
}

void rig_draw(Drawing *drawing, PhysdBodyId id) {
    const PhysdRigDef *rig = physd_rig_get(drawing->physics, id);
    Replaced replaced = {0};
    uint32_t modelled = 0;
    for (uint32_t i = 0; i < rig->bone_count; i++) {
        replaced.first[i] = modelled;
        modelled += rig->bones[i].geometry_count;
    }
    for (uint32_t i = 0; i < rig->part_count; i++) {
        draw_part(drawing, id, i, rig->parts[i].kind == PHYSD_RIG_CLOTH ? ROLE_CLOTH : ROLE_FLESH, &replaced);
    }
    for (uint32_t i = 0; i < rig->bone_count; i++) {
        draw_bone(drawing, id, &rig->bones[i], i, replaced.marks + replaced.first[i]);
    }
    if (drawing->spec.shows[OVERLAY_BONES] || modelled == 0) {
        draw_skeleton(drawing, id, rig);
    }
}
