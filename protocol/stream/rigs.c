// The topic `rigs` of a stream.
#include "protocol/stream/rigs.h"

#include "protocol/base/names.h"
#include "protocol/rig/mesh.h"
#include "protocol/rig/rig.h"

// A rig as it was sent. They are kept in the order of their bodies.
typedef struct Told {
    PhysdBodyId id;
    uint64_t stamp;
} Told;

bool rigs_check(const PhysdWorld *physics, const StreamSpec *spec, Fault *fault) {
    uint64_t count = 0;
    for (uint32_t i = 0; spec->vertices && i < physd_world_rig_count(physics); i++) {
        RigMeshQuery query = {physics, .id = physd_world_rig_body(physics, i)};
        count +=
            name_matches(spec->match, physd_body_name(physics, query.id)) ? rig_mesh_vertex_count(&query) : 0;
    }
    return count <= STREAM_MAX_VERTICES ||
           fault_set(fault, FAULT_LIMIT, "vertices",
                     "these rigs have %.0f, and a stream's limit is %d; match fewer", (double)count,
                     STREAM_MAX_VERTICES);
}

void rigs_write_changed(JsonWriter *json, const PhysdWorld *physics, const StreamSpec *spec, Buffer *told) {
    const Told *old = (const Told *)told->data;
    size_t old_count = told->size / sizeof *old, at = 0;
    Buffer now = {0};
    json_begin_array(json, "rigs");
    for (uint32_t i = 0; i < physd_world_rig_count(physics); i++) {
        PhysdBodyId id = physd_world_rig_body(physics, i);
        const char *name = physd_body_name(physics, id);
        if (!name_matches(spec->match, name)) {
            continue;
        }
        Told rig = {id, physd_rig_stamp(physics, id)};
        buffer_append(&now, &rig, sizeof rig);
        while (at < old_count && old[at].id.index < id.index) {
            at++;
        }
        if (at < old_count && old[at].id.index == id.index && old[at].id.generation == id.generation &&
            old[at].stamp == rig.stamp) {
            continue;
        }
        json_begin_object(json, NULL);
        json_string(json, "name", name);
        rig_write_pose(json, "pose", physics, id);
        if (spec->vertices) {
            rig_mesh_write_vertices(json, &(RigMeshQuery){physics, .id = id});
        }
        json_end_object(json);
    }
    json_end_array(json);
    json->buffer->failed |= now.failed;
    buffer_free(told);
    *told = now;
}
