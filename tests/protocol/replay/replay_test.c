// Recordings of a live world, and what their replays report.
#include "protocol/replay/recording.h"
#include "tests/protocol/fixture.h"

#include <math.h>
#include <stdio.h>

HOST_SUITE(replay);

#define STEP(height) "{'name':'step','type':'static'," CUBE ",'position':[20," #height ",0]}"
#define MARBLE "{'name':'marble'," BALL ",'position':[20,7.5,0]}"
#define KICK "{'at':10,'tool':'body_push','arguments':{'body':'marble','impulse':[0.01,0,0]}}"

static const Files *root(void) {
    static Files files;
    files = (Files){.root = fixture_root(), .max_bytes = SIZE_MAX};
    return &files;
}

static void record(const char *bodies, const char *actions) {
    load("%s", bodies);
    call("sim_step", "{'ticks':100,'actions':[%s]}", actions);
    call("sim_record", "{'path':'run.rec'}");
}

static const cJSON *replay_with(const char *bodies, double tolerance) {
    load("%s", bodies);
    call("scene_save", "{'path':'new.json'}");
    return replay("run.rec", "new.json", tolerance);
}

// Writes run.rec as edited.rec with the first `old` replaced and, if asked, a checksum that fits.
static const cJSON *replay_edited(const char *old, const char *new, bool sealed) {
    Buffer text = {0}, edited = {0};
    Fault fault;
    cr_assert(files_read(root(), "run.rec", &text, &fault));
    const char *whole = buffer_text(&text), *place = strstr(whole, old);
    cr_assert_not_null(place, "%s", old);
    buffer_printf(&edited, "%.*s%s%s", (int)(place - whole), whole, new, place + strlen(old));
    if (sealed) {
        buffer_truncate(&edited, edited.size - strlen(strstr(whole, "{\"checksum\"")));
        recording_seal(&edited);
    }
    cr_assert(files_replace(root(), "edited.rec", edited.data, edited.size, &fault));
    buffer_free(&text);
    buffer_free(&edited);
    return replay("edited.rec", NULL, EXACTLY);
}

static void assert_error(const cJSON *report, const char *part) {
    cr_assert_str_eq(string(report, "status"), "error");
    cr_assert(strstr(string(report, "error"), part), "%s", string(report, "error"));
}

Test(replay, a_moved_step_is_found_at_the_tick_when_the_marble_meets_it) {
    record(GROUND "," STEP(0.5) "," MARBLE, "");
    cr_assert_str_eq(string(replay("run.rec", NULL, EXACTLY), "status"), "passed");
    const cJSON *report = replay_with(GROUND "," STEP(1.5) "," MARBLE, EXACTLY);
    cr_assert_str_eq(string(report, "divergence.body"), "marble");
    cr_assert_str_eq(string(report, "divergence.field"), "position");
    double tick = number(report, "divergence.tick");
    cr_assert_eq(tick, ceil(60 * sqrt(2 * 5 / 9.81)));
    cr_assert_float_eq(number(report, "divergence.expected.1"), 7.5 - 4.905 * pow(tick / 60, 2), 1e-4);
    cr_assert_float_eq(number(report, "divergence.actual.1"), 2.5, 0.02);
    cr_assert_eq(number(report, "scene_difference_count"), 1);
    cr_assert_str_eq(shown(report, "scene_differences.0.given"), "[20,1.5,0]");
}

Test(replay, a_change_that_no_motion_shows_passes_and_is_still_listed) {
    record(GROUND "," MARBLE "," STEP(-9), "");
    const cJSON *report = replay_with(MARBLE "," GROUND ",{'name':'far','type':'static'," CUBE "}", EXACTLY);
    cr_assert_str_eq(string(report, "status"), "passed");
    cr_assert_str_eq(string(report, "scene_differences.0.given"), "marble comes before ground");
    cr_assert(!find(report, "scene_differences.1.given") && !find(report, "scene_differences.2.recorded"));
}

Test(replay, a_missing_body_or_a_refused_edit_is_a_divergence) {
    record(STEP(0.5) "," MARBLE, "{'at':7,'tool':'body_remove','arguments':{'body':'step'}}");
    cr_assert_str_eq(
        shown(replay_with(STEP(0.5), 100), "divergence"),
        "{'tick':0,'body':'marble','field':'present','expected':true,'actual':false,'bodies':1}");
    const cJSON *report = replay_with(MARBLE, EXACTLY);
    cr_assert_eq(number(report, "divergence.tick"), 7);
    cr_assert_str_eq(string(report, "divergence.tool"), "body_remove");
}

Test(replay, a_tolerance_is_in_metres_for_positions_and_rotations) {
    record("{'name':'bar','shape':'box','size':[20,0.01,0.01]}", "");
    const char *drifting = "{'name':'bar','shape':'box','size':[20,0.01,0.01],'velocity':[0.06,0,0]}";
    cr_assert_str_eq(string(replay_with(drifting, EXACTLY), "divergence.field"), "velocity");
    cr_assert_eq(number(replay_with(drifting, 0.0505), "divergence.tick"), 51);
    const cJSON *report = replay_with(drifting, 0.11);
    cr_assert_str_eq(string(report, "status"), "passed");
    cr_assert_float_eq(number(report, "deviation"), 0.1, 1e-6);

    // Its tips, 10 m out, move at 0.06 m/s.
    report = replay_with("{'name':'bar','shape':'box','size':[20,0.01,0.01],'angular_velocity':[0,0.006,0]}",
                         0.0505);
    cr_assert_str_eq(string(report, "divergence.field"), "rotation");
    cr_assert_eq(number(report, "divergence.tick"), 51);
}

Test(replay, a_live_recording_covers_the_ticks_asked_for_and_the_edits_after_them) {
    load(GROUND "," MARBLE);
    refuse("has not run", "sim_record", "{'path':'run.rec'}");
    call("sim_step", "{'ticks':150,'actions':[" KICK "]}");
    call("body_set", "{'body':'marble','mass':2}");
    const cJSON *all = call("sim_record", "{'path':'run.rec'}");
    cr_assert(number(all, "first_tick") == 0 && number(all, "edits") == 2);
    cr_assert_str_eq(string(all, "hash"), hash());
    const cJSON *part = call("sim_record", "{'path':'run.rec','first_tick':70,'last_tick':90}");
    cr_assert_eq(number(replay("run.rec", NULL, EXACTLY), "ticks"), 20);
    refuse("first_tick: must be a retained tick", "sim_record", "{'path':'run.rec','first_tick':151}");
    refuse("last_tick: must be from 9", "sim_record", "{'path':'run.rec','first_tick':9,'last_tick':8}");
    refuse("root folder", "sim_record", "{'path':'../run.rec'}");
    cr_assert_str_eq(string(call("sim_restore", "{'tick':90}"), "hash"), string(part, "hash"));
}

Test(replay, damage_is_told_from_a_later_format_and_from_harmless_resaving) {
    record(MARBLE, KICK);
    assert_error(replay_edited("7.5", "7.6", false), "checksum does not match");
    assert_error(replay_edited("{\"checksum\"", "", false), "cut short");
    assert_error(replay_edited("recording\":1", "recording\":2,\"new\":0", false), "this is of 2");
    assert_error(replay_edited("\"tick\":50", "\"tick\":52", true), "out of turn");
    assert_error(replay_edited("\"last_tick\":100", "\"last_tick\":101", true), "does not end");
    assert_error(replay_edited("\"tool\":\"body_push\"", "\"tool\":\"body_shove\"", true), "line 14");
    cr_assert_str_eq(string(replay_edited("\n", "\r\n\r\n", false), "status"), "passed");
    cr_assert_str_eq(string(replay_edited("{", "\xEF\xBB\xBF{", false), "status"), "passed");
}

Test(replay, a_state_that_differs_beneath_the_motion_shows_in_the_hash) {
    record(MARBLE, "{'at':40,'tool':'body_set','arguments':{'body':'marble','friction':0.25}}");
    const cJSON *report = replay_edited("\"friction\":0.25", "\"friction\":0.5", true);
    cr_assert_str_eq(string(report, "divergence.field"), "hash");
    cr_assert_eq(number(report, "divergence.tick"), 41);
}

static void write_test(const char *scene) {
    char *text = cJSON_PrintUnformatted(parse("%s", scene));
    write_file("test.json", text);
    cJSON_free(text);
}

Test(replay, each_expectation_gets_its_own_verdict) {
    write_test("{'bodies':[" MARBLE
               "],'expect':[{'by_tick':90,'body':'marble','field':'position.y','below':7},"
               "{'name':'it floats','through_tick':90,'body':'marble','field':'position.y','above':0}]}");
    const cJSON *report = replay("test.json", NULL, EXACTLY);
    cr_assert_str_eq(string(report, "status"), "failed");
    cr_assert_str_eq(shown(report, "expectations.0"), "{'name':'expect[0]','status':'passed','tick':20}");
    cr_assert_eq(number(report, "expectations.1.tick"), 75);
    assert_error(replay("test.json", "demo", EXACTLY), "--scene is for recordings");
    write_test("{'bodies':[" MARBLE "]}");
    assert_error(replay("test.json", NULL, EXACTLY), "nothing to check");
    write_test("{'bodies':[" MARBLE "],'expect':[{'by_tick':9,'none':[{'asleep':'marbel'}]}]}");
    assert_error(replay("test.json", NULL, EXACTLY), "marbel");
}

Test(replay, files_of_format_1_from_an_earlier_revision_open_whole) {
    static const char *const names[] = {"scene.json", "exact.json", "run.rec"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        Buffer text = {0};
        Fault fault;
        char path[64];
        snprintf(path, sizeof path, "tests/fixtures/format1/%s", names[i]);
        cr_assert(files_read(&(Files){.max_bytes = SIZE_MAX}, path, &text, &fault) &&
                      files_replace(root(), names[i], text.data, text.size, &fault),
                  "%s", fault.reason);
        buffer_free(&text);
    }
    cr_assert_str_eq(string(replay("scene.json", NULL, EXACTLY), "status"), "passed");

    const cJSON *loaded = call("scene_load", "{'path':'exact.json'}");
    cr_assert(number(loaded, "bodies") == 8 && number(loaded, "tick") == 20);
    cr_assert(strstr(string(loaded, "warnings.0"), "not bit-exact"));
    step(40);
    cr_assert_float_eq(number(body("meteor"), "position.1"), 100 - 4.905, 1e-3);
    cr_assert_float_eq(number(body("crate"), "position.1"), 1.5, 0.02);

    const cJSON *report = replay("run.rec", "scene.json", 0.02);
    cr_assert_str_eq(string(report, "status"), "passed", "%s", shown(report, ""));
    cr_assert(number(report, "ticks") == 30 && number(report, "scene_difference_count") == 0);
    cr_assert(strstr(string(replay("run.rec", NULL, EXACTLY), "notes.0"), "solver revision 0"));
}
