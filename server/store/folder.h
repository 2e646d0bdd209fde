// The files of a data folder: one checkpoint, and the journals that follow it. Everything here blocks.
#ifndef SERVER_STORE_FOLDER_H
#define SERVER_STORE_FOLDER_H

#include "protocol/journal/ledger.h"

// With which the name of each of its files starts.
#define FOLDER_PREFIX "physd."
#define FOLDER_CHECKPOINT FOLDER_PREFIX "checkpoint"

typedef struct Folder {
    const char *path; // as the user gave it
    int descriptor;   // holds the lock
} Folder;

// The journal that is being written.
typedef struct JournalFile {
    int descriptor;
    uint64_t generation;
    size_t size;    // that is synced
    uint64_t chain; // see ledger_write
} JournalFile;

typedef struct FileName {
    char text[48];
} FileName;

FileName folder_journal_name(uint64_t generation);

// Creates the folder if need be, and locks it until the process ends or it is closed.
bool folder_open(Folder *folder, const char *path, Fault *fault);
void folder_close(Folder *folder);

// The highest generation that has a journal, or 0.
bool folder_find_last_journal(const Folder *folder, uint64_t *generation, Fault *fault);

// Applies a file to the host. `size` is the file's. FAULT_NOT_FOUND means that there is no such file.
bool folder_read(const Folder *folder, const char *name, int kind, Host *host, Ledger *ledger, size_t *size,
                 Fault *fault);

// Opens a journal of which all but `descriptor` is known, and cuts off what lies past its size.
bool folder_continue_journal(const Folder *folder, JournalFile *journal, Fault *fault);

// Puts the next generation in the journal's place. If that fails, the journal stays as it was.
bool folder_next_journal(const Folder *folder, JournalFile *journal, Fault *fault);

// Writes and syncs all of the outbox. If that fails, it takes back what it wrote.
bool folder_append(const Folder *folder, JournalFile *journal, Outbox *outbox, Fault *fault);

// Replaces the checkpoint, then deletes the journals before `generation`, which it makes needless.
bool folder_write_checkpoint(const Folder *folder, Outbox *outbox, uint64_t generation, Fault *fault);

#endif
