// Masses that are too far apart for the solver, or that were never chosen.
#include "physics/check/survey.h"
#include "physics/liquid/liquids.h"

// The solver holds the first ratio in any island, and the second only in a small one without joints.
#define SAFE_RATIO 1010.0f
#define CRUSHING_RATIO 10100.0f
#define CURED_RATIO 100.0

#define REAL_DENSITY 100.0f // kg/m^3: nearly every material has more
#define CURED_DENSITY 600.0 // that of wood, which floats

bool body_can_crush(const Survey *survey, uint32_t body) {
    return survey_note(survey, body)->mass > SAFE_RATIO * survey->lightest;
}

PhysdFinding *survey_load(Survey *survey, uint32_t heavy, uint32_t light, PhysdLoading loading, Point point) {
    bunch_join(survey, BUNCH_PILE, heavy, light);
    survey_note(survey, light)->bears = true;
    float ratio = survey_note(survey, heavy)->mass / survey_note(survey, light)->mass;
    // A soft body gives way by its stiffness, whatever it weighs.
    if (ratio <= SAFE_RATIO || world_body(survey->world, light)->soft) {
        return NULL;
    }
    PhysdFinding finding =
        finding_about(survey, PHYSD_FINDING_MASS_RATIO,
                      ratio > CRUSHING_RATIO ? PHYSD_SEVERITY_ERROR : PHYSD_SEVERITY_WARNING, heavy, light);
    finding.loading = loading;
    finding.point = point;
    finding.badness = ratio;
    finding.measure = survey_note(survey, heavy)->mass;
    finding.bound = survey_note(survey, light)->mass;
    finding.cure = finding.measure / CURED_RATIO;
    uint32_t index = survey_report(survey, finding);
    return &survey->findings.items[index];
}

// All that bears a load in the pile is made heavier, or else the cure would only pass the trouble down.
static void gather_piles(Survey *survey) {
    survey_keep_worst(survey, PHYSD_FINDING_MASS_RATIO, BUNCH_PILE);
    for (uint32_t i = 0; i < survey->loose.count; i++) {
        uint32_t body = survey->loose.items[i];
        const Note *note = survey_note(survey, body);
        uint32_t worst = survey_note(survey, bunch_root(survey, BUNCH_PILE, body))->findings[BUNCH_PILE];
        if (worst != NONE && note->bears && note->mass < survey->findings.items[worst].cure &&
            !world_body(survey->world, body)->soft) {
            survey_add_member(survey, worst, body);
        }
    }
}

typedef enum Weighing { WEIGHED_BY_DEFAULT, WEIGHED_BY_MATERIAL, WEIGHED_OTHERWISE } Weighing;

// The stiffness of a soft body and the springs of a car were chosen for the mass that they have.
static Weighing weighing_of(const Survey *survey, uint32_t index) {
    const Body *body = world_body(survey->world, index);
    const Compound *compound = world_body_compound(survey->world, index);
    if (body_is_firm(survey, index) || body->pinned_mass > 0.0f || body->soft ||
        body_has_part(survey->world, index, PART_VEHICLE)) {
        return WEIGHED_OTHERWISE;
    }
    Weighing weighing = WEIGHED_BY_DEFAULT;
    for (uint32_t i = 0; i < compound->collider_count; i++) {
        const PhysdCollider *collider = &compound->colliders[i];
        if (collider->material.base != 0 && physd_collider_material(collider).density >= REAL_DENSITY) {
            return WEIGHED_BY_MATERIAL;
        }
        if (collider->density != PHYSD_UNSET ||
            collider->material.density != physd_material_entry(0).material.density) {
            weighing = WEIGHED_OTHERWISE;
        }
    }
    return weighing;
}

// It is a warning once the two kinds meet.
static void check_densities(Survey *survey) {
    uint32_t real = NONE;
    for (uint32_t i = 0; i < survey->loose.count; i++) {
        uint32_t body = survey->loose.items[i];
        if (weighing_of(survey, body) == WEIGHED_BY_MATERIAL) {
            real = real == NONE ? body : real;
            survey_note(survey, bunch_root(survey, BUNCH_PILE, body))->material = body;
        }
    }
    uint32_t index = NONE;
    for (uint32_t i = 0; real != NONE && i < survey->loose.count; i++) {
        uint32_t body = survey->loose.items[i];
        if (weighing_of(survey, body) != WEIGHED_BY_DEFAULT) {
            continue;
        }
        uint32_t met = survey_note(survey, bunch_root(survey, BUNCH_PILE, body))->material;
        PhysdFinding finding = finding_about(survey, PHYSD_FINDING_DEFAULT_DENSITY,
                                             met != NONE ? PHYSD_SEVERITY_WARNING : PHYSD_SEVERITY_NOTE, body,
                                             met != NONE ? met : real);
        finding.measure = survey_note(survey, body)->mass;
        finding.bound = survey_note(survey, finding.bodies[1].index)->mass;
        finding.cure = CURED_DENSITY;
        if (index == NONE) {
            index = survey_report(survey, finding);
        } else if (finding.severity < survey->findings.items[index].severity) {
            survey->findings.items[index] = finding;
        }
        survey_add_member(survey, index, body);
    }
}

void check_masses(Survey *survey) {
    gather_piles(survey);
    check_densities(survey);
}
