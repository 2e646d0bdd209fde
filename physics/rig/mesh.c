// Gathering bones' geometry into a mesh, and reading it as it is now.
#include "physics/rig/mesh.h"

#include "physics/base/error.h"
#include "physics/query/ray.h"

#include <stdlib.h>

// A box's faces are cut into quads about this wide, in m, and at most so many along an edge.
#define CUT_SIZE (1.25f / 16.0f)
#define MOST_BOX_CUTS 6
#define ROUND_CUTS 8 // of the box that is shrunk onto any other solid

#define FLAT_BOX 1e-3f // m: one that is no thicker is a plane, and has no flesh

typedef struct Gathering {
    PhysdRigMesh counts;
    PhysdRigPatch *patches; // NULL while it is only counted
    Point *vertices;
    uint32_t *indices;
} Gathering;

bool rig_mesh_out_of_memory(PhysdError *error) {
    return error_set(error, PHYSD_NO_MEMORY, "bones", "out of memory while building its mesh");
}

static void vertex_add(Gathering *gathering, Pose pose, Point local) {
    if (gathering->patches != NULL) {
        gathering->vertices[gathering->counts.vertex_count] = pose_apply(pose, local);
    }
    gathering->counts.vertex_count++;
}

static void triangle_add(Gathering *gathering, uint32_t base, uint32_t a, uint32_t b, uint32_t c) {
    if (gathering->patches != NULL) {
        uint32_t *corners = gathering->indices + 3 * (size_t)gathering->counts.triangle_count;
        corners[0] = base + a;
        corners[1] = base + b;
        corners[2] = base + c;
    }
    gathering->counts.triangle_count++;
}

static void mesh_add(Gathering *gathering, Pose pose, const PhysdGeometrySource *source) {
    uint32_t base = gathering->counts.vertex_count;
    for (uint32_t i = 0; i < source->vertex_count; i++) {
        vertex_add(gathering, pose, source->vertices[i]);
    }
    for (const uint32_t *at = source->indices; at < source->indices + 3 * source->triangle_count; at += 3) {
        triangle_add(gathering, base, at[0], at[1], at[2]);
    }
}

// Where the line to a point of its box leaves a solid.
static Point solid_point(const Shape *shape, const double unit[3]) {
    Point on_box = {unit[0] * shape->half.x, unit[1] * shape->half.y, unit[2] * shape->half.z};
    Ray ray = {point_scale(on_box, 2.0), point_unit(point_scale(on_box, -1.0)), INFINITY};
    RayHit hit;
    bool shrinks = shape->kind != SHAPE_BOX && ray_hit_convex(&ray, shape, &hit);
    return shrinks ? point_add_scaled(ray.origin, ray.direction, hit.distance) : on_box;
}

static uint32_t cuts_along(const Shape *shape, int axis) {
    float cuts = float_clamp(2.0f * vec3_axis(shape->half, axis) / CUT_SIZE + 0.5f, 1.0f, MOST_BOX_CUTS);
    return shape->kind == SHAPE_BOX ? (uint32_t)cuts : ROUND_CUTS;
}

// Each face has its own vertices, so that it can be shaded flat.
static void solid_add(Gathering *gathering, Pose pose, const Shape *shape) {
    for (int face = 0; face < 6; face++) {
        int axis = face / 2, u = (axis + 1 + face % 2) % 3, v = (axis + 2 - face % 2) % 3;
        uint32_t columns = cuts_along(shape, u), rows = cuts_along(shape, v);
        for (uint32_t row = 0; row <= rows; row++) {
            for (uint32_t column = 0; column <= columns; column++) {
                if (row < rows && column < columns) {
                    triangle_add(gathering, gathering->counts.vertex_count, 0, 1, columns + 2);
                    triangle_add(gathering, gathering->counts.vertex_count, 0, columns + 2, columns + 1);
                }
                double unit[3];
                unit[axis] = face % 2 == 0 ? 1.0 : -1.0;
                unit[u] = 2.0 * column / columns - 1.0;
                unit[v] = 2.0 * row / rows - 1.0;
                vertex_add(gathering, pose, solid_point(shape, unit));
            }
        }
    }
}

static void bone_add(Gathering *gathering, const RigModel *model, const MeshChoice *choice, uint32_t bone) {
    const Compound *compound = model->bones[bone].geometry;
    Pose rest = frame_pose(model->bones[bone].rest);
    for (uint32_t i = 0, meshes = 0; compound != NULL && i < compound->piece_count; i++) {
        const Piece *piece = &compound->pieces[i];
        const PhysdCollider *collider = &compound->colliders[piece->collider];
        PhysdRigMesh before = gathering->counts;
        if (i > 0 && piece[-1].collider == piece->collider) {
            continue;
        }
        if (collider->shape.kind == PHYSD_MESH) {
            if (choice->mesh == meshes++ || choice->mesh == PHYSD_EVERY_MESH) {
                mesh_add(gathering,
                         pose_compose(rest, (Pose){point_from(collider->position), collider->rotation}),
                         physd_geometry_source(collider->shape.geometry));
            }
        } else if (choice->solids && piece->shape.kind != SHAPE_SURFACE &&
                   2.0f * vec3_smallest(piece->shape.half) > FLAT_BOX) {
            solid_add(gathering, pose_compose(rest, piece_pose(piece)), &piece->shape);
        }
        const PhysdRigMesh *now = &gathering->counts;
        if (now->vertex_count > before.vertex_count && gathering->patches != NULL) {
            gathering->patches[now->patch_count] =
                (PhysdRigPatch){bone,
                                piece->collider,
                                before.vertex_count,
                                now->vertex_count - before.vertex_count,
                                before.triangle_count,
                                now->triangle_count - before.triangle_count};
        }
        gathering->counts.patch_count += now->vertex_count > before.vertex_count;
        if (now->vertex_count > PHYSD_MAX_VERTICES || now->triangle_count > PHYSD_MAX_TRIANGLES) {
            return;
        }
    }
}

static bool bones_add(Gathering *gathering, const RigModel *model, const MeshChoice *choice,
                      PhysdError *error) {
    gathering->counts = (PhysdRigMesh){.patches = gathering->patches, .indices = gathering->indices};
    for (uint32_t i = 0; i < choice->bone_count; i++) {
        bone_add(gathering, model, choice, choice->bones[i]);
        if (gathering->counts.vertex_count > PHYSD_MAX_VERTICES ||
            gathering->counts.triangle_count > PHYSD_MAX_TRIANGLES) {
            return error_set(error, PHYSD_LIMIT, "bones", "one part may have %d vertices and %d triangles",
                             PHYSD_MAX_VERTICES, PHYSD_MAX_TRIANGLES);
        }
    }
    return true;
}

bool rig_mesh_gather(RigModel *model, const MeshChoice *choice, RigMesh *mesh, PhysdError *error) {
    Gathering gathering = {0};
    if (!bones_add(&gathering, model, choice, error)) {
        return false;
    }
    const PhysdRigMesh *counts = &gathering.counts;
    gathering.patches = rig_model_alloc(model, counts->patch_count, sizeof(PhysdRigPatch), error);
    gathering.vertices = rig_model_alloc(model, counts->vertex_count, sizeof(Point), error);
    gathering.indices = rig_model_alloc(model, counts->triangle_count, 3 * sizeof(uint32_t), error);
    if (gathering.patches == NULL || gathering.vertices == NULL || gathering.indices == NULL ||
        !bones_add(&gathering, model, choice, error)) {
        return false;
    }
    *mesh = (RigMesh){gathering.counts, gathering.vertices};
    return true;
}

bool rig_mesh_weld(const RigMesh *mesh, uint32_t first, uint32_t end, IndexedMesh *welded,
                   PhysdError *error) {
    const PhysdRigPatch *from = &mesh->whole.patches[first], *last = &mesh->whole.patches[end - 1];
    PhysdGeometrySource source = {
        .vertices = mesh->vertices + from->first_vertex,
        .vertex_count = last->first_vertex + last->vertex_count - from->first_vertex,
        .triangle_count = last->first_triangle + last->triangle_count - from->first_triangle};
    uint32_t *indices = calloc(source.triangle_count, 3 * sizeof *indices);
    for (uint32_t i = 0; indices != NULL && i < 3 * source.triangle_count; i++) {
        indices[i] = mesh->whole.indices[3 * from->first_triangle + i] - from->first_vertex;
    }
    source.indices = indices;
    *welded = (IndexedMesh){0};
    bool built = indices != NULL && indexed_mesh_build(welded, &source, CLEAN_SURFACE);
    free(indices);
    return built || rig_mesh_out_of_memory(error);
}

static const RigMesh *part_mesh(const RigPart *part, bool cage) {
    if (part->def->kind == PHYSD_RIG_FLESH && cage) {
        return flesh_cages(part->data);
    }
    return part->def->kind == PHYSD_RIG_CLOTH || part->def->kind == PHYSD_RIG_FLESH ? part->data : NULL;
}

PhysdRigMesh physd_rig_mesh(const PhysdWorld *world, PhysdBodyId id, uint32_t part, bool cage) {
    const RigMesh *mesh = part_mesh(&rig_view(world, id.index).model->parts[part], cage);
    return mesh != NULL ? mesh->whole : (PhysdRigMesh){0};
}

void physd_rig_vertices(const PhysdWorld *world, PhysdBodyId id, uint32_t part, bool cage, uint32_t first,
                        uint32_t count, PhysdPoint *vertices) {
    RigView view = rig_view(world, id.index);
    const RigPart *built = &view.model->parts[part];
    const RigMesh *mesh = part_mesh(built, cage);
    MeshReading reading = {.data = built->data, .view = &view};
    reading.state = rig_view_part(&view, part, &reading.weight);
    for (; mesh != NULL && reading.patch < mesh->whole.patch_count && count > 0; reading.patch++) {
        const PhysdRigPatch *patch = &mesh->whole.patches[reading.patch];
        uint32_t end = patch->first_vertex + patch->vertex_count;
        if (end <= first) {
            continue;
        }
        reading.first = first;
        reading.count = end - first < count ? end - first : count;
        reading.vertices = vertices;
        Pose rest = frame_pose(view.model->bones[patch->bone].rest);
        Pose now = pose_compose(view.pose, frame_pose(view.frames[patch->bone]));
        for (uint32_t i = 0; i < reading.count; i++) {
            vertices[i] = pose_apply(now, pose_unapply(rest, mesh->vertices[first + i]));
        }
        if (reading.state != NULL) {
            (built->def->kind == PHYSD_RIG_CLOTH ? cloth_deform
             : cage                              ? flesh_deform_cage
                                                 : flesh_deform)(&reading);
        }
        first += reading.count;
        count -= reading.count;
        vertices += reading.count;
    }
}
