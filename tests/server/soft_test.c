// Torn soft bodies across a restart, and on replicas.
#include "tests/server/workload.h"

SERVER_SUITE(soft_service);

static void tear_the_flag(Peer *peer) {
    peer_call(peer, "joint_add",
              "{'joints':[{'type':'rope','a':'flag','anchor':[0,9,0],'region':{'nearest':[0.5,0,0.5]}}]}");
    peer_call(peer, "sim_step", "{'ticks':50}");
    peer_call(peer, "soft_edit", "{'body':'flag','tear':{'nearest':[0,0,0]}}");
    cr_assert_gt(number_at(peer_call(peer, "world_state", "{}"), "soft_bodies"), 1);
}

Test(soft_service, replicas_follow_a_tear_or_join_after_it) {
    Daemon leader = daemon_start(ARGS("--scene", "flag"));
    Daemon early = daemon_start(ARGS("--follow", leader.address));
    Peer peer = peer_connect(&leader);
    await_copy(&peer, &early);
    tear_the_flag(&peer);
    Daemon late = daemon_start(ARGS("--follow", leader.address));
    await_copy(&peer, &late);
    peer_call(&peer, "sim_step", "{'ticks':10}");
    await_copy(&peer, &early);
    await_copy(&peer, &late);
    daemon_stop(&late);
    daemon_stop(&early);
    peer_close(&peer);
    daemon_stop(&leader);
}

Test(soft_service, a_torn_world_is_back_after_a_kill_and_after_a_stop) {
    static char expected[TEXT_BYTES], found[TEXT_BYTES];
    for (int life = 0; life < 3; life++) {
        Daemon daemon = daemon_start(ARGS("--data", "data", "--scene", "flag"));
        Peer peer = peer_connect(&daemon);
        if (life == 0) {
            tear_the_flag(&peer);
        }
        cr_assert(summarize(&peer, life == 0 ? expected : found));
        cr_expect_str_eq(life == 0 ? expected : found, expected);
        peer_close(&peer);
        (life == 0 ? daemon_kill : daemon_stop)(&daemon);
    }
}
