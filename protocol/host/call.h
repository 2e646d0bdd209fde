// One call of a tool, as a server drives it: create it, then run it until it is done or has failed.
#ifndef PROTOCOL_HOST_CALL_H
#define PROTOCOL_HOST_CALL_H

#include "protocol/host/catalog.h"
#include "protocol/host/host.h"
#include "protocol/host/notifier.h"
#include "protocol/json/buffer.h"

#include <cJSON.h>

typedef struct Call Call;

typedef enum CallStatus {
    CALL_DONE,    // one JSON object has been appended to the result buffer
    CALL_FAILED,  // see call_fault; nothing has changed, and the result buffer is as it was
    CALL_RUNNING, // a slice of a few milliseconds is over: poll, then run it again
    CALL_WAITING, // another call is changing the world: run it again once any call has been destroyed
    CALL_WORK,    // call_work must run, on any thread; then run it again
} CallStatus;

// Who is calling, and how to reach them before the reply. `progress` and `notifier` may be NULL.
typedef struct Caller {
    uint64_t connection; // tells clients apart
    const char *key;     // that the call gave, to write to claimed bodies; may be NULL
    bool mcp;            // came as tools/call, where hosts time out
    bool read_only;      // may not change anything
    void *context;
    void (*progress)(void *context, uint64_t done, uint64_t total); // after a slice in which `done` rose
    Notifier *notifier;
} Caller;

// `arguments` (NULL for none) and `result` must outlive the call, which may alter the former. Nothing else
// may write to `result` between the call's first run and its last. NULL when memory runs out.
Call *call_create(Host *host, const Tool *tool, cJSON *arguments, const Caller *caller, Buffer *result);

CallStatus call_run(Call *call);

// The slow part, which touches no live world: files, large arguments, building a scene.
void call_work(Call *call);

const Fault *call_fault(const Call *call);

// Also cancels an unfinished call, which leaves whole ticks. Not allowed while call_work runs.
void call_destroy(Call *call);

// Runs a whole call on this thread, for a host that has no other call under way.
bool host_call(Host *host, const Tool *tool, cJSON *arguments, Buffer *result, Fault *fault);
bool host_call_as(Host *host, const Caller *caller, const Tool *tool, cJSON *arguments, Buffer *result,
                  Fault *fault);

#endif
