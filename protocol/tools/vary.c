// Sweeping fields of actions over a grid.
#include "protocol/tools/vary.h"

#include "protocol/base/names.h"
#include "protocol/json/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Axis {
    Given given;
    uint32_t action;
    const char *field;
    List values; // of cJSON *
    double from, to;
    uint32_t count;
} Axis;

static const Field axis_fields[] = {
    {"action", &type_u32, "Which of `actions`, by index", AT(Axis, action)},
    {"field", &type_name, "A path in its arguments, such as \"impulse.x\" or \"bodies[0].mass\"; or \"at\"",
     AT(Axis, field), .flags = FIELD_REQUIRED},
    {"values", LIST_OF(&type_any), "The values to try", AT(Axis, values), .min = 1, .max = VARY_MAX_VARIANTS},
    {"from", &type_double, "Or the first of evenly spaced numbers", AT(Axis, from), .flags = FIELD_OPTIONAL,
     .min = -1e30, .max = 1e30},
    {"to", &type_double, "And the last", AT(Axis, to), .flags = FIELD_OPTIONAL, .min = -1e30, .max = 1e30},
    {"count", &type_u32, "And how many", AT(Axis, count), .flags = FIELD_OPTIONAL, .min = 2,
     .max = VARY_MAX_VARIANTS},
    {0},
};

// A range becomes a list of values, so that the rest knows only lists.
static bool finish_axis(Reader *reader, void *record) {
    Axis *axis = record;
    int range_fields = is_given(axis, &axis->from) + is_given(axis, &axis->to) + is_given(axis, &axis->count);
    if (range_fields != (axis->values.count > 0 ? 0 : 3)) {
        return fault_set(reader->fault, FAULT_INVALID, NULL, "give either values, or from, to and count");
    }
    if (axis->values.count > 0) {
        return true;
    }
    cJSON *numbers = schema_alloc(reader, axis->count, sizeof *numbers);
    cJSON **values = (cJSON **)schema_alloc(reader, axis->count, sizeof *values);
    for (uint32_t i = 0; numbers && values && i < axis->count; i++) {
        double value =
            i + 1 == axis->count ? axis->to : axis->from + (axis->to - axis->from) * i / (axis->count - 1);
        numbers[i] = (cJSON){.type = cJSON_Number, .valuedouble = value};
        values[i] = &numbers[i];
    }
    axis->values = (List){(void *)values, axis->count};
    return numbers && values;
}

const Type vary_axis_type = {
    RECORD(Axis, axis_fields),
    .finish = finish_axis,
    .topic = "vary",
    .about = "One axis of sim_try's grid: a field of one action, and the values that it takes. Several axes "
             "give every combination.",
    .example = "{\"tool\":\"sim_try\",\"arguments\":{\"ticks\":60,\"actions\":[{\"tool\":\"body_set\","
               "\"arguments\":{\"body\":\"crate\","
               "\"velocity\":[0,0,0]}}],\"vary\":[{\"field\":\"velocity.y\",\"values\":[0,5]},{\"field\":"
               "\"at\",\"values\":[0,20]}],"
               "\"watch\":[\"crate\"]}}",
};

double vary_count(List axes) {
    double count = 1;
    for (uint32_t i = 0; i < axes.count; i++) {
        count *= ((const Axis *)axes.items)[i].values.count;
    }
    return count;
}

static const cJSON *value_at(List axes, uint32_t index, uint32_t variant) {
    const Axis *all = axes.items;
    for (uint32_t later = index + 1; later < axes.count; later++) {
        variant /= all[later].values.count;
    }
    return ((cJSON *const *)all[index].values.items)[variant % all[index].values.count];
}

// An array is indexed by a number, or by x, y, z or w.
static cJSON *find_child(const cJSON *parent, const char *step) {
    static const char *const axes[] = {"x", "y", "z", "w"};
    int index = 0;
    for (cJSON *child = parent ? parent->child : NULL; child; child = child->next, index++) {
        char number[16];
        snprintf(number, sizeof number, "%d", index);
        if (cJSON_IsObject(parent)
                ? name_equals(child->string, step)
                : strcmp(number, step) == 0 || (index < 4 && name_equals(axes[index], step))) {
            return child;
        }
    }
    return NULL;
}

static bool contains(const cJSON *tree, const cJSON *value) {
    bool found = tree == value;
    for (const cJSON *child = tree->child; child && !found; child = child->next) {
        found = contains(child, value);
    }
    return found;
}

// The values that the axes so far have put into one variant.
typedef struct Placed {
    const cJSON *values[VARY_MAX_AXES];
    uint32_t count;
} Placed;

static bool check_unvaried(const cJSON *old, const Placed *earlier, Fault *fault) {
    for (uint32_t i = 0; i < earlier->count; i++) {
        if (contains(old, earlier->values[i])) {
            return fault_set(fault, FAULT_INVALID, "field",
                             "replaces what vary[%u] sets, which would then have no effect; "
                             "`action` picks another action",
                             i);
        }
    }
    return true;
}

static bool put_value(cJSON *action, const char *field, const cJSON *value, Placed *earlier, Fault *fault) {
    char path[PHYSD_MAX_NAME_BYTES + 1];
    snprintf(path, sizeof path, "%s", field);
    char *rest = NULL;
    const char *step = strtok_r(path, ".[]", &rest);
    bool whole = step && (name_equals(step, "at") || name_equals(step, "arguments"));
    cJSON *parent = whole ? action : find_child(action, "arguments");
    for (const char *next; step && (next = strtok_r(NULL, ".[]", &rest)); step = next) {
        parent = find_child(parent, step);
    }
    cJSON *old = step ? find_child(parent, step) : NULL;
    if (!old && !(step && cJSON_IsObject(parent))) {
        return fault_set(fault, FAULT_NOT_FOUND, "field",
                         "the action's arguments have no \"%s\"; give it there with any value", field);
    }
    if (old && !check_unvaried(old, earlier, fault)) {
        return false;
    }
    cJSON *copy = cJSON_Duplicate(value, true);
    earlier->values[earlier->count++] = copy;
    bool placed = copy && (cJSON_IsArray(parent) ? cJSON_ReplaceItemViaPointer(parent, old, copy)
                                                 : cJSON_AddItemToObject(parent, step, copy));
    if (!placed) {
        cJSON_Delete(copy);
    } else if (old && cJSON_IsObject(parent)) {
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, old));
    }
    return placed || fault_no_memory(fault);
}

cJSON *vary_actions(Reader *reader, List axes, uint32_t variant, const cJSON *actions) {
    cJSON *copy = schema_keep_tree(reader, cJSON_Duplicate(actions, true));
    Placed earlier = {0};
    for (uint32_t i = 0; copy && i < axes.count; i++) {
        const Axis *axis = (const Axis *)axes.items + i;
        uint32_t count = (uint32_t)cJSON_GetArraySize(copy);
        bool placed = axis->action < count
                          ? put_value(cJSON_GetArrayItem(copy, (int)axis->action), axis->field,
                                      value_at(axes, i, variant), &earlier, reader->fault)
                          : fault_set(reader->fault, FAULT_INVALID, "action",
                                      "must be below the count of actions (%u), got %u", count, axis->action);
        if (!placed) {
            fault_in_item(reader->fault, "vary", i);
            return NULL;
        }
    }
    return copy;
}

void vary_write_values(JsonWriter *json, const char *key, List axes, uint32_t variant) {
    json_begin_array(json, key);
    for (uint32_t i = 0; i < axes.count; i++) {
        json_tree(json, NULL, value_at(axes, i, variant));
    }
    json_end_array(json);
}
