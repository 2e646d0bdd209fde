// `physd bench`: times the benchmark scenes.
#include "server/bench/bench.h"
#include "server/bench/engine_physd.h"
#include "server/cli/commands.h"
#include "server/cli/setup.h"

#include <limits.h>
#include <uv.h>

int command_bench(int argc, char **argv) {
    BenchRequest request = {.ticks = BENCH_DEFAULT_TICKS};
    Flags flags = {
        .usage = "bench [OPTION]... [SCENE[:SIZE]]...",
        .about =
            "Times scenes on one thread: fall, static, pyramid, heap, mixed, chains, cars, characters, rays\n"
            "and fork, or all of them. SIZE counts the bodies, as in fall:25000; for pyramid those of its\n"
            "base, and for chains the chains.",
        .max_operands = INT_MAX};
    flags_add(&flags, (Flag){"ticks", "N", "Ticks to run", .count = &request.ticks, .least = 1});
    flags_add(&flags, (Flag){"json", NULL, "Print a line of JSON for each scene", .on = &request.json});
    BenchPhysdOptions options = {.runtime = physd_runtime_default()};
    bool profile = false;
    flags_add(&flags, (Flag){"profile", NULL, "Also print each stage's milliseconds a tick", .on = &profile});
    flags_add(&flags,
              (Flag){"no-free-fall", NULL, "Turn the free_fall setting off", .on = &options.no_free_fall});
    flags_add(&flags,
              (Flag){"no-adaptive", NULL, "Turn the adaptive setting off", .on = &options.no_adaptive});
    int status = 0;
    if (!flags_parse(&flags, argc, argv, &status)) {
        return status;
    }
    options.runtime.clock = profile ? uv_hrtime : NULL;
    if (!setup_choose_isa(&options.runtime.isa)) {
        return EXIT_CANNOT_RUN;
    }
    request.scenes = (const char *const *)flags.operands;
    request.scene_count = (uint32_t)flags.operand_count;
    BenchEngine engine = bench_physd_engine(&options);
    return bench_run(&engine, &request);
}
