// Slender bodies. Contacts keep their arms and inertia as they were when the tick began. A rod takes a spin
// about its length almost for nothing, and once the rod has swung, that same spin would be a tumble with a
// thousand times the energy. So it is solved in axes that swing with it, in which it does not precess.
#ifndef PHYSICS_SOLVER_SLENDER_H
#define PHYSICS_SOLVER_SLENDER_H

#include "physics/body/inertia.h"
#include "physics/world/world.h"

// Its greatest moment is over this many times its least, and the third is at least this share of the
// greatest. Past a ratio of 12, any body's is.
#define SLENDER_RATIO 5.0f
#define SLENDER_SYMMETRY (11.0f / 12.0f)

static inline bool motion_is_slender(const Motion *motion) {
    Vec3 inverse = motion->inverse_inertia;
    float least = vec3_smallest(inverse);
    if (!(vec3_largest(inverse) > SLENDER_RATIO * least) || (motion->locks & LOCK_ROTATION) != 0) {
        return false;
    }
    float middle = float_clamp(inverse.z, float_min(inverse.x, inverse.y), float_max(inverse.x, inverse.y));
    return least >= SLENDER_SYMMETRY * middle;
}

// Without joints, it stays in those axes for the whole tick. This brings its turn and spin back.
void slender_finish(SolverBody *body, const Motion *motion);

// Joints need the spin along world axes, so among them the listed bodies change axes around each contact
// pass.
void slenders_list(PhysdWorld *world, const Group *group);
void slenders_enter(PhysdWorld *world);
void slenders_leave(PhysdWorld *world);

// Before a move: makes the turn that contacts will measure the one along their axes.
void slenders_foresee(PhysdWorld *world, float seconds);

#endif
