// Building a model: its memory, and its parts.
#include "physics/base/error.h"
#include "physics/rig/kind.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_BYTES 4096
#define WARNING_BYTES 400

const RigKind *const rig_kinds[PHYSD_RIG_KIND_COUNT] = {
    [PHYSD_RIG_RAGDOLL] = &ragdoll_kind, [PHYSD_RIG_SPRING] = &spring_bone_kind,
    [PHYSD_RIG_CHAIN] = &chain_kind,     [PHYSD_RIG_CLOTH] = &cloth_kind,
    [PHYSD_RIG_FLESH] = &flesh_kind,
};

struct RigBlock {
    RigBlock *next;
    size_t used, size;
    _Alignas(16) char bytes[];
};

void *rig_model_alloc(RigModel *model, size_t count, size_t size, PhysdError *error) {
    size_t bytes = (count * size + 15) & ~(size_t)15;
    RigBlock *block = model->blocks;
    if (block == NULL || block->size - block->used < bytes) {
        size_t room = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        if ((block = calloc(1, sizeof *block + room)) == NULL) {
            error_set(error, PHYSD_NO_MEMORY, "", "out of memory");
            return NULL;
        }
        block->next = model->blocks;
        block->size = room;
        model->blocks = block;
        model->bytes += sizeof *block + room;
    }
    block->used += bytes;
    return block->bytes + block->used - bytes;
}

void rig_model_release(RigModel *model) {
    if (model == NULL || atomic_fetch_sub(&model->references, 1) > 1) {
        return;
    }
    for (uint32_t i = 0; model->bones != NULL && i < model->def.bone_count; i++) {
        if (model->bones[i].geometry != NULL) {
            compound_release(model->bones[i].geometry);
        }
    }
    while (model->blocks != NULL) {
        RigBlock *block = model->blocks;
        model->blocks = block->next;
        free(block);
    }
    free(model);
}

bool rig_part_warn(RigModel *model, RigPart *part, PhysdError *error, const char *format, ...) {
    char *text = rig_model_alloc(model, WARNING_BYTES, 1, error);
    if (text != NULL) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(text, WARNING_BYTES, format, arguments);
        va_end(arguments);
    }
    part->warning = text;
    return text != NULL;
}

PhysdRigPart physd_rig_part_default(PhysdRigPartKind kind, uint32_t preset) {
    PhysdRigPart part;
    memset(&part, 0, sizeof part);
    part.kind = kind;
    part.preset = preset;
    part.weight = 1.0f;
    rig_kinds[kind]->preset(&part, preset);
    return part;
}

static bool find_bones(RigModel *model, RigPart *part, PhysdError *error) {
    PhysdNames names = part->def->bones;
    uint32_t *bones = rig_model_alloc(model, names.count, sizeof *bones, error);
    bool listed[PHYSD_MAX_BONES] = {false};
    for (uint32_t i = 0; bones != NULL && i < names.count; i++) {
        if ((bones[i] = rig_bone_need(model, names.items[i], "bones", error)) == NONE) {
            return false;
        }
        if (listed[bones[i]]) {
            return error_set(error, PHYSD_DUPLICATE, "bones", "lists \"%s\" twice", names.items[i]);
        }
        listed[bones[i]] = true;
    }
    part->bones = bones;
    part->bone_count = names.count;
    return bones != NULL &&
           (names.count > 0 || error_set(error, PHYSD_INVALID, "bones", "must name at least one bone"));
}

// `swung` has, by bone, the spring or chain that moves it.
static bool check_rivals(const RigModel *model, const RigPart *part, const RigPart **swung,
                         PhysdError *error) {
    for (const RigPart *other = model->parts; other < part; other++) {
        if (other->def->kind == part->def->kind &&
            (part->def->kind == PHYSD_RIG_RAGDOLL || strcmp(other->def->name, part->def->name) == 0)) {
            return error_set(error, PHYSD_DUPLICATE, "", "the rig has such a part already");
        }
    }
    for (uint32_t i = 0; rig_part_stage(part) == STAGE_SWINGS && i < part->bone_count; i++) {
        const RigPart *other = swung[part->bones[i]];
        if (other != NULL) {
            return error_set(error, PHYSD_INVALID, "bones", "\"%s\" is moved by the %s \"%.64s\" already",
                             part->def->bones.items[i],
                             other->def->kind == PHYSD_RIG_CHAIN ? "chain" : "spring bone", other->def->name);
        }
        swung[part->bones[i]] = part;
    }
    return true;
}

static bool build_part(RigModel *model, RigPart *part, const RigPart **swung, PhysdError *error) {
    if (!error_check_range(error, "weight", part->def->weight, 0.0, 1.0) ||
        !error_check_range(error, "collides_with", part->def->collides_with, 0, PHYSD_ALL_LAYERS) ||
        !find_bones(model, part, error) || !check_rivals(model, part, swung, error) ||
        !rig_kinds[part->def->kind]->build(model, part, error) || !bone_shapes_choose(model, part, error)) {
        return false;
    }
    part->state_offset = model->state_size;
    model->state_size += (part->state_size + 15) & ~(size_t)15;
    model->layers |= part->def->collides_with;
    model->reach = float_max(model->reach, part->reach);
    return true;
}

static bool refuse_part(PhysdError *error, uint32_t index) {
    if (error != NULL) {
        char field[2 * sizeof error->field];
        (void)snprintf(field, sizeof field, "parts.%s", error->field);
        memcpy(error->field, field, sizeof error->field - 1);
    }
    return error_at_item(error, index);
}

static bool build_parts(RigModel *model, PhysdError *error) {
    uint32_t count = model->def.part_count;
    const RigPart *swung[PHYSD_MAX_BONES] = {NULL};
    model->ragdoll = NONE;
    for (uint32_t i = 0; i < count; i++) {
        if (!build_part(model, &model->parts[i], swung, error)) {
            return refuse_part(error, i);
        }
        model->ragdoll = model->parts[i].def->kind == PHYSD_RIG_RAGDOLL ? i : model->ragdoll;
        model->work += model->ragdoll == i ? 0 : model->parts[i].work;
    }
    return rig_sequence_build(model, swung, error);
}

static bool same_presets(const RigModel *a, const RigModel *b) {
    bool same = a->def.part_count == b->def.part_count;
    for (uint32_t i = 0; same && i < a->def.part_count; i++) {
        same = a->def.parts[i].preset == b->def.parts[i].preset;
    }
    return same;
}

RigModel *rig_model_build(const PhysdRigDef *def, RigModel *const *known, uint32_t known_count,
                          PhysdError *error) {
    RigModel *model = calloc(1, sizeof *model);
    if (model == NULL) {
        error_set(error, PHYSD_NO_MEMORY, "", "out of memory");
        return NULL;
    }
    atomic_init(&model->references, 1);
    bool copied = rig_model_copy(model, def, error);
    for (uint32_t i = 0; copied && i < known_count; i++) {
        if (known[i]->hash == model->hash && same_presets(known[i], model)) {
            rig_model_release(model);
            atomic_fetch_add(&known[i]->references, 1);
            return known[i];
        }
    }
    if (copied && rig_skeleton_build(model, error) && bone_shapes_build(model, error) &&
        build_parts(model, error)) {
        return model;
    }
    rig_model_release(model);
    return NULL;
}
