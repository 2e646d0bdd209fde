// Hulls, meshes and heightfields as a client gives, changes and saves them.
#include "protocol/host/host_state.h"
#include "tests/protocol/fixture.h"

HOST_SUITE(shapes);

#define CORNERS "[[0,0,0],[1.1,0,0],[0,2,0],[0,0,3]]"
#define ROCK "'shape':'hull','points':" CORNERS
#define TETRAHEDRON "'shape':'mesh','vertices':" CORNERS ",'triangles':[[0,2,1],[0,1,3],[0,3,2],[1,2,3]]"
#define FIELD "'type':'static','shape':'heightfield','rows':2,'cols':3,'size':[20,10]"

static double ground_height(double x, double z) {
    return number(call("scene_raycast", "{'origin':[%g,50,%g]}", x, z), "hits.0.point.1");
}

static size_t geometry_count(void) {
    return physd_geometry_library_count(fixture_host()->geometry);
}

Test(shapes, heights_run_along_x_then_z_in_one_array_or_in_rows) {
    load("{'name':'field'," FIELD ",'heights':[[1,2,3],[4,5,6]]}");
    const char *in_rows = hash();
    load("{'name':'field'," FIELD ",'heights':[1,2,3,4,5,6]}");
    cr_assert_str_eq(hash(), in_rows);
    cr_assert_float_eq(ground_height(10, -5), 3, 1e-6);
    cr_assert_float_eq(ground_height(-10, 5), 4, 1e-6);
}

Test(shapes, a_save_holds_the_data_as_given_and_a_state_only_its_summary) {
    load("{'name':'rock'," ROCK "},{'name':'loose'," TETRAHEDRON ",'fit':'decompose'},"
         "{'name':'fixed','type':'static'," TETRAHEDRON ",'fit':'exact'},{'name':'field'," FIELD
         ",'heights':[0.1,2,3,4,5,6]}");
    const char *before = hash();
    const cJSON *saved = call("scene_save", "{}");
    cr_assert_str_eq(shown(saved, "scene.bodies.0.points"), CORNERS);
    cr_assert_str_eq(shown(saved, "scene.bodies.2.triangles"), "[[0,2,1],[0,1,3],[0,3,2],[1,2,3]]");
    cr_assert_str_eq(shown(saved, "scene.bodies.3.heights"), "[0.1,2,3,4,5,6]");
    call("scene_load", "{'scene':%s}", shown(saved, "scene"));
    cr_assert_str_eq(hash(), before);

    const cJSON *collider = find(body("loose"), "colliders.0");
    cr_assert_null(find(collider, "vertices"));
    cr_assert_str_eq(string(collider, "fit"), "decompose");
    cr_assert_eq(number(collider, "geometry.faces"), 4);
    cr_assert_float_eq(number(collider, "mass"), 1.1, 1e-6);
}

Test(shapes, a_change_keeps_the_fields_that_it_leaves_out) {
    load("{'name':'field'," FIELD ",'heights':[1,2,3,4,5,6]},{'name':'mesh','type':'static'," TETRAHEDRON
         ",'position':[0,-9,0]}");
    call("body_set", "{'body':'field','heights':[7,7,7,7,7,7]}");
    call("body_set", "{'body':'field','size':{'x':80,'z':10}}");
    cr_assert_float_eq(ground_height(35, 0), 7, 1e-6);

    call("body_set", "{'body':'mesh','fit':'exact'}");
    call("body_set",
         "{'body':'mesh','shape':'mesh','vertices':[[0,0,0],[1,0,0],[0,0,1]],'triangles':[[0,1,2]]}");
    call("body_set", "{'body':'mesh','friction':0.1}");
    cr_assert_str_eq(string(body("mesh"), "colliders.0.fit"), "exact");
    cr_assert_eq(number(body("mesh"), "colliders.0.geometry.faces"), 1);
    refuse("fit: an exact mesh", "body_set", "{'body':'mesh','type':'dynamic'}");
    refuse("size: is required for a box", "body_set", "{'body':'field','shape':'box'}");
    refuse("heights: needs rows x cols", "body_set", "{'body':'field','rows':3}");
}

Test(shapes, bad_geometry_is_refused_at_its_field) {
    static const char *const CASES[][2] = {
        {"points: lie in one plane", "'shape':'hull','points':[[0,0,0],[1,0,0],[0,1,0],[1,1,0]]"},
        {"points[1]: must be [x,y,z]", "'shape':'hull','points':[[0,0,0],[1,0]]"},
        {"colliders[1].points[3]: each",
         "'colliders':[{" CUBE "},{'shape':'hull','points':[[0,0,0],[1,0,0],[0,1,0],[0,0,1e7]]}]"},
        {"triangles[1]: each index must be from 0 to 3",
         "'shape':'mesh','vertices':" CORNERS ",'triangles':[[0,1,2],[1,2,4]]"},
        {"triangles[0][2]: must be a whole", "'shape':'mesh','vertices':" CORNERS ",'triangles':[[0,1,2.5]]"},
        {"triangles: is required", "'shape':'mesh','vertices':" CORNERS},
        {"path: cannot read", "'shape':'mesh','path':'cup.obj'"},
        {"fit: a hull has none; it takes points", ROCK ",'fit':'exact'"},
        {"fit: an exact mesh", TETRAHEDRON ",'fit':'exact'"},
        {"shape: is required", "'points':" CORNERS},
        {"size: must be [x,y,z] for a box", "'shape':'box','size':[1,1]"},
        {"size: must be [x,z]", "'shape':'heightfield','rows':2,'cols':2,'size':[1,1,1],'heights':[0,0,0,0]"},
        {"heights: each row must have cols = 3", FIELD ",'heights':[[1,2],[3,4],[5,6]]"},
        {"heights[1]: must be an array as long", FIELD ",'heights':[[1,2,3],[4,5]]"},
        {"heights[1][0]: must be a finite number", FIELD ",'heights':[[1,2,3],[null,5,6]]"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        refuse(CASES[i][0], "body_add", "{'bodies':[{%s}]}", CASES[i][1]);
    }
    cr_assert_eq(geometry_count(), 0);
}

Test(shapes, repairs_come_back_as_warnings) {
    const char *bodies =
        "[{" CUBE ",'position':[3,0,0]},{'shape':'mesh','fit':'decompose','vertices':" CORNERS
        ",'triangles':[[0,2,1],[0,1,3],[0,3,2],[1,2,3],[2,3,1],[1,1,2]]}]";
    const char *expected = "['bodies[1]: triangles with no area were dropped: 1','bodies[1]: repeated "
                           "triangles were dropped: 1']";
    cr_assert_str_eq(shown(call("scene_load", "{'scene':{'bodies':%s}}", bodies), "warnings"), expected);
    cr_assert_str_eq(shown(call("body_add", "{'bodies':%s}", bodies), "warnings"), expected);
}

Test(shapes, equal_geometry_is_built_once_across_calls_and_worlds) {
    call("world_create", "{'world':'other'}");
    load("{" ROCK "},{" ROCK ",'material':'ice'}");
    call("body_add", "{'world':'other','bodies':[{" ROCK "},{" TETRAHEDRON "}]}");
    cr_assert_eq(geometry_count(), 2);
    call("world_drop", "{'world':'other'}");
    cr_assert_eq(geometry_count(), 1);
}

Test(shapes, decomposing_is_asked_for_as_work) {
    Buffer result = {0};
    cJSON *arguments = parse("{'bodies':[{" TETRAHEDRON ",'fit':'Decompose'}]}");
    Call *adding = call_create(fixture_host(), tool_find("body_add", NULL), arguments, NULL, &result);
    cr_assert_eq(call_run(adding), CALL_WORK);
    cr_assert_eq(geometry_count(), 0);
    call_work(adding);
    cr_assert_eq(geometry_count(), 1);
    cr_assert_eq(call_run(adding), CALL_DONE);
    call_destroy(adding);
    buffer_free(&result);
}

Test(shapes, a_rewind_replays_edits_of_geometry) {
    call("scene_load", "{'name':'terrain'}");
    step(3);
    call("body_add", "{'bodies':[{" TETRAHEDRON ",'fit':'decompose','position':[5,3,5]}]}");
    call("body_set", "{'body':'valley','size':[44,44]}");
    const char *expected = step(4);
    step(5);
    call("sim_restore", "{'tick':7}");
    cr_assert_str_eq(hash(), expected);
}

Test(shapes, a_large_mesh_is_changed_only_as_a_whole) {
    cJSON *mesh = parse("{'body':'mesh','fit':'exact','vertices':" CORNERS ",'triangles':[]}");
    for (int i = 0; i <= 20000; i++) {
        cJSON_AddItemToArray(json_member(mesh, "triangles"),
                             cJSON_CreateIntArray((const int[]){0, 1, 2 + i % 2}, 3));
    }
    load("{'name':'mesh','type':'static'," TETRAHEDRON "}");
    call_with("body_set", mesh);
    refuse("give vertices, triangles and fit together", "body_set", "{'body':'mesh','fit':'hull'}");
}
