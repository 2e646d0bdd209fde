// The lines of a recording, and its checksum.
#include "protocol/replay/recording.h"

#include "physd/rig.h"
#include "protocol/json/reader.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define MARK "physd_recording"
#define SEAL_START "{\"checksum\":\""

enum { HASH_DIGITS = 16, SEAL_BYTES = 32 };

// Takes the next line that is not blank. Line ends are no part of it, since tools such as git rewrite them.
static Span take_line(Span *rest, size_t *number) {
    Span line = {rest->text, 0};
    while (line.size == 0 && rest->size > 0) {
        const char *end = memchr(rest->text, '\n', rest->size);
        line = (Span){rest->text, end ? (size_t)(end - rest->text) : rest->size};
        size_t taken = line.size + (end != NULL);
        *rest = (Span){rest->text + taken, rest->size - taken};
        line.size -= line.size > 0 && line.text[line.size - 1] == '\r';
        ++*number;
    }
    return line;
}

static size_t format_seal(char seal[SEAL_BYTES], Span text) {
    uint64_t checksum = 0;
    size_t number = 0;
    for (Span line; (line = take_line(&text, &number)).size > 0;) {
        checksum = XXH3_64bits_withSeed(line.text, line.size, checksum);
    }
    return (size_t)snprintf(seal, SEAL_BYTES, SEAL_START "%016" PRIx64 "\"}", checksum);
}

void recording_seal(Buffer *text) {
    char seal[SEAL_BYTES];
    format_seal(seal, (Span){text->data, text->size});
    buffer_printf(text, "%s\n", seal);
}

static void end_line(JsonWriter *json) {
    json_end_object(json);
    buffer_append_text(json->buffer, "\n");
}

void recording_write_start(Buffer *text, const WorldImage *image, uint64_t last_tick) {
    JsonWriter json = {.buffer = text};
    json_begin_object(&json, NULL);
    json_uint(&json, MARK, RECORDING_FORMAT);
    json_uint(&json, "revision", PHYSD_SOLVER_REVISION);
    json_uint(&json, "first_tick", physd_world_tick(image->physics));
    json_uint(&json, "last_tick", last_tick);
    end_line(&json);
    // A plain scene has particles only to within rounding, and none of a rig's secondary motion.
    bool exact = image->start || physd_world_soft_count(image->physics) > 0 ||
                 physd_world_rig_count(image->physics) > 0;
    scene_write(&(JsonWriter){.buffer = text}, NULL, image, exact ? SCENE_EXACT : 0);
    buffer_append_text(text, "\n");
}

void recording_write_edit(Buffer *text, const JournalEntry *edit) {
    JsonWriter json = {.buffer = text};
    json_begin_object(&json, NULL);
    json_string(&json, "tool", edit->name);
    json_raw(&json, "arguments", edit->arguments, edit->arguments_size);
    end_line(&json);
}

static void write_body(JsonWriter *json, const TrackedBody *body) {
    json_begin_array(json, NULL);
    json_string(json, NULL, body->name);
    json_point(json, NULL, body->motion.position);
    json_quat(json, NULL, body->motion.rotation);
    json_vec3(json, NULL, body->motion.velocity);
    json_vec3(json, NULL, body->motion.angular_velocity);
    json_bool(json, NULL, body->motion.sleeping);
    json_end_array(json);
}

void recording_write_frame(Buffer *text, const PhysdWorld *physics, const Tracker *updated) {
    JsonWriter json = {.buffer = text};
    json_begin_object(&json, NULL);
    json_uint(&json, "tick", physd_world_tick(physics));
    json_hash(&json, "hash", physd_world_hash(physics));
    if (tracker_next_removed(updated, NULL)) {
        tracker_write_removed(&json, updated);
    }
    if (tracker_changed_count(updated) > 0) {
        json_begin_array(&json, "bodies");
        for (size_t i = 0; i < tracker_changed_count(updated); i++) {
            write_body(&json, tracker_changed(updated, i));
        }
        json_end_array(&json);
    }
    end_line(&json);
}

static Span without_mark(Span text) {
    size_t size = json_mark_size(text.text, text.size);
    return (Span){text.text + size, text.size - size};
}

static bool starts_with(Span text, const char *start) {
    return text.size >= strlen(start) && memcmp(text.text, start, strlen(start)) == 0;
}

bool recording_is_one(Span text) {
    return starts_with(without_mark(text), "{\"" MARK "\"");
}

static const Field header_fields[] = {
    {MARK, &type_u32, AT(RecordingHeader, format), .flags = FIELD_REQUIRED},
    {"revision", &type_u32, AT(RecordingHeader, revision), .flags = FIELD_REQUIRED},
    {"first_tick", &type_u64, AT(RecordingHeader, first_tick), .flags = FIELD_REQUIRED},
    {"last_tick", &type_u64, AT(RecordingHeader, last_tick), .flags = FIELD_REQUIRED},
    {0},
};
static const Type header_type = {RECORD(RecordingHeader, header_fields)};

// A later format may differ in anything else, so its number is looked at first.
static bool read_header(Span line, RecordingHeader *header, Fault *fault) {
    cJSON *tree = json_read(line.text, line.size, fault);
    double format = cJSON_GetNumberValue(json_member(tree, MARK));
    bool later = format > RECORDING_FORMAT;
    bool valid = format == RECORDING_FORMAT &&
                 schema_read(&(Reader){.fault = fault}, &header_type, tree, header) &&
                 header->first_tick <= header->last_tick;
    cJSON_Delete(tree);
    if (later) {
        return fault_set(fault, FAULT_INVALID, NULL,
                         "this physd reads recordings of format %d, and this is of %g", RECORDING_FORMAT,
                         format);
    }
    return valid ||
           fault_set(fault, FAULT_SYNTAX, NULL, "the recording is damaged: its first line is no header");
}

static size_t trim_line_ends(Span text) {
    while (text.size > 0 && (text.text[text.size - 1] == '\n' || text.text[text.size - 1] == '\r')) {
        text.size--;
    }
    return text.size;
}

// Leaves the text without its last line.
static bool check_seal(Span *text, Fault *fault) {
    size_t end = trim_line_ends(*text);
    const char *before = memrchr(text->text, '\n', end);
    text->size = before ? (size_t)(before - text->text) + 1 : 0;
    Span found = {text->text + text->size, end - text->size};
    char seal[SEAL_BYTES];
    if (!starts_with(found, SEAL_START) || found.size != format_seal(seal, *text)) {
        return fault_set(fault, FAULT_SYNTAX, NULL,
                         "the recording is cut short: it does not end with its checksum");
    }
    return starts_with(found, seal) ||
           fault_set(fault, FAULT_SYNTAX, NULL,
                     "the recording is damaged or was edited: its checksum does not match");
}

bool recording_open(Recording *recording, Span text, Fault *fault) {
    text = without_mark(text);
    *recording = (Recording){.rest = text};
    if (!read_header(take_line(&recording->rest, &recording->line), &recording->header, fault) ||
        !check_seal(&text, fault)) {
        return false;
    }
    recording->rest = (Span){text.text, trim_line_ends(text)};
    recording->line = 0;
    take_line(&recording->rest, &recording->line);
    recording->scene = take_line(&recording->rest, &recording->line);
    return true;
}

// Rotations are taken as they stand, where type_quat would normalise them.
static bool read_numbers(const cJSON *array, int count, double *numbers) {
    int found = 0;
    for (const cJSON *item = cJSON_IsArray(array) ? array->child : NULL; item; item = item->next) {
        if (found == count || !cJSON_IsNumber(item) || fabs(item->valuedouble) > FLT_MAX) {
            return false;
        }
        numbers[found++] = item->valuedouble;
    }
    return found == count;
}

static bool read_body(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    double p[3], q[4], v[3], w[3];
    const char *name =
        cJSON_IsArray(json) && cJSON_GetArraySize(json) == 6 ? cJSON_GetStringValue(json->child) : NULL;
    if (!name || !read_numbers(cJSON_GetArrayItem(json, 1), 3, p) ||
        !read_numbers(cJSON_GetArrayItem(json, 2), 4, q) ||
        !read_numbers(cJSON_GetArrayItem(json, 3), 3, v) ||
        !read_numbers(cJSON_GetArrayItem(json, 4), 3, w) || !cJSON_IsBool(cJSON_GetArrayItem(json, 5))) {
        return schema_refuse(reader, "[name, position, rotation, velocity, angular_velocity, sleeping]",
                             json);
    }
    *(RecordedBody *)value = (RecordedBody){name,
                                            {{p[0], p[1], p[2]},
                                             {(float)q[0], (float)q[1], (float)q[2], (float)q[3]},
                                             {(float)v[0], (float)v[1], (float)v[2]},
                                             {(float)w[0], (float)w[1], (float)w[2]},
                                             cJSON_IsTrue(cJSON_GetArrayItem(json, 5))}};
    return true;
}

static bool read_hash(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    const char *text = cJSON_GetStringValue(json);
    if (!text || strspn(text, "0123456789abcdef") != HASH_DIGITS || text[HASH_DIGITS]) {
        return schema_refuse(reader, type_hash.label, json);
    }
    *(uint64_t *)value = strtoull(text, NULL, 16);
    return true;
}

static const Type recorded_body_type = {.label = "array", .size = sizeof(RecordedBody), .read = read_body};
static const Type recorded_hash_type = {.label = "string", .size = sizeof(uint64_t), .read = read_hash};

static const Field line_fields[] = {
    {"tick", &type_u64, AT(RecordedLine, tick)},
    {"hash", &recorded_hash_type, AT(RecordedLine, hash)},
    {"removed", &type_names, AT(RecordedLine, removed)},
    {"bodies", LIST_OF(&recorded_body_type), AT(RecordedLine, bodies)},
    {"edit", &subcall_type, AT(RecordedLine, edit), .flags = FIELD_INLINE},
    {0},
};

static bool finish_line(Reader *reader, void *record) {
    const RecordedLine *line = record;
    bool sound = is_given(line, &line->edit)
                     ? line->edit.command.tool->kind == TOOL_EDIT && !is_given(line, &line->tick)
                     : is_given(line, &line->tick) && is_given(line, &line->hash);
    return sound || fault_set(reader->fault, FAULT_INVALID, NULL, "is neither a frame nor an edit");
}

static const Type line_type = {RECORD(RecordedLine, line_fields), .finish = finish_line};

bool recording_read_line(Recording *recording, Reader *reader, RecordedLine *line) {
    Span text = take_line(&recording->rest, &recording->line);
    cJSON *tree = json_read(text.text, text.size, reader->fault);
    return (tree && schema_keep_tree(reader, tree) && schema_read(reader, &line_type, tree, line)) ||
           fault_append(reader->fault, " (line %zu of the recording)", recording->line);
}
