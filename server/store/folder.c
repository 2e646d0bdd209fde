// Every step leaves a folder that recovery can read: files appear whole by a rename, and only journals grow.
#include "server/store/folder.h"

#include "server/net/descriptor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define JOURNAL_PREFIX FOLDER_PREFIX "journal."
// Two names, since a journal can be made while a checkpoint is being written.
#define NEW_JOURNAL FOLDER_PREFIX "new-journal"
#define NEW_CHECKPOINT FOLDER_PREFIX "new-checkpoint"

enum { WRITE_BYTES = 1 << 20 }; // gathered for one write

static bool fail(const Folder *folder, const char *verb, const char *name, Fault *fault) {
    int error = errno;
    char text[128];
    return fault_set(fault, FAULT_FILE, NULL, "cannot %s %.300s%s%s: %s", verb, folder->path,
                     name[0] ? "/" : "", name, strerror_r(error, text, sizeof text));
}

FileName folder_journal_name(uint64_t generation) {
    FileName name;
    snprintf(name.text, sizeof name.text, JOURNAL_PREFIX "%" PRIu64, generation);
    return name;
}

// A new folder is safe only once its parent is.
static bool sync_parent(const Folder *folder) {
    int parent = openat(folder->descriptor, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = parent >= 0 && fsync(parent) == 0;
    if (parent >= 0) {
        close(parent);
    }
    return synced;
}

bool folder_open(Folder *folder, const char *path, Fault *fault) {
    *folder = (Folder){path, -1};
    bool created = mkdir(path, 0700) == 0;
    if (!created && errno != EEXIST) {
        return fail(folder, "create", "", fault);
    }
    folder->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0 || (created && !sync_parent(folder))) {
        return fail(folder, "open", "", fault);
    }
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0) {
        return errno == EWOULDBLOCK ? fault_set(fault, FAULT_CONFLICT, NULL,
                                                "%.300s is in use: another physd has locked it", path)
                                    : fail(folder, "lock", "", fault);
    }
    unlinkat(folder->descriptor, NEW_JOURNAL, 0);
    unlinkat(folder->descriptor, NEW_CHECKPOINT, 0);
    return true;
}

void folder_close(Folder *folder) {
    if (folder->descriptor >= 0) {
        close(folder->descriptor);
    }
}

// 0 for any other file.
static uint64_t generation_of(const char *name) {
    size_t length = strlen(JOURNAL_PREFIX);
    uint64_t generation = strncmp(name, JOURNAL_PREFIX, length) == 0 ? strtoull(name + length, NULL, 10) : 0;
    return strcmp(name, folder_journal_name(generation).text) == 0 ? generation : 0;
}

// Finds the last journal, and deletes those before `first_kept`.
static bool sweep(const Folder *folder, uint64_t first_kept, uint64_t *last) {
    struct dirent **entries = NULL;
    int count = scandirat(folder->descriptor, ".", &entries, NULL, NULL);
    *last = 0;
    for (int i = 0; i < count; i++) {
        uint64_t generation = generation_of(entries[i]->d_name);
        *last = generation > *last ? generation : *last;
        if (generation > 0 && generation < first_kept) {
            unlinkat(folder->descriptor, entries[i]->d_name, 0);
        }
        free(entries[i]);
    }
    free((void *)entries);
    return count >= 0;
}

bool folder_find_last_journal(const Folder *folder, uint64_t *generation, Fault *fault) {
    return sweep(folder, 0, generation) || fail(folder, "list", "", fault);
}

static bool map_file(int file, Span *text) {
    struct stat status;
    if (fstat(file, &status) != 0) {
        return false;
    }
    size_t size = (size_t)status.st_size;
    *text = (Span){size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : "", size};
    return text->text != MAP_FAILED;
}

bool folder_read(const Folder *folder, const char *name, int kind, Host *host, Ledger *ledger, size_t *size,
                 Fault *fault) {
    *ledger = (Ledger){0};
    int file = openat(folder->descriptor, name, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return errno == ENOENT
                   ? fault_set(fault, FAULT_NOT_FOUND, NULL, "%.300s/%s is missing", folder->path, name)
                   : fail(folder, "read", name, fault);
    }
    Span text = {0};
    bool mapped = map_file(file, &text) || fail(folder, "read", name, fault);
    close(file);
    if (!mapped) {
        return false;
    }
    *size = text.size;
    Fault cause;
    bool read = ledger_read(host, text, kind, ledger, &cause) ||
                fault_set(fault, cause.kind == FAULT_SYNTAX ? FAULT_SYNTAX : FAULT_FILE, NULL,
                          "%.300s/%s, %s", folder->path, name, cause.reason);
    if (text.size > 0) {
        munmap((void *)text.text, text.size);
    }
    return read;
}

// Adds to `file`'s size and chain. Sets errno if it fails.
static bool write_synced(JournalFile *file, Outbox *outbox) {
    Buffer lines = {.failed = outbox_has_failed(outbox)};
    bool written = true;
    while (written && !lines.failed && !outbox_is_empty(outbox)) {
        ledger_write(outbox, &lines, &file->chain);
        if (!lines.failed && (lines.size >= WRITE_BYTES || outbox_is_empty(outbox))) {
            written = descriptor_write(file->descriptor, lines.data, lines.size);
            file->size += lines.size;
            lines.size = 0;
        }
    }
    int error = lines.failed ? ENOMEM : written ? 0 : errno;
    buffer_free(&lines);
    errno = error;
    return !error && fdatasync(file->descriptor) == 0;
}

// Leaves the file open for more.
static bool create_whole(const Folder *folder, const char *temporary, const char *name, Outbox *outbox,
                         JournalFile *file, Fault *fault) {
    int parent = folder->descriptor;
    file->descriptor = openat(parent, temporary, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    if (file->descriptor < 0) {
        return fail(folder, "write", name, fault);
    }
    if (write_synced(file, outbox) && renameat(parent, temporary, parent, name) == 0 && fsync(parent) == 0) {
        return true;
    }
    fail(folder, "write", name, fault);
    close(file->descriptor);
    unlinkat(parent, temporary, 0);
    return false;
}

static bool cut(const JournalFile *journal) {
    return ftruncate(journal->descriptor, (off_t)journal->size) == 0 && fdatasync(journal->descriptor) == 0;
}

bool folder_continue_journal(const Folder *folder, JournalFile *journal, Fault *fault) {
    FileName name = folder_journal_name(journal->generation);
    journal->descriptor = openat(folder->descriptor, name.text, O_WRONLY | O_APPEND | O_CLOEXEC);
    // What the last daemon wrote and had not yet synced is about to be served, so it is synced here.
    return (journal->descriptor >= 0 && cut(journal) && fsync(folder->descriptor) == 0) ||
           fail(folder, "write", name.text, fault);
}

bool folder_next_journal(const Folder *folder, JournalFile *journal, Fault *fault) {
    JournalFile next = {.generation = journal->generation + 1};
    FileName name = folder_journal_name(next.generation);
    Outbox preface = {0};
    outbox_add_preface(&preface, (Preface){PHYSD_SOLVER_REVISION, .generation = next.generation});
    bool created = create_whole(folder, NEW_JOURNAL, name.text, &preface, &next, fault);
    outbox_free(&preface);
    if (!created) {
        unlinkat(folder->descriptor, name.text, 0);
        return false;
    }
    if (journal->descriptor >= 0) {
        close(journal->descriptor);
    }
    *journal = next;
    return true;
}

bool folder_append(const Folder *folder, JournalFile *journal, Outbox *outbox, Fault *fault) {
    JournalFile longer = *journal;
    if (write_synced(&longer, outbox)) {
        *journal = longer;
        return true;
    }
    fail(folder, "write", folder_journal_name(journal->generation).text, fault);
    cut(journal);
    return false;
}

bool folder_write_checkpoint(const Folder *folder, Outbox *outbox, uint64_t generation, Fault *fault) {
    JournalFile file = {0};
    if (!create_whole(folder, NEW_CHECKPOINT, FOLDER_CHECKPOINT, outbox, &file, fault)) {
        return false;
    }
    close(file.descriptor);
    uint64_t last = 0;
    sweep(folder, generation, &last); // what it misses is ignored, and goes the next time
    return true;
}
