// Reading and evaluating measures.
#include "protocol/observe/measure.h"

#include "protocol/base/names.h"
#include "protocol/observe/body_view.h"
#include "protocol/scene/lookup.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_number(const Type *type) {
    return type == &type_float || type == &type_double || type == &type_u32 || type == &type_bool;
}

static bool find_component(const Field *field, const char *axis, Reading *reading) {
    static const char *const axes[] = {"x", "y", "z", "w"};
    bool wide = field->type == &type_point;
    size_t count = field->type == &type_quat ? 4 : wide || field->type == &type_vec3 ? 3 : 0;
    for (size_t i = 0; i < count; i++) {
        if (name_equals(axes[i], axis)) {
            const Type *type = wide ? &type_double : &type_float;
            reading->type = type;
            reading->offset += i * type->size;
            return true;
        }
    }
    return false;
}

// A path such as "speed", "position.y" or "bounds.min.y".
static bool read_reading(Reader *reader, const Field *unused, cJSON *json, void *value) {
    (void)unused;
    const char *text;
    if (!schema_read(reader, &type_name, json, (void *)&text)) {
        return false;
    }
    char path[PHYSD_MAX_NAME_BYTES + 1];
    snprintf(path, sizeof path, "%s", text);
    char *rest = path;
    const Field *field = field_find(body_view_fields, strsep(&rest, "."), reader->fault);
    const PartFormat *part = field ? part_of_view(field->type) : NULL;
    while (field && rest && field->type->fields) {
        field = field_find(field->type->fields, strsep(&rest, "."), reader->fault);
    }
    if (!field) {
        return false;
    }
    *(Reading *)value = (Reading){field->type, field->offset, text, part};
    return (rest ? find_component(field, rest, value) : is_number(field->type)) ||
           schema_refuse(reader, "one number of bodyState, such as \"position.y\" or \"speed\"", json);
}

static bool read_place(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    Place *place = value;
    return cJSON_IsString(json) ? schema_read(reader, &type_name, json, (void *)&place->body)
                                : schema_read(reader, &type_point, json, &place->point);
}

static const Type reading_type = {
    .label = "string", .schema = "\"type\":\"string\"", .size = sizeof(Reading), .read = read_reading};
static const Type place_type = {
    .label = "name or [x,y,z]",
    .schema = "\"anyOf\":[{\"type\":\"string\"},{\"type\":\"array\",\"items\":{\"type\":\"number\"}}]",
    .size = sizeof(Place),
    .read = read_place};

static const Field measure_fields[] = {
    {"body", &type_name, "The body whose field is measured", AT(Measure, body)},
    {"field", &reading_type, "A number of bodyState, such as \"position.y\" or \"speed\"",
     AT(Measure, field)},
    {"distance", LIST_OF(&place_type), "Measures between two bodies' origins, or a body and a point",
     AT(Measure, distance), .min = 2, .max = 2},
    {0},
};
const Type measure_type = {RECORD(Measure, measure_fields)};

bool measure_check(const Measure *measure, Fault *fault) {
    if (measure->distance.count > 0) {
        return (!measure->body && !measure->field.type) ||
               fault_set(fault, FAULT_INVALID, "distance", "cannot be given with `body` or `field`");
    }
    return (measure->body && measure->field.type) ||
           fault_set(fault, FAULT_INVALID, measure->body ? "field" : "body",
                     "is required: give `body` and `field`, or `distance`");
}

bool measure_check_names(const Measure *measure, const PhysdWorld *physics, Fault *fault) {
    PhysdBodyId id;
    for (uint32_t i = 0; i < measure->distance.count; i++) {
        const char *body = ((const Place *)measure->distance.items)[i].body;
        if (body && !body_need(physics, body, NULL, &id, fault)) {
            return fault_in_item(fault, "distance", i);
        }
    }
    return !measure->body || body_need(physics, measure->body, "body", &id, fault);
}

static PhysdPoint locate(const Place *place, const PhysdWorld *physics) {
    if (!place->body) {
        return place->point;
    }
    PhysdBodyId id = physd_body_find(physics, place->body);
    return id.generation ? physd_body_get(physics, id).position : (PhysdPoint){NAN, NAN, NAN};
}

double measure_read(const Measure *measure, const PhysdWorld *physics) {
    if (measure->distance.count > 0) {
        const Place *places = measure->distance.items;
        PhysdPoint a = locate(&places[0], physics);
        PhysdPoint b = locate(&places[1], physics);
        return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z));
    }
    PhysdBodyId id = physd_body_find(physics, measure->body);
    if (id.generation == 0) {
        return NAN;
    }
    union {
        BodyView of_body;
        char of_part[PART_VIEW_BYTES];
    } view;
    if (!measure->field.part) {
        view.of_body = body_view(physics, id);
    } else if (!measure->field.part->look(physics, id, &view)) {
        return NAN;
    }
    const void *value = (const char *)&view + measure->field.offset;
    const Type *type = measure->field.type;
    if (type == &type_bool || type == &type_u32) {
        return type == &type_bool ? *(const bool *)value : *(const uint32_t *)value;
    }
    return type == &type_float ? *(const float *)value : *(const double *)value;
}
