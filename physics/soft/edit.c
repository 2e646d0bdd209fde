// Adding, changing and removing soft bodies.
#include "physics/body/edit.h"

#include "physics/base/error.h"
#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/joints/joints.h"
#include "physics/soft/clusters.h"
#include "physics/soft/fit.h"
#include "physics/soft/form.h"
#include "physics/world/trees.h"

#include <string.h>

// In kg: within these, every particle's mass and its products stay well inside a float.
#define MIN_SOFT_MASS 1e-9
#define MAX_SOFT_MASS 1e12

// A tick's lanes take about this many times the room of the elements themselves.
#define WORKING_BYTES_RATIO 4

static bool check_mass(const Soft *soft, const PhysdBodyDef *def, PhysdError *error) {
    double mass =
        def->mass > 0.0f ? def->mass : (double)physd_collider_material(def->colliders).density * soft->share;
    return (mass >= MIN_SOFT_MASS && mass <= MAX_SOFT_MASS) ||
           error_set(error, PHYSD_INVALID, "mass",
                     "of a soft body must be from %g to %g kg, and this one weighs %g", MIN_SOFT_MASS,
                     MAX_SOFT_MASS, mass);
}

static bool generate(PhysdWorld *world, Soft *soft, const PhysdCollider *collider, PhysdError *error) {
    if (!soft_generate(world, soft, collider, error)) {
        return false;
    }
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        SoftParticle *particle = &soft->particles.items[i];
        particle->position = particle->settled = particle->rest;
    }
    for (uint32_t i = 0; i < soft->cells.count; i++) {
        soft->cells.items[i].rotation = QUAT_IDENTITY;
    }
    return true;
}

// Its particles stand as they would in a body at the origin.
static bool build(PhysdWorld *world, const PhysdBodyDef *def, uint32_t index, size_t *bytes,
                  PhysdError *error) {
    Soft *soft = array_push(world, world->scratch.soft.built);
    if (world->scratch.soft.donor != NULL) {
        *soft = soft_share(world_soft(world->scratch.soft.donor, index));
        return true;
    }
    *soft = (Soft){.def = *def->soft, .seen.pose.rotation = QUAT_IDENTITY};
    soft->def.form = NULL;
    if (!compound_check(def->colliders, 1, error) ||
        !(def->soft->form != NULL ? soft_take_form(world, soft, def->soft->form, error)
                                  : generate(world, soft, def->colliders, error))) {
        return false;
    }
    soft_derive(world, soft);
    *bytes += WORKING_BYTES_RATIO * soft_memory(soft, NULL);
    return check_mass(soft, def, error) && world_check_room(world, *bytes, error);
}

void softs_discard(PhysdWorld *world) {
    softs_release(&world->scratch.soft.built.raw);
    world->scratch.soft.built.count = world->scratch.soft.installed = 0;
}

bool softs_build(PhysdWorld *world, const PhysdBodyDef *defs, uint32_t count, PhysdError *error) {
    size_t bytes = 0;
    softs_discard(world);
    for (uint32_t i = 0; i < count; i++) {
        if (defs[i].soft != NULL && !build(world, &defs[i], i, &bytes, error)) {
            softs_discard(world);
            return error_at_item(error, i);
        }
    }
    return true;
}

static Soft take_built(PhysdWorld *world) {
    Soft *built = &world->scratch.soft.built.items[world->scratch.soft.installed++];
    Soft taken = *built;
    *built = (Soft){0};
    return taken;
}

static Soft *adopt(PhysdWorld *world, uint32_t body, const Soft *soft) {
    Soft *adopted = array_push(world, world->state.softs);
    *adopted = *soft;
    adopted->body = body;
    adopted->hash = adopted->bytes = 0;
    world_body(world, body)->soft = world->state.softs.count;
    return adopted;
}

void soft_install(PhysdWorld *world, uint32_t body, bool asleep) {
    Soft soft = take_built(world);
    adopt(world, body, &soft);
    soft_follow(world, body, asleep);
}

static void carry_along(Soft *soft, const Kinematics *now) {
    bool turned = !quat_equal(now->pose.rotation, soft->seen.pose.rotation);
    Quat turn = quat_normalize(quat_mul(now->pose.rotation, quat_conjugate(soft->seen.pose.rotation)));
    Vec3 center = quat_rotate(now->pose.rotation, soft->rest_center);
    Vec3 velocity = vec3_sub(now->velocity, soft->seen.velocity);
    Vec3 spin = vec3_sub(now->angular_velocity, soft->seen.angular_velocity);
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        SoftParticle *particle = &soft->particles.items[i];
        Vec3 before = particle->position;
        particle->position = turned ? quat_rotate(turn, before) : before;
        Vec3 swing = vec3_add(vec3_cross(spin, vec3_sub(particle->position, center)),
                              vec3_cross(soft->seen.angular_velocity, vec3_sub(particle->position, before)));
        particle->velocity = vec3_add(particle->velocity, vec3_add(velocity, swing));
    }
    for (uint32_t i = 0; i < soft->cells.count && turned; i++) {
        soft->cells.items[i].rotation = quat_normalize(quat_mul(turn, soft->cells.items[i].rotation));
    }
}

void soft_follow(PhysdWorld *world, uint32_t body, bool asleep) {
    Soft *soft = world_soft(world, body);
    if (soft == NULL) {
        return;
    }
    Motion *motion = world_body_motion(world, body);
    float pinned = world_body(world, body)->pinned_mass;
    soft_own_moving(world, soft);
    carry_along(soft, &motion->now);
    if (!world_body(world, body)->enabled) {
        holds_wake_targets(world, soft);
    }
    if (asleep) {
        motion->now.velocity = motion->now.angular_velocity = vec3_splat(0.0f);
        soft_halt(soft);
    }
    soft->facts.density = pinned > 0.0f
                              ? pinned / soft->share
                              : physd_collider_material(world_body_compound(world, body)->colliders).density;
    soft->mass = soft->facts.density * soft->share;
    soft_fit_motion(world, soft);
    soft_account(world, soft);
}

// Makes the pose and the velocities of a suspended body those that best fit its particles.
static void fit_frame(PhysdWorld *world, Soft *soft) {
    Kinematics *now = &world_body_motion(world, soft->body)->now;
    Particle *particles = array_resize(world, world->scratch.soft.spare_particles, soft->particles.count + 1);
    particles_load(soft, particles);
    Bulk bulk = bulk_of(particles, soft->particles.count);
    Quat rotation = bulk_rotation(soft, particles, bulk.center, now->pose.rotation);
    Vec3 shift = vec3_sub(bulk.center, quat_rotate(rotation, soft->rest_center));
    *now = (Kinematics){{point_offset(now->pose.position, shift), rotation}, bulk.velocity, bulk.spin};
    Point drift = {0};
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        const SoftParticle *particle = &soft->particles.items[i];
        drift = point_add_scaled(drift, point_from(vec3_sub(particle->settled, particle->rest)),
                                 particle->share / soft->share);
    }
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        SoftParticle *particle = &soft->particles.items[i];
        particle->position = vec3_sub(particle->position, shift);
        particle->settled = vec3_sub(particle->settled, vec3_from(drift));
    }
}

void soft_commit(PhysdWorld *world, uint32_t body) {
    Soft *soft = soft_own(world, body);
    uint32_t motion = world_body(world, body)->motion;
    trees_update(world);
    motion_wake(world, motion);
    body_suspend(world, body);
    soft_derive(world, soft);
    if (soft->facts.torn && world_body(world, body)->pinned_mass > 0.0f) {
        world_own_definitions(world);
        world_body(world, body)->pinned_mass = soft->mass;
    }
    fit_frame(world, soft);
    soft_fit_motion(world, soft);
    clusters_claim(world, body);
    joints_follow_body(world, body, false);
    body_resume(world, body, false);
    soft_account(world, soft);
    if (body_has_leaf(world, body)) {
        motion_refit(world, motion);
    }
}

uint32_t soft_split_off(PhysdWorld *world, uint32_t body, Soft *piece, const char *name, PhysdError *error) {
    PhysdBodyDef def = physd_body_get(world, world_body_id(world, body));
    PhysdBodyId id = {0};
    def.name = name;
    def.soft = NULL;
    def.sleeping = false;
    if (!bodies_add(world, &def, 1, &id, error)) {
        soft_release(piece);
        return NONE;
    }
    adopt(world, id.index, piece)->facts.torn = 1;
    *piece = (Soft){0};
    soft_commit(world, id.index);
    for (uint32_t entry = world_body(world, body)->first_ignored; entry != NONE;
         entry = world->state.ignored.items[entry].next) {
        ignored_add(world, id.index, world->state.ignored.items[entry].other);
    }
    return id.index;
}

static uint64_t mesh_hash(const PhysdSoftDef *def, const PhysdCollider *collider) {
    bool meshed = def->shape == PHYSD_SOFT_MESH && collider->shape.kind == PHYSD_MESH;
    return meshed ? geometry_hash(collider->shape.geometry) : 0;
}

bool soft_prepare_change(PhysdWorld *world, uint32_t body, const PhysdBodyDef *def, PhysdError *error) {
    const Soft *soft = world_soft(world, body);
    softs_discard(world);
    if (!compound_check(def->colliders, 1, error)) {
        return false;
    }
    bool same = def->soft->form == NULL &&
                memcmp(&soft->def, def->soft, offsetof(PhysdSoftDef, collide_with)) == 0 &&
                mesh_hash(&soft->def, world_body_compound(world, body)->colliders) ==
                    mesh_hash(def->soft, def->colliders);
    return same ? check_mass(soft, def, error) : softs_build(world, def, 1, error);
}

// Lists in the scratch the new particles that stand where these old ones were built: at least one.
static void select_alike(PhysdWorld *world, const Soft *soft, const Soft *old, PhysdParticleList particles) {
    PhysdRegion region = soft_region_around(old, particles);
    soft_select_built(world, soft, &region);
    if (world->scratch.soft.items.count == 0) {
        region = (PhysdRegion){.kind = PHYSD_REGION_NEAREST,
                               .point = point_scale(point_add(region.min, region.max), 0.5)};
        soft_select_built(world, soft, &region);
    }
}

// A hold keeps its region if that was drawn on the body, and otherwise the place that it held.
static void holds_carry_over(PhysdWorld *world, Soft *soft, const Soft *old) {
    IndexArray *held = &world->scratch.soft.pieces;
    for (uint32_t hold = 0, tie = 0; hold < soft->holds.count; hold++) {
        for (held->count = 0; tie < old->ties.count && old->ties.items[tie].hold == hold; tie++) {
            *array_push(world, *held) = old->ties.items[tie].particle;
        }
        const PhysdRegion *region = &soft->holds.items[hold].def.region;
        world->scratch.soft.items.count = 0;
        if (!region->in_world && region->kind != PHYSD_REGION_PARTICLES) {
            soft_select_built(world, soft, region);
        }
        if (world->scratch.soft.items.count == 0) {
            select_alike(world, soft, old, (PhysdParticleList){held->items, held->count});
        }
        hold_tie(world, soft, hold, NULL);
    }
}

// The anchors stay at the same places in the unit box.
static void clusters_carry_over(PhysdWorld *world, Soft *soft, const Soft *old) {
    const IndexArray *selected = &world->scratch.soft.items;
    Vec3 scale = {soft->def.size.x / old->def.size.x, soft->def.size.y / old->def.size.y,
                  soft->def.size.z / old->def.size.z};
    for (uint32_t i = 0; i < old->clusters.count; i++) {
        const SoftCluster *cluster = &old->clusters.items[i];
        select_alike(world, soft, old, cluster_particles(old, cluster));
        cluster_add(world, soft, cluster->edge, (PhysdParticleList){selected->items, selected->count},
                    vec3_mul(cluster->rest_center, scale));
    }
}

// The new particles take the old ones' place, their holds and their joints.
static void rebuild(PhysdWorld *world, uint32_t body) {
    Soft *soft = soft_own(world, body);
    Soft *old = &world->scratch.soft.shaping.piece; // where it is released if memory runs out
    *old = *soft;
    *soft = take_built(world);
    soft->body = body;
    soft->hash = old->hash;
    soft->bytes = old->bytes;
    soft->holds.raw = old->holds.raw;
    old->holds.raw = (RawArray){0};
    soft_follow(world, body, false);
    holds_carry_over(world, soft, old);
    clusters_carry_over(world, soft, old);
    soft_release(old);
    *old = (Soft){0};
    soft_commit(world, body);
}

void soft_finish_change(PhysdWorld *world, uint32_t body, const PhysdSoftDef *def) {
    Soft *soft = world_soft(world, body);
    if (world->scratch.soft.built.count > 0) {
        rebuild(world, body);
    } else if (memcmp((const char *)&soft->def, (const char *)def, SOFT_DEF_BYTES) != 0) {
        soft->def = *def;
        soft_note_edit(world, soft);
    }
}

void soft_note_edit(PhysdWorld *world, Soft *soft) {
    motion_wake(world, world_body(world, soft->body)->motion);
    soft_hash_shape(soft);
    soft_account(world, soft);
}

void softs_forget(PhysdWorld *world, uint32_t body) {
    State *state = &world->state;
    Soft *soft = world_soft(world, body);
    if (soft == NULL) {
        holds_forget(world, body);
        return;
    }
    holds_wake_targets(world, soft);
    state->resting_hash -= soft->hash;
    state->soft_bytes -= soft->bytes;
    soft_release(soft);
    *soft = state->softs.items[--state->softs.count];
    world_body(world, soft->body)->soft = world_body(world, body)->soft;
    world_body(world, body)->soft = 0;
}

static bool repair(PhysdWorld *world, const void *arguments, PhysdError *error) {
    PhysdBodyId id = *(const PhysdBodyId *)arguments;
    if (!soft_check_id(world, id, error)) {
        return false;
    }
    Soft *soft = soft_own(world, id.index);
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        SoftParticle *particle = &soft->particles.items[i];
        particle->position = particle->settled = particle->rest;
        particle->velocity = particle->settling = vec3_splat(0.0f);
    }
    for (uint32_t i = 0; i < soft->cells.count; i++) {
        soft->cells.items[i].rotation = QUAT_IDENTITY;
        soft->cells.items[i].plastic = (Symmetric){0};
    }
    for (uint32_t i = 0; i < soft->edges.count; i++) {
        soft->edges.items[i].plastic = soft->edges.items[i].load = 0.0f;
    }
    for (uint32_t i = 0; i < soft->folds.count; i++) {
        soft->folds.items[i].plastic = 0.0f;
    }
    soft->facts.settle_ticks = 0;
    soft->seen = (Kinematics){.pose.rotation = QUAT_IDENTITY};
    carry_along(soft, &world_body_motion(world, id.index)->now);
    soft_commit(world, id.index);
    return true;
}

bool physd_soft_repair(PhysdWorld *world, PhysdBodyId id, PhysdError *error) {
    return world_change(world, repair, &id, error);
}
