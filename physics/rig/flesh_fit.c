// Telling a region's separate pieces apart, fitting a cage to each, and binding the vertices to it.
#include "physics/base/error.h"
#include "physics/rig/flesh.h"
#include "physics/soft/topology.h"

#include <stdlib.h>

#define REGION_LOBES (PHYSD_MAX_FLESH_LOBES / 2)
#define TOUCH_GAP 1e-3f     // m: pieces whose bounds are this near touch
#define SMALL_TOUCHING 0.6f // of a lobe's size: a smaller piece that touches it is part of it
#define SMALL_APART 0.25f   // and one smaller still is, wherever it lies

#define THINNEST 0.2f       // a cage's least width, over its greatest
#define SHORTEST_SPOKE 0.3f // of the way to its bounds
#define LONGEST_SPOKE 1.75f // just past their corners

// Over the cage's size. Balls this large leave no gap for a finger, and they stand out by what a smooth mesh
// bulges between nodes.
#define BALL_RADIUS 0.17f
#define BALL_SKIN 0.02f

#define FURTHEST_PIVOT 4.0f // times the flesh's length
#define NEAREST_PIVOT 0.7f  // of the way from its centre to its base; a nearer one gives no lever
#define SOFT_CORE 0.6f      // of the soft zone's radius; from there out it fades
#define MOST_OVERHANG 1.1f  // a vertex further outside the cage moves as one this far out does
#define LEAST_PEAK 1.04f    // and one this far out is a peak: a smooth mesh bulges less

// A set of connected vertices.
typedef struct Scrap {
    Bounds bounds; // of what is soft
    uint32_t root;
} Scrap;

typedef struct Fitting {
    RigModel *model;
    RigPart *part;
    Flesh *flesh;
    const PhysdFlesh *def;
    uint32_t bone;
    const PhysdRigPatch *patches, *last;
    uint32_t first, count; // of the vertices, which the arrays below number from 0
    Vec3 *points;          // in the bone's frame
    uint32_t *sets;
    Scrap *scraps;
    Binding *bindings;
    uint32_t first_lobe;
} Fitting;

static float zone_softness(const PhysdFlesh *def, Vec3 point) {
    float distance = vec3_length(vec3_sub(point, def->soft_center));
    return def->soft_radius > 0.0f
               ? 1.0f - smooth_step(SOFT_CORE * def->soft_radius, def->soft_radius, distance)
               : 1.0f;
}

static float bounds_size(Bounds bounds) {
    return vec3_length(bounds_half(bounds));
}

static void scraps_join(const Fitting *fitting, const IndexedMesh *welded) {
    for (uint32_t i = 0; i < fitting->count; i++) {
        fitting->sets[i] = welded->welds[i];
        fitting->scraps[i] = (Scrap){BOUNDS_EMPTY, i};
    }
    for (uint32_t i = 0; i < 3 * welded->triangle_count; i++) {
        (void)sets_join(fitting->sets, welded->indices[i], welded->indices[edge_next(i)]);
    }
}

static void scraps_measure(const Fitting *fitting, const IndexedMesh *welded) {
    for (uint32_t i = 0; i < 3 * welded->triangle_count; i++) {
        Vec3 point = fitting->points[welded->indices[i]];
        if (zone_softness(fitting->def, point) > 0.0f) {
            Scrap *scrap = &fitting->scraps[sets_find(fitting->sets, welded->indices[i])];
            scrap->bounds = bounds_include(scrap->bounds, point);
        }
    }
}

// Boxes that touch are one piece. Until then, the scrap of each one's first vertex holds its bounds.
static void boxes_join(const Fitting *fitting) {
    for (const PhysdRigPatch *patch = fitting->patches; patch <= fitting->last; patch++) {
        uint32_t first = patch->first_vertex - fitting->first;
        if (!patch_is_box(fitting->model, patch)) {
            continue;
        }
        Bounds *bounds = &fitting->scraps[first].bounds;
        for (uint32_t i = 0; i < patch->vertex_count; i++) {
            *bounds = bounds_include(*bounds, fitting->points[first + i]);
        }
        for (const PhysdRigPatch *other = fitting->patches; other < patch; other++) {
            uint32_t other_first = other->first_vertex - fitting->first;
            if (bounds_overlap(bounds_grow(*bounds, TOUCH_GAP), fitting->scraps[other_first].bounds)) {
                (void)sets_join(fitting->sets, first, other_first);
            }
        }
    }
    for (const PhysdRigPatch *patch = fitting->patches; patch <= fitting->last; patch++) {
        fitting->scraps[patch->first_vertex - fitting->first].bounds = BOUNDS_EMPTY;
    }
}

static int compare_scraps(const void *a, const void *b) {
    const Scrap *left = a, *right = b;
    float excess = bounds_size(right->bounds) - bounds_size(left->bounds);
    return excess != 0.0f ? (excess > 0.0f ? 1 : -1) : compare_numbers(left->root, right->root);
}

// The lobe that a piece is part of, or `count` if it stands by itself. Lobes grow to hold what touches them.
static uint32_t scrap_place(Bounds piece, Bounds lobes[REGION_LOBES], uint32_t count) {
    Vec3 middle = bounds_center(piece);
    uint32_t nearest = 0;
    float least = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        bool touches = bounds_overlap(bounds_grow(piece, TOUCH_GAP), lobes[i]);
        if (bounds_contain(lobes[i], (Bounds){middle, middle}) ||
            (touches && bounds_size(piece) < SMALL_TOUCHING * bounds_size(lobes[i]))) {
            lobes[i] = bounds_union(lobes[i], piece);
            return i;
        }
        float distance = vec3_length(vec3_sub(middle, bounds_center(lobes[i]))) - bounds_size(lobes[i]);
        nearest = distance < least ? i : nearest;
        least = float_min(distance, least);
    }
    bool stands =
        count == 0 || (count < REGION_LOBES && bounds_size(piece) >= SMALL_APART * bounds_size(lobes[0]));
    return stands ? count : nearest;
}

// Largest first. Gives every vertex its lobe, and returns how many there are. What has no area, or is not
// soft, goes with the first.
static uint32_t scraps_group(const Fitting *fitting, Bounds lobes[REGION_LOBES]) {
    uint32_t scrap_count = 0, count = 0;
    for (uint32_t i = 0; i < fitting->count; i++) {
        Scrap scrap = fitting->scraps[i];
        fitting->bindings[i].lobe = (uint16_t)fitting->first_lobe;
        fitting->scraps[scrap_count] = scrap;
        scrap_count +=
            scrap.bounds.min.x <= scrap.bounds.max.x && bounds_size(scrap.bounds) >= PHYSD_MIN_SIZE;
    }
    qsort(fitting->scraps, scrap_count, sizeof(Scrap), compare_scraps);
    for (const Scrap *scrap = fitting->scraps; scrap < fitting->scraps + scrap_count; scrap++) {
        uint32_t lobe = scrap_place(scrap->bounds, lobes, count);
        if (lobe == count) {
            lobes[count++] = scrap->bounds;
        }
        fitting->bindings[scrap->root].lobe = (uint16_t)(fitting->first_lobe + lobe);
    }
    for (uint32_t i = 0; i < fitting->count; i++) {
        fitting->bindings[i].lobe = fitting->bindings[sets_find(fitting->sets, i)].lobe;
    }
    return count;
}

// Where the lobe's bounds are a cube from -1 to 1, and so the lobe is about a ball.
static Vec3 lobe_rounded(const Lobe *lobe, Vec3 point) {
    return vec3_mul(vec3_sub(point, lobe->center), vec3_inverse(lobe->half));
}

// Lengthens each spoke that passes through the triangle further out.
static void spokes_reach(const Sphere *sphere, const Vec3 corners[3], float lengths[SHELL_NODES]) {
    Vec3 sides[3];
    for (int i = 0; i < 3; i++) {
        sides[i] = vec3_cross(corners[(i + 1) % 3], corners[(i + 2) % 3]);
    }
    float volume = vec3_dot(sides[0], corners[0]);
    Mat3 shares = {sides[0], sides[1], sides[2]};
    for (uint32_t node = 0; node < SHELL_NODES && fabsf(volume) > 1e-12f; node++) {
        Vec3 weights = vec3_scale(mat3_apply_transposed(shares, sphere->directions[node]), 1.0f / volume);
        float inverse = weights.x + weights.y + weights.z;
        if (inverse * LONGEST_SPOKE > 1.0f && vec3_smallest(weights) >= -1e-3f * inverse) {
            lengths[node] = float_max(lengths[node], 1.0f / inverse);
        }
    }
}

// Each node goes out to the last triangle on its spoke. Where the mesh is open, it stays on the ball.
static void lobe_shrink(const Fitting *fitting, uint32_t index, const IndexedMesh *welded) {
    const Sphere *sphere = &fitting->flesh->sphere;
    Lobe *lobe = &fitting->flesh->lobes[index];
    float lengths[SHELL_NODES] = {0};
    uint32_t face = 0;
    for (const uint32_t *at = welded->indices; at < welded->indices + 3 * welded->triangle_count; at += 3) {
        Vec3 corners[3], shares;
        bool meets_spoke = false;
        for (int i = 0; i < 3 && fitting->bindings[at[0]].lobe == index; i++) {
            uint32_t before = face;
            corners[i] = lobe_rounded(lobe, fitting->points[at[i]]);
            face = sphere_locate(sphere, corners[i], face, &shares);
            meets_spoke |= (i > 0 && face != before) || vec3_largest(shares) > 0.99f;
        }
        if (meets_spoke) {
            spokes_reach(sphere, corners, lengths);
        }
    }
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        float length = lengths[i] > 0.0f ? float_max(lengths[i], SHORTEST_SPOKE) : 1.0f;
        lobe->nodes[i].rest = vec3_scale(vec3_mul(sphere->directions[i], lobe->half), length);
    }
}

static void lobe_measure(const Sphere *sphere, Lobe *lobe) {
    Vec3 spokes[SHELL_NODES], normals[SHELL_NODES] = {0};
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        spokes[i] = lobe->nodes[i].rest;
        lobe->size += vec3_length(spokes[i]) / SHELL_NODES;
        lobe->outer = float_max(lobe->outer, vec3_length(spokes[i]));
    }
    for (uint32_t face = 0; face < SHELL_FACES; face++) {
        const uint8_t *at = sphere->faces[face];
        Vec3 area =
            vec3_cross(vec3_sub(spokes[at[1]], spokes[at[0]]), vec3_sub(spokes[at[2]], spokes[at[0]]));
        for (int i = 0; i < 3; i++) {
            normals[at[i]] = vec3_add(normals[at[i]], area);
        }
    }
    lobe->volume = cage_volume(sphere, spokes);
    lobe->ball = float_min(BALL_RADIUS * lobe->size, SHORTEST_SPOKE * vec3_smallest(lobe->half));
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        Vec3 normal = vec3_normalize_or(normals[i], sphere->directions[i]);
        lobe->nodes[i].tuck = vec3_scale(normal, -lobe->ball * (1.0f - BALL_SKIN / BALL_RADIUS));
    }
}

// The axis that was named, or else the one nearest the guess.
static Vec3 axis_choose(PhysdAxis named, Vec3 guess) {
    Vec3 sizes = vec3_abs(guess);
    int axis = sizes.y >= vec3_largest(sizes) ? 1 : sizes.z >= sizes.x ? 2 : 0;
    float sign = vec3_axis(guess, axis) < 0.0f ? -1.0f : 1.0f;
    if (named != PHYSD_AXIS_AUTO) {
        axis = ((int)named - 1) / 2;
        sign = named % 2 == 1 ? 1.0f : -1.0f;
    }
    return vec3_scale(vec3(axis == 0, axis == 1, axis == 2), sign);
}

// The free end is away from the bone's pivot or, if that is in the middle, from its parent's. Else it is up.
static Vec3 tip_guess(const Fitting *fitting, Bounds region, Vec3 up) {
    const RigBone *bone = &fitting->model->bones[fitting->bone];
    Vec3 away = bounds_center(region), per_half = vec3_inverse(bounds_half(region));
    if (vec3_within(vec3_mul(away, per_half), 0.25f) && bone->parent != NONE) {
        away = vec3_sub(away, frame_unapply(bone->rest, fitting->model->bones[bone->parent].rest.position));
    }
    away = vec3_mul(away, per_half);
    return vec3_within(away, 0.25f) ? up : away;
}

// Where a node is along an axis, from 0 to 1.
static float lobe_level(const Lobe *lobe, uint32_t node, Vec3 axis) {
    return float_clamp(
        0.5f + 0.5f * vec3_dot(vec3_mul(lobe->nodes[node].rest, vec3_inverse(lobe->half)), axis), 0.0f, 1.0f);
}

static void lobe_anchor(const PhysdFlesh *def, Lobe *lobe, Vec3 tip, Vec3 up) {
    bool hangs = vec3_dot(tip, up) == 0.0f;
    lobe->sideways = vec3_abs(vec3_cross(tip, up));
    for (uint32_t i = 0; i < CAGE_NODES; i++) {
        CageNode *node = &lobe->nodes[i];
        float top = hangs ? smooth_step(def->anchor_from, def->anchor_full, lobe_level(lobe, i, up)) : 0.0f;
        node->depth = lobe_level(lobe, i, tip);
        node->freedom = smooth_step(def->anchor_depth[0], def->anchor_depth[1], node->depth) *
                        (1.0f - def->anchor_hold * top);
        node->swell = sqrtf(node->freedom);
    }
}

static bool lobe_hang(const Fitting *fitting, Lobe *lobe, Vec3 tip, PhysdError *error) {
    PhysdFleshPivot pivot = fitting->def->pivot;
    Vec3 from_base = vec3_mul(tip, lobe->half);
    Vec3 arm = pivot.kind == PHYSD_PIVOT_POINT ? vec3_sub(lobe->center, pivot.point) : lobe->center;
    bool far =
        pivot.kind != PHYSD_PIVOT_AUTO && vec3_length(arm) > FURTHEST_PIVOT * 2.0f * vec3_largest(lobe->half);
    bool near = vec3_length(arm) < NEAREST_PIVOT * vec3_length(from_base);
    lobe->arm = pivot.kind == PHYSD_PIVOT_AUTO || far || near ? from_base : arm;
    return !far ||
           rig_part_warn(fitting->model, fitting->part, error,
                         "swings about its own base: its pivot is %.3g m away, over four times its length",
                         vec3_length(arm));
}

Binding flesh_bind(const Flesh *flesh, const PhysdFlesh *def, uint32_t lobe, Vec3 point, uint32_t face) {
    const Lobe *cage = &flesh->lobes[lobe];
    Vec3 rounded = lobe_rounded(cage, point), shares, on_face = {0};
    face = sphere_locate(&flesh->sphere, rounded, face, &shares);
    float per_spoke[3];
    for (int i = 0; i < 3; i++) {
        uint32_t node = flesh->sphere.faces[face][i];
        per_spoke[i] = 1.0f / vec3_length(vec3_mul(cage->nodes[node].rest, vec3_inverse(cage->half)));
        on_face = vec3_add_scaled(on_face, flesh->sphere.directions[node], vec3_axis(shares, i));
    }
    // These weights of the three nodes give the point itself, so an even stretch or turn is followed exactly.
    shares = vec3_scale(vec3_mul(shares, vec3(per_spoke[0], per_spoke[1], per_spoke[2])),
                        vec3_length(rounded) / vec3_length(on_face));
    float excess = float_max((shares.x + shares.y + shares.z) / MOST_OVERHANG, 1.0f);
    return (Binding){(uint16_t)lobe, (uint16_t)face, zone_softness(def, point),
                     vec3_scale(shares, 1.0f / excess)};
}

// The vertex that stands furthest out of each face, if it is wholly soft.
static void lobe_find_peaks(const Fitting *fitting, uint32_t index) {
    Lobe *lobe = &fitting->flesh->lobes[index];
    float heights[SHELL_FACES] = {0};
    for (uint32_t i = 0; i < fitting->count; i++) {
        const Binding *binding = &fitting->bindings[i];
        if (binding->lobe != index || binding->softness < 1.0f) {
            continue;
        }
        Vec3 spoke = vec3_sub(fitting->points[i], lobe->center), followed = {0};
        for (int corner = 0; corner < 3; corner++) {
            Vec3 rest = lobe->nodes[fitting->flesh->sphere.faces[binding->face][corner]].rest;
            followed = vec3_add_scaled(followed, rest, vec3_axis(binding->shares, corner));
        }
        float total = binding->shares.x + binding->shares.y + binding->shares.z;
        float height = total > LEAST_PEAK ? total * vec3_length(spoke) / vec3_length(followed) : 0.0f;
        if (height > heights[binding->face]) {
            heights[binding->face] = height;
            lobe->peaks[binding->face] = (Peak){binding->face, binding->shares, vec3_sub(spoke, followed)};
        }
    }
    for (uint32_t face = 0; face < SHELL_FACES; face++) {
        if (heights[face] > 0.0f) {
            lobe->peaks[lobe->peak_count++] = lobe->peaks[face];
        }
    }
}

static bool lobes_fit(Fitting *fitting, const IndexedMesh *welded, PhysdError *error) {
    Flesh *flesh = fitting->flesh;
    Bounds bounds[REGION_LOBES], region = BOUNDS_EMPTY;
    scraps_join(fitting, welded);
    boxes_join(fitting);
    scraps_measure(fitting, welded);
    uint32_t count = scraps_group(fitting, bounds);
    if (count == 0) {
        return error_set(error, PHYSD_INVALID, "soft_radius", "the soft zone holds no vertices of \"%s\"",
                         fitting->model->def.bones[fitting->bone].name);
    }
    for (uint32_t i = 0; i < count; i++) {
        Lobe *lobe = &flesh->lobes[flesh->lobe_count];
        Vec3 half = bounds_half(bounds[i]);
        lobe->bone = fitting->bone;
        lobe->center = bounds_center(bounds[i]);
        lobe->half = vec3_max(half, vec3_splat(THINNEST * vec3_largest(half)));
        region = bounds_union(
            region, (Bounds){vec3_sub(lobe->center, lobe->half), vec3_add(lobe->center, lobe->half)});
        lobe_shrink(fitting, flesh->lobe_count++, welded);
        lobe_measure(&flesh->sphere, lobe);
    }
    Vec3 upright = quat_unrotate(fitting->model->bones[fitting->bone].rest.rotation, vec3(0.0f, 1.0f, 0.0f));
    Vec3 up = axis_choose(fitting->def->up, upright);
    Vec3 tip = axis_choose(fitting->def->tip, tip_guess(fitting, region, up));
    for (Lobe *lobe = flesh->lobes + fitting->first_lobe; lobe < flesh->lobes + flesh->lobe_count; lobe++) {
        lobe_anchor(fitting->def, lobe, tip, up);
        if (!lobe_hang(fitting, lobe, tip, error)) {
            return false;
        }
    }
    for (uint32_t i = 0, face = 0; i < fitting->count; face = fitting->bindings[i++].face) {
        fitting->bindings[i] =
            flesh_bind(flesh, fitting->def, fitting->bindings[i].lobe, fitting->points[i], face);
    }
    for (uint32_t lobe = fitting->first_lobe; lobe < flesh->lobe_count; lobe++) {
        lobe_find_peaks(fitting, lobe);
    }
    return true;
}

bool flesh_fit(RigModel *model, RigPart *part, Flesh *flesh, uint32_t bone, uint32_t first, uint32_t end,
               PhysdError *error) {
    const PhysdRigPatch *patches = flesh->mesh.whole.patches;
    Fitting fitting = {model,
                       part,
                       flesh,
                       &part->def->flesh,
                       bone,
                       patches + first,
                       patches + end - 1,
                       .first = patches[first].first_vertex,
                       .first_lobe = flesh->lobe_count};
    fitting.count = fitting.last->first_vertex + fitting.last->vertex_count - fitting.first;
    fitting.bindings = flesh->bindings + fitting.first;
    fitting.scraps = calloc(fitting.count, sizeof(Scrap) + sizeof(Vec3) + sizeof(uint32_t));
    if (fitting.scraps == NULL) {
        return rig_mesh_out_of_memory(error);
    }
    fitting.points = (Vec3 *)(fitting.scraps + fitting.count);
    fitting.sets = (uint32_t *)(fitting.points + fitting.count);
    Pose rest = frame_pose(model->bones[bone].rest);
    for (uint32_t i = 0; i < fitting.count; i++) {
        fitting.points[i] = vec3_from(pose_unapply(rest, flesh->mesh.vertices[fitting.first + i]));
    }
    IndexedMesh welded;
    bool fitted =
        rig_mesh_weld(&flesh->mesh, first, end, &welded, error) && lobes_fit(&fitting, &welded, error);
    indexed_mesh_free(&welded);
    free(fitting.scraps);
    return fitted;
}
