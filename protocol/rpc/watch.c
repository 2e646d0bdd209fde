// Keeps subscriptions, and turns the journal's changes into notifications.
#include "protocol/rpc/watch.h"

#include "protocol/rpc/reply.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { MAX_TOPICS = 256, MAX_WATCHES_PER_CLIENT = 16, MAX_URI_BYTES = 1024 };

struct Topic {
    SLIST_ENTRY(Topic) link;
    bool changed;
    const char *world; // stored after the URI
    char uri[];
};

static void watch_detach(Watch *watch) {
    if (watch->client) {
        watch->client->watches--;
        watch->client = NULL;
    }
}

void watch_deliver_to(RpcService *service, Watch *watch, RpcClient *client) {
    if (!watch->listed) {
        LIST_INSERT_HEAD(&service->watches, watch, siblings);
        watch->listed = true;
    }
    RpcClient *previous = watch->client;
    if (previous == client) {
        return;
    }
    watch_detach(watch);
    if (previous) {
        previous->link.wake(previous->link.context);
    }
    if (client) {
        watch->client = client;
        client->watches++;
        service->news = true;
    }
}

void watch_clear(Watch *watch) {
    watch_detach(watch);
    if (watch->listed) {
        LIST_REMOVE(watch, siblings);
    }
    for (Topic *topic = SLIST_FIRST(&watch->topics), *next = NULL; topic; topic = next) {
        next = SLIST_NEXT(topic, link);
        free(topic);
    }
    cJSON_Delete((cJSON *)watch->id.value);
    *watch = (Watch){0};
}

Watch *watch_create(RpcClient *client, const RpcId *id, Fault *fault) {
    if (client->watches >= MAX_WATCHES_PER_CLIENT) {
        fault_set(fault, FAULT_LIMIT, NULL, "a connection may have at most %d subscriptions open",
                  MAX_WATCHES_PER_CLIENT);
        return NULL;
    }
    Watch *watch = calloc(1, sizeof *watch);
    cJSON *value = watch ? cJSON_Duplicate(id->value, false) : NULL;
    if (!value) {
        free(watch);
        fault_no_memory(fault);
        return NULL;
    }
    watch->id = *id;
    watch->id.value = value;
    watch_deliver_to(client->service, watch, client);
    return watch;
}

void watch_destroy(Watch *watch) {
    watch_clear(watch);
    free(watch);
}

bool watch_add(Watch *watch, const char *uri, const char *world, Fault *fault) {
    size_t count = 0, uri_size = strlen(uri) + 1, world_size = strlen(world) + 1;
    Topic *topic = NULL, *last = NULL;
    SLIST_FOREACH (topic, &watch->topics, link) {
        if (strcmp(topic->uri, uri) == 0) {
            return true;
        }
        last = topic;
        count++;
    }
    if (count == MAX_TOPICS || uri_size > MAX_URI_BYTES + 1) {
        return fault_set(fault, FAULT_LIMIT, "uri", "the limit is %d subscribed URIs of %d bytes", MAX_TOPICS,
                         MAX_URI_BYTES);
    }
    topic = calloc(1, sizeof *topic + uri_size + world_size);
    if (!topic) {
        return fault_no_memory(fault);
    }
    memcpy(topic->uri, uri, uri_size);
    topic->world = memcpy(topic->uri + uri_size, world, world_size);
    if (last) {
        SLIST_INSERT_AFTER(last, topic, link);
    } else {
        SLIST_INSERT_HEAD(&watch->topics, topic, link);
    }
    return true;
}

void watch_remove(Watch *watch, const char *uri) {
    Topic *topic = NULL;
    SLIST_FOREACH (topic, &watch->topics, link) {
        if (strcmp(topic->uri, uri) == 0) {
            SLIST_REMOVE(&watch->topics, topic, Topic, link);
            free(topic);
            return;
        }
    }
}

static uint64_t hash_world_names(const Host *host) {
    uint64_t hash = 0;
    for (uint32_t index = 0; index < host_world_count(host); index++) {
        const char *name = world_name(host_world_at(host, index));
        hash = XXH3_64bits_withSeed(name, strlen(name), hash);
    }
    return hash;
}

void watch_follow_list(Watch *watch, const Host *host) {
    watch->follows_list = true;
    watch->list_hash = hash_world_names(host);
}

static void watch_write_meta(const Watch *watch, JsonWriter *json) {
    if (watch->id.value) {
        json_begin_object(json, "_meta");
        rpc_id_write(json, MCP_KEY("subscriptionId"), &watch->id);
        json_end_object(json);
    }
}

static JsonWriter watch_begin_notification(const Watch *watch, const char *method) {
    JsonWriter json = rpc_begin_notification(watch->client->link.output, method);
    json_begin_object(&json, "params");
    watch_write_meta(watch, &json);
    return json;
}

static void watch_end_notification(const Watch *watch, JsonWriter *json) {
    json_end_object(json);
    notification_end(watch->client, json);
}

void watch_acknowledge(const Watch *watch) {
    JsonWriter json = watch_begin_notification(watch, "notifications/subscriptions/acknowledged");
    json_begin_object(&json, "notifications");
    if (watch->follows_list) {
        json_bool(&json, "resourcesListChanged", true);
    }
    if (!SLIST_EMPTY(&watch->topics)) {
        json_begin_array(&json, "resourceSubscriptions");
        const Topic *topic = NULL;
        SLIST_FOREACH (topic, &watch->topics, link) {
            json_string(&json, NULL, topic->uri);
        }
        json_end_array(&json);
    }
    json_end_object(&json);
    watch_end_notification(watch, &json);
}

// When memory ran out for the list of names, every world counts as changed.
static bool world_has_changed(const RpcService *service, const char *world) {
    const Buffer *names = &service->changed_worlds;
    for (size_t at = 0; at < names->size; at += strlen(names->data + at) + 1) {
        if (strcmp(names->data + at, world) == 0) {
            return true;
        }
    }
    return names->failed;
}

void watches_note_change(void *context, World *world, const JournalEntry *entry) {
    RpcService *service = context;
    (void)entry;
    if (!LIST_EMPTY(&service->watches) && !world_has_changed(service, world_name(world))) {
        buffer_append(&service->changed_worlds, world_name(world), strlen(world_name(world)) + 1);
        service->news = true;
    }
}

// Returns whether news is left over, because the client is behind.
static bool watch_announce(const RpcService *service, Watch *watch, uint64_t list_hash) {
    bool behind = watch->client && watch->client->link.is_behind(watch->client->link.context);
    bool reachable = watch->client && !behind;
    Topic *topic = NULL;
    SLIST_FOREACH (topic, &watch->topics, link) {
        topic->changed = topic->changed || world_has_changed(service, topic->world);
        if (topic->changed && reachable) {
            topic->changed = false;
            JsonWriter json = watch_begin_notification(watch, "notifications/resources/updated");
            json_string(&json, "uri", topic->uri);
            watch_end_notification(watch, &json);
        }
    }
    if (watch->follows_list && watch->list_hash != list_hash && reachable) {
        watch->list_hash = list_hash;
        JsonWriter json = watch_begin_notification(watch, "notifications/resources/list_changed");
        watch_end_notification(watch, &json);
    }
    return behind;
}

void watches_announce(RpcService *service) {
    uint64_t list_hash = hash_world_names(service->config.host);
    service->news = false;
    Watch *watch = NULL;
    LIST_FOREACH (watch, &service->watches, siblings) {
        service->news |= watch_announce(service, watch, list_hash);
    }
    buffer_truncate(&service->changed_worlds, 0);
    service->announced_at = service->config.clock();
}

bool watches_cancel(RpcClient *client, const cJSON *id) {
    Watch *watch = NULL;
    LIST_FOREACH (watch, &client->service->watches, siblings) {
        if (watch->client == client && rpc_id_equals(&watch->id, id)) {
            watch_destroy(watch);
            return true;
        }
    }
    return false;
}

static void watch_answer(const Watch *watch) {
    const RpcLink *link = &watch->client->link;
    JsonWriter json = rpc_begin_reply(link->output, &watch->id);
    json_begin_object(&json, "result");
    json_string(&json, "resultType", "complete");
    watch_write_meta(watch, &json);
    json_end_object(&json);
    json_end_object(&json);
    link->sent(link->context, RPC_SENT_REPLY);
    if (!watch->client->headers) {
        json = watch_begin_notification(watch, "notifications/cancelled");
        rpc_id_write(&json, "requestId", &watch->id);
        watch_end_notification(watch, &json);
    }
}

static void watches_close(RpcClient *client, bool answer) {
    Watch *next = NULL;
    for (Watch *watch = LIST_FIRST(&client->service->watches); watch && client->watches > 0; watch = next) {
        next = LIST_NEXT(watch, siblings);
        if (watch->client != client) {
            continue;
        }
        if (!watch->id.value) {
            watch_detach(watch);
            continue;
        }
        if (answer) {
            watch_answer(watch);
        }
        watch_destroy(watch);
    }
}

void watches_end(RpcClient *client) {
    watches_close(client, true);
}

void watches_forget_client(RpcClient *client) {
    watches_close(client, false);
}
