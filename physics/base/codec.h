// Reading and writing little-endian fields with the same calls, so that a format is described only once.
#ifndef PHYSICS_BASE_CODEC_H
#define PHYSICS_BASE_CODEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// With neither `input` nor `output`, it only measures.
typedef struct Codec {
    const uint8_t *input;
    uint8_t *output;
    size_t size; // of the input
    size_t used;
    bool failed; // the input was too short, or held something that cannot be
} Codec;

// After a failure, reading gives zeros.
void codec_bytes(Codec *codec, void *bytes, size_t size);

#define codec_number(codec, number) codec_bytes(codec, &(number), sizeof(number))

// These refuse values that are not finite.
void codec_floats(Codec *codec, void *floats, size_t size);
void codec_doubles(Codec *codec, void *doubles, size_t size);

#define codec_float_field(codec, field) codec_floats(codec, &(field), sizeof(field))

void codec_bool(Codec *codec, bool *value);

// Takes the count to write, and returns the count that was written or read. It is never more than the input
// has bytes left, so loops and allocations stay in proportion to the input.
uint32_t codec_count(Codec *codec, uint32_t count);

// Returns whether all is still well.
static inline bool codec_require(Codec *codec, bool condition) {
    codec->failed |= !condition;
    return !codec->failed;
}

#endif
