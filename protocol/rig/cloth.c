// The `cloth` section of a rig.
#include "protocol/rig/rig.h"
#include "protocol/rig/section.h"

#define CLOTH(member) RIG_PART(cloth.member)

static const Field fields[] = {
    RIG_PRESET_FIELD(physd_cloth_presets),
    RIG_BONES_FIELD("The one bone whose meshes are the cloth"),
    {"mesh", &type_u32, "One of the bone's meshes, counted from 0; default all", CLOTH(mesh),
     .max = PHYSD_MAX_RIG_SHAPES},
    {"stiffness", &type_float, "How firmly edges keep their length", CLOTH(stiffness), .max = 1},
    {"bend", &type_float, "How much a fold resists: 0 is silk and 1 is card", CLOTH(bend), .max = 1},
    {"pin_height", &type_float, "The share of its height, from the top, that is sewn to the bone",
     CLOTH(pin_height), .max = 1},
    {"anchor", &type_float, "The pull toward the animated shape; 0 hangs free", "1/s", CLOTH(anchor),
     .max = 1e3},
    {"damping", &type_float, "Of its motion against the animated shape", CLOTH(damping), .max = 10},
    {"drag", &type_float, "Against the air, and so how much the wind takes it", "1/s", CLOTH(drag),
     .max = 1e3},
    {"inertia", &type_float, "The share of the body's acceleration that it feels", CLOTH(inertia), .max = 1},
    {"gravity", &type_float, "On Earth; it follows the world's", "m/s^2", CLOTH(gravity), .min = -1e3,
     .max = 1e3},
    {"radius", &type_float, "Of a particle", "m", CLOTH(radius), .max = PHYSD_MAX_RIG_LENGTH},
    {"friction", &type_float, "Against what it touches", CLOTH(friction), .max = 10},
    {"iterations", &type_u32, "In a tick at medium quality; each is two substeps", CLOTH(iterations),
     .min = 1, .max = PHYSD_MAX_CLOTH_ITERATIONS},
    {"max_particles", &type_u32, "A mesh with more welded vertices is left as modelled, with a warning",
     CLOTH(max_particles), .min = 3, .max = PHYSD_MAX_CLOTH_PARTICLES},
    RIG_COMMON_FIELDS,
    {0},
};

const Type cloth_type = {
    RECORD(RigPartSpec, fields),
    .topic = "cloth",
    .about =
        "A part in a rig's `cloth`: a bone's mesh, welded into particles, that hangs from its top. body_mesh "
        "reads its vertices.",
    .example =
        "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[{\"name\":\"banner\",\"type\":\"kinematic\","
        "\"position\":[0,3,4],\"rig\":{\"skeleton\":[{\"name\":\"rod\",\"geometry\":[{\"shape\":\"mesh\","
        "\"vertices\":[[0,0,0],[1,0,0],[0,-1,0],[1,-1,0]],\"triangles\":[[0,2,1],[1,2,3]]}]}],"
        "\"cloth\":{\"flag\":{\"bone\":\"rod\",\"preset\":\"cloth_silk\"}}}}]}}",
};

static void write_state(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, uint32_t part) {
    PhysdClothState state = physd_cloth_state(physics, id, part);
    json_uint(json, "particles", state.particles);
    json_uint(json, "pinned", state.pinned);
    json_float(json, "stretch", state.stretch);
}

const RigSection cloth_section = {"cloth", PHYSD_RIG_CLOTH, &cloth_type, .write_state = write_state};
