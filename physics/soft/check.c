// What a soft body's definition, and the world's settings for them, may hold.
#include "physics/base/error.h"
#include "physics/body/edit.h"
#include "physics/soft/softs.h"

#define MIN_STIFFNESS 1e-3f // Pa
#define MAX_STIFFNESS 1e13f
#define MAX_EXTRA_SUBSTEPS 16

PhysdSoftDef physd_soft_default(void) {
    return (PhysdSoftDef){.size = {1.0f, 1.0f, 1.0f},
                          .resolution = 6,
                          .stiffness = 300.0f,
                          .poisson = 0.3f,
                          .damping = 0.5f,
                          .inflation = 1.0f,
                          .plastic_creep = 10.0f,
                          .plastic_max = 0.5f,
                          .interior_toughness = 1.0f,
                          .max_tears_per_step = 32,
                          .min_piece = 1,
                          .preserve_volume = 1};
}

PhysdSoftSettings soft_settings_default(void) {
    return (PhysdSoftSettings){.max_extra_substeps = 4,
                               .contact_stiffening = 4.0f,
                               .resweep_strain = 0.75f,
                               .recovery_pace = 0.5f,
                               .tangle_detection = 1,
                               .overlap_constraints = 1,
                               .fem_max_dense_dofs = 1600,
                               .fem_max_iterations = 20,
                               .fem_tolerance = 1e-5f};
}

#define CHECK(record, field, low, high) \
    error_check_range(error, #record "." #field, (record)->field, low, high)

bool soft_check_settings(const PhysdSettings *settings, PhysdError *error) {
    const PhysdSoftSettings *soft = &settings->soft;
    return error_check_vector(error, "wind", point_from(settings->wind), PHYSD_MAX_WIND) &&
           CHECK(soft, max_extra_substeps, 0, MAX_EXTRA_SUBSTEPS) &&
           CHECK(soft, contact_stiffening, 0.1f, 20.0) && CHECK(soft, resweep_strain, 0.0, 100.0) &&
           CHECK(soft, recovery_pace, 0.01f, 100.0) && CHECK(soft, tangle_detection, 0, 1) &&
           CHECK(soft, overlap_constraints, 0, 1) && CHECK(soft, fem_max_dense_dofs, 0, 1e6) &&
           CHECK(soft, fem_max_iterations, 1, 1000) && CHECK(soft, fem_tolerance, 1e-12f, 0.5);
}

static bool check_build(const PhysdSoftDef *soft, PhysdError *error) {
    if (soft->shape == PHYSD_SOFT_CLOTH && soft->size.y == 0.0f) {
        return error_set(error, PHYSD_INVALID, "soft.size",
                         "a cloth's y must not be 0: it only scales the unit box of its regions, so give 1");
    }
    for (int axis = 0; axis < 3; axis++) {
        if (!error_check_range(error, "soft.size", vec3_axis(soft->size, axis), (float)PHYSD_MIN_SOFT_SIZE,
                               PHYSD_MAX_SOFT_SIZE)) {
            return false;
        }
    }
    return CHECK(soft, shape, PHYSD_SOFT_BOX, PHYSD_SOFT_MESH) &&
           CHECK(soft, resolution, PHYSD_MIN_SOFT_RESOLUTION, PHYSD_MAX_SOFT_RESOLUTION) &&
           CHECK(soft, cell_size, 0.0, PHYSD_MAX_SOFT_SIZE);
}

bool soft_check_def(const PhysdSoftDef *soft, PhysdError *error) {
    return check_build(soft, error) && CHECK(soft, collide_with, PHYSD_SOFT_CAGE, PHYSD_SOFT_SURFACE) &&
           CHECK(soft, model, PHYSD_SOFT_COROTATIONAL, PHYSD_SOFT_VOLUME) &&
           CHECK(soft, solver, PHYSD_SOFT_CONSTRAINTS, PHYSD_SOFT_FEM) &&
           CHECK(soft, stiffness, MIN_STIFFNESS, MAX_STIFFNESS) && CHECK(soft, poisson, 0.0, 0.5) &&
           CHECK(soft, damping, 0.0, 10.0) && CHECK(soft, inflation, 0.1f, 10.0) &&
           CHECK(soft, shape_matching, 0.0, 1000.0) && CHECK(soft, plastic_yield, 0.0, 10.0) &&
           CHECK(soft, plastic_creep, 0.0, 1e4) && CHECK(soft, plastic_max, 0.0, 10.0) &&
           CHECK(soft, tear_strain, 0.0, 100.0) && CHECK(soft, tear_force, 0.0, 1e15) &&
           CHECK(soft, tear_smoothing, 0.0, 100.0) && CHECK(soft, interior_toughness, 0.01f, 1000.0) &&
           CHECK(soft, max_tears_per_step, 1, 1e6) && CHECK(soft, min_piece, 1, PHYSD_MAX_SOFT_CELLS) &&
           CHECK(soft, preserve_volume, 0, 1) && CHECK(soft, self_contact, 0, 1);
}

bool soft_check_body(const PhysdWorld *world, const PhysdBodyDef *def, uint32_t body, PhysdError *error) {
    if (!error_check_range(error, "drag", def->drag, 0.0, PHYSD_MAX_DRAG)) {
        return false;
    }
    if (body != NONE && (world_soft(world, body) != NULL) != (def->soft != NULL)) {
        return error_set(error, PHYSD_INVALID, "soft",
                         "a body cannot change between soft and rigid; remove it and add another");
    }
    if (def->soft == NULL) {
        return true;
    }
    if (def->type != PHYSD_DYNAMIC) {
        return error_set(error, PHYSD_INVALID, "type",
                         "must be \"dynamic\" for a soft body; a pin holds one still");
    }
    for (int axis = 0; axis < 3; axis++) {
        if (def->lock_translation[axis] || def->lock_rotation[axis]) {
            return error_set(error, PHYSD_INVALID,
                             def->lock_rotation[axis] ? "lock_rotation" : "lock_translation",
                             "a soft body has no axes to lock; hold it with a pin or a joint");
        }
    }
    if (def->collider_count != 1 || def->colliders[0].trigger || !def->colliders[0].can_collide) {
        return error_set(
            error, PHYSD_INVALID, "colliders",
            "a soft body is its own surface: it takes the material of one solid collider, and no other");
    }
    return soft_check_def(def->soft, error);
}

bool soft_check_id(const PhysdWorld *world, PhysdBodyId id, PhysdError *error) {
    return body_check_id(world, id, error) &&
           (world_soft(world, id.index) != NULL ||
            error_set(error, PHYSD_INVALID, "body", "\"%s\" is not a soft body", physd_body_name(world, id)));
}

bool soft_check_region(const PhysdRegion *region, PhysdError *error) {
    if (region->kind == PHYSD_REGION_BOX &&
        (region->min.x > region->max.x || region->min.y > region->max.y || region->min.z > region->max.z)) {
        return error_set(error, PHYSD_INVALID, "region.box", "min must not be above max along any axis");
    }
    return CHECK(region, kind, PHYSD_REGION_ALL, PHYSD_REGION_PARTICLES) &&
           error_check_vector(error, "region.box.min", region->min, PHYSD_MAX_COORDINATE) &&
           error_check_vector(error, "region.box.max", region->max, PHYSD_MAX_COORDINATE) &&
           error_check_vector(error, "region.nearest", region->point, PHYSD_MAX_COORDINATE);
}

bool soft_check_particles(const Soft *soft, PhysdParticleList particles, const char *field,
                          PhysdError *error) {
    for (uint32_t i = 0; i < particles.count; i++) {
        if (particles.indices[i] >= soft->particles.count) {
            return error_set(error, PHYSD_INVALID, field,
                             "names particle %u, and the body's run from 0 to %u", particles.indices[i],
                             soft->particles.count - 1);
        }
        if (i > 0 && particles.indices[i] <= particles.indices[i - 1]) {
            return error_set(error, PHYSD_INVALID, field, "must list particles in rising order, each once");
        }
    }
    return true;
}

bool physd_region_check(const PhysdWorld *world, PhysdBodyId id, const PhysdRegion *region,
                        PhysdError *error) {
    return soft_check_id(world, id, error) && soft_check_region(region, error) &&
           (region->kind != PHYSD_REGION_PARTICLES ||
            soft_check_particles(world_soft(world, id.index), region->particles, "region", error));
}
