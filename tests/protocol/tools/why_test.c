// whyStill and why_no_contact: each reason, and that its fix removes it.
#include "tests/protocol/fixture.h"

HOST_SUITE(why);

#define IN_THE_AIR CUBE ",'position':[0,9,0]"
#define ON_THE_GROUND CUBE ",'position':[0,0.5,0]"

static const cJSON *why_still(void) {
    return call("whyStill", "{'body':'it'}");
}

static void check_reason(const char *reason, const char *detail) {
    const cJSON *answer = why_still();
    cr_assert_str_eq(string(answer, "reason"), reason);
    cr_assert(strstr(string(answer, "detail"), detail), "%s", string(answer, "detail"));
    call_as_given(find(answer, "fix"));
    cr_assert_str_neq(shown(why_still(), "reason"), shown(answer, "reason"), "the fix left it %s", reason);
}

// For a body in the air, removing the cause must make it fall.
static void check_hanging(const char *fields, const char *reason, const char *detail) {
    load("{'name':'it',%s}", fields);
    step(60);
    check_reason(reason, detail);
    step(1);
    cr_assert_str_eq(shown(why_still(), "reason"), "null");
    cr_assert_str_eq(shown(why_still(), "fix"), "null");
}

Test(why, no_body) {
    check_hanging(IN_THE_AIR ",'type':'none'", "noBody", "none");
}

Test(why, simulation_not_stepping) {
    load("{'name':'it'," IN_THE_AIR "}");
    check_reason("simulationNotStepping", "edit mode");
}

Test(why, disabled) {
    check_hanging(IN_THE_AIR ",'enabled':false", "disabled", "disabled");
}

Test(why, static_body) {
    check_hanging(IN_THE_AIR ",'anchored':true", "static", "static");
}

Test(why, kinematic) {
    check_hanging(IN_THE_AIR ",'type':'kinematic'", "kinematic", "move_to");
}

Test(why, infinite_mass) {
    check_hanging(IN_THE_AIR ",'trigger':true", "infiniteMass", "no solid collider");
}

Test(why, translation_locked) {
    check_hanging(IN_THE_AIR ",'lock_translation':[true,true,false]", "translationLocked", "-9.81");
    cr_assert_str_eq(shown(body("it"), "lock_translation"), "[true,false,false]");
}

Test(why, gravity_disabled) {
    check_hanging(IN_THE_AIR ",'gravity_scale':0", "gravityDisabled", "gravity_scale");
    call("world_set", "{'gravity':[0,0,0]}");
    call("body_set", "{'body':'it','velocity':[0,0,0]}");
    check_reason("gravityDisabled", "world's gravity");
}

Test(why, asleep) {
    load(GROUND ",{'name':'it'," ON_THE_GROUND "}");
    step(60);
    check_reason("asleep", "\"ground\"");
}

Test(why, outside_island) {
    load(GROUND ",{'name':'it'," ON_THE_GROUND "}");
    step(60);
    call("body_set", "{'body':'it','sleeping':false}");
    check_reason("outsideIsland", "woken");
}

Test(why, resting) {
    load(GROUND ",{'name':'it'," ON_THE_GROUND ",'can_sleep':false}");
    step(60);
    cr_assert_str_eq(string(why_still(), "reason"), "resting");
    cr_assert(strstr(string(why_still(), "detail"), "\"ground\""));
}

Test(why, about_to_move) {
    step(1);
    call("body_add", "{'bodies':[{'name':'it'," IN_THE_AIR "}]}");
    check_reason("aboutToMove", "-9.81");
}

Test(why, a_fix_names_its_world) {
    load("{'name':'it'," IN_THE_AIR "}");
    call("world_create", "{'world':'fork','from':'main'}");
    cr_assert_str_eq(string(call("whyStill", "{'world':'fork','body':'it'}"), "fix.arguments.world"), "fork");
}

Test(why, following_the_fixes_brings_two_bodies_into_contact) {
    call("scene_load", "{'scene':{'settings':{'gravity':[0,0,0]},'bodies':[{'name':'a','type':'static'," CUBE
                       ",'mask':2,'trigger':true},"
                       "{'name':'b','type':'kinematic'," BALL
                       ",'position':[3,0,0],'enabled':false,'can_collide':false,'ignore':['a']}]}}");
    static const char *const reasons[] = {"disabled", "trigger",        "cannotCollide", "filtered",
                                          "ignored",  "neitherDynamic", "apart",         "notStepped"};
    for (size_t i = 0; i < sizeof reasons / sizeof *reasons; i++) {
        const cJSON *answer = call("why_no_contact", "{'a':'a','b':'b'}");
        cr_assert_str_eq(string(answer, "reason"), reasons[i]);
        call_as_given(find(answer, "fix"));
    }
    cr_assert_str_eq(shown(call("why_no_contact", "{'a':'a','b':'b'}"), "reason"), "null");
    call("body_set", "{'body':'b','colliders':[]}");
    cr_assert_str_eq(string(call("why_no_contact", "{'a':'a','b':'b'}"), "detail"), "\"b\" has no collider");
}

Test(why, a_push_that_friction_holds_is_named) {
    load(GROUND ",{'name':'a'," CUBE ",'mass':10,'position':[0,0.5,0]}");
    step(60);
    call("body_push", "{'body':'a','force':[5,0,0],'ticks':100}");
    step(20);
    const cJSON *why = call("whyStill", "{'body':'a'}");
    cr_expect_str_eq(string(why, "reason"), "resting");
    cr_expect(strstr(string(why, "detail"), "[0.5, -9.81, 0] m/s^2"), "%s", string(why, "detail"));
}
