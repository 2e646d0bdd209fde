// The three ways to open a body: overloaded edges, a cut, and a region.
#include "physics/soft/tear.h"

#include "physics/base/error.h"
#include "physics/math/decay.h"
#include "physics/query/caster.h"
#include "physics/soft/split.h"

#define AT_ONCE_LOAD 2.0f // times the threshold: past this an edge does not wait its turn

static Vec3 part_center(const Soft *soft, uint32_t part, bool at_rest) {
    Vec3 sum = {0};
    for (uint32_t i = 0; i < soft_part_corners(soft); i++) {
        const SoftParticle *particle = &soft->particles.items[soft_part(soft, part)[i]];
        sum = vec3_add(sum, at_rest ? particle->rest : particle->position);
    }
    return vec3_scale(sum, 1.0f / (float)soft_part_corners(soft));
}

// Nonzero for the particles on a solid's surface or a sheet's rim, where one has more edges than faces.
static const uint32_t *outside_mark(PhysdWorld *world, const Soft *soft) {
    uint32_t *outside = indices_fill(world, &world->scratch.soft.shaping.nodes, soft->particles.count, 0);
    for (uint32_t i = 0; i < 3 * soft->faces.count; i++) {
        outside[soft->faces.items[i / 3].corners[i % 3]]++;
    }
    for (uint32_t i = 0; i < 2 * soft->edges.count && soft->cells.count == 0; i++) {
        outside[soft->edges.items[i / 2].element.particles[i % 2]]--;
    }
    return outside;
}

float soft_edge_load(const Soft *soft, const SoftEdge *edge) {
    const uint32_t *ends = edge->element.particles;
    float length = vec3_length(
        vec3_sub(soft->particles.items[ends[1]].position, soft->particles.items[ends[0]].position));
    float strain = length / edge->length - 1.0f;
    float pull = soft_edge_stiffness(soft) * edge->length * (strain - edge->plastic);
    float by_strain = soft->def.tear_strain > 0.0f ? strain / soft->def.tear_strain : 0.0f;
    float by_force = soft->def.tear_force > 0.0f ? pull / soft->def.tear_force : 0.0f;
    return float_clamp(float_max(by_strain, by_force), 0.0f, 1e6f);
}

// Lists the overloaded edges in the scratch's entries, the most loaded first. `detail` is 1 for one that
// cannot wait.
static void edges_weigh(PhysdWorld *world, Soft *soft) {
    SoftShaping *shaping = &world->scratch.soft.shaping;
    const uint32_t *outside = soft->def.interior_toughness != 1.0f ? outside_mark(world, soft) : NULL;
    bool smooth = soft->def.tear_smoothing > 0.0f;
    float kept =
        smooth ? decay_over(1.0f / float_max(soft->def.tear_smoothing, 1e-6f), world_tick_seconds(world))
                     .remaining
               : 0.0f;
    if (smooth) {
        soft_own_moving(world, soft);
    }
    shaping->entries.count = 0;
    for (uint32_t i = 0; i < soft->edges.count; i++) {
        SoftEdge *edge = &soft->edges.items[i];
        float load = soft_edge_load(soft, edge);
        if (outside != NULL && !outside[edge->element.particles[0]] && !outside[edge->element.particles[1]]) {
            load /= soft->def.interior_toughness;
        }
        if (smooth) {
            load = edge->load = load + kept * (edge->load - load);
        }
        if (load > 1.0f) {
            *array_push(world, shaping->entries) =
                (SoftEntry){(uint64_t)(0x1p40f / load), i, load > AT_ONCE_LOAD};
        }
    }
    if (smooth) {
        soft_account(world, soft);
    }
    array_sort(shaping->entries, compare_entries);
}

// Whether a part lies ahead of a particle, as it looks toward another.
static bool part_is_ahead(const Soft *soft, uint32_t part, uint32_t particle, uint32_t toward) {
    Vec3 from = soft->particles.items[particle].rest;
    return vec3_dot(vec3_sub(part_center(soft, part, true), from),
                    vec3_sub(soft->particles.items[toward].rest, from)) > 0.0f;
}

// A marked particle splits across the edge that leads to its mark.
static bool breaks_across_edge(const Soft *soft, const Border *border, const void *context) {
    const uint32_t *marks = context;
    bool breaks = false;
    for (int i = 0; i < 3; i++) {
        uint32_t at = border->particles[i];
        breaks |= marks[at] != NONE && part_is_ahead(soft, border->parts[0], at, marks[at]) !=
                                           part_is_ahead(soft, border->parts[1], at, marks[at]);
    }
    return breaks;
}

// Lists each particle's parts: `heads` has its first corner, and `next` each corner's successor.
static void parts_link(PhysdWorld *world, const Soft *soft) {
    SoftShaping *shaping = &world->scratch.soft.shaping;
    uint32_t count = soft_part_corners(soft);
    uint32_t *heads = indices_fill(world, &shaping->nodes, soft->particles.count, NONE);
    uint32_t *next = array_resize(world, shaping->owners, (uint64_t)soft_part_count(soft) * count);
    for (uint32_t corner = 0; corner < shaping->owners.count; corner++) {
        uint32_t *head = &heads[soft_part(soft, corner / count)[corner % count]];
        next[corner] = *head;
        *head = corner;
    }
}

// How many parts the lesser side would get.
static uint32_t split_balance(const SoftShaping *shaping, const Soft *soft, uint32_t particle,
                              uint32_t toward) {
    uint32_t sides[2] = {0, 0};
    for (uint32_t corner = shaping->nodes.items[particle]; corner != NONE;
         corner = shaping->owners.items[corner]) {
        sides[part_is_ahead(soft, corner / soft_part_corners(soft), particle, toward)]++;
    }
    return sides[0] < sides[1] ? sides[0] : sides[1];
}

// Marks the end of each overloaded edge that splits more evenly. Returns how many it marked.
static uint32_t ends_choose(PhysdWorld *world, const Soft *soft, uint32_t *marks) {
    SoftShaping *shaping = &world->scratch.soft.shaping;
    uint32_t chosen = 0;
    parts_link(world, soft);
    for (uint32_t i = 0; i < shaping->entries.count; i++) {
        const SoftEntry *entry = &shaping->entries.items[i];
        const uint32_t *ends = soft->edges.items[entry->item].element.particles;
        if (chosen >= soft->def.max_tears_per_step && !entry->detail) {
            break;
        }
        if (marks[ends[0]] != NONE || marks[ends[1]] != NONE) {
            continue;
        }
        uint32_t first = split_balance(shaping, soft, ends[0], ends[1]);
        uint32_t second = split_balance(shaping, soft, ends[1], ends[0]);
        if (first + second > 0) {
            marks[ends[second > first]] = ends[second <= first];
            chosen++;
        }
    }
    return chosen;
}

void softs_tear(PhysdWorld *world) {
    SoftScratch *scratch = &world->scratch.soft;
    for (uint32_t i = 0; i < scratch->runs.count; i++) {
        uint32_t body = scratch->runs.items[i].body;
        Soft *soft = world_soft(world, body);
        if ((soft->def.tear_strain == 0.0f && soft->def.tear_force == 0.0f) ||
            !scratch->runs.items[i].sound) {
            continue;
        }
        edges_weigh(world, soft);
        if (scratch->shaping.entries.count == 0) {
            continue;
        }
        uint32_t *marks = indices_fill(world, &scratch->shaping.marks, soft->particles.count, NONE);
        PhysdTearReport report;
        if (ends_choose(world, soft, marks) > 0) {
            // In a world with no room for pieces, it holds.
            soft_open(world, body, &(Opening){PHYSD_TEAR_LOAD, breaks_across_edge, marks, marks}, &report,
                      NULL);
        }
    }
}

// A cut measured from the body's origin breaks a side if it passes between the centres of its two parts.
static bool breaks_by_cut(const Soft *soft, const Border *border, const void *context) {
    const PhysdSoftCut *cut = context;
    Point a = point_from(part_center(soft, border->parts[0], false));
    Point b = point_from(part_center(soft, border->parts[1], false));
    double above_a = point_dot(point_sub(a, cut->point), cut->normal);
    double above_b = point_dot(point_sub(b, cut->point), cut->normal);
    bool breaks = (above_a > 0.0) != (above_b > 0.0);
    for (int i = 0; i < 3 && breaks && cut->is_blade; i++) {
        Point crossing = point_add_scaled(a, point_sub(b, a), above_a / (above_a - above_b));
        Point edge = point_sub(cut->corners[(i + 1) % 3], cut->corners[i]);
        breaks = point_dot(point_cross(edge, point_sub(crossing, cut->corners[i])), cut->normal) >= 0.0;
    }
    return breaks;
}

typedef struct Request {
    PhysdBodyId id;
    const PhysdSoftCut *cut;
    const PhysdRegion *region;
    PhysdTearReport *report;
} Request;

static bool cut_body(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const Request *request = arguments;
    PhysdSoftCut cut = *request->cut;
    if (!soft_check_id(world, request->id, error)) {
        return false;
    }
    Point origin = world_body_pose(world, request->id.index)->position;
    for (int i = 0; i < 3; i++) {
        if (!error_check_vector(error, "", cut.is_blade ? cut.corners[i] : cut.point, PHYSD_MAX_COORDINATE)) {
            return false;
        }
        cut.corners[i] = point_sub(cut.corners[i], origin);
    }
    cut.point = cut.is_blade ? cut.corners[0] : point_sub(cut.point, origin);
    if (cut.is_blade) {
        cut.normal = point_cross(point_sub(cut.corners[1], cut.point), point_sub(cut.corners[2], cut.point));
    }
    if (!direction_normalize(&cut.normal)) {
        return cut.is_blade
                   ? error_set(error, PHYSD_INVALID, "", "the blade's corners must not lie in one line")
                   : error_set(error, PHYSD_INVALID, "normal", "must be finite and not zero");
    }
    return soft_open(world, request->id.index, &(Opening){PHYSD_TEAR_CUT, breaks_by_cut, &cut, NULL},
                     request->report, error);
}

bool physd_soft_cut(PhysdWorld *world, PhysdBodyId id, const PhysdSoftCut *cut, PhysdTearReport *report,
                    PhysdError *error) {
    return world_change(world, cut_body, &(Request){.id = id, .cut = cut, .report = report}, error);
}

static bool breaks_at_marks(const Soft *soft, const Border *border, const void *context) {
    (void)soft;
    const uint32_t *marks = context;
    return marks[border->particles[0]] != NONE || marks[border->particles[1]] != NONE ||
           marks[border->particles[2]] != NONE;
}

static bool tear_region(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const Request *request = arguments;
    if (!physd_region_check(world, request->id, request->region, error)) {
        return false;
    }
    SoftScratch *scratch = &world->scratch.soft;
    const Soft *soft = world_soft(world, request->id.index);
    uint32_t *marks = indices_fill(world, &scratch->shaping.marks, soft->particles.count, NONE);
    soft_select(world, soft, request->region);
    for (uint32_t i = 0; i < scratch->items.count; i++) {
        marks[scratch->items.items[i]] = 0;
    }
    return soft_open(world, request->id.index, &(Opening){PHYSD_TEAR_REGION, breaks_at_marks, marks, marks},
                     request->report, error);
}

bool physd_soft_tear(PhysdWorld *world, PhysdBodyId id, const PhysdRegion *region, PhysdTearReport *report,
                     PhysdError *error) {
    return world_change(world, tear_region, &(Request){.id = id, .region = region, .report = report}, error);
}

bool physd_soft_is_torn(const PhysdWorld *world, PhysdBodyId id) {
    return world_soft(world, id.index)->facts.torn != 0;
}

bool physd_soft_is_piece(const PhysdWorld *world, PhysdBodyId id) {
    const Soft *soft = world_soft(world, id.index);
    return soft != NULL && soft->facts.piece != 0;
}
