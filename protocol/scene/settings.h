// A world's settings, as a scene and world_set give them.
#ifndef PROTOCOL_SCENE_SETTINGS_H
#define PROTOCOL_SCENE_SETTINGS_H

#include "physd/world.h"
#include "protocol/rig/settings.h"
#include "protocol/soft/settings.h"

typedef struct SettingsSpec {
    Given given;
    PhysdSettings settings;
    SoftSettingsSpec soft;
    RigSettingsSpec rigs;
} SettingsSpec;

extern const Type settings_type;

void settings_write(JsonWriter *json, const char *key, const PhysdWorld *physics);

// Changes the settings by those that the patch was given.
void settings_apply(const SettingsSpec *patch, PhysdSettings *settings);

#endif
