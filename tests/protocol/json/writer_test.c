// The JSON writer: structure, escapes, and numbers against libc as the oracle.
#include "protocol/json/number.h"
#include "protocol/json/writer.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

TestSuite(json_writer, .timeout = 60);

Test(json_writer, places_commas_and_escapes) {
    Buffer buffer = {0};
    JsonWriter json = {.buffer = &buffer};
    json_begin_object(&json, NULL);
    json_string(&json, "a\"b", "x\n\t\\\xC3\xA9\xFF");
    json_begin_array(&json, "list");
    json_int(&json, NULL, INT64_MIN);
    json_double(&json, NULL, NAN);
    json_bool(&json, NULL, true);
    json_end_array(&json);
    json_hash(&json, "hash", 0xABC);
    json_base64(&json, "bytes", "physd", 5);
    json_end_object(&json);
    cr_assert_str_eq(
        buffer_text(&buffer),
        "{\"a\\\"b\":\"x\\n\\u0009\\\\\xC3\xA9\\ufffd\",\"list\":[-9223372036854775808,null,true],"
        "\"hash\":\"0000000000000abc\",\"bytes\":\"cGh5c2Q=\"}");
    buffer_free(&buffer);
}

Test(json_writer, spells_numbers_plainly) {
    static const struct {
        double value;
        const char *text;
    } cases[] = {{0, "0"},
                 {-0.0, "-0.0"},
                 {100, "100"},
                 {-9.81, "-9.81"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {1e-5, "0.00001"},
                 {1.5e-7, "1.5e-7"},
                 {9007199254740991.0, "9007199254740991"},
                 {1e21, "1e21"},
                 {5e-324, "5e-324"},
                 {-1.7976931348623157e308, "-1.7976931348623157e308"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[NUMBER_BYTES + 1];
        text[number_format_double(text, cases[i].value)] = '\0';
        cr_expect_str_eq(text, cases[i].text);
    }
}

static double read_back(const char *text, bool single) {
    return single ? (float)strtod(text, NULL) : strtod(text, NULL);
}

static bool is_shortest_round_trip(double value, bool single) {
    char text[NUMBER_BYTES + 1];
    text[single ? number_format_float(text, (float)value) : number_format_double(text, value)] = '\0';
    int digits = 0;
    int significant = 0;
    for (const char *next = text; *next && *next != 'e'; next++) {
        digits += *next >= '1' || (*next == '0' && digits > 0);
        significant = *next >= '1' ? digits : significant;
    }
    char shorter[2 * NUMBER_BYTES];
    snprintf(shorter, sizeof shorter, "%.*e", significant - 2, value);
    return read_back(text, single) == value && (significant == 1 || read_back(shorter, single) != value);
}

Test(json_writer, numbers_are_shortest_and_read_back) {
    unsigned short seed[3] = {1, 2, 3};
    int wrong = 0;
    for (int i = 0; i < 40000; i++) {
        double significand = i % 50 == 0 ? 1 : 1 + erand48(seed) + erand48(seed) * 0x1p-48;
        double value = ldexp(significand, (int)(erand48(seed) * 170) - 100);
        wrong += !is_shortest_round_trip(value, false) + !is_shortest_round_trip((float)value, true);
    }
    cr_assert_eq(wrong, 0);
    cr_assert(is_shortest_round_trip(0x1.5c87fap-84F, true), "a float that rounds twice through a double");
}
