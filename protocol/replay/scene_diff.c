// Both worlds are written as scenes, so that spelling, units and defaults make no difference.
#include "protocol/replay/scene_diff.h"

#include "protocol/json/reader.h"
#include "protocol/scene/scene.h"

#include <stdlib.h>
#include <string.h>

enum {
    LISTED_DIFFERENCES = 20,
    SHOWN_BYTES = 400, // of a value; a longer one, such as a mesh, is only described
    WHOLE_NUMBERS = 4, // an array this short is a vector, and is shown whole
};

typedef struct Diff {
    JsonWriter *json;
    Buffer path;
    uint64_t count;
} Diff;

static void write_value(JsonWriter *json, const char *key, const cJSON *value) {
    Buffer text = {0};
    json_tree(&(JsonWriter){.buffer = &text}, NULL, value);
    if (text.size <= SHOWN_BYTES && !text.failed) {
        json_raw(json, key, text.data, text.size);
    } else {
        json_format(json, key, "%s of %d items", json_kind_name(value), cJSON_GetArraySize(value));
    }
    buffer_free(&text);
}

static void note(Diff *diff, const cJSON *recorded, const cJSON *given) {
    if (diff->count++ >= LISTED_DIFFERENCES) {
        return;
    }
    json_begin_object(diff->json, NULL);
    json_string_sized(diff->json, "path", diff->path.data, diff->path.size);
    if (recorded) {
        write_value(diff->json, "recorded", recorded);
    }
    if (given) {
        write_value(diff->json, "given", given);
    }
    json_end_object(diff->json);
}

static void diff_values(Diff *diff, const cJSON *recorded, const cJSON *given);

// Compares under the path as it has just been extended, then cuts the path back to `size`.
static void diff_inside(Diff *diff, size_t size, const cJSON *recorded, const cJSON *given) {
    diff->json->buffer->failed |= diff->path.failed;
    diff_values(diff, recorded, given);
    buffer_truncate(&diff->path, size);
}

static void diff_objects(Diff *diff, const cJSON *recorded, const cJSON *given) {
    size_t size = diff->path.size;
    const char *format = size ? ".%s" : "%s";
    for (const cJSON *member = recorded->child; member; member = member->next) {
        buffer_printf(&diff->path, format, member->string);
        diff_inside(diff, size, member, json_member(given, member->string));
    }
    for (const cJSON *member = given->child; member; member = member->next) {
        if (!json_member(recorded, member->string)) {
            buffer_printf(&diff->path, format, member->string);
            diff_inside(diff, size, NULL, member);
        }
    }
}

typedef struct Named {
    const char *name;
    const cJSON *item;
    size_t place;
    bool paired;
} Named;

static const char *name_of(const cJSON *item) {
    return cJSON_GetStringValue(json_member(item, "name"));
}

static bool has_only_named_items(const cJSON *array) {
    const cJSON *item = array->child;
    while (item && name_of(item)) {
        item = item->next;
    }
    return !item;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Named *)a)->name, ((const Named *)b)->name);
}

// Order counts too, since it is the order in which the solver meets them.
static void note_order(Diff *diff, const char *earlier, const char *later) {
    if (diff->count++ < LISTED_DIFFERENCES) {
        json_begin_object(diff->json, NULL);
        json_string_sized(diff->json, "path", diff->path.data, diff->path.size);
        json_format(diff->json, "recorded", "%s comes before %s", earlier, later);
        json_format(diff->json, "given", "%s comes before %s", later, earlier);
        json_end_object(diff->json);
    }
}

static void diff_by_name(Diff *diff, const cJSON *recorded, const cJSON *given) {
    size_t size = diff->path.size, count = 0;
    Named *index = calloc((size_t)cJSON_GetArraySize(given) + 1, sizeof *index);
    if (!index) {
        diff->json->buffer->failed = true;
        return;
    }
    for (const cJSON *item = given->child; item; item = item->next, count++) {
        index[count] = (Named){name_of(item), item, count, false};
    }
    qsort(index, count, sizeof *index, compare_names);
    const Named *previous = NULL;
    bool in_order = true;
    for (const cJSON *item = recorded->child; item; item = item->next) {
        Named *other = bsearch(&(Named){.name = name_of(item)}, index, count, sizeof *index, compare_names);
        if (other && previous && in_order && other->place < previous->place) {
            note_order(diff, previous->name, other->name);
            in_order = false;
        }
        if (other) {
            other->paired = true;
            previous = other;
        }
        buffer_printf(&diff->path, "[\"%s\"]", name_of(item));
        diff_inside(diff, size, item, other ? other->item : NULL);
    }
    for (size_t i = 0; i < count; i++) {
        if (!index[i].paired) {
            buffer_printf(&diff->path, "[\"%s\"]", index[i].name);
            diff_inside(diff, size, NULL, index[i].item);
        }
    }
    free(index);
}

static bool is_vector(const cJSON *array) {
    return cJSON_IsNumber(array->child) && !cJSON_GetArrayItem(array, WHOLE_NUMBERS);
}

// cJSON_Compare would call two numbers equal that are a bit apart.
static bool values_are_equal(const cJSON *a, const cJSON *b) {
    if (a->type != b->type || (cJSON_IsNumber(a) && a->valuedouble != b->valuedouble) ||
        (cJSON_IsString(a) && strcmp(a->valuestring, b->valuestring) != 0)) {
        return false;
    }
    for (a = a->child, b = b->child; a && b && values_are_equal(a, b); a = a->next) {
        b = b->next;
    }
    return !a && !b;
}

static void diff_values(Diff *diff, const cJSON *recorded, const cJSON *given) {
    bool arrays = recorded && given && cJSON_IsArray(recorded) && cJSON_IsArray(given);
    if (recorded && given && cJSON_IsObject(recorded) && cJSON_IsObject(given)) {
        diff_objects(diff, recorded, given);
    } else if (arrays && has_only_named_items(recorded) && has_only_named_items(given)) {
        diff_by_name(diff, recorded, given);
    } else if (arrays && !is_vector(recorded) && cJSON_GetArraySize(recorded) == cJSON_GetArraySize(given)) {
        size_t size = diff->path.size, place = 0;
        for (const cJSON *a = recorded->child, *b = given->child; a && b; a = a->next, b = b->next) {
            buffer_printf(&diff->path, "[%zu]", place++);
            diff_inside(diff, size, a, b);
        }
    } else if (!recorded || !given || !values_are_equal(recorded, given)) {
        note(diff, recorded, given);
    }
}

static cJSON *tree_of(PhysdWorld *physics, Fault *fault) {
    Buffer text = {0};
    scene_write(&(JsonWriter){.buffer = &text}, NULL, &(WorldImage){.physics = physics}, 0);
    cJSON *tree = !text.failed || fault_no_memory(fault) ? json_parse(text.data, text.size, fault) : NULL;
    buffer_free(&text);
    return tree;
}

bool scene_diff_write(JsonWriter *json, PhysdWorld *recorded, PhysdWorld *given, Fault *fault) {
    cJSON *before = tree_of(recorded, fault);
    cJSON *after = before ? tree_of(given, fault) : NULL;
    bool written = after != NULL;
    if (written) {
        Diff diff = {.json = json};
        json_begin_array(json, "scene_differences");
        diff_values(&diff, before, after);
        json_end_array(json);
        json_uint(json, "scene_difference_count", diff.count);
        buffer_free(&diff.path);
    }
    cJSON_Delete(before);
    cJSON_Delete(after);
    return written;
}
