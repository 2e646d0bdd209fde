// Cloth and flesh through the tools: their fields, their meshes, and their place in time.
#include "tests/protocol/fixture.h"

#include <string.h>

HOST_SUITE(rig_meshes);

// The flag's two triangles share no vertex, and its third vertex is in neither.
#define SKELETON                                                                                        \
    "'skeleton':[{'name':'root'},{'name':'rod','parent':'root','geometry':[{'shape':'mesh','vertices':" \
    "[[0,0,0],[1,0,0],[5,5,5],[0,-1,0],[1,0,0],[0,-1,0],[1,-1,0]],'triangles':[[0,3,1],[4,5,6]]}]},"    \
    "{'name':'blob','parent':'root','position':[2,0,0],'geometry':[{'shape':'box','size':[0.2,0.2,0.2]}]}]"
#define DOLL(members) "{'name':'doll','type':'kinematic','position':[0,3,0],'rig':{" SKELETON "," members "}}"
#define BOTH "'cloth':{'flag':{'bone':'rod'}},'flesh':{'lump':{'bone':'blob','preset':'jelly'}}"

static const char *vertices(const char *world) {
    return shown(call("body_mesh", "{'world':'%s','body':'doll'}", world), "vertices");
}

Test(rig_meshes, body_mesh_gives_each_part_in_order_and_a_stream_gives_the_same) {
    load(DOLL(BOTH ",'wind':[0,0,4]"));
    const cJSON *mesh = call("body_mesh", "{'body':'doll'}");
    cr_expect_str_eq(shown(mesh, "vertices.6"), "[1,2,0]");
    cr_expect_str_eq(shown(mesh, "patches.1"), "{'part':'lump','bone':'blob','geometry':0,'first_vertex':7,"
                                               "'vertex_count':96,'first_triangle':2,'triangle_count':108}");
    cr_expect_eq(number(mesh, "triangles.2.0"), 7);
    cr_expect_eq(length(call("body_mesh", "{'body':'doll','part':'lump','cage':true}"), "vertices"), 162);
    refuse("did you mean 'flag'", "body_mesh", "{'body':'doll','part':'flog'}");
    refuse("needs rigs", "stream_open", "{'topics':['snapshot'],'vertices':true}");

    call("stream_open", "{'topics':['rigs'],'vertices':true,'every':30}");
    step(30);
    mesh = call("body_mesh", "{'body':'doll'}");
    cr_expect_str_eq(shown(frames(), "0.rigs.0.vertices"), shown(mesh, "vertices"));
    cr_expect_gt(number(mesh, "vertices.3.2"), 0.2);
    cr_expect_str_eq(shown(mesh, "vertices.3"), shown(mesh, "vertices.5"));
    cr_expect_str_eq(shown(mesh, "vertices.2"), "[5,8,5]");
    cr_expect_eq(number(body("doll"), "rig.parts.0.particles"), 4);

    call("body_set", "{'body':'doll','rig':{'weights':{'flag':0}}}");
    step(1);
    cr_expect_str_eq(shown(call("body_mesh", "{'body':'doll'}"), "vertices.6"), "[1,2,0]");
}

Test(rig_meshes, they_rewind_fork_replay_and_continue_from_an_exact_save) {
    load(DOLL(BOTH ",'wind':[0,0,4]") ",{'name':'wall','type':'static'," CUBE ",'position':[2.57,3,0]}");
    call("rig_edit", "{'body':'doll','impulse':[0,0,1]}");
    step(10);
    cr_expect_gt(number(body("doll"), "rig.dent"), 0.005);
    call("world_create", "{'world':'twin','from':'main'}");
    call("scene_save", "{'path':'exact.json','exact':true}");
    const char *later = step(20), *shape = vertices("main");
    call("sim_record", "{'path':'run.rec'}");
    cr_expect_str_eq(string(replay("run.rec", NULL, EXACTLY), "status"), "passed");

    cr_expect_str_eq(string(call("sim_step", "{'world':'twin','ticks':20}"), "hash"), later);
    cr_expect_str_eq(vertices("twin"), shape);
    call("sim_restore", "{'tick':10}");
    cr_expect_str_neq(vertices("main"), shape);
    cr_expect_str_eq(step(20), later);
    call("scene_load", "{'path':'exact.json'}");
    cr_expect_str_eq(step(20), later);
    cr_expect_str_eq(vertices("main"), shape);
}

Test(rig_meshes, cloth_floats_and_drifts_in_a_current) {
    load(DOLL("'cloth':{'flag':{'bone':'rod','preset':'cloth_silk'}}") ",{'type':'static','shape':'box','"
                                                                       "size':[20,20,20],'liquid':{'preset':'"
                                                                       "water','current':[0,0,1]}}");
    step(400);
    const cJSON *mesh = call("body_mesh", "{'body':'doll'}");
    cr_expect_gt(number(mesh, "vertices.6.1"), 3.0);
    cr_expect_gt(number(mesh, "vertices.6.2"), 0.5);
}

Test(rig_meshes, struts_spellings_load_with_warnings_and_save_as_physds) {
    const cJSON *loaded = call(
        "scene_load",
        "{'scene':{'bodies':[" DOLL(
            "'strut':{'cloth':{'flag':{'bone':'rod','preset':'cloth-silk','pinHeight':0.2,'maxParticles':3}},"
            "'soft':{'lump':{'bones':['blob'],'preset':'flesh-soft','lump':{'side':2},'nodeDamping':0.5,'tip'"
            ":'-z',"
            "'anchor':{'depth':[0.25,0.5]},'pivot':[0,9,0],'stiffness':1,'pinHeight':0.1,'meat':7,'presses':["
            "'x*']}}}") "]}}");
    const char *warnings = shown(loaded, "warnings");
    const char *const expected[] = {"soft", "pinHeight", "meat", "4 welded vertices",
                                    "four times its length"};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        cr_expect_not_null(strstr(warnings, expected[i]), "%s in %s", expected[i], warnings);
    }
    cr_expect_eq(length(loaded, "warnings"), 5, "%s", warnings);
    cr_expect_str_eq(shown(call("scene_save", "{}"), "scene.bodies.0.rig.flesh.lump"),
                     "{'preset':'flesh_soft','bones':['blob'],'presses':['x*'],'tip':'-z','pivot':[0,9,0],"
                     "'anchor_depth':[0.25,0.5],'lump_side':2,'node_damping':0.5}");
    const char *before = hash();
    call("scene_save", "{'path':'plain.json'}");
    call("scene_load", "{'path':'plain.json'}");
    cr_expect_str_eq(hash(), before);
}

Test(rig_meshes, what_cannot_be_built_is_refused_by_name) {
    static const char *const cases[][2] = {
        {"cloth.a.bones: cloth is made from a mesh", "'cloth':{'a':{'bone':'blob'}}"},
        {"has no mesh 1", "'cloth':{'a':{'bone':'rod','mesh':1}}"},
        {"on one bone, got 2", "'cloth':{'a':{'bones':['rod','blob']}}"},
        {"one bone or a pair", "'flesh':{'a':{'bones':['root','rod','blob']}}"},
        {"soft zone holds no vertices",
         "'flesh':{'a':{'bone':'blob','soft_center':[9,0,0],'soft_radius':1}}"},
        {"is the flesh itself", "'flesh':{'a':{'bone':'blob','carry':'blob'}}"},
        {"must rise", "'flesh':{'a':{'bone':'blob','anchor':{'depth':[1,0]}}}"},
        {"'bone', 'auto' or [x,y,z]", "'flesh':{'a':{'bone':'blob','pivot':'base'}}"},
        {"stiffness", "'flesh':{'a':{'bone':'blob','stiffness':1}}"},
    };
    load(DOLL(BOTH));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        refuse(cases[i][0], "body_set", "{'body':'doll','rig':{%s}}", cases[i][1]);
    }
}
