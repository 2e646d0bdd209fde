// The reports of `physd replay` for people, for programs and for CI servers.
#ifndef SERVER_REPLAY_REPORT_H
#define SERVER_REPLAY_REPORT_H

#include "protocol/replay/replay.h"

// "" for a member that is absent or no string.
const char *report_text(const cJSON *report, const char *key);

// Of a file's report, or of one of its expectations.
ReplayStatus report_status(const cJSON *report);

// Appends lines of text, each with its terminator: the finding, then what else there is to say.
void report_describe(Buffer *lines, const cJSON *report);

// To standard output.
void report_print(const cJSON *report);

// junit.c: one suite for each file, with a case for a recording or for each expectation.
void report_write_junit(Buffer *xml, const cJSON *reports);

#endif
