// The material presets and their aliases. docs/materials.md says where the figures come from.
#include "physics/geometry/material.h"

#include "physics/base/error.h"

// Each row: Young's modulus, Poisson's ratio, yield and ultimate strength, fracture toughness, hardness,
// then thermal conductivity, specific heat, thermal expansion and melting point.
#define SOLID_NONE "none", 2e9f, 0.35f, 40e6f, 40e6f, 3e6f, 10, 0.2f, 1400, 90e-6f, 378
#define SOLID_STEEL "steel", 200e9f, 0.30f, 250e6f, 400e6f, 50e6f, 200, 50, 500, 12e-6f, 1800
#define SOLID_ALUMINUM "aluminum", 70e9f, 0.33f, 270e6f, 310e6f, 30e6f, 75, 237, 900, 23e-6f, 933
#define SOLID_CONCRETE "concrete", 30e9f, 0.20f, 30e6f, 30e6f, 1e6f, 50, 1.7f, 880, 10e-6f, 1500
#define SOLID_GLASS "glass", 70e9f, 0.22f, 45e6f, 45e6f, 0.7e6f, 500, 1, 840, 9e-6f, 1700
#define SOLID_ICE "ice", 9e9f, 0.33f, 1e6f, 2e6f, 0.1e6f, 1.5f, 2.2f, 2090, 50e-6f, 273.15f
#define SOLID_WOOD "wood", 12e9f, 0.35f, 60e6f, 100e6f, 10e6f, 4, 0.17f, 2400, 5e-6f, 573
#define SOLID_RUBBER "rubber", 10e6f, 0.49f, 15e6f, 15e6f, 0.5e6f, 0.5f, 0.16f, 2000, 200e-6f, 450
#define SOLID_PLASTIC "plastic", 2.3e9f, 0.35f, 40e6f, 44e6f, 3e6f, 11, 0.2f, 1400, 90e-6f, 378
#define SOLID_GOLD "gold", 79e9f, 0.42f, 80e6f, 130e6f, 60e6f, 25, 318, 129, 14.2e-6f, 1337
#define SOLID_SILVER "silver", 83e9f, 0.37f, 55e6f, 170e6f, 70e6f, 26, 429, 235, 18.9e-6f, 1235
#define SOLID_BRONZE "bronze", 110e9f, 0.34f, 150e6f, 310e6f, 40e6f, 90, 60, 380, 18e-6f, 1220

// Density, static and kinetic friction, restitution.
#define CONTACT_STEEL 7850, 0.74f, 0.57f, 0.6f
#define CONTACT_ALUMINUM 2700, 0.61f, 0.47f, 0.7f
#define CONTACT_CONCRETE 2400, 0.6f, 0.5f, 0.2f
#define CONTACT_WOOD 700, 0.5f, 0.4f, 0.3f
#define CONTACT_PLASTIC 1050, 0.4f, 0.3f, 0.5f

// The strings are arrays so that the table needs no relocation, and stays in read-only memory.
typedef struct Row {
    char name[16];
    float density, friction_static, friction_kinetic, restitution;
    char preset[12];
    float modulus, poisson, yield, ultimate, toughness, hardness;
    float conductivity, specific_heat, expansion, melting_point;
} Row;

// A row's index is part of a world's hash, so new rows go at the end.
static const Row ROWS[] = {
    {"none", 1, 0.5f, 0.5f, 0, SOLID_NONE},
    {"steel", CONTACT_STEEL, SOLID_STEEL},
    {"aluminum", CONTACT_ALUMINUM, SOLID_ALUMINUM},
    {"concrete", CONTACT_CONCRETE, SOLID_CONCRETE},
    {"glass", 2500, 0.94f, 0.4f, 0.5f, SOLID_GLASS},
    {"ice", 917, 0.1f, 0.03f, 0.3f, SOLID_ICE},
    {"wood", CONTACT_WOOD, SOLID_WOOD},
    {"rubber", 1100, 1.0f, 0.8f, 0.8f, SOLID_RUBBER},
    {"plastic", CONTACT_PLASTIC, SOLID_PLASTIC},
    {"gold", 19300, 0.5f, 0.4f, 0.3f, SOLID_GOLD},
    {"silver", 10490, 0.5f, 0.4f, 0.4f, SOLID_SILVER},
    {"bronze", 8800, 0.4f, 0.3f, 0.5f, SOLID_BRONZE},
    {"metal", CONTACT_STEEL, SOLID_STEEL},
    {"corroded_metal", CONTACT_STEEL, SOLID_STEEL},
    {"diamond_plate", CONTACT_STEEL, SOLID_STEEL},
    {"foil", CONTACT_ALUMINUM, SOLID_ALUMINUM},
    {"aluminium", CONTACT_ALUMINUM, SOLID_ALUMINUM},
    {"brick", CONTACT_CONCRETE, SOLID_CONCRETE},
    {"granite", CONTACT_CONCRETE, SOLID_CONCRETE},
    {"marble", CONTACT_CONCRETE, SOLID_CONCRETE},
    {"slate", CONTACT_CONCRETE, SOLID_CONCRETE},
    {"cobblestone", CONTACT_CONCRETE, SOLID_CONCRETE},
    {"wood_planks", CONTACT_WOOD, SOLID_WOOD},
    {"oak", CONTACT_WOOD, SOLID_WOOD},
    {"fabric", 300, 0.6f, 0.5f, 0.05f, SOLID_RUBBER},
    {"grass", 1200, 0.45f, 0.35f, 0.1f, SOLID_RUBBER},
    {"smooth_plastic", CONTACT_PLASTIC, SOLID_PLASTIC},
    {"neon", CONTACT_PLASTIC, SOLID_PLASTIC},
    {"abs", CONTACT_PLASTIC, SOLID_PLASTIC},
    {"sand", 1600, 0.65f, 0.55f, 0.02f, SOLID_PLASTIC},
    {"pebble", 1700, 0.7f, 0.6f, 0.1f, SOLID_PLASTIC},
};

#define ROW_COUNT ((uint32_t)(sizeof ROWS / sizeof ROWS[0]))

// Far past any real material, and low enough that products of constants stay finite.
#define MAX_CONSTANT 1e15

uint32_t physd_material_count(void) {
    return ROW_COUNT;
}

PhysdMaterialEntry physd_material_entry(uint32_t index) {
    uint32_t base = index < ROW_COUNT ? index : 0;
    const Row *row = &ROWS[base];
    return (PhysdMaterialEntry){row->name,
                                row->preset,
                                {base, row->density, row->friction_static, row->friction_kinetic,
                                 row->restitution, row->modulus, row->poisson, row->yield, row->ultimate,
                                 row->toughness, row->hardness, row->conductivity, row->specific_heat,
                                 row->expansion, row->melting_point}};
}

// The next letter that counts, in lower case whatever the locale.
static int letter_next(const char **text) {
    while (**text == ' ' || **text == '_') {
        ++*text;
    }
    int letter = (unsigned char)*(*text)++;
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool names_match(const char *a, const char *b) {
    for (int letter = letter_next(&a); letter == letter_next(&b); letter = letter_next(&a)) {
        if (letter == '\0') {
            return true;
        }
    }
    return false;
}

uint32_t physd_material_find(const char *name) {
    for (uint32_t index = 1; index < ROW_COUNT; index++) {
        if (names_match(name, ROWS[index].name)) {
            return index;
        }
    }
    return 0;
}

bool material_check(const PhysdMaterial *material, PhysdError *error) {
    const PhysdMaterial *m = material;
    return error_check_range(error, "material.base", m->base, 0, ROW_COUNT - 1) &&
           error_check_range(error, "material.density", m->density, MIN_DENSITY, MAX_DENSITY) &&
           error_check_range(error, "material.friction_static", m->friction_static, 0, MAX_FRICTION) &&
           error_check_range(error, "material.friction_kinetic", m->friction_kinetic, 0, MAX_FRICTION) &&
           error_check_range(error, "material.restitution", m->restitution, 0, 1) &&
           error_check_range(error, "material.young_modulus", m->young_modulus, 1, MAX_CONSTANT) &&
           error_check_range(error, "material.poisson_ratio", m->poisson_ratio, -0.99f, 0.5) &&
           error_check_range(error, "material.yield_strength", m->yield_strength, 0, MAX_CONSTANT) &&
           error_check_range(error, "material.ultimate_strength", m->ultimate_strength, 0, MAX_CONSTANT) &&
           error_check_range(error, "material.fracture_toughness", m->fracture_toughness, 0, MAX_CONSTANT) &&
           error_check_range(error, "material.hardness", m->hardness, 0, MAX_CONSTANT) &&
           error_check_range(error, "material.thermal_conductivity", m->thermal_conductivity, 0,
                             MAX_CONSTANT) &&
           error_check_range(error, "material.specific_heat", m->specific_heat, 0, MAX_CONSTANT) &&
           error_check_range(error, "material.thermal_expansion", m->thermal_expansion, -1, 1) &&
           error_check_range(error, "material.melting_point", m->melting_point, 0, MAX_CONSTANT);
}
