// Snapshots, rewinding, forks, and the limits on their memory.
#include "tests/protocol/fixture.h"

HOST_SUITE(time_travel);

static const char *restore_tick(int tick) {
    return string(call("sim_restore", "{'tick':%d}", tick), "hash");
}

Test(time_travel, a_tick_is_restored_as_it_ended) {
    refuse("no tick is retained", "sim_restore", "{'tick':0}");
    const char *start = string(call("scene_load", "{'name':'cubes'}"), "hash");
    const char *before_edit = step(100);
    call("body_remove", "{'body':'cube0'}");
    const char *after_edit = step(1);
    step(200);
    refuse("from 0 to 301, got 302", "sim_restore", "{'tick':302}");
    cr_expect_str_eq(restore_tick(101), after_edit);
    cr_expect_str_eq(restore_tick(100), before_edit);
    cr_expect_str_neq(step(1), after_edit, "the edit went with the later history");
    cr_expect_str_eq(restore_tick(0), start);
}

Test(time_travel, snapshots_outlast_loads_and_keep_their_own_start) {
    const char *start = string(call("scene_load", "{'name':'cubes'}"), "hash");
    call("sim_snapshot", "{'name':'edit'}");
    const char *middle = step(50);
    call("sim_snapshot", "{'name':'middle'}");
    call("scene_load", "{'name':'demo'}");
    step(80);
    const cJSON *restored = call("sim_restore", "{'name':'middle'}");
    cr_expect_str_eq(string(restored, "hash"), middle);
    cr_expect_str_eq(shown(restored, "retained"), "{'first_tick':50,'last_tick':50}");
    cr_expect_str_eq(string(call("sim_control", "{'mode':'stop'}"), "hash"), start);
    step(1);
    cr_expect_str_eq(string(call("sim_restore", "{'name':'edit'}"), "mode"), "edit");

    call("sim_snapshot", "{'name':'middle'}");
    call("snapshot_drop", "{'name':'edit'}");
    const cJSON *list = call("snapshot_list", "{}");
    cr_expect(length(list, "snapshots") == 1 && number(list, "snapshots.0.tick") == 0);
    refuse("did you mean 'middle'?", "sim_restore", "{'name':'midle'}");
}

Test(time_travel, forks_part_ways) {
    call("scene_load", "{'name':'cubes'}");
    const char *shared = step(60);
    cr_expect_str_eq(string(call("world_create", "{'world':'fork','from':'main'}"), "hash"), shared);
    const char *ahead = string(call("sim_step", "{'world':'fork','ticks':60}"), "hash");
    cr_expect_str_eq(hash(), shared);
    cr_expect_str_eq(step(60), ahead);
    refuse("already named 'fork'", "world_create", "{'world':'fork'}");
    refuse("cannot be dropped", "world_drop", "{'world':'main'}");
    call("world_drop", "{'world':'fork'}");
    cr_expect_eq(length(call("world_list", "{}"), "worlds"), 1);
}

static double memory(const char *path) {
    return number(find(call("world_state", "{}"), "memory"), path);
}

Test(time_travel, a_small_history_thins_before_it_forgets) {
    call("scene_load", "{'name':'wall'}");
    step(1);
    HostLimits limits = host_config_default().limits;
    limits.history_bytes = 2 * (size_t)memory("bytes");
    fixture_limit(limits);
    call("scene_load", "{'name':'wall'}");
    const char *early = step(2400);
    step(600);
    cr_expect_leq(memory("history_bytes"), (double)limits.history_bytes);
    cr_expect_gt(number(call("world_state", "{}"), "retained.first_tick"), 0);
    cr_expect_str_eq(restore_tick(2400), early);
}

Test(time_travel, edits_beyond_the_history_budget_evict_and_never_fail) {
    HostLimits limits = host_config_default().limits;
    limits.history_bytes = 2000;
    fixture_limit(limits);
    load("{'name':'a'," BALL "}");
    step(1);
    for (int i = 0; i < 100; i++) {
        call("body_set", "{'body':'a','mass':%d}", i + 1);
    }
    const char *next = step(1);
    step(5);
    refuse("from 2 to 7", "sim_restore", "{'tick':1}");
    cr_expect_str_eq(restore_tick(2), next);
}

Test(time_travel, counts_and_memory_are_capped) {
    call("scene_load", "{'name':'wall'}");
    size_t wall_bytes = (size_t)memory("bytes");
    HostLimits limits = host_config_default().limits;
    limits.worlds = 2;
    limits.snapshots = 1;
    fixture_limit(limits);
    call("world_create", "{'world':'second'}");
    refuse("limit of 2 worlds", "world_create", "{'world':'third'}");
    call("sim_snapshot", "{'name':'a'}");
    call("sim_snapshot", "{'name':'a'}");
    refuse("limit of 1 snapshots", "sim_snapshot", "{'name':'b'}");

    limits = host_config_default().limits;
    limits.world_bytes = wall_bytes / 2;
    fixture_limit(limits);
    refuse("for one world (--max-world-memory)", "scene_load", "{'name':'wall'}");

    limits = host_config_default().limits;
    limits.total_bytes = 7 * wall_bytes / 2;
    fixture_limit(limits);
    call("scene_load", "{'name':'wall'}");
    call("world_create", "{'world':'a','from':'main'}");
    call("world_create", "{'world':'b','from':'main'}");
    refuse("for all worlds together", "world_create", "{'world':'c','from':'main'}");
    refuse("for all worlds together", "sim_snapshot", "{'name':'a'}");
    refuse("together (--max-memory)", "sim_step", "{'ticks':1}");
    call("world_drop", "{'world':'b'}");
    call("sim_snapshot", "{'name':'a'}");
}
