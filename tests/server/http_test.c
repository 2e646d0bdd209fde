// MCP over HTTP, byte by byte: the guards, framing, sessions and streams.
#include "tests/server/harness.h"

#include <string.h>
#include <sys/socket.h>

SERVER_SUITE(http);

#define JSON_HEADERS "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
#define HEADERS "Host: localhost\r\n" JSON_HEADERS
#define MODERN_HEADERS(method) HEADERS "MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: " method "\r\n"
#define REQUEST(method, params) "{'jsonrpc':'2.0','id':1,'method':'" method "','params':" params "}"
#define STEP REQUEST("sim_step", "{}")
#define LONG_STEP(meta)   \
    REQUEST("tools/call", \
            "{'name':'sim_step','arguments':{'ticks':10000},'_meta':{" meta "'progressToken':1}}")

typedef struct Response {
    int status;
    bool streams;
    char session[128]; // the whole header line
    char body[TEXT_BYTES];
} Response;

static const char *read_line(Peer *peer) {
    return getline(&peer->line, &peer->line_room, peer->reader) > 0 ? peer->line : "";
}

static Response read_response(Peer *peer) {
    Response response = {0};
    assert_contains(read_line(peer), "HTTP/1.1 ");
    response.status = (int)strtol(peer->line + strlen("HTTP/1.1 "), NULL, 10);
    size_t length = 0;
    while (strlen(read_line(peer)) > 2) {
        response.streams |= strstr(peer->line, "text/event-stream") != NULL;
        if (strstr(peer->line, "Content-Length:")) {
            length = strtoul(strchr(peer->line, ':') + 1, NULL, 10);
        } else if (strstr(peer->line, "Mcp-Session-Id:")) {
            snprintf(response.session, sizeof response.session, "%s", peer->line);
        }
    }
    cr_assert(length < sizeof response.body && fread(response.body, 1, length, peer->reader) == length);
    return response;
}

// The next chunk of a stream; empty at its end.
static Response read_event(Peer *peer) {
    Response event = {0};
    size_t length = strtoul(read_line(peer), NULL, 16);
    cr_assert(length < sizeof event.body && fread(event.body, 1, length, peer->reader) == length);
    cr_assert_str_eq(read_line(peer), "\r\n");
    return event;
}

static void assert_event(Peer *peer, const char *part) {
    Response event = read_event(peer);
    assert_contains(event.body, "data: {");
    assert_contains(event.body, part);
}

static void assert_stream_ends(Peer *peer, const char *never_seen) {
    for (Response event = read_event(peer); event.body[0]; event = read_event(peer)) {
        cr_assert_null(strstr(event.body, never_seen), "unexpected: %.300s", event.body);
    }
}

static Response post(Peer *peer, const char *headers, const char *session, const char *body) {
    peer_send(peer, "POST /mcp HTTP/1.1\r\n%s%sContent-Length: %zu\r\n\r\n%s", headers, session, strlen(body),
              body);
    return read_response(peer);
}

static Response post_once(const Daemon *daemon, const char *headers, const char *body) {
    Peer peer = peer_connect(daemon);
    Response response = post(&peer, headers, "", body);
    peer_close(&peer);
    return response;
}

static Response open_session(Peer *peer) {
    Response greeting = post(peer, HEADERS, "", REQUEST("initialize", "{'protocolVersion':'2025-11-25'}"));
    cr_assert(greeting.status == 200 && greeting.session[0]);
    cr_assert_eq(
        post(peer, HEADERS, greeting.session, "{'jsonrpc':'2.0','method':'notifications/initialized'}")
            .status,
        202);
    return greeting;
}

static double tick_of(const Daemon *daemon, const char *tool) {
    Peer peer = peer_connect(daemon);
    double tick = number_at(peer_call(&peer, tool, "{}"), "tick");
    peer_close(&peer);
    return tick;
}

Test(http, a_web_page_cannot_drive_the_daemon) {
    static const struct {
        const char *headers;
        int status;
    } cases[] = {
        {HEADERS "Origin: https://page.example\r\n", 403},
        {HEADERS "Origin: http://localhost.page.example\r\n", 403},
        {HEADERS "Origin: http://localhost:80@page.example\r\n", 403},
        {HEADERS "Origin: null\r\n", 403},
        {HEADERS "Origin:\r\n", 403},
        {HEADERS "Host: page.example\r\n", 403},
        {"Host: 127.0.0.1.page.example:7878\r\n" JSON_HEADERS, 403},
        {"Host: localhost\r\nContent-Type: text/plain\r\n", 415},
        {JSON_HEADERS, 400},
        {HEADERS "Broken header\r\n", 400},
    };
    Daemon daemon = daemon_start(ARGS("--allow-host", "studio.example"));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Response response = post_once(&daemon, cases[i].headers, "\n" STEP "\n");
        cr_assert_eq(response.status, cases[i].status, "%s gave %d", cases[i].headers, response.status);
    }
    cr_assert_eq(tick_of(&daemon, "world_state"), 0);
    cr_assert_eq(
        post_once(&daemon, "host: [::1]:7878 \r\nORIGIN: http://127.0.0.1:3000\r\n" JSON_HEADERS, STEP)
            .status,
        200);
    cr_assert_eq(
        post_once(&daemon, "Host: studio.example\r\nOrigin: https://studio.example\r\n" JSON_HEADERS, STEP)
            .status,
        200);
    daemon_stop(&daemon);
}

Test(http, what_opens_like_http_never_reaches_the_line_parser) {
    static const struct {
        const char *line;
        int status;
    } cases[] = {{"POST / HTTP/1.1", 404},    {"\r\nGET /mcp HTTP/1.1", 405}, {"OPTIONS * HTTP/1.1", 404},
                 {"BREW /mcp HTTP/1.1", 400}, {"get x HTTP/1.1", 400},        {"POST /mcpx HTTP/1.1", 404}};
    Daemon daemon = daemon_start(NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Peer peer = peer_connect(&daemon);
        peer_send(&peer, "%s\r\n" HEADERS "\r\n" STEP "\n", cases[i].line);
        cr_assert_eq(read_response(&peer).status, cases[i].status, "%s", cases[i].line);
        cr_assert_str_empty(read_line(&peer));
        peer_close(&peer);
    }
    cr_assert_eq(tick_of(&daemon, "world_state"), 0);
    daemon_stop(&daemon);
}

Test(http, the_viewer_is_served_behind_the_same_guard) {
    static const struct {
        const char *head;
        int status;
    } cases[] = {{"GET /?world=moon HTTP/1.1\r\nHost: localhost", 200},
                 {"GET /viewer/main.js HTTP/1.1\r\nHost: localhost", 200},
                 {"GET /viewer/absent.js HTTP/1.1\r\nHost: localhost", 404},
                 {"GET /viewer/ HTTP/1.1\r\nHost: localhost", 404},
                 {"GET / HTTP/1.1\r\nHost: elsewhere.example", 403},
                 {"GET / HTTP/1.1\r\nHost: localhost\r\nOrigin: http://elsewhere.example", 403}};
    Daemon daemon = daemon_start(NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Peer peer = peer_connect(&daemon);
        peer_send(&peer, "%s\r\n\r\n", cases[i].head);
        cr_assert_eq(strtol(read_line(&peer) + strlen("HTTP/1.1"), NULL, 10), cases[i].status, "%s",
                     cases[i].head);
        peer_close(&peer);
    }
    daemon_stop(&daemon);
}

Test(http, requests_may_be_chunked_pipelined_or_announced) {
    Daemon daemon = daemon_start(NULL);
    Peer peer = peer_connect(&daemon);
    peer_send(&peer,
              "POST /mcp HTTP/1.1\r\n" HEADERS "Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n");
    cr_assert_eq(read_response(&peer).status, 100);
    peer_send(&peer,
              "1\r\n \r\n%zx\r\n" STEP "\r\n0\r\nOrigin: ignored\r\n\r\n"
              "POST /mcp?x HTTP/1.1\r\n" HEADERS
              "Connection: Upgrade\r\nUpgrade: h2c\r\nContent-Length: %zu\r\n\r\n" STEP
              "POST /mcp HTTP/1.0\r\n" JSON_HEADERS "Content-Length: 0\r\n\r\n",
              strlen(STEP), strlen(STEP));
    shutdown(peer.writer, SHUT_WR);
    Response response = read_response(&peer);
    assert_contains(response.body, "\"tick\":1");
    response = read_response(&peer);
    assert_contains(response.body, "\"tick\":2");
    response = read_response(&peer);
    cr_assert(response.status == 400 && strstr(response.body, "-32700"));
    cr_assert_str_empty(read_line(&peer));
    peer_close(&peer);
    daemon_stop(&daemon);
}

Test(http, sizes_are_limited) {
    static const struct {
        const char *rest;
        int status;
    } cases[] = {{"Content-Length: 999999999999\r\n\r\n", 413},
                 {"Transfer-Encoding: chunked\r\n\r\nffffff\r\n", 413},
                 {"X-Long: x", 431}};
    Daemon daemon = daemon_start(ARGS("--max-message", "512K"));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Peer peer = peer_connect(&daemon);
        peer_send(&peer, "POST /mcp HTTP/1.1\r\n" HEADERS "%s%600000s", cases[i].rest, "");
        Response response = read_response(&peer);
        cr_assert_eq(response.status, cases[i].status);
        assert_contains(response.body, "limit");
        peer_close(&peer);
    }
    char *large = NULL;
    cr_assert_gt(asprintf(&large, "%500000s", STEP), 0);
    cr_assert_eq(post_once(&daemon, HEADERS, large).status, 200);
    free(large);
    daemon_stop(&daemon);
}

Test(http, modern_headers_must_agree_with_the_body) {
    const char *call = REQUEST("tools/call", "{'name':'sim_step','_meta':{" MODERN_META "}}");
    Daemon daemon = daemon_start(NULL);
    Response response = post_once(&daemon, MODERN_HEADERS("tools/call") "Mcp-Name: world_state\r\n", call);
    cr_assert(response.status == 400 && strstr(response.body, "-32020"));
    cr_assert_eq(post_once(&daemon, HEADERS, call).status, 400);
    cr_assert_eq(post_once(&daemon, HEADERS "MCP-Protocol-Version: 1999-01-01\r\n", STEP).status, 400);
    cr_assert_eq(
        post_once(&daemon, MODERN_HEADERS("ping"), REQUEST("ping", "{'_meta':{" MODERN_META "}}")).status,
        404);
    response = post_once(
        &daemon, MODERN_HEADERS("tools/call") "Mcp-Name: =?base64?c2ltX3N0ZXA=?=\r\nMcp-Session-Id: x\r\n",
        call);
    assert_contains(response.body, "\"tick\":1");
    daemon_stop(&daemon);
}

Test(http, a_session_carries_subscriptions_until_it_is_deleted) {
    Daemon daemon = daemon_start(NULL);
    Peer caller = peer_connect(&daemon), stream = peer_connect(&daemon);
    Response greeting = open_session(&caller);
    const char *subscribe = REQUEST("resources/subscribe", "{'uri':'physd://world/main'}");
    cr_assert_eq(post(&caller, HEADERS, "", subscribe).status, 400);
    cr_assert_eq(post(&caller, HEADERS, greeting.session, subscribe).status, 200);
    cr_assert_eq(tick_of(&daemon, "sim_step"), 1);
    peer_send(&stream, "GET /mcp HTTP/1.1\r\n" HEADERS "%s\r\n", greeting.session);
    cr_assert(read_response(&stream).streams);
    assert_event(&stream, "notifications/resources/updated");

    peer_send(&caller, "DELETE /mcp HTTP/1.1\r\n" HEADERS "%s\r\n", greeting.session);
    cr_assert_eq(read_response(&caller).status, 200);
    assert_stream_ends(&stream, "data");
    cr_assert_eq(post(&stream, HEADERS, greeting.session, STEP).status, 404);
    peer_close(&caller);
    peer_close(&stream);
    daemon_stop(&daemon);
}

Test(http, a_legacy_call_is_cancelled_by_notification_and_a_modern_one_by_hanging_up) {
    Daemon daemon = daemon_start(NULL);
    Peer lines = peer_connect(&daemon), stepper = peer_connect(&daemon), canceller = peer_connect(&daemon);
    peer_load_busy_scene(&lines, 2000);
    Response greeting = open_session(&stepper);
    cr_assert(post(&stepper, HEADERS, greeting.session, LONG_STEP("")).streams);
    assert_event(&stepper, "notifications/progress");
    const char *cancel = "{'jsonrpc':'2.0','method':'notifications/cancelled','params':{'requestId':1}}";
    cr_assert_eq(post(&canceller, HEADERS, greeting.session, cancel).status, 202);
    assert_stream_ends(&stepper, "result");

    const char *headers = MODERN_HEADERS("tools/call") "Mcp-Name: sim_step\r\n";
    cr_assert(post(&stepper, headers, "", LONG_STEP(MODERN_META ",")).streams);
    peer_close(&stepper);
    cr_assert_lt(tick_of(&daemon, "sim_step"), 10000);
    peer_close(&lines);
    peer_close(&canceller);
    daemon_stop(&daemon);
}

Test(http, a_legacy_call_outlives_its_connection) {
    Daemon daemon = daemon_start(NULL);
    Peer lines = peer_connect(&daemon), stepper = peer_connect(&daemon);
    peer_load_busy_scene(&lines, 100);
    Response greeting = open_session(&stepper);
    const char *step = REQUEST("sim_step", "{'ticks':300,'_meta':{'progressToken':1}}");
    cr_assert(post(&stepper, HEADERS, greeting.session, step).streams);
    setsockopt(stepper.writer, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    peer_close(&stepper);
    cr_assert_eq(tick_of(&daemon, "sim_step"), 301);
    peer_close(&lines);
    daemon_stop(&daemon);
}

Test(http, a_bearer_token_opens_the_door) {
    write_file("tokens", "open-sesame\njust-looking read-only\n");
    Daemon daemon = daemon_start(ARGS("--token-file", "tokens"));
    cr_assert_eq(post_once(&daemon, HEADERS, STEP).status, 401);
    cr_assert_eq(post_once(&daemon, HEADERS "Authorization: Bearer guess\r\n", STEP).status, 401);
    Peer peer = peer_connect(&daemon);
    Response response = post(&peer, HEADERS "Authorization: Bearer just-looking\r\n", "", STEP);
    assert_contains(response.body, "may only read");
    response = post(&peer, HEADERS "authorization: bearer open-sesame\r\n", "", STEP);
    assert_contains(response.body, "\"tick\":1");
    cr_assert_eq(post(&peer, HEADERS, "", STEP).status, 401, "a token holds for one request");
    cr_assert_eq(
        post(&peer, HEADERS, "", REQUEST("sim_step", "{'_meta':{'physd/token':'open-sesame'}}")).status, 200);
    peer_close(&peer);
    daemon_stop(&daemon);
}

Test(http, a_stream_keeps_its_response_open_until_another_request_closes_it) {
    Daemon daemon = daemon_start(ARGS("--scene", "demo"));
    Peer viewer = peer_connect(&daemon);
    const char *open = REQUEST("stream_open", "{'stream':'view','topics':['snapshot'],'match':'crate'}");
    cr_assert(post(&viewer, HEADERS, "", open).streams);
    assert_event(&viewer, "result");
    cr_assert_eq(post_once(&daemon, HEADERS, STEP).status, 200);
    assert_event(&viewer, "crate");
    cr_assert_eq(post_once(&daemon, HEADERS, REQUEST("stream_close", "{'stream':'view'}")).status, 200);
    assert_event(&viewer, "closed");
    assert_stream_ends(&viewer, "data");
    cr_assert_eq(post(&viewer, HEADERS, "", STEP).status, 200);
    peer_close(&viewer);
    daemon_stop(&daemon);
}

Test(http, a_stream_keeps_its_response_open_until_it_is_closed) {
    Daemon daemon = daemon_start(ARGS("--scene", "demo"));
    Peer listener = peer_connect(&daemon), actor = peer_connect(&daemon);
    const char *open = REQUEST("stream_open", "{'stream':'view','topics':['step_cost'],'every':2}");
    cr_assert(post(&listener, HEADERS, "", open).streams);
    assert_event(&listener, "\"result\"");
    cr_assert_eq(post(&actor, HEADERS, "", REQUEST("sim_step", "{'ticks':4}")).status, 200);
    assert_event(&listener, "\"tick\":2");
    assert_event(&listener, "\"tick\":4");
    cr_assert_eq(post(&actor, HEADERS, "", REQUEST("stream_close", "{'stream':'view'}")).status, 200);
    assert_event(&listener, "\"closed\"");
    assert_stream_ends(&listener, "data");

    cr_assert(post(&listener, HEADERS, "", open).streams, "the connection serves another request");
    daemon_stop(&daemon);
    assert_stream_ends(&listener, "\"error\"");
    peer_close(&listener);
    peer_close(&actor);
}

Test(http, a_claim_follows_the_session_and_not_the_connection) {
    const char *claim = REQUEST("body_claim", "{'key':'alice','body':'crate'}");
    const char *push = REQUEST("body_push", "{'body':'crate','impulse':[0,1,0]}");
    Daemon daemon = daemon_start(ARGS("--scene", "demo"));
    Peer first = peer_connect(&daemon), second = peer_connect(&daemon);
    post(&first, HEADERS, "", claim);
    Response response = post(&first, HEADERS, "", push);
    assert_contains(response.body, "is claimed by");

    Response greeting = open_session(&first);
    post(&first, HEADERS, greeting.session, claim);
    response = post(&second, HEADERS, greeting.session, push);
    assert_contains(response.body, "\"result\"");
    peer_close(&first);
    peer_close(&second);
    daemon_stop(&daemon);
}
