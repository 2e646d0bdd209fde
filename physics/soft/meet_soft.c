// Where the points of one soft skin meet the faces of another, or its own.
#include "physics/soft/skin.h"
#include "physics/soft/tick.h"

// A point ignores the faces of its own body that were built within this many spacings of it, and those that
// are still further than this share of how far they were built.
#define NEIGHBOUR_SPACINGS 1.1f
#define FOLDED_SHARE 0.7f

// Of faces that are equally near, as at an edge, the one that the point stands squarest to says its side.
#define SQUARENESS 1e-3f

typedef struct Candidate {
    float score;
    uint32_t face;
    Vec3 shares, normal;
    float distance; // negative behind a closed skin
} Candidate;

typedef struct Search {
    PhysdWorld *world;
    Skin own, other;
    bool itself;
    bool recovers; // a point behind a closed skin is led out
    float depth;   // how far from a point faces are looked for
    uint32_t point;
    Candidate nearest[2]; // in front of a face, and behind one of a sheet
} Search;

// Whether a point and a place on its own skin have come together, rather than having been built so.
static bool has_folded(const Search *search, const uint32_t at[3], Vec3 shares, float distance, bool behind) {
    const SoftParticle *particles = search->own.soft->particles.items;
    Vec3 a = particles[at[0]].rest, b = particles[at[1]].rest, c = particles[at[2]].rest;
    Vec3 apart = vec3_sub(particles[search->point].rest, shares_mix(shares, a, b, c));
    float built = vec3_length(apart);
    bool inside_out = behind && vec3_dot(apart, vec3_cross(vec3_sub(b, a), vec3_sub(c, a))) < 0.0f;
    return built > NEIGHBOUR_SPACINGS * search->own.soft->facts.spacing && distance < FOLDED_SHARE * built &&
           !(inside_out && search->own.soft->facts.closed);
}

static bool consider(void *context, uint32_t face) {
    Search *search = context;
    const uint32_t *at = search->other.faces[face].corners;
    if (search->itself && (at[0] == search->point || at[1] == search->point || at[2] == search->point)) {
        return true;
    }
    Vec3 point = search->own.points[search->point];
    Vec3 a = search->other.points[at[0]], b = search->other.points[at[1]], c = search->other.points[at[2]];
    Vec3 shares = triangle_shares(point, a, b, c);
    Vec3 apart = vec3_sub(point, shares_mix(shares, a, b, c));
    float distance = vec3_length(apart);
    if (!(distance < search->depth)) {
        return true;
    }
    Vec3 front = vec3_normalize_or(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), vec3(0.0f, 1.0f, 0.0f));
    float height = vec3_dot(apart, front);
    bool closed = search->other.soft->facts.closed;
    Candidate *nearest = &search->nearest[!closed && height < 0.0f];
    float score = distance - SQUARENESS * fabsf(height);
    if ((score < nearest->score || (score == nearest->score && face < nearest->face)) &&
        (!search->itself || has_folded(search, at, shares, distance, height < 0.0f))) {
        float sign = closed && height < 0.0f ? -1.0f : 1.0f;
        Vec3 normal = distance > 1e-6f ? vec3_scale(apart, sign / distance) : front;
        *nearest = (Candidate){score, face, shares, normal, sign * distance};
    }
    return true;
}

// Over the faces that meet `near`. Returns the box around them.
static Bounds tree_of_faces(PhysdWorld *world, const Skin *skin, Bounds near, Tree *tree) {
    SoftScratch *scratch = &world->scratch.soft;
    Bounds all = BOUNDS_EMPTY;
    scratch->leaves.count = 0;
    for (uint32_t face = 0; face < skin->face_count; face++) {
        Bounds bounds = skin_face_bounds(skin, face);
        if (bounds_overlap(bounds, near)) {
            *array_push(world, scratch->leaves) = (TreeLeaf){bounds, face};
            all = bounds_union(all, bounds);
        }
    }
    uint32_t count = scratch->leaves.count;
    if (count > 0) {
        tree->nodes = array_resize(world, scratch->nodes, tree_node_limit(count));
        tree_build(*tree, scratch->leaves.items, count, TREE_QUICK,
                   array_resize(world, scratch->bytes, tree_scratch_size(count)));
    }
    return all;
}

static void add_contact(const Search *search, const Candidate *found, float reach) {
    const Soft *own = search->own.soft, *other = search->other.soft;
    float skins = own->facts.radius + other->facts.radius;
    if (found->face == NONE || found->distance - skins >= reach ||
        (found->distance < -skins && !search->recovers)) {
        return;
    }
    SoftContact *contact = array_push(search->world, search->world->scratch.soft.contacts);
    *contact = (SoftContact){
        .normal = found->normal,
        .separation = found->distance - skins,
        .point = vec3_add_scaled(search->own.points[search->point], found->normal, -own->facts.radius)};
    contact_mix(contact, world_body_compound(search->world, own->body)->pieces,
                world_body_compound(search->world, other->body)->pieces);
    skin_weigh_point(&search->own, search->point, 1.0f, contact);
    contact->own = contact->count;
    skin_weigh_face(&search->other, found->face, found->shares, -1.0f, contact);
}

static Search search_start(PhysdWorld *world, uint32_t body, uint32_t other, float reach) {
    const Soft *own = world_soft(world, body), *far = world_soft(world, other);
    const PhysdSoftSettings *settings = &world->state.settings.soft;
    bool itself = body == other;
    Search search = {.world = world,
                     .own = skin_of(world, own, !itself && soft_shows_carried(own), 0),
                     .other = skin_of(world, far, !itself && soft_shows_carried(far), 1),
                     .itself = itself,
                     .recovers = far->facts.closed &&
                                 (itself ? settings->tangle_detection : settings->overlap_constraints),
                     .depth = reach + own->facts.radius + far->facts.radius};
    search.depth = search.recovers ? float_max(search.depth, far->facts.spacing) : search.depth;
    Vec3 offset =
        vec3_from(point_sub(world_body_pose(world, other)->position, world_body_pose(world, body)->position));
    for (uint32_t i = 0; i < search.other.point_count; i++) {
        search.other.points[i] = vec3_add(search.other.points[i], offset);
    }
    return search;
}

void contacts_with_soft(PhysdWorld *world, uint32_t body, uint32_t other, float reach) {
    Search search = search_start(world, body, other, reach);
    TreeHeader header = {0};
    Tree tree = {.header = &header};
    Bounds near = bounds_grow(world_body_motion(world, body)->extent, search.depth);
    near = bounds_grow(tree_of_faces(world, &search.other, near, &tree), search.depth);
    SoftProbe *seen = array_resize(world, world->scratch.soft.probes, search.own.point_count);
    for (uint32_t i = 0; i < search.own.point_count; i++) {
        seen[i].separation = INFINITY;
    }
    for (uint32_t corner = 0; corner < 3 * search.own.face_count && header.leaf_count > 0; corner++) {
        search.point = search.own.faces[corner / 3].corners[corner % 3];
        Bounds at = {search.own.points[search.point], search.own.points[search.point]};
        if (seen[search.point].separation != INFINITY || !bounds_overlap(at, near)) {
            continue;
        }
        seen[search.point].separation = 0.0f;
        search.nearest[0] = search.nearest[1] = (Candidate){.score = INFINITY, .face = NONE};
        tree_overlap(tree, world->runtime.isa, bounds_grow(at, search.depth), consider, &search);
        add_contact(&search, &search.nearest[0], reach);
        add_contact(&search, &search.nearest[1], reach);
    }
}
