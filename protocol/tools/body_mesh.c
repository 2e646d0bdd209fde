// body_mesh: a body's surface as it is now.
#include "physd/damage.h"
#include "protocol/rig/mesh.h"
#include "protocol/rig/rig.h"
#include "protocol/scene/lookup.h"
#include "protocol/soft/region.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

#include <stdlib.h>

typedef struct MeshArguments {
    Target target;
    const char *body, *part;
    bool cage;
} MeshArguments;

static const Field mesh_fields[] = {
    WORLD_FIELD,
    BODY_FIELD(MeshArguments, body),
    {"cage", &type_bool, "Of a soft mesh or flesh: the cage, in place of the mesh that it carries",
     AT(MeshArguments, cage)},
    {"part", &type_name, "Of a rig: one cloth or flesh; default all", AT(MeshArguments, part)},
    {0},
};

static void write_triangle(JsonWriter *json, const uint32_t *corners) {
    json_begin_array(json, NULL);
    for (int corner = 0; corner < 3; corner++) {
        json_uint(json, NULL, corners[corner]);
    }
    json_end_array(json);
}

static void write_soft_mesh(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, bool carried) {
    PhysdSoftMeshSize size = physd_soft_mesh_size(physics, id, carried);
    json_begin_array(json, "vertices");
    for (uint32_t i = 0; i < size.vertices; i++) {
        json_point(json, NULL, physd_soft_mesh_vertex(physics, id, carried, i));
    }
    json_end_array(json);
    json_begin_array(json, "triangles");
    for (uint32_t i = 0; i < size.triangles; i++) {
        write_triangle(json, physd_soft_mesh_triangle(physics, id, carried, i));
    }
    json_end_array(json);
}

static bool write_rigid_mesh(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, Fault *fault) {
    PhysdError error;
    PhysdSurface *surface = physd_body_surface(physics, id, &error);
    if (!surface) {
        return fault_from_physics(fault, &error);
    }
    json_begin_array(json, "vertices");
    for (uint32_t i = 0; i < surface->vertex_count; i++) {
        json_point(json, NULL, surface->vertices[i]);
    }
    json_end_array(json);
    json_begin_array(json, "triangles");
    for (size_t i = 0; i < surface->triangle_count; i++) {
        write_triangle(json, surface->indices + 3 * i);
    }
    json_end_array(json);
    free(surface);
    return true;
}

static bool read_mesh(Job *job) {
    const MeshArguments *arguments = job->arguments;
    const PhysdWorld *physics = job->world->physics;
    PhysdBodyId id;
    if (!body_need(physics, arguments->body, "body", &id, job->fault)) {
        return false;
    }
    RigMeshQuery query = {physics, id, arguments->part, arguments->cage};
    if (arguments->part || rig_mesh_vertex_count(&query) > 0) {
        return rig_need(physics, id, "body", job->fault) && rig_mesh_write(job->json, &query, job->fault);
    }
    if (!arguments->cage && !physd_body_get(physics, id).soft) {
        return write_rigid_mesh(job->json, physics, id, job->fault);
    }
    if (!soft_need(physics, id, "body", job->fault)) {
        return false;
    }
    write_soft_mesh(job->json, physics, id, !arguments->cage);
    return true;
}

const Tool body_mesh_tool = {
    .name = "body_mesh",
    .about = "The surface of a body as it is now, soft, dented or rigged, to draw it.",
    .details =
        "A soft body's vertices are its particles, by number. For a soft mesh they are the mesh's own, "
        "in the order given. A rigid body gives a closed surface for each convex piece, refined "
        "where it is dented. A rig that has cloth or flesh gives those instead.",
    .kind = TOOL_READ,
    .flags = TOOL_RARE,
    .arguments = &(const Type){RECORD(MeshArguments, mesh_fields)},
    .result =
        (const Field[]){
            {"vertices", LIST_OF(&type_point), "In the world", .unit = "m"},
            {"triangles", LIST_OF(LIST_OF(&type_u32)), .about = "Counter-clockwise from outside"},
            {"patches", LIST_OF(OBJECT_OF(rig_patch_fields)), "Of a rig: where each geometry is among them",
             .flags = FIELD_OPTIONAL},
            {0},
        },
    .setup = JELLY_SETUP,
    .example = "{\"body\":\"jelly\"}",
    .handle = read_mesh,
};
