// The changes that the tests of --data and --follow make.
#include "tests/server/workload.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

Move move_random(Random *random) {
    // A '#' stands for a digit from 1 to 3.
    static const char *const moves[][2] = {
        {"sim_step", "'ticks':#"},
        {"sim_step", "'ticks':#0"},
        {"sim_step", "'ticks':#5"},
        {"body_push", "'body':'crate','impulse':[#00,#00,0]"},
        {"body_set", "'body':'crate','position':[0,#,#],'restitution':0.#"},
        {"body_add", "'bodies':[{'shape':'sphere','radius':0.#,'position':[#,5,0]}]"},
        {"body_add", "'bodies':[{'name':'b#','shape':'box','size':[1,1,#],'position':[0,#,#]}]"},
        {"body_remove", "'body':'b#'"},
        {"batch", "'calls':[{'tool':'body_push','arguments':{'body':'crate','impulse':[0,#00,0]}},"
                  "{'tool':'sim_step','arguments':{'ticks':#}},"
                  "{'tool':'world_set','arguments':{'gravity':[0,-9.#,0]}}]"},
        {"sim_snapshot", "'name':'s#'"},
        {"sim_restore", "'name':'s#'"},
        {"snapshot_drop", "'name':'s#'"},
        {"sim_control", "'mode':'stop','time_scale':#"},
        {"scene_load", "'name':'demo'"},
        {"world_create", "'from':'main'"},
        {"world_drop", "'_meta':{}"},
    };
    static const char *const worlds[] = {"main", "main", "moon", "mars"};
    const char *const *chosen = moves[random_below(random, sizeof moves / sizeof *moves)];
    Move move = {.tool = chosen[0], .world = worlds[random_below(random, 4)]};
    snprintf(move.params, sizeof move.params, "{'world':'%s',%s}", move.world, chosen[1]);
    for (char *digit; (digit = strchr(move.params, '#'));) {
        *digit = (char)('1' + random_below(random, 3));
    }
    return move;
}

bool summarize(Peer *peer, char summary[TEXT_BYTES]) {
    cJSON *worlds = cJSON_Duplicate(json_at(peer_request(peer, "world_list", "{}"), "result.worlds"), true);
    cJSON *world = NULL;
    cJSON_ArrayForEach (world, worlds) {
        char target[300];
        snprintf(target, sizeof target, "{'world':'%s'}", text_at(world, "world"));
        const cJSON *scale = json_at(peer_request(peer, "world_state", target), "result.time_scale");
        cJSON_AddItemToObject(world, "time_scale", cJSON_Duplicate(scale, true));
        cJSON *snapshots =
            cJSON_Duplicate(json_at(peer_request(peer, "snapshot_list", target), "result.snapshots"), true);
        cJSON *snapshot = NULL;
        cJSON_ArrayForEach (snapshot, snapshots) {
            cJSON_DeleteItemFromObject(snapshot, "bytes");
        }
        cJSON_AddItemToObject(world, "snapshots", snapshots);
    }
    bool listed = worlds && cJSON_PrintPreallocated(worlds, summary, TEXT_BYTES, false);
    cJSON_Delete(worlds);
    return listed;
}

void daemon_kill(Daemon *daemon) {
    kill(daemon->process, SIGKILL);
    cr_assert_eq(process_wait(daemon->process), 128 + SIGKILL);
    fclose(daemon->log);
}

void daemon_await_log(Daemon *daemon, const char *part) {
    char line[TEXT_BYTES] = "";
    while (!strstr(line, part)) {
        cr_assert_not_null(fgets(line, sizeof line, daemon->log), "no '%s' in the log; last: %s", part, line);
    }
}

void await_copy(Peer *leader, const Daemon *replica) {
    static char expected[TEXT_BYTES], found[TEXT_BYTES];
    cr_assert(summarize(leader, expected));
    Peer peer = peer_connect(replica);
    while (!summarize(&peer, found) || strcmp(found, expected) != 0) {
        usleep(2000);
    }
    cr_assert_eq(number_at(peer_call(&peer, "world_state", "{}"), "replica.mismatches"), 0);
    peer_close(&peer);
}
