// Reports and warnings on geometry.
#include "protocol/scene/shape_report.h"

// A scene of a thousand like rocks should not give a thousand warnings.
enum { MAX_WARNED_COLLIDERS = 5 };

static const Field report_fields[] = {
    {"pieces", &type_u32, .about = "Convex pieces; 0 for a surface"},
    {"vertices", &type_u32, .about = "Of all pieces, or of the surface"},
    {"faces", &type_u32, .about = "Likewise"},
    {"volume", &type_double, "0 for a surface", .unit = "m^3"},
    {"min", &type_point, "Of its bounds, local to the collider", .unit = "m"},
    {"max", &type_point, "Likewise", .unit = "m"},
    {"repairs", LIST_OF(&type_string), .about = "What was mended or approximated"},
    {0},
};
const Type geometry_report_type = {.label = "object", .fields = report_fields};

static void write_repairs(JsonWriter *json, const char *prefix, const PhysdGeometryReport *report) {
    if (report->degenerate_triangles > 0) {
        json_format(json, NULL, "%striangles with no area were dropped: %u", prefix,
                    report->degenerate_triangles);
    }
    if (report->duplicate_triangles > 0) {
        json_format(json, NULL, "%srepeated triangles were dropped: %u", prefix, report->duplicate_triangles);
    }
    if (report->flipped_triangles > 0) {
        json_format(json, NULL, "%striangles that faced inward were turned: %u", prefix,
                    report->flipped_triangles);
    }
    if (report->simplified_by > 0) {
        json_format(json, NULL,
                    "%sthe hull was simplified to %u vertices, which leaves points up to %.2g m outside",
                    prefix, report->vertices, report->simplified_by);
    }
    if (report->shell_thickness > 0) {
        json_format(json, NULL, "%sthe mesh is open, so it was decomposed as a shell %.2g m thick", prefix,
                    report->shell_thickness);
    }
    if (report->filled_depth > 0) {
        json_format(json, NULL,
                    "%sthe decomposition reached its limit, and fills hollows up to %.2g m deep; split the "
                    "mesh into several colliders",
                    prefix, report->filled_depth);
    }
}

void geometry_write_report(JsonWriter *json, const char *key, const PhysdGeometry *geometry) {
    const PhysdGeometryReport *report = physd_geometry_report(geometry);
    json_begin_object(json, key);
    json_uint(json, "pieces", report->pieces);
    json_uint(json, "vertices", report->vertices);
    json_uint(json, "faces", report->faces);
    json_float(json, "volume", (float)report->volume);
    json_vec3(
        json, "min",
        (PhysdVec3){(float)report->bounds_min.x, (float)report->bounds_min.y, (float)report->bounds_min.z});
    json_vec3(
        json, "max",
        (PhysdVec3){(float)report->bounds_max.x, (float)report->bounds_max.y, (float)report->bounds_max.z});
    json_begin_array(json, "repairs");
    write_repairs(json, "", report);
    json_end_array(json);
    json_end_object(json);
}

static bool collider_was_repaired(const PhysdCollider *collider) {
    if (!collider->shape.geometry) {
        return false;
    }
    const PhysdGeometryReport *report = physd_geometry_report(collider->shape.geometry);
    return report->degenerate_triangles + report->duplicate_triangles + report->flipped_triangles > 0 ||
           report->simplified_by + report->shell_thickness + report->filled_depth > 0;
}

void geometry_write_warnings(JsonWriter *json, const PhysdBodyDef *defs, uint32_t count) {
    uint64_t repaired = 0;
    for (uint32_t body = 0; body < count; body++) {
        for (uint32_t i = 0; i < defs[body].collider_count; i++) {
            const PhysdCollider *collider = &defs[body].colliders[i];
            if (!collider_was_repaired(collider) || repaired++ >= MAX_WARNED_COLLIDERS) {
                continue;
            }
            Fault place = {0};
            if (defs[body].collider_count > 1) {
                fault_in_item(&place, "colliders", i);
            }
            fault_in_item(&place, "bodies", body);
            write_repairs(json, fault_message(&place).text, physd_geometry_report(collider->shape.geometry));
        }
    }
    if (repaired > MAX_WARNED_COLLIDERS) {
        json_format(json, NULL, "more colliders had their geometry mended: %llu; bodyState shows how",
                    (unsigned long long)(repaired - MAX_WARNED_COLLIDERS));
    }
}
