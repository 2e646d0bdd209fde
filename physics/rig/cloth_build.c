// From a bone's meshes to particles, edges, folds and tethers.
#include "physics/base/error.h"
#include "physics/rig/cloth.h"
#include "physics/soft/elements.h"

#include <stdlib.h>

// Of the cloth's height: a row that lies level with the lowest sewn line, but for rounding, is sewn.
#define PIN_ROUNDING 1e-5

typedef struct Sewing {
    RigModel *model;
    RigPart *part;
    Cloth *cloth;
    IndexedMesh welded; // its indices become particles
    PhysdError *error;
} Sewing;

static bool settings_check(const PhysdCloth *def, PhysdError *error) {
    return error_check_range(error, "stiffness", def->stiffness, 0.0, 1.0) &&
           error_check_range(error, "bend", def->bend, 0.0, 1.0) &&
           error_check_range(error, "pin_height", def->pin_height, 0.0, 1.0) &&
           error_check_range(error, "anchor", def->anchor, 0.0, 1e3) &&
           error_check_range(error, "damping", def->damping, 0.0, 10.0) &&
           error_check_range(error, "drag", def->drag, 0.0, 1e3) &&
           error_check_range(error, "inertia", def->inertia, 0.0, 1.0) &&
           error_check_range(error, "gravity", def->gravity, -1e3, 1e3) &&
           error_check_range(error, "radius", def->radius, 0.0, PHYSD_MAX_RIG_LENGTH) &&
           error_check_range(error, "friction", def->friction, 0.0, 10.0) &&
           error_check_range(error, "iterations", def->iterations, 1, PHYSD_MAX_CLOTH_ITERATIONS) &&
           error_check_range(error, "max_particles", def->max_particles, 3, PHYSD_MAX_CLOTH_PARTICLES);
}

// Gives each welded vertex its particle, the pinned first.
static void particles_number(Sewing *sewing) {
    Cloth *cloth = sewing->cloth;
    IndexedMesh *welded = &sewing->welded;
    double share = sewing->part->def->cloth.pin_height;
    double line = welded->extent.max.y - extent_size(welded->extent).y * (share + PIN_ROUNDING);
    for (uint32_t i = 0; i < cloth->mesh.whole.vertex_count; i++) {
        cloth->particles[i] = NONE;
    }
    for (int pass = 0; pass < 2; pass++) {
        cloth->pinned = cloth->count;
        for (uint32_t i = 0; i < 3 * welded->triangle_count; i++) {
            uint32_t vertex = welded->indices[i];
            if (cloth->particles[vertex] == NONE &&
                (pass == 1 || (share > 0.0 && welded->vertices[vertex].y >= line))) {
                cloth->particles[vertex] = cloth->count++;
            }
        }
    }
    for (uint32_t i = 0; i < 3 * welded->triangle_count; i++) {
        welded->indices[i] = cloth->particles[welded->indices[i]];
    }
}

static bool particles_place(Sewing *sewing) {
    Cloth *cloth = sewing->cloth;
    RigPart *part = sewing->part;
    Vec3 *points = rig_model_alloc(sewing->model, 2 * (size_t)cloth->count, sizeof(Vec3), sewing->error);
    if (points == NULL) {
        return false;
    }
    cloth->rest = points + cloth->count;
    Pose bone = frame_pose(sewing->model->bones[part->bones[0]].rest);
    for (uint32_t i = 0; i < cloth->mesh.whole.vertex_count; i++) {
        if (cloth->particles[i] != NONE) {
            points[cloth->particles[i]] = vec3_from(cloth->mesh.vertices[i]);
            cloth->rest[cloth->particles[i]] = vec3_from(pose_unapply(bone, cloth->mesh.vertices[i]));
        }
        cloth->particles[i] = cloth->particles[sewing->welded.welds[i]];
    }
    part->points = points + cloth->pinned;
    part->point_count = cloth->count - cloth->pinned;
    part->radius = float_max(part->def->cloth.radius, SMALLEST_RADIUS);
    return true;
}

static float particles_apart(const Cloth *cloth, uint32_t a, uint32_t b) {
    return vec3_length(vec3_sub(cloth->rest[a], cloth->rest[b]));
}

static void tethers_relax(Cloth *cloth, const uint32_t corners[3]) {
    for (int i = 0; i < 6; i++) {
        uint32_t from = corners[i / 2], to = corners[(i / 2 + 1 + i % 2) % 3];
        float length = cloth->tethers[from].length + particles_apart(cloth, from, to);
        if (length < cloth->tethers[to].length) {
            cloth->tethers[to] = (Tether){cloth->tethers[from].pin, length};
        }
    }
}

// Spreads from the pins, triangle by triangle. A path along edges is never too short, so it need not be the
// shortest.
static bool tethers_tie(Sewing *sewing) {
    Cloth *cloth = sewing->cloth;
    const IndexedMesh *welded = &sewing->welded;
    cloth->tethers = rig_model_alloc(sewing->model, cloth->count, sizeof(Tether), sewing->error);
    uint32_t *queue =
        cloth->tethers == NULL ? NULL : calloc(welded->triangle_count, sizeof *queue + sizeof(bool));
    if (queue == NULL) {
        return rig_mesh_out_of_memory(sewing->error);
    }
    bool *queued = (bool *)(queue + welded->triangle_count);
    uint32_t end = 0;
    for (uint32_t i = 0; i < cloth->count; i++) {
        cloth->tethers[i] = (Tether){i, i < cloth->pinned ? 0.0f : INFINITY};
    }
    for (uint32_t edge = 0; edge < 3 * welded->triangle_count; edge++) {
        if (welded->indices[edge] < cloth->pinned && !queued[edge / 3]) {
            queued[queue[end++] = edge / 3] = true;
        }
    }
    for (uint32_t next = 0; next < end; next++) {
        tethers_relax(cloth, welded->indices + 3 * queue[next]);
        for (uint32_t side = 0; side < 3; side++) {
            uint32_t other = welded->rings[3 * queue[next] + side] / 3;
            if (!queued[other]) {
                queued[queue[end++] = other] = true;
            }
        }
    }
    for (uint32_t next = 0; next < end; next++) {
        tethers_relax(cloth, welded->indices + 3 * queue[next]);
    }
    free(queue);
    return true;
}

// An edge is listed by the first of its ring, which alone leads to no lower number. So is its fold, if it
// joins just two triangles.
static uint32_t elements_list(const Sewing *sewing, bool folds, SoftElement *elements) {
    const uint32_t *at = sewing->welded.indices, *rings = sewing->welded.rings;
    uint32_t count = 0;
    for (uint32_t edge = 0; edge < 3 * sewing->welded.triangle_count; edge++) {
        uint32_t other = rings[edge];
        uint32_t from = at[edge], to = at[edge_next(edge)];
        SoftElement element = {.particles = {from, to, folds ? at[edge_next(edge_next(edge))] : to,
                                             folds ? at[edge_next(edge_next(other))] : to}};
        bool moves = false;
        for (int i = 0; i < 4; i++) {
            moves |= element.particles[i] >= sewing->cloth->pinned;
        }
        if (moves && other >= edge && (!folds || (other != edge && rings[other] == edge))) {
            elements[count++] = element;
        }
    }
    return count;
}

static int compare_colors(const void *a, const void *b) {
    const SoftElement *left = a, *right = b;
    return left->color != right->color ? compare_numbers(left->color, right->color)
                                       : compare_numbers(left->particles[0], right->particles[0]);
}

static void batches_fill(const Cloth *cloth, const RawArray *sorted, bool folds, ClothBatches *batches) {
    const SoftElement *element = sorted->items, *end = element + sorted->count;
    for (; element < end; batches->count++) {
        ClothBatch *batch = &batches->items[batches->count];
        uint32_t color = element->color;
        for (int lane = 0; lane < BATCH_LANES; lane++) {
            bool used = element < end && element->color == color;
            for (int i = 0; i < 4; i++) {
                batch->particles[i][lane] = used ? element->particles[i] : cloth->count;
            }
            batch->count += used;
            if (used) {
                const uint32_t *at = element++->particles;
                const Vec3 *rest = cloth->rest;
                batch->rest[lane] = folds ? fold_bend(rest[at[0]], rest[at[1]], rest[at[2]], rest[at[3]])
                                          : 1.0f / float_max(particles_apart(cloth, at[0], at[1]), 1e-6f);
            }
        }
    }
}

static bool batches_build(Sewing *sewing, bool folds, ClothBatches *batches) {
    const Cloth *cloth = sewing->cloth;
    uint64_t *taken = calloc(cloth->count, sizeof *taken);
    SoftElement *elements = calloc(sewing->welded.triangle_count, 3 * sizeof *elements);
    if (taken != NULL && elements != NULL) {
        RawArray list = {.items = elements, .count = elements_list(sewing, folds, elements)};
        elements_color(&list, sizeof *elements, taken, cloth->count);
        raw_array_sort(&list, sizeof *elements, compare_colors);
        uint32_t colors = list.count > 0 ? elements[list.count - 1].color + 1 : 0;
        batches->items = rig_model_alloc(sewing->model, list.count / BATCH_LANES + colors, sizeof(ClothBatch),
                                         sewing->error);
        if (batches->items != NULL) {
            batches_fill(cloth, &list, folds, batches);
        }
    }
    free(taken);
    free(elements);
    return batches->items != NULL || rig_mesh_out_of_memory(sewing->error);
}

static void cloth_measure(const Cloth *cloth, RigPart *part) {
    for (uint32_t i = 0; i < cloth->count; i++) {
        Tether tether = cloth->tethers[i];
        float slack = tether.length < INFINITY ? tether.length : PHYSD_MAX_RIG_LENGTH;
        part->reach = float_max(part->reach, vec3_length(cloth->rest[tether.pin]) + slack + part->radius);
    }
    part->state_size += cloth->count * sizeof(RigParticle);
    part->work = 1 + cloth->count * part->def->cloth.iterations / 4;
}

// Returns whether all is well, even if it is left as modelled.
static bool cloth_sew(Sewing *sewing) {
    Cloth *cloth = sewing->cloth;
    RigPart *part = sewing->part;
    particles_number(sewing);
    uint32_t count = cloth->count, most = part->def->cloth.max_particles;
    bool all_sewn = cloth->pinned == count;
    // A sheet has two triangles for each particle, and one modelled on both sides no more once welded.
    if (count > most || all_sewn || sewing->welded.triangle_count > 8 * most) {
        cloth->count = cloth->pinned = 0;
        return all_sewn
                   ? rig_part_warn(sewing->model, part, sewing->error,
                                   "is left as modelled: pin_height sews all of it to the bone")
                   : rig_part_warn(sewing->model, part, sewing->error,
                                   "is left as modelled: its %u welded vertices and %u triangles are too "
                                   "many for max_particles %u; raise that, or use a coarser mesh",
                                   count, sewing->welded.triangle_count, most);
    }
    if (!particles_place(sewing) || !tethers_tie(sewing) || !batches_build(sewing, false, &cloth->edges) ||
        !batches_build(sewing, true, &cloth->folds)) {
        return false;
    }
    cloth_measure(cloth, part);
    return true;
}

bool cloth_build(RigModel *model, RigPart *part, PhysdError *error) {
    const PhysdCloth *def = &part->def->cloth;
    if (part->bone_count != 1) {
        return error_set(error, PHYSD_INVALID, "bones", "cloth is on one bone, got %u", part->bone_count);
    }
    Cloth *cloth = settings_check(def, error) ? rig_model_alloc(model, 1, sizeof *cloth, error) : NULL;
    MeshChoice choice = {.bones = part->bones, .bone_count = 1, .mesh = def->mesh};
    if (cloth == NULL || !rig_mesh_gather(model, &choice, &cloth->mesh, error)) {
        return false;
    }
    const char *bone = part->def->bones.items[0];
    if (cloth->mesh.whole.patch_count == 0) {
        return def->mesh == PHYSD_EVERY_MESH
                   ? error_set(error, PHYSD_INVALID, "bones",
                               "cloth is made from a mesh, and \"%s\" has none", bone)
                   : error_set(error, PHYSD_INVALID, "mesh", "\"%s\" has no mesh %u; they count from 0", bone,
                               def->mesh);
    }
    part->data = cloth;
    part->state_size = sizeof(ClothState);
    cloth->particles = rig_model_alloc(model, cloth->mesh.whole.vertex_count, sizeof(uint32_t), error);
    Sewing sewing = {.model = model, .part = part, .cloth = cloth, .error = error};
    bool built = cloth->particles != NULL &&
                 rig_mesh_weld(&cloth->mesh, 0, cloth->mesh.whole.patch_count, &sewing.welded, error) &&
                 cloth_sew(&sewing);
    indexed_mesh_free(&sewing.welded);
    return built;
}
