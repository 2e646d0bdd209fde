// Bodies that touch as they stand: which rest on which, and which overlap.
#include "physics/body/sleep.h"
#include "physics/check/survey.h"

// An overlap counts past this share of the thinner body's thickness, kept between two depths in m.
#define OVERLAP_SHARE 0.015f
#define MIN_OVERLAP 2e-3f
#define MAX_OVERLAP 0.05f

// Bodies that the solver has pressed together are allowed this many times as much.
#define PRESSED_ALLOWANCE 4.0f

// Past this share of the thickness, pushing them out visibly throws things about.
#define DEEP_SHARE 0.1f

// A soft body's particles sink in by some of their spacing, which is at most about this share of it.
#define SOFT_THICKNESS_SHARE 0.1f

static float thickness_of(const Survey *survey, uint32_t body) {
    if (body_is_firm(survey, body)) {
        return INFINITY;
    }
    return world_body(survey->world, body)->soft
               ? SOFT_THICKNESS_SHARE / OVERLAP_SHARE * vec3_smallest(body_sides(survey->world, body))
               : 2.0f * world_body_compound(survey->world, body)->inner_radius;
}

// A body in motion may be up to a tick's travel inside another.
static float travel_of(const PhysdWorld *world, uint32_t body) {
    const Motion *motion = world_body_motion(world, body);
    if (motion == NULL) {
        return 0.0f;
    }
    float turning = vec3_length(motion->now.angular_velocity) * motion->turn_radius;
    return (vec3_length(motion->now.velocity) + turning) * world_tick_seconds(world);
}

// A scene that was saved in mid-motion has lost all but the spin.
static bool was_pressed(const PhysdWorld *world, uint32_t body) {
    const Motion *motion = world_body_motion(world, body);
    return motion->simulated || motion_is_asleep(motion) || !vec3_is_zero(motion->now.angular_velocity);
}

static bool is_movable(const Survey *survey, uint32_t body) {
    return !body_is_firm(survey, body) && !assembly_note(survey, body)->anchored;
}

static void report_overlap(Survey *survey, uint32_t body, uint32_t other, const Meeting *meeting,
                           float thickness) {
    bool apart = assembly_note(survey, body) != assembly_note(survey, other);
    bool swap = !is_movable(survey, body) && is_movable(survey, other);
    PhysdFinding finding =
        finding_about(survey, PHYSD_FINDING_OVERLAP,
                      meeting->depth > DEEP_SHARE * thickness ? PHYSD_SEVERITY_ERROR : PHYSD_SEVERITY_WARNING,
                      swap ? other : body, swap ? body : other);
    finding.colliders[0] = meeting->colliders[swap];
    finding.colliders[1] = meeting->colliders[!swap];
    finding.point = meeting->point;
    finding.badness = finding.measure = meeting->depth;
    finding.stuck = !apart || !is_movable(survey, finding.bodies[0].index);
    survey_report(survey, finding);
    if (apart && is_movable(survey, body) && is_movable(survey, other)) {
        bunch_join(survey, BUNCH_CLUMP, body, other);
    }
}

static void note_resting(Survey *survey, uint32_t upper, uint32_t lower, Point point) {
    if (assembly_note(survey, upper) != assembly_note(survey, lower)) {
        survey_note(survey, upper)->rests = true;
    }
    if (!body_is_firm(survey, upper) && !body_is_firm(survey, lower)) {
        survey_load(survey, upper, lower, PHYSD_LOAD_RESTS, point);
    }
}

// True if they overlap.
static bool check_pair(Survey *survey, uint32_t body, uint32_t other) {
    const PhysdWorld *world = survey->world;
    Meeting meeting;
    if (survey_note(survey, other)->misfit ||
        !stands_meet(survey, (Stand){.body = body}, (Stand){.body = other}, NULL, &meeting)) {
        return false;
    }
    float thickness = float_min(thickness_of(survey, body), thickness_of(survey, other));
    float allowed = float_clamp(OVERLAP_SHARE * thickness, MIN_OVERLAP, MAX_OVERLAP);
    allowed *= was_pressed(world, body) ? PRESSED_ALLOWANCE : 1.0f;
    bool attached = (world_body(world, body)->soft || world_body(world, other)->soft) &&
                    (assembly_note(survey, body) == assembly_note(survey, other) ||
                     assembly_note(survey, world_body(world, body)->soft ? body : other)->anchored);
    if (!attached && meeting.depth > allowed + travel_of(world, body) + travel_of(world, other)) {
        report_overlap(survey, body, other, &meeting, thickness);
        survey_note(survey, body)->rests |= body_is_firm(survey, other);
        return true;
    }
    float upward = survey->gravity > 0.0f ? vec3_dot(meeting.normal, survey->up) : 0.0f;
    if (fabsf(upward) > BEARING_COSINE) {
        note_resting(survey, upward > 0.0f ? body : other, upward > 0.0f ? other : body, meeting.point);
    }
    return false;
}

// A pair is left to its smaller body, which has the fewer neighbours.
static bool asks_about(const Survey *survey, uint32_t body, uint32_t other) {
    if (body_is_firm(survey, other)) {
        return true;
    }
    float own = world_body_motion(survey->world, body)->outer_radius;
    float others = world_body_motion(survey->world, other)->outer_radius;
    return own < others || (own == others && body < other);
}

// Those that can be moved apart make one finding for each clump.
static void gather_clumps(Survey *survey) {
    survey_keep_worst(survey, PHYSD_FINDING_OVERLAP, BUNCH_CLUMP);
    for (uint32_t i = 0; i < survey->loose.count; i++) {
        uint32_t body = survey->loose.items[i];
        uint32_t worst = survey_note(survey, bunch_root(survey, BUNCH_CLUMP, body))->findings[BUNCH_CLUMP];
        if (worst != NONE) {
            survey_add_member(survey, worst, body);
        }
    }
}

void check_touches(Survey *survey) {
    uint32_t stride = survey_stride(survey, survey->loose.count);
    for (uint32_t i = 0; i < survey->loose.count && survey->tests_left > 0; i += stride) {
        uint32_t body = survey->loose.items[i];
        if (body_is_firm(survey, body) || survey_note(survey, body)->misfit) {
            continue;
        }
        Neighbours near;
        neighbours_find(survey->world, body_outline(survey->world, body), &near);
        for (uint32_t j = 0; j < near.count; j++) {
            uint32_t other = near.bodies[j];
            // In a crowd, one overlap is enough to put a body in its clump.
            if ((near.crowded || stride > 1 || asks_about(survey, body, other)) &&
                check_pair(survey, body, other) && near.crowded && !body_is_firm(survey, other)) {
                break;
            }
        }
    }
    gather_clumps(survey);
}
