// Reports as JUnit XML.
#include "protocol/json/reader.h"
#include "server/replay/report.h"

#include <string.h>

// The text is UTF-8. What XML cannot hold at all is spelled out, as JSON would.
static void append_escaped(Buffer *xml, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (strchr("&<>\"'\t\n\r", *at)) {
            buffer_printf(xml, "&#%d;", *at);
        } else if (*at < ' ') {
            buffer_printf(xml, "\\u%04x", *at);
        } else if (at[0] == 0xEF && at[1] == 0xBF && at[2] >= 0xBE) {
            buffer_append_text(xml, at[2] == 0xBE ? "\\ufffe" : "\\uffff");
            at += 2;
        } else {
            buffer_append(xml, at, 1);
        }
    }
}

static void append_attribute(Buffer *xml, const char *name, const char *value) {
    buffer_printf(xml, " %s=\"", name);
    append_escaped(xml, value);
    buffer_append_text(xml, "\"");
}

// `lines` are as report_describe writes them.
static void append_case(Buffer *xml, const char *file, const char *name, ReplayStatus status, double seconds,
                        Span lines) {
    static const char *const elements[] = {"system-out", "failure", "error"};
    buffer_append_text(xml, "    <testcase");
    append_attribute(xml, "classname", file);
    append_attribute(xml, "name", name);
    buffer_printf(xml, " time=\"%.3f\">\n      <%s", seconds, elements[status]);
    if (status != REPLAY_PASSED) {
        append_attribute(xml, "message", lines.text);
    }
    buffer_append_text(xml, ">");
    for (size_t at = 0; at < lines.size; at += strlen(lines.text + at) + 1) {
        buffer_append_text(xml, at > 0 ? "\n" : "");
        append_escaped(xml, lines.text + at);
    }
    buffer_printf(xml, "</%s>\n    </testcase>\n", elements[status]);
}

static void count_cases(const cJSON *report, int counts[3]) {
    const cJSON *expectations = json_member(report, "expectations"), *expectation;
    counts[report_status(report)] += !expectations;
    cJSON_ArrayForEach (expectation, expectations) {
        counts[report_status(expectation)]++;
    }
}

static void append_counts(Buffer *xml, const int counts[3]) {
    buffer_printf(xml, " tests=\"%d\" failures=\"%d\" errors=\"%d\">\n",
                  counts[REPLAY_PASSED] + counts[REPLAY_FAILED] + counts[REPLAY_ERROR], counts[REPLAY_FAILED],
                  counts[REPLAY_ERROR]);
}

static void append_suite(Buffer *xml, const cJSON *report) {
    const char *file = report_text(report, "file");
    double seconds = cJSON_GetNumberValue(json_member(report, "seconds"));
    int counts[3] = {0};
    count_cases(report, counts);
    buffer_append_text(xml, "  <testsuite");
    append_attribute(xml, "name", file);
    buffer_printf(xml, " time=\"%.3f\"", seconds);
    append_counts(xml, counts);
    const cJSON *expectations = json_member(report, "expectations"), *expectation;
    Buffer lines = {0};
    if (!expectations) {
        report_describe(&lines, report);
        const char *text = buffer_text(&lines);
        append_case(xml, file, file, report_status(report), seconds,
                    (Span){text, lines.failed ? 0 : lines.size});
    }
    cJSON_ArrayForEach (expectation, expectations) {
        const char *message = report_text(expectation, "message");
        append_case(xml, file, report_text(expectation, "name"), report_status(expectation),
                    seconds / (counts[REPLAY_PASSED] + counts[REPLAY_FAILED]),
                    (Span){message, strlen(message)});
    }
    buffer_append_text(xml, "  </testsuite>\n");
    xml->failed |= lines.failed;
    buffer_free(&lines);
}

void report_write_junit(Buffer *xml, const cJSON *reports) {
    int counts[3] = {0};
    const cJSON *report;
    cJSON_ArrayForEach (report, reports) {
        count_cases(report, counts);
    }
    buffer_append_text(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"physd replay\"");
    append_counts(xml, counts);
    cJSON_ArrayForEach (report, reports) {
        append_suite(xml, report);
    }
    buffer_append_text(xml, "</testsuites>\n");
}
