// What frames hold, and when they come.
#include "tests/protocol/fixture.h"

#include <stdlib.h>

HOST_SUITE(streams);

#define FALLING "{'name':'crate'," CUBE ",'position':[0,50,0]}"
#define RESTING "{'name':'rock'," CUBE ",'position':[5,0.5,0]}"

Test(streams, a_snapshot_is_whole_once_and_then_holds_what_changed) {
    load(GROUND "," FALLING "," RESTING);
    call("stream_open", "{'topics':['snapshot'],'every':20}");
    step(80);
    const cJSON *got = frames();
    cr_assert_eq(cJSON_GetArraySize(got), 4);
    cr_assert_str_eq(shown(got, "0.snapshot.full"), "true");
    cr_assert_eq(length(got, "0.snapshot.bodies"), 3);
    cr_assert_str_eq(shown(got, "1.snapshot.bodies.1.sleeping"), "true");
    cr_assert_str_eq(shown(got, "3.snapshot.full"), "false");
    cr_assert_eq(length(got, "3.snapshot.bodies"), 1);
    cr_assert_str_eq(shown(got, "3.snapshot.bodies.0.position"), shown(body("crate"), "position"));

    call("body_remove", "{'body':'rock'}");
    call("body_set", "{'body':'ground','name':'floor'}");
    step(20);
    cr_assert_str_eq(shown(frames(), "0.snapshot.removed"), "['rock','ground']");
}

Test(streams, a_drop_or_a_new_epoch_makes_it_whole_again_and_loses_no_event) {
    load(GROUND "," FALLING "," RESTING);
    call("stream_open", "{'topics':['snapshot','events']}");
    step(2);
    frames();
    fixture_fall_behind(true);
    step(50);
    fixture_fall_behind(false);
    step(2);
    const cJSON *got = frames();
    cr_assert_eq(number(got, "0.dropped"), 50);
    cr_assert_eq(length(got, "0.snapshot.bodies"), 3);
    cr_assert(strstr(shown(got, "0.events"), "'sleep'"));
    cr_assert(number(got, "1.dropped") == 0 && length(got, "1.events") == 0);

    call("sim_restore", "{'tick':40}");
    step(1);
    const cJSON *after = frames();
    cr_assert_eq(number(after, "0.epoch"), number(got, "0.epoch") + 1);
    cr_assert(number(after, "0.tick") == 41 && length(after, "0.snapshot.bodies") == 3);
}

static void apply_frames(cJSON *mirror) {
    const cJSON *frame, *item, *got = frames();
    cJSON_ArrayForEach (frame, got) {
        while (cJSON_IsTrue(find(frame, "snapshot.full")) && mirror->child) {
            cJSON_DeleteItemFromArray(mirror, 0);
        }
        cJSON_ArrayForEach (item, find(frame, "snapshot.removed")) {
            cJSON_DeleteItemFromObject(mirror, item->valuestring);
        }
        cJSON_ArrayForEach (item, find(frame, "snapshot.bodies")) {
            cJSON_DeleteItemFromObject(mirror, string(item, "name"));
            cJSON_AddItemToObject(mirror, string(item, "name"), cJSON_Duplicate(item, true));
        }
    }
}

Test(streams, a_client_that_applies_the_frames_holds_the_world) {
    call("scene_load", "{'name':'cubes'}");
    call("stream_open", "{'topics':['snapshot'],'every':5,'match':'cube*'}");
    cJSON *mirror = parse("{}");
    unsigned short seed[3] = {3, 1, 4};
    for (int turn = 0; turn < 150; turn++) {
        long choice = nrand48(seed) % 12;
        if (choice == 0) {
            call("body_remove", "{'match':'cube*x%ld'}", nrand48(seed) % 3);
        } else if (choice == 1) {
            call("body_add", "{'bodies':[{'name':'cube%dx%d'," BALL ",'position':[0,5,0]}]}", turn, turn % 3);
        } else if (choice == 2) {
            call("body_set", "{'body':'cube3','position':[%d,2,9],'sleeping':true}", turn % 7);
        } else if (choice == 3) {
            call("batch", "{'calls':[{'tool':'sim_step','arguments':{'ticks':5}}]}");
        }
        step(5 * (1 + (int)(nrand48(seed) % 4)));
        apply_frames(mirror);
        const cJSON *real,
            *bodies = find(call("body_list", "{'match':'cube*','fields':['position','rotation',"
                                             "'velocity','angular_velocity','sleeping']}"),
                           "bodies");
        cr_assert_eq(cJSON_GetArraySize(mirror), cJSON_GetArraySize(bodies));
        int wrong = 0;
        cJSON_ArrayForEach (real, bodies) {
            wrong += !cJSON_Compare(real, json_member(mirror, string(real, "name")), true);
        }
        cr_assert_eq(wrong, 0, "in turn %d", turn);
    }
}

Test(streams, trials_send_nothing_and_a_batch_sends_its_last_frame) {
    load(FALLING);
    call("stream_open", "{'topics':['step_cost']}");
    call("sim_try", "{'ticks':5,'variants':[{}]}");
    refuse("nobody", "batch",
           "{'calls':[{'tool':'sim_step'},{'tool':'bodyState','arguments':{'body':'nobody'}}]}");
    cr_assert_eq(cJSON_GetArraySize(frames()), 0);
    call("batch", "{'calls':[{'tool':'sim_step','arguments':{'ticks':4}}]}");
    const cJSON *got = frames();
    cr_assert(cJSON_GetArraySize(got) == 1 && number(got, "0.tick") == 4 && number(got, "0.dropped") == 3);
    refuse("cannot be in a batch", "batch",
           "{'calls':[{'tool':'stream_open','arguments':{'topics':['events']}}]}");
}

Test(streams, a_scan_rides_on_its_body_and_says_when_that_has_gone) {
    load(GROUND "," FALLING);
    call("stream_open", "{'topics':['scan'],'every':30,'scan':{'body':'crate','rays':[[0,0,0,0,-1,0]]}}");
    step(30);
    const cJSON *got = frames();
    cr_assert_float_eq(number(got, "0.scan.distances.0"), number(body("crate"), "position.1"), 1e-5);
    call("body_remove", "{'body':'crate'}");
    step(30);
    cr_assert(strstr(string(frames(), "0.errors.0"), "scan.body"));
}

Test(streams, on_edit_shows_a_world_that_does_not_run) {
    load(RESTING);
    call("stream_open", "{'topics':['snapshot'],'on_edit':true}");
    call("body_set", "{'body':'rock','position':[1,2,3]}");
    load(FALLING);
    const cJSON *got = frames();
    cr_assert_str_eq(shown(got, "0.snapshot.bodies.0.position"), "[5,0.5,0]");
    cr_assert_str_eq(shown(got, "1.snapshot.bodies.0.position"), "[1,2,3]");
    cr_assert_str_eq(string(got, "2.snapshot.bodies.0.name"), "crate");
}

Test(streams, they_end_with_a_close_or_their_world) {
    call("world_create", "{'world':'moon'}");
    call("stream_open", "{'world':'moon','topics':['events']}");
    call("stream_close", "{'stream':'%s'}", string(call("stream_open", "{'topics':['events']}"), "stream"));
    step(3);
    call("world_drop", "{'world':'moon'}");
    const cJSON *got = frames();
    cr_assert_eq(cJSON_GetArraySize(got), 1);
    cr_assert_str_eq(string(got, "0.closed"), "its world was dropped");
    refuse("no open stream", "stream_close", "{'stream':'%s'}", string(got, "0.stream"));
}

Test(streams, mistakes_and_limits_are_refused) {
    refuse("topics[0]", "stream_open", "{'topics':['snapshots']}");
    refuse("is required by the topic", "stream_open", "{'topics':['scan']}");
    refuse("needs snapshot or events", "stream_open", "{'topics':['step_cost'],'match':'*'}");
    refuse("scan.body", "stream_open", "{'topics':['scan'],'scan':{'body':'x','rays':[[0,0,0,1,0,0]]}}");
    refuse("limit is 65536", "stream_open",
           "{'topics':['scan'],'scan':{'depth':{'columns':300,'rows':300}}}");
    for (int i = 0; i < 16; i++) {
        call("stream_open", "{'topics':['events'],'stream':'s%d'}", i);
    }
    refuse("limit of 16 streams", "stream_open", "{'topics':['events']}");
    call("stream_close", "{'stream':'s0'}");
    refuse("already named", "stream_open", "{'topics':['events'],'stream':'s1'}");
}
