// Wheels finding the ground, and joining it in islands and groups.
#include "physics/body/sleep.h"
#include "physics/contact/filter.h"
#include "physics/contact/pairs.h"
#include "physics/query/caster.h"
#include "physics/vehicle/records.h"

#include <stdlib.h>

// A surface whose normal has a smaller cosine than this with the suspension is a wall, not ground.
#define WALL_COSINE 0.15f

// A ray looks this share of the tyre's radius further than the tick should bring it.
#define RAY_MARGIN 0.1f

WheelRay wheel_ray(const PhysdWorld *world, uint32_t body, const PhysdWheel *wheel, float beyond) {
    const Pose *pose = world_body_pose(world, body);
    const Piece *filter = world_body_compound(world, body)->pieces;
    while (!piece_is_solid(filter)) {
        filter++;
    }
    float length = wheel->suspension_distance + wheel->radius;
    Vec3 start = quat_rotate(pose->rotation, wheel_hub(wheel, wheel->suspension_distance));
    return (WheelRay){.world = world,
                      .filter = filter,
                      .path = {.origin = point_offset(pose->position, start),
                               .direction = quat_rotate_point(pose->rotation, (Point){0.0, -1.0, 0.0}),
                               .reach = length + beyond},
                      .length = length};
}

// A hub inside a solid has been driven into its side, and rolls on whatever is below.
static bool is_ground(const Caster *caster, const Piece *piece, double reach, PhysdHit *hit) {
    return pieces_match(caster->subject, piece) && caster_test_ray(caster, piece, reach, hit) &&
           hit->distance > 0.0 && point_dot(point_from(hit->normal), caster->path.direction) < -WALL_COSINE;
}

void wheel_ray_cast(WheelRay *ray, uint32_t other) {
    Caster caster = {.world = ray->world,
                     .test = is_ground,
                     .subject = ray->filter,
                     .path = ray->path,
                     .hits = &ray->hit,
                     .capacity = 1,
                     .count = ray->found};
    caster_run_body(&caster, other);
    ray->found = caster.count > 0;
}

float wheel_ray_friction(const WheelRay *ray, const PhysdWheel *wheel, bool sliding) {
    // Pieces are in the order of their colliders, each of which has one or more.
    const Piece *piece = &world_body_compound(ray->world, ray->hit.body.index)->pieces[ray->hit.collider];
    while (piece->collider != ray->hit.collider) {
        piece++;
    }
    float ground =
        sliding ? piece->friction_kinetic : float_max(piece->friction_static, piece->friction_kinetic);
    return sqrtf(wheel->friction_slip * ground);
}

Vec3 ground_velocity_at(const PhysdWorld *world, uint32_t ground, Point point) {
    const Motion *motion = world_body_motion(world, ground);
    if (motion == NULL) {
        return vec3_splat(0.0f);
    }
    Vec3 arm = vec3_from(point_sub(point, world_body_center(world, ground)));
    return vec3_add(motion->now.velocity, vec3_cross(motion->now.angular_velocity, arm));
}

static bool is_movable(const Motion *motion) {
    return motion != NULL && motion->inverse_mass > 0.0f;
}

static void add_tyre(PhysdWorld *world, VehicleScratch *scratch, VehicleRun *run, uint32_t index,
                     const WheelRay *ray) {
    uint32_t ground = ray->hit.body.index;
    Tyre *tyre = array_push(world, scratch->tyres);
    run->tyres.count++;
    tyre->wheel = index;
    tyre->ground = ground;
    tyre->point = ray->hit.point;
    tyre->normal.direction = ray->hit.normal;
    tyre->first_compression = ray->length - (float)ray->hit.distance;
    tyre->friction =
        wheel_ray_friction(ray, &run->vehicle->wheels.items[index], run->vehicle->states.items[index].skid);
    tyre->ground_velocity = ground_velocity_at(world, ground, tyre->point);
}

static void sense_vehicle(PhysdWorld *world, VehicleScratch *scratch, uint32_t body, bool may_wake) {
    const Motion *motion = world_body_motion(world, body);
    if (!is_movable(motion)) {
        return;
    }
    Vehicle *vehicle = part_write(world, PART_VEHICLE, body);
    array_own(world, vehicle->states);
    VehicleRun *run = array_push(world, scratch->runs);
    *run = (VehicleRun){.body = body, .tyres.first = scratch->tyres.count, .vehicle = vehicle};
    float way = vec3_length(motion->travel) + motion->turn_reach;
    for (uint32_t i = 0; i < vehicle->wheels.count; i++) {
        const PhysdWheel *wheel = &vehicle->wheels.items[i];
        WheelRay ray = wheel_ray(world, body, wheel, way + RAY_MARGIN * wheel->radius);
        for (uint32_t edge = motion->first_edge; edge != NONE; edge = edge_next(world, edge)) {
            wheel_ray_cast(&ray, edge_other_body(world, edge));
        }
        if (ray.found) {
            add_tyre(world, scratch, run, i, &ray);
            const Motion *under = world_body_motion(world, ray.hit.body.index);
            if (may_wake && is_movable(under) && motion_is_asleep(under)) {
                motion_wake(world, world_body(world, ray.hit.body.index)->motion);
            }
        }
    }
}

// What wakes is added to the end of the list of the awake.
static void sense_woken(PhysdWorld *world, VehicleScratch *scratch, bool may_wake) {
    while (scratch->sensed_motions < world->state.awake_motions.count) {
        uint32_t body = world_awake_motion(world, scratch->sensed_motions++)->body;
        if (body_has_part(world, body, PART_VEHICLE)) {
            sense_vehicle(world, scratch, body, may_wake);
        }
    }
}

// Whether a wheel stood on the other body, or now would.
static bool rests_on(const PhysdWorld *world, uint32_t body, uint32_t other) {
    const Vehicle *vehicle = world_vehicle(world, body);
    for (uint32_t i = 0; i < vehicle->wheels.count; i++) {
        const WheelState *state = &vehicle->states.items[i];
        WheelRay ray = wheel_ray(world, body, &vehicle->wheels.items[i], -state->compression);
        wheel_ray_cast(&ray, other);
        if (ray.found || (state->contact && state->ground.index == other)) {
            return true;
        }
    }
    return false;
}

static void stir_if_resting(PhysdWorld *world, VehicleScratch *scratch, const Pair *pair, uint32_t end) {
    uint32_t body = pair->bodies[end];
    if (pair->awake != NONE && pair->motions[end] != NONE &&
        motion_is_asleep(world_motion(world, pair->motions[end])) &&
        body_has_part(world, body, PART_VEHICLE) && world_body(world, body)->type == PHYSD_DYNAMIC &&
        rests_on(world, body, pair->bodies[1 - end])) {
        *array_push(world, scratch->stirred) = pair->motions[end];
    }
}

// Wakes the vehicles that have something awake under a wheel, by whichever list is shorter.
static void stir_sleepers(PhysdWorld *world, VehicleScratch *scratch) {
    const IndexArray *pairs = &world->state.awake_pairs;
    uint32_t vehicles = parts_count(world, PART_VEHICLE);
    scratch->stirred.count = 0;
    for (uint32_t i = 0; pairs->count < vehicles && i < 2 * pairs->count; i++) {
        stir_if_resting(world, scratch, world_pair(world, pairs->items[i / 2]), i % 2);
    }
    for (uint32_t i = 0; pairs->count >= vehicles && i < vehicles; i++) {
        const Motion *motion = world_body_motion(world, parts_body(world, PART_VEHICLE, i));
        uint32_t edge = motion != NULL && motion_is_asleep(motion) ? motion->first_edge : NONE;
        for (; edge != NONE; edge = edge_next(world, edge)) {
            stir_if_resting(world, scratch, edge_pair(world, edge), edge_end(edge));
        }
    }
    for (uint32_t i = 0; i < scratch->stirred.count; i++) {
        motion_wake(world, scratch->stirred.items[i]);
    }
}

void vehicles_sense(PhysdWorld *world) {
    VehicleScratch *scratch = vehicle_scratch(world);
    if (scratch == NULL) {
        return;
    }
    stir_sleepers(world, scratch);
    scratch->runs.count = scratch->tyres.count = 0;
    scratch->sensed_motions = world->state.awake_motions.count;
    const IndexArray *awake = parts_awake(world, PART_VEHICLE);
    for (uint32_t i = 0; i < awake->count; i++) {
        sense_vehicle(world, scratch, awake->items[i], true);
    }
    sense_woken(world, scratch, true);
}

WheelLinks vehicles_link(PhysdWorld *world) {
    VehicleScratch *scratch = vehicle_scratch(world);
    if (scratch == NULL) {
        return (WheelLinks){0};
    }
    // Those that a contact has woken. It is too late for their ground to wake, which would have no contacts.
    sense_woken(world, scratch, false);
    array_sort(scratch->runs, compare_indices);
    scratch->links.count = scratch->soft_grounds.count = 0;
    for (uint32_t i = 0; i < scratch->runs.count; i++) {
        VehicleRun *run = &scratch->runs.items[i];
        driver_command(world, scratch, run);
        for (uint32_t index = 0; index < run->tyres.count; index++) {
            const Tyre *tyre = run_tyre(scratch, run, index);
            const WheelLoads *forces = &run->vehicle->states.items[tyre->wheel].forces;
            const Motion *under = world_body_motion(world, tyre->ground);
            uint32_t member = under != NULL ? under->awake : NONE;
            *array_push(world, scratch->links) =
                (Link){.ends = {world_body_motion(world, run->body)->awake, member},
                       .force = forces->spring + forces->stop};
            if (member != NONE && world_body(world, tyre->ground)->soft) {
                *array_push(world, scratch->soft_grounds) = tyre->ground;
            }
        }
    }
    array_sort(scratch->soft_grounds, compare_indices);
    return (WheelLinks){scratch->links.items, scratch->links.count};
}

static Island *island_of(const PhysdWorld *world, uint32_t body) {
    const Scratch *scratch = &world->scratch;
    return &scratch->islands.items[scratch->members.items[world_body_motion(world, body)->awake].island];
}

bool vehicles_stand_on(PhysdWorld *world, uint32_t body) {
    const VehicleScratch *scratch = vehicle_scratch(world);
    return scratch != NULL && scratch->soft_grounds.count > 0 &&
           bsearch(&body, scratch->soft_grounds.items, scratch->soft_grounds.count, sizeof body,
                   compare_indices) != NULL;
}

void vehicles_group(PhysdWorld *world) {
    VehicleScratch *scratch = vehicle_scratch(world);
    if (scratch == NULL) {
        return;
    }
    uint32_t *firsts = array_resize(world, scratch->first_runs, world->scratch.groups.count);
    for (uint32_t group = 0; group < scratch->first_runs.count; group++) {
        firsts[group] = NONE;
    }
    for (uint32_t i = scratch->runs.count; i-- > 0;) {
        VehicleRun *run = &scratch->runs.items[i];
        if (run->tyres.count > 0) {
            uint32_t group = island_of(world, run->body)->group;
            run->next = firsts[group];
            firsts[group] = i;
        }
    }
}
