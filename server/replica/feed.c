// Replicas read one shared backlog, each at its own pace. One that falls off its end gets a checkpoint
// instead, so nothing here waits for a replica or grows with its delay.
#include "server/replica/feed.h"

#include "protocol/journal/outbox.h"
#include "protocol/rpc/message.h"
#include "server/log.h"
#include "server/replica/backlog.h"

#include <stdlib.h>

enum {
    PENDING_BYTES = 64 << 20, // of records not yet written out, past which a checkpoint is cheaper
    PORTION_BYTES = 256 << 10,
    GENERATION_BITS = 53, // what JSON keeps exact
};

#define HEARTBEAT_INTERVAL NANOSECONDS_PER_SECOND
// For a replica to read on, or to come back, before what is kept for it is let go.
#define PATIENCE (60 * NANOSECONDS_PER_SECOND)

// Turns records into notifications, on the pool. While it is busy, the pool owns the outbox and the lines.
typedef struct Writer {
    uv_work_t work;
    Outbox outbox;
    Buffer lines;
    size_t enough; // bytes at which it stops
    bool busy;
} Writer;

typedef struct Follower {
    LIST_ENTRY(Follower) siblings;
    Connection *connection; // NULL once it has closed
    uint64_t generation, position;
    Writer checkpoint;
    uint64_t sent_at;
} Follower;

typedef struct Feed {
    Server *server;
    uv_prepare_t before_poll;
    LIST_HEAD(, Follower) followers;
    uint64_t followed_at;

    uint64_t generation; // names this run of the journal; 0 while none is kept
    Outbox pending;
    Writer writer;
    uint64_t writer_generation;
    uint64_t position; // records since the generation began, the pending ones too
    Backlog backlog;
} Feed;

static void write_lines(uv_work_t *work) {
    Writer *writer = work->data;
    writer->lines.failed |= outbox_has_failed(&writer->outbox);
    while (!writer->lines.failed && !outbox_is_empty(&writer->outbox) &&
           writer->lines.size < writer->enough) {
        JsonWriter json = rpc_begin_notification(&writer->lines, FEED_RECORD);
        json_raw(&json, "params", "", 0);
        outbox_take(&writer->outbox, &writer->lines);
        json_end_object(&json);
        buffer_append(&writer->lines, "\n", 1);
    }
}

static void lines_written(uv_work_t *work, int status) {
    (void)status;
    ((Writer *)work->data)->busy = false;
}

static void writer_start(Writer *writer, uv_loop_t *loop, size_t enough) {
    writer->work.data = writer;
    writer->enough = enough;
    writer->busy = true;
    uv_queue_work(loop, &writer->work, write_lines, lines_written);
}

static void writer_clear(Writer *writer) {
    outbox_free(&writer->outbox);
    buffer_free(&writer->lines);
}

static void forget_journal(Feed *feed, uint64_t generation) {
    outbox_free(&feed->pending);
    backlog_free(&feed->backlog);
    feed->position = 0;
    feed->generation = generation;
}

// Random, so that a replica of an earlier process is not taken to be up to date.
static uint64_t new_generation(void) {
    uint64_t bits = 0;
    uv_random(NULL, NULL, &bits, sizeof bits, 0, NULL);
    return bits >> (64 - GENERATION_BITS) | 1;
}

static void note_change(void *context, World *world, const JournalEntry *entry) {
    Feed *feed = context;
    outbox_add_entry(&feed->pending, world, entry);
    feed->position++;
    if (outbox_bytes(&feed->pending) > PENDING_BYTES && !entry->more) {
        forget_journal(feed, new_generation());
    }
}

static void collect_lines(Feed *feed) {
    Writer *writer = &feed->writer;
    if (writer->busy || feed->writer_generation == 0) {
        return;
    }
    if (feed->writer_generation == feed->generation && !backlog_add(&feed->backlog, &writer->lines)) {
        forget_journal(feed, new_generation());
    }
    writer_clear(writer);
    feed->writer_generation = 0;
}

static void write_pending(Feed *feed) {
    Writer *writer = &feed->writer;
    if (writer->busy || (outbox_is_empty(&feed->pending) && !outbox_has_failed(&feed->pending))) {
        return;
    }
    writer->outbox = feed->pending;
    feed->pending = (Outbox){0};
    feed->writer_generation = feed->generation;
    writer_start(writer, &feed->server->loop, SIZE_MAX);
}

static void follower_send(Follower *follower, Span lines, uint64_t now) {
    buffer_append(&follower->connection->channel.output, lines.text, lines.size);
    follower->sent_at = now;
    connection_wake(follower->connection);
}

static void begin_checkpoint(const Feed *feed, Follower *follower) {
    Preface preface = {PHYSD_SOLVER_REVISION, feed->generation, feed->position};
    Fault fault;
    if (!outbox_add_checkpoint(&follower->checkpoint.outbox, feed->server->config.rpc.host, preface,
                               &fault)) {
        connection_refuse(follower->connection, 0, &fault);
        return;
    }
    follower->generation = feed->generation;
    follower->position = feed->position;
    writer_start(&follower->checkpoint, &feed->server->loop, PORTION_BYTES);
}

static void continue_checkpoint(const Feed *feed, Follower *follower, uint64_t now) {
    Writer *writer = &follower->checkpoint;
    if (writer->lines.failed) {
        connection_drop(follower->connection);
        return;
    }
    follower_send(follower, (Span){writer->lines.data, writer->lines.size}, now);
    writer->lines.size = 0;
    if (outbox_is_empty(&writer->outbox)) {
        writer_clear(writer);
    } else {
        writer_start(writer, &feed->server->loop, PORTION_BYTES);
    }
}

static void send_records(const Feed *feed, Follower *follower, uint64_t now) {
    const Buffer *written = &follower->checkpoint.lines;
    if (written->size > 0 || written->failed) {
        continue_checkpoint(feed, follower, now);
    } else if (follower->generation != feed->generation || follower->position < feed->backlog.first ||
               follower->position > feed->position) {
        begin_checkpoint(feed, follower);
    } else if (follower->position < backlog_end(&feed->backlog)) {
        follower_send(follower, backlog_read(&feed->backlog, &follower->position, PORTION_BYTES), now);
    }
}

static void serve_follower(const Feed *feed, Follower *follower, uint64_t now) {
    static const char heartbeat[] = "{\"jsonrpc\":\"2.0\",\"method\":\"" FEED_HEARTBEAT "\"}\n";
    Connection *connection = follower->connection;
    if (connection_is_behind(connection)) {
        if (now > connection->active_at + PATIENCE && now > follower->sent_at + PATIENCE) {
            log_error("a replica has read nothing for a minute, and is cut off");
            connection_drop(connection);
        }
        return;
    }
    if (!follower->checkpoint.busy) {
        send_records(feed, follower, now);
    }
    if (now > follower->sent_at + HEARTBEAT_INTERVAL) {
        follower_send(follower, (Span){heartbeat, sizeof heartbeat - 1}, now);
    }
}

static void follower_free(Follower *follower) {
    LIST_REMOVE(follower, siblings);
    writer_clear(&follower->checkpoint);
    free(follower);
}

static void stop_journal(Feed *feed) {
    host_unobserve(feed->server->config.rpc.host, note_change, feed);
    forget_journal(feed, 0);
}

// No call is in mid-change here, so a checkpoint falls between two groups of the journal.
static void pump(uv_prepare_t *before_poll) {
    Feed *feed = before_poll->data;
    collect_lines(feed);
    write_pending(feed);
    uint64_t now = uv_hrtime();
    for (Follower *follower = LIST_FIRST(&feed->followers), *next = NULL; follower; follower = next) {
        next = LIST_NEXT(follower, siblings);
        feed->followed_at = now;
        if (follower->connection && follower->connection->phase == CONNECTION_OPEN) {
            serve_follower(feed, follower, now);
        } else if (!follower->connection && !follower->checkpoint.busy) {
            follower_free(follower);
        }
    }
    if (now > feed->followed_at + PATIENCE && !feed->writer.busy) {
        stop_journal(feed);
        uv_prepare_stop(before_poll);
    }
}

// A daemon that nobody follows keeps no backlog.
static bool start_journal(Server *server, Fault *fault) {
    if (!server->feed) {
        if (!(server->feed = calloc(1, sizeof *server->feed))) {
            return fault_no_memory(fault);
        }
        server->feed->server = server;
        server->feed->before_poll.data = server->feed;
        uv_prepare_init(&server->loop, &server->feed->before_poll);
    }
    Feed *feed = server->feed;
    if (feed->generation == 0) {
        if (!host_observe(server->config.rpc.host, note_change, feed)) {
            return fault_set(fault, FAULT_LIMIT, NULL, "the host has too many observers");
        }
        feed->generation = new_generation();
        uv_prepare_start(&feed->before_poll, pump);
    }
    return true;
}

typedef struct FollowParams {
    Given given;
    uint64_t generation, position;
} FollowParams;

static const Field follow_fields[] = {
    {"generation", &type_u64, AT(FollowParams, generation)},
    {"position", &type_u64, AT(FollowParams, position)},
    {0},
};

bool feed_follow(void *context, cJSON *params, Fault *fault) {
    Connection *connection = context;
    Server *server = connection->server;
    FollowParams resume;
    if (!schema_read(&(Reader){.fault = fault}, &(Type){RECORD(FollowParams, follow_fields)}, params,
                     &resume) ||
        !host_check_current(server->config.rpc.host, fault) || !start_journal(server, fault)) {
        return false;
    }
    Follower *follower = calloc(1, sizeof *follower);
    if (!follower) {
        return fault_no_memory(fault);
    }
    *follower = (Follower){.connection = connection,
                           .generation = resume.generation,
                           .position = resume.position,
                           .sent_at = uv_hrtime()};
    LIST_INSERT_HEAD(&server->feed->followers, follower, siblings);
    return true;
}

void feed_forget(Connection *connection) {
    Feed *feed = connection->server->feed;
    for (Follower *follower = feed ? LIST_FIRST(&feed->followers) : NULL; follower;
         follower = LIST_NEXT(follower, siblings)) {
        follower->connection = follower->connection == connection ? NULL : follower->connection;
    }
}

void feed_restart(Server *server) {
    if (server->feed && server->feed->generation != 0) {
        forget_journal(server->feed, new_generation());
    }
}

void feed_free(Server *server) {
    Feed *feed = server->feed;
    if (!feed) {
        return;
    }
    for (Follower *follower = LIST_FIRST(&feed->followers), *next = NULL; follower; follower = next) {
        next = LIST_NEXT(follower, siblings);
        follower_free(follower);
    }
    stop_journal(feed);
    writer_clear(&feed->writer);
    free(feed);
}
