// Floating against closed forms, and liquids through edits and time travel.
#include "tests/protocol/fixture.h"

#include <math.h>

HOST_SUITE(liquid);

#define SEA_SHAPE "'name':'sea','shape':'box','size':[200,40,200],'position':[0,-20,0]"
#define SEA "{" SEA_SHAPE ",'liquid':'water'}"
#define UPRIGHT "'lock_rotation':[true,true,true]"
#define RAFT "{'name':'it','shape':'box','size':[2,0.4,2],'density':500}"
#define NEAR(value, expected, within)                                                        \
    cr_expect(fabs((value) - (expected)) <= (within), "%s is %.7g, not %.7g", #value, value, \
              (double)(expected))

static const cJSON *settled(void) {
    cr_expect_str_eq(string(call("sim_step", "{'ticks':2000,'until':{'asleep':'it'}}"), "stopped_by"),
                     "until");
    return body("it");
}

static double draft(void) {
    return -number(settled(), "bounds.min.1");
}

Test(liquid, every_shape_floats_at_its_closed_form_depth) {
    const double h = 0.3, cap = h * h * (1.5 - h) / 3, segment = acos(0.4) / 4 - 0.2 * sqrt(0.21);
    const struct {
        const char *shape;
        double share; // of its volume within h of its bottom
    } cases[] = {
        {CUBE, h},
        {BALL, cap * 6},
        {"'shape':'cylinder','radius':0.5,'height':1", h},
        {"'shape':'cylinder','radius':0.5,'height':3,'rotation':{'axis':[1,0,0],'angle':1.5707963}",
         segment * 4 / M_PI},
        {"'shape':'capsule','radius':0.5,'height':2", cap / (0.25 + 1.0 / 6)},
        {"'shape':'cone','radius':0.5,'height':1", 1 - pow(1 - h, 3)},
        {"'shape':'wedge','size':[1,1,2]", 1 - pow(1 - h, 2)},
        {"'shape':'corner_wedge','size':[1,1,2]", 1 - pow(1 - h, 3)},
        {"'shape':'hull','points':[[-1,0.5,-1],[1,0.5,-1],[0,0.5,1],[0,-0.5,0]]", pow(h, 3)},
        {"'colliders':[{" CUBE ",'position':[-1,0,0]},{" BALL ",'position':[1,0,0]}]",
         (h + M_PI * cap) / (1 + M_PI / 6)},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        load(SEA ",{'name':'it',%s,'position':[0,1,0]," UPRIGHT "}", cases[i].shape);
        call("body_set", "{'body':'it','density':%.9g}", 1000 * cases[i].share);
        double depth = draft();
        cr_expect(fabs(depth - h) < 2e-3, "%s: %g", cases[i].shape, depth);
        NEAR(number(body("it"), "submerged"), cases[i].share, 5e-4);
    }
}

Test(liquid, a_plank_of_any_density_rights_itself) {
    const double densities[] = {1, 20, 500, 900};
    for (int i = 0; i < 8; i++) {
        load(SEA ",{'name':'it','shape':'box','size':[2,0.1,0.6],'density':%g,'position':[0,%d,0],"
                 "'rotation':{'axis':[1,0,0.3],'angle':1.3}}",
             densities[i / 2], i % 2 ? 2 : -3);
        double depth = draft();
        NEAR(depth, 1e-4 * densities[i / 2], 2e-4);
        NEAR(number(body("it"), "bounds.max.1") + depth, 0.1, 5e-4);
    }
}

Test(liquid, a_light_body_carries_its_load_and_pulls_on_its_tether) {
    load(SEA ",{'name':'it','shape':'box','size':[2,0.3,2]},"
             "{'shape':'box','size':[0.5,0.2,0.5],'mass':400,'position':[0,0.3,0]}");
    double depth = draft();
    NEAR(depth, 401.2 / 4000, 1e-3);
    load(SEA ",{'name':'it'," BALL ",'position':[0,-4,0]}");
    call("joint_add", "{'joints':[{'name':'rope','type':'rope','a':'it','anchor_a':[0,0,0],'anchor_b':[0,-5,"
                      "0],'length':2}]}");
    settled();
    NEAR(number(call("joint_state", "{'joint':'rope'}"), "force"), 999 * 9.81 * M_PI / 6, 1);
}

// At the terminal speed v, (2000 - 1000) g = 1000 (drag v + v^2 / 2) for a cube of 1 m.
Test(liquid, drag_gives_the_terminal_speed_and_a_current_carries) {
    load("{" SEA_SHAPE ",'liquid':{'current':[1,0,-2]}},{'name':'it'," CUBE
         ",'density':2000,'position':[0,-1,0]}");
    step(600);
    NEAR(number(body("it"), "velocity.1"), 2 - sqrt(4 + 2 * 9.81), 1e-3);
    NEAR(number(body("it"), "velocity.0"), 1, 1e-3);
    NEAR(number(body("it"), "velocity.2"), -2, 1e-3);
}

Test(liquid, volumes_that_overlap_or_abut_count_once) {
    load(SEA ",{'shape':'cylinder','radius':5,'height':2,'position':[0,-1,0],'liquid':'water'}," RAFT);
    double depth = draft();
    NEAR(depth, 0.2, 5e-4);
    load("{'colliders':[{'shape':'box','size':[9,2,9],'position':[-4.2,-1,0]},"
         "{'shape':'box','size':[9,2,9],'position':[4.8,-1,0]}],'liquid':'water'}," RAFT);
    depth = draft();
    NEAR(depth, 0.2, 5e-4);
    // Between water and the lava beneath it.
    load(SEA ",{'shape':'box','size':[9,2,9],'position':[0,-3,0],'liquid':'lava'},"
             "{'name':'it','shape':'box','size':[2,0.4,2],'density':1700,'position':[0,-1.5,0]}");
    depth = draft();
    NEAR(depth, 2 + 0.4 * 700 / 2100, 5e-4);
}

Test(liquid, a_sleeper_says_it_floats_and_wakes_when_the_liquid_changes) {
    load(SEA "," RAFT);
    settled();
    cr_expect_not_null(strstr(string(call("whyStill", "{'body':'it'}"), "detail"), "floats in \"sea\", 50%"));
    call("body_set", "{'body':'it','sleeping':false}");
    step(1);
    cr_expect_str_eq(string(call("whyStill", "{'body':'it'}"), "reason"), "resting");
    static const char *const edits[] = {"'liquid':{'density':2000}", "'position':[0,-20.5,0]",
                                        "'liquid':'lava'"};
    for (int i = 0; i < 3; i++) {
        settled();
        call("body_set", "{'body':'sea',%s}", edits[i]);
        double depth = draft();
        NEAR(depth, ((const double[]){0.1, 0.6, 0.5 + 200.0 / 3100}[i]), 5e-4);
    }
    call("body_set", "{'body':'sea','type':'kinematic'}");
    settled();
    call("body_set", "{'body':'sea','velocity':[0,0.1,0]}");
    step(300);
    NEAR(number(body("it"), "bounds.min.1"), -200.0 / 3100, 2e-3);
    call("body_set", "{'body':'sea','velocity':[0,0,0]}");
    settled();
    call("body_set", "{'body':'sea','liquid':null}");
    step(6);
    NEAR(number(body("it"), "velocity.1"), -0.981, 1e-3);
}

Test(liquid, soft_bodies_float_by_their_density) {
    const double densities[] = {100, 500, 800};
    for (int i = 0; i < 3; i++) {
        load(SEA ",{'name':'it','density':%g,'position':[0,0.5,0],'soft':{'size':[2,1,2],'stiffness':1e5}}",
             densities[i]);
        const cJSON *state = settled();
        NEAR(number(state, "submerged"), densities[i] / 1000, 5e-3);
        NEAR(number(state, "position.1"), 0.5 - densities[i] / 1000, 0.07);
    }
    load(SEA ",{'name':'it','position':[0,-2,0],'soft':{}}");
    cr_expect_gt(number(settled(), "position.1"), 0.45);
    load("{" SEA_SHAPE
         ",'liquid':{'current':[0.5,0,0]}},{'name':'it','position':[0,0.3,0],'soft':{'shape':'cloth'}}");
    step(180);
    NEAR(number(body("it"), "velocity.0"), 0.5, 0.01);
    NEAR(number(body("it"), "position.1"), 0, 0.05);
}

Test(liquid, it_stops_no_ray_or_wheel_and_heeds_filters) {
    load(GROUND
         ",{'name':'ford','shape':'box','size':[20,0.6,20],'position':[0,0.3,0],'liquid':'water'},"
         "{'name':'it','shape':'box','size':[2,0.4,2],'mass':300,'position':[0,1.5,0],'vehicle':{'wheels':["
         "{'position':[1,-0.2,1],'radius':0.5},{'position':[-1,-0.2,1],'radius':0.5},"
         "{'position':[1,-0.2,-1],'radius':0.5},{'position':[-1,-0.2,-1],'radius':0.5}]}},"
         "{'name':'stranger','shape':'sphere','radius':0.2,'position':[5,1,0],'ignore':['ford']}");
    cr_expect_lt(number(settled(), "position.1"), 1.2);
    cr_expect_eq(number(body("it"), "vehicle.wheels_on_ground"), 4);
    NEAR(number(body("stranger"), "position.1"), 0.2, 1e-3);
    cr_expect_str_eq(string(call("scene_raycast", "{'origin':[8,5,0]}"), "hits.0.name"), "ground");
}

Test(liquid, saves_rewind_and_replay_keep_the_bits) {
    call("scene_load", "{'name':'pond'}");
    step(50);
    call("scene_save", "{'path':'exact.json','exact':true}");
    call("body_set", "{'body':'pond','liquid':{'drag':5}}");
    const char *end = step(50);
    call("sim_record", "{'path':'run.rec'}");
    cr_expect_str_eq(string(replay("run.rec", NULL, EXACTLY), "status"), "passed");
    call("sim_restore", "{'tick':60}");
    cr_expect_str_eq(step(40), end);
    call("scene_load", "{'path':'exact.json'}");
    call("body_set", "{'body':'pond','liquid':{'drag':5}}");
    cr_expect_str_eq(step(50), end);
    call("body_set", "{'body':'crater','liquid':{'density':2000}}");
    call("body_set", "{'body':'crater','liquid':{'density':null}}");
    cr_expect_eq(number(body("crater"), "liquid.density"), 3100);
}

Test(liquid, bad_input_is_refused) {
    load(SEA "," RAFT);
    refuse("water, lava", "body_set", "{'body':'sea','liquid':'wine'}");
    refuse("liquid.density", "body_set", "{'body':'sea','liquid':{'density':0}}");
    refuse("kinematic", "body_set", "{'body':'sea','type':'dynamic'}");
    refuse("kinematic", "body_set", "{'body':'it','liquid':'water'}");
    refuse("trigger", "body_set", "{'body':'sea','trigger':false}");
    refuse("to fill", "body_add", "{'bodies':[{'liquid':'water'}]}");
    refuse("no inside", "body_add",
           "{'bodies':[{'shape':'heightfield','rows':2,'cols':2,'size':[1,1],'heights':[0,0,0,0],'liquid':'"
           "water'}]}");
}
