// Where the points of one soft skin meet the faces of another, or its own.
#include "physics/soft/meet_soft.h"
#include "physics/soft/topology.h"

// Of faces that are equally near, as at an edge, the one that the point stands squarest to says its side.
#define SQUARENESS 1e-3f

// A point is over a face if the way to it is within this cosine of the normal, and meets two faces as one if
// their normals are within the second.
#define SQUARE_COSINE 0.98f
#define SAME_COSINE 0.99f

// Where two elements meet, a point of one is within this share of the longest edge of a point of the other.
// If they are of one body, those have come to within the second share of how far apart they were built.
#define CORNER_REACH 0.72f
#define NEARING_SHARE 0.8f

typedef struct Candidate {
    float score;
    uint32_t face;
    Vec3 shares, normal;
    float separation;
    bool behind;
    bool square; // the point is over the face, rather than off an edge
} Candidate;

typedef struct Search {
    SkinPair pair;
    bool recovers; // a point behind a closed skin is led out
    float depth;   // how far from a point faces are looked for
    uint32_t point;
    Candidate nearest[2]; // in front of a face, and behind one of a sheet
} Search;

// Whether a point and a place on its own skin have come together, rather than having been built so.
static bool has_folded(const Soft *soft, const uint32_t at[3], Vec3 built, float distance, bool behind) {
    const SoftParticle *particles = soft->particles.items;
    Vec3 a = particles[at[0]].rest, b = particles[at[1]].rest, c = particles[at[2]].rest;
    bool inside_out = behind && vec3_dot(built, vec3_cross(vec3_sub(b, a), vec3_sub(c, a))) < 0.0f;
    return skin_has_folded(soft, vec3_length(built), distance) && !(inside_out && soft->facts.closed);
}

// From a place on a face to the point, as they were built.
static Vec3 built_apart(const Search *search, const uint32_t at[3], Vec3 shares) {
    const SoftParticle *particles = search->pair.other.soft->particles.items;
    return vec3_sub(search->pair.own.soft->particles.items[search->point].rest,
                    shares_mix(shares, particles[at[0]].rest, particles[at[1]].rest, particles[at[2]].rest));
}

// False if the point cannot meet the face.
static bool measure(const Search *search, uint32_t face, Candidate *found) {
    const Skin *other = &search->pair.other;
    const uint32_t *at = other->faces[face].corners;
    if (search->pair.itself && (at[0] == search->point || at[1] == search->point || at[2] == search->point)) {
        return false;
    }
    Vec3 point = search->pair.own.points[search->point];
    Vec3 a = other->points[at[0]], b = other->points[at[1]], c = other->points[at[2]];
    Vec3 shares = triangle_shares(point, a, b, c);
    Vec3 apart = vec3_sub(point, shares_mix(shares, a, b, c));
    float distance = vec3_length(apart);
    if (!(distance < search->depth)) {
        return false;
    }
    Vec3 front = skin_face_normal(other, face);
    float height = vec3_dot(apart, front);
    Vec3 built = search->pair.kin ? built_apart(search, at, shares) : vec3_splat(0.0f);
    if (search->pair.itself && !has_folded(other->soft, at, built, distance, height < 0.0f)) {
        return false;
    }
    float sign = other->soft->facts.closed && height < 0.0f ? -1.0f : 1.0f;
    *found = (Candidate){.score = distance - SQUARENESS * fabsf(height),
                         .face = face,
                         .shares = shares,
                         .normal = distance > 1e-6f ? vec3_scale(apart, sign / distance) : front,
                         .separation = sign * distance - skins_between(&search->pair, vec3_length(built)),
                         .behind = height<0.0f, .square = fabsf(height)> SQUARE_COSINE * distance};
    return true;
}

static bool consider(void *context, uint32_t face) {
    Search *search = context;
    Candidate found;
    if (!measure(search, face, &found)) {
        return true;
    }
    bool closed = search->pair.other.soft->facts.closed;
    Candidate *nearest = &search->nearest[found.behind && !closed];
    if (found.score < nearest->score || (found.score == nearest->score && face < nearest->face)) {
        *nearest = found;
    }
    if (found.square && found.separation < search->pair.reach && !(found.behind && closed)) {
        *array_push(search->pair.world, search->pair.world->scratch.soft.items) = face;
    }
    return true;
}

Bounds leaves_build(PhysdWorld *world, Tree *tree) {
    SoftScratch *scratch = &world->scratch.soft;
    uint32_t count = scratch->leaves.count;
    Bounds all = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        all = bounds_union(all, scratch->leaves.items[i].bounds);
    }
    if (count > 0) {
        tree->nodes = array_resize(world, scratch->nodes, tree_node_limit(count));
        tree_build(*tree, scratch->leaves.items, count, TREE_QUICK,
                   array_resize(world, scratch->bytes, tree_scratch_size(count)));
    }
    return all;
}

// Over the faces that meet `near`. Returns the box around them.
static Bounds tree_of_faces(const SkinPair *pair, Bounds near, Tree *tree) {
    PhysdWorld *world = pair->world;
    const Skin *skin = &pair->other;
    SoftScratch *scratch = &world->scratch.soft;
    scratch->leaves.count = 0;
    for (uint32_t face = 0; face < skin->face_count; face++) {
        const uint32_t *at = skin->faces[face].corners;
        if (!point_may_meet(pair, at[0]) && !point_may_meet(pair, at[1]) && !point_may_meet(pair, at[2])) {
            continue;
        }
        Bounds bounds = skin_face_bounds(skin, face);
        if (bounds_overlap(bounds, near)) {
            *array_push(world, scratch->leaves) = (TreeLeaf){bounds, face};
        }
    }
    return leaves_build(world, tree);
}

SoftContact *skin_pair_contact(const SkinPair *pair, Vec3 point, Vec3 normal, float separation) {
    const Soft *own = pair->own.soft;
    SoftContact *contact = array_push(pair->world, pair->world->scratch.soft.contacts);
    *contact = (SoftContact){.normal = normal,
                             .separation = separation,
                             .point = vec3_add_scaled(point, normal, -own->facts.radius)};
    contact_mix(contact, world_body_compound(pair->world, own->body)->pieces,
                world_body_compound(pair->world, pair->other.soft->body)->pieces);
    return contact;
}

static void add_contact(const Search *search, const Candidate *found) {
    const SkinPair *pair = &search->pair;
    if (found->face == NONE || found->separation >= pair->reach ||
        (found->separation < -2.0f * pair->skins && !search->recovers)) {
        return;
    }
    SoftContact *contact =
        skin_pair_contact(pair, pair->own.points[search->point], found->normal, found->separation);
    skin_weigh_point(&pair->own, search->point, 1.0f, contact);
    contact->own = contact->count;
    skin_weigh_face(&pair->other, found->face, found->shares, -1.0f, contact);
    if (contact->separation < pair->probes[search->point].separation) {
        pair->probes[search->point] = (SoftProbe){contact->normal, contact->separation};
    }
}

// A point meets the nearest face on each side. In a hollow it also meets the others that it is over, or it
// would be passed from one to the next in turn.
static void point_meet(Search *search, Tree faces) {
    PhysdWorld *world = search->pair.world;
    IndexArray *under = &world->scratch.soft.items;
    Vec3 point = search->pair.own.points[search->point];
    const Candidate *nearest = search->nearest;
    under->count = 0;
    search->nearest[0] = search->nearest[1] = (Candidate){.score = INFINITY, .face = NONE};
    tree_overlap(faces, world->runtime.isa, bounds_grow((Bounds){point, point}, search->depth), consider,
                 search);
    add_contact(search, &nearest[0]);
    add_contact(search, &nearest[1]);
    array_sort(*under, compare_indices);
    for (uint32_t i = 0; i < under->count && !nearest[0].behind; i++) {
        Candidate found;
        if (measure(search, under->items[i], &found) &&
            vec3_dot(found.normal, nearest[0].normal) < SAME_COSINE &&
            vec3_dot(found.normal, nearest[1].normal) < SAME_COSINE) {
            add_contact(search, &found);
        }
    }
}

// No two points can have neared each other while each is close to its place in the body's best fit.
static bool keeps_its_shape(const Soft *soft) {
    float allowed = 0.5f * (1.0f - FOLDED_SHARE) * NEIGHBOUR_SPACINGS * soft->facts.spacing;
    Mat3 axes = mat3_from_quat(soft->seen.pose.rotation);
    bool kept = true;
    for (uint32_t i = 0; i < soft->particles.count && kept; i++) {
        const SoftParticle *particle = &soft->particles.items[i];
        kept = vec3_length_squared(vec3_sub(particle->position, mat3_apply(axes, particle->rest))) <
               allowed * allowed;
    }
    return kept;
}

typedef struct Nearing {
    const SoftParticle *particles;
    uint32_t *folded;
    uint32_t point;
    float reach;
} Nearing;

static bool note_nearing(void *context, uint32_t other) {
    const Nearing *nearing = context;
    const SoftParticle *a = &nearing->particles[nearing->point], *b = &nearing->particles[other];
    float squared = vec3_length_squared(vec3_sub(a->position, b->position));
    bool neared = squared < nearing->reach * nearing->reach &&
                  squared < NEARING_SHARE * NEARING_SHARE * vec3_length_squared(vec3_sub(a->rest, b->rest));
    nearing->folded[nearing->point] = neared;
    return !neared;
}

// Marks the points of a skin that have come near another part of it.
static const uint32_t *folds_find(const SkinPair *pair) {
    PhysdWorld *world = pair->world;
    SoftScratch *scratch = &world->scratch.soft;
    const Skin *skin = &pair->own;
    uint32_t *folded = indices_fill(world, &scratch->shaping.owners, skin->point_count, 0);
    float longest = 0.0f;
    scratch->leaves.count = 0;
    for (uint32_t corner = 0; corner < 3 * skin->face_count; corner++) {
        const uint32_t *at = skin->faces[corner / 3].corners;
        uint32_t point = at[corner % 3];
        longest = float_max(
            vec3_length_squared(vec3_sub(skin->points[at[(corner + 1) % 3]], skin->points[point])), longest);
        if (!folded[point]) {
            folded[point] = 1; // for now, that it is listed
            *array_push(world, scratch->leaves) =
                (TreeLeaf){{skin->points[point], skin->points[point]}, point};
        }
    }
    TreeHeader header = {0};
    Tree tree = {.header = &header};
    leaves_build(world, &tree);
    float gap = pair->skins + pair->reach;
    Nearing nearing = {skin->soft->particles.items, folded,
                       .reach = sqrtf(CORNER_REACH * CORNER_REACH * longest + gap * gap)};
    for (; nearing.point < skin->point_count; nearing.point++) {
        Bounds at = {skin->points[nearing.point], skin->points[nearing.point]};
        if (folded[nearing.point]) {
            tree_overlap(tree, world->runtime.isa, bounds_grow(at, nearing.reach), note_nearing, &nearing);
        }
    }
    return folded;
}

static Search search_start(PhysdWorld *world, uint32_t body, uint32_t other, float reach) {
    const Soft *own = world_soft(world, body), *far = world_soft(world, other);
    const PhysdSoftSettings *settings = &world->state.settings.soft;
    bool itself = body == other;
    SkinPair pair = {.world = world,
                     .own = skin_of(world, own, !itself && soft_shows_carried(own), 0),
                     .other = skin_of(world, far, !itself && soft_shows_carried(far), 1),
                     .itself = itself,
                     .kin = softs_are_kin(own, far),
                     .skins = own->facts.radius + far->facts.radius,
                     .reach = reach};
    pair.probes = array_resize(world, world->scratch.soft.probes, pair.own.point_count);
    probes_clear(pair.probes, pair.own.point_count);
    Vec3 offset =
        vec3_from(point_sub(world_body_pose(world, other)->position, world_body_pose(world, body)->position));
    for (uint32_t i = 0; i < pair.other.point_count; i++) {
        pair.other.points[i] = vec3_add(pair.other.points[i], offset);
    }
    pair.folded = itself ? folds_find(&pair) : NULL;
    bool recovers =
        far->facts.closed && (itself ? settings->tangle_detection : settings->overlap_constraints);
    return (Search){pair, recovers,
                    .depth = float_max(reach + pair.skins, recovers ? far->facts.spacing : 0.0f)};
}

void contacts_with_soft(PhysdWorld *world, uint32_t body, uint32_t other, float reach) {
    if (body == other && keeps_its_shape(world_soft(world, body))) {
        return;
    }
    Search search = search_start(world, body, other, reach);
    const SkinPair *pair = &search.pair;
    TreeHeader header = {0};
    Tree tree = {.header = &header};
    Bounds extent = world_body_motion(world, body)->extent;
    Bounds faces = tree_of_faces(pair, bounds_grow(extent, search.depth), &tree);
    if (header.leaf_count == 0) {
        return;
    }
    bool tangled = world->state.settings.soft.tangle_detection && !pair->other.soft->facts.closed &&
                   contacts_of_tangles(pair, tree, faces);
    Bounds near = bounds_grow(faces, search.depth);
    for (uint32_t corner = 0; corner < 3 * pair->own.face_count; corner++) {
        search.point = pair->own.faces[corner / 3].corners[corner % 3];
        Bounds at = {pair->own.points[search.point], pair->own.points[search.point]};
        if (pair->probes[search.point].separation != INFINITY || !point_may_meet(pair, search.point) ||
            !bounds_overlap(at, near)) {
            continue;
        }
        pair->probes[search.point].separation = reach;
        point_meet(&search, tree);
    }
    // Each pair's edges are met once. A carried mesh is fine enough for its points to speak for it, and edges
    // would lock a tangle.
    if (body <= other && !tangled && !pair->own.carried && !pair->other.carried) {
        Bounds both = {vec3_max(extent.min, faces.min), vec3_min(extent.max, faces.max)};
        contacts_of_edges(pair, bounds_grow(both, reach + pair->skins));
    }
}
