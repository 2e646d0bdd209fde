// Samples the bodies that move while history is run again.
#include "protocol/picture/trails.h"

#include "protocol/base/names.h"

// Pixels, at the body. It narrows and dims toward its oldest end.
#define TRAIL_WIDTH 2.2

bool trails_begin(Trails *trails, World *world, uint64_t ticks, const char *match, Fault *fault) {
    uint64_t now = physd_world_tick(world->physics);
    uint64_t retained = world->history.keyframe_count > 0 ? now - history_first_tick(&world->history) : 0;
    trails->ticks = ticks < retained ? ticks : retained;
    if (trails->ticks == 0) {
        return true;
    }
    trails->match = match;
    trails->first_tick = now - trails->ticks;
    trails->stride = (trails->ticks + TRAIL_MAX_POINTS - 1) / TRAIL_MAX_POINTS;
    if (!rewind_begin(&trails->rewind, world, trails->first_tick, fault)) {
        return false;
    }
    trails->rewind.history = &trails->edits;
    trails->rewind.target = now;
    return history_copy_edits(&trails->edits, &world->history, trails->rewind.moment.edits) ||
           fault_no_memory(fault);
}

bool trails_are_done(const Trails *trails) {
    return rewind_is_done(&trails->rewind);
}

static Trail *trail_find(const Trails *trails, PhysdBodyId id) {
    FOR_EACH_ITEM(trails->items, Trail, trail) {
        if (trail->id.index == id.index && trail->id.generation == id.generation) {
            return trail;
        }
    }
    return NULL;
}

static void trails_sample(Trails *trails, const PhysdWorld *physics) {
    uint32_t awake = physd_world_awake_count(physics);
    for (uint32_t i = 0; i < awake && COUNT_OF(trails->items, Trail) < TRAILS_MAX_BODIES; i++) {
        PhysdBodyId id = physd_world_awake_body(physics, i);
        if (name_matches(trails->match, physd_body_name(physics, id)) && !trail_find(trails, id)) {
            buffer_append(&trails->items, &(Trail){.id = id}, sizeof(Trail));
        }
    }
    FOR_EACH_ITEM(trails->items, Trail, trail) {
        if (physd_body_exists(physics, trail->id)) {
            PhysdQuat rotation;
            physd_body_pose(physics, trail->id, &trail->points[trail->count], &rotation);
            const Xyz *newest = &trail->points[trail->count];
            trail->count += trail->count == 0 || xyz_length(xyz_sub(*newest, newest[-1])) > PHYSD_MIN_SIZE;
        }
    }
}

bool trails_step(Trails *trails, Fault *fault) {
    Rewind *rewind = &trails->rewind;
    uint64_t tick = rewind->moment.tick;
    JournalEntry entry;
    bool ticks_next = !history_edit(rewind->history, rewind->moment.edits, &entry) || entry.tick > tick;
    if (ticks_next && tick >= trails->first_tick && (tick - trails->first_tick) % trails->stride == 0) {
        trails_sample(trails, rewind->scratch->physics);
    }
    return trails->items.failed ? fault_no_memory(fault) : rewind_step(rewind, fault);
}

void trails_draw(const Trails *trails, Drawing *drawing, PhysdBodyId id) {
    const Trail *trail = trail_find(trails, id);
    for (uint32_t i = 0; trail && i < trail->count; i++) {
        Xyz to = i + 1 < trail->count ? trail->points[i + 1] : drawing_figure(drawing)->placement.position;
        double strength = 0.3 + 0.7 * (i + 1) / trail->count;
        Paint paint = {xyz_scale(role_paint(ROLE_TRAIL).color, sqrt(strength)), 1};
        if (xyz_length(xyz_sub(to, trail->points[i])) > PHYSD_MIN_SIZE) {
            float width = (float)(TRAIL_WIDTH * strength);
            drawing_add_stroke(drawing, (Stroke){trail->points[i], to, paint, width, 0, ROLE_TRAIL, 0});
        }
    }
}

void trails_free(Trails *trails) {
    rewind_free(&trails->rewind);
    history_clear(&trails->edits);
    buffer_free(&trails->items);
}
