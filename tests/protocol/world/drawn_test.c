// Play mode against the clock: catching up, and poses between two ticks.
#include "tests/protocol/fixture.h"

HOST_SUITE(drawn);

enum { TICK_NANOSECONDS = 10000000 };

static void play_a_glider(void) {
    call("scene_load",
         "{'scene':{'settings':{'gravity':[0,0,0],'tick_rate':100},'bodies':[{'name':'glider'," BALL
         ",'velocity':[100,0,0],'angular_velocity':[0,10,0]},{'name':'post','type':'static'," CUBE
         ",'position':[0,9,0]}]}}");
    call("sim_control", "{'mode':'play'}");
}

static void let_pass(double ticks) {
    fixture_clock((uint64_t)(ticks * TICK_NANOSECONDS), 0);
    host_advance(fixture_host());
}

static double drawn_x(void) {
    return number(call("drawn_pose", "{'body':'glider'}"), "bodies.0.position.0");
}

Test(drawn, a_stall_is_made_up_by_33_ms_and_no_more) {
    play_a_glider();
    let_pass(500);
    cr_assert_eq(number(call("world_state", "{}"), "tick"), 4, "the tick that was due, and three behind it");
}

Test(drawn, a_body_is_drawn_moving_evenly_one_tick_behind) {
    play_a_glider();
    let_pass(1);
    for (int frame = 1; frame <= 20; frame++) {
        let_pass(0.3);
        cr_assert_float_eq(drawn_x(), 0.3 * frame, 1e-4);
    }
}

Test(drawn, pausing_holds_the_blend_and_placing_ends_it) {
    play_a_glider();
    let_pass(2.25);
    call("sim_control", "{'mode':'pause'}");
    let_pass(7);
    cr_assert_float_eq(drawn_x(), 1.25, 1e-5);
    call("sim_control", "{'mode':'play'}");
    cr_assert_float_eq(drawn_x(), 1.25, 1e-5);
    call("body_set", "{'body':'glider','position':[70,0,0]}");
    cr_assert_eq(drawn_x(), 70);
    let_pass(1.5);
    cr_assert_float_eq(drawn_x(), 70.5, 1e-5);
}

Test(drawn, after_a_step_any_blend_can_be_asked_for) {
    play_a_glider();
    step(10);
    cr_assert_eq(drawn_x(), number(body("glider"), "position.0"));
    const cJSON *half = call("drawn_pose", "{'alpha':0.5}");
    cr_assert_float_eq(number(half, "bodies.0.position.0"), 9.5, 1e-5);
    cr_assert_float_eq(number(half, "bodies.0.rotation.1"), 0.457338, 1e-3, "sin(0.95 / 2)");
    cr_assert_str_eq(shown(half, "bodies.1.interpolated"), "false");
    call("sim_restore", "{'tick':10}");
    cr_assert_str_eq(shown(call("drawn_pose", "{'alpha':0}"), "bodies.0.interpolated"), "false");
}
