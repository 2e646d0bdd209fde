// The harness's processes and files.
#include "tests/server/harness.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 32 };

// Each test is a process of its own.
static char physd_path[PATH_MAX];
static char folder[] = "/tmp/physd-test-XXXXXX";

void folder_enter(void) {
    const char *path = getenv("PHYSD");
    cr_assert_not_null(realpath(path ? path : "build/physd", physd_path), "physd is not built");
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    signal(SIGPIPE, SIG_IGN);
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk) {
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

void folder_leave(void) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    cr_assert_not_null(file);
    for (const char *at = text; *at; at++) {
        fputc(*at == '\'' ? '"' : *at, file);
    }
    cr_assert_eq(fclose(file), 0);
}

void read_file(const char *path, char text[TEXT_BYTES]) {
    FILE *file = fopen(path, "r");
    cr_assert_not_null(file, "cannot read %s", path);
    text[fread(text, 1, TEXT_BYTES - 1, file)] = '\0';
    fclose(file);
}

pid_t process_start(Launch launch) {
    const char *arguments[MAX_ARGUMENTS] = {physd_path};
    for (int i = 0; launch.arguments[i]; i++) {
        arguments[i + 1] = launch.arguments[i];
    }
    pid_t process = fork();
    cr_assert_geq(process, 0);
    if (process > 0) {
        return process;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int streams[] = {launch.input, launch.output, launch.errors};
    for (int i = 0; i < 3; i++) {
        dup2(streams[i] ? streams[i] : open("/dev/null", O_RDWR), i);
    }
    closefrom(3);
    if (launch.limit > 0) {
        setrlimit(launch.resource, &(struct rlimit){launch.limit, launch.limit});
    }
    execv(physd_path, (char *const *)arguments);
    _exit(127);
}

int process_wait(pid_t process) {
    int status = 0;
    cr_assert_eq(waitpid(process, &status, 0), process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

const Outcome *run_physd(const char *input, const char *const *arguments) {
    static Outcome outcome;
    write_file("run.in", input);
    Launch launch = {arguments, open("run.in", O_RDONLY), creat("run.out", 0600),
                     .errors = creat("run.err", 0600)};
    outcome.status = process_wait(process_start(launch));
    close(launch.input);
    close(launch.output);
    close(launch.errors);
    read_file("run.out", outcome.output);
    read_file("run.err", outcome.errors);
    return &outcome;
}

Daemon daemon_launch(Launch launch) {
    const char *arguments[MAX_ARGUMENTS] = {"serve", "--listen", "127.0.0.1:0"};
    for (int i = 0; launch.arguments && launch.arguments[i]; i++) {
        arguments[i + 3] = launch.arguments[i];
    }
    int log[2];
    cr_assert_eq(pipe(log), 0);
    launch.arguments = arguments;
    launch.errors = log[1];
    Daemon daemon = {.process = process_start(launch), .log = fdopen(log[0], "r")};
    close(log[1]);
    char line[TEXT_BYTES] = "";
    while (sscanf(line, "listening on %31s", daemon.address) != 1) {
        cr_assert_not_null(fgets(line, sizeof line, daemon.log), "the daemon did not start: %s", line);
    }
    daemon.port = (int)strtol(strchr(daemon.address, ':') + 1, NULL, 10);
    return daemon;
}

Daemon daemon_start(const char *const *flags) {
    return daemon_launch((Launch){.arguments = flags});
}

void daemon_stop(Daemon *daemon) {
    kill(daemon->process, SIGTERM);
    char log[TEXT_BYTES];
    log[fread(log, 1, sizeof log - 1, daemon->log)] = '\0';
    fclose(daemon->log);
    int status = process_wait(daemon->process);
    cr_assert_eq(status, 0, "the daemon ended with %d: %s", status, log);
}

void assert_contains(const char *text, const char *part) {
    cr_assert_not_null(strstr(text, part), "expected '%s' in: %.600s", part, text);
}
