// Material presets: what a collider weighs, how it grips and bounces, and its handbook constants.
#ifndef PHYSD_MATERIAL_H
#define PHYSD_MATERIAL_H

#include "physd/base.h"

typedef struct PhysdMaterial {
    uint32_t base;              // the entry this started from; 0 is no material
    float density;              // kg/m^3
    float friction_static;      //
    float friction_kinetic;     //
    float restitution;          //
    float young_modulus;        // Pa
    float poisson_ratio;        //
    float yield_strength;       // Pa
    float ultimate_strength;    // Pa
    float fracture_toughness;   // Pa sqrt(m)
    float hardness;             // Vickers
    float thermal_conductivity; // W/(m K)
    float specific_heat;        // J/(kg K)
    float thermal_expansion;    // 1/K
    float melting_point;        // K
} PhysdMaterial;

typedef struct PhysdMaterialEntry {
    const char *name;   // in snake_case, such as "corroded_metal"
    const char *preset; // the preset whose mechanical constants it has, such as "steel"
    PhysdMaterial material;
} PhysdMaterialEntry;

// Entries 1 to count - 1 are the presets and their aliases. Entry 0 is what a collider without one has.
uint32_t physd_material_count(void);
PhysdMaterialEntry physd_material_entry(uint32_t index);

// Ignores case, spaces and underscores. Returns 0 for an unknown name.
uint32_t physd_material_find(const char *name);

#endif
