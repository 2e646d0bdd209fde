// sim_try: what-if runs on forks of the world, one after another.
#include "protocol/host/host_state.h"
#include "protocol/json/reader.h"
#include "protocol/tools/ranking.h"
#include "protocol/tools/tools.h"
#include "protocol/tools/vary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    MAX_GRID_VALUES = 2000000, // JSON values in all copies of a grid's actions
};

// Actions with the tree that they came from, which a grid varies and the best variant hands back.
typedef struct Script {
    List actions;
    const cJSON *tree;
} Script;

static bool read_script(Reader *reader, const Field *field, cJSON *json, void *value) {
    ((Script *)value)->tree = json;
    return list_read(reader, field, json, &((Script *)value)->actions);
}

static const Type script_type = {
    .label = "array", .size = sizeof(Script), .read = read_script, .element = &action_type};

typedef struct Variant {
    Given given;
    const char *name;
    Script script;
} Variant;

static const Field variant_fields[] = {
    {"name", &type_name, "Repeated in its result", AT(Variant, name)},
    {"actions", &script_type, "As in sim_step", AT(Variant, script), .max = RUN_MAX_ACTIONS},
    {0},
};
static const Type variant_type = {RECORD(Variant, variant_fields)};

typedef struct TryArguments {
    Target target;
    List variants, vary;
    Script script;
    uint32_t limit;
    Ranking rank_by;
    RunPlan plan;
} TryArguments;

static const Field try_fields[] = {
    WORLD_FIELD,
    {"variants", LIST_OF(&variant_type), "The runs to compare", AT(TryArguments, variants), .min = 1,
     .max = VARY_MAX_VARIANTS},
    {"actions", &script_type, "Or one list of actions, for `vary`", AT(TryArguments, script),
     .max = RUN_MAX_ACTIONS},
    {"vary", LIST_OF(&vary_axis_type),
     "A grid: each {action, field:\"impulse.x\", values} or with from, to, count", AT(TryArguments, vary),
     .min = 1, .max = VARY_MAX_AXES},
    {"rank_by", &ranking_type, "Lowest first, as {distance:[a,b]} or {body, field, target}",
     AT(TryArguments, rank_by)},
    {"limit", &type_u32, "The most results to list; default all, or the best 20 when ranked",
     AT(TryArguments, limit), .flags = FIELD_OPTIONAL, .min = 1, .max = VARY_MAX_VARIANTS},
    {"plan", &run_plan_type, AT(TryArguments, plan), .flags = FIELD_INLINE},
    {0},
};

enum { DEFAULT_RANKED_RESULTS = 20 };

static size_t count_values(const cJSON *value) {
    size_t count = 1;
    for (const cJSON *item = value->child; item; item = item->next) {
        count += count_values(item);
    }
    return count;
}

static bool finish_try(Reader *reader, void *record) {
    const TryArguments *arguments = record;
    Fault *fault = reader->fault;
    if (arguments->variants.count > 0 ? arguments->script.tree || arguments->vary.count > 0
                                      : !arguments->script.tree) {
        return fault_set(fault, FAULT_INVALID, NULL, "give either variants, or actions with vary");
    }
    double grid = vary_count(arguments->vary);
    if (grid > VARY_MAX_VARIANTS) {
        return fault_set(fault, FAULT_LIMIT, "vary", "gives %.0f variants, and the limit is %d", grid,
                         VARY_MAX_VARIANTS);
    }
    if (arguments->vary.count > 0 && grid * (double)count_values(arguments->script.tree) > MAX_GRID_VALUES) {
        return fault_set(fault, FAULT_LIMIT, "actions",
                         "times %.0f variants, they pass the limit of %d JSON values", grid, MAX_GRID_VALUES);
    }
    bool by_ticks = is_given(arguments, &arguments->rank_by) &&
                    !is_given(&arguments->rank_by, &arguments->rank_by.measure);
    return !by_ticks || arguments->plan.until.kind != CONDITION_NONE ||
           fault_set(fault, FAULT_INVALID, "rank_by",
                     "needs body and field, or distance, unless there is an `until`");
}

typedef struct Outcome {
    uint32_t variant;
    double key;
    size_t start, size; // of its text
} Outcome;

typedef struct Trial {
    World *base; // the world as the call found it
    Variant *variants;
    uint32_t count, finished;
    bool checked;
    uint64_t deadline;
    Run run; // its world is NULL between variants
    double score;
    Outcome *outcomes;
    Buffer text;
} Trial;

static void end_run(Trial *trial) {
    run_free(&trial->run);
    world_destroy(trial->run.world);
    trial->run.world = NULL;
}

static void trial_release(void *state) {
    Trial *trial = state;
    end_run(trial);
    world_destroy(trial->base);
    buffer_free(&trial->text);
}

static bool expand_grid(Job *job) {
    const TryArguments *arguments = job->arguments;
    Trial *trial = job->state;
    Reader reader = job_reader(job);
    for (uint32_t i = 0; i < trial->count; i++) {
        cJSON *actions = vary_actions(&reader, arguments->vary, i, arguments->script.tree);
        if (!actions) {
            return false;
        }
        if (!schema_read(&reader, &script_type, actions, &trial->variants[i].script)) {
            fault_append(job->fault, " (in variant %u of vary)", i);
            return fault_in_key(job->fault, "actions");
        }
    }
    return true;
}

static uint32_t sampling_interval(const RunPlan *plan) {
    return plan->every ? plan->every : plan->ticks;
}

static CallStatus begin_trial(Job *job) {
    const TryArguments *arguments = job->arguments;
    bool listed = arguments->variants.count > 0;
    uint32_t count = listed ? arguments->variants.count : (uint32_t)vary_count(arguments->vary);
    job->total = (uint64_t)count * arguments->plan.ticks;
    if (job->total > job->host->config.limits.try_ticks) {
        fault_set(job->fault, FAULT_LIMIT, "ticks",
                  "%u variants of %u ticks pass sim_try's limit of %" PRIu64 " ticks in all", count,
                  arguments->plan.ticks, job->host->config.limits.try_ticks);
        return CALL_FAILED;
    }
    Trial *trial = job_begin_state(job, sizeof *trial, trial_release);
    if (!trial ||
        !run_plan_check_trace(&arguments->plan, sampling_interval(&arguments->plan), count, job->fault) ||
        !(trial->variants = listed ? arguments->variants.items : job_alloc(job, count, sizeof(Variant))) ||
        !(trial->outcomes = job_alloc(job, count, sizeof(Outcome))) ||
        !(trial->base = world_branch(job->world, &job->world->image, WORLD_SCRATCH, job->fault))) {
        return CALL_FAILED;
    }
    trial->count = count;
    trial->deadline = run_plan_deadline(&arguments->plan, job);
    job->work = expand_grid;
    return listed ? CALL_RUNNING : CALL_WORK;
}

static bool check_variants(const TryArguments *arguments, const Trial *trial, Fault *fault) {
    bool may_add = false;
    for (uint32_t i = 0; i < trial->count; i++) {
        List actions = trial->variants[i].script.actions;
        if (!run_plan_check_actions(&arguments->plan, actions, trial->base->name, fault)) {
            return arguments->variants.count > 0 && fault_in_item(fault, "variants", i);
        }
        may_add |= actions_may_name_bodies(actions);
    }
    return may_add || (run_plan_check_names(&arguments->plan, trial->base, fault) &&
                       (measure_check_names(&arguments->rank_by.measure, trial->base->physics, fault) ||
                        fault_in_key(fault, "rank_by")));
}

static bool begin_variant(Job *job, Trial *trial) {
    const RunPlan *plan = &((const TryArguments *)job->arguments)->plan;
    trial->score = NAN;
    trial->run = (Run){.world = world_branch(trial->base, &trial->base->image, WORLD_SCRATCH, job->fault),
                       .plan = plan,
                       .every = sampling_interval(plan),
                       .deadline = trial->deadline};
    return trial->run.world &&
           run_begin(&trial->run, trial->variants[trial->finished].script.actions, job->fault);
}

static void finish_variant(const TryArguments *arguments, Trial *trial) {
    uint32_t index = trial->finished++;
    size_t start = trial->text.size;
    JsonWriter json = {.buffer = &trial->text};
    json_begin_object(&json, NULL);
    json_uint(&json, "variant", index);
    if (trial->variants[index].name) {
        json_string(&json, "name", trial->variants[index].name);
    }
    if (arguments->vary.count > 0) {
        vary_write_values(&json, "values", arguments->vary, index);
    }
    if (is_given(arguments, &arguments->rank_by)) {
        json_double(&json, "score", trial->score);
    }
    run_write(&trial->run, &json);
    json_end_object(&json);
    trial->outcomes[index] =
        (Outcome){index, ranking_key(&arguments->rank_by, trial->score), start, trial->text.size - start};
    end_run(trial);
}

static int compare_outcomes(const void *a, const void *b) {
    const Outcome *left = a;
    const Outcome *right = b;
    if (left->key != right->key) {
        return left->key < right->key ? -1 : 1;
    }
    return left->variant < right->variant ? -1 : 1;
}

static CallStatus write_results(Job *job, Trial *trial) {
    const TryArguments *arguments = job->arguments;
    JsonWriter *json = job->json;
    if (trial->text.failed) {
        fault_no_memory(job->fault);
        return CALL_FAILED;
    }
    bool ranked = is_given(arguments, &arguments->rank_by);
    uint32_t limit = arguments->limit ? arguments->limit
                     : ranked         ? DEFAULT_RANKED_RESULTS
                                      : VARY_MAX_VARIANTS;
    qsort(trial->outcomes, trial->finished, sizeof(Outcome), compare_outcomes);
    json_begin_array(json, "results");
    for (uint32_t i = 0; i < trial->finished && i < limit; i++) {
        json_raw(json, NULL, trial->text.data + trial->outcomes[i].start, trial->outcomes[i].size);
    }
    json_end_array(json);
    json_uint(json, "total", trial->finished);
    json_uint(json, "not_run", trial->count - trial->finished);
    if (isfinite(trial->outcomes[0].key)) {
        const cJSON *actions = trial->variants[trial->outcomes[0].variant].script.tree;
        json_tree(json, "best_actions", actions ? actions : &(cJSON){.type = cJSON_Array});
    }
    return CALL_DONE;
}

static CallStatus run_try(Job *job) {
    CallStatus status = job->state ? CALL_RUNNING : begin_trial(job);
    if (status != CALL_RUNNING) {
        return status;
    }
    const TryArguments *arguments = job->arguments;
    Trial *trial = job->state;
    if (!trial->checked && !(trial->checked = check_variants(arguments, trial, job->fault))) {
        return CALL_FAILED;
    }
    do {
        if (!trial->run.world && !begin_variant(job, trial)) {
            return CALL_FAILED;
        }
        run_advance(&trial->run);
        if (is_given(arguments, &arguments->rank_by)) {
            ranking_observe(&arguments->rank_by, &trial->run, &trial->score);
        }
        job->done = (uint64_t)trial->finished * arguments->plan.ticks + trial->run.stepped;
        if (trial->run.end != RUN_GOING) {
            finish_variant(arguments, trial);
            if (trial->finished == trial->count || host_now(job->host) >= trial->deadline) {
                return write_results(job, trial);
            }
        }
    } while (!job_slice_is_over(job));
    return CALL_RUNNING;
}

static const Field outcome_fields[] = {
    {"variant", &type_u32, .about = "Its index among the variants or in the grid"},
    {"name", &type_name, "If it was given one", .flags = FIELD_OPTIONAL},
    {"values", LIST_OF(&type_any), "With vary: the value on each axis", .flags = FIELD_OPTIONAL},
    {"score", &type_double, "With rank_by; null if there was nothing to measure",
     .flags = FIELD_OPTIONAL | FIELD_NULLABLE},
    {"run", &run_result_type, .flags = FIELD_INLINE},
    {0},
};

const Tool sim_try_tool = {
    .name = "sim_try",
    .about =
        "What if: run variants of some actions on forks of the world, which stays untouched, and rank the "
        "outcomes. sim_step with the best one's actions then gives exactly that outcome.",
    .details = "With `watch` and no `every`, only each run's last tick is traced. `max_seconds` is for the "
               "whole call.",
    .kind = TOOL_READ,
    .arguments = &(const Type){RECORD(TryArguments, try_fields), .finish = finish_try},
    .result =
        (const Field[]){
            {"results", LIST_OF(OBJECT_OF(outcome_fields)),
             .about = "Best first with rank_by, else in order"},
            {"total", &type_u32, .about = "Variants that ran, listed or not"},
            {"not_run", &type_u32, .about = "Variants that max_seconds left no time for"},
            {"best_actions", LIST_OF(&type_object), "With rank_by: the winner's, ready for sim_step",
             .flags = FIELD_OPTIONAL},
            {0},
        },
    .example = "{\"ticks\":120,\"actions\":[{\"tool\":\"body_push\",\"arguments\":{\"body\":\"crate\","
               "\"impulse\":[0,0,0]}}],"
               "\"vary\":[{\"field\":\"impulse.z\",\"from\":0,\"to\":4000,\"count\":5}],\"rank_by\":{"
               "\"distance\":[\"crate\",[0,0.5,5]]}}",
    .run = run_try,
};
