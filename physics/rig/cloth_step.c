// A step of cloth: small substeps that each project every constraint once (Macklin and others, 2019).
#include "physics/rig/cloth.h"
#include "physics/rig/shapes.h"
#include "physics/world/world.h"

// `stiffness`, and the square of `bend`, are the shares of an error that a substep this long undoes, in s.
#define TUNED_SUBSTEP (1.0f / 480.0f)

#define FOLD_SHARE 0.5f // of that, since a particle is in more folds than edges

// A fold's share times the square of the substeps between its turns may be this much. More shakes the cloth.
#define STEADY_FOLD 0.35f

#define DAMPING_RATE 10.0f // 1/s at a damping of 1, which about stills a pendulum of 40 cm in one swing
#define ANCHOR_RATE 30.0f  // 1/s: times `anchor`, the acceleration for each metre from the animated shape
#define TETHER_GIVE 1.0f   // how much longer a tether is at no stiffness

#define MOST_GUARDS 3      // for one particle: enough for a corner
#define GUARD_MARGIN 0.02f // m: how much further than it is headed a particle looks

// Of its tether: a shape may push a particle this much too far before length wins.
#define TRAP_STRETCH 1.05f

// Of its length: an edge that is stretched past this may be caught round a shape.
#define SNAG_STRETCH 1.15f

// A particle through a step. The last lane of a place is its inverse mass, and that of a change is zero.
typedef struct Knot {
    Float4 before;       // its place a substep ago
    Float4 target, pace; // where the animation has it, and how far that goes in a substep
    Float4 push;         // how much further it goes in each substep than in the last
    float keep;          // and the share of that travel which it keeps
    float travel;        // how far it looks for shapes
    float clearance;     // how far it may go in this step and meet nothing
    uint32_t guard_count, guards[MOST_GUARDS];
} Knot;

// Keeps a particle before a plane that touches a shape and moves with it.
typedef struct Guard {
    uint32_t particle;
    float level; // of the particle along the normal, at least, by the end of the step
    float gap;   // when the step begins
    Vec3 normal, velocity;
} Guard;

typedef struct Drape {
    const RigStep *step;
    const PhysdCloth *def;
    const Cloth *cloth;
    ClothState *state;
    Float4 *places; // followed by a spare one
    Knot *knots;
    Guard *guards;
    uint32_t guard_count, substeps;
    float seconds; // of a substep
    float pull;    // the velocity gained in one, for each metre from the animated shape
    float slack;   // times a tether's length
    RigShapes shapes;
} Drape;

static Float4 place_of(Vec3 position, float inverse_mass) {
    return (Float4){position.x, position.y, position.z, inverse_mass};
}

static Medium medium_at(const Drape *drape, Vec3 position) {
    return rig_medium(drape->step, position, drape->def->gravity, drape->def->drag, drape->def->inertia);
}

// Returns all that the particles may reach.
static Bounds knots_load(const Drape *drape, Frame frame) {
    const RigStep *step = drape->step;
    const Cloth *cloth = drape->cloth;
    Float4 low = float4_splat(INFINITY), high = -low, fastest = {0};
    Mat3 axes = mat3_from_quat(frame.rotation), axes_before = mat3_from_quat(drape->state->frame.rotation);
    for (uint32_t i = 0; i < cloth->count; i++) {
        Knot *knot = &drape->knots[i];
        const RigParticle *point = &drape->state->points[i];
        float inverse_mass = i < cloth->pinned ? 0.0f : 1.0f;
        Vec3 from = vec3_add(drape->state->frame.position, mat3_apply(axes_before, cloth->rest[i]));
        Vec3 travel = vec3_sub(vec3_add(frame.position, mat3_apply(axes, cloth->rest[i])), from);
        Float4 place = drape->places[i] = place_of(point->position, inverse_mass);
        Float4 velocity = float4_from(vec3_add_scaled(point->velocity, step->jolt, -drape->def->inertia));
        knot->before = place - velocity * drape->seconds;
        knot->travel = knot->clearance = vec3_length(float4_vec3(velocity)) * step->seconds + GUARD_MARGIN;
        knot->guard_count = 0;
        knot->target = place_of(from, inverse_mass);
        knot->pace = float4_from(travel) * (1.0f / (float)drape->substeps);
        low = float4_min(low, place);
        high = float4_max(high, place);
        fastest = float4_max(fastest, float4_abs(velocity) * step->seconds + float4_abs(float4_from(travel)));
    }
    drape->places[cloth->count] = float4_splat(0.0f);
    float margin = vec3_length(float4_vec3(fastest)) + step->part->radius + GUARD_MARGIN +
                   fabsf(drape->def->gravity) * vec3_length(step->gravity) * step->seconds * step->seconds;
    return bounds_grow((Bounds){float4_vec3(low), float4_vec3(high)}, margin);
}

// Implicit in drag, damping and the anchor, so that none of them can overshoot.
static void knots_immerse(const Drape *drape, Bounds bounds) {
    float damping = drape->def->damping * DAMPING_RATE;
    Medium medium = medium_at(drape, bounds_center(bounds));
    for (uint32_t i = drape->cloth->pinned; i < drape->cloth->count; i++) {
        Knot *knot = &drape->knots[i];
        medium = drape->step->wet ? medium_at(drape, float4_vec3(drape->places[i])) : medium;
        knot->push = (float4_from(medium.push) * drape->seconds + knot->pace * damping) * drape->seconds;
        knot->keep = 1.0f / (1.0f + drape->seconds * (medium.drag + damping + drape->pull));
    }
}

// Keeps a particle's nearest few.
static void guard_offer(Drape *drape, Guard guard) {
    Knot *knot = &drape->knots[guard.particle];
    if (knot->guard_count < MOST_GUARDS) {
        drape->guards[knot->guards[knot->guard_count++] = drape->guard_count++] = guard;
        return;
    }
    Guard *furthest = &guard;
    for (uint32_t i = 0; i < MOST_GUARDS; i++) {
        furthest =
            drape->guards[knot->guards[i]].gap > furthest->gap ? &drape->guards[knot->guards[i]] : furthest;
    }
    *furthest = guard;
}

// The shape is asked about the point that it carries the particle's place to, so it cannot pass through.
static void knot_guard(Drape *drape, uint32_t particle, const RigShape *shape) {
    Knot *knot = &drape->knots[particle];
    float seconds = drape->step->seconds, radius = drape->step->part->radius;
    Vec3 position = float4_vec3(drape->places[particle]);
    Vec3 velocity = rig_shape_velocity(shape, position), normal;
    Vec3 carried = vec3_add_scaled(position, velocity, seconds);
    float approach = vec3_length(velocity) * seconds;
    float reach = radius + knot->travel + approach;
    if (!bounds_overlap(bounds_grow((Bounds){carried, carried}, reach), shape->bounds)) {
        return;
    }
    float gap = rig_shape_distance(shape, drape->shapes.isa, carried, reach, &normal) - radius;
    if (gap < knot->travel + approach) {
        Float4 escape = float4_from(normal) * float_max(-gap, 0.0f);
        drape->places[particle] += escape;
        knot->before += escape; // so that it gains no speed
        knot->clearance = float_min(knot->clearance, gap - approach);
        guard_offer(drape, (Guard){particle, vec3_dot(normal, carried) - gap, gap, normal, velocity});
    }
}

static void guards_post(Drape *drape, const RigShape *shape, Bounds cloth) {
    Vec3 arm = vec3_sub(bounds_center(cloth), vec3_from(shape->pose.position));
    float lever = float_min(vec3_length(arm) + vec3_length(bounds_half(cloth)), shape->shape->outer_radius);
    float speed = vec3_length(shape->velocity) + vec3_length(shape->spin) * lever;
    Bounds near = bounds_grow(shape->bounds, drape->step->part->radius + 2.0f * speed * drape->step->seconds);
    Float4 low = place_of(near.min, 0.0f), high = place_of(near.max, 1.0f);
    for (uint32_t i = drape->cloth->pinned, count = drape->cloth->count; i < count; i++) {
        Float4 outside = float4_max(low - drape->places[i], drape->places[i] - high);
        if (mask4_bits(outside > drape->knots[i].travel) == 0) {
            knot_guard(drape, i, shape);
        }
    }
}

// Returns whether it had to draw the particle in.
static inline bool tether_hold(const Drape *drape, uint32_t particle, float slack) {
    Tether tether = drape->cloth->tethers[particle];
    Float4 span = drape->places[particle] - drape->places[tether.pin];
    float length = tether.length * slack, squared = vec3_length_squared(float4_vec3(span));
    if (squared <= length * length) {
        return false;
    }
    span[3] = 0.0f;
    drape->places[particle] += span * (length / sqrtf(squared) - 1.0f);
    return true;
}

// The velocity of the last substep is where a particle went in it.
static void knots_advance(const Drape *drape) {
    Float4 *places = drape->places;
    float pull = drape->pull * drape->seconds;
    for (uint32_t i = 0; i < drape->cloth->pinned; i++) {
        places[i] = drape->knots[i].target += drape->knots[i].pace;
    }
    for (uint32_t i = drape->cloth->pinned, count = drape->cloth->count; i < count; i++) {
        Knot *knot = &drape->knots[i];
        Float4 place = places[i], target = knot->target + knot->pace;
        places[i] = place + (place - knot->before + knot->push + (target - place) * pull) * knot->keep;
        knot->before = place;
        knot->target = target;
    }
}

// The share that has the same compliance over another time (Macklin, Müller and Chentanez, 2016).
static float share_over(float share, float seconds) {
    float scaled = share * seconds * seconds;
    return scaled / (scaled + (1.0f - share) * TUNED_SUBSTEP * TUNED_SUBSTEP);
}

// Tethers take every second substep. Limp folds take every second or fourth, and undo that much more.
static void constraints_project(const Drape *drape, uint32_t left) {
    const Cloth *cloth = drape->cloth;
    float firm_seconds = drape->seconds * drape->step->controls->firmness;
    float bend = FOLD_SHARE * share_over(drape->def->bend * drape->def->bend, firm_seconds);
    uint32_t period = 16.0f * bend <= STEADY_FOLD && drape->substeps % 4 == 0 ? 4
                      : 4.0f * bend <= STEADY_FOLD                            ? 2
                                                                              : 1;
    bend = left % period == period - 1 ? bend * (float)period : 0.0f;
    for (uint32_t i = cloth->pinned; left % 2 == 1 && i < cloth->count; i++) {
        (void)tether_hold(drape, i, drape->slack);
    }
    ISA_CHOOSE(cloth_project, drape->step->world->runtime.isa)
    (cloth, drape->places, bend, share_over(drape->def->stiffness, drape->seconds));
}

// `left` is the time from the end of this substep to that of the step.
static bool guards_project(const Drape *drape, float left) {
    bool touching = false;
    for (const Guard *guard = drape->guards; guard < drape->guards + drape->guard_count; guard++) {
        Float4 *place = &drape->places[guard->particle];
        Vec3 ahead = vec3_add_scaled(float4_vec3(*place), guard->velocity, left);
        RigTouch touch = {guard->level - vec3_dot(guard->normal, ahead), guard->normal, guard->velocity,
                          false};
        if (touch.depth > 0.0f) {
            *place += float4_from(guard->normal) * touch.depth;
            Vec3 travel = float4_vec3(*place - drape->knots[guard->particle].before);
            *place += float4_from(rig_touch_grip(&touch, travel, drape->seconds, drape->def->friction));
            touching = true;
        }
    }
    return touching;
}

// If a shape has come between the ends of an edge, brings the one that is further from the pins back round
// it.
static void edge_unsnag(const Drape *drape, uint32_t a, uint32_t b) {
    const Cloth *cloth = drape->cloth;
    bool swap =
        a >= cloth->pinned && (b < cloth->pinned || cloth->tethers[a].length > cloth->tethers[b].length);
    uint32_t inner = swap ? b : a, outer = swap ? a : b;
    Vec3 position = float4_vec3(drape->places[outer]);
    RigTouch touch = rig_shapes_stop(&drape->shapes, float4_vec3(drape->places[inner]), 0.0f, &position,
                                     drape->step->part->radius);
    if (outer >= cloth->pinned && touch.depth > 0.0f) {
        Float4 move = place_of(position, 1.0f) - drape->places[outer];
        drape->places[outer] += move;
        drape->knots[outer].before += move; // so that it gains no speed
        drape->knots[outer].clearance = 0.0f;
        drape->state->points[outer].position = position;
    }
}

// Only particles meet shapes, so a limb can slip between two and hook the cloth.
static void edges_unsnag(const Drape *drape) {
    ClothBatches edges = drape->cloth->edges;
    float most = SNAG_STRETCH * drape->slack;
    for (const ClothBatch *batch = edges.items; batch < edges.items + edges.count; batch++) {
        for (uint32_t lane = 0; lane < batch->count; lane++) {
            uint32_t a = batch->particles[0][lane], b = batch->particles[1][lane];
            Vec3 strain = float4_vec3((drape->places[a] - drape->places[b]) * batch->rest[lane]);
            if (vec3_length_squared(strain) > most * most) {
                edge_unsnag(drape, a, b);
            }
        }
    }
}

// At the end of its tether, it can only go round a shape.
static uint32_t knot_swing(const Drape *drape, uint32_t particle, Vec3 *position) {
    Vec3 pin = float4_vec3(drape->places[drape->cloth->tethers[particle].pin]);
    Vec3 span = vec3_sub(float4_vec3(drape->places[particle]), pin);
    Vec3 direction = vec3_normalize_or(span, vec3(0.0f, -1.0f, 0.0f));
    float length = vec3_length(span);
    uint32_t flags = rig_shapes_swing(&drape->shapes, pin, length, &direction, drape->step->part->radius);
    *position = vec3_add_scaled(pin, direction, length);
    return flags;
}

// The guards were only planes, so whatever came near a shape now meets the shape itself.
static uint32_t knot_store(const Drape *drape, uint32_t particle) {
    Knot *knot = &drape->knots[particle];
    RigParticle *point = &drape->state->points[particle];
    Vec3 position = float4_vec3(drape->places[particle]);
    Vec3 velocity = float4_vec3((drape->places[particle] - knot->before) * (1.0f / drape->seconds));
    float seconds = drape->step->seconds;
    uint32_t flags = 0;
    if (drape->shapes.count > 0 && vec3_length(vec3_sub(position, point->position)) >= knot->clearance) {
        RigTouch touch =
            rig_shapes_stop(&drape->shapes, point->position, seconds, &position, drape->step->part->radius);
        if (touch.depth > 0.0f) {
            float approach = vec3_dot(vec3_sub(touch.velocity, velocity), touch.normal);
            velocity = vec3_add_scaled(velocity, touch.normal, float_max(approach, 0.0f));
            flags |= PART_TOUCHING;
        }
        drape->places[particle] = place_of(position, 1.0f);
        if (tether_hold(drape, particle, drape->slack * TRAP_STRETCH)) {
            flags |= knot_swing(drape, particle, &position);
        } else if (touch.trapped) {
            flags |= PART_TRAPPED;
        }
    }
    flags |= vec3_within(vec3_sub(position, point->position), RIG_STILL_SPEED * seconds) ? 0 : PART_MOVING;
    Vec3 furthest = vec3_splat(10.0f * PHYSD_MAX_RIG_LENGTH), fastest = vec3_splat(PHYSD_MAX_RIG_SPEED);
    point->position = vec3_min(vec3_max(position, vec3_negate(furthest)), furthest);
    point->velocity = vec3_min(vec3_max(velocity, vec3_negate(fastest)), fastest);
    return flags;
}

static Drape drape_begin(const RigStep *step, ClothState *state) {
    const PhysdCloth *def = &step->part->def->cloth;
    Drape drape = {.step = step, .def = def, .cloth = step->part->data, .state = state};
    size_t knot_count = drape.cloth->count + 1;
    float firmness = step->controls->firmness;
    drape.places =
        rig_scratch(step, knot_count * (sizeof(Float4) + sizeof(Knot) + MOST_GUARDS * sizeof(Guard)));
    drape.knots = (Knot *)(drape.places + knot_count);
    drape.guards = (Guard *)(drape.knots + knot_count);
    drape.substeps =
        2 * step->substeps * (uint32_t)float_max((float)def->iterations * step->effort + 0.5f, 1.0f);
    drape.seconds = step->seconds / (float)drape.substeps;
    drape.pull = def->anchor * ANCHOR_RATE * firmness * firmness * drape.seconds;
    drape.slack = 1.0f + TETHER_GIVE * (1.0f - def->stiffness);
    return drape;
}

uint32_t cloth_step(RigStep *step, void *state) {
    Drape drape = drape_begin(step, state);
    const Cloth *cloth = drape.cloth;
    if (cloth->count == 0) {
        return 0;
    }
    Frame frame = step->frames[step->part->bones[0]];
    Bounds bounds = knots_load(&drape, frame);
    knots_immerse(&drape, bounds);
    drape.shapes = rig_shapes_near(step, bounds);
    for (uint32_t i = 0; i < drape.shapes.count; i++) {
        guards_post(&drape, &drape.shapes.items[i], bounds);
    }
    uint32_t flags = 0;
    for (uint32_t left = drape.substeps; left-- > 0;) {
        knots_advance(&drape);
        constraints_project(&drape, left);
        flags |= guards_project(&drape, (float)left * drape.seconds) ? PART_TOUCHING : 0;
    }
    if (flags & PART_TOUCHING) {
        edges_unsnag(&drape);
    }
    for (uint32_t i = 0; i < cloth->pinned; i++) {
        drape.state->points[i].position = float4_vec3(drape.places[i]);
    }
    for (uint32_t i = cloth->pinned; i < cloth->count; i++) {
        flags |= knot_store(&drape, i);
    }
    drape.state->frame = frame;
    bool stays = true;
    for (uint32_t i = 0; i < cloth->count; i++) {
        stays &= particle_stays(&drape.state->points[i], flags, step->seconds);
    }
    return stays ? flags & ~(uint32_t)PART_MOVING : flags;
}
