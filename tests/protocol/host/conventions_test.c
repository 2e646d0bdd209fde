// The rules that all tools share: lenient names, and errors that name the cause and change nothing.
#include "tests/protocol/fixture.h"

HOST_SUITE(conventions);

Test(conventions, names_ignore_case_and_underscores) {
    call("BodyAdd",
         "{'Bodies':[{'name':'Crate','TYPE':'Kinematic','shape':'cornerWedge','size':{'Z':3,'x':1,'y':2},"
         "'angularVelocity':[0,1,0],'rotation':{'angle':3.141592653589793,'axis':[0,5,0]}}]}");
    const cJSON *state = call("body_state", "{'body':'Crate'}");
    cr_expect_str_eq(string(state, "type"), "kinematic");
    cr_expect_str_eq(shown(state, "colliders.0.size"), "[1,2,3]");
    cr_expect_float_eq(number(state, "rotation.1"), 1, 1e-6);
    refuse("no body is named 'crate'; did you mean 'Crate'?", "bodyState", "{'body':'crate'}");
    refuse("angular_velocity: given twice", "body_set",
           "{'body':'Crate','angular_velocity':[0,0,0],'angularVelocity':[0,0,0]}");
}

Test(conventions, errors_give_the_path_and_what_is_accepted) {
    load(GROUND ",{'name':'crate'," CUBE ",'position':[0,3,0]}");
    step(5);
    static const char *const cases[][3] = {
        {"bodies[1].radius: must be above 0, got -1", "body_add",
         "{'bodies':[{" BALL "},{'shape':'sphere','radius':-1}]}"},
        {"bodies[0].radius: ", "body_add", "{'bodies':[{'shape':'sphere','radius':1e-7}]}"},
        {"bodies[0].colliders[1].radius: ", "body_add",
         "{'bodies':[{'colliders':[{" BALL "},{'shape':'sphere','radius':1e-7}]}]}"},
        {"bodies[1].name: ", "body_add", "{'bodies':[{'name':'new'},{'name':'crate'}]}"},
        {"bodies[0].ignore[0]: no body", "body_add", "{'bodies':[{" BALL ",'ignore':['ghost']}]}"},
        {"bodies[0].shape: is required", "body_add", "{'bodies':[{'radius':1}]}"},
        {"bodies[0].size: is required", "body_add", "{'bodies':[{'shape':'box'}]}"},
        {"bodies[0].radius: a box", "body_add", "{'bodies':[{" CUBE ",'radius':1}]}"},
        {"did you mean 'sphere'?", "body_add", "{'bodies':[{'shape':'shpere'}]}"},
        {"bodies[0].material: no material is named 'steal'; did you mean 'steel'?", "body_add",
         "{'bodies':[{" BALL ",'material':'steal'}]}"},
        {"bodies[0].pos: unknown field; did you mean 'position'?", "body_add",
         "{'bodies':[{'pos':[0,0,0]}]}"},
        {"position: must be [x,y,z], got an array of 2", "body_add", "{'bodies':[{'position':[0,0]}]}"},
        {"position[1]: must be from -1000000000 to", "body_add", "{'bodies':[{'position':[0,2e9,0]}]}"},
        {"position.z: is required", "body_add", "{'bodies':[{'position':{'x':0,'y':0}}]}"},
        {"mass: must be a finite number, got null", "body_add", "{'bodies':[{'mass':null}]}"},
        {"mass: must be large enough", "body_add", "{'bodies':[{'mass':1e-60}]}"},
        {"rotation: must have a length above 0", "body_add", "{'bodies':[{'rotation':[0,0,0,0]}]}"},
        {"anchored: contradicts", "body_add", "{'bodies':[{'anchored':true,'type':'dynamic'}]}"},
        {"friction: belongs inside", "body_add", "{'bodies':[{'friction':1,'colliders':[{" BALL "}]}]}"},
        {"ticks: must be from 1 to 10000, got 10001", "sim_step", "{'ticks':10001}"},
        {"ticks: must be a whole number, got 1.5", "sim_step", "{'ticks':1.5}"},
        {"ticks: must be a whole number, got the string '5'", "sim_step", "{'ticks':'5'}"},
        {"tikcs: unknown field; did you mean 'ticks'?", "sim_step", "{'tikcs':5}"},
        {"must be an object, got an array", "sim_step", "[5]"},
        {"world: no world is named 'mian'", "sim_step", "{'world':'mian'}"},
        {"did you mean 'sim_step'?", "sim_stpe", "{}"},
        {"mode: must be one of stop, play, pause", "sim_control", "{'mode':'go'}"},
        {"body: is required", "whyStill", "{}"},
        {"direction: must have a length above 0", "scene_raycast", "{'direction':[0,0,0]}"},
        {"tick_rate: must be from 1", "world_set", "{'gravity':[0,0,0],'tick_rate':0}"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        refuse(cases[i][0], cases[i][1], "%s", cases[i][2]);
    }
    cr_expect_eq(number(call("world_state", "{}"), "tick"), 5);
}

Test(conventions, the_epoch_rises_on_load_stop_and_restore) {
    cr_expect_eq(number(call("world_state", "{}"), "epoch"), 0);
    cr_expect_eq(number(call("scene_load", "{'name':'cubes'}"), "epoch"), 1);
    cr_expect_eq(number(call("sim_step", "{'ticks':3}"), "epoch"), 1);
    cr_expect_eq(number(call("sim_restore", "{'tick':1}"), "epoch"), 2);
    cr_expect_eq(number(call("sim_control", "{'mode':'stop'}"), "epoch"), 3);
}

Test(conventions, lists_are_bounded_and_pages_survive_edits) {
    call("scene_load", "{'name':'wall'}");
    const cJSON *all = call("body_list", "{}");
    cr_expect(length(all, "bodies") == 100 && number(all, "total") == 101 &&
              number(all, "next_cursor") == 100);

    const cJSON *first = call("body_list", "{'match':'block3_*','limit':6,'fields':['mass','Mass','name']}");
    cr_expect_str_eq(shown(first, "bodies.5"), "{'name':'block3_5','mass':1}");
    call("body_remove", "{'body':'block3_0'}");
    const cJSON *rest = call("body_list", "{'match':'block3_*','cursor':%g}", number(first, "next_cursor"));
    cr_expect_str_eq(string(rest, "bodies.0.name"), "block3_6");
    cr_expect(length(rest, "bodies") == 4 && cJSON_IsNull(find(rest, "next_cursor")));
    refuse("fields[0]: unknown field 'velocty'; did you mean 'velocity'?", "body_list",
           "{'fields':['velocty']}");
}
