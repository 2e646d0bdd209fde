// A check from start to end: sorts the bodies, runs the passes, and orders what they found.
#include "physics/check/survey.h"

#include "physd/soft.h"
#include "physics/body/motion.h"
#include "physics/joints/bonds.h"
#include "physics/world/parts.h"

#include <stdlib.h>

// What a quick check spends: a few milliseconds.
#define QUICK_SEARCHES 1000
#define QUICK_TESTS 20000

// Disabled bodies are in no tree, so each one is tried for every body that falls.
#define MAX_SWITCHED_OFF 32

uint32_t bunch_root(const Survey *survey, Bunch bunch, uint32_t body) {
    Note *notes = survey->notes.items;
    while (notes[body].parents[bunch] != body) {
        body = notes[body].parents[bunch] = notes[notes[body].parents[bunch]].parents[bunch];
    }
    return body;
}

void bunch_join(Survey *survey, Bunch bunch, uint32_t a, uint32_t b) {
    a = bunch_root(survey, bunch, a);
    b = bunch_root(survey, bunch, b);
    survey_note(survey, a > b ? a : b)->parents[bunch] = a > b ? b : a;
}

uint32_t survey_stride(const Survey *survey, uint64_t count) {
    return survey->quick ? (uint32_t)(count / QUICK_SEARCHES) + 1 : 1;
}

Bounds body_outline(const PhysdWorld *world, uint32_t body) {
    return world_body(world, body)->soft ? motion_bounds(world_body_motion(world, body))
                                         : world_body_bounds(world, body);
}

Bounds body_level_outline(const Survey *survey, uint32_t body) {
    Bounds outline = body_outline(survey->world, body);
    return quat_equal(survey->level, QUAT_IDENTITY) ? outline
                                                    : bounds_rotate(outline, quat_conjugate(survey->level));
}

Vec3 body_sides(const PhysdWorld *world, uint32_t body) {
    Bounds own = world_body(world, body)->soft ? world_body_motion(world, body)->extent
                                               : world_body_compound(world, body)->bounds;
    return vec3_sub(own.max, own.min);
}

PhysdFinding finding_about(const Survey *survey, PhysdFindingKind kind, PhysdSeverity severity, uint32_t body,
                           uint32_t other) {
    const PhysdWorld *world = survey->world;
    return (PhysdFinding){.kind = kind,
                          .severity = severity,
                          .bodies = {world_body_id(world, body),
                                     other != NONE ? world_body_id(world, other) : (PhysdBodyId){0}},
                          .point = world_body_center(world, body)};
}

uint32_t survey_report(Survey *survey, PhysdFinding finding) {
    *array_push(survey, survey->findings) = finding;
    return survey->findings.count - 1;
}

void survey_add_member(Survey *survey, uint32_t finding, uint32_t body) {
    *array_push(survey, survey->memberships) = (uint64_t)finding << 32 | body;
}

static int compare_findings(const void *left, const void *right) {
    const PhysdFinding *a = left;
    const PhysdFinding *b = right;
    double differences[] = {(double)a->severity - b->severity,
                            (double)a->kind - b->kind,
                            b->badness - a->badness,
                            (double)a->bodies[0].index - b->bodies[0].index,
                            (double)a->bodies[1].index - b->bodies[1].index,
                            (double)a->joint.index - b->joint.index,
                            (double)a->axis - b->axis,
                            (double)a->colliders[0] - b->colliders[0],
                            (double)a->colliders[1] - b->colliders[1]};
    size_t i = 0;
    while (i + 1 < sizeof differences / sizeof *differences && differences[i] == 0.0) {
        i++;
    }
    return (differences[i] > 0.0) - (differences[i] < 0.0);
}

// The others are struck out, rather than removed, so that indices hold.
void survey_keep_worst(Survey *survey, PhysdFindingKind kind, Bunch bunch) {
    PhysdFinding *findings = survey->findings.items;
    for (uint32_t i = 0; i < survey->findings.count; i++) {
        if (findings[i].kind != kind || findings[i].stuck) {
            continue;
        }
        Note *root = survey_note(survey, bunch_root(survey, bunch, findings[i].bodies[0].index));
        uint32_t loser = root->findings[bunch];
        if (loser == NONE || compare_findings(&findings[i], &findings[loser]) < 0) {
            root->findings[bunch] = i;
        } else {
            loser = i;
        }
        if (loser != NONE) {
            findings[loser].kind = PHYSD_FINDING_KIND_COUNT;
        }
    }
}

static void note_body(Survey *survey, uint32_t index, float *widest) {
    const PhysdWorld *world = survey->world;
    const Body *body = world_body(world, index);
    const Motion *motion = world_body_motion(world, index);
    if (!body->enabled) {
        // A destructible part is disabled once it has broken.
        if (motion == NULL && !body_has_part(world, index, PART_DAMAGE) &&
            survey->switched_off.count < MAX_SWITCHED_OFF) {
            *array_push(survey, survey->switched_off) = index;
            survey->extent = bounds_union(survey->extent, body_level_outline(survey, index));
        }
        return;
    }
    survey->extent = bounds_union(survey->extent, body_level_outline(survey, index));
    Vec3 sides = body_sides(world, index);
    bool solid = world_body_compound(world, index)->has_solid;
    if (motion != NULL && motion->inverse_mass > 0.0f) {
        survey_note(survey, index)->mass = 1.0f / motion->inverse_mass;
        survey->lightest = float_min(survey->lightest, 1.0f / motion->inverse_mass);
        survey->thinnest = solid ? float_min(survey->thinnest, vec3_smallest(sides)) : survey->thinnest;
    }
    if (!body_is_firm(survey, index) || body_has_part(world, index, PART_CHARACTER)) {
        *array_push(survey, survey->loose) = index;
        return;
    }
    if (motion == NULL) {
        *array_push(survey, survey->fixed) = index;
    }
    if (solid && vec3_length(sides) > *widest) {
        *widest = vec3_length(sides);
        survey->ground = index;
    }
}

// Either may be firm, and `b` may be NONE for the world.
static void tie(Survey *survey, uint32_t a, uint32_t b) {
    if (b == NONE || body_is_firm(survey, a) || body_is_firm(survey, b)) {
        assembly_note(survey, b == NONE || body_is_firm(survey, b) ? a : b)->anchored = true;
        return;
    }
    Note *first = assembly_note(survey, a);
    Note *second = assembly_note(survey, b);
    if (first != second) {
        first->anchored = second->anchored = first->anchored || second->anchored;
        uint32_t next = first->next;
        first->next = second->next;
        second->next = next;
        bunch_join(survey, BUNCH_ASSEMBLY, a, b);
        bunch_join(survey, BUNCH_PILE, a, b);
    }
}

static void note_ties(Survey *survey) {
    const PhysdWorld *world = survey->world;
    for (uint32_t joint = 0; joint < world->state.joints.count; joint++) {
        const uint32_t *ends = joint_edges(world, joint)->bodies;
        if (ends[0] != NONE && joint_bond(world, joint)->active) {
            tie(survey, ends[0], ends[1]);
        }
    }
    for (uint32_t i = 0; i < survey->loose.count; i++) {
        PhysdBodyId id = world_body_id(world, survey->loose.items[i]);
        uint32_t holds = world_body(world, id.index)->soft ? physd_soft_state(world, id).hold_count : 0;
        for (uint32_t hold = 0; hold < holds; hold++) {
            PhysdBodyId other = physd_soft_hold_state(world, id, hold).hold.body;
            tie(survey, id.index, other.generation != 0 ? other.index : NONE);
        }
    }
}

static void survey_begin(Survey *survey) {
    const PhysdWorld *world = survey->world;
    survey->gravity = vec3_length(world->state.settings.gravity);
    survey->up = vec3_normalize_or(vec3_negate(world->state.settings.gravity), vec3(0.0f, 1.0f, 0.0f));
    Quat halfway = {survey->up.z, 0.0f, 0.0f - survey->up.x, 1.0f + survey->up.y};
    survey->level = halfway.w > 1e-6f ? quat_normalize(halfway) : (Quat){1.0f, 0.0f, 0.0f, 0.0f};
    survey->extent = BOUNDS_EMPTY;
    survey->ground = NONE;
    survey->lightest = survey->thinnest = INFINITY;

    Note *notes = array_resize(survey, survey->notes, world->state.bodies.count);
    float widest = 0.0f;
    for (uint32_t i = 0; i < survey->notes.count; i++) {
        notes[i] = (Note){.parents = {i, i, i}, .findings = {NONE, NONE, NONE}, .next = i, .material = NONE};
        if (world_body(world, i)->compound != NONE) {
            note_body(survey, i, &widest);
        }
    }
    note_ties(survey);
}

static void survey_finish(Survey *survey) {
    array_sort(survey->memberships, compare_keys);
    PhysdBodyId *members = array_resize(survey, survey->members, survey->memberships.count);
    PhysdFinding *findings = survey->findings.items;
    for (uint32_t i = 0; i < survey->memberships.count; i++) {
        PhysdFinding *finding = &findings[survey->memberships.items[i] >> 32];
        members[i] = world_body_id(survey->world, (uint32_t)survey->memberships.items[i]);
        if (finding->member_count++ == 0) {
            finding->members = &members[i];
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < survey->findings.count; i++) {
        if (findings[i].kind != PHYSD_FINDING_KIND_COUNT) {
            findings[kept++] = findings[i];
        }
    }
    survey->findings.count = kept;
    array_sort(survey->findings, compare_findings);
}

static bool survey_run(Survey *survey) {
    if (setjmp(survey->escape.target) != 0) {
        return false;
    }
    survey_begin(survey);
    check_sizes(survey);
    check_builds(survey);
    check_touches(survey);
    check_floors(survey);
    check_falls(survey);
    check_joints(survey);
    check_masses(survey);
    survey_finish(survey);
    return true;
}

PhysdCheck *physd_check_create(const PhysdWorld *world, bool quick) {
    Survey *survey = calloc(1, sizeof *survey);
    if (survey == NULL) {
        return NULL;
    }
    survey->world = world;
    survey->quick = quick;
    survey->tests_left = quick ? QUICK_TESTS : INT64_MAX;
    if (!survey_run(survey)) {
        physd_check_destroy(survey);
        return NULL;
    }
    return survey;
}

void physd_check_destroy(PhysdCheck *check) {
    if (check == NULL) {
        return;
    }
    RawArray *arrays[] = {&check->notes.raw,        &check->loose.raw,        &check->fixed.raw,
                          &check->switched_off.raw, &check->findings.raw,     &check->memberships.raw,
                          &check->members.raw,      &check->berths.raw,       &check->queue.raw,
                          &check->moves.raw,        &check->placed.nodes.raw, &check->placed.places.raw};
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++) {
        raw_array_release(arrays[i], NULL);
    }
    if (check->exact != NULL) {
        compound_release(check->exact);
    }
    free(check);
}

const PhysdFinding *physd_check_findings(const PhysdCheck *check, uint32_t *count) {
    *count = check->findings.count;
    return check->findings.items;
}
