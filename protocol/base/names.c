// Comparing names.
#include "protocol/base/names.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum {
    COMPARED_BYTES = 64,   // of each name, for nearness
    MAX_EFFORT = 20000000, // table cells: a few tens of milliseconds
};

static char lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

bool name_equals(const char *a, const char *b) {
    for (;; a++, b++) {
        while (*a == '_') {
            a++;
        }
        while (*b == '_') {
            b++;
        }
        if (lower(*a) != lower(*b)) {
            return false;
        }
        if (*a == '\0') {
            return true;
        }
    }
}

bool name_matches(const char *glob, const char *name) {
    return !glob || strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

bool name_is_glob(const char *text) {
    return strpbrk(text, "*?[") != NULL;
}

static size_t fold(const char *name, char folded[COMPARED_BYTES + 1]) {
    size_t length = 0;
    for (; *name && length < COMPARED_BYTES; name++) {
        if (*name != '_') {
            folded[length++] = lower(*name);
        }
    }
    folded[length] = '\0';
    return length;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

// Levenshtein's distance, with a swap of neighbours counted as one edit.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    uint8_t cost[COMPARED_BYTES + 1][COMPARED_BYTES + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                             cost[i - 1][j - 1] + (size_t)(a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                best = least(best, cost[i - 2][j - 2] + 1U);
            }
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

static void list_name(Suggestion *suggestion, const char *name) {
    size_t room = sizeof suggestion->known - suggestion->known_length;
    if (suggestion->listed == suggestion->count && strlen(name) + 2 < room) {
        suggestion->known_length += (size_t)snprintf(suggestion->known + suggestion->known_length, room,
                                                     "%s%s", suggestion->listed ? ", " : "", name);
        suggestion->listed++;
    }
    suggestion->count++;
}

bool suggestion_offer(Suggestion *suggestion, const char *name) {
    list_name(suggestion, name);
    char wanted[COMPARED_BYTES + 1];
    char known[COMPARED_BYTES + 1];
    size_t wanted_length = fold(suggestion->wanted, wanted);
    size_t known_length = fold(name, known);
    size_t distance = edit_distance(wanted, wanted_length, known, known_length);
    suggestion->effort += (wanted_length + 1) * (known_length + 1);

    // Near is a third of the letters wrong, or one name inside the other, as "pos" is in "position".
    bool contained =
        least(wanted_length, known_length) >= 3 && (strstr(known, wanted) || strstr(wanted, known));
    bool near = contained || 3 * distance <= wanted_length + 1;
    if (near && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = name;
        suggestion->distance = distance;
    }
    return suggestion->effort < MAX_EFFORT;
}

bool suggestion_append(const Suggestion *suggestion, Fault *fault) {
    if (suggestion->count == 0) {
        return fault_append(fault, "; there are none");
    }
    if (suggestion->nearest) {
        fault_append(fault, "; did you mean \"%s\"?", suggestion->nearest);
        // Past one slip it is only a guess: "seconds" is near "max_seconds", but means "ticks".
        if (suggestion->distance <= 1 || suggestion->listed < suggestion->count) {
            return false;
        }
    }
    return fault_append(fault, "%s %s%s", suggestion->nearest ? " Known:" : "; known:", suggestion->known,
                        suggestion->listed < suggestion->count ? ", ..." : "");
}
