// Running one scene on one engine.
#ifndef SERVER_BENCH_MEASURE_H
#define SERVER_BENCH_MEASURE_H

#include "server/bench/engine.h"

#define BENCH_MAX_FIGURES 20

typedef struct BenchFigure {
    const char *name; // ends in its unit, if it has one
    double value;
} BenchFigure;

typedef struct BenchReport {
    BenchFigure figures[BENCH_MAX_FIGURES];
    uint32_t count;
} BenchReport;

// The peak memory is the whole process's, so each scene needs a process of its own.
bool bench_measure(const BenchEngine *engine, BenchScene scene, uint32_t ticks, BenchReport *report);

#endif
