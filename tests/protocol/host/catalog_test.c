// The tool table is sound, its examples work, and what is made from it is current.
#include "protocol/world/world.h"
#include "tests/protocol/fixture.h"

#include <stdlib.h>

HOST_SUITE(catalog);

static void prepare(const cJSON *page) {
    fixture_limit(host_config_default().limits);
    call("scene_load", "{'name':'demo'}");
    const cJSON *setup;
    cJSON_ArrayForEach (setup, find(page, "setup")) {
        call_as_given(setup);
    }
}

static void run_example(const char *topic) {
    const cJSON *page = call("describe", "{'topic':'%s'}", topic);
    cr_assert_str_eq(string(page, "topic"), topic);
    cr_assert_str_eq(string(page, "schema.type"), "object");
    prepare(page);
    call_as_given(find(page, "example"));
}

Test(catalog, every_example_works) {
    const cJSON *overview = call("describe", "{}");
    const cJSON *topic;
    cJSON_ArrayForEach (topic, find(overview, "tools")) {
        run_example(topic->valuestring);
    }
    cJSON_ArrayForEach (topic, find(overview, "parts")) {
        run_example(topic->valuestring);
    }
    refuse("did you mean 'condition'?", "describe", "{'topic':'conditon'}");
}

static uint64_t main_hash(void) {
    return physd_world_hash(host_world_find(fixture_host(), NULL)->physics);
}

// Returns whether it was refused.
static bool try_spoiled_example(const cJSON *page) {
    uint64_t before = main_hash();
    Buffer result = {0};
    Fault fault;
    cJSON *arguments = json_member(find(page, "example"), "arguments");
    bool done =
        host_call(fixture_host(), tool_find(string(page, "example.tool"), NULL), arguments, &result, &fault);
    buffer_free(&result);
    if (done) {
        prepare(page);
    } else if (main_hash() != before || fault.reason[0] == '\0') {
        cr_expect_fail("%s: %s", shown(page, "example"), fault.reason);
    }
    return !done;
}

// Puts each odd value in the place of each value below `parent` in turn, and counts the refusals.
static int spoil(const cJSON *page, cJSON *parent, const cJSON *odd_values) {
    int refusals = 0;
    for (cJSON *item = parent->child; item; item = item->next) {
        cJSON original = *item;
        for (const cJSON *odd = odd_values->child; odd; odd = odd->next) {
            item->type = odd->type;
            item->child = odd->child;
            item->valuestring = odd->valuestring;
            item->valuedouble = odd->valuedouble;
            refusals += try_spoiled_example(page);
        }
        *item = original;
        refusals += spoil(page, item, odd_values);
    }
    return refusals;
}

Test(catalog, a_spoiled_example_runs_or_changes_nothing) {
    const cJSON *odd_values = parse("[null,true,-1e300,4294967296.5,'',[],[[null]],{},{'x':{}}]");
    const cJSON *overview = call("describe", "{}");
    int refusals = 0;
    for (int parts = 0; parts < 2; parts++) {
        const cJSON *topic;
        cJSON_ArrayForEach (topic, find(overview, parts ? "parts" : "tools")) {
            const cJSON *page = call("describe", "{'topic':'%s'}", topic->valuestring);
            prepare(page);
            refusals += spoil(page, json_member(find(page, "example"), "arguments"), odd_values);
        }
    }
    cr_assert_gt(refusals, 2000);
}

static void check_fields(const Type *type, const Type *holder) {
    if (type->element) {
        check_fields(type->element, holder);
    }
    for (const Field *field = type == holder ? NULL : type->fields; field && field->name; field++) {
        cr_expect(field->size == field->type->size, "%s: its member does not fit its type", field->name);
        cr_expect(field->offset >= sizeof(Given), "%s: its struct does not start with a Given", field->name);
        cr_expect(field->about || field->flags & FIELD_INLINE, "%s is not explained", field->name);
        check_fields(field->type, type);
    }
}

Test(catalog, every_argument_fits_its_member) {
    for (const Tool *const *tool = tool_table; *tool; tool++) {
        check_fields((*tool)->arguments, NULL);
        cr_expect(!(*tool)->handle != !(*tool)->run, "%s", (*tool)->name);
        cr_expect((*tool)->kind != TOOL_EDIT || (*tool)->handle, "%s: an edit runs at once", (*tool)->name);
    }
}

Test(catalog, the_list_is_within_what_hosts_accept) {
    int counts[2];
    for (int all = 0; all < 2; all++) {
        Buffer text = {0};
        catalog_write_list(&(JsonWriter){.buffer = &text}, NULL, all);
        Fault fault;
        cJSON *tools = json_read(text.data, text.size, &fault);
        cr_assert_not_null(tools, "%s", fault.reason);
        counts[all] = cJSON_GetArraySize(tools);
        cr_assert(all || text.size < 48000, "%zu bytes", text.size);
        cJSON_Delete(tools);
        buffer_free(&text);
    }
    cr_assert(counts[0] <= 40 && counts[1] > counts[0]);
    cr_assert_lt(strlen(catalog_instructions()), 2048);
}

Test(catalog, help_gives_types_ranges_and_defaults) {
    Buffer text = {0};
    catalog_write_help(&text, tool_find("simStep", NULL));
    cr_assert(strstr(buffer_text(&text), "; 1 to 10000; default 1\n"), "%s", buffer_text(&text));
    buffer_free(&text);
}

Test(catalog, the_manual_is_current) {
    const Files anywhere = {.max_bytes = SIZE_MAX};
    Buffer fresh = {0};
    Buffer stored = {0};
    Fault fault;
    catalog_write_manual(&fresh);
    if (getenv("PHYSD_UPDATE_DOCS")) {
        cr_assert(files_replace(&anywhere, "docs/tools.md", fresh.data, fresh.size, &fault), "%s",
                  fault.reason);
    }
    cr_assert(files_read(&anywhere, "docs/tools.md", &stored, &fault), "%s", fault.reason);
    cr_assert(strcmp(buffer_text(&fresh), buffer_text(&stored)) == 0,
              "docs/tools.md is stale: run this test with PHYSD_UPDATE_DOCS=1");
    buffer_free(&fresh);
    buffer_free(&stored);
}
