// The fields of spring bones, chains and ragdolls.
#include "protocol/rig/document.h"

#define HALF_TURN 3.14159274 // rad: as a float has it

#define LENGTH(member) "m", RIG_PART(member), .max = PHYSD_MAX_RIG_LENGTH
#define SPRING_FIELDS(kind)                                                                                 \
    {"frequency",                                                                                           \
     &type_float,                                                                                           \
     "Of the pull toward the animation",                                                                    \
     "Hz",                                                                                                  \
     RIG_PART(kind.frequency),                                                                              \
     .max = PHYSD_MAX_RIG_FREQUENCY},                                                                       \
        {"damping", &type_float, "0 rings on; 1 returns without overshoot", RIG_PART(kind.damping),         \
         .max = PHYSD_MAX_RIG_RATE},                                                                        \
    {                                                                                                       \
        "inertia", &type_float, "The share of the body's own motion that it feels", RIG_PART(kind.inertia), \
            .max = 1                                                                                        \
    }
#define GRAVITY_FIELD(kind)                                                                              \
    {                                                                                                    \
        "gravity", &type_float, "On Earth; it follows the world's in direction and proportion", "m/s^2", \
            RIG_PART(kind.gravity), .min = -PHYSD_MAX_RIG_RATE, .max = PHYSD_MAX_RIG_RATE                \
    }

static bool read_range(Reader *reader, cJSON *json, float *lower, float *upper) {
    if (!cJSON_IsArray(json) || cJSON_GetArraySize(json) != 2) {
        return schema_refuse(reader, "[lowest, highest]", json);
    }
    return (type_float.read(reader, &(Field){.type = &type_float, .min = -HALF_TURN}, json->child, lower) ||
            fault_in_index(reader->fault, 0)) &&
           (type_float.read(reader, &(Field){.type = &type_float, .max = HALF_TURN}, json->child->next,
                            upper) ||
            fault_in_index(reader->fault, 1));
}

static const Field limit_axes[] = {{.name = "x"}, {.name = "y"}, {.name = "z"}, {0}};

// Into the three lowest angles and then the three highest. An axis that is left out keeps its preset's.
static bool read_limit(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    if (!cJSON_IsObject(json)) {
        return schema_refuse(reader, "an object such as {\"x\": [-0.3, 0.3]}", json);
    }
    for (cJSON *member = json->child; member; member = member->next) {
        const Field *axis = field_find(limit_axes, member->string, reader->fault);
        float *lower = axis ? (float *)value + (axis - limit_axes) : NULL;
        if (!axis || (!cJSON_IsNull(member) && !read_range(reader, member, lower, lower + 3))) {
            return fault_in_key(reader->fault, member->string);
        }
    }
    return true;
}

static void write_limit(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    json_begin_object(json, key);
    for (int axis = 0; axis < 3; axis++) {
        json_begin_array(json, limit_axes[axis].name);
        json_float(json, NULL, ((const float *)value)[axis]);
        json_float(json, NULL, ((const float *)value)[axis + 3]);
        json_end_array(json);
    }
    json_end_object(json);
}

static const Type limit_type = {OBJECT_SCHEMA, .size = 2 * sizeof(PhysdVec3), .read = read_limit,
                                .write = write_limit};

static const Field spring_fields[] = {
    RIG_PRESET_FIELD(physd_spring_bone_presets),
    SPRING_FIELDS(spring),
    GRAVITY_FIELD(spring),
    {"tip", &type_vec3, "The direction from the pivot to the mass, in the bone's frame", RIG_PART(spring.tip),
     .min = -PHYSD_MAX_RIG_LENGTH, .max = PHYSD_MAX_RIG_LENGTH},
    {"length", &type_float, "Of that lever; a shorter one turns further", LENGTH(spring.length),
     .min = PHYSD_MIN_SIZE},
    {"rotate", &type_flag, "The mass swings the bone", RIG_PART(spring.rotate)},
    {"translate", &type_flag, "The mass slides the bone", RIG_PART(spring.translate)},
    {"limit", &limit_type, "[lowest, highest] turn about each of the bone's axes x, y and z", "rad",
     .offset = offsetof(RigPartSpec, part.spring.lower), .size = 2 * sizeof(PhysdVec3)},
    {"max_translate", &type_float, "The furthest that it slides", LENGTH(spring.max_translate)},
    {"radius", &type_float, "Of the mass, against shapes", LENGTH(spring.radius)},
    {"squish", &type_float, "How much a press flattens the bone", RIG_PART(spring.squish), .max = 1},
    RIG_COMMON_FIELDS,
    {0},
};

static const Field chain_fields[] = {
    RIG_BONES_FIELD("From the root down; each is the child of the one before"),
    RIG_PRESET_FIELD(physd_chain_presets),
    SPRING_FIELDS(chain),
    GRAVITY_FIELD(chain),
    {"drag", &type_float, "How fast it takes up the air's velocity", "1/s", RIG_PART(chain.drag),
     .max = PHYSD_MAX_RIG_RATE},
    {"radius", &type_float, "Of each bone, against shapes", LENGTH(chain.radius)},
    {"friction", &type_float, "Against shapes", RIG_PART(chain.friction), .max = PHYSD_MAX_RIG_SCALE},
    {"max_angle", &type_float, "The most that a bone bends from its animated direction", "rad",
     RIG_PART(chain.max_angle), .max = HALF_TURN},
    {"tip_length", &type_float, "Of the last bone", LENGTH(chain.tip_length)},
    RIG_COMMON_FIELDS,
    {0},
};

// `parents` and `tips` share one list of links, and each stands at one of its two members.
static PhysdRigPart *part_of_field(const Field *field, const void *value) {
    return &((RigPartSpec *)((const char *)value - field->offset))->part;
}

static bool is_parents(const Field *field) {
    return field->offset == offsetof(RigPartSpec, part.links);
}

static bool read_links(Reader *reader, const Field *field, cJSON *json, void *value) {
    if (!cJSON_IsObject(json)) {
        return schema_refuse(reader, "an object with a key for each bone", json);
    }
    PhysdRigPart *part = part_of_field(field, value);
    PhysdRagdollLink *links =
        schema_alloc(reader, part->link_count + (size_t)cJSON_GetArraySize(json), sizeof *links);
    if (!links) {
        return false;
    }
    for (uint32_t i = 0; i < part->link_count; i++) {
        links[i] = part->links[i];
    }
    part->links = links;
    for (cJSON *member = json->child; member; member = member->next) {
        PhysdRagdollLink link = {.bone = member->string};
        if (cJSON_IsNull(member)) {
            continue;
        }
        if (!(is_parents(field) ? schema_read(reader, &type_name, member, (void *)&link.parent)
                                : schema_read(reader, &type_vec3, member, &link.tip))) {
            return fault_in_key(reader->fault, member->string);
        }
        links[part->link_count++] = link;
    }
    return true;
}

static void write_links(JsonWriter *json, const char *key, const Field *field, const void *value) {
    const PhysdRigPart *part = part_of_field(field, value);
    json_begin_object(json, key);
    for (uint32_t i = 0; i < part->link_count; i++) {
        const PhysdRagdollLink *link = &part->links[i];
        if (link->parent && is_parents(field)) {
            json_string(json, link->bone, link->parent);
        } else if (!link->parent && !is_parents(field)) {
            json_vec3(json, link->bone, link->tip);
        }
    }
    json_end_object(json);
}

static const Type links_type = {OBJECT_SCHEMA, .read = read_links, .write = write_links};

static const Field ragdoll_fields[] = {
    RIG_BONES_FIELD("Each gets a joint at its pivot"),
    {"parents", &links_type, "By bone: the one that it hangs from, if not its nearest ancestor among them",
     RIG_PART(links)},
    {"tips", &links_type,
     "By bone: a further joint at its free end, in its own frame. A last bone's geometry gives one", "m",
     RIG_PART(link_count)},
    {"radius", &type_float, "Of each joint", LENGTH(ragdoll.radius)},
    GRAVITY_FIELD(ragdoll),
    {"damping", &type_float, "How fast it takes up the air's velocity", "1/s", RIG_PART(ragdoll.damping),
     .max = PHYSD_MAX_RIG_RATE},
    {"friction", &type_float, "Against shapes", RIG_PART(ragdoll.friction), .max = PHYSD_MAX_RIG_SCALE},
    {"min_joint_angle", &type_float, "The least between the two limbs at a joint", "rad",
     RIG_PART(ragdoll.min_joint_angle), .max = HALF_TURN},
    RIG_COMMON_FIELDS,
    {0},
};

static void spring_defaults(void *record) {
    ((RigPartSpec *)record)->part = physd_rig_part_default(PHYSD_RIG_SPRING, 0);
}

static void chain_defaults(void *record) {
    ((RigPartSpec *)record)->part = physd_rig_part_default(PHYSD_RIG_CHAIN, 0);
}

static void ragdoll_defaults(void *record) {
    ((RigPartSpec *)record)->part = physd_rig_part_default(PHYSD_RIG_RAGDOLL, 0);
}

const Type spring_bone_type = {
    RECORD(RigPartSpec, spring_fields),
    .defaults = spring_defaults,
    .topic = "spring_bone",
    .about = "One of a rig's `bones`, under its bone's name: a mass on a lever that lags the animation and "
             "settles. "
             "The defaults shown are those of jiggle_soft.",
    .example = RIG_EXAMPLE("\"bones\":{\"lower\":{\"preset\":\"jiggle_firm\",\"limit\":{\"x\":[-0.3,0.3]}}}"),
};

const Type chain_type = {
    RECORD(RigPartSpec, chain_fields),
    .defaults = chain_defaults,
    .topic = "chain",
    .about =
        "One of a rig's `chains`, under a name of its own: bones that hang from each other at exact lengths, "
        "for hair, tails and straps. The defaults shown are those of hair.",
    .example = RIG_EXAMPLE("\"chains\":{\"tail\":{\"bones\":[\"upper\",\"lower\"],\"preset\":\"tail\"}}"),
};

const Type ragdoll_type = {
    RECORD(RigPartSpec, ragdoll_fields),
    .defaults = ragdoll_defaults,
    .topic = "ragdoll",
    .about = "The `ragdoll` of a rig: joints that its bones can be let go into. It is off until rig_edit "
             "lets it go.",
    .example =
        RIG_EXAMPLE("\"ragdoll\":{\"bones\":[\"hip\",\"upper\",\"lower\"],\"tips\":{\"lower\":[0,-0.4,0]}}"),
};

const RigSection spring_bone_section = {
    .key = "bones",
    .kind = PHYSD_RIG_SPRING,
    .type = &spring_bone_type,
    .strut_keys = (const StrutKey[]){{"limit", STRUT_DEGREES}, {"max_translate", STRUT_MODEL_UNITS}, {0}}};

const RigSection chain_section = {.key = "chains",
                                  .kind = PHYSD_RIG_CHAIN,
                                  .type = &chain_type,
                                  .strut_keys = (const StrutKey[]){{"max_angle", STRUT_DEGREES}, {0}}};

const RigSection ragdoll_section = {
    .key = "ragdoll",
    .kind = PHYSD_RIG_RAGDOLL,
    .type = &ragdoll_type,
    .strut_keys = (const StrutKey[]){{"min_joint_angle", STRUT_DEGREES}, {"tips", STRUT_MODEL_UNITS}, {0}}};

const RigSection *const rig_sections[PHYSD_RIG_KIND_COUNT] = {
    [PHYSD_RIG_RAGDOLL] = &ragdoll_section, [PHYSD_RIG_SPRING] = &spring_bone_section,
    [PHYSD_RIG_CHAIN] = &chain_section,     [PHYSD_RIG_CLOTH] = &cloth_section,
    [PHYSD_RIG_FLESH] = &flesh_section,
};
