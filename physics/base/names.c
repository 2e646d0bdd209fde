// Names live in one block of text, which is compacted once half of it is garbage.
#include "physics/base/names.h"

#include "physics/base/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

uint64_t name_hash(const char *name) {
    return XXH3_64bits(name, strlen(name));
}

uint32_t names_find(const Names *names, const char *name) {
    uint64_t hash = name_hash(name);
    uint32_t probe = 0;
    uint32_t number = lookup_next(&names->lookup, hash, &probe);
    while (number != NONE && strcmp(names_get(names, number), name) != 0) {
        number = lookup_next(&names->lookup, hash, &probe);
    }
    return number;
}

bool names_check(const Names *names, const char *name, uint32_t number, const char *noun, PhysdError *error) {
    size_t length = strlen(name);
    if (length == 0 || length > PHYSD_MAX_NAME_BYTES) {
        return error_set(error, PHYSD_INVALID, "name", "must have from 1 to %d bytes, got %zu",
                         PHYSD_MAX_NAME_BYTES, length);
    }
    uint32_t holder = names_find(names, name);
    return holder == NONE || holder == number ||
           error_set(error, PHYSD_DUPLICATE, "name", "a %s named \"%s\" already exists; names are unique",
                     noun, name);
}

static int compare_listed(const void *left, const void *right) {
    const ListedName *a = left;
    const ListedName *b = right;
    int by_name = strcmp(a->name, b->name);
    return by_name != 0 ? by_name : compare_numbers(a->item, b->item);
}

bool names_check_distinct(ListedName *list, uint32_t count, PhysdError *error) {
    if (count > 1) {
        qsort(list, count, sizeof *list, compare_listed);
    }
    for (uint32_t i = 1; i < count; i++) {
        if (strcmp(list[i - 1].name, list[i].name) == 0) {
            error_set(error, PHYSD_DUPLICATE, "name", "\"%s\" is also the name of item %u; names are unique",
                      list[i].name, list[i - 1].item);
            return error_at_item(error, list[i].item);
        }
    }
    return true;
}

static void append(Escape *escape, Names *names, uint32_t number, const char *name) {
    uint32_t start = names->text.count;
    size_t size = strlen(name) + 1;
    char *text = raw_array_resize(escape, &names->text.raw, 1, start + size);
    memcpy(text + start, name, size);
    names->starts.items[number] = start;
}

void names_set(Escape *escape, Names *names, uint32_t number, const char *name, const char *noun) {
    char own[PHYSD_MAX_NAME_BYTES + 1]; // `name` may be in the text, which is about to move
    if (name != NULL) {
        (void)snprintf(own, sizeof own, "%s", name);
    } else {
        do {
            (void)snprintf(own, sizeof own, "%s%" PRIu64, noun, ++names->generated);
        } while (names_find(names, own) != NONE);
    }
    while (names->starts.count <= number) {
        *(uint32_t *)raw_array_push(escape, &names->starts.raw, sizeof(uint32_t)) = NONE;
    }
    append(escape, names, number, own);
    lookup_insert(escape, &names->lookup, name_hash(own), number);
}

static void compact(Escape *escape, Names *names) {
    uint32_t live = names->text.count - names->garbage;
    RawArray fresh = {0};
    raw_array_reserve(escape, &fresh, 1, live);
    RawArray old = names->text.raw;
    names->text.raw = fresh;
    names->garbage = 0;
    for (uint32_t number = 0; number < names->starts.count; number++) {
        if (names->starts.items[number] != NONE) {
            append(escape, names, number, (const char *)old.items + names->starts.items[number]);
        }
    }
    raw_array_release(&old, NULL);
}

void names_clear(Escape *escape, Names *names, uint32_t number) {
    const char *name = names_get(names, number);
    lookup_remove(&names->lookup, name_hash(name), number);
    names->garbage += (uint32_t)strlen(name) + 1;
    names->starts.items[number] = NONE;
    if (names->garbage > names->text.count / 2 + names->starts.count) {
        compact(escape, names);
    }
}
