// sim_step's actions, conditions and trace; sim_try; batch.
#include "tests/protocol/fixture.h"

#include <math.h>

HOST_SUITE(runs);

#define FALLING_BALL GROUND ",{'name':'ball'," BALL ",'mass':1,'position':[0,5.5,0]}"
#define KICK "'tool':'body_push','arguments':{'body':'ball','impulse':[1,0,0]}"

Test(runs, actions_equal_calls_made_between_steps) {
    load(FALLING_BALL);
    step(10);
    call("body_set", "{'body':'ball','velocity':[0,0,1]}");
    call_as_given(parse("{" KICK "}"));
    step(20);
    call("world_set", "{'tick_rate':30}");
    const char *by_hand = step(30);

    load(FALLING_BALL);
    const cJSON *result = call(
        "sim_step",
        "{'ticks':60,'actions':[{'at':30,'tool':'world_set','arguments':{'tick_rate':30}},"
        "{'at':10,'tool':'body_set','arguments':{'body':'ball','velocity':[0,0,1]}},{'at':10," KICK "}]}");
    cr_expect_str_eq(string(result, "hash"), by_hand);
    cr_expect_eq(number(result, "sim_seconds"), 1.5);
}

Test(runs, actions_are_checked_first_and_a_late_failure_keeps_the_ticks) {
    load(FALLING_BALL);
    refuse("actions[1].arguments.impulse: must be [x,y,z]", "sim_step",
           "{'ticks':9,'actions':[{" KICK "},{'at':5,'tool':'body_push','arguments':{'impulse':1}}]}");
    refuse("actions[0].at: must be below ticks", "sim_step", "{'ticks':9,'actions':[{'at':9," KICK "}]}");
    refuse("actions[0].tool: sim_step cannot be an action", "sim_step", "{'actions':[{'tool':'sim_step'}]}");
    refuse("actions[0].arguments.world", "sim_step",
           "{'actions':[{'tool':'world_set','arguments':{'world':'other'}}]}");
    refuse("until.any[0].touch[1]: no body is named 'grond'", "sim_step",
           "{'until':{'any':[{'touch':['ball','grond']}]}}");
    refuse("watch[0]: no body", "sim_step", "{'watch':['bal']}");
    cr_expect_str_eq(string(call("world_state", "{}"), "mode"), "edit");

    const cJSON *result =
        call("sim_step",
             "{'ticks':9,'actions':[{'at':2,'tool':'body_remove','arguments':{'body':'ball'}},{'at':5," KICK
             "}]}");
    cr_expect(strcmp(string(result, "stopped_by"), "action_failed") == 0 && number(result, "tick") == 5);
    cr_expect_str_eq(string(result, "error.path"), "actions[1].arguments.body");
}

static double ticks_until(const char *condition) {
    load(FALLING_BALL);
    const cJSON *result = call("sim_step", "{'ticks':300,'until':%s}", condition);
    return strcmp(string(result, "stopped_by"), "until") == 0 ? number(result, "stepped") : INFINITY;
}

Test(runs, until_takes_every_form_of_condition) {
    double landing = ticks_until("{'touch':['ground','ball']}");
    cr_expect_float_eq(landing, 60 * sqrt(2 * 5 / 9.81), 1.01);
    cr_expect_eq(ticks_until("{'event':'touch_begin','body':'ball'}"), landing);
    cr_expect_eq(ticks_until("{'body':'ball','field':'position.y','below':3.5}"),
                 ceil(60 * sqrt(2 * 2 / 9.81)));
    cr_expect_eq(ticks_until("{'body':'ball','field':'bounds.min.y','below':3}"),
                 ceil(60 * sqrt(2 * 2 / 9.81)));
    cr_expect_eq(ticks_until("{'distance':['ball',[0,5.5,0]],'above':2}"), ceil(60 * sqrt(2 * 2 / 9.81)));
    cr_expect_eq(ticks_until("{'body':'ball','field':'speed','above':4.9,'below':5}"), 30);
    double asleep = ticks_until("{'asleep':'*'}");
    cr_expect(asleep >= landing + 29 && asleep < 300 && asleep == ticks_until("{'asleep':'ball'}"));
    cr_expect_eq(ticks_until("{'any':[{'asleep':'ball'},{'touch':['ball','ground']}]}"), landing);
    cr_expect_eq(ticks_until("{'all':[{'asleep':'ball'},{'touch':['ball','ground']}]}"), asleep);
    cr_expect_eq(ticks_until("{'none':[{'body':'ball','field':'touching','below':1}]}"), landing);
    cr_expect(isinf(ticks_until("{'event':'sleep','body':'ground'}")));
    refuse("until: must have exactly one", "sim_step", "{'until':{'asleep':'ball','event':'wake'}}");
    refuse("until: needs `below` or `above`", "sim_step", "{'until':{'body':'ball','field':'speed'}}");
    refuse("until.field: must be one number", "sim_step",
           "{'until':{'body':'ball','field':'position','below':1}}");
    refuse("until.asleep: no dynamic body matches", "sim_step", "{'until':{'asleep':'x*'}}");
}

Test(runs, the_trace_samples_every_so_often_and_the_end) {
    load(FALLING_BALL);
    const cJSON *result =
        call("sim_step", "{'ticks':25,'every':10,'watch':['ball','late'],'fields':['speed'],"
                         "'actions':[{'at':15,'tool':'body_add','arguments':{'bodies':[{'name':'late'}]}}]}");
    cr_expect(length(result, "trace") == 3 && number(result, "trace.2.tick") == 25);
    cr_expect_float_eq(number(result, "trace.1.bodies.ball.speed"), 9.81 / 3, 1e-4);
    cr_expect_str_eq(shown(result, "trace.0.bodies.late"), "null");
    cr_expect_eq(length(call("sim_step", "{'ticks':1000,'watch':'ball'}"), "trace"), 20);
    refuse("every: shapes the trace", "sim_step", "{'every':2}");
}

Test(runs, a_grid_is_ranked_and_its_best_can_be_done) {
    load(FALLING_BALL);
    const char *before = hash();
    const cJSON *trial = call(
        "sim_try",
        "{'ticks':30,'actions':[{" KICK "}],'limit':3,'watch':['ball'],"
        "'vary':[{'field':'impulse.x','from':0,'to':8,'count':5},{'field':'impulse[2]','values':[-2,2]}],"
        "'rank_by':{'distance':['ball',[3,4.27,1]]}}");
    cr_expect(number(trial, "total") == 10 && length(trial, "results") == 3);
    cr_expect_str_eq(shown(trial, "results.0.values"), "[6,2]");
    cr_expect_lt(number(trial, "results.0.score"), 0.01);
    cr_expect_float_eq(number(trial, "results.0.trace.0.bodies.ball.position.0"), 3, 1e-4);
    cr_expect(strcmp(hash(), before) == 0 && strcmp(string(call("world_state", "{}"), "mode"), "edit") == 0);
    const cJSON *done = call("sim_step", "{'ticks':30,'actions':%s}", shown(trial, "best_actions"));
    cr_expect_str_eq(string(done, "hash"), string(trial, "results.0.hash"));
}

Test(runs, rankings_take_extremes_targets_and_times) {
    load(FALLING_BALL);
    const char *grid =
        "'ticks':200,'actions':[{'tool':'body_set','arguments':{'body':'ball','velocity':[0,0,0]}}],"
        "'vary':[{'field':'velocity.y','values':[2,-3,30,6]}]";
    const cJSON *highest = call(
        "sim_try", "{%s,'rank_by':{'body':'ball','field':'position.y','sample':'max','target':7}}", grid);
    cr_expect_float_eq(number(highest, "results.0.score"), 5.5 + 36 / (2 * 9.81), 1e-3);
    const cJSON *slowest =
        call("sim_try", "{%s,'until':{'touch':['ball','ground']},'rank_by':{'order':'descending'}}", grid);
    cr_expect(number(slowest, "results.0.variant") == 3 && number(slowest, "results.2.variant") == 1);
    cr_expect_str_eq(shown(slowest, "results.3.score"), "null");
}

Test(runs, a_trial_is_checked_and_capped) {
    load(FALLING_BALL);
    refuse("variants[1].actions[0].at", "sim_try", "{'variants':[{},{'actions':[{'at':4," KICK "}]}]}");
    refuse("vary[0].field: the action's arguments have no 'force.x'", "sim_try",
           "{'actions':[{" KICK "}],'vary':[{'field':'force.x','values':[1]}]}");
    const char *overlapping = "{'actions':[{" KICK "}],'vary':[{'field':'impulse.x','values':[1,2]},";
    refuse("vary[1].field: replaces what vary[0] sets", "sim_try", "%s{'field':'impulse[0]','values':[3]}]}",
           overlapping);
    refuse("vary[1].field: replaces what vary[0] sets", "sim_try",
           "%s{'field':'impulse','values':[[0,1,0]]}]}", overlapping);
    refuse("(in variant 1 of vary)", "sim_try",
           "{'actions':[{" KICK "}],'vary':[{'field':'impulse.x','values':[1,'two']}]}");
    refuse("limit of 1000000 ticks", "sim_try",
           "{'ticks':10000,'actions':[{" KICK
           "}],'vary':[{'field':'impulse.x','from':0,'to':1,'count':101}]}");
    refuse("rank_by.body: no body", "sim_try", "{'variants':[{}],'rank_by':{'body':'x','field':'speed'}}");
    fixture_clock(0, 1000000);
    const cJSON *late = call("sim_try", "{'ticks':1000,'variants':[{},{}],'max_seconds':0.1}");
    cr_expect(strcmp(string(late, "results.0.stopped_by"), "time") == 0 && number(late, "not_run") == 1);
}

Test(runs, a_batch_has_a_limit_on_its_ticks) {
    Buffer calls = {0};
    for (int i = 0; i < 100; i++) {
        buffer_append_text(&calls, "{'tool':'sim_step','arguments':{'ticks':10000}},");
    }
    refuse("limit of 1000000 ticks", "batch", "{'calls':[%s{'tool':'sim_step'}]}", buffer_text(&calls));
    buffer_free(&calls);
}

Test(runs, a_batch_is_all_or_nothing) {
    load(FALLING_BALL);
    const char *calls =
        "{" KICK
        "},{'tool':'sim_step','arguments':{'ticks':90}},{'tool':'bodyState','arguments':{'body':'ball'}}";
    refuse("calls[3].arguments.body: no body", "batch",
           "{'calls':[%s,{'tool':'body_remove','arguments':{'body':'x'}}]}", calls);
    refuse("calls[0].arguments.actions[0]", "batch",
           "{'calls':[{'tool':'sim_step','arguments':{'ticks':9,'actions':[{'at':5,'tool':'body_remove','"
           "arguments':{'body':'x'}}]}}]}");
    refuse("calls[0].tool: sim_control cannot be in a batch", "batch",
           "{'calls':[{'tool':'sim_control','arguments':{'mode':'stop'}}]}");
    cr_expect_str_eq(string(call("world_state", "{}"), "mode"), "edit");
    cr_expect_eq(length(call("events_read", "{}"), "events"), 0);

    const cJSON *result = call("batch", "{'calls':[%s]}", calls);
    cr_expect(number(result, "tick") == 90 && number(result, "results.0.tick") == 0);
    cr_expect_str_eq(shown(result, "results.2.position"), shown(body("ball"), "position"));
    cr_expect_str_eq(shown(call("events_read", "{}"), "events"), shown(result, "results.1.events"));
    call("sim_control", "{'mode':'stop'}");
    cr_expect_str_eq(step(90), string(result, "hash"), "the kick was made in edit mode, so stop keeps it");
}
