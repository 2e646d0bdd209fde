// Parts of every shape that dent and split, and bodies of every shape afloat in two liquids.
#include "physd/damage.h"
#include "physd/liquid.h"
#include "tests/golden/golden.h"
#include "tests/physics/soft/jellies.h"

// Box, sphere, capsule, cylinder, cone and the two wedges.
#define SHAPE_COUNT 7

static Prop prop_numbered(int number, double y) {
    PhysdShape shape = {(PhysdShapeKind)number, {0.9f, 0.5f, 0.7f}, 0.3f, 0.8f, NULL};
    Prop prop = prop_of(shape, 2.0 * number - 6.0, y, 0.0);
    prop.body.rotation = physd_quat_from_axis_angle((Point){1.0, 0.3, 0.5}, 0.4 * number);
    return prop;
}

static void build_damage(PhysdWorld *world) {
    add_prop(world, prop_floor());
    PhysdDestructible part = physd_destructible_default();
    PhysdError error;
    for (int i = 0; i < 2 * SHAPE_COUNT; i++) {
        Prop prop = prop_moving(prop_numbered(i % SHAPE_COUNT, 0.7), vec3(0.5f, -8.0f, 0.0f));
        prop.body.position.z = i < SHAPE_COUNT ? 0.0 : 3.0;
        prop.collider.material =
            physd_material_entry(physd_material_find(i < SHAPE_COUNT ? "ice" : "gold")).material;
        must(physd_destructible_set(world, add_prop(world, prop), &part, &error), &error);
    }
}

static void add_liquid(PhysdWorld *world, Prop prop, PhysdLiquid liquid) {
    PhysdError error;
    prop.collider.trigger = true;
    must(physd_liquid_set(world, add_prop(world, prop_typed(prop, PHYSD_STATIC)), &liquid, &error), &error);
}

static void build_liquids(PhysdWorld *world) {
    PhysdLiquid water = physd_liquid_preset(PHYSD_WATER);
    water.current = vec3(0.3f, 0.0f, 0.1f);
    add_liquid(world, prop_box(0.0, -2.0, 0.0, vec3(40.0f, 4.0f, 40.0f)), water);
    add_liquid(world,
               prop_of((PhysdShape){.kind = PHYSD_CYLINDER, .radius = 1.1f, .height = 2.0f}, -5.0, -1.2, 0.0),
               physd_liquid_preset(PHYSD_LAVA));
    for (int i = 0; i < SHAPE_COUNT; i++) {
        Prop prop = prop_numbered(i, 0.3);
        prop.collider.density = i == SHAPE_COUNT - 1 ? 1.0f : 1500.0f - 250.0f * (float)i;
        add_prop(world, prop);
    }
    Jelly jelly = jelly_of(PHYSD_SOFT_BOX, 0.0, 0.5, 3.0, vec3_splat(1.0f));
    jelly.soft.resolution = 3;
    add_jelly(world, jelly);
}

const GoldenScene golden_damage = {"damage", 40, build_damage, NULL};
const GoldenScene golden_liquids = {"liquids", 60, build_liquids, NULL};
