// Messages on standard error. Control characters in them are shown, never obeyed by the terminal.
#ifndef SERVER_LOG_H
#define SERVER_LOG_H

#include "protocol/base/fault.h"

// One line, as it is.
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);

// Likewise on standard output, for a report.
__attribute__((format(printf, 1, 2))) void log_output(const char *format, ...);

// One line after "physd: ". Both return false, so that a check can end with `return log_error(...)`.
__attribute__((format(printf, 1, 2))) bool log_error(const char *format, ...);
bool log_fault(const Fault *fault);

#endif
