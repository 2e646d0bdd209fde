// `physd bench`: times the benchmark scenes.
#include "server/bench/bench.h"
#include "server/bench/engine_physd.h"
#include "server/cli/commands.h"
#include "server/cli/setup.h"

#include <limits.h>

int command_bench(int argc, char **argv) {
    BenchRequest request = {.ticks = BENCH_DEFAULT_TICKS};
    Flags flags = {
        .usage = "bench [OPTION]... [SCENE[:SIZE]]...",
        .about =
            "Times scenes on one thread: fall, static, pyramid, heap, mixed, chains, rays and fork, or all\n"
            "of them. SIZE counts the bodies, as in fall:25000; for pyramid those of its base, and for\n"
            "chains the chains.",
        .max_operands = INT_MAX};
    flags_add(&flags, (Flag){"ticks", "N", "Ticks to run", .count = &request.ticks, .least = 1});
    flags_add(&flags, (Flag){"json", NULL, "Print a line of JSON for each scene", .on = &request.json});
    int status = 0;
    if (!flags_parse(&flags, argc, argv, &status)) {
        return status;
    }
    PhysdRuntime runtime = physd_runtime_default();
    if (!setup_choose_isa(&runtime.isa)) {
        return EXIT_CANNOT_RUN;
    }
    request.scenes = (const char *const *)flags.operands;
    request.scene_count = (uint32_t)flags.operand_count;
    BenchEngine engine = bench_physd_engine(&runtime);
    return bench_run(&engine, &request);
}
