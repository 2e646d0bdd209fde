// A worker writes its report to a pipe, and its progress to memory that it shares with the parent.
#include "server/replay/pool.h"

#include "protocol/json/reader.h"
#include "server/log.h"
#include "server/replay/progress.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

enum { MAX_WORKERS = 256, READ_BYTES = 64 << 10 };

typedef struct Worker {
    pid_t process; // 0 while its place is free
    int pipe;
    uint32_t source;
    Buffer report;
} Worker;

typedef struct Crew {
    const Pool *pool;
    Worker workers[MAX_WORKERS];
    _Atomic float *shares; // of its file that each worker has done
    uint32_t size;
    cJSON **reports; // by source
    uint32_t started, finished;
} Crew;

static void note_progress(void *context, uint64_t done, uint64_t total) {
    atomic_store_explicit((_Atomic float *)context, (float)done / (float)total, memory_order_relaxed);
}

static int work(Replay replay, const char *source, int pipe) {
    Buffer report = {0};
    JsonWriter json = {.buffer = &report};
    replay.json = &json;
    uint64_t began = uv_hrtime();
    json_begin_object(&json, NULL);
    json_string(&json, "file", source);
    replay_source(&replay, source);
    json_double(&json, "seconds", (double)(uv_hrtime() - began) / 1e9);
    json_end_object(&json);
    bool sent = !report.failed && dprintf(pipe, "%s", buffer_text(&report)) >= 0;
    buffer_free(&report);
    return sent ? EXIT_SUCCESS : EXIT_FAILURE;
}

// Returns 0 or an errno.
static int worker_start(Crew *crew, uint32_t place) {
    int ends[2];
    if (pipe(ends) != 0) {
        return errno;
    }
    crew->shares[place] = 0;
    fflush(stdout);
    pid_t process = fork();
    int error = errno;
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        Replay replay = crew->pool->replay;
        replay.progress = note_progress;
        replay.context = (void *)&crew->shares[place];
        exit(work(replay, crew->pool->sources[crew->started], ends[1]));
    }
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return error;
    }
    crew->workers[place] = (Worker){process, ends[0], crew->started++, {0}};
    return 0;
}

static void write_death(Buffer *report, const char *source, int status) {
    JsonWriter json = {.buffer = report};
    buffer_truncate(report, 0);
    json_begin_object(&json, NULL);
    json_string(&json, "file", source);
    json_string(&json, "status", replay_status_names[REPLAY_ERROR]);
    json_format(&json, "error", "its process ended without a report: %s",
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it failed");
    json_double(&json, "seconds", 0);
    json_end_object(&json);
}

static bool worker_finish(Crew *crew, Worker *worker) {
    int status = 0;
    close(worker->pipe);
    waitpid(worker->process, &status, 0);
    if (status != 0 || worker->report.size == 0 || worker->report.failed) {
        write_death(&worker->report, crew->pool->sources[worker->source], status);
    }
    Fault fault;
    cJSON *report = json_parse(worker->report.data, worker->report.size, &fault);
    crew->reports[worker->source] = report;
    crew->finished++;
    buffer_free(&worker->report);
    worker->process = 0;
    return report || log_fault(&fault);
}

static bool worker_listen(Crew *crew, Worker *worker) {
    char *room = buffer_reserve(&worker->report, READ_BYTES);
    ssize_t count = room ? read(worker->pipe, room, READ_BYTES) : 0;
    worker->report.size += count > 0 ? (size_t)count : 0;
    return count > 0 || worker_finish(crew, worker);
}

// Fills the free places, then waits a moment for news. Short of processes, it makes do with fewer.
static bool crew_turn(Crew *crew) {
    struct pollfd pipes[MAX_WORKERS];
    for (uint32_t i = 0; i < crew->size; i++) {
        const Worker *worker = &crew->workers[i];
        int error = !worker->process && crew->started < crew->pool->source_count ? worker_start(crew, i) : 0;
        if (error && crew->started == crew->finished) {
            return log_error("cannot start a process: %s", strerror(error));
        }
        pipes[i] = (struct pollfd){worker->process ? worker->pipe : -1, POLLIN, 0};
    }
    if (poll(pipes, crew->size, PROGRESS_INTERVAL_MILLISECONDS) < 0 && errno != EINTR) {
        return log_error("cannot wait for the processes: %s", strerror(errno));
    }
    for (uint32_t i = 0; i < crew->size; i++) {
        if (pipes[i].revents && !worker_listen(crew, &crew->workers[i])) {
            return false;
        }
    }
    return true;
}

static bool crew_run(Crew *crew, cJSON *delivered) {
    const Pool *pool = crew->pool;
    ProgressBar bar = progress_bar_start();
    for (uint32_t next = 0; next < pool->source_count;) {
        double done = crew->finished;
        for (uint32_t i = 0; i < crew->size; i++) {
            done += crew->workers[i].process ? crew->shares[i] : 0;
        }
        progress_bar_draw(&bar, done / pool->source_count, crew->finished, pool->source_count, "files");
        if (!crew_turn(crew)) {
            return false;
        }
        for (; next < pool->source_count && crew->reports[next]; next++) {
            progress_bar_clear(&bar);
            if (pool->deliver) {
                pool->deliver(crew->reports[next]);
            }
            cJSON_AddItemToArray(delivered, crew->reports[next]);
        }
    }
    return true;
}

cJSON *pool_run(const Pool *pool) {
    uint32_t size = pool->processes < pool->source_count ? pool->processes : pool->source_count;
    size_t shared_bytes = MAX_WORKERS * sizeof(float);
    void *shared = mmap(NULL, shared_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    Crew crew = {.pool = pool,
                 .shares = shared,
                 .size = size < MAX_WORKERS ? size : MAX_WORKERS,
                 .reports = (cJSON **)calloc(pool->source_count, sizeof(cJSON *))};
    cJSON *reports = cJSON_CreateArray();
    bool done = shared != MAP_FAILED && crew.reports && reports ? crew_run(&crew, reports)
                                                                : log_error("%s", strerror(ENOMEM));
    if (shared != MAP_FAILED) {
        munmap(shared, shared_bytes);
    }
    free((void *)crew.reports);
    if (!done) {
        cJSON_Delete(reports);
    }
    return done ? reports : NULL;
}
