// Ownership of bodies. The fixture is one connection, so another client is a call with another key.
#include "tests/protocol/fixture.h"

HOST_SUITE(claims);

#define OWNED "'mine' is claimed by 'alice'"
#define SCENE \
    GROUND ",{'name':'mine'," CUBE ",'position':[0,0.5,0]},{'name':'free'," CUBE ",'position':[9,0.5,0]}"
#define PUSH "{'tool':'body_push','arguments':{'body':'mine','impulse':[1,0,0]}}"
#define BOB_PUSHES "{'key':'bob','body':'mine','impulse':[1,0,0]}"

static void claim_as_alice(void) {
    load(SCENE);
    step(5);
    const char *before = hash();
    cr_assert_eq(number(call("body_claim", "{'key':'alice','body':'mine','lease':10}"), "count"), 1);
    cr_assert_str_eq(hash(), before);
}

Test(claims, every_way_of_writing_is_refused_for_others_and_open_to_the_owner) {
    static const char *const writes[][2] = {
        {"body_push", "'body':'mine','impulse':[1,0,0]"},
        {"body_push", "'Radial':{'center':[1,0,0],'radius':3,'impulse':1}"},
        {"body_set", "'BODY':'mine','mass':3"},
        {"body_set", "'body':'free','ignore':['mine']"},
        {"body_add", "'bodies':[{" BALL ",'ignore':'mine'}]"},
        {"body_remove", "'body':'mine'"},
        {"body_remove", "'match':'*e'"},
        {"sim_step", "'ticks':3,'actions':[{'at':2,'tool':'body_remove','arguments':{'body':'mine'}}]"},
        {"batch", "'calls':[{'tool':'sim_step'}," PUSH "]"},
        {"scene_load", "'name':'demo'"},
        {"sim_restore", "'tick':2"},
        {"sim_control", "'mode':'stop'"},
    };
    for (size_t i = 0; i < sizeof writes / sizeof *writes; i++) {
        claim_as_alice();
        refuse(OWNED, writes[i][0], "{'key':'bob',%s}", writes[i][1]);
        call(writes[i][0], "{'key':'alice',%s}", writes[i][1]);
    }
}

Test(claims, others_may_still_read_step_try_fork_and_write_elsewhere) {
    claim_as_alice();
    call("bodyState", "{'key':'bob','body':'mine'}");
    call("sim_step", "{'key':'bob'}");
    call("sim_try", "{'key':'bob','actions':[" PUSH "]}");
    call("body_push", "{'key':'bob','radial':{'center':[9,0,0],'radius':3,'impulse':1}}");
    call("body_remove", "{'key':'bob','match':'f*'}");
    call("world_create", "{'world':'fork','from':'main'}");
    call("body_remove", "{'key':'bob','world':'fork','body':'mine'}");
    call("body_claim", "{'key':'alice','world':'fork','body':'ground'}");
    refuse("claimed by 'alice'", "world_drop", "{'key':'bob','world':'fork'}");
}

Test(claims, a_lease_runs_out_unless_it_is_renewed) {
    claim_as_alice();
    fixture_clock(9000000000, 0);
    refuse(OWNED " for another 1.0 s", "body_claim", "{'key':'bob','bodies':['free','mine']}");
    refuse(OWNED, "body_claim", "{'key':'bob','body':'mine','release':true}");
    cr_assert_str_eq(shown(call("body_claim", "{}"), "claims"),
                     "[{'body':'mine','key':'alice','seconds_left':1}]");
    call("body_claim", "{'key':'alice','lease':5}");
    fixture_clock(4000000000, 0);
    refuse(OWNED, "body_push", BOB_PUSHES);
    fixture_clock(1000000000, 0);
    call("body_push", BOB_PUSHES);
    call("body_claim", "{'key':'carol','match':'*'}");
    cr_assert_eq(number(call("body_claim", "{'key':'carol','release':true}"), "count"), 3);
    call("body_push", BOB_PUSHES);
}

Test(claims, a_claim_follows_its_body_through_renames_and_loads_and_ends_with_it) {
    claim_as_alice();
    call("body_set", "{'body':'mine','name':'other'}");
    refuse("'other' is claimed", "body_remove", "{'key':'bob','body':'other'}");
    load("{'name':'other'," CUBE "},{'name':'mine'," CUBE ",'position':[3,0,0]}");
    refuse("'other' is claimed", "body_remove", "{'key':'bob','body':'other'}");
    call("body_push", BOB_PUSHES);
    call("body_remove", "{'body':'other'}");
    call("body_add", "{'bodies':[{'name':'other'," CUBE "}]}");
    call("body_remove", "{'key':'bob','body':'other'}");
}

Test(claims, mistakes_are_refused) {
    load(SCENE);
    refuse("key: is required", "body_claim", "{'body':'mine'}");
    refuse("no body matches", "body_claim", "{'key':'a','match':'x*'}");
    refuse("lease: must be", "body_claim", "{'key':'a','body':'mine','lease':0}");
    refuse("key: must be", "sim_step", "{'key':7}");
}

Test(claims, a_joint_is_as_claimed_as_either_of_its_bodies) {
    claim_as_alice();
    refuse(OWNED, "joint_add", "{'key':'bob','joints':[{'type':'fixed','a':'free','b':'mine'}]}");
    call("joint_add", "{'joints':[{'name':'weld','type':'fixed','a':'free','b':'mine'}]}");
    call("joint_add", "{'key':'bob','joints':[{'name':'mill','type':'fixed','a':'free'}]}");
    refuse(OWNED, "joint_set", "{'key':'bob','joint':'weld','break_force':1}");
    refuse(OWNED, "joint_remove", "{'key':'bob','joint':'weld'}");
    refuse(OWNED, "joint_remove", "{'key':'bob','match':'w*'}");
    call("joint_remove", "{'key':'bob','match':'mi*'}");
}
