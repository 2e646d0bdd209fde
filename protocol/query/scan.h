// A scan: many rays from one sensor and one tick, cast a few at a time and written as they go.
#ifndef PROTOCOL_QUERY_SCAN_H
#define PROTOCOL_QUERY_SCAN_H

#include "protocol/query/filter.h"
#include "protocol/query/pattern.h"

typedef enum ScanEncoding { SCAN_JSON, SCAN_F32_BASE64 } ScanEncoding;

typedef struct ScanSpec {
    Given given;
    const char *body;
    bool include_body;
    PhysdPoint position, direction;
    PhysdQuat rotation;
    double max_distance;
    ScanEncoding encoding;
    FilterSpec filter;
    Pattern pattern;
} ScanSpec;

// A spec names no world and holds no handle, so one can be run at every tick.
extern const Type scan_type;
extern const Field scan_result_fields[];

typedef struct ScanFrame {
    PhysdPoint origin, x, y, z;
} ScanFrame;

typedef struct Scan {
    const ScanSpec *spec;
    const PhysdWorld *physics; // a copy, which later ticks and edits leave alone
    PhysdFilter filter;
    ScanFrame sensor;
    uint32_t done, total, hit_count;
    uint32_t *packed; // the distances' little-endian bits, for SCAN_F32_BASE64
    uint32_t nearest_ray;
    PhysdHit nearest;
} Scan;

// Starts writing the result into an open object. The spec, the arena and the writer must outlast the scan.
bool scan_begin(Scan *scan, const ScanSpec *spec, const PhysdWorld *physics, Arena *arena, JsonWriter *json,
                Fault *fault);

// Casts a few more rays. Returns false once the result is whole.
bool scan_continue(Scan *scan, JsonWriter *json);

#endif
