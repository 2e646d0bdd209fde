// Reads scene names, runs each scene in a process of its own, and prints its figures.
#include "server/bench/bench.h"

#include "server/bench/measure.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_COULD_NOT_RUN 2

static bool size_parse(const char *text, const BenchKindInfo *kind, uint32_t *size) {
    char *end;
    long long value = strtoll(text, &end, 10);
    if (*end || value < 1 || value > kind->max_size) {
        fprintf(stderr,
                "bench: the size of %s counts %s and must be a whole number from 1 to %u, got \"%s\"\n",
                kind->name, kind->size_meaning, kind->max_size, text);
        return false;
    }
    *size = (uint32_t)value;
    return true;
}

static bool scene_parse(const char *text, BenchScene *scene) {
    size_t length = strcspn(text, ":");
    for (BenchKind kind = 0; kind < BENCH_KIND_COUNT; kind++) {
        const BenchKindInfo *info = &bench_kinds[kind];
        if (strlen(info->name) == length && strncasecmp(info->name, text, length) == 0) {
            *scene = (BenchScene){kind, info->default_size};
            return !text[length] || size_parse(text + length + 1, info, &scene->size);
        }
    }
    fprintf(stderr, "bench: unknown scene \"%s\"; the scenes, with their default sizes, are", text);
    for (BenchKind kind = 0; kind < BENCH_KIND_COUNT; kind++) {
        fprintf(stderr, " %s:%u", bench_kinds[kind].name, bench_kinds[kind].default_size);
    }
    fputc('\n', stderr);
    return false;
}

static void report_print(BenchScene scene, const BenchReport *report, bool json) {
    printf(json ? "{\"scene\":\"%s\",\"size\":%u" : "%s:%u\n", bench_kinds[scene.kind].name, scene.size);
    for (uint32_t i = 0; i < report->count; i++) {
        const BenchFigure *figure = &report->figures[i];
        if (json) {
            printf(",\"%s\":%.9g", figure->name, figure->value);
        } else {
            printf("  %-20s %12.*f\n", figure->name, figure->value == floor(figure->value) ? 0 : 4,
                   figure->value);
        }
    }
    fputs(json ? "}\n" : "", stdout);
}

static bool scene_run(const BenchEngine *engine, BenchScene scene, const BenchRequest *request) {
    pid_t child = fork();
    if (child == 0) {
        BenchReport report;
        if (!bench_measure(engine, scene, request->ticks, &report)) {
            exit(EXIT_COULD_NOT_RUN);
        }
        report_print(scene, &report, request->json);
        exit(EXIT_SUCCESS);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("bench");
        return false;
    }
    if (WIFSIGNALED(status)) {
        fprintf(stderr, "bench: %s: %s\n", bench_kinds[scene.kind].name, strsignal(WTERMSIG(status)));
    }
    return status == 0;
}

int bench_run(const BenchEngine *engine, const BenchRequest *request) {
    BenchScene scene;
    // A mistake in the last name is reported before the first scene takes its time.
    for (uint32_t i = 0; i < request->scene_count; i++) {
        if (!scene_parse(request->scenes[i], &scene)) {
            return EXIT_COULD_NOT_RUN;
        }
    }
    uint32_t count = request->scene_count ? request->scene_count : BENCH_KIND_COUNT;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = request->scene_count ? request->scenes[i] : bench_kinds[i].name;
        if (!scene_parse(name, &scene) || !scene_run(engine, scene, request)) {
            return EXIT_COULD_NOT_RUN;
        }
    }
    return EXIT_SUCCESS;
}
