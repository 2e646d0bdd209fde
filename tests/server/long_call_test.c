// What goes on during a long call: other clients, pings, cancellation, and clients or daemons that go.
#include "tests/server/harness.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

SERVER_SUITE(long_call);

// Returns once no other call is changing the world, since a change waits its turn.
static double step_once(Peer *peer) {
    return number_at(peer_call(peer, "sim_step", "{}"), "tick");
}

Test(long_call, pings_and_cancellation_are_seen) {
    Peer peer = peer_start_stdio(ARGS("stdio"));
    int step = peer_start_long_step(&peer);
    int queued = peer_ask(&peer, "body_remove", "{'body':'cube0'}");
    peer_call(&peer, "ping", "{}");
    peer_send(&peer,
              "{'jsonrpc':'2.0','method':'notifications/cancelled','params':{'requestId':'unknown'}}\n");
    peer_send(&peer, "{'jsonrpc':'2.0','method':'notifications/cancelled','params':{'requestId':%d}}\n",
              queued);
    peer_send(&peer, "{'jsonrpc':'2.0','method':'notifications/cancelled','params':{'requestId':%d}}\n",
              step);
    const cJSON *state = peer_call(&peer, "world_state", "{}");
    int tick = (int)number_at(state, "tick");
    char hash[32], params[32];
    snprintf(hash, sizeof hash, "%s", text_at(state, "hash"));
    cr_assert(tick > 0 && tick < 10000);
    cr_assert_eq(number_at(state, "bodies.total"), 2001);

    peer_load_busy_scene(&peer, 2000);
    snprintf(params, sizeof params, "{'ticks':%d}", tick);
    cr_assert_str_eq(text_at(peer_call(&peer, "sim_step", params), "hash"), hash,
                     "a cancelled step leaves whole ticks");
    peer_close(&peer);
}

Test(long_call, a_capture_holds_up_no_one_and_shows_its_own_tick) {
    Daemon daemon = daemon_start(ARGS("--scene", "demo"));
    Peer artist = peer_connect(&daemon), other = peer_connect(&daemon);
    peer_load_busy_scene(&artist, 300);
    peer_call(&artist, "sim_step", "{'ticks':200}");
    char *alone = strdup(
        text_at(peer_call(&artist, "scene_capture", "{'width':64,'height':48,'show':['trails']}"), "png"));
    int capture = peer_ask(&artist, "scene_capture",
                           "{'width':64,'height':48,'show':['trails'],'_meta':{'progressToken':1}}");
    cr_assert_str_eq(text_at(peer_receive(&artist), "method"), "notifications/progress");
    peer_call(&other, "scene_load", "{'name':'demo'}");
    const cJSON *reply = peer_reply(&artist, capture);
    cr_assert_eq(number_at(reply, "result.tick"), 200);
    cr_assert_str_eq(text_at(reply, "result.png"), alone);
    free(alone);
    peer_close(&artist);
    peer_close(&other);
    daemon_stop(&daemon);
}

Test(long_call, progress_rises) {
    Peer peer = peer_start_stdio(ARGS("stdio"));
    int step = peer_start_long_step(&peer);
    double first = number_at(peer.message, "params.progress");
    cr_assert_gt(number_at(peer_receive(&peer), "params.progress"), first);
    cr_assert_eq(number_at(peer.message, "params.total"), 10000);
    cr_assert_str_eq(text_at(peer.message, "params.progressToken"), "long");
    peer_send(&peer, "{'jsonrpc':'2.0','method':'notifications/cancelled','params':{'requestId':%d}}\n",
              step);
    peer_close(&peer);
}

Test(long_call, reads_are_answered_and_changes_wait_their_turn) {
    Daemon daemon = daemon_start(NULL);
    Peer stepper = peer_connect(&daemon), reader = peer_connect(&daemon), changer = peer_connect(&daemon);
    int step = peer_start_long_step(&stepper);
    int removal = peer_ask(&changer, "body_remove", "{'body':'cube0'}");
    peer_call(&changer, "ping", "{}");
    const cJSON *state = peer_call(&reader, "world_state", "{}");
    cr_assert_lt(number_at(state, "tick"), 10000);
    cr_assert_eq(number_at(state, "bodies.total"), 2001);

    peer_send(&stepper,
              "{'jsonrpc':'2.0','id':99,'method':'sim_step','params':{'ticks':10000}}\n"
              "{'jsonrpc':'2.0','method':'notifications/cancelled','params':{'requestId':%d}}\n",
              step);
    cr_assert_lt(number_at(peer_reply(&changer, removal), "result.tick"), 10000, "the next step went first");
    peer_close(&stepper);
    peer_close(&reader);
    peer_close(&changer);
    daemon_stop(&daemon);
}

Test(long_call, the_step_of_a_client_that_vanishes_is_cancelled) {
    enum { CLOSED, RESET, UNIX_SOCKET, WAYS };
    Daemon daemon = daemon_start(ARGS("--listen", "unix:socket"));
    Peer other = peer_connect(&daemon);
    for (int way = 0; way < WAYS; way++) {
        Peer stepper = way == UNIX_SOCKET ? peer_connect_file("socket") : peer_connect(&daemon);
        peer_load_busy_scene(&stepper, 2000);
        peer_ask(&stepper, "sim_step", "{'ticks':10000}");
        while (number_at(peer_call(&other, "world_state", "{}"), "tick") == 0) {
        }
        if (way == RESET) {
            setsockopt(stepper.writer, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
                       sizeof(struct linger));
        }
        peer_close(&stepper);
        cr_assert_lt(step_once(&other), 10000, "way %d", way);
    }
    peer_close(&other);
    daemon_stop(&daemon);
}

Test(long_call, a_half_closed_client_is_not_taken_for_gone) {
    Daemon daemon = daemon_start(NULL);
    Peer stepper = peer_connect(&daemon), patient = peer_connect(&daemon);
    peer_start_long_step(&stepper);
    int waiting = peer_ask(&patient, "sim_step", "{}");
    shutdown(patient.writer, SHUT_WR);
    for (int probes = 0; probes < 2; probes++) {
        cr_assert_eq(fgetc(patient.reader), ' ');
    }
    peer_close(&stepper);
    cr_assert_eq(number_at(peer_reply(&patient, waiting), "result.stepped"), 1);
    peer_close(&patient);
    daemon_stop(&daemon);
}

Test(long_call, sigterm_answers_what_is_unfinished) {
    Daemon daemon = daemon_start(NULL);
    Peer peer = peer_connect(&daemon), silent = peer_connect(&daemon);
    int step = peer_start_long_step(&peer);
    daemon_stop(&daemon);
    assert_contains(text_at(peer_reply(&peer, step), "error.message"), "shutting down");
    cr_assert_null(peer_receive(&peer));
    cr_assert_null(peer_receive(&silent));
    peer_close(&peer);
    peer_close(&silent);
}

Test(long_call, a_playing_world_runs_with_no_client_connected) {
    Daemon daemon = daemon_start(NULL);
    Peer peer = peer_connect(&daemon);
    peer_call(&peer, "sim_control", "{'mode':'play'}");
    peer_close(&peer);
    // The catch-up is capped at two ticks, so these cannot all have been run in answer to the calls.
    double before = 0, tick = 0;
    do {
        before = tick;
        usleep(200000);
        peer = peer_connect(&daemon);
        tick = number_at(peer_call(&peer, "world_state", "{}"), "tick");
        peer_close(&peer);
    } while (tick - before < 8);
    daemon_stop(&daemon);
}
