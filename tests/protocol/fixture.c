// The shared fixture of the protocol's tests.
#include "tests/protocol/fixture.h"

#include "protocol/host/tool.h"
#include "protocol/replay/replay.h"

#include <ftw.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static struct {
    Host *host;
    char root[32];
    Arena kept;
    uint64_t now, clock_step;
    cJSON *frames;
    bool behind;
} fixture;

static uint64_t read_clock(void) {
    return fixture.now += fixture.clock_step;
}

void fixture_clock(uint64_t skip, uint64_t step) {
    fixture.now += skip;
    fixture.clock_step = step;
}

void fixture_limit(HostLimits limits) {
    host_destroy(fixture.host);
    HostConfig config = host_config_default();
    config.limits = limits;
    config.root = fixture.root;
    config.clock = read_clock;
    Fault fault;
    fixture.host = host_create(&config, &fault);
    cr_assert_not_null(fixture.host, "%s", fault.reason);
}

void fixture_open(void) {
    snprintf(fixture.root, sizeof fixture.root, "/tmp/physd-test-XXXXXX");
    cr_assert_not_null(mkdtemp(fixture.root));
    fixture_limit(host_config_default().limits);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void fixture_close(void) {
    host_destroy(fixture.host);
    cJSON_Delete(fixture.frames);
    arena_free(&fixture.kept);
    nftw(fixture.root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

Host *fixture_host(void) {
    return fixture.host;
}

const char *fixture_root(void) {
    return fixture.root;
}

// Criterion reports every assertion to its runner, which is too slow for a helper that runs this often.
#define REQUIRE(condition, ...)          \
    do {                                 \
        if (!(condition)) {              \
            cr_assert_fail(__VA_ARGS__); \
            abort();                     \
        }                                \
    } while (0)

static char *swap_quotes(char *text, char from, char to) {
    for (char *quote = text; (quote = strchr(quote, from));) {
        *quote = to;
    }
    return text;
}

static cJSON *keep_parsed(const char *text, size_t size) {
    Fault fault;
    cJSON *tree = json_read(text, size, &fault);
    REQUIRE(tree, "%s in %.*s", fault_message(&fault).text, (int)size, text);
    return schema_keep_tree(&(Reader){.arena = &fixture.kept, .fault = &fault}, tree);
}

__attribute__((format(printf, 1, 0))) static char *keep_formatted(const char *format, va_list values) {
    char *text = NULL;
    REQUIRE(vasprintf(&text, format, values) >= 0 && arena_defer(&fixture.kept, free, text), "out of memory");
    return swap_quotes(text, '\'', '"');
}

#define FORMATTED(text, format)                    \
    va_list values;                                \
    va_start(values, format);                      \
    char *(text) = keep_formatted(format, values); \
    va_end(values)

cJSON *parse(const char *format, ...) {
    FORMATTED(text, format);
    return keep_parsed(text, strlen(text));
}

static bool has_type(const cJSON *value, const char *type) {
    const struct {
        const char *name;
        bool fits;
    } types[] = {{"object", cJSON_IsObject(value)},
                 {"array", cJSON_IsArray(value)},
                 {"string", cJSON_IsString(value)},
                 {"boolean", cJSON_IsBool(value)},
                 {"number", cJSON_IsNumber(value)},
                 {"null", cJSON_IsNull(value)},
                 {"integer", cJSON_IsNumber(value) && value->valuedouble == floor(value->valuedouble)}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (strcmp(types[i].name, type) == 0) {
            return types[i].fits;
        }
    }
    return false;
}

// The keywords of JSON Schema that results use.
static bool fits(const cJSON *value, const cJSON *schema, Fault *fault) {
    const cJSON *type = json_member(schema, "type");
    const cJSON *item;
    bool chosen = !json_member(schema, "anyOf") && !json_member(schema, "enum");
    cJSON_ArrayForEach (item, json_member(schema, "anyOf")) {
        chosen |= fits(value, item, fault);
    }
    cJSON_ArrayForEach (item, json_member(schema, "enum")) {
        chosen |= cJSON_Compare(value, item, true);
    }
    if (!chosen || (type && !has_type(value, type->valuestring))) {
        return fault_set(fault, FAULT_INVALID, NULL, "%s is not what is declared", json_kind_name(value));
    }
    cJSON_ArrayForEach (item, json_member(schema, "required")) {
        if (!json_member(value, item->valuestring)) {
            return fault_set(fault, FAULT_INVALID, item->valuestring, "is declared, but missing");
        }
    }
    cJSON_ArrayForEach (item, value) {
        const cJSON *declared = item->string ? json_member(json_member(schema, "properties"), item->string)
                                             : json_member(schema, "items");
        if (declared && !fits(item, declared, fault)) {
            return fault_in_key(fault, item->string ? item->string : "[]");
        }
    }
    return true;
}

static void check_result(const Tool *tool, const cJSON *result) {
    Buffer text = {0};
    tool_publish_result(&(JsonWriter){.buffer = &text}, NULL, tool, 0);
    Fault fault;
    cJSON *schema = json_read(text.data, text.size, &fault);
    REQUIRE(schema && fits(result, schema, &fault), "%s: %s", tool->name, fault_message(&fault).text);
    const cJSON *member;
    cJSON_ArrayForEach (member, result) {
        REQUIRE(json_member(json_member(schema, "properties"), member->string), "%s: %s is not declared",
                tool->name, member->string);
    }
    cJSON_Delete(schema);
    buffer_free(&text);
}

static bool is_behind(Notifier *notifier) {
    (void)notifier;
    return fixture.behind;
}

static void receive(Notifier *notifier, const char *method, const char *params, size_t size) {
    (void)notifier, (void)method;
    Fault fault;
    cJSON *frame = json_read(params, size, &fault);
    REQUIRE(frame, "%s", fault.reason);
    fixture.frames = fixture.frames ? fixture.frames : cJSON_CreateArray();
    cJSON_AddItemToArray(fixture.frames, frame);
}

static void hold(Notifier *notifier, NotifierClosing *closing, void *holder) {
    (void)notifier, (void)closing, (void)holder;
}

static void release(Notifier *notifier) {
    (void)notifier;
}

void fixture_fall_behind(bool behind) {
    fixture.behind = behind;
}

const cJSON *frames(void) {
    Fault fault;
    Reader reader = {.arena = &fixture.kept, .fault = &fault};
    cJSON *received = schema_keep_tree(&reader, fixture.frames ? fixture.frames : cJSON_CreateArray());
    fixture.frames = NULL;
    return received;
}

const cJSON *replay(const char *file, const char *scene, double tolerance) {
    Buffer text = {0};
    JsonWriter json = {.buffer = &text};
    Files files = {.root = fixture.root, .max_bytes = SIZE_MAX};
    json_begin_object(&json, NULL);
    replay_source(&(Replay){fixture.host, &files, scene, tolerance != EXACTLY, tolerance, .json = &json},
                  file);
    json_end_object(&json);
    const cJSON *report = keep_parsed(text.data, text.size);
    buffer_free(&text);
    return report;
}

static const cJSON *try_call(const char *name, cJSON *arguments, Fault *fault) {
    const Tool *tool = tool_find(name, fault);
    Buffer text = {0};
    const cJSON *result = NULL;
    static Notifier notifier = {is_behind, receive, hold, release};
    if (tool && host_call_as(fixture.host, &(Caller){.notifier = &notifier}, tool, arguments, &text, fault)) {
        result = keep_parsed(text.data, text.size);
        check_result(tool, result);
    }
    REQUIRE(result || text.size == 0, "%s failed, and left part of a result", name);
    buffer_free(&text);
    return result;
}

const cJSON *call_with(const char *tool, cJSON *arguments) {
    Fault fault;
    const cJSON *result = try_call(tool, arguments, &fault);
    REQUIRE(result, "%s: %s", tool, fault_message(&fault).text);
    return result;
}

const cJSON *call(const char *tool, const char *format, ...) {
    FORMATTED(text, format);
    return call_with(tool, keep_parsed(text, strlen(text)));
}

const cJSON *call_as_given(const cJSON *given) {
    return call_with(string(given, "tool"), json_member(given, "arguments"));
}

void refuse(const char *expected, const char *tool, const char *format, ...) {
    FORMATTED(text, format);
    const char *before = hash();
    Fault fault;
    REQUIRE(!try_call(tool, keep_parsed(text, strlen(text)), &fault), "%s accepted %s", tool, text);
    FaultMessage message = fault_message(&fault);
    cr_expect(strstr(swap_quotes(message.text, '"', '\''), expected), "%s: wanted <%s>, got <%s>", tool,
              expected, message.text);
    cr_expect_str_eq(hash(), before, "%s failed on %s, yet changed the world", tool, text);
}

void load(const char *format, ...) {
    FORMATTED(bodies, format);
    call("scene_load", "{'scene':{'bodies':[%s]}}", bodies);
}

const char *step(int ticks) {
    return string(call("sim_step", "{'ticks':%d}", ticks), "hash");
}

const char *hash(void) {
    return string(call("world_state", "{}"), "hash");
}

const cJSON *body(const char *name) {
    return call("bodyState", "{'body':'%s'}", name);
}

const cJSON *find(const cJSON *value, const char *path) {
    while (value && *path) {
        char key[64];
        size_t size = strcspn(path, ".");
        snprintf(key, sizeof key, "%.*s", (int)size, path);
        value = cJSON_IsArray(value) ? cJSON_GetArrayItem(value, (int)strtol(key, NULL, 10))
                                     : json_member(value, key);
        path += size + (path[size] == '.');
    }
    return value;
}

double number(const cJSON *value, const char *path) {
    REQUIRE(cJSON_IsNumber(find(value, path)), "no number at %s of %s", path, shown(value, ""));
    return find(value, path)->valuedouble;
}

const char *string(const cJSON *value, const char *path) {
    REQUIRE(cJSON_IsString(find(value, path)), "no string at %s of %s", path, shown(value, ""));
    return find(value, path)->valuestring;
}

int length(const cJSON *value, const char *path) {
    REQUIRE(cJSON_IsArray(find(value, path)), "no array at %s of %s", path, shown(value, ""));
    return cJSON_GetArraySize(find(value, path));
}

const char *shown(const cJSON *value, const char *path) {
    if (!find(value, path)) {
        return "nothing";
    }
    Buffer plain = {0};
    Buffer text = {0};
    json_tree(&(JsonWriter){.buffer = &plain}, NULL, find(value, path));
    for (const char *next = buffer_text(&plain); *next; next++) {
        // An apostrophe must not turn into a quote if this text is parsed again.
        buffer_append(&text, *next == '\'' ? "\\u0027" : next, *next == '\'' ? 6 : 1);
    }
    buffer_free(&plain);
    buffer_text(&text);
    REQUIRE(!text.failed && arena_defer(&fixture.kept, free, text.data), "out of memory");
    return swap_quotes(text.data, '"', '\'');
}

void write_file(const char *path, const char *text) {
    Fault fault;
    REQUIRE(files_replace(&(Files){.root = fixture.root}, path, text, strlen(text), &fault), "%s",
            fault.reason);
}
