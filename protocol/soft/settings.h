// The settings that all soft bodies of a world share.
#ifndef PROTOCOL_SOFT_SETTINGS_H
#define PROTOCOL_SOFT_SETTINGS_H

#include "physd/world.h"
#include "protocol/schema/schema.h"

typedef struct SoftSettingsSpec {
    Given given;
    PhysdSoftSettings values;
    bool merges; // it was an object; null resets them all
} SoftSettingsSpec;

extern const Type soft_settings_type;

void soft_settings_apply(const SoftSettingsSpec *patch, PhysdSoftSettings *settings);

#endif
