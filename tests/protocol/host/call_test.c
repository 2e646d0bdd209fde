// Calls as a server drives them: slices, turns, cancellation, work, and play mode.
#include "tests/protocol/fixture.h"

#define MILLISECOND 1000000U

HOST_SUITE(calls);

static void note_progress(void *context, uint64_t done, uint64_t total) {
    cr_assert(done > *(uint64_t *)context && done < total);
    *(uint64_t *)context = done;
}

static Call *start(const char *tool, const char *arguments, Caller caller, Buffer *result) {
    return call_create(fixture_host(), tool_find(tool, NULL), parse("%s", arguments), &caller, result);
}

Test(calls, reads_are_served_and_changes_wait_during_a_long_step) {
    load("{'name':'ball'," BALL "}");
    fixture_clock(0, MILLISECOND / 100);
    Buffer results[2] = {0};
    uint64_t done = 0;
    Call *stepping = start("sim_step", "{'ticks':10000}",
                           (Caller){.context = &done, .progress = note_progress}, &results[0]);
    Call *removing = start("body_remove", "{'body':'ball'}", (Caller){0}, &results[1]);
    for (int slice = 0; slice < 3; slice++) {
        cr_assert_eq(call_run(stepping), CALL_RUNNING);
        cr_assert_eq(call_run(removing), CALL_WAITING);
        cr_assert_eq(number(body("ball"), "tick"), (double)done);
    }
    call_destroy(stepping);
    const char *cancelled = hash();
    cr_assert_eq(call_run(removing), CALL_DONE);
    call_destroy(removing);

    load("{'name':'ball'," BALL "}");
    cr_assert_str_eq(step((int)done), cancelled, "a cancelled step leaves whole ticks");
    buffer_free(&results[0]);
    buffer_free(&results[1]);
}

Test(calls, a_trial_outlives_its_world) {
    call("world_create", "{'world':'brief'}");
    fixture_clock(0, MILLISECOND / 10);
    Buffer result = {0};
    Call *trial = start("sim_try", "{'world':'brief','ticks':100,'variants':[{}]}", (Caller){0}, &result);
    cr_assert_eq(call_run(trial), CALL_RUNNING);
    call("world_drop", "{'world':'brief'}");
    CallStatus status;
    while ((status = call_run(trial)) == CALL_RUNNING) {
    }
    cr_assert(status == CALL_DONE && strstr(buffer_text(&result), "\"stepped\":100"));
    call_destroy(trial);
    buffer_free(&result);
}

Test(calls, a_step_under_mcp_stops_at_45_seconds) {
    fixture_clock(0, 10 * MILLISECOND);
    Buffer result = {0};
    Call *stepping = start("sim_step", "{'ticks':10000}", (Caller){.mcp = true}, &result);
    while (call_run(stepping) == CALL_RUNNING) {
    }
    cr_assert(strstr(buffer_text(&result), "\"stopped_by\":\"time\""), "%s", buffer_text(&result));
    call_destroy(stepping);
    buffer_free(&result);
    cr_assert_str_eq(string(call("sim_step", "{'ticks':10000}"), "stopped_by"), "ticks");
    cr_assert_str_eq(string(call("sim_step", "{'ticks':10000,'max_seconds':1}"), "stopped_by"), "time");
}

Test(calls, a_read_only_client_cannot_change_or_write) {
    static const char *const tools[] = {"sim_step", "scene_save", "world_set", "world_state"};
    for (int i = 0; i < 4; i++) {
        Buffer result = {0};
        Call *attempt = start(tools[i], "{}", (Caller){.read_only = true}, &result);
        cr_assert_eq(call_run(attempt), i < 3 ? CALL_FAILED : CALL_DONE);
        cr_assert(i == 3 || call_fault(attempt)->kind == FAULT_FORBIDDEN);
        call_destroy(attempt);
        buffer_free(&result);
    }
}

Test(calls, large_arguments_are_read_as_work) {
    Buffer text = {0};
    Buffer result = {0};
    for (int i = 0; i < 3000; i++) {
        buffer_printf(&text, "%s{" BALL ",'position':[%d,0,0]}", i ? "," : "{'bodies':[", 2 * i);
    }
    buffer_append_text(&text, "]}");
    Call *adding = start("body_add", buffer_text(&text), (Caller){0}, &result);
    cr_assert_eq(call_run(adding), CALL_WORK);
    call_work(adding);
    cr_assert_eq(number(call("world_state", "{}"), "bodies.total"), 0);
    cr_assert_eq(call_run(adding), CALL_DONE);
    cr_assert_eq(number(call("world_state", "{}"), "bodies.total"), 3000);
    call_destroy(adding);
    buffer_free(&text);
    buffer_free(&result);
}

static double tick_after(int milliseconds, int pauses) {
    for (int i = 0; i < pauses; i++) {
        fixture_clock((uint64_t)milliseconds * MILLISECOND, 0);
        host_advance(fixture_host());
    }
    return number(call("world_state", "{}"), "tick");
}

Test(calls, play_follows_the_clock_and_caps_its_catching_up) {
    call("world_set", "{'tick_rate':100}");
    cr_assert_str_eq(string(call("sim_control", "{'mode':'pause'}"), "mode"), "edit");
    cr_assert_eq(host_next_deadline(fixture_host()), HOST_NO_DEADLINE);
    call("sim_control", "{'mode':'play'}");
    cr_assert_eq(host_next_deadline(fixture_host()), 10 * MILLISECOND);
    cr_assert_eq(tick_after(4, 250), 100);
    cr_assert_eq(tick_after(5000, 1), 104);
    call("sim_control", "{'time_scale':0.5}");
    cr_assert_eq(tick_after(4, 250), 154);
    step(1);
    cr_assert_str_eq(string(call("world_state", "{}"), "mode"), "pause");
    cr_assert_eq(tick_after(4, 250), 155);
}

Test(calls, step_cost_keeps_the_recent_ticks) {
    cr_assert_eq(length(call("step_cost", "{}"), "recent"), 0);
    call("scene_load", "{'name':'cubes'}");
    fixture_clock(0, 1000);
    step(70);
    const cJSON *cost = call("step_cost", "{}");
    cr_assert_eq(length(cost, "recent"), 64);
    cr_assert(number(cost, "step_ms") > number(cost, "stages.solver") && number(cost, "stages.solver") > 0);
    cr_assert_eq(number(cost, "recent.63"), number(cost, "step_ms"));
}
