// Reading a world's exact state. The bytes may be anything, so they are trusted for numbers alone: every
// index is checked, and every list and tree is built by the code that builds it in a running world.
#include "physics/base/error.h"
#include "physics/body/edit.h"
#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/contact/filter.h"
#include "physics/contact/pairs.h"
#include "physics/joints/exact.h"
#include "physics/soft/softs.h"
#include "physics/world/exact.h"
#include "physics/world/parts.h"
#include "physics/world/trees.h"

typedef struct Import {
    const PhysdWorld *rebuilt;
    Codec *codec;
    PhysdBodyId *ids; // by the rebuilt world's index: the same body in the new one
} Import;

// Leaves every slot free, and in the order that makes bodies added now land where the exporter had them.
static bool read_slots(PhysdWorld *world, Codec *codec, uint32_t body_count) {
    State *state = &world->state;
    uint32_t slot_count = codec_count(codec, 0);
    Body *bodies = array_resize(world, state->bodies, slot_count <= PHYSD_MAX_BODIES ? slot_count : 0);
    for (uint32_t i = 0; i < state->bodies.count; i++) {
        bodies[i] = (Body){.motion = NONE,
                           .compound = NONE,
                           .first_ignored = NONE,
                           .first_joint = NONE,
                           .first_mover = NONE,
                           .enabled = true};
        codec_number(codec, bodies[i].generation);
        codec_require(codec, bodies[i].generation > 0);
    }
    uint32_t spare_count = codec_count(codec, 0);
    codec_require(codec, (uint64_t)spare_count + body_count == state->bodies.count);
    for (uint32_t i = 0; i < spare_count && !codec->failed; i++) {
        uint32_t spare = 0;
        codec_number(codec, spare);
        if (codec_require(codec, spare < state->bodies.count && bodies[spare].enabled)) {
            bodies[spare].enabled = false; // marks it as listed
            *array_push(world, state->spare_bodies) = spare;
        }
    }
    for (uint32_t i = state->bodies.count; i-- > 0;) {
        if (bodies[i].enabled) {
            bodies[i].generation--;
            *array_push(world, state->spare_bodies) = i;
        }
    }
    return !codec->failed;
}

static bool add_bodies(PhysdWorld *world, const Import *import, PhysdError *error) {
    const PhysdWorld *rebuilt = import->rebuilt;
    uint32_t count = rebuilt->state.bodies.count;
    PhysdBodyDef *defs =
        (PhysdBodyDef *)array_resize(world, world->scratch.bytes, count * sizeof(PhysdBodyDef));
    for (uint32_t i = 0; i < count; i++) {
        defs[i] = physd_body_get(rebuilt, world_body_id(rebuilt, i));
        defs[i].sleeping = false;
    }
    world->scratch.soft.donor = rebuilt;
    bool added = bodies_add(world, defs, count, import->ids, error);
    world->scratch.soft.donor = NULL;
    if (!added) {
        return false;
    }
    trees_update(world);
    softs_import(world, import->codec);
    const Ignored *ignored = rebuilt->state.ignored.items;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t entry = world_body(rebuilt, i)->first_ignored; entry != NONE;
             entry = ignored[entry].next) {
            if (i < ignored[entry].other) {
                ignored_add(world, import->ids[i].index, import->ids[ignored[entry].other].index);
            }
        }
    }
    return true;
}

static bool is_live(const PhysdWorld *world, uint32_t body) {
    return body < world->state.bodies.count && world_body(world, body)->compound != NONE;
}

static bool is_enabled(const PhysdWorld *world, uint32_t body, PhysdBodyType type) {
    return is_live(world, body) && world_body(world, body)->type == type && world_body(world, body)->enabled;
}

static void read_motion(PhysdWorld *world, Codec *codec, uint32_t body) {
    uint32_t index = world_body(world, body)->motion;
    Motion *motion = world_motion(world, index);
    Motion saved = {0};
    uint32_t island = NONE;
    bool searching = false;
    exact_motion(codec, &saved, &island, &searching);
    bool joins = island < body && is_enabled(world, island, PHYSD_DYNAMIC) &&
                 motion_is_asleep(world_body_motion(world, island));
    bool has_leaf = body_has_leaf(world, body);
    if (!codec_require(codec, saved.tier < PHYSD_TIER_COUNT &&
                                  (island == NONE || (motion->awake != NONE && (island == body || joins))) &&
                                  (!has_leaf || (bounds_contain(saved.fat, motion_bounds(motion)) &&
                                                 vec3_within(bounds_half(saved.fat), 1e12f))))) {
        return;
    }
    if (island != NONE) {
        motion_fall_asleep(world, index, world_body(world, island)->motion);
    }
    motion->fat = saved.fat;
    motion->rest_seconds = saved.rest_seconds;
    motion->last_speed = saved.last_speed;
    motion->tier = saved.tier;
    motion->tier_hold = saved.tier_hold;
    motion->simulated = saved.simulated;
    motion->solved = saved.solved;
    *motion_vicinity(world, index) = (Vicinity){.searched = saved.fat};
    if (searching) {
        pairs_request_search(world, index);
    }
    if (has_leaf) {
        tree_update(world_tree(&world->state.moving_tree), index, motion->fat);
    }
}

static void read_motions(PhysdWorld *world, Codec *codec) {
    State *state = &world->state;
    state->searching_motions.count = 0;
    for (uint32_t body = 0; body < state->bodies.count && !codec->failed; body++) {
        if (world_body(world, body)->motion != NONE) {
            read_motion(world, codec, body);
        }
    }
    for (uint32_t left = codec_count(codec, 0); left > 0 && !codec->failed; left--) {
        Push push = {0};
        exact_push(codec, &push);
        if (codec_require(codec, is_enabled(world, push.body, PHYSD_DYNAMIC) && push.ticks > 0)) {
            *array_push(world, state->pushes) = push;
        }
    }
    for (uint32_t left = codec_count(codec, 0); left > 0 && !codec->failed; left--) {
        Target target = {0};
        uint32_t body = 0;
        exact_target(codec, &target, &body);
        Motion *motion = is_enabled(world, body, PHYSD_KINEMATIC) ? world_body_motion(world, body) : NULL;
        if (motion == NULL ||
            !codec_require(codec, motion->target == NONE && motion->awake != NONE &&
                                      point_within(target.pose.position, PHYSD_MAX_COORDINATE) &&
                                      quat_accept(&target.pose.rotation))) {
            codec->failed = true;
            return;
        }
        motion->target = state->targets.count;
        target.motion = world_body(world, body)->motion;
        *array_push(world, state->targets) = target;
    }
}

// Whether the broad phase could have this pair, and would find it again.
static bool may_pair(const PhysdWorld *world, uint32_t a, uint32_t b) {
    if (!is_live(world, a) || !is_live(world, b) || a == b || !body_has_leaf(world, a) ||
        !body_has_leaf(world, b) || !bodies_need_pair(world, a, b) || pair_find(world, a, b) != NONE) {
        return false;
    }
    const Motion *of_a = world_body_motion(world, a);
    const Motion *of_b = world_body_motion(world, b);
    bool searching = (of_a != NULL && motion_vicinity(world, world_body(world, a)->motion)->searching) ||
                     (of_b != NULL && motion_vicinity(world, world_body(world, b)->motion)->searching);
    return (of_a != NULL || of_b != NULL) &&
           (searching || bounds_overlap(of_a != NULL ? of_a->fat : world_body_bounds(world, a),
                                        of_b != NULL ? of_b->fat : world_body_bounds(world, b)));
}

static void read_pair(PhysdWorld *world, Codec *codec) {
    uint32_t bodies[2] = {0};
    codec_number(codec, bodies);
    if (!codec_require(codec, may_pair(world, bodies[0], bodies[1]))) {
        return;
    }
    uint32_t index = pair_create(world, bodies[0], bodies[1]);
    codec_require(codec, world_pair(world, index)->bodies[0] == bodies[0]);
    exact_pair(codec, world_pair(world, index));
    Scratch *scratch = &world->scratch;
    scratch->fresh_contacts.count = 0;
    for (uint32_t left = codec_count(codec, 0); left > 0 && !codec->failed; left--) {
        Contact *contact = array_push(world, scratch->fresh_contacts);
        *contact = (Contact){0};
        exact_contact(codec, contact);
        codec_require(codec, bodies_can_press(world, bodies[0], bodies[1]) && contact->count >= 1 &&
                                 contact->count <= MANIFOLD_POINTS && contact->points_end < 2 &&
                                 contact->pieces[0] < world_body_compound(world, bodies[0])->piece_count &&
                                 contact->pieces[1] < world_body_compound(world, bodies[1])->piece_count);
    }
    if (!codec->failed) {
        pair_set_contacts(world, index, scratch->fresh_contacts.items, scratch->fresh_contacts.count);
    }
}

static bool read_world(PhysdWorld *world, const void *arguments, PhysdError *error) {
    Import import = *(const Import *)arguments;
    const State *rebuilt = &import.rebuilt->state;
    Codec *codec = import.codec;
    ExactHeader header = {0};
    exact_header(codec, &header);
    if (!codec->failed && header.revision != PHYSD_SOLVER_REVISION) {
        return error_set(error, PHYSD_INVALID, "exact", "is from solver revision %u, and this is revision %d",
                         header.revision, PHYSD_SOLVER_REVISION);
    }
    import.ids = array_resize(world, world->scratch.imported_ids, rebuilt->bodies.count);
    if (codec_require(codec, rebuilt->spare_bodies.count == 0) &&
        read_slots(world, codec, rebuilt->bodies.count)) {
        if (!add_bodies(world, &import, error) ||
            !joints_import(world, codec, import.rebuilt, import.ids, error)) {
            return false;
        }
        read_motions(world, codec);
        parts_import(world, codec, import.rebuilt, import.ids);
    }
    for (uint32_t left = codec_count(codec, 0); left > 0 && !codec->failed; left--) {
        read_pair(world, codec);
    }
    world->state.tick = header.tick;
    world->state.body_names.generated = header.generated_names;
    return codec_require(codec, codec->used == codec->size && physd_world_hash(world) == header.hash) ||
           error_set(error, PHYSD_INVALID, "exact",
                     "is damaged, or does not belong with these bodies and settings");
}

PhysdWorld *physd_world_import_exact(const PhysdWorld *rebuilt, const uint8_t *bytes, size_t size,
                                     PhysdError *error) {
    PhysdWorld *world = physd_world_create(&rebuilt->state.settings, &rebuilt->runtime, error);
    Codec codec = {.input = size > 0 ? bytes : (const uint8_t *)"", .size = size};
    if (world != NULL &&
        !world_change(world, read_world, &(Import){.rebuilt = rebuilt, .codec = &codec}, error)) {
        physd_world_destroy(world);
        return NULL;
    }
    return world;
}
