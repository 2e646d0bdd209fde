// What the fuzz targets share. Each .c file of this folder is one target, with seeds in seeds/NAME.
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "protocol/host/host.h"

#include <stdio.h>
#include <stdlib.h>

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(bool holds, const char *claim) {
    if (!holds) {
        fprintf(stderr, "broken: %s\n", claim);
        abort();
    }
}

// Moves on a millisecond at each reading, so that an input always gets the same few ticks to a slice.
static inline uint64_t fuzz_clock(void) {
    static uint64_t nanoseconds;
    return nanoseconds += 1000000;
}

// Its root is the working directory, which `make fuzz` makes an empty one.
static inline Host *fuzz_create_host(void) {
    HostConfig config = host_config_default();
    config.clock = fuzz_clock;
    config.limits.world_bytes = 32 << 20;
    config.limits.history_bytes = 8 << 20;
    config.limits.total_bytes = 128 << 20;
    Fault fault;
    Host *host = host_create(&config, &fault);
    fuzz_require(host != NULL, "a host can be made");
    return host;
}

#endif
