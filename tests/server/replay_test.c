// `physd record` and `physd replay`, as a CI job runs them.
#include "tests/server/harness.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

SERVER_SUITE(recording);

#define PUSH "'tool':'body_push','arguments':{'body':'crate','impulse':[900,0,0]}"
#define REMOVE "'tool':'body_remove','arguments':{'match':'ba}r*'}"
#define FALLS(name, below)                                                          \
    "{'bodies':[{'name':'a','shape':'sphere','radius':1}],'expect':[{'name':'" name \
    "','at_tick':60,'body':'a','field':'position.y','below':" below "}]}"

static const Outcome *run(int status, const char *const *arguments) {
    const Outcome *outcome = run_physd("", arguments);
    cr_assert_eq(outcome->status, status, "%s%s", outcome->output, outcome->errors);
    return outcome;
}

static const Outcome *record_with(int status, const char *inputs) {
    write_file("in.jsonl", inputs);
    return run(status, ARGS("record", "demo", "--ticks", "40", "--inputs", "in.jsonl", "-o", "run.rec"));
}

Test(recording, inputs_give_the_hash_of_a_live_run_however_they_were_saved) {
    Peer peer = peer_start_stdio(ARGS("stdio", "--scene", "demo"));
    const char *hash =
        text_at(peer_call(&peer, "sim_step", "{'ticks':40,'actions':[{'at':30," PUSH "}]}"), "hash");
    static const char *const spellings[] = {
        "{'at':5," REMOVE "}\n{'at':30," PUSH "}\n",
        "\xEF\xBB\xBF{'tick':30," PUSH "}\r\n\r\n  {'At':5," REMOVE "}",
        "[\n {\n  'at': 5,\n  " REMOVE "\n },\n {'at':30," PUSH "}\n]\n",
        "{'jsonrpc':'2.0','id':1,'method':'sim_step','params':{'ticks':30,'actions':[{'at':5," REMOVE "}]}}\n"
        "{'jsonrpc':'2.0','id':2,'method':'bodyState','params':{'body':'crate'}}\n"
        "{'method':'tools/call','params':{'name':'batch','arguments':{'calls':[{" PUSH "}]}}}\n",
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        const char *said = record_with(0, spellings[i])->output;
        assert_contains(said, hash);
        assert_contains(said, "2 edits");
    }
    assert_contains(run(0, ARGS("replay", "run.rec"))->output, "40 ticks match");
    peer_close(&peer);
}

Test(recording, a_bad_input_names_its_line_and_leaves_the_old_recording) {
    write_file("run.rec", "old");
    assert_contains(record_with(2, "\n{'at':41," PUSH "}")->errors, "line 2: comes after tick 41");
    assert_contains(record_with(2, "{" PUSH "}\n{" PUSH ",}")->errors, "line 2, column ");
    assert_contains(record_with(2, "{'tool':'body_psuh'}")->errors, "did you mean");
    assert_contains(record_with(2, "{'tool':'sim_control','arguments':{'mode':'play'}}")->errors,
                    "cannot be an input");
    assert_contains(
        record_with(2, "{'at':9," PUSH "}\n{'tool':'body_remove','arguments':{'body':'crate'}}")->errors,
        "after tick 9, line 1");
    assert_contains(record_with(2, "[{" PUSH "}")->errors, "no closing");
    assert_contains(record_with(2, "\xFF\xFE{")->errors, "UTF-16");
    assert_contains(run(2, ARGS("record", "demo", "-o", "run.rec"))->errors, "--ticks is missing");
    assert_contains(run(2, ARGS("record", "demo", "--ticks=99", "--max-file=9K", "-o", "run.rec"))->errors,
                    "--max-file");
    assert_contains(run(2, ARGS("record", "run.rec", "--ticks=1", "-o", "./run.rec"))->errors, "overwritten");
    assert_contains(run(2, ARGS("replay", "run.rec", "--junit", "run.rec"))->errors, "overwritten");
    char text[TEXT_BYTES];
    read_file("run.rec", text);
    cr_assert_str_eq(text, "old");
}

Test(recording, it_holds_its_geometry_and_names_what_changed) {
    write_file("old.json", "{'bodies':[{'name':'ramp','type':'static','shape':'mesh','fit':'exact','vertices'"
                           ":[[-5,0,-5],[5,0,-5],[0,0,5]],'triangles':[[0,2,1]]},"
                           "{'name':'marble','shape':'sphere','radius':0.5,'position':[0,1,0]}]}");
    run(0, ARGS("record", "old.json", "--ticks", "60", "-o", "run.rec"));
    cr_assert(unlink("old.json") == 0);
    run(0, ARGS("replay", "run.rec"));
    write_file("new.json", "{'bodies':[{'name':'marble','shape':'sphere','radius':0.5,'position':[0,1,0]}]}");
    const char *report = run(1, ARGS("replay", "run.rec", "--scene", "new.json"))->output;
    assert_contains(report, "body \"marble\", field position");
    assert_contains(report, "bodies[\"ramp\"]");
    run(0, ARGS("replay", "run.rec", "--scene", "new.json", "--tolerance", "5"));
    run(2, ARGS("replay", "run.rec", "--scene", "old.json"));
}

Test(recording, reports_keep_the_files_order_and_the_worst_status) {
    write_file("good.json", FALLS("falls", "-4"));
    write_file("bad.json", FALLS("falls far", "-5"));
    run(1, ARGS("replay", "good.json", "bad.json"));
    const Outcome *outcome =
        run(2, ARGS("replay", "-j", "3", "--json", "demo", "absent.rec", "bad.json", "good.json"));
    cr_assert_str_eq(outcome->errors, "");
    cJSON *report = cJSON_Parse(outcome->output);
    cr_assert(number_at(report, "passed") == 2 && number_at(report, "failed") == 1 &&
              number_at(report, "errors") == 1);
    cr_assert_str_eq(text_at(report, "results.0.file"), "demo");
    cr_assert_str_eq(text_at(report, "results.1.status"), "error");
    assert_contains(text_at(report, "results.2.expectations.0.message"), "-4.905");
    cJSON_Delete(report);
    run(2, ARGS("replay", "good.json", "--junit", "absent/report.xml"));
    run(2, ARGS("replay"));
}

Test(recording, names_stay_text_in_junit_and_on_the_terminal) {
    write_file("<&\xFF>.json", FALLS("]]><a b=\\'\\u001b[2J\\nok\\uffff", "-5"));
    const char *printed = run(1, ARGS("replay", "<&\xFF>.json", "--junit", "report.xml"))->output;
    assert_contains(printed, "\\u001b[2J\\u000aok");
    char xml[TEXT_BYTES];
    read_file("report.xml", xml);
    assert_contains(xml, "<testsuite name=\"&#60;&#38;\xEF\xBF\xBD&#62;.json\"");
    assert_contains(xml, " name=\"]]&#62;&#60;a b=&#34;\\u001b[2J&#10;ok\\uffff\"");
    assert_contains(xml, "tests=\"1\" failures=\"1\" errors=\"0\"");
}

Test(recording, output_may_be_standard_output_or_a_device) {
    static const char *const spellings[] = {"-", "/dev/stdout"};
    write_file("good.json", FALLS("falls", "-4"));
    run(0, ARGS("record", "good.json", "--ticks=2", "-o", "run.rec"));
    char recording[TEXT_BYTES];
    read_file("run.rec", recording);
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        cr_assert_str_eq(run(0, ARGS("record", "good.json", "--ticks=2", "-o", spellings[i]))->output,
                         recording);
        const char *xml = run(0, ARGS("replay", "good.json", "--junit", spellings[i]))->output;
        cr_assert(strncmp(xml, "<?xml", strlen("<?xml")) == 0 && !strstr(xml, "1 passed"), "%s", xml);
    }
    cr_assert(access("-", F_OK) != 0);
    assert_contains(run(2, ARGS("replay", "good.json", "--json", "--junit", "-"))->errors, "cannot share");
    run(0, ARGS("record", "good.json", "--ticks=2", "-o", "/dev/null"));
    assert_contains(run(2, ARGS("record", "good.json", "--ticks=2", "-o", "/dev/full"))->errors, "No space");
}

Test(recording, a_terminal_gets_a_progress_bar) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    cr_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    int screen = open(ptsname(terminal), O_WRONLY | O_NOCTTY);
    setenv("TERM", "xterm", 1);
    cr_assert_eq(process_wait(process_start((Launch){ARGS("replay", "demo"), .errors = screen})), 0);
    char shown[256] = {0};
    cr_assert_gt(read(terminal, shown, sizeof shown - 1), 0);
    assert_contains(shown, "\r[");
    close(screen);
    close(terminal);
}
