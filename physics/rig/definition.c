// A model's own copy of its definition, and the hashes of that.
#include "physics/base/error.h"
#include "physics/rig/model.h"
#include "physics/world/hash.h"

#include <stdio.h>
#include <string.h>

#define DEFAULT_MAX_CUBES 8

static const size_t settings_sizes[PHYSD_RIG_KIND_COUNT] = {sizeof(PhysdRagdoll), sizeof(PhysdSpringBone),
                                                            sizeof(PhysdChain), sizeof(PhysdCloth),
                                                            sizeof(PhysdFlesh)};

PhysdRigDef physd_rig_default(void) {
    return (PhysdRigDef){.made_shapes = true, .max_cubes = DEFAULT_MAX_CUBES};
}

bool rig_error_in(PhysdError *error, const char *list, uint32_t index) {
    if (error != NULL) {
        char field[2 * sizeof error->field];
        (void)snprintf(field, sizeof field, "%s[%u]%s%s", list, index, error->field[0] ? "." : "",
                       error->field);
        memcpy(error->field, field, sizeof error->field - 1);
        error->collider = -1;
    }
    return false;
}

bool rig_frame_accept(Frame *frame, PhysdError *error) {
    return error_check_vector(error, "position", point_from(frame->position), PHYSD_MAX_RIG_LENGTH) &&
           (quat_accept(&frame->rotation) ||
            error_set(error, PHYSD_INVALID, "rotation", "must be finite, with a length above 0"));
}

// After a failure, each of the calls below does nothing.
typedef struct Copier {
    RigModel *model;
    PhysdError *error;
    uint64_t hash; // of all that has been copied
    bool failed;
} Copier;

static void note(Copier *copier, const void *bytes, size_t size) {
    copier->hash = hash_bytes(bytes, size, copier->hash);
}

#define NOTE(copier, value) note(copier, &(value), sizeof(value))

// Never NULL, unless it has failed.
static void *copy_items(Copier *copier, const void *items, uint32_t count, size_t size, uint32_t limit,
                        const char *field) {
    if (!copier->failed && count > limit) {
        copier->failed = true;
        error_set(copier->error, PHYSD_LIMIT, field, "must have at most %u items, got %u", limit, count);
    }
    void *copy = copier->failed ? NULL : rig_model_alloc(copier->model, count, size, copier->error);
    copier->failed = copy == NULL;
    NOTE(copier, count);
    return copy != NULL && count > 0 ? memcpy(copy, items, count * size) : copy;
}

static const char *copy_name(Copier *copier, const char *name, const char *field) {
    size_t length = name != NULL ? strlen(name) : 0;
    if (!copier->failed && (length == 0 || length > PHYSD_MAX_NAME_BYTES)) {
        copier->failed = true;
        error_set(copier->error, PHYSD_INVALID, field, "a name must be from 1 to %d bytes long, got %zu",
                  PHYSD_MAX_NAME_BYTES, length);
    }
    note(copier, name, length);
    return copy_items(copier, name, (uint32_t)length + 1, 1, NONE, field);
}

static const char *copy_optional_name(Copier *copier, const char *name, const char *field) {
    return name != NULL ? copy_name(copier, name, field) : NULL;
}

static void copy_names(Copier *copier, PhysdNames *names, uint32_t limit, const char *field) {
    const char **items = (const char **)copy_items(copier, (const void *)names->items, names->count,
                                                   sizeof *items, limit, field);
    for (uint32_t i = 0; !copier->failed && i < names->count; i++) {
        items[i] = copy_name(copier, items[i], field);
    }
    names->items = items;
}

static bool copy_geometry(Copier *copier, PhysdBone *bone, RigBone *built) {
    if (bone->geometry_count == 0) {
        bone->geometry = NULL;
        return true;
    }
    if (!compound_check(bone->geometry, bone->geometry_count, copier->error)) {
        return copier->error != NULL &&
               rig_error_in(copier->error, "geometry", (uint32_t)copier->error->collider);
    }
    built->geometry = compound_build(bone->geometry, bone->geometry_count);
    if (built->geometry == NULL) {
        return error_set(copier->error, PHYSD_NO_MEMORY, "", "out of memory");
    }
    bone->geometry = built->geometry->colliders;
    copier->model->bytes += built->geometry->bytes;
    for (uint32_t i = 0; i < bone->geometry_count; i++) {
        const PhysdShape *shape = &bone->geometry[i].shape;
        copier->model->bytes += shape->kind >= PHYSD_HULL ? geometry_bytes(shape->geometry) : 0;
    }
    NOTE(copier, built->geometry->hash);
    return true;
}

static bool copy_skeleton(Copier *copier, const PhysdRigDef *def) {
    RigModel *model = copier->model;
    PhysdBone *bones =
        copy_items(copier, def->bones, def->bone_count, sizeof *bones, PHYSD_MAX_BONES, "skeleton");
    model->bones =
        bones ? rig_model_alloc(model, def->bone_count, sizeof *model->bones, copier->error) : NULL;
    model->def.bones = bones;
    uint64_t shapes = 0;
    for (uint32_t i = 0; model->bones != NULL && i < def->bone_count; i++) {
        bones[i].name = copy_name(copier, bones[i].name, "name");
        bones[i].parent = copy_optional_name(copier, bones[i].parent, "parent");
        if (copier->failed || !rig_frame_accept(&bones[i].rest, copier->error) ||
            !error_check_range(copier->error, "made_shapes", bones[i].made, 0, PHYSD_MADE_OFF)) {
            return rig_error_in(copier->error, "skeleton", i);
        }
        NOTE(copier, bones[i].rest);
        shapes += bones[i].geometry_count;
    }
    if (shapes > PHYSD_MAX_RIG_SHAPES) {
        return error_set(copier->error, PHYSD_LIMIT, "skeleton",
                         "must have at most %d shapes of geometry, got %llu", PHYSD_MAX_RIG_SHAPES,
                         (unsigned long long)shapes);
    }
    model->skeleton_hash = copier->hash;
    for (uint32_t i = 0; model->bones != NULL && i < def->bone_count; i++) {
        NOTE(copier, bones[i].geometry_count);
        if (!copy_geometry(copier, &bones[i], &model->bones[i])) {
            return rig_error_in(copier->error, "skeleton", i);
        }
    }
    return model->bones != NULL;
}

static void copy_colliders(Copier *copier, const PhysdRigDef *def) {
    PhysdRigCollider *colliders = copy_items(copier, def->colliders, def->collider_count, sizeof *colliders,
                                             PHYSD_MAX_RIG_SHAPES, "colliders");
    for (uint32_t i = 0; !copier->failed && i < def->collider_count; i++) {
        PhysdRigCollider *collider = &colliders[i];
        collider->bone = copy_name(copier, collider->bone, "colliders");
        size_t first = offsetof(PhysdRigCollider, shape);
        note(copier, (char *)collider + first, offsetof(PhysdRigCollider, rotation) + sizeof(Quat) - first);
    }
    copier->model->def.colliders = colliders;
}

// Returns its identity: all that decides what its state means.
static uint64_t copy_part_bones(Copier *copier, PhysdRigPart *part) {
    NOTE(copier, part->kind);
    part->name = copy_name(copier, part->name, "parts.name");
    copy_names(copier, &part->bones, PHYSD_MAX_BONES, "parts.bones");
    PhysdRagdollLink *links =
        copy_items(copier, part->links, part->link_count, sizeof *links, PHYSD_MAX_BONES, "parts.parents");
    for (uint32_t i = 0; !copier->failed && i < part->link_count; i++) {
        links[i].bone = copy_name(copier, links[i].bone, "parts.parents");
        links[i].parent = copy_optional_name(copier, links[i].parent, "parts.parents");
        NOTE(copier, links[i].tip);
    }
    part->links = links;
    return copier->hash;
}

static bool copy_part(Copier *copier, PhysdRigPart *part, RigPart *built, uint64_t skeleton) {
    if (!error_check_range(copier->error, "parts.kind", part->kind, 0, PHYSD_RIG_KIND_COUNT - 1)) {
        return false;
    }
    uint64_t earlier = copier->hash;
    copier->hash = skeleton;
    *built = (RigPart){.def = part, .identity = copy_part_bones(copier, part)};
    NOTE(copier, earlier);
    copy_names(copier, &part->collide_bones, PHYSD_MAX_RIG_PATTERNS, "parts.collide_bones");
    copy_names(copier, &part->ignore_bones, PHYSD_MAX_RIG_PATTERNS, "parts.ignore_bones");
    copy_names(copier, &part->carry, PHYSD_MAX_BONES, "parts.carry");
    copy_names(copier, &part->presses, PHYSD_MAX_RIG_PATTERNS, "parts.presses");
    NOTE(copier, part->collides_with);
    NOTE(copier, part->weight);
    note(copier, &part->spring, settings_sizes[part->kind]);
    return !copier->failed;
}

bool rig_model_copy(RigModel *model, const PhysdRigDef *def, PhysdError *error) {
    Copier copier = {model, error, 0, false};
    model->def = *def;
    if (!copy_skeleton(&copier, def)) {
        return false;
    }
    uint64_t skeleton = copier.hash;
    for (uint32_t i = 0; i < def->bone_count; i++) {
        NOTE(&copier, def->bones[i].made);
    }
    NOTE(&copier, def->made_shapes);
    NOTE(&copier, def->max_cubes);
    copy_colliders(&copier, def);
    PhysdRigPart *parts =
        copy_items(&copier, def->parts, def->part_count, sizeof *parts, PHYSD_MAX_RIG_PARTS, "parts");
    model->def.parts = parts;
    model->parts = parts ? rig_model_alloc(model, def->part_count, sizeof *model->parts, error) : NULL;
    for (uint32_t i = 0; model->parts != NULL && i < def->part_count; i++) {
        if (!copy_part(&copier, &parts[i], &model->parts[i], skeleton)) {
            return error_at_item(error, i);
        }
    }
    model->hash = copier.hash;
    return model->parts != NULL;
}
