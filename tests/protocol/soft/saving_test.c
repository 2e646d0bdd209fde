// Soft bodies through plain saves, saves from another solver, recordings and forks.
#include "tests/protocol/soft/scenes.h"

HOST_SUITE(soft_saving);

#define TETRAHEDRON \
    "'vertices':[[0,0,0],[1,0,0],[0,1,0],[0,0,1]],'triangles':[[0,2,1],[0,1,3],[0,3,2],[1,2,3]]"

static const char *const names[] = {"clay", "clay.1", "sheet", "duck", "weight"};
enum { NAME_COUNT = sizeof names / sizeof *names };

// Dents of every kind, a piece, both kinds of hold, a joint and a carried mesh, all in motion.
static void make_wreck(void) {
    load(GROUND
         ",{'name':'clay','position':[0,0.5,0],'rotation':{'axis':[0,1,0],'angle':1},"
         "'soft':{'resolution':4,'stiffness':2000,'plastic_yield':0.02}},"
         "{'name':'weight','position':[5.6,3,0],'shape':'sphere','radius':0.05,'mass':0.5},"
         "{'name':'sheet','position':[5,3,0],'soft':{'shape':'cloth','resolution':5,'plastic_yield':0.02,"
         "'pins':[{'name':'rail','region':" LEFT "}],'attachments':[{'target':'weight','region':" RIGHT
         "}]}},"
         "{'name':'duck','position':[-5,3,0],'shape':'mesh'," TETRAHEDRON
         ",'soft':{'shape':'mesh','resolution':2}}");
    call("joint_add", "{'joints':[{'name':'j','type':'ball','a':'duck','region':{'nearest':[1,0,0]}}]}");
    call("body_push", "{'body':'clay','impulse':[0,-2,0],'point':[0.3,1,0]}");
    step(20);
    call("soft_edit", "{'body':'clay','cut':{'point':[0,0.3,0],'normal':[0,1,0]}}");
    step(5);
}

static void expect_alike(const cJSON *before, const cJSON *after, double tolerance) {
    static const char *const paths[] = {"mass",
                                        "soft.particle_count",
                                        "soft.plastic",
                                        "soft.volume",
                                        "soft.max_speed",
                                        "soft.pinned_particles",
                                        "soft.attached_particles",
                                        "soft.joint_regions",
                                        "center_of_mass.0",
                                        "center_of_mass.1",
                                        "bounds.min.0",
                                        "bounds.max.1",
                                        "bounds.max.2"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        if (find(before, paths[i])) {
            double scale = fmax(1, fabs(number(before, paths[i])));
            cr_expect_leq(fabs(number(before, paths[i]) - number(after, paths[i])), tolerance * scale,
                          "%s of %s: %g, then %g", paths[i], string(before, "name"), number(before, paths[i]),
                          number(after, paths[i]));
        }
    }
}

static void expect_opens_whole(const cJSON *scene) {
    const cJSON *saved[NAME_COUNT], *later[NAME_COUNT];
    const cJSON *mesh = call("body_mesh", "{'body':'duck'}");
    for (int i = 0; i < NAME_COUNT; i++) {
        saved[i] = body(names[i]);
    }
    cr_assert(number(saved[0], "soft.plastic") > 0.005 && number(saved[2], "soft.plastic") > 0.005);
    step(10);
    for (int i = 0; i < NAME_COUNT; i++) {
        later[i] = body(names[i]);
    }
    cJSON *arguments = parse("{}");
    cJSON_AddItemToObject(arguments, "scene", cJSON_Duplicate(scene, true));
    call_with("scene_load", arguments);
    for (int i = 0; i < NAME_COUNT; i++) {
        expect_alike(saved[i], body(names[i]), 1e-5);
    }
    EXPECT_WITHIN(number(call("body_mesh", "{'body':'duck'}"), "vertices.3.1"), number(mesh, "vertices.3.1"),
                  1e-5);
    cr_expect_str_eq(shown(body("duck"), "soft.cage.digest"), shown(saved[3], "soft.cage.digest"));
    cr_expect(cJSON_IsTrue(find(body("clay.1"), "soft.piece")));
    step(10);
    for (int i = 0; i < NAME_COUNT; i++) {
        expect_alike(later[i], body(names[i]), 0.03);
    }
}

Test(soft_saving, a_plain_scene_has_the_world_as_it_stands) {
    make_wreck();
    expect_opens_whole(find(call("scene_save", "{}"), "scene"));
}

Test(soft_saving, an_exact_scene_opens_whole_under_another_revision) {
    make_wreck();
    const cJSON *scene = find(call("scene_save", "{'exact':true}"), "scene");
    cJSON_SetNumberValue(cJSON_GetObjectItem(find(scene, "exact"), "revision"), 999);
    expect_opens_whole(scene);
    cr_expect_eq(number(call("world_state", "{}"), "tick"), 35);
}

Test(soft_saving, a_body_as_built_is_saved_as_it_was_given) {
    load("{'name':'s','rotation':{'axis':[1,2,3],'angle':1},'velocity':[1,0,0],'soft':{'pins':[{'region':" TOP
         "}]}}");
    const cJSON *soft = find(call("scene_save", "{}"), "scene.bodies.0.soft");
    cr_expect_str_eq(shown(soft, "pins.0.region"), TOP);
    cr_expect_null(find(soft, "state"));
}

Test(soft_saving, an_attachment_that_is_out_of_place_keeps_its_anchors) {
    load("{'name':'pole','type':'static'},{'name':'s','gravity_scale':0,'linear_damping':9,'soft':{'"
         "resolution':2,"
         "'attachments':[{'target':'pole','region':" WHOLE "}]}}");
    call("body_set", "{'body':'pole','position':[0,1,0]}");
    call("scene_save", "{'path':'plain.json'}");
    call("scene_load", "{'path':'plain.json'}");
    step(30);
    EXPECT_WITHIN(height_of("s"), 1, 1e-3);
}

Test(soft_saving, a_disabled_body_may_be_attached_to_a_later_one) {
    load("{'name':'s','enabled':false,'soft':{'resolution':2,'attachments':[{'target':'r','region':" TOP
         "}]}},"
         "{'name':'r'," BALL "}");
    const char *saved = step(1);
    call("scene_save", "{'path':'exact.json','exact':true}");
    cr_expect_str_eq(string(call("scene_load", "{'path':'exact.json'}"), "hash"), saved);
}

Test(soft_saving, recordings_forks_and_rewinds_pass_through_tears) {
    call("scene_load", "{'name':'flag'}");
    call("soft_edit", "{'body':'flag','tear':{'nearest':[0,0,0]}}");
    const cJSON *tried = call("sim_try", "{'ticks':60,'variants':[{'actions':[]}]}");
    const char *end = step(60);
    cr_assert_gt(number(call("world_state", "{}"), "soft_bodies"), 1);
    cr_expect_str_eq(string(tried, "results.0.hash"), end);
    call("sim_record", "{'path':'torn.rec'}");
    cr_expect_str_eq(string(replay("torn.rec", NULL, EXACTLY), "status"), "passed");
    call("sim_control", "{'mode':'stop'}");
    cr_expect_eq(number(call("world_state", "{}"), "soft_bodies"), 1);
    cr_expect_str_eq(step(60), end);
}

Test(soft_saving, a_stream_sends_new_pieces_and_their_particles) {
    load("{'name':'s','soft':{'resolution':3}}");
    call("stream_open", "{'topics':['snapshot'],'particles':true}");
    step(1);
    frames();
    call("soft_edit", "{'body':'s','cut':{'point':[0,0,0],'normal':[1,0,0]}}");
    step(1);
    const cJSON *sent = frames();
    const cJSON *bodies = find(cJSON_GetArrayItem(sent, cJSON_GetArraySize(sent) - 1), "snapshot.bodies");
    cr_expect(length(bodies, "0.particles") == 18 && length(bodies, "1.particles") == 18);
    cr_expect_str_eq(string(bodies, "1.name"), "s.1");
}

Test(soft_saving, a_state_that_makes_no_body_is_refused_by_name) {
    static const char *const cases[][2] = {
        {"'cells':[[0,1,2,4]]", "state.cells: item 0 names number 4"},
        {"'cells':[[0,2,1,3]]", "inside out"},
        {"'cells':[[0,1,2]]", "must be [a,b,c,d]"},
        {"'cells':[[0,1,2,3],[1,2,0,3]]", "repeats another"},
        {"'faces':[[0,1,2]]", "none of them has particle 3"},
        {"'cells':[[0,1,2,3]],'faces':[[0,1,2]]", "not both"},
        {"'cells':[[0,1,2,3]],'positions':[[0,0,0]]", "each of the 4 particles"},
        {"'cells':[[0,1,2,3]],'cell_dents':[[1,0,0,0,0,0,0]]", "state.cell_dents"},
        {"'faces':[[0,1,2],[1,3,2]],'edge_dents':[[0,3,0.1]]", "none between particles 0 and 3"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        refuse(cases[i][1], "body_add",
               "{'bodies':[{'soft':{'state':{'particle_radius':0.1,'spacing':1,'shares':[1,1,1,1],"
               "'rest':[[0,0,0],[1,0,0],[0,1,0],[0,0,1]],%s}}}]}",
               cases[i][0]);
    }
}
