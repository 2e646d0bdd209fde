// The settings of a world.
#include "physics/rig/settings.h"
#include "physics/base/error.h"
#include "physics/body/sleep.h"
#include "physics/soft/softs.h"

PhysdSettings physd_settings_default(void) {
    return (PhysdSettings){.gravity = {0.0f, -9.81f, 0.0f},
                           .restitution_threshold = 1.0f,
                           .tick_rate = 60.0,
                           .substeps = 4,
                           .sleep = true,
                           .adaptive = true,
                           .free_fall = true,
                           .soft = soft_settings_default(),
                           .rigs = rig_settings_default()};
}

PhysdSettings physd_world_settings(const PhysdWorld *world) {
    return world->state.settings;
}

static bool set_settings(PhysdWorld *world, const void *arguments, PhysdError *error) {
    const PhysdSettings *settings = arguments;
    if (!error_check_vector(error, "gravity", point_from(settings->gravity), PHYSD_MAX_GRAVITY) ||
        !error_check_range(error, "restitution_threshold", settings->restitution_threshold, 0.0,
                           PHYSD_MAX_SPEED) ||
        !error_check_range(error, "tick_rate", settings->tick_rate, PHYSD_MIN_TICK_RATE,
                           PHYSD_MAX_TICK_RATE) ||
        !error_check_range(error, "substeps", settings->substeps, 1, PHYSD_MAX_SUBSTEPS) ||
        !soft_check_settings(settings, error) || !rig_settings_check(&settings->rigs, error)) {
        return false;
    }
    PhysdSettings old = world->state.settings;
    world->state.settings = *settings;
    if (!vec3_equal(old.gravity, settings->gravity) || !vec3_equal(old.wind, settings->wind) ||
        (old.sleep && !settings->sleep)) {
        motions_wake_all(world);
    }
    return true;
}

bool physd_world_set_settings(PhysdWorld *world, const PhysdSettings *settings, PhysdError *error) {
    return world_change(world, set_settings, settings, error);
}
