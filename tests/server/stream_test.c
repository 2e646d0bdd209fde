// Streams and claims among real clients of a real daemon.
#include "tests/server/harness.h"

#include <string.h>

SERVER_SUITE(stream);

Test(stream, a_playing_world_is_streamed_and_a_client_that_leaves_frees_its_place) {
    Daemon daemon = daemon_start(ARGS("--scene", "demo", "--max-streams", "1"));
    Peer viewer = peer_connect(&daemon), driver = peer_connect(&daemon);
    peer_call(&viewer, "stream_open", "{'topics':['snapshot','step_cost'],'every':2,'match':'crate'}");
    assert_contains(peer_refusal(&driver, "stream_open", "{'topics':['events']}"), "limit of 1 streams");
    peer_call(&driver, "sim_control", "{'mode':'play'}");
    for (int tick = 2; tick <= 6; tick += 2) {
        const cJSON *frame = json_at(peer_receive(&viewer), "params");
        cr_assert_eq(number_at(frame, "tick"), tick);
        double seconds = tick / 60.0;
        cr_assert_float_eq(number_at(frame, "snapshot.bodies.0.position.1"), 8 - 4.905 * seconds * seconds,
                           1e-5);
        cr_assert_gt(number_at(frame, "step_cost.step_ms"), 0);
    }
    peer_close(&viewer);
    while (json_at(peer_request(&driver, "stream_open", "{'topics':['events']}"), "error")) {
    }
    peer_close(&driver);
    daemon_stop(&daemon);
}

Test(stream, a_client_that_does_not_read_loses_frames_and_holds_up_nobody) {
    enum { CUBES = 100, TICKS = 1500 }; // some 35 MB of frames
    Daemon daemon = daemon_start(NULL);
    Peer sleeper = peer_connect(&daemon), driver = peer_connect(&daemon);
    peer_call(&driver, "world_set", "{'gravity':[0.1,-9.81,0]}");
    for (int i = 0; i < CUBES; i++) {
        char body[160];
        snprintf(body, sizeof body,
                 "{'bodies':[{'shape':'box','size':[1,2,3],'position':[%d,0,0],'angular_velocity':[1,2,3]}]}",
                 9 * i);
        peer_call(&driver, "body_add", body);
    }
    peer_call(&sleeper, "stream_open", "{'topics':['snapshot']}");
    cr_assert_eq(number_at(peer_call(&driver, "sim_step", "{'ticks':1500}"), "stepped"), TICKS);

    peer_ask(&sleeper, "sim_step", "{}");
    double accounted = 0, dropped = 0;
    for (const cJSON *frame; (frame = json_at(peer_receive(&sleeper), "params"));) {
        accounted += 1 + number_at(frame, "dropped");
        dropped += number_at(frame, "dropped");
        cr_assert_eq(accounted, number_at(frame, "tick"));
        cr_assert_eq(cJSON_IsTrue(json_at(frame, "snapshot.full")),
                     accounted == 1 || number_at(frame, "dropped") > 0);
    }
    cr_assert_eq(accounted, TICKS + 1);
    cr_assert_gt(dropped, 0);
    peer_close(&sleeper);
    peer_close(&driver);
    daemon_stop(&daemon);
}

Test(stream, a_claim_is_the_connections_and_outlasts_it_under_its_key) {
    Daemon daemon = daemon_start(ARGS("--scene", "demo"));
    Peer alice = peer_connect(&daemon), bob = peer_connect(&daemon);
    const char *push = "{'body':'crate','impulse':[1,0,0]}";
    peer_call(&alice, "body_claim", "{'key':'alice','body':'crate'}");
    peer_call(&alice, "body_push", push);
    assert_contains(peer_refusal(&bob, "body_push", push), "alice");
    peer_close(&alice);
    alice = peer_connect(&daemon);
    assert_contains(peer_refusal(&alice, "body_push", push), "alice");
    peer_call(&alice, "body_push", "{'key':'alice','body':'crate','impulse':[1,0,0]}");
    peer_call(&alice, "body_claim", "{'key':'alice'}");
    peer_call(&alice, "body_push", push);
    peer_close(&alice);
    peer_close(&bob);
    daemon_stop(&daemon);
}
