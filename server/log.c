// Writes lines for a terminal or a log.
#include "server/log.h"

#include <stdarg.h>
#include <stdio.h>

enum { LINE_BYTES = 4096, ESCAPE_BYTES = sizeof "\\u0000" - 1 };

__attribute__((format(printf, 3, 0))) static void log_write(FILE *stream, const char *prefix,
                                                            const char *format, va_list arguments) {
    char text[LINE_BYTES], shown[LINE_BYTES * ESCAPE_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    size_t size = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        // U+0080 to U+009F are controls too.
        bool high_control = at[0] == 0xC2 && at[1] >= 0x80 && at[1] <= 0x9F;
        at += high_control;
        bool control = high_control || *at < ' ' || *at == 0x7F;
        size += (size_t)snprintf(shown + size, sizeof shown - size, control ? "\\u%04x" : "%c", *at);
    }
    fprintf(stream, "%s%.*s\n", prefix, (int)size, shown);
}

void log_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_write(stderr, "", format, arguments);
    va_end(arguments);
}

void log_output(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_write(stdout, "", format, arguments);
    va_end(arguments);
}

bool log_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_write(stderr, "physd: ", format, arguments);
    va_end(arguments);
    return false;
}

bool log_fault(const Fault *fault) {
    FaultMessage message = fault_message(fault);
    return log_error("%s", message.text);
}
