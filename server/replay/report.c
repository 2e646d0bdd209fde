// A report in words. Lines end with a terminator, not a line feed, since a name may hold one of those.
#include "server/replay/report.h"

#include "protocol/json/reader.h"
#include "server/log.h"

#include <string.h>

const char *report_text(const cJSON *report, const char *key) {
    const char *text = cJSON_GetStringValue(json_member(report, key));
    return text ? text : "";
}

static double number_of(const cJSON *report, const char *key) {
    return cJSON_GetNumberValue(json_member(report, key));
}

ReplayStatus report_status(const cJSON *report) {
    ReplayStatus status = REPLAY_PASSED;
    while (status < REPLAY_ERROR && strcmp(report_text(report, "status"), replay_status_names[status]) != 0) {
        status++;
    }
    return status;
}

static void end_line(Buffer *lines) {
    buffer_append(lines, "", 1);
}

static void append_value(Buffer *lines, const char *before, const cJSON *value) {
    buffer_append_text(lines, before);
    if (value) {
        json_tree(&(JsonWriter){.buffer = lines}, NULL, value);
    } else {
        buffer_append_text(lines, "(left out)");
    }
}

static void describe_divergence(Buffer *lines, const cJSON *divergence) {
    double tick = number_of(divergence, "tick");
    if (json_member(divergence, "tool")) {
        buffer_printf(lines, "the recorded %s after tick %.0f was refused: %s",
                      report_text(divergence, "tool"), tick, report_text(divergence, "error"));
        end_line(lines);
        return;
    }
    if (json_member(divergence, "body")) {
        buffer_printf(lines, "motion differs at tick %.0f: body \"%s\", field %s", tick,
                      report_text(divergence, "body"), report_text(divergence, "field"));
    } else {
        buffer_printf(lines, "the hash differs at tick %.0f, though every body moves as recorded", tick);
    }
    end_line(lines);
    append_value(lines, "expected ", json_member(divergence, "expected"));
    end_line(lines);
    append_value(lines, "actual   ", json_member(divergence, "actual"));
    if (json_member(divergence, "distance")) {
        buffer_printf(lines, " (%.3g m off)", number_of(divergence, "distance"));
    }
    end_line(lines);
    if (number_of(divergence, "bodies") > 1) {
        buffer_printf(lines, "%.0f bodies differ at that tick, and this one most",
                      number_of(divergence, "bodies"));
        end_line(lines);
    }
}

static void describe_scene_differences(Buffer *lines, const cJSON *report) {
    const cJSON *differences = json_member(report, "scene_differences"), *difference;
    if (!differences) {
        return;
    }
    buffer_append_text(lines, differences->child ? "from the recorded scene to this one:"
                                                 : "the scene is the same as the recorded one");
    end_line(lines);
    double unlisted = number_of(report, "scene_difference_count");
    cJSON_ArrayForEach (difference, differences) {
        buffer_printf(lines, "  %s", report_text(difference, "path"));
        append_value(lines, ": ", json_member(difference, "recorded"));
        append_value(lines, " -> ", json_member(difference, "given"));
        end_line(lines);
        unlisted--;
    }
    if (unlisted > 0) {
        buffer_printf(lines, "  and %.0f more", unlisted);
        end_line(lines);
    }
}

static void describe_expectations(Buffer *lines, const cJSON *report) {
    const cJSON *expectations = json_member(report, "expectations"), *expectation;
    int held = 0;
    cJSON_ArrayForEach (expectation, expectations) {
        held += report_status(expectation) == REPLAY_PASSED;
    }
    buffer_printf(lines, "%d of %d expectations held in %.0f ticks", held, cJSON_GetArraySize(expectations),
                  number_of(report, "ticks"));
    end_line(lines);
    cJSON_ArrayForEach (expectation, expectations) {
        if (report_status(expectation) != REPLAY_PASSED) {
            buffer_printf(lines, "%s failed at tick %.0f: %s", report_text(expectation, "name"),
                          number_of(expectation, "tick"), report_text(expectation, "message"));
            end_line(lines);
        }
    }
}

void report_describe(Buffer *lines, const cJSON *report) {
    if (report_status(report) == REPLAY_ERROR) {
        buffer_append_text(lines, report_text(report, "error"));
        end_line(lines);
    } else if (json_member(report, "expectations")) {
        describe_expectations(lines, report);
    } else if (json_member(report, "divergence")) {
        describe_divergence(lines, json_member(report, "divergence"));
    } else {
        buffer_printf(lines, "%.0f ticks match", number_of(report, "ticks"));
        if (number_of(report, "deviation") > 0) {
            buffer_printf(lines, " to within %.3g m", number_of(report, "deviation"));
        }
        end_line(lines);
    }
    describe_scene_differences(lines, report);
    const cJSON *notes = json_member(report, "notes"), *note;
    cJSON_ArrayForEach (note, notes) {
        buffer_printf(lines, "note: %s", note->valuestring);
        end_line(lines);
    }
}

void report_print(const cJSON *report) {
    static const char *const labels[] = {"ok", "FAIL", "ERROR"};
    Buffer lines = {0};
    report_describe(&lines, report);
    const char *text = buffer_text(&lines);
    log_output("%-5s %s: %s", labels[report_status(report)], report_text(report, "file"), text);
    for (size_t at = strlen(text) + 1; !lines.failed && at < lines.size; at += strlen(text + at) + 1) {
        log_output("      %s", text + at);
    }
    buffer_free(&lines);
}
