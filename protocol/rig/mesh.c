// Writing a rig's deformed meshes, one part after another.
#include "protocol/rig/mesh.h"

#include "protocol/base/names.h"

#include <math.h>
#include <string.h>

#define VERTEX_BATCH 1024

const Field rig_patch_fields[] = {
    {"part", &type_string, .about = "Of cloth or flesh"},
    {"bone", &type_string, .about = "That it is modelled on"},
    {"geometry", &type_u32, .about = "Its place in that bone's geometry; for a cage, among the part's lobes"},
    {"first_vertex", &type_u32, .about = "A mesh keeps its vertices in the order given"},
    {"vertex_count", &type_u32, .about = "From there"},
    {"first_triangle", &type_u32, .about = "And its triangles"},
    {"triangle_count", &type_u32, .about = "From there"},
    {0},
};

static uint32_t part_count(const RigMeshQuery *query) {
    const PhysdRigDef *def = physd_rig_get(query->physics, query->id);
    return def ? def->part_count : 0;
}

static const char *part_name(const RigMeshQuery *query, uint32_t part) {
    return physd_rig_get(query->physics, query->id)->parts[part].name;
}

// Empty for a part that was not asked for.
static PhysdRigMesh part_mesh(const RigMeshQuery *query, uint32_t part) {
    bool wanted = !query->part || strcmp(query->part, part_name(query, part)) == 0;
    return wanted ? physd_rig_mesh(query->physics, query->id, part, query->cage) : (PhysdRigMesh){0};
}

uint64_t rig_mesh_vertex_count(const RigMeshQuery *query) {
    uint64_t count = 0;
    for (uint32_t part = 0; part < part_count(query); part++) {
        count += part_mesh(query, part).vertex_count;
    }
    return count;
}

static bool query_check(const RigMeshQuery *query, Fault *fault) {
    uint64_t count = rig_mesh_vertex_count(query);
    if (count > 0) {
        return count <= PHYSD_MAX_VERTICES ||
               fault_set(fault, FAULT_LIMIT, "part", "is needed: together they have over %d vertices",
                         PHYSD_MAX_VERTICES);
    }
    Suggestion suggestion = {.wanted = query->part};
    for (uint32_t part = 0; part < part_count(query); part++) {
        if (physd_rig_mesh(query->physics, query->id, part, false).vertex_count > 0) {
            suggestion_offer(&suggestion, part_name(query, part));
        }
    }
    fault_set(fault, FAULT_NOT_FOUND, "part", "it has no cloth or flesh named \"%s\"", query->part);
    return suggestion_append(&suggestion, fault);
}

typedef void VertexVisitor(void *context, PhysdPoint vertex);

static void part_visit(const RigMeshQuery *query, uint32_t part, VertexVisitor *visit, void *context) {
    PhysdPoint vertices[VERTEX_BATCH];
    uint32_t total = part_mesh(query, part).vertex_count;
    for (uint32_t first = 0; first < total; first += VERTEX_BATCH) {
        uint32_t count = total - first < VERTEX_BATCH ? total - first : VERTEX_BATCH;
        physd_rig_vertices(query->physics, query->id, part, query->cage, first, count, vertices);
        for (uint32_t i = 0; i < count; i++) {
            visit(context, vertices[i]);
        }
    }
}

static void vertex_include(void *context, PhysdPoint vertex) {
    PhysdPoint **ends = context, min = *ends[0], max = *ends[1];
    *ends[0] = (PhysdPoint){fmin(min.x, vertex.x), fmin(min.y, vertex.y), fmin(min.z, vertex.z)};
    *ends[1] = (PhysdPoint){fmax(max.x, vertex.x), fmax(max.y, vertex.y), fmax(max.z, vertex.z)};
}

RigMeshReadings rig_mesh_look(const PhysdWorld *physics, PhysdBodyId id, PhysdPoint *min, PhysdPoint *max) {
    RigMeshQuery query = {physics, id, .cage = true};
    RigMeshReadings readings = {.volume_ratio = 1.0f};
    for (uint32_t part = 0; part < part_count(&query); part++) {
        PhysdRigPartKind kind = physd_rig_get(physics, id)->parts[part].kind;
        PhysdClothState cloth =
            kind == PHYSD_RIG_CLOTH ? physd_cloth_state(physics, id, part) : (PhysdClothState){0};
        PhysdLobeState lobes[PHYSD_MAX_FLESH_LOBES];
        uint32_t count = kind == PHYSD_RIG_FLESH ? physd_flesh_state(physics, id, part, lobes) : 0;
        readings.stretch = fmaxf(readings.stretch, cloth.stretch);
        for (uint32_t i = 0; i < count; i++) {
            bool further = fabsf(lobes[i].volume_ratio - 1.0f) > fabsf(readings.volume_ratio - 1.0f);
            readings.volume_ratio = further ? lobes[i].volume_ratio : readings.volume_ratio;
            readings.dent = fmaxf(readings.dent, lobes[i].dent);
        }
        if (count > 0 || cloth.particles > 0) {
            part_visit(&query, part, vertex_include, (void *)(PhysdPoint *[]){min, max});
        }
    }
    return readings;
}

static void vertex_write(void *json, PhysdPoint vertex) {
    json_point(json, NULL, vertex);
}

void rig_mesh_write_vertices(JsonWriter *json, const RigMeshQuery *query) {
    json_begin_array(json, "vertices");
    for (uint32_t part = 0; part < part_count(query); part++) {
        part_visit(query, part, vertex_write, json);
    }
    json_end_array(json);
}

static void write_triangles(JsonWriter *json, const RigMeshQuery *query) {
    json_begin_array(json, "triangles");
    for (uint32_t part = 0, base = 0; part < part_count(query); part++) {
        PhysdRigMesh mesh = part_mesh(query, part);
        for (uint32_t i = 0; i < mesh.triangle_count; i++) {
            json_begin_array(json, NULL);
            for (uint32_t corner = 0; corner < 3; corner++) {
                json_uint(json, NULL, base + mesh.indices[3 * i + corner]);
            }
            json_end_array(json);
        }
        base += mesh.vertex_count;
    }
    json_end_array(json);
}

static void write_patches(JsonWriter *json, const RigMeshQuery *query) {
    json_begin_array(json, "patches");
    for (uint32_t part = 0, vertices = 0, triangles = 0; part < part_count(query); part++) {
        PhysdRigMesh mesh = part_mesh(query, part);
        for (uint32_t i = 0; i < mesh.patch_count; i++) {
            const PhysdRigPatch *patch = &mesh.patches[i];
            json_begin_object(json, NULL);
            json_string(json, "part", part_name(query, part));
            json_string(json, "bone", physd_rig_get(query->physics, query->id)->bones[patch->bone].name);
            json_uint(json, "geometry", patch->geometry);
            json_uint(json, "first_vertex", vertices + patch->first_vertex);
            json_uint(json, "vertex_count", patch->vertex_count);
            json_uint(json, "first_triangle", triangles + patch->first_triangle);
            json_uint(json, "triangle_count", patch->triangle_count);
            json_end_object(json);
        }
        vertices += mesh.vertex_count;
        triangles += mesh.triangle_count;
    }
    json_end_array(json);
}

bool rig_mesh_write(JsonWriter *json, const RigMeshQuery *query, Fault *fault) {
    if (!query_check(query, fault)) {
        return false;
    }
    rig_mesh_write_vertices(json, query);
    write_triangles(json, query);
    write_patches(json, query);
    return true;
}
