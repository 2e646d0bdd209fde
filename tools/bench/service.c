// Measures the daemon through its socket: `service_bench PHYSD [calls|pipeline|crowd|load|fork]...`.
#include "tools/bench/service_client.h"

#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    ROUNDS = 7,
    ROUND_TRIPS = 20000,
    PIPELINED_CALLS = 100000,
    CROWD = 256,
    CROWD_BODIES = 1000,
    CROWD_RAYS_PER_SECOND = 10,
    CROWD_SECONDS = 12,
    CROWD_SETTLING_SECONDS = 2,
};

#define ONE_TICK "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"sim_step\",\"params\":{\"ticks\":1}}\n"
#define ONE_RAY \
    "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"scene_raycast\",\"params\":{\"origin\":[%g,30,%g]}}\n"

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(size_t)(share * (double)(count - 1))];
}

static double median(double values[ROUNDS]) {
    return quantile(values, ROUNDS, 0.5);
}

static void report(const char *figure, double value, const char *target) {
    printf("%-58s %12.*f   %s\n", figure, value < 1000 ? 2 : 0, value, target);
    fflush(stdout);
}

// The cubes of the `fall` benchmark. Without sleep, every tick has their contacts to solve.
static Buffer fall_scene(int cubes, bool sleep) {
    Buffer text = {0};
    buffer_printf(&text,
                  "{\"scene\":{\"physd\":1,\"settings\":{\"sleep\":%s},\"bodies\":[{\"type\":\"static\","
                  "\"shape\":\"box\",\"size\":[1000,1,1000],\"position\":[0,-0.5,0]}",
                  sleep ? "true" : "false");
    int side = (int)ceil(sqrt(cubes));
    for (int i = 0; i < cubes; i++) {
        int row = i / side;
        buffer_printf(&text,
                      ",{\"name\":\"cube%d\",\"shape\":\"box\",\"size\":[1,1,1],\"position\":[%g,%g,%g]}", i,
                      (row - 0.5 * side) * 1.2, 5 + 1.1 * (i % 20), (i % side - 0.5 * side) * 1.2);
    }
    buffer_append_text(&text, "]}}");
    return text;
}

static double time_call(Link *link, const char *method, const char *params) {
    double start = seconds_now();
    link_call(link, method, params);
    return seconds_now() - start;
}

// Returns the seconds that the call took.
static double load_fall(Link *link, int cubes, bool sleep) {
    Buffer scene = fall_scene(cubes, sleep);
    double seconds = time_call(link, "scene_load", buffer_text(&scene));
    buffer_free(&scene);
    return seconds;
}

static double round_trip_rate(Link *link) {
    double start = seconds_now();
    for (int i = 0; i < ROUND_TRIPS; i++) {
        link_send(link, ONE_TICK);
        link_receive(link);
    }
    return ROUND_TRIPS / (seconds_now() - start);
}

static void measure_calls(const Process *daemon, Link *link) {
    (void)daemon;
    Process echo = process_start_echo();
    Link bare = link_open(&echo);
    double ours[ROUNDS], theirs[ROUNDS];
    load_fall(link, 9, false);
    for (int round = 0; round < ROUNDS; round++) {
        theirs[round] = round_trip_rate(&bare);
        ours[round] = round_trip_rate(link);
    }
    report("bare echo server, round trips a second", median(theirs), "");
    report("one-tick calls on 10 bodies, none asleep, a second", median(ours), "");
    report("  as a share of the echo server's", median(ours) / median(theirs), "at least 0.5");
    link_close(&bare);
    process_stop(&echo);
}

static double pipelined_rate(Link *link, const Buffer *calls) {
    double start = seconds_now();
    size_t sent = 0;
    for (int answered = 0; answered < PIPELINED_CALLS;) {
        struct pollfd state = {link->socket, (short)(POLLIN | (sent < calls->size ? POLLOUT : 0)), 0};
        poll(&state, 1, -1);
        if (state.revents & POLLOUT) {
            ssize_t count = send(link->socket, calls->data + sent, calls->size - sent, MSG_DONTWAIT);
            sent += count > 0 ? (size_t)count : 0;
        }
        answered += state.revents & ~POLLOUT ? link_count_replies(link) : 0;
    }
    return PIPELINED_CALLS / (seconds_now() - start);
}

static void measure_pipeline(const Process *daemon, Link *link) {
    (void)daemon;
    Buffer calls = {0};
    for (int i = 0; i < PIPELINED_CALLS; i++) {
        buffer_append_text(&calls, ONE_TICK);
    }
    double rates[ROUNDS];
    load_fall(link, 9, false);
    for (int round = 0; round < ROUNDS; round++) {
        rates[round] = pipelined_rate(link, &calls);
    }
    report("pipelined one-tick calls on 10 bodies, a second", median(rates), "at least 100000");
    buffer_free(&calls);
}

typedef struct Crowd {
    Link links[CROWD]; // the first never reads
    struct pollfd states[CROWD];
    double asked_at[CROWD]; // when the ray in flight was due, or 0
    double start;
    size_t rays_sent, latency_count;
    double latencies[CROWD * CROWD_RAYS_PER_SECOND * CROWD_SECONDS];
} Crowd;

// The clients take turns, evenly spaced. A latency counts from when the ray was due, so a stall hides
// nothing.
static void crowd_run_until(Crowd *crowd, double end) {
    const double spacing = 1.0 / (CROWD * CROWD_RAYS_PER_SECOND);
    while (seconds_now() < end) {
        size_t next = crowd->rays_sent % CROWD;
        double due = crowd->start + spacing * (double)crowd->rays_sent, wait = due - seconds_now();
        if (wait <= 0 && crowd->asked_at[next] == 0) {
            char ray[sizeof ONE_RAY + 32];
            snprintf(ray, sizeof ray, ONE_RAY, (double)(crowd->rays_sent % 31) - 15,
                     (double)(crowd->rays_sent % 29) - 14);
            link_send(&crowd->links[next], ray);
            crowd->asked_at[next] = next == 0 ? 0 : due;
            crowd->rays_sent++;
            continue;
        }
        ppoll(crowd->states + 1, CROWD - 1, &(struct timespec){0, (long)(1e9 * (wait > 0 ? wait : spacing))},
              NULL);
        for (size_t i = 1; i < CROWD; i++) {
            if (crowd->states[i].revents) {
                link_receive(&crowd->links[i]);
                crowd->latencies[crowd->latency_count++] = seconds_now() - crowd->asked_at[i];
                crowd->asked_at[i] = 0;
            }
        }
    }
}

static double history_mebibytes(Link *link) {
    return link_call_for(link, "world_state", "history_bytes") / (1 << 20);
}

static void measure_crowd(const Process *daemon, Link *link) {
    static Crowd crowd;
    load_fall(link, CROWD_BODIES, false);
    for (size_t i = 0; i < CROWD; i++) {
        crowd.links[i] = link_open(daemon);
        crowd.states[i] = (struct pollfd){.fd = crowd.links[i].socket, .events = POLLIN};
    }
    link_call(&crowd.links[0], "stream_open", "{\"topics\":[\"snapshot\"]}");
    // Lands the cubes, and puts the client that never reads well behind.
    link_call(link, "sim_step", "{\"ticks\":1000}");
    link_call(link, "sim_control", "{\"mode\":\"play\"}");
    crowd.start = seconds_now();
    crowd_run_until(&crowd, crowd.start + CROWD_SETTLING_SECONDS);

    double first_tick = link_call_for(link, "world_state", "tick"), since = seconds_now();
    double memory_before = process_resident_mebibytes(daemon), history_before = history_mebibytes(link);
    crowd.latency_count = 0;
    crowd_run_until(&crowd, crowd.start + CROWD_SECONDS);
    double ticks = link_call_for(link, "world_state", "tick") - first_tick, seconds = seconds_now() - since;
    report("256 clients on a playing 1,000-body world: rays a second", (double)crowd.latency_count / seconds,
           "2550");
    report("  ticks a second", ticks / seconds, "60");
    report("  median latency, ms", 1e3 * quantile(crowd.latencies, crowd.latency_count, 0.5), "");
    report("  99th percentile, ms", 1e3 * quantile(crowd.latencies, crowd.latency_count, 0.99), "under 10");
    report("  resident memory at the start, MiB", memory_before, "");
    double growth = process_resident_mebibytes(daemon) - memory_before;
    report("  its growth in 10 seconds, MiB", growth, "");
    report("  apart from the history, which grows to its own limit",
           growth - (history_mebibytes(link) - history_before), "about 0");
    for (size_t i = 0; i < CROWD; i++) {
        link_close(&crowd.links[i]);
    }
}

static void measure_load(const Process *daemon, Link *link) {
    (void)daemon;
    double small[ROUNDS], large[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        load_fall(link, 0, true);
        small[round] = load_fall(link, 10000, true);
        load_fall(link, 0, true);
        large[round] = load_fall(link, 100000, true);
    }
    report("scene_load of 10,000 bodies, ms", 1e3 * median(small), "");
    report("scene_load of 100,000 bodies, ms", 1e3 * median(large), "");
    report("  as a multiple", median(large) / median(small), "about 10");
}

// Copies share their arrays until they write, so the first tick after one counts towards its cost.
static void measure_fork(const Process *daemon, Link *link) {
    (void)daemon;
    double tick[ROUNDS], fork[ROUNDS], restore[ROUNDS];
    load_fall(link, 10000, true);
    link_call(link, "sim_step", "{\"ticks\":90}");
    link_call(link, "sim_snapshot", "{\"name\":\"falling\"}");
    for (int round = 0; round < ROUNDS; round++) {
        restore[round] = time_call(link, "sim_restore", "{\"name\":\"falling\"}");
        restore[round] += time_call(link, "sim_step", "{}");
        tick[round] = time_call(link, "sim_step", "{}");
        fork[round] = time_call(link, "world_create", "{\"world\":\"fork\",\"from\":\"main\"}");
        fork[round] += time_call(link, "sim_step", "{\"world\":\"fork\"}");
        link_call(link, "world_drop", "{\"world\":\"fork\"}");
    }
    report("an awake tick of `fall` 10,000, ms", 1e3 * median(tick), "");
    report("  a fork, in such ticks", median(fork) / median(tick) - 1, "under 2");
    report("  a restore, in such ticks", median(restore) / median(tick) - 1, "under 2");
}

static const struct {
    const char *name;
    void (*measure)(const Process *daemon, Link *link);
} measurements[] = {
    {"calls", measure_calls}, {"pipeline", measure_pipeline}, {"crowd", measure_crowd},
    {"load", measure_load},   {"fork", measure_fork},
};

enum { MEASUREMENT_COUNT = sizeof measurements / sizeof *measurements };

static size_t find_measurement(const char *name) {
    for (size_t i = 0; i < MEASUREMENT_COUNT; i++) {
        if (strcmp(name, measurements[i].name) == 0) {
            return i;
        }
    }
    give_up("the measurements are calls, pipeline, crowd, load and fork, not", name);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        give_up("usage:", "service_bench PHYSD [MEASUREMENT]...");
    }
    printf("%-58s %12s   %s\n", "Through TCP on loopback", "Measured", "Target");
    for (int i = 0; i < (argc > 2 ? argc - 2 : MEASUREMENT_COUNT); i++) {
        size_t chosen = argc > 2 ? find_measurement(argv[i + 2]) : (size_t)i;
        Process daemon = process_start_physd(argv[1]);
        Link link = link_open(&daemon);
        measurements[chosen].measure(&daemon, &link);
        link_close(&link);
        process_stop(&daemon);
    }
    return 0;
}
