// sim_step, sim_control and step_cost.
#include "physd/soft.h"
#include "protocol/host/host_state.h"
#include "protocol/soft/cost.h"
#include "protocol/tools/tools.h"
#include "protocol/world/run.h"

enum {
    REPORTED_EVENTS = 8,
    DEFAULT_SAMPLES = 20, // of a trace with no `every`
};

static const Field step_fields[] = {
    WORLD_FIELD,
    {"actions", LIST_OF(&action_type), "Edits on the way, each {at, tool, arguments}",
     AT(StepArguments, actions), .max = RUN_MAX_ACTIONS},
    {"plan", &run_plan_type, AT(StepArguments, plan), .flags = FIELD_INLINE},
    {0},
};

uint32_t sim_step_ticks(const Command *command) {
    return ((const StepArguments *)command->arguments)->plan.ticks;
}

static void step_release(void *state) {
    run_free(state);
}

static bool check_claims(const Job *job, List actions) {
    for (uint32_t i = 0; i < actions.count; i++) {
        if (!claims_check_edit(job->world, &((const Action *)actions.items)[i].call.command, job->caller,
                               job->fault)) {
            fault_in_key(job->fault, "arguments");
            return fault_in_item(job->fault, "actions", i);
        }
    }
    return true;
}

static bool begin_step(Job *job) {
    const StepArguments *arguments = job->arguments;
    const RunPlan *plan = &arguments->plan;
    uint32_t every = plan->every ? plan->every : (plan->ticks + DEFAULT_SAMPLES - 1) / DEFAULT_SAMPLES;
    if (!run_plan_check_actions(plan, arguments->actions, job->world->name, job->fault) ||
        !check_claims(job, arguments->actions) ||
        !(actions_may_name_bodies(arguments->actions) ||
          run_plan_check_names(plan, job->world, job->fault)) ||
        !run_plan_check_trace(plan, every, 1, job->fault)) {
        return false;
    }
    Run *run = job_begin_state(job, sizeof *run, step_release);
    if (!run) {
        return false;
    }
    run->world = job->world;
    run->plan = plan;
    run->caller = job->caller;
    run->every = every;
    run->event_limit = REPORTED_EVENTS;
    run->deadline = run_plan_deadline(plan, job);
    job->total = plan->ticks;
    return run_begin(run, arguments->actions, job->fault);
}

static CallStatus run_step(Job *job) {
    if (!job->state && !begin_step(job)) {
        return CALL_FAILED;
    }
    Run *run = job->state;
    do {
        run_advance(run);
    } while (run->end == RUN_GOING && !job_slice_is_over(job));
    job->done = run->stepped;
    if (run->end == RUN_GOING) {
        return CALL_RUNNING;
    }
    bool untouched = run->stepped == 0 && run->next_action == 0;
    if ((run->end == RUN_MEMORY && (untouched || job->batched)) ||
        (run->end == RUN_ACTION_FAILED && job->batched)) {
        *job->fault = run->error;
        return CALL_FAILED;
    }
    run_write(run, job->json);
    json_array_of(job->json, "events", &run->events);
    return CALL_DONE;
}

const Tool sim_step_tool = {
    .name = "sim_step",
    .about = "Advance the world by fixed ticks (60 are one second by default), as fast as possible, then "
             "pause. One "
             "call can also make timed edits, stop on a condition and trace bodies.",
    .details =
        "Actions are checked before the first tick; one that fails later, say on a body that is gone, ends "
        "the run with `action_failed` and keeps the ticks done. `until` is tested after each tick. With no "
        "`every`, the trace has about 20 samples. Other clients' reads are answered between ticks, and a "
        "cancelled call leaves whole ticks.",
    .kind = TOOL_CONTROL,
    .flags = TOOL_BATCHES | TOOL_ADDITIVE,
    .arguments = &(const Type){RECORD(StepArguments, step_fields)},
    .result =
        (const Field[]){
            {"events", LIST_OF(&event_type), .about = "The first 8; events_read has the rest"},
            {"run", &run_result_type, .flags = FIELD_INLINE},
            {0},
        },
    .example = "{\"ticks\":600,\"until\":{\"asleep\":\"crate\"},\"watch\":[\"crate\"],\"every\":30}",
    .run = run_step,
};

typedef struct ControlArguments {
    Target target;
    WorldMode mode;
    double time_scale;
} ControlArguments;

// In the order of WorldMode: stopping is going back to edit mode.
static const char *const control_names[] = {"stop", "play", "pause", NULL};

static const Field control_fields[] = {
    WORLD_FIELD,
    {"mode", &(const Type){CHOICE(control_names)}, "Left out, it stays", AT(ControlArguments, mode),
     .flags = FIELD_OPTIONAL},
    {"time_scale", &type_double, "Simulated seconds in a real second of play; 1 until it is set",
     AT(ControlArguments, time_scale), .flags = FIELD_OPTIONAL, .min = WORLD_MIN_TIME_SCALE,
     .max = WORLD_MAX_TIME_SCALE},
    {0},
};

static bool finish_control(Reader *reader, void *record) {
    const ControlArguments *control = record;
    return is_given(control, &control->mode) || control->time_scale != 0 ||
           fault_set(reader->fault, FAULT_INVALID, "mode", "is required: play, pause or stop");
}

static bool control(Job *job) {
    const ControlArguments *arguments = job->arguments;
    World *world = job->world;
    WorldMode mode = is_given(arguments, &arguments->mode) ? arguments->mode : world->mode;
    mode = mode == WORLD_PAUSE && world->mode == WORLD_EDIT ? WORLD_EDIT
                                                            : mode; // nothing runs, so nothing pauses
    bool replaces = mode == WORLD_EDIT && world->mode != WORLD_EDIT;
    if (!(replaces ? claims_check_all(world, job->caller, job->fault)
                   : world_check_whole(world, job->fault)) ||
        !world_set_mode(world, mode, arguments->time_scale != 0 ? arguments->time_scale : world->time_scale,
                        job->fault)) {
        return false;
    }
    json_string(job->json, "mode", world_mode_names[world->mode]);
    json_double(job->json, "time_scale", world->time_scale);
    json_hash(job->json, "hash", physd_world_hash(world->physics));
    return true;
}

const Tool sim_control_tool = {
    .name = "sim_control",
    .about = "play runs the world in real time; pause holds it; stop discards all that happened since it "
             "first ran, "
             "edits included, and goes back to edit mode.",
    .details = "A playing world that falls behind the clock catches up by at most 33 ms, and skips the rest.",
    .kind = TOOL_CONTROL,
    .flags = TOOL_REPAIRS,
    .arguments = &(const Type){RECORD(ControlArguments, control_fields), .finish = finish_control},
    .result =
        (const Field[]){MODE_RESULT, {"time_scale", &type_double, .about = "Now in force"}, HASH_RESULT, {0}},
    .example = "{\"mode\":\"play\",\"time_scale\":0.5}",
    .handle = control,
};

static double milliseconds(uint64_t nanoseconds) {
    return (double)nanoseconds / 1e6;
}

static void write_diagnostics(JsonWriter *json, const PhysdStepCost *cost) {
    json_begin_object(json, "diagnostics");
    json_uint(json, "awake_bodies", cost->awake_bodies);
    json_uint(json, "free_bodies", cost->free_bodies);
    json_uint(json, "islands", cost->islands);
    json_uint(json, "contacts", cost->contacts);
    json_uint(json, "pairs_collided", cost->pairs_collided);
    json_begin_array(json, "tier_bodies");
    for (int tier = 0; tier < PHYSD_TIER_COUNT; tier++) {
        json_uint(json, NULL, cost->tier_bodies[tier]);
    }
    json_end_array(json);
    json_end_object(json);
}

void step_cost_write(JsonWriter *json, const World *world) {
    PhysdStepCost last =
        world->cost_count ? world->costs[(world->cost_count - 1) % WORLD_RECENT_STEPS] : (PhysdStepCost){0};
    json_double(json, "step_ms", milliseconds(last.nanoseconds));
    json_begin_object(json, "stages");
    for (PhysdStage stage = 0; stage < PHYSD_STAGE_COUNT; stage++) {
        json_double(json, physd_stage_name(stage), milliseconds(last.stage_nanoseconds[stage]));
    }
    json_end_object(json);
    soft_cost_write(json, world->physics, &last);
    write_diagnostics(json, &last);
}

static void write_recent_soft(JsonWriter *json, const World *world) {
    json_begin_array(json, "recent_soft_body_ms");
    for (uint64_t i = world_oldest_cost(world); i < world->cost_count; i++) {
        const PhysdStepCost *cost = &world->costs[i % WORLD_RECENT_STEPS];
        json_double(json, NULL, milliseconds(cost->nanoseconds) * soft_cost_share(world->physics, cost));
    }
    json_end_array(json);
    json_begin_array(json, "recent_soft_bodies_awake");
    for (uint64_t i = world_oldest_cost(world); i < world->cost_count; i++) {
        json_uint(json, NULL, world->costs[i % WORLD_RECENT_STEPS].soft_bodies);
    }
    json_end_array(json);
}

static bool read_step_cost(Job *job) {
    const World *world = job->world;
    step_cost_write(job->json, world);
    json_string(job->json, "isa", physd_isa_name(job->host->config.isa));
    json_begin_array(job->json, "recent");
    for (uint64_t i = world_oldest_cost(world); i < world->cost_count; i++) {
        json_double(job->json, NULL, milliseconds(world->costs[i % WORLD_RECENT_STEPS].nanoseconds));
    }
    json_end_array(job->json);
    if (physd_world_soft_count(world->physics) > 0) {
        write_recent_soft(job->json, world);
    }
    return true;
}

const Tool step_cost_tool = {
    .name = "step_cost",
    .about = "How long the last tick took, stage by stage, and the totals of the last 64.",
    .kind = TOOL_READ,
    .arguments = &target_type,
    .result =
        (const Field[]){
            {"step_ms", &type_double, "Of the last tick; 0 if none has run in this epoch", .unit = "ms"},
            {"stages", &type_object, "By stage", .unit = "ms"},
            {"soft", &soft_cost_type, .flags = FIELD_INLINE},
            {"diagnostics", &type_object, .about = "What the solver worked on; may change between releases"},
            {"isa", &type_string,
             .about = "The instruction set of the hot loops, which never changes a result"},
            {"recent", LIST_OF(&type_double), "Up to 64 ticks, oldest first", .unit = "ms"},
            {"recent_soft_body_ms", LIST_OF(&type_double), "Of the same ticks", "ms",
             .flags = FIELD_OPTIONAL},
            {"recent_soft_bodies_awake", LIST_OF(&type_u32), "Likewise", .flags = FIELD_OPTIONAL},
            {0},
        },
    .setup = "[{\"tool\":\"sim_step\"}]",
    .example = "{}",
    .handle = read_step_cost,
};
