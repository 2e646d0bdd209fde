// The liquid part of a body: setting it, finding it, and waking what it holds when it changes.
#include "physics/liquid/liquids.h"

#include "physd/geometry.h"
#include "physics/base/error.h"
#include "physics/body/edit.h"
#include "physics/body/sleep.h"
#include "physics/liquid/immersion.h"
#include "physics/world/hash.h"

#define MIN_LIQUID_DENSITY 1e-3 // kg/m^3

// A body is afloat if it displaces its own mass to within this share.
#define BALANCE_TOLERANCE 0.02f

// Up to this many liquids are looked at one by one, which is quicker than searching the trees.
#define FEW_LIQUIDS 4

_Static_assert(sizeof(PhysdLiquid) == 24, "hashed records have no padding");

PhysdLiquid physd_liquid_preset(PhysdLiquidPreset preset) {
    return preset == PHYSD_LAVA ? (PhysdLiquid){.preset = preset, .density = 3100.0f, .drag = 12.0f}
                                : (PhysdLiquid){.preset = preset, .density = 1000.0f, .drag = 2.0f};
}

static bool body_can_hold(const PhysdWorld *world, uint32_t body, const PhysdBodyDef *def,
                          PhysdError *error) {
    (void)world, (void)body;
    if (def->type == PHYSD_DYNAMIC) {
        return error_set(error, PHYSD_INVALID, "type",
                         "cannot be \"dynamic\" for a body that holds a liquid; \"kinematic\" lets it move");
    }
    uint32_t triggers = 0;
    for (uint32_t i = 0; i < def->collider_count; i++) {
        const PhysdCollider *collider = &def->colliders[i];
        bool surface = collider->shape.kind >= PHYSD_MESH && collider->shape.geometry != NULL &&
                       physd_geometry_is_surface(collider->shape.geometry);
        if (collider->trigger && surface) {
            return error_set(error, PHYSD_INVALID, "shape",
                             "a heightfield or an exact mesh has no inside to fill with liquid; use a solid "
                             "shape, or fit \"hull\" or \"decompose\"");
        }
        triggers += collider->trigger;
    }
    return triggers > 0 ||
           error_set(error, PHYSD_INVALID, def->collider_count > 0 ? "trigger" : "shape",
                     "a liquid fills its body's trigger colliders, and this body would have none; give it "
                     "one, or first set `liquid` to null");
}

static uint64_t liquid_hash(const void *record) {
    return hash_bytes(record, sizeof(PhysdLiquid), 0);
}

static void wake_bathers(PhysdWorld *world, uint32_t body, bool displaced) {
    (void)displaced;
    motions_wake_near(world, world_body_bounds(world, body));
}

static const ArrayPlace scratch_arrays[] = {
    ARRAY_PLACE(LiquidScratch, immersion.pile.corners),
    ARRAY_PLACE(LiquidScratch, immersion.basins),
    ARRAY_PLACE(LiquidScratch, immersion.sides),
    ARRAY_PLACE(LiquidScratch, lifted),
    {0},
};

const PartClass liquid_class = {
    .size = sizeof(PhysdLiquid),
    .scratch_size = sizeof(LiquidScratch),
    .scratch_arrays = scratch_arrays,
    .hash = liquid_hash,
    .allows = body_can_hold,
    .follow = wake_bathers,
};

typedef struct SetCall {
    PhysdBodyId id;
    const PhysdLiquid *liquid;
} SetCall;

static bool liquid_check(const PhysdLiquid *liquid, PhysdError *error) {
    return error_check_range(error, "preset", liquid->preset, PHYSD_WATER, PHYSD_LAVA) &&
           error_check_range(error, "density", liquid->density, (float)MIN_LIQUID_DENSITY,
                             PHYSD_MAX_LIQUID_DENSITY) &&
           error_check_range(error, "drag", liquid->drag, 0.0, PHYSD_MAX_LIQUID_DRAG) &&
           error_check_vector(error, "current", point_from(liquid->current), PHYSD_MAX_CURRENT);
}

static bool set_liquid(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const SetCall *call = arguments;
    uint32_t body = call->id.index;
    if (!body_check_id(world, call->id, error)) {
        return false;
    }
    if (call->liquid == NULL) {
        if (body_has_part(world, body, PART_LIQUID)) {
            part_remove(world, PART_LIQUID, body);
            wake_bathers(world, body, false);
        }
        return true;
    }
    PhysdLiquid liquid = *call->liquid;
    PhysdBodyDef def = physd_body_get(world, call->id);
    if (!liquid_check(&liquid, error) || !body_can_hold(world, body, &def, error) ||
        !world_check_room(world, sizeof liquid, error)) {
        return false;
    }
    liquid.drag += 0.0f; // without the signs of zeros, which would reach the hash
    liquid.current = vec3_add(liquid.current, vec3_splat(0.0f));
    PhysdLiquid *record = part_write(world, PART_LIQUID, body);
    record = record != NULL ? record : part_add(world, PART_LIQUID, body);
    *record = liquid;
    wake_bathers(world, body, false);
    return true;
}

bool physd_liquid_set(PhysdWorld *world, PhysdBodyId id, const PhysdLiquid *liquid, PhysdError *error) {
    return world_change(world, set_liquid, &(SetCall){id, liquid}, error);
}

const PhysdLiquid *physd_liquid_get(const PhysdWorld *world, PhysdBodyId id) {
    return world_liquid(world, id.index);
}

Point world_up(const PhysdWorld *world) {
    Point gravity = point_from(world->state.settings.gravity);
    double size = point_length(gravity);
    return size > 0.0 ? point_scale(gravity, -1.0 / size) : (Point){0.0, 1.0, 0.0};
}

typedef struct Visit {
    const PhysdWorld *world;
    Bounds bounds;
    TreeVisitor *visit;
    void *context;
} Visit;

static bool visit_if_liquid(void *context, uint32_t body) {
    const Visit *visit = context;
    const PhysdWorld *world = visit->world;
    return !body_has_part(world, body, PART_LIQUID) || !world_body(world, body)->enabled ||
           !bounds_overlap(world_body_bounds(world, body), visit->bounds) ||
           visit->visit(visit->context, body);
}

void liquids_visit(const PhysdWorld *world, Bounds bounds, TreeVisitor *visit, void *context) {
    Visit filter = {world, bounds, visit, context};
    uint32_t count = parts_count(world, PART_LIQUID);
    if (count > FEW_LIQUIDS) {
        world_overlap(world, bounds, visit_if_liquid, &filter);
        return;
    }
    uint32_t place = 0;
    while (place < count && visit_if_liquid(&filter, parts_body(world, PART_LIQUID, place))) {
        place++;
    }
}

Vec3 liquid_velocity(const PhysdWorld *world, uint32_t body, Point point) {
    const Motion *motion = world_body_motion(world, body);
    Vec3 current = world_liquid(world, body)->current;
    if (motion == NULL) {
        return current;
    }
    Vec3 arm = vec3_from(point_sub(point, world_body_center(world, body)));
    return vec3_add(current, vec3_add(motion->now.velocity, vec3_cross(motion->now.angular_velocity, arm)));
}

void liquids_stir(PhysdWorld *world) {
    if (parts_count(world, PART_LIQUID) == 0) {
        return;
    }
    const IndexArray *awake = parts_awake(world, PART_LIQUID);
    for (uint32_t i = 0; i < awake->count; i++) {
        const Kinematics *now = &world_body_motion(world, awake->items[i])->now;
        if (!vec3_is_zero(now->velocity) || !vec3_is_zero(now->angular_velocity)) {
            wake_bathers(world, awake->items[i], true);
        }
    }
}

bool body_is_afloat(const PhysdWorld *world, uint32_t body) {
    PhysdImmersion immersion = physd_body_immersion(world, world_body_id(world, body));
    return fabsf(immersion.displaced * world_body_motion(world, body)->inverse_mass - 1.0f) <
           BALANCE_TOLERANCE;
}
