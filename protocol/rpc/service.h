// What all of a daemon's clients share: the host, the tokens, the subscriptions and a memory budget.
#ifndef PROTOCOL_RPC_SERVICE_H
#define PROTOCOL_RPC_SERVICE_H

#include "protocol/host/host.h"
#include "protocol/json/buffer.h"
#include "protocol/rpc/tokens.h"

#include <cJSON.h>
#include <stdatomic.h>
#include <sys/queue.h>

#define NANOSECONDS_PER_MILLISECOND UINT64_C(1000000)
#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)

// Bytes from which a message is parsed off the loop's thread: a millisecond or two of parsing.
enum { RPC_LARGE_MESSAGE = 128 * 1024 };

#define RPC_FOLLOW_METHOD "physd/follow"

// Starts sending the journal to a replica, given the context of its link.
typedef bool RpcFollow(void *context, cJSON *params, Fault *fault);

typedef struct RpcConfig {
    Host *host;
    const Tokens *tokens;    // NULL lets everyone do everything
    uint64_t (*clock)(void); // monotonic nanoseconds
    size_t buffer_limit;     // bytes of messages and replies in flight, over all clients
    bool all_tools;          // tools/list shows the rarer tools too
    RpcFollow *follow;       // may be NULL
} RpcConfig;

typedef struct RpcService {
    RpcConfig config;
    LIST_HEAD(, RpcClient) clients;
    uint64_t sessions_made;
    uint64_t long_calls_ended; // when it rises, calls that wait for a world may be able to go on
    _Atomic size_t buffered;   // counts against buffer_limit; the pool's threads add to it

    LIST_HEAD(, Watch) watches;
    Buffer changed_worlds; // names, each with its terminator, that watchers have not yet been told of
    bool news;             // some watcher may have something to be told
    uint64_t announced_at;
} RpcService;

bool rpc_service_init(RpcService *service, const RpcConfig *config, Fault *fault);

// After every client and session.
void rpc_service_free(RpcService *service);

// Whether `extra` more bytes in flight would stay within the limit. If not, the fault names it.
bool rpc_service_has_room(const RpcService *service, size_t extra, Fault *fault);

// Runs the playing worlds' ticks and the notifications that are due. Returns the clock reading at which to
// call it again, or HOST_NO_DEADLINE.
uint64_t rpc_service_advance(RpcService *service);

#endif
