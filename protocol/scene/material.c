// The fields of a material.
#include "protocol/scene/material.h"

#include "protocol/base/names.h"

#include <math.h>
#include <string.h>

bool material_need(const char *name, uint32_t *index, Fault *fault) {
    *index = physd_material_find(name);
    if (*index != 0) {
        return true;
    }
    Suggestion suggestion = {.wanted = name};
    for (uint32_t i = 1; i < physd_material_count(); i++) {
        suggestion_offer(&suggestion, physd_material_entry(i).name);
    }
    fault_set(fault, FAULT_NOT_FOUND, NULL, "no material is named \"%.64s\"", name);
    return suggestion_append(&suggestion, fault);
}

const char *material_name(const PhysdMaterial *material) {
    return material->base ? physd_material_entry(material->base).name : NULL;
}

static bool read_base(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    const char *name;
    return schema_read(reader, &type_string, json, (void *)&name) &&
           material_need(name, value, reader->fault);
}

static const Type base_type = {
    .label = "string", .schema = "\"type\":\"string\"", .size = sizeof(uint32_t), .read = read_base};

#define CONSTANT(member) AT(MaterialSpec, material.member), .flags = FIELD_OPTIONAL

static const Field material_fields[] = {
    {"base", &base_type, "The preset to start from; query_material lists them", CONSTANT(base)},
    {"density", &type_float, "Mass per volume", "kg/m^3", CONSTANT(density)},
    {"friction", &type_float, "Sets both frictions", AT(MaterialSpec, friction),
     .flags = FIELD_OPTIONAL | FIELD_INPUT_ONLY, .max = MATERIAL_MAX_FRICTION},
    {"friction_static", &type_float, "Grip at rest", CONSTANT(friction_static), .max = MATERIAL_MAX_FRICTION},
    {"friction_kinetic", &type_float, "Grip while sliding", CONSTANT(friction_kinetic),
     .max = MATERIAL_MAX_FRICTION},
    {"restitution", &type_float, "Bounce", CONSTANT(restitution), .max = 1},
    {"young_modulus", &type_float, "Stiffness", "Pa", CONSTANT(young_modulus)},
    {"poisson_ratio", &type_float, "Sideways strain per strain", CONSTANT(poisson_ratio)},
    {"yield_strength", &type_float, "Stress at which it stays bent", "Pa", CONSTANT(yield_strength)},
    {"ultimate_strength", &type_float, "Stress at which it fails", "Pa", CONSTANT(ultimate_strength)},
    {"fracture_toughness", &type_float, "Resistance to a crack", "Pa sqrt(m)", CONSTANT(fracture_toughness)},
    {"hardness", &type_float, "Resistance to a dent", "Vickers", CONSTANT(hardness)},
    {"thermal_conductivity", &type_float, "Heat flow per gradient", "W/(m K)",
     CONSTANT(thermal_conductivity)},
    {"specific_heat", &type_float, "Heat per mass and degree", "J/(kg K)", CONSTANT(specific_heat)},
    {"thermal_expansion", &type_float, "Strain per degree", "1/K", CONSTANT(thermal_expansion)},
    {"melting_point", &type_float, "Where it melts or chars", "K", CONSTANT(melting_point)},
    {0},
};

static bool read_material(Reader *reader, const Field *field, cJSON *json, void *value) {
    MaterialSpec *spec = value;
    if (cJSON_IsString(json)) {
        return material_need(json->valuestring, &spec->material.base, reader->fault);
    }
    if (!cJSON_IsObject(json)) {
        return schema_refuse(reader, "a material's name, or {base, ...overrides}", json);
    }
    if (!record_read(reader, field, json, value)) {
        return false;
    }
    spec->merges = !is_given(spec, &spec->material.base);
    return true;
}

static void mark_constants_unset(void *record) {
    for (const Field *field = material_fields; field->name; field++) {
        if (field->type == &type_float) {
            *(float *)((char *)record + field->offset) = NAN;
        }
    }
}

const Type material_type = {
    .label = "name or object",
    .schema = "\"anyOf\":[{\"type\":\"string\"},{\"type\":\"object\"}]",
    .size = sizeof(MaterialSpec),
    .read = read_material,
    .fields = material_fields,
    .defaults = mark_constants_unset,
    .topic = "material",
    .about =
        "A preset's name, such as \"wood\", or an object that overrides some of a preset's constants. It "
        "supplies a collider's density, friction and restitution; a field given beside it wins. With no "
        "material a collider has density 1, friction 0.5 and restitution 0. A pair's friction is the "
        "geometric mean of the two, and its restitution is the larger.",
    .example = "{\"tool\":\"body_set\",\"arguments\":{\"body\":\"crate\",\"material\":{\"base\":\"steel\","
               "\"friction\":0.1}}}",
};

// A constant that was given as null is still NaN, and goes back to the preset's.
static void override(const MaterialSpec *spec, const float *given, size_t offset, PhysdMaterial *material) {
    if (is_given(spec, given)) {
        PhysdMaterial preset = physd_material_entry(material->base).material;
        memcpy((char *)material + offset,
               isnan(*given) ? (const char *)&preset + offset : (const char *)given, sizeof *given);
    }
}

void material_apply(const MaterialSpec *spec, PhysdMaterial *material) {
    if (!spec->merges) {
        *material = physd_material_entry(spec->material.base).material;
    }
    override(spec, &spec->friction, offsetof(PhysdMaterial, friction_static), material);
    override(spec, &spec->friction, offsetof(PhysdMaterial, friction_kinetic), material);
    for (const Field *field = material_fields; field->name; field++) {
        if (field->type == &type_float && !(field->flags & FIELD_INPUT_ONLY)) {
            override(spec, (const float *)((const char *)spec + field->offset),
                     field->offset - offsetof(MaterialSpec, material), material);
        }
    }
}

void material_write(JsonWriter *json, const char *key, const PhysdMaterial *material) {
    MaterialSpec preset = {.material = physd_material_entry(material->base).material};
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what a saved file must keep
    bool plain = memcmp(material, &preset.material, sizeof *material) == 0;
    if (!plain) {
        json_begin_object(json, key);
    }
    if (material->base) {
        json_string(json, plain ? key : "base", material_name(material));
    }
    if (!plain) {
        record_write(json, material_fields, &(MaterialSpec){.material = *material}, &preset);
        json_end_object(json);
    }
}
