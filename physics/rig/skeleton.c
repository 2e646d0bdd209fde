// A model's bones: their names, their tree and their rest frames.
#include "physics/base/error.h"
#include "physics/rig/model.h"

#include <string.h>

// Where the name is among the first `count` sorted bones, or would go.
static uint32_t place_of(const RigModel *model, uint32_t count, const char *name) {
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (strcmp(model->def.bones[model->by_name[middle]].name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool is_at(const RigModel *model, uint32_t count, uint32_t place, const char *name) {
    return place < count && strcmp(model->def.bones[model->by_name[place]].name, name) == 0;
}

uint32_t rig_bone_find(const RigModel *model, const char *name) {
    uint32_t place = place_of(model, model->def.bone_count, name);
    return is_at(model, model->def.bone_count, place, name) ? model->by_name[place] : NONE;
}

uint32_t rig_bone_need(const RigModel *model, const char *name, const char *field, PhysdError *error) {
    uint32_t bone = rig_bone_find(model, name);
    if (bone == NONE) {
        error_set(error, PHYSD_NOT_FOUND, field, "the skeleton has no bone \"%s\"", name);
    }
    return bone;
}

static bool name_matches(const char *pattern, const char *name) {
    bool any_start = pattern[0] == '*';
    pattern += any_start;
    size_t length = strlen(pattern), name_length = strlen(name);
    bool any_end = length > 0 && pattern[length - 1] == '*';
    length -= any_end;
    for (size_t at = 0; at + length <= name_length && (at == 0 || any_start); at++) {
        if ((any_end || at + length == name_length) && memcmp(name + at, pattern, length) == 0) {
            return true;
        }
    }
    return false;
}

bool rig_names_match(PhysdNames patterns, const char *name) {
    for (uint32_t i = 0; i < patterns.count; i++) {
        if (name_matches(patterns.items[i], name)) {
            return true;
        }
    }
    return false;
}

static bool sort_names(RigModel *model, PhysdError *error) {
    for (uint32_t bone = 0; bone < model->def.bone_count; bone++) {
        const char *name = model->def.bones[bone].name;
        uint32_t place = place_of(model, bone, name);
        if (is_at(model, bone, place, name)) {
            error_set(error, PHYSD_DUPLICATE, "name", "another bone is named \"%s\"", name);
            return rig_error_in(error, "skeleton", bone);
        }
        memmove(model->by_name + place + 1, model->by_name + place, (bone - place) * sizeof(uint32_t));
        model->by_name[place] = bone;
    }
    return true;
}

// The children of each bone, as lists in the definition's order. The roots are those of bone `count`.
typedef struct Family {
    uint32_t eldest[PHYSD_MAX_BONES + 1], next[PHYSD_MAX_BONES];
    uint32_t ordered;
} Family;

static void order_from(RigModel *model, Family *family, uint32_t eldest, Frame above) {
    for (uint32_t index = eldest; index != NONE; index = family->next[index]) {
        RigBone *bone = &model->bones[index];
        bone->rest = frame_compose(above, model->def.bones[index].rest);
        bone->first = family->ordered;
        model->order[family->ordered++] = index;
        order_from(model, family, family->eldest[index], bone->rest);
        bone->end = family->ordered;
    }
}

static bool order_bones(RigModel *model, PhysdError *error) {
    uint32_t count = model->def.bone_count;
    Family family = {.ordered = 0};
    memset(family.eldest, 0xff, sizeof family.eldest);
    for (uint32_t bone = count; bone-- > 0;) {
        const char *name = model->def.bones[bone].parent;
        uint32_t parent = name != NULL ? rig_bone_need(model, name, "parent", error) : count;
        if (parent == NONE) {
            return rig_error_in(error, "skeleton", bone);
        }
        model->bones[bone].parent = name != NULL ? parent : NONE;
        family.next[bone] = family.eldest[parent];
        family.eldest[parent] = bone;
    }
    order_from(model, &family, family.eldest[count], FRAME_IDENTITY);
    for (uint32_t bone = 0; bone < count; bone++) {
        if (model->bones[bone].end == 0) {
            error_set(error, PHYSD_INVALID, "parent", "the parents of \"%s\" go round in a loop",
                      model->def.bones[bone].name);
            return rig_error_in(error, "skeleton", bone);
        }
    }
    return true;
}

bool rig_skeleton_build(RigModel *model, PhysdError *error) {
    uint32_t count = model->def.bone_count;
    if (count == 0) {
        return error_set(error, PHYSD_INVALID, "skeleton", "is required, with at least one bone");
    }
    model->by_name = rig_model_alloc(model, count, sizeof *model->by_name, error);
    model->order = rig_model_alloc(model, count, sizeof *model->order, error);
    return model->by_name != NULL && model->order != NULL && sort_names(model, error) &&
           order_bones(model, error);
}
