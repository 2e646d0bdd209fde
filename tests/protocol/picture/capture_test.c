// Pictures, read back pixel by pixel and checked against rays.
#include "protocol/host/catalog.h"
#include "protocol/picture/space.h"
#include "protocol/picture/unifont.h"
#include "tests/protocol/fixture.h"

#include <png.h>
#include <stdlib.h>

HOST_SUITE(capture);

enum { WIDTH = 96, HEIGHT = 72 };

typedef struct Picture {
    const cJSON *result;
    uint8_t pixels[HEIGHT][WIDTH][3];
} Picture;

// `more` is further arguments, each after a comma.
static Picture shoot(const char *more) {
    Picture picture = {
        .result = call("scene_capture", "{'path':'shot.png','width':%d,'height':%d%s}", WIDTH, HEIGHT, more)};
    char path[512];
    snprintf(path, sizeof path, "%s/shot.png", fixture_root());
    png_image image = {.version = PNG_IMAGE_VERSION};
    cr_assert(png_image_begin_read_from_file(&image, path));
    cr_assert(image.width == WIDTH && image.height == HEIGHT && image.format == PNG_FORMAT_RGB);
    cr_assert(png_image_finish_read(&image, NULL, picture.pixels, 0, NULL));
    return picture;
}

// The first letter of the role whose hue it has, or '-' for the sky.
static char hue_of(const uint8_t pixel[3]) {
    int red = pixel[0], green = pixel[1], blue = pixel[2];
    return red + green + blue < 85 ? '-' : red > green && red > blue ? 'd' : green > blue ? 'k' : 's';
}

static int count_hue(const Picture *picture, char hue) {
    int count = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        count += hue_of(picture->pixels[i / WIDTH][i % WIDTH]) == hue;
    }
    return count;
}

// The first letter of the body that is seen through a point of the picture.
static char body_behind(const Picture *picture, double x, double y) {
    const cJSON *camera = find(picture->result, "camera");
    Xyz eye = {number(camera, "position.0"), number(camera, "position.1"), number(camera, "position.2")};
    Xyz target = {number(camera, "target.0"), number(camera, "target.1"), number(camera, "target.2")};
    Basis axes = basis_looking(xyz_sub(target, eye));
    double step = 2 * tan(number(camera, "fov") / 2) / HEIGHT;
    Xyz ray = basis_out(&axes, (Xyz){(x - WIDTH / 2.0) * step, (HEIGHT / 2.0 - y) * step, 1});
    const cJSON *cast = call("scene_raycast", "{'origin':%s,'direction':[%.9f,%.9f,%.9f],'max_hits':1}",
                             shown(camera, "position"), ray.x, ray.y, ray.z);
    return length(cast, "hits") > 0 ? string(cast, "hits.0.name")[0] : '-';
}

// Three bodies that pass through each other, on a floor that reaches behind any camera.
static void load_still_life(double far) {
    load("{'name':'static','type':'static','shape':'box','size':[12,1,60],'position':[%.1f,-0.5,%.1f]},"
         "{'name':'dynamic'," CUBE ",'position':[%.1f,0.6,%.1f],'rotation':{'axis':[1,2,3],'angle':1}},"
         "{'name':'kinematic','type':'kinematic','shape':'sphere','radius':0.7,'position':[%.1f,1,%.1f]}",
         far, far, far, far, far + 0.5, far);
}

Test(capture, each_pixel_shows_what_a_ray_hits) {
    load_still_life(0);
    const char *cameras[] = {",'grid':false", ",'grid':false,'camera':{'direction':[0,-1,0]}",
                             ",'grid':false,'camera':{'position':[1,0.3,2],'target':[0,1,0],'fov':1.4}"};
    for (size_t i = 0; i < sizeof cameras / sizeof *cameras; i++) {
        Picture picture = shoot(cameras[i]);
        int on_bodies = 0;
        for (int y = 1; y < HEIGHT; y += 5) {
            for (int x = 1; x < WIDTH; x += 5) {
                char seen = body_behind(&picture, x, y);
                if (seen == body_behind(&picture, x + 1, y) && seen == body_behind(&picture, x, y + 1) &&
                    seen == body_behind(&picture, x + 1, y + 1)) {
                    cr_assert_eq(hue_of(picture.pixels[y][x]), seen, "%s at %d, %d", cameras[i], x, y);
                    on_bodies += seen == 'd' || seen == 'k';
                }
            }
        }
        cr_assert_gt(on_bodies, 20);
    }
}

static int count_differing(const Picture *a, const Picture *b, int by) {
    int count = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        count += a->pixels[i / WIDTH][i % WIDTH][2] - b->pixels[i / WIDTH][i % WIDTH][2] > by;
    }
    return count;
}

Test(capture, far_from_the_origin_it_looks_the_same) {
    load_still_life(0);
    Picture near = shoot("");
    load_still_life(500000);
    Picture far = shoot("");
    cr_assert_eq(count_differing(&near, &far, 2) + count_differing(&far, &near, 2), 0);
}

Test(capture, shadows_only_darken_and_a_lone_floor_casts_none_on_itself) {
    load_still_life(0);
    Picture shaded = shoot(""), plain = shoot(",'shadows':false");
    cr_assert_gt(count_differing(&plain, &shaded, 20), 100);
    cr_assert_eq(count_differing(&shaded, &plain, 0), 0);
    shaded = shoot(",'match':'static'");
    plain = shoot(",'match':'static','shadows':false");
    cr_assert_eq(count_differing(&plain, &shaded, 0), 0);
}

Test(capture, it_frames_what_moves_and_not_a_vast_floor_or_what_fell_off_it) {
    load("{'type':'static','shape':'box','size':[1e5,1,1e5],'position':[0,-0.5,0]},"
         "{'name':'crate'," CUBE ",'position':[700,0.5,0]},{'name':'lost'," BALL ",'position':[0,-900,0]}");
    Picture picture = shoot(",'show':['names'],'shadows':false");
    cr_assert_gt(count_hue(&picture, 'd'), WIDTH * HEIGHT / 8);
    const cJSON *label;
    cJSON_ArrayForEach (label, find(picture.result, "labels")) {
        cr_assert_eq(body_behind(&picture, number(label, "x"), number(label, "y")), string(label, "name")[0]);
    }
    cr_assert_gt(length(picture.result, "labels"), 0);
    cr_assert_lt(number(shoot(",'camera':{'focus':'lost'}").result, "camera.target.1"), -890);
    call("scene_load", "{'scene':{'physd':1}}");
    picture = shoot(",'grid':false");
    cr_assert_eq(count_hue(&picture, '-'), WIDTH * HEIGHT);
}

static Picture shoot_named(const char *name) {
    load("{'name':'%s'," CUBE "}", name);
    return shoot(",'show':['names']");
}

Test(capture, names_in_other_scripts_are_told_apart) {
    Picture box = shoot_named("箱"), ball = shoot_named("球");
    cr_assert_gt(count_differing(&box, &ball, 100), 20);
    cr_assert_null(cJSON_GetObjectItem(ball.result, "warnings"));

    setenv(UNIFONT_VARIABLE, "/dev/null", 1);
    box = shoot_named("箱"), ball = shoot_named("球");
    cr_assert_eq(count_differing(&box, &ball, 0), 0);
    cr_assert_not_null(strstr(string(ball.result, "warnings.0"), "install GNU Unifont"));
    cr_assert_null(cJSON_GetObjectItem(shoot_named("box").result, "warnings"));
}

Test(capture, scripts_are_ordered_joined_and_marked) {
    Unifont font = {0};
    cr_assert(unifont_open(&font));
    Strip pair = unifont_set(&font, "\u05D0\u05D1"), second = unifont_set(&font, "\u05D1");
    cr_assert_arr_eq(pair.columns, second.columns, second.width * sizeof *pair.columns, "right to left");
    Strip joined = unifont_set(&font, "\u0644\u0627"), ligature = unifont_set(&font, "\uFEFB");
    cr_assert_arr_eq(joined.columns, ligature.columns, sizeof joined.columns);
    Strip marked = unifont_set(&font, "e\u0301"), plain = unifont_set(&font, "e");
    cr_assert_eq(marked.width, plain.width);
    cr_assert_arr_neq(marked.columns, plain.columns, sizeof plain.columns);
    Buffer name = {0};
    for (int i = 0; i < 85; i++) {
        buffer_append_text(&name, "箱");
    }
    cr_assert_eq(unifont_set(&font, buffer_text(&name)).width, STRIP_CHARACTERS * 16 + 8);
    buffer_free(&name);
    unifont_free(&font);
}

Test(capture, a_missing_tile_shows_though_nothing_is_near_it) {
    load("{'name':'crate'," CUBE ",'position':[0,1,0]}");
    for (int i = 0; i < 25; i++) {
        call("body_add",
             "{'bodies':[{'name':'tile%d','type':'static','shape':'box','size':[4,0.2,4],'position':[%d,0,%d]"
             "}]}",
             i, i % 5 * 4, i / 5 * 4);
    }
    Picture whole = shoot(",'grid':false");
    call("body_remove", "{'body':'tile18'}");
    Picture holed = shoot(",'grid':false");
    cr_assert_gt(count_hue(&holed, '-'), count_hue(&whole, '-') + 30);
}

Test(capture, every_overlay_can_be_drawn_and_changes_nothing) {
    const char *scenes[] = {"bridge", "truck", "flag", "pond", "poke", "course", "terrain"};
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        call("scene_load", "{'name':'%s'}", scenes[i]);
        const char *unseen = step(12);
        call("sim_restore", "{'tick':8}");
        Picture plain = shoot(""),
                marked = shoot(",'show':['contacts','joints','wheels','load','bones','trails','names']");
        cr_assert_gt(count_differing(&marked, &plain, 20), 20, "%s", scenes[i]);
        cr_assert_str_eq(step(4), unseen, "%s", scenes[i]);
    }
}

Test(capture, hosts_are_not_told_that_it_only_reads) {
    Buffer text = {0};
    catalog_write_list(&(JsonWriter){.buffer = &text}, NULL, true);
    const char *entry = strstr(buffer_text(&text), "{\"name\":\"scene_capture\"");
    cr_assert_not_null(entry);
    cr_assert_eq(strstr(entry, "readOnlyHint\":"), strstr(entry, "readOnlyHint\":false"));
    buffer_free(&text);
}

Test(capture, bad_requests_are_refused) {
    load_still_life(0);
    refuse("passes the limit of 4194304 pixels", "scene_capture", "{'width':4096,'height':4096}");
    refuse("must end in .png", "scene_capture", "{'path':'scene.json'}");
    refuse("path: ", "scene_capture", "{'width':16,'height':16,'path':'../outside.png'}");
    refuse("did you mean 'dynamic'?", "scene_capture", "{'camera':{'focus':'dynamik'}}");
    refuse("no body that is drawn", "scene_capture", "{'match':'static','camera':{'focus':'dyn*'}}");
    refuse("must differ from position", "scene_capture", "{'camera':{'position':[1,2,3],'target':[1,2,3]}}");
    refuse("only one of", "scene_capture",
           "{'camera':{'position':[1,2,3],'target':[0,0,0],'focus':'static'}}");
    refuse("cannot be in a batch", "batch",
           "{'calls':[{'tool':'scene_capture','arguments':{'path':'a.png'}}]}");
    const cJSON *batch =
        call("batch", "{'calls':[{'tool':'scene_capture','arguments':{'width':16,'height':16}}]}");
    cr_assert_eq(strncmp(string(batch, "results.0.png"), "iVBORw0KGgo", 11), 0);

    Buffer result = {0};
    Fault fault;
    cr_assert_not(host_call_as(fixture_host(), &(Caller){.read_only = true}, tool_find("scene_capture", NULL),
                               parse("{'path':'a.png'}"), &result, &fault));
    cr_assert_eq(fault.kind, FAULT_FORBIDDEN);
    buffer_free(&result);
}
