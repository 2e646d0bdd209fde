// What is wrong with a body by itself: its size, its colliders, its stiffness, its wheels or its speed.
#include "physd/liquid.h"
#include "physd/query.h"
#include "physd/soft.h"
#include "physd/vehicle.h"
#include "physics/check/survey.h"
#include "physics/world/parts.h"

// Lengths in m that suggest millimetres.
#define SCENE_IN_MILLIMETRES 20.0f // the shortest dynamic body of a scene
#define BODY_IN_MILLIMETRES 50.0f  // one body
#define THICK_IN_MILLIMETRES 5.0f  // its thickness; or the shortest body beside it, such as a screw
#define DWARFING 10.0f             // times the ground's length, at which even a thin body is suspect
#define MILLIMETRES_IN_A_METRE 1000.0

#define COLLAPSING_STRAIN 0.5 // at the base of a soft body
#define CURED_STRAIN 0.05

#define WHEEL_CLEARANCE 0.5f // of a tyre's radius, left under the body once the springs have settled
#define USUAL_SAG 0.25f      // of a wheel's travel

#define STAND_IN_RADIUS 0.5  // m, of the ball that a body without a collider is offered
#define LEAST_STAND_IN 0.01  // m
#define TUNNEL_LOOKAHEAD 2.0 // s

static float length_of(const Survey *survey, uint32_t body) {
    return vec3_largest(body_sides(survey->world, body));
}

static bool has_size(const Survey *survey, uint32_t body) {
    return !body_is_firm(survey, body) && world_body_compound(survey->world, body)->has_solid;
}

static bool is_oversized(const Survey *survey, uint32_t body, float ground) {
    float length = length_of(survey, body);
    float thickness = vec3_smallest(body_sides(survey->world, body));
    return has_size(survey, body) && length >= BODY_IN_MILLIMETRES &&
           (thickness >= BODY_IN_MILLIMETRES || (thickness >= THICK_IN_MILLIMETRES && length > ground) ||
            length > DWARFING * ground);
}

// A position far from the ground is in the same unit as the size.
static Point place_in_metres(const Survey *survey, uint32_t body) {
    Point position = world_body_pose(survey->world, body)->position;
    Bounds spot = {vec3_from(position), vec3_from(position)};
    if (survey->ground == NONE ||
        bounds_overlap(bounds_grow(body_outline(survey->world, survey->ground), BODY_IN_MILLIMETRES), spot)) {
        return position;
    }
    return point_scale(position, 1.0 / MILLIMETRES_IN_A_METRE);
}

static uint32_t report_millimetres(Survey *survey, uint32_t body) {
    PhysdFinding finding =
        finding_about(survey, PHYSD_FINDING_MILLIMETRES, PHYSD_SEVERITY_WARNING, body, NONE);
    finding.badness = finding.measure = length_of(survey, body);
    finding.cure = MILLIMETRES_IN_A_METRE;
    finding.top = place_in_metres(survey, body);
    return survey_report(survey, finding);
}

// In space, large things are to be expected.
void check_sizes(Survey *survey) {
    uint32_t smallest = NONE;
    uint32_t largest = NONE;
    for (uint32_t i = 0; i < survey->loose.count; i++) {
        uint32_t body = survey->loose.items[i];
        if (has_size(survey, body)) {
            smallest =
                smallest == NONE || length_of(survey, body) < length_of(survey, smallest) ? body : smallest;
            largest =
                largest == NONE || length_of(survey, body) > length_of(survey, largest) ? body : largest;
        }
    }
    if (smallest == NONE || survey->gravity == 0.0f) {
        return;
    }
    float ground = survey->ground != NONE ? length_of(survey, survey->ground) : INFINITY;
    float least = is_oversized(survey, largest, ground) ? THICK_IN_MILLIMETRES : SCENE_IN_MILLIMETRES;
    if (length_of(survey, smallest) >= least && length_of(survey, largest) <= ground) {
        uint32_t index = report_millimetres(survey, largest);
        for (PhysdBodyId id = physd_body_from(survey->world, 0); id.generation != 0;
             id = physd_body_from(survey->world, id.index + 1)) {
            survey_add_member(survey, index, id.index);
        }
        return;
    }
    for (uint32_t i = 0; i < survey->loose.count; i++) {
        uint32_t body = survey->loose.items[i];
        if (is_oversized(survey, body, ground)) {
            report_millimetres(survey, body);
            survey_note(survey, body)->misfit = true;
        }
    }
}

// With a mass, a body that joints or movers hold needs no collider.
static void check_collider(Survey *survey, uint32_t index) {
    const PhysdWorld *world = survey->world;
    const Body *body = world_body(world, index);
    bool adrift = world_body_compound(world, index)->piece_count == 0 && body->first_joint == NONE &&
                  body->first_mover == NONE && survey->ground != NONE &&
                  survey->gravity * body->gravity_scale > 0.0f;
    if (!body_is_firm(survey, index) && !adrift) {
        return;
    }
    PhysdFinding finding =
        finding_about(survey, PHYSD_FINDING_NO_COLLIDER, PHYSD_SEVERITY_ERROR, index, NONE);
    finding.measure = survey_note(survey, index)->mass;
    finding.cure = STAND_IN_RADIUS;
    PhysdRay down = {finding.point, point_from(vec3_negate(survey->up)), STAND_IN_RADIUS};
    PhysdHit hit;
    if (!survey->quick && world_body_compound(world, index)->piece_count == 0 &&
        physd_raycast(world, &down, NULL, &hit, 1) > 0) {
        finding.cure = double_max(hit.distance, LEAST_STAND_IN);
    }
    survey_report(survey, finding);
}

// The pressure at the base of a column is density * gravity * height.
static void check_stiffness(Survey *survey, PhysdBodyId id, double weight) {
    const PhysdWorld *world = survey->world;
    const PhysdSoftDef *def = physd_body_get(world, id).soft;
    PhysdSoftState state = physd_soft_state(world, id);
    if (state.cell_count == 0 || state.rest_volume <= 0.0f || def->shape_matching > 0.0f ||
        physd_body_immersion(world, id).displaced > 0.0f) {
        return;
    }
    // One that has slumped already is judged by its shortest side as built.
    double height = 2.0f * bounds_half(body_level_outline(survey, id.index)).y;
    height =
        def->shape != PHYSD_SOFT_MESH && state.volume_ratio != 1.0f && state.max_strain > COLLAPSING_STRAIN
            ? double_max(height, vec3_smallest(def->size))
            : height;
    double pressure = weight / state.rest_volume * height;
    if (pressure > COLLAPSING_STRAIN * def->stiffness) {
        PhysdFinding finding =
            finding_about(survey, PHYSD_FINDING_TOO_SOFT, PHYSD_SEVERITY_WARNING, id.index, NONE);
        finding.badness = pressure / def->stiffness;
        finding.measure = pressure;
        finding.bound = def->stiffness;
        finding.cure = pressure / CURED_STRAIN;
        survey_report(survey, finding);
    }
}

static void check_wheels(Survey *survey, uint32_t body, const PhysdVehicleDef *def, double weight) {
    float underside = world_body_compound(survey->world, body)->bounds.min.y;
    float buried = INFINITY;
    float lowering = INFINITY;
    double strength = 0.0;
    for (const PhysdWheel *wheel = def->wheels; wheel < def->wheels + def->wheel_count; wheel++) {
        float travel = wheel->suspension_distance;
        float above = wheel->position.y - travel * wheel->target_position - wheel->radius - underside;
        buried = float_min(buried, above);
        lowering = float_min(lowering, above + USUAL_SAG * travel + WHEEL_CLEARANCE * wheel->radius);
        // A wheel without travel is meant to be rigid, and an unset spring suits the body.
        double spring = wheel->spring_rate >= 0.0f && travel > 0.0f ? wheel->spring_rate * travel : INFINITY;
        bool limited = wheel->max_suspension_force >= 0.0f && travel > 0.0f;
        strength += limited ? double_min(spring, wheel->max_suspension_force) : spring;
    }
    PhysdFinding finding =
        finding_about(survey, PHYSD_FINDING_WHEELS_BURIED, PHYSD_SEVERITY_ERROR, body, NONE);
    if (def->wheel_count > 0 && buried >= 0.0f) {
        finding.measure = buried;
        finding.cure = lowering;
        survey_report(survey, finding);
    }
    if (def->wheel_count > 0 && weight > strength) {
        finding.kind = PHYSD_FINDING_BOTTOMED_OUT;
        finding.severity = PHYSD_SEVERITY_WARNING;
        finding.measure = weight;
        finding.bound = strength;
        finding.cure = weight / def->wheel_count / USUAL_SAG;
        survey_report(survey, finding);
    }
}

static void check_speed(Survey *survey, uint32_t body) {
    const PhysdWorld *world = survey->world;
    Vec3 velocity = world_body_motion(world, body)->now.velocity;
    float travel = vec3_length(velocity) * world_tick_seconds(world);
    float thickness = vec3_smallest(body_sides(world, body));
    if (travel <= thickness || survey->tests_left <= 0) {
        return;
    }
    Point ahead = point_scale(point_from(velocity), TUNNEL_LOOKAHEAD);
    uint32_t other = stand_sweep(survey, (Stand){.body = body}, ahead, SWEEP_NEAREST).blocked.body;
    if (other == NONE || !world_body_compound(world, other)->has_solid) {
        return;
    }
    thickness += 2.0f * world_body_compound(world, other)->inner_radius;
    if (travel > thickness) {
        PhysdFinding finding =
            finding_about(survey, PHYSD_FINDING_TUNNELLING, PHYSD_SEVERITY_WARNING, body, other);
        finding.badness = finding.measure = travel;
        finding.bound = thickness;
        survey_report(survey, finding);
    }
}

void check_builds(Survey *survey) {
    const PhysdWorld *world = survey->world;
    for (uint32_t index = 0; index < survey->notes.count; index++) {
        const Body *body = world_body(world, index);
        if (body->compound == NONE || body->type != PHYSD_DYNAMIC || !body->enabled) {
            continue;
        }
        PhysdBodyId id = world_body_id(world, index);
        double weight = (double)survey_note(survey, index)->mass * survey->gravity * body->gravity_scale;
        PhysdVehicleDef vehicle;
        check_collider(survey, index);
        if (body->soft) {
            check_stiffness(survey, id, weight);
        } else if (!body->ccd) {
            check_speed(survey, index);
        }
        if (physd_vehicle_get(world, id, &vehicle)) {
            check_wheels(survey, index, &vehicle, weight);
        }
    }
}
