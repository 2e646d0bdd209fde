// The shapes on a model's bones, authored or made from geometry, and which of them each part feels.
#include "physics/base/error.h"
#include "physics/geometry/primitive.h"
#include "physics/rig/shapes.h"

#include <string.h>

// A simple shape is a capsule if it is this many times as long as it is wide, and no more than that
// flattened.
#define CAPSULE_RATIO 1.5f

static void add_shape(RigModel *model, BoneShape shape) {
    model->shapes[model->shape_count++] = shape;
    model->reach = float_max(model->reach, vec3_length(shape.frame.position) + shape.shape.outer_radius);
}

static BoneShape box_shape(Frame frame, Vec3 size) {
    return (BoneShape){.shape = primitive_part(&(PhysdShape){.kind = PHYSD_BOX, .size = size}, NULL).shape,
                       .frame = frame};
}

// A sphere, if the ends are the same.
static BoneShape capsule_shape(Vec3 from, Vec3 to, float radius) {
    Vec3 run = vec3_sub(to, from), up = {0.0f, 1.0f, 0.0f};
    PhysdShape capsule = {
        .kind = PHYSD_CAPSULE, .radius = radius, .height = vec3_length(run) + 2.0f * radius};
    return (BoneShape){.shape = primitive_part(&capsule, NULL).shape,
                       .frame = {vec3_between(from, to, 0.5f), quat_swing(up, vec3_normalize_or(run, up))}};
}

static bool check_collider(const PhysdRigCollider *collider, PhysdError *error) {
    bool box = collider->shape == PHYSD_BOX;
    return (collider->shape <= PHYSD_CAPSULE ||
            error_set(error, PHYSD_INVALID, "shape", "must be a sphere, a capsule or a box")) &&
           error_check_range(error, "layer", collider->layer, 0, PHYSD_LAYER_COUNT - 1) &&
           error_check_vector(error, "center", point_from(collider->center), PHYSD_MAX_RIG_LENGTH) &&
           error_check_vector(error, "from", point_from(collider->from), PHYSD_MAX_RIG_LENGTH) &&
           error_check_vector(error, "to", point_from(collider->to), PHYSD_MAX_RIG_LENGTH) &&
           error_check_vector(error, "size", point_from(collider->size), PHYSD_MAX_RIG_LENGTH) &&
           error_check_range(error, box ? "size" : "radius",
                             box ? vec3_smallest(collider->size) : collider->radius, (float)PHYSD_MIN_SIZE,
                             PHYSD_MAX_RIG_LENGTH);
}

static bool add_authored(RigModel *model, const PhysdRigCollider *collider, PhysdError *error) {
    uint32_t bone = rig_bone_need(model, collider->bone, "bone", error);
    Frame frame = {collider->center, collider->shape == PHYSD_BOX ? collider->rotation : QUAT_IDENTITY};
    if (bone == NONE || !check_collider(collider, error) || !rig_frame_accept(&frame, error)) {
        return false;
    }
    BoneShape shape = collider->shape == PHYSD_BOX ? box_shape(frame, collider->size)
                      : collider->shape == PHYSD_CAPSULE
                          ? capsule_shape(collider->from, collider->to, collider->radius)
                          : capsule_shape(collider->center, collider->center, collider->radius);
    shape.bone = bone;
    shape.layer = collider->layer;
    add_shape(model, shape);
    return true;
}

static void add_pieces(RigModel *model, uint32_t bone, ShapeSource source) {
    const Compound *geometry = model->bones[bone].geometry;
    for (const Piece *piece = geometry->pieces; piece < geometry->pieces + geometry->piece_count; piece++) {
        const PhysdShape *given = &geometry->colliders[piece->collider].shape;
        add_shape(model, (BoneShape){piece->shape,
                                     {piece->position, piece->rotation},
                                     bone,
                                     PHYSD_LAYER_BODY,
                                     source,
                                     shape_kind_has_geometry(given->kind) ? given->geometry : NULL});
    }
}

static BoneShape simple_shape(Bounds bounds) {
    Vec3 center = bounds_center(bounds);
    Vec3 half = vec3_max(bounds_half(bounds), vec3_splat((float)PHYSD_MIN_SIZE));
    float longest = vec3_largest(half), shortest = vec3_smallest(half);
    float width = half.x + half.y + half.z - longest - shortest;
    if (longest < CAPSULE_RATIO * width || width > CAPSULE_RATIO * shortest) {
        return box_shape((Frame){center, QUAT_IDENTITY}, vec3_scale(half, 2.0f));
    }
    Vec3 axis = {half.x == longest, half.y == longest, half.z == longest};
    return capsule_shape(vec3_add_scaled(center, axis, width - longest),
                         vec3_add_scaled(center, axis, longest - width), width);
}

static void add_made(RigModel *model, uint32_t bone) {
    const Compound *geometry = model->bones[bone].geometry;
    PhysdMadeShapes made = model->def.bones[bone].made;
    bool few = !geometry->has_surface && geometry->piece_count <= model->def.max_cubes;
    if (made == PHYSD_MADE_EXACT || (made == PHYSD_MADE_AUTO && few)) {
        add_pieces(model, bone, SOURCE_MADE);
    } else if (made != PHYSD_MADE_OFF) {
        BoneShape shape = simple_shape(geometry->bounds);
        shape.bone = bone;
        shape.source = SOURCE_MADE;
        add_shape(model, shape);
    }
}

// A cloth is not where it was modelled, so nothing should meet it there.
static bool is_cloth(const RigModel *model, uint32_t bone) {
    for (const PhysdRigPart *part = model->def.parts; part < model->def.parts + model->def.part_count;
         part++) {
        if (part->kind == PHYSD_RIG_CLOTH && part->bones.count > 0 &&
            strcmp(part->bones.items[0], model->def.bones[bone].name) == 0) {
            return model->bones[bone].geometry->collider_count == 1;
        }
    }
    return false;
}

bool bone_shapes_build(RigModel *model, PhysdError *error) {
    const PhysdRigDef *def = &model->def;
    size_t most = def->collider_count;
    for (uint32_t bone = 0; bone < def->bone_count; bone++) {
        most +=
            model->bones[bone].geometry != NULL ? 2 * (size_t)model->bones[bone].geometry->piece_count : 0;
    }
    if ((model->shapes = rig_model_alloc(model, most, sizeof *model->shapes, error)) == NULL) {
        return false;
    }
    bool authored[PHYSD_MAX_BONES] = {false};
    for (uint32_t i = 0; i < def->collider_count; i++) {
        if (!add_authored(model, &def->colliders[i], error)) {
            return rig_error_in(error, "colliders", i);
        }
        authored[model->shapes[i].bone] = true;
    }
    for (uint32_t bone = 0; bone < def->bone_count; bone++) {
        if (model->bones[bone].geometry != NULL && !is_cloth(model, bone)) {
            if (def->made_shapes && !authored[bone]) {
                add_made(model, bone);
            }
            add_pieces(model, bone, SOURCE_GEOMETRY);
        }
    }
    return true;
}

typedef enum Kinship {
    KIN_STRANGER,
    KIN_NEIGHBOUR, // its made shapes are left out
    KIN_HIDDEN,    // all of its shapes are
} Kinship;

static void hide_subtree(const RigModel *model, uint32_t root, uint8_t *kinship) {
    for (uint32_t place = model->bones[root].first; place < model->bones[root].end; place++) {
        kinship[model->order[place]] = KIN_HIDDEN;
    }
}

// What a part moves, it cannot bump into. A cloth moves no bone.
static void find_kinship(const RigModel *model, const RigPart *part, uint8_t *kinship) {
    const PhysdRigPart *def = part->def;
    bool own[PHYSD_MAX_BONES] = {false};
    for (uint32_t i = 0; i < part->bone_count; i++) {
        uint32_t bone = part->bones[i], parent = model->bones[bone].parent;
        own[bone] = true;
        kinship[parent != NONE ? parent : bone] = KIN_NEIGHBOUR;
    }
    for (uint32_t place = 0; place < model->def.bone_count; place++) {
        uint32_t bone = model->order[place], parent = model->bones[bone].parent;
        const char *name = model->def.bones[bone].name;
        if (own[bone] || (parent != NONE && own[parent])) {
            kinship[bone] = kinship[bone] == KIN_HIDDEN ? KIN_HIDDEN : KIN_NEIGHBOUR;
        }
        if (own[bone] && def->kind != PHYSD_RIG_CLOTH && kinship[bone] != KIN_HIDDEN) {
            hide_subtree(model, bone, kinship);
        }
        if ((def->collide_bones.count > 0 && !rig_names_match(def->collide_bones, name)) ||
            rig_names_match(def->ignore_bones, name)) {
            kinship[bone] = KIN_HIDDEN;
        }
    }
    for (uint32_t i = 0; i < def->carry.count; i++) {
        uint32_t bone = rig_bone_find(model, def->carry.items[i]);
        if (bone != NONE) {
            hide_subtree(model, bone, kinship);
        }
    }
}

static bool overlaps_at_rest(const RigModel *model, const RigPart *part, const BoneShape *shape) {
    Frame frame = frame_compose(model->bones[shape->bone].rest, shape->frame);
    RigShape placed = {.shape = &shape->shape, .pose = {point_from(frame.position), frame.rotation}};
    float reach = shape->shape.outer_radius + part->radius;
    for (uint32_t i = 0; i < part->point_count; i++) {
        Vec3 normal;
        if (vec3_length_squared(vec3_sub(part->points[i], frame.position)) < reach * reach &&
            rig_shape_distance(&placed, PHYSD_ISA_BASELINE, part->points[i], part->radius, &normal) <
                part->radius) {
            return true;
        }
    }
    return false;
}

static bool part_feels(const RigModel *model, const RigPart *part, const BoneShape *shape, Kinship kinship) {
    if (kinship == KIN_HIDDEN || !(part->def->collides_with >> shape->layer & 1)) {
        return false;
    }
    if (shape->source == SOURCE_AUTHORED) {
        return true;
    }
    bool geometry = rig_kinds[part->def->kind]->feels_geometry;
    return geometry == (shape->source == SOURCE_GEOMETRY) && (geometry || kinship == KIN_STRANGER) &&
           !overlaps_at_rest(model, part, shape);
}

bool bone_shapes_choose(RigModel *model, RigPart *part, PhysdError *error) {
    uint8_t kinship[PHYSD_MAX_BONES] = {KIN_STRANGER};
    find_kinship(model, part, kinship);
    uint32_t *felt = rig_model_alloc(model, model->shape_count, sizeof *felt, error);
    for (uint32_t i = 0; felt != NULL && i < model->shape_count; i++) {
        if (part_feels(model, part, &model->shapes[i], kinship[model->shapes[i].bone])) {
            felt[part->felt_count++] = i;
        }
    }
    part->felt = felt;
    return felt != NULL;
}
