// MCP's two eras on lines: handshakes, tool results, resources and subscriptions.
#include "tests/server/harness.h"

#include <string.h>

SERVER_SUITE(mcp);

#define MODERN(members) "{" members "'_meta':{" MODERN_META "}}"
#define SUBSCRIPTION_ID "params._meta.io|modelcontextprotocol/subscriptionId"

Test(mcp, the_handshake_echoes_a_known_version_and_offers_the_newest_otherwise) {
    static const char *const versions[][2] = {{"2024-11-05", "2024-11-05"},
                                              {"2025-03-26", "2025-03-26"},
                                              {"2025-06-18", "2025-06-18"},
                                              {"2026-07-28", "2025-11-25"},
                                              {"1999-01-01", "2025-11-25"}};
    Peer peer = peer_start_stdio(ARGS("stdio"));
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
        char params[128];
        snprintf(params, sizeof params, "{'protocolVersion':'%s','capabilities':{}}", versions[i][0]);
        const cJSON *result = peer_call(&peer, "initialize", params);
        cr_assert_str_eq(text_at(result, "protocolVersion"), versions[i][1]);
        cr_assert_str_eq(text_at(result, "serverInfo.name"), "physd");
        cr_assert(json_at(result, "capabilities.tools") && text_at(result, "instructions")[0]);
        cr_assert_null(json_at(result, "resultType"));
        peer_send(&peer, "{'jsonrpc':'2.0','method':'notifications/initialized'}\n");
    }
    peer_close(&peer);
}

Test(mcp, a_result_is_given_twice_and_a_failure_as_text) {
    Peer peer = peer_start_stdio(ARGS("stdio"));
    const cJSON *result = peer_call(&peer, "tools/call", "{'name':'sim_step','arguments':{'ticks':3}}");
    cJSON *repeated = cJSON_Parse(text_at(result, "content.0.text"));
    cr_assert_eq(number_at(repeated, "tick"), 3);
    cr_assert(cJSON_Compare(repeated, json_at(result, "structuredContent"), true));
    cJSON_Delete(repeated);

    result = peer_call(&peer, "tools/call", "{'name':'sim_step','arguments':{'ticks':-3}}");
    cr_assert(cJSON_IsTrue(json_at(result, "isError")) && !json_at(result, "structuredContent"));
    assert_contains(text_at(result, "content.0.text"), "ticks");
    cr_assert_str_eq(text_at(result, "_meta.physd/error.path"), "ticks");
    peer_close(&peer);
}

Test(mcp, modern_requests_stand_alone) {
    Peer peer = peer_start_stdio(ARGS("stdio"));
    const cJSON *result = peer_call(&peer, "server/discover", MODERN(""));
    cr_assert_str_eq(text_at(result, "supportedVersions.0"), "2026-07-28");
    cr_assert_str_eq(text_at(result, "_meta.io|modelcontextprotocol/serverInfo.name"), "physd");
    result = peer_call(&peer, "tools/list", MODERN(""));
    cr_assert(number_at(result, "ttlMs") >= 0 && text_at(result, "cacheScope")[0]);
    result = peer_call(&peer, "tools/call", MODERN("'name':'sim_step',"));
    cr_assert_str_eq(text_at(result, "resultType"), "complete");

    cr_assert_eq(number_at(peer_request(&peer, "ping", MODERN("")), "error.code"), -32601);
    cr_assert_eq(number_at(peer_request(&peer, "server/discover", "{}"), "error.code"), -32602);
    const cJSON *reply = peer_request(&peer, "tools/list",
                                      "{'_meta':{'io.modelcontextprotocol/protocolVersion':'2099-01-01',"
                                      "'io.modelcontextprotocol/clientCapabilities':{}}}");
    cr_assert_eq(number_at(reply, "error.code"), -32022);
    cr_assert_str_eq(text_at(reply, "error.data.requested"), "2099-01-01");
    peer_close(&peer);
}

Test(mcp, each_world_is_a_resource) {
    Peer peer = peer_start_stdio(ARGS("stdio"));
    peer_call(&peer, "world_create", "{'world':'what if'}");
    peer_call(&peer, "sim_step", "{'world':'what if','ticks':4}");
    cr_assert_str_eq(text_at(peer_call(&peer, "resources/list", "{}"), "resources.2.uri"),
                     "physd://world/what%20if");
    const cJSON *result = peer_call(&peer, "resources/read", "{'uri':'physd://world/what%20if'}");
    assert_contains(text_at(result, "contents.0.text"), "\"tick\":4");
    result = peer_call(&peer, "resources/read", MODERN("'uri':'physd://world/main/bodies',"));
    assert_contains(text_at(result, "contents.0.text"), "\"bodies\":[]");

    const cJSON *reply = peer_request(&peer, "resources/read", "{'uri':'physd://world/main%00'}");
    cr_assert_eq(number_at(reply, "error.code"), -32002);
    reply = peer_request(&peer, "resources/read", MODERN("'uri':'physd://world/absent',"));
    cr_assert_eq(number_at(reply, "error.code"), -32602);
    cr_assert_str_eq(text_at(reply, "error.data.uri"), "physd://world/absent");
    peer_close(&peer);
}

// A notification that was due would come before the reply to this.
static void assert_quiet(Peer *peer) {
    int ping = peer_ask(peer, "ping", "{}");
    cr_assert_eq(number_at(peer_receive(peer), "id"), ping);
}

Test(mcp, a_legacy_subscriber_hears_of_its_world_only) {
    Daemon daemon = daemon_start(NULL);
    Peer listener = peer_connect(&daemon), actor = peer_connect(&daemon);
    peer_call(&listener, "initialize", "{'protocolVersion':'2025-11-25'}");
    peer_call(&listener, "resources/list", "{}");
    peer_call(&listener, "resources/subscribe", "{'uri':'physd://world/main'}");
    peer_call(&actor, "world_create", "{'world':'other'}");
    cr_assert_str_eq(text_at(peer_receive(&listener), "method"), "notifications/resources/list_changed");
    peer_call(&actor, "sim_step", "{'world':'other'}");
    peer_call(&actor, "world_state", "{}");
    assert_quiet(&listener);

    peer_call(&actor, "sim_control", "{'mode':'play'}");
    for (int i = 0; i < 3; i++) {
        cr_assert_str_eq(text_at(peer_receive(&listener), "params.uri"), "physd://world/main");
    }
    peer_call(&listener, "resources/unsubscribe", "{'uri':'physd://world/main'}");
    peer_call(&actor, "sim_step", "{}");
    assert_quiet(&listener);
    peer_close(&listener);
    peer_close(&actor);
    daemon_stop(&daemon);
}

Test(mcp, a_modern_subscription_lasts_until_it_is_cancelled_or_ended) {
    const char *params =
        MODERN("'notifications':{'resourceSubscriptions':['physd://world/main'],'toolsListChanged':true},");
    Daemon daemon = daemon_start(NULL);
    Peer peer = peer_connect(&daemon);
    int first = peer_ask(&peer, "subscriptions/listen", params);
    cr_assert_str_eq(text_at(peer_receive(&peer), "method"), "notifications/subscriptions/acknowledged");
    cr_assert_eq(cJSON_GetArraySize(json_at(peer.message, "params.notifications")), 1);
    peer_call(&peer, "sim_step", "{}");
    cr_assert_str_eq(text_at(peer_receive(&peer), "method"), "notifications/resources/updated");
    cr_assert_eq(number_at(peer.message, SUBSCRIPTION_ID), first);
    peer_send(&peer, "{'jsonrpc':'2.0','method':'notifications/cancelled','params':{'requestId':%d}}\n",
              first);
    peer_call(&peer, "sim_step", "{}");
    assert_quiet(&peer);

    int second = peer_ask(&peer, "subscriptions/listen", params);
    cr_assert_eq(number_at(peer_receive(&peer), SUBSCRIPTION_ID), second);
    daemon_stop(&daemon);
    cr_assert_str_eq(text_at(peer_reply(&peer, second), "result.resultType"), "complete");
    peer_close(&peer);
}
