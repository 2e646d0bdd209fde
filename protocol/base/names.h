// Comparing names: leniently, by glob, and by nearness for suggestions.
#ifndef PROTOCOL_BASE_NAMES_H
#define PROTOCOL_BASE_NAMES_H

#include "protocol/base/fault.h"

// Ignores case and underscores.
bool name_equals(const char *a, const char *b);

// A shell glob, which also matches the name that is spelled exactly like it. NULL matches every name.
bool name_matches(const char *glob, const char *name);
bool name_is_glob(const char *text);

// Start one as `{.wanted = name}`, offer it every known name, then append it to a fault.
typedef struct Suggestion {
    const char *wanted;
    const char *nearest;
    size_t distance;
    size_t effort;
    size_t count;
    char known[640]; // the names so far, while they fit
    size_t listed, known_length;
} Suggestion;

// Returns false once enough effort has gone into the search. The name must outlive the suggestion.
bool suggestion_offer(Suggestion *suggestion, const char *name);

// Appends `; did you mean "x"?` if a name is near, and the known names if none is or it is only a guess.
// Returns false.
bool suggestion_append(const Suggestion *suggestion, Fault *fault);

#endif
