// Keeping a run's edits.
#include "protocol/replay/script.h"

#include <stdlib.h>

void script_free(Script *script) {
    buffer_free(&script->cues);
    buffer_free(&script->text);
}

bool script_add(Script *script, const JournalEntry *edit, size_t line) {
    Cue cue = {edit->tick, edit->name, script->text.size, edit->arguments_size, line};
    buffer_append(&script->text, edit->arguments, edit->arguments_size);
    buffer_append(&script->cues, &cue, sizeof cue);
    return !script->text.failed && !script->cues.failed;
}

size_t script_count(const Script *script) {
    return script->cues.size / sizeof(Cue);
}

const Cue *script_cue(const Script *script, size_t position) {
    return (const Cue *)script->cues.data + position;
}

JournalEntry script_edit(const Script *script, const Cue *cue) {
    return (JournalEntry){JOURNAL_EDIT, cue->tool, script->text.data + cue->offset,
                          .arguments_size = cue->size};
}

static int compare_cues(const void *a, const void *b) {
    const Cue *left = a, *right = b;
    return left->tick != right->tick ? (left->tick > right->tick) - (left->tick < right->tick)
                                     : (left->offset > right->offset) - (left->offset < right->offset);
}

void script_sort(Script *script) {
    if (script_count(script) > 1) {
        qsort(script->cues.data, script_count(script), sizeof(Cue), compare_cues);
    }
}
