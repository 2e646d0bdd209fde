// Setting up a group's dynamic bodies for the solver, in lanes.
#include "physics/body/inertia.h"
#include "physics/body/motion_lanes.h"
#include "physics/math/decay.h"
#include "physics/solver/body_lanes.h"
#include "physics/solver/slender.h"

// An even inertia stays exactly so.
LANES_INLINE Symmetrics turned_inertia(Quats axes, Vec3s diagonal) {
    Mat3s r = mat3s_from_quats(axes);
    Symmetrics turned = symmetrics_from_axes(&r, diagonal);
    Mask uneven = (diagonal.x != diagonal.y) | (diagonal.y != diagonal.z);
    return (Symmetrics){lanes_select(uneven, turned.xx, diagonal.x),
                        lanes_where(uneven, turned.xy),
                        lanes_where(uneven, turned.xz),
                        lanes_select(uneven, turned.yy, diagonal.x),
                        lanes_where(uneven, turned.yz),
                        lanes_select(uneven, turned.zz, diagonal.x)};
}

// As motion_imbalance.
LANES_INLINE Vec3s imbalance_of(Vec3s inverse) {
    Vec3s moments = {lanes_inverse_or_zero(inverse.x), lanes_inverse_or_zero(inverse.y),
                     lanes_inverse_or_zero(inverse.z)};
    return vec3s_mul((Vec3s){moments.y - moments.z, moments.z - moments.x, moments.x - moments.y}, inverse);
}

static void pack_batch(LaneRecords motions, SolverBody *bodies, SolverTraits *traits) {
    Floats zero = {0};
    Floats one = lanes_splat(1.0f);
    Row spin = MOTION_ROW(motions, now.angular_velocity);
    LaneRecords slots = LANE_RECORDS(bodies, CONSECUTIVE);
    lanes_scatter(slots, 0, MOTION_ROW(motions, now.velocity));
    lanes_scatter(slots, ROW_BYTES, (Row){{spin.at[1], spin.at[2], zero, zero}});
    lanes_scatter(slots, 2 * ROW_BYTES, (Row){{zero, zero, zero, zero}});
    lanes_scatter(slots, 3 * ROW_BYTES, (Row){{zero, zero, zero, one}});

    Quats axes = quats_mul(row_quats(MOTION_ROW(motions, now.pose.rotation)),
                           row_quats(MOTION_ROW(motions, inertia_axes)));
    Vec3s principal = row_vector(MOTION_ROW(motions, inverse_inertia));
    Symmetrics inverse = turned_inertia(axes, principal);
    Floats inverse_mass = MOTION_ROW(motions, turn_radius).at[2];
    Row acceleration = MOTION_ROW(motions, acceleration);
    LaneRecords records = LANE_RECORDS(traits, CONSECUTIVE);
    lanes_scatter(records, 0, (Row){{inverse.xx, inverse.xy, inverse.xz, inverse.yy}});
    lanes_scatter(records, ROW_BYTES, (Row){{inverse.yz, inverse.zz, inverse_mass, inverse_mass}});
    lanes_scatter(records, 2 * ROW_BYTES,
                  (Row){{inverse_mass, acceleration.at[0], acceleration.at[1], acceleration.at[2]}});
    lanes_scatter(records, offsetof(SolverTraits, angular_acceleration),
                  row_of(symmetrics_apply(&inverse, row_vector(MOTION_ROW(motions, torque))), one));
    lanes_scatter(records, offsetof(SolverTraits, imbalance), row_of(imbalance_of(principal), one));
    lanes_scatter(records, offsetof(SolverTraits, principal_axes), row_of(axes.vector, axes.w));
}

static void restrain(SolverTraits *traits, const Motion *motion, float substep) {
    traits->inverse_mass = motion_unlocked(motion, traits->inverse_mass, LOCK_TRANSLATION_SHIFT);
    traits->linear_decay = decay_over(motion->linear_damping, substep).remaining;
    traits->angular_decay = decay_over(motion->angular_damping, substep).remaining;
    if (motion->locks & LOCK_ROTATION) {
        traits->inverse_inertia = motion_inverse_inertia(motion);
        traits->angular_acceleration = symmetric_apply(&traits->inverse_inertia, motion->torque);
        traits->imbalance = vec3_splat(0.0f); // the lock takes up the gyroscopic torque
    }
}

void ISA_SYMBOL(bodies_pack)(PhysdWorld *world, const Group *group, float substep) {
    Scratch *scratch = &world->scratch;
    Span members = group->members;
    const uint32_t *places = &scratch->grouped_members.items[members.first];
    uint32_t room = FIRST_BODY_SLOT + members.count + LANE_COUNT;
    SolverBody *bodies = array_resize(world, scratch->solver_bodies, room) + FIRST_BODY_SLOT;
    SolverTraits *traits = array_resize(world, scratch->solver_traits, room) + FIRST_BODY_SLOT;
    for (uint32_t first = 0; first < members.count; first += LANE_COUNT) {
        uint32_t indices[LANE_COUNT];
        for (uint32_t lane = 0, i = first; lane < LANE_COUNT; lane++, i++) {
            indices[lane] = world->state.awake_motions.items[places[i < members.count ? i : first]];
            if (i + LANE_COUNT < members.count) {
                prefetch(world_awake_motion(world, places[i + LANE_COUNT]), sizeof(Motion));
            }
        }
        pack_batch(LANE_RECORDS(world->state.motions.items, indices), &bodies[first], &traits[first]);
        for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
            const Motion *motion = world_motion(world, indices[lane]);
            if (motion->locks != 0 || motion->linear_damping > 0.0f || motion->angular_damping > 0.0f) {
                restrain(&traits[first + lane], motion, substep);
            }
            if (!group->jointed && motion_is_slender(motion)) {
                traits[first + lane].imbalance = vec3_splat(0.0f);
            }
        }
    }
    scratch->solver_bodies.count = scratch->solver_traits.count = FIRST_BODY_SLOT + members.count;
}
