// `physd serve --data`, under kills, damage and a full disk.
#include "tests/server/workload.h"

#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define JOURNAL "data/physd.journal.1"
#define CHECKPOINT "data/physd.checkpoint"
#define SERVE "serve", "--listen", "127.0.0.1:0", "--data", "data"

static char fixture[PATH_MAX];

static void enter(void) {
    cr_assert_not_null(realpath("tests/server/data-format-1", fixture));
    folder_enter();
}

TestSuite(data, .init = enter, .fini = folder_leave, .timeout = 3 * SUITE_SECONDS);

typedef struct Subject {
    Daemon daemon;
    Peer peer;
} Subject;

static Subject subject_start(const char *checkpoint_after) {
    Subject subject = {.daemon = daemon_start(ARGS("--data", "data", "--scene", "demo", "--checkpoint-after",
                                                   checkpoint_after))};
    subject.peer = peer_connect(&subject.daemon);
    return subject;
}

static void subject_kill(Subject *subject) {
    daemon_kill(&subject->daemon);
    peer_close(&subject->peer);
}

static void subject_stop(Subject *subject) {
    peer_close(&subject->peer);
    daemon_stop(&subject->daemon);
}

static double tick_of(Peer *peer) {
    return number_at(peer_call(peer, "world_state", "{}"), "tick");
}

static size_t count_files(const char *pattern) {
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static long size_of(const char *path) {
    struct stat status;
    cr_assert_eq(stat(path, &status), 0, "%s is missing", path);
    return status.st_size;
}

static void flip_bit(const char *path, long offset) {
    FILE *file = fopen(path, "r+");
    cr_assert(file && fseek(file, offset, SEEK_SET) == 0);
    int byte = fgetc(file);
    cr_assert(fseek(file, offset, SEEK_SET) == 0 && fputc(byte ^ 1, file) != EOF && fclose(file) == 0);
}

// Runs a daemon that recovers, then finds that it cannot listen, for what it says on the way.
static const char *recovery_log(void) {
    return run_physd("", ARGS("serve", "--data", "data", "--listen", "unix:no/such/folder"))->errors;
}

static void move_both(Peer *peer, Peer *reference, const char *tool, const char *params) {
    bool done = json_at(peer_request(peer, tool, params), "result") != NULL;
    cr_assert_eq(json_at(peer_request(reference, tool, params), "result") != NULL, done, "%s %s", tool,
                 params);
}

// The unanswered move may be absent or whole, or for a step in part. Nothing else may differ.
static void check_recovered(Peer *peer, Peer *reference, Move move, bool answered) {
    static char found[TEXT_BYTES], expected[TEXT_BYTES];
    cr_assert(summarize(peer, found) && summarize(reference, expected));
    if (!answered && strcmp(found, expected) == 0) {
        return;
    }
    if (!answered && strcmp(move.tool, "sim_step") == 0) {
        snprintf(move.params, sizeof move.params, "{'world':'%s'}", move.world);
        double ticks = number_at(peer_call(peer, "world_state", move.params), "tick") -
                       number_at(peer_call(reference, "world_state", move.params), "tick");
        snprintf(move.params, sizeof move.params, "{'world':'%s','ticks':%g}", move.world, ticks);
    }
    peer_request(reference, move.tool, move.params);
    cr_assert(summarize(reference, expected));
    cr_assert_str_eq(found, expected, "after %s %s:\n%s\n%s", move.tool, move.params, found, expected);
}

Test(data, a_hundred_kills_lose_nothing_that_was_acknowledged) {
    Random random = {2026};
    Peer reference = peer_start_stdio(ARGS("stdio", "--scene", "demo"));
    Subject subject = subject_start("0");
    for (int round = 0; round < 100; round++) {
        for (uint32_t left = random_below(&random, 5); left > 0; left--) {
            Move move = move_random(&random);
            move_both(&subject.peer, &reference, move.tool, move.params);
        }
        if (round % 7 == 0) {
            char rewind[64];
            move_both(&subject.peer, &reference, "sim_step", "{'ticks':5}");
            snprintf(rewind, sizeof rewind, "{'tick':%g}", tick_of(&reference) - 2);
            move_both(&subject.peer, &reference, "sim_restore", rewind);
        }
        Move last = move_random(&random);
        peer_ask(&subject.peer, last.tool, last.params);
        usleep(random_below(&random, 4000));
        daemon_kill(&subject.daemon);
        bool answered = fgetc(subject.peer.reader) == '{';
        peer_close(&subject.peer);
        if (round % 4 == 0) {
            pid_t recovering = process_start((Launch){.arguments = ARGS(SERVE, "--scene", "demo")});
            usleep(random_below(&random, 8000));
            kill(recovering, SIGKILL);
            cr_assert_eq(process_wait(recovering), 128 + SIGKILL);
        }
        subject = subject_start(round % 3 ? "0" : "1000");
        check_recovered(&subject.peer, &reference, last, answered);
    }
    subject_stop(&subject);
    peer_close(&reference);
    cr_assert_eq(count_files("data/*"), 2);
}

Test(data, a_playing_world_plays_on) {
    Subject subject = subject_start("2");
    peer_call(&subject.peer, "sim_control", "{'mode':'play','time_scale':4}");
    double seen = 0;
    while ((seen = tick_of(&subject.peer)) < 10) {
        usleep(1000);
    }
    subject_kill(&subject);
    subject = subject_start("2");
    cr_assert_geq(tick_of(&subject.peer), seen);
    while (tick_of(&subject.peer) < seen + 10) {
        usleep(1000);
    }
    subject_stop(&subject);
}

Test(data, checkpoints_compact_the_journal) {
    Subject subject = subject_start("0");
    while (count_files("data/physd.journal.[12]") > 0) {
        peer_call(&subject.peer, "sim_step", "{'ticks':100}");
    }
    subject_stop(&subject);
    assert_contains(recovery_log(), "changes since the checkpoint 0");
}

static void leave_ten_ticks_and_a_batch(void) {
    Subject subject = subject_start("1000");
    peer_call(&subject.peer, "sim_step", "{'ticks':10}");
    peer_call(&subject.peer, "batch", "{'calls':[{'tool':'sim_step'},{'tool':'sim_step'}]}");
    subject_kill(&subject);
}

Test(data, a_torn_tail_is_dropped_with_its_whole_batch) {
    leave_ten_ticks_and_a_batch();
    cr_assert_eq(truncate(JOURNAL, size_of(JOURNAL) - 5), 0);
    cr_assert_eq(truncate(JOURNAL, size_of(JOURNAL) + 512), 0); // zeros, as after a power cut
    Subject subject = subject_start("1000");
    cr_assert_eq(tick_of(&subject.peer), 10);
    peer_call(&subject.peer, "sim_step", "{}");
    subject_kill(&subject);
    cr_assert_eq(truncate(JOURNAL, size_of(JOURNAL) + 7), 0);
    assert_contains(recovery_log(), "dropped a torn tail of 7 bytes");
    subject = subject_start("1000");
    cr_assert_eq(tick_of(&subject.peer), 11);
    subject_stop(&subject);
}

static void assert_refused(const char *part) {
    const Outcome *outcome = run_physd("", ARGS(SERVE));
    cr_assert_eq(outcome->status, 2);
    assert_contains(outcome->errors, part);
}

Test(data, damage_is_reported_and_left_alone) {
    leave_ten_ticks_and_a_batch();
    for (int i = 0; i < 2; i++) {
        const char *path = i ? JOURNAL : CHECKPOINT;
        long size = size_of(path);
        const long offsets[] = {0, 20, size / 2, size - 30, size - 3, size - 2, size - 1};
        for (size_t j = 0; j < sizeof offsets / sizeof *offsets; j++) {
            flip_bit(path, offsets[j]);
            assert_refused("damaged");
            flip_bit(path, offsets[j]);
        }
        cr_assert_eq(rename(path, "aside"), 0);
        assert_refused("is missing");
        cr_assert_eq(rename("aside", path), 0);
    }
    Subject subject = subject_start("1000");
    cr_assert_eq(tick_of(&subject.peer), 12);
    subject_stop(&subject);
    cr_assert_eq(
        truncate(CHECKPOINT, size_of(CHECKPOINT) - (long)strlen("0123456789abcdef {'kind':'end'}\n")), 0);
    assert_refused("ends too soon");
}

Test(data, a_full_disk_is_reported_and_nothing_unsaved_is_acknowledged) {
    Daemon daemon = daemon_launch((Launch){ARGS("--data", "data"), .resource = RLIMIT_FSIZE, .limit = 4096});
    Peer peer = peer_connect(&daemon);
    double acknowledged = 0;
    for (;; acknowledged += 3) {
        peer_ask(&peer, "sim_step", "{'ticks':3}");
        if (!json_at(peer_receive(&peer), "result")) {
            break;
        }
    }
    assert_contains(text_at(peer.message, "error.message"), "cannot write " JOURNAL);
    peer_close(&peer);
    daemon_await_log(&daemon, "not saved");
    cr_assert_eq(process_wait(daemon.process), 1);
    fclose(daemon.log);
    Subject subject = subject_start("2");
    cr_assert(acknowledged > 0 && tick_of(&subject.peer) == acknowledged);
    subject_stop(&subject);
}

Test(data, the_folder_is_one_daemons_alone) {
    Subject subject = subject_start("2");
    assert_refused("another physd");
    assert_contains(peer_refusal(&subject.peer, "scene_save", "{'path':'" CHECKPOINT "'}"), "data folder");
    subject_stop(&subject);
}

Test(data, a_folder_of_format_1_from_an_earlier_solver_opens_whole) {
    static char text[TEXT_BYTES];
    cr_assert_eq(mkdir("data", 0700), 0);
    for (int i = 0; i < 2; i++) {
        const char *path = i ? "data/physd.journal.2" : CHECKPOINT;
        char source[2 * PATH_MAX];
        snprintf(source, sizeof source, "%s%s", fixture, strchr(path, '/'));
        read_file(source, text);
        write_file(path, text);
    }
    assert_contains(recovery_log(), "written by solver revision 0");
    cr_assert_null(strstr(recovery_log(), "revision"), "the folder has been brought up to date");
    Subject subject = subject_start("2");
    Peer *peer = &subject.peer;
    // A ball dropped from 100 m, 30 ticks before the checkpoint and 30 after it.
    cr_assert_eq(tick_of(peer), 60);
    cr_assert_float_eq(number_at(peer_call(peer, "bodyState", "{'body':'ball'}"), "position.1"), 95, 1e-2);
    peer_call(peer, "bodyState", "{'body':'late'}");
    cr_assert_eq(number_at(peer_call(peer, "world_state", "{'world':'moon'}"), "tick"), 60);
    cr_assert_eq(number_at(peer_call(peer, "sim_restore", "{'name':'half'}"), "tick"), 30);
    peer_call(peer, "sim_control", "{'mode':'stop'}");
    cr_assert_eq(number_at(peer_call(peer, "bodyState", "{'body':'ball'}"), "position.1"), 100);
    subject_stop(&subject);
}
