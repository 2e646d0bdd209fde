// A tick is timed as a whole, and its time is divided by the work that each body handed the solver.
#include "protocol/soft/cost.h"

#include "physd/soft.h"

#include <stdlib.h>

enum { LISTED_BODIES = 32, POINTS_PER_CONTACT = 4 };

typedef struct BodyCost {
    const char *name;
    uint32_t index;
    double work, ms;
    uint32_t particles, cells, contacts, substeps;
} BodyCost;

static const Field body_fields[] = {
    {"name", &type_name, "The body's", AT(BodyCost, name)},
    {"ms", &type_double, "Its share, by work", "ms", AT(BodyCost, ms)},
    {"particles", &type_u32, "How many it has", AT(BodyCost, particles)},
    {"cells", &type_u32, "Likewise", AT(BodyCost, cells)},
    {"contacts", &type_u32, "Points, in that tick", AT(BodyCost, contacts)},
    {"substeps", &type_u32, "Extra ones included", AT(BodyCost, substeps)},
    {0},
};

static const Field cost_fields[] = {
    {"soft_body_ms", &type_double, "The soft bodies' share of step_ms, by work", "ms",
     .flags = FIELD_OPTIONAL},
    {"soft_body_share", &type_double, "The same, from 0 to 1", .flags = FIELD_OPTIONAL},
    {"soft_bodies_awake", &type_u32, "That the tick simulated", .flags = FIELD_OPTIONAL},
    {"soft_bodies", LIST_OF(OBJECT_OF(body_fields)), "The 32 costliest, in order", .flags = FIELD_OPTIONAL},
    {0},
};
const Type soft_cost_type = {.label = "object", .fields = cost_fields};

static int compare_costs(const void *a, const void *b) {
    const BodyCost *left = a;
    const BodyCost *right = b;
    if (left->work != right->work) {
        return left->work > right->work ? -1 : 1;
    }
    return left->index < right->index ? -1 : 1;
}

static BodyCost body_cost(const PhysdWorld *physics, PhysdBodyId id) {
    PhysdSoftState state = physd_soft_state(physics, id);
    return (BodyCost){.name = physd_body_name(physics, id),
                      .index = id.index,
                      .work = (double)state.work,
                      .particles = state.particle_count,
                      .cells = state.cell_count,
                      .contacts = state.contacts,
                      .substeps = state.substeps};
}

double soft_cost_share(const PhysdWorld *physics, const PhysdStepCost *cost) {
    double rigid_work =
        ((double)cost->contacts * POINTS_PER_CONTACT + cost->awake_bodies - cost->soft_bodies) *
        physd_world_settings(physics).substeps;
    return cost->soft_work > 0 ? (double)cost->soft_work / ((double)cost->soft_work + rigid_work) : 0.0;
}

void soft_cost_write(JsonWriter *json, const PhysdWorld *physics, const PhysdStepCost *cost) {
    if (physd_world_soft_count(physics) == 0) {
        return;
    }
    BodyCost *bodies = calloc(physd_world_soft_count(physics), sizeof *bodies);
    if (!bodies) {
        json->buffer->failed = true;
        return;
    }
    uint32_t count = 0;
    double soft_work = 0.0;
    for (uint32_t i = 0; i < physd_world_awake_count(physics); i++) {
        PhysdBodyId id = physd_world_awake_body(physics, i);
        if (physd_body_is_soft(physics, id)) {
            bodies[count] = body_cost(physics, id);
            soft_work += bodies[count++].work;
        }
    }
    qsort(bodies, count, sizeof *bodies, compare_costs);
    double share = soft_cost_share(physics, cost);
    double ms = (double)cost->nanoseconds * 1e-6 * share;
    double ms_per_work = soft_work > 0.0 ? ms / soft_work : 0.0;
    json_double(json, "soft_body_ms", ms);
    json_double(json, "soft_body_share", share);
    json_uint(json, "soft_bodies_awake", cost->soft_bodies);
    json_begin_array(json, "soft_bodies");
    for (uint32_t i = 0; i < count && i < LISTED_BODIES; i++) {
        bodies[i].ms = bodies[i].work * ms_per_work;
        record_write_object(json, NULL, body_fields, &bodies[i]);
    }
    json_end_array(json);
    free(bodies);
}
