// The strict reader refuses everything that cJSON would accept wrongly, and says where.
#include "protocol/json/reader.h"

#include <criterion/criterion.h>

Test(json_reader, refuses_with_the_cause) {
    static const char *const cases[][2] = {
        {"", "ends too early"},
        {"{\"a\":1} x", "column 9: more text"},
        {"[01]", "leading zero"},
        {"[1.]", "decimal point"},
        {"[1e]", "exponent"},
        {"[NaN]", "finite number"},
        {"{\"a\":[0,1e999]}", "a[1]: must be a finite"},
        {"\"a\\u0000b\"", "\\u0000"},
        {"\"\\uZZZZ\"", "four hex digits"},
        {"\"\\ud800x\"", "surrogate"},
        {"\"C:\\data\"", "unknown escape"},
        {"\"a\tb\"", "control character"},
        {"\"caf\xE9\"", "not UTF-8"},
        {"\"\xED\xA0\x80\"", "not UTF-8"},
        {"\xFF\xFE{", "UTF-16"},
        {"{\r\n \"\xC3\xA9\": 1,}", "line 2, column 9: JSON allows no comma"},
        {"{// note\n}", "no comments"},
        {"{'a':1}", "double quotes"},
        {"[{\"a\":1,\"\\u0061\":2}]", "[0].a: given twice"},
        {"{\"a\":0,\"b\":0,\"c\":0,\"d\":0,\"e\":0,\"f\":0,\"g\":0,\"h\":0,\"i\":0,\"j\":0,\"k\":0,\"l\":0,"
         "\"m\":0,\"n\":0,\"o\":0,\"p\":0,\"c\":0}",
         "c: given twice"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Fault fault;
        cr_assert_null(json_read(cases[i][0], strlen(cases[i][0]), &fault), "%s", cases[i][0]);
        FaultMessage message = fault_message(&fault);
        cr_expect(strstr(message.text, cases[i][1]), "%s gave: %s", cases[i][0], message.text);
    }
}

Test(json_reader, accepts_a_byte_order_mark_and_needs_no_terminator) {
    const char text[] = "\xEF\xBB\xBF{\"Key\":\"\\ud83d\\ude00\",\"key\":-1.5E+2}\r\nJUNK";
    Fault fault;
    cJSON *value = json_read(text, strlen(text) - 4, &fault);
    cr_assert_not_null(value, "%s", fault.reason);
    cr_assert_str_eq(json_member(value, "Key")->valuestring, "\xF0\x9F\x98\x80");
    cr_assert_eq(json_member(value, "key")->valuedouble, -150);
    cJSON_Delete(value);
}

Test(json_reader, nests_to_the_limit_and_no_further) {
    for (size_t depth = JSON_MAX_DEPTH; depth <= JSON_MAX_DEPTH + 1; depth++) {
        char text[2 * (JSON_MAX_DEPTH + 1)];
        memset(text, '[', depth);
        memset(text + depth, ']', depth);
        Fault fault;
        cJSON *value = json_read(text, 2 * depth, &fault);
        cr_assert_eq(value != NULL, depth == JSON_MAX_DEPTH);
        cJSON_Delete(value);
    }
}
