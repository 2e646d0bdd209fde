// Drives: movers that hold a velocity or seek a pose. Each acts on one body, so they need no colours.
#include "physics/body/inertia.h"
#include "physics/joints/kinds.h"
#include "physics/joints/movers.h"

// A direction that keeps less than this share of the body's response is one that its locks hold already.
#define LOCKED_SHARE 1e-6f

// Where a drive wants its body to go: the directions that it holds, and along them a velocity or a way.
typedef struct Aim {
    Vec3 directions[3];
    int count;
    Vec3 vector;
} Aim;

static bool is_angular(const PhysdMover *mover) {
    return mover->type == PHYSD_MOVER_ANGULAR_VELOCITY || mover->type == PHYSD_MOVER_ALIGN_ORIENTATION;
}

static bool seeks_pose(const PhysdMover *mover) {
    return mover->type == PHYSD_MOVER_ALIGN_POSITION || mover->type == PHYSD_MOVER_ALIGN_ORIENTATION;
}

static Vec3 aim_held_part(const Aim *aim, Vec3 vector) {
    Vec3 held = {0};
    for (int i = 0; i < aim->count; i++) {
        held = vec3_add_scaled(held, aim->directions[i], vec3_dot(aim->directions[i], vector));
    }
    return held;
}

static Aim aim_one_axis(const PhysdMover *mover, Quat rotation) {
    Vec3 axis = vec3_normalize_or(mover->axis, vec3(0.0f, 1.0f, 0.0f));
    Vec3 now = quat_rotate(rotation, axis);
    Vec3 goal = quat_rotate(mover->rotation, axis);
    Vec3 normal = vec3_cross(now, goal);
    Vec3 side = vec3_perpendicular(now);
    float angle = (float)physd_atan2(vec3_length(normal), vec3_dot(now, goal));
    return (Aim){{side, vec3_cross(now, side)}, 2, vec3_scale(vec3_normalize_or(normal, side), angle)};
}

// For a body that has moved by `shift` and `turn` since the tick began.
static Aim aim_of(const PhysdMover *mover, const Motion *motion, Vec3 shift, Quat turn) {
    Quat rotation = quat_mul(turn, motion->now.pose.rotation);
    if (!vec3_is_zero(mover->axis)) {
        return aim_one_axis(mover, rotation);
    }
    Mat3 frame = mat3_from_quat(mover->local ? rotation : QUAT_IDENTITY);
    Vec3 axes[3] = {frame.x, frame.y, frame.z};
    Aim aim = {.vector = mat3_apply(frame, mover->vector)};
    for (int axis = 0; axis < 3; axis++) {
        if (mover->axes[axis]) {
            aim.directions[aim.count++] = axes[axis];
        }
    }
    if (mover->type == PHYSD_MOVER_ALIGN_POSITION) {
        Vec3 moved = vec3_add(shift, vec3_sub(motion->center, quat_rotate(turn, motion->center)));
        aim.vector = vec3_sub(vec3_from(point_sub(mover->position, motion->now.pose.position)), moved);
    } else if (mover->type == PHYSD_MOVER_ALIGN_ORIENTATION) {
        aim.vector = quat_to_turn(quat_mul(mover->rotation, quat_conjugate(rotation)));
    }
    aim.vector = motion_unlocked(motion, aim_held_part(&aim, aim.vector),
                                 is_angular(mover) ? LOCK_ROTATION_SHIFT : LOCK_TRANSLATION_SHIFT);
    return aim;
}

uint32_t drives_count(const PhysdWorld *world, uint32_t body) {
    uint32_t count = 0;
    EACH_MOVER(world, body, mover) {
        count += mover_is_drive(&world_mover(world, mover)->def);
    }
    return count;
}

static bool is_driving(const PhysdMover *mover, const Motion *motion) {
    float size = vec3_length(aim_of(mover, motion, vec3_splat(0.0f), QUAT_IDENTITY).vector);
    return mover->max_force != 0.0f && size > (seeks_pose(mover) ? ARRIVAL_TOLERANCE : 0.0f);
}

void drives_mark_islands(PhysdWorld *world) {
    const Scratch *scratch = &world->scratch;
    for (uint32_t i = 0; world->state.joint_counts.movers > 0 && i < scratch->members.count; i++) {
        const Motion *motion = world_awake_motion(world, i);
        EACH_MOVER(world, motion->body, index) {
            const PhysdMover *mover = &world_mover(world, index)->def;
            if (mover_is_drive(mover) && motion->inverse_mass > 0.0f) {
                Island *island = &scratch->islands.items[scratch->members.items[i].island];
                island->link_count++;
                island->jointed = true;
                island->restless |= is_driving(mover, motion);
            }
        }
    }
}

void drives_plan(PhysdWorld *world, const Group *group) {
    Scratch *scratch = &world->scratch;
    scratch->drives.count = 0;
    for (uint32_t i = 0; group->jointed && world->state.joint_counts.movers > 0 && i < group->members.count;
         i++) {
        uint32_t member = scratch->grouped_members.items[group->members.first + i];
        const Motion *motion = world_awake_motion(world, member);
        EACH_MOVER(world, motion->body, mover) {
            if (mover_is_drive(&world_mover(world, mover)->def) && motion->inverse_mass > 0.0f) {
                *array_push(world, scratch->drives) =
                    (Drive){.mover = mover,
                            .motion = world->state.awake_motions.items[member],
                            .slot = scratch->members.items[member].slot};
            }
        }
    }
}

// Inertia turns with the body, unless an axis is locked.
static Symmetric response_of(const PhysdWorld *world, const Drive *drive, bool angular) {
    const SolverTraits *traits = &world->scratch.solver_traits.items[drive->slot];
    if (!angular) {
        return (Symmetric){
            .xx = traits->inverse_mass.x, .yy = traits->inverse_mass.y, .zz = traits->inverse_mass.z};
    }
    if (world_motion(world, drive->motion)->locks & LOCK_ROTATION) {
        return traits->inverse_inertia;
    }
    Mat3 rows = mat3_from_quat(quat_conjugate(world->scratch.solver_bodies.items[drive->slot].turn));
    Vec3 x = mat3_apply_transposed(rows, symmetric_apply(&traits->inverse_inertia, rows.x));
    Vec3 y = mat3_apply_transposed(rows, symmetric_apply(&traits->inverse_inertia, rows.y));
    Vec3 z = mat3_apply_transposed(rows, symmetric_apply(&traits->inverse_inertia, rows.z));
    return (Symmetric){x.x, x.y, x.z, y.y, y.z, z.z};
}

// The sum of d d^T / (d . W d) over directions that have been made independent under the response W.
static Symmetric mass_along(const Aim *aim, const Symmetric *response) {
    float least = LOCKED_SHARE * (response->xx + response->yy + response->zz);
    Symmetric mass = {0};
    for (int i = 0; i < aim->count; i++) {
        Vec3 d = vec3_sub(aim->directions[i],
                          symmetric_apply(&mass, symmetric_apply(response, aim->directions[i])));
        float size = vec3_dot(d, symmetric_apply(response, d));
        if (size > least) {
            Vec3 e = vec3_scale(d, 1.0f / size);
            mass = (Symmetric){mass.xx + d.x * e.x, mass.xy + d.x * e.y, mass.xz + d.x * e.z,
                               mass.yy + d.y * e.y, mass.yz + d.y * e.z, mass.zz + d.z * e.z};
        }
    }
    return mass;
}

// No faster than it could brake from: v^2 = 2 a x.
static Vec3 approach_velocity(const PhysdMover *mover, const Drive *drive, Vec3 way, float per_second) {
    Vec3 direction = vec3_normalize_or(way, vec3_splat(0.0f));
    double distance = point_length(point_from(way));
    double mass = point_length(point_from(symmetric_apply(&drive->mass, direction)));
    double speed = distance * float_min(mover->responsiveness, 0.5f * per_second);
    if (mass > 0.0) {
        speed =
            double_min(speed, sqrt(2.0 * BRAKING_SHARE * bound_or_none(mover->max_force) * distance / mass));
    }
    return vec3_scale(direction, (float)double_min(speed, float_min(bound_or_none(mover->max_speed),
                                                                    0.5f * (float)PHYSD_MAX_SPEED)));
}

static void drive_apply(PhysdWorld *world, const Drive *drive, bool angular, Vec3 impulse) {
    SolverBody *body = &world->scratch.solver_bodies.items[drive->slot];
    Vec3 *velocity = angular ? &body->angular_velocity : &body->velocity;
    *velocity = vec3_add(*velocity, symmetric_apply(&drive->response, impulse));
}

static void drive_start_substep(PhysdWorld *world, Drive *drive, const Substeps *substeps) {
    const PhysdMover *mover = &world_mover(world, drive->mover)->def;
    const Motion *motion = world_motion(world, drive->motion);
    const SolverBody *body = &world->scratch.solver_bodies.items[drive->slot];
    drive->response = response_of(world, drive, is_angular(mover));
    Aim aim = aim_of(mover, motion, body->shift, body->turn);
    drive->mass = mass_along(&aim, &drive->response);
    drive->wanted =
        seeks_pose(mover) ? approach_velocity(mover, drive, aim.vector, substeps->per_second) : aim.vector;
    if (mover->type == PHYSD_MOVER_ALIGN_POSITION) {
        // It is the origin that is to stay, so the centre of mass goes round it.
        drive->wanted = vec3_add(drive->wanted,
                                 vec3_cross(body->angular_velocity, quat_rotate(body->turn, motion->center)));
    }
    drive->impulse = aim_held_part(&aim, drive->impulse);
    drive_apply(world, drive, is_angular(mover), drive->impulse);
}

static void drive_solve(PhysdWorld *world, Drive *drive, const Substeps *substeps) {
    const PhysdMover *mover = &world_mover(world, drive->mover)->def;
    const SolverBody *body = &world->scratch.solver_bodies.items[drive->slot];
    Vec3 lacking = vec3_sub(drive->wanted, is_angular(mover) ? body->angular_velocity : body->velocity);
    Vec3 impulse = vec3_add(drive->impulse, symmetric_apply(&drive->mass, lacking));
    double size = point_length(point_from(impulse));
    double most = (double)bound_or_none(mover->max_force) * substeps->seconds;
    if (size > most) {
        impulse = vec3_scale(impulse, (float)(most / size));
    }
    drive_apply(world, drive, is_angular(mover), vec3_sub(impulse, drive->impulse));
    drive->impulse = impulse;
}

void drives_pass(PhysdWorld *world, const Substeps *substeps, JointPass pass) {
    for (uint32_t i = 0; i < world->scratch.drives.count; i++) {
        Drive *drive = &world->scratch.drives.items[i];
        Mover *mover = world_mover(world, drive->mover);
        if (pass == JOINTS_PREPARE) {
            drive->impulse = vec3_scale(mover->force, substeps->seconds);
        } else if (pass == JOINTS_WARM_START) {
            drive_start_substep(world, drive, substeps);
        } else if (pass == JOINTS_STORE) {
            // A body that has left the accepted range must not bring that back when it is enabled again.
            Vec3 force = vec3_scale(drive->impulse, substeps->per_second);
            mover->force = vec3_within(force, UNBOUNDED) ? force : vec3_splat(0.0f);
        } else {
            drive_solve(world, drive, substeps);
        }
    }
}
