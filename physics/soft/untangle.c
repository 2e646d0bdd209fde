// A sheet has no inside, so its contacts would keep whatever had passed through it. The edges that cross one
// divide a skin, and the smaller part is taken to have strayed (Baraff, Witkin and Kass, 2003). Its points
// along the crossing are led back, and the rest follow in their turn.
#include "physics/soft/meet_soft.h"
#include "physics/soft/topology.h"

typedef struct Crossing {
    const SkinPair *pair;
    uint32_t ends[2];
    uint32_t face; // the lowest that it crosses, or NONE
} Crossing;

static bool try_face(void *context, uint32_t face) {
    Crossing *crossing = context;
    const SkinPair *pair = crossing->pair;
    const uint32_t *at = pair->other.faces[face].corners;
    for (int i = 0; i < 3 && pair->itself; i++) {
        if (at[i] == crossing->ends[0] || at[i] == crossing->ends[1]) {
            return true;
        }
    }
    Vec3 corners[3] = {pair->other.points[at[0]], pair->other.points[at[1]], pair->other.points[at[2]]};
    if (face < crossing->face &&
        segment_crosses(pair->own.points[crossing->ends[0]], pair->own.points[crossing->ends[1]], corners)) {
        crossing->face = face;
    }
    return true;
}

// The lips of a tear lie along each other, and cross without being tangled.
static bool were_built_apart(const Crossing *crossing) {
    const Soft *soft = crossing->pair->own.soft;
    const uint32_t *at = soft->faces.items[crossing->face].corners;
    bool apart = true;
    for (int i = 0; i < 6; i++) {
        apart &= !vec3_equal(soft->particles.items[at[i / 2]].rest,
                             soft->particles.items[crossing->ends[i % 2]].rest);
    }
    return apart;
}

// Lists the edges that cross a face in the scratch's entries: `key` has the ends, and `item` the face.
// Returns the sets of points that the other edges join.
static uint32_t *crossings_find(const SkinPair *pair, Tree faces, Bounds near) {
    PhysdWorld *world = pair->world;
    SoftShaping *shaping = &world->scratch.soft.shaping;
    const Soft *soft = pair->own.soft;
    bool sheet = soft->cells.count == 0;
    uint32_t *sets = sets_start(world, &shaping->sets, pair->own.point_count);
    shaping->entries.count = 0;
    for (uint32_t i = 0; i < (sheet ? soft->edges.count : 3 * pair->own.face_count); i++) {
        const uint32_t *at = sheet ? soft->edges.items[i].element.particles : pair->own.faces[i / 3].corners;
        Crossing crossing = {pair, {at[sheet ? 0 : i % 3], at[sheet ? 1 : (i + 1) % 3]}, NONE};
        if (!sheet && crossing.ends[0] > crossing.ends[1]) {
            continue; // the face across it has it the other way
        }
        Vec3 from = pair->own.points[crossing.ends[0]];
        Bounds bounds = bounds_include((Bounds){from, from}, pair->own.points[crossing.ends[1]]);
        if ((point_may_meet(pair, crossing.ends[0]) || point_may_meet(pair, crossing.ends[1])) &&
            bounds_overlap(bounds, near)) {
            tree_overlap(faces, world->runtime.isa, bounds, try_face, &crossing);
        }
        if (crossing.face != NONE && (!pair->itself || were_built_apart(&crossing))) {
            *array_push(world, shaping->entries) =
                (SoftEntry){.key = edge_key(crossing.ends[0], crossing.ends[1]), .item = crossing.face};
        } else {
            sets_join(sets, crossing.ends[0], crossing.ends[1]);
        }
    }
    return sets;
}

static void lead_back(const SkinPair *pair, uint32_t point, uint32_t face) {
    const uint32_t *at = pair->other.faces[face].corners;
    const Vec3 *corners = pair->other.points;
    Vec3 position = pair->own.points[point];
    Vec3 normal = skin_face_normal(&pair->other, face);
    float height = vec3_dot(vec3_sub(position, corners[at[0]]), normal);
    SoftContact *contact = skin_pair_contact(pair, position, height < 0.0f ? normal : vec3_negate(normal),
                                             -fabsf(height) - pair->skins);
    contact->untangles = true;
    skin_weigh_point(&pair->own, point, 1.0f, contact);
    contact->own = contact->count;
    skin_weigh_face(&pair->other, face,
                    triangle_shares(position, corners[at[0]], corners[at[1]], corners[at[2]]), -1.0f,
                    contact);
    pair->probes[point] = (SoftProbe){contact->normal, contact->separation};
}

bool contacts_of_tangles(const SkinPair *pair, Tree faces, Bounds near) {
    SoftShaping *shaping = &pair->world->scratch.soft.shaping;
    uint32_t *sets = crossings_find(pair, faces, near);
    if (shaping->entries.count == 0) {
        return false;
    }
    uint32_t *sizes = indices_fill(pair->world, &shaping->nodes, pair->own.point_count, 0);
    for (uint32_t i = 0; i < pair->own.point_count; i++) {
        sizes[sets_find(sets, i)]++;
    }
    for (uint32_t i = 0; i < shaping->entries.count; i++) {
        const SoftEntry *entry = &shaping->entries.items[i];
        uint32_t a = (uint32_t)(entry->key >> 32), b = (uint32_t)entry->key;
        uint32_t of_a = sets_find(sets, a), of_b = sets_find(sets, b);
        bool a_strayed = sizes[of_a] != sizes[of_b] ? sizes[of_a] < sizes[of_b] : of_a < of_b;
        if (of_a != of_b && pair->probes[a_strayed ? a : b].separation == INFINITY) {
            lead_back(pair, a_strayed ? a : b, entry->item);
        }
    }
    // Where the crossing divides nothing, its points meet nothing, and are free to slide apart.
    for (uint32_t i = 0; i < shaping->entries.count; i++) {
        uint32_t a = (uint32_t)(shaping->entries.items[i].key >> 32),
                 b = (uint32_t)shaping->entries.items[i].key;
        if (sets_find(sets, a) == sets_find(sets, b)) {
            pair->probes[a].separation = float_min(pair->probes[a].separation, pair->reach);
            pair->probes[b].separation = float_min(pair->probes[b].separation, pair->reach);
        }
    }
    return true;
}
