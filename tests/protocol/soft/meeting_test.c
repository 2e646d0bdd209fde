// What meets a soft body between its particles, inside it or too fast; and what the tools say of it.
#include "tests/protocol/soft/scenes.h"

HOST_SUITE(soft_meeting);

#define TRAMPOLINE                                                                                \
    "{'name':'net','soft':{'shape':'cloth','size':[3,1,3],'resolution':8,'pins':[{'region':" LEFT \
    "},{'region':" RIGHT "},{'region':" BACK "},{'region':" FRONT "}]}}"
#define MESH_FLOOR                                                                                           \
    "{'name':'floor','type':'static','shape':'mesh','fit':'exact','vertices':[[-9,0,-9],[9,0,-9],[9,0,9],[-" \
    "9,0,9]],'triangles':[[0,2,1],[0,3,2]]}"

static int count_events(const char *type) {
    return (int)number(call("events_read", "{'types':['%s']}", type), "total");
}

Test(soft_meeting, beams_that_cross_between_their_particles_rest_on_each_other) {
    load("{'name':'low','soft':{'size':[3,0.2,0.2],'resolution':2,'pins':[{'region':" WHOLE "}]}},"
         "{'name':'s','position':[0,0.5,0],'soft':{'size':[0.2,0.2,3],'resolution':2,'stiffness':3000}}");
    step(90);
    EXPECT_WITHIN(height_of("s"), 0.2, 0.01);
    cr_expect_null(cJSON_GetStringValue(find(call("why_no_contact", "{'a':'s','b':'low'}"), "reason")));
}

Test(soft_meeting, nothing_fast_passes_through) {
    load(TRAMPOLINE ",{'name':'s','shape':'sphere','radius':0.03,'mass':0.5,'position':[0.1,1,0.07],'"
                    "velocity':[0,-40,0]}");
    step(25);
    cr_expect_gt(height_of("s"), -0.8);
    load(TRAMPOLINE
         ",{'name':'s','position':[0,1,0],'velocity':[0,-30,0],'soft':{'shape':'cloth','resolution':4}}");
    step(40);
    cr_expect(height_of("s") > -0.8 && number(body("s"), "soft.tangled_points") == 0);
    load(MESH_FLOOR ",{'name':'s','position':[0,3,0],'velocity':[0,-60,0],'soft':{'resolution':4}}");
    for (int tick = 0; tick < 15; tick++) {
        step(1);
        cr_expect_gt(number(body("s"), "soft.bounds.min.1"), -0.02);
    }
}

Test(soft_meeting, a_body_that_straddles_a_mesh_is_led_out) {
    const char *scene = MESH_FLOOR ",{'name':'s','position':[0,0.25,0],'soft':{'resolution':4}}";
    load("%s", scene);
    step(180);
    EXPECT_WITHIN(number(body("s"), "soft.bounds.min.1"), 0, 0.005);
    load("%s", scene);
    call("world_set", "{'soft':{'tangle_detection':false}}");
    step(60);
    cr_expect_lt(number(body("s"), "soft.bounds.min.1"), -0.2);
}

Test(soft_meeting, sheets_that_pass_through_each_other_are_untangled) {
    load(TRAMPOLINE ",{'name':'s','position':[0,0.15,0],'rotation':{'axis':[1,0,0.3],'angle':0.5},"
                    "'soft':{'shape':'cloth','size':[1.5,1,1.5]}}");
    step(1);
    cr_expect_gt(number(body("s"), "soft.tangled_points"), 0);
    step(120);
    cr_expect_eq(number(body("s"), "soft.tangled_points") + number(body("net"), "soft.tangled_points"), 0);
    cr_expect_gt(number(body("s"), "soft.bounds.min.1"), number(body("net"), "soft.bounds.min.1"));
}

Test(soft_meeting, what_is_wholly_inside_is_noticed_and_pushed_out) {
    load(GROUND
         ",{'name':'s','position':[0,0.5,0],'soft':{'resolution':4}},"
         "{'name':'zone','type':'static','shape':'sphere','radius':0.05,'trigger':true,'position':[0,0.4,0]},"
         "{'name':'pip','shape':'sphere','radius':0.1,'position':[0.03,0.7,0]}");
    cr_expect_str_eq(string(call("why_no_contact", "{'a':'s','b':'pip'}"), "reason"), "notStepped");
    step(80);
    cr_expect(count_events("trigger_enter") == 1 && count_events("trigger_exit") == 0);
    cr_expect_gt(height_of("pip"), 1.05);
}

Test(soft_meeting, what_hung_from_a_sleeping_body_falls_when_it_lets_go) {
    const char *edits[][2] = {{"soft_edit", "{'body':'s','detach':true}"},
                              {"body_set", "{'body':'s','enabled':false}"},
                              {"body_remove", "{'body':'s'}"}};
    for (int i = 0; i < 3; i++) {
        load("{'name':'lamp'," BALL ",'position':[0,-2,0],'sleeping':true},"
             "{'name':'s','sleeping':true,'soft':{'resolution':2,'attachments':[{'target':'lamp','region'"
             ":" BOTTOM "}]}}");
        step(5);
        cr_assert_eq(height_of("lamp"), -2);
        call(edits[i][0], "%s", edits[i][1]);
        step(10);
        cr_expect_lt(height_of("lamp"), -2.1, "%s", edits[i][1]);
    }
}

Test(soft_meeting, why_still_sees_pins_and_particles) {
    load("{'name':'held','soft':{'resolution':2,'pins':[{'region':" WHOLE "}]}},"
         "{'name':'swelling','position':[5,0,0],'gravity_scale':0,'soft':{'shape':'balloon','inflation':1.5}"
         "}");
    step(2);
    const cJSON *why = call("whyStill", "{'body':'held'}");
    cr_expect_str_eq(string(why, "reason"), "resting");
    cr_expect_not_null(strstr(string(why, "detail"), "pins and attachments that hold it: 1"));
    cr_expect(cJSON_IsNull(find(call("whyStill", "{'body':'swelling'}"), "reason")));
}

Test(soft_meeting, step_cost_counts_the_ticks_in_which_it_was_awake) {
    fixture_clock(0, 1000);
    load(GROUND ",{'name':'s','position':[0,0.5,0],'soft':{'resolution':3,'stiffness':3000}}");
    step(1);
    const cJSON *cost = call("step_cost", "{}");
    cr_expect_gt(number(cost, "soft_body_ms"), 0);
    EXPECT_WITHIN(number(cost, "soft_bodies.0.ms"), number(cost, "recent_soft_body_ms.0"), 1e-9);
    step(63);
    cost = call("step_cost", "{}");
    cr_expect(number(cost, "recent_soft_bodies_awake.0") == 1 &&
              number(cost, "recent_soft_bodies_awake.63") == 0);
    cr_expect(number(cost, "soft_body_ms") == 0 && length(cost, "soft_bodies") == 0);
    cr_expect_eq(number(call("world_state", "{}"), "soft_particles"), 27);
}
