// Cuts and tears: what the pieces keep, and that time travel passes through them.
#include "tests/protocol/fixture.h"

#include <math.h>

HOST_SUITE(soft_tearing);

#define EDGE(x) "{'box':{'min':[" #x ",-1,-1],'max':[" #x ",1,1]}}"
#define PULLED(fields)                                              \
    "{'name':'s','gravity_scale':0,'soft':{'shape':'cloth'," fields \
    ",'pins':[{'region':" EDGE(-0.5) "},{'name':'hand','region':" EDGE(0.5) "}]}}"

static void pull_to(double x) {
    call("soft_edit", "{'body':'s','pin':{'name':'hand','target':[%g,0,0]}}", x);
    step(1);
}

static int body_count(void) {
    return (int)number(call("world_state", "{}"), "bodies.total");
}

Test(soft_tearing, pieces_keep_mass_velocity_and_pins) {
    load("{'name':'s','mass':10,'velocity':[0,0,2],'soft':{'pins':[{'name':'end','region':{'nearest':[0.5,0."
         "5,0.5]}}]}}");
    cr_expect_eq(number(call("soft_edit", "{'body':'s','cut':{'point':[2,0,0],'normal':[1,0,0]}}"), "opened"),
                 0);
    const cJSON *cut = call("soft_edit", "{'body':'s','cut':{'point':[0.1,0,0],'normal':[1,0,0]}}");
    cr_expect_eq(number(cut, "opened"), 36);
    cr_assert_str_eq(shown(cut, "pieces"), "['s.1']");
    cr_expect(number(body("s"), "soft.cell_count") == 375 && number(body("s.1"), "soft.cell_count") == 250);
    cr_expect(fabs(number(body("s"), "mass") - 6) < 1e-3 && fabs(number(body("s.1"), "mass") - 4) < 1e-3);
    cr_expect(fabs(number(body("s"), "velocity.2") - 2) < 1e-4);
    cr_expect(length(body("s"), "soft.pins") == 0 && length(body("s.1"), "soft.pins") == 1);
    const cJSON *event = find(call("events_read", "{}"), "events.0");
    cr_expect_str_eq(string(event, "kind"), "cut");
    cr_expect_str_eq(string(event, "b"), "s.1");
    call("scene_save", "{'path':'plain.json'}");
    cr_expect_eq(number(call("scene_load", "{'path':'plain.json'}"), "bodies"), 2);
}

Test(soft_tearing, the_halves_of_a_cut_body_do_not_spring_apart) {
    const char *shapes[] = {"box", "sphere", "cloth"};
    for (int i = 0; i < 3; i++) {
        load("{'name':'s','gravity_scale':0,'soft':{'shape':'%s','resolution':5}}", shapes[i]);
        call("soft_edit", "{'body':'s','cut':{'point':[0.05,0,0],'normal':[1,0,0]}}");
        step(10);
        cr_expect_lt(number(body("s.1"), "soft.max_speed"), 1e-3, "%s", shapes[i]);
    }
}

Test(soft_tearing, a_piece_keeps_its_dent) {
    load(GROUND
         ",{'name':'s','position':[0,0.5,0],'soft':{'size':[3,1,3],'stiffness':1000,'plastic_yield':0.02}},"
         "{'name':'crate'," CUBE ",'position':[1,4,0],'mass':5}");
    step(70);
    call("body_remove", "{'body':'crate'}");
    step(60);
    double dent = number(body("s"), "soft.plastic");
    call("soft_edit", "{'body':'s','cut':{'point':[0.3,0,0],'normal':[1,0,0]}}");
    step(30);
    cr_expect(dent > 0.02 && number(body("s.1"), "soft.plastic") > 0.5 * dent);
}

Test(soft_tearing, a_blade_cuts_as_far_as_it_reaches) {
    load("{'name':'s','soft':{'shape':'cloth','resolution':7}}");
    const cJSON *cut = call("soft_edit", "{'body':'s','cut':{'a':[0,-1,0],'b':[0,1,0],'c':[0,0,2]}}");
    cr_expect(number(cut, "opened") == 3 && length(cut, "pieces") == 0);
    cr_expect_eq(number(body("s"), "soft.particle_count"), 52);
    refuse("one line", "soft_edit", "{'body':'s','cut':{'a':[0,0,0],'b':[0,1,0],'c':[0,2,0]}}");
}

Test(soft_tearing, no_piece_is_under_the_least) {
    load("{'name':'s','soft':{'shape':'cloth','resolution':7,'min_piece':5}}");
    int pieces =
        length(call("soft_edit", "{'body':'s','tear':{'box':{'min':[-1,-1,-1],'max':[1,1,1]}}}"), "pieces");
    const cJSON *list = call("body_list", "{'fields':['soft']}");
    int faces = 0;
    for (const cJSON *piece = find(list, "bodies")->child; piece; piece = piece->next) {
        cr_expect_geq(number(piece, "soft.face_count"), 5);
        faces += (int)number(piece, "soft.face_count");
    }
    cr_expect(pieces > 0 && faces == 72);
}

Test(soft_tearing, a_sheet_holds_under_its_threshold_and_parts_above_it) {
    const char *scenes[] = {PULLED("'tear_strain':0.4"), PULLED("'tear_force':12,'tear_smoothing':0.05")};
    for (int i = 0; i < 2; i++) {
        load("%s", scenes[i]);
        for (int tick = 0; tick < 150; tick++) {
            pull_to(0.47 + 0.01 * tick);
            cr_assert(tick > 20 || number(body("s"), "soft.particle_count") == 36, "tore at tick %d", tick);
        }
        cr_expect_geq(body_count(), 2);
    }
}

Test(soft_tearing, a_tick_tears_no_more_than_its_share) {
    load(PULLED("'tear_strain':0.3,'max_tears_per_step':1"));
    for (int tick = 0; tick < 99 && number(body("s"), "soft.particle_count") == 36; tick++) {
        pull_to(0.47 + 0.02 * tick);
    }
    cr_expect_eq(number(body("s"), "soft.particle_count"), 37);
}

Test(soft_tearing, rewinding_and_exact_saves_pass_through_tears) {
    call("scene_load", "{'name':'flag'}");
    step(20);
    call("scene_save", "{'path':'early.json','exact':true}");
    const char *middle = step(40);
    cr_assert_gt(body_count(), 3);
    call("scene_save", "{'path':'late.json','exact':true}");
    const char *end = step(20);
    call("sim_restore", "{'tick':3}");
    cr_expect_str_eq(step(77), end);
    call("scene_load", "{'path':'early.json'}");
    cr_expect_str_eq(step(40), middle);
    call("scene_load", "{'path':'late.json'}");
    cr_expect_str_eq(step(20), end);
}
