// The commands as a shell uses them.
#include "tests/server/harness.h"

#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

SERVER_SUITE(command_line);

#define STEP_LINE "{'jsonrpc':'2.0','id':1,'method':'sim_step','params':{'ticks':5}}"

static void assert_cannot_run(const char *const *arguments, const char *named) {
    const Outcome *outcome = run_physd("", arguments);
    cr_assert_eq(outcome->status, 2, "expected a refusal naming %s: %s", named, outcome->errors);
    assert_contains(outcome->errors, named);
    cr_assert_str_empty(outcome->output);
}

Test(command_line, help_and_version) {
    assert_contains(run_physd("", ARGS("--version"))->output, "solver revision");
    assert_contains(run_physd("", ARGS("--help"))->output, "stdio");
    assert_contains(run_physd("", ARGS("help", "serve"))->output, "(default 64M)");
    assert_contains(run_physd("", ARGS("call", "--help"))->output, "whyStill");
    const Outcome *outcome = run_physd("", ARGS("call", "scene_raycast", "--help"));
    assert_contains(outcome->output, "max_distance");
    cr_assert_eq(outcome->status, 0);
}

Test(command_line, mistakes_are_named) {
    assert_cannot_run(ARGS("sreve"), "sreve");
    assert_cannot_run(ARGS("stdio", "--sceen", "demo"), "--sceen");
    assert_cannot_run(ARGS("stdio", "--scene"), "no value after '--scene'");
    assert_cannot_run(ARGS("stdio", "demo"), "unexpected argument 'demo'");
    assert_cannot_run(ARGS("stdio", "--scene", "absent\033[2J"), "absent\\u001b[2J");
    assert_cannot_run(ARGS("stdio", "--root", "absent"), "absent");
    assert_cannot_run(ARGS("stdio", "--max-message", "64X"), "--max-message");
    assert_cannot_run(ARGS("stdio", "--max-worlds", "1.5"), "whole number");
    assert_cannot_run(ARGS("stdio", "--tools", "some"), "--tools");
    assert_cannot_run(ARGS("stdio", "--connect", "unix:socket", "--scene", "demo"), "--scene has no effect");
    assert_cannot_run(ARGS("serve", "--listen", "7878"), "HOST:PORT");
    assert_cannot_run(ARGS("serve", "--listen", "127.0.0.1:65536"), "65535");
    assert_cannot_run(ARGS("serve", "--listen", "unix:absent/socket"), "folder");
    assert_cannot_run(ARGS("call", "--connect", "unix:socket", "sim_step"), "cannot connect");
    assert_cannot_run(ARGS("call", "--connect", "unix:socket", "sim_step", "{ticks: 5}"), "JSON object");
}

Test(command_line, the_environment_chooses_the_instruction_set) {
    setenv("PHYSD_ISA", "baseline", true);
    const char *calls = STEP_LINE "\n{'jsonrpc':'2.0','id':2,'method':'step_cost'}";
    assert_contains(run_physd(calls, ARGS("stdio"))->output, "\"isa\":\"baseline\"");
    setenv("PHYSD_ISA", "avx3", true);
    assert_cannot_run(ARGS("stdio"), "PHYSD_ISA");
}

Test(command_line, stdio_works_between_files) {
    const Outcome *outcome = run_physd(STEP_LINE "\n" STEP_LINE, ARGS("stdio", "--scene", "demo"));
    cr_assert_eq(outcome->status, 0);
    assert_contains(outcome->output, "\"tick\":10");
    cr_assert_str_empty(outcome->errors);
    cr_assert_eq(process_wait(process_start((Launch){.arguments = ARGS("stdio")})), 0, "on /dev/null");

    Launch full = {
        .arguments = ARGS("stdio"), .input = open("run.in", O_RDONLY), .output = open("/dev/full", O_WRONLY)};
    cr_assert_eq(process_wait(process_start(full)), 1, "lost output is a failure");
}

Test(command_line, stdio_works_on_a_terminal_and_leaves_it_blocking) {
    int keyboard = 0, terminal = 0;
    cr_assert_eq(openpty(&keyboard, &terminal, NULL, NULL, NULL), 0);
    pid_t process =
        process_start((Launch){.arguments = ARGS("stdio"), .input = terminal, .output = terminal});
    Peer peer = {.writer = keyboard, .reader = fdopen(keyboard, "r")};
    // The terminal's echo of the request passes for a notification.
    cr_assert_eq(number_at(peer_call(&peer, "sim_step", "{}"), "tick"), 1);
    peer_send(&peer, "\004");
    cr_assert_eq(process_wait(process), 0);
    cr_assert_eq(fcntl(terminal, F_GETFL) & O_NONBLOCK, 0);
    peer_close(&peer);
}

Test(command_line, call_prints_the_result_or_the_refusal) {
    Daemon daemon = daemon_start(NULL);
    const Outcome *outcome =
        run_physd("", ARGS("call", "--connect", daemon.address, "sim_step", "{\"ticks\": 7}"));
    cr_assert_eq(outcome->status, 0);
    cJSON *result = cJSON_Parse(outcome->output);
    cr_assert_eq(number_at(result, "tick"), 7);
    cJSON_Delete(result);

    outcome = run_physd("\xEF\xBB\xBF{\r\n 'ticks': 3\r\n}\r\n",
                        ARGS("call", "sim_step", "-", "--connect", daemon.address));
    assert_contains(outcome->output, "\"tick\":10");
    outcome = run_physd("", ARGS("call", "--connect", daemon.address, "sim_step", "{\"tikcs\": 7}"));
    cr_assert_eq(outcome->status, 1);
    assert_contains(outcome->errors, "ticks");
    cr_assert_str_empty(outcome->output);
    daemon_stop(&daemon);
}

Test(command_line, stdio_bridges_to_a_daemon) {
    Daemon daemon = daemon_start(NULL);
    Peer bridged = peer_start_stdio(ARGS("stdio", "--connect", daemon.address));
    peer_load_busy_scene(&bridged, 3000);
    const Outcome *outcome = run_physd(STEP_LINE, ARGS("stdio", "--connect", daemon.address));
    cr_assert_eq(outcome->status, 0);
    assert_contains(outcome->output, "\"tick\":5");
    cr_assert_eq(number_at(peer_call(&bridged, "world_state", "{}"), "tick"), 5);

    daemon_stop(&daemon);
    cr_assert_eq(process_wait(bridged.process), 1, "a bridge that loses its daemon fails");
    bridged.process = 0;
    peer_close(&bridged);
}

Test(command_line, a_port_in_use_is_named) {
    Daemon daemon = daemon_start(NULL);
    assert_cannot_run(ARGS("serve", "--listen", "unix:socket", "--listen", daemon.address), daemon.address);
    cr_assert_neq(access("socket", F_OK), 0);
    daemon_stop(&daemon);
}

Test(command_line, only_a_stale_socket_is_replaced) {
    Daemon killed = daemon_start(ARGS("--listen", "unix:socket"));
    assert_cannot_run(ARGS("serve", "--listen", "unix:socket"), "in use");
    cr_assert_eq(run_physd("", ARGS("call", "--connect", "unix:socket", "world_state"))->status, 0);
    kill(killed.process, SIGKILL);
    process_wait(killed.process);
    fclose(killed.log);

    Daemon daemon = daemon_start(ARGS("--listen", "unix:socket"));
    struct stat file;
    cr_assert(stat("socket", &file) == 0 && (file.st_mode & 0777) == 0600);
    cr_assert_eq(run_physd("", ARGS("call", "--connect", "unix:socket", "world_state"))->status, 0);
    daemon_stop(&daemon);
    cr_assert_neq(access("socket", F_OK), 0, "a clean stop removes the socket");

    write_file("notes", "precious");
    assert_cannot_run(ARGS("serve", "--listen", "unix:notes"), "not a socket");
    char text[TEXT_BYTES];
    read_file("notes", text);
    cr_assert_str_eq(text, "precious");
}

Test(command_line, listening_beyond_loopback_needs_a_sound_token_file) {
    assert_cannot_run(ARGS("serve", "--listen", "0.0.0.0:0"), "--token-file");
    write_file("tokens", "# none yet\n\n");
    assert_cannot_run(ARGS("serve", "--listen", "127.0.0.1:0", "--token-file", "tokens"), "no token");
    write_file("tokens", "first\nsecond readonly\n");
    assert_cannot_run(ARGS("serve", "--listen", "127.0.0.1:0", "--token-file", "tokens"), "line 2");
}

Test(command_line, tokens_decide_what_a_client_may_do) {
    write_file("tokens", "\xEF\xBB\xBF# the team\r\nopen-sesame\r\n  just-looking\tread-only");
    Daemon daemon = daemon_start(ARGS("--token-file", "tokens"));
    Peer peer = peer_connect(&daemon);
    cr_assert_eq(number_at(peer_call(&peer, "sim_step", "{'_meta':{'physd/token':'open-sesame'}}"), "tick"),
                 1);
    assert_contains(peer_refusal(&peer, "world_state", "{}"), "needs a token");
    assert_contains(peer_refusal(&peer, "tools/list", "{'_meta':{'physd/token':'open-sesam'}}"), "token");
    assert_contains(peer_refusal(&peer, "sim_step", "{'_meta':{'physd/token':'just-looking'}}"),
                    "may only read");
    peer_call(&peer, "physd/authenticate", "{'_meta':{'physd/token':'just-looking'}}");
    cr_assert_eq(number_at(peer_call(&peer, "world_state", "{}"), "tick"), 1);
    assert_contains(peer_refusal(&peer, "scene_save", "{'path':'saved.json'}"), "may only read");

    const char *const *bridge = ARGS("stdio", "--connect", daemon.address, "--token-file", "tokens");
    assert_contains(run_physd(STEP_LINE, bridge)->output, "\"tick\":6");
    cr_assert_eq(
        run_physd("", ARGS("call", "--connect", daemon.address, "--token-file", "tokens", "sim_step"))
            ->status,
        0);
    write_file("tokens", "guess\n");
    assert_cannot_run(bridge, "token");
    peer_close(&peer);
    daemon_stop(&daemon);
}
