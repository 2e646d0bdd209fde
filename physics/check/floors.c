// Gaps in a floor: between level pieces of fixed bodies whose edges run side by side.
#include "physd/geometry.h"
#include "physics/check/survey.h"
#include "physics/query/caster.h"

#define ALIGNED_COSINE 0.9999f
#define LEVEL_STEP 0.03f  // m: tops that differ by more are steps, not one floor
#define MIN_GAP 4e-3f     // m: the solver mends a narrower seam
#define PROBE_INSET 0.01f // m: how far past an edge a ray looks

// A crack is at most this wide in m, this share of the tiles beside it, and this share of its own length.
#define MAX_CRACK 0.5f
#define CRACK_TILE_SHARE 0.25f
#define CRACK_LENGTH_SHARE 0.5f

// A wider hole, up to a missing tile or this many m, counts only when something is about to fall into it.
#define MAX_HOLE 4.0f
#define HOLE_TILE_SHARE 1.05f

#define MIN_TILE_ASPECT 0.5f // of its width to its thickness; what is narrower is a wall or a post
#define MIN_FILLER 0.05f     // m thick

// A piece, in a frame whose Y is up.
typedef struct Tile {
    uint32_t body;
    const Piece *piece;
    Pose pose;
    Vec3 half;
} Tile;

// In the piece's frame, where a hull or a surface need not be centred.
static Bounds piece_box(const Compound *compound, const Piece *piece) {
    const Shape *shape = &piece->shape;
    Bounds box = {vec3_negate(shape->half), shape->half};
    if (shape->kind == SHAPE_HULL) {
        box = BOUNDS_EMPTY;
        for (uint32_t i = 0; i < shape->hull->vertex_count; i++) {
            box = bounds_include(box, shape->hull->vertices[i]);
        }
    } else if (shape->kind == SHAPE_SURFACE) {
        const PhysdCollider *collider = &compound->colliders[piece->collider];
        const PhysdGeometryReport *report = physd_geometry_report(collider->shape.geometry);
        Vec3 shift = quat_unrotate(piece->rotation, vec3_sub(collider->position, piece->position));
        box = (Bounds){vec3_from(point_offset(report->bounds_min, shift)),
                       vec3_from(point_offset(report->bounds_max, shift))};
    }
    return box;
}

static bool tile_of(const Survey *survey, uint32_t body, uint32_t index, Tile *tile) {
    const Piece *piece = &world_body_compound(survey->world, body)->pieces[index];
    ShapeKind kind = piece->shape.kind;
    if (!piece_is_solid(piece) || (kind != SHAPE_BOX && kind != SHAPE_HULL && kind != SHAPE_SURFACE)) {
        return false;
    }
    Pose pose = piece_world_pose(piece, world_body_pose(survey->world, body));
    Vec3 up = quat_unrotate(pose.rotation, survey->up);
    if (vec3_largest(vec3_abs(up)) < ALIGNED_COSINE) {
        return false;
    }
    Quat turn = up.y < -0.5f ? (Quat){1.0f, 0.0f, 0.0f, 0.0f}
                             : quat_normalize((Quat){roundf(up.z), 0.0f, -roundf(up.x), 1.0f + roundf(up.y)});
    Bounds box = piece_box(world_body_compound(survey->world, body), piece);
    pose = pose_compose(pose, (Pose){point_from(bounds_center(box)), turn});
    *tile = (Tile){body, piece, pose, vec3_abs(quat_unrotate(turn, bounds_half(box)))};
    return float_min(tile->half.x, tile->half.z) >= MIN_TILE_ASPECT * tile->half.y;
}

// The first fixed solid on the way down from a point of the tile's frame, or NONE.
static uint32_t ground_at(Survey *survey, const Tile *tile, Vec3 from, float reach) {
    const PhysdWorld *world = survey->world;
    Point origin = pose_apply(tile->pose, point_from(from));
    Point end = point_add_scaled(origin, point_from(survey->up), -reach);
    Neighbours near;
    neighbours_find(world, bounds_union(bounds_at((Bounds){0}, origin), bounds_at((Bounds){0}, end)), &near);
    PhysdHit hit;
    Caster caster = {
        .world = world,
        .test = caster_test_ray,
        .path = {.origin = origin, .direction = point_from(vec3_negate(survey->up)), .reach = reach},
        .hits = &hit,
        .capacity = 1};
    for (uint32_t i = 0; i < near.count; i++) {
        if (body_is_firm(survey, near.bodies[i])) {
            caster_run_body(&caster, near.bodies[i]);
        }
    }
    survey->tests_left--;
    return caster.count > 0 ? hit.body.index : NONE;
}

// The space between two tiles, in the first one's frame.
typedef struct Gap {
    Bounds box;
    Vec3 across; // X or Z
    float width, length;
    float tile_width; // of the narrower, across it
} Gap;

static bool gap_between(const Tile *tile, const Tile *other, Gap *gap) {
    Pose relative = pose_relative(tile->pose, other->pose);
    Vec3 half = vec3_abs(quat_rotate(relative.rotation, other->half));
    Vec3 center = vec3_from(relative.position);
    Vec3 low = vec3_max(vec3_negate(tile->half), vec3_sub(center, half));
    Vec3 high = vec3_min(tile->half, vec3_add(center, half));
    if (fabsf(center.y + half.y - tile->half.y) > LEVEL_STEP || (low.x > high.x) == (low.z > high.z) ||
        vec3_largest(vec3_abs(quat_rotate(relative.rotation, vec3(1.0f, 0.0f, 0.0f)))) < ALIGNED_COSINE) {
        return false;
    }
    gap->across = low.x > high.x ? vec3(1.0f, 0.0f, 0.0f) : vec3(0.0f, 0.0f, 1.0f);
    low.y = float_min(low.y, high.y - MIN_FILLER);
    gap->box = (Bounds){vec3_min(low, high), vec3_max(low, high)};
    Vec3 size = vec3_sub(gap->box.max, gap->box.min);
    gap->width = vec3_dot(size, gap->across);
    gap->length = size.x + size.z - gap->width;
    gap->tile_width = 2.0f * vec3_dot(vec3_min(tile->half, half), gap->across);
    return gap->width > MIN_GAP && gap->length > MIN_GAP;
}

// Whether there is floor on both sides of its middle, and none in it or just under it.
static bool gap_is_open(Survey *survey, const Tile *tile, const Gap *gap) {
    Vec3 above = bounds_center(gap->box);
    above.y = gap->box.max.y + LEVEL_STEP + PROBE_INSET;
    float aside = 0.5f * gap->width + PROBE_INSET;
    float shallow = 2.0f * (LEVEL_STEP + PROBE_INSET);
    return ground_at(survey, tile, above, gap->box.max.y - gap->box.min.y + shallow) == NONE &&
           ground_at(survey, tile, vec3_add_scaled(above, gap->across, aside), shallow) != NONE &&
           ground_at(survey, tile, vec3_add_scaled(above, gap->across, -aside), shallow) != NONE;
}

typedef struct Paving {
    Survey *survey;
    Tile tile;
    uint32_t other; // the body whose pieces are being visited
    Bounds reach;   // in the tile's frame
    uint32_t visits;
    const Gap *gap;
    uint32_t fallers[MAX_NEIGHBOURS];
    uint32_t faller_count, faller_visits;
} Paving;

static bool note_faller(void *context, uint32_t motion) {
    Paving *paving = context;
    const Survey *survey = paving->survey;
    uint32_t body = world_motion(survey->world, motion)->body;
    const Bounds *box = &paving->gap->box;
    Vec3 center = vec3_from(pose_unapply(paving->tile.pose, world_body_center(survey->world, body)));
    if (!body_is_firm(survey, body) && !survey_note(survey, body)->rests &&
        !assembly_note(survey, body)->anchored && center.x > box->min.x && center.x < box->max.x &&
        center.z > box->min.z && center.z < box->max.z &&
        vec3_smallest(body_sides(survey->world, body)) < paving->gap->width) {
        paving->fallers[paving->faller_count++] = body;
    }
    return ++paving->faller_visits < MAX_NEIGHBOURS;
}

static void find_fallers(Paving *paving, const Gap *gap) {
    const Survey *survey = paving->survey;
    Bounds column = gap->box;
    column.max.y = (float)(survey->extent.max.y - survey_height(survey, paving->tile.pose.position));
    paving->gap = gap;
    paving->faller_count = paving->faller_visits = 0;
    tree_overlap(world_tree(&survey->world->state.moving_tree), survey->world->runtime.isa,
                 bounds_transform(column, paving->tile.pose), note_faller, paving);
}

static void check_gap(Paving *paving, const Tile *other, const Gap *gap) {
    Survey *survey = paving->survey;
    const Tile *tile = &paving->tile;
    if (gap->width > float_min(HOLE_TILE_SHARE * gap->tile_width, MAX_HOLE)) {
        return;
    }
    bool crack = gap->width <= MAX_CRACK && gap->width <= CRACK_TILE_SHARE * gap->tile_width &&
                 gap->width <= CRACK_LENGTH_SHARE * gap->length;
    find_fallers(paving, gap);
    if ((!crack && paving->faller_count == 0) || !gap_is_open(survey, tile, gap)) {
        return;
    }
    PhysdSeverity severity = paving->faller_count > 0        ? PHYSD_SEVERITY_ERROR
                             : survey->thinnest < gap->width ? PHYSD_SEVERITY_WARNING
                                                             : PHYSD_SEVERITY_NOTE;
    PhysdFinding finding = finding_about(survey, PHYSD_FINDING_FLOOR_GAP, severity, tile->body, other->body);
    Vec3 middle = bounds_center(gap->box);
    finding.colliders[0] = tile->piece->collider;
    finding.colliders[1] = other->piece->collider;
    finding.point = pose_apply(tile->pose, (Point){middle.x, gap->box.max.y, middle.z});
    finding.badness = finding.measure = gap->width;
    finding.bound = survey->thinnest;
    finding.box = (PhysdFiller){pose_apply(tile->pose, point_from(middle)), tile->pose.rotation,
                                vec3_sub(gap->box.max, gap->box.min)};
    uint32_t index = survey_report(survey, finding);
    for (uint32_t i = 0; i < paving->faller_count; i++) {
        survey_note(survey, paving->fallers[i])->explained = true;
        survey_add_member(survey, index, paving->fallers[i]);
    }
}

// A pair is left to its smaller tile, which has the fewer neighbours.
static bool visit_piece(void *context, uint32_t index) {
    Paving *paving = context;
    const Tile *tile = &paving->tile;
    const Piece *piece = &world_body_compound(paving->survey->world, paving->other)->pieces[index];
    float larger_by = piece->shape.outer_radius - tile->piece->shape.outer_radius;
    bool later = paving->other != tile->body ? paving->other > tile->body : piece > tile->piece;
    Tile other;
    Gap gap;
    if ((larger_by > 0.0f || (larger_by == 0.0f && later)) &&
        tile_of(paving->survey, paving->other, index, &other) && gap_between(tile, &other, &gap)) {
        check_gap(paving, &other, &gap);
    }
    return ++paving->visits < MAX_NEIGHBOURS;
}

static bool visit_body(void *context, uint32_t body) {
    Paving *paving = context;
    const PhysdWorld *world = paving->survey->world;
    Pose tile_in_body = pose_relative(*world_body_pose(world, body), paving->tile.pose);
    paving->other = body;
    compound_overlap(world_body_compound(world, body), world->runtime.isa,
                     bounds_transform(paving->reach, tile_in_body), visit_piece, paving);
    return ++paving->visits < MAX_NEIGHBOURS;
}

static void check_tile(Paving *paving) {
    const PhysdWorld *world = paving->survey->world;
    Vec3 half = paving->tile.half;
    Vec3 out = vec3_add(half, vec3_min(vec3_scale(half, 2.0f * HOLE_TILE_SHARE), vec3_splat(MAX_HOLE)));
    paving->reach = (Bounds){{-out.x, half.y - LEVEL_STEP, -out.z}, {out.x, half.y + LEVEL_STEP, out.z}};
    paving->visits = 0;
    tree_overlap(world_tree(&world->state.fixed_tree), world->runtime.isa,
                 bounds_transform(paving->reach, paving->tile.pose), visit_body, paving);
}

void check_floors(Survey *survey) {
    Paving paving = {.survey = survey};
    uint64_t pieces_in_all = 0;
    for (uint32_t i = 0; i < survey->fixed.count; i++) {
        pieces_in_all += world_body_compound(survey->world, survey->fixed.items[i])->piece_count;
    }
    uint32_t stride = survey_stride(survey, pieces_in_all);
    uint32_t seen = 0;
    for (uint32_t i = 0; i < survey->fixed.count && survey->gravity > 0.0f; i++) {
        uint32_t body = survey->fixed.items[i];
        uint32_t pieces = world_body_compound(survey->world, body)->piece_count;
        for (uint32_t piece = 0; piece < pieces && survey->tests_left > 0; piece++) {
            if (seen++ % stride == 0 && tile_of(survey, body, piece, &paving.tile)) {
                check_tile(&paving);
            }
        }
    }
}
