// scene_check. Each fault is shown to be one by stepping, and each fix is sent, checked again and stepped.
#include "protocol/builtin_scenes.h"
#include "protocol/json/buffer.h"
#include "tests/protocol/fixture.h"

#include <math.h>
#include <string.h>

HOST_SUITE(scene_check);

#define CRATE(more) "{'name':'crate'," CUBE "," more "}"
#define TILE(name, x) \
    "{'name':'" name "','type':'static','shape':'box','size':[4,0.5,4],'position':[" x ",-0.25,0]}"
#define PEBBLE(x) "{'name':'pebble','shape':'sphere','radius':0.05,'position':[" x ",1,0]}"
#define CAR(wheel)                                                                                    \
    GROUND ",{'name':'car','shape':'box','size':[1.8,0.6,4],'position':[0,1,0],'mass':600,'vehicle':" \
           "{'wheels':[{'position':[-1,%g,-1]" wheel "},{'position':[1,%g,-1]" wheel "},"             \
           "{'position':[-1,%g,1]" wheel "},{'position':[1,%g,1]" wheel "}]}}"

static const cJSON *check(void) {
    return call("scene_check", "{}");
}

static void expect_quiet(void) {
    cr_expect_str_eq(shown(check(), "findings"), "[]");
}

static void load_jointed(const char *bodies, const char *joints) {
    call("scene_load", "{'scene':{'bodies':[%s],'joints':[%s]}}", bodies, joints);
}

// The worst finding must be of this kind, and its fix must leave none.
static const cJSON *cure(const char *kind, const char *words) {
    const char *before = hash();
    const cJSON *found = check();
    cr_assert_str_eq(hash(), before);
    cr_assert_gt(length(found, "findings"), 0, "no %s", kind);
    const cJSON *finding = find(found, "findings.0");
    cr_assert_str_eq(string(finding, "kind"), kind, "%s", shown(found, "findings"));
    cr_expect(strstr(string(finding, "detail"), words), "%s", string(finding, "detail"));
    call_as_given(find(finding, "fix"));
    cr_expect_str_eq(shown(check(), "findings"), "[]", "after %s: %s", shown(finding, "fix"),
                     shown(check(), "findings"));
    return finding;
}

static double height_after(const char *name, int ticks) {
    step(ticks);
    return number(body(name), "position.1");
}

// What the scene does when left alone.
static double height_uncured(const char *name, int ticks) {
    double height = height_after(name, ticks);
    call("sim_control", "{'mode':'stop'}");
    return height;
}

static void expect_stays(const char *name, double tolerance) {
    const cJSON *before = body(name);
    step(60);
    for (int axis = 0; axis < 3; axis++) {
        double moved = cJSON_GetArrayItem(find(body(name), "position"), axis)->valuedouble -
                       cJSON_GetArrayItem(find(before, "position"), axis)->valuedouble;
        cr_expect_lt(fabs(moved), tolerance, "%s moved %g along axis %d", name, moved, axis);
    }
}

// Cubes named c0, c1 and so on, after the ground.
static void load_cubes(int count, int across, double pitch_x, double pitch_y, double first_y) {
    Buffer text = {0};
    for (int i = 0; i < count; i++) {
        int row = i / across;
        buffer_printf(&text, ",{'name':'c%d'," CUBE ",'position':[%g,%g,0]}", i, i % across * pitch_x,
                      first_y + row * pitch_y);
    }
    load(GROUND "%s", buffer_text(&text));
    buffer_free(&text);
}

Test(scene_check, built_in_scenes_are_quiet_as_built_and_while_they_run) {
    for (const BuiltinScene *scene = builtin_scenes; scene->name; scene++) {
        call("scene_load", "{'name':'%s'}", scene->name);
        cr_expect_str_eq(shown(check(), "findings"), "[]", "%s: %s", scene->name, shown(check(), "findings"));
        step(80);
        const cJSON *found = check();
        // The wind may have carried a scrap of the flag past the edge of the ground.
        bool scrap = strcmp(scene->name, "flag") == 0 && strstr(shown(found, "findings"), "over_nothing");
        cr_expect_eq(number(found, "total"), scrap, "%s: %s", scene->name, shown(found, "findings"));
    }
}

Test(scene_check, sound_scenes_are_quiet) {
    load_cubes(60, 10, 1, 1, 0.5);
    expect_quiet();
    call("scene_load",
         "{'scene':{'settings':{'gravity':[0,0,0]},'bodies':[" CRATE("'mass':1e9") "," PEBBLE("0") "]}}");
    expect_quiet();
    load_jointed(CRATE("'position':[0,5,0]") ",{'name':'link'," CUBE ",'position':[0.5,5,0]}",
                 "{'type':'ball','a':'crate'},{'type':'ball','a':'link','b':'crate'}");
    expect_quiet();
    load("{'name':'sea','type':'static','shape':'box','size':[9,9,9],'trigger':true,'liquid':{}}," CRATE(
        "'position':[0,6,0],'material':'wood'"));
    expect_quiet();
    load(TILE("far", "10") "," CRATE("'position':[0,5,0],'velocity':[10,0,0]"));
    expect_quiet();
    load(GROUND "," CRATE("'position':[0,0.5,0],'mass':1e5") ",{'name':'feather'," CUBE
                                                             ",'position':[0,1.5,0]}");
    expect_quiet();
    load(TILE("left", "-2") "," TILE("right", "2") "," TILE("beyond_a_ditch", "8") "," PEBBLE("0"));
    expect_quiet();
    load(GROUND "," TILE("left", "-2.1") "," TILE("right", "2.1") "," PEBBLE("0"));
    expect_quiet();
}

Test(scene_check, a_sunken_stack_rises_whole) {
    load_cubes(3, 1, 0, 1, 0.2);
    const cJSON *finding = cure("overlap", "\"c0\" overlaps \"ground\" by 0.3 m");
    cr_expect_str_eq(shown(finding, "bodies"), "['c0','ground']");
    cr_expect_float_eq(number(body("c2"), "position.1"), 2.5, 1e-3);
    expect_stays("c2", 0.005);
}

Test(scene_check, a_squeezed_wall_is_spread_and_stays_a_wall) {
    load_cubes(24, 8, 0.9, 1, 0.5);
    for (int round = 0; round < 3 && length(check(), "findings") > 0; round++) {
        call_as_given(find(check(), "findings.0.fix"));
    }
    expect_quiet();
    cr_expect_float_eq(number(body("c23"), "position.1"), 2.5, 0.01);
    expect_stays("c7", 0.005);
}

Test(scene_check, a_crowd_in_one_spot_is_one_finding) {
    load_cubes(400, 400, 0, 0, 0.5);
    cr_expect_eq(number(check(), "total"), 1);
    const cJSON *finding = cure("overlap", "400 bodies");
    cr_expect(number(finding, "body_count") == 400 && length(finding, "bodies") == 8);
}

Test(scene_check, a_body_deep_in_the_floor_comes_out_on_top) {
    load(GROUND "," CRATE("'position':[0,-0.8,0]"));
    cure("overlap", "ground");
    cr_expect_float_eq(height_after("crate", 60), 0.5, 0.005);
    load(GROUND ",{'name':'jelly','position':[0,0.2,0],'soft':{'resolution':3}}");
    cure("overlap", "jelly");
    cr_expect_gt(height_after("jelly", 20), 0.45);
}

Test(scene_check, jointed_bodies_move_together_or_ignore) {
    const char *pair =
        GROUND "," CRATE("'position':[0,0.3,0]") ",{'name':'top'," CUBE ",'position':[0,1.2,0]}";
    load_jointed(pair, "{'type':'fixed','a':'top','b':'crate'}");
    cure("overlap", "pushed out");
    expect_stays("top", 0.005);
    load_jointed(pair, "{'type':'fixed','a':'top','b':'crate'},{'type':'hinge','a':'top','axis':[0,1,0]}");
    cure("overlap", "joints hold it");
    expect_stays("crate", 0.005);
}

Test(scene_check, a_bowl_left_as_its_hull_is_opened) {
    load("{'name':'bowl','type':'static','shape':'mesh','vertices':[[0,0,0],[3,3,3],[3,3,-3],[-3,3,-3],[-3,3,"
         "3]],"
         "'triangles':[[0,1,2],[0,2,3],[0,3,4],[0,4,1]]}," PEBBLE("0"));
    cure("overlap", "convex hull");
    cr_expect_lt(height_after("pebble", 60), 0.2);
}

Test(scene_check, gaps_in_a_floor_are_filled) {
    static const char *const floors[] = {
        TILE("left", "-2.1") "," TILE("right", "2.1"), TILE("left", "-4") "," TILE("right", "4"),
        "{'name':'floor','type':'static','rotation':{'axis':[0,1,0],'angle':0.5},'colliders':["
        "{'name':'a','shape':'box','size':[4,1,4],'position':[-2.1,-0.5,0],'material':'ice'},"
        "{'name':'b','shape':'box','size':[1,4,4],'position':[2.1,-0.5,0],'rotation':{'axis':[0,0,1],'angle':"
        "1.5707963}}]}",
        "{'type':'static','shape':'heightfield','rows':2,'cols':2,'size':[4,4],'heights':[0,0,0,0],'position'"
        ":[-2.1,0,0]},"
        "{'type':'static','shape':'mesh','fit':'exact','vertices':[[0.1,0,-2],[0.1,0,2],[4,0,2],[4,0,-2]],'"
        "triangles':[[0,1,2],[0,2,3]]}"};
    for (size_t i = 0; i < sizeof floors / sizeof *floors; i++) {
        load("%s," PEBBLE("0"), floors[i]);
        cr_expect_lt(height_uncured("pebble", 60), -1);
        cr_expect_eq(number(check(), "total"), 1);
        cure("floor_gap", "\"pebble\" is over it");
        cr_expect_float_eq(height_after("pebble", 60), 0.05, 0.005);
    }
    load(TILE("left", "-2.1") "," TILE("right", "2.1") "," PEBBLE("1"));
    cr_expect_str_eq(string(cure("floor_gap", "0.2 m"), "severity"), "warning");
}

Test(scene_check, bodies_over_nothing_get_a_ground) {
    load(TILE("tile", "0") "," CRATE("'position':[9,3,0],'velocity':[8,0,0]") "," PEBBLE("-9"));
    cr_expect_lt(height_uncured("crate", 90), -1);
    cure("over_nothing", "2 bodies");
    cr_expect_float_eq(height_after("crate", 180), 0.5, 0.01);
    call("scene_load", "{'scene':{'settings':{'gravity':[5,0,0]},'bodies':[" CRATE("'mask':2") "]}}");
    cr_expect_str_eq(string(cure("over_nothing", "crate"), "severity"), "note");
    expect_stays("crate", 0.01);
    load(TILE("tile", "0") ",{'name':'walker','character':{},'position':[9,2,0]}");
    cure("over_nothing", "walker");
    cr_expect_gt(height_after("walker", 60), 0);
}

Test(scene_check, a_scene_with_z_up_gets_its_gravity) {
    load("{'type':'static','shape':'box','size':[20,20,1],'position':[0,0,-0.5]}," CRATE(
        "'position':[0,0,2]"));
    cure("z_up", "Z up");
    step(90);
    cr_expect_float_eq(number(body("crate"), "position.2"), 0.5, 0.005);
}

Test(scene_check, whatever_lets_a_body_through_its_floor_is_undone) {
    static const char *const cases[][3] = {
        {"'trigger':true", "'mass':1", "\"floor\" is a trigger"},
        {"'can_collide':false", "'mass':1", "can_collide"},
        {"'enabled':false", "'mass':1", "disabled"},
        {"'group':2", "'mask':1", "mask 1"},
        {"'friction':1", "'ignore':['floor']", "ignore"},
        {"'friction':1", "'trigger':true,'mass':1", "\"crate\" is a trigger"},
        {"'trigger':true,'mask':0", "'group':0,'can_collide':false,'ignore':['floor']", "trigger"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        load("{'name':'floor','type':'static','shape':'box','size':[9,1,9],'position':[0,-0.5,0],%s}," CRATE(
                 "'position':[0,1,0],%s"),
             cases[i][0], cases[i][1]);
        cr_expect_lt(height_uncured("crate", 60), -1);
        cure("falls_through", cases[i][2]);
        cr_expect_float_eq(height_after("crate", 60), 0.5, 0.005);
    }
}

Test(scene_check, a_body_under_its_floor_is_put_back) {
    static const char *const bodies[] = {BALL, "'character':{}", "'soft':{'resolution':2}"};
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
        load("{'name':'hill','type':'static','shape':'heightfield','rows':2,'cols':2,'size':[9,9],"
             "'heights':[5,5,5,5]},{'name':'it','position':[1,2,1],%s}",
             bodies[i]);
        cure("under_floor", "hill");
        cr_expect_float_eq(height_after("it", 60), i == 1 ? 5.9 : 5.5, 0.05, "%s", bodies[i]);
    }
    load(GROUND "," CRATE("'position':[0,1,0],'mask':2"));
    cr_expect_lt(height_after("crate", 90), -5);
    cure("falls_through", "has fallen through");
    cr_expect_float_eq(height_after("crate", 30), 0.5, 0.005);
}

Test(scene_check, a_body_without_a_collider_gets_one) {
    load(GROUND ",{'name':'ghost','position':[0,0.2,0],'mass':3}");
    cure("no_collider", "falls through everything");
    expect_stays("ghost", 0.005);
    load(GROUND "," CRATE("'trigger':true"));
    cure("no_collider", "no mass");
}

Test(scene_check, light_bodies_under_heavy_ones_are_made_heavier) {
    for (int drop = 0; drop < 2; drop++) {
        load(GROUND "," CRATE("'position':[0,0.5,0]") ",{'name':'second'," CUBE ",'position':[0,1.5,0]},"
                                                      "{'name':'anvil'," CUBE
                                                      ",'mass':1e7,'position':[0,%g,0]}",
             2.5 + 0.1 * drop);
        cr_expect_lt(height_uncured("anvil", 90), 2.3);
        cure("mass_ratio", drop ? "will land on" : "rests on");
        cr_expect_float_eq(height_after("anvil", 90), 2.5, 0.02);
    }
    load_jointed("{'name':'first'," BALL ",'mass':0.01,'position':[0,-1,0]},{'name':'second'," BALL
                 ",'mass':0.01,'position':[0,-2,0]}," CRATE("'mass':1e5,'position':[0,-3,0]"),
                 "{'type':'rod','a':'first','anchor':[0,0,0]},{'type':'rod','a':'second','b':'first'},"
                 "{'name':'hook','type':'rod','a':'crate','b':'second'}");
    cr_expect_lt(height_uncured("crate", 60), -3.3);
    cr_expect_str_eq(string(cure("mass_ratio", "is jointed to"), "joint"), "hook");
    expect_stays("crate", 0.03);
}

Test(scene_check, a_default_density_beside_a_material_is_raised) {
    load(GROUND "," CRATE("'position':[0,0.5,0]") ",{'name':'log'," CUBE
                                                  ",'material':'wood','position':[0,1.5,0]}");
    cr_expect_str_eq(string(cure("default_density", "1 kg at 1 kg/m^3"), "severity"), "warning");
    cr_expect_float_eq(number(body("crate"), "mass"), 600, 0.1);
}

Test(scene_check, violated_joints_are_fitted_to_their_bodies) {
    static const char *const types[] = {"fixed",       "hinge",     "ball", "prismatic",
                                        "cylindrical", "universal", "plane"};
    static const char *const still =
        "'gravity_scale':0,'position':[1,2,3],'rotation':{'axis':[1,2,3],'angle':1}";
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        call("scene_load",
             "{'scene':{'bodies':[" CRATE("%s") "],'joints':[{'type':'%s','a':'crate',"
                                                "'anchor_a':[0,0,0],'anchor_b':[0,0,0],'rotation_a':[0,0,0,1]"
                                                ",'rotation_b':[0,0,0,1]}]}}",
             still, types[i]);
        cure("joint_violated", types[i]);
        expect_stays("crate", 1e-3);
    }
    load_jointed(CRATE("'position':[0,-3,0]"), "{'type':'rope','a':'crate','anchor':[0,0,0],'length':1}");
    cure("joint_violated", "out by 2 m");
    expect_stays("crate", 0.01);
    load_jointed(
        CRATE("'mass':1") ",{'name':'twin'," CUBE ",'position':[3,0,0]}",
        "{'type':'prismatic','a':'crate','axis':[1,0,0]},{'type':'prismatic','a':'twin','axis':[1,0,0]},"
        "{'type':'mimic','a':'twin','b':'crate','ratio':2,'offset':0.5}");
    cure("joint_violated", "mimic");
    expect_stays("twin", 1e-3);
    load_jointed(CRATE("'mass':1"), "{'type':'prismatic','a':'crate','axis':[1,0,0],'limits':[1,2]}");
    cure("joint_past_limit", "[1, 2]");
    expect_stays("crate", 1e-3);
    load_jointed(CRATE("'mass':10"), "{'type':'fixed','a':'crate','break_force':50}");
    cr_expect_lt(height_uncured("crate", 60), -1);
    cure("weak_joint", "98.1 N");
    expect_stays("crate", 0.01);
}

Test(scene_check, millimetres_become_metres) {
    load_jointed(
        "{'type':'static','shape':'heightfield','rows':2,'cols':2,'size':[9000,9000],'heights':[100,100,100,"
        "100]},"
        "{'name':'crate','shape':'box','size':[500,500,500],'position':[0,1000,0]},"
        "{'name':'bob','position':[2000,1000,0],'colliders':[{'shape':'capsule','radius':35,'height':70},"
        "{'shape':'hull','position':[0,90,0],'points':[[0,0,0],[90,0,0],[0,90,0],[0,0,90]]}]}",
        "{'type':'prismatic','a':'bob','axis':[0,1,0],'limits':[-200,0]}");
    cr_expect_gt(height_uncured("crate", 90), 980);
    cure("millimetres", "500 m long");
    cr_expect_float_eq(height_after("crate", 90), 0.35, 0.005);
    cr_expect_float_eq(number(body("bob"), "position.1"), 0.8, 0.005);
    load(GROUND "," PEBBLE("3") ",{'name':'crate','shape':'box','size':[400,300,400],'position':[0,1,0]}");
    cure("millimetres", "400 m long");
    cr_expect_float_eq(height_after("crate", 90), 0.15, 0.005);
}

Test(scene_check, a_small_part_and_what_drives_bodies_are_scaled_with_the_scene) {
    load_jointed("{'type':'static','shape':'box','size':[9000,100,9000],'position':[0,-50,0]},"
                 "{'name':'screw','shape':'box','size':[8,15,8],'position':[-900,7.5,0],'mass':0.01},"
                 "{'name':'drone','shape':'sphere','radius':50,'position':[0,500,900],'mass':1,"
                 "'movers':[{'type':'align_position','position':[2000,500,900],'max_speed':500}]},"
                 "{'name':'pinion','shape':'sphere','radius':50,'position':[0,500,0],'mass':1},"
                 "{'name':'rack','shape':'box','size':[400,50,50],'position':[0,800,0],'mass':1},"
                 "{'name':'lift','shape':'sphere','radius':50,'position':[0,500,-900],'mass':1},"
                 "{'name':'river','shape':'box','size':[99,99,99],'position':[3000,0,0],"
                 "'liquid':{'current':[200,0,0]}}",
                 "{'type':'hinge','a':'pinion','axis':[0,0,1],'motor':{'speed':1}},"
                 "{'type':'prismatic','a':'rack','axis':[1,0,0]},"
                 "{'type':'mimic','a':'rack','b':'pinion','ratio':50},"
                 "{'type':'prismatic','a':'lift','axis':[0,1,0],'motor':{'target':900,'max_speed':100}}");
    cure("millimetres", "no dynamic body is small");
    step(60);
    cr_expect_float_eq(number(body("screw"), "position.1"), 0.0075, 0.001);
    cr_expect_float_eq(number(body("drone"), "position.0"), 0.5, 0.02);
    cr_expect_float_eq(number(body("rack"), "position.0"), 0.05, 0.005);
    cr_expect_float_eq(number(body("lift"), "position.1"), 0.6, 0.01);
    cr_expect_float_eq(number(body("river"), "liquid.current.0"), 0.2, 1e-6);
}

Test(scene_check, one_body_in_millimetres_is_brought_near) {
    load(GROUND "," PEBBLE("3") ",{'name':'chair','shape':'box','size':[450,900,450],'position':[0,450,0]}");
    cure("millimetres", "900 m long");
    cr_expect_float_eq(height_after("chair", 30), 0.45, 0.005);
    load(TILE("floor",
              "0") "," PEBBLE("1") ",{'name':'tray','shape':'box','size':[600,3,400],'position':[0,0.1,0]}");
    cure("millimetres", "600 m long");
}

Test(scene_check, a_floor_that_was_left_dynamic_is_made_static) {
    load(
        CRATE("'position':[0,2,0]") ",{'name':'floor','shape':'box','size':[20,1,20],'position':[0,-0.5,0]}");
    cr_expect_lt(height_uncured("crate", 60), -1);
    cr_expect_str_eq(string(cure("over_nothing", "its type is dynamic"), "severity"), "warning");
    cr_expect_float_eq(height_after("crate", 90), 0.5, 0.005);
}

Test(scene_check, a_heavy_jelly_is_stiffened) {
    load(GROUND ",{'name':'jelly','position':[0,0.5,0],'density':1000,'soft':{'resolution':4}}");
    cr_expect_lt(height_uncured("jelly", 40), 0.35);
    cure("too_soft", "300 Pa");
    cr_expect_gt(height_after("jelly", 40), 0.45);
}

Test(scene_check, a_car_is_put_on_its_springs) {
    load(CAR(",'spring_rate':500"), -0.3, -0.3, -0.3, -0.3);
    step(90);
    cr_expect_gt(number(body("car"), "vehicle.wheels.0.stop_impulse"), 0);
    cure("bottomed_out", "5886 N");
    step(90);
    cr_expect_eq(number(body("car"), "vehicle.wheels.0.stop_impulse"), 0);
    load(CAR(""), 0.6, 0.6, 0.6, 0.6);
    cr_expect_float_eq(height_uncured("car", 90), 0.3, 0.01);
    cure("wheels_buried", "belly");
    cr_expect_gt(height_after("car", 90), 0.4);
}

Test(scene_check, a_bullet_gets_its_sweep) {
    load(GROUND ",{'name':'shot','shape':'sphere','radius':0.05,'position':[0,5,0],'velocity':[0,-500,0],'"
                "ccd':false}");
    cr_expect_lt(height_uncured("shot", 5), -1);
    cure("tunnelling", "8.33 m");
    cr_expect_gt(height_after("shot", 5), 0);
}

Test(scene_check, findings_are_ordered_paged_and_filtered) {
    load_cubes(30, 30, 1.5, 0, 0.45);
    call("body_set", "{'body':'c7','position':[10.5,0,0]}");
    const cJSON *page = check();
    cr_expect(number(page, "total") == 30 && length(page, "findings") == 20 &&
              number(page, "next_cursor") == 20);
    cr_expect_str_eq(string(page, "findings.0.bodies.0"), "c7");
    page = call("scene_check", "{'cursor':20}");
    cr_expect(length(page, "findings") == 10 && cJSON_IsNull(find(page, "next_cursor")));
    cr_expect_eq(number(call("scene_check", "{'match':'c1?'}"), "total"), 10);
    cr_expect_eq(number(call("scene_check", "{'severity':'error'}"), "total"), 1);
    cr_expect_eq(length(call("scene_check", "{'cursor':4294967295}"), "findings"), 0);
    refuse("limit", "scene_check", "{'limit':0}");

    const char *before = hash();
    call("world_create", "{'world':'fork','from':'main'}");
    call_as_given(find(call("scene_check", "{'world':'fork'}"), "findings.0.fix"));
    cr_expect_str_eq(hash(), before);
    page = call("batch", "{'world':'fork','calls':[{'tool':'scene_check'}]}");
    cr_expect_eq(number(page, "results.0.total"), 29);
    cr_expect_str_eq(string(page, "results.0.findings.0.fix.arguments.world"), "fork");
}

Test(scene_check, loading_warns_once_of_each_kind_but_not_of_a_run) {
    const cJSON *loaded =
        call("scene_load", "{'scene':{'bodies':[" GROUND "," CRATE(
                               "'position':[0,0,0]") ",{" CUBE ",'position':[3,0.1,0]}," PEBBLE("70") "]}}");
    cr_assert_eq(length(loaded, "warnings"), 2);
    cr_expect(strstr(string(loaded, "warnings.0"), "\"crate\" overlaps"));
    cr_expect(strstr(string(loaded, "warnings.1"), "\"pebble\" has nothing under it"));
    step(1);
    call("scene_save", "{'path':'run.json','exact':true}");
    cr_expect_eq(length(call("scene_load", "{'path':'run.json'}"), "warnings"), 0);
}
