// How sim_try scores its variants.
#ifndef PROTOCOL_TOOLS_RANKING_H
#define PROTOCOL_TOOLS_RANKING_H

#include "protocol/world/run.h"

typedef enum RankOrder { RANK_ASCENDING, RANK_DESCENDING } RankOrder;
typedef enum RankSample { RANK_LAST, RANK_MIN, RANK_MAX } RankSample;

typedef struct Ranking {
    Given given;
    RankSample sample;
    RankOrder order;
    double target;
    Measure measure;
} Ranking;

extern const Type ranking_type;

// After each tick. `score` starts as NaN, and stays so for a run that gives nothing to measure.
void ranking_observe(const Ranking *ranking, const Run *run, double *score);

// Lower is better. A NaN score is worst.
double ranking_key(const Ranking *ranking, double score);

#endif
