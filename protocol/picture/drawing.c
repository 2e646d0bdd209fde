// Gathers the figures of a world, and the pieces of each.
#include "protocol/picture/drawing.h"

#include "physd/character.h"
#include "physd/damage.h"
#include "physd/liquid.h"
#include "physd/rig.h"
#include "physd/soft_surface.h"
#include "physd/vehicle.h"
#include "protocol/picture/trails.h"
#include "protocol/scene/lookup.h"

#include <stdlib.h>
#include <string.h>

// Past this many pieces no further body is drawn, which keeps a drawing to about 100 MB.
#define MAX_PIECES 500000

// In pixels.
#define LINE_WIDTH 1.6f
#define DOT_WIDTH 6.0f

// Of a marker that a surface hides.
#define HIDDEN_SHARE 0.7f

// Of the colliders of a body with a rig, which would otherwise hide it.
#define RIGGED_OPACITY 0.2

// A wheel is a ray and has no width, so its tyre is given this share of its radius.
#define TYRE_WIDTH 0.7f

Figure *drawing_figure(const Drawing *drawing) {
    return ITEMS_OF(drawing->figures, Figure) + COUNT_OF(drawing->figures, Figure) - 1;
}

void drawing_add_piece(Drawing *drawing, Model model, Placement placement, Role role, Paint paint) {
    if (!model.mesh) {
        drawing->failed = true;
        return;
    }
    Figure *figure = drawing_figure(drawing);
    placement.position = placement_apply(placement, model.center);
    Piece piece = {model.mesh,      placement, model.scale,
                   paint,           role,      COUNT_OF(drawing->figures, Figure) - 1,
                   model.simplified};
    buffer_append(&drawing->pieces, &piece, sizeof piece);
    figure->piece_count++;
    if (figure->deforms) { // it may reach past its colliders
        Xyz half = xyz_times(model.mesh->half, model.scale);
        Placement in_world = placement_join(figure->placement, placement);
        for (unsigned corner = 0; corner < 8; corner++) {
            Xyz local = extent_corner((Extent){xyz_scale(half, -1), half}, corner);
            figure->extent = extent_with(figure->extent, placement_apply(in_world, local));
        }
    }
}

void drawing_add_surface(Drawing *drawing, const MeshSource *source, Role role, Paint paint) {
    Placement frame = drawing_figure(drawing)->placement;
    Xyz *points = (Xyz *)source->points;
    for (uint32_t i = 0; i < source->point_count; i++) {
        points[i] = placement_within(frame, (Placement){points[i], NO_TURN}).position;
    }
    drawing_add_piece(drawing, model_of_triangles(&drawing->meshes, source), (Placement){.rotation = NO_TURN},
                      role, paint);
}

void drawing_add_stroke(Drawing *drawing, Stroke stroke) {
    if (COUNT_OF(drawing->strokes, Stroke) == drawing->spec.max_strokes) {
        drawing->strokes_cut++;
        return;
    }
    stroke.figure = COUNT_OF(drawing->figures, Figure) - 1;
    buffer_append(&drawing->strokes, &stroke, sizeof stroke);
}

void drawing_add_line(Drawing *drawing, Role role, Xyz from, Xyz to) {
    drawing_add_stroke(drawing, (Stroke){from, to, role_paint(role), LINE_WIDTH, HIDDEN_SHARE, role, 0});
}

void drawing_add_dot(Drawing *drawing, Role role, Xyz at) {
    drawing_add_stroke(drawing, (Stroke){at, at, role_paint(role), DOT_WIDTH, HIDDEN_SHARE, role, 0});
}

static Role body_role(const PhysdWorld *physics, PhysdBodyId id, const PhysdBodyDef *def) {
    if (!def->enabled) {
        return ROLE_DISABLED;
    }
    if (def->type == PHYSD_KINEMATIC) {
        return physd_character_get(physics, id) ? ROLE_CHARACTER : ROLE_KINEMATIC;
    }
    return def->soft ? ROLE_SOFT : def->type == PHYSD_DYNAMIC ? ROLE_DYNAMIC : ROLE_STATIC;
}

static void draw_collider(Drawing *drawing, PhysdBodyId id, const PhysdCollider *collider, Role role,
                          uint32_t number) {
    const PhysdLiquid *liquid = physd_liquid_get(drawing->physics, id);
    if (role != ROLE_DISABLED && (collider->trigger || !collider->can_collide)) {
        role = !collider->trigger ? ROLE_GHOST : liquid ? ROLE_LIQUID : ROLE_TRIGGER;
    }
    Paint paint = role_paint_varied(role, id.index + number);
    if (physd_rig_get(drawing->physics, id)) {
        paint.opacity = lesser(paint.opacity, RIGGED_OPACITY);
    }
    if (role == ROLE_LIQUID && liquid->preset == PHYSD_LAVA) {
        paint = (Paint){COLOR_LAVA, sqrt(paint.opacity)};
    }
    drawing_add_piece(drawing, model_of_shape(&drawing->meshes, &collider->shape),
                      (Placement){xyz_of(collider->position), collider->rotation}, role, paint);
}

// False if it has no dent to show.
static bool draw_dented(Drawing *drawing, PhysdBodyId id, Role role) {
    PhysdDestructible part;
    PhysdError error;
    if (!physd_destructible_get(drawing->physics, id, &part) ||
        part.dent_count + physd_damage_state(drawing->physics, id).fading_count == 0) {
        return false;
    }
    PhysdSurface *surface = physd_body_surface(drawing->physics, id, &error);
    if (!surface) {
        drawing->failed |= error.status == PHYSD_NO_MEMORY;
        return false;
    }
    MeshSource source = {
        surface->vertices, surface->indices, surface->vertex_count, surface->triangle_count, false, false};
    drawing_add_surface(drawing, &source, role, role_paint_varied(role, id.index));
    free(surface);
    return true;
}

static void draw_soft(Drawing *drawing, PhysdBodyId id, Role role) {
    // Under its elements it shows the faces that they bound, and darkly, so that their colours stand out.
    bool loaded = drawing->spec.shows[OVERLAY_LOAD];
    PhysdSoftMeshSize size = physd_soft_mesh_size(drawing->physics, id, !loaded);
    Xyz *points = calloc(size.vertices + 1, sizeof *points);
    uint32_t *indices = calloc(size.triangles + 1, sizeof(uint32_t[3]));
    drawing->failed |= !points || !indices;
    if (points && indices) {
        for (uint32_t i = 0; i < size.vertices; i++) {
            points[i] = physd_soft_mesh_vertex(drawing->physics, id, !loaded, i);
        }
        for (size_t i = 0; i < size.triangles; i++) {
            memcpy(indices + 3 * i, physd_soft_mesh_triangle(drawing->physics, id, !loaded, i),
                   sizeof(uint32_t[3]));
        }
        Paint paint = role_paint_varied(role, id.index);
        paint.color = xyz_scale(paint.color, loaded ? 0.25 : 1);
        drawing_add_surface(
            drawing, &(MeshSource){points, indices, size.vertices, size.triangles, true, true}, role, paint);
    }
    free(points);
    free(indices);
}

// A tyre, and a pale bar across it that shows its spin.
static void draw_wheels(Drawing *drawing, PhysdBodyId id, const PhysdVehicleDef *vehicle) {
    const PhysdQuat onto_axle = {0, 0, (float)M_SQRT1_2, (float)M_SQRT1_2};
    Paint rubber = role_paint(ROLE_WHEEL), metal = {xyz_mix(rubber.color, COLOR_WHITE, 0.75), 1};
    for (uint32_t i = 0; i < vehicle->wheel_count; i++) {
        PhysdWheelState state = physd_wheel_state(drawing->physics, id, i);
        Placement hub = placement_within(drawing_figure(drawing)->placement,
                                         (Placement){state.center, turns_join(state.rotation, onto_axle)});
        float radius = vehicle->wheels[i].radius, width = TYRE_WIDTH * radius;
        PhysdShape tyre = {.kind = PHYSD_CYLINDER, .radius = radius, .height = width};
        PhysdShape bar = {.kind = PHYSD_BOX, .size = {1.3f * radius, 1.1f * width, 0.25f * radius}};
        drawing_add_piece(drawing, model_of_shape(&drawing->meshes, &tyre), hub, ROLE_WHEEL, rubber);
        drawing_add_piece(drawing, model_of_shape(&drawing->meshes, &bar), hub, ROLE_WHEEL, metal);
    }
}

static void draw_pieces(Drawing *drawing, PhysdBodyId id, const PhysdBodyDef *def) {
    Role role = body_role(drawing->physics, id, def);
    if (def->soft) {
        draw_soft(drawing, id, role);
        return;
    }
    bool dented = draw_dented(drawing, id, role);
    for (uint32_t i = 0; i < def->collider_count; i++) {
        if (!dented || def->colliders[i].trigger) {
            draw_collider(drawing, id, &def->colliders[i], role, i);
        }
    }
    PhysdVehicleDef vehicle;
    if (physd_vehicle_get(drawing->physics, id, &vehicle)) {
        draw_wheels(drawing, id, &vehicle);
    }
    if (physd_rig_get(drawing->physics, id)) {
        rig_draw(drawing, id);
    }
}

static bool body_deforms(const PhysdWorld *physics, PhysdBodyId id) {
    PhysdVehicleDef vehicle;
    PhysdDestructible destructible;
    return physd_body_is_soft(physics, id) || physd_rig_get(physics, id) ||
           physd_vehicle_get(physics, id, &vehicle) || physd_destructible_get(physics, id, &destructible);
}

static void draw_body(Drawing *drawing, PhysdBodyId id, const Trails *trails) {
    PhysdBodyDef def = physd_body_get(drawing->physics, id);
    PhysdBodyState state = physd_body_state(drawing->physics, id);
    Figure figure = {.id = id,
                     .name = def.name,
                     .placement = {def.position, def.rotation},
                     .extent = {state.bounds_min, state.bounds_max},
                     .first_piece = COUNT_OF(drawing->pieces, Piece),
                     .fixed = def.type == PHYSD_STATIC || def.type == PHYSD_BODILESS,
                     .deforms = body_deforms(drawing->physics, id)};
    buffer_append(&drawing->figures, &figure, sizeof figure);
    if (drawing->figures.failed) {
        return;
    }
    if (figure.deforms || !drawing->spec.deforming_only) {
        draw_pieces(drawing, id, &def);
    }
    overlays_draw(drawing, id);
    trails_draw(trails, drawing, id);
}

static bool drawing_is_full(const Drawing *drawing) {
    const DrawingSpec *spec = &drawing->spec;
    uint32_t pieces = COUNT_OF(drawing->pieces, Piece);
    return COUNT_OF(drawing->figures, Figure) == spec->max_figures || pieces >= MAX_PIECES ||
           (spec->pages &&
            (drawing->meshes.triangles >= spec->max_triangles || pieces >= spec->max_triangles));
}

bool drawing_build(Drawing *drawing, const PhysdWorld *physics, const DrawingSpec *spec,
                   const Trails *trails) {
    *drawing = (Drawing){.physics = physics, .spec = *spec, .meshes.max_triangles = spec->max_triangles};
    PhysdBodyId id = body_next_match(physics, spec->match, spec->cursor);
    while (id.generation && !drawing->failed && !drawing_is_full(drawing)) {
        draw_body(drawing, id, trails);
        drawing->failed |= drawing->figures.failed || drawing->pieces.failed || drawing->strokes.failed;
        id = body_next_match(physics, spec->match, id.index + 1);
    }
    drawing->next = id;
    return !drawing->failed;
}

void drawing_free(Drawing *drawing) {
    mesh_store_free(&drawing->meshes);
    buffer_free(&drawing->figures);
    buffer_free(&drawing->pieces);
    buffer_free(&drawing->strokes);
}
