// query_material.
#include "protocol/scene/material.h"
#include "protocol/tools/tools.h"

#define CONSTANT(member) AT(PhysdMaterialEntry, material.member)

static const Field mechanical_fields[] = {
    {"preset", &type_string, "Whose constants these are", AT(PhysdMaterialEntry, preset)},
    {"young_modulus_pa", &type_float, "Stiffness", CONSTANT(young_modulus)},
    {"poisson_ratio", &type_float, "Sideways strain per strain", CONSTANT(poisson_ratio)},
    {"yield_strength_pa", &type_float, "Stress at which it stays bent", CONSTANT(yield_strength)},
    {"ultimate_strength_pa", &type_float, "Stress at which it fails", CONSTANT(ultimate_strength)},
    {"fracture_toughness_pa_sqrt_m", &type_float, "Resistance to a crack", CONSTANT(fracture_toughness)},
    {"hardness", &type_float, "Resistance to a dent", "Vickers", CONSTANT(hardness)},
    {"density_kg_m3", &type_float, "Mass per volume", CONSTANT(density)},
    {0},
};

static const Field thermal_fields[] = {
    {"conductivity_w_m_k", &type_float, "Heat flow per gradient", CONSTANT(thermal_conductivity)},
    {"specific_heat_j_kg_k", &type_float, "Heat per mass and degree", CONSTANT(specific_heat)},
    {"expansion_per_k", &type_float, "Strain per degree", CONSTANT(thermal_expansion)},
    {"melting_point_k", &type_float, "Where it melts or chars", CONSTANT(melting_point)},
    {0},
};

static const Field contact_fields[] = {
    {"friction_static", &type_float, "Grip at rest", CONSTANT(friction_static)},
    {"friction_kinetic", &type_float, "Grip while sliding", CONSTANT(friction_kinetic)},
    {"restitution", &type_float, "Bounce", CONSTANT(restitution)},
    {0},
};

typedef struct MaterialArguments {
    Given given;
    const char *material;
} MaterialArguments;

static const Field material_fields[] = {
    {"material", &type_name, "Such as \"steel\"; left out, all are listed", AT(MaterialArguments, material)},
    {0},
};

static void write_names(JsonWriter *json) {
    json_begin_array(json, "materials");
    for (uint32_t i = 1; i < physd_material_count(); i++) {
        json_string(json, NULL, physd_material_entry(i).name);
    }
    json_end_array(json);
}

static bool query_material(Job *job) {
    const char *name = ((const MaterialArguments *)job->arguments)->material;
    JsonWriter *json = job->json;
    uint32_t index = 0;
    Fault unknown;
    if (name && material_need(name, &index, &unknown)) {
        PhysdMaterialEntry entry = physd_material_entry(index);
        json_string(json, "material", entry.name);
        json_bool(json, "known", true);
        record_write(json, contact_fields, &entry, NULL);
        record_write_object(json, "mechanical", mechanical_fields, &entry);
        record_write_object(json, "thermal", thermal_fields, &entry);
        return true;
    }
    if (name) {
        json_string(json, "material", name);
        json_bool(json, "known", false);
        json_null(json, "mechanical");
        json_string(json, "detail", unknown.reason);
    }
    write_names(json);
    return true;
}

const Tool query_material_tool = {
    .name = "query_material",
    .about = "A material's density, friction, restitution, strength and thermal constants, or the list of "
             "materials.",
    .details = "Names ignore case, spaces and underscores.",
    .kind = TOOL_READ,
    .flags = TOOL_NO_WORLD,
    .arguments = &(const Type){RECORD(MaterialArguments, material_fields)},
    .result =
        (const Field[]){
            {"material", &type_string, "Its name", .flags = FIELD_OPTIONAL},
            {"known", &type_bool, "Whether a collider can have it", .flags = FIELD_OPTIONAL},
            {"mechanical", OBJECT_OF(mechanical_fields), "Null for an unknown name",
             .flags = FIELD_OPTIONAL | FIELD_NULLABLE},
            {"thermal", OBJECT_OF(thermal_fields), "In SI units", .flags = FIELD_OPTIONAL},
            {"detail", &type_string, "For an unknown name, the nearest", .flags = FIELD_OPTIONAL},
            {"materials", LIST_OF(&type_string), "With no name or an unknown one", .flags = FIELD_OPTIONAL},
            {"contact", OBJECT_OF(contact_fields), .flags = FIELD_INLINE | FIELD_OPTIONAL},
            {0},
        },
    .example = "{\"material\":\"concrete\"}",
    .handle = query_material,
};
