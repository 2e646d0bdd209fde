// The fields with which every query narrows what it sees.
#ifndef PROTOCOL_QUERY_FILTER_H
#define PROTOCOL_QUERY_FILTER_H

#include "physd/query.h"
#include "protocol/schema/schema.h"

typedef struct FilterSpec {
    Given given;
    uint32_t mask;
    List exclude;
} FilterSpec;

// Used inline.
extern const Type filter_type;

// Looks up the names. `also`, unless it is no body, is excluded too. The filter's list is in the arena.
bool filter_resolve(const FilterSpec *spec, const PhysdWorld *physics, PhysdBodyId also, Arena *arena,
                    PhysdFilter *filter, Fault *fault);

#define DEFAULT_MAX_DISTANCE 1000 // m
#define MAX_QUERY_DISTANCE 1e10   // m; further than between any two places

#define MAX_DISTANCE_FIELD(Struct)                                                               \
    {                                                                                            \
        "max_distance", &type_double, "How far to look", "m", AT(Struct, max_distance),          \
            .initial = DEFAULT_MAX_DISTANCE, .flags = FIELD_ABOVE_MIN, .max = MAX_QUERY_DISTANCE \
    }

#define WITHIN_WORLD .min = -PHYSD_MAX_COORDINATE, .max = PHYSD_MAX_COORDINATE

#endif
