// How well a scene ended, worked out from poses alone so that no engine marks its own work. In metres.
#ifndef SERVER_BENCH_QUALITY_H
#define SERVER_BENCH_QUALITY_H

#include "server/bench/engine.h"

// Among unit cubes, and between them and a floor at y = 0. Reorders the poses.
double quality_deepest_overlap(BenchPose *cubes, uint32_t count);

// Between the two sides of any joint of `chains`.
double quality_widest_joint_gap(const BenchPose *links, uint32_t count);

#endif
