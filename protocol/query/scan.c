// Places a scan's sensor, casts its rays and writes the distances.
#include "protocol/query/scan.h"

#include "physd/world.h"
#include "protocol/scene/lookup.h"

#include <endian.h>
#include <math.h>
#include <string.h>

// Between looks at the clock: few enough that even slow rays leave a slice short.
#define RAYS_AT_ONCE 32

static const char *const encoding_names[] = {"json", "f32_base64", NULL};
static const Type encoding_type = {CHOICE(encoding_names)};

static const Field scan_fields[] = {
    {"pattern", &pattern_type, AT(ScanSpec, pattern), .flags = FIELD_INLINE | FIELD_REQUIRED},
    {"body", &type_name, "Carries the sensor, whose pose is then local to it", AT(ScanSpec, body),
     .flags = FIELD_OPTIONAL},
    {"include_body", &type_bool, "Let the rays hit that body too", AT(ScanSpec, include_body)},
    {"position", &type_point, "Of the sensor", "m", AT(ScanSpec, position), WITHIN_WORLD},
    {"rotation", &type_quat, "Of the sensor; unturned, it looks along -Z with +Y up", AT(ScanSpec, rotation)},
    {"direction", &type_direction, "In place of rotation: where it looks, upright", AT(ScanSpec, direction),
     .flags = FIELD_OPTIONAL},
    MAX_DISTANCE_FIELD(ScanSpec),
    {"encoding", &encoding_type, "f32_base64 packs the distances as little-endian floats",
     AT(ScanSpec, encoding)},
    {"filter", &filter_type, AT(ScanSpec, filter), .flags = FIELD_INLINE},
    {0},
};

static void scan_defaults(void *record) {
    ((ScanSpec *)record)->rotation.w = 1.0f;
}

static bool scan_finish(Reader *reader, void *record) {
    const ScanSpec *spec = record;
    if (is_given(spec, &spec->direction) && is_given(spec, &spec->rotation)) {
        return fault_set(reader->fault, FAULT_INVALID, "direction", "give it or rotation, not both");
    }
    return spec->body || !spec->include_body ||
           fault_set(reader->fault, FAULT_INVALID, "include_body", "needs body");
}

const Type scan_type = {RECORD(ScanSpec, scan_fields), .defaults = scan_defaults, .finish = scan_finish};

static const Type distances_type = {
    .label = "array or string",
    .schema = "\"anyOf\":[{\"type\":\"array\",\"items\":{\"type\":\"number\"}},{\"type\":\"string\"}]"};

static const Field nearest_fields[] = {
    {"ray", &type_u32, .about = "Its index in distances"},
    {"name", &type_string, .about = "The body that it hit"},
    {"distance", &type_float, .unit = "m"},
    {"point", &type_point, .unit = "m"},
    {0},
};

const Field scan_result_fields[] = {
    {"columns", &type_u32, .about = "Rays in each row; a list of rays is one row"},
    {"rows", &type_u32, .about = "Rows of rays"},
    {"distances", &distances_type, .about = "Row by row; -1 for a miss", .unit = "m"},
    {"hit_count", &type_u32, .about = "Rays that hit"},
    {"nearest", OBJECT_OF(nearest_fields), .about = "The nearest hit of all", .flags = FIELD_NULLABLE},
    {0},
};

static PhysdPoint frame_turn(const ScanFrame *frame, PhysdPoint v) {
    return (PhysdPoint){frame->x.x * v.x + frame->y.x * v.y + frame->z.x * v.z,
                        frame->x.y * v.x + frame->y.y * v.y + frame->z.y * v.z,
                        frame->x.z * v.x + frame->y.z * v.y + frame->z.z * v.z};
}

static PhysdPoint frame_place(const ScanFrame *frame, PhysdPoint local) {
    PhysdPoint turned = frame_turn(frame, local);
    return (PhysdPoint){frame->origin.x + turned.x, frame->origin.y + turned.y, frame->origin.z + turned.z};
}

// The rotation may have any length.
static ScanFrame frame_from_pose(PhysdPoint origin, PhysdQuat rotation) {
    double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    double s = 2.0 / (x * x + y * y + z * z + w * w);
    return (ScanFrame){origin,
                       {1.0 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)},
                       {s * (x * y - w * z), 1.0 - s * (x * x + z * z), s * (y * z + w * x)},
                       {s * (x * z + w * y), s * (y * z - w * x), 1.0 - s * (x * x + y * y)}};
}

// Keeps the sensor's X level. Looking straight down or up, that is +X.
static ScanFrame frame_looking(PhysdPoint origin, PhysdPoint ahead) {
    double level = sqrt(ahead.x * ahead.x + ahead.z * ahead.z);
    double length = sqrt(level * level + ahead.y * ahead.y);
    PhysdPoint z = {-ahead.x / length, -ahead.y / length, -ahead.z / length};
    PhysdPoint x =
        level > 0.0 ? (PhysdPoint){-ahead.z / level, 0.0, ahead.x / level} : (PhysdPoint){1.0, 0.0, 0.0};
    return (ScanFrame){origin, x, {z.y * x.z, z.z * x.x - z.x * x.z, -z.y * x.x}, z};
}

static ScanFrame sensor_frame(const ScanSpec *spec, const PhysdWorld *physics, PhysdBodyId carrier) {
    ScanFrame local = is_given(spec, &spec->direction) ? frame_looking(spec->position, spec->direction)
                                                       : frame_from_pose(spec->position, spec->rotation);
    if (!carrier.generation) {
        return local;
    }
    PhysdBodyDef def = physd_body_get(physics, carrier);
    ScanFrame body = frame_from_pose(def.position, def.rotation);
    return (ScanFrame){frame_place(&body, local.origin), frame_turn(&body, local.x),
                       frame_turn(&body, local.y), frame_turn(&body, local.z)};
}

static void copy_release(void *physics) {
    physd_world_destroy(physics);
}

bool scan_begin(Scan *scan, const ScanSpec *spec, const PhysdWorld *physics, Arena *arena, JsonWriter *json,
                Fault *fault) {
    *scan = (Scan){.spec = spec, .total = spec->pattern.columns * spec->pattern.rows};
    PhysdBodyId carrier = {0};
    if ((spec->body && !body_need(physics, spec->body, "body", &carrier, fault)) ||
        !filter_resolve(&spec->filter, physics, spec->include_body ? (PhysdBodyId){0} : carrier, arena,
                        &scan->filter, fault)) {
        return false;
    }
    scan->sensor = sensor_frame(spec, physics, carrier);
    PhysdWorld *copy = physd_world_copy(physics);
    if (!copy || !arena_defer(arena, copy_release, copy) ||
        (spec->encoding == SCAN_F32_BASE64 &&
         !(scan->packed = arena_alloc(arena, scan->total + 1, sizeof *scan->packed)))) {
        return fault_no_memory(fault);
    }
    scan->physics = copy;
    json_uint(json, "columns", spec->pattern.columns);
    json_uint(json, "rows", spec->pattern.rows);
    if (!scan->packed) {
        json_begin_array(json, "distances");
    }
    return true;
}

static void scan_record(Scan *scan, const PhysdHit *hit, JsonWriter *json) {
    if (hit->body.generation && (scan->hit_count++ == 0 || hit->distance < scan->nearest.distance)) {
        scan->nearest = *hit;
        scan->nearest_ray = scan->done;
    }
    float distance = (float)hit->distance;
    if (scan->packed) {
        uint32_t bits;
        memcpy(&bits, &distance, sizeof bits);
        scan->packed[scan->done] = htole32(bits);
    } else {
        json_float(json, NULL, distance);
    }
    scan->done++;
}

static void scan_end(const Scan *scan, JsonWriter *json) {
    if (scan->packed) {
        json_base64(json, "distances", scan->packed, scan->total * sizeof *scan->packed);
    } else {
        json_end_array(json);
    }
    json_uint(json, "hit_count", scan->hit_count);
    if (scan->hit_count == 0) {
        json_null(json, "nearest");
        return;
    }
    json_begin_object(json, "nearest");
    json_uint(json, "ray", scan->nearest_ray);
    json_string(json, "name", physd_body_name(scan->physics, scan->nearest.body));
    json_float(json, "distance", (float)scan->nearest.distance);
    json_point(json, "point", scan->nearest.point);
    json_end_object(json);
}

bool scan_continue(Scan *scan, JsonWriter *json) {
    PhysdRay rays[RAYS_AT_ONCE];
    PhysdHit hits[RAYS_AT_ONCE];
    double stretches[RAYS_AT_ONCE];
    uint32_t count = 0;
    for (; count < RAYS_AT_ONCE && scan->done + count < scan->total; count++) {
        SensorRay ray = pattern_ray(&scan->spec->pattern, scan->done + count, &stretches[count]);
        rays[count] =
            (PhysdRay){frame_place(&scan->sensor, ray.origin), frame_turn(&scan->sensor, ray.direction),
                       scan->spec->max_distance * stretches[count]};
    }
    if (count == 0) {
        scan_end(scan, json);
        return false;
    }
    physd_raycast_batch(scan->physics, rays, count, &scan->filter, hits);
    for (uint32_t i = 0; i < count; i++) {
        hits[i].distance /= hits[i].body.generation ? stretches[i] : 1.0;
        scan_record(scan, &hits[i], json);
    }
    return true;
}
