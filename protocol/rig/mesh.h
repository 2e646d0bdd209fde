// The meshes of a rig's cloth and flesh, as they are now.
#ifndef PROTOCOL_RIG_MESH_H
#define PROTOCOL_RIG_MESH_H

#include "physd/rig.h"
#include "protocol/schema/schema.h"

typedef struct RigMeshQuery {
    const PhysdWorld *physics;
    PhysdBodyId id;
    const char *part; // NULL for all
    bool cage;
} RigMeshQuery;

// Of results.
extern const Field rig_patch_fields[], lobe_fields[];

// Of all its cloth and flesh together, for conditions.
typedef struct RigMeshReadings {
    float stretch, dent, volume_ratio;
} RigMeshReadings;

// Also grows the bounds to hold its cloth and its flesh's cages.
RigMeshReadings rig_mesh_look(const PhysdWorld *physics, PhysdBodyId id, PhysdPoint *min, PhysdPoint *max);

// None for a body with no rig.
uint64_t rig_mesh_vertex_count(const RigMeshQuery *query);

// Into an open object: `vertices`; and with the second also `triangles` and `patches`.
void rig_mesh_write_vertices(JsonWriter *json, const RigMeshQuery *query);
bool rig_mesh_write(JsonWriter *json, const RigMeshQuery *query, Fault *fault);

#endif
