// Cloth and flesh on rigs that swerve among shapes, in a wind.
#include "tests/golden/golden.h"
#include "tests/physics/rig/puppets.h"

static void build_cloth(PhysdWorld *world) {
    Puppet puppet = puppet_of(PHYSD_RIG_CLOTH, vec3_splat(0.0f), shape_grid(patch_skirt, 11, 5));
    puppet_bone(&puppet, "leg", vec3(0.0f, -0.35f, 0.0f), shape_box(0.15f, 0.3f, 0.15f));
    PhysdBodyId id = puppet_add(world, puppet, (Point){0.0, 0.45, 0.0});
    PUPPET_CONTROL(world, id, controls.wind = vec3(2.0f, 0.0f, 1.0f));
    add_prop(world, prop_floor());
}

static void build_flesh(PhysdWorld *world) {
    Puppet puppet = puppet_of(PHYSD_RIG_FLESH, vec3(0.18f, 0.0f, 0.3f), shape_grid(patch_ball, 13, 7));
    puppet_bone(&puppet, "right", vec3(-0.15f, 0.0f, 0.3f), shape_box(0.3f, 0.3f, 0.3f));
    puppet_bone(&puppet, "hand", vec3(0.2f, 0.1f, 0.6f), shape_grid(patch_ball, 7, 5));
    puppet.part.bones.count = 2;
    puppet_add(world, puppet, (Point){0.0, 0.15, 0.0});
    add_prop(world, prop_floor());
}

static void swerve(PhysdWorld *world) {
    PhysdBodyId id = physd_body_from(world, 0);
    float wave = (float)physd_sin(0.2 * (double)physd_world_tick(world));
    SET_BODY(world, id,
             (def.velocity = vec3(2.0f * wave, 0.0f, 1.0f), def.angular_velocity = vec3(0.0f, wave, 0.0f)));
    puppet_pose(world, id, physd_rig_get(world, id)->bone_count - 1,
                vec3(0.25f * wave, -0.1f, 0.3f + 0.25f * wave));
}

const GoldenScene golden_cloth = {"rig_cloth", 60, build_cloth, swerve};
const GoldenScene golden_flesh = {"rig_flesh", 60, build_flesh, swerve};
