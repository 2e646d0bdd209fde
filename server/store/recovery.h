// Brings a host back to what its data folder holds, and says on standard error what it found.
#ifndef SERVER_STORE_RECOVERY_H
#define SERVER_STORE_RECOVERY_H

#include "server/store/folder.h"

typedef struct Recovery {
    bool is_new;      // the folder held nothing, and the host is as it was
    bool is_exact;    // the files lead to the host's very state, so the journal can go on
    uint64_t changes; // that came from journals
    uint64_t journal_nanoseconds;
} Recovery;

// Opens the last journal, unless the folder is new. It writes nothing until everything has been read.
bool recovery_run(const Folder *folder, Host *host, JournalFile *journal, Recovery *recovery, Fault *fault);

#endif
