// The order in which a rig's parts step: each after those that move what it hangs from or bumps into.
#include "physics/rig/model.h"

#include <stdlib.h>
#include <string.h>

typedef struct Ordering {
    const RigModel *model;
    const RigPart *movers[PHYSD_MAX_BONES]; // by bone: the nearest spring or chain at or above it
    bool done[PHYSD_MAX_RIG_PARTS];
} Ordering;

static bool is_placed(const Ordering *ordering, uint32_t bone) {
    const RigPart *mover = bone != NONE ? ordering->movers[bone] : NULL;
    return mover == NULL || ordering->done[mover - ordering->model->parts];
}

// `checked` counts the shapes that it feels and that are known to be placed, so that none is looked at twice.
static bool is_ready(const Ordering *ordering, const RigPart *part, uint32_t *checked) {
    const RigModel *model = ordering->model;
    while (*checked < part->felt_count && is_placed(ordering, model->shapes[part->felt[*checked]].bone)) {
        ++*checked;
    }
    return *checked == part->felt_count && is_placed(ordering, model->bones[part->bones[0]].parent);
}

// They come parents first. Where some feel each other, the first of them goes first.
static void order_swings(const RigModel *model, const RigPart *const *swung, uint32_t *parts,
                         uint32_t count) {
    Ordering ordering = {.model = model};
    for (uint32_t place = 0; place < model->def.bone_count; place++) {
        uint32_t bone = model->order[place], parent = model->bones[bone].parent;
        ordering.movers[bone] = swung[bone] != NULL || parent == NONE ? swung[bone] : ordering.movers[parent];
    }
    uint32_t checked[PHYSD_MAX_RIG_PARTS] = {0};
    for (; count > 0; parts++, count--) {
        uint32_t next = 0;
        while (next < count && !is_ready(&ordering, &model->parts[parts[next]], &checked[parts[next]])) {
            next++;
        }
        next = next < count ? next : 0;
        uint32_t part = parts[next];
        memmove(parts + 1, parts, next * sizeof *parts);
        parts[0] = part;
        ordering.done[part] = true;
    }
}

bool rig_sequence_build(RigModel *model, const RigPart *const *swung, PhysdError *error) {
    uint32_t count = model->def.part_count, *starts = model->stage_starts;
    if ((model->sequence = rig_model_alloc(model, count, sizeof *model->sequence, error)) == NULL) {
        return false;
    }
    uint64_t keys[PHYSD_MAX_RIG_PARTS];
    for (uint32_t i = 0; i < count; i++) {
        const RigPart *part = &model->parts[i];
        keys[i] =
            (uint64_t)rig_part_stage(part) << 48 | (uint64_t)model->bones[part->bones[0]].first << 32 | i;
        for (uint32_t later = rig_part_stage(part) + 1; later <= STAGE_COUNT; later++) {
            starts[later]++;
        }
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (uint32_t i = 0; i < count; i++) {
        model->sequence[i] = (uint32_t)keys[i];
    }
    order_swings(model, swung, model->sequence + starts[STAGE_SWINGS],
                 starts[STAGE_MESHES] - starts[STAGE_SWINGS]);
    return true;
}
