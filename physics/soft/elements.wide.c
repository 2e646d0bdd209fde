// A body's elements, laid out for lanes through a tick.
#include "physics/math/decay.h"
#include "physics/soft/cell_lanes.h"
#include "physics/soft/spring_lanes.h"

// A fold's stiffness, in N m, for each Pa. The default cloth then drapes in curves about 10 cm across.
#define FOLD_STIFFNESS 2e-5f

// In Pa: past the limit of any element, so that the settled shape is found at the same pace in all bodies.
#define SETTLING_STIFFNESS 1e20f

// Elements at the limit of stiffness need at least this many substeps of damping to stay steady.
#define CAPPED_DAMPING 0.5f

// Finite elements are surveyed once a tick, so their rotations have further to go.
#define SURVEY_TURNS 3

static bool has_volume_cells(const ElementWork *work) {
    return work->soft->def.model == PHYSD_SOFT_VOLUME && !soft_uses_fem(work->soft);
}

static bool is_left_to_fem(const ElementWork *work) {
    return soft_uses_fem(work->soft) && !work->settling;
}

static void *lanes_of(const ElementWork *work, Batches batches) {
    return work->world->scratch.soft.element_lanes.items + batches.offset;
}

static void batch_fill(Batch *batch, const SoftElement *element, uint32_t index, uint32_t lane) {
    batch->elements[lane] = index;
    batch->used[lane] = -1;
    batch->count = lane + 1;
    for (int corner = 0; corner < 4; corner++) {
        batch->particles[corner][lane] = element->particles[corner];
    }
}

// Appends lanes of `lanes_size` bytes, each starting with a Batch, for records that start with a SoftElement.
static Batches batches_make(const ElementWork *work, const RawArray *elements, size_t size,
                            size_t lanes_size) {
    SoftScratch *scratch = &work->world->scratch.soft;
    Batches batches = {.offset = scratch->element_lanes.count};
    for (uint32_t i = 0; i < elements->count; batches.count++) {
        size_t start = scratch->element_lanes.count;
        Batch *batch =
            (Batch *)(array_resize(work->world, scratch->element_lanes, start + lanes_size) + start);
        const SoftElement *element = (const SoftElement *)((const char *)elements->items + i * size);
        uint32_t color = element->color;
        uint32_t lane = 0;
        for (; lane < LANE_COUNT && i < elements->count && element->color == color; lane++) {
            batch_fill(batch, element, i++, lane);
            element = (const SoftElement *)((const char *)element + size);
        }
        for (; lane < LANE_COUNT; lane++) {
            batch->elements[lane] = batch->elements[0];
            batch->used[lane] = 0;
            for (int corner = 0; corner < 4; corner++) {
                batch->particles[corner][lane] = work->soft->particles.count;
            }
        }
    }
    return batches;
}

static void load_cells(const ElementWork *work, Stuff *stuff, float modulus) {
    const Soft *soft = work->soft;
    float poisson = soft_poisson(soft);
    float mu = modulus / (2.0f * (1.0f + poisson));
    float lambda = modulus * poisson / ((1.0f + poisson) * (1.0f - 2.0f * poisson));
    bool volumes = has_volume_cells(work);
    // Finite elements need their cells here only to yield.
    RawArray cells =
        is_left_to_fem(work) && soft->def.plastic_yield == 0.0f ? (RawArray){0} : soft->cells.raw;
    Batches batches =
        batches_make(work, &cells, sizeof(SoftCell), volumes ? sizeof(SpringLanes) : sizeof(CellLanes));
    work->run->cells = batches;
    for (uint32_t i = 0; i < batches.count && !volumes; i++) {
        CellLanes *cell = (CellLanes *)lanes_of(work, batches) + i;
        cell_load(cell, stuff, soft->cells.items, mu, lambda);
        if (work->settling) {
            cell->rotation = (Quats){.w = lanes_splat(1.0f)};
        }
    }
    for (uint32_t i = 0; i < batches.count && volumes; i++) {
        SpringLanes *cell = (SpringLanes *)lanes_of(work, batches) + i;
        Floats volume =
            lanes_gather(LANE_RECORDS(soft->cells.items, cell->batch.elements), offsetof(SoftCell, volume))
                .at[0];
        cell->rest = lanes_inverse_or_zero(6.0f * volume);
        cell->stiffness = volume * (lambda + (2.0f / 3.0f) * mu);
    }
}

static void steady_cells(const ElementWork *work, const Stuff *stuff) {
    for (uint32_t i = 0; i < work->run->cells.count && !has_volume_cells(work); i++) {
        CellLanes *cell = (CellLanes *)lanes_of(work, work->run->cells) + i;
        cell->viscosity = stuff->viscous_seconds / (1.0f + stuff->viscous_seconds * cell->answer);
    }
}

static void load_edges(const ElementWork *work, float scale) {
    const Soft *soft = work->soft;
    RawArray edges = soft->cells.count == 0 || has_volume_cells(work) ? soft->edges.raw : (RawArray){0};
    work->run->edges = batches_make(work, &edges, sizeof(SoftEdge), sizeof(SpringLanes));
    SpringLanes *lanes = lanes_of(work, work->run->edges);
    for (SpringLanes *edge = lanes; edge < lanes + work->run->edges.count; edge++) {
        Row row = lanes_gather(LANE_RECORDS(soft->edges.items, edge->batch.elements), sizeof(SoftEdge) - 16);
        Floats length = lanes_max(row.at[3], lanes_splat(SHORTEST_EDGE * soft->facts.spacing));
        edge->plastic = row.at[2];
        edge->rest = 1.0f / length;
        edge->stiffness = length * length * (soft_edge_stiffness(soft) * scale);
    }
}

static void load_folds(const ElementWork *work, float modulus) {
    const Soft *soft = work->soft;
    work->run->folds = batches_make(work, &soft->folds.raw, sizeof(SoftFold), sizeof(SpringLanes));
    SpringLanes *lanes = lanes_of(work, work->run->folds);
    for (SpringLanes *fold = lanes; fold < lanes + work->run->folds.count; fold++) {
        Row row = lanes_gather(LANE_RECORDS(soft->folds.items, fold->batch.elements), sizeof(SoftFold) - 16);
        fold->plastic = row.at[2];
        fold->rest = row.at[3];
        fold->stiffness = lanes_splat(modulus * FOLD_STIFFNESS);
    }
}

static void load(const ElementWork *work, Stuff *stuff) {
    float modulus = work->settling ? SETTLING_STIFFNESS : work->soft->def.stiffness;
    load_cells(work, stuff, work->settling ? modulus : soft_modulus(work->soft));
    if (lanes_any(stuff->capped)) {
        stuff->viscous_seconds =
            float_max(stuff->viscous_seconds, 0.5f * (1.0f + CAPPED_DAMPING) * work->seconds);
    }
    steady_cells(work, stuff);
    load_edges(work, modulus / work->soft->def.stiffness);
    load_folds(work, modulus);
}

static void push(const ElementWork *work, Stuff *stuff) {
    const SoftRun *run = work->run;
    bool neo_hookean = work->soft->def.model == PHYSD_SOFT_NEO_HOOKEAN && !work->settling;
    bool volumes = has_volume_cells(work);
    uint32_t cell_count = is_left_to_fem(work) ? 0 : run->cells.count;
    for (uint32_t i = 0; i < cell_count; i++) {
        if (volumes) {
            volume_push((SpringLanes *)lanes_of(work, run->cells) + i, stuff);
        } else {
            cell_push((CellLanes *)lanes_of(work, run->cells) + i, stuff, neo_hookean);
        }
    }
    for (uint32_t i = 0; i < run->folds.count; i++) {
        fold_push((SpringLanes *)lanes_of(work, run->folds) + i, stuff);
    }
    for (uint32_t i = 0; i < run->edges.count; i++) {
        edge_push((SpringLanes *)lanes_of(work, run->edges) + i, stuff);
    }
}

// Counts through the cells' batches, then the folds' and the edges'.
LANES_INLINE void sweep_batch(const ElementWork *work, const Stuff *stuff, uint32_t cell_count, uint32_t i) {
    const SoftRun *run = work->run;
    if (i >= cell_count + run->folds.count) {
        spring_sweep((SpringLanes *)lanes_of(work, run->edges) + (i - cell_count - run->folds.count), stuff,
                     2);
    } else if (i >= cell_count || has_volume_cells(work)) {
        spring_sweep(i < cell_count ? (SpringLanes *)lanes_of(work, run->cells) + i
                                    : (SpringLanes *)lanes_of(work, run->folds) + (i - cell_count),
                     stuff, 4);
    } else {
        cell_sweep((CellLanes *)lanes_of(work, run->cells) + i, stuff);
    }
}

// There and back, so that the sweep is symmetric. One way alone would feed energy to stiff bodies.
static void sweep(const ElementWork *work, const Stuff *stuff) {
    uint32_t cell_count = is_left_to_fem(work) ? 0 : work->run->cells.count;
    uint32_t count = cell_count + work->run->folds.count + work->run->edges.count;
    for (uint32_t i = 0; i < 2 * count; i++) {
        sweep_batch(work, stuff, cell_count, i < count ? i : 2 * count - 1 - i);
    }
}

static float creep_over(const Soft *soft, float seconds) {
    return soft->def.plastic_yield > 0.0f ? 1.0f - decay_over(soft->def.plastic_creep, seconds).remaining
                                          : 0.0f;
}

static void store(const ElementWork *work, Stuff *stuff) {
    const Soft *soft = work->soft;
    const SoftRun *run = work->run;
    bool plastic = soft->def.plastic_yield > 0.0f;
    stuff->creep = creep_over(soft, world_tick_seconds(work->world));
    for (uint32_t i = 0; i < run->cells.count && !has_volume_cells(work); i++) {
        CellLanes *cell = (CellLanes *)lanes_of(work, run->cells) + i;
        if (is_left_to_fem(work)) {
            Vec3s axes[3];
            cell_strain(cell, stuff, axes, SURVEY_TURNS);
        }
        cell_store(cell, soft->cells.items, plastic);
    }
    for (uint32_t i = 0; i < run->edges.count && plastic; i++) {
        const SpringLanes *edge = (SpringLanes *)lanes_of(work, run->edges) + i;
        for (uint32_t lane = 0; lane < edge->batch.count; lane++) {
            soft->edges.items[edge->batch.elements[lane]].plastic = edge->plastic[lane];
        }
    }
    for (uint32_t i = 0; i < run->folds.count && plastic; i++) {
        const SpringLanes *fold = (SpringLanes *)lanes_of(work, run->folds) + i;
        for (uint32_t lane = 0; lane < fold->batch.count; lane++) {
            soft->folds.items[fold->batch.elements[lane]].plastic = fold->plastic[lane];
        }
    }
}

void ISA_SYMBOL(elements_pass)(const ElementWork *work, ElementPass pass) {
    const PhysdSoftDef *def = &work->soft->def;
    SoftRun *run = work->run;
    float least_damping = work->settling || run->capped ? CAPPED_DAMPING * work->seconds : 0.0f;
    float damping_seconds = float_max(work->settling ? 0.0f : run->damping_seconds, least_damping);
    Stuff stuff = {.particles = work->particles,
                   .seconds = work->seconds,
                   .viscous_seconds = 0.5f * (work->seconds + damping_seconds),
                   .yield = def->plastic_yield,
                   .creep = work->settling ? 0.0f : creep_over(work->soft, work->seconds),
                   .most_plastic = def->plastic_max};
    switch (pass) {
    case ELEMENTS_LOAD:
        load(work, &stuff);
        break;
    case ELEMENTS_PUSH:
        push(work, &stuff);
        break;
    case ELEMENTS_SWEEP:
        sweep(work, &stuff);
        break;
    case ELEMENTS_STORE:
        store(work, &stuff);
        break;
    }
    if (work->settling) {
        return;
    }
    run->capped |= lanes_any(stuff.capped) && !soft_uses_fem(work->soft);
    run->flowed |= lanes_any(stuff.flowed);
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        run->peak_strain = float_max(sqrtf(stuff.peak_squared[lane]), run->peak_strain);
    }
}
