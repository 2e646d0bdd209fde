// The settings that all rigs of a world share.
#ifndef PROTOCOL_RIG_SETTINGS_H
#define PROTOCOL_RIG_SETTINGS_H

#include "physd/world.h"
#include "protocol/schema/schema.h"

typedef struct RigSettingsSpec {
    Given given;
    PhysdRigSettings values;
    bool merges; // it was an object; null resets them all
} RigSettingsSpec;

extern const Type rig_settings_type;

void rig_settings_apply(const RigSettingsSpec *patch, PhysdRigSettings *settings);

#endif
