// Reading soft bodies, and choosing their particles by region.
#include "physics/contact/pairs.h"
#include "physics/soft/clusters.h"

// A box that is drawn on a face of the unit box must reach that face's particles through any rounding.
#define SKIN_ALLOWANCE 1.05f

// The most particles that a body can have, for marking those that are held.
#define MARK_WORDS (4 * PHYSD_MAX_SOFT_CELLS / 64 + 1)

bool physd_body_is_soft(const PhysdWorld *world, PhysdBodyId id) {
    return world_soft(world, id.index) != NULL;
}

uint32_t physd_world_soft_count(const PhysdWorld *world) {
    return world->state.softs.count;
}

uint64_t physd_world_particle_count(const PhysdWorld *world) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < world->state.softs.count; i++) {
        count += world->state.softs.items[i].particles.count;
    }
    return count;
}

// In metres, along the region's axes and from the body's origin.
static Point region_point(const Soft *soft, const Pose *pose, const PhysdRegion *region, Point point) {
    Vec3 size = soft->def.size;
    return region->in_world ? point_sub(point, pose->position)
                            : (Point){point.x * size.x, point.y * size.y, point.z * size.z};
}

static uint32_t select_into(const PhysdWorld *world, const Soft *soft, const PhysdRegion *region,
                            bool as_built, uint32_t *particles, uint32_t capacity) {
    const Pose *pose = world_body_pose(world, soft->body);
    Bounds box = {vec3_from(region_point(soft, pose, region, region->min)),
                  vec3_from(region_point(soft, pose, region, region->max))};
    box = bounds_grow(box, SKIN_ALLOWANCE * soft->facts.radius);
    Point wanted = region_point(soft, pose, region, region->point);
    double least = INFINITY;
    uint32_t count = 0;
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        Vec3 at = soft->particles.items[i].position;
        at = as_built           ? soft->particles.items[i].rest
             : region->in_world ? at
                                : quat_unrotate(pose->rotation, at);
        bool taken = region->kind == PHYSD_REGION_PARTICLES
                         ? particle_list_has(region->particles, i)
                         : region->kind == PHYSD_REGION_ALL || bounds_contain(box, (Bounds){at, at});
        if (region->kind == PHYSD_REGION_NEAREST) {
            double distance = point_length(point_sub(point_from(at), wanted));
            taken = distance < least;
            least = taken ? distance : least;
            count = taken ? 0 : count;
        }
        if (taken && count++ < capacity) {
            particles[count - 1] = i;
        }
    }
    return count;
}

void soft_select(PhysdWorld *world, const Soft *soft, const PhysdRegion *region) {
    IndexArray *items = &world->scratch.soft.items;
    uint32_t *room = array_resize(world, *items, soft->particles.count);
    items->count = select_into(world, soft, region, false, room, soft->particles.count);
}

void soft_select_built(PhysdWorld *world, const Soft *soft, const PhysdRegion *region) {
    IndexArray *items = &world->scratch.soft.items;
    uint32_t *room = array_resize(world, *items, soft->particles.count);
    items->count = select_into(world, soft, region, true, room, soft->particles.count);
}

PhysdRegion soft_region_around(const Soft *soft, PhysdParticleList particles) {
    Vec3 size = soft->def.size;
    Bounds bounds = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < particles.count; i++) {
        Vec3 rest = soft->particles.items[particles.indices[i]].rest;
        bounds = bounds_include(bounds, vec3(rest.x / size.x, rest.y / size.y, rest.z / size.z));
    }
    if (vec3_equal(bounds.min, bounds.max)) {
        return (PhysdRegion){.kind = PHYSD_REGION_NEAREST, .point = point_from(bounds.min)};
    }
    return (PhysdRegion){
        .kind = PHYSD_REGION_BOX, .min = point_from(bounds.min), .max = point_from(bounds.max)};
}

PhysdRegion physd_soft_region_around(const PhysdWorld *world, PhysdBodyId id, PhysdParticleList particles) {
    return soft_region_around(world_soft(world, id.index), particles);
}

uint32_t physd_soft_select(const PhysdWorld *world, PhysdBodyId id, const PhysdRegion *region,
                           uint32_t *particles, uint32_t capacity) {
    return select_into(world, world_soft(world, id.index), region, false, particles, capacity);
}

uint32_t physd_soft_touching(const PhysdWorld *world, PhysdBodyId id, PhysdBodyId other, uint32_t *particles,
                             uint32_t capacity) {
    const Soft *soft = world_soft(world, id.index);
    uint32_t pair = pair_find(world, id.index, other.index);
    bool touching = pair != NONE && (world_pair(world, pair)->meeting & MEETING_CONTACT);
    uint32_t count = 0;
    for (uint32_t i = 0; i < soft->touches.count && touching; i++) {
        if (soft->touches.items[i] >> 32 == other.index && count++ < capacity) {
            particles[count - 1] = (uint32_t)soft->touches.items[i];
        }
    }
    return count;
}

PhysdParticle physd_soft_particle(const PhysdWorld *world, PhysdBodyId id, uint32_t particle) {
    const Soft *soft = world_soft(world, id.index);
    const SoftParticle *record = &soft->particles.items[particle];
    PhysdParticle read = {point_offset(world_body_pose(world, id.index)->position, record->position),
                          record->velocity, soft_particle_mass(soft, particle), false};
    // Ties are sorted by hold and then by particle, so each hold's are searched by halves.
    for (uint32_t hold = 0; hold < soft->holds.count && !read.pinned; hold++) {
        uint32_t low = 0;
        for (uint32_t high = soft->ties.count; low < high;) {
            uint32_t middle = low + (high - low) / 2;
            const SoftTie *tie = &soft->ties.items[middle];
            bool before = tie->hold != hold ? tie->hold < hold : tie->particle < particle;
            low = before ? middle + 1 : low;
            high = before ? high : middle;
        }
        read.pinned = low < soft->ties.count && soft->ties.items[low].hold == hold &&
                      soft->ties.items[low].particle == particle && hold_is_pin(&soft->holds.items[hold]);
    }
    return read;
}

static uint32_t count_held(const Soft *soft, bool pinned) {
    uint64_t marks[MARK_WORDS] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < soft->ties.count; i++) {
        const SoftTie *tie = &soft->ties.items[i];
        uint64_t *word = &marks[tie->particle / 64 % MARK_WORDS];
        if (hold_is_pin(&soft->holds.items[tie->hold]) == pinned) {
            count += !(*word >> tie->particle % 64 & 1);
            *word |= 1ull << tie->particle % 64;
        }
    }
    return count;
}

static uint32_t count_inverted(const Soft *soft) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < soft->cells.count; i++) {
        const uint32_t *at = soft->cells.items[i].element.particles;
        Vec3 spans[3];
        for (int corner = 0; corner < 3; corner++) {
            spans[corner] = vec3_sub(soft->particles.items[at[corner + 1]].position,
                                     soft->particles.items[at[0]].position);
        }
        count += vec3_dot(vec3_cross(spans[0], spans[1]), spans[2]) < 0.0f;
    }
    return count;
}

static void loads_measure(const Soft *soft, PhysdSoftState *state) {
    for (uint32_t i = 0; i < soft->edges.count; i++) {
        const SoftEdge *edge = &soft->edges.items[i];
        const uint32_t *ends = edge->element.particles;
        Vec3 span =
            vec3_sub(soft->particles.items[ends[1]].position, soft->particles.items[ends[0]].position);
        float load = soft_edge_load(soft, edge);
        state->max_strain = float_max(fabsf(vec3_length(span) / edge->length - 1.0f), state->max_strain);
        state->max_load = float_max(load, state->max_load);
        state->loaded_edges += load > 0.5f;
    }
}

PhysdSoftState physd_soft_state(const PhysdWorld *world, PhysdBodyId id) {
    const Soft *soft = world_soft(world, id.index);
    const Motion *motion = world_body_motion(world, id.index);
    PhysdSoftState state = {.particle_count = soft->particles.count,
                            .cell_count = soft->cells.count,
                            .edge_count = soft->edges.count,
                            .face_count = soft->faces.count,
                            .pinned_particles = count_held(soft, true),
                            .attached_particles = count_held(soft, false),
                            .hold_count = soft->holds.count,
                            .tangled_points = soft->facts.tangled,
                            .joint_regions = soft->clusters.count,
                            .inverted_cells = count_inverted(soft),
                            .particle_radius = soft->facts.radius,
                            .volume = soft_volume(soft, false),
                            .rest_volume = soft->rest_volume,
                            .bounds_min = point_offset(motion->now.pose.position, motion->extent.min),
                            .bounds_max = point_offset(motion->now.pose.position, motion->extent.max),
                            .contacts = soft->facts.contacts,
                            .substeps = soft->facts.substeps,
                            .work = soft_work(soft)};
    loads_measure(soft, &state);
    state.volume_ratio = soft->rest_volume > 0.0f ? state.volume / soft->rest_volume : 1.0f;
    for (uint32_t i = 0; i < soft->particles.count; i++) {
        const SoftParticle *particle = &soft->particles.items[i];
        float dent = vec3_length(vec3_sub(particle->settled, particle->rest));
        state.plastic = float_max(dent, state.plastic);
        state.plastic_mean += dent / (float)soft->particles.count;
        state.max_speed = float_max(vec3_length(particle->velocity), state.max_speed);
    }
    return state;
}

PhysdSoftHoldState physd_soft_hold_state(const PhysdWorld *world, PhysdBodyId id, uint32_t hold) {
    const Soft *soft = world_soft(world, id.index);
    PhysdSoftHoldState state = {.hold = soft->holds.items[hold].def, .force = soft->holds.items[hold].force};
    for (uint32_t tie = 0; tie < soft->ties.count; tie++) {
        if (soft->ties.items[tie].hold == hold) {
            uint32_t first = tie;
            state.center = soft_hold_center(world, soft, &tie);
            state.particles = tie - first;
            break;
        }
    }
    return state;
}

float physd_soft_hold_ties(const PhysdWorld *world, PhysdBodyId id, uint32_t hold, uint32_t *particles,
                           PhysdVec3 *anchors) {
    const Soft *soft = world_soft(world, id.index);
    const SoftHold *record = &soft->holds.items[hold];
    float slack = 0.0f;
    for (uint32_t i = 0; i < soft->ties.count; i++) {
        const SoftTie *tie = &soft->ties.items[i];
        if (tie->hold != hold) {
            continue;
        }
        *particles++ = tie->particle;
        *anchors++ = tie->anchor;
        if (!hold_is_pin(record)) {
            Point anchor =
                pose_apply(*world_body_pose(world, record->def.body.index), point_from(tie->anchor));
            Point at = point_offset(world_body_pose(world, id.index)->position,
                                    soft->particles.items[tie->particle].position);
            slack = float_max((float)point_length(point_sub(anchor, at)), slack);
        }
    }
    return slack;
}

void soft_describe(const PhysdWorld *world, uint32_t body, PhysdBodyState *state) {
    const Soft *soft = world_soft(world, body);
    if (soft == NULL) {
        return;
    }
    const Motion *motion = world_body_motion(world, body);
    state->mass = world_body(world, body)->pinned_mass > 0.0f ? state->mass : soft->mass;
    state->center_of_mass = world_body_center(world, body);
    state->local_center = soft->rest_center;
    state->inertia = vec3_scale(soft->gyration, soft->mass);
    state->inertia_rotation = QUAT_IDENTITY;
    state->bounds_min = point_offset(motion->now.pose.position, motion->extent.min);
    state->bounds_max = point_offset(motion->now.pose.position, motion->extent.max);
    state->substeps = soft->facts.substeps > 0 ? soft->facts.substeps : state->substeps;
    state->force = vec3_add(state->force, soft_load_force(world, body));
}

Vec3 soft_load_force(const PhysdWorld *world, uint32_t body) {
    const Soft *soft = world_soft(world, body);
    Vec3 force = {0};
    for (uint32_t i = 0; soft != NULL && i < soft->loads.count; i++) {
        force = vec3_add(force, soft->loads.items[i].force);
    }
    return force;
}

void softs_explain(const PhysdWorld *world, uint32_t body, PhysdStillness *stillness) {
    for (uint32_t i = 0; i < world->state.softs.count; i++) {
        const Soft *soft = &world->state.softs.items[i];
        for (uint32_t at = 0; at < soft->holds.count && world_body(world, soft->body)->enabled; at++) {
            const SoftHold *hold = &soft->holds.items[at];
            bool attached = hold_is_attached(world, hold);
            stillness->holds +=
                soft->body == body ? attached || hold_is_pin(hold) : attached && hold->def.body.index == body;
        }
    }
    const Soft *soft = world_soft(world, body);
    for (uint32_t i = 0; soft != NULL && i < soft->particles.count; i++) {
        stillness->particle_speed =
            float_max(vec3_length(soft->particles.items[i].velocity), stillness->particle_speed);
    }
}
