// Rigs as a client gives, changes, reads, saves and streams them.
#include "tests/protocol/fixture.h"

#include <math.h>

HOST_SUITE(rigs);

#define SKELETON                                                                                             \
    "'skeleton':[{'name':'hair2','parent':'hair1','position':[0,-0.2,0]},{'name':'hip','parent':null},"      \
    "{'name':'chest','parent':'hip','position':[0,0.3,0],'geometry':[{'shape':'box','size':[0.3,0.3,0.2]}]}" \
    ","                                                                                                      \
    "{'name':'head','parent':'chest','position':[0,0.3,0]},{'name':'hair1','parent':'head','position':[0,0," \
    "0.2]},"                                                                                                 \
    "{'name':'belly','parent':'hip','position':[0,0,-0.1],'geometry':[{'shape':'mesh',"                      \
    "'vertices':[[0,0,0],[0.1,0,0],[0,0.1,0]],'triangles':[[0,1,2]]}]}]"
#define PARTS                                                                                     \
    "'bones':{'belly':{'preset':'soft-bone','limit':{'x':[-0.2,0.4]}}},"                          \
    "'chains':{'hair':{'bones':['hair1','hair2'],'ignore_bones':'arm*'}},"                        \
    "'ragdoll':{'bones':['hip','chest'],'parents':{'head':'chest'},'tips':{'head':[0,0.2,0]}},"   \
    "'colliders':[{'bone':'hip','shape':'capsule','to':[0,0.1,0],'radius':0.05,'layer':'limb'}]," \
    "'auto_colliders':{'max_cubes':2,'bones':{'belly':'off'}}"
#define CLIP                                                                                                 \
    "'clip':{'duration':1,'tracks':{'chest':[{'time':0},{'time':0.5,'rotation':{'axis':[0,0,1],'angle':1}}]" \
    "},"                                                                                                     \
    "'impulses':[{'time':0.25,'strut_physics:impulse':{'bone':'belly','impulse':[1,0,0]}}]}"
#define DOLL(members) "{'name':'doll','type':'kinematic','position':[0,1,0],'rig':{" SKELETON "," members "}}"

static const cJSON *saved_rig(void) {
    return find(call("scene_save", "{}"), "scene.bodies.0.rig");
}

static const cJSON *set_rig(const char *members) {
    return call("body_set", "{'body':'doll','rig':{%s}}", members);
}

// Of the bone at this place in the skeleton, about Z.
static double turn_of(int bone) {
    const cJSON *pose = cJSON_GetArrayItem(find(body("doll"), "rig.pose"), bone);
    return 2 * atan2(number(pose, "rotation.2"), number(pose, "rotation.3"));
}

Test(rigs, a_pose_shows_at_once_and_a_clip_wins_over_it_and_loops) {
    load(DOLL("'pose':[{'name':'chest','rotation':{'axis':[0,0,1],'angle':0.5}}]"));
    cr_assert_float_eq(number(body("doll"), "rig.pose.3.position.0"), -0.3 * sin(0.5), 1e-6);
    set_rig("'pose':[{'name':'hip','position':[1,0,0]}]");
    cr_assert_float_eq(number(body("doll"), "rig.pose.3.position.0"), 1, 1e-6);
    set_rig(CLIP);
    step(12);
    cr_assert_float_eq(turn_of(2), 0.4, 1e-5);
    step(33);
    cr_assert_float_eq(turn_of(2), 0.5, 1e-5, "on its way back across the seam");
    step(21);
    cr_assert_float_eq(turn_of(2), 0.2, 1e-5);
    set_rig("'clip_time':0.4,'clip_speed':0");
    step(40);
    cr_assert_float_eq(turn_of(2), 0.8, 1e-5);
    cr_assert_str_eq(string(body("doll"), "rig.activity"), "resting");
    set_rig("'clip':{'loop':false,'tracks':{'chest':[{'time':0},{'time':0.1,'rotation':[0,0,1,1]}]}},'clip_"
            "speed':2");
    step(20);
    cr_assert_float_eq(turn_of(2), M_PI / 2, 1e-5);
    set_rig("'clip':null");
    cr_assert_float_eq(turn_of(2), 0, 1e-6);
}

Test(rigs, a_clip_kicks_a_part_each_time_round) {
    load(DOLL("'bones':{'belly':{'damping':1,'frequency':4}}," CLIP));
    for (int round = 0; round < 2; round++) {
        step(14);
        cr_assert_float_eq(turn_of(5), 0, 1e-4);
        step(4);
        cr_assert_gt(turn_of(5), 0.03);
        step(42);
    }
}

Test(rigs, parts_merge_by_name_and_keep_moving) {
    load(DOLL(PARTS));
    cr_assert_eq(number(call("rig_edit", "{'body':'doll','part':'belly','impulse':[1,0,0]}"), "kicked"), 1);
    step(5);
    double swing = turn_of(5);
    cr_assert_gt(swing, 0.1);
    set_rig("'bones':{'belly':{'Frequency':3,'limit':{'y':[0,0]}}},'chains':{'hair':null},'ragdoll':null");
    cr_assert_eq(turn_of(5), swing);
    cr_assert_str_eq(
        shown(saved_rig(), "bones"),
        "{'belly':{'preset':'soft_bone','frequency':3,'limit':{'x':[-0.2,0.4],'y':[0,0],'z':[-1,1]}}}");
    cr_assert(!find(saved_rig(), "chains") && !find(saved_rig(), "ragdoll"));
    set_rig("'bones':{'belly':{'frequency':null,'limit':null}},'weights':{'belly':0}");
    cr_assert_str_eq(shown(saved_rig(), "bones"), "{'belly':{'preset':'soft_bone'}}");
    step(1);
    cr_assert_eq(turn_of(5), 0);
    cr_assert(
        strstr(string(call("whyStill", "{'body':'doll'}"), "detail"), "\"belly\" is held by a weight of 0"));
    call("body_set", "{'body':'doll','rig':null}");
    cr_assert_null(find(body("doll"), "rig"));
}

Test(rigs, disabled_it_is_exactly_the_animation) {
    load(DOLL(PARTS ",'wind':[9,0,0]"));
    const char *animated = shown(body("doll"), "rig.pose");
    step(20);
    cr_assert_str_neq(shown(body("doll"), "rig.pose"), animated);
    set_rig("'enabled':false");
    cr_assert_str_eq(shown(body("doll"), "rig.pose"), animated);
    set_rig("'enabled':true");
    call("world_set", "{'rigs':{'viewpoint':[0,0,99]}}");
    step(20);
    cr_assert_str_eq(shown(body("doll"), "rig.pose"), animated);
    cr_assert(strstr(string(call("whyStill", "{'body':'doll'}"), "detail"), "rigs.range"));
    call("world_set", "{'rigs':{'viewpoint':null}}");
    step(1);
    cr_assert_str_eq(string(body("doll"), "rig.activity"), "moving");
}

Test(rigs, it_is_rewound_forked_saved_and_replayed_exactly) {
    load(DOLL(
        PARTS
        "," CLIP
        ",'weights':{'hair':0.5},'firmness':0.7,'pose':[{'name':'head','position':[0,0.4,0]}]") "," GROUND);
    call("world_set", "{'rigs':{'quality':'high','viewpoint':[1,2,3],'layers':['world','body']}}");
    step(10);
    call("rig_edit", "{'body':'doll','ragdoll':0.1,'hit':[2,0,1],'bone':'head'}");
    const char *middle = step(25);
    call("scene_save", "{'path':'exact.json','exact':true}");
    call("world_create", "{'world':'fork','from':'main'}");
    const char *end = step(40);
    cr_assert_str_eq(string(call("sim_step", "{'world':'fork','ticks':40}"), "hash"), end);
    call("sim_record", "{'path':'doll.rec'}");
    cr_assert_str_eq(string(replay("doll.rec", NULL, EXACTLY), "status"), "passed");
    cr_assert_str_eq(string(call("sim_restore", "{'tick':35}"), "hash"), middle);
    cr_assert_str_eq(step(40), end);
    call("scene_load", "{'path':'exact.json'}");
    cr_assert_str_eq(hash(), middle);
    cr_assert_str_eq(step(40), end);
}

Test(rigs, a_world_that_has_not_run_is_the_same_after_a_plain_save) {
    load(DOLL(PARTS "," CLIP ",'ragdoll_state':{'muscle':0.2}"));
    set_rig("'firmness':2,'weights':{'hair1':0.5}");
    const char *before = hash();
    call("scene_save", "{'path':'plain.json'}");
    call("scene_load", "{'path':'plain.json'}");
    cr_assert_str_eq(hash(), before);
}

Test(rigs, a_plain_save_keeps_a_ragdoll_where_it_lies) {
    load(DOLL(PARTS) "," GROUND);
    call("rig_edit", "{'body':'doll','ragdoll':0,'hit':[2,0,0],'bone':'head'}");
    step(300);
    const cJSON *lying = find(body("doll"), "rig.pose.3");
    cr_assert_lt(number(lying, "position.1"), 0.2);
    call("scene_save", "{'path':'plain.json'}");
    cr_assert_eq(length(call("scene_load", "{'path':'plain.json'}"), "warnings"), 0);
    step(10);
    cr_assert_float_eq(number(body("doll"), "rig.pose.3.position.0"), number(lying, "position.0"), 0.01);
    cr_assert_float_eq(number(body("doll"), "rig.pose.3.position.1"), number(lying, "position.1"), 0.01);
    call("rig_edit", "{'body':'doll','off':true}");
    step(10);
    cr_assert_str_eq(string(body("doll"), "rig.ragdoll.mode"), "off");
    cr_assert_float_eq(number(body("doll"), "rig.pose.3.position.1"), 1.6, 1e-6);
}

Test(rigs, a_ragdoll_that_has_fallen_out_of_the_world_is_still_saved) {
    load(DOLL(PARTS ",'ragdoll_state':{}"));
    call("rig_edit", "{'body':'doll','hit':[0,-1000,0]}");
    const char *fallen = step(120);
    cr_assert_lt(number(body("doll"), "rig.bounds.max.1"), -1000);
    call("scene_save", "{'path':'exact.json','exact':true}");
    call("scene_load", "{'path':'exact.json'}");
    cr_assert_str_eq(hash(), fallen);
}

Test(rigs, a_stream_sends_a_pose_only_while_it_changes) {
    load(DOLL("'bones':{'belly':{'damping':1}}"));
    call("stream_open", "{'topics':['rigs'],'every':100,'match':'d*'}");
    step(200);
    const cJSON *got = frames();
    cr_assert(length(got, "0.rigs.0.pose") == 6 && length(got, "1.rigs") == 0);
    set_rig("'pose':[{'name':'hip','position':[1,0,0]}]");
    step(100);
    cr_assert_str_eq(shown(frames(), "0.rigs.0.pose"), shown(body("doll"), "rig.pose"));
}

Test(rigs, a_rig_changes_nothing_about_the_bodies) {
    const char *places[2];
    for (int rigged = 0; rigged < 2; rigged++) {
        load(GROUND ",{'name':'doll'," CUBE ",'position':[0,2,0],'angular_velocity':[1,2,3]%s}",
             rigged ? ",'rig':{" SKELETON "," PARTS "}" : "");
        step(120);
        places[rigged] = shown(body("doll"), "position");
    }
    cr_assert_str_eq(places[0], places[1]);
}

Test(rigs, mistakes_are_named_and_change_nothing) {
    static const char *const cases[][2] = {
        {"rig.chains.hair.bones: the skeleton has no bone 'hiar1'; did you mean 'hair1'",
         "'chains':{'hair':{'bones':['hiar1']}}"},
        {"rig.chains.hair.bones: each must be the child", "'chains':{'hair':{'bones':['hair2','hair1']}}"},
        {"rig.chains.new.bones: is required", "'chains':{'new':{}}"},
        {"'hair1' is moved by the spring bone", "'bones':{'hair1':{}}"},
        {"rig.bones.belly.inertia: must be from 0 to 1", "'bones':{'belly':{'inertia':2}}"},
        {"did you mean 'damping'", "'bones':{'belly':{'dampng':2}}"},
        {"rig.chains.hair.max_angle: given twice", "'chains':{'hair':{'maxAngle':1,'max_angle':1}}"},
        {"rig.bones.belly.limit.x[0]: must be from", "'bones':{'belly':{'limit':{'x':[-20,20]}}}"},
        {"rig.ragdoll.parents: go round in a loop", "'ragdoll':{'parents':{'chest':'head'}}"},
        {"rig.colliders[0].size: a sphere has none",
         "'colliders':[{'bone':'hip','shape':'sphere','radius':1,'size':[1,1,1]}]"},
        {"rig.colliders[0].bone: the skeleton has no bone",
         "'colliders':[{'bone':'x','shape':'sphere','radius':1}]"},
        {"rig.pose[0].name: the skeleton has no bone", "'firmness':2,'bones':null,'pose':[{'name':'x'}]"},
        {"rising times", "'clip':{'tracks':{'hip':[{'time':1},{'time':1}]}}"},
        {"rig.clip_time: must be from 0 to 0", "'clip_time':1"},
        {"rig.weights.tail: no part is named", "'weights':{'tail':0}"},
    };
    load(DOLL(PARTS) "," GROUND);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        refuse(cases[i][0], "body_set", "{'body':'doll','rig':{%s}}", cases[i][1]);
    }
    refuse("rig.skeleton: is required", "body_set", "{'body':'ground','rig':{'firmness':2}}");
    refuse("skeleton[1].name: another bone", "body_add",
           "{'bodies':[{'rig':{'skeleton':[{'name':'a'},{'name':'a'}]}}]}");
    refuse("go round in a loop", "body_add", "{'bodies':[{'rig':{'skeleton':[{'name':'a','parent':'a'}]}}]}");
    refuse("has no rig", "rig_edit", "{'body':'ground','reset':true}");
    refuse("the ragdoll is off", "rig_edit", "{'body':'doll','hit':[1,0,0]}");
    refuse("is not one of the bones", "rig_edit", "{'body':'doll','ragdoll':0,'hit':[1,0,0],'bone':'belly'}");
    refuse("give impulse", "rig_edit", "{'body':'doll'}");
}
