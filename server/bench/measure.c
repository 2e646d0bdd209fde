// Times ticks, rays and forks, and adds the figures that show whether the work was done well.
#include "server/bench/measure.h"

#include "server/bench/quality.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#define END_TICKS 100 // the first and last of a run are also reported by themselves
#define RAY_COUNT 1000000
#define LOST_HEIGHT (-2.0) // m; a body below this has left the ground of `mixed`

// Between these ticks of `fall`, cubes are landing and none sleeps yet.
#define FORK_FIRST_TICK 55
#define FORK_LAST_TICK 85

typedef struct Trial {
    const BenchEngine *engine;
    BenchScene scene;
    BenchWorld *world;
    BenchReport *report;
} Trial;

// Processor time, the kernel's included: other programs disturb it less than they do the wall clock.
static double now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec * 1e-6;
}

static void figure_add(const Trial *trial, const char *name, double value) {
    trial->report->figures[trial->report->count++] = (BenchFigure){name, value};
}

static bool measure_ticks(const Trial *trial, uint32_t ticks) {
    uint32_t end_ticks = ticks < END_TICKS ? ticks : END_TICKS;
    double start = now_ms(), first_done = start, last_begun = start;
    for (uint32_t tick = 1; tick <= ticks; tick++) {
        if (!trial->engine->step(trial->world)) {
            return false;
        }
        first_done = tick == end_ticks ? now_ms() : first_done;
        last_begun = tick == ticks - end_ticks ? now_ms() : last_begun;
    }
    double end = now_ms();
    figure_add(trial, "tick_ms", (end - start) / ticks);
    figure_add(trial, "first_100_ms", (first_done - start) / end_ticks);
    figure_add(trial, "last_100_ms", (end - last_begun) / end_ticks);
    figure_add(trial, "awake", trial->engine->awake_count(trial->world));
    for (uint32_t stage = 0; trial->engine->stage; stage++) {
        double milliseconds = 0.0;
        const char *name = trial->engine->stage(trial->world, stage, &milliseconds);
        if (!name) {
            break;
        }
        figure_add(trial, name, milliseconds / ticks);
    }
    return true;
}

// An actor is afoot if it is upright and near the terrain: neither fallen through, nor thrown, nor toppled.
static bool is_afoot(BenchPose pose) {
    double height = pose.position.y - bench_terrain_height(pose.position.x, pose.position.z);
    double upward = 1.0 - 2.0 * (pose.rotation.x * pose.rotation.x + pose.rotation.z * pose.rotation.z);
    return height > 0.0 && height < 2.0 && upward > 0.7;
}

// Follows the actors through a second run, so that looking at them is no part of the times.
static bool measure_travel(const Trial *trial, uint32_t ticks) {
    const BenchEngine *engine = trial->engine;
    BenchWorld *world = engine->create(trial->scene, engine->options);
    PhysdPoint last[BENCH_MAX_ACTORS];
    double travelled[BENCH_MAX_ACTORS] = {0};
    double total = 0.0, least = INFINITY, afoot = 0.0;
    bool done = world != NULL;
    for (uint32_t tick = 0; done && tick <= ticks; tick++) {
        for (uint32_t i = 0; i < trial->scene.size; i++) {
            BenchPose pose = engine->pose(world, 1 + i);
            travelled[i] += tick > 0 ? hypot(pose.position.x - last[i].x, pose.position.z - last[i].z) : 0.0;
            last[i] = pose.position;
            if (tick == ticks) {
                total += travelled[i];
                least = fmin(least, travelled[i]);
                afoot += is_afoot(pose);
            }
        }
        done = tick == ticks || engine->step(world);
    }
    figure_add(trial, "mean_travel_m", total / trial->scene.size);
    figure_add(trial, "least_travel_m", least);
    figure_add(trial, "afoot", afoot);
    if (world) {
        engine->destroy(world);
    }
    return done;
}

static void measure_rays(const Trial *trial, bool downward) {
    PhysdRay rays[BENCH_RAY_BATCH];
    double distances[BENCH_RAY_BATCH];
    double spent = 0.0, hits = 0.0, total_distance = 0.0;
    for (uint32_t first = 0; first < RAY_COUNT; first += BENCH_RAY_BATCH) {
        uint32_t count = RAY_COUNT - first < BENCH_RAY_BATCH ? RAY_COUNT - first : BENCH_RAY_BATCH;
        for (uint32_t i = 0; i < count; i++) {
            rays[i] = bench_ray(downward, first + i);
        }
        double start = now_ms();
        trial->engine->cast(trial->world, rays, count, distances);
        spent += now_ms() - start;
        for (uint32_t i = 0; i < count; i++) {
            hits += distances[i] >= 0.0;
            total_distance += fmax(distances[i], 0.0);
        }
    }
    figure_add(trial, downward ? "down_mrays_per_s" : "random_mrays_per_s", RAY_COUNT / spent * 1e-3);
    figure_add(trial, downward ? "down_hits" : "random_hits", hits);
    figure_add(trial, downward ? "down_mean_m" : "random_mean_m", total_distance / fmax(hits, 1.0));
}

// A copy shares its arrays until it writes, so its price is paid in its first tick. That tick is run on the
// copy and then on the original, and the difference is what forking cost.
static bool measure_forks(const Trial *trial) {
    const BenchEngine *engine = trial->engine;
    double forked = 0.0, plain = 0.0;
    for (uint32_t tick = 0; tick < FORK_LAST_TICK; tick++) {
        if (tick == FORK_FIRST_TICK) {
            forked = plain = 0.0;
        }
        double start = now_ms();
        BenchWorld *copy = engine->copy(trial->world);
        if (!copy) {
            return false;
        }
        bool stepped = engine->step(copy);
        engine->destroy(copy);
        double middle = now_ms();
        if (!stepped || !engine->step(trial->world)) {
            return false;
        }
        forked += middle - start;
        plain += now_ms() - middle;
    }
    figure_add(trial, "tick_ms", plain / (FORK_LAST_TICK - FORK_FIRST_TICK));
    figure_add(trial, "fork_and_tick_ms", forked / (FORK_LAST_TICK - FORK_FIRST_TICK));
    figure_add(trial, "fork_and_tick_ticks", forked / plain);
    figure_add(trial, "awake", engine->awake_count(trial->world));
    return true;
}

static bool measure_quality(const Trial *trial) {
    uint32_t count = bench_body_count(trial->scene);
    BenchPose *poses = calloc(count, sizeof *poses);
    if (!poses) {
        perror("bench");
        return false;
    }
    uint32_t lost = 0;
    for (uint32_t i = 0; i < count; i++) {
        poses[i] = trial->engine->pose(trial->world, i);
        lost += poses[i].position.y < LOST_HEIGHT;
    }
    if (trial->scene.kind == BENCH_PYRAMID) {
        PhysdPoint from = bench_body(trial->scene, count - 1).position, to = poses[count - 1].position;
        figure_add(trial, "top_down_mm", 1e3 * (from.y - to.y));
        figure_add(trial, "top_sideways_mm", 1e3 * hypot(to.x - from.x, to.z - from.z));
    } else if (trial->scene.kind == BENCH_HEAP) {
        figure_add(trial, "deepest_overlap_mm", 1e3 * quality_deepest_overlap(poses + 1, count - 1));
    } else if (trial->scene.kind == BENCH_MIXED) {
        figure_add(trial, "lost", lost);
    } else if (trial->scene.kind == BENCH_CHAINS) {
        figure_add(trial, "widest_gap_mm", 1e3 * quality_widest_joint_gap(poses, count));
    }
    free(poses);
    return true;
}

static bool measure_work(const Trial *trial, uint32_t ticks) {
    if (trial->scene.kind == BENCH_RAYS) {
        measure_rays(trial, true);
        measure_rays(trial, false);
        return true;
    }
    return trial->scene.kind == BENCH_FORK ? measure_forks(trial) : measure_ticks(trial, ticks);
}

bool bench_measure(const BenchEngine *engine, BenchScene scene, uint32_t ticks, BenchReport *report) {
    if (scene.kind == BENCH_FORK && !engine->copy) {
        fputs("bench: this engine cannot fork\n", stderr);
        return false;
    }
    *report = (BenchReport){0};
    double start = now_ms();
    Trial trial = {engine, scene, engine->create(scene, engine->options), report};
    double load_ms = now_ms() - start;
    if (!trial.world) {
        return false;
    }
    bool done = measure_work(&trial, ticks);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    figure_add(&trial, "load_ms", load_ms);
    figure_add(&trial, "peak_mib", (double)usage.ru_maxrss / 1024.0);
    done = done && measure_quality(&trial);
    engine->destroy(trial.world);
    return done && (!bench_kinds[scene.kind].actors || measure_travel(&trial, ticks));
}
