// What becomes of the bodies that are falling: what they land on, pass through, or miss.
#include "physd/character.h"
#include "physics/body/inertia.h"
#include "physics/body/sleep.h"
#include "physics/check/survey.h"
#include "physics/liquid/liquids.h"
#include "physics/vehicle/vehicles.h"
#include "physics/world/parts.h"

#define FLIGHT_CHORDS 12   // that stand for a parabola
#define MAX_FLIGHT 120.0   // s
#define GROUND_MARGIN 5.0f // m: how far a new ground reaches past everything
#define HEADROOM 0.1       // m
#define GROUND_THICKNESS 1.0f
#define SLAB_ASPECT 5.0f // a floor is at least this many times as wide as it is thick

// Whether something other than what is under it keeps it up.
static bool is_held(const Survey *survey, uint32_t index) {
    const PhysdWorld *world = survey->world;
    const Body *body = world_body(world, index);
    const Motion *motion = world_body_motion(world, index);
    if (body_has_part(world, index, PART_CHARACTER) &&
        physd_character_state(world, world_body_id(world, index)).mode != PHYSD_CHARACTER_AIRBORNE) {
        return true;
    }
    return assembly_note(survey, index)->anchored || body->gravity_scale <= 0.0f ||
           body->first_mover != NONE || (motion->dynamic && motion_is_asleep(motion)) ||
           vec3_is_zero(motion_unlocked(motion, survey->up, LOCK_TRANSLATION_SHIFT)) ||
           vehicle_wheels_on_ground(world, index) > 0;
}

static bool is_caught(const Swept *swept) {
    return swept->blocked.body != NONE || swept->unsure;
}

// Where it is from its start, after this share of its flight to below everything: x = v t + g t^2 / 2.
static Point flight_offset(const Survey *survey, uint32_t body, double share) {
    const Motion *motion = world_body_motion(survey->world, body);
    double gravity = (double)survey->gravity * motion->gravity_scale;
    double rise = vec3_dot(motion->now.velocity, survey->up);
    double drop = point_length(survey_drop(survey, (Stand){.body = body}));
    double seconds =
        share * double_min((rise + sqrt(rise * rise + 2.0 * gravity * drop)) / gravity, MAX_FLIGHT);
    return point_add_scaled(point_scale(point_from(motion->now.velocity), seconds), point_from(survey->up),
                            -0.5 * gravity * seconds * seconds);
}

static bool is_thrown(const Survey *survey, uint32_t body) {
    return !vec3_is_zero(vec3_cross(world_body_motion(survey->world, body)->now.velocity, survey->up));
}

static bool flight_meets_something(Survey *survey, uint32_t body) {
    Stand stand = {.body = body};
    for (int chord = 1; chord <= FLIGHT_CHORDS; chord++) {
        Point next = flight_offset(survey, body, (double)chord / FLIGHT_CHORDS);
        Swept swept = stand_sweep(survey, stand, point_sub(next, stand.offset), SWEEP_ANY_SIDE);
        if (is_caught(&swept)) {
            return true;
        }
        stand.offset = next;
    }
    return false;
}

static Swept fall_of(Survey *survey, uint32_t body, unsigned flags) {
    Stand stand = {.body = body};
    return stand_sweep(survey, stand, survey_drop(survey, stand), flags);
}

static bool will_be_caught(Survey *survey, uint32_t body) {
    const Note *note = survey_note(survey, body);
    if (note->rests || note->explained || note->misfit || is_held(survey, body)) {
        return true;
    }
    Swept swept = fall_of(survey, body, 0);
    return is_caught(&swept) || (is_thrown(survey, body) && flight_meets_something(survey, body));
}

static void note_landing(Survey *survey, uint32_t body) {
    Obstacle below = fall_of(survey, body, SWEEP_NEAREST).blocked;
    if (below.body != NONE && !body_is_firm(survey, below.body) &&
        assembly_note(survey, below.body)->caught) {
        survey_load(survey, body, below.body, PHYSD_LOAD_LANDS, world_body_center(survey->world, below.body));
    }
}

// Whether the ground stands on edge, with all that falls at rest on its +Z side.
static bool looks_z_up(const Survey *survey) {
    const PhysdWorld *world = survey->world;
    if (survey->ground == NONE || survey->up.y != 1.0f) {
        return false;
    }
    Bounds ground = body_outline(world, survey->ground);
    Vec3 half = bounds_half(ground);
    bool upright = SLAB_ASPECT * half.z < float_min(half.x, half.y);
    for (uint32_t i = 0; upright && i < survey->loose.count; i++) {
        uint32_t body = survey->loose.items[i];
        Vec3 center = vec3_from(world_body_center(world, body));
        upright = !is_thrown(survey, body) && center.z > ground.max.z &&
                  bounds_overlap(ground, (Bounds){{center.x, center.y, ground.max.z}, center});
    }
    return upright;
}

// Level with the top of the present ground, unless something that can fall is lower.
static PhysdFiller ground_under(const Survey *survey, Bounds reach) {
    float top = survey->ground != NONE ? body_level_outline(survey, survey->ground).max.y : 0.0f;
    for (uint32_t i = 0; i < survey->loose.count; i++) {
        top = float_min(top, body_level_outline(survey, survey->loose.items[i]).min.y);
    }
    Vec3 middle = bounds_center(reach);
    Vec3 size = vec3_scale(bounds_half(bounds_grow(reach, GROUND_MARGIN)), 2.0f);
    size = vec3_min(vec3(ceilf(size.x), GROUND_THICKNESS, ceilf(size.z)), vec3_splat(PHYSD_MAX_SIZE));
    Point center = {floor(middle.x + 0.5), floor(top * 1e3 + 0.5) / 1e3 - 0.5 * GROUND_THICKNESS,
                    floor(middle.z + 0.5)};
    return (PhysdFiller){quat_rotate_point(survey->level, center), survey->level, size};
}

// `drop` is how far it would have to fall to stand on the floor.
static void report_floor(Survey *survey, PhysdFindingKind kind, uint32_t body, const Obstacle *floor,
                         double drop) {
    PhysdFinding finding = finding_about(survey, kind, PHYSD_SEVERITY_ERROR, body, floor->body);
    finding.colliders[0] = floor->colliders[0];
    finding.colliders[1] = floor->colliders[1];
    finding.measure = drop;
    finding.top =
        point_add_scaled(world_body_pose(survey->world, body)->position, point_from(survey->up), -drop);
    survey_report(survey, finding);
}

// Rather than a post or a wall.
static bool is_floor(const Survey *survey, uint32_t body) {
    if (body == NONE) {
        return false;
    }
    Vec3 half = bounds_half(body_level_outline(survey, body));
    return 2.0f * float_min(half.x, half.z) >= half.y;
}

// It was put there, or has fallen through already. Dropping it again from above everything tells which.
static bool report_if_under_floor(Survey *survey, uint32_t body) {
    double rise = (double)survey->extent.max.y - body_level_outline(survey, body).min.y + HEADROOM;
    Point lift = point_scale(point_from(survey->up), rise);
    Swept swept =
        stand_sweep(survey, (Stand){body, lift}, point_scale(lift, -1.0), SWEEP_FIXED | SWEEP_NEAREST);
    bool passed = swept.blocked.body == NONE;
    const Obstacle *floor = passed ? &swept.passed : &swept.blocked;
    // Beside a solid floor, a trigger overhead is only a trigger.
    bool meant_solid = floor->solid || survey->ground == NONE;
    if (survey_note(survey, body)->next != body || !is_floor(survey, floor->body) || !meant_solid ||
        world_liquid(survey->world, floor->body) != NULL) {
        return false;
    }
    report_floor(survey, passed ? PHYSD_FINDING_FALLS_THROUGH : PHYSD_FINDING_UNDER_FLOOR, body, floor,
                 floor->distance - rise);
    return true;
}

// A body is dynamic unless it says otherwise, which is easily forgotten for a floor. It is the lowest body of
// a scene that has no other floor: a still, level slab, with the next lowest over it.
static bool report_if_floor_is_loose(Survey *survey, PhysdFinding *finding) {
    uint32_t lowest[2] = {NONE, NONE};
    float heights[2] = {INFINITY, INFINITY};
    for (uint32_t i = 0; i < survey->loose.count; i++) {
        uint32_t body = survey->loose.items[i];
        float height = body_level_outline(survey, body).min.y;
        if (height < heights[1]) {
            int place = height < heights[0] ? 0 : 1;
            lowest[1] = lowest[0];
            heights[1] = heights[0];
            lowest[place] = body;
            heights[place] = height;
        }
    }
    if (lowest[1] == NONE || is_floor(survey, survey->ground)) {
        return false;
    }
    const Body *body = world_body(survey->world, lowest[0]);
    Bounds slab = body_level_outline(survey, lowest[0]);
    Vec3 half = bounds_half(slab);
    Vec3 over = vec3_sub(bounds_center(body_level_outline(survey, lowest[1])), bounds_center(slab));
    bool bears = over.y > half.y && fabsf(over.x) < half.x && fabsf(over.z) < half.z;
    if (!bears || SLAB_ASPECT * half.y > float_min(half.x, half.z) || body->soft ||
        is_thrown(survey, lowest[0]) || assembly_note(survey, lowest[0])->caught ||
        body_has_part(survey->world, lowest[0], PART_VEHICLE)) {
        return false;
    }
    *finding =
        finding_about(survey, PHYSD_FINDING_OVER_NOTHING, PHYSD_SEVERITY_WARNING, lowest[0], lowest[1]);
    return true;
}

static bool can_be_stopped(const Compound *compound) {
    for (const Piece *piece = compound->pieces; piece < compound->pieces + compound->piece_count; piece++) {
        if (piece_is_solid(piece) && piece->group != 0 && piece->mask != 0) {
            return true;
        }
    }
    return false;
}

// All that are over nothing make one finding, since one ground catches them. With no floor at all, the fall
// is probably what the scene is about, and certainly once it is under way.
static void report_fallers(Survey *survey) {
    uint32_t index = NONE;
    Bounds reach = survey->extent;
    PhysdSeverity severity = is_floor(survey, survey->ground) ? PHYSD_SEVERITY_WARNING : PHYSD_SEVERITY_NOTE;
    bool meant = severity == PHYSD_SEVERITY_NOTE && survey->world->state.tick > 0;
    for (uint32_t i = 0; i < survey->loose.count; i++) {
        uint32_t body = survey->loose.items[i];
        if (assembly_note(survey, body)->caught) {
            continue;
        }
        Obstacle passed = fall_of(survey, body, 0).passed;
        if (passed.body != NONE) {
            report_floor(survey, PHYSD_FINDING_FALLS_THROUGH, body, &passed, passed.distance);
        } else if (!report_if_under_floor(survey, body) && !meant &&
                   can_be_stopped(world_body_compound(survey->world, body))) {
            if (index == NONE) {
                index = survey_report(
                    survey, finding_about(survey, PHYSD_FINDING_OVER_NOTHING, severity, body, NONE));
            }
            survey_add_member(survey, index, body);
            Point landing =
                point_add(world_body_center(survey->world, body), flight_offset(survey, body, 1.0));
            reach = bounds_include(reach, vec3_from(quat_unrotate_point(survey->level, landing)));
        }
    }
    if (index == NONE) {
        return;
    }
    PhysdFinding *finding = &survey->findings.items[index];
    if (looks_z_up(survey)) {
        *finding = finding_about(survey, PHYSD_FINDING_Z_UP, PHYSD_SEVERITY_ERROR, finding->bodies[0].index,
                                 survey->ground);
        finding->cure = survey->gravity;
    } else if (!report_if_floor_is_loose(survey, finding)) {
        finding->box = ground_under(survey, reach);
    }
}

void check_falls(Survey *survey) {
    if (survey->gravity == 0.0f) {
        return;
    }
    uint32_t stride = survey_stride(survey, survey->loose.count);
    for (uint32_t i = 0; i < survey->loose.count; i++) {
        Note *assembly = assembly_note(survey, survey->loose.items[i]);
        assembly->caught = assembly->caught || i % stride != 0 || survey->tests_left <= 0 ||
                           will_be_caught(survey, survey->loose.items[i]);
    }
    report_fallers(survey);
    for (uint32_t i = 0; i < survey->loose.count && survey->tests_left > 0; i += stride) {
        uint32_t body = survey->loose.items[i];
        const Note *note = survey_note(survey, body);
        if (body_can_crush(survey, body) && !note->rests && !note->misfit && !is_held(survey, body)) {
            note_landing(survey, body);
        }
    }
}
