// The fields of a world's soft-body settings.
#include "protocol/soft/settings.h"

#define VALUE(member) AT(SoftSettingsSpec, values.member)

static const Field fields[] = {
    {"max_extra_substeps", &type_u32, "For a body that is hit fast or loaded hard", VALUE(max_extra_substeps),
     .max = 16},
    {"contact_stiffening", &type_float, "How quickly a soft contact undoes an overlap",
     VALUE(contact_stiffening)},
    {"resweep_strain", &type_float, "Past this, elements are solved twice in a substep; 0 for never",
     VALUE(resweep_strain)},
    {"tangle_detection", &type_flag, "A closed surface that has passed through itself is led back",
     VALUE(tangle_detection)},
    {"overlap_constraints", &type_flag, "What is deep inside a closed surface is pushed out",
     VALUE(overlap_constraints)},
    {"recovery_pace", &type_float, "The fastest that an overlap or a tangle is undone", "m/s",
     VALUE(recovery_pace)},
    {"fem_max_dense_dofs", &type_u32,
     "A fem body is factorised if its factor is no larger than a dense one of this many unknowns",
     VALUE(fem_max_dense_dofs)},
    {"fem_max_iterations", &type_u32, "The most that a fem solve runs in a substep",
     VALUE(fem_max_iterations), .min = 1, .max = 1000},
    {"fem_tolerance", &type_float, "The relative residual at which it stops", VALUE(fem_tolerance),
     .flags = FIELD_ABOVE_MIN, .max = 0.5},
    {0},
};

static void set_defaults(void *record) {
    SoftSettingsSpec *spec = record;
    spec->values = physd_settings_default().soft;
    spec->merges = true;
}

static void write_settings(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    record_write_object(json, key, fields, value);
}

const Type soft_settings_type = {
    RECORD(SoftSettingsSpec, fields),
    .write = write_settings,
    .defaults = set_defaults,
    .topic = "soft_settings",
    .about = "The `soft` of a world's settings: they trade quality for cost on every soft body at once.",
    .example = "{\"tool\":\"world_set\",\"arguments\":{\"soft\":{\"max_extra_substeps\":2}}}",
};

void soft_settings_apply(const SoftSettingsSpec *patch, PhysdSoftSettings *settings) {
    SoftSettingsSpec merged = {.values = patch->merges ? *settings : patch->values};
    record_merge(fields, &merged, patch);
    *settings = merged.values;
}
