// `physd serve --follow`, against real leaders and a scripted one.
#include "physd/base.h"
#include "tests/server/workload.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

SERVER_SUITE(replica);

Test(replica, early_late_and_chained_replicas_follow_every_kind_of_change) {
    Daemon leader = daemon_start(ARGS("--scene", "demo"));
    Peer peer = peer_connect(&leader);
    Daemon early = daemon_start(ARGS("--follow", leader.address));
    Random random = {7};
    for (int i = 0; i < 200; i++) {
        Move move = move_random(&random);
        peer_request(&peer, move.tool, move.params);
    }
    peer_call(&peer, "scene_load", "{'name':'demo'}");
    peer_call(&peer, "sim_step", "{'ticks':20}");
    peer_call(&peer, "sim_control", "{'mode':'play','time_scale':20}");
    Daemon late = daemon_start(ARGS("--follow", early.address));
    peer_call(&peer, "sim_restore", "{'tick':13}");
    peer_call(&peer, "sim_step", "{'ticks':50}");
    await_copy(&peer, &early);
    await_copy(&peer, &late);

    Peer reader = peer_connect(&early);
    assert_contains(peer_refusal(&reader, "sim_step", "{}"), leader.address);
    peer_call(&reader, "stream_open", "{'topics':['snapshot'],'every':10}");
    peer_call(&peer, "sim_step", "{'ticks':10}");
    while (number_at(peer_receive(&reader), "params.tick") != 70) {
    }
    peer_close(&reader);
    peer_close(&peer);
    daemon_stop(&late);
    daemon_stop(&early);
    daemon_stop(&leader);
}

Test(replica, replicas_follow_through_a_fracture_and_join_after_one) {
    Daemon leader = daemon_start(ARGS("--scene", "smash"));
    Peer peer = peer_connect(&leader);
    Daemon early = daemon_start(ARGS("--follow", leader.address));
    await_copy(&peer, &early);
    peer_call(&peer, "sim_step", "{'ticks':50}");
    cr_assert_gt(number_at(peer_call(&peer, "bodyState", "{'body':'concrete.2'}"), "mass"), 0);
    Daemon late = daemon_start(ARGS("--follow", leader.address));
    await_copy(&peer, &late);
    peer_call(&peer, "sim_step", "{'ticks':70}");
    await_copy(&peer, &early);
    await_copy(&peer, &late);
    peer_close(&peer);
    daemon_stop(&late);
    daemon_stop(&early);
    daemon_stop(&leader);
}

Test(replica, a_leader_may_start_late_and_restart) {
    Daemon replica = daemon_start(ARGS("--follow", "unix:leader"));
    Peer reader = peer_connect(&replica);
    assert_contains(peer_refusal(&reader, "world_state", "{}"), "no copy yet");
    for (int life = 0; life < 2; life++) {
        Daemon leader = daemon_start(ARGS("--listen", "unix:leader", "--scene", life ? "wall" : "demo"));
        Peer peer = peer_connect(&leader);
        peer_call(&peer, "world_create", life ? "{'world':'mars'}" : "{'world':'moon'}");
        peer_call(&peer, "sim_snapshot", life ? "{'name':'b'}" : "{'name':'a'}");
        peer_call(&peer, "sim_step", "{'ticks':5}");
        await_copy(&peer, &replica);
        peer_close(&peer);
        daemon_kill(&leader);
        while (cJSON_IsTrue(json_at(peer_call(&reader, "world_state", "{}"), "replica.linked"))) {
            usleep(1000);
        }
    }
    peer_close(&reader);
    daemon_stop(&replica);
}

Test(replica, a_stalled_replica_holds_nothing_up_and_is_sent_a_checkpoint) {
    Daemon leader = daemon_start(NULL);
    Peer peer = peer_connect(&leader);
    Daemon replica = daemon_start(ARGS("--follow", leader.address));
    kill(replica.process, SIGSTOP);
    for (int i = 0; i < 40; i++) { // 50 MB of records
        peer_call(&peer, "sim_step", "{'ticks':10000}");
    }
    kill(replica.process, SIGCONT);
    daemon_await_log(&replica, "copied the leader");
    await_copy(&peer, &replica);
    peer_close(&peer);
    daemon_stop(&replica);
    daemon_stop(&leader);
}

Test(replica, a_token_is_needed_and_may_be_read_only) {
    write_file("tokens", "0123456789abcdef-full\n0123456789abcdef-read read-only\n");
    write_file("reader", "0123456789abcdef-read\n");
    Daemon leader = daemon_start(ARGS("--token-file", "tokens", "--scene", "demo"));
    const Outcome *outcome =
        run_physd("", ARGS("serve", "--listen", "127.0.0.1:0", "--follow", leader.address));
    cr_assert_eq(outcome->status, 2);
    assert_contains(outcome->errors, "needs a token");
    Daemon replica = daemon_start(ARGS("--follow", leader.address, "--follow-token-file", "reader"));
    Peer peer = peer_connect(&replica);
    peer_call(&peer, "bodyState", "{'body':'crate'}");
    peer_close(&peer);
    daemon_stop(&replica);
    daemon_stop(&leader);
}

static const cJSON *next_record(Peer *peer) {
    while (!json_at(peer_receive(peer), "params")) {
        cr_assert_not_null(peer->message);
    }
    return json_at(peer->message, "params");
}

Test(replica, the_feed_resumes_where_a_link_was_dropped) {
    Daemon leader = daemon_start(NULL);
    Peer peer = peer_connect(&leader), link = peer_connect(&leader);
    peer_call(&link, "physd/follow", "{}");
    char resume[100];
    snprintf(resume, sizeof resume, "{'generation':%.0f,'position':3}",
             number_at(next_record(&link), "generation"));
    peer_close(&link);
    peer_call(&peer, "sim_step", "{'ticks':5}"); // a change of mode, then the ticks
    link = peer_connect(&leader);
    peer_call(&link, "physd/follow", resume);
    cr_assert_eq(number_at(next_record(&link), "tick"), 3);
    peer_close(&link);
    peer_close(&peer);
    daemon_stop(&leader);
}

// Accepts the replica, which must ask for this place in the feed.
static Peer accept_replica(int listener, double generation, double position) {
    int link = accept(listener, NULL, NULL);
    Peer peer = {.writer = link, .reader = fdopen(link, "r")};
    cr_assert_eq(number_at(peer_receive(&peer), "params.generation"), generation);
    cr_assert(generation == 0 || number_at(peer.message, "params.position") == position);
    peer_send(&peer, "{'id':0,'result':{}}\n");
    return peer;
}

#define RECORD(members) "{'method':'physd/record','params':{" members "}}\n"
#define PREFACE RECORD("'kind':'checkpoint','format':1,'revision':%d,'generation':9,'position':4")

Test(replica, a_replica_resumes_and_reports_mismatches) {
    Daemon replica = daemon_start(ARGS("--follow", "unix:leader"));
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un address = {AF_UNIX, "leader"};
    cr_assert(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, 1) == 0);

    Peer link = accept_replica(listener, 0, 0);
    peer_send(&link,
              PREFACE RECORD("'kind':'end'") RECORD("'kind':'tick','world':'main','tick':1,'hash':'0'"),
              PHYSD_SOLVER_REVISION);
    peer_close(&link);
    link = accept_replica(listener, 9, 5);
    peer_send(&link, RECORD("'kind':'tick','world':'main','tick':2,'hash':'00000000000000aa'"));
    daemon_await_log(&replica, "hash mismatch in world \"main\": expected 00000000000000aa at tick 2");
    Peer reader = peer_connect(&replica);
    assert_contains(peer_refusal(&reader, "world_state", "{}"), "no copy yet");
    peer_close(&reader);
    peer_close(&link);

    link = accept_replica(listener, 0, 0);
    peer_send(&link, PREFACE, PHYSD_SOLVER_REVISION + 1);
    daemon_await_log(&replica, "it has solver revision");
    cr_assert_eq(process_wait(replica.process), 1);
    fclose(replica.log);
    peer_close(&link);
    close(listener);
}
