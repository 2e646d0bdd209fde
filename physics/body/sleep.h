// Sleep. A body that is not awake is in none of the lists that a tick goes through, so it costs nothing.
#ifndef PHYSICS_BODY_SLEEP_H
#define PHYSICS_BODY_SLEEP_H

#include "physics/world/world.h"

// Below this, in m/s and rad/s, a body is still.
#define STILL_SPEED 1e-3f

static inline bool motion_is_asleep(const Motion *motion) {
    return motion->next_asleep != NONE;
}

// Wakes its island if it sleeps, and restarts its wait for sleep. Does nothing to a disabled body.
void motion_wake(PhysdWorld *world, uint32_t index);

// Wakes the bodies whose colliders may be within their margin of `bounds`, and has them look for pairs.
void motions_wake_near(PhysdWorld *world, Bounds bounds);
void motions_wake_all(PhysdWorld *world);

// Moves a motion into, or out of, the awake list, with no event. The caller sees to the resting hash.
void motion_activate(PhysdWorld *world, uint32_t index);
void motion_deactivate(PhysdWorld *world, uint32_t index);

// Takes it out of its sleeping island, which wakes.
void motion_leave_island(PhysdWorld *world, uint32_t index);

// Puts an awake motion to sleep in the island of the motion `ring`, which is itself for a new one.
void motion_fall_asleep(PhysdWorld *world, uint32_t index, uint32_t ring);

// Counts how long a body that has just moved has been slow, and says whether that is long enough.
bool motion_has_rested(Motion *motion, float seconds, const Island *island);

// React: puts to sleep the islands that nothing has marked restless.
void islands_sleep(PhysdWorld *world);

#endif
