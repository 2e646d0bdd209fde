// JSON-RPC on lines: framing, envelopes, order and back-pressure.
#include "tests/server/harness.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

SERVER_SUITE(lines);

Test(lines, a_half_closed_pipeline_gets_every_reply) {
    Daemon daemon = daemon_start(NULL);
    Peer peer = peer_connect(&daemon);
    peer_send(&peer, "\xEF\xBB\xBF{'jsonrpc':'2.0','id':1,'method':'sim_step','params':{'ticks':600}}\r\n"
                     "\r\n \t\n{oops\n"
                     "{'jsonrpc':'2.0','method':'sim_step'}\n"
                     "{'jsonrpc':'2.0','id':5,'result':{}}\n"
                     "{'jsonrpc':'2.0','id':2,'method':'worldState'}");
    shutdown(peer.writer, SHUT_WR);
    cr_assert_eq(number_at(peer_reply(&peer, 1), "result.tick"), 600);
    cr_assert_eq(number_at(peer_receive(&peer), "error.code"), -32700);
    cr_assert_null(json_at(peer.message, "id"));
    cr_assert_eq(number_at(peer_reply(&peer, 2), "result.tick"), 601, "the notification runs, unanswered");
    cr_assert_null(peer_receive(&peer));
    peer_close(&peer);
    daemon_stop(&daemon);
}

Test(lines, a_message_may_come_a_byte_at_a_time) {
    Daemon daemon = daemon_start(NULL);
    Peer peer = peer_connect(&daemon);
    for (const char *at = "{'jsonrpc':'2.0','id':7,'method':'ping'}\r\n"; *at; at++) {
        peer_send(&peer, "%c", *at);
        usleep(500);
    }
    cr_assert(cJSON_IsObject(json_at(peer_reply(&peer, 7), "result")));
    peer_close(&peer);
    daemon_stop(&daemon);
}

Test(lines, ids_come_back_as_they_were_written) {
    static const char *const ids[] = {"0",
                                      "-3",
                                      "9007199254740991",
                                      "9007199254740993",
                                      "18446744073709551615",
                                      "\"\"",
                                      "\"a\\\"b\\n\xC3\xA9\""};
    Peer peer = peer_start_stdio(ARGS("stdio"));
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        peer_send(&peer,
                  "{'params':{'_meta':{'id':[1,'],\\\\']}},'jsonrpc':'2.0', 'id' : %s ,'method':'ping'}\n",
                  ids[i]);
        peer_receive(&peer);
        char expected[64];
        snprintf(expected, sizeof expected, "\"id\":%s,\"result\"", ids[i]);
        assert_contains(peer.line, expected);
    }
    peer_close(&peer);
}

Test(lines, bad_envelopes_are_named) {
    static const struct {
        const char *line;
        int code;
        bool has_id;
        const char *named;
    } cases[] = {
        {"{'jsonrpc':'2.0','id':1,'method':'ping'} x", -32700, false, "column"},
        {"hello there", -32700, false, "column"},
        {"42", -32600, false, "object"},
        {"[]", -32600, false, "batch"},
        {"{'id':1,'method':'ping'}", -32600, true, "jsonrpc"},
        {"{'jsonrpc':'2.0','id':null,'method':'ping'}", -32600, false, "id"},
        {"{'jsonrpc':'2.0','id':1.5,'method':'ping'}", -32600, false, "id"},
        {"{'jsonrpc':'2.0','id':1}", -32600, true, "method"},
        {"{'jsonrpc':'2.0','id':1,'method':'sim_step','parms':{'ticks':5}}", -32600, true, "parms"},
        {"{'jsonrpc':'2.0','id':1,'method':'sim_step','params':[5]}", -32602, true, "params"},
        {"{'jsonrpc':'2.0','id':1,'method':'sim_step','params':{'ticks':1,'ticks':2}}", -32602, true,
         "ticks"},
        {"{'jsonrpc':'2.0','id':1,'method':'sim_step','params':{'ticks':-1}}", -32602, true, "ticks"},
        {"{'jsonrpc':'2.0','id':1,'method':'sim_stpe'}", -32601, true, "sim_step"},
        {"{'jsonrpc':'2.0','id':1,'method':'prompts/list'}", -32601, true, "prompts/list"},
        {"{'jsonrpc':'2.0','id':1,'method':'tools/call','params':{'name':'sim_stpe'}}", -32602, true,
         "sim_step"},
        {"{'jsonrpc':'2.0','id':1,'method':'tools/call','params':{'name':'sim_step','ticks':9}}", -32602,
         true, "arguments"},
    };
    Daemon daemon = daemon_start(NULL);
    Peer peer = peer_connect(&daemon);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        peer_send(&peer, "%s\n", cases[i].line);
        const cJSON *reply = peer_receive(&peer);
        cr_assert_eq(number_at(reply, "error.code"), cases[i].code, "%s gave %s", cases[i].line, peer.line);
        cr_assert_eq(json_at(reply, "id") != NULL, cases[i].has_id, "%s gave %s", cases[i].line, peer.line);
        assert_contains(text_at(reply, "error.message"), cases[i].named);
        cr_assert(text_at(reply, "error.data.kind")[0] && json_at(reply, "error.data.path"));
    }
    cr_assert_eq(number_at(peer_call(&peer, "world_state", "{}"), "tick"), 0);
    peer_close(&peer);
    daemon_stop(&daemon);
}

Test(lines, a_batch_is_answered_as_one_array) {
    Peer peer = peer_start_stdio(ARGS("stdio"));
    peer_send(&peer, "[{'jsonrpc':'2.0','method':'sim_step'}]\n"
                     "[{'jsonrpc':'2.0','method':'sim_step'},7,{'jsonrpc':'2.0','id':9007199254740993,'"
                     "method':'sim_step'}]\n");
    const cJSON *replies = peer_receive(&peer);
    cr_assert_eq(cJSON_GetArraySize(replies), 2);
    cr_assert_eq(number_at(replies, "0.error.code"), -32600);
    cr_assert_eq(number_at(replies, "1.result.tick"), 3);
    assert_contains(peer.line, "9007199254740993");

    peer_call(&peer, "initialize", "{'protocolVersion':'2025-06-18'}");
    peer_send(&peer, "[{'jsonrpc':'2.0','id':1,'method':'sim_step'}]\n");
    cr_assert_eq(number_at(peer_receive(&peer), "error.code"), -32600);
    peer_close(&peer);
}

Test(lines, a_large_message_keeps_its_place_in_the_order) {
    Peer peer = peer_start_stdio(ARGS("stdio"));
    char *scene = busy_scene(5000);
    int before = peer_ask(&peer, "world_state", "{}");
    int load = peer_ask(&peer, "scene_load", scene);
    int after = peer_ask(&peer, "world_state", "{}");
    free(scene);
    cr_assert_eq(number_at(peer_reply(&peer, before), "result.bodies.total"), 0);
    peer_reply(&peer, load);
    cr_assert_eq(number_at(peer_reply(&peer, after), "result.bodies.total"), 5001);
    peer_close(&peer);
}

Test(lines, a_line_past_the_limit_is_refused_before_it_ends) {
    Daemon daemon = daemon_start(ARGS("--max-message", "64K"));
    Peer peer = peer_connect(&daemon);
    peer_send(&peer, "{%65536s", "");
    assert_contains(text_at(peer_receive(&peer), "error.message"), "65536 bytes");
    peer_send(&peer, "%300000s}\n", "");
    const char *ping = "{'jsonrpc':'2.0','id':4,'method':'ping'}";
    peer_send(&peer, "%65536s\r\n", ping);
    cr_assert_not_null(json_at(peer_reply(&peer, 4), "result"), "a line of exactly the limit is served");
    peer_close(&peer);
    daemon_stop(&daemon);
}

Test(lines, a_client_that_does_not_read_is_held_back_and_loses_nothing) {
    static const char request[] = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"sim_step\"}\n";
    enum { SIZE = sizeof request - 1, QUIET_MILLISECONDS = 300, ENDLESS = 1000000 };
    Daemon daemon = daemon_start(ARGS("--listen", "unix:socket"));
    Peer deaf = peer_connect_file("socket"), other = peer_connect(&daemon);
    int sent = 0;
    while (poll(&(struct pollfd){.fd = deaf.writer, .events = POLLOUT}, 1, QUIET_MILLISECONDS) > 0 &&
           sent < ENDLESS) {
        sent += send(deaf.writer, request, SIZE, MSG_DONTWAIT) == SIZE;
    }
    cr_assert_lt(sent, ENDLESS, "the daemon never stopped reading");
    cr_assert_lt(number_at(peer_call(&other, "world_state", "{}"), "tick"), sent);
    int in_order = 0;
    while (in_order < sent && number_at(peer_reply(&deaf, 1), "result.tick") == in_order + 1) {
        in_order++;
    }
    cr_assert_eq(in_order, sent);
    peer_close(&deaf);
    peer_close(&other);
    daemon_stop(&daemon);
}
