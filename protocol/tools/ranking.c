// Scoring variants.
#include "protocol/tools/ranking.h"

#include <math.h>

static const char *const sample_names[] = {"last", "min", "max", NULL};
static const char *const order_names[] = {"ascending", "descending", NULL};

static const Field ranking_fields[] = {
    {"sample", &(const Type){CHOICE(sample_names)},
     "The measure after the last tick, or its extreme over the run", AT(Ranking, sample)},
    {"order", &(const Type){CHOICE(order_names)}, "Ascending puts the lowest score first",
     AT(Ranking, order)},
    {"target", &type_double, "Ranks by how far the score is from this", AT(Ranking, target),
     .flags = FIELD_OPTIONAL},
    {"measure", &measure_type, AT(Ranking, measure), .flags = FIELD_INLINE},
    {0},
};

static bool finish_ranking(Reader *reader, void *record) {
    const Ranking *ranking = record;
    bool by_ticks = !is_given(ranking, &ranking->measure) && !is_given(ranking, &ranking->sample);
    return by_ticks || measure_check(&ranking->measure, reader->fault);
}

const Type ranking_type = {
    RECORD(Ranking, ranking_fields),
    .finish = finish_ranking,
    .topic = "rank_by",
    .about = "How sim_try scores a variant: by a measure (`body` and `field`, or `distance`) or, with "
             "neither, by the "
             "ticks until `until` held. A variant that failed, or gave nothing to measure, comes last.",
    .example = "{\"tool\":\"sim_try\",\"arguments\":{\"ticks\":90,\"variants\":[{\"actions\":[]},{"
               "\"actions\":[{\"tool\":\"body_set\","
               "\"arguments\":{\"body\":\"crate\",\"velocity\":[0,6,0]}}]}],"
               "\"rank_by\":{\"body\":\"crate\",\"field\":\"position.y\",\"sample\":\"max\",\"order\":"
               "\"descending\"}}}",
};

void ranking_observe(const Ranking *ranking, const Run *run, double *score) {
    if (run->end == RUN_ACTION_FAILED || run->end == RUN_MEMORY || run->end == RUN_TIME) {
        *score = NAN;
    } else if (!is_given(ranking, &ranking->measure)) {
        *score = run->end == RUN_UNTIL ? (double)run->stepped : (double)NAN;
    } else if (ranking->sample != RANK_LAST) {
        *score = (ranking->sample == RANK_MIN ? fmin : fmax)(
            *score, measure_read(&ranking->measure, run->world->physics));
    } else if (run->end != RUN_GOING) {
        *score = measure_read(&ranking->measure, run->world->physics);
    }
}

double ranking_key(const Ranking *ranking, double score) {
    double key = is_given(ranking, &ranking->target) ? fabs(score - ranking->target) : score;
    if (isnan(key)) {
        return INFINITY;
    }
    return ranking->order == RANK_ASCENDING ? key : -key;
}
