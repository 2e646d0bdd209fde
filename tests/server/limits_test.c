// One client's excesses leave the others alone.
#include "tests/server/harness.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

SERVER_SUITE(limits);

Test(limits, a_newcomer_past_the_limit_is_told_so) {
    Daemon daemon = daemon_start(ARGS("--max-connections", "1"));
    Peer first = peer_connect(&daemon);
    peer_call(&first, "ping", "{}");
    Peer silent = peer_connect(&daemon);
    assert_contains(text_at(peer_receive(&silent), "error.message"), "limit of 1 connections");
    cr_assert_null(peer_receive(&silent));

    shutdown(first.writer, SHUT_WR);
    cr_assert_null(peer_receive(&first));
    while (run_physd("", ARGS("call", "--connect", daemon.address, "world_state"))->status != 0) {
    }
    peer_close(&first);
    peer_close(&silent);
    daemon_stop(&daemon);
}

Test(limits, an_idle_client_gives_up_its_place_but_a_subscriber_does_not) {
    Daemon daemon = daemon_start(ARGS("--max-connections", "2", "--idle-timeout", "0"));
    Peer subscriber = peer_connect(&daemon), idle = peer_connect(&daemon);
    peer_call(&subscriber, "resources/subscribe", "{'uri':'physd://world/main'}");
    peer_call(&idle, "ping", "{}");
    Peer newcomer = peer_connect(&daemon);
    peer_call(&newcomer, "sim_step", "{}");
    assert_contains(text_at(peer_receive(&idle), "error.message"), "idle");
    cr_assert_str_eq(text_at(peer_receive(&subscriber), "method"), "notifications/resources/updated");
    peer_close(&subscriber);
    peer_close(&idle);
    peer_close(&newcomer);
    daemon_stop(&daemon);
}

Test(limits, a_trickle_is_cut_off_and_a_quiet_client_is_not) {
    static const char *const openings[] = {"{", "POST /mcp HTTP/1.1\r\nX-Slow: "};
    Daemon daemon = daemon_start(ARGS("--message-timeout", "0.2"));
    Peer quiet = peer_connect(&daemon);
    peer_call(&quiet, "ping", "{}");
    for (int i = 0; i < 2; i++) {
        Peer slow = peer_connect(&daemon);
        peer_send(&slow, "%s", openings[i]);
        while (poll(&(struct pollfd){.fd = slow.writer, .events = POLLIN}, 1, 20) == 0) {
            peer_send(&slow, " ");
        }
        char answer[TEXT_BYTES] = "";
        cr_assert_gt(fread(answer, 1, sizeof answer - 1, slow.reader), 0);
        assert_contains(answer, "--message-timeout");
        peer_close(&slow);
    }
    peer_call(&quiet, "ping", "{}");
    peer_close(&quiet);
    daemon_stop(&daemon);
}

Test(limits, a_crowd_cannot_use_up_the_descriptors) {
    enum { DESCRIPTORS = 100, CROWD = 150 };
    Daemon daemon = daemon_launch((Launch){.resource = RLIMIT_NOFILE, .limit = DESCRIPTORS});
    Peer first = peer_connect(&daemon), crowd[CROWD];
    peer_call(&first, "ping", "{}");
    for (int i = 0; i < CROWD; i++) {
        crowd[i] = peer_connect(&daemon);
    }
    assert_contains(text_at(peer_receive(&crowd[CROWD - 1]), "error.message"), "--max-connections");
    peer_call(&first, "scene_save", "{'path':'saved.json'}");
    for (int i = 0; i < CROWD; i++) {
        peer_close(&crowd[i]);
    }
    peer_close(&first);
    daemon_stop(&daemon);
}

// Text whose tree is forty times its size.
static void send_zeros(Peer *peer, size_t count) {
    char *zeros = malloc(2 * count);
    cr_assert_not_null(zeros);
    for (size_t i = 0; i < 2 * count; i++) {
        zeros[i] = i % 2 ? ',' : '0';
    }
    peer_send(peer, "{'jsonrpc':'2.0','id':1,'method':'ping','params':{'zeros':[");
    peer_write(peer, zeros, 2 * count);
    peer_send(peer, "0]}}\n");
    free(zeros);
}

Test(limits, messages_in_flight_share_a_budget) {
    Daemon daemon = daemon_start(ARGS("--max-buffered", "16M"));
    Peer peer = peer_connect(&daemon);
    send_zeros(&peer, 1000000);
    assert_contains(text_at(peer_receive(&peer), "error.message"), "--max-buffered");
    for (int i = 0; i < 3; i++) {
        send_zeros(&peer, 100000);
        cr_assert_not_null(json_at(peer_receive(&peer), "result"), "the budget was not given back: %s",
                           peer.line);
    }
    peer_close(&peer);
    daemon_stop(&daemon);
}

// The address sanitizer needs terabytes of address space.
#if defined(__SANITIZE_ADDRESS__)
#define SANITIZED true
#elif defined(__has_feature)
#define SANITIZED __has_feature(address_sanitizer)
#else
#define SANITIZED false
#endif

Test(limits, running_out_of_memory_is_an_error_for_one_client, .disabled = SANITIZED) {
    setenv("MALLOC_ARENA_MAX", "1", true);
    Daemon daemon = daemon_launch((Launch){.resource = RLIMIT_AS, .limit = 160 << 20});
    Peer greedy = peer_connect(&daemon), other = peer_connect(&daemon);
    peer_load_busy_scene(&other, 100);
    send_zeros(&greedy, 4000000);
    cr_assert_str_eq(text_at(peer_receive(&greedy), "error.data.kind"), "no_memory");
    cr_assert_eq(number_at(peer_call(&other, "sim_step", "{}"), "tick"), 1);
    peer_close(&greedy);
    peer_close(&other);
    daemon_stop(&daemon);
}
