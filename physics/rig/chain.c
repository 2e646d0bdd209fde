// A chain: a ball at the end of each bone, sprung toward the animation, on links of exact length.
#include "physics/base/error.h"
#include "physics/math/oscillator.h"
#include "physics/rig/particle.h"

// Of lengths and contacts in turn, at medium quality.
#define ROUNDS 2.0f

#define CREEP_SPEED 0.01f // m/s: see particles_moving

// Along each bone, to find the shapes that it overlaps at rest.
#define REST_POINTS 4

// Keeps the system for the lengths solvable where a link has none.
#define SMALLEST_PIVOT 1e-6f

typedef struct ChainLink {
    RigParticle end;
    Vec3 target; // where the animation had it
} ChainLink;

// The root's pivot, which only the animation moves, is the first.
typedef struct LinkWork {
    Vec3 target, goal; // at the end of the step, and of this substep
    Vec3 animated;     // the direction of the link that ends here
    float length;
    Flight flight;
    BoneGuard guard;
    Vec3 direction;
    float upper, tension;
} LinkWork;

typedef struct Chain {
    const RigStep *step;
    const PhysdChain *def;
    ChainLink *links;
    LinkWork *work;
    uint32_t last;
    float radius, seconds; // the latter of a substep
    RigShapes shapes;
} Chain;

typedef struct ChainData {
    Vec3 tip;
    float cone_cosine, cone_sine;
} ChainData;

const char *const physd_chain_presets[] = {"hair", "tail", "ear", NULL};

static void preset_chain(PhysdRigPart *def, uint32_t preset) {
    static const PhysdChain presets[] = {
        {0.6f, 0.3f, 1.0f, 9.8f, 1.0f, 0.03f, 0.3f, (float)PI, 0.25f},
        {1.5f, 0.3f, 1.0f, 3.0f, 0.5f, 0.05f, 0.3f, 1.0f, 0.25f},
        {3.0f, 0.3f, 0.8f, 2.0f, 0.5f, 0.03f, 0.3f, 0.7f, 0.125f},
    };
    def->chain = presets[preset];
    def->collides_with = RIG_LAYER(BODY) | RIG_LAYER(WORLD);
}

static bool check_chain(const RigModel *model, const RigPart *part, PhysdError *error) {
    const PhysdChain *def = &part->def->chain;
    for (uint32_t i = 1; i < part->bone_count; i++) {
        if (model->bones[part->bones[i]].parent != part->bones[i - 1]) {
            return error_set(
                error, PHYSD_INVALID, "bones",
                "each must be the child of the one before, and \"%.64s\" is not that of \"%.64s\"",
                part->def->bones.items[i], part->def->bones.items[i - 1]);
        }
    }
    return error_check_range(error, "frequency", def->frequency, 0.0, PHYSD_MAX_RIG_FREQUENCY) &&
           error_check_range(error, "damping", def->damping, 0.0, PHYSD_MAX_RIG_RATE) &&
           error_check_range(error, "inertia", def->inertia, 0.0, 1.0) &&
           error_check_range(error, "gravity", def->gravity, -PHYSD_MAX_RIG_RATE, PHYSD_MAX_RIG_RATE) &&
           error_check_range(error, "drag", def->drag, 0.0, PHYSD_MAX_RIG_RATE) &&
           error_check_range(error, "radius", def->radius, 0.0, PHYSD_MAX_RIG_LENGTH) &&
           error_check_range(error, "friction", def->friction, 0.0, PHYSD_MAX_RIG_SCALE) &&
           error_check_range(error, "max_angle", def->max_angle, 0.0, (float)PI) &&
           error_check_range(error, "tip_length", def->tip_length, 0.0, PHYSD_MAX_RIG_LENGTH);
}

// The last bone points in its own frame as the one before does in its. A lone bone points at its first child,
// or else down.
static Vec3 tip_direction(const RigModel *model, const RigPart *part) {
    const RigBone *last = &model->bones[part->bones[part->bone_count - 1]];
    Vec3 down = {0.0f, -1.0f, 0.0f};
    if (part->bone_count == 1 && last->end == last->first + 1) {
        return down;
    }
    uint32_t guide = model->order[last->first + (part->bone_count == 1)];
    return vec3_normalize_or(model->def.bones[guide].rest.position, down);
}

static bool build_chain(RigModel *model, RigPart *part, PhysdError *error) {
    const PhysdChain *def = &part->def->chain;
    ChainData *data = rig_model_alloc(model, 1, sizeof *data, error);
    Vec3 *points = rig_model_alloc(model, (size_t)REST_POINTS * part->bone_count, sizeof *points, error);
    if (data == NULL || points == NULL || !check_chain(model, part, error)) {
        return false;
    }
    *data = (ChainData){vec3_scale(tip_direction(model, part), def->tip_length),
                        (float)physd_cos(def->max_angle), (float)physd_sin(def->max_angle)};
    for (uint32_t i = 0; i < part->bone_count; i++) {
        Vec3 end = i + 1 < part->bone_count ? model->def.bones[part->bones[i + 1]].rest.position : data->tip;
        for (int point = 1; point <= REST_POINTS; point++) {
            points[part->point_count++] =
                frame_apply(model->bones[part->bones[i]].rest, vec3_scale(end, (float)point / REST_POINTS));
        }
    }
    part->data = data;
    part->points = points;
    part->radius = float_max(def->radius, SMALLEST_RADIUS);
    part->reach = def->tip_length + part->radius;
    part->state_size = (part->bone_count + 1) * sizeof(ChainLink);
    part->work = 6 * part->bone_count;
    return true;
}

static Vec3 chain_tip(const RigPart *part) {
    return ((const ChainData *)part->data)->tip;
}

static Vec3 link_target(const RigStep *step, uint32_t link) {
    const RigPart *part = step->part;
    return link < part->bone_count ? step->frames[part->bones[link]].position
                                   : frame_apply(step->frames[part->bones[link - 1]], chain_tip(part));
}

static void start_chain(const RigStep *step, void *state) {
    ChainLink *links = state;
    for (uint32_t i = 0; i <= step->part->bone_count; i++) {
        links[i].end.position = links[i].target = link_target(step, i);
    }
}

// A bone is kicked at its end, with all that hangs from it.
static void kick_chain(const RigPart *part, void *state, uint32_t bone, Vec3 velocity) {
    ChainLink *links = state;
    for (uint32_t i = bone != NONE ? rig_part_place(part, bone) + 1 : 1; i <= part->bone_count; i++) {
        links[i].end.velocity = vec3_add(links[i].end.velocity, velocity);
    }
}

// Measures the animation, and hands the links what the body's own motion does to them. Returns their length.
static float begin_step(const Chain *chain) {
    const RigStep *step = chain->step;
    float inertia = chain->def->inertia, total = 0.0f;
    for (uint32_t i = 0; i <= chain->last; i++) {
        ChainLink *link = &chain->links[i];
        LinkWork *work = &chain->work[i];
        link->end.position =
            vec3_between(quat_rotate(step->turn, link->end.position), link->end.position, inertia);
        link->target = vec3_between(quat_rotate(step->turn, link->target), link->target, inertia);
        link->end.velocity = vec3_add_scaled(link->end.velocity, step->jolt, i > 0 ? -inertia : 0.0f);
        *work = (LinkWork){.target = link_target(step, i)};
        Vec3 span = i > 0 ? vec3_sub(work->target, work[-1].target) : vec3_splat(0.0f);
        work->length = vec3_length(span);
        work->animated = vec3_normalize_or(span, vec3(0.0f, -1.0f, 0.0f));
        total += work->length;
    }
    return total;
}

// Each end is a spring about its target, which covers `share` of what is left of its way.
static void predict(const Chain *chain, float share) {
    const PhysdChain *def = chain->def;
    float omega = 2.0f * (float)PI * def->frequency * chain->step->controls->firmness;
    Oscillator spring = {0};
    float drag = -1.0f;
    for (uint32_t i = 0; i <= chain->last; i++) {
        ChainLink *link = &chain->links[i];
        Vec3 goal =
            share < 1.0f ? vec3_between(link->target, chain->work[i].target, share) : chain->work[i].target;
        Vec3 drift = vec3_scale(vec3_sub(goal, link->target), 1.0f / chain->seconds);
        Vec3 offset = {0};
        if (i > 0) {
            Medium medium =
                rig_medium(chain->step, link->end.position, def->gravity, def->drag, def->inertia);
            if (medium.drag != drag) {
                drag = medium.drag;
                spring = oscillator_over(omega * omega, 2.0f * def->damping * omega + drag, chain->seconds);
            }
            Vec3 velocity = vec3_sub(link->end.velocity, drift);
            offset = vec3_sub(link->end.position, link->target);
            oscillator_advance(&spring, &offset, &velocity, vec3_add_scaled(medium.push, drift, -drag));
            link->end.velocity = vec3_add(velocity, drift);
        }
        link->target = goal;
        chain->work[i].flight = flight_begin(&link->end, vec3_add(goal, offset));
    }
}

// One Newton step on all the lengths at once (Goldenthal and others, 2007). For a chain the system is
// tridiagonal, so a long one is as taut as a short one.
static void project_lengths(const Chain *chain) {
    LinkWork *work = chain->work;
    ChainLink *links = chain->links;
    work[0].tension = 0.0f;
    float pivot = 1.0f;
    for (uint32_t i = 1; i <= chain->last; i++) {
        Vec3 span = vec3_sub(links[i].end.position, links[i - 1].end.position);
        work[i].direction = vec3_normalize_or(span, work[i].animated);
        float coupling = i > 1 ? -vec3_dot(work[i].direction, work[i - 1].direction) : 0.0f;
        work[i - 1].upper = coupling / pivot;
        pivot = float_max((i > 1 ? 2.0f : 1.0f) - coupling * work[i - 1].upper, SMALLEST_PIVOT);
        work[i].tension = (vec3_length(span) - work[i].length - coupling * work[i - 1].tension) / pivot;
    }
    Vec3 below = {0};
    for (uint32_t i = chain->last; i > 0; i--) {
        work[i].tension -= i < chain->last ? work[i].upper * work[i + 1].tension : 0.0f;
        Vec3 pull = vec3_scale(work[i].direction, work[i].tension);
        links[i].end.position = vec3_add(links[i].end.position, vec3_sub(below, pull));
        below = pull;
    }
}

static Vec3 limit_bend(const Chain *chain, Vec3 animated, Vec3 direction) {
    const ChainData *data = chain->step->part->data;
    float cosine = vec3_dot(animated, direction);
    if (cosine >= data->cone_cosine) {
        return direction;
    }
    Vec3 across =
        vec3_normalize_or(vec3_add_scaled(direction, animated, -cosine), vec3_perpendicular(animated));
    return vec3_normalize_or(
        vec3_add_scaled(vec3_scale(animated, data->cone_cosine), across, data->cone_sine), animated);
}

// From the root down, each link gets its exact length, then its angle, then a place outside the shapes.
static uint32_t lay_out(const Chain *chain) {
    uint32_t result = 0;
    for (uint32_t i = 1; i <= chain->last; i++) {
        LinkWork *work = &chain->work[i];
        Vec3 pivot = chain->links[i - 1].end.position;
        Vec3 *end = &chain->links[i].end.position;
        work->direction =
            limit_bend(chain, work->animated, vec3_normalize_or(vec3_sub(*end, pivot), work->animated));
        result |= rig_shapes_swing_bone(&chain->shapes, pivot, work->length, &work->direction, chain->radius);
        *end = vec3_add_scaled(pivot, work->direction, work->length);
    }
    return result;
}

static uint32_t touch_shapes(const Chain *chain) {
    uint32_t result = 0;
    for (uint32_t i = 1; i <= chain->last && chain->shapes.count > 0; i++) {
        RigParticle *above = &chain->links[i - 1].end, *end = &chain->links[i].end;
        result |= bone_guard_hold(&chain->work[i].guard, &above->position, &end->position, i == 1,
                                  chain->def->friction, chain->seconds);
        flight_touch(&chain->work[i].flight, end, &chain->shapes, chain->radius, chain->def->friction,
                     chain->seconds);
    }
    return result;
}

// `left` counts this substep.
static uint32_t run_substep(const Chain *chain, uint32_t left) {
    predict(chain, 1.0f / (float)left);
    float lead = left == chain->step->substeps ? chain->step->seconds : 0.0f;
    for (LinkWork *work = chain->work + 1; work <= chain->work + chain->last; work++) {
        work->guard = bone_guard_post(&chain->shapes, &work[-1].flight, &work->flight, chain->radius,
                                      chain->seconds, lead);
    }
    project_lengths(chain);
    uint32_t result = 0;
    for (int round = 0; round < (int)(ROUNDS * chain->step->effort); round++) {
        result |= touch_shapes(chain);
        project_lengths(chain);
    }
    result |= lay_out(chain);
    float furthest = 0.0f;
    for (uint32_t i = 1; i <= chain->last; i++) {
        const Flight *flight = &chain->work[i].flight;
        flight_end(flight, &chain->links[i].end, chain->seconds);
        Vec3 travel = vec3_sub(chain->links[i].end.position, flight->start);
        furthest = float_max(furthest, vec3_largest(vec3_abs(travel)));
        result |= flight->touch.depth > 0.0f ? PART_TOUCHING : 0;
    }
    return result | particles_moving(furthest / chain->seconds, CREEP_SPEED, result);
}

// Each bone takes its parent's turn and then the least that aims it, so that the chain does not twist.
static uint32_t place_bones(const Chain *chain) {
    const RigStep *step = chain->step;
    uint32_t result = 0;
    Frame above = {chain->work[0].target, QUAT_IDENTITY};
    for (uint32_t i = 1; i <= chain->last; i++) {
        const LinkWork *work = &chain->work[i];
        Vec3 direction = work->direction;
        if (step->weight < 1.0f) {
            direction = direction_between(work->animated, direction, step->weight);
            result |= rig_shapes_swing_bone(&chain->shapes, above.position, work->length, &direction,
                                            chain->radius);
        }
        if (work->length > 0.0f) {
            above.rotation =
                quat_mul(quat_swing(quat_rotate(above.rotation, work->animated), direction), above.rotation);
        }
        uint32_t bone = step->part->bones[i - 1];
        rig_bone_place(step, bone,
                       (Frame){above.position, quat_mul(above.rotation, step->frames[bone].rotation)});
        above.position = vec3_add_scaled(above.position, direction, work->length);
    }
    return result;
}

static uint32_t step_chain(RigStep *step, void *state) {
    const RigPart *part = step->part;
    Chain chain = {.step = step,
                   .def = &part->def->chain,
                   .links = state,
                   .work = rig_scratch(step, (part->bone_count + 1) * sizeof(LinkWork)),
                   .last = part->bone_count,
                   .radius = part->radius,
                   .seconds = step->seconds / (float)step->substeps};
    float length = begin_step(&chain);
    Bounds root = bounds_include((Bounds){chain.work->target, chain.work->target}, chain.links->target);
    chain.shapes = rig_shapes_near(step, bounds_grow(root, length + chain.radius));
    uint32_t result = 0;
    for (uint32_t left = step->substeps; left > 0; left--) {
        result = run_substep(&chain, left);
    }
    bool stays = true;
    for (uint32_t i = 0; i <= chain.last; i++) {
        stays &= particle_stays(&chain.links[i].end, result, step->seconds);
    }
    return (stays ? result & ~(uint32_t)PART_MOVING : result) | place_bones(&chain);
}

const RigKind chain_kind = {.preset = preset_chain,
                            .build = build_chain,
                            .start = start_chain,
                            .step = step_chain,
                            .kick = kick_chain,
                            .tip = chain_tip};
