// Tidying a mesh file before assimp reads it, and looking it over afterwards if that failed.
#include "tools/import/mesh_text.h"

#include "protocol/json/reader.h"
#include "tools/import/xml.h"

#include <ctype.h>
#include <string.h>

enum { STL_HEADER_BYTES = 84, STL_TRIANGLE_BYTES = 50 };

static bool holds(const Buffer *contents, const char *bytes, size_t size) {
    return contents->size > 0 && memmem(contents->data, contents->size, bytes, size);
}

static bool starts_with(const Buffer *contents, const char *start) {
    return contents->size >= strlen(start) && memcmp(contents->data, start, strlen(start)) == 0;
}

static bool is_binary(const Buffer *contents) {
    return holds(contents, "", 1) || (starts_with(contents, "ply") && holds(contents, "format binary", 13));
}

// The size that the header of a binary STL file gives it; 0 for another kind of file.
static uint64_t stl_stated_size(const char *path, const Buffer *contents) {
    uint32_t triangles;
    if (!files_named_as(path, ".stl") || contents->size < STL_HEADER_BYTES || !is_binary(contents)) {
        return 0;
    }
    memcpy(&triangles, contents->data + STL_HEADER_BYTES - sizeof triangles, sizeof triangles);
    return STL_HEADER_BYTES + (uint64_t)STL_TRIANGLE_BYTES * triangles;
}

// Drops white space at the start and after each `end`, unless a backslash carries that line on.
static void drop_space_after(Buffer *text, char end) {
    size_t kept = 0;
    bool dropping = true;
    for (size_t i = 0; i < text->size; i++) {
        char next = text->data[i];
        if (next == '\r' && i + 1 < text->size && text->data[i + 1] == '\n') {
            continue;
        }
        if (!dropping || !isspace((unsigned char)next)) {
            dropping = next == end && (kept == 0 || text->data[kept - 1] != '\\');
            text->data[kept++] = next;
        }
    }
    text->size = kept;
}

void mesh_text_tidy(const char *path, Buffer *contents) {
    uint64_t stated = stl_stated_size(path, contents);
    if (stated > 0 && contents->size > stated && contents->size < stated + STL_TRIANGLE_BYTES) {
        contents->size = stated; // some programs end it with a line end, or pad it
    }
    if (contents->size == 0 || is_binary(contents)) {
        return;
    }
    buffer_consume(contents, json_mark_size(contents->data, contents->size));
    drop_space_after(contents, files_named_as(path, ".dae") ? '>' : '\n');
    if (files_named_as(path, ".stl")) {
        for (size_t i = 0; i < contents->size; i++) {
            contents->data[i] = (char)tolower((unsigned char)contents->data[i]);
        }
    }
}

// False if something is wrong with it.
static bool check_contents(const char *path, const Buffer *contents, Fault *why) {
    if (contents->size == 0) {
        return fault_set(why, FAULT_FILE, NULL, "it is empty");
    }
    if (starts_with(contents, "\xFF\xFE") || starts_with(contents, "\xFE\xFF")) {
        return fault_set(why, FAULT_FILE, NULL, "it is UTF-16; save the text as UTF-8");
    }
    if (starts_with(contents, "version https://git-lfs")) {
        return fault_set(why, FAULT_FILE, NULL, "it only points to a file in Git LFS; run `git lfs pull`");
    }
    uint64_t stated = stl_stated_size(path, contents);
    if (stated > 0 && stated != contents->size) {
        return fault_set(why, FAULT_FILE, NULL, "its header promises %llu bytes, but it has %zu",
                         (unsigned long long)stated, contents->size);
    }
    if (files_named_as(path, ".gltf")) {
        cJSON *tree = json_parse(contents->data, contents->size, why);
        bool parsed = tree != NULL;
        cJSON_Delete(tree);
        return parsed;
    }
    return !files_named_as(path, ".dae") || xml_parse(contents, why);
}

bool mesh_text_diagnose(const Files *files, const char *path, Fault *why) {
    Buffer contents = {0};
    bool found = files_read(files, path, &contents, why) && !check_contents(path, &contents, why);
    buffer_free(&contents);
    return found;
}
