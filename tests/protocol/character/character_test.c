// Characters through the tools: fields, events, reasons, and time.
#include "tests/protocol/fixture.h"

HOST_SUITE(character);

#define WALKER(fields) "{'name':'walker','position':[0,0.9,0],'character':{" fields "}}"
#define FIXED(name, size, position) \
    "{'name':'" name "','type':'static','shape':'box','size':" size ",'position':" position
#define CONTROL(fields) call("body_set", "{'body':'walker','character':" fields "}")

Test(character, fields_merge_reset_and_are_checked) {
    load(GROUND ",{'name':'walker','position':[0,1,0],'group':4,'character':{'height':1.5,'move':[1,0,0]}}");
    CONTROL("{'step_height':0.1,'radius':0.2}");
    CONTROL("{'step_height':null}");
    const cJSON *state = body("walker");
    cr_expect_str_eq(string(state, "type"), "kinematic");
    cr_expect_str_eq(shown(state, "character.settings.move"), "[1,0,0]");
    cr_expect_eq(number(state, "character.settings.step_height"), 0.3);
    cr_expect_eq(number(state, "colliders.0.group"), 4);
    const cJSON *hits = call("scene_raycast", "{'origin':[5,1,0],'direction':[-1,0,0]}");
    cr_expect_float_eq(number(hits, "hits.0.distance"), 4.8, 1e-6);

    refuse("character.height: must be at least twice", "body_set",
           "{'body':'walker','character':{'radius':1}}");
    refuse("character.drop: needs `climb`", "body_set",
           "{'body':'walker','character':{'height':2,'drop':true}}");
    refuse("character.seat.body", "body_set",
           "{'body':'walker','character':{'move':[2,0,0],'seat':{'body':'x'}}}");
    refuse("the character itself", "body_set", "{'body':'walker','character':{'seat':{'body':'walker'}}}");
    refuse("type: a character is kinematic", "body_set", "{'body':'walker','type':'dynamic'}");
    refuse("capsule", "body_set", "{'body':'walker','shape':'sphere'}");
    refuse("capsule", "body_add", "{'bodies':[{" CUBE ",'character':{}}]}");
    refuse("character.slope_limit", "body_add", "{'bodies':[{'character':{'slope_limit':50}}]}");

    step(30);
    call("body_set", "{'body':'walker','type':'dynamic','character':null}");
    step(30);
    cr_expect_null(find(body("walker"), "character"));
}

Test(character, it_fires_triggers_and_touches) {
    load(GROUND "," FIXED("gate", "[0.1,2,2]", "[1,1,0]") ",'trigger':true}," FIXED(
        "wall", "[1,4,4]", "[3,2,0]") "}," WALKER("'move':[3,0,0]"));
    step(60);
    cr_expect_str_eq(shown(call("body_contacts", "{'body':'walker','other':'wall'}"), "contacts.0.normal"),
                     "[-1,0,0]");
    CONTROL("{'move':[-1,0,0]}");
    step(5);
    const cJSON *events = call("events_read", "{}");
    const char *expected[][2] = {{"touch_begin", "ground"},
                                 {"trigger_enter", "gate"},
                                 {"trigger_exit", "gate"},
                                 {"touch_begin", "wall"},
                                 {"touch_end", "wall"}};
    cr_assert_eq(length(events, "events"), 5);
    for (int i = 0; i < 5; i++) {
        const cJSON *event = cJSON_GetArrayItem(find(events, "events"), i);
        cr_expect_str_eq(string(event, "type"), expected[i][0]);
        cr_expect_str_eq(string(event, "a"), expected[i][1]);
    }
    cr_expect_float_eq(number(events, "events.3.speed"), 3, 1e-4);
}

Test(character, it_crouches_through_a_tunnel_and_pushes_a_jelly_aside) {
    load(GROUND "," FIXED("roof", "[1,1,4]",
                          "[1,1.6,0]") "},{'name':'jelly','position':[3.5,0.5,0],'soft':{'shape':'box','size'"
                                       ":[1,1,1],'resolution':4}}," WALKER("'move':[2,0,0],'push_mass':5"));
    step(30);
    CONTROL("{'height':1}");
    step(1);
    cr_expect_float_eq(number(body("walker"), "position.1"), 0.5, 1e-3);
    step(15);
    refuse("no room to stand 1.8 m tall under 'roof'", "body_set",
           "{'body':'walker','character':{'height':1.8}}");
    CONTROL("{'height':1.09}");
    step(40);
    CONTROL("{'height':1.8}");
    step(1);
    cr_expect_float_eq(number(body("walker"), "position.1"), 0.9, 1e-3);
    cr_expect_str_eq(string(body("walker"), "character.mode"), "grounded");
    step(60);
    cr_expect_gt(number(body("jelly"), "position.0"), number(body("walker"), "position.0") + 0.5);
}

Test(character, a_soft_solid_blocks_it_and_holds_it_up) {
    load(GROUND ",{'name':'bed','position':[2,0.25,0],'mass':40,'soft':{'size':[2,0.5,2],'resolution':4,'"
                "stiffness':2e4}}," WALKER("'move':[2,0,0]"));
    step(60);
    cr_expect_float_eq(number(body("walker"), "position.0"), 0.7, 0.02);
    cr_expect_str_eq(string(body("walker"), "character.blocked_by"), "bed");
    call("body_set", "{'body':'walker','position':[2,2,0],'mass':70,'character':{'move':[0,0,0]}}");
    step(180);
    cr_expect_float_eq(number(body("walker"), "position.1"), 1.4, 0.02);
    cr_expect_str_eq(string(body("walker"), "character.support"), "bed");
    cr_expect_eq(number(call("world_state", "{}"), "bodies.awake"), 0);
    call("body_set", "{'body':'bed','velocity':[0,4,0]}");
    step(5);
    cr_expect_gt(number(body("walker"), "position.1"), 1.55);
}

Test(character, a_car_pushes_it_along_and_that_saves_exactly) {
    load(GROUND
         ",{'name':'car','shape':'box','size':[1.8,0.6,4],'position':[0,0.73,2.301],'mass':600,'vehicle'"
         ":{'throttle':1,"
         "'wheels':[{'position':[-0.8,-0.3,-1.3]},{'position':[0.8,-0.3,-1.3]},{'position':[-0.8,-0.3,"
         "1.3],'drives':true},{'position':[0.8,-0.3,1.3],'drives':true}]}},"
         "{'name':'walker','position':[0,0.9,0],'mass':70,'character':{}}");
    step(40);
    call("scene_save", "{'path':'exact.json','exact':true}");
    const char *end = step(60);
    cr_expect_lt(number(body("walker"), "position.2"), -2);
    call("scene_load", "{'path':'exact.json'}");
    cr_expect_str_eq(step(60), end);
}

Test(character, one_that_hangs_still_does_after_a_plain_save) {
    load(GROUND
         "," FIXED("wall", "[4,2.2,4]", "[3,1.1,0]") ",'rotation':{'axis':[0,1,0],'angle':0.3}}," WALKER(
             "'move':[1.45,0,0],'climb':true"));
    step(40);
    CONTROL("{'move':[0,0,0]}");
    step(60);
    call("scene_save", "{'path':'plain.json'}");
    call("scene_load", "{'path':'plain.json'}");
    step(30);
    cr_expect_str_eq(string(body("walker"), "character.mode"), "hanging");
    cr_expect_float_eq(number(body("walker"), "position.1"), 1.3, 1e-3);
}

Test(character, each_fix_of_why_still_gets_it_going) {
    const char *cases[][2] = {
        {WALKER(""), "has no move"},
        {WALKER("'seat':{'body':'ground','position':[0,2,0]}"), "seated on \"ground\""},
        {WALKER("'move':[2,0,0]") "," FIXED("wall", "[9,1,9]", "[5,0,0]") "}", "top is 0.5 m up"},
        {WALKER("'move':[2,0,0]") "," FIXED("bank", "[40,1,9]",
                                            "[1.433,-0.25,0]") ",'rotation':{'axis':[0,0,1],'angle':1.0472}}",
         "too steep: 60 degrees"},
        {WALKER("'move':[2,0,0]") ",{'name':'crate'," CUBE ",'mass':40,'position':[1,0.5,0]}",
         "\"crate\", of 40 kg"},
    };
    for (int i = 0; i < 5; i++) {
        load(GROUND ",%s", cases[i][0]);
        step(60);
        const cJSON *why = call("whyStill", "{'body':'walker'}");
        cr_expect_str_eq(string(why, "reason"), "kinematic");
        cr_expect(strstr(string(why, "detail"), cases[i][1]), "%s", string(why, "detail"));
        call_as_given(find(why, "fix"));
        step(10);
        cr_expect(cJSON_IsNull(find(call("whyStill", "{'body':'walker'}"), "reason")), "case %d", i);
    }
}

Test(character, the_course_rewinds_forks_saves_and_replays_from_any_tick) {
    call("scene_load", "{'name':'course'}");
    const char *start = hash();
    for (int leg = 0; leg < 9; leg++) {
        step(7);
        call("scene_save", "{'path':'exact.json','exact':true}");
        call("world_create", "{'world':'fork','from':'main'}");
        call("world_create", "{'world':'loaded'}");
        cr_expect_eq(length(call("scene_load", "{'world':'loaded','path':'exact.json'}"), "warnings"), 0);
        const char *end = step(45);
        cr_expect_str_eq(string(call("sim_step", "{'world':'fork','ticks':45}"), "hash"), end);
        cr_expect_str_eq(string(call("sim_step", "{'world':'loaded','ticks':45}"), "hash"), end);
        call("sim_restore", "{'tick':%d}", 52 * leg + 20);
        cr_expect_str_eq(step(32), end);
        call("world_drop", "{'world':'fork'}");
        call("world_drop", "{'world':'loaded'}");
    }
    call("sim_record", "{'path':'run.rec'}");
    cr_expect_str_eq(string(replay("run.rec", NULL, EXACTLY), "status"), "passed");
    call("sim_control", "{'mode':'stop'}");
    cr_expect_str_eq(hash(), start);
}

Test(character, a_plain_save_continues_closely) {
    for (int ticks = 20; ticks <= 125; ticks += 35) {
        call("scene_load", "{'name':'course'}");
        call("body_set", "{'body':'runner','character':{'jump':true}}");
        step(ticks);
        call("scene_save", "{'path':'plain.json'}");
        step(20);
        const char *names[] = {"runner", "passenger", "rider", "driver"};
        const cJSON *before[4];
        for (int i = 0; i < 4; i++) {
            before[i] = body(names[i]);
        }
        call("scene_load", "{'path':'plain.json'}");
        step(20);
        for (int i = 0; i < 4; i++) {
            cr_expect_float_eq(number(body(names[i]), "position.0"), number(before[i], "position.0"), 0.01,
                               "%s at %d", names[i], ticks);
            cr_expect_float_eq(number(body(names[i]), "position.1"), number(before[i], "position.1"), 0.01,
                               "%s at %d", names[i], ticks);
        }
    }
}
