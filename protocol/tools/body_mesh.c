// body_mesh: a body's surface as it is now.
#include "protocol/scene/lookup.h"
#include "protocol/soft/region.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

typedef struct MeshArguments {
    Target target;
    const char *body;
    bool cage;
} MeshArguments;

static const Field mesh_fields[] = {
    WORLD_FIELD,
    BODY_FIELD(MeshArguments, body),
    {"cage", &type_bool, "Of a soft mesh: the cells' boundary, in place of the mesh that they carry",
     AT(MeshArguments, cage)},
    {0},
};

static void write_soft_mesh(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, bool carried) {
    PhysdSoftMeshSize size = physd_soft_mesh_size(physics, id, carried);
    json_begin_array(json, "vertices");
    for (uint32_t i = 0; i < size.vertices; i++) {
        json_point(json, NULL, physd_soft_mesh_vertex(physics, id, carried, i));
    }
    json_end_array(json);
    json_begin_array(json, "triangles");
    for (uint32_t i = 0; i < size.triangles; i++) {
        json_begin_array(json, NULL);
        for (int corner = 0; corner < 3; corner++) {
            json_uint(json, NULL, physd_soft_mesh_triangle(physics, id, carried, i)[corner]);
        }
        json_end_array(json);
    }
    json_end_array(json);
}

static bool read_mesh(Job *job) {
    const MeshArguments *arguments = job->arguments;
    const PhysdWorld *physics = job->world->physics;
    PhysdBodyId id;
    if (!body_need(physics, arguments->body, "body", &id, job->fault) ||
        !soft_need(physics, id, "body", job->fault)) {
        return false;
    }
    write_soft_mesh(job->json, physics, id, !arguments->cage);
    return true;
}

const Tool body_mesh_tool = {
    .name = "body_mesh",
    .about = "The surface of a soft body as it is now, to draw it.",
    .details = "The vertices are the body's particles, by number. For a soft mesh they are the mesh's own, "
               "in the order given.",
    .kind = TOOL_READ,
    .flags = TOOL_RARE,
    .arguments = &(const Type){RECORD(MeshArguments, mesh_fields)},
    .result =
        (const Field[]){
            {"vertices", LIST_OF(&type_point), "In the world", .unit = "m"},
            {"triangles", LIST_OF(LIST_OF(&type_u32)), .about = "Counter-clockwise from outside"},
            {0},
        },
    .setup = JELLY_SETUP,
    .example = "{\"body\":\"jelly\"}",
    .handle = read_mesh,
};
