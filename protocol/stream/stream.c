// The lives of streams, and when their frames are due.
#include "protocol/stream/stream.h"

#include "protocol/host/host_state.h"
#include "protocol/world/world.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

static const char *const topic_names[] = {"snapshot", "step_cost", "events", "scan", "rigs", NULL};
static const Type topic_type = {CHOICE(topic_names)};

static const Field spec_fields[] = {
    WORLD_FIELD,
    {"topics", LIST_OF(&topic_type), "What each frame holds", AT(StreamSpec, topics), .flags = FIELD_REQUIRED,
     .min = 1, .max = TOPIC_COUNT},
    {"every", &type_u32, "A frame follows each tick whose number this divides", AT(StreamSpec, every),
     .initial = 1, .min = 1, .max = 1000000},
    {"match", &type_name, "Only the bodies, and events of bodies, that match this glob",
     AT(StreamSpec, match)},
    {"scan", &scan_type, "For the topic scan: the arguments of scene_scan", AT(StreamSpec, scan)},
    {"on_edit", &type_bool, "Also send a frame at once, and after each edit, load, stop and restore",
     AT(StreamSpec, on_edit)},
    {"particles", &type_bool, "A soft body in a snapshot also lists where its particles are",
     AT(StreamSpec, particles)},
    {"vertices", &type_bool, "A rig also lists the vertices of its cloth and flesh, as body_mesh does",
     AT(StreamSpec, vertices)},
    {"stream", &type_name, "A name for it; default a random one", AT(StreamSpec, name)},
    {0},
};

static bool finish_spec(Reader *reader, void *record) {
    StreamSpec *spec = record;
    for (uint32_t i = 0; i < spec->topics.count; i++) {
        spec->wants[((const StreamTopic *)spec->topics.items)[i]] = true;
    }
    if (spec->wants[TOPIC_SCAN] != is_given(spec, &spec->scan)) {
        return fault_set(reader->fault, FAULT_INVALID, "scan",
                         spec->wants[TOPIC_SCAN] ? "is required by the topic scan: give rays, lidar or depth"
                                                 : "needs \"scan\" among the topics");
    }
    if (spec->match && !spec->wants[TOPIC_SNAPSHOT] && !spec->wants[TOPIC_EVENTS] &&
        !spec->wants[TOPIC_RIGS]) {
        return fault_set(reader->fault, FAULT_INVALID, "match",
                         "needs snapshot or events among the topics, or rigs");
    }
    if (spec->particles && !spec->wants[TOPIC_SNAPSHOT]) {
        return fault_set(reader->fault, FAULT_INVALID, "particles", "needs snapshot among the topics");
    }
    if (spec->vertices && !spec->wants[TOPIC_RIGS]) {
        return fault_set(reader->fault, FAULT_INVALID, "vertices", "needs rigs among the topics");
    }
    uint32_t rays = spec->wants[TOPIC_SCAN] ? spec->scan.pattern.columns * spec->scan.pattern.rows : 0;
    return rays <= STREAM_MAX_RAYS ||
           fault_set(reader->fault, FAULT_LIMIT, "scan", "has %u rays, and a stream's limit is %d", rays,
                     STREAM_MAX_RAYS);
}

const Type stream_spec_type = {RECORD(StreamSpec, spec_fields), .finish = finish_spec};

static void stream_account(Stream *stream) {
    size_t held = tracker_bytes(&stream->tracker) + stream->told_rigs.capacity;
    stream->world->host->held_bytes += held - stream->held_bytes;
    stream->held_bytes = held;
}

// Its next snapshot is whole.
static void stream_start_over(Stream *stream) {
    tracker_forget(&stream->tracker);
    buffer_free(&stream->told_rigs);
    stream->told_all = false;
    stream_account(stream);
}

// With a reason, it is the stream's last notification and holds no topic.
static bool stream_notify(Stream *stream, const char *reason) {
    Buffer text = {0};
    JsonWriter json = {.buffer = &text};
    json_begin_object(&json, NULL);
    json_string(&json, "stream", stream->name);
    json_string(&json, "world", stream->world->name);
    json_uint(&json, "tick", physd_world_tick(stream->world->physics));
    json_uint(&json, "epoch", stream->world->epoch);
    json_uint(&json, "dropped", stream->dropped);
    if (reason) {
        json_string(&json, "closed", reason);
    } else {
        frame_write_topics(&json, stream);
    }
    json_end_object(&json);
    bool whole = !text.failed;
    if (whole) {
        stream->notifier->send(stream->notifier, "stream", text.data, text.size);
    }
    buffer_free(&text);
    return whole;
}

static void stream_send_frame(Stream *stream) {
    // The ticks of a batch become visible together, so all but the last of their frames are lost.
    if (stream->due > 1) {
        stream->dropped += stream->due - 1;
        stream_start_over(stream);
    }
    stream->due = 0;
    stream->edited = false;
    if (!stream->notifier->is_behind(stream->notifier) && stream_notify(stream, NULL)) {
        stream->dropped = 0;
        stream_account(stream);
    } else {
        stream->dropped++;
        stream_start_over(stream);
    }
}

static void stream_note(Stream *stream, const JournalEntry *entry) {
    if (entry->kind == JOURNAL_TICK) {
        stream->due += entry->tick % stream->spec.every == 0;
        if (entry->more) {
            tracker_note_edit(&stream->tracker); // what this tick moved can no longer be seen
        } else {
            tracker_note_tick(&stream->tracker, stream->world->physics);
        }
    } else if (entry->kind == JOURNAL_EDIT) {
        stream->edited = true;
        tracker_note_edit(&stream->tracker);
    } else if (entry->kind == JOURNAL_RESET) {
        stream->edited = true;
        stream->event_cursor = stream->world->events.origin;
        stream_start_over(stream);
    }
    if (!entry->more && (stream->due > 0 || (stream->edited && stream->spec.on_edit))) {
        stream_send_frame(stream);
    }
}

static void streams_observe(void *context, World *world, const JournalEntry *entry) {
    for (Stream *stream = ((Host *)context)->streams, *next; stream; stream = next) {
        next = stream->next;
        if (stream->world == world && entry->kind == JOURNAL_DROP) {
            stream_close(stream, "its world was dropped");
        } else if (stream->world == world) {
            stream_note(stream, entry);
        }
    }
}

static void stream_destroy(Stream *stream) {
    stream_start_over(stream);
    arena_free(&stream->arena);
    free(stream);
}

// `link` is where the host's list points at it.
static void stream_remove(Host *host, Stream **link) {
    Stream *stream = *link;
    *link = stream->next;
    stream_destroy(stream);
    if (!host->streams) {
        host_unobserve(host, streams_observe, host);
    }
}

static void streams_lose_client(void *holder, Notifier *notifier) {
    Host *host = holder;
    for (Stream **link = &host->streams; *link;) {
        if ((*link)->notifier == notifier) {
            stream_remove(host, link);
        } else {
            link = &(*link)->next;
        }
    }
}

void streams_free(Host *host) {
    while (host->streams) {
        stream_remove(host, &host->streams);
    }
}

void stream_close(Stream *stream, const char *reason) {
    if (reason) {
        stream_notify(stream, reason);
    }
    stream->notifier->release(stream->notifier);
    Host *host = stream->world->host;
    Stream **link = &host->streams;
    while (*link != stream) {
        link = &(*link)->next;
    }
    stream_remove(host, link);
}

Stream *stream_find(const Host *host, const char *name) {
    Stream *stream = host->streams;
    while (stream && strcmp(stream->name, name) != 0) {
        stream = stream->next;
    }
    return stream;
}

static bool check_room(const Job *job) {
    uint32_t all = 0, own = 0;
    for (const Stream *stream = job->host->streams; stream; stream = stream->next) {
        all++;
        own += stream->notifier == job->caller->notifier;
    }
    const HostLimits *limits = &job->host->config.limits;
    if (job->host->held_bytes >= limits->total_bytes) {
        return fault_set(job->fault, FAULT_LIMIT, NULL, "the memory limit of %zu bytes is reached",
                         limits->total_bytes);
    }
    if (own >= STREAM_MAX_PER_CLIENT) {
        return fault_set(job->fault, FAULT_LIMIT, NULL,
                         "the limit of %d streams to a connection is reached; stream_close frees one",
                         STREAM_MAX_PER_CLIENT);
    }
    return all < limits->streams ||
           fault_set(job->fault, FAULT_LIMIT, NULL, "the limit of %u streams is reached", limits->streams);
}

// Whoever knows the name can close the stream, as an HTTP client must from another connection.
static bool stream_choose_name(Stream *stream, Fault *fault) {
    uint64_t nonce = 0;
    if (stream->spec.name) {
        snprintf(stream->name, sizeof stream->name, "%s", stream->spec.name);
    } else if (getrandom(&nonce, sizeof nonce, 0) == sizeof nonce) {
        snprintf(stream->name, sizeof stream->name, "s%016" PRIx64, nonce);
    } else {
        return fault_set(fault, FAULT_INVALID, "stream", "is required: the system gave no random name");
    }
    return !stream_find(stream->world->host, stream->name) ||
           fault_set(fault, FAULT_DUPLICATE, "stream", "a stream is already named \"%s\"", stream->name);
}

// The job's arguments go with the job, so the stream reads them again for itself.
static bool stream_keep_spec(Stream *stream, const Job *job) {
    Reader reader = host_reader(job->host, &stream->arena, job->fault);
    cJSON *tree = schema_keep_tree(&reader, cJSON_Duplicate(job->tree, true));
    return tree && schema_read(&reader, &stream_spec_type, tree, &stream->spec);
}

Stream *stream_open(Job *job) {
    Host *host = job->host;
    if (!check_room(job)) {
        return NULL;
    }
    Stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        fault_no_memory(job->fault);
        return NULL;
    }
    stream->world = job->world;
    stream->notifier = job->caller->notifier;
    stream->event_cursor = job->world->events.end.serial;
    bool ready = stream_keep_spec(stream, job) && stream_choose_name(stream, job->fault) &&
                 frame_check(stream, job->fault) &&
                 (host->streams || host_observe(host, streams_observe, host) ||
                  fault_set(job->fault, FAULT_LIMIT, NULL, "the journal has too many observers"));
    if (!ready) {
        stream_destroy(stream);
        return NULL;
    }
    stream->tracker.match = stream->spec.match;
    Stream **last = &host->streams;
    while (*last) {
        last = &(*last)->next;
    }
    *last = stream;
    stream->notifier->hold(stream->notifier, streams_lose_client, host);
    if (stream->spec.on_edit) {
        stream_send_frame(stream);
    }
    return stream;
}
