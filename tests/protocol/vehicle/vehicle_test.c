// Vehicles through the tools: editing, reading, explaining, saving and rewinding.
#include "tests/protocol/fixture.h"

#include <math.h>

HOST_SUITE(vehicle);

#define WHEELS(more)                                             \
    "'wheels':[{'position':[-0.85,-0.3,-1.3],'steers':true" more \
    "},{'position':[0.85,-0.3,-1.3],'steers':true" more "},"     \
    "{'position':[-0.85,-0.3,1.3]" more "},{'position':[0.85,-0.3,1.3]" more "}]"
#define DRIVEN WHEELS(",'drives':true")
#define CHASSIS "'shape':'box','size':[1.8,0.6,4],'mass':600"
#define CAR(vehicle) "{'name':'car'," CHASSIS ",'position':[0,0.73,0],'vehicle':{" vehicle "}}"

static void set(const char *vehicle) {
    call("body_set", "{'body':'car','vehicle':%s}", vehicle);
}

Test(vehicle, fields_merge_reset_and_read_back) {
    load(GROUND "," CAR(DRIVEN ",'top_speed':9"));
    cr_assert_eq(number(body("car"), "vehicle.wheels_on_ground"), 4);
    set("{'throttle':1,'motorTorque':210,'set_wheels':[{'wheel':1,'radius':0.36,'brake_torque':5}]}");
    set("{'set_wheels':[{'wheel':1,'brake_torque':null}]}");
    const cJSON *car = body("car");
    cr_assert(number(car, "vehicle.top_speed") == 9 && number(car, "vehicle.motor_torque") == 210);
    cr_assert(number(car, "vehicle.wheels.1.radius") == 0.36 &&
              number(car, "vehicle.wheels.1.brake_torque") == 0);
    cr_assert(cJSON_IsTrue(find(car, "vehicle.wheels.1.steers")) &&
              !find(car, "vehicle.wheels.1.spring_rate"));
    cr_assert_str_eq(string(car, "vehicle.wheels.3.ground"), "ground");
    const cJSON *run =
        call("sim_step", "{'ticks':200,'until':{'body':'car','field':'vehicle.speed','above':4}}");
    cr_assert_float_eq(number(run, "stepped"), 61, 1.5);
    set("{'top_speed':null}");
    cr_assert_eq(number(body("car"), "vehicle.top_speed"), 25);
    set("null");
    step(120);
    cr_assert(!find(body("car"), "vehicle") && fabs(number(body("car"), "position.1") - 0.3) < 0.01);
}

Test(vehicle, bad_input_is_refused_and_changes_nothing) {
    load(GROUND "," CAR(DRIVEN));
    refuse("vehicle.throttle: must be", "body_set", "{'body':'car','vehicle':{'throttle':2}}");
    refuse("vehicle.wheels: must have at least 1", "body_set", "{'body':'car','vehicle':{'wheels':[]}}");
    refuse("wheels[0].position: is required", "body_set",
           "{'body':'car','vehicle':{'wheels':[{'radius':1}]}}");
    refuse("vehicle.set_wheels[0].wheel: must be from 0 to 3", "body_set",
           "{'body':'car','mass':5,'vehicle':{'throttle':1,'set_wheels':[{'wheel':4}]}}");
    refuse("spring_rate", "body_set", "{'body':'car','vehicle':{'set_wheels':[{'wheel':0,'spring':4}]}}");
    refuse("vehicle.wheels: is required", "body_set", "{'body':'ground','vehicle':{'throttle':1}}");
    refuse("solid collider", "body_set", "{'body':'car','trigger':true}");
    refuse("bodies[1].vehicle: a vehicle needs a solid collider", "body_add",
           "{'bodies':[{" CUBE "},{'mass':5,'vehicle':{" DRIVEN "}}]}");
    refuse("rigid chassis", "body_add", "{'bodies':[{'soft':{},'vehicle':{" DRIVEN "}}]}");
    refuse("vehicle.recover: needs a body that is dynamic", "body_set",
           "{'body':'car','type':'static','vehicle':{'recover':true}}");
}

static void expect_hindrance(const char *words, bool fixed) {
    step(90);
    const cJSON *why = call("whyStill", "{'body':'car'}");
    cr_assert(strstr(string(why, "detail"), words), "%s", string(why, "detail"));
    if (fixed) {
        call_as_given(find(why, "fix"));
    }
}

Test(vehicle, why_still_names_each_hindrance_and_its_fixes_get_it_going) {
    load(GROUND ",{'name':'car'," CHASSIS ",'position':[0,0.3,0],'rotation':[0,0,1,0],'vehicle':{" WHEELS(
        ",'brake_torque':900") ",'auto_recover':false,'brake':1,'handbrake':true,'motor_torque':0}}");
    expect_hindrance("0 of its 4 wheels are on the ground, and it lies on its roof", true);
    step(200);
    expect_hindrance("4 of its 4 wheels are on the ground, and its brake is on", true);
    expect_hindrance("handbrake is on", true);
    expect_hindrance("no wheel drives", true);
    expect_hindrance("throttle is 0", true);
    expect_hindrance("motor_torque is 0", true);
    step(90);
    cr_assert_str_eq(string(call("whyStill", "{'body':'car'}"), "reason"), "resting");
    expect_hindrance("own brake_torque", true);
    step(60);
    cr_assert_gt(number(body("car"), "vehicle.speed"), 3.5);

    load(GROUND "," CAR(WHEELS(",'drives':true,'friction_slip':0") ",'throttle':1"));
    step(90);
    expect_hindrance("no grip", false);
    load(GROUND "," CAR(DRIVEN ",'throttle':1") ",{'type':'static'," CUBE ",'position':[0,0.5,-2.5]}");
    step(90);
    expect_hindrance("blocked", false);
    load(GROUND "," CAR(DRIVEN ",'throttle':1"));
    call("body_add", "{'bodies':[{'type':'static'," CUBE ",'position':[0,0.5,0]}]}");
    call("body_set", "{'body':'car','position':[0,1.3,0]}");
    expect_hindrance("no wheel reaches the ground", false);
}

// With a gap among the bodies' slots, which a saved scene closes.
static void load_busy_scene(void) {
    load("{'name':'gone'," CUBE ",'position':[30,0.5,0]}," GROUND
         ",{'name':'deck','shape':'box','size':[4,0.2,10],'position':[0,0.1,-8],'mass':300}," CAR(
             DRIVEN ",'throttle':1") ",{'name':'parked'," CHASSIS
                                     ",'position':[-10,0.725,0],'vehicle':{" DRIVEN "}}");
    call("body_remove", "{'body':'gone'}");
    step(90);
    set("{'steer':0.6}");
    step(3);
    cr_assert_str_eq(string(body("car"), "vehicle.wheels.0.ground"), "deck");
    cr_assert(cJSON_IsTrue(find(body("parked"), "sleeping")));
}

static const char *drive_on(void) {
    step(20);
    call("body_set", "{'body':'parked','vehicle':{'throttle':-1}}");
    return step(60);
}

Test(vehicle, rewinding_forking_and_exact_saves_continue_with_the_same_bits) {
    load_busy_scene();
    const char *wheels = shown(body("car"), "vehicle");
    call("scene_save", "{'path':'exact.json','exact':true}");
    call("world_create", "{'world':'fork','from':'main'}");
    const char *forked = string(call("sim_step", "{'world':'fork','ticks':20}"), "hash");
    const char *end = drive_on();
    call("sim_record", "{'path':'run.rec'}");
    cr_assert_str_eq(string(replay("run.rec", NULL, EXACTLY), "status"), "passed");
    call("sim_restore", "{'tick':112}");
    cr_assert_str_eq(step(1), forked);
    call("scene_load", "{'path':'exact.json'}");
    cr_assert_str_eq(shown(body("car"), "vehicle"), wheels);
    cr_assert_str_eq(drive_on(), end);
}

Test(vehicle, stop_and_plain_saves_keep_what_was_given) {
    load(GROUND "," CAR(WHEELS(",'spring_rate':15000") ",'steer':-0.5,'boost':true,'set_wheels':[{'wheel':2,'"
                                                       "motor_torque':90,'steer_angle':6.3}]"));
    const char *start = hash();
    const char *end = step(60);
    call("sim_control", "{'mode':'stop'}");
    cr_assert_str_eq(hash(), start);
    call("scene_save", "{'path':'plain.json'}");
    call("scene_load", "{'path':'plain.json'}");
    cr_assert_str_eq(hash(), start);
    cr_assert_str_eq(step(60), end);
    set("{'brake':0.1}");
    cr_assert_str_neq(hash(), end);
}
