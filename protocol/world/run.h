// A run of ticks with timed actions, a condition that ends it, and a trace: what sim_step and sim_try share.
#ifndef PROTOCOL_WORLD_RUN_H
#define PROTOCOL_WORLD_RUN_H

#include "protocol/observe/condition.h"
#include "protocol/world/world.h"

enum {
    RUN_MAX_TICKS = 10000,
    RUN_MAX_ACTIONS = 100000,
    RUN_MAX_TRACED = 100000, // samples times bodies, in one reply
};

typedef struct Action {
    Given given;
    uint32_t at;
    Subcall call;
} Action;

extern const Type action_type;

typedef struct RunPlan {
    Given given;
    uint32_t ticks;
    List watch; // of names
    uint32_t every;
    List fields; // of body_field_type
    double max_seconds;
    Condition until;
} RunPlan;

// Used inline.
extern const Type run_plan_type;

// Of sim_step.
typedef struct StepArguments {
    Target target;
    List actions;
    RunPlan plan;
} StepArguments;

// What can be known before the first tick. Faults of actions are under the path "actions".
bool run_plan_check_actions(const RunPlan *plan, List actions, const char *world, Fault *fault);
bool run_plan_check_names(const RunPlan *plan, const World *world, Fault *fault);

// Whether the actions can bring names that the world does not have yet, which then cannot be checked.
bool actions_may_name_bodies(List actions);

// Refuses a trace of `runs` runs, sampled `every` ticks, that is too large for a reply.
bool run_plan_check_trace(const RunPlan *plan, uint32_t every, uint32_t runs, Fault *fault);

// The clock reading at which the job's runs must stop.
uint64_t run_plan_deadline(const RunPlan *plan, const Job *job);

typedef enum RunEnd { RUN_TICKS, RUN_UNTIL, RUN_TIME, RUN_ACTION_FAILED, RUN_MEMORY, RUN_GOING } RunEnd;

typedef struct Run {
    // Set these, then call run_begin.
    World *world;
    const RunPlan *plan;
    const Caller *caller;
    uint32_t every;       // ticks between samples of the trace
    uint32_t event_limit; // how many events to report
    uint64_t deadline;

    RunEnd end;
    uint32_t stepped;
    Fault error; // RUN_ACTION_FAILED and RUN_MEMORY

    List actions;
    const Action **schedule;
    uint32_t next_action;
    EventMark began;
    double tick_rate, seconds_before; // simulated time is summed for each stretch of one tick rate
    uint32_t ticks_at_rate;
    uint32_t sampled_at;
    Buffer trace, events;
} Run;

bool run_begin(Run *run, List actions, Fault *fault);

// Applies the actions that are due, then runs one tick. Call it while `end` is RUN_GOING.
void run_advance(Run *run);

// Into an open object, the fields of run_result_type.
void run_write(Run *run, JsonWriter *json);
extern const Type run_result_type;

void run_free(Run *run);

#endif
