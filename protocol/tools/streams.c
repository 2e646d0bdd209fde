// stream_open and stream_close.
#include "protocol/stream/stream.h"
#include "protocol/tools/tools.h"

static bool check_unbatched(const Job *job) {
    return !job->batched || fault_set(job->fault, FAULT_INVALID, NULL,
                                      "%s cannot be in a batch, which could not undo it", job->tool->name);
}

static bool open_stream(Job *job) {
    if (!check_unbatched(job)) {
        return false;
    }
    if (!job->caller->notifier) {
        return fault_set(job->fault, FAULT_CONFLICT, NULL, "this client cannot be sent notifications");
    }
    const Stream *stream = stream_open(job);
    if (stream) {
        json_string(job->json, "stream", stream->name);
    }
    return stream != NULL;
}

const Tool stream_open_tool = {
    .name = "stream_open",
    .about = "Have frames of the world pushed as `stream` notifications while it plays or steps: the bodies "
             "that moved, step costs, events, a scan, the poses of rigs.",
    .details =
        "A frame has `stream`, `world`, `tick`, `epoch`, `dropped` and a key for each topic. A snapshot "
        "is whole in the first frame, after a drop and in a new epoch; otherwise it holds what changed. "
        "A step's frames precede its reply. A client that is 1 MiB behind loses frames, and never "
        "delays a tick. The stream ends with stream_close, its connection or its world.",
    .kind = TOOL_READ,
    .flags = TOOL_RARE,
    .arguments = &stream_spec_type,
    .result =
        (const Field[]){{"stream", &type_name, .about = "Its name, as frames and stream_close give it"}, {0}},
    .example = "{\"topics\":[\"snapshot\",\"events\"],\"every\":6,\"match\":\"domino*\"}",
    .handle = open_stream,
};

typedef struct CloseArguments {
    Given given;
    const char *stream;
} CloseArguments;

static const Field close_fields[] = {
    {"stream", &type_name, "As stream_open returned it", AT(CloseArguments, stream), .flags = FIELD_REQUIRED},
    {0},
};

static bool close_stream(Job *job) {
    const char *name = ((const CloseArguments *)job->arguments)->stream;
    Stream *stream = stream_find(job->host, name);
    if (!stream) {
        return fault_set(job->fault, FAULT_NOT_FOUND, "stream", "no open stream is named \"%s\"", name);
    }
    if (!check_unbatched(job)) {
        return false;
    }
    json_string(job->json, "stream", name);
    json_uint(job->json, "dropped", stream->dropped);
    stream_close(stream, stream->notifier == job->caller->notifier ? NULL : "stream_close was called");
    return true;
}

const Tool stream_close_tool = {
    .name = "stream_close",
    .about = "End a stream.",
    .details = "Any connection that knows the name may close it, as an HTTP client must. The stream's own "
               "connection is then sent a last notification, with `closed`.",
    .kind = TOOL_READ,
    .flags = TOOL_RARE | TOOL_NO_WORLD,
    .arguments = &(const Type){RECORD(CloseArguments, close_fields)},
    .result = (const Field[]){{"stream", &type_name, .about = "The one that was closed"},
                              {"dropped", &type_u64, .about = "Frames lost since the last that was sent"},
                              {0}},
    .setup = "[{\"tool\":\"stream_open\",\"arguments\":{\"topics\":[\"step_cost\"],\"stream\":\"costs\"}}]",
    .example = "{\"stream\":\"costs\"}",
    .handle = close_stream,
};
