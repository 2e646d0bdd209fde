// URDF robots against closed forms, and what is said of files that are odd or wrong.
#include "protocol/base/files.h"
#include "tests/protocol/fixture.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

HOST_SUITE(urdf);

#define SHAPE "<collision><geometry><sphere radius='0.05'/></geometry></collision>"
#define INERTIAL(mass, origin)                          \
    "<inertial><mass value='" mass "'/><origin " origin \
    "/><inertia ixx='0.02' iyy='0.03' izz='0.04'/></inertial>"
#define LINK(name) "<link name='" name "'>" INERTIAL("1", "") SHAPE "</link>"
#define BARE(name) "<link name='" name "'/>"
#define JOINT(name, type, parent, child, more)                                                         \
    "<joint name='" name "' type='" type "'><parent link='" parent "'/><child link='" child "'/>" more \
    "</joint>"
#define ABOUT_Y "<axis xyz='0 1 0'/>"
#define LIMIT "<limit lower='-1' upper='1' effort='50' velocity='0.5'/>"

static void write_robot(const char *path, const char *contents) {
    Buffer text = {0};
    buffer_printf(&text, "<robot name='r'>\n%s\n</robot>", contents);
    write_file(path, buffer_text(&text));
    buffer_free(&text);
}

static const cJSON *load_robot(const char *contents, const char *options) {
    write_robot("r.urdf", contents);
    return call("scene_load", "{'path':'r.urdf','robot':{%s}}", options);
}

static double joint(const char *name, const char *field) {
    return number(call("joint_state", "{'joint':'%s'}", name), field);
}

Test(urdf, z_is_up_and_origins_compose) {
    load_robot(LINK("a") "<link name='b'>" INERTIAL(
                   "1", "") "<collision><origin xyz='1 0 0'/><geometry>"
                            "<cylinder radius='0.1' length='2'/></geometry></collision></link>" JOINT(
                                "j", "fixed", "a", "b", "<origin xyz='1 2 3' rpy='1.5707963 0 1.5707963'/>"),
               "'position':[10,0,0],'prefix':'r/'");
    // Its X is along URDF's Y, which is -Z here, and its Z along X.
    const double min[] = {10, 2.9, -3.1}, max[] = {12, 3.1, -2.9};
    for (int i = 0; i < 3; i++) {
        cr_expect_float_eq(cJSON_GetArrayItem(find(body("r/b"), "bounds.min"), i)->valuedouble, min[i], 1e-4);
        cr_expect_float_eq(cJSON_GetArrayItem(find(body("r/b"), "bounds.max"), i)->valuedouble, max[i], 1e-4);
    }
    cr_assert_str_eq(string(body("r/b"), "type"), "static");
}

// Rolling the tensor a quarter turn puts izz about the pin. A welded point adds m r^2 to it.
Test(urdf, a_pendulum_swings_by_its_stated_inertia) {
    load_robot(
        BARE("world") "<link name='bob'>" INERTIAL(
            "2", "xyz='0 0 -0.1' rpy='1.5707963 0 0'") "</link>"
                                                       "<link name='tip'><inertial><mass "
                                                       "value='0.01'/></inertial></link>" JOINT(
                                                           "pin", "continuous", "world", "bob", ABOUT_Y)
                                                           JOINT("weld", "fixed", "bob", "tip",
                                                                 "<origin xyz='0 0 -1'/>"),
        "'pose':{'pin':0.05}");
    cr_assert_eq(number(call("world_state", "{}"), "bodies.total"), 1);
    call("body_set", "{'body':'bob','can_sleep':false}");
    double rate = sqrt(9.81 * (2 * 0.1 + 0.01) / (0.04 + 2 * 0.01 + 0.01));
    for (int tick = 20; tick <= 100; tick += 20) {
        step(20);
        double seconds = tick / 60.0 + 0.5 / 240; // semi-implicit Euler leads by half a substep
        cr_assert_float_eq(joint("pin", "position"), 0.05 * cos(rate * seconds), 1.5e-4, "tick %d", tick);
    }
}

Test(urdf, motors_keep_to_the_effort_velocity_and_limits) {
    const char *lift = LINK("a") LINK("b") JOINT("j", "prismatic", "a", "b", "<axis xyz='0 0 2'/>" LIMIT);
    load_robot(lift, "'pose':{'j':0.25}");
    step(20);
    cr_assert_float_eq(number(body("b"), "position.1"), 0.25, 1e-3);
    call("joint_set", "{'joint':'j','motor':{'target':5}}");
    step(30);
    cr_assert_float_eq(joint("j", "speed"), 0.5, 1e-3);
    step(90);
    cr_assert_float_eq(joint("j", "position"), 1, 2e-3);
    call("body_set", "{'body':'b','mass':10}");
    step(6);
    cr_assert_float_eq(joint("j", "speed"), -(9.81 - 5) * 0.1, 1e-2);
    load_robot(lift, "'motors':false");
    step(60);
    cr_assert_float_eq(joint("j", "position"), -1, 2e-3);
}

Test(urdf, damping_and_friction_resist) {
    load_robot(
        LINK("a") LINK("b")
            JOINT("j", "prismatic", "a", "b",
                  "<axis xyz='0 0 1'/><limit lower='-9' upper='9'/><dynamics damping='10' friction='4.81'/>"),
        "");
    step(60);
    cr_assert_float_eq(joint("j", "speed"), -0.5, 2e-3);
}

Test(urdf, planar_and_floating_joints_and_a_free_base_move) {
    const char *parts = LINK("a") LINK("puck") LINK("loose")
        JOINT("p", "planar", "a", "puck", "<axis xyz='0 0 1'/>") JOINT("f", "floating", "a", "loose", "");
    load_robot(parts, "");
    call("body_set", "{'body':'puck','velocity':[1,0,2]}");
    step(60);
    cr_assert_float_eq(number(body("puck"), "position.1"), 0, 1e-3);
    cr_assert_float_eq(number(body("puck"), "position.2"), 2, 1e-3);
    cr_assert_float_eq(number(body("loose"), "position.1"), -4.905, 1e-3);
    load_robot(parts, "'free_base':true");
    step(60);
    cr_assert_float_eq(number(body("a"), "velocity.1"), -9.81, 1e-3);
}

// The base tumbles, so only motion that is measured against each joint's own parent keeps the ratio.
Test(urdf, mimics_follow_on_a_tumbling_base) {
    load_robot(LINK("a") LINK("b") LINK("c") LINK("d") JOINT("lead", "revolute", "a", "b", ABOUT_Y LIMIT)
                   JOINT("turn", "continuous", "b", "c",
                         ABOUT_Y "<origin xyz='0.3 0 0'/>"
                                 "<mimic joint='lead' multiplier='-8' offset='0.5'/>")
                       JOINT("slide", "prismatic", "a", "d", LIMIT "<mimic joint='turn' multiplier='0.05'/>"),
               "'free_base':true,'pose':{'lead':0.75}");
    cr_assert_float_eq(joint("turn", "position"), -5.5, 1e-5);
    call("body_push", "{'body':'a','angular_impulse':[0.1,0.2,0.5]}");
    call("joint_set", "{'joint':'lead','motor':{'target':0}}");
    for (int i = 0; i < 12; i++) {
        step(10);
        cr_assert_float_eq(joint("turn", "position"), -8 * joint("lead", "position") + 0.5, 5e-3);
        cr_assert_float_eq(joint("slide", "position"), 0.05 * joint("turn", "position"), 1e-3);
    }
    cr_assert_float_eq(joint("lead", "position"), 0, 1e-3);

    call("scene_save", "{'path':'exact.json','exact':true}");
    const char *later = step(10);
    call("scene_load", "{'path':'exact.json'}");
    cr_assert_str_eq(step(10), later);
}

Test(urdf, massless_links_are_folded_in_or_filled) {
    const cJSON *result = load_robot(BARE("footprint") LINK("base") BARE("cross") LINK("arm")
                                         JOINT("f", "fixed", "footprint", "base", "")
                                             JOINT("x", "revolute", "base", "cross", LIMIT)
                                                 JOINT("y", "revolute", "cross", "arm", ABOUT_Y LIMIT),
                                     "'free_base':true");
    cr_assert_eq(number(result, "bodies"), 3);
    cr_assert_float_eq(number(body("base"), "mass"), 1, 1e-6);
    cr_assert_float_eq(number(body("cross"), "mass"), 0.1, 1e-6);
    cr_assert_not_null(strstr(shown(result, "warnings"), "no mass and no shape"));
}

Test(urdf, a_slight_link_between_heavy_ones_gets_inertia_unless_told) {
    const char *ankle =
        LINK("a") "<link name='b'><inertial><mass value='0.1'/><inertia ixx='1e-6' iyy='1e-6' "
                  "izz='1e-6'/></inertial></link>" LINK("c") JOINT("x", "revolute", "a", "b", LIMIT)
                      JOINT("y", "revolute", "b", "c", ABOUT_Y LIMIT);
    cr_assert_not_null(strstr(shown(load_robot(ankle, ""), "warnings"), "very little inertia"));
    cr_assert_float_eq(number(body("b"), "inertia.0"), 0.02 * 0.03, 1e-8);
    cr_assert_eq(length(load_robot(ankle, "'exact_inertia':true"), "warnings"), 0);
    cr_assert_float_eq(number(body("b"), "inertia.0"), 1e-6, 1e-10);
}

Test(urdf, links_meet_each_other_only_if_asked) {
    const char *three = LINK("a") LINK("b") LINK("c") JOINT("x", "continuous", "a", "b", "")
        JOINT("y", "continuous", "b", "c", "<origin xyz='0.09 0 0'/>");
    load_robot(three, "");
    cr_assert_str_eq(string(call("why_no_contact", "{'a':'a','b':'c'}"), "reason"), "ignored");
    load_robot(three, "'self_collide':true");
    step(1);
    cr_assert_eq(length(call("body_contacts", "{'body':'c'}"), "contacts"), 1);
}

Test(urdf, packages_are_found_above_the_file_or_where_told) {
    const char *const folders[] = {"kit",  "kit/urdf",   "other",          "other/grip",
                                   "hand", "hand/share", "hand/share/hand"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%s", fixture_root(), folders[i]);
        cr_assert_eq(mkdir(path, 0700), 0);
    }
    write_file("kit/t.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\n");
    write_file("other/t.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 2\nf 1 2 3\nf 1 2 4\n");
#define MESH(name)                                              \
    "<link name='l'><collision><geometry><mesh filename='" name \
    "' scale='1 1 3'/></geometry></collision></link>"
    write_robot("kit/urdf/r.urdf", MESH("package://other/t.obj"));
    call("scene_load", "{'path':'kit/urdf/r.urdf'}");
    cr_assert_float_eq(number(body("l"), "bounds.max.1"), 6, 1e-4);
    write_robot("kit/urdf/r.urdf", MESH("package://renamed/t.obj"));
    const cJSON *guessed = call("scene_load", "{'path':'kit/urdf/r.urdf'}");
    cr_assert_not_null(strstr(shown(guessed, "warnings"), "are taken from above this file"));
    cr_assert_float_eq(number(body("l"), "bounds.max.1"), 3, 1e-4);
    call("scene_load", "{'path':'kit/urdf/r.urdf','robot':{'packages':{'renamed':'other'}}}");
    cr_assert_float_eq(number(body("l"), "bounds.max.1"), 6, 1e-4);

    write_file("other/grip/t.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 3\nf 1 2 3\nf 1 2 4\n");
    write_file("hand/share/hand/Left 1.OBJ", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 3\nf 1 2 3\nf 1 2 4\n");
    const char *const links[] = {MESH("package://grip/t.obj"), MESH("package://grip\\T.obj"),
                                 MESH("package://hand/left%201.obj"),
                                 MESH("file://../../other/grip/%74.obj")};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
        write_robot("kit/urdf/r.urdf", links[i]);
        call("scene_load", "{'path':'kit/urdf/r.urdf'}");
        cr_assert_float_eq(number(body("l"), "bounds.max.1"), 9, 1e-4, "%s", links[i]);
    }
    write_robot("r.urdf", MESH("file://$(find kit)/t.obj"));
    refuse("run xacro", "scene_load", "{'path':'r.urdf'}");
    write_robot("r.urdf", MESH("package://lost/t.obj"));
    refuse("`packages` can give", "scene_load", "{'path':'r.urdf'}");
}

Test(urdf, a_file_from_windows_loads_like_a_clean_one) {
    const char *clean = string(load_robot(LINK("腕"), ""), "hash");
    write_file("w.URDF",
               "\xEF\xBB\xBF\r\n<?xml version='1.0'?>\r\n\r\n<robot>\r\n" LINK("腕") "\r\n</robot>\r\n\r\n");
    cr_assert_str_eq(string(call("scene_load", "{'path':'w.URDF'}"), "hash"), clean);
}

Test(urdf, mistakes_are_named_with_their_line) {
    static const char *const cases[][2] = {
        {"line 3, column 12: ", "<link name='a'>\n<a></link >"},
        {"line 2: <link> repeats the name 'a'", BARE("a") BARE("a")},
        {"a robot has one root", BARE("a") BARE("b")},
        {"<child> names 'c', which is no link", BARE("a") JOINT("j", "fixed", "a", "c", "")},
        {"hangs from a circle", BARE("a") JOINT("j", "fixed", "a", "a", "")},
        {"a second parent",
         BARE("a") BARE("b") JOINT("j", "fixed", "a", "b", "") JOINT("k", "fixed", "a", "b", "")},
        {"got 'screw'", BARE("a") BARE("b") JOINT("j", "screw", "a", "b", "")},
        {"<axis> must not be zero",
         BARE("a") BARE("b") JOINT("j", "continuous", "a", "b", "<axis xyz='0 0 0'/>")},
        {"mimics in a circle", BARE("a") BARE("b") JOINT("j", "continuous", "a", "b", "<mimic joint='j'/>")},
        {"<mass> value must be a number, got '1,5'", "<link name='a'>" INERTIAL("1,5", "") "</link>"},
        {"link 'a': mass: must be", "<link name='a'>" INERTIAL("1e29", "") "</link>"},
        {"run xacro", "<xacro:include filename='x'/>"},
        {"<torus> is not supported",
         "<link name='a'><collision><geometry><torus/></geometry></collision></link>"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_robot("r.urdf", cases[i][1]);
        refuse(cases[i][0], "scene_load", "{'path':'r.urdf'}");
    }
    const cJSON *result = load_robot(
        LINK("a") LINK("b") JOINT("j", "revolute", "a", "b", LIMIT "<dynamics friction='1'/>") "<gazebo/>",
        "");
    cr_assert_not_null(strstr(shown(result, "warnings"), "have no friction: 1, starting with"));
    cr_assert_not_null(strstr(shown(result, "warnings"), "are ignored: 1, starting with"));
    refuse("pose must keep 'j' from -1 to 1", "scene_load", "{'path':'r.urdf','robot':{'pose':{'j':2}}}");
    refuse("pose names 'k'", "scene_load", "{'path':'r.urdf','robot':{'pose':{'k':0}}}");
    refuse("robots[1]: link 'a': name", "scene_load",
           "{'scene':{'robots':[{'path':'r.urdf'},{'path':'r.urdf'}]}}");
}

// A body spins steadily only about a principal axis, which for this tensor is [1,1,0], with a moment of 3.
Test(urdf, any_body_takes_a_centre_and_a_tensor) {
    load("{'name':'a'," CUBE
         ",'mass':2,'gravity_scale':0,'local_center':[0,0,1],'inertia_tensor':[2,2,4,1,0,0]}");
    call("body_push", "{'body':'a','angular_impulse':[3,3,0]}");
    step(60);
    cr_assert_float_eq(number(body("a"), "angular_velocity.0"), 1, 1e-4);
    cr_assert_float_eq(number(body("a"), "angular_velocity.1"), 1, 1e-4);
    cr_assert_float_eq(number(body("a"), "center_of_mass.2"), 1, 1e-4);
    refuse("inertia_tensor: needs `mass`", "body_set", "{'body':'a','mass':null}");
    refuse("must be positive definite", "body_set", "{'body':'a','inertia_tensor':[1,1,1,2,0,0]}");
    call("body_set", "{'body':'a','inertia_tensor':null,'local_center':null}");
    cr_assert_float_eq(number(body("a"), "inertia.0"), 2.0 / 6, 1e-6);
}
