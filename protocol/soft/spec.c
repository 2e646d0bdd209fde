// The fields of a soft body.
#include "protocol/soft/spec.h"

#include "protocol/soft/form.h"
#include "protocol/soft/region.h"

static const char *const shape_names[] = {"box", "sphere", "balloon", "cloth", "mesh", NULL};
static const char *const surface_names[] = {"cage", "surface", NULL};
static const char *const model_names[] = {"corotational", "neo_hookean", "volume", NULL};
static const char *const solver_names[] = {"constraints", "fem", NULL};

#define DEF(member) AT(SoftSpec, def.member)

// The physics checks the ranges that are not given here.
static const Field soft_fields[] = {
    {"shape", &(const Type){CHOICE(shape_names)},
     "A cloth lies in the body's XZ plane. Mesh fills the body's own closed mesh with cells", DEF(shape)},
    {"size", &type_vec3, "Full extents, skin included; for a mesh, a scale", "m", DEF(size)},
    {"resolution", &type_u32, "Particles along the longest side", DEF(resolution),
     .min = PHYSD_MIN_SOFT_RESOLUTION, .max = PHYSD_MAX_SOFT_RESOLUTION},
    {"cell_size", &type_float, "Mesh: the edge of its cells; 0 is its longest extent over the resolution",
     "m", DEF(cell_size), .max = PHYSD_MAX_SOFT_SIZE},
    {"collide_with", &(const Type){CHOICE(surface_names)},
     "Mesh: meets the world with its cells or its own triangles", DEF(collide_with)},
    {"stiffness", &type_float, "Young's modulus; scales the springs of a balloon or cloth", "Pa",
     DEF(stiffness)},
    {"poisson", &type_float, "How much a squeezed cell bulges, from 0 to under 0.5", DEF(poisson)},
    {"damping", &type_float, "0 rings on; 1 settles without overshoot", DEF(damping)},
    {"model", &(const Type){CHOICE(model_names)}, "How cells resist deforming", DEF(model)},
    {"solver", &(const Type){CHOICE(solver_names)}, "Use fem for stiff solids, from about 1e6 Pa",
     DEF(solver)},
    {"preserve_volume", &type_flag, "A closed shape keeps the volume that it encloses", DEF(preserve_volume)},
    {"inflation", &type_float, "The share of its built volume that it keeps", DEF(inflation)},
    {"shape_matching", &type_float, "Pulls it toward its rest shape as a whole", "Hz", DEF(shape_matching)},
    {"self_contact", &type_flag, "Its surface collides with itself", DEF(self_contact)},
    {"plastic_yield", &type_float, "The strain past which deformation stays; 0 is fully elastic",
     DEF(plastic_yield)},
    {"plastic_creep", &type_float, "How fast strain past the yield sets", "1/s", DEF(plastic_creep)},
    {"plastic_max", &type_float, "The most strain that stays", DEF(plastic_max)},
    {"tear_strain", &type_float,
     "The stretch at which an edge tears: 0.4 is 1.4 times its length; 0 for never", DEF(tear_strain)},
    {"tear_force", &type_float, "The pull at which an edge tears; 0 for never", "N", DEF(tear_force)},
    {"tear_smoothing", &type_float, "Loads are averaged over this long", "s", DEF(tear_smoothing)},
    {"interior_toughness", &type_float, "Multiplies both thresholds away from the surface, or a sheet's rim",
     DEF(interior_toughness)},
    {"max_tears_per_step", &type_u32,
     "Edges, the most loaded first; those past twice the threshold tear at once", DEF(max_tears_per_step)},
    {"min_piece", &type_u32, "The fewest cells or triangles that a tear splits off", DEF(min_piece)},
    {"state", &soft_form_type,
     "Its particles and elements as they stand, in place of those that its shape builds", DEF(form)},
    {"pins", LIST_OF(&pin_type), "Regions that are held still, or carried to a target", AT(SoftSpec, pins),
     .max = PHYSD_MAX_SOFT_HOLDS},
    {"attachments", LIST_OF(&attachment_type), "Regions that are tied to rigid bodies, both ways",
     AT(SoftSpec, attachments), .max = PHYSD_MAX_SOFT_HOLDS},
    {0},
};

static void set_defaults(void *record) {
    ((SoftSpec *)record)->def = physd_soft_default();
}

static bool read_pointer(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    SoftSpec *spec = schema_alloc(reader, 1, sizeof *spec);
    *(const SoftSpec **)value = spec;
    return spec && schema_read(reader, &soft_type, json, spec);
}

#define SOFT_TOPIC                                                                                           \
    .defaults = set_defaults, .topic = "soft",                                                               \
    .about =                                                                                                 \
        "The `soft` of a body: particles held together by elastic elements. Mass, material, friction and "   \
        "filters are the body's own fields. Changing shape, size, resolution or cell_size builds it anew; "  \
        "the rest takes effect on the running body.",                                                        \
    .example = "{\"tool\":\"body_add\",\"arguments\":{\"bodies\":[{\"name\":\"jelly\",\"position\":[0,2,6]," \
               "\"soft\":{\"shape\":\"box\",\"size\":[1.5,1,1.5],\"stiffness\":300}}]}}"

const Type soft_type = {RECORD(SoftSpec, soft_fields), SOFT_TOPIC};
const Type soft_pointer_type = {
    .label = "object", .size = sizeof(SoftSpec *), .read = read_pointer, .fields = soft_fields, SOFT_TOPIC};

// A mesh is the body's own. Any other shape is generated, and the collider only stands in for it.
static bool shape_collider(const PhysdSoftDef *soft, const ColliderSpec *fields, PhysdCollider *collider,
                           Fault *fault) {
    if (soft->shape == PHYSD_SOFT_MESH) {
        return collider->shape.kind == PHYSD_MESH ||
               fault_set(fault, FAULT_INVALID, "soft.shape",
                         "mesh needs the body's own shape \"mesh\", with vertices and triangles");
    }
    if (is_given(fields, &fields->shape)) {
        return fault_set(
            fault, FAULT_INVALID, record_first_given(shape_type.fields, &fields->shape)->name,
            "cannot be given for a soft %s, which is its own surface; use soft.shape and soft.size",
            shape_names[soft->shape]);
    }
    collider->shape = physd_collider_default().shape;
    return true;
}

bool soft_spec_make(const SoftSpec *spec, const ColliderSpec *fields, bool listed, PhysdBodyDef *def,
                    PhysdCollider *collider, Fault *fault) {
    if (listed) {
        return fault_set(fault, FAULT_INVALID, "colliders",
                         "cannot be given for a soft body, which is its own surface");
    }
    def->soft = &spec->def;
    *collider = physd_collider_default();
    bool shaped = is_given(fields, &fields->shape) && spec->def.shape == PHYSD_SOFT_MESH;
    ColliderSpec traits = *fields;
    traits.shape = shaped ? fields->shape : (ShapeSpec){0};
    return collider_apply(&traits, !shaped, collider, fault) &&
           shape_collider(&spec->def, fields, collider, fault);
}

bool soft_spec_change(bool given, const SoftSpec *patch, const ColliderSpec *fields, PhysdBodyDef *def,
                      SoftChange *change, Fault *fault) {
    if (given && (patch == NULL) != (def->soft == NULL)) {
        return fault_set(fault, FAULT_INVALID, "soft",
                         "cannot be added to a body or taken off it; remove the body and add another");
    }
    if (!def->soft || def->collider_count != 1) {
        return true;
    }
    SoftSpec merged = {.def = *def->soft};
    if (patch) {
        record_merge(soft_fields, &merged, patch);
    }
    *change = (SoftChange){merged.def, *def->colliders};
    def->soft = &change->def;
    def->colliders = &change->collider;
    return shape_collider(def->soft, fields, &change->collider, fault);
}

bool soft_spec_has_holds(const SoftSpec *spec) {
    return spec && (is_given(spec, &spec->pins) || is_given(spec, &spec->attachments));
}

static bool replace_holds(PhysdWorld *physics, PhysdBodyId id, bool pins, List holds, Fault *fault) {
    uint32_t released;
    if (!holds_release(physics, id, pins, NULL, &released, fault)) {
        return false;
    }
    for (uint32_t i = 0; i < holds.count; i++) {
        if (!hold_add(physics, id, (const HoldSpec *)holds.items + i, fault)) {
            return fault_in_item(fault, pins ? "pins" : "attachments", i);
        }
    }
    return true;
}

bool soft_spec_hold(PhysdWorld *physics, PhysdBodyId id, const SoftSpec *spec, Fault *fault) {
    return (!is_given(spec, &spec->pins) || replace_holds(physics, id, true, spec->pins, fault)) &&
           (!is_given(spec, &spec->attachments) ||
            replace_holds(physics, id, false, spec->attachments, fault));
}

static void write_holds(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, bool pins,
                        bool numbered) {
    uint32_t count = physd_soft_state(physics, id).hold_count;
    bool open = false;
    for (uint32_t i = 0; i < count; i++) {
        PhysdSoftHoldState state = physd_soft_hold_state(physics, id, i);
        if (hold_is_pin(&state.hold) != pins) {
            continue;
        }
        if (!open) {
            json_begin_array(json, pins ? "pins" : "attachments");
        }
        open = true;
        hold_write(json, physics, id, i, numbered);
    }
    if (open) {
        json_end_array(json);
    }
}

void soft_spec_write(JsonWriter *json, const PhysdWorld *physics, PhysdBodyId id, bool exact) {
    PhysdBodyDef def = physd_body_get(physics, id);
    (def.soft->shape == PHYSD_SOFT_MESH ? collider_write : collider_write_traits)(json, def.colliders);
    json_begin_object(json, "soft");
    record_write(json, soft_fields, &(SoftSpec){.def = *def.soft}, &(SoftSpec){.def = physd_soft_default()});
    bool with_state = exact || !physd_soft_is_as_built(physics, id);
    write_holds(json, physics, id, true, with_state);
    write_holds(json, physics, id, false, with_state);
    if (with_state) {
        soft_form_write(json, "state", physics, id);
    }
    json_end_object(json);
}
