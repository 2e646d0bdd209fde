// Seeded random edits and steps. Worlds that take the same edits must keep the same hash, whatever their
// instruction set, and whether or not they were copied, or exported and imported, on the way.
#include "tests/physics/joints/rig.h"
#include "tests/physics/random.h"

TestSuite(joint_random, .timeout = 60);

#define MAX_THINGS 256

static bool one_in(Random *random, uint32_t count) {
    return random_below(random, count) == 0;
}

static float random_size(Random *random, double low, double high) {
    return (float)random_between(random, low, high);
}

static PhysdBodyId random_body(const PhysdWorld *world, Random *random) {
    return physd_body_from(world, 1 + random_below(random, 14));
}

static PhysdJointAxis random_axis(Random *random) {
    PhysdJointAxis axis = {.limited = one_in(random, 3)};
    axis.lower = random_between(random, -1.0, 0.0);
    axis.upper = random_between(random, 0.0, 3.0);
    if (one_in(random, 3)) {
        axis.stiffness = random_size(random, 0.0, 500.0);
        axis.damping = random_size(random, 0.0, 5.0);
    }
    if (one_in(random, 3)) {
        axis.motor =
            (PhysdMotor){one_in(random, 2) ? PHYSD_MOTOR_SPEED : PHYSD_MOTOR_TARGET, 9.0f, 1.0, 50.0f};
    }
    return axis;
}

// It may well be one that is refused.
static PhysdJointDef random_joint(const PhysdWorld *world, Random *random) {
    PhysdJointDef def = physd_joint_default(random_below(random, PHYSD_JOINT_TYPE_COUNT));
    def.a = random_body(world, random);
    def.b = one_in(random, 4) ? THE_WORLD : random_body(world, random);
    Point anchor = random_point(random, 0.0, 4.0);
    physd_joint_place(world, &def, anchor, random_rotation(random));
    def.length = random_size(random, 0.1, 2.0);
    def.ratio = random_size(random, -3.0, 3.0);
    def.collide = one_in(random, 3);
    def.break_force = one_in(random, 3) ? random_size(random, 0.0, 300.0) : PHYSD_UNSET;
    const PhysdJointKind *kind = physd_joint_kind(def.type);
    for (uint32_t axis = 0; kind->has_settings && axis < kind->axis_count; axis++) {
        def.axes[axis] = one_in(random, 2) ? random_axis(random) : (PhysdJointAxis){0};
    }
    return def;
}

static void set_random_movers(PhysdWorld *world, PhysdBodyId body, Random *random) {
    PhysdMover movers[2];
    for (int i = 0; i < 2; i++) {
        movers[i] = physd_mover_default(random_below(random, PHYSD_MOVER_TYPE_COUNT));
        movers[i].position = random_point(random, -3.0, 3.0);
        movers[i].vector = vec3_from(movers[i].position);
        movers[i].rotation = random_rotation(random);
        movers[i].local = one_in(random, 2);
        movers[i].axes[1] = one_in(random, 2);
        movers[i].max_force = 40.0f;
    }
    cr_assert(physd_body_set_movers(world, body, movers, random_below(random, 3), NULL));
}

static void edit_random_body(PhysdWorld *world, PhysdBodyId body, Random *random) {
    PhysdBodyDef def = physd_body_get(world, body);
    PhysdCollider collider = def.colliders[0];
    char name[32];
    def.colliders = &collider;
    switch (random_below(random, 9)) {
    case 0:
        remove_body(world, body);
        return;
    case 1:
        def.type = one_in(random, 2) ? PHYSD_DYNAMIC : random_below(random, 4);
        def.velocity = def.angular_velocity = vec3_splat(def.type == PHYSD_KINEMATIC ? 0.1f : 0.0f);
        def.sleeping = false;
        break;
    case 2:
        def.enabled = !one_in(random, 3);
        break;
    case 3:
        def.position = random_point(random, 0.0, 4.0);
        def.rotation = random_rotation(random);
        break;
    case 4:
        collider.position.x = random_size(random, -0.5, 0.5);
        break;
    case 5:
        def.sleeping = def.type == PHYSD_DYNAMIC;
        break;
    case 6:
        (void)snprintf(name, sizeof name, "renamed%u", random_below(random, 1000));
        def.name = name;
        break;
    case 7:
        def.lock_rotation[random_below(random, 3)] ^= true;
        break;
    default:
        set_random_movers(world, body, random);
        return;
    }
    physd_body_set(world, body, &def, NULL);
}

static void edit_at_random(PhysdWorld *world, Random random) {
    PhysdBodyId body = random_body(world, &random);
    PhysdJointId joint = physd_joint_from(world, random_below(&random, 12));
    PhysdJointDef other = random_joint(world, &random);
    uint32_t choice = random_below(&random, 12);
    if (choice < 2 && physd_world_counts(world).bodies < 14) {
        Point at = random_point(&random, 0.0, 4.0);
        add_prop(world, prop_box(at.x, at.y, at.z, vec3(0.3f, 0.5f, random_size(&random, 0.3, 1.5))));
    } else if (choice < 4 && physd_world_joint_counts(world).joints < 12) {
        physd_joints_add(world, &other, 1, NULL, NULL);
    } else if (choice == 4) {
        physd_joint_remove(world, joint, NULL);
    } else if (choice == 5) {
        physd_joint_set(world, joint, &other, NULL);
    } else if (choice == 6 && joint.generation != 0) {
        SET_JOINT(world, joint, def.broken = !def.broken);
    } else if (choice < 9 && body.generation != 0) {
        edit_random_body(world, body, &random);
    } else {
        run_ticks(world, one_in(&random, 10) ? 45 : 3);
    }
}

// From definitions alone, as a saved scene is loaded.
static PhysdWorld *rebuild(const PhysdWorld *world, PhysdIsa isa) {
    PhysdWorld *rebuilt = world_on(isa, physd_world_settings(world));
    PhysdBodyId ids[MAX_THINGS];
    for (PhysdBodyId id = physd_body_from(world, 0); id.generation != 0;
         id = physd_body_from(world, id.index + 1)) {
        PhysdBodyDef def = physd_body_get(world, id);
        PhysdMover movers[PHYSD_MAX_MOVERS];
        ids[id.index] = add_body(rebuilt, &def);
        cr_assert(physd_body_set_movers(rebuilt, ids[id.index], movers, physd_body_movers(world, id, movers),
                                        NULL));
    }
    for (PhysdJointId id = physd_joint_from(world, 0); id.generation != 0;
         id = physd_joint_from(world, id.index + 1)) {
        PhysdJointDef def = physd_joint_get(world, id);
        def.a = ids[def.a.index];
        def.b = def.b.generation != 0 ? ids[def.b.index] : THE_WORLD;
        rig_add(rebuilt, def);
    }
    return rebuilt;
}

static PhysdWorld *export_and_import(const PhysdWorld *world, PhysdIsa isa, Random *random) {
    PhysdWorld *rebuilt = rebuild(world, isa);
    size_t size = 0;
    uint8_t *bytes = physd_world_export_exact(world, &size);
    PhysdError error;
    PhysdWorld *imported = physd_world_import_exact(rebuilt, bytes, size, &error);
    must(imported != NULL, &error);
    // Damaged bytes are refused, or give a world that can be stepped.
    uint32_t place = random_below(random, (uint32_t)size);
    bytes[place] ^= (uint8_t)(1u << random_below(random, 8));
    PhysdWorld *damaged = physd_world_import_exact(rebuilt, bytes, size, NULL);
    if (damaged != NULL) {
        run_ticks(damaged, 2);
    }
    physd_world_destroy(damaged);
    physd_world_destroy(rebuilt);
    free(bytes);
    return imported;
}

Test(joint_random, edits_give_the_same_bits_however_a_world_came_about) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        Random random = {seed};
        PhysdWorld *world = world_plain();
        add_prop(world, prop_floor());
        PhysdWorld *twin = physd_world_copy(world);
        for (int edit = 0; edit < 400; edit++) {
            Random same = {random_bits(&random)};
            edit_at_random(world, same);
            edit_at_random(twin, same);
            cr_assert_eq(physd_world_hash(world), physd_world_hash(twin), "seed %d, edit %d", (int)seed,
                         edit);
            if (one_in(&random, 10)) {
                PhysdIsa isa = random_below(&random, physd_isa_best() + 1);
                PhysdWorld *next =
                    one_in(&random, 3) ? physd_world_copy(world) : export_and_import(twin, isa, &random);
                physd_world_destroy(twin);
                twin = next;
            }
        }
        physd_world_destroy(world);
        physd_world_destroy(twin);
    }
}

static PhysdBodyId add_tangle(PhysdWorld *world, uint64_t seed, double x) {
    Random random = {seed};
    PhysdBodyId before = THE_WORLD;
    for (int i = 0; i < 2 * PHYSD_JOINT_GEAR; i++) {
        PhysdBodyId link = rig_cube(world, (Point){x + 1.2 * i, 0.0, 0.0}, 1.0);
        PhysdJointDef def = rig_joint(world, i / 2, link, before, (Point){x + 1.2 * i - 0.6, 0.0, 0.0},
                                      random_direction(&random));
        def.length = 0.2f;
        def.axes[0] = physd_joint_kind(def.type)->has_settings ? random_axis(&random) : def.axes[0];
        rig_add(world, def);
        before = link;
    }
    return before;
}

Test(joint_random, an_assembly_moves_the_same_alone_as_among_others) {
    PhysdWorld *alone = rig_world(GRAVITY);
    PhysdWorld *crowded = rig_world(GRAVITY);
    for (int i = 1; i < 20; i++) {
        add_tangle(crowded, 100 + i, 1000.0 * i);
    }
    PhysdBodyId ends[2] = {add_tangle(alone, 1, 0.0), add_tangle(crowded, 1, 0.0)};
    run_ticks(alone, 90);
    run_ticks(crowded, 90);
    cr_expect(point_equal(position_of(alone, ends[0]), position_of(crowded, ends[1])));
    cr_expect(position_of(alone, ends[0]).y < -1.0);
}
