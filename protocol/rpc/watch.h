// Subscriptions to resources: who is to be told when a world, or the list of worlds, changes.
#ifndef PROTOCOL_RPC_WATCH_H
#define PROTOCOL_RPC_WATCH_H

#include "protocol/host/journal.h"
#include "protocol/rpc/client.h"

typedef struct Topic Topic;

// A legacy session has one; a modern client has one for each `subscriptions/listen`. A zeroed one is empty.
typedef struct Watch {
    LIST_ENTRY(Watch) siblings;
    bool listed;       // among the service's watches
    RpcClient *client; // NULL while an HTTP session has no stream
    RpcId id;          // of the modern request, with a value of its own
    SLIST_HEAD(, Topic) topics;
    bool follows_list;
    uint64_t list_hash; // of the world names that the client last knew of
} Watch;

Watch *watch_create(RpcClient *client, const RpcId *id, Fault *fault);
void watch_acknowledge(const Watch *watch);
void watch_destroy(Watch *watch);

// Sets the watch going. `client` may be NULL, and changes are then kept for the next one.
void watch_deliver_to(RpcService *service, Watch *watch, RpcClient *client);

// Stops and empties a session's watch.
void watch_clear(Watch *watch);

bool watch_add(Watch *watch, const char *uri, const char *world, Fault *fault);
void watch_remove(Watch *watch, const char *uri);
void watch_follow_list(Watch *watch, const Host *host);

// The context is the service.
JournalObserver watches_note_change;
void watches_announce(RpcService *service);

// For the watches that deliver to one client. Ending them answers the modern requests.
bool watches_cancel(RpcClient *client, const cJSON *id);
void watches_end(RpcClient *client);
void watches_forget_client(RpcClient *client);

#endif
