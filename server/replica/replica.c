// Dials the leader, applies what it sends a slice at a time, and dials again whenever the link is lost.
#include "server/replica/replica.h"

#include "protocol/json/reader.h"
#include "protocol/rpc/message.h"
#include "server/cli/commands.h"
#include "server/log.h"
#include "server/replica/feed.h"

#include <stdlib.h>
#include <string.h>

// As long as the server's own slices, so that catching up and answering clients share the thread.
#define SLICE (2 * NANOSECONDS_PER_MILLISECOND)
// Ten of the leader's heartbeats.
#define SILENCE (10 * NANOSECONDS_PER_SECOND)
#define RETRY_STEP (100 * NANOSECONDS_PER_MILLISECOND)

enum {
    MAX_RETRY_STEPS = 10,
    LARGE_RECORD_BYTES = 4096, // it may hold geometry, which is slow to build
};

static void wake(void *owner) {
    Replica *replica = owner;
    replica->heard_at = uv_hrtime();
    server_hurry(replica->server);
}

static void link_closed(void *owner) {
    ((Replica *)owner)->link = LINK_DOWN;
}

static void close_link(Replica *replica) {
    if (replica->link == LINK_UP) {
        replica->link = LINK_CLOSING;
        channel_close(&replica->channel);
    }
    replica->leader.linked = false;
    replica->has_tried = true;
    replica->failures += replica->failures < MAX_RETRY_STEPS;
    replica->retry_at = uv_hrtime() + replica->failures * RETRY_STEP;
}

// Says so once, however often the same thing goes wrong.
static void retry(Replica *replica, const char *reason) {
    if (replica->leader.linked || strcmp(reason, replica->last_failure.reason) != 0) {
        log_error("no link to the leader at %s: %s; trying again", replica->leader.address, reason);
        fault_set(&replica->last_failure, FAULT_CONFLICT, NULL, "%s", reason);
    }
    if (replica->mirror.in_checkpoint) {
        mirror_reset(&replica->mirror);
    }
    close_link(replica);
}

static void give_up(Replica *replica, const char *reason) {
    log_error("cannot follow the leader at %s: %s", replica->leader.address, reason);
    server_stop(replica->server, replica->has_tried ? EXIT_FAILURE : EXIT_CANNOT_RUN);
    close_link(replica);
}

static void dial(Replica *replica) {
    Channel *channel = &replica->channel;
    *channel = (Channel){.owner = replica, .on_event = wake, .on_closed = link_closed};
    channel_connect(channel, &replica->server->loop, &replica->config->address);
    replica->link = LINK_UP;
    replica->scanned = 0;
    wake(replica);

    JsonWriter json = rpc_begin_notification(&channel->output, RPC_FOLLOW_METHOD);
    json_int(&json, "id", 0);
    json_begin_object(&json, "params");
    json_uint(&json, "generation", replica->generation);
    json_uint(&json, "position", replica->position);
    if (replica->config->token.secret[0]) {
        json_begin_object(&json, "_meta");
        json_string(&json, TOKEN_META_KEY, replica->config->token.secret);
        json_end_object(&json);
    }
    json_end_object(&json);
    json_end_object(&json);
    buffer_append(&channel->output, "\n", 1);
}

static void start_afresh(Replica *replica, const Fault *mismatch) {
    log_error("%s; copying the leader at %s afresh", mismatch->reason, replica->leader.address);
    replica->leader.copied = false;
    replica->leader.mismatches++;
    replica->generation = 0;
    mirror_reset(&replica->mirror);
    close_link(replica);
}

static void end_checkpoint(Replica *replica) {
    replica->generation = replica->coming.generation;
    replica->position = replica->coming.position;
    replica->leader.copied = replica->has_tried = true;
    feed_restart(replica->server);
    log_line("copied the leader at %s", replica->leader.address);
}

static void take_record(Replica *replica, Change *change) {
    Fault fault;
    int kind = change->kind;
    bool in_checkpoint = kind == CHANGE_CHECKPOINT || replica->mirror.in_checkpoint;
    if (kind == CHANGE_CHECKPOINT) {
        replica->coming = change->preface;
        replica->generation = 0;
        if (change->preface.revision != PHYSD_SOLVER_REVISION) {
            fault_set(&fault, FAULT_CONFLICT, NULL, "it has solver revision %u, and this is revision %d",
                      change->preface.revision, PHYSD_SOLVER_REVISION);
            give_up(replica, fault.reason);
            return;
        }
    }
    MirrorOutcome outcome = mirror_apply(&replica->mirror, change, &fault);
    if (outcome == MIRROR_FAILED || (outcome != MIRROR_SAME && in_checkpoint)) {
        give_up(replica, fault_message(&fault).text); // another checkpoint would fare no better
    } else if (outcome != MIRROR_SAME) {
        start_afresh(replica, &fault);
    } else if (kind == CHANGE_END) {
        end_checkpoint(replica);
    } else {
        replica->position++;
    }
}

static void take_refusal(Replica *replica, const cJSON *error) {
    const char *reason = cJSON_GetStringValue(json_member(error, "message"));
    // Other codes say that the token is wrong, or that the request is not understood.
    bool may_pass = cJSON_GetNumberValue(json_member(error, "code")) == RPC_REFUSED;
    (may_pass ? retry : give_up)(replica, reason ? reason : "it refused");
}

static void read_message(uv_work_t *work) {
    Replica *replica = work->data;
    LeaderMessage *message = &replica->message;
    message->tree = json_parse(message->text.data, message->text.size, &message->fault);
    const char *method = cJSON_GetStringValue(json_member(message->tree, "method"));
    message->kind = MESSAGE_OTHER;
    if (method && strcmp(method, FEED_RECORD) == 0) {
        cJSON *record = json_member(message->tree, "params");
        bool valid = change_read(replica->mirror.host, record, &message->change, &message->fault);
        message->kind = valid ? MESSAGE_RECORD : MESSAGE_BAD_RECORD;
    }
}

static void take_message(Replica *replica) {
    LeaderMessage *message = &replica->message;
    const cJSON *error = json_member(message->tree, "error");
    if (message->kind == MESSAGE_RECORD) {
        take_record(replica, &message->change);
    } else if (message->kind == MESSAGE_BAD_RECORD) {
        give_up(replica, fault_message(&message->fault).text);
    } else if (!message->tree) {
        give_up(replica, "what it sends is not JSON; is that address a physd?");
    } else if (error) {
        take_refusal(replica, error);
    } else if (json_member(message->tree, "result")) {
        log_line("following the leader at %s", replica->leader.address);
        replica->leader.linked = true;
    } else {
        replica->failures = 0; // a heartbeat
    }
}

static void forget_message(LeaderMessage *message) {
    change_free(&message->change);
    cJSON_Delete(message->tree);
    message->tree = NULL;
    buffer_free(&message->text);
}

static void message_read(uv_work_t *work, int status) {
    Replica *replica = work->data;
    (void)status;
    if (replica->link == LINK_UP) {
        take_message(replica);
    }
    forget_message(&replica->message);
    replica->reading = false;
    wake(replica);
}

// Returns whether there was a whole line.
static bool take_line(Replica *replica) {
    Channel *channel = &replica->channel;
    LeaderMessage *message = &replica->message;
    Span unread = channel_unread(channel);
    const char *end = memchr(unread.text + replica->scanned, '\n', unread.size - replica->scanned);
    replica->scanned = end ? 0 : unread.size;
    if (!end) {
        return false;
    }
    size_t size = (size_t)(end - unread.text) + 1;
    buffer_append(&message->text, unread.text, size);
    channel_take(channel, size);
    if (message->text.failed) {
        forget_message(message);
        retry(replica, "out of memory");
    } else if (size >= LARGE_RECORD_BYTES) {
        replica->reading = true;
        uv_queue_work(&replica->server->loop, &message->work, read_message, message_read);
    } else {
        read_message(&message->work);
        message_read(&message->work, 0);
    }
    return true;
}

static void work_link(Replica *replica, uint64_t now) {
    Channel *channel = &replica->channel;
    bool hungry = false;
    while (replica->link == LINK_UP && !replica->reading && !hungry && uv_hrtime() < now + SLICE) {
        hungry = !take_line(replica);
    }
    if (replica->link != LINK_UP) {
        return;
    }
    if (!channel->connecting) {
        channel_flush(channel, channel->output.size);
        channel_keep_reading(channel, hungry);
    }
    if (hungry && (channel->error || channel->ended)) {
        retry(replica, channel->error ? uv_strerror(channel->error) : "it closed the connection");
    } else if (hungry && now > replica->heard_at + SILENCE) {
        retry(replica, "it has been silent for ten seconds");
    }
}

// The server's rounds make sure of a few turns a second.
static void take_turn(uv_check_t *turn) {
    Replica *replica = turn->data;
    uint64_t now = uv_hrtime();
    if (replica->server->stopping) {
        return;
    }
    if (replica->link == LINK_UP) {
        work_link(replica, now);
    } else if (replica->link == LINK_DOWN && now >= replica->retry_at) {
        dial(replica);
    }
}

// The server's own turn may come after this one, and would let the loop sleep with lines still unread.
static void stay_awake(uv_prepare_t *before_poll) {
    Replica *replica = before_poll->data;
    if (replica->link == LINK_UP && !replica->reading && !replica->server->stopping &&
        (replica->scanned < channel_unread(&replica->channel).size || replica->channel.ended)) {
        server_hurry(replica->server);
    }
}

bool replica_start(Replica *replica, Server *server, const ReplicaConfig *config) {
    *replica = (Replica){.server = server,
                         .config = config,
                         .leader.address = config->leader,
                         .mirror.host = server->config.rpc.host};
    replica->turn.data = replica->before_poll.data = replica->message.work.data = replica;
    host_follow(replica->mirror.host, &replica->leader);
    uv_check_init(&server->loop, &replica->turn);
    uv_check_start(&replica->turn, take_turn);
    uv_prepare_init(&server->loop, &replica->before_poll);
    uv_prepare_start(&replica->before_poll, stay_awake);
    dial(replica);
    while (!replica->has_tried && !server->stopping) {
        uv_run(&server->loop, UV_RUN_ONCE);
    }
    return !server->stopping;
}

void replica_stop(Replica *replica) {
    close_link(replica);
}

void replica_free(Replica *replica) {
    mirror_reset(&replica->mirror);
}
