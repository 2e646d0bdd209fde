// Reading bodies.
#include "physics/body/motion.h"
#include "physics/body/sleep.h"
#include "physics/contact/pairs.h"
#include "physics/soft/softs.h"

PhysdBodyId physd_body_find(const PhysdWorld *world, const char *name) {
    uint32_t index = names_find(&world->state.body_names, name);
    return index != NONE ? world_body_id(world, index) : (PhysdBodyId){0};
}

const char *physd_body_name(const PhysdWorld *world, PhysdBodyId id) {
    return names_get(&world->state.body_names, id.index);
}

PhysdBodyId physd_body_from(const PhysdWorld *world, uint32_t index) {
    while (index < world->state.bodies.count && world_body(world, index)->compound == NONE) {
        index++;
    }
    return index < world->state.bodies.count ? world_body_id(world, index) : (PhysdBodyId){0};
}

uint32_t physd_world_awake_count(const PhysdWorld *world) {
    return world->state.awake_motions.count;
}

PhysdBodyId physd_world_awake_body(const PhysdWorld *world, uint32_t position) {
    return world_body_id(world, world_awake_motion(world, position)->body);
}

void physd_body_pose(const PhysdWorld *world, PhysdBodyId id, PhysdPoint *position, PhysdQuat *rotation) {
    const Pose *pose = world_body_pose(world, id.index);
    *position = pose->position;
    *rotation = pose->rotation;
}

PhysdBodyDef physd_body_get(const PhysdWorld *world, PhysdBodyId id) {
    const Body *body = world_body(world, id.index);
    const Compound *compound = world_body_compound(world, id.index);
    const Motion *motion = world_body_motion(world, id.index);
    const Pose *pose = world_body_pose(world, id.index);
    PhysdBodyDef def = {
        .name = physd_body_name(world, id),
        .type = body->type,
        .position = pose->position,
        .rotation = pose->rotation,
        .mass = body->pinned_mass,
        .gravity_scale = body->gravity_scale,
        .linear_damping = body->linear_damping,
        .angular_damping = body->angular_damping,
        .ccd = body->ccd,
        .can_sleep = body->can_sleep,
        .enabled = body->enabled,
        .colliders = compound->colliders,
        .collider_count = compound->collider_count,
        .drag = body->drag,
        .center = compound->given_center,
        .inertia = compound->given_inertia,
        .soft = body->soft > 0 ? &world_soft(world, id.index)->def : NULL,
    };
    for (int axis = 0; axis < 3; axis++) {
        def.lock_translation[axis] = body->locks >> (LOCK_TRANSLATION_SHIFT + axis) & 1;
        def.lock_rotation[axis] = body->locks >> (LOCK_ROTATION_SHIFT + axis) & 1;
    }
    if (motion != NULL) {
        def.velocity = motion->now.velocity;
        def.angular_velocity = motion->now.angular_velocity;
        def.sleeping = motion->dynamic && motion_is_asleep(motion);
    }
    return def;
}

typedef struct TouchCount {
    const PhysdWorld *world;
    uint32_t count;
} TouchCount;

static bool count_touching(void *context, uint32_t edge) {
    TouchCount *touches = context;
    touches->count += (edge_pair(touches->world, edge)->meeting & MEETING_CONTACT) != 0;
    return true;
}

// From the shapes themselves, where a turned box around them would be too large.
static void measure_bounds(const Compound *compound, Pose pose, PhysdBodyState *state) {
    Bounds extent = compound->piece_count > 0 ? BOUNDS_EMPTY : (Bounds){0};
    for (const Piece *piece = compound->pieces; piece < compound->pieces + compound->piece_count; piece++) {
        Quat rotation = quat_mul(pose.rotation, piece->rotation);
        if (piece->shape.kind == SHAPE_SURFACE) {
            extent = bounds_rotate(compound->bounds, pose.rotation);
            break;
        }
        Vec3 origin = quat_rotate(pose.rotation, piece->position);
        static const Vec3 directions[] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                          {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
        for (size_t i = 0; i < sizeof directions / sizeof directions[0]; i++) {
            extent = bounds_include(
                extent, vec3_add(origin, quat_rotate(rotation,
                                                     shape_support(&piece->shape,
                                                                   quat_unrotate(rotation, directions[i])))));
        }
    }
    state->bounds_min = point_offset(pose.position, extent.min);
    state->bounds_max = point_offset(pose.position, extent.max);
}

PhysdBodyState physd_body_state(const PhysdWorld *world, PhysdBodyId id) {
    const Body *body = world_body(world, id.index);
    const Compound *compound = world_body_compound(world, id.index);
    const Motion *motion = world_body_motion(world, id.index);
    Pose pose = *world_body_pose(world, id.index);
    double mass = body_mass(body, compound);
    TouchCount touches = {world, 0};
    pairs_visit(world, id.index, count_touching, &touches);
    PhysdBodyState state = {
        .mass = (float)mass,
        .center_of_mass = pose_apply(pose, point_from(compound->mass.center)),
        .local_center = compound->mass.center,
        .inertia = vec3_from(point_scale(point_from(body_gyration(compound)), mass)),
        .inertia_rotation = compound->mass.axes,
        .touching = touches.count,
    };
    measure_bounds(compound, pose, &state);
    if (motion != NULL) {
        state.inverse_mass = motion->inverse_mass;
        state.rest_seconds = motion->rest_seconds;
        state.in_island = motion->simulated && motion->dynamic;
        state.free_falling = state.in_island && !motion->solved;
        state.substeps = world->state.settings.substeps << motion->tier;
        pushes_sum(world, id.index, &state.force, &state.torque);
    }
    soft_describe(world, id.index, &state);
    return state;
}
