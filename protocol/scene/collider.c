// The fields of a collider.
#include "protocol/scene/collider.h"

#include "protocol/scene/shape_report.h"

#include <math.h>

#define MEMBER(member) AT(ColliderSpec, collider.member)
#define OVERRIDE(member) MEMBER(member), .flags = FIELD_OPTIONAL

static const Field collider_fields[] = {
    {"name", &type_name, "Unique within its body", MEMBER(name)},
    {"position", &type_vec3, "Local to the body", "m", MEMBER(position), .min = -PHYSD_MAX_SIZE,
     .max = PHYSD_MAX_SIZE},
    {"rotation", &type_quat, "Local to the body", MEMBER(rotation)},
    {"material", &material_type, "Supplies density, friction and restitution", AT(ColliderSpec, material)},
    {"density", &type_float, "Wins over the material's; 1 with no material", "kg/m^3", MEMBER(density),
     .flags = FIELD_OPTIONAL | FIELD_ABOVE_MIN, .max = PHYSD_MAX_MASS},
    {"friction", &type_float, "Sets both frictions; 0.5 with no material", AT(ColliderSpec, friction),
     .flags = FIELD_OPTIONAL | FIELD_INPUT_ONLY, .max = MATERIAL_MAX_FRICTION},
    {"friction_static", &type_float, "Grip at rest", OVERRIDE(friction_static), .max = MATERIAL_MAX_FRICTION},
    {"friction_kinetic", &type_float, "Grip while sliding", OVERRIDE(friction_kinetic),
     .max = MATERIAL_MAX_FRICTION},
    {"restitution", &type_float, "Bounce; 0 with no material", OVERRIDE(restitution), .max = 1},
    {"trigger", &type_bool, "Reports what overlaps it, blocks nothing and weighs nothing", MEMBER(trigger)},
    {"can_collide", &type_bool, "False: keeps its mass, but bodies and rays pass through",
     MEMBER(can_collide)},
    {"can_touch", &type_bool, "False: raises no touch or trigger event", MEMBER(can_touch)},
    {"group", &type_bits, "32 bits: the groups that it is in", MEMBER(group)},
    {"mask", &type_bits, "32 bits: the groups that it meets. Both colliders must agree", MEMBER(mask)},
    {"shape", &shape_type, AT(ColliderSpec, shape), .flags = FIELD_INLINE},
    {0},
};

static void set_defaults(void *record) {
    ColliderSpec *spec = record;
    spec->collider = physd_collider_default();
    spec->friction = PHYSD_UNSET;
}

const Type collider_type = {
    RECORD(ColliderSpec, collider_fields),
    .defaults = set_defaults,
    .topic = "collider",
    .about = "One shape of a body. A body with one collider gives these fields among its own, where `name`, "
             "`position` and `rotation` are the body's; a body with several lists them under `colliders`.",
    .example = "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[{\"name\":\"hammer\",\"position\":[0,3,6],"
               "\"colliders\":["
               "{\"shape\":\"cylinder\",\"radius\":0.03,\"height\":0.6,\"material\":\"wood\"},"
               "{\"name\":\"head\",\"shape\":\"box\",\"size\":[0.2,0.08,0.08],\"position\":[0,0.3,0],"
               "\"material\":\"steel\"}]}]}}",
};

bool collider_apply(const ColliderSpec *spec, bool existing, PhysdCollider *collider, Fault *fault) {
    if (existing) {
        ColliderSpec merged = {.collider = *collider};
        record_merge(collider_fields, &merged, spec);
        *collider = merged.collider;
    } else {
        *collider = spec->collider;
    }
    if (is_given(spec, &spec->friction) && !is_given(spec, &spec->collider.friction_static)) {
        collider->friction_static = spec->friction;
    }
    if (is_given(spec, &spec->friction) && !is_given(spec, &spec->collider.friction_kinetic)) {
        collider->friction_kinetic = spec->friction;
    }
    if (is_given(spec, &spec->material)) {
        material_apply(&spec->material, &collider->material);
    }
    return shape_apply(&spec->shape, existing, &collider->shape, fault);
}

// Each spec is many times the size of its collider, so only one exists at a time.
static bool read_colliders(Reader *reader, const Field *field, cJSON *json, void *value) {
    List *list = value;
    if (!schema_check_length(reader, field, json, &list->count) ||
        !(list->items = schema_alloc(reader, list->count, sizeof(PhysdCollider)))) {
        return false;
    }
    Reader whole = *reader;
    whole.patch = false;
    size_t index = 0;
    for (cJSON *item = json->child; item; item = item->next, index++) {
        ColliderSpec spec;
        if (!schema_read(&whole, &collider_type, item, &spec) ||
            !collider_apply(&spec, false, (PhysdCollider *)list->items + index, reader->fault)) {
            return fault_in_index(reader->fault, index);
        }
    }
    return true;
}

const Type collider_list_type = {
    .label = "array", .size = sizeof(List), .read = read_colliders, .element = &collider_type};

bool collider_is_plain(const PhysdCollider *collider) {
    PhysdVec3 p = collider->position;
    PhysdQuat q = collider->rotation;
    float pose[] = {p.x, p.y, p.z, q.x, q.y, q.z, q.w - 1};
    bool plain = !collider->name;
    for (size_t i = 0; i < sizeof pose / sizeof *pose; i++) {
        plain &= pose[i] == 0 && !signbit(pose[i]);
    }
    return plain;
}

void collider_write(JsonWriter *json, const PhysdCollider *collider) {
    shape_write(json, &collider->shape, true);
    collider_write_traits(json, collider);
}

void collider_write_traits(JsonWriter *json, const PhysdCollider *collider) {
    material_write(json, "material", &collider->material);
    record_write(json, collider_fields, &(ColliderSpec){.collider = *collider},
                 &(ColliderSpec){.collider = physd_collider_default()});
}

static const Field state_fields[] = {
    {"shape", &type_string, .about = "With the fields of that shape"},
    {"geometry", &geometry_report_type, "What was built from a hull, mesh or heightfield",
     .flags = FIELD_OPTIONAL},
    {"name", &type_name, "If it has one", .flags = FIELD_NULLABLE},
    {"position", &type_vec3, .about = "Local to the body"},
    {"rotation", &type_quat, .about = "Local to the body"},
    {"material", &type_string, "Its preset", .flags = FIELD_NULLABLE},
    {"mass", &type_double, "Volume times density", .unit = "kg"},
    {"density", &type_float, .about = "As used, like friction_static, friction_kinetic and restitution"},
    {"trigger", &type_bool, .about = "As given, like can_collide, can_touch, group and mask"},
    {0},
};
const Type collider_state_type = {.label = "object", .fields = state_fields};

void collider_write_state(JsonWriter *json, const PhysdCollider *collider) {
    PhysdMaterial material = physd_collider_material(collider);
    ColliderSpec used = {.collider = *collider};
    used.collider.density = material.density;
    used.collider.friction_static = material.friction_static;
    used.collider.friction_kinetic = material.friction_kinetic;
    used.collider.restitution = material.restitution;
    json_begin_object(json, NULL);
    shape_write(json, &collider->shape, false);
    json_string(json, "material", material_name(&material));
    json_float(json, "mass", (float)physd_collider_mass(collider));
    record_write(json, collider_fields, &used, NULL);
    json_end_object(json);
}
