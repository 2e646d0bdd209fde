// Running ticks to a plan.
#include "protocol/world/run.h"

#include "protocol/host/host_state.h"
#include "protocol/observe/body_view.h"

#include <stdlib.h>
#include <string.h>

#define MCP_MAX_SECONDS 45.0 // hosts commonly give up on a call after 60
enum { MAX_WATCHED = 1000, MAX_FIELDS = 64 };

static const Field action_fields[] = {
    {"at", &type_u32, "Ticks of this call that run before it: 0 precedes the first", AT(Action, at),
     .max = RUN_MAX_TICKS - 1},
    {"call", &subcall_type, AT(Action, call), .flags = FIELD_INLINE | FIELD_REQUIRED},
    {0},
};

static bool finish_action(Reader *reader, void *record) {
    const Tool *tool = ((const Action *)record)->call.command.tool;
    if (tool->kind == TOOL_EDIT) {
        return true;
    }
    fault_set(reader->fault, FAULT_INVALID, "tool", "%s cannot be an action; these can:", tool->name);
    for (const Tool *const *edit = tool_table; *edit; edit++) {
        if ((*edit)->kind == TOOL_EDIT) {
            fault_append(reader->fault, " %s", (*edit)->name);
        }
    }
    return false;
}

const Type action_type = {
    RECORD(Action, action_fields),
    .finish = finish_action,
    .topic = "action",
    .about =
        "An edit that sim_step or sim_try makes between two ticks, such as body_push, body_set or body_add. "
        "Actions with the same `at` run in the order given.",
    .example =
        "{\"tool\":\"sim_step\",\"arguments\":{\"ticks\":120,\"actions\":[{\"at\":30,\"tool\":\"body_push\","
        "\"arguments\":{\"body\":\"crate\",\"impulse\":[2000,0,0]}}]}}",
};

static const Field plan_fields[] = {
    {"ticks", &type_u32, "How many to run; with `until`, the most", AT(RunPlan, ticks), .initial = 1,
     .min = 1, .max = RUN_MAX_TICKS},
    {"until", &condition_type,
     "Stops once this holds, as {touch:[a,b]}, {asleep:glob} or {body,field:\"position.y\",below}",
     AT(RunPlan, until)},
    {"watch", &type_names, "Bodies to trace", AT(RunPlan, watch), .max = MAX_WATCHED},
    {"every", &type_u32, "Ticks between samples of the trace", AT(RunPlan, every), .flags = FIELD_OPTIONAL,
     .min = 1, .max = RUN_MAX_TICKS},
    {"fields", LIST_OF(&body_field_type), "Fields of bodyState to trace; default position and velocity",
     AT(RunPlan, fields), .max = MAX_FIELDS},
    {"max_seconds", &type_double, "Of wall-clock time; default 45 under MCP", AT(RunPlan, max_seconds),
     .flags = FIELD_OPTIONAL | FIELD_ABOVE_MIN, .max = 86400},
    {0},
};

static bool finish_plan(Reader *reader, void *record) {
    RunPlan *plan = record;
    const char **names = plan->watch.items;
    for (uint32_t i = 0; i < plan->watch.count; i++) {
        for (uint32_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(names[earlier], names[i]) == 0) {
                return fault_set(reader->fault, FAULT_INVALID, "watch", "names \"%s\" twice", names[i]);
            }
        }
    }
    bool every = is_given(plan, &plan->every);
    return is_given(plan, &plan->watch) || !(every || is_given(plan, &plan->fields)) ||
           fault_set(reader->fault, FAULT_INVALID, every ? "every" : "fields",
                     "shapes the trace, so it needs `watch`");
}

const Type run_plan_type = {RECORD(RunPlan, plan_fields), .finish = finish_plan};

bool actions_may_name_bodies(List actions) {
    for (uint32_t i = 0; i < actions.count; i++) {
        const Command *command = &((const Action *)actions.items)[i].call.command;
        if (strcmp(command->tool->name, "body_add") == 0 || cJSON_GetObjectItem(command->tree, "name")) {
            return true;
        }
    }
    return false;
}

bool run_plan_check_actions(const RunPlan *plan, List actions, const char *world, Fault *fault) {
    for (uint32_t i = 0; i < actions.count; i++) {
        const Action *action = (const Action *)actions.items + i;
        bool sound = action->at < plan->ticks
                         ? command_check_world(&action->call.command, world, fault)
                         : fault_set(fault, FAULT_INVALID, "at", "must be below ticks (%u), got %u",
                                     plan->ticks, action->at);
        if (!sound) {
            return fault_in_item(fault, "actions", i);
        }
    }
    return true;
}

bool run_plan_check_names(const RunPlan *plan, const World *world, Fault *fault) {
    return bodies_need(world->physics, plan->watch, "watch", NULL, fault) &&
           (condition_check_names(&plan->until, world->physics, fault) || fault_in_key(fault, "until"));
}

bool run_plan_check_trace(const RunPlan *plan, uint32_t every, uint32_t runs, Fault *fault) {
    uint32_t samples = (plan->ticks + every - 1) / every;
    double entries = (double)samples * plan->watch.count * runs;
    return entries <= RUN_MAX_TRACED ||
           fault_set(
               fault, FAULT_LIMIT, "every",
               "the trace would hold %.0f readings, and the limit is %d; raise it or watch fewer bodies",
               entries, RUN_MAX_TRACED);
}

uint64_t run_plan_deadline(const RunPlan *plan, const Job *job) {
    double seconds = plan->max_seconds == 0 && job->caller->mcp ? MCP_MAX_SECONDS : plan->max_seconds;
    return seconds == 0 ? HOST_NO_DEADLINE : host_now(job->host) + 1 + (uint64_t)(seconds * 1e9);
}

// They lie in one array, so their addresses are the order in which they were given.
static int compare_actions(const void *a, const void *b) {
    const Action *left = *(const Action *const *)a;
    const Action *right = *(const Action *const *)b;
    return left->at != right->at ? (left->at > right->at) - (left->at < right->at)
                                 : (left > right) - (left < right);
}

bool run_begin(Run *run, List actions, Fault *fault) {
    if (actions.count > 0) {
        run->schedule = (const Action **)calloc(actions.count, sizeof *run->schedule);
        if (!run->schedule) {
            return fault_no_memory(fault);
        }
        for (uint32_t i = 0; i < actions.count; i++) {
            run->schedule[i] = (const Action *)actions.items + i;
        }
        qsort((void *)run->schedule, actions.count, sizeof *run->schedule, compare_actions);
    }
    run->actions = actions;
    run->end = RUN_GOING;
    run->began = run->world->events.end;
    run->tick_rate = physd_world_settings(run->world->physics).tick_rate;
    return world_set_mode(run->world, WORLD_PAUSE, run->world->time_scale, fault);
}

void run_free(Run *run) {
    free((void *)run->schedule);
    run->schedule = NULL;
    buffer_free(&run->trace);
    buffer_free(&run->events);
}

static bool apply_due_actions(Run *run) {
    for (; run->next_action < run->actions.count && run->schedule[run->next_action]->at == run->stepped;
         run->next_action++) {
        const Action *action = run->schedule[run->next_action];
        if (!world_edit(run->world, &action->call.command, run->caller, NULL, &run->error)) {
            fault_in_key(&run->error, "arguments");
            return fault_in_item(&run->error, "actions",
                                 (size_t)(action - (const Action *)run->actions.items));
        }
        double tick_rate = physd_world_settings(run->world->physics).tick_rate;
        if (tick_rate != run->tick_rate) {
            run->seconds_before += run->ticks_at_rate / run->tick_rate;
            run->ticks_at_rate = 0;
            run->tick_rate = tick_rate;
        }
    }
    return true;
}

static void sample_body(JsonWriter *json, const Run *run, const char *name) {
    PhysdBodyId id = physd_body_find(run->world->physics, name);
    if (id.generation == 0) {
        json_null(json, name);
        return;
    }
    BodyView view = body_view(run->world->physics, id);
    json_begin_object(json, name);
    if (run->plan->fields.count > 0) {
        body_view_write(json, &view, run->plan->fields);
    } else {
        json_point(json, "position", view.def.position);
        json_vec3(json, "velocity", view.def.velocity);
    }
    json_end_object(json);
}

static void sample(Run *run) {
    const char *const *names = run->plan->watch.items;
    JsonWriter json = {&run->trace, run->trace.size > 0};
    json_begin_object(&json, NULL);
    json_uint(&json, "tick", physd_world_tick(run->world->physics));
    json_begin_object(&json, "bodies");
    for (uint32_t i = 0; i < run->plan->watch.count; i++) {
        sample_body(&json, run, names[i]);
    }
    json_end_object(&json);
    json_end_object(&json);
    run->sampled_at = run->stepped;
}

// As they come, since a long run can push its first events out of the log.
static void keep_first_events(Run *run, const EventMark *since) {
    const EventLog *log = &run->world->events;
    for (uint64_t serial = event_log_from(log, since->serial);
         run->event_limit > 0 && serial < log->end.serial; serial++) {
        PhysdEvent event = event_log_get(log, serial);
        event_write(&(JsonWriter){&run->events, run->events.size > 0}, &event);
        run->event_limit--;
    }
}

static RunEnd act_and_tick(Run *run, const EventMark *since) {
    if (!apply_due_actions(run)) {
        return RUN_ACTION_FAILED;
    }
    if (run->stepped + 1 == run->plan->ticks || run->plan->until.kind != CONDITION_NONE) {
        drawn_keep(run->world); // this tick may be the last
    }
    if (!world_tick(run->world, &run->error)) {
        return RUN_MEMORY;
    }
    run->stepped++;
    run->ticks_at_rate++;
    if (condition_holds(&run->plan->until, run->world, since)) {
        return RUN_UNTIL;
    }
    if (run->stepped == run->plan->ticks) {
        return RUN_TICKS;
    }
    return run->deadline != HOST_NO_DEADLINE && host_now(run->world->host) >= run->deadline ? RUN_TIME
                                                                                            : RUN_GOING;
}

void run_advance(Run *run) {
    EventMark since = run->world->events.end;
    run->end = act_and_tick(run, &since);
    keep_first_events(run, &since);
    bool due = run->end != RUN_GOING || run->stepped % run->every == 0;
    if (due && run->plan->watch.count > 0 && run->stepped > run->sampled_at &&
        !physd_world_is_broken(run->world->physics)) {
        sample(run);
    }
}

static const char *const end_names[] = {"ticks", "until", "time", "action_failed", "memory", NULL};
static const Type end_type = {CHOICE(end_names)};

static const Field error_fields[] = {
    {"kind", &type_string, .about = "As in a failed call"},
    {"path", &type_string, .about = "Of the value at fault"},
    {"message", &type_string, .about = "What was wrong"},
    {0},
};

static const Field sample_fields[] = {
    {"tick", &type_u64, .about = "Of the world"},
    {"bodies", &type_object, .about = "The traced fields by body name; null for one that does not exist"},
    {0},
};

static const Field result_fields[] = {
    {"stepped", &type_u32, .about = "Ticks that ran"},
    {"sim_seconds", &type_double, "Simulated by them", .unit = "s"},
    HASH_RESULT,
    {"stopped_by", &end_type, .about = "What ended the run"},
    {"error", OBJECT_OF(error_fields), "For action_failed and memory; the ticks done are kept",
     .flags = FIELD_OPTIONAL},
    {"event_counts", &type_object, .about = "How many events of each type were raised"},
    {"trace", LIST_OF(OBJECT_OF(sample_fields)), "With `watch`; the last tick is always sampled",
     .flags = FIELD_OPTIONAL},
    {0},
};
const Type run_result_type = {.fields = result_fields};

void run_write(Run *run, JsonWriter *json) {
    const World *world = run->world;
    json_uint(json, "stepped", run->stepped);
    json_double(json, "sim_seconds", run->seconds_before + run->ticks_at_rate / run->tick_rate);
    json_hash(json, "hash", physd_world_is_broken(world->physics) ? 0 : physd_world_hash(world->physics));
    json_string(json, "stopped_by", end_names[run->end]);
    if (run->end == RUN_ACTION_FAILED || run->end == RUN_MEMORY) {
        json_begin_object(json, "error");
        json_string(json, "kind", fault_kind_name(run->error.kind));
        json_string(json, "path", run->error.path);
        json_string(json, "message", fault_message(&run->error).text);
        json_end_object(json);
    }
    json_begin_object(json, "event_counts");
    for (PhysdEventType type = 0; type < PHYSD_EVENT_TYPE_COUNT; type++) {
        if (world->events.end.counts[type] > run->began.counts[type]) {
            json_uint(json, physd_event_name(type), world->events.end.counts[type] - run->began.counts[type]);
        }
    }
    json_end_object(json);
    if (is_given(run->plan, &run->plan->watch)) {
        json_array_of(json, "trace", &run->trace);
    }
}
