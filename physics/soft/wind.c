// The air's drag: F = rho Cd A |u| u / 2, for air that meets an area A at the velocity u.
#include "physics/body/motion.h"
#include "physics/soft/tick.h"

#define AIR_DENSITY 1.225f // kg/m^3, at sea level

// Of a cloth that sets none, while there is a wind.
#define CLOTH_DRAG 1.0f

// Held all tick, a force must not take a body past the speed of the air.
static Vec3 drag_force(const PhysdWorld *world, Vec3 air, float drag_area, float mass) {
    float rate = 0.5f * AIR_DENSITY * drag_area * vec3_length(air);
    return vec3_scale(air, float_min(rate, mass / world_tick_seconds(world)));
}

// The shadow of a sphere, and otherwise that of the box around the colliders.
static float frontal_area(const Motion *motion, const Compound *compound, Vec3 air) {
    if (compound->piece_count == 1 && compound->pieces[0].shape.kind == SHAPE_SPHERE) {
        return (float)PI * compound->pieces[0].shape.radius * compound->pieces[0].shape.radius;
    }
    Vec3 along = vec3_abs(quat_unrotate(motion->now.pose.rotation, vec3_normalize_or(air, vec3_splat(0.0f))));
    Vec3 half = bounds_half(compound->bounds);
    return 4.0f * vec3_dot(along, vec3(half.y * half.z, half.z * half.x, half.x * half.y));
}

static bool feels_drag(const PhysdWorld *world, const Motion *motion) {
    const Body *body = world_body(world, motion->body);
    return body->drag > 0.0f && body->soft == 0 && motion->inverse_mass > 0.0f;
}

void wind_blow(PhysdWorld *world) {
    for (uint32_t i = 0; world->state.drag_bodies > 0 && i < world->state.awake_motions.count; i++) {
        Motion *motion = world_awake_motion(world, i);
        if (feels_drag(world, motion)) {
            Vec3 air = vec3_sub(world->state.settings.wind, motion->now.velocity);
            float area = frontal_area(motion, world_body_compound(world, motion->body), air);
            float drag = world_body(world, motion->body)->drag;
            motion->force =
                vec3_add(motion->force, drag_force(world, air, drag * area, 1.0f / motion->inverse_mass));
        }
    }
}

void wind_calm(PhysdWorld *world) {
    for (uint32_t i = 0; world->state.drag_bodies > 0 && i < world->state.awake_motions.count; i++) {
        Motion *motion = world_awake_motion(world, i);
        motion->force = feels_drag(world, motion) ? vec3_splat(0.0f) : motion->force;
    }
}

// A sheet is pressed along its normal by the air that crosses it. A closed body is dragged by its windward
// faces.
void wind_load(PhysdWorld *world, const SoftRun *run, Vec3 *forces) {
    const Soft *soft = run_soft(world, run);
    const Particle *particles = run_particles(world, run);
    Vec3 wind = world->state.settings.wind;
    float drag = world_body(world, run->body)->drag;
    drag = drag == 0.0f && soft->def.shape == PHYSD_SOFT_CLOTH && !vec3_is_zero(wind) ? CLOTH_DRAG : drag;
    for (uint32_t i = 0; i < soft->faces.count && drag > 0.0f; i++) {
        const uint32_t *at = soft->faces.items[i].corners;
        const Particle *a = &particles[at[0]], *b = &particles[at[1]], *c = &particles[at[2]];
        Vec3 across = vec3_cross(vec3_sub(b->position, a->position), vec3_sub(c->position, a->position));
        Vec3 normal = vec3_normalize_or(across, vec3_splat(0.0f));
        Vec3 air =
            vec3_add_scaled(wind, vec3_add(vec3_add(a->velocity, b->velocity), c->velocity), -1.0f / 3.0f);
        float facing = -vec3_dot(vec3_normalize_or(air, normal), normal);
        float shadow =
            0.5f * vec3_length(across) * (soft->facts.closed ? float_max(facing, 0.0f) : fabsf(facing));
        // A particle has about six faces, and each of those three particles.
        float mass = (a->mass + b->mass + c->mass) / 6.0f;
        Vec3 force = drag_force(world, air, drag * shadow, soft->cells.count > 0 ? 4.0f * mass : mass);
        force = soft->facts.closed ? force : vec3_scale(normal, vec3_dot(force, normal));
        for (int corner = 0; corner < 3; corner++) {
            forces[at[corner]] = vec3_add_scaled(forces[at[corner]], force, 1.0f / 3.0f);
        }
    }
}
