// The fields of a rig's bones, of their geometry, and of the colliders on them.
#include "protocol/base/names.h"
#include "protocol/rig/document.h"
#include "protocol/scene/shape.h"

#define WITHIN_RIG .min = -PHYSD_MAX_RIG_LENGTH, .max = PHYSD_MAX_RIG_LENGTH
#define NO_ROTATION ((PhysdQuat){0, 0, 0, 1})

typedef struct GeometrySpec {
    Given given;
    PhysdCollider collider;
    ShapeSpec shape;
} GeometrySpec;

static const Field geometry_fields[] = {
    {"position", &type_vec3, "Local to the bone", "m", AT(GeometrySpec, collider.position), WITHIN_RIG},
    {"rotation", &type_quat, "Local to the bone", AT(GeometrySpec, collider.rotation)},
    {"shape", &shape_type, AT(GeometrySpec, shape), .flags = FIELD_INLINE},
    {0},
};

static void geometry_defaults(void *record) {
    ((GeometrySpec *)record)->collider = physd_collider_default();
}

static const Type geometry_spec_type = {RECORD(GeometrySpec, geometry_fields), .defaults = geometry_defaults};

// A mesh on a bone is its triangles, unless it says otherwise.
static bool read_geometry(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    const char *shape = cJSON_GetStringValue(cJSON_GetObjectItem(json, "shape"));
    bool mesh =
        shape ? name_equals(shape, "mesh") : cJSON_IsObject(json) && cJSON_HasObjectItem(json, "path");
    if (mesh && !cJSON_HasObjectItem(json, "fit") && !cJSON_AddStringToObject(json, "fit", "exact")) {
        return fault_no_memory(reader->fault);
    }
    GeometrySpec spec;
    if (!schema_read(reader, &geometry_spec_type, json, &spec)) {
        return false;
    }
    *(PhysdCollider *)value = spec.collider;
    return shape_apply(&spec.shape, false, &((PhysdCollider *)value)->shape, reader->fault);
}

static const Type geometry_type = {OBJECT_SCHEMA, .size = sizeof(PhysdCollider), .read = read_geometry};

typedef struct BoneSpec {
    Given given;
    PhysdBone bone;
    List geometry;
} BoneSpec;

// A root's may be given as null.
static bool read_parent(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    return cJSON_IsNull(json) || schema_read(reader, &type_name, json, value);
}

static const Type parent_type = {.label = "string",
                                 .schema = "\"type\":[\"string\",\"null\"]",
                                 .size = sizeof(char *),
                                 .read = read_parent};

static const Field bone_fields[] = {
    {"name", &type_name, "Unique in its skeleton", AT(BoneSpec, bone.name), .flags = FIELD_REQUIRED},
    {"parent", &parent_type, "Left out, it hangs from the body", AT(BoneSpec, bone.parent)},
    {"position", &type_vec3, "Of its pivot, local to the parent", "m", AT(BoneSpec, bone.rest.position),
     WITHIN_RIG},
    {"rotation", &type_quat, "Local to the parent", AT(BoneSpec, bone.rest.rotation)},
    {"geometry", LIST_OF(&geometry_type),
     "What is modelled on it: each has the fields of describe \"shape\", with position and rotation. A "
     "mesh's fit is "
     "exact by default",
     AT(BoneSpec, geometry), .max = PHYSD_MAX_RIG_SHAPES},
    {0},
};

static void bone_defaults(void *record) {
    ((BoneSpec *)record)->bone.rest.rotation = NO_ROTATION;
}

const Type bone_type = {
    RECORD(BoneSpec, bone_fields),
    .defaults = bone_defaults,
    .topic = "bone",
    .about = "One bone of a rig's `skeleton`, at rest. Bones may come in any order. Geometry gives shapes "
             "for parts to "
             "bump into, and the meshes of cloth and flesh.",
    .example =
        "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[{\"type\":\"kinematic\",\"rig\":{\"skeleton\":["
        "{\"name\":\"head\",\"geometry\":[{\"shape\":\"box\",\"size\":[0.5,0.5,0.5],\"position\":[0,0.25,0]}]"
        "}]}}]}}",
};

static bool read_bone(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    BoneSpec spec;
    if (!schema_read(reader, &bone_type, json, &spec)) {
        return false;
    }
    spec.bone.geometry = spec.geometry.items;
    spec.bone.geometry_count = spec.geometry.count;
    *(PhysdBone *)value = spec.bone;
    return true;
}

const Type skeleton_type = {LIST((&(const Type){.label = "object",
                                                .size = sizeof(PhysdBone),
                                                .read = read_bone,
                                                .fields = bone_fields,
                                                .topic = "bone"}))};

void skeleton_write(JsonWriter *json, const PhysdRigDef *def) {
    json_begin_array(json, "skeleton");
    for (const PhysdBone *bone = def->bones; bone < def->bones + def->bone_count; bone++) {
        json_begin_object(json, NULL);
        record_write(json, bone_fields, &(BoneSpec){.bone = *bone},
                     &(BoneSpec){.bone.rest.rotation = NO_ROTATION});
        if (bone->parent) {
            json_string(json, "parent", bone->parent);
        }
        if (bone->geometry_count > 0) {
            json_begin_array(json, "geometry");
            for (uint32_t i = 0; i < bone->geometry_count; i++) {
                json_begin_object(json, NULL);
                shape_write(json, &bone->geometry[i].shape, true);
                record_write(json, geometry_fields, &(GeometrySpec){.collider = bone->geometry[i]},
                             &(GeometrySpec){.collider = physd_collider_default()});
                json_end_object(json);
            }
            json_end_array(json);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

typedef struct RigColliderSpec {
    Given given;
    PhysdRigCollider collider;
} RigColliderSpec;

#define COLLIDER(member) AT(RigColliderSpec, collider.member)

static const char *const shape_names[] = {"box", "sphere", "capsule", NULL};

enum { FIRST_MEASURE = 3 };

static const Field collider_fields[] = {
    {"bone", &type_name, "That it moves with", COLLIDER(bone), .flags = FIELD_REQUIRED},
    {"shape", &(const Type){CHOICE(shape_names)}, "The kind of shape", COLLIDER(shape),
     .flags = FIELD_REQUIRED},
    {"layer", &rig_layer_type, "To other rigs, body is the layer other", COLLIDER(layer)},
    [FIRST_MEASURE] = {"center", &type_vec3, "Sphere, box", "m", COLLIDER(center), WITHIN_RIG},
    {"from", &type_vec3, "Capsule: the centre of one cap", "m", COLLIDER(from), WITHIN_RIG},
    {"to", &type_vec3, "And of the other", "m", COLLIDER(to), WITHIN_RIG},
    {"radius", &type_float, "Sphere, capsule", "m", COLLIDER(radius), .flags = FIELD_OPTIONAL,
     .min = PHYSD_MIN_SIZE, .max = PHYSD_MAX_RIG_LENGTH},
    {"size", &type_vec3, "Box: full extents", "m", COLLIDER(size), .flags = FIELD_OPTIONAL,
     .min = PHYSD_MIN_SIZE, .max = PHYSD_MAX_RIG_LENGTH},
    {"rotation", &type_quat, "Box", COLLIDER(rotation)},
    {0},
};

static void collider_defaults(void *record) {
    ((RigColliderSpec *)record)->collider.rotation = NO_ROTATION;
}

static bool finish_collider(Reader *reader, void *record) {
    // By shape, a letter for each measure: it is required, optional or refused.
    static const char *const takes[] = {"o---ro", "o--r--", "-oor--"};
    PhysdShapeKind shape = ((const RigColliderSpec *)record)->collider.shape;
    for (int i = 0; takes[shape][i]; i++) {
        const Field *field = &collider_fields[FIRST_MEASURE + i];
        bool given = is_given(record, (char *)record + field->offset);
        if (takes[shape][i] == (given ? '-' : 'r')) {
            return fault_set(reader->fault, FAULT_INVALID, field->name,
                             given ? "a %s has none" : "is required for a %s", shape_names[shape]);
        }
    }
    return true;
}

const Type rig_collider_type = {
    RECORD(RigColliderSpec, collider_fields),
    .defaults = collider_defaults,
    .finish = finish_collider,
    .topic = "rig_collider",
    .about = "One of a rig's `colliders`: a shape for parts to bump into, local to its bone. It takes the "
             "place of the "
             "shapes made from that bone's geometry. Bodies and rays pass through it.",
    .example = RIG_EXAMPLE(
        "\"colliders\":[{\"bone\":\"hip\",\"shape\":\"capsule\",\"to\":[0,0.5,0],\"radius\":0.15}]"),
};

static bool read_collider(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    RigColliderSpec spec;
    if (!schema_read(reader, &rig_collider_type, json, &spec)) {
        return false;
    }
    *(PhysdRigCollider *)value = spec.collider;
    return true;
}

const Type rig_colliders_type = {LIST((&(const Type){.label = "object",
                                                     .size = sizeof(PhysdRigCollider),
                                                     .read = read_collider,
                                                     .fields = collider_fields,
                                                     .topic = "rig_collider"}))};

void rig_colliders_write(JsonWriter *json, const PhysdRigDef *def) {
    RigColliderSpec usual = {.collider = {.shape = PHYSD_HULL, .rotation = NO_ROTATION}};
    json_begin_array(json, "colliders");
    for (uint32_t i = 0; i < def->collider_count; i++) {
        json_begin_object(json, NULL);
        record_write(json, collider_fields, &(RigColliderSpec){.collider = def->colliders[i]}, &usual);
        json_end_object(json);
    }
    json_end_array(json);
}

static const char *const made_names[] = {"auto", "exact", "simple", "off", NULL};
const Type made_shapes_type = {CHOICE(made_names)};

static const Field auto_fields[] = {
    {"enabled", &type_bool, "False makes none", AT(AutoColliders, enabled)},
    {"max_cubes", &type_u32, "The most solids that auto keeps as they are", AT(AutoColliders, max_cubes)},
    {"bones", &type_object, "By bone: auto, exact, simple or off", AT(AutoColliders, bones)},
    {0},
};

static void auto_defaults(void *record) {
    AutoColliders *settings = record;
    settings->enabled = physd_rig_default().made_shapes;
    settings->max_cubes = physd_rig_default().max_cubes;
}

const Type auto_colliders_type = {RECORD(AutoColliders, auto_fields), .defaults = auto_defaults};

void auto_colliders_write(JsonWriter *json, const PhysdRigDef *def) {
    json_begin_object(json, "auto_colliders");
    record_write(json, auto_fields,
                 &(AutoColliders){.enabled = def->made_shapes, .max_cubes = def->max_cubes}, NULL);
    json_begin_object(json, "bones");
    for (const PhysdBone *bone = def->bones; bone < def->bones + def->bone_count; bone++) {
        if (bone->made != PHYSD_MADE_AUTO) {
            json_string(json, bone->name, made_names[bone->made]);
        }
    }
    json_end_object(json);
    json_end_object(json);
}
