// Solving strands. Joint k ties body k, below, to body k + 1, above; body 0 is the free end. A pass goes up,
// factorising K = L D L^T and substituting, and comes back down with the impulses.
#include "physics/joints/strands.h"
#include "physics/joints/ball_lanes.h"

// The share of a gap that a substep closes.
#define CLOSING_SHARE 0.6f

// A link is slowed once its ripple would turn through more than the root of this, in rad, in a substep.
#define RIPPLE_LIMIT 0.5f

// Allowing for a little less than the whole of an anchor's arc errs on the side of losing energy.
#define ARC_SHARE 0.9f

// The diagonal grows by this share, so that rounding cannot make it indefinite at any ratio of masses.
#define DIAGONAL_PADDING 1e-5f

// One body of each strand, and the joint above it. The last of a bundle has no joint.
typedef struct BeadLanes {
    uint32_t reads[LANE_COUNT], writes[LANE_COUNT];
    Floats inverse_mass;
    Vec3s inverse_moments;
    Quats first_axes;             // principal, as the tick began
    Vec3s local_down, local_up;   // the arms to its two joints, along those axes
    Vec3s down_levers, up_levers; // their lengths across each axis

    // As it stands now.
    Velocities velocities;
    Vec3s down, up;
    Symmetrics inverse_inertia;
    Vec3s kick; // what its joints last added to its spin

    Mask joined, flipped; // a lane has a joint here; the joint's end 0 is the body above
    Vec3s first_offset;   // from the centre above to this one
    Floats reach;
    Quats first_frames[2];
    Mat3s lower;    // the block of L that carries this joint's error to the next
    Vec3s alone;    // its impulse if the next had none
    Floats tension; // the size of its last impulse
    Vec3s total;
} BeadLanes;

LANES_INLINE Vec3s vec3s_where(Mask mask, Vec3s v) {
    return (Vec3s){lanes_where(mask, v.x), lanes_where(mask, v.y), lanes_where(mask, v.z)};
}

// Takes the body at one end of a plan's joints: the upper one if `above`.
LANES_INLINE void bead_take_body(BeadLanes *bead, const LanePlan *plan, const JointStep *step, bool above) {
    float moments[LANE_COUNT][ROW_FLOATS];
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        uint32_t end = (plan->flipped >> lane & 1u) ^ above;
        bead->reads[lane] = plan->reads[end][lane];
        bead->writes[lane] = plan->writes[end][lane];
        memset(moments[lane], 0, sizeof moments[lane]);
        if (bead->writes[lane] != DISCARD_SLOT) {
            const Bond *bond = joint_bond(step->world, plan->indices[lane]);
            const Motion *motion = world_motion(step->world, bond->ends[end].motion);
            memcpy(moments[lane], &motion->inverse_inertia, sizeof(Vec3));
            moments[lane][3] = motion->inverse_mass;
        }
    }
    Row row = lanes_gather(LANE_RECORDS(moments, CONSECUTIVE), 0);
    bead->inverse_moments = row_vector(row);
    bead->inverse_mass = row.at[3];
    bead->first_axes =
        row_quats(lanes_gather(LANE_RECORDS(step->world->scratch.solver_traits.items, bead->reads),
                               offsetof(SolverTraits, principal_axes)));
}

LANES_INLINE Vec3s levers_of(Vec3s arm) {
    Vec3s squares = vec3s_mul(arm, arm);
    return (Vec3s){lanes_sqrt(squares.y + squares.z), lanes_sqrt(squares.z + squares.x),
                   lanes_sqrt(squares.x + squares.y)};
}

// Once it has its body and both its arms.
LANES_INLINE void bead_localise(BeadLanes *bead) {
    Quats to_local = quats_conjugate(bead->first_axes);
    bead->local_down = quats_rotate(to_local, bead->down);
    bead->local_up = quats_rotate(to_local, bead->up);
    bead->down_levers = levers_of(bead->local_down);
    bead->up_levers = levers_of(bead->local_up);
    bead->kick = VEC3S_ZERO;
}

LANES_INLINE void bead_take_joint(BeadLanes *bead, const LanePlan *plan, const JointStep *step) {
    Placement placements[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        placement_fill(&placements[lane], step->world, plan->indices[lane]);
    }
    Mask lanes;
    memcpy(&lanes, CONSECUTIVE, sizeof lanes);
    bead->joined = lanes < (int32_t)plan->count;
    bead->flipped = ((int32_t)plan->flipped >> lanes & 1) != 0;
    LaneRecords placed = LANE_RECORDS(placements, CONSECUTIVE);
    Vec3s arms[2];
    EACH_END(end) {
        size_t start = offsetof(Bond, ends[1]) * (size_t)end;
        Quats rotation = row_quats(lanes_gather(placed, sizeof(Quat) * (size_t)end));
        arms[end] = quats_rotate(rotation, row_vector(bonds_gather(step, plan, start)));
        bead->first_frames[end] =
            quats_mul(rotation, row_quats(bonds_gather(step, plan, start + offsetof(Bond, ends[0].frame))));
    }
    bead[0].up = vec3s_where(bead->joined, vec3s_select(bead->flipped, arms[1], arms[0]));
    bead[1].down = vec3s_where(bead->joined, vec3s_select(bead->flipped, arms[0], arms[1]));
    Vec3s offset = row_vector(lanes_gather(placed, offsetof(Placement, offset)));
    bead->first_offset = vec3s_select(bead->flipped, vec3s_negate(offset), offset);
    bead->reach = bonds_gather(step, plan, offsetof(Bond, reach)).at[0];
    Vec3s force = row_vector(bonds_gather(step, plan, offsetof(Bond, load.force)));
    bead->tension = lanes_where(bead->joined, lanes_sqrt(vec3s_dot(force, force)) * step->substeps->seconds);
    bead->total = VEC3S_ZERO;
}

static void bundle_prepare(BeadLanes *beads, const LanePlan *plans, uint32_t length, const JointStep *step) {
    beads[0].down = beads[length].up = VEC3S_ZERO;
    beads[length].tension = (Floats){0};
    for (uint32_t k = 0; k < length; k++) {
        for (int lane = 0; lane < LANE_COUNT && k + 2 < length; lane++) {
            prefetch(joint_bond(step->world, plans[k + 2].indices[lane]), offsetof(Bond, load.motor_forces));
        }
        bead_take_joint(&beads[k], &plans[k], step);
        bead_take_body(&beads[k], &plans[k], step, false);
        bead_localise(&beads[k]);
    }
    bead_take_body(&beads[length], &plans[length - 1], step, true);
    bead_localise(&beads[length]);
}

// Tension turns a link back into line like a spring, which a substep can follow only so far. A link that is
// too light for that is damped just enough (Andrews, Teichmann and Kry, 2017). Returns its inverse moments.
LANES_INLINE Vec3s bead_damp(BeadLanes *bead, const Mat3s *axes, Floats tension_below, float seconds) {
    // (omega h)^2 = tension lever h^2 / moment
    Vec3s stiffness =
        vec3s_add_scaled(vec3s_scale(bead->up_levers, bead->tension), bead->down_levers, tension_below);
    Vec3s excess =
        vec3s_scale(vec3s_mul(stiffness, bead->inverse_moments), lanes_splat(seconds / RIPPLE_LIMIT));
    Floats one = lanes_splat(1.0f);
    Mask damped = lanes_max(lanes_max(excess.x, excess.y), excess.z) > one;
    if (!lanes_any(damped)) {
        return bead->inverse_moments;
    }
    Vec3s kept = {one / lanes_max(excess.x, one), one / lanes_max(excess.y, one),
                  one / lanes_max(excess.z, one)};
    Vec3s *spin = &bead->velocities.angular;
    Vec3s local = {vec3s_dot(axes->x, *spin), vec3s_dot(axes->y, *spin), vec3s_dot(axes->z, *spin)};
    *spin = vec3s_select(damped, mat3s_apply(axes, vec3s_mul(local, kept)), *spin);
    return vec3s_mul(bead->inverse_moments, kept);
}

// Returns how far it has shifted.
LANES_INLINE Vec3s bead_follow(BeadLanes *bead, Floats tension_below, const JointStep *step, bool pressing) {
    bead->velocities = velocities_gather(step->slots, bead->reads);
    Mat3s axes = mat3s_from_quats(quats_mul(turns_gather(step->slots, bead->reads), bead->first_axes));
    bead->down = mat3s_apply(&axes, bead->local_down);
    bead->up = mat3s_apply(&axes, bead->local_up);
    bead->inverse_inertia =
        symmetrics_from_axes(&axes, pressing ? bead_damp(bead, &axes, tension_below, step->substeps->seconds)
                                             : bead->inverse_moments);
    return displacements_gather(step->slots, bead->reads, &bead->velocities).shift;
}

// The spin that a unit impulse at the arm causes, a row for each axis of spin.
LANES_INLINE Mat3s bead_leverage(const BeadLanes *bead, Vec3s arm) {
    const Symmetrics *w = &bead->inverse_inertia;
    return (Mat3s){vec3s_cross((Vec3s){w->xx, w->xy, w->xz}, arm),
                   vec3s_cross((Vec3s){w->xy, w->yy, w->yz}, arm),
                   vec3s_cross((Vec3s){w->xz, w->yz, w->zz}, arm)};
}

// The velocity at `arm` for a unit impulse where the leverage was taken, a row for each axis of velocity.
LANES_INLINE Mat3s bead_response(const BeadLanes *bead, const Mat3s *spin, Vec3s arm) {
    Mat3s rows = {vec3s_sub(vec3s_scale(spin->y, arm.z), vec3s_scale(spin->z, arm.y)),
                  vec3s_sub(vec3s_scale(spin->z, arm.x), vec3s_scale(spin->x, arm.z)),
                  vec3s_sub(vec3s_scale(spin->x, arm.y), vec3s_scale(spin->y, arm.x))};
    rows.x.x += bead->inverse_mass;
    rows.y.y += bead->inverse_mass;
    rows.z.z += bead->inverse_mass;
    return rows;
}

LANES_INLINE Symmetrics upper_triangle(Mat3s rows) {
    return (Symmetrics){rows.x.x, rows.x.y, rows.x.z, rows.y.y, rows.y.z, rows.z.z};
}

// With `half_step` it is the velocity along the chord of the arc ahead, as in ends_drift. That arc is taken
// at the spin that the body will have if its joints do as they did last.
LANES_INLINE Vec3s bead_velocity_at(const BeadLanes *bead, Vec3s arm, Floats half_step) {
    const Velocities *v = &bead->velocities;
    return vec3s_add_scaled(vec3s_add(v->linear, vec3s_cross(v->angular, arm)),
                            centripetal(vec3s_add(v->angular, bead->kick), arm), half_step);
}

// What the joints below have left for the next one: its share of D, and of the error.
typedef struct Rising {
    Symmetrics response;
    Vec3s error;
    Vec3s shift;
} Rising;

// The next joint's share from its lower body, less what `joint`, which that body hangs on, takes up. `mass`
// is the inverse of that joint's D.
LANES_INLINE void bead_eliminate(const BeadLanes *bead, const Mat3s *spin_down, const Symmetrics *mass,
                                 Vec3s error, Mat3s *lower, Rising *next) {
    Mat3s spin_up = bead_leverage(bead, bead->up);
    Symmetrics own = upper_triangle(bead_response(bead, &spin_up, bead->up));
    Mat3s across = bead_response(bead, spin_down, bead->up);
    *lower = (Mat3s){symmetrics_apply(mass, across.x), symmetrics_apply(mass, across.y),
                     symmetrics_apply(mass, across.z)};
    const float padded = 1.0f + DIAGONAL_PADDING;
    next->response = (Symmetrics){
        own.xx * padded - vec3s_dot(lower->x, across.x), own.xy - vec3s_dot(lower->x, across.y),
        own.xz - vec3s_dot(lower->x, across.z),          own.yy * padded - vec3s_dot(lower->y, across.y),
        own.yz - vec3s_dot(lower->y, across.z),          own.zz * padded - vec3s_dot(lower->z, across.z)};
    next->error = (Vec3s){vec3s_dot(lower->x, error), vec3s_dot(lower->y, error), vec3s_dot(lower->z, error)};
}

// The first round stands for a joint below the free end that holds nothing, as the spare lanes' joints do, so
// that a strand's bits are the same beside a longer one.
static void bundle_rise(BeadLanes *beads, uint32_t length, const JointStep *step, bool pressing) {
    Floats half_step = lanes_splat(pressing ? ARC_SHARE * 0.5f * step->substeps->seconds : 0.0f);
    Floats closing_rate = lanes_splat(pressing ? CLOSING_SHARE * step->substeps->per_second : 0.0f);
    Rising rising = {0};
    for (uint32_t k = 0; k <= length; k++) {
        BeadLanes *bead = &beads[k];
        BeadLanes *below = k > 0 ? bead - 1 : NULL;
        Vec3s shift = bead_follow(bead, below != NULL ? below->tension : (Floats){0}, step, pressing);
        Mat3s spin_down = bead_leverage(bead, bead->down);
        Symmetrics mass = {0};
        Vec3s error = VEC3S_ZERO;
        if (below != NULL) {
            Symmetrics own = upper_triangle(bead_response(bead, &spin_down, bead->down));
            Symmetrics inverse = symmetrics_invert(symmetrics_add(&rising.response, &own));
            mass = symmetrics_select(below->joined, &inverse, &mass);
            Vec3s gap = vec3s_add(vec3s_add(below->first_offset, vec3s_sub(rising.shift, shift)),
                                  vec3s_sub(below->up, bead->down));
            error = vec3s_sub(rising.error, bead_velocity_at(bead, bead->down, half_step));
            error = vec3s_where(below->joined,
                                vec3s_add_scaled(error, vec3s_shorten(gap, below->reach), closing_rate));
            below->alone = vec3s_negate(symmetrics_apply(&mass, error));
        }
        Mat3s unused;
        bead_eliminate(bead, &spin_down, &mass, error, below != NULL ? &below->lower : &unused, &rising);
        rising.error = vec3s_add(rising.error, bead_velocity_at(bead, bead->up, half_step));
        rising.shift = shift;
    }
}

LANES_INLINE void bead_push(BeadLanes *bead, Vec3s from_above, Vec3s to_below, const JointStep *step) {
    Velocities v = bead->velocities;
    Vec3s moment = vec3s_sub(vec3s_cross(bead->up, from_above), vec3s_cross(bead->down, to_below));
    v.linear = vec3s_add_scaled(v.linear, vec3s_sub(from_above, to_below), bead->inverse_mass);
    bead->kick = symmetrics_apply(&bead->inverse_inertia, moment);
    v.angular = vec3s_add(v.angular, bead->kick);
    velocities_scatter(step->slots, bead->writes, &v);
}

static void bundle_descend(BeadLanes *beads, uint32_t length, const JointStep *step) {
    Vec3s above = VEC3S_ZERO;
    for (uint32_t k = length; k-- > 0;) {
        BeadLanes *bead = &beads[k];
        Vec3s impulse = vec3s_where(bead->joined, vec3s_add(bead->alone, mat3s_apply(&bead->lower, above)));
        bead_push(bead + 1, above, impulse, step);
        bead->total = vec3s_add(bead->total, impulse);
        bead->tension = lanes_sqrt(vec3s_dot(impulse, impulse));
        above = impulse;
    }
    bead_push(beads, above, VEC3S_ZERO, step);
}

// It leaves what iterating would start from, should the strand cease to be one.
static void bundle_store(const BeadLanes *beads, const LanePlan *plans, uint32_t length,
                         const JointStep *step) {
    const Substeps *substeps = step->substeps;
    for (uint32_t k = 0; k < length; k++) {
        Vec3s force = vec3s_scale(beads[k].total, lanes_splat(substeps->per_second / (float)substeps->count));
        force = vec3s_select(beads[k].flipped, vec3s_negate(force), force);
        BallLoad load = {force, force, VEC3S_ZERO, lanes_splat(substeps->per_second / JOINT_PERIOD)};
        ball_store_load(&load, beads[k].first_frames, &plans[k], step);
    }
}

void ISA_SYMBOL(strands_pass)(PhysdWorld *world, const Substeps *substeps, JointPass pass) {
    Scratch *scratch = &world->scratch;
    JointStep step = {world, scratch->solver_bodies.items, substeps};
    if (pass == JOINTS_PREPARE) {
        size_t beads = (size_t)scratch->strand_plans.count + scratch->strand_bundles.count;
        scratch->strand_lanes.count = 0;
        array_resize(world, scratch->strand_lanes, beads * sizeof(BeadLanes));
    }
    for (uint32_t i = 0; i < scratch->strand_bundles.count; i++) {
        Span bundle = scratch->strand_bundles.items[i];
        BeadLanes *beads = (BeadLanes *)scratch->strand_lanes.items + bundle.first + i;
        const LanePlan *plans = scratch->strand_plans.items + bundle.first;
        if (pass == JOINTS_PREPARE) {
            bundle_prepare(beads, plans, bundle.count, &step);
        } else if (pass == JOINTS_STORE) {
            bundle_store(beads, plans, bundle.count, &step);
        } else {
            bundle_rise(beads, bundle.count, &step, pass == JOINTS_PRESS);
            bundle_descend(beads, bundle.count, &step);
        }
    }
}
