// Fracture: when it happens, what the fragments keep, and that time travel passes through it.
#include "tests/protocol/fixture.h"

#include <math.h>

HOST_SUITE(fracture);

#define SLAB                                                                                     \
    "{'name':'slab','shape':'box','size':[1,0.2,1],'position':[0,0.1,0],'material':'concrete','" \
    "destructible':true}"
#define HAMMER \
    "{'name':'hammer','shape':'sphere','radius':0.1,'mass':50,'position':[0.1,0.5,0],'velocity':[0,-7,0]}"

static bool is_broken(const char *name) {
    return cJSON_IsTrue(find(body(name), "destructible.broken"));
}

static int body_count(void) {
    return (int)number(call("world_state", "{}"), "bodies.total");
}

static void strike(const char *part, double mass, double speed) {
    load("{'name':'part','destructible':true,%s},{'name':'ball','shape':'sphere','radius':0.1,'gravity_scale'"
         ":0,"
         "'mass':%.9g,'position':[0,1.11,0],'velocity':[0,%g,0]}",
         part, mass, -speed);
    step(1);
}

Test(fracture, it_takes_the_griffith_energy_of_the_smallest_section) {
    const double crack = 1e12 / 30e9 * 2 * 0.5;
    for (int above = 0; above < 2; above++) {
        strike("'type':'static','shape':'box','size':[3,2,0.5],'material':'concrete'",
               (above ? 1.01 : 0.99) * crack / 0.05 / 8, 4);
        cr_expect_eq(is_broken("part"), above);
    }
    const cJSON *events = call("events_read", "{'types':['fracture']}");
    cr_expect(fabs(number(events, "events.0.crack_energy") - crack) < 1e-3);
    cr_expect(fabs(number(events, "events.0.driving_energy") - 0.05 * number(events, "events.0.energy")) <
              1e-3);
    cr_expect_str_eq(string(events, "events.0.b"), "ball");
    cr_expect_str_eq(string(body("part.1"), "type"), "dynamic");
    cr_expect(fabs(number(body("part.1"), "velocity.0") + 0.35) < 1e-6 &&
              fabs(number(body("part.2"), "velocity.0") - 0.35) < 1e-6);
    cr_expect(fabs(number(body("part.2"), "position.0") - 0.75) < 1e-6);
    cr_expect_null(find(body("part.1"), "destructible"));
}

Test(fracture, a_part_too_small_to_split_dents) {
    strike("'type':'static','shape':'box','size':[0.09,0.09,0.09],'position':[0,0.955,0],'material':'glass'",
           50, 5);
    cr_expect(!is_broken("part") && number(body("part"), "destructible.dent_count") == 1);
    strike("'type':'static','shape':'box','size':[1,0.01,1],'position':[0.48,0.995,0],'material':'glass'", 50,
           5);
    cr_expect(is_broken("part") && fabs(number(body("part.1"), "mass") - 12.5) < 1e-3);
}

Test(fracture, a_soft_body_cracks_a_part_and_dents_none) {
    for (int steel = 0; steel < 2; steel++) {
        load("{'name':'part','type':'static','shape':'box','size':[3,0.1,3],'material':'%s','destructible':"
             "true},"
             "{'position':[0,0.7,0],'velocity':[0,-8,0],'gravity_scale':0,'mass':500,'soft':{'stiffness':1e5}"
             "}",
             steel ? "steel" : "glass");
        step(5);
        cr_expect_eq(is_broken("part"), !steel);
        cr_expect_eq(number(body("part"), "destructible.dent_depth"), 0);
        if (!steel) {
            cr_expect_float_eq(number(call("events_read", "{'types':['fracture']}"), "events.0.energy"),
                               0.5 * 500 * 64, 20);
        }
    }
}

Test(fracture, what_breaks_a_static_part_goes_on_with_its_fragments) {
    strike("'type':'static','shape':'box','size':[1,0.02,1],'position':[0,0.99,0],'material':'glass'", 450,
           10);
    const char *names[] = {"ball", "part.1", "part.2"};
    for (int i = 0; i < 3; i++) {
        cr_expect_float_eq(number(body(names[i]), "velocity.1"), -10.0 * 450 / (450 + 50), 1e-3);
    }
    const cJSON *events = call("events_read", "{'types':['touch_begin','touch_end','fracture']}");
    cr_expect_str_eq(string(events, "events.0.type"), "touch_begin");
    cr_expect_str_eq(string(events, "events.1.type"), "touch_end");
    cr_expect_str_eq(shown(events, "events.2.fragments"), "['part.1','part.2']");
}

Test(fracture, a_part_set_down_gently_stays_whole_and_a_dropped_one_does_not) {
    static const char *const materials[] = {"concrete", "glass", "ice"};
    for (int i = 0; i < 9; i++) {
        double size = (const double[]){0.3, 1, 10}[i % 3];
        for (int dropped = 0; dropped < 2; dropped++) {
            load(GROUND ",{'name':'part','shape':'box','size':[%g,%g,%g],'position':[0,%g,0],'material':'%s',"
                        "'destructible':true}",
                 size, size, size, size / 2 + (dropped ? 1 : 0.1), materials[i / 3]);
            step(90);
            cr_expect_eq(is_broken("part"), dropped, "%g m of %s", size, materials[i / 3]);
        }
    }
}

typedef struct Totals {
    double mass, linear[3], angular[3];
} Totals;

static void cross(const double *a, const double *b, double *out) {
    for (int i = 0; i < 3; i++) {
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    }
}

static void read_numbers(const cJSON *state, const char *key, double *numbers) {
    for (const cJSON *item = find(state, key)->child; item; item = item->next) {
        *numbers++ = item->valuedouble;
    }
}

// By a rotation of the body's state, or with a `sense` of -1 by its inverse.
static void rotate(const cJSON *state, const char *key, double sense, double *v) {
    double q[4] = {0}, once[3], twice[3];
    read_numbers(state, key, q);
    cross(q, v, once);
    cross(q, once, twice);
    for (int i = 0; i < 3; i++) {
        v[i] += 2 * (sense * q[3] * once[i] + twice[i]);
    }
}

static void totals_add(Totals *totals, const char *name) {
    const cJSON *state = body(name);
    double mass = number(state, "mass"), center[3] = {0}, velocity[3] = {0}, own[3] = {0}, inertia[3] = {0},
           orbit[3];
    read_numbers(state, "center_of_mass", center);
    read_numbers(state, "velocity", velocity);
    read_numbers(state, "angular_velocity", own);
    read_numbers(state, "inertia", inertia);
    rotate(state, "rotation", -1, own);
    rotate(state, "inertia_rotation", -1, own);
    for (int i = 0; i < 3; i++) {
        own[i] *= inertia[i];
    }
    rotate(state, "inertia_rotation", 1, own);
    rotate(state, "rotation", 1, own);
    cross(center, velocity, orbit);
    totals->mass += mass;
    for (int i = 0; i < 3; i++) {
        totals->linear[i] += mass * velocity[i];
        totals->angular[i] += mass * orbit[i] + own[i];
    }
}

// The same tick, with and without fracture, differs by the fracture alone.
Test(fracture, fragments_of_every_shape_keep_mass_and_both_momenta) {
    static const char *const shapes[] = {
        "'shape':'box','size':[1.6,1,0.8]",
        "'shape':'box','size':[1.6,1,0.8],'mass':3",
        "'shape':'box','size':[1.6,1,0.8],'mass':300,'local_center':[0.1,-0.3,0],'inertia_tensor':[40,50,60]",
        BALL,
        "'shape':'capsule','radius':0.4,'height':1.5",
        "'shape':'cylinder','radius':0.5,'height':1",
        "'shape':'cone','radius':0.8,'height':1",
        "'shape':'wedge','size':[1,1,2]",
        "'shape':'corner_wedge','size':[2,1,2]",
        "'shape':'hull','points':[[-1,0.5,-1],[1,0.5,-1],[0,0.5,1],[0,-1,0]]",
        ("'colliders':[{'name':'top','shape':'box','size':[2,0.2,1],'position':[0,0.4,0]},"
         "{'shape':'box','size':[0.2,1,1],'position':[-0.9,-0.2,0]},{" BALL ",'position':[0.9,-0.2,0]}]"),
    };
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        load("{'name':'part',%s,'rotation':{'axis':[1,2,3],'angle':0.3},'velocity':[0.3,0,0.2],"
             "'angular_velocity':[0.5,1,-0.4],'destructible':{'crack_share':1}},"
             "{'name':'ball','shape':'sphere','radius':0.1,'mass':50,'position':[0.15,1.5,0],'velocity':[0,-"
             "20,0]}",
             shapes[i]);
        call("body_set", "{'body':'part','material':'glass'}");
        int ticks = (int)number(call("sim_step", "{'ticks':10,'until':{'event':'fracture'}}"), "stepped");
        cr_assert(is_broken("part"), "%s", shapes[i]);
        Totals split = {0}, whole = {0};
        totals_add(&split, "part.1");
        totals_add(&split, "part.2");
        call("sim_control", "{'mode':'stop'}");
        call("body_set", "{'body':'part','destructible':{'can_fracture':false}}");
        step(ticks);
        totals_add(&whole, "part");
        cr_expect(fabs(split.mass - whole.mass) < 1e-6 * whole.mass, "%s", shapes[i]);
        for (int axis = 0; axis < 3; axis++) {
            cr_expect(fabs(split.linear[axis] - whole.linear[axis]) < 1e-5 * whole.mass, "%s", shapes[i]);
            cr_expect(fabs(split.angular[axis] - whole.angular[axis]) < 1e-5 * whole.mass, "%s: %g, not %g",
                      shapes[i], split.angular[axis], whole.angular[axis]);
        }
    }
}

Test(fracture, joints_and_ignoring_go_to_the_fragments) {
    call("scene_load",
         "{'scene':{'bodies':[{'name':'beam','shape':'box','size':[3,0.2,0.4],'material':'concrete','"
         "destructible':true,"
         "'ignore':['ghost']},{'name':'ghost','type':'static'," CUBE "}," HAMMER "],"
         "'joints':[{'name':'left','type':'hinge','a':'beam','anchor':[-1.5,0.1,0],'axis':[0,0,1]},"
         "{'name':'right','type':'hinge','a':'beam','anchor':[1.5,0.1,0],'axis':[0,0,1]}]}}");
    call("body_set", "{'body':'hammer','ignore':['ghost']}");
    step(40);
    cr_expect_str_eq(shown(body("beam.1"), "joints"), "['left']");
    cr_expect_str_eq(shown(body("beam.2"), "joints"), "['right']");
    cr_expect_str_eq(shown(body("beam.2"), "ignore"), "['ghost']");
    const cJSON *left = body("beam.1");
    cr_expect(number(left, "position.1") < -0.5);
    cr_expect(fabs(hypot(number(left, "position.0") + 1.5, number(left, "position.1") - 0.1) -
                   hypot(0.8, 0.1)) < 0.01);
}

Test(fracture, stop_rewind_saves_and_replay_pass_through_it) {
    load(GROUND "," SLAB "," HAMMER);
    const char *start = hash();
    const char *end = step(60);
    const cJSON *why = call("whyStill", "{'body':'slab'}");
    cr_expect_str_eq(string(why, "reason"), "disabled");
    cr_expect_not_null(strstr(string(why, "detail"), "\"slab.1\" and \"slab.2\""));
    call("scene_save", "{'path':'plain.json'}");
    call("sim_record", "{'path':'run.rec'}");
    cr_expect_str_eq(string(replay("run.rec", NULL, EXACTLY), "status"), "passed");
    call("sim_restore", "{'tick':1}");
    cr_expect(body_count() == 3 && !is_broken("slab"));
    cr_expect_str_eq(step(59), end);
    call("sim_control", "{'mode':'stop'}");
    cr_expect_str_eq(hash(), start);
    call("scene_load", "{'path':'plain.json'}");
    cr_expect(body_count() == 5 && is_broken("slab"));
    cr_expect_str_eq(hash(), end);
}

Test(fracture, four_split_in_a_tick_and_the_rest_wait_their_turn) {
    load(GROUND);
    for (int i = 0; i < 10; i++) {
        call("body_add",
             "{'bodies':[{" CUBE
             ",'position':[%d,0.55,0],'velocity':[0,-6,0],'material':'ice','destructible':true}]}",
             2 * i);
    }
    step(1);
    cr_expect_eq(body_count(), 11 + 8);
    call("scene_save", "{'path':'exact.json','exact':true}");
    step(1);
    cr_expect_eq(body_count(), 11 + 16);
    const char *end = step(30);
    cr_expect_eq(body_count(), 11 + 20);
    call("scene_load", "{'path':'exact.json'}");
    cr_expect_str_eq(step(31), end);
    call("scene_load", "{'path':'exact.json'}");
    call("body_remove", "{'body':'ground'}");
    step(2);
    cr_expect_eq(body_count(), 10 + 20);
}
