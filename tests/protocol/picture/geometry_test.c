// The drawing as data, against rays, closed forms and the other tools.
#include "protocol/picture/space.h"
#include "tests/protocol/fixture.h"

HOST_SUITE(geometry);

static Xyz point_at(const cJSON *value, const char *path) {
    const cJSON *point = path ? find(value, path) : value;
    return (Xyz){number(point, "0"), number(point, "1"), number(point, "2")};
}

static Placement placement_of(const cJSON *value) {
    PhysdVec3 axis = xyz_rounded(point_at(value, "rotation"));
    return (Placement){point_at(value, "position"), {axis.x, axis.y, axis.z, number(value, "rotation.3")}};
}

static const cJSON *shape_of(const cJSON *drawing, const cJSON *piece) {
    const cJSON *shape = find(drawing, "shapes")->child;
    while (strcmp(string(shape, "id"), string(piece, "shape")) != 0) {
        shape = shape->next;
    }
    return shape;
}

// Of the first piece of the first body, in the world.
static void triangle_of(const cJSON *drawing, const cJSON *triangle, Xyz corners[3]) {
    const cJSON *figure = find(drawing, "bodies.0"), *piece = find(figure, "pieces.0");
    const cJSON *vertices = find(shape_of(drawing, piece), "vertices");
    for (int i = 0; i < 3; i++) {
        Xyz vertex = point_at(cJSON_GetArrayItem(vertices, cJSON_GetArrayItem(triangle, i)->valueint), NULL);
        Xyz local = placement_apply(placement_of(piece), xyz_times(vertex, point_at(piece, "scale")));
        corners[i] = placement_apply(placement_of(figure), local);
    }
}

#define EACH_TRIANGLE(drawing, triangle) \
    cJSON_ArrayForEach (triangle, find(shape_of(drawing, find(drawing, "bodies.0.pieces.0")), "triangles"))

static double volume_of(const cJSON *drawing) {
    double volume = 0;
    const cJSON *triangle;
    EACH_TRIANGLE(drawing, triangle) {
        Xyz at[3];
        triangle_of(drawing, triangle, at);
        volume += xyz_dot(at[0], xyz_cross(at[1], at[2])) / 6;
    }
    return volume;
}

static int count_role(const cJSON *list, const char *role) {
    int count = 0;
    const cJSON *item;
    cJSON_ArrayForEach (item, list) {
        count += strcmp(string(item, "role"), role) == 0;
    }
    return count;
}

#define TETRAHEDRON \
    "'vertices':[[3,0,0],[4,0,0],[3,1,0],[3,0,1]],'triangles':[[0,2,1],[0,1,3],[0,3,2],[1,2,3]]"

Test(geometry, every_shape_is_drawn_where_rays_find_it) {
    // Flat faces lie on the collider. Those of a round shape lie up to 2% of its radius inside.
    static const struct {
        const char *fields;
        double sag;
    } shapes[] = {
        {"'shape':'box','size':[1,2,3]", 0},
        {"'shape':'wedge','size':[1,2,3]", 0},
        {"'shape':'corner_wedge','size':[3,1,2]", 0},
        {"'shape':'sphere','radius':0.7", 0.014},
        {"'shape':'capsule','radius':0.3,'height':2", 0.006},
        {"'shape':'cylinder','radius':0.5,'height':3", 0.01},
        {"'shape':'cone','radius':0.5,'height':2", 0.01},
        {"'shape':'hull','points':[[3,0,0],[4,0,0],[3,1,0],[3,0,1],[4,1,1]]", 0},
        {"'shape':'mesh','fit':'exact'," TETRAHEDRON, 0},
        {"'shape':'mesh','fit':'decompose'," TETRAHEDRON, 0},
        {"'shape':'heightfield','rows':2,'cols':3,'size':[4,3],'heights':[0,1,0,0.8,0,0.3]", 0},
    };
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        load("{'type':'static','position':[500000,2,-3],'rotation':{'axis':[1,2,3],'angle':0.4},'colliders':"
             "[{%s,'position':[1,2,3],'rotation':{'axis':[3,1,0],'angle':0.5}}]}",
             shapes[i].fields);
        const cJSON *drawing = call("scene_geometry", "{}"), *triangle;
        int checked = 0;
        EACH_TRIANGLE(drawing, triangle) {
            Xyz at[3];
            triangle_of(drawing, triangle, at);
            Xyz out = xyz_unit(xyz_cross(xyz_sub(at[1], at[0]), xyz_sub(at[2], at[0])));
            Xyz from = xyz_along(xyz_mix(at[0], xyz_mix(at[1], at[2], 0.5), 2.0 / 3), out, 0.1);
            double distance =
                number(call("scene_raycast", "{'origin':[%.17g,%.17g,%.17g],'direction':[%.9f,%.9f,%.9f]}",
                            from.x, from.y, from.z, -out.x, -out.y, -out.z),
                       "hits.0.distance");
            cr_assert(distance < 0.1 + 1e-5 && distance > 0.1 - 1e-5 - shapes[i].sag, "%s: %g",
                      shapes[i].fields, distance);
            checked++;
        }
        cr_assert_geq(checked, 4);
    }
}

Test(geometry, shapes_are_given_once_and_pages_are_bounded) {
    load(GROUND ",{'name':'a'," BALL "},{'name':'b','shape':'sphere','radius':2},{'name':'c'," CUBE "}");
    const cJSON *whole = call("scene_geometry", "{}");
    cr_assert_eq(length(whole, "shapes"), 2);
    cr_assert_str_eq(shown(whole, "bodies.2.pieces.0.scale"), "[4,4,4]");
    const cJSON *rest = call("scene_geometry", "{'known':['%s']}", string(whole, "bodies.1.pieces.0.shape"));
    cr_assert_eq(length(rest, "shapes"), 1);
    cr_assert_str_eq(string(rest, "shapes.0.id"), string(whole, "bodies.3.pieces.0.shape"));

    const cJSON *page = call("scene_geometry", "{'max_triangles':100}");
    cr_assert(length(page, "bodies") == 2 && number(page, "total") == 4);
    page = call("scene_geometry", "{'cursor':%g,'limit':1}", number(page, "next_cursor"));
    cr_assert(length(page, "bodies") == 1 && strcmp(string(page, "bodies.0.name"), "b") == 0);

    load("{'type':'static','shape':'mesh','fit':'exact'," TETRAHEDRON "}");
    page = call("scene_geometry", "{'max_triangles':3}");
    cr_assert(cJSON_IsTrue(find(page, "bodies.0.pieces.0.simplified")));
    cr_assert_float_eq(volume_of(page), 1, 1e-3);
    refuse("is for scene_capture", "scene_geometry", "{'show':['names']}");
    refuse("needs 'trails'", "scene_geometry", "{'trail_ticks':5}");
}

Test(geometry, roles_tell_what_each_collider_takes_part_in) {
    static const char *const cases[][2] = {
        {"static", CUBE ",'type':'none'"},         {"dynamic", CUBE},
        {"kinematic", CUBE ",'type':'kinematic'"}, {"trigger", CUBE ",'trigger':true"},
        {"ghost", CUBE ",'can_collide':false"},    {"disabled", CUBE ",'enabled':false"},
        {"liquid", CUBE ",'liquid':'water'"},      {"character", "'character':{}"},
        {"soft", "'soft':{'shape':'box'}"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        load("{%s}", cases[i][1]);
        cr_assert_str_eq(string(call("scene_geometry", "{}"), "bodies.0.pieces.0.role"), cases[i][0]);
    }
}

Test(geometry, what_deforms_is_drawn_as_it_stands) {
    call("scene_load", "{'name':'jelly'}");
    step(32);
    const cJSON *jelly = call("scene_geometry", "{'deforming_only':true,'show':['load'],'max_lines':100000}");
    cr_assert_eq(length(jelly, "bodies"), 1);
    cr_assert_float_eq(volume_of(jelly), number(body("jelly"), "soft.volume"), 1e-4);
    cr_assert_eq(count_role(find(jelly, "lines"), "element"), number(body("jelly"), "soft.edge_count"));
    cr_assert_eq(number(call("scene_geometry", "{'show':['load'],'max_lines':10}"), "lines_cut"),
                 length(jelly, "lines") - 10);

    call("scene_load", "{'name':'smash'}");
    double whole = volume_of(call("scene_geometry", "{'match':'steel'}"));
    step(60);
    cr_assert_float_eq(whole, 1.2 * 0.2, 1e-6);
    cr_assert_lt(volume_of(call("scene_geometry", "{'match':'steel','max_triangles':10000}")), whole - 2e-6);

    call("scene_load", "{'name':'cape'}");
    const cJSON *rigged = call("scene_geometry", "{'deforming_only':true,'show':['bones']}");
    cr_assert_eq(count_role(find(rigged, "bodies.0.pieces"), "cloth"), 1);
    cr_assert_gt(count_role(find(rigged, "lines"), "bone"), 2);
    step(30);
    cr_assert_gt(length(call("scene_geometry", "{'deforming_only':true,'known':['%s']}",
                             string(rigged, "shapes.0.id")),
                        "shapes"),
                 0);
}

Test(geometry, overlays_mark_contacts_joints_and_wheels) {
    load(GROUND ",{'name':'crate'," CUBE ",'position':[0,0.5,0]}");
    call("joint_add", "{'joints':[{'type':'hinge','a':'crate','anchor':[0.5,1,0],'axis':[0,1,0]}]}");
    step(3);
    for (int narrowed = 0; narrowed < 2; narrowed++) {
        const cJSON *lines = find(
            call("scene_geometry", "{'show':['contacts'],'match':'%s'}", narrowed ? "ground" : "*"), "lines");
        cr_assert(count_role(lines, "contact") == 4 && count_role(lines, "normal") == 4);
        cr_assert_eq(number(lines, "0.to.1") > number(lines, "0.from.1"), !narrowed);
    }
    const cJSON *joint = call("scene_geometry", "{'show':['joints']}");
    cr_assert_lt(xyz_length(xyz_sub(point_at(joint, "lines.2.from"), (Xyz){0.5, 1, 0})), 1e-3);

    call("scene_load", "{'name':'truck'}");
    const cJSON *truck = call("scene_geometry", "{'match':'truck','show':['wheels']}");
    cr_assert_eq(count_role(find(truck, "bodies.0.pieces"), "wheel"), 8);
    cr_assert_eq(count_role(find(truck, "lines"), "suspension"), 4);
}

Test(geometry, a_trail_is_the_path_that_was_flown_and_changes_nothing) {
    load("{'name':'ball'," BALL ",'velocity':[6,0,0]}");
    cr_assert_eq(number(call("scene_geometry", "{'show':['trails']}"), "trail_ticks"), 0);
    step(90);
    call("body_set", "{'body':'ball','gravity_scale':0}");
    const char *before = step(30);
    fixture_clock(0, 1000000);
    const cJSON *drawing = call("scene_geometry", "{'show':['trails'],'trail_ticks':100}"), *line;
    cr_assert_eq(length(drawing, "lines"), 100);
    cr_assert_float_eq(number(drawing, "lines.0.from.0"), 2, 1e-4);
    cJSON_ArrayForEach (line, find(drawing, "lines")) {
        double seconds = number(line, "to.0") / 6, falling = lesser(seconds, 1.5);
        cr_assert_float_eq(number(line, "to.1"), -9.81 * falling * (seconds - falling / 2), 1e-3);
    }
    cr_assert_str_eq(hash(), before);
    call("sim_restore", "{'tick':100}");
    cr_assert_str_eq(step(20), before);
}
