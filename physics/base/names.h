// Unique names for numbered things, found by number or by text.
#ifndef PHYSICS_BASE_NAMES_H
#define PHYSICS_BASE_NAMES_H

#include "physd/base.h"
#include "physics/base/lookup.h"

typedef struct Names {
    ARRAY(char) text;
    IndexArray starts; // by number: where in the text its name is, or NONE
    Lookup lookup;
    uint32_t garbage;   // bytes of text that belong to no name
    uint64_t generated; // how many names have been made up
} Names;

// For a list of a world's arrays.
#define NAMES_ARRAYS(X, names) \
    X(names.text)              \
    X(names.starts)            \
    X(names.lookup.slots)

static inline const char *names_get(const Names *names, uint32_t number) {
    return names->text.items + names->starts.items[number];
}

uint64_t name_hash(const char *name);

// The number with this name, or NONE.
uint32_t names_find(const Names *names, const char *name);

// Whether `name` is well formed, and free or already that of `number`, which may be NONE. `noun` is for
// messages.
bool names_check(const Names *names, const char *name, uint32_t number, const char *noun, PhysdError *error);

// A name among those of one call, and its place there.
typedef struct ListedName {
    const char *name;
    uint32_t item;
} ListedName;

// Whether no name is listed twice. Reorders the list.
bool names_check_distinct(ListedName *list, uint32_t count, PhysdError *error);

// Names `number`, which has no name. NULL makes one up from `noun`.
void names_set(Escape *escape, Names *names, uint32_t number, const char *name, const char *noun);

void names_clear(Escape *escape, Names *names, uint32_t number);

#endif
