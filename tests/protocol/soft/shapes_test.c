// Soft bodies as they are generated, read, hit and saved.
#include "tests/protocol/fixture.h"

#include <math.h>
#include <stdio.h>

HOST_SUITE(soft_shapes);

static void expect_near(double value, double expected, double tolerance) {
    cr_expect(fabs(value - expected) <= tolerance, "got %.9g, expected %.9g", value, expected);
}

Test(soft_shapes, each_shape_fills_its_size_and_weighs_its_volume) {
    const struct {
        const char *shape;
        int particles, cells;
        double mass, top;
    } rows[] = {{"box", 216, 625, 8, 1},
                {"sphere", 343, 1296, 8 * M_PI / 6, 1},
                {"balloon", 162, 0, 8 * M_PI / 6, 1},
                {"cloth", 36, 0, 4, 0.06}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        load("{'name':'s','soft':{'shape':'%s','size':[2,2,2]}}", rows[i].shape);
        const cJSON *state = body("s");
        cr_expect_eq(number(state, "soft.particle_count"), rows[i].particles);
        cr_expect_eq(number(state, "soft.cell_count"), rows[i].cells);
        expect_near(number(state, "mass"), rows[i].mass, 1e-4);
        expect_near(number(state, "soft.bounds.min.0"), -1, 1e-5);
        expect_near(number(state, "soft.bounds.max.1"), rows[i].top, 1e-5);
        cr_expect(i == 3 || number(state, "soft.volume") > 0.7 * rows[i].mass, "its faces point outward");
    }
}

// Unit cubes with their lowest corners at these places along x. The last has `missing` triangles fewer.
static const char *cubes(const double *places, int count, int missing) {
    static const int faces[12][3] = {{0, 2, 1}, {1, 2, 3}, {4, 5, 6}, {5, 7, 6}, {0, 1, 4}, {1, 5, 4},
                                     {2, 6, 3}, {3, 6, 7}, {0, 4, 2}, {2, 4, 6}, {1, 3, 5}, {3, 7, 5}};
    static char text[4096];
    char *end = text + sprintf(text, "'shape':'mesh','vertices':[");
    for (int i = 0; i < 8 * count; i++) {
        end += sprintf(end, "%s[%g,%d,%d]", i ? "," : "", places[i / 8] + i % 2, i / 2 % 2, i / 4 % 2);
    }
    end += sprintf(end, "],'triangles':[");
    for (int i = 0; i < 12 * count - missing; i++) {
        const int *face = faces[i % 12];
        end += sprintf(end, "%s[%d,%d,%d]", i ? "," : "", face[0] + i / 12 * 8, face[1] + i / 12 * 8,
                       face[2] + i / 12 * 8);
    }
    sprintf(end, "]");
    return text;
}

Test(soft_shapes, a_cage_sews_what_touches_and_carries_the_rest) {
    const char *mesh = cubes((double[]){0, 0.9, 2.2, 3.5}, 4, 1);
    load("{'name':'a',%s,'soft':{'shape':'mesh','cell_size':0.4}},{'name':'b','position':[0,9,0],%s,'soft':{'"
         "shape':'mesh','cell_size':0.4}}",
         mesh, mesh);
    const cJSON *cage = find(body("a"), "soft.cage");
    cr_expect(number(cage, "filled_parts") == 3 && number(cage, "open_parts") == 1);
    cr_expect(number(cage, "seams") == 1 && number(cage, "pieces") == 2);
    cr_expect_str_eq(shown(cage, "cached"), "false");
    cr_expect_str_eq(shown(body("b"), "soft.cage.cached"), "true");
    cr_expect_str_eq(string(body("b"), "soft.cage.digest"), string(cage, "digest"));
    expect_near(number(body("a"), "mass"), 3, 1e-4);
    cr_expect_leq(number(body("a"), "soft.bounds.min.1"), -2 * 0.15 * 0.4);
    const cJSON *carried = call("body_mesh", "{'body':'b'}");
    cr_expect(length(carried, "vertices") == 32 && length(carried, "triangles") == 47);
    expect_near(number(carried, "vertices.15.0"), 1.9, 1e-5);
    expect_near(number(carried, "vertices.31.0"), 4.5, 1e-4);
    expect_near(number(carried, "vertices.31.1"), 10, 1e-4);
    const cJSON *cut = call("soft_edit", "{'body':'a','cut':{'point':[0.5,0,0],'normal':[1,0,0]}}");
    cr_expect_eq(length(cut, "pieces"), 2);
}

Test(soft_shapes, a_mesh_is_met_at_its_own_surface_or_at_the_cage_around_it) {
    const char *mesh = "'shape':'mesh','vertices':[[0,0,0],[1,0,0],[0,1,0],[0,0,1]],"
                       "'triangles':[[0,2,1],[0,1,3],[0,3,2],[1,2,3]]";
    double heights[2];
    for (int surface = 0; surface < 2; surface++) {
        load("{'name':'s',%s,'soft':{'shape':'mesh','cell_size':0.4,"
             "'collide_with':'%s'}}",
             mesh, surface ? "surface" : "cage");
        heights[surface] = number(call("scene_raycast", "{'origin':[0.25,5,0.25]}"), "hits.0.point.1");
    }
    // The face x + y + z = 1, moved out by the skin.
    expect_near(heights[1], 0.5 + sqrt(3) * number(body("s"), "soft.particle_radius"), 1e-5);
    cr_expect_gt(heights[0], heights[1] + 0.02);
}

Test(soft_shapes, what_cannot_be_built_is_refused_by_name) {
    load(GROUND);
    const char *add = "body_add";
    refuse("edges do not border two triangles", add, "{'bodies':[{%s,'soft':{'shape':'mesh'}}]}",
           cubes((double[]){0}, 1, 1));
    refuse("the smallest size that fits is 0.0462", add,
           "{'bodies':[{%s,'soft':{'shape':'mesh','cell_size':0.02}}]}", cubes((double[]){0}, 1, 0));
    refuse("resolution 21 fits", add, "{'bodies':[{'soft':{'shape':'sphere','resolution':22}}]}");
    refuse("soft.shape: mesh needs", add, "{'bodies':[{'soft':{'shape':'mesh'}}]}");
    refuse("its own surface", add, "{'bodies':[{" BALL ",'soft':{}}]}");
    refuse("soft.pins[0]", add,
           "{'bodies':[{'soft':{'pins':[{'region':{'box':{'min':[2,2,2],'max':[3,3,3]}}}]}}]}");
    refuse("is rigid", "soft_edit", "{'body':'ground','repair':true}");
    refuse("cannot be added", "body_set", "{'body':'ground','soft':{}}");
}

Test(soft_shapes, queries_meet_the_deformed_surface) {
    load("{'name':'s','soft':{'resolution':5,'pins':[{'region':{'box':{'min':[-1,-1,-1],'max':[1,-0.5,1]}}},"
         "{'name':'thumb','region':{'nearest':[0,0.5,0]},'target':[0,0.35,0]}]}},{'name':'ball','type':'"
         "static','position':[0,5,0]," BALL "}");
    const cJSON *cast = call("scene_shapecast", "{" CUBE ",'position':[3,0.2,0],'direction':[-1,0,0]}");
    expect_near(number(cast, "hits.0.distance"), 2, 1e-4);
    expect_near(number(cast, "hits.0.point.0"), 0.5, 1e-4);
    expect_near(number(cast, "hits.0.normal.0"), 1, 1e-4);
    cr_expect_eq(number(call("scene_raycast", "{'origin':[0,0,0]}"), "hits.0.distance"), 0);
    const char *probe = "{'shape':'sphere','radius':0.02,'position':[0,0.45,0]}";
    cr_expect_eq(length(call("scene_overlap", "%s", probe), "names"), 1);
    cr_expect_str_eq(string(call("why_no_contact", "{'a':'ball','b':'s'}"), "reason"), "apart");
    step(2);
    cr_expect_eq(length(call("scene_overlap", "%s", probe), "names"), 0);
    const cJSON *state = call("bodyState", "{'body':'s','particles':{'nearest':[0,0.35,0],'space':'world'}}");
    const cJSON *hit = find(call("scene_raycast", "{'origin':[0,3,0]}"), "hits.0");
    expect_near(number(hit, "point.1"), 0.35 + number(state, "soft.particle_radius"), 0.004);
    cr_expect_eq(number(hit, "soft.particle"), number(state, "soft.particles.indices.0"));
    cr_expect_str_eq(shown(state, "soft.particles.pinned"), "[true]");
}

Test(soft_shapes, tools_see_soft_bodies) {
    load(GROUND ",{'name':'s','position':[0,0.5,0],'friction':0.7,'soft':{'resolution':3,'stiffness':900}}");
    call("world_set", "{'soft':{'max_extra_substeps':2}}");
    const cJSON *world = call("world_set", "{'soft':{'tangle_detection':false},'wind':[1,0,0]}");
    cr_expect(number(world, "settings.soft.max_extra_substeps") == 2 && number(world, "soft_bodies") == 1);
    call("stream_open", "{'topics':['snapshot'],'match':'s','particles':true}");
    step(1);
    cr_expect_eq(length(frames(), "0.snapshot.bodies.0.particles"), 27);
    cr_expect_eq(length(call("body_contacts", "{'body':'ground'}"), "contacts.0.other_particles"), 9);
    cr_expect_eq(number(call("step_cost", "{}"), "soft_bodies.0.cells"), 40);
    call("body_set", "{'body':'s','soft':{'damping':1}}");
    cr_expect(number(body("s"), "soft.stiffness") == 900 && number(body("s"), "soft.damping") == 1);
    double before = number(body("s"), "velocity.0");
    call("body_push", "{'body':'s','impulse':[0.5,0,0],'region':{'nearest':[0,0.5,0]}}");
    expect_near(number(body("s"), "velocity.0") - before, 0.5, 1e-5);
    call("soft_edit", "{'body':'s','pin':{'name':'top','region':{'box':{'min':[-9,0.9,-9],'max':[9,9,9]},'"
                      "space':'world'}}}");
    call("scene_save", "{'path':'plain.json'}");
    call("scene_load", "{'path':'plain.json'}");
    cr_expect(number(body("s"), "soft.pins.0.particles") == 9 && number(body("s"), "soft.stiffness") == 900);
    refuse("no pin named", "soft_edit", "{'body':'s','release':'tip'}");
    cr_expect_eq(number(call("soft_edit", "{'body':'s','release':'top'}"), "released"), 1);
}
