// A long scan, run a slice at a time while its world changes.
#include "protocol/host/call.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(scan, .timeout = 60);

// Each reading is a millisecond after the last, so that slices end however fast the machine is.
static uint64_t hasty_clock(void) {
    static uint64_t now;
    return now += 1000000;
}

static void call_whole(Host *host, const char *tool, const char *arguments, Buffer *result) {
    Fault fault;
    cJSON *tree = cJSON_Parse(arguments);
    buffer_truncate(result, 0);
    cr_assert(host_call(host, tool_find(tool, &fault), tree, result, &fault), "%s",
              fault_message(&fault).text);
    cJSON_Delete(tree);
}

Test(scan, sees_one_tick_whatever_happens_between_its_slices) {
    const char *arguments =
        "{\"position\":[0,8,12],\"direction\":[0,-1,-2],\"depth\":{\"columns\":80,\"rows\":60}}";
    Fault fault;
    HostConfig config = host_config_default();
    config.clock = hasty_clock;
    Host *host = host_create(&config, &fault);
    Buffer undisturbed = {0}, sliced = {0}, other = {0};
    call_whole(host, "scene_load", "{\"name\":\"demo\"}", &other);
    call_whole(host, "scene_scan", arguments, &undisturbed);

    cJSON *tree = cJSON_Parse(arguments);
    Call *call = call_create(host, tool_find("scene_scan", &fault), tree, NULL, &sliced);
    int slices = 0;
    CallStatus status;
    while ((status = call_run(call)) == CALL_RUNNING) {
        slices++;
        call_whole(host, slices == 3 ? "body_remove" : "sim_step",
                   slices == 3 ? "{\"body\":\"ground\"}" : "{}", &other);
    }
    cr_assert(status == CALL_DONE && slices > 10);
    cr_assert(strcmp(buffer_text(&sliced), buffer_text(&undisturbed)) == 0);
    call_destroy(call);
    call_whole(host, "scene_scan", arguments, &other);
    cr_assert_lt(other.size, undisturbed.size / 2, "without the ground, most rays miss");

    // One that is abandoned part of the way leaves nothing behind, as the sanitizers check.
    call = call_create(host, tool_find("scene_scan", &fault), tree, NULL, &sliced);
    cr_assert_eq(call_run(call), CALL_RUNNING);
    call_destroy(call);
    cJSON_Delete(tree);
    buffer_free(&undisturbed);
    buffer_free(&sliced);
    buffer_free(&other);
    host_destroy(host);
}
