// Reading a query's mask and exclusions.
#include "protocol/query/filter.h"

#include "protocol/scene/lookup.h"

// Each body that a query meets is compared with all of them. A mask leaves out any number at no cost.
#define MAX_EXCLUDED 1024

static const Field filter_fields[] = {
    {"mask", &type_bits, "See only colliders whose group shares a bit with this", AT(FilterSpec, mask),
     .initial = UINT32_MAX},
    {"exclude", &type_names, "Bodies to pass through", AT(FilterSpec, exclude), .flags = FIELD_OPTIONAL,
     .max = MAX_EXCLUDED},
    {0},
};

const Type filter_type = {RECORD(FilterSpec, filter_fields)};

bool filter_resolve(const FilterSpec *spec, const PhysdWorld *physics, PhysdBodyId also, Arena *arena,
                    PhysdFilter *filter, Fault *fault) {
    uint32_t count = spec->exclude.count + (also.generation != 0);
    *filter = (PhysdFilter){.mask = spec->mask, .exclude_count = count};
    if (count == 0) {
        return true;
    }
    PhysdBodyId *ids = arena_alloc(arena, count, sizeof *ids);
    if (!ids) {
        return fault_no_memory(fault);
    }
    if (also.generation) {
        ids[count - 1] = also;
    }
    filter->exclude = ids;
    return bodies_need(physics, spec->exclude, "exclude", ids, fault);
}
