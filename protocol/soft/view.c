// The readings of a soft body: its state, holds, cage and particles, and where it is touched or hit.
#include "protocol/soft/view.h"

#include "protocol/observe/body_view.h"
#include "protocol/soft/region.h"
#include "protocol/soft/spec.h"

#include <stdlib.h>

#define SOFT(member) AT(BodyView, soft.member)

static const Field bounds_fields[] = {
    {"min", &type_point, "The lowest corner", "m", SOFT(bounds_min)},
    {"max", &type_point, "The highest corner", "m", SOFT(bounds_max)},
    {0},
};

#define CAGE(member) AT(PhysdCageReport, member)

static const Field cage_fields[] = {
    {"cell_size", &type_float, "As used", "m", CAGE(cell_size)},
    {"filled_parts", &type_u32, "Closed parts that were given cells", CAGE(filled_parts)},
    {"stray_parts", &type_u32, "Smaller than a cell, or buried in another: only carried", CAGE(stray_parts)},
    {"open_parts", &type_u32, "Only carried", CAGE(open_parts)},
    {"seams", &type_u32, "Joins between parts that touch", CAGE(seams)},
    {"pieces", &type_u32, "That move apart from each other", CAGE(pieces)},
    {"more",
     OBJECT_OF(((const Field[]){{"digest", &type_hash, .about = "Equal for equal cages"},
                                {"cached", &type_bool, .about = "It was copied from one made earlier"},
                                {0}})),
     .flags = FIELD_INLINE},
    {0},
};

static const Field soft_view_fields[] = {
    {"particle_count", &type_u32, "How many it has", SOFT(particle_count)},
    {"cell_count", &type_u32, "Tetrahedra; 0 for a balloon or cloth", SOFT(cell_count)},
    {"edge_count", &type_u32, "Between particles", SOFT(edge_count)},
    {"face_count", &type_u32, "Triangles of its surface", SOFT(face_count)},
    {"particle_radius", &type_float, "Its contact skin", "m", SOFT(particle_radius)},
    {"volume", &type_float, "That it encloses; 0 if it is open", "m^3", SOFT(volume)},
    {"rest_volume", &type_float, "As built", "m^3", SOFT(rest_volume)},
    {"volume_ratio", &type_float, "The one over the other", SOFT(volume_ratio)},
    {"plastic", &type_float, "The deepest dent that stayed", "m", SOFT(plastic)},
    {"plastic_mean", &type_float, "And the mean", "m", SOFT(plastic_mean)},
    {"inverted_cells", &type_u32, "That are inside out", SOFT(inverted_cells)},
    {"tangled_points", &type_u32, "That have passed through a sheet or a mesh, and are being led back",
     SOFT(tangled_points)},
    {"max_strain", &type_float, "The most that an edge is stretched or squeezed", SOFT(max_strain)},
    {"max_load", &type_float, "Of any edge, as a share of what tears it; 0 if nothing does", SOFT(max_load)},
    {"loaded_edges", &type_u32, "Past half of that", SOFT(loaded_edges)},
    {"max_speed", &type_float, "Of any particle", "m/s", SOFT(max_speed)},
    {"pinned_particles", &type_u32, "Of all pins", SOFT(pinned_particles)},
    {"attached_particles", &type_u32, "Of all attachments", SOFT(attached_particles)},
    {"joint_regions", &type_u32, "Ends of joints that hold a region of it", SOFT(joint_regions)},
    {"bounds", OBJECT_OF(bounds_fields), "Skin included, in world axes", AT(BodyView, source)},
    {"pins", LIST_OF(&type_object),
     .about = "Each with name, particles, center, any target, and its region unless that was a list"},
    {"attachments", LIST_OF(&type_object),
     .about = "Each with target, region, particles, center, and the force on the target"},
    {"cage", OBJECT_OF(cage_fields), "Of a mesh", .flags = FIELD_OPTIONAL},
    {"particles", &type_object,
     "On request: count, center, mean_velocity, indices, positions, velocities, pinned",
     .flags = FIELD_OPTIONAL},
    {"more",
     OBJECT_OF(((const Field[]){
         {"torn", &type_bool, .about = "It has been torn or cut"},
         {"piece", &type_bool, .about = "It came off another body"},
         {"solver", &type_string, .about = "As given, like the other fields of describe \"soft\""},
         {0}})),
     .flags = FIELD_INLINE},
    {0},
};

static void write_holds(JsonWriter *json, const BodyView *view, bool pins) {
    json_begin_array(json, pins ? "pins" : "attachments");
    for (uint32_t i = 0; i < view->soft.hold_count; i++) {
        PhysdSoftHoldState state = physd_soft_hold_state(view->source.physics, view->source.id, i);
        if (hold_is_pin(&state.hold) == pins) {
            json_begin_object(json, NULL);
            hold_write_ends(json, view->source.physics, &state.hold);
            if (state.hold.region.kind != PHYSD_REGION_PARTICLES) {
                region_write(json, "region", &state.hold.region);
            }
            json_uint(json, "particles", state.particles);
            json_point(json, "center", state.center);
            if (!pins) {
                json_vec3(json, "force", state.force);
            }
            json_end_object(json);
        }
    }
    json_end_array(json);
}

static void write_cage(JsonWriter *json, const BodySource *source) {
    bool cached;
    PhysdCageReport cage = physd_soft_cage(source->physics, source->id, &cached);
    json_begin_object(json, "cage");
    record_write(json, cage_fields, &cage, NULL);
    json_hash(json, "digest", (uint64_t)cage.digest[0] << 32 | cage.digest[1]);
    json_bool(json, "cached", cached);
    json_end_object(json);
}

static void *allocate(JsonWriter *json, uint32_t count, size_t size) {
    void *items = calloc((size_t)count + 1, size);
    json->buffer->failed |= items == NULL;
    return items;
}

static void write_means(JsonWriter *json, const PhysdParticle *particles, uint32_t count) {
    PhysdPoint center = {0};
    PhysdVec3 mean = {0};
    for (const PhysdParticle *p = particles; p < particles + count; p++) {
        float n = (float)count;
        center = (PhysdPoint){center.x + p->position.x / n, center.y + p->position.y / n,
                              center.z + p->position.z / n};
        mean =
            (PhysdVec3){mean.x + p->velocity.x / n, mean.y + p->velocity.y / n, mean.z + p->velocity.z / n};
    }
    json_point(json, "center", center);
    json_vec3(json, "mean_velocity", mean);
}

static void write_particles(JsonWriter *json, const BodyView *view) {
    const BodySource *source = &view->source;
    uint32_t *indices = allocate(json, view->soft.particle_count, sizeof *indices);
    PhysdParticle *particles = allocate(json, view->soft.particle_count, sizeof *particles);
    uint32_t count = indices && particles ? physd_soft_select(source->physics, source->id, source->particles,
                                                              indices, view->soft.particle_count)
                                          : 0;
    json_begin_object(json, "particles");
    json_uint(json, "count", count);
    particles_write(json, "indices", (PhysdParticleList){indices, count});
    json_begin_array(json, "positions");
    for (uint32_t i = 0; i < count; i++) {
        particles[i] = physd_soft_particle(source->physics, source->id, indices[i]);
        json_point(json, NULL, particles[i].position);
    }
    json_end_array(json);
    json_begin_array(json, "velocities");
    for (uint32_t i = 0; i < count; i++) {
        json_vec3(json, NULL, particles[i].velocity);
    }
    json_end_array(json);
    json_begin_array(json, "pinned");
    for (uint32_t i = 0; i < count; i++) {
        json_bool(json, NULL, particles[i].pinned);
    }
    json_end_array(json);
    if (count > 0) {
        write_means(json, particles, count);
    }
    json_end_object(json);
    free(indices);
    free(particles);
}

static void write_soft(JsonWriter *json, const char *key, const Field *field, const void *value) {
    const BodyView *view = (const void *)((const char *)value - field->offset);
    const BodySource *source = &view->source;
    if (!view->def.soft) {
        return;
    }
    json_begin_object(json, key);
    record_write(json, soft_type.fields, &(SoftSpec){.def = *view->def.soft}, NULL);
    record_write(json, soft_view_fields, view, NULL);
    record_write_object(json, "bounds", bounds_fields, view);
    json_bool(json, "torn", physd_soft_is_torn(source->physics, source->id));
    json_bool(json, "piece", physd_soft_is_piece(source->physics, source->id));
    write_holds(json, view, true);
    write_holds(json, view, false);
    if (view->def.soft->shape == PHYSD_SOFT_MESH) {
        write_cage(json, source);
    }
    if (source->particles) {
        write_particles(json, view);
    }
    json_end_object(json);
}

const Type soft_view_type = {.label = "object", .fields = soft_view_fields, .write = write_soft};

void soft_write_touching(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id,
                         PhysdBodyId other) {
    if (!physd_body_is_soft(physics, id)) {
        return;
    }
    uint32_t count = physd_soft_touching(physics, id, other, NULL, 0);
    uint32_t *particles = allocate(json, count, sizeof *particles);
    if (particles) {
        particles_write(
            json, key,
            (PhysdParticleList){particles, physd_soft_touching(physics, id, other, particles, count)});
    }
    free(particles);
}

void soft_write_positions(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id) {
    if (physd_body_is_soft(physics, id)) {
        json_begin_array(json, key);
        for (uint32_t i = 0; i < physd_soft_mesh_size(physics, id, false).vertices; i++) {
            json_point(json, NULL, physd_soft_mesh_vertex(physics, id, false, i));
        }
        json_end_array(json);
    }
}

static const Field spot_fields[] = {
    {"element", &type_u32, .about = "A triangle of the surface that it collides through"},
    {"particles", LIST_OF(&type_u32), .about = "That carry it"},
    {"weights", LIST_OF(&type_float), .about = "The share of each"},
    {"particle", &type_u32, .about = "The nearest of them"},
    {"region", &type_object, .about = "The place, for soft_edit or body_push"},
    {0},
};
const Type soft_spot_type = {.label = "object", .fields = spot_fields};

void soft_write_spot(JsonWriter *json, const char *key, const PhysdWorld *physics, PhysdBodyId id,
                     PhysdPoint point) {
    if (!physd_body_is_soft(physics, id)) {
        return;
    }
    PhysdSoftSpot spot = physd_soft_spot(physics, id, point);
    json_begin_object(json, key);
    json_uint(json, "element", spot.element);
    particles_write(json, "particles", (PhysdParticleList){spot.particles, spot.count});
    json_begin_array(json, "weights");
    for (uint32_t i = 0; i < spot.count; i++) {
        json_float(json, NULL, spot.weights[i]);
    }
    json_end_array(json);
    json_uint(json, "particle", spot.particle);
    region_write(json, "region",
                 &(PhysdRegion){.kind = PHYSD_REGION_NEAREST, .in_world = true, .point = point});
    json_end_object(json);
}
