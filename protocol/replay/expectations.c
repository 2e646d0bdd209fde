// Running a scene until each of its expectations has a verdict.
#include "protocol/observe/condition.h"
#include "protocol/replay/replay.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct Finding {
    Verdict verdict;
    uint64_t tick;
    Buffer explanation; // of a failure, as things stood then
} Finding;

static void explain(Buffer *text, const Expectation *expectation, const World *world) {
    static const char *const deadlines[] = {"by", "at", "through"};
    buffer_printf(text, "expected %s tick %" PRIu64 ": ", deadlines[expectation->kind], expectation->tick);
    condition_explain(text, &expectation->condition, world);
}

static bool check_scene(Replay *replay, List list, const World *world, uint64_t *last_tick) {
    if (replay->scene) {
        return fault_set(&replay->fault, FAULT_INVALID, NULL,
                         "--scene is for recordings, and this is a scene");
    }
    for (uint32_t i = 0; i < list.count; i++) {
        const Expectation *expectation = (const Expectation *)list.items + i;
        if (!condition_check_names(&expectation->condition, world->physics, &replay->fault)) {
            return fault_in_item(&replay->fault, "expect", i);
        }
        if (expectation->tick <= physd_world_tick(world->physics)) {
            fault_set(&replay->fault, FAULT_INVALID, NULL,
                      "its tick has passed: the scene starts at %" PRIu64, physd_world_tick(world->physics));
            return fault_in_item(&replay->fault, "expect", i);
        }
        *last_tick = expectation->tick > *last_tick ? expectation->tick : *last_tick;
    }
    return list.count > 0 ||
           fault_set(&replay->fault, FAULT_INVALID, NULL,
                     "is neither a recording nor a scene with `expect`, so there is nothing to check");
}

static bool judge(Replay *replay, List list, World *world, Finding *findings) {
    uint64_t first_tick = physd_world_tick(world->physics), last_tick = 0;
    if (!check_scene(replay, list, world, &last_tick)) {
        return false;
    }
    for (uint32_t open = list.count; open > 0;) {
        EventMark since = world->events.end;
        if (!world_tick(world, &replay->fault)) {
            return false;
        }
        uint64_t tick = physd_world_tick(world->physics);
        for (uint32_t i = 0; i < list.count; i++) {
            const Expectation *expectation = (const Expectation *)list.items + i;
            Finding *finding = &findings[i];
            if (finding->verdict != VERDICT_OPEN) {
                continue;
            }
            finding->verdict = expectation_judge(expectation, world, &since);
            finding->tick = tick;
            open -= finding->verdict != VERDICT_OPEN;
            if (finding->verdict == VERDICT_FAILED) {
                explain(&finding->explanation, expectation, world);
            }
        }
        if (replay->progress) {
            replay->progress(replay->context, tick - first_tick, last_tick - first_tick);
        }
    }
    json_uint(replay->json, "ticks", physd_world_tick(world->physics) - first_tick);
    json_hash(replay->json, "hash", physd_world_hash(world->physics));
    return true;
}

static ReplayStatus write_findings(JsonWriter *json, List list, Finding *findings) {
    ReplayStatus worst = REPLAY_PASSED;
    json_begin_array(json, "expectations");
    for (uint32_t i = 0; i < list.count; i++) {
        const char *name = ((const Expectation *)list.items)[i].name;
        ReplayStatus status = findings[i].verdict == VERDICT_HELD ? REPLAY_PASSED : REPLAY_FAILED;
        json_begin_object(json, NULL);
        if (name) {
            json_string(json, "name", name);
        } else {
            json_format(json, "name", "expect[%u]", i);
        }
        json_string(json, "status", replay_status_names[status]);
        json_uint(json, "tick", findings[i].tick);
        if (status == REPLAY_FAILED) {
            json_take_string(json, "message", &findings[i].explanation);
            worst = status;
        }
        json_end_object(json);
    }
    json_end_array(json);
    return worst;
}

ReplayStatus replay_expectations(Replay *replay, const Scene *scene) {
    json_string(replay->json, "kind", "scene");
    List list = scene->expect.list;
    Finding *findings = calloc((size_t)list.count + 1, sizeof *findings);
    if (!findings) {
        fault_no_memory(&replay->fault);
        return REPLAY_ERROR;
    }
    World *world = world_from_scene(replay->host, scene, &replay->fault);
    ReplayStatus status = REPLAY_ERROR;
    if (world && judge(replay, list, world, findings)) {
        scene_write_warnings(replay->json, "notes", scene, world->physics);
        status = write_findings(replay->json, list, findings);
    }
    for (uint32_t i = 0; i < list.count; i++) {
        buffer_free(&findings[i].explanation);
    }
    free(findings);
    world_destroy(world);
    return status;
}
