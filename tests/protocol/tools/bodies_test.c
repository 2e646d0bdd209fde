// Adding, changing, pushing and removing bodies.
#include "tests/protocol/fixture.h"

#include <math.h>

HOST_SUITE(bodies);

Test(bodies, a_field_beside_a_material_wins) {
    load("{'name':'plain'," CUBE "},{'name':'wood'," CUBE
         ",'material':'Wood Planks','friction':0.9,'friction_kinetic':0.1},"
         "{'name':'own'," CUBE ",'material':{'base':'steel','density':10}}");
    cr_expect_eq(number(body("plain"), "mass"), 1);
    cr_expect_eq(number(body("own"), "mass"), 10);
    const cJSON *wood = body("wood");
    cr_expect_eq(number(wood, "mass"), 700);
    cr_expect(number(wood, "colliders.0.friction_static") == 0.9 &&
              number(wood, "colliders.0.friction_kinetic") == 0.1);
}

Test(bodies, objects_merge_and_null_resets) {
    load("{'name':'a'," CUBE
         ",'mass':5,'gravity_scale':2,'friction':0.9,'material':{'base':'steel','density':10}}");
    call("body_set", "{'body':'a','mass':null,'friction':null,'material':{'restitution':0.25}}");
    const cJSON *state = body("a");
    cr_expect(number(state, "mass") == 10 && number(state, "gravity_scale") == 2);
    cr_expect(number(state, "colliders.0.restitution") == 0.25 &&
              number(state, "colliders.0.friction_static") == 0.74);
    call("body_set", "{'body':'a','material':{'density':null}}");
    cr_expect_eq(number(body("a"), "mass"), 7850);
    call("body_set", "{'body':'a','material':null,'name':'b'}");
    cr_expect_eq(number(body("b"), "mass"), 1);

    call("world_set", "{'gravity':[0,0,1],'sleep':false}");
    const cJSON *world = call("world_set", "{'settings':{'gravity':null}}");
    cr_expect_str_eq(shown(world, "settings.gravity"), "[0,-9.81,0]");
    cr_expect_str_eq(shown(world, "settings.sleep"), "false");
}

Test(bodies, shapes_change_live) {
    load("{'name':'a'," BALL "},{'name':'bare'}");
    call("body_set", "{'body':'a','radius':1}");
    cr_expect_float_eq(number(body("a"), "mass"), 4 * M_PI / 3, 1e-5);
    call("body_set", "{'body':'a','shape':'cylinder','height':2}");
    cr_expect_float_eq(number(body("a"), "mass"), 2 * M_PI, 1e-5);
    refuse("size: is required", "body_set", "{'body':'a','shape':'box'}");
    call("body_set", "{'body':'bare'," CUBE "}");
    cr_expect_eq(number(body("bare"), "collider_count"), 1);
}

Test(bodies, collider_picks_one_of_several) {
    load("{'name':'a','colliders':[{" CUBE "},{'name':'tip'," CUBE ",'position':[2,0,0]}]}");
    call("body_set", "{'body':'a','collider':'tip','density':3,'position':[4,0,0]}");
    cr_expect_str_eq(shown(body("a"), "center_of_mass"), "[3,0,0]");
    cr_expect_str_eq(shown(body("a"), "position"), "[0,0,0]");
    call("body_set", "{'body':'a','density':2}");
    cr_expect_eq(number(body("a"), "mass"), 4);
    refuse("collider: is required", "body_set", "{'body':'a','size':[2,2,2]}");
    refuse("did you mean 'tip'?", "body_set", "{'body':'a','collider':'top','density':1}");
    refuse("collider: must be below", "body_set", "{'body':'a','collider':2,'density':1}");
    const cJSON *page = call("bodyState", "{'body':'a','limit':1}");
    cr_expect(length(page, "colliders") == 1 && number(page, "next_cursor") == 1);
    call("body_set", "{'body':'a','colliders':[{" BALL "}]}");
    cr_expect_eq(number(body("a"), "collider_count"), 1);
}

Test(bodies, a_moving_body_can_be_anchored_and_freed) {
    load("{'name':'a'," BALL ",'velocity':[1,0,0],'angular_velocity':[0,1,0]}");
    call("body_set", "{'body':'a','lock_translation':[true,false,false]}");
    cr_expect_eq(number(body("a"), "speed"), 0);
    step(10);
    call("body_set", "{'body':'a','anchored':true}");
    cr_expect(strcmp(string(body("a"), "type"), "static") == 0 && number(body("a"), "speed") == 0);
    refuse("velocity", "body_set", "{'body':'a','velocity':[0,1,0]}");
    call("body_set", "{'body':'a','anchored':false}");
    cr_expect_str_eq(string(body("a"), "type"), "dynamic");
}

Test(bodies, an_edit_of_several_parts_is_all_or_nothing) {
    load(GROUND ",{'name':'a'," CUBE ",'position':[0,0.5,0]}");
    step(5);
    double cursor = number(call("events_read", "{}"), "next_cursor");
    refuse("ignore[0]: no body", "body_set", "{'body':'a','enabled':false,'ignore':['ghost']}");
    refuse("move_to: ", "body_set", "{'body':'a','mass':9,'move_to':[0,1,0]}");
    cr_expect_eq(length(call("events_read", "{'since':%g}", cursor), "events"), 0);
}

Test(bodies, ignore_is_mutual_whichever_side_names_it) {
    load("{'name':'a','ignore':['b']},{'name':'b','ignore':['c','c']},{'name':'c'}");
    cr_expect_str_eq(shown(body("b"), "ignore"), "['a','c']");
    call("body_set", "{'body':'b','ignore':null}");
    cr_expect_str_eq(shown(body("a"), "ignore"), "[]");
}

Test(bodies, move_to_travels_over_one_tick) {
    load("{'name':'lift','type':'kinematic'," CUBE "}");
    call("body_set", "{'body':'lift','move_to':{'x':0,'y':0.5,'z':0}}");
    cr_expect_eq(number(body("lift"), "position.1"), 0);
    step(1);
    cr_expect_float_eq(number(body("lift"), "velocity.1"), 30, 1e-4);
    call("body_set", "{'body':'lift','move_to':{'rotation':{'axis':[0,1,0],'angle':0.2}}}");
    step(3);
    cr_expect_float_eq(number(body("lift"), "position.1"), 0.5, 1e-6);
    cr_expect_float_eq(number(body("lift"), "rotation.1"), sin(0.1), 1e-6);
}

Test(bodies, pushes_follow_newton) {
    load("{'name':'a'," CUBE ",'mass':2,'gravity_scale':0},{'name':'b'," BALL
         ",'mass':1,'gravity_scale':0,'position':[0,0,50]}");
    call("body_push", "{'body':'a','force':[6,0,0],'ticks':30}");
    call("body_push", "{'body':'a','impulse':[0,0,4],'point':[0,0,0]}");
    cr_expect_eq(
        number(call("body_push", "{'radial':{'center':[0,-1,50],'radius':4,'impulse':8}}"), "pushed"), 1);
    step(60);
    cr_expect_float_eq(number(body("a"), "velocity.0"), 1.5, 1e-4);
    cr_expect_float_eq(number(body("a"), "velocity.2"), 2, 1e-4);
    cr_expect_float_eq(number(body("b"), "velocity.1"), 6, 1e-4);
    refuse("give impulse", "body_push", "{'body':'a'}");
    refuse("ticks: applies to force", "body_push", "{'body':'a','impulse':[1,0,0],'ticks':5}");
}

Test(bodies, names_are_generated_and_globs_remove) {
    const cJSON *added = call("body_add", "{'bodies':[{},{},{'name':'keep[1]'}]}");
    cr_expect_str_neq(string(added, "names.0"), string(added, "names.1"));
    cr_expect_eq(number(call("body_list", "{'match':'keep[1]'}"), "total"), 1);
    cr_expect_eq(number(call("body_remove", "{'match':'[!k]*'}"), "removed"), 2);
    cr_expect_eq(number(call("world_state", "{}"), "bodies.total"), 1);
}

Test(bodies, materials_can_be_looked_up) {
    const cJSON *brick = call("query_material", "{'material':'BRICK'}");
    cr_expect_str_eq(string(brick, "mechanical.preset"), "concrete");
    cr_expect_eq(number(brick, "mechanical.young_modulus_pa"), 30e9);
    const cJSON *unknown = call("query_material", "{'material':'glas'}");
    cr_expect(cJSON_IsFalse(find(unknown, "known")) && strstr(string(unknown, "detail"), "glass"));
    cr_expect_geq(length(call("query_material", "{}"), "materials"), 8);
}

Test(bodies, a_sleeper_that_is_edited_and_told_to_sleep_stays_asleep) {
    load("{'name':'a'," CUBE ",'sleeping':true,'ignore':['c']},{'name':'b'," CUBE
         ",'position':[9,0,0]},{'name':'c'}");
    cr_expect(cJSON_IsTrue(find(body("a"), "sleeping")));
    call("body_set", "{'body':'a','position':[0,5,0],'sleeping':true}");
    call("body_set", "{'body':'b','ignore':['c'],'sleeping':true}");
    step(10);
    cr_expect_eq(number(body("a"), "position.1"), 5);
    cr_expect_eq(number(body("b"), "position.1"), 0);
    call("body_set", "{'body':'a','position':[0,6,0]}");
    step(10);
    cr_expect_lt(number(body("a"), "position.1"), 6);
}

Test(bodies, a_value_that_would_have_no_effect_is_refused) {
    load(GROUND ",{'name':'a'," CUBE ",'position':[0,5,0],'velocity':[1,0,0]}");
    refuse("sleeping: only a dynamic body", "body_set", "{'body':'ground','sleeping':true}");
    refuse("bodies[0].sleeping: only a dynamic body", "body_add",
           "{'bodies':[{'type':'kinematic','sleeping':true}]}");
    refuse("velocity: must be zero with", "body_set", "{'body':'a','sleeping':true,'velocity':[0,1,0]}");
    refuse("bodies[0].angular_velocity: must be zero with", "body_add",
           "{'bodies':[{" CUBE ",'sleeping':true,'angular_velocity':[0,1,0]}]}");
    refuse("point: applies to force", "body_push", "{'body':'a','torque':[0,1,0],'point':[1,5,0]}");
    call("body_set", "{'body':'a','sleeping':true}");
    cr_expect_eq(number(body("a"), "speed"), 0);
}

Test(bodies, an_unknown_field_lists_each_known_one_once) {
    Buffer result = {0};
    Fault fault;
    cr_assert(!host_call(fixture_host(), tool_find("body_add", &fault),
                         parse("{'bodies':[{'wobbliness':1}]}"), &result, &fault));
    buffer_free(&result);
    const char *first = strstr(fault.reason, " position,");
    cr_expect(first && !strstr(first + 1, " position,"), "%s", fault.reason);
    refuse("did you mean 'max_seconds'? Known: world, actions, ticks", "sim_step", "{'seconds':2}");
}
