// A world's settings for rigs.
#include "physics/rig/settings.h"

#include "physd/rig.h"
#include "physics/base/error.h"
#include "physics/world/hash.h"

#include <string.h>

_Static_assert(sizeof(PhysdRigSettings) == 64, "hashed records have no padding");

static const PhysdRigSettings usual = {.range = 64.0f,
                                       .flesh_range = 24.0f,
                                       .quality = PHYSD_RIG_MEDIUM,
                                       .layers = PHYSD_ALL_LAYERS,
                                       .enabled = 1,
                                       .cloth = 1,
                                       .flesh = 1,
                                       .liquids = 1};

PhysdRigSettings rig_settings_default(void) {
    return usual;
}

bool rig_settings_check(const PhysdRigSettings *settings, PhysdError *error) {
    return error_check_vector(error, "rigs.viewpoint", settings->viewpoint, PHYSD_MAX_COORDINATE) &&
           error_check_range(error, "rigs.range", settings->range, 0.0, PHYSD_MAX_COORDINATE) &&
           error_check_range(error, "rigs.flesh_range", settings->flesh_range, 0.0, PHYSD_MAX_COORDINATE) &&
           error_check_range(error, "rigs.quality", settings->quality, PHYSD_RIG_LOW, PHYSD_RIG_HIGH) &&
           error_check_range(error, "rigs.layers", settings->layers, 0, PHYSD_ALL_LAYERS);
}

uint64_t rig_settings_hash(const PhysdRigSettings *settings, uint64_t seed) {
    bool changed = memcmp((const char *)settings, (const char *)&usual, sizeof usual) != 0;
    return changed ? hash_bytes(settings, sizeof usual, seed) : seed;
}
