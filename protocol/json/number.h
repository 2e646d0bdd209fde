// Numbers as the shortest text that reads back to the same bits.
#ifndef PROTOCOL_JSON_NUMBER_H
#define PROTOCOL_JSON_NUMBER_H

#include <stddef.h>
#include <stdint.h>

enum { NUMBER_BYTES = 32 };

// Each needs a finite value and room for NUMBER_BYTES, and returns the length. No terminator is promised.
size_t number_format_uint(char *text, uint64_t value);
size_t number_format_double(char *text, double value);
size_t number_format_float(char *text, float value);

#endif
