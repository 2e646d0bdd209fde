// A world's settings for rigs.
#ifndef PHYSICS_RIG_SETTINGS_H
#define PHYSICS_RIG_SETTINGS_H

#include "physd/world.h"

PhysdRigSettings rig_settings_default(void);
bool rig_settings_check(const PhysdRigSettings *settings, PhysdError *error);

// The seed itself, if they are the default.
uint64_t rig_settings_hash(const PhysdRigSettings *settings, uint64_t seed);

#endif
