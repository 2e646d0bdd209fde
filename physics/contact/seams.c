// Seams. A body sliding over flush boxes meets the side of the next one, though that side is buried. But a
// convex piece lies wholly in front of each of its contact planes, so it cannot reach anything that lies
// wholly behind one: a contact with such a thing is a ghost, and is dropped.
#include "physics/contact/pairs.h"
#include "physics/contact/pieces.h"

// A step lower than this, in m, is flush.
#define FLUSH_HEIGHT 1e-3f

// Normals whose cross product is shorter than this are the same.
#define SAME_NORMAL_SINE 1e-4f

// A face that lies within this cosine of a plane, about 18 degrees, is a support rather than an obstacle.
#define SUPPORT_COSINE 0.95f

// No more planes than this are tried for one piece.
#define MAX_PLANES 8

static void list_footings(PhysdWorld *world, uint32_t body) {
    Scratch *scratch = &world->scratch;
    scratch->footings.count = 0;
    for (uint32_t edge = world_body_motion(world, body)->first_edge; edge != NONE;
         edge = edge_next(world, edge)) {
        uint32_t end = edge_end(edge);
        uint32_t ground = edge_other_body(world, edge);
        uint32_t index = edge_pair(world, edge)->first_contact;
        if (index == NONE || edge_pair(world, edge)->soft ||
            (world_body(world, ground)->type == PHYSD_DYNAMIC &&
             world_body_compound(world, ground)->piece_count == 1)) {
            continue;
        }
        for (uint32_t ordinal = 0; index != NONE; index = world_contact(world, index)->next) {
            const Contact *contact = world_contact(world, index);
            *array_push(world, scratch->footings) =
                (Footing){contact->pieces[end],
                          contact_least_separation(contact),
                          ground,
                          ordinal++,
                          edge,
                          index,
                          end == 1 ? contact->normal : vec3_negate(contact->normal)};
        }
    }
}

// By piece, and deepest first.
static int compare_footings(const void *left, const void *right) {
    const Footing *a = left;
    const Footing *b = right;
    if (a->piece != b->piece) {
        return compare_numbers(a->piece, b->piece);
    }
    if (a->separation < b->separation || a->separation > b->separation) {
        return a->separation < b->separation ? -1 : 1;
    }
    return compare_numbers((uint64_t)a->ground_body << 32 | a->ordinal,
                           (uint64_t)b->ground_body << 32 | b->ordinal);
}

static bool same_normal(const Footing *a, const Footing *b) {
    return vec3_dot(a->normal, b->normal) > 0.0f &&
           vec3_length_squared(vec3_cross(a->normal, b->normal)) < SAME_NORMAL_SINE * SAME_NORMAL_SINE;
}

// The furthest point of the footing's ground piece along a direction. For a surface, of the box around it.
static Point ground_summit(const PhysdWorld *world, const Footing *footing, Vec3 direction) {
    const Piece *piece =
        &world_body_compound(world, footing->ground_body)
             ->pieces[world_contact(world, footing->contact)->pieces[1 - edge_end(footing->edge)]];
    Pose pose = piece_world_pose(piece, world_body_pose(world, footing->ground_body));
    Shape box = {.kind = SHAPE_BOX, .half = piece->shape.half};
    return pose_apply(pose,
                      point_from(shape_support(piece->shape.kind == SHAPE_SURFACE ? &box : &piece->shape,
                                               quat_unrotate(pose.rotation, direction))));
}

// A point of the footing's plane, on the ground's side.
static Point plane_point(const PhysdWorld *world, const Footing *footing) {
    const Contact *contact = world_contact(world, footing->contact);
    const Pair *pair = edge_pair(world, footing->edge);
    // Points lie on one end's surface, and go with that body.
    Vec3 arm = contact->points_end == 1 ? contact_point(contact, 0)
                                        : vec3_add(contact_point(contact, 0), contact->offset);
    Point point = point_offset(world_body_center(world, pair->bodies[contact->points_end]), arm);
    bool on_body = contact->points_end == edge_end(footing->edge);
    return on_body ? point_offset(point, vec3_scale(footing->normal, -contact->separations[0])) : point;
}

static bool is_hidden_by(const PhysdWorld *world, const Footing *footing, const Footing *plane) {
    if (same_normal(footing, plane) || (world_contact(world, footing->contact)->count > 2 &&
                                        vec3_dot(footing->normal, plane->normal) > SUPPORT_COSINE)) {
        return false;
    }
    Point rise = point_sub(ground_summit(world, footing, plane->normal), plane_point(world, plane));
    return point_dot(rise, point_from(plane->normal)) <= FLUSH_HEIGHT;
}

static void list_planes(PhysdWorld *world, const Footing *footings, uint32_t count) {
    Scratch *scratch = &world->scratch;
    scratch->planes.count = 0;
    for (uint32_t i = 0; i < count && scratch->planes.count < MAX_PLANES; i++) {
        bool known = false;
        for (uint32_t j = 0; j < scratch->planes.count; j++) {
            known |= same_normal(&footings[i], &scratch->planes.items[j]);
        }
        if (!known) {
            *array_push(world, scratch->planes) = footings[i];
        }
    }
}

static bool is_ghost(const PhysdWorld *world, const Footing *footing) {
    for (uint32_t i = 0; i < world->scratch.planes.count; i++) {
        const Footing *plane = &world->scratch.planes.items[i];
        // When each hides the other, the deeper stands.
        if (is_hidden_by(world, footing, plane) &&
            (compare_footings(plane, footing) < 0 || !is_hidden_by(world, plane, footing))) {
            return true;
        }
    }
    return false;
}

static void drop_ghosts(PhysdWorld *world, Pair *pair) {
    for (uint32_t *link = &pair->first_contact; *link != NONE;) {
        Contact *contact = world_contact(world, *link);
        if (contact->count == 0) {
            *array_push(world, world->state.spare_contacts) = *link;
            *array_push(world, world->scratch.changed_pairs) = contact->pair;
            *link = contact->next;
            pair->stale = true; // the plane that hid it may be gone by the next tick
        } else {
            link = &contact->next;
        }
    }
}

static void mend_body(PhysdWorld *world, uint32_t body) {
    Scratch *scratch = &world->scratch;
    list_footings(world, body);
    if (scratch->footings.count < 2) {
        return;
    }
    array_sort(scratch->footings, compare_footings);
    const Footing *footings = scratch->footings.items;
    scratch->indices.count = 0;
    for (uint32_t first = 0, last = 0; first < scratch->footings.count; first = last) {
        while (last < scratch->footings.count && footings[last].piece == footings[first].piece) {
            last++;
        }
        list_planes(world, &footings[first], last - first);
        for (uint32_t i = first; i < last && scratch->planes.count > 1; i++) {
            if (is_ghost(world, &footings[i])) {
                *array_push(world, scratch->indices) = footings[i].contact;
            }
        }
    }
    if (scratch->indices.count == 0) {
        return;
    }
    for (uint32_t i = 0; i < scratch->indices.count; i++) {
        world_contact(world, scratch->indices.items[i])->count = 0;
    }
    for (uint32_t edge = world_body_motion(world, body)->first_edge; edge != NONE;
         edge = edge_next(world, edge)) {
        drop_ghosts(world, edge_pair(world, edge));
    }
}

static void unlink_ghosts(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < scratch->contact_links.count; i++) {
        if (world_contact(world, scratch->contact_links.items[i].index)->count > 0) {
            scratch->contact_links.items[kept++] = scratch->contact_links.items[i];
        }
    }
    scratch->contact_links.count = kept;
}

void contacts_mend_seams(PhysdWorld *world) {
    Scratch *scratch = &world->scratch;
    uint32_t spare_before = world->state.spare_contacts.count;
    array_sort(scratch->seam_bodies, compare_indices);
    for (uint32_t i = 0; i < scratch->seam_bodies.count; i++) {
        if (i == 0 || scratch->seam_bodies.items[i] != scratch->seam_bodies.items[i - 1]) {
            mend_body(world, scratch->seam_bodies.items[i]);
        }
    }
    if (world->state.spare_contacts.count != spare_before) {
        unlink_ghosts(world);
    }
}
