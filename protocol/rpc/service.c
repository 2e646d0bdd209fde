// The state that clients share, and the work that the clock rather than a call sets off.
#include "protocol/rpc/service.h"

#include "protocol/rpc/watch.h"

// A playing world changes at every tick, but a subscriber answers each notification by reading it again.
#define ANNOUNCE_INTERVAL (100 * NANOSECONDS_PER_MILLISECOND)

bool rpc_service_init(RpcService *service, const RpcConfig *config, Fault *fault) {
    *service = (RpcService){.config = *config};
    return host_observe(config->host, watches_note_change, service) ||
           fault_set(fault, FAULT_LIMIT, NULL, "the host has too many observers");
}

void rpc_service_free(RpcService *service) {
    host_unobserve(service->config.host, watches_note_change, service);
    buffer_free(&service->changed_worlds);
}

bool rpc_service_has_room(const RpcService *service, size_t extra, Fault *fault) {
    return service->buffered + extra <= service->config.buffer_limit ||
           fault_set(fault, FAULT_LIMIT, NULL,
                     "messages in flight would take more than the limit of %zu bytes (--max-buffered)",
                     service->config.buffer_limit);
}

uint64_t rpc_service_advance(RpcService *service) {
    Host *host = service->config.host;
    uint64_t now = service->config.clock();
    if (host_next_deadline(host) <= now) {
        host_advance(host);
    }
    if (service->news && service->announced_at + ANNOUNCE_INTERVAL <= now) {
        watches_announce(service);
    }
    uint64_t tick_due = host_next_deadline(host);
    uint64_t news_due = service->news ? service->announced_at + ANNOUNCE_INTERVAL : HOST_NO_DEADLINE;
    return tick_due < news_due ? tick_due : news_due;
}
