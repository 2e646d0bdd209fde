// The joint tools, movers, and jointed scenes through a save and a load.
#include "tests/protocol/fixture.h"

#include <math.h>

HOST_SUITE(joints);

#define PAIR "{'name':'a'," CUBE ",'position':[2,0,0],'mass':10},{'name':'b'," CUBE ",'type':'static'}"

static const cJSON *joint(const char *name) {
    return call("joint_state", "{'joint':'%s'}", name);
}

static void add(const char *fields) {
    cr_expect_eq(length(call("joint_add", "{'joints':[{'name':'j',%s}]}", fields), "warnings"), 0);
}

Test(joints, a_weld_reads_breaks_and_is_attached_again) {
    load(PAIR);
    add("'type':'fixed','a':'a','b':'b','anchor':[0.5,0,0],'break_torque':200");
    step(10);
    cr_expect_float_eq(number(joint("j"), "force"), 98.1, 0.01);
    cr_expect_float_eq(number(joint("j"), "torque_on_a.2"), 147.15, 0.1);
    cr_expect(strstr(string(call("whyStill", "{'body':'a'}"), "detail"), "fixed joint \"j\""));
    call("joint_set", "{'joint':'j','break_torque':100}");
    const cJSON *run = call("sim_step", "{'ticks':60,'until':{'event':'joint_break'}}");
    cr_expect_str_eq(string(run, "events.0.joint"), "j");
    cr_expect_str_eq(shown(call("world_state", "{}"), "joints"), "{'total':1,'broken':1,'movers':0}");
    step(30);
    cr_expect_eq(length(call("joint_set", "{'joint':'j','broken':false,'break_torque':null}"), "warnings"),
                 1);
    step(60);
    cr_expect_float_eq(number(body("a"), "position.1"), 0, 1e-3);
}

Test(joints, edits_merge_and_null_resets) {
    load(PAIR);
    add("'type':'hinge','a':'a','axis':[0,1,0],'limits':[-1,9],'motor':{'speed':1,'maxForce':50}");
    call("joint_set", "{'joint':'j','motor':{'target':8,'max_speed':4}}");
    cr_expect_str_eq(shown(joint("j"), "definition.motor"), "{'target':8,'max_force':50,'max_speed':4}");
    step(200);
    cr_expect_float_eq(number(joint("j"), "position"), 8, 1e-3);
    call("joint_set", "{'joint':'j','motor':null,'limits':null,'b':'b','name':'k'}");
    const cJSON *state = joint("k");
    cr_expect(!find(state, "definition.motor") && !find(state, "definition.limits"));
    cr_expect_float_eq(number(state, "position"), 8, 1e-3);
    call("joint_set", "{'joint':'k','axis':[1,0,0]}");
    cr_expect_float_eq(number(joint("k"), "position"), 0, 1e-6);
    call("joint_set", "{'joint':'k','type':'ball','axes':{'swing':{'limits':[0,1]},'twist':{'damping':2}}}");
    call("joint_set", "{'joint':'k','axes':{'swing':null,'twist':{'stiffness':3}}}");
    cr_expect_str_eq(shown(joint("k"), "definition.axes"), "{'twist':{'stiffness':3,'damping':2}}");
    call("joint_set", "{'joint':'k','type':'rope','anchor':[2,3,0]}");
    cr_expect_float_eq(number(joint("k"), "definition.length"), 3, 1e-3);
    call("joint_set", "{'joint':'k','length':2}");
    step(60);
    cr_expect_float_eq(number(body("a"), "position.1"), 1, 1e-3);
}

Test(joints, joints_are_listed_by_page_and_go_with_their_bodies) {
    load(PAIR);
    call("joint_add",
         "{'joints':[{'name':'p','type':'ball','a':'a'},{'name':'q','type':'rod','a':'a','b':'b'},"
         "{'name':'r','type':'rope','a':'a','b':'b'},{'name':'s','type':'ball','a':'a'}]}");
    const cJSON *page = call("joint_list", "{'body':'b','limit':1}");
    cr_expect(number(page, "total") == 2 && number(page, "joints.0.position") == 2);
    cr_expect_str_eq(
        string(call("joint_list", "{'cursor':%g}", number(page, "next_cursor")), "joints.0.name"), "r");
    cr_expect_str_eq(shown(body("b"), "joints"), "['q','r']");
    const cJSON *why = call("why_no_contact", "{'a':'a','b':'b'}");
    cr_expect_str_eq(string(why, "reason"), "jointed");
    call_as_given(find(why, "fix"));
    cr_expect_str_eq(string(call("why_no_contact", "{'a':'a','b':'b'}"), "reason"), "apart");
    cr_expect_eq(number(call("body_remove", "{'body':'b'}"), "joints_removed"), 2);
    cr_expect_eq(number(call("joint_remove", "{'match':'*'}"), "removed"), 2);
}

Test(joints, bad_input_says_why) {
    static const char *const cases[][2] = {
        {"joints[1].type: is required", "'a':'a'"},
        {"joints[1].a: is required", "'type':'ball'"},
        {"joints[1].b: no body is named 'bb'", "'type':'ball','a':'a','b':'bb'"},
        {"the same body as a", "'type':'ball','a':'a','b':'a'"},
        {"joints[1].axis: is required for a hinge", "'type':'hinge','a':'a'"},
        {"joints[1].anchor: is required", "'type':'rope','a':'a','length':2"},
        {"cannot be given with anchor_a", "'type':'ball','a':'a','anchor':[0,0,0],'anchor_a':[0,0,0]"},
        {"must not be parallel", "'type':'plane','a':'a','axis':[0,1,0],'cross_axis':[0,-2,0]"},
        {"length: is not for a ball", "'type':'ball','a':'a','length':1"},
        {"several: swing, twist", "'type':'ball','a':'a','limits':[0,1]"},
        {"axes.angle: is not an axis of a ball", "'type':'ball','a':'a','axes':{'angle':{}}"},
        {"a spring joint takes", "'type':'rod','a':'a','b':'b','stiffness':5"},
        {"joints[1].limits: must be [lower, upper]", "'type':'hinge','a':'a','axis':[0,1,0],'limits':[2,1]"},
        {"motor: needs speed or target", "'type':'hinge','a':'a','axis':[0,1,0],'motor':{'max_force':1}"},
        {"joints[1].b: is needed", "'type':'gear','a':'a','axis':[0,1,0]"},
        {"joints[1].name", "'type':'ball','a':'a','name':'first'"},
    };
    load(PAIR);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        refuse(cases[i][0], "joint_add", "{'joints':[{'name':'first','type':'ball','a':'a'},{%s}]}",
               cases[i][1]);
    }
    add("'type':'ball','a':'a'");
    refuse("did you mean 'j'?", "joint_state", "{'joint':'J'}");
    refuse("a: is required", "joint_set", "{'joint':'j','a':null}");
    refuse("movers[0].max_force: is not for a mover of type force", "body_set",
           "{'body':'a','movers':[{'type':'force','force':[1,0,0],'max_force':2}]}");
    refuse("movers[0].position: is required", "body_set",
           "{'body':'a','movers':[{'type':'align_position'}]}");
}

#define EVERY_JOINT                                                                                          \
    "{'bodies':[{'name':'p'," CUBE                                                                           \
    ",'movers':[{'type':'force','force':[0,0,0],'point':[0,0,0],'local':true},"                              \
    "{'type':'torque','torque':[0,1,0]},{'type':'align_position','position':[0,0,0],'axes':[true,false,"     \
    "true],'max_force':3}]},"                                                                                \
    "{'name':'q'," BALL                                                                                      \
    ",'position':[2,0,0],'movers':[{'type':'velocity','velocity':[0,1,0],'max_force':1},"                    \
    "{'type':'angular_velocity','angular_velocity':[1,0,0],'max_force':0.1},"                                \
    "{'type':'align_orientation','rotation':[0,0,0,1],'axis':[0,1,0],'max_force':0.1,'responsiveness':3}]}," \
    "{'name':'r'," CUBE ",'position':[4,0,1]},{'name':'s'," CUBE ",'position':[6,0,0]},{'name':'t'," CUBE    \
    ",'position':[8,0,0]},"                                                                                  \
    "{'name':'u'," CUBE ",'position':[0,9,0]},{'name':'still'," CUBE ",'position':[0,20,0]}],'joints':["     \
    "{'name':'spun','type':'hinge','a':'p','axis':[0,1,0],'motor':{'speed':9},'limits':[-1,40]},"            \
    "{'type':'ball','a':'q','b':'p','anchor':[1,0,0],'axes':{'swing':{'limits':[0,1],'stiffness':2,'rest':"  \
    "0.1}}},"                                                                                                \
    "{'type':'universal','a':'r','b':'q','anchor':[3,0,0],'axis':[1,0,0],'cross_axis':[0,1,1],'collide':"    \
    "true},"                                                                                                 \
    "{'type':'cylindrical','a':'s','axis':[1,1,0],'axes':{'angle':{'motor':{'target':-9}},'travel':{'"       \
    "damping':3}}},"                                                                                         \
    "{'type':'plane','a':'t','axis':[0,1,0.2]},{'type':'spring','a':'t','b':'s','stiffness':9,'length':0},"  \
    "{'type':'gear','a':'t','b':'p','axis':[0,1,0.2],'axis_b':[0,1,0],'ratio':-2},"                          \
    "{'type':'prismatic','a':'u','axis':[0,1,0]},{'type':'rope','a':'u','anchor':[0,10,0],'length':2},"      \
    "{'type':'rod','a':'u','b':'still','break_force':1},{'type':'fixed','a':'still'}]}"

Test(joints, a_bent_scene_survives_saving_and_an_exact_one_continues_bit_for_bit) {
    cr_assert_eq(length(call("scene_load", "{'scene':" EVERY_JOINT "}"), "warnings"), 0);
    const char *bent = step(150);
    cr_assert(cJSON_IsTrue(find(body("still"), "sleeping")));
    double angle = number(joint("spun"), "position");
    cr_assert_float_eq(angle, 22.5, 0.5);
    const char *saved = shown(call("scene_save", "{}"), "scene");
    call("scene_save", "{'path':'bent.json'}");
    call("scene_save", "{'path':'exact.json','exact':true}");
    const char *later = step(60);
    cr_expect_str_eq(string(call("scene_load", "{'path':'bent.json'}"), "hash"), bent);
    cr_expect_eq(number(joint("spun"), "position"), angle);
    cr_expect_str_eq(shown(call("scene_save", "{}"), "scene"), saved);
    call("scene_load", "{'path':'exact.json'}");
    cr_expect_str_eq(step(60), later);
}

Test(joints, edits_of_joints_and_movers_are_replayed_by_a_rewind) {
    call("scene_load", "{'scene':" EVERY_JOINT "}");
    step(3);
    call("joint_set", "{'joint':'spun','motor':{'speed':-1}}");
    step(3);
    call("joint_add", "{'joints':[{'type':'rope','a':'r','b':'s'}]}");
    call("body_set", "{'body':'q','movers':null}");
    call("joint_remove", "{'joint':'spun'}");
    const char *middle = step(3);
    const char *end = step(30);
    cr_expect_str_eq(string(call("sim_restore", "{'tick':9}"), "hash"), middle);
    cr_expect_str_eq(step(30), end);
}

Test(joints, the_catapult_topples_its_tower_only_when_tuned) {
    for (int stiffness = 1800; stiffness <= 7200; stiffness *= 2) {
        call("scene_load", "{'name':'catapult'}");
        call("joint_set", "{'joint':'pivot','stiffness':%d}", stiffness);
        call("sim_step", "{'ticks':400,'until':{'touch':['stone','ground']}}");
        double range = number(body("stone"), "position.0");
        cr_expect(stiffness == 3600 || (stiffness < 3600 ? range < 15 : range > 35), "%d throws %g m",
                  stiffness, range);
    }
    call("scene_load", "{'name':'catapult'}");
    step(400);
    cr_expect_lt(number(body("block3"), "position.1"), 1);
}

Test(joints, the_bridge_carries_its_crate_and_breaks_under_the_anvil) {
    for (int dropped = 0; dropped < 2; dropped++) {
        call("scene_load", "{'name':'bridge'}");
        call("body_set", "{'body':'anvil','enabled':%s}", dropped ? "true" : "false");
        step(400);
        cr_expect_eq(number(call("world_state", "{}"), "joints.broken") > 0, dropped);
        cr_expect_eq(number(body("crate"), "position.1") < -3, dropped);
    }
}
