// Joints whose ends hold regions of soft bodies.
#include "tests/protocol/soft/scenes.h"

HOST_SUITE(soft_joints);

#define CORNER "{'nearest':[0.5,0.5,0.5]}"

static void join(const char *joint) {
    call("joint_add", "{'joints':[{'name':'j',%s}]}", joint);
}

Test(soft_joints, a_bag_hangs_from_one_particle_with_its_weight) {
    load("{'name':'s','mass':2,'linear_damping':3,'soft':{'resolution':5,'stiffness':3000}}");
    join("'type':'ball','a':'s','region':{'nearest':[0,0.5,0]}");
    double top = number(joint_named("j"), "anchor.1");
    call("sim_step", "{'ticks':600,'until':{'asleep':'s'}}");
    const cJSON *state = call("bodyState", "{'body':'s','particles':{'nearest':[0,9,0]}}");
    EXPECT_WITHIN(number(state, "soft.particles.center.1"), top, 1e-3);
    EXPECT_WITHIN(number(joint_named("j"), "force"), 2 * 9.81, 0.05);
    cr_expect_lt(height_of("s"), -0.01, "the rest sags from that particle");
    cr_expect_eq(number(state, "soft.joint_regions"), 1);
    call("joint_remove", "{'joint':'j'}");
    cr_expect_eq(number(body("s"), "soft.joint_regions"), 0);
}

Test(soft_joints, a_swing_keeps_to_the_path_of_a_pinned_body) {
    load("{'name':'s','soft':{'resolution':4,'stiffness':3000}},"
         "{'name':'pinned','mask':0,'soft':{'resolution':4,'stiffness':3000,'pins':[{'region':" CORNER
         "}]}}");
    join("'type':'ball','a':'s','region':" CORNER);
    for (int i = 0; i < 20; i++) {
        step(15);
        EXPECT_WITHIN(height_of("s"), height_of("pinned"), 0.08);
        cr_expect_lt(height_of("s"), 0.01, "it has gained energy");
    }
}

Test(soft_joints, a_fixed_joint_holds_out_a_stiff_beam_and_feels_its_moment) {
#define BEAM                                                                                              \
    "'mass':8,'mask':0,'soft':{'size':[2,0.2,0.2],'resolution':11,'stiffness':1e7,'damping':1,'solver':'" \
    "fem'"
    load("{'name':'s'," BEAM "}},{'name':'pinned'," BEAM ",'pins':[{'region':" LEFT "}]}}");
    join("'type':'fixed','a':'s','region':" LEFT);
    call("sim_step", "{'ticks':600,'until':{'asleep':'*'}}");
    double sag = -0.1 - number(body("pinned"), "soft.bounds.min.1");
    EXPECT_WITHIN(-0.1 - number(body("s"), "soft.bounds.min.1"), sag, 0.1 * sag);
    EXPECT_WITHIN(number(joint_named("j"), "force"), 8 * 9.81, 0.5);
    EXPECT_WITHIN(number(joint_named("j"), "torque"), 8 * 9.81 * 1.0, 1.0);
}

Test(soft_joints, a_motor_turns_a_body_by_its_face) {
    load("{'name':'s','gravity_scale':0,'soft':{'resolution':3}}");
    join("'type':'hinge','a':'s','axis':[0,1,0],'motor':{'speed':4,'max_force':5},'region':" TOP);
    step(120);
    EXPECT_WITHIN(number(body("s"), "angular_velocity.1"), 4, 0.02);
    EXPECT_WITHIN(number(joint_named("j"), "speed"), 4, 0.02);
    double lost_in_spinning_up = 4 * 4 * number(body("s"), "inertia.1") / (2 * 5);
    EXPECT_WITHIN(number(joint_named("j"), "position"), 8 - lost_in_spinning_up, 0.1);
}

Test(soft_joints, two_jellies_share_momentum_until_the_joint_breaks) {
    load("{'name':'s','gravity_scale':0,'soft':{'resolution':3}},"
         "{'name':'t','gravity_scale':0,'position':[1,0,0],'soft':{'resolution':3}}");
    join("'type':'fixed','a':'s','b':'t','break_force':20,'region':" RIGHT ",'remote_region':" LEFT);
    call("body_push", "{'body':'t','impulse':[1,0,0]}");
    step(90);
    EXPECT_WITHIN(number(body("s"), "velocity.0") + number(body("t"), "velocity.0"), 1, 1e-3);
    EXPECT_WITHIN(number(body("s"), "velocity.0"), 0.5, 0.02);
    call("body_push", "{'body':'t','force':[60,0,0],'ticks':30}");
    const cJSON *run = call("sim_step", "{'ticks':30,'until':{'event':'joint_break'}}");
    cr_expect_str_eq(string(run, "stopped_by"), "until");
}

Test(soft_joints, an_end_goes_with_its_piece_and_survives_a_rebuild) {
    load("{'name':'s','mass':3,'linear_damping':3,'soft':{'resolution':4,'stiffness':3000}}");
    join("'type':'fixed','a':'s','anchor':[0,2,0],'region':" TOP);
    call("body_set", "{'body':'s','soft':{'resolution':7}}");
    EXPECT_WITHIN(number(joint_named("j"), "separation"), 0, 1e-4);
    step(30);
    call("soft_edit", "{'body':'s','cut':{'point':[0,0.16,0],'normal':[0,1,0]}}");
    cr_expect_str_eq(string(joint_named("j"), "a"), "s.1");
    call("scene_save", "{'path':'exact.json','exact':true}");
    const char *end = step(60);
    EXPECT_WITHIN(number(joint_named("j"), "force"), number(body("s.1"), "mass") * 9.81, 0.05);
    cr_expect(height_of("s") < -1 && height_of("s.1") > 0.3);
    call("scene_load", "{'path':'exact.json'}");
    cr_expect_str_eq(step(60), end);
    call("joint_set", "{'joint':'j','region':null}");
    cr_expect(number(body("s.1"), "soft.joint_regions") == 0 &&
              number(joint_named("j"), "separation") < 1e-3);
}

Test(soft_joints, a_cut_through_a_region_leaves_the_anchor_where_it_was) {
    load("{'name':'s','soft':{'resolution':4}}");
    join("'type':'ball','a':'s','region':" TOP);
    call("soft_edit", "{'body':'s','cut':{'point':[0.17,0,0],'normal':[1,0,0]}}");
    cr_expect_str_eq(string(joint_named("j"), "a"), "s");
    EXPECT_WITHIN(number(joint_named("j"), "separation"), 0, 1e-5);
    cr_expect_gt(number(joint_named("j"), "definition.anchor_a.0"), 0.1);
}

Test(soft_joints, a_region_that_cannot_be_held_is_refused) {
    load("{'name':'s','soft':{'resolution':2}},{'name':'r'," BALL "}");
#define BALL_JOINT(fields) "{'joints':[{'type':'ball'," fields "}]}"
    refuse("region: needs a soft body", "joint_add", BALL_JOINT("'a':'r','b':'s','region':" TOP));
    refuse("has no b", "joint_add", BALL_JOINT("'a':'s','remote_region':" TOP));
    refuse("run from 0 to 7", "joint_add", BALL_JOINT("'a':'s','region':{'particles':[8]}"));
    refuse("holds none", "joint_add", BALL_JOINT("'a':'s','region':{'box':{'min':[2,2,2],'max':[3,3,3]}}"));
}
