// The rays of a scan in its sensor's frame, which looks along -Z with +Y up: a list, a lidar or a camera.
#ifndef PROTOCOL_QUERY_PATTERN_H
#define PROTOCOL_QUERY_PATTERN_H

#include "protocol/schema/schema.h"

#define MAX_SCAN_RAYS 1000000

typedef struct SensorRay {
    PhysdPoint origin, direction;
} SensorRay;

typedef struct AngleRange {
    double first, last;
} AngleRange;

typedef struct LidarSpec {
    Given given;
    uint32_t columns, rows;
    AngleRange azimuth, elevation;
} LidarSpec;

typedef struct DepthSpec {
    Given given;
    uint32_t columns, rows;
    double vertical_fov;
    bool planar;
} DepthSpec;

typedef struct Pattern {
    Given given;
    List rays;
    LidarSpec lidar;
    DepthSpec depth;

    // Worked out once it is read. A list is one row.
    enum { PATTERN_LIST, PATTERN_LIDAR, PATTERN_DEPTH } kind;
    uint32_t columns, rows;
    double pixel_size; // a camera's, on the plane one metre ahead
} Pattern;

// Used inline, and required.
extern const Type pattern_type;

// Rays are numbered row by row. `stretch` is the ray's length for each metre that is reported.
SensorRay pattern_ray(const Pattern *pattern, uint32_t index, double *stretch);

#endif
