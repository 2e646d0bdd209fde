// Where an edge of one soft skin crosses an edge of another, or of its own, with no point near enough to
// tell.
#include "physics/soft/meet_soft.h"
#include "physics/soft/topology.h"

// A place within this share of an edge's end is left to that point.
#define END_SHARE 0.03f

// Edges at less than this sine are parallel, and their ends speak for them.
#define PARALLEL_SINE 0.05f

// An edge is outermost along a direction if neither of its faces rises that way by more than this sine.
#define OUTERMOST_SINE 0.15f

// An edge lies on another skin if both of its ends meet that, with normals within this cosine. Of its own, it
// may have a layer on each side.
#define LYING_COSINE 0.97f

// These contacts come and go as the skins bend. Each would kick if it undid the overlap that it found, so up
// to this share of the skins is only kept from growing.
#define SINKING_SHARE 0.5f

// The scratch's entries list the sides of faces: `item` is the face, and `detail` the corner left out.
typedef struct SkinEdge {
    const Skin *skin;
    const SoftEntry *sides;
    uint32_t side_count; // 1 at a sheet's rim, else 2
    uint32_t ends[2];
    Vec3 from, run;
} SkinEdge;

static void sides_list(const SkinPair *pair, int which, Bounds near) {
    const Skin *skin = which == 0 ? &pair->own : &pair->other;
    SoftScratch *scratch = &pair->world->scratch.soft;
    scratch->skin_edges[which].count = 0;
    for (uint32_t corner = 0; corner < 3 * skin->face_count; corner++) {
        const uint32_t *at = skin->faces[corner / 3].corners;
        uint32_t a = at[(corner + 1) % 3], b = at[(corner + 2) % 3];
        if ((point_may_meet(pair, a) || point_may_meet(pair, b)) &&
            bounds_overlap(bounds_include((Bounds){skin->points[a], skin->points[a]}, skin->points[b]),
                           near)) {
            *array_push(pair->world, scratch->skin_edges[which]) =
                (SoftEntry){edge_key(a, b), corner / 3, corner % 3};
        }
    }
    array_sort(scratch->skin_edges[which], compare_entries);
}

static inline SkinEdge edge_at(const SkinPair *pair, int which, uint32_t side) {
    const Skin *skin = which == 0 ? &pair->own : &pair->other;
    const RawArray *list = &pair->world->scratch.soft.skin_edges[pair->itself ? 0 : which].raw;
    const SoftEntry *sides = (const SoftEntry *)list->items + side;
    uint32_t a = (uint32_t)(sides->key >> 32), b = (uint32_t)sides->key;
    bool shared = side + 1 < list->count && sides[1].key == sides->key;
    return (SkinEdge){skin,   sides,           shared ? 2 : 1,
                      {a, b}, skin->points[a], vec3_sub(skin->points[b], skin->points[a])};
}

static Bounds edge_bounds(const SkinEdge *edge) {
    return bounds_include((Bounds){edge->from, edge->from}, vec3_add(edge->from, edge->run));
}

static Vec3 edge_built_at(const SkinEdge *edge, float share) {
    const SoftParticle *particles = edge->skin->soft->particles.items;
    Vec3 from = particles[edge->ends[0]].rest;
    return vec3_add_scaled(from, vec3_sub(particles[edge->ends[1]].rest, from), share);
}

// How far a direction points out of a closed skin at an edge. A sheet has no outside.
static float edge_facing(const SkinEdge *edge, Vec3 direction) {
    float facing = 0.0f;
    for (uint32_t i = 0; i < edge->side_count && edge->skin->soft->facts.closed; i++) {
        facing += vec3_dot(skin_face_normal(edge->skin, edge->sides[i].item), direction);
    }
    return facing;
}

// If it is not, its faces or their other edges are met first.
static bool edge_is_outermost(const SkinEdge *edge, Vec3 direction) {
    for (uint32_t i = 0; i < edge->side_count; i++) {
        uint32_t tip = edge->skin->faces[edge->sides[i].item].corners[edge->sides[i].detail];
        Vec3 span = vec3_sub(edge->skin->points[tip], edge->from);
        if (vec3_dot(span, direction) * vec3_length(edge->run) >
            OUTERMOST_SINE * vec3_length(vec3_cross(span, edge->run))) {
            return false;
        }
    }
    return edge_facing(edge, direction) >= 0.0f;
}

static bool is_inner(float share) {
    return share > END_SHARE && share < 1.0f - END_SHARE;
}

typedef struct EdgeMeeting {
    float own_share, other_share; // of their runs, to where they are nearest
    Vec3 normal;
    float separation;
} EdgeMeeting;

static bool edges_meet(const SkinPair *pair, const SkinEdge *own, const SkinEdge *other, EdgeMeeting *found) {
    Vec3 across = vec3_cross(own->run, other->run);
    float squared = vec3_length_squared(across);
    Vec3 apart = vec3_sub(own->from, other->from);
    if (!(squared >
          PARALLEL_SINE * PARALLEL_SINE * vec3_length_squared(own->run) * vec3_length_squared(other->run))) {
        return false;
    }
    float own_share = vec3_dot(vec3_cross(other->run, apart), across) / squared;
    float other_share = vec3_dot(vec3_cross(own->run, apart), across) / squared;
    if (!is_inner(own_share) || !is_inner(other_share)) {
        return false;
    }
    Vec3 normal = vec3_scale(across, 1.0f / sqrtf(squared));
    float facing = edge_facing(other, normal) - edge_facing(own, normal);
    normal = (facing != 0.0f ? facing : vec3_dot(apart, normal)) < 0.0f ? vec3_negate(normal) : normal;
    float distance = vec3_dot(apart, normal);
    float built = vec3_length(vec3_sub(edge_built_at(own, own_share), edge_built_at(other, other_share)));
    float skins = skins_between(pair, built);
    float sunk = float_min(distance - (1.0f - SINKING_SHARE) * skins, 0.0f);
    *found = (EdgeMeeting){own_share, other_share, normal, float_max(distance - skins, sunk)};
    // Edges that are further behind each other may be on the far sides of thin bodies.
    return distance - skins < pair->reach && distance >= -skins &&
           (!pair->itself || skin_has_folded(own->skin->soft, built, fabsf(distance))) &&
           edge_is_outermost(other, normal) && edge_is_outermost(own, vec3_negate(normal));
}

typedef struct EdgeSearch {
    const SkinPair *pair;
    SkinEdge own;
    uint32_t least; // of the other's sides that it may meet
} EdgeSearch;

static bool consider(void *context, uint32_t side) {
    const EdgeSearch *search = context;
    if (side >= search->least) {
        SkinEdge other = edge_at(search->pair, 1, side);
        EdgeMeeting found;
        if (edges_meet(search->pair, &search->own, &other, &found)) {
            *array_push(search->pair->world, search->pair->world->scratch.soft.items) = side;
        }
    }
    return true;
}

static void edge_meet(EdgeSearch *search, Tree edges) {
    const SkinPair *pair = search->pair;
    const SkinEdge *own = &search->own;
    IndexArray *sides = &pair->world->scratch.soft.items;
    sides->count = 0;
    tree_overlap(edges, pair->world->runtime.isa, bounds_grow(edge_bounds(own), pair->reach + pair->skins),
                 consider, search);
    array_sort(*sides, compare_indices);
    for (uint32_t i = 0; i < sides->count; i++) {
        SkinEdge other = edge_at(pair, 1, sides->items[i]);
        EdgeMeeting found = {0};
        edges_meet(pair, own, &other, &found);
        SoftContact *contact = skin_pair_contact(pair, vec3_add_scaled(own->from, own->run, found.own_share),
                                                 found.normal, found.separation);
        contact_weigh(contact, own->ends[0], 1.0f - found.own_share);
        contact_weigh(contact, own->ends[1], found.own_share);
        contact->own = contact->count;
        contact_weigh(contact, other.ends[0], found.other_share - 1.0f);
        contact_weigh(contact, other.ends[1], -found.other_share);
    }
}

static bool edge_lies_on_other(const SkinPair *pair, const SkinEdge *edge) {
    const SoftProbe *a = &pair->probes[edge->ends[0]], *b = &pair->probes[edge->ends[1]];
    return !pair->itself && a->separation < pair->reach && b->separation < pair->reach &&
           vec3_dot(a->normal, b->normal) > LYING_COSINE;
}

void contacts_of_edges(const SkinPair *pair, Bounds near) {
    PhysdWorld *world = pair->world;
    SoftScratch *scratch = &world->scratch.soft;
    int far = pair->itself ? 0 : 1;
    for (int which = 0; which <= far; which++) {
        sides_list(pair, which, near);
    }
    scratch->leaves.count = 0;
    for (uint32_t side = 0; side < scratch->skin_edges[far].count;) {
        SkinEdge edge = edge_at(pair, 1, side);
        *array_push(world, scratch->leaves) = (TreeLeaf){edge_bounds(&edge), side};
        side += edge.side_count;
    }
    TreeHeader header = {0};
    Tree tree = {.header = &header};
    leaves_build(world, &tree);
    for (uint32_t side = 0; side < scratch->skin_edges[0].count && header.leaf_count > 0;) {
        EdgeSearch search = {pair, edge_at(pair, 0, side), pair->itself ? side + 1 : 0};
        if (!edge_lies_on_other(pair, &search.own)) {
            edge_meet(&search, tree);
        }
        side += search.own.side_count;
    }
}
