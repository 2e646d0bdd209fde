// Checks text against the JSON grammar before cJSON sees it, and the tree afterwards.
#include "protocol/json/reader.h"

#include "protocol/json/utf8.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    END = -1,
    MAX_NUMBER_LENGTH = 63, // cJSON reads no further
    FEW_KEYS = 16,          // up to here, comparing every pair beats sorting
};

typedef struct Scanner {
    const unsigned char *next, *end;
    const char *problem;
} Scanner;

static bool refuse(Scanner *scanner, const char *problem) {
    scanner->problem = problem;
    return false;
}

static int peek(const Scanner *scanner) {
    return scanner->next < scanner->end ? *scanner->next : END;
}

static bool take(Scanner *scanner, int character) {
    bool found = peek(scanner) == character;
    scanner->next += found;
    return found;
}

static bool take_word(Scanner *scanner, const char *word) {
    size_t length = strlen(word);
    bool found = (size_t)(scanner->end - scanner->next) >= length && memcmp(scanner->next, word, length) == 0;
    scanner->next += found ? length : 0;
    return found;
}

static bool take_digits(Scanner *scanner) {
    const unsigned char *start = scanner->next;
    while (isdigit(peek(scanner))) {
        scanner->next++;
    }
    return scanner->next > start;
}

static void skip_space(Scanner *scanner) {
    for (int next = peek(scanner); next == ' ' || next == '\n' || next == '\r' || next == '\t';) {
        scanner->next++;
        next = peek(scanner);
    }
}

// Names the habits of other languages, where one of them is what came instead.
static bool refuse_unexpected(Scanner *scanner, const char *expected) {
    switch (peek(scanner)) {
    case END:
        return refuse(scanner, "the text ends too early");
    case '/':
    case '#':
        return refuse(scanner, "JSON has no comments");
    case '\'':
        return refuse(scanner, "JSON strings take double quotes");
    case '\0':
    case 0xFE:
    case 0xFF:
        return refuse(scanner, "this looks like UTF-16 or binary data; save the text as UTF-8");
    default:
        return refuse(scanner, expected);
    }
}

static bool scan_number(Scanner *scanner) {
    const unsigned char *start = scanner->next;
    take(scanner, '-');
    if (take(scanner, '0')) {
        if (isdigit(peek(scanner))) {
            return refuse(scanner, "a number may not have a leading zero");
        }
    } else if (!take_digits(scanner)) {
        return refuse(scanner, "expected a digit");
    }
    if (take(scanner, '.') && !take_digits(scanner)) {
        return refuse(scanner, "expected a digit after the decimal point");
    }
    if (take(scanner, 'e') || take(scanner, 'E')) {
        scanner->next += peek(scanner) == '+' || peek(scanner) == '-';
        if (!take_digits(scanner)) {
            return refuse(scanner, "expected a digit in the exponent");
        }
    }
    return scanner->next - start <= MAX_NUMBER_LENGTH ||
           refuse(scanner, "a number may have at most 63 characters");
}

// The code of the four hex digits that follow, or -1.
static long take_hex(Scanner *scanner) {
    char digits[5] = "";
    for (int i = 0; i < 4; i++) {
        if (!isxdigit(peek(scanner))) {
            return -1;
        }
        digits[i] = (char)*scanner->next++;
    }
    return strtol(digits, NULL, 16);
}

static bool scan_escape(Scanner *scanner) {
    if (!take(scanner, 'u')) {
        int letter = peek(scanner);
        return (letter > 0 && strchr("\"\\/bfnrt", letter) && take(scanner, letter)) ||
               refuse(scanner, "unknown escape; write a backslash as \\\\");
    }
    long code = take_hex(scanner);
    if (code <= 0) {
        return refuse(scanner, code < 0 ? "\\u needs four hex digits" : "a string may not hold \\u0000");
    }
    bool surrogate = code >> 11 == 0xD800 >> 11;
    return !surrogate ||
           (code < 0xDC00 && take_word(scanner, "\\u") && take_hex(scanner) >> 10 == 0xDC00 >> 10) ||
           refuse(scanner, "half of a surrogate pair stands alone");
}

// From just after the opening quote.
static bool scan_string(Scanner *scanner) {
    while (!take(scanner, '"')) {
        int next = peek(scanner);
        if (next < ' ') {
            return refuse(scanner, next == END ? "a string is not closed"
                                               : "a control character in a string must be escaped");
        }
        size_t length =
            next < 0x80 ? 1 : utf8_sequence_length(scanner->next, (size_t)(scanner->end - scanner->next));
        if (length == 0) {
            return refuse(scanner, "the text is not UTF-8");
        }
        scanner->next += length;
        if (next == '\\' && !scan_escape(scanner)) {
            return false;
        }
    }
    return true;
}

static bool scan_key(Scanner *scanner) {
    if (!take(scanner, '"')) {
        return refuse_unexpected(scanner, "expected a key in double quotes");
    }
    if (!scan_string(scanner)) {
        return false;
    }
    skip_space(scanner);
    return take(scanner, ':') || refuse_unexpected(scanner, "expected ':'");
}

static bool scan_value(Scanner *scanner, int depth);

// From just after the opening bracket.
static bool scan_items(Scanner *scanner, int closer, int depth) {
    if (depth > JSON_MAX_DEPTH) {
        return refuse(scanner, "nesting is deeper than the limit of 64");
    }
    skip_space(scanner);
    if (take(scanner, closer)) {
        return true;
    }
    do {
        skip_space(scanner);
        if (peek(scanner) == closer) {
            return refuse(scanner, "JSON allows no comma after the last item");
        }
        if ((closer == '}' && !scan_key(scanner)) || !scan_value(scanner, depth)) {
            return false;
        }
        skip_space(scanner);
    } while (take(scanner, ','));
    return take(scanner, closer) ||
           refuse_unexpected(scanner, closer == '}' ? "expected ',' or '}'" : "expected ',' or ']'");
}

static bool scan_value(Scanner *scanner, int depth) {
    skip_space(scanner);
    int first = peek(scanner);
    if (take(scanner, '{') || take(scanner, '[')) {
        return scan_items(scanner, first == '{' ? '}' : ']', depth + 1);
    }
    if (take(scanner, '"')) {
        return scan_string(scanner);
    }
    if (first == '-' || isdigit(first)) {
        return scan_number(scanner);
    }
    return take_word(scanner, "true") || take_word(scanner, "false") || take_word(scanner, "null") ||
           refuse_unexpected(scanner, "expected a string, a finite number, true, false, null, '{' or '['");
}

static bool scan_document(Scanner *scanner) {
    if (!scan_value(scanner, 0)) {
        return false;
    }
    skip_space(scanner);
    return peek(scanner) == END || refuse_unexpected(scanner, "more text follows the value");
}

size_t json_mark_size(const char *text, size_t size) {
    return size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

cJSON *json_parse(const char *text, size_t size, Fault *fault) {
    const unsigned char *bytes = (const unsigned char *)(size ? text : "");
    Scanner scanner = {bytes, bytes + size, NULL};
    scanner.next += json_mark_size(text, size);
    const unsigned char *start = scanner.next;
    if (!scan_document(&scanner)) {
        size_t line = 1;
        size_t column = 1;
        for (const unsigned char *byte = start; byte < scanner.next; byte++) {
            line += *byte == '\n';
            column = *byte == '\n' ? 1 : column + ((*byte & 0xC0) != 0x80);
        }
        fault_set(fault, FAULT_SYNTAX, NULL, "line %zu, column %zu: %s", line, column, scanner.problem);
        return NULL;
    }
    cJSON *value = cJSON_ParseWithLength((const char *)start, (size_t)(scanner.end - start));
    if (!value) {
        fault_no_memory(fault);
    }
    return value;
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool check_many_keys(const cJSON *object, size_t count, Fault *fault) {
    const char **keys = (const char **)malloc(count * sizeof *keys);
    if (!keys) {
        return fault_no_memory(fault);
    }
    size_t filled = 0;
    for (const cJSON *item = object->child; item; item = item->next) {
        keys[filled++] = item->string;
    }
    qsort((void *)keys, count, sizeof *keys, compare_keys);
    bool unique = true;
    for (size_t i = 1; unique && i < filled; i++) {
        unique = strcmp(keys[i - 1], keys[i]) != 0 || fault_set(fault, FAULT_INVALID, keys[i], "given twice");
    }
    free((void *)keys);
    return unique;
}

static bool check_keys(const cJSON *object, size_t count, Fault *fault) {
    if (count > FEW_KEYS) {
        return check_many_keys(object, count, fault);
    }
    for (const cJSON *item = object->child; item; item = item->next) {
        for (const cJSON *later = item->next; later; later = later->next) {
            if (item->string[0] == later->string[0] && strcmp(item->string, later->string) == 0) {
                return fault_set(fault, FAULT_INVALID, item->string, "given twice");
            }
        }
    }
    return true;
}

bool json_check(const cJSON *value, Fault *fault) {
    if (cJSON_IsNumber(value) && !isfinite(value->valuedouble)) {
        return fault_set(fault, FAULT_INVALID, NULL, "must be a finite number, and this one overflows");
    }
    size_t count = 0;
    for (const cJSON *item = value->child; item; item = item->next, count++) {
        if (!json_check(item, fault)) {
            return item->string ? fault_in_key(fault, item->string) : fault_in_index(fault, count);
        }
    }
    return !cJSON_IsObject(value) || check_keys(value, count, fault);
}

cJSON *json_read(const char *text, size_t size, Fault *fault) {
    cJSON *value = json_parse(text, size, fault);
    if (value && !json_check(value, fault)) {
        cJSON_Delete(value);
        return NULL;
    }
    return value;
}

cJSON *json_member(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_kind_name(const cJSON *value) {
    static const struct {
        int type;
        const char *name;
    } kinds[] = {{cJSON_False, "false"},     {cJSON_True, "true"},      {cJSON_Number, "a number"},
                 {cJSON_String, "a string"}, {cJSON_Array, "an array"}, {cJSON_Object, "an object"}};
    for (size_t i = 0; value && i < sizeof kinds / sizeof *kinds; i++) {
        if (value->type & kinds[i].type) {
            return kinds[i].name;
        }
    }
    return "null";
}
