// Pairs with a soft end: finding their contacts, and summing those up as the rest of the world expects.
#include "physics/body/sleep.h"
#include "physics/contact/filter.h"
#include "physics/contact/pairs.h"
#include "physics/soft/tick.h"

// A body looks for its own skin no further ahead than this many spacings.
#define SELF_REACH 1.0f

// Likewise for a shred, which has no more than this many particles, and another piece of the same body. A
// body may burst into hundreds, and each would otherwise look for all the rest.
#define SHRED_REACH 0.25f
#define SHRED_PARTICLES 12

static Vec3 travel_of(const Motion *motion) {
    return motion != NULL ? motion->travel : vec3_splat(0.0f);
}

// What has been found since `first` becomes a meeting. Those with what cannot give way are solved last.
static bool meeting_add(PhysdWorld *world, uint32_t body, uint32_t other, uint32_t pair, uint32_t first) {
    SoftScratch *scratch = &world->scratch.soft;
    if (scratch->contacts.count == first) {
        return false;
    }
    Vec3 travel =
        vec3_sub(travel_of(world_body_motion(world, other)), travel_of(world_body_motion(world, body)));
    float closing = 0.0f;
    for (uint32_t i = first; i < scratch->contacts.count; i++) {
        const SoftContact *contact = &scratch->contacts.items[i];
        float approach = vec3_dot(travel, contact->normal);
        closing = approach > contact->separation ? float_max(approach, closing) : closing;
    }
    uint64_t unyielding = world_body(world, other)->type != PHYSD_DYNAMIC;
    *array_push(world, scratch->meetings) =
        (SoftMeeting){.key = unyielding << 63 | (uint64_t)body << 32 | other,
                      .body = body,
                      .other = other,
                      .pair = pair,
                      .contacts = {first, scratch->contacts.count - first},
                      .closing = closing};
    return true;
}

// Lists, in order, the pieces of a rigid body that may be within `reach` of a soft one.
static const IndexArray *pieces_near(PhysdWorld *world, uint32_t body, uint32_t other, float reach) {
    Pose soft_in_other = pose_relative(*world_body_pose(world, other),
                                       (Pose){world_body_pose(world, body)->position, QUAT_IDENTITY});
    Bounds near = bounds_transform(bounds_grow(world_body_motion(world, body)->extent, reach), soft_in_other);
    IndexList pieces = index_list_start(world, &world->scratch.soft.pieces);
    compound_overlap(world_body_compound(world, other), world->runtime.isa, near, index_list_add, &pieces);
    array_sort(*pieces.indices, compare_indices);
    return pieces.indices;
}

// Whether two soft bodies' extents are within reach, which those of a fast pair seldom are.
static bool extents_meet(const PhysdWorld *world, uint32_t body, uint32_t other, float reach) {
    Vec3 offset =
        vec3_from(point_sub(world_body_pose(world, other)->position, world_body_pose(world, body)->position));
    Bounds far = world_body_motion(world, other)->extent;
    return bounds_overlap(bounds_grow(world_body_motion(world, body)->extent, reach),
                          (Bounds){vec3_add(far.min, offset), vec3_add(far.max, offset)});
}

static bool meet(PhysdWorld *world, uint32_t body, uint32_t other, uint32_t pair, float reach) {
    uint32_t first = world->scratch.soft.contacts.count;
    const Piece *own = world_body_compound(world, body)->pieces;
    const Piece *pieces = world_body_compound(world, other)->pieces;
    if (world_soft(world, other) != NULL) {
        if (pieces_collide(own, pieces) && extents_meet(world, body, other, reach)) {
            contacts_with_soft(world, body, other, reach);
        }
    } else {
        const IndexArray *near = pieces_near(world, body, other, reach);
        for (uint32_t i = 0; i < near->count; i++) {
            if (pieces_collide(own, &pieces[near->items[i]])) {
                contacts_with_piece(world, body, other, near->items[i], reach);
            }
        }
    }
    return meeting_add(world, body, other, pair, first);
}

// How far apart two of a pair's points may be and yet meet in this tick.
static float pair_reach(const PhysdWorld *world, const Pair *pair, const Motion *const motions[2]) {
    const Soft *softs[2] = {world_soft(world, pair->bodies[0]), world_soft(world, pair->bodies[1])};
    float reach = vec3_length(vec3_sub(travel_of(motions[0]), travel_of(motions[1])));
    for (int end = 0; end < 2; end++) {
        if (motions[end] != NULL) {
            reach += softs[end] != NULL ? motions[end]->margin : motions[end]->turn_reach;
        }
    }
    bool shreds =
        softs[0] != NULL && softs[1] != NULL && softs_are_kin(softs[0], softs[1]) &&
        (softs[0]->particles.count <= SHRED_PARTICLES || softs[1]->particles.count <= SHRED_PARTICLES);
    return shreds ? float_min(reach, SHRED_REACH * softs[0]->facts.spacing) : reach;
}

void soft_pair_collide(PhysdWorld *world, uint32_t index) {
    const Pair *pair = world_pair(world, index);
    const Motion *motions[2] = {world_body_motion(world, pair->bodies[0]),
                                world_body_motion(world, pair->bodies[1])};
    float reach = pair_reach(world, pair, motions);
    bool met = false;
    for (int end = 0; end < 2; end++) {
        met |= world_soft(world, pair->bodies[end]) != NULL &&
               meet(world, pair->bodies[end], pair->bodies[1 - end], index, reach);
    }
    Contact summary = {.nearest = UNUSED_POINT, .count = 1, .color = UNCOLORED};
    pair_set_contacts(world, index, &summary, met);
    for (int end = 0; end < 2 && met; end++) {
        if (motions[end] != NULL && motions[end]->dynamic && motions[end]->awake == NONE) {
            motion_wake(world, pair->motions[end]);
        }
    }
    *array_push(world, *(pair->sensing ? &world->scratch.sensing_pairs : &world->scratch.changed_pairs)) =
        index;
}

static void meet_itself(PhysdWorld *world, uint32_t body) {
    uint32_t first = world->scratch.soft.contacts.count;
    float reach = 2.0f * world_body_motion(world, body)->margin;
    contacts_with_soft(world, body, body,
                       float_min(reach, SELF_REACH * world_soft(world, body)->facts.spacing));
    meeting_add(world, body, body, NONE, first);
}

void softs_meet_themselves(PhysdWorld *world) {
    for (uint32_t i = 0; i < world->state.softs.count; i++) {
        const Soft *soft = &world->state.softs.items[i];
        if (soft->def.self_contact && world_body_motion(world, soft->body)->awake != NONE) {
            meet_itself(world, soft->body);
        }
    }
}

// Whether the skin meets the piece, or lies wholly within it.
static bool skin_is_in(PhysdWorld *world, uint32_t body, uint32_t other, uint32_t piece) {
    uint32_t first = world->scratch.soft.contacts.count;
    contacts_with_piece(world, body, other, piece, 0.0f);
    bool within = world->scratch.soft.contacts.count > first;
    world->scratch.soft.contacts.count = first;
    return within;
}

uint8_t soft_pair_sense(PhysdWorld *world, const Pair *pair) {
    int rigid = world_soft(world, pair->bodies[0]) != NULL;
    uint32_t body = pair->bodies[1 - rigid], other = pair->bodies[rigid];
    const Piece *own = world_body_compound(world, body)->pieces;
    const IndexArray *near = pieces_near(world, body, other, 0.0f);
    uint8_t meeting = 0;
    for (uint32_t i = 0; i < near->count && own->can_touch; i++) {
        const Piece *piece = &world_body_compound(world, other)->pieces[near->items[i]];
        uint8_t meaning = piece->trigger       ? MEETING_TRIGGER_0 << rigid
                          : piece->can_collide ? 0
                                               : MEETING_TOUCH;
        if ((meaning & ~meeting) != 0 && piece->can_touch && pieces_match(own, piece) &&
            skin_is_in(world, body, other, near->items[i])) {
            meeting |= meaning;
        }
    }
    return meeting;
}

static bool is_touching(const SoftContact *contact, const Pair *pair) {
    return contact->total_impulse > 0.0f ||
           contact->separation <= (pair->meeting & MEETING_CONTACT ? RELEASE_SLOP : TOUCH_SLOP);
}

static void note_touches(PhysdWorld *world, const SoftMeeting *meeting, const SoftContact *contact) {
    for (uint32_t i = 0; i < contact->count; i++) {
        uint32_t body = i < contact->own ? meeting->body : meeting->other;
        uint64_t other = i < contact->own ? meeting->other : meeting->body;
        Soft *soft = world_soft(world, body);
        *array_push(world, soft->touches) =
            other << 32 | (contact->particles[i] - body_run(world, body)->first);
    }
}

// Its normal is the mean of theirs. Its four points are the furthest along each way of two tangents, and
// share the whole impulse.
static void summarize(PhysdWorld *world, const SoftMeeting *meeting) {
    const Pair *pair = world_pair(world, meeting->pair);
    Contact *summary = world_contact(world, pair->first_contact);
    int end = pair->bodies[1] == meeting->body;
    float impulse = contact_impulse(summary);
    Vec3 normal = vec3_scale(summary->normal, impulse);
    const SoftContact *deepest = &world->scratch.soft.contacts.items[meeting->contacts.first];
    EACH_CONTACT(world, meeting, contact) {
        deepest = contact->separation < deepest->separation ? contact : deepest;
        impulse += contact->total_impulse;
        normal =
            vec3_add_scaled(normal, contact->normal, end ? contact->total_impulse : -contact->total_impulse);
    }
    summary->normal = vec3_normalize_or(normal, vec3_scale(deepest->normal, end ? 1.0f : -1.0f));
    summary->nearest = float_min(summary->nearest, deepest->separation);
    summary->pieces[1 - end] = deepest->piece;
    Vec3 across = vec3_perpendicular(summary->normal);
    Vec3 along = vec3_cross(summary->normal, across);
    Vec3 ways[MANIFOLD_POINTS] = {vec3_add(across, along), vec3_sub(across, along),
                                  vec3_negate(vec3_add(across, along)), vec3_sub(along, across)};
    Vec3 points[MANIFOLD_POINTS] = {deepest->point, deepest->point, deepest->point, deepest->point};
    EACH_CONTACT(world, meeting, contact) {
        if (is_touching(contact, pair)) {
            summary->touching = true;
            summary->approach_speed = float_max(summary->approach_speed, contact->approach_speed);
            note_touches(world, meeting, contact);
            for (int i = 0; i < MANIFOLD_POINTS; i++) {
                points[i] = vec3_dot(contact->point, ways[i]) > vec3_dot(points[i], ways[i]) ? contact->point
                                                                                             : points[i];
            }
        }
    }
    Vec3 offset = vec3_from(
        point_sub(body_run(world, meeting->body)->origin, world_body_center(world, pair->bodies[1])));
    bool single = vec3_equal(points[0], points[2]) && vec3_equal(points[1], points[3]);
    summary->count = single ? 1 : MANIFOLD_POINTS;
    for (int i = 0; i < MANIFOLD_POINTS; i++) {
        Vec3 point = vec3_add(points[i], offset);
        summary->x[i] = point.x, summary->y[i] = point.y, summary->z[i] = point.z;
        summary->impulses[i] = i < summary->count ? impulse / (float)summary->count : 0.0f;
    }
}

static void sort_touches(Soft *soft) {
    array_sort(soft->touches, compare_keys);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < soft->touches.count; i++) {
        if (kept == 0 || soft->touches.items[kept - 1] != soft->touches.items[i]) {
            soft->touches.items[kept++] = soft->touches.items[i];
        }
    }
    soft->touches.count = kept;
}

void meetings_report(PhysdWorld *world) {
    const SoftScratch *scratch = &world->scratch.soft;
    for (uint32_t i = 0; i < scratch->runs.count; i++) {
        Soft *soft = run_soft(world, &scratch->runs.items[i]);
        soft->touches.count = soft->facts.contacts = soft->facts.tangled = 0;
    }
    world->cost.soft_bodies = scratch->runs.count;
    for (uint32_t i = 0; i < scratch->meetings.count; i++) {
        const SoftMeeting *meeting = &scratch->meetings.items[i];
        bool sound = body_run(world, meeting->body)->sound &&
                     (world_soft(world, meeting->other) == NULL || body_run(world, meeting->other)->sound);
        SoftFacts *facts = &world_soft(world, meeting->body)->facts;
        facts->contacts += meeting->contacts.count;
        EACH_CONTACT(world, meeting, contact) {
            facts->tangled += contact->untangles;
        }
        if (meeting->pair != NONE && sound) {
            summarize(world, meeting);
        }
    }
    for (uint32_t i = 0; i < scratch->runs.count; i++) {
        Soft *soft = run_soft(world, &scratch->runs.items[i]);
        sort_touches(soft);
        world->cost.soft_work += soft_work(soft);
    }
}
