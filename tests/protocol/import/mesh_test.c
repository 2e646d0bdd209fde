// Meshes from files: each format, placing, the root folder, and what is stored.
#include "protocol/base/files.h"
#include "protocol/json/writer.h"
#include "tests/protocol/fixture.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

HOST_SUITE(mesh_file);

// Every file holds the tetrahedron with legs of 1, 2 and 3 along X, Y and Z, whose volume is 1.
#define OBJ "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
#define FACET(a, b, c) \
    "facet normal 0 0 0\nouter loop\nvertex " a "\nvertex " b "\nvertex " c "\nendloop\nendfacet\n"

static const float corners[12][3] = {{0, 0, 0}, {0, 2, 0}, {1, 0, 0}, {0, 0, 0}, {1, 0, 0}, {0, 0, 3},
                                     {0, 0, 0}, {0, 0, 3}, {0, 2, 0}, {1, 0, 0}, {0, 2, 0}, {0, 0, 3}};

static void write_bytes(const char *path, const void *bytes, size_t size) {
    Fault fault;
    cr_assert(files_replace(&(Files){.root = fixture_root()}, path, bytes, size, &fault), "%s", fault.reason);
}

// With a node that doubles the mesh inside one that lifts it by 5.
static const char *gltf(const char *uri) {
    static char text[1024];
    cJSON *tree = parse("{'asset':{'version':'2.0'},'scene':0,'scenes':[{'nodes':[0]}],"
                        "'nodes':[{'translation':[0,5,0],'children':[1]},{'mesh':0,'scale':[2,2,2]}],"
                        "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],"
                        "'accessors':[{'bufferView':0,'componentType':5126,'count':12,'type':'VEC3'}],"
                        "'bufferViews':[{'buffer':0,'byteLength':144}],'buffers':[{%s'byteLength':144}]}",
                        uri);
    cr_assert(cJSON_PrintPreallocated(tree, text, sizeof text, false));
    return text;
}

static void write_glb(const char *path) {
    struct {
        uint32_t header[5];
        char json[1024];
        uint32_t chunk[2];
        float corners[12][3];
    } file = {{0x46546C67, 2, sizeof file, sizeof file.json, 0x4E4F534A},
              .chunk = {sizeof corners, 0x004E4942}};
    memset(file.json, ' ', sizeof file.json);
    memcpy(file.json, gltf(""), strlen(gltf("")));
    memcpy(file.corners, corners, sizeof corners);
    write_bytes(path, &file, sizeof file);
}

static void expect_mesh(const char *fields, double volume, const char *max) {
    load("{'name':'m','shape':'mesh',%s}", fields);
    cr_assert_float_eq(number(body("m"), "mass"), volume, 1e-5 * volume, "%s", fields);
    cr_assert_str_eq(shown(body("m"), "colliders.0.geometry.max"), max, "%s", fields);
    cr_assert_eq(length(call("scene_save", "{}"), "scene.bodies.0.vertices"), 4, "%s", fields);
}

static void make_folder(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", fixture_root(), name);
    cr_assert_eq(mkdir(path, 0700), 0);
}

Test(mesh_file, each_format_gives_the_same_solid) {
    write_file("t.obj", OBJ);
    expect_mesh("'path':'t.obj'", 1, "[1,2,3]");
    write_file("形 1.OBJ", "\xEF\xBB\xBFv 0 0 0\r\nv 1 0 0\r\n\r\nv 0 2 0\r\nv 0 0 3\r\nmtllib gone.mtl\r\n"
                           "f 1 3 2\r\nf 1 2 4\r\nf 1 4 3\r\nf 2 3 4");
    expect_mesh("'path':'形 1.OBJ'", 1, "[1,2,3]");
    write_file("t.stl", "solid t\n" FACET("0 0 0", "0 2 0", "1 0 0") FACET("0 0 0", "1 0 0", "0 0 3")
                            FACET("0 0 0", "0 0 3", "0 2 0") FACET("1 0 0", "0 2 0", "0 0 3") "endsolid t\n");
    expect_mesh("'path':'t.stl','fit':'decompose'", 1, "[1,2,3]");
    write_file("t.ply",
               "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
               "property float z\nelement face 4\nproperty list uchar int vertex_indices\nend_header\n"
               "0 0 0\n1 0 0\n0 2 0\n0 0 3\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n");
    expect_mesh("'path':'t.ply'", 1, "[1,2,3]");
    write_bytes("t.bin", corners, sizeof corners);
    write_bytes("t.gltf", gltf("'uri':'t.bin',"), strlen(gltf("'uri':'t.bin',")));
    expect_mesh("'path':'t.gltf'", 8, "[2,9,6]");
    write_glb("t.glb");
    expect_mesh("'path':'t.glb'", 8, "[2,9,6]");
}

Test(mesh_file, untidy_files_give_the_same_solid) {
    write_file("t.obj", "\r\nv 0 0 0\r\n  v 1 0 0\r\n\tv 0 2 0\r\nv 0 0 3\r\n"
                        "f 1 3 2\r\n f 1 2\\\r\n 4\r\nf 1 4 3\r\nf 2 3 4\r\n");
    expect_mesh("'path':'t.obj','fit':'decompose'", 1, "[1,2,3]");
    write_file("t.stl",
               "\r\nSOLID T\n" FACET("0 0 0", "0 2 0", "1 0 0") FACET("0 0 0", "1 0 0", "0 0 3") "ENDSOLID");
    expect_mesh("'path':'t.stl'", 1, "[1,2,3]");
    write_file("t.ply", "\r\nply\r\n\r\nformat ascii 1.0\r\n\r\nelement vertex 4\nproperty float x\n"
                        "property float y\nproperty float z\nelement face 2\n"
                        "property list uchar int vertex_indices\nend_header\r\n\r\n"
                        "0 0 0\n1 0 0\n0 2 0\n0 0 3\n3 0 2 1\n3 0 1 3\n");
    expect_mesh("'path':'t.ply'", 1, "[1,2,3]");

    char binary[84 + 4 * 50 + 2] = {[80] = 4};
    for (int i = 0; i < 4; i++) {
        memcpy(binary + 84 + 50 * i + 12, corners[3 * i], 3 * sizeof *corners);
    }
    write_bytes("padded.stl", binary, sizeof binary);
    expect_mesh("'path':'padded.stl'", 1, "[1,2,3]");
    write_bytes("cut.stl", binary, 200);
    refuse("promises 284 bytes, but it has 200", "body_add",
           "{'bodies':[{'shape':'mesh','path':'cut.stl'}]}");

    make_folder("1%25");
    write_bytes("1%25/my 形.BIN", corners, sizeof corners);
    const char *escaped = gltf("'uri':'my%20%E5%BD%A2.bin',");
    write_bytes("1%25/t.gltf", escaped, strlen(escaped));
    expect_mesh("'path':'1%25/t.gltf'", 8, "[2,9,6]");
}

Test(mesh_file, units_up_axis_and_scale_place_it) {
    write_file(
        "t.dae",
        "<COLLADA version='1.4.1'><asset><unit meter='0.5'/><up_axis>Z_UP</up_axis></asset>"
        "<library_geometries><geometry id='g'><mesh><source id='s'>"
        "<float_array id='a' count='12'>0 0 0 1 0 0 0 2 0 0 0 3</float_array><technique_common>"
        "<accessor source='#a' count='4' stride='3'><param name='X' type='float'/>"
        "<param name='Y' type='float'/><param name='Z' type='float'/></accessor></technique_common></source>"
        "<vertices id='v'><input semantic='POSITION' source='#s'/></vertices><triangles count='4'>"
        "<input semantic='VERTEX' source='#v' offset='0'/><p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles>"
        "</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id='w'><node>"
        "<instance_geometry url='#g'/></node></visual_scene></library_visual_scenes>"
        "<scene><instance_visual_scene url='#w'/></scene></COLLADA>");
    expect_mesh("'path':'t.dae'", 0.125, "[0.5,1.5,0]");
    expect_mesh("'path':'t.dae','up_axis':'y'", 0.125, "[0.5,1,1.5]");
    write_file("t.obj", OBJ);
    expect_mesh("'path':'t.obj','scale':2,'upAxis':'z'", 8, "[2,6,0]");
    expect_mesh("'path':'t.obj','scale':[-1,1,2],'fit':'decompose'", 2, "[0,2,6]");
    cr_assert_eq(length(body("m"), "colliders.0.geometry.repairs"), 0, "a mirrored mesh still faces outward");

    // A link takes a DAE's unit but not its up axis; its Z is the world's Y.
    call("scene_load",
         "{'scene':{'robots':[{'urdf':'<robot><link name=\\'l\\'><collision><geometry>"
         "<mesh filename=\\'t.dae\\' scale=\\'1 1 4\\'/></geometry></collision></link></robot>'}]}}");
    cr_assert_float_eq(number(body("l"), "bounds.max.1"), 6, 1e-4);
}

Test(mesh_file, it_serves_wherever_a_mesh_does) {
    write_file("t.obj", OBJ);
    load("{'name':'a'," CUBE "},{'name':'jelly','position':[9,0,0],'shape':'mesh','path':'t.obj',"
         "'soft':{'shape':'mesh','resolution':4}}");
    cr_assert_gt(number(body("jelly"), "soft.cell_count"), 0);
    cr_assert_str_eq(shown(call("scene_overlap", "{'shape':'mesh','path':'t.obj'}"), "names"), "['a']");
    const cJSON *cast =
        call("scene_shapecast", "{'shape':'mesh','path':'t.obj','position':[0,3,0],'direction':[0,-1,0]}");
    cr_assert_float_eq(number(cast, "hits.0.distance"), 2.5, 1e-2);
    call("body_set", "{'body':'a','shape':'mesh','path':'t.obj','scale':2}");
    cr_assert_float_eq(number(body("a"), "mass"), 8, 1e-4);
}

Test(mesh_file, a_path_starts_at_the_scene_that_names_it) {
    make_folder("level");
    make_folder("level/art");
    write_file("level/art/t.obj", OBJ);
    const char *scene =
        "{\"$schema\":\"s.json\",\"bodies\":[{\"name\":\"m\",\"shape\":\"mesh\",\"path\":\"art\\\\t.obj\"}]}";
    write_bytes("level/one.json", scene, strlen(scene));
    call("scene_load", "{'path':'level/one.json'}");
    cr_assert_float_eq(number(body("m"), "mass"), 1, 1e-5);
}

Test(mesh_file, history_and_recordings_outlive_the_file) {
    write_file("t.obj", OBJ);
    load(GROUND);
    step(3);
    call("body_add", "{'bodies':[{'shape':'mesh','path':'t.obj','position':[0,1,0]}]}");
    call("sim_step", "{'ticks':4,'actions':[{'at':1,'tool':'body_add','arguments':{'bodies':["
                     "{'shape':'mesh','path':'t.obj','scale':0.5,'position':[5,1,0]}]}}]}");
    const char *then = hash();
    step(3);
    write_file("t.obj", "spoiled");
    call("sim_record", "{'path':'run.rec'}");
    cr_assert_str_eq(string(replay("run.rec", NULL, EXACTLY), "status"), "passed");
    cr_assert_str_eq(string(call("sim_restore", "{'tick':7}"), "hash"), then);
}

#define ADD(fields) "body_add", "{'bodies':[{'shape':'mesh'," fields "}]}"

Test(mesh_file, every_file_stays_inside_the_root) {
    make_folder("inner");
    write_file("t.obj", OBJ);
    write_bytes("t.bin", corners, sizeof corners);
    write_bytes("inner/t.gltf", gltf("'uri':'../t.bin',"), strlen(gltf("'uri':'../t.bin',")));
    write_file("inner/r.urdf", "<robot><link name='l'><collision><geometry><mesh filename='../t.obj'/>"
                               "</geometry></collision></link></robot>");
    call(ADD("'path':'inner/t.gltf'"));
    call("scene_load", "{'path':'inner/r.urdf'}");

    char root[4096], link[4200];
    snprintf(root, sizeof root, "%s/inner", fixture_root());
    snprintf(link, sizeof link, "%s/link.obj", root);
    cr_assert_eq(symlink("../t.obj", link), 0);
    HostConfig config = host_config_default();
    config.root = root;
    Fault fault;
    Host *host = host_create(&config, &fault);
    cJSON *loads[] = {parse("{'scene':{'bodies':[{'shape':'mesh','path':'../t.obj'}]}}"),
                      parse("{'scene':{'bodies':[{'shape':'mesh','path':'link.obj'}]}}"),
                      parse("{'scene':{'bodies':[{'shape':'mesh','path':'t.gltf'}]}}"),
                      parse("{'path':'r.urdf'}")};
    for (size_t i = 0; i < sizeof loads / sizeof *loads; i++) {
        Buffer result = {0};
        cr_expect_not(host_call(host, tool_find("scene_load", NULL), loads[i], &result, &fault));
        cr_expect_eq(fault.kind, FAULT_FORBIDDEN, "%zu: %s", i, fault.reason);
        buffer_free(&result);
    }
    host_destroy(host);
}

Test(mesh_file, bad_files_and_fields_are_refused) {
    write_file("t.obj", OBJ);
    write_file("line.obj", "v 0 0 0\nv 1 0 0\nv 2 2 0\nl 1 2 3\n");
    write_file("bad.glb", "this is not a model at all");
    refuse("bodies[0].path: cannot read 'gone.obj'", ADD("'path':'gone.obj'"));
    refuse("must end in .obj", ADD("'path':'t.fbx'"));
    refuse("it has no triangles", ADD("'path':'line.obj'"));
    refuse("'bad.glb' is not a mesh that can be read", ADD("'path':'bad.glb'"));
    static const char *const causes[][3] = {
        {"a.stl", "", "it is empty"},
        {"a.obj", "\xFF\xFEv, in a file of more than a few bytes", "it is UTF-16"},
        {"a.ply", "version https://git-lfs.github.com/spec/v1\nsize 1234\n", "git lfs pull"},
        {"a.gltf", "{\n\n  [", "line 3, column 3: "},
        {"a.dae", "<COLLADA>\n\n  <a></b>", "line 3, column 10: "},
    };
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++) {
        write_file(causes[i][0], causes[i][1]);
        refuse(causes[i][2], ADD("'path':'%s'"), causes[i][0]);
    }
    refuse("scale: must not be zero", ADD("'path':'t.obj','scale':[1,0,1]"));
    refuse("scale: is only for a mesh that is given by the path", ADD("'scale':2"));
    refuse("cannot be given with vertices", ADD("'path':'t.obj','vertices':[]"));
    refuse("path: is for the shape 'mesh'", "body_add", "{'bodies':[{" CUBE ",'path':'t.obj'}]}");

    HostLimits limits = host_config_default().limits;
    limits.file_bytes = 150;
    fixture_limit(limits);
    call(ADD("'path':'t.obj'"));
    refuse("bodies[1].path: with 't.obj', the imported geometry passes the file limit",
           ADD("'path':'t.obj'},{'shape':'mesh','path':'t.obj'"));
}
