// Prints a hash for each scene that covers every tick, event and a ray, once all the instruction sets of this
// machine have agreed on it.
#include "physd/observe.h"
#include "physd/query.h"
#include "physics/world/hash.h"
#include "tests/golden/golden.h"

#include <inttypes.h>
#include <string.h>

static const GoldenScene *const SCENES[] = {
    &golden_cubes, &golden_stacks, &golden_shapes,   &golden_edits,        &golden_joints, &golden_chains,
    &golden_soft,  &golden_stiff,  &golden_vehicles, &golden_characters,   &golden_damage, &golden_liquids,
    &golden_robot, &golden_cloth,  &golden_flesh,    &golden_spring_bones, &golden_hair,   &golden_ragdolls,
};

static void fold_event(void *context, const PhysdEvent *event) {
    uint64_t *trace = context;
    float numbers[] = {(float)event->type, event->speed, event->impulse, event->force, event->torque};
    *trace = hash_bytes(event->a, strlen(event->a), hash_bytes(numbers, sizeof numbers, *trace));
}

static uint64_t trace_scene(const GoldenScene *scene, PhysdIsa isa) {
    uint64_t trace = 0;
    PhysdWorld *world = world_on(isa, physd_settings_default());
    physd_world_listen(world, fold_event, &trace);
    scene->build(world);
    for (int tick = 0; tick < scene->ticks; tick++) {
        if (scene->before_tick != NULL) {
            scene->before_tick(world);
        }
        run_ticks(world, 1);
        PhysdHit hit = {0};
        physd_raycast(world, &(PhysdRay){{0.02 * tick - 2, 30, 0.3}, {0.01, -1, 0.02}, 100}, NULL, &hit, 1);
        trace = hash_bytes(&hit.distance, sizeof hit.distance, trace ^ physd_world_hash(world));
    }
    physd_world_destroy(world);
    return trace;
}

int main(void) {
    int status = EXIT_SUCCESS;
    printf("revision %d\n", PHYSD_SOLVER_REVISION);
    for (size_t i = 0; i < sizeof SCENES / sizeof SCENES[0]; i++) {
        uint64_t baseline = trace_scene(SCENES[i], PHYSD_ISA_BASELINE);
        printf("%s %016" PRIx64 "\n", SCENES[i]->name, baseline);
        for (PhysdIsa isa = PHYSD_ISA_BASELINE + 1; isa < PHYSD_ISA_COUNT; isa++) {
            if (physd_isa_available(isa) && trace_scene(SCENES[i], isa) != baseline) {
                printf("%s differs with %s\n", SCENES[i]->name, physd_isa_name(isa));
                status = EXIT_FAILURE;
            }
        }
    }
    return status;
}
