// One write is under way at a time, on the pool, and takes all the changes that came during the one before.
// A checkpoint is written beside it, from copies of the worlds.
#include "server/store/store.h"

#include "server/log.h"
#include "server/store/recovery.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    // Unwritten changes at which clients have to wait for the disk.
    CONGESTED_BYTES = 64 << 20,
    // What reading a journal costs, set high so that it also bounds the size: 10 MB to a second.
    RECOVERY_NANOSECONDS_PER_BYTE = 100,
    // A checkpoint waits until the journal is this many times its own cost, so large worlds are not always
    // being written.
    CHECKPOINT_SPACING = 4,
};

// A task's members belong to the pool while it runs.
typedef struct Task {
    uv_work_t work;
    Outbox outbox;
    bool done;
    Fault fault;
} Task;

struct Store {
    Server *server;
    Host *host;
    StoreConfig config;
    Folder folder;
    char reserved[PATH_MAX + sizeof FOLDER_PREFIX];
    uv_prepare_t before_poll;
    Outbox pending;
    bool failed;

    Task append;
    bool appending;
    JournalFile journal;
    uint64_t changes; // that are safe once the append is done
    size_t appended;  // bytes
    bool turns_over;  // the append is the journal's last, and the checkpoint holds what it leads to

    Task checkpoint;
    bool checkpointing;
    uint64_t generation; // of that checkpoint
    uint64_t checkpoint_nanoseconds;
    uint64_t debt; // nanoseconds that repeating the changes since the last checkpoint would take
    bool behind;   // the folder's checkpoint lacks something
};

static void note_change(void *context, World *world, const JournalEntry *entry) {
    Store *store = context;
    if (store->failed) {
        return;
    }
    outbox_add_entry(&store->pending, world, entry);
    store->debt += entry->kind == JOURNAL_TICK ? physd_world_step_cost(world->physics).nanoseconds : 0;
    store->behind = true;
    store->server->changes_made++;
    store->server->congested |= outbox_bytes(&store->pending) > CONGESTED_BYTES;
}

static bool capture_checkpoint(Store *store) {
    Task *task = &store->checkpoint;
    store->generation = store->journal.generation + 1;
    store->debt = 0;
    Preface preface = {PHYSD_SOLVER_REVISION, .generation = store->generation};
    task->done = outbox_add_checkpoint(&task->outbox, store->host, preface, &task->fault);
    store->behind = !task->done;
    return task->done;
}

static void write_checkpoint(uv_work_t *work) {
    Store *store = work->data;
    Task *task = &store->checkpoint;
    uint64_t began = uv_hrtime();
    task->done = folder_write_checkpoint(&store->folder, &task->outbox, store->generation, &task->fault);
    store->checkpoint_nanoseconds = uv_hrtime() - began;
}

static void end_checkpoint(uv_work_t *work, int status) {
    Store *store = work->data;
    (void)status;
    outbox_free(&store->checkpoint.outbox);
    store->checkpointing = false;
    if (!store->checkpoint.done) {
        store->behind = true;
        log_error("no checkpoint was written: %s", store->checkpoint.fault.reason);
    }
}

// With nothing pending or under way.
static bool checkpoint_now(Store *store) {
    Task *task = &store->checkpoint;
    task->done =
        capture_checkpoint(store) && folder_next_journal(&store->folder, &store->journal, &task->fault);
    if (task->done) {
        write_checkpoint(&task->work);
    }
    end_checkpoint(&task->work, 0);
    return task->done;
}

static void append(uv_work_t *work) {
    Store *store = work->data;
    Task *task = &store->append;
    size_t size_before = store->journal.size;
    task->done = folder_append(&store->folder, &store->journal, &task->outbox, &task->fault);
    store->appended = store->journal.size - size_before;
    if (task->done && store->turns_over) {
        store->checkpoint.done =
            folder_next_journal(&store->folder, &store->journal, &store->checkpoint.fault);
    }
}

// The worlds are ahead of the disk and cannot be taken back, so nothing more may be said of them.
static void give_up(Store *store) {
    Fault *fault = &store->append.fault;
    fault_append(fault, "; physd is stopping, and unanswered changes are not saved");
    log_fault(fault);
    store->failed = true;
    server_abandon_unsafe(store->server, fault);
}

static void end_append(uv_work_t *work, int status) {
    Store *store = work->data;
    (void)status;
    outbox_free(&store->append.outbox);
    store->appending = false;
    if (!store->append.done) {
        give_up(store);
        return;
    }
    if (!store->turns_over) {
        store->debt += (uint64_t)store->appended * RECOVERY_NANOSECONDS_PER_BYTE;
    } else if (store->checkpoint.done) {
        uv_queue_work(work->loop, &store->checkpoint.work, write_checkpoint, end_checkpoint);
    } else {
        end_checkpoint(work, 0);
    }
    server_note_safe(store->server, store->changes);
    store->server->congested = outbox_bytes(&store->pending) > CONGESTED_BYTES;
}

static bool checkpoint_is_due(const Store *store) {
    return !store->checkpointing &&
           (double)store->debt >= store->config.checkpoint_seconds * NANOSECONDS_PER_SECOND &&
           store->debt >= CHECKPOINT_SPACING * store->checkpoint_nanoseconds;
}

// No call is in mid-change here, so the pending records end with a whole group.
static void start_append(uv_prepare_t *before_poll) {
    Store *store = before_poll->data;
    Server *server = store->server;
    if (store->appending || store->failed ||
        (server->changes_made == server->changes_safe && !checkpoint_is_due(store))) {
        return;
    }
    store->turns_over = checkpoint_is_due(store);
    if (store->turns_over && !capture_checkpoint(store)) {
        store->turns_over = false;
        end_checkpoint(&store->checkpoint.work, 0);
    }
    store->checkpointing |= store->turns_over;
    store->append.outbox = store->pending;
    store->pending = (Outbox){0};
    store->changes = server->changes_made;
    store->appending = true;
    uv_queue_work(&server->loop, &store->append.work, append, end_append);
}

static void store_free(Store *store) {
    host_unobserve(store->host, note_change, store);
    host_reserve_files(store->host, NULL);
    outbox_free(&store->pending);
    outbox_free(&store->checkpoint.outbox);
    if (store->journal.descriptor >= 0) {
        close(store->journal.descriptor);
    }
    folder_close(&store->folder);
    free(store);
}

static bool recover(Store *store) {
    const char *path = store->config.folder;
    Recovery recovery;
    Fault fault;
    if (!folder_open(&store->folder, path, &fault) ||
        !recovery_run(&store->folder, store->host, &store->journal, &recovery, &fault)) {
        return log_error("--data: %s", fault.reason);
    }
    if (!recovery.is_new) {
        log_line("recovered %s: worlds %u, changes since the checkpoint %" PRIu64 "%s", path,
                 host_world_count(store->host), recovery.changes,
                 store->config.has_scene ? "; --scene is only for a new folder" : "");
    }
    store->debt = recovery.changes > 0 ? recovery.journal_nanoseconds : 0;
    store->behind = recovery.changes > 0;
    return recovery.is_exact || checkpoint_now(store);
}

// The folder may well lie inside the root, where a request could otherwise save a scene over its files.
static bool reserve_files(Store *store) {
    char path[PATH_MAX];
    if (!realpath(store->config.folder, path)) {
        return log_error("--data: cannot resolve %s", store->config.folder);
    }
    snprintf(store->reserved, sizeof store->reserved, "%s/" FOLDER_PREFIX, path);
    host_reserve_files(store->host, store->reserved);
    return true;
}

Store *store_open(Server *server, const StoreConfig *config) {
    Store *store = calloc(1, sizeof *store);
    if (!store) {
        log_error("out of memory");
        return NULL;
    }
    store->server = server;
    store->host = server->config.rpc.host;
    store->config = *config;
    store->journal.descriptor = -1;
    store->before_poll.data = store->append.work.data = store->checkpoint.work.data = store;
    signal(SIGXFSZ, SIG_IGN); // a limit on file sizes is then reported, as a full disk is
    if (!recover(store) || !reserve_files(store) ||
        !(host_observe(store->host, note_change, store) || log_error("the host has too many observers"))) {
        store_free(store);
        return NULL;
    }
    uv_prepare_init(&server->loop, &store->before_poll);
    uv_prepare_start(&store->before_poll, start_append);
    return store;
}

bool store_close(Store *store) {
    Fault fault;
    bool saved =
        !store->failed &&
        (folder_append(&store->folder, &store->journal, &store->pending, &fault) || log_fault(&fault)) &&
        (!store->behind || checkpoint_now(store));
    store_free(store);
    return saved;
}
