// A world's settings, as a scene and world_set give them.
#ifndef PROTOCOL_SCENE_SETTINGS_H
#define PROTOCOL_SCENE_SETTINGS_H

#include "physd/world.h"
#include "protocol/schema/schema.h"

typedef struct SettingsSpec {
    Given given;
    PhysdSettings settings;
} SettingsSpec;

extern const Type settings_type;

void settings_write(JsonWriter *json, const char *key, const PhysdWorld *physics);

#endif
