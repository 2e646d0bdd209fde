// The query tools, as a client sees them.
#include "tests/server/harness.h"

#include <math.h>

SERVER_SUITE(query);

// A room whose inner faces are at x = -4 and 6, z = -3 and 7, and y = 0.
static Peer room_start(void) {
    Peer peer = peer_start_stdio(ARGS("stdio"));
    peer_call(&peer, "body_add",
              "{'bodies':["
              "{'name':'floor','type':'static','shape':'box','size':[99,2,99],'position':[0,-1,0],'material':"
              "'ice'},"
              "{'name':'walls','type':'static','colliders':["
              "{'name':'west','shape':'box','size':[2,99,99],'position':[-5,0,0],'group':2},"
              "{'shape':'box','size':[2,99,99],'position':[7,0,0]},"
              "{'shape':'box','size':[99,99,2],'position':[0,0,-4]},"
              "{'shape':'box','size':[99,99,2],'position':[0,0,8]}]},"
              "{'name':'zone','type':'static','shape':'sphere','radius':2.5,'trigger':true},"
              "{'name':'robot','shape':'sphere','radius':0.5,'position':[2,1,2],"
              "'rotation':{'axis':[0,1,0],'angle':1.5707963267948966}}]}");
    return peer;
}

static void expect_distances(Peer *peer, const char *arguments, const double *expected, int count) {
    const cJSON *distances = json_at(peer_call(peer, "scene_scan", arguments), "distances");
    cr_assert_eq(cJSON_GetArraySize(distances), count);
    for (int i = 0; i < count; i++) {
        cr_assert_float_eq(cJSON_GetArrayItem(distances, i)->valuedouble, expected[i], 1e-5, "ray %d of %s",
                           i, arguments);
    }
}

#define EXPECT_SCAN(peer, arguments, ...)                            \
    expect_distances(peer, arguments, (const double[]){__VA_ARGS__}, \
                     sizeof(double[]){__VA_ARGS__} / sizeof(double))

Test(query, a_ray_names_what_it_hit_and_says_when_there_is_more) {
    Peer peer = room_start();
    const cJSON *result = peer_call(&peer, "scene_raycast", "{'origin':[2,9,2],'max_hits':1}");
    cr_assert_str_eq(text_at(result, "hits.0.name"), "robot");
    cr_assert(number_at(result, "hit_count") == 1 && cJSON_IsTrue(json_at(result, "more")));
    result = peer_call(&peer, "scene_raycast", "{'origin':[2,9,2],'exclude':['robot']}");
    cr_assert_str_eq(text_at(result, "hits.0.material"), "ice");
    cr_assert(number_at(result, "hits.0.distance") == 9 && cJSON_IsFalse(json_at(result, "more")));
    result = peer_call(&peer, "scene_raycast", "{'origin':[20,1,2],'direction':[-1,0,0],'mask':2}");
    cr_assert_str_eq(text_at(result, "hits.0.collider_name"), "west");
    peer_close(&peer);
}

Test(query, a_shape_cast_gives_the_distance_moved_and_the_touching_point) {
    Peer peer = room_start();
    const cJSON *result =
        peer_call(&peer, "scene_shapecast", "{'shape':'sphere','radius':0.5,'position':[2.6,5,2]}");
    cr_assert_str_eq(text_at(result, "hits.0.name"), "robot");
    cr_assert_float_eq(number_at(result, "hits.0.distance"), 3.2, 1e-5);
    cr_assert_float_eq(number_at(result, "hits.0.point.0"), 2.3, 1e-5);
    cr_assert_float_eq(number_at(result, "hits.0.normal.1"), 0.8, 1e-5);
    cr_assert_float_eq(number_at(result, "hits.1.distance"), 4.5, 1e-5);
    result = peer_call(
        &peer, "scene_shapecast",
        "{'shape':'box','size':[1,1,1],'position':[0,5,0],'rotation':{'axis':[0,0,1],'angle':0.7853981634}}");
    cr_assert_float_eq(number_at(result, "hits.0.distance"), 5.0 - M_SQRT1_2, 1e-5);
    peer_close(&peer);
}

Test(query, overlaps_come_in_pages_of_whole_bodies) {
    Peer peer = room_start();
    peer_call(&peer, "scene_overlap", "{'shape':'sphere','radius':5,'limit':2,'colliders':true}");
    assert_contains(
        peer.line, "\"names\":[\"floor\",\"walls\"],\"colliders\":[[0],[0,2]],\"total\":3,\"next_cursor\":3");
    peer_call(&peer, "scene_overlap", "{'shape':'sphere','radius':5,'limit':2,'cursor':3}");
    assert_contains(peer.line, "\"names\":[\"robot\"],\"total\":3,\"next_cursor\":null");
    // Within the robot's bounds, but clear of the robot.
    peer_call(&peer, "scene_overlap", "{'shape':'sphere','radius':0.1,'position':[2.45,1.45,2.45]}");
    assert_contains(peer.line, "\"names\":[],\"total\":0");
    peer_close(&peer);
}

Test(query, a_lidar_turns_left_from_straight_ahead_and_rides_its_body) {
    Peer peer = room_start();
    EXPECT_SCAN(&peer, "{'position':[0,1,0],'lidar':{'columns':4}}", 3, 4, 7, 6);
    EXPECT_SCAN(&peer, "{'position':[0,1,0],'direction':[9,0,0],'lidar':{'columns':4},'max_distance':6.5}", 6,
                3, 4, -1);
    EXPECT_SCAN(&peer,
                "{'position':[0,1,0],'lidar':{'columns':2,'rows':2,'azimuth':[1.5707963,-1.5707963],'"
                "elevation':[0,-0.5235988]}}",
                4, 6, 2, 2);
    EXPECT_SCAN(&peer, "{'body':'robot','position':[0,0,-0.25],'lidar':{'columns':4}}", 5.75, 5, 4.25, 5);
    EXPECT_SCAN(&peer, "{'body':'robot','include_body':true,'rays':[[0,0,2,0,0,-1],[0,0,0,1,0,0]]}", 1.5, 0);
    peer_close(&peer);
}

Test(query, a_depth_image_runs_from_the_top_left) {
    Peer peer = room_start();
    // Pixel centres are half a metre off the axis for each metre ahead.
    EXPECT_SCAN(
        &peer,
        "{'position':[-3,0.5,0],'depth':{'columns':2,'rows':2,'vertical_fov':1.5707963},'max_distance':3.1}",
        2, 3, 1, 1);
    double ray = sqrt(1.5);
    EXPECT_SCAN(&peer,
                "{'position':[-3,0.5,0],'depth':{'columns':2,'rows':2,'vertical_fov':1.5707963,'planar':"
                "false},'max_distance':3.1}",
                2 * ray, -1, ray, ray);
    EXPECT_SCAN(
        &peer,
        "{'position':[-3,8,0],'direction':[0,-1,0],'depth':{'columns':2,'rows':2,'vertical_fov':1.5707963}}",
        2, 6, 2, 8);
    peer_close(&peer);
}

Test(query, packed_distances_are_little_endian_floats) {
    Peer peer = room_start();
    const cJSON *result =
        peer_call(&peer, "scene_scan",
                  "{'rays':[[0,1,0,0,1,0],[0,2,0,0,-5,0],[0,1,0,0,-1,0]],'encoding':'f32_base64'}");
    cr_assert_str_eq(text_at(result, "distances"), "AACAvwAAAEAAAIA/"); // -1, 2, 1
    cr_assert(number_at(result, "hit_count") == 2 && number_at(result, "nearest.ray") == 2);
    cr_assert_str_eq(text_at(result, "nearest.name"), "floor");
    peer_close(&peer);
}

Test(query, mistakes_are_named) {
    static const char *const cases[][3] = {
        {"scene_raycast", "{'exclude':['robto']}", "did you mean \"robot\""},
        {"scene_shapecast", "{'shape':'capsule','radius':1}", "height: is required"},
        {"scene_overlap", "{'shape':'sphere','radius':1e-9}", "radius: must be"},
        {"scene_overlap", "{}", "shape: is required"},
        {"scene_scan", "{}", "exactly one of rays, lidar and depth"},
        {"scene_scan", "{'lidar':{},'depth':{}}", "exactly one of"},
        {"scene_scan", "{'rays':[[0,0,0,1,0,0],[0,0,0,0,0,0]]}", "rays[1]: its direction"},
        {"scene_scan", "{'rays':[[0,0,0]]}", "rays[0]: must be [ox,oy,oz,dx,dy,dz]"},
        {"scene_scan", "{'lidar':{'azimuth':[-90,90]}}", "lidar.azimuth[0]"},
        {"scene_scan", "{'lidar':{'rows':16}}", "lidar.elevation: is required"},
        {"scene_scan", "{'lidar':{'elevation':[0,1]}}", "lidar.rows: must be at least 2"},
        {"scene_scan", "{'depth':{'columns':65536,'rows':65536}}", "at most 1000000 rays"},
        {"scene_scan", "{'depth':{},'direction':[1,0,0],'rotation':[0,0,0,1]}", "not both"},
        {"scene_scan", "{'depth':{},'include_body':true}", "include_body: needs body"},
        {"scene_scan", "{'depth':{},'body':'nobody'}", "body: no body is named"},
    };
    Peer peer = room_start();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_contains(peer_refusal(&peer, cases[i][0], cases[i][1]), cases[i][2]);
    }
    peer_close(&peer);
}
