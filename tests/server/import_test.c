// `physd import`, and a daemon whose importer stalls, crashes or floods.
#include "tests/server/harness.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

SERVER_SUITE(import);

#define OBJ "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
#define ADD_MESH "{'bodies':[{'name':'m','shape':'mesh','path':'t.obj'}]}"

static void use_importer(const char *script) {
    write_file("importer", script);
    cr_assert_eq(chmod("importer", 0700), 0);
    setenv("PHYSD_IMPORTER", "./importer", true);
}

Test(import, the_command_writes_a_scene_that_needs_no_other_file) {
    write_file("t.obj", OBJ);
    write_file("r.urdf",
               "<robot><gazebo/><link name='l'><collision><geometry><mesh filename='t.obj'/></geometry>"
               "</collision></link></robot>");
    const Outcome *outcome = run_physd("", ARGS("import", "r.urdf", "--free-base", "-o", "r.json"));
    cr_assert_eq(outcome->status, 0, "%s", outcome->errors);
    assert_contains(outcome->errors, "warning: r.urdf: elements that are not supported");
    assert_contains(run_physd("", ARGS("import", "t.obj", "--scale", "2"))->output, "[0,0,6]");
    assert_contains(run_physd("", ARGS("import", "t.obj", "--free-base"))->errors, "--free-base is not for");
    cr_assert_eq(run_physd("", ARGS("import", "t.obj", "-o", "t.obj"))->status, 2);

    cr_assert_eq(unlink("t.obj"), 0);
    cr_assert_eq(run_physd("", ARGS("import", "r.urdf"))->status, 2);
    Peer peer = peer_start_stdio(ARGS("stdio", "--scene", "r.json"));
    cr_assert_float_eq(number_at(peer_call(&peer, "bodyState", "{'body':'l'}"), "mass"), 1000, 0.01);
    peer_close(&peer);
    assert_contains(run_physd("", ARGS("schema"))->output, "\"$ref\":\"#/$defs/scene\"");
}

Test(import, the_data_folder_outlives_the_mesh) {
    write_file("t.obj", OBJ);
    Daemon daemon = daemon_start(ARGS("--data", "data"));
    Peer peer = peer_connect(&daemon);
    peer_call(&peer, "body_add", ADD_MESH);
    kill(daemon.process, SIGKILL);
    process_wait(daemon.process);
    fclose(daemon.log);
    peer_close(&peer);
    cr_assert_eq(unlink("t.obj"), 0);

    daemon = daemon_start(ARGS("--data", "data"));
    peer = peer_connect(&daemon);
    cr_assert_float_eq(number_at(peer_call(&peer, "bodyState", "{'body':'m'}"), "mass"), 1, 1e-5);
    peer_close(&peer);
    daemon_stop(&daemon);
}

// More clients than the pool has threads wait for an importer, which ends only once the others were served.
Test(import, stalled_importers_keep_no_one_else_waiting) {
    enum { STALLED = 10 };
    use_importer("#!/bin/sh\necho >>started\nwhile [ ! -e released ]; do sleep 0.05; done\nkill -SEGV $$\n");
    Daemon daemon = daemon_start(ARGS("--data", "data"));
    Peer stalled[STALLED];
    for (int i = 0; i < STALLED; i++) {
        stalled[i] = peer_connect(&daemon);
        peer_ask(&stalled[i], "body_add", ADD_MESH);
    }
    for (struct stat started; stat("started", &started) != 0 || started.st_size < 6;) {
        usleep(1000);
    }
    Peer other = peer_connect(&daemon);
    peer_call(&other, "body_add", "{'bodies':[{'shape':'sphere','radius':1}]}");
    cr_assert_eq(number_at(peer_call(&other, "sim_step", "{'ticks':5}"), "tick"), 5);
    write_file("released", "");
    for (int i = 0; i < STALLED; i++) {
        assert_contains(text_at(peer_receive(&stalled[i]), "error.message"),
                        "the importer failed on \"t.obj\" (signal 11)");
        peer_close(&stalled[i]);
    }
    peer_close(&other);
    daemon_stop(&daemon);
}

Test(import, time_and_output_are_limited) {
    use_importer("#!/bin/sh\nexec sleep 50\n");
    assert_contains(run_physd("", ARGS("import", "t.obj", "--max-import-seconds", "0.05"))->errors,
                    "limit of 0.05 s");
    use_importer("#!/bin/sh\nexec yes\n");
    assert_contains(run_physd("", ARGS("import", "t.obj", "--max-file", "1M"))->errors,
                    "file limit of 1048576");
    use_importer("#!/bin/sh\nexit 127\n");
    assert_contains(run_physd("", ARGS("import", "t.obj"))->errors, "needs the libraries");
    cr_assert_eq(unlink("importer"), 0);
    assert_contains(run_physd("", ARGS("import", "t.obj"))->errors, "cannot start the importer");
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__clang__)
Test(import, memory_is_limited) {
    write_file("t.ply", "ply\nformat ascii 1.0\nelement vertex 20000000\nproperty float x\nproperty float y\n"
                        "property float z\nend_header\n0 0 0\n");
    assert_contains(run_physd("", ARGS("import", "t.ply", "--max-import-memory", "64M"))->errors,
                    "--max-import-memory");
}
#endif
