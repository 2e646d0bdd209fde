// Checking flesh's settings, and finding the bones and meshes that it is made of.
#include "physics/base/error.h"
#include "physics/rig/flesh.h"

#include <string.h>

typedef struct SettingRange {
    const char *name;
    size_t offset;
    float low, high;
} SettingRange;

#define RANGE(member, low, high) \
    { #member, offsetof(PhysdFlesh, member), low, high }

static const SettingRange ranges[] = {
    RANGE(frequency, 0.01f, 100),
    RANGE(softness, 0.01f, 100),
    RANGE(firmness, 0.01f, 100),
    RANGE(meat, 0, 2),
    RANGE(soft_radius, 0, PHYSD_MAX_RIG_LENGTH),
    RANGE(limit, 0, PHYSD_MAX_RIG_LENGTH),
    RANGE(reach, 0, 1),
    RANGE(anchor_from, 0, 1),
    RANGE(anchor_full, 0, 1),
    RANGE(anchor_hold, 0, 1),
    RANGE(lump_damping, 0, 10),
    RANGE(lump_inertia, 0, 10),
    RANGE(lump_share, 0, 1),
    RANGE(lump_side, 0.01f, 100),
    RANGE(lump_stiffen, 0, 100),
    RANGE(node_damping, 0, 10),
    RANGE(node_shape, 0, 1),
    RANGE(node_link, 0, 1),
    RANGE(node_gravity, 0, 1),
    RANGE(squeeze_in, 0, 1),
    RANGE(squeeze_out, 0, 1),
    RANGE(squeeze_k, 0, 1),
    RANGE(squeeze_rim, 0, 10),
    RANGE(volume, 0, 1),
    RANGE(bulge, 0, 2),
    RANGE(rigid, 0, 1),
    RANGE(turn, 0, 10),
    RANGE(step_rise, 0, 1),
    RANGE(step_sway, 0, 1),
    RANGE(dressed_stiff, 0.01f, 100),
    RANGE(dressed_limit, 0, 1),
    RANGE(dressed_couple, 0, 1),
};

static bool settings_check(const PhysdFlesh *def, PhysdError *error) {
    for (const SettingRange *range = ranges; range < ranges + sizeof ranges / sizeof *ranges; range++) {
        float value = 0.0f;
        memcpy(&value, (const char *)def + range->offset, sizeof value);
        if (!error_check_range(error, range->name, value, range->low, range->high)) {
            return false;
        }
    }
    return error_check_vector(error, "soft_center", point_from(def->soft_center), PHYSD_MAX_RIG_LENGTH) &&
           error_check_vector(error, "pivot", point_from(def->pivot.point), PHYSD_MAX_RIG_LENGTH) &&
           error_check_range(error, "pivot", def->pivot.kind, 0, PHYSD_PIVOT_POINT) &&
           error_check_range(error, "tip", def->tip, 0, PHYSD_AXIS_MINUS_Z) &&
           error_check_range(error, "up", def->up, 0, PHYSD_AXIS_MINUS_Z) &&
           error_check_range(error, "anchor_depth", def->anchor_depth[0], 0.0, 1.0) &&
           error_check_range(error, "anchor_depth", def->anchor_depth[1], def->anchor_depth[0], 1.0);
}

// The nearest of the part's bones at or above this one, or NONE.
static uint32_t region_of(const RigModel *model, const RigPart *part, uint32_t bone) {
    uint32_t region = NONE;
    for (uint32_t i = 0; i < part->bone_count; i++) {
        uint32_t root = part->bones[i];
        bool nearer = region == NONE || rig_bone_within(model, root, region);
        region = nearer && rig_bone_within(model, bone, root) ? root : region;
    }
    return region;
}

static bool roles_give(const RigModel *model, const RigPart *part, uint8_t *roles, PhysdError *error) {
    for (uint32_t bone = 0; bone < model->def.bone_count; bone++) {
        bool presses = rig_names_match(part->def->presses, model->def.bones[bone].name);
        roles[bone] = region_of(model, part, bone) != NONE ? ROLE_FLESH
                      : presses                            ? ROLE_PRESSES
                                                           : ROLE_RESTED_ON;
    }
    for (uint32_t i = 0; i < part->def->carry.count; i++) {
        uint32_t bone = rig_bone_need(model, part->def->carry.items[i], "carry", error);
        if (bone == NONE) {
            return false;
        }
        uint32_t region = region_of(model, part, bone);
        if (region == bone) {
            return error_set(error, PHYSD_INVALID, "carry", "\"%s\" is the flesh itself",
                             part->def->carry.items[i]);
        }
        if (region == NONE || model->bones[region].geometry != NULL) {
            roles[bone] = ROLE_CARRIED;
        }
    }
    return true;
}

// Each region's bones in turn, and then those that are carried.
static bool meshes_gather(RigModel *model, const RigPart *part, Flesh *flesh, PhysdError *error) {
    uint32_t bones[PHYSD_MAX_BONES];
    MeshChoice choice = {.bones = bones, .mesh = PHYSD_EVERY_MESH, .solids = true};
    for (uint32_t region = 0; region <= part->bone_count; region++) {
        for (uint32_t i = 0; i < model->def.bone_count; i++) {
            uint32_t bone = model->order[i];
            bool carried = flesh->roles[bone] == ROLE_CARRIED;
            if (region == part->bone_count
                    ? carried
                    : !carried && region_of(model, part, bone) == part->bones[region]) {
                bones[choice.bone_count++] = bone;
            }
        }
    }
    return rig_mesh_gather(model, &choice, &flesh->mesh, error);
}

static bool regions_fit(RigModel *model, RigPart *part, Flesh *flesh, PhysdError *error) {
    const PhysdRigMesh *whole = &flesh->mesh.whole;
    for (uint32_t region = 0; region < part->bone_count; region++) {
        uint32_t first = flesh->first_rider, end = first, root = part->bones[region];
        while (end < whole->patch_count && flesh->roles[whole->patches[end].bone] == ROLE_FLESH &&
               region_of(model, part, whole->patches[end].bone) == root) {
            end++;
        }
        if (end == first) {
            return error_set(error, PHYSD_INVALID, "bones",
                             "flesh is made from the geometry on and under a bone, and \"%s\" has none",
                             model->def.bones[root].name);
        }
        if (!flesh_fit(model, part, flesh, root, first, end, error)) {
            return false;
        }
        flesh->first_rider = end;
    }
    return true;
}

// To a point at rest in the body's frame. NONE if there is no lobe but `except`.
static uint32_t lobe_nearest(const RigModel *model, const Flesh *flesh, Vec3 point, uint32_t except) {
    uint32_t nearest = NONE;
    float least = INFINITY;
    for (uint32_t i = 0; i < flesh->lobe_count; i++) {
        const Lobe *lobe = &flesh->lobes[i];
        float gap = vec3_length(vec3_sub(frame_apply(model->bones[lobe->bone].rest, lobe->center), point)) -
                    lobe->size;
        if (i != except && gap < least) {
            nearest = i;
            least = gap;
        }
    }
    return nearest;
}

// All that one bone carries is one piece.
static void riders_seat(const RigModel *model, const RigPart *part, Flesh *flesh) {
    const PhysdRigMesh *whole = &flesh->mesh.whole;
    for (uint32_t i = flesh->first_rider; i < whole->patch_count; i++) {
        const RigBone *bone = &model->bones[whole->patches[i].bone];
        Vec3 middle = bounds_center(bone->geometry->bounds), point = frame_apply(bone->rest, middle);
        uint32_t lobe = lobe_nearest(model, flesh, point, NONE);
        point = frame_unapply(model->bones[flesh->lobes[lobe].bone].rest, point);
        flesh->riders[i - flesh->first_rider] =
            (Rider){flesh_bind(flesh, &part->def->flesh, lobe, point, 0), middle};
    }
}

// The shells alone, to be drawn.
static bool cages_list(RigModel *model, Flesh *flesh, PhysdError *error) {
    uint32_t count = flesh->lobe_count;
    PhysdRigPatch *patches = rig_model_alloc(model, count, sizeof *patches, error);
    Point *vertices = rig_model_alloc(model, count, SHELL_NODES * sizeof *vertices, error);
    uint32_t *indices = rig_model_alloc(model, count, sizeof *indices * 3 * SHELL_FACES, error);
    if (patches == NULL || vertices == NULL || indices == NULL) {
        return false;
    }
    flesh->cages = (RigMesh){{patches, indices, count, count * SHELL_NODES, count * SHELL_FACES}, vertices};
    for (uint32_t i = 0; i < count; i++) {
        const Lobe *lobe = &flesh->lobes[i];
        patches[i] =
            (PhysdRigPatch){lobe->bone, i, i * SHELL_NODES, SHELL_NODES, i * SHELL_FACES, SHELL_FACES};
        for (uint32_t node = 0; node < SHELL_NODES; node++) {
            *vertices++ = pose_apply(frame_pose(model->bones[lobe->bone].rest),
                                     point_from(vec3_add(lobe->center, lobe->nodes[node].rest)));
        }
        for (uint32_t corner = 0; corner < 3 * SHELL_FACES; corner++) {
            *indices++ = i * SHELL_NODES + flesh->sphere.faces[corner / 3][corner % 3];
        }
    }
    return true;
}

bool flesh_build(RigModel *model, RigPart *part, PhysdError *error) {
    if (part->bone_count > 2) {
        return error_set(error, PHYSD_INVALID, "bones", "flesh is on one bone or a pair, got %u",
                         part->bone_count);
    }
    Flesh *flesh =
        settings_check(&part->def->flesh, error) ? rig_model_alloc(model, 1, sizeof *flesh, error) : NULL;
    uint8_t *roles = flesh == NULL ? NULL : rig_model_alloc(model, model->def.bone_count, 1, error);
    if (roles == NULL || !roles_give(model, part, flesh->roles = roles, error) ||
        !meshes_gather(model, part, flesh, error)) {
        return false;
    }
    sphere_build(&flesh->sphere);
    flesh->lobes = rig_model_alloc(model, part->bone_count, sizeof(Lobe) * PHYSD_MAX_FLESH_LOBES / 2, error);
    flesh->bindings = rig_model_alloc(model, flesh->mesh.whole.vertex_count, sizeof(Binding), error);
    flesh->riders = rig_model_alloc(model, flesh->mesh.whole.patch_count, sizeof(Rider), error);
    if (flesh->lobes == NULL || flesh->bindings == NULL || flesh->riders == NULL ||
        !regions_fit(model, part, flesh, error) || !cages_list(model, flesh, error)) {
        return false;
    }
    riders_seat(model, part, flesh);
    for (uint32_t i = 0; i < flesh->lobe_count; i++) {
        Lobe *lobe = &flesh->lobes[i];
        lobe->partner =
            lobe_nearest(model, flesh, frame_apply(model->bones[lobe->bone].rest, lobe->center), i);
        part->reach = float_max(part->reach, vec3_length(lobe->center) + FLESH_REACH * lobe->outer);
    }
    part->data = flesh;
    part->state_size = sizeof(FleshState) + flesh->lobe_count * sizeof(LobeState);
    part->work = flesh->lobe_count * CAGE_NODES;
    return true;
}
