// `physd replay`: checks recordings, and scenes that carry `expect`.
#include "server/cli/commands.h"
#include "server/cli/setup.h"
#include "server/log.h"
#include "server/replay/pool.h"
#include "server/replay/report.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static bool print_summary(const cJSON *reports, const int counts[3], bool as_json) {
    Buffer text = {0};
    if (as_json) {
        JsonWriter json = {.buffer = &text};
        json_begin_object(&json, NULL);
        json_uint(&json, "revision", PHYSD_SOLVER_REVISION);
        json_int(&json, "passed", counts[REPLAY_PASSED]);
        json_int(&json, "failed", counts[REPLAY_FAILED]);
        json_int(&json, "errors", counts[REPLAY_ERROR]);
        json_tree(&json, "results", reports);
        json_end_object(&json);
    } else {
        buffer_printf(&text, "%d passed, %d failed, %d could not run", counts[REPLAY_PASSED],
                      counts[REPLAY_FAILED], counts[REPLAY_ERROR]);
    }
    puts(buffer_text(&text));
    bool printed = (!text.failed && fflush(stdout) == 0 && !ferror(stdout)) ||
                   log_error("cannot write the report: %s", strerror(errno));
    buffer_free(&text);
    return printed;
}

static bool write_junit(const cJSON *reports, const char *path) {
    Buffer xml = {0};
    report_write_junit(&xml, reports);
    bool written = setup_write_file(path, &xml);
    buffer_free(&xml);
    return written;
}

// XML on standard output must have it to itself.
static bool is_junit_alone(const char *junit) {
    return junit && setup_names_stream(junit, stdout);
}

static int conclude(const cJSON *reports, bool as_json, const char *junit) {
    int counts[3] = {0};
    const cJSON *report;
    cJSON_ArrayForEach (report, reports) {
        counts[report_status(report)]++;
    }
    bool printed = is_junit_alone(junit) || print_summary(reports, counts, as_json);
    if ((junit && !write_junit(reports, junit)) || !printed || counts[REPLAY_ERROR] > 0) {
        return EXIT_CANNOT_RUN;
    }
    return counts[REPLAY_FAILED] > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static bool check_operands(const Flags *flags, const char *scene, const char *junit) {
    bool apart = setup_check_output(junit, scene);
    for (int i = 0; apart && i < flags->operand_count; i++) {
        apart = setup_check_output(junit, flags->operands[i]);
    }
    return apart && (flags->operand_count > 0 || log_error("which files? usage: physd %s", flags->usage));
}

int command_replay(int argc, char **argv) {
    Files files = {.max_bytes = DEFAULT_RECORDING_BYTES};
    Pool pool = {.replay = {.files = &files, .tolerance = -1}, .processes = 1};
    const char *junit = NULL;
    bool as_json = false;
    Flags flags = {.usage = "replay [OPTION]... FILE...",
                   .about =
                       "Runs recordings again and reports the first tick, body and field at which motion\n"
                       "differs. A FILE that is a scene is run until its `expect` has held or failed.\n"
                       "Exit status: 0 all hold, 1 a divergence or a failed expectation, 2 could not run.",
                   .max_operands = INT_MAX};
    flags_add(&flags,
              (Flag){"scene", "SCENE", "Run this in place of the recorded scene, and say what differs",
                     .text = &pool.replay.scene});
    flags_add(&flags, (Flag){"tolerance", "METRES", "Compare only poses, and allow them to be this far off",
                             .number = &pool.replay.tolerance});
    flags_add(&flags, (Flag){"junit", "FILE", "Also write the report as JUnit XML", .text = &junit});
    flags_add(&flags, (Flag){"json", NULL, "Print the report as JSON", .on = &as_json});
    flags_add(&flags,
              (Flag){"jobs", "N", "Files to check at once", 'j', .count = &pool.processes, .least = 1});
    flags_add(&flags, (Flag){"max-file", "BYTES", "The largest file to read", .bytes = &files.max_bytes});
    int status = 0;
    if (!flags_parse(&flags, argc, argv, &status)) {
        return status;
    }
    if (as_json && is_junit_alone(junit)) {
        log_error("--json and --junit %s cannot share standard output", junit);
        return EXIT_CANNOT_RUN;
    }
    if (!check_operands(&flags, pool.replay.scene, junit) ||
        !(pool.replay.host = setup_create_host(host_config_default()))) {
        return EXIT_CANNOT_RUN;
    }
    pool.replay.tolerant = pool.replay.tolerance >= 0;
    pool.sources = flags.operands;
    pool.source_count = (uint32_t)flags.operand_count;
    pool.deliver = as_json || is_junit_alone(junit) ? NULL : report_print;
    cJSON *reports = pool_run(&pool);
    status = reports ? conclude(reports, as_json, junit) : EXIT_CANNOT_RUN;
    cJSON_Delete(reports);
    host_destroy(pool.replay.host);
    return status;
}
