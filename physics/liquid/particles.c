// What liquids do to soft bodies. Each particle displaces its share of the body's volume, spread over its
// height, and the forces are held for a tick.
#include "physics/body/motion.h"
#include "physics/liquid/liquids.h"
#include "physics/liquid/sample.h"
#include "physics/soft/tick.h"

// A sheet has no volume of its own. At this density, in kg/m^3, it just floats in water.
#define SHEET_DENSITY 900.0f

// A particle displaces at most this many times its mass, since more would throw it out within a tick.
#define MAX_DISPLACEMENT 20.0f

// The surface's spring is damped by this many seconds of its stiffness, for the energy of waves.
#define SURFACE_DAMPING_SECONDS 0.15f

static float soft_displacement(const Soft *soft) {
    return soft->cells.count > 0 || soft->facts.closed ? soft->share : soft->mass / SHEET_DENSITY;
}

// Tall enough that the stiffest spring at the surface still takes several ticks to swing.
static float particle_height(const PhysdWorld *world, const Soft *soft, float gravity) {
    float seconds = world_tick_seconds(world);
    float ratio = physd_liquid_preset(PHYSD_LAVA).density * soft_displacement(soft) / soft->mass;
    float own = soft->cells.count > 0 || soft->facts.closed ? soft->facts.spacing : 2.0f * soft->facts.radius;
    return float_max(own, 2.0f * float_min(ratio, MAX_DISPLACEMENT) * gravity * seconds * seconds);
}

static Vec3 soft_gravity(const PhysdWorld *world, const Motion *motion) {
    return vec3_scale(world->state.settings.gravity, motion->gravity_scale);
}

void liquids_load(const PhysdWorld *world, const SoftRun *run, Vec3 *forces) {
    const Motion *motion = world_body_motion(world, run->body);
    if (parts_count(world, PART_LIQUID) == 0) {
        return;
    }
    const Soft *soft = run_soft(world, run);
    Vec3 gravity = soft_gravity(world, motion);
    float weight = vec3_length(gravity);
    float height = particle_height(world, soft, weight);
    if (!liquids_near(world, bounds_grow(motion_bounds(motion), height))) {
        return;
    }
    float volume = soft_displacement(soft);
    float size = vec3_smallest(soft->def.size);
    float thickness = soft->def.shape == PHYSD_SOFT_CLOTH ? volume / soft->share : size; // along a flow
    const Particle *particles = run_particles(world, run);
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        LiquidColumn column =
            liquid_column(world, run->body, point_offset(run->origin, particles[i].position), height);
        if (column.share == 0.0f) {
            continue;
        }
        float ratio = float_min(column.density * volume / soft->mass, MAX_DISPLACEMENT);
        Vec3 flow = vec3_sub(column.velocity, particles[i].velocity);
        float form = 0.5f * vec3_length(flow) / thickness * float_min(column.drag, 1.0f);
        float waves = column.share < 0.999f ? SURFACE_DAMPING_SECONDS * weight / height : 0.0f;
        // Held all tick, drag must not take a particle past the speed of the liquid.
        float rate = float_min(ratio * (column.share * (column.drag + form) + waves),
                               1.0f / world_tick_seconds(world));
        Vec3 acceleration = vec3_add_scaled(vec3_scale(flow, rate), gravity, -ratio * column.share);
        forces[i] = vec3_add_scaled(forces[i], acceleration, soft_particle_mass(soft, i));
    }
}

PhysdImmersion soft_immersion(const PhysdWorld *world, uint32_t body) {
    const Soft *soft = world_soft(world, body);
    const Motion *motion = world_body_motion(world, body);
    float height = particle_height(world, soft, vec3_length(soft_gravity(world, motion)));
    PhysdImmersion summary = {0};
    if (!liquids_near(world, bounds_grow(motion_bounds(motion), height))) {
        return summary;
    }
    double submerged = 0.0, displaced = 0.0;
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        const SoftParticle *particle = &soft->particles.items[i];
        LiquidColumn column =
            liquid_column(world, body, point_offset(motion->now.pose.position, particle->position), height);
        double share = (double)column.share * particle->share / soft->share;
        submerged += share;
        displaced +=
            share * float_min(column.density * soft_displacement(soft), MAX_DISPLACEMENT * soft->mass);
        summary.liquid = column.share > 0.0f ? world_body_id(world, column.liquid) : summary.liquid;
    }
    summary.submerged = (float)double_min(submerged, 1.0);
    summary.displaced = (float)displaced;
    return summary;
}
