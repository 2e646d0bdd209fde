// Reads the checkpoint, then each journal from its generation to the last.
#include "server/store/recovery.h"

#include "server/log.h"

#include <inttypes.h>
#include <uv.h>

// Reports only the first cause, from which the later ones follow.
static void note_exactness(const Folder *folder, const Ledger *ledger, Recovery *recovery) {
    if (!recovery->is_exact) {
        return;
    }
    if (ledger->preface.revision != PHYSD_SOLVER_REVISION) {
        recovery->is_exact = log_error("%s was written by solver revision %u, and this is revision %d: the "
                                       "continuation is close, not bit-exact",
                                       folder->path, ledger->preface.revision, PHYSD_SOLVER_REVISION);
    } else if (ledger->differs) {
        recovery->is_exact = log_error("%s: %s; the continuation is close, not bit-exact", folder->path,
                                       ledger->difference.reason);
    }
}

static void report_refusals(const Folder *folder, const Ledger *ledger) {
    if (ledger->refusals > 0) {
        log_error("%s: edits that no longer apply were left out, %" PRIu64 " in all; first, %s", folder->path,
                  ledger->refusals, ledger->refusal.reason);
    }
}

static bool read_journal(const Folder *folder, Host *host, JournalFile *journal, bool is_last,
                         Recovery *recovery, Fault *fault) {
    FileName name = folder_journal_name(journal->generation);
    Ledger ledger;
    size_t size = 0;
    if (!folder_read(folder, name.text, CHANGE_JOURNAL, host, &ledger, &size, fault)) {
        return fault->kind == FAULT_SYNTAX && ledger.whole_bytes > 0 &&
               fault_append(fault, "; to give up the changes from there on, cut the file to %zu bytes%s",
                            ledger.whole_bytes, is_last ? "" : " and delete the later journals");
    }
    if (ledger.preface.generation != journal->generation) {
        return fault_set(fault, FAULT_FILE, NULL, "%.300s/%s was written as generation %" PRIu64,
                         folder->path, name.text, ledger.preface.generation);
    }
    if (ledger.whole_bytes < size && !is_last) {
        return fault_set(
            fault, FAULT_FILE, NULL,
            "%.300s/%s is damaged: it breaks off after %zu bytes, though a later journal follows",
            folder->path, name.text, ledger.whole_bytes);
    }
    if (ledger.whole_bytes < size) {
        log_error("%s/%s: dropped a torn tail of %zu bytes", folder->path, name.text,
                  size - ledger.whole_bytes);
    }
    note_exactness(folder, &ledger, recovery);
    report_refusals(folder, &ledger);
    recovery->changes += ledger.records;
    journal->size = ledger.whole_bytes;
    journal->chain = ledger.chain;
    return true;
}

// The first journal is made before the first checkpoint, and stays empty until that is written.
static bool is_unused(const Folder *folder, Host *host, uint64_t last) {
    Ledger ledger;
    size_t size = 0;
    Fault fault;
    return last == 0 ||
           (last == 1 &&
            folder_read(folder, folder_journal_name(1).text, CHANGE_JOURNAL, host, &ledger, &size, &fault) &&
            ledger.records == 0);
}

bool recovery_run(const Folder *folder, Host *host, JournalFile *journal, Recovery *recovery, Fault *fault) {
    *recovery = (Recovery){0};
    uint64_t last = 0;
    Ledger checkpoint;
    size_t size = 0;
    if (!folder_find_last_journal(folder, &last, fault)) {
        return false;
    }
    if (!folder_read(folder, FOLDER_CHECKPOINT, CHANGE_CHECKPOINT, host, &checkpoint, &size, fault)) {
        recovery->is_new = fault->kind == FAULT_NOT_FOUND && is_unused(folder, host, last);
        return recovery->is_new;
    }
    recovery->is_exact = true;
    note_exactness(folder, &checkpoint, recovery);
    uint64_t began = uv_hrtime();
    for (journal->generation = checkpoint.preface.generation;; journal->generation++) {
        bool is_last = journal->generation >= last;
        if (!read_journal(folder, host, journal, is_last, recovery, fault)) {
            return false;
        }
        if (is_last) {
            recovery->journal_nanoseconds = uv_hrtime() - began;
            return folder_continue_journal(folder, journal, fault);
        }
    }
}
