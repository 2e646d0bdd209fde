// Seeded random calls, in which rewinds, snapshots, forks, trials, exact saves, replays and a mirror fed
// by the journal must all agree with what happened the first time.
#include "protocol/host/host_state.h"
#include "protocol/world/world.h"
#include "tests/protocol/fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

HOST_SUITE(agreement);

enum { MAX_TICKS = 20000, SNAPSHOTS = 3, CUBES = 16 };

typedef struct Story {
    unsigned short seed[3];
    int added;
    uint64_t hashes[MAX_TICKS]; // of each tick as it last ended
    const char *snapshots[SNAPSHOTS];
    World *mirror;
    int disagreements, rewinds, replays;
} Story;

static int choose(Story *story, int count) {
    return (int)(nrand48(story->seed) % count);
}

static void follow(void *context, World *world, const JournalEntry *entry) {
    Story *story = context;
    Fault fault;
    if (strcmp(world->name, HOST_MAIN_WORLD) != 0) {
        return;
    }
    if (entry->kind == JOURNAL_RESET) {
        world_destroy(story->mirror);
        story->mirror = world_branch(world, &world->image, WORLD_SCRATCH, &fault);
    } else if (entry->kind == JOURNAL_EDIT || entry->kind == JOURNAL_TICK) {
        story->disagreements += !journal_apply(story->mirror, entry, &fault) ||
                                (physd_world_hash(story->mirror->physics) != entry->hash &&
                                 !(entry->kind == JOURNAL_EDIT && entry->more));
    }
    if (entry->kind == JOURNAL_TICK) {
        story->hashes[entry->tick] = entry->hash;
    }
}

// An edit that succeeds in any state, as the members "tool" and "arguments".
static void make_edit(Story *story, char text[256]) {
    int kind = choose(story, 7);
    int cube = choose(story, CUBES);
    int value = choose(story, 9) - 4;
    static const char *const types[] = {"dynamic", "dynamic", "static", "kinematic"};
    if (kind == 0) {
        snprintf(text, 256,
                 "'tool':'body_add','arguments':{'bodies':[{'name':'x%d'," BALL ",'position':[%d,6,0.1]}]}",
                 story->added++, value);
    } else if (kind == 1) {
        snprintf(text, 256, "'tool':'body_remove','arguments':{'match':'x*%d'}", cube % 10);
    } else if (kind == 2) {
        snprintf(text, 256,
                 "'tool':'body_push','arguments':{'radial':{'center':[%d,-1,0],'radius':9,'impulse':5}}",
                 value);
    } else if (kind == 3) {
        snprintf(text, 256, "'tool':'body_set','arguments':{'body':'cube%d','type':'%s','velocity':[0,0,0]}",
                 cube, types[cube % 3 ? 0 : (value + 4) % 4]);
    } else if (kind == 4) {
        snprintf(text, 256,
                 "'tool':'body_set','arguments':{'body':'cube%d','position':[%d.3,4,0],'ignore':['cube%d']}",
                 cube, value, (cube + 1) % CUBES);
    } else if (kind == 5) {
        snprintf(text, 256,
                 "'tool':'body_set','arguments':{'body':'cube%d','size':[1,1.%d,0.7],'material':'wood','"
                 "enabled':%s}",
                 cube, value + 4, value ? "true" : "false");
    } else {
        snprintf(text, 256, "'tool':'world_set','arguments':{'gravity':[0.%d,-9,0]}", value + 4);
    }
}

// The same ticks and action as a trial, on a fork, from an exact save, and for real.
static void step_four_ways(Story *story, const char *edit) {
    int ticks = 1 + choose(story, 40);
    char run[384];
    snprintf(run, sizeof run, "'ticks':%d,'actions':[{'at':%d,%s}]", ticks, choose(story, ticks), edit);
    const char *tried = string(call("sim_try", "{%s}", run), "results.0.hash");
    call("world_create", "{'world':'other','from':'main'}");
    cr_assert_str_eq(string(call("sim_step", "{'world':'other',%s}", run), "hash"), tried);
    call("scene_load", "{'world':'other','scene':%s}", shown(call("scene_save", "{'exact':true}"), "scene"));
    cr_assert_str_eq(string(call("sim_step", "{'world':'other',%s}", run), "hash"), tried);
    call("world_drop", "{'world':'other'}");
    cr_assert_str_eq(string(call("sim_step", "{%s}", run), "hash"), tried);
}

static void rewind_somewhere(Story *story) {
    const cJSON *retained = find(call("world_state", "{}"), "retained");
    int span =
        cJSON_IsNull(retained) ? 0 : (int)(number(retained, "last_tick") - number(retained, "first_tick"));
    if (span > 0) {
        int tick = (int)number(retained, "last_tick") - choose(story, span < 150 ? span : 150);
        const char *restored = string(call("sim_restore", "{'tick':%d}", tick), "hash");
        cr_assert_eq(strtoull(restored, NULL, 16), story->hashes[tick], "tick %d", tick);
        story->rewinds++;
    }
}

static void replay_the_recent_past(Story *story) {
    const cJSON *retained = find(call("world_state", "{}"), "retained");
    if (!cJSON_IsNull(retained)) {
        int first =
            (int)fmax(number(retained, "first_tick"), number(retained, "last_tick") - choose(story, 120));
        cr_assert_str_eq(string(call("sim_record", "{'path':'run.rec','first_tick':%d}", first), "hash"),
                         hash());
        const cJSON *report = replay("run.rec", NULL, EXACTLY);
        cr_assert_str_eq(string(report, "status"), "passed", "%s", shown(report, ""));
        story->replays++;
    }
}

static void take_turn(Story *story) {
    char edit[256];
    make_edit(story, edit);
    int slot = choose(story, SNAPSHOTS);
    int turn = choose(story, 20);
    if (turn < 5) {
        call_as_given(parse("{%s}", edit));
    } else if (turn < 9) {
        step(1 + choose(story, 90));
    } else if (turn < 11) {
        call("batch", "{'calls':[{'tool':'sim_step','arguments':{'ticks':%d}},{%s}]}", 1 + choose(story, 70),
             edit);
    } else if (turn < 13) {
        step_four_ways(story, edit);
    } else if (turn < 16) {
        rewind_somewhere(story);
    } else if (turn < 18) {
        story->snapshots[slot] = string(call("sim_snapshot", "{'name':'s%d'}", slot), "hash");
    } else if (turn < 19 && story->snapshots[slot]) {
        cr_assert_str_eq(string(call("sim_restore", "{'name':'s%d'}", slot), "hash"), story->snapshots[slot]);
    } else if (slot == 0) {
        call("sim_control", "{'mode':'stop'}");
    }
}

Test(agreement, every_way_to_a_state_gives_the_same_bits) {
    for (unsigned short seed = 1; seed <= 4; seed++) {
        HostLimits limits = host_config_default().limits;
        limits.history_bytes = seed % 2 ? limits.history_bytes : 200000;
        fixture_limit(limits);
        Story story = {.seed = {seed, 7, 7}};
        cr_assert(host_observe(fixture_host(), follow, &story));
        call("scene_load", "{'name':'cubes'}");
        for (int turn = 0; turn < 200; turn++) {
            take_turn(&story);
            if (turn % 20 == 19) {
                replay_the_recent_past(&story);
            }
        }
        cr_assert_eq(story.disagreements, 0, "the mirror strayed with seed %d", seed);
        cr_assert_gt(story.rewinds, 10);
        cr_assert_gt(story.replays, 5);
        world_destroy(story.mirror);
    }
}
