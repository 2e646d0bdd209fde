// The narrow phase. A pair is collided only when it has to be: one that was well apart is skipped until it
// could have closed the gap, and one that has barely moved keeps its contacts (recycling, as in Box3D).
#include "physics/body/sleep.h"
#include "physics/character/characters.h"
#include "physics/contact/links.h"
#include "physics/contact/manifolds.h"
#include "physics/contact/pairs.h"
#include "physics/soft/softs.h"

// Contacts are kept until the bodies have drifted this share of their margin.
#define RECYCLE_SHARE 0.25f

// The same for a round shape that touches at a point or along a line, which moves as it rolls.
#define ROLLING_RECYCLE_SHARE 0.025f

// How far the bodies have moved against each other since their contacts were made.
typedef struct Drift {
    Vec3 shift;
    Vec3 turns[2];
    float distance; // the most that any part of an outline has
} Drift;

static void approach_measure(Approach *approach, const PhysdWorld *world, const Pair *pair) {
    Vec3 travel = {0};
    approach->turn_reach = 0.0f;
    approach->margin = INFINITY;
    for (int end = 0; end < 2; end++) {
        if (pair->motions[end] == NONE) {
            approach->motions[end] = NULL;
            approach->centers[end] = world_body(world, pair->bodies[end])->pose.position;
            continue;
        }
        const Motion *motion = world_motion(world, pair->motions[end]);
        approach->motions[end] = motion;
        approach->centers[end] = point_offset(motion->now.pose.position, motion->center);
        travel = end == 0 ? vec3_negate(motion->travel) : vec3_add(travel, motion->travel);
        approach->turn_reach += motion->turn_reach;
        approach->margin = float_min(approach->margin, motion->margin);
    }
    approach->travel = travel;
    approach->distance = vec3_length(travel);
}

static Drift drift_of(const Pair *pair, const Approach *approach) {
    Drift drift = {
        .shift = vec3_from(point_sub(point_sub(approach->centers[1], approach->centers[0]), pair->offset))};
    drift.distance = vec3_length(drift.shift);
    for (int end = 0; end < 2; end++) {
        const Motion *motion = approach->motions[end];
        if (motion != NULL) {
            Quat change = quat_mul(motion->now.pose.rotation, quat_conjugate(pair->rotations[end]));
            drift.turns[end] = vec3_scale(quat_vector(change), change.w < 0.0f ? -2.0f : 2.0f);
            drift.distance += vec3_length(drift.turns[end]) * motion->turn_radius;
        }
    }
    return drift;
}

// s = s0 + n . (shift + turn_1 x r_1 - turn_0 x r_0)
static void recycle(const PhysdWorld *world, const Pair *pair, const Drift *drift) {
    for (uint32_t index = pair->first_contact; index != NONE;) {
        Contact *contact = world_contact(world, index);
        float level =
            vec3_dot(contact->normal, vec3_sub(drift->shift, vec3_cross(drift->turns[0], contact->offset)));
        Vec3 slope = vec3_cross(contact->normal, vec3_sub(drift->turns[1], drift->turns[0]));
        for (int i = 0; i < MANIFOLD_POINTS; i++) {
            contact->separations[i] =
                contact->made_separations[i] +
                (level + (slope.x * contact->x[i] + slope.y * contact->y[i] + slope.z * contact->z[i]));
        }
        index = contact->next;
    }
}

// Fat bounds look several ticks ahead, so most pairs of fast bodies are nowhere near each other in this one.
static bool is_out_of_reach(const Approach *approach) {
    const Motion *const *motions = approach->motions;
    if (motions[0] == NULL || motions[1] == NULL) {
        return false;
    }
    Vec3 offset = vec3_from(point_sub(motions[1]->now.pose.position, motions[0]->now.pose.position));
    Bounds second = {vec3_add(motions[1]->extent.min, offset), vec3_add(motions[1]->extent.max, offset)};
    float rounding = motions[0]->outer_radius * (float)(4.0 * BOUNDS_ROUNDING);
    return !bounds_overlap(motions[0]->extent,
                           bounds_grow(bounds_sweep(second, approach->travel),
                                       approach->margin + approach->turn_reach + rounding));
}

static bool keeps_contacts(const PhysdWorld *world, const Pair *pair, const Approach *approach) {
    float reach = approach->distance + approach->turn_reach;
    bool apart = pair->first_contact == NONE;
    if (apart && pair->meeting == 0 && is_out_of_reach(approach)) {
        return true;
    }
    if (pair->stale || (apart ? pair->gap <= approach->margin + reach : reach > 0.5f * approach->margin)) {
        return false;
    }
    Drift drift = drift_of(pair, approach);
    if (apart) {
        return pair->gap - drift.distance > approach->margin + reach;
    }
    if (!(drift.distance <= pair->tolerance)) {
        return false;
    }
    recycle(world, pair, &drift);
    return true;
}

// Seams lie between things that do not give way, and between the pieces of one body.
static void note_seams(PhysdWorld *world, const Pair *pair, const Approach *approach) {
    for (int end = 0; end < 2; end++) {
        const Motion *motion = approach->motions[end];
        const Motion *ground = approach->motions[1 - end];
        if (motion == NULL || !motion->dynamic) {
            continue;
        }
        bool several = world->scratch.piece_pairs.count > 1;
        if (several ||
            ((ground == NULL || !ground->dynamic) && edge_next(world, motion->first_edge) != NONE)) {
            *array_push(world, world->scratch.seam_bodies) = pair->bodies[end];
        }
    }
}

static bool can_roll(const PhysdWorld *world, const Pair *pair, const Contact *contact) {
    return contact->count <= 2 &&
           (is_round(&world_body_compound(world, pair->bodies[0])->pieces[contact->pieces[0]].shape) ||
            is_round(&world_body_compound(world, pair->bodies[1])->pieces[contact->pieces[1]].shape));
}

static void collide_anew(PhysdWorld *world, uint32_t index, const Approach *approach) {
    const Scratch *scratch = &world->scratch;
    Pair *pair = world_pair(world, index);
    pair->gap = contacts_make(world, pair, approach);
    pair->offset = point_sub(approach->centers[1], approach->centers[0]);
    for (int end = 0; end < 2; end++) {
        pair->rotations[end] =
            approach->motions[end] != NULL ? approach->motions[end]->now.pose.rotation : QUAT_IDENTITY;
    }
    pair->stale = false;
    world->cost.pairs_collided++;
    contacts_inherit(world, pair);
    bool touches_on = scratch->fresh_contacts.count == 1 && scratch->fresh_contacts.items[0].touching &&
                      scratch->piece_pairs.count == 1 && pair->meeting == (MEETING_CONTACT | MEETING_TOUCH);
    if (pair->meeting != 0 && !touches_on) {
        *array_push(world, world->scratch.changed_pairs) = index;
    }
    if (scratch->fresh_contacts.count == 0 && pair->first_contact == NONE) {
        return;
    }
    pair_set_contacts(world, index, scratch->fresh_contacts.items, scratch->fresh_contacts.count);
    if (scratch->fresh_contacts.count > 0) {
        bool rolls = can_roll(world, pair, &scratch->fresh_contacts.items[0]);
        bool swept = approach->distance > approach->margin; // its contacts may have been made further on
        pair->tolerance = swept ? 0.0f : approach->margin * (rolls ? ROLLING_RECYCLE_SHARE : RECYCLE_SHARE);
        note_seams(world, pair, approach);
    }
}

// In two steps, because a pair says where its bodies and contacts are.
PREFETCHER void prefetch_pairs(const PhysdWorld *world, uint32_t place) {
    const IndexArray *awake = &world->state.awake_pairs;
    if (place + 2 * PREFETCH_AHEAD >= awake->count) {
        return;
    }
    prefetch(world_pair(world, awake->items[place + 2 * PREFETCH_AHEAD]), sizeof(Pair));
    const Pair *pair = world_pair(world, awake->items[place + PREFETCH_AHEAD]);
    for (int end = 0; end < 2; end++) {
        prefetch(
            world_motion(world, pair->motions[end] != NONE ? pair->motions[end] : pair->motions[1 - end]),
            offsetof(Motion, acceleration));
    }
    if (pair->first_contact != NONE) {
        prefetch(world_contact(world, pair->first_contact), sizeof(Contact));
    }
}

static void link_contacts(PhysdWorld *world, const Pair *pair, const Approach *approach) {
    for (int end = 0; end < 2; end++) {
        const Motion *motion = approach->motions[end];
        if (motion != NULL && motion->awake == NONE && motion->dynamic) {
            motion_wake(world, pair->motions[end]);
        }
    }
    for (uint32_t index = pair->first_contact; index != NONE; index = world_contact(world, index)->next) {
        contact_link(world, index, approach->motions);
    }
}

// Waking an island adds its pairs to the end of the list, so they are reached in the same pass.
void pairs_collide(PhysdWorld *world) {
    const State *state = &world->state;
    Scratch *scratch = &world->scratch;
    scratch->contact_links.count = scratch->seam_bodies.count = scratch->sensing_pairs.count =
        scratch->changed_pairs.count = 0;
    for (uint32_t i = 0; i < state->awake_pairs.count; i++) {
        prefetch_pairs(world, i);
        uint32_t index = state->awake_pairs.items[i];
        const Pair *pair = world_pair(world, index);
        bool taken = bodies_include_character(world, pair->bodies[0], pair->bodies[1]) &&
                     character_takes_pair(world, index);
        if (pair->soft && !taken) {
            soft_pair_collide(world, index);
            continue;
        }
        if (pair->sensing) {
            *array_push(world, scratch->sensing_pairs) = index;
        }
        if (taken) {
            continue;
        }
        Approach approach;
        approach_measure(&approach, world, pair);
        if (!keeps_contacts(world, pair, &approach)) {
            collide_anew(world, index, &approach);
        }
        if (pair->first_contact != NONE) {
            link_contacts(world, pair, &approach);
        }
    }
}
