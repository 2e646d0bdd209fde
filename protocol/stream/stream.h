// Streams: frames of a world, pushed to a client as the world ticks.
#ifndef PROTOCOL_STREAM_STREAM_H
#define PROTOCOL_STREAM_STREAM_H

#include "protocol/host/tool.h"
#include "protocol/observe/tracker.h"
#include "protocol/query/scan.h"

// A frame is built between two ticks, so these bound both its size and the delay to the next tick.
enum {
    STREAM_MAX_BODIES = 100000,
    STREAM_MAX_VERTICES = 262144, // of rigs
    STREAM_MAX_RAYS = 65536,
    STREAM_MAX_EVENTS = 10000, // in one frame; the rest wait for the next
    STREAM_MAX_PER_CLIENT = 16,
};

typedef enum StreamTopic {
    TOPIC_SNAPSHOT,
    TOPIC_STEP_COST,
    TOPIC_EVENTS,
    TOPIC_SCAN,
    TOPIC_RIGS,
    TOPIC_COUNT
} StreamTopic;

typedef struct StreamSpec {
    Target target;
    const char *name;
    List topics;
    uint32_t every;
    const char *match;
    bool on_edit, particles, vertices;
    bool wants[TOPIC_COUNT]; // worked out from `topics`
    ScanSpec scan;
} StreamSpec;

extern const Type stream_spec_type;

typedef struct Stream {
    struct Stream *next;
    char name[PHYSD_MAX_NAME_BYTES + 1];
    World *world;
    Notifier *notifier;
    Arena arena; // holds the spec
    StreamSpec spec;

    uint64_t due;     // frames that ticks have called for since the last one was sent or dropped
    bool edited;      // the world has changed since then, other than by ticks
    uint64_t dropped; // since the last frame that was sent
    Tracker tracker;
    bool told_all;         // the tracker knows what the client has
    Buffer told_rigs;      // see rigs.h
    uint64_t event_cursor; // the serial of the next to send
    size_t held_bytes;     // as last accounted
} Stream;

// For the job's world and client, from the job's arguments. NULL sets the fault.
Stream *stream_open(Job *job);

Stream *stream_find(const Host *host, const char *name);

// With a reason, the client is first told that the stream has ended.
void stream_close(Stream *stream, const char *reason);

// For a host that is being destroyed, whose clients have all gone.
void streams_free(Host *host);

// frame.c

// Refuses topics that cannot be served from the world as it stands.
bool frame_check(const Stream *stream, Fault *fault);

// Into an open object: a key for each topic, and `errors` if one could not be served.
void frame_write_topics(JsonWriter *json, Stream *stream);

#endif
