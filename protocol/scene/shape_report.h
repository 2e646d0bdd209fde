// Telling the user what was built from a hull, mesh or heightfield, and what was mended on the way.
#ifndef PROTOCOL_SCENE_SHAPE_REPORT_H
#define PROTOCOL_SCENE_SHAPE_REPORT_H

#include "physd/body.h"
#include "protocol/schema/schema.h"

// As an object of geometry_report_type.
void geometry_write_report(JsonWriter *json, const char *key, const PhysdGeometry *geometry);
extern const Type geometry_report_type;

// Into an open array: sentences on the first few of these bodies whose geometry was mended.
void geometry_write_warnings(JsonWriter *json, const PhysdBodyDef *defs, uint32_t count);

#endif
