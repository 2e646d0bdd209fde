// The `flesh` section of a rig.
#include "protocol/base/names.h"
#include "protocol/rig/mesh.h"
#include "protocol/rig/rig.h"
#include "protocol/rig/section.h"

#define FLESH(member) RIG_PART(flesh.member)

static const char *const axis_names[] = {"auto", "+x", "-x", "+y", "-y", "+z", "-z", NULL};
static const Type axis_type = {CHOICE(axis_names)};

static const char *const pivot_names[] = {"bone", "auto"};

static bool read_pivot(Reader *reader, const Field *field, cJSON *json, void *value) {
    PhysdFleshPivot *pivot = value;
    for (PhysdPivotKind kind = 0; cJSON_IsString(json) && kind < PHYSD_PIVOT_POINT; kind++) {
        if (name_equals(pivot_names[kind], json->valuestring)) {
            *pivot = (PhysdFleshPivot){.kind = kind};
            return true;
        }
    }
    if (!cJSON_IsArray(json) && !cJSON_IsObject(json)) {
        return schema_refuse(reader, "\"bone\", \"auto\" or [x,y,z]", json);
    }
    Field point = *field;
    point.type = &type_vec3;
    pivot->kind = PHYSD_PIVOT_POINT;
    return type_vec3.read(reader, &point, json, &pivot->point);
}

static void write_pivot(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    const PhysdFleshPivot *pivot = value;
    if (pivot->kind == PHYSD_PIVOT_POINT) {
        json_vec3(json, key, pivot->point);
    } else {
        json_string(json, key, pivot_names[pivot->kind]);
    }
}

static const Type pivot_type = {.label = "\"bone\", \"auto\" or [x,y,z]",
                                .schema = "\"type\":[\"string\",\"array\",\"object\"]",
                                .size = sizeof(PhysdFleshPivot),
                                .read = read_pivot,
                                .write = write_pivot};

static bool read_span(Reader *reader, const Field *field, cJSON *json, void *value) {
    double from = 0.0, to = 0.0;
    if (!cJSON_IsArray(json) || cJSON_GetArraySize(json) != 2) {
        return schema_refuse(reader, "[from, to]", json);
    }
    if (!schema_read_number(reader, field, json->child, &from) ||
        !schema_read_number(reader, field, json->child->next, &to)) {
        return false;
    }
    ((float *)value)[0] = (float)from;
    ((float *)value)[1] = (float)to;
    return from <= to || fault_set(reader->fault, FAULT_INVALID, NULL, "must rise, got [%g, %g]", from, to);
}

static void write_span(JsonWriter *json, const char *key, const Field *field, const void *value) {
    (void)field;
    json_begin_array(json, key);
    json_float(json, NULL, ((const float *)value)[0]);
    json_float(json, NULL, ((const float *)value)[1]);
    json_end_array(json);
}

static const Type span_type = {.label = "[from, to]",
                               .schema = "\"type\":\"array\"",
                               .size = 2 * sizeof(float),
                               .read = read_span,
                               .write = write_span};

#define SHARE(member, about) \
    { #member, &type_float, about, FLESH(member), .max = 1 }
#define FACTOR(member, about) \
    { #member, &type_float, about, FLESH(member), .min = 0.01, .max = 100 }
#define AMOUNT(member, most, unit, about) \
    { #member, &type_float, about, unit, FLESH(member), .max = (most) }
#define PLACE .min = -PHYSD_MAX_RIG_LENGTH, .max = PHYSD_MAX_RIG_LENGTH

static const Field fields[] = {
    RIG_PRESET_FIELD(physd_flesh_presets),
    RIG_BONES_FIELD("One bone, or two that press on each other; the geometry on and under each is flesh"),
    {"frequency", &type_float, "Of the whole lump", "Hz", FLESH(frequency), .min = 0.01, .max = 100},
    FACTOR(softness, "0.5 is firm and 3 very soft: it swings slower and further, and sags more"),
    FACTOR(firmness, "Scales its frequencies"),
    AMOUNT(meat, 2, NULL, "More damps sooner, sags more, and keeps a dent longer; 0 is a balloon"),
    {"soft_center", &type_vec3, "Of the soft zone, local to the bone", "m", FLESH(soft_center), PLACE},
    AMOUNT(soft_radius, PHYSD_MAX_RIG_LENGTH, "m", "Outside it the mesh is as animated; 0: all is soft"),
    {"carry", &rig_names_type, "Bones whose geometry rides on it in one piece", RIG_PART(carry),
     .max = PHYSD_MAX_BONES},
    {"presses", &rig_names_type, "Its own rig's bones that dent it; it rests on the others",
     RIG_PART(presses), .max = PHYSD_MAX_RIG_PATTERNS},
    AMOUNT(limit, PHYSD_MAX_RIG_LENGTH, "m", "The furthest that a node moves from where it is animated"),
    SHARE(reach, "The share of `limit` that swinging uses"),
    {"tip", &axis_type, "The bone's axis toward the free end", FLESH(tip)},
    {"up", &axis_type, "And toward the side that it hangs from", FLESH(up)},
    {"pivot", &pivot_type, "What it swings about: the bone's pivot, its own base, or a local point", "m",
     FLESH(pivot), PLACE},
    SHARE(anchor_from, "The share of its height at which the top starts to be held"),
    SHARE(anchor_full, "And at which it is held most"),
    SHARE(anchor_hold, "How firmly that is"),
    {"anchor_depth", &span_type, "From base to tip, it goes from held to free between these shares",
     FLESH(anchor_depth), .max = 1},
    AMOUNT(lump_damping, 10, NULL, "The damping ratio of the whole"),
    AMOUNT(lump_inertia, 10, NULL, "How much of the motion of the body and the animation it feels"),
    SHARE(lump_share, "The share of that which the whole takes; the nodes take the rest"),
    FACTOR(lump_side, "How much stiffer it is sideways"),
    AMOUNT(lump_stiffen, 100, NULL, "The stiffness that it has gained by the end of its travel"),
    AMOUNT(node_damping, 10, NULL, "The damping ratio of the free end, and of dents"),
    SHARE(node_shape, "The pull back to the cage's form: from the lump's frequency to four times it"),
    SHARE(node_link, "How much neighbouring nodes move together"),
    AMOUNT(node_gravity, 1, "m", "How far the free end sags on Earth"),
    SHARE(squeeze_in, "How much of the way a pair gives in to each other in 1/60 s"),
    SHARE(squeeze_out, "And comes back"),
    SHARE(squeeze_k, "The share of what each gives by which it is pushed away"),
    AMOUNT(squeeze_rim, 10, NULL, "How much more they swell around where they meet"),
    SHARE(volume, "How much of its volume it keeps as it swings"),
    AMOUNT(bulge, 2, NULL, "How much of the volume that a dent takes swells out elsewhere"),
    SHARE(rigid, "How much of a swing turns about the pivot, and does not slide"),
    AMOUNT(turn, 10, NULL, "How strongly turning swings it"),
    AMOUNT(step_rise, 1, "m", "The bounce of a walk that the animation does not show"),
    AMOUNT(step_sway, 1, "m", "And its sway"),
    FACTOR(dressed_stiff, "Scales its frequencies while the rig is dressed"),
    SHARE(dressed_limit, "And its travel"),
    SHARE(dressed_couple, "How much a dressed pair moves together"),
    RIG_COMMON_FIELDS,
    {0},
};

const Type flesh_type = {
    RECORD(RigPartSpec, fields),
    .topic = "flesh",
    .about = "A part in a rig's `flesh`: a bone's geometry, moved by a small cage that swings, dents and "
             "keeps its "
             "volume. Fields may be grouped, as lump: {damping}. body_mesh reads its vertices.",
    .example =
        "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[{\"name\":\"pudding\",\"type\":\"kinematic\","
        "\"position\":[0,3,6],\"rig\":{\"skeleton\":[{\"name\":\"blob\",\"geometry\":[{\"shape\":\"sphere\","
        "\"radius\":0.2}]}],\"flesh\":{\"wobble\":{\"bone\":\"blob\",\"preset\":\"jelly\"}}}}]}}",
};

const Field lobe_fields[] = {
    {"bone", &type_name, .about = "Of its region"},
    {"center", &type_point, "In the world", .unit = "m"},
    {"swing", &type_vec3, "Of the lump from where it is animated, along world axes", .unit = "m"},
    {"volume_ratio", &type_float, .about = "Of its cage, to that at rest"},
    {"dent", &type_float, "The deepest", .unit = "m"},
    {0},
};

// The part's own figures are those of its lobes together.
static void write_state(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, uint32_t part) {
    PhysdLobeState lobes[PHYSD_MAX_FLESH_LOBES];
    uint32_t count = physd_flesh_state(physics, id, part, lobes);
    float volume_ratio = 0.0f, dent = 0.0f;
    json_begin_array(json, "lobes");
    for (const PhysdLobeState *lobe = lobes; lobe < lobes + count; lobe++) {
        json_begin_object(json, NULL);
        json_string(json, "bone", physd_rig_get(physics, id)->bones[lobe->bone].name);
        json_point(json, "center", lobe->center);
        json_vec3(json, "swing", lobe->swing);
        json_float(json, "volume_ratio", lobe->volume_ratio);
        json_float(json, "dent", lobe->dent);
        json_end_object(json);
        volume_ratio += lobe->volume_ratio / (float)count;
        dent = lobe->dent > dent ? lobe->dent : dent;
    }
    json_end_array(json);
    json_float(json, "volume_ratio", volume_ratio);
    json_float(json, "dent", dent);
    json_bool(json, "resting", lobes[0].resting);
}

static const char *const groups[] = {"anchor", "lump", "node", "squeeze", "step", "dressed", NULL};

// Those of Strut's older flesh, which moved each vertex.
static const StrutKey strut_keys[] = {
    {"stiffness", STRUT_OBSOLETE},  {"bend", STRUT_OBSOLETE},       {"damping", STRUT_OBSOLETE},
    {"inertia", STRUT_OBSOLETE},    {"gravity", STRUT_OBSOLETE},    {"radius", STRUT_OBSOLETE},
    {"friction", STRUT_OBSOLETE},   {"iterations", STRUT_OBSOLETE}, {"max_particles", STRUT_OBSOLETE},
    {"pin_height", STRUT_OBSOLETE}, {"mesh", STRUT_OBSOLETE},       {0},
};

const RigSection flesh_section = {"flesh", PHYSD_RIG_FLESH, &flesh_type, groups, strut_keys, write_state};
