// What presses into flesh: each node goes toward the middle until it is clear of every shape, and the volume
// that this takes swells out elsewhere.
#include "physics/geometry/geometry.h"
#include "physics/math/decay.h"
#include "physics/math/oscillator.h"
#include "physics/rig/field.h"
#include "physics/rig/flesh.h"
#include "physics/world/world.h"

// As shares of a node's distance from the middle.
#define DEEPEST_DENT 0.8f
#define MOST_SWELL 0.35f
#define MOST_SHRINK 0.2f // to undo volume that a swing has gained

#define TRACE_STEPS 16
#define TRACE_TOLERANCE 0.01f // of a node's ball
#define PEAK_BALL 0.1f        // likewise: that of a peak
#define DENT_SPREAD 0.6f      // of its neighbours' mean dent, that a node is drawn in by
#define SHOVE_SHARE 0.35f     // of a dent's depth, that the lump moves aside
#define VOLUME_PASSES 3
#define FINE_SWELL 2e-3f // a pass that changes it by less leaves an error of about the square of that
#define SQUEEZE_TICK (1.0f / 60.0f) // s, that `squeeze_in` and `squeeze_out` are shares for
#define MOST_SQUEEZE 0.6f           // of a cage's size

// A dent that is let go returns at once to a wake, which is half as deep at the usual `meat` and fades in
// this long for each unit of it, s.
#define WAKE_MEAT 0.5f
#define WAKE_SECONDS 0.5f

// A shape in a lobe's space.
typedef struct Presser {
    RigShape shape;
    PhysdIsa isa;
    const DistanceField *field; // of a bone's mesh; else NULL
    float distance;             // from the middle
    Vec3 normal;                // there
} Presser;

typedef struct Pressing {
    LobeWork *work;
    Vec3 middle;
    Vec3 spokes[SHELL_NODES];
    float rooms[SHELL_NODES];   // the most that each may be scaled by
    float scales[SHELL_NODES];  // and what it is
    float volumes[SHELL_FACES]; // six times that under each face, unscaled
    Plane wall; // of the world, that the middle is nearly or wholly behind; else a zero normal
    float rim;  // how much more the flesh swells beside a dent
    uint32_t flags;
} Pressing;

float cage_volume(const Sphere *sphere, const Vec3 spokes[SHELL_NODES]) {
    float volume = 0.0f;
    for (uint32_t face = 0; face < SHELL_FACES; face++) {
        const uint8_t *at = sphere->faces[face];
        volume += vec3_dot(vec3_cross(spokes[at[0]], spokes[at[1]]), spokes[at[2]]);
    }
    return volume;
}

static float presser_distance(const Presser *presser, Vec3 point, float reach, Vec3 *normal) {
    const RigShape *shape = &presser->shape;
    if (presser->field == NULL) {
        return rig_shape_distance(shape, presser->isa, point, reach, normal);
    }
    Vec3 local = quat_unrotate(shape->pose.rotation, vec3_sub(point, vec3_from(shape->pose.position)));
    float distance =
        field_distance(presser->field, vec3_add(local, shape->geometry->parts[0].center), normal);
    *normal = quat_rotate(shape->pose.rotation, *normal);
    return distance;
}

// False if it is out of reach.
static bool presser_make(const LobeWork *work, const RigShape *shape, PhysdIsa isa, float reach,
                         Presser *presser) {
    Vec3 middle = frame_apply(work->space, work->places[MIDDLE_NODE]);
    if (!bounds_overlap(bounds_grow((Bounds){middle, middle}, reach), shape->bounds)) {
        return false;
    }
    *presser = (Presser){.shape = *shape, .isa = isa};
    presser->shape.pose = pose_relative(frame_pose(work->space), shape->pose);
    if (shape->geometry != NULL && shape->shape->kind == SHAPE_SURFACE && shape->layer != PHYSD_LAYER_WORLD &&
        shape->geometry->source.kind == PHYSD_MESH) {
        presser->field = field_of(&work->step->world->escape, shape->geometry);
    }
    presser->distance = presser_distance(presser, work->places[MIDDLE_NODE], reach, &presser->normal);
    return presser->distance < reach;
}

// The body that it rests on is not dented into: a node only goes no deeper into it than it was modelled.
static void nodes_rest_on(LobeWork *work, const Presser *presser) {
    const RigBone *bones = work->step->model->bones;
    const Lobe *lobe = work->lobe;
    uint32_t other = presser->shape.bone;
    Frame as_modelled = frame_relative(bones[other].rest, bones[lobe->bone].rest);
    as_modelled.position = frame_apply(as_modelled, lobe->center);
    as_modelled = frame_relative(work->space, frame_compose(work->step->frames[other], as_modelled));
    Mat3 axes = mat3_from_quat(presser->shape.pose.rotation);
    Vec3 origin = vec3_from(presser->shape.pose.position);
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        Vec3 normal, unused, local = mat3_apply_transposed(axes, vec3_sub(work->places[i], origin));
        bool near = lobe->nodes[i].freedom > 0.0f &&
                    vec3_largest(vec3_sub(vec3_abs(local), presser->shape.shape->half)) < 0.0f;
        float distance = near ? presser_distance(presser, work->places[i], 0.0f, &normal) : 0.0f;
        if (distance < 0.0f) {
            float modelled =
                presser_distance(presser, frame_apply(as_modelled, lobe->nodes[i].rest), 0.0f, &unused);
            float depth = float_clamp(float_min(modelled, 0.0f) - distance, 0.0f, MOST_SWELL * lobe->size);
            work->places[i] = vec3_add_scaled(work->places[i], normal, depth);
        }
    }
}

// How many times `path` a ball goes from the middle before it touches; `most` if it does not by then.
// Newton's steps never pass a convex shape's surface, and a step of the distance never jumps any other.
static float presser_trace(const Presser *presser, Vec3 middle, Vec3 path, float ball, float most) {
    bool convex = presser->shape.shape->kind != SHAPE_SURFACE;
    float distance = presser->distance, slope = vec3_dot(presser->normal, path), along = 0.0f;
    if (convex && distance - ball >= -slope * most) {
        return most;
    }
    float length = vec3_length(path);
    for (int i = 0; i < TRACE_STEPS; i++) {
        float stride = slope < 0.0f ? (distance - ball) / -slope : INFINITY;
        along += convex ? stride : float_min(stride, distance / length);
        if (along >= most) {
            return most;
        }
        Vec3 normal;
        float reach = (most - along) * length + ball;
        distance = presser_distance(presser, vec3_add_scaled(middle, path, along), reach, &normal);
        if (distance >= reach) {
            return most;
        }
        slope = vec3_dot(normal, path);
        if (distance < ball * (1.0f + TRACE_TOLERANCE)) {
            return along + (distance - ball) / float_max(-slope, 0.5f * length);
        }
    }
    return along;
}

// A peak goes in only as its three nodes do, so they all have no more room than it has.
static void peaks_trace(Pressing *pressing, const Presser *presser, float ball) {
    const Lobe *lobe = pressing->work->lobe;
    for (const Peak *peak = lobe->peaks; peak < lobe->peaks + lobe->peak_count; peak++) {
        const uint8_t *at = pressing->work->flesh->sphere.faces[peak->face];
        Mat3 spokes = {pressing->spokes[at[0]], pressing->spokes[at[1]], pressing->spokes[at[2]]};
        Vec3 followed = mat3_apply(spokes, peak->shares), path = vec3_add(followed, peak->beyond);
        float share = vec3_dot(followed, path) / float_max(vec3_length_squared(path), 1e-20f);
        share = float_max(share, 0.1f);
        float most = 1.0f + MOST_SWELL * share;
        float along = presser_trace(presser, pressing->middle, path, ball, most);
        for (int i = 0; along < most && i < 3; i++) {
            pressing->rooms[at[i]] = float_min(pressing->rooms[at[i]], 1.0f + (along - 1.0f) / share);
        }
    }
}

static void nodes_trace(Pressing *pressing, Presser *presser) {
    const Lobe *lobe = pressing->work->lobe;
    if (presser->shape.layer == PHYSD_LAYER_WORLD && presser->shape.shape->kind != SHAPE_SURFACE) {
        float offset = vec3_dot(presser->normal, pressing->middle) - presser->distance;
        bool deeper =
            vec3_is_zero(pressing->wall.normal) ||
            presser->distance < vec3_dot(pressing->wall.normal, pressing->middle) - pressing->wall.offset;
        if (presser->distance < (1.0f - DEEPEST_DENT) * lobe->size && deeper) {
            pressing->wall = (Plane){presser->normal, offset};
        }
    }
    // Nothing leads out of a body that the middle is in.
    if (presser->distance <= 0.0f) {
        return;
    }
    float ball = float_min(lobe->ball, 0.5f * presser->distance);
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        Vec3 spoke = pressing->spokes[i];
        Vec3 path = vec3_add_scaled(spoke, lobe->nodes[i].tuck, ball / lobe->ball);
        float share = vec3_dot(path, spoke) / float_max(vec3_length_squared(spoke), 1e-20f);
        share = float_max(share, 0.1f); // the node moves as far as its ball does
        float most = 1.0f + (pressing->rooms[i] - 1.0f) / share;
        float along = presser_trace(presser, pressing->middle, path, ball, most);
        pressing->rooms[i] = along < most ? 1.0f + (along - 1.0f) * share : pressing->rooms[i];
    }
    peaks_trace(pressing, presser, PEAK_BALL * ball);
}

static bool is_rested_on(const LobeWork *work, const RigShape *shape) {
    return shape->bone != NONE && work->flesh->roles[shape->bone] == ROLE_RESTED_ON;
}

// Finds the spokes, and the room that each has.
static void pressing_feel(Pressing *pressing, const RigShapes *shapes) {
    LobeWork *work = pressing->work;
    float reach = (1.0f + MOST_SWELL) * (work->lobe->outer + 2.0f * vec3_length(work->state->lump));
    Presser presser;
    for (const RigShape *shape = shapes->items; shape < shapes->items + shapes->count; shape++) {
        if (is_rested_on(work, shape) && presser_make(work, shape, shapes->isa, reach, &presser)) {
            nodes_rest_on(work, &presser);
        }
    }
    pressing->middle = work->places[MIDDLE_NODE];
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        pressing->spokes[i] = vec3_sub(work->places[i], pressing->middle);
        pressing->rooms[i] = 1.0f + MOST_SWELL;
    }
    for (const RigShape *shape = shapes->items; shape < shapes->items + shapes->count; shape++) {
        bool presses = shape->bone == NONE || work->flesh->roles[shape->bone] == ROLE_PRESSES;
        if (presses && presser_make(work, shape, shapes->isa, reach, &presser)) {
            nodes_trace(pressing, &presser);
        }
    }
}

// The lump gives way to what presses, by a share of the dents' mean depth.
static void lump_shove(Pressing *pressing) {
    const LobeWork *work = pressing->work;
    Vec3 sum = {0};
    float total = 0.0f;
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        float dent = float_min(1.0f - pressing->rooms[i], DEEPEST_DENT);
        if (dent > 0.0f) {
            sum = vec3_add_scaled(sum, pressing->spokes[i], -dent * dent * work->lobe->nodes[i].freedom);
            total += dent;
        }
    }
    Vec3 shove = vec3_scale(sum, total > 0.0f ? SHOVE_SHARE / total : 0.0f);
    work->state->shove = vec3_add_scaled(shove, work->meeting.normal,
                                         -work->def->squeeze_k * float_max(work->state->squeeze, 0.0f));
    pressing->flags |= total > 0.0f ? PART_TOUCHING : 0;
}

static void nodes_meet(Pressing *pressing) {
    Plane meeting = pressing->work->meeting;
    float room = float_max(meeting.offset - vec3_dot(meeting.normal, pressing->middle), 0.0f);
    for (uint32_t i = 0; i < SHELL_NODES && !vec3_is_zero(meeting.normal); i++) {
        float toward = vec3_dot(meeting.normal, pressing->spokes[i]);
        pressing->rooms[i] = toward * pressing->rooms[i] > room ? room / toward : pressing->rooms[i];
    }
    bool squeezed = pressing->work->state->squeeze > 0.0f;
    pressing->rim = 1.0f + (squeezed ? pressing->work->def->squeeze_rim : 0.0f);
    pressing->flags |= squeezed ? PART_TOUCHING : 0;
}

static float mean_around(const Sphere *sphere, const float values[SHELL_NODES], uint32_t node) {
    float sum = 0.0f;
    for (int i = 0; i < NODE_NEIGHBOURS; i++) {
        sum += values[sphere->neighbours[node][i]];
    }
    return sum / NODE_NEIGHBOURS;
}

// Returns the deepest.
static float dents_advance(Pressing *pressing, float dents[SHELL_NODES]) {
    const LobeWork *work = pressing->work;
    const PhysdFlesh *def = work->def;
    float seconds = work->step->seconds, omega = 2.0f * (float)PI * lobe_node_frequency(work);
    Oscillator spring =
        oscillator_tuned(lobe_node_frequency(work), def->node_damping * flesh_deadness(def), seconds);
    float fade = decay_over(1.0f / float_max(WAKE_SECONDS * def->meat, 1e-3f), seconds).remaining;
    float wake_share = def->meat / (def->meat + WAKE_MEAT);
    float needs[SHELL_NODES], deepest = 0.0f;
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        needs[i] = float_clamp(1.0f - pressing->rooms[i], 0.0f, DEEPEST_DENT);
        pressing->flags |= pressing->rooms[i] < 1.0f - DEEPEST_DENT ? PART_TRAPPED : 0;
    }
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        NodeState *node = &work->state->nodes[i];
        float need = (pressing->flags & PART_TOUCHING) != 0
                         ? float_max(needs[i], DENT_SPREAD * mean_around(&work->flesh->sphere, needs, i))
                         : 0.0f;
        node->wake = float_max(node->wake * fade, wake_share * need);
        float push = omega * omega * node->wake;
        float dent = spring.xx * node->dent + spring.xv * node->dent_velocity + spring.xa * push;
        float velocity = spring.vx * node->dent + spring.vv * node->dent_velocity + spring.xv * push;
        float least = need > 0.0f ? need : 1.0f - pressing->rooms[i];
        bool spent =
            fabsf(dent) + fabsf(velocity) + node->wake < 1e-7f; // before it reaches slow, tiny floats
        node->dent = dents[i] = float_clamp(spent ? 0.0f : dent, least, DEEPEST_DENT);
        node->dent_velocity = node->dent == dent ? velocity : 0.0f;
        node->wake = spent ? wake_share * need : node->wake;
        deepest = float_max(deepest, node->dent);
    }
    return deepest;
}

static float scaled_volume(const Pressing *pressing) {
    const float *scales = pressing->scales;
    float sums[4] = {0};
    for (uint32_t face = 0; face < SHELL_FACES; face += 4) {
        for (uint32_t i = 0; i < 4; i++) {
            const uint8_t *at = pressing->work->flesh->sphere.faces[face + i];
            sums[i] += pressing->volumes[face + i] * scales[at[0]] * scales[at[1]] * scales[at[2]];
        }
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// What the cage should enclose, from what it does when swung and when also dented.
static float volume_wanted(Pressing *pressing, float dented) {
    const LobeWork *work = pressing->work;
    float swung = 0.0f;
    for (uint32_t face = 0; face < SHELL_FACES; face++) {
        swung += pressing->volumes[face];
    }
    float wanted =
        dented + work->def->bulge * (swung - dented) + work->def->volume * (work->lobe->volume - swung);
    return work->step->controls->dressed ? float_min(wanted, dented) : wanted;
}

// Scales the free spokes, most of all beside a dent, by an amount that the secant method finds.
static void volume_restore(Pressing *pressing, const float dents[SHELL_NODES], float deepest) {
    const Lobe *lobe = pressing->work->lobe;
    const Sphere *sphere = &pressing->work->flesh->sphere;
    const Vec3 *spokes = pressing->spokes;
    for (uint32_t face = 0; face < SHELL_FACES; face++) {
        const uint8_t *at = sphere->faces[face];
        pressing->volumes[face] = vec3_dot(vec3_cross(spokes[at[0]], spokes[at[1]]), spokes[at[2]]);
    }
    float weights[SHELL_NODES], total = 0.0f, per_deepest = 1.0f / (deepest + 0.01f);
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        float beside = deepest > 0.0f ? float_max(mean_around(sphere, dents, i), 0.0f) * per_deepest : 0.0f;
        float undented = 1.0f - float_max(dents[i], 0.0f) * per_deepest;
        weights[i] = lobe->nodes[i].swell * undented * (1.0f + 4.0f * pressing->rim * beside);
        pressing->scales[i] = 1.0f - dents[i];
        total += weights[i];
    }
    float volume = scaled_volume(pressing), wanted = volume_wanted(pressing, volume);
    float amount = 0.0f, slope = 3.0f * lobe->volume * total / SHELL_NODES;
    for (int pass = 0; pass < VOLUME_PASSES && slope > 0.01f * lobe->volume; pass++) {
        float change = (wanted - volume) / slope;
        amount += change;
        for (uint32_t i = 0; i < SHELL_NODES; i++) {
            float swollen = 1.0f - dents[i] + float_max(amount * weights[i], -MOST_SHRINK);
            pressing->scales[i] = float_max(float_min(swollen, pressing->rooms[i]), 1.0f - DEEPEST_DENT);
        }
        if (fabsf(change) < FINE_SWELL || pass == VOLUME_PASSES - 1) {
            break;
        }
        float next = scaled_volume(pressing);
        slope = (next - volume) / change;
        volume = next;
    }
}

static void nodes_store(Pressing *pressing) {
    const LobeWork *work = pressing->work;
    float limit = work->def->limit, furthest = 0.0f;
    Plane wall = pressing->wall;
    for (uint32_t i = 0; i < CAGE_NODES; i++) {
        Vec3 place = i == MIDDLE_NODE
                         ? pressing->middle
                         : vec3_add_scaled(pressing->middle, pressing->spokes[i], pressing->scales[i]);
        float sunk = float_max(wall.offset - vec3_dot(wall.normal, place), 0.0f);
        Vec3 moved = vec3_sub(vec3_add_scaled(place, wall.normal, sunk), work->lobe->nodes[i].rest);
        float squared = vec3_length_squared(moved);
        if (!(squared <= limit * limit)) {
            moved = squared < INFINITY ? vec3_scale(moved, limit / sqrtf(squared)) : vec3_splat(0.0f);
            pressing->flags |=
                sunk > 0.0f || (i < MIDDLE_NODE && pressing->rooms[i] < 1.0f) ? PART_TRAPPED : 0;
        }
        pressing->flags |= sunk > 0.0f ? PART_TOUCHING : 0;
        furthest = float_max(furthest, vec3_length_squared(vec3_sub(moved, work->state->nodes[i].moved)));
        work->state->nodes[i].moved = moved;
    }
    float speed = sqrtf(furthest) / work->step->seconds + vec3_length(work->state->lump_velocity);
    pressing->flags |= speed > RIG_STILL_SPEED ? PART_MOVING : 0;
}

uint32_t lobe_press(LobeWork *work, const RigShapes *shapes) {
    Pressing pressing;
    pressing.work = work;
    pressing.wall = (Plane){0};
    pressing.flags = 0;
    float dents[SHELL_NODES];
    pressing_feel(&pressing, shapes);
    lump_shove(&pressing);
    nodes_meet(&pressing);
    float deepest = dents_advance(&pressing, dents);
    volume_restore(&pressing, dents, deepest);
    nodes_store(&pressing);
    return pressing.flags;
}

// How far the lobe reaches along a direction of its own space.
static float lobe_extent(const LobeWork *work, Vec3 direction) {
    float extent = -INFINITY;
    for (uint32_t i = 0; i < SHELL_NODES; i++) {
        extent = float_max(extent, vec3_dot(work->places[i], direction));
    }
    return extent;
}

// Each gives way by its share of their overlap, along the line between their centres.
void lobe_squeeze(LobeWork *work, const LobeWork *partner) {
    Vec3 between = vec3_sub(partner->space.position, work->space.position);
    Vec3 toward = vec3_normalize_or(between, vec3_splat(0.0f));
    Vec3 normal = quat_unrotate(work->space.rotation, toward);
    float extent = lobe_extent(work, normal), size = work->lobe->size;
    float overlap = extent +
                    lobe_extent(partner, quat_unrotate(partner->space.rotation, vec3_negate(toward))) -
                    vec3_length(between);
    float wanted =
        float_clamp(overlap * size / (size + partner->lobe->size), -MOST_SQUEEZE * size, MOST_SQUEEZE * size);
    float *squeeze = &work->state->squeeze;
    float pace = (wanted > *squeeze ? work->def->squeeze_in : work->def->squeeze_out) * work->step->seconds /
                 SQUEEZE_TICK;
    *squeeze =
        wanted <= 0.0f && *squeeze <= 0.0f ? wanted : *squeeze + (wanted - *squeeze) * float_min(pace, 1.0f);
    work->meeting = (Plane){normal, extent - *squeeze};
}
