// Scene files: saving and loading them, the root folder, and the built-in scenes' expectations.
#include "protocol/builtin_scenes.h"
#include "protocol/host/host_state.h"
#include "protocol/observe/condition.h"
#include "protocol/scene/scene.h"
#include "protocol/world/world.h"
#include "tests/protocol/fixture.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

HOST_SUITE(scenes);

#define EVERY_FIELD                                                                                          \
    "{'description':'All of "                                                                                \
    "it','settings':{'gravity':[0.1,-3,-0.0],'tick_rate':50.5,'substeps':3,'seed':9007199254740991},"        \
    "'expect':[{'by_tick':5,'asleep':'a'}],'bodies':[" GROUND ","                                            \
    "{'name':'a','shape':'capsule','radius':0.3,'height':1.1,'position':[0.1,0.7000000000000001,0],'mass':"  \
    "3,'rotation':[1,2,3,4],"                                                                                \
    "'velocity':[0,0.3,1],'angular_velocity':[1,2,0],'gravity_scale':0.7,'linear_damping':0.1,'angular_"     \
    "damping':0.2,'ccd':false,"                                                                              \
    "'can_sleep':false,'lock_translation':[true,false,false],'lock_rotation':[false,false,true],'ignore':['" \
    "c'],'material':'ice'},"                                                                                 \
    "{'name':'c','position':[3,1,0],'colliders':[{'name':'x','shape':'wedge','size':[1,2,3],'rotation':[0,"  \
    "1,0,1],'group':6,'mask':-1,"                                                                            \
    "'material':{'base':'foil','density':5},'friction':0.3},{'shape':'cone','radius':1,'height':2,'"         \
    "position':[0,2,0],'trigger':true,"                                                                      \
    "'can_touch':false,'can_collide':false,'restitution':0.5,'density':2,'material':{'hardness':7}}]},"      \
    "{'type':'kinematic','enabled':false},{'type':'none'," BALL ",'position':[9,0,0]},{" CUBE                \
    ",'position':[-9,4,0],'sleeping':true}]}"

Test(scenes, saving_and_loading_lose_nothing) {
    const char *loaded = string(call("scene_load", "{'scene':" EVERY_FIELD "}"), "hash");
    const char *saved = shown(call("scene_save", "{}"), "scene");
    cr_expect(strstr(saved, "'description':'All of it','expect':[{'by_tick':5"), "%s", saved);
    call("scene_save", "{'path':'all.json'}");
    const char *later = step(60);
    cr_expect_str_eq(string(call("scene_load", "{'path':'all.json'}"), "hash"), loaded);
    cr_expect_str_eq(shown(call("scene_save", "{}"), "scene"), saved);
    cr_expect_str_eq(step(60), later);
}

static cJSON *save_in_mid_flight(void) {
    call("scene_load", "{'name':'cubes'}");
    call("body_remove", "{'body':'cube3'}");
    step(100);
    call("body_push", "{'body':'cube1','force':[30,0,0],'ticks':20}");
    return json_member(call("scene_save", "{'exact':true}"), "scene");
}

Test(scenes, an_exact_save_continues_bit_for_bit) {
    const cJSON *scene = save_in_mid_flight();
    const char *later = step(100);
    const cJSON *loaded = call("scene_load", "{'scene':%s}", shown(scene, ""));
    cr_expect(number(loaded, "tick") == 100 && strcmp(string(loaded, "mode"), "pause") == 0);
    cr_expect_str_eq(step(100), later);
    call("sim_restore", "{'tick':130}");
    cr_expect_str_eq(step(70), later);
}

Test(scenes, another_revision_loads_with_a_warning_and_an_edited_save_is_refused) {
    cJSON *scene = save_in_mid_flight();
    const char *position = shown(body("cube5"), "position");
    cJSON_DeleteItemFromArray(json_member(scene, "bodies"), 1);
    refuse("delete its 'exact' section", "scene_load", "{'scene':%s}", shown(scene, ""));
    refuse("scene.exact: is damaged", "scene_load", "{'scene':%s}", shown(scene, ""));
    cJSON_SetNumberHelper(json_member(json_member(scene, "exact"), "revision"), PHYSD_SOLVER_REVISION + 1);
    const cJSON *loaded = call("scene_load", "{'scene':%s}", shown(scene, ""));
    cr_expect(number(loaded, "tick") == 100 && strstr(string(loaded, "warnings.0"), "not bit-exact"));
    cr_expect_str_eq(shown(body("cube5"), "position"), position);
}

Test(scenes, files_as_people_save_them) {
    write_file("windows.json",
               "\xEF\xBB\xBF{\r\n\t\"physd\": 1,\r\n\t\"bodies\": [{\"name\": \"b\xC3\xA4r\"}]\r\n}\r\n");
    cr_expect(strstr(string(call("scene_load", "{'path':'windows.json'}"), "warnings.0"), "b\xC3\xA4r"));
    write_file("comma.json", "{\"bodies\": [\n{},\n]}");
    refuse("path: line 3, column 1: JSON allows no comma", "scene_load", "{'path':'comma.json'}");
    write_file("later.json", "{\"fluids\": [], \"physd\": 2}");
    refuse("physd: this physd reads scenes of format 1, got 2", "scene_load", "{'path':'later.json'}");
    write_file("twice.json", "{\"bodies\": [{\"name\": \"a\"}, {\"name\": \"a\"}]}");
    refuse("bodies[1].name: ", "scene_load", "{'path':'twice.json'}");
    refuse("path: cannot read 'absent.json'", "scene_load", "{'path':'absent.json'}");
    refuse("did you mean 'demo'?", "scene_load", "{'name':'demos'}");
    refuse("exactly one of", "scene_load", "{'name':'demo','scene':{}}");

    HostLimits limits = host_config_default().limits;
    limits.file_bytes = 20;
    fixture_limit(limits);
    refuse("larger than the file limit of 20 bytes", "scene_load", "{'path':'twice.json'}");
}

Test(scenes, paths_stay_inside_the_root) {
    cr_assert(chdir(fixture_root()) == 0 && mkdir("root", 0700) == 0 && mkdir("root2", 0700) == 0);
    cr_assert(symlink("../root2", "root/out") == 0 && symlink("../root2/new.json", "root/dangling") == 0);
    cr_assert(symlink("own.json", "root/link.json") == 0 && mkfifo("root/pipe", 0600) == 0);
    write_file("root2/secret.json", "{}");
    write_file("root/own.json", "old");
    char root[PATH_MAX];
    const Files files = {.root = realpath("root", root), .max_bytes = 1000};
    Buffer text = {0};
    Fault fault;
    static const char *const outside[] = {
        "../root2/secret.json", "out/secret.json", "out/new.json", "dangling", "../absent/x", ".."};
    for (size_t i = 0; i < sizeof outside / sizeof *outside; i++) {
        cr_expect(!files_read(&files, outside[i], &text, &fault) && fault.kind == FAULT_FORBIDDEN, "%s",
                  outside[i]);
        cr_expect(!files_replace(&files, outside[i], "x", 1, &fault) && fault.kind == FAULT_FORBIDDEN, "%s",
                  outside[i]);
    }
    cr_expect(!files_read(&files, "pipe", &text, &fault) && !files_replace(&files, "pipe", "x", 1, &fault));
    cr_expect(!files_replace(&files, "absent/x", "x", 1, &fault) && fault.kind == FAULT_NOT_FOUND);

    struct stat status;
    cr_assert(chmod("root/own.json", 0640) == 0 && files_replace(&files, "link.json", "new", 3, &fault));
    cr_expect(files_read(&files, "out/../root/own.json", &text, &fault) &&
              strcmp(buffer_text(&text), "new") == 0);
    cr_expect(stat("root/own.json", &status) == 0 && (status.st_mode & 0777) == 0640);
    buffer_free(&text);
    refuse("path: '../x.json' does not lead to a place inside the root", "scene_save",
           "{'path':'../x.json'}");
}

// A letter for each expectation, H if it held and F if it failed.
static void judge_scene(const char *text, size_t size, char verdicts[32]) {
    Arena arena = {0};
    Fault fault;
    Reader reader = host_reader(fixture_host(), &arena, &fault);
    PhysdRuntime runtime = physd_runtime_default();
    Scene scene;
    WorldImage image;
    cr_assert(scene_read_text(&reader, text, size, &scene) && scene_build(&scene, &runtime, &image, &fault),
              "%s", fault_message(&fault).text);
    World *world = host_world_find(fixture_host(), NULL);
    world_replace(world, &image, "scene_load");
    uint32_t count = scene.expect.list.count;
    cr_assert_lt(count, 32);
    snprintf(verdicts, 32, "%*s", (int)count, "");
    EventMark since = world->events.end;
    for (; strchr(verdicts, ' ') && world_tick(world, &fault); since = world->events.end) {
        for (uint32_t i = 0; i < count; i++) {
            if (verdicts[i] == ' ') {
                verdicts[i] =
                    " HF"[expectation_judge((const Expectation *)scene.expect.list.items + i, world, &since)];
            }
        }
    }
    arena_free(&arena);
}

Test(scenes, expectations_hold_or_fail_by_their_deadlines) {
    const char *text =
        "{\"bodies\":[{\"name\":\"b\",\"shape\":\"sphere\",\"radius\":1}],\"expect\":["
#define SPEED "\"body\":\"b\",\"field\":\"speed\","
        "{" SPEED "\"above\":9.7,\"by_tick\":60},{" SPEED "\"above\":9.7,\"by_tick\":59},"
        "{" SPEED "\"below\":9.7,\"at_tick\":59},{" SPEED "\"below\":9.7,\"at_tick\":60},"
        "{" SPEED "\"below\":9.7,\"through_tick\":59},{" SPEED "\"above\":1,\"through_tick\":59}]}";
    char verdicts[32];
    judge_scene(text, strlen(text), verdicts);
    cr_assert_str_eq(verdicts, "HFHFHF");
}

Test(scenes, the_built_in_ones_meet_their_expectations) {
    for (const BuiltinScene *scene = builtin_scenes; scene->name; scene++) {
        cr_expect_str_eq(shown(call("scene_load", "{'name':'%s'}", scene->name), "warnings"), "[]", "%s",
                         scene->name);
        char verdicts[32];
        judge_scene(scene->text, scene->length, verdicts);
        cr_expect_eq(strspn(verdicts, "H"), strlen(verdicts), "%s: %s", scene->name, verdicts);
    }
}
