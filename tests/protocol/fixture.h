// A host in a temporary root folder, driven as a client would drive it. JSON in these calls is written with
// single quotes. Every result is checked against the tool's declared schema.
#ifndef TESTS_PROTOCOL_FIXTURE_H
#define TESTS_PROTOCOL_FIXTURE_H

#include "protocol/host/call.h"
#include "protocol/json/reader.h"

#include <criterion/criterion.h>

#define GROUND "{'name':'ground','type':'static','shape':'box','size':[100,1,100],'position':[0,-0.5,0]}"
#define CUBE "'shape':'box','size':[1,1,1]"
#define BALL "'shape':'sphere','radius':0.5"

// For a suite's `.init` and `.fini`. Criterion gives each test a process of its own.
void fixture_open(void);
void fixture_close(void);
#define HOST_SUITE(name) TestSuite(name, .init = fixture_open, .fini = fixture_close, .timeout = 60)

// Replaces the host by one with these limits.
void fixture_limit(HostLimits limits);

Host *fixture_host(void);
const char *fixture_root(void);

// The host's clock stands still, but for `step` nanoseconds at each reading and what is skipped here.
void fixture_clock(uint64_t skip, uint64_t step);

// While it is behind, the client is sent no frames.
void fixture_fall_behind(bool behind);

// An array of the notifications received since it was last asked for.
const cJSON *frames(void);

// Trees and strings from these last until the test ends.
__attribute__((format(printf, 1, 2))) cJSON *parse(const char *format, ...);
__attribute__((format(printf, 2, 3))) const cJSON *call(const char *tool, const char *format, ...);
const cJSON *call_with(const char *tool, cJSON *arguments);

// Makes a call that is given as {"tool", "arguments"}.
const cJSON *call_as_given(const cJSON *given);

// The call must fail with a message that holds `expected`, and leave the main world's hash as it was.
__attribute__((format(printf, 3, 4))) void refuse(const char *expected, const char *tool, const char *format,
                                                  ...);

// Loads a scene of these bodies, given without the brackets.
__attribute__((format(printf, 1, 2))) void load(const char *format, ...);

// Returns the hash.
const char *step(int ticks);
const char *hash(void);
const cJSON *body(const char *name);

// The report on a file of the root folder. `scene` may be NULL.
#define EXACTLY (-1)
const cJSON *replay(const char *file, const char *scene, double tolerance);

// A path is keys and indices, such as "hits.0.name". The typed ones fail the test if nothing is there.
const cJSON *find(const cJSON *value, const char *path);
double number(const cJSON *value, const char *path);
const char *string(const cJSON *value, const char *path);
int length(const cJSON *value, const char *path);

// What is there, as JSON with single quotes.
const char *shown(const cJSON *value, const char *path);

void write_file(const char *path, const char *text);

#endif
