// Seals lines, and tells a torn tail from damage.
#include "protocol/journal/ledger.h"

#include "protocol/journal/mirror.h"
#include "protocol/json/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum { SEAL_DIGITS = 16, SEAL_BYTES = SEAL_DIGITS + 1 };

typedef struct Seal {
    char text[SEAL_BYTES + 1];
} Seal;

// `line` has no line end, and starts with the room for its seal.
static Seal seal_of(Span line, uint64_t *chain) {
    *chain = XXH3_64bits_withSeed(line.text + SEAL_BYTES, line.size - SEAL_BYTES, *chain);
    Seal seal;
    snprintf(seal.text, sizeof seal.text, "%016" PRIx64 " ", *chain);
    return seal;
}

void ledger_write(Outbox *outbox, Buffer *lines, uint64_t *chain) {
    size_t start = lines->size;
    buffer_append(lines, &(Seal){0}, SEAL_BYTES);
    outbox_take(outbox, lines);
    if (!lines->failed) {
        Seal seal = seal_of((Span){lines->data + start, lines->size - start}, chain);
        memcpy(lines->data + start, seal.text, SEAL_BYTES);
    }
    buffer_append(lines, "\n", 1);
}

static bool is_sealed(Span line, uint64_t *chain) {
    return line.size > SEAL_BYTES && memcmp(seal_of(line, chain).text, line.text, SEAL_BYTES) == 0;
}

static bool starts_like_a_record(Span text) {
    static const char opening[] = " {\"kind\":";
    return text.size >= SEAL_DIGITS + strlen(opening) &&
           memcmp(text.text + SEAL_DIGITS, opening, strlen(opening)) == 0;
}

// An interrupted write leaves the start of a record, and a power cut may add zeros or stale bytes. Any sign
// of a finished record means that something acknowledged may be in there, and so is damage.
static bool is_torn_tail(Span rest, uint64_t chain) {
    static const char ending[] = "\"}\n";
    bool lost_its_line_end =
        rest.text[rest.size - 1] != '\0' && is_sealed((Span){rest.text, rest.size - 1}, &chain);
    return !lost_its_line_end && !memmem(rest.text, rest.size, ending, strlen(ending)) &&
           !(starts_like_a_record(rest) && memchr(rest.text, '\n', rest.size));
}

typedef struct Reading {
    Mirror mirror;
    Ledger *ledger;
    int kind;
    uint64_t line;
} Reading;

static bool apply_change(Reading *reading, Change *change, Fault *fault) {
    Ledger *ledger = reading->ledger;
    bool first = reading->line == 1;
    bool in_checkpoint = reading->mirror.in_checkpoint;
    if (first ? change->kind != reading->kind
              : change->kind == CHANGE_CHECKPOINT || in_checkpoint != (reading->kind == CHANGE_CHECKPOINT)) {
        return fault_set(fault, FAULT_INVALID, NULL, "a %s cannot have a record of kind \"%s\" there",
                         change_kind_names[reading->kind], change_kind_names[change->kind]);
    }
    if (first) {
        ledger->preface = change->preface;
    }
    ledger->records += !first;
    MirrorOutcome outcome =
        first && change->kind == CHANGE_JOURNAL ? MIRROR_SAME : mirror_apply(&reading->mirror, change, fault);
    if (outcome == MIRROR_REFUSED && ledger->refusals++ == 0) {
        ledger->refusal = *fault;
    }
    if (outcome != MIRROR_SAME && !ledger->differs) {
        ledger->differs = true;
        ledger->difference = *fault;
    }
    return outcome != MIRROR_FAILED;
}

static bool apply_line(Reading *reading, Span line, Fault *fault) {
    cJSON *tree = json_read(line.text + SEAL_BYTES, line.size - SEAL_BYTES, fault);
    Change change = {0};
    bool applied = tree && change_read(reading->mirror.host, tree, &change, fault) &&
                   apply_change(reading, &change, fault);
    change_free(&change);
    cJSON_Delete(tree);
    return applied;
}

static bool read_lines(Reading *reading, Span text, Fault *fault) {
    uint64_t chain = 0, records = 0;
    Ledger *ledger = reading->ledger;
    for (size_t at = 0; at < text.size; reading->line++) {
        Span rest = {text.text + at, text.size - at};
        const char *end = memchr(rest.text, '\n', rest.size);
        Span line = {rest.text, end ? (size_t)(end - rest.text) : 0};
        uint64_t before = chain;
        if (!is_sealed(line, &chain)) {
            if (reading->kind == CHANGE_JOURNAL && is_torn_tail(rest, before)) {
                break;
            }
            return fault_set(fault, FAULT_SYNTAX, NULL, "it is damaged, and fails its checksum");
        }
        if (!apply_line(reading, line, fault)) {
            return false;
        }
        at += line.size + 1;
        if (mirror_is_between_groups(&reading->mirror)) {
            ledger->whole_bytes = at;
            ledger->chain = chain;
            records = ledger->records;
        }
    }
    ledger->records = records;
    return ledger->whole_bytes > 0 ||
           fault_set(fault, FAULT_SYNTAX, NULL, "it is damaged, and ends too soon");
}

bool ledger_read(Host *host, Span text, int kind, Ledger *ledger, Fault *fault) {
    *ledger = (Ledger){0};
    Reading reading = {{.host = host}, ledger, kind, .line = 1};
    bool read = read_lines(&reading, text, fault);
    mirror_reset(&reading.mirror);
    if (!read) {
        FaultMessage cause = fault_message(fault);
        fault_set(fault, fault->kind, NULL, "line %" PRIu64 ": %s", reading.line, cause.text);
    }
    return read;
}
