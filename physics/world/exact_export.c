// Writing a world's exact state. Records are copied first, because the codec takes them as writable.
#include "physics/body/sleep.h"
#include "physics/joints/exact.h"
#include "physics/soft/softs.h"
#include "physics/world/exact.h"
#include "physics/world/parts.h"

#include <stdlib.h>
#include <string.h>

static void write_slots(Codec *codec, const State *state) {
    codec_count(codec, state->bodies.count);
    for (uint32_t i = 0; i < state->bodies.count; i++) {
        codec_number(codec, state->bodies.items[i].generation);
    }
    codec_count(codec, state->spare_bodies.count);
    for (uint32_t i = 0; i < state->spare_bodies.count; i++) {
        codec_number(codec, state->spare_bodies.items[i]);
    }
}

// By motion: the first body of its sleeping island, or NONE. NULL when memory runs out.
static uint32_t *name_islands(const PhysdWorld *world) {
    const State *state = &world->state;
    size_t size = (state->motions.count + 1) * sizeof(uint32_t);
    uint32_t *islands = malloc(size);
    if (islands == NULL) {
        return NULL;
    }
    memset(islands, 0xff, size);
    for (uint32_t body = 0; body < state->bodies.count; body++) {
        uint32_t motion = world_body(world, body)->motion;
        while (motion != NONE && motion_is_asleep(world_motion(world, motion)) && islands[motion] == NONE) {
            islands[motion] = body;
            motion = world_motion(world, motion)->next_asleep;
        }
    }
    return islands;
}

static void write_motions(Codec *codec, const PhysdWorld *world, uint32_t *islands) {
    const State *state = &world->state;
    for (uint32_t body = 0; body < state->bodies.count; body++) {
        uint32_t index = world_body(world, body)->motion;
        if (index != NONE) {
            Motion motion = *world_motion(world, index);
            bool searching = state->vicinities.items[index].searching;
            exact_motion(codec, &motion, &islands[index], &searching);
        }
    }
    codec_count(codec, state->pushes.count);
    for (uint32_t i = 0; i < state->pushes.count; i++) {
        Push push = state->pushes.items[i];
        exact_push(codec, &push);
    }
    codec_count(codec, state->targets.count);
    for (uint32_t i = 0; i < state->targets.count; i++) {
        Target target = state->targets.items[i];
        exact_target(codec, &target, &world_motion(world, target.motion)->body);
    }
}

static void write_pair(Codec *codec, const PhysdWorld *world, Pair pair) {
    codec_number(codec, pair.bodies);
    exact_pair(codec, &pair);
    uint32_t count = 0;
    for (uint32_t index = pair.first_contact; index != NONE; index = world_contact(world, index)->next) {
        count++;
    }
    codec_count(codec, count);
    for (uint32_t index = pair.first_contact; index != NONE; index = world_contact(world, index)->next) {
        Contact contact = *world_contact(world, index);
        exact_contact(codec, &contact);
    }
}

static void write_world(Codec *codec, const PhysdWorld *world, ExactHeader header, uint32_t *islands) {
    const State *state = &world->state;
    exact_header(codec, &header);
    write_slots(codec, state);
    softs_export(codec, world);
    joints_export(codec, world);
    write_motions(codec, world, islands);
    parts_export(codec, world);
    codec_count(codec, state->pairs.count - state->spare_pairs.count);
    for (uint32_t i = 0; i < state->pairs.count; i++) {
        if (world_pair(world, i)->bodies[0] != NONE) {
            write_pair(codec, world, *world_pair(world, i));
        }
    }
}

uint8_t *physd_world_export_exact(const PhysdWorld *world, size_t *size) {
    uint32_t *islands = name_islands(world);
    if (islands == NULL) {
        return NULL;
    }
    ExactHeader header = {PHYSD_SOLVER_REVISION, physd_world_hash(world), world->state.tick,
                          world->state.body_names.generated};
    Codec measure = {0};
    write_world(&measure, world, header, islands);
    Codec codec = {.output = malloc(measure.used)};
    if (codec.output != NULL) {
        write_world(&codec, world, header, islands);
    }
    free(islands);
    *size = codec.used;
    return codec.output;
}
