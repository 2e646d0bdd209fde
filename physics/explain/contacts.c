// What a body touches, and why two bodies do not.
#include "physics/contact/filter.h"
#include "physics/contact/pairs.h"
#include "physics/explain/nearness.h"

#include <stdlib.h>

typedef struct Listing {
    const PhysdWorld *world;
    PhysdContact *contacts;
    uint32_t capacity, count;
} Listing;

static PhysdContact describe_contact(const PhysdWorld *world, uint32_t edge, const Contact *contact) {
    const Pair *pair = edge_pair(world, edge);
    uint32_t end = edge_end(edge);
    PhysdContact described = {
        .other = world_body_id(world, pair->bodies[1 - end]),
        .collider = world_body_compound(world, pair->bodies[end])->pieces[contact->pieces[end]].collider,
        .other_collider =
            world_body_compound(world, pair->bodies[1 - end])->pieces[contact->pieces[1 - end]].collider,
        .normal = end == 1 ? contact->normal : vec3_sub(vec3_splat(0.0f), contact->normal),
        .penetration = 0.0f - contact->nearest,
        .impulse = contact_impulse(contact),
    };
    // The tick closed the deepest point's gap by this much, and the others' about as far.
    float deepest = contact_least_separation(contact);
    Point center = world_body_center(world, pair->bodies[1]);
    for (uint32_t i = 0; i < contact->count; i++) {
        float separation = contact->nearest + (contact->separations[i] - deepest);
        if (contact->impulses[i] > 0.0f || separation <= float_max(contact->nearest, RELEASE_SLOP)) {
            described.points[described.point_count++] = (PhysdContactPoint){
                point_offset(center, contact_point(contact, i)), 0.0f - separation, contact->impulses[i]};
        }
    }
    return described;
}

static bool list_contacts(void *context, uint32_t edge) {
    Listing *listing = context;
    const Pair *pair = edge_pair(listing->world, edge);
    for (uint32_t index = pair->first_contact; index != NONE;
         index = world_contact(listing->world, index)->next) {
        const Contact *contact = world_contact(listing->world, index);
        if (contact->touching && listing->count++ < listing->capacity) {
            listing->contacts[listing->count - 1] = describe_contact(listing->world, edge, contact);
        }
    }
    return true;
}

static int compare_contacts(const void *left, const void *right) {
    const PhysdContact *a = left;
    const PhysdContact *b = right;
    Point between = point_sub(a->points[0].position, b->points[0].position);
    double differences[] = {(double)a->other.index - b->other.index,
                            (double)a->collider - b->collider,
                            (double)a->other_collider - b->other_collider,
                            a->normal.x - b->normal.x,
                            a->normal.y - b->normal.y,
                            a->normal.z - b->normal.z,
                            between.x,
                            between.y,
                            between.z};
    for (size_t i = 0; i < sizeof differences / sizeof differences[0]; i++) {
        if (differences[i] != 0.0) {
            return differences[i] < 0.0 ? -1 : 1;
        }
    }
    return 0;
}

uint32_t physd_body_contacts(const PhysdWorld *world, PhysdBodyId id, PhysdContact *contacts,
                             uint32_t capacity) {
    Listing listing = {world, contacts, capacity, 0};
    pairs_visit(world, id.index, list_contacts, &listing);
    if (listing.count > 1 && listing.count <= capacity) {
        qsort(contacts, listing.count, sizeof *contacts, compare_contacts);
    }
    return listing.count;
}

bool physd_bodies_touch(const PhysdWorld *world, PhysdBodyId a, PhysdBodyId b) {
    uint32_t pair = pair_find(world, a.index, b.index);
    return pair != NONE && world_pair(world, pair)->meeting != 0;
}

// What keeps one body from colliding with anything at all.
static PhysdApartReason own_reason(const PhysdWorld *world, uint32_t body) {
    const Compound *compound = world_body_compound(world, body);
    if (compound->piece_count == 0) {
        return PHYSD_APART_NO_COLLIDER;
    }
    if (!world_body(world, body)->enabled) {
        return PHYSD_APART_DISABLED;
    }
    if (compound->has_solid) {
        return PHYSD_APART_TOUCHING;
    }
    return compound->pieces[0].trigger ? PHYSD_APART_TRIGGER : PHYSD_APART_CANNOT_COLLIDE;
}

// Whether any solid pieces of the two match. A piece like the one before it is not tried again.
static bool filters_match(const Compound *a, const Compound *b) {
    const Piece *tried = NULL;
    for (const Piece *piece = a->pieces; piece < a->pieces + a->piece_count; piece++) {
        if (!piece_is_solid(piece) ||
            (tried != NULL && tried->group == piece->group && tried->mask == piece->mask)) {
            continue;
        }
        tried = piece;
        for (uint32_t i = 0; i < b->piece_count; i++) {
            if (pieces_collide(piece, &b->pieces[i])) {
                return true;
            }
        }
    }
    return false;
}

static PhysdApartReason shared_reason(const PhysdWorld *world, uint32_t a, uint32_t b) {
    if (!filters_match(world_body_compound(world, a), world_body_compound(world, b))) {
        return PHYSD_APART_FILTERED;
    }
    if (bodies_are_excluded(world, a, b)) {
        return bodies_ignore(world, a, b) ? PHYSD_APART_IGNORED : PHYSD_APART_JOINTED;
    }
    return bodies_can_press(world, a, b) ? PHYSD_APART_DISTANT : PHYSD_APART_NEITHER_DYNAMIC;
}

PhysdApartness physd_why_no_contact(const PhysdWorld *world, PhysdBodyId a, PhysdBodyId b) {
    PhysdApartReason of_a = own_reason(world, a.index);
    PhysdApartReason of_b = own_reason(world, b.index);
    if (of_a != PHYSD_APART_TOUCHING || of_b != PHYSD_APART_TOUCHING) {
        bool blames_a = of_b == PHYSD_APART_TOUCHING || (of_a != PHYSD_APART_TOUCHING && of_a <= of_b);
        return (PhysdApartness){.reason = blames_a ? of_a : of_b, .culprit = blames_a ? a : b};
    }
    PhysdApartness apartness = {.reason = shared_reason(world, a.index, b.index)};
    if (apartness.reason != PHYSD_APART_DISTANT) {
        return apartness;
    }
    uint32_t index = pair_find(world, a.index, b.index);
    const Pair *pair = index != NONE ? world_pair(world, index) : NULL;
    if (pair != NULL && (pair->meeting & MEETING_CONTACT) && pair->first_contact != NONE) {
        return (PhysdApartness){.reason = PHYSD_APART_TOUCHING};
    }
    Nearness nearness;
    bodies_distance(world, a.index, b.index, INFINITY, &nearness);
    apartness.reason = nearness.distance <= TOUCH_SLOP ? PHYSD_APART_NOT_STEPPED : PHYSD_APART_DISTANT;
    apartness.distance = nearness.distance;
    apartness.direction = nearness.normal;
    return apartness;
}
