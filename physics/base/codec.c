// Every supported machine is little-endian and has IEEE floats, so fields are copied as they are.
#include "physics/base/codec.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored fields are little-endian");

void codec_bytes(Codec *codec, void *bytes, size_t size) {
    if (codec->input != NULL && !codec_require(codec, size <= codec->size - codec->used)) {
        memset(bytes, 0, size);
        return;
    }
    if (codec->input != NULL) {
        memcpy(bytes, codec->input + codec->used, size);
    } else if (codec->output != NULL) {
        memcpy(codec->output + codec->used, bytes, size);
    }
    codec->used += size;
}

void codec_floats(Codec *codec, void *floats, size_t size) {
    codec_bytes(codec, floats, size);
    for (size_t i = 0; codec->input != NULL && i < size / sizeof(float); i++) {
        codec_require(codec, isfinite(((const float *)floats)[i]));
    }
}

void codec_doubles(Codec *codec, void *doubles, size_t size) {
    codec_bytes(codec, doubles, size);
    for (size_t i = 0; codec->input != NULL && i < size / sizeof(double); i++) {
        codec_require(codec, isfinite(((const double *)doubles)[i]));
    }
}

void codec_bool(Codec *codec, bool *value) {
    uint8_t byte = *value;
    codec_number(codec, byte);
    *value = byte != 0;
}

uint32_t codec_count(Codec *codec, uint32_t count) {
    codec_number(codec, count);
    return codec->input == NULL || codec_require(codec, count <= codec->size - codec->used) ? count : 0;
}
