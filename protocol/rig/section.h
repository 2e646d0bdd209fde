// A section of a rig, such as `chains`: the fields of one kind of part, and how Strut spells them.
#ifndef PROTOCOL_RIG_SECTION_H
#define PROTOCOL_RIG_SECTION_H

#include "physd/rig.h"
#include "protocol/schema/schema.h"

typedef struct RigPartSpec {
    Given given;
    PhysdRigPart part;
} RigPartSpec;

#define RIG_PART(member) AT(RigPartSpec, part.member)

// Unlike type_names, these are also written.
extern const Type rig_names_type;  // PhysdNames; a lone name is accepted
extern const Type rig_layers_type; // a bit for each PhysdRigLayer
extern const Type rig_layer_type;  // one of them

// The rows that every section has. `bone` is accepted for `bones`.
#define RIG_PRESET_FIELD(names) \
    { "preset", &(const Type){CHOICE(names)}, "Starting values; a field beside it wins", RIG_PART(preset) }
#define RIG_BONES_FIELD(about)                                                               \
    {                                                                                        \
        "bones", &rig_names_type, about, RIG_PART(bones), .flags = FIELD_REQUIRED, .min = 1, \
                                                          .max = PHYSD_MAX_BONES             \
    }
#define RIG_COMMON_FIELDS                                                                                \
    {"weight", &type_float, "How much of its motion shows", RIG_PART(weight), .max = 1},                 \
        {"collides_with", &rig_layers_type, "The layers that it feels", RIG_PART(collides_with)},        \
        {"collide_bones", &rig_names_type, "Of its own rig it feels only these; * may start or end one", \
         RIG_PART(collide_bones), .max = PHYSD_MAX_RIG_PATTERNS},                                        \
    {                                                                                                    \
        "ignore_bones", &rig_names_type, "And never these", RIG_PART(ignore_bones),                      \
            .max = PHYSD_MAX_RIG_PATTERNS                                                                \
    }

typedef enum StrutUnit {
    STRUT_DEGREES,
    STRUT_MODEL_UNITS, // sixteen to the metre
    STRUT_OBSOLETE,    // dropped, with one warning for all such keys of a part
} StrutUnit;

// A key that Strut does not mean as physd does. Blocks are metres, and names match whatever their case.
typedef struct StrutKey {
    const char *name;
    StrutUnit unit;
} StrutKey;

typedef struct RigSection {
    const char *key;
    PhysdRigPartKind kind;
    // A record of RigPartSpec, with a topic. What is given is laid over the preset, and what differs from the
    // preset is saved, so every field's type must write. In a Strut file, a value that its field refuses is
    // dropped with a warning: give fields their ranges.
    const Type *type;
    const char *const *groups;  // `lump: {damping}` stands for `lump_damping`; ended by NULL, or NULL
    const StrutKey *strut_keys; // ended by {0}, or NULL
    // Adds to the part's open object in bodyState. May be NULL.
    void (*write_state)(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, uint32_t part);
} RigSection;

extern const RigSection ragdoll_section, spring_bone_section, chain_section, cloth_section, flesh_section;

#endif
