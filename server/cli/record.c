// `physd record`: runs a scene and writes a recording.
#include "protocol/host/host_state.h"
#include "protocol/replay/recorder.h"
#include "protocol/replay/recording.h"
#include "protocol/replay/replay.h"
#include "server/cli/commands.h"
#include "server/cli/setup.h"
#include "server/log.h"
#include "server/replay/progress.h"

#include <inttypes.h>

typedef struct RecordOptions {
    const char *scene, *inputs, *output;
    uint64_t ticks;
    Files files;
} RecordOptions;

static bool read_inputs(Recorder *recorder, const RecordOptions *options) {
    Buffer text = {0};
    Fault fault;
    Reader reader = host_reader(recorder->world->host, NULL, &fault);
    reader.files = &options->files;
    reader.origin = options->inputs;
    bool valid =
        setup_read_file(options->inputs, options->files.max_bytes, &text) &&
        (script_read_inputs(&recorder->script, &reader, &text, recorder->first_tick, options->ticks) ||
         log_error("%s: %s", options->inputs, fault.reason));
    buffer_free(&text);
    return valid;
}

static bool run(Recorder *recorder, uint64_t ticks) {
    ProgressBar bar = progress_bar_start();
    Fault fault;
    bool sound = true;
    while (sound && !recorder->done) {
        uint64_t done = physd_world_tick(recorder->world->physics) - recorder->first_tick;
        progress_bar_draw(&bar, (double)done / (double)ticks, done, ticks, "ticks");
        sound = recorder_advance(recorder, &fault);
    }
    progress_bar_clear(&bar);
    return sound || log_fault(&fault);
}

static bool record(Host *host, const RecordOptions *options) {
    Fault fault;
    Recorder recorder = {.world = world_from_source(host, &options->files, options->scene, &fault),
                         .max_bytes = options->files.max_bytes};
    if (!recorder.world) {
        return log_fault(&fault);
    }
    recorder.first_tick = physd_world_tick(recorder.world->physics);
    recorder.last_tick = recorder.first_tick + options->ticks;
    bool written = (!options->inputs || read_inputs(&recorder, options)) && run(&recorder, options->ticks);
    if (written) {
        recording_seal(&recorder.text);
        written = setup_write_file(options->output, &recorder.text);
    }
    // On standard output, the summary would become a part of the recording.
    if (written && !setup_names_stream(options->output, stdout)) {
        log_output("%s: %" PRIu64 " ticks, %" PRIu64 " edits, %zu bytes, hash %016" PRIx64, options->output,
                   options->ticks, recorder.edits, recorder.text.size,
                   physd_world_hash(recorder.world->physics));
    }
    recorder_free(&recorder);
    return written;
}

int command_record(int argc, char **argv) {
    RecordOptions options = {.files = {.max_bytes = DEFAULT_RECORDING_BYTES}};
    Flags flags = {.usage = "record SCENE --ticks N [OPTION]... -o FILE",
                   .about =
                       "Runs a scene file or a built-in scene, and writes all that `physd replay` needs to\n"
                       "check it: the scene with its geometry, the inputs, and each tick's hash and poses.",
                   .max_operands = 1};
    flags_add(&flags, (Flag){"ticks", "N", "How many to run", .large_count = &options.ticks, .least = 1});
    flags_add(&flags,
              (Flag){"inputs", "FILE", "Edits to make, one {\"at\", \"tool\", \"arguments\"} to a line",
                     .text = &options.inputs});
    flags_add(&flags,
              (Flag){"output", "FILE", "The recording; - for standard output", 'o', .text = &options.output});
    flags_add(&flags, (Flag){"max-file", "BYTES", "The largest file to read or write",
                             .bytes = &options.files.max_bytes});
    int status = 0;
    if (!flags_parse(&flags, argc, argv, &status)) {
        return status;
    }
    if (flags.operand_count == 0 || options.ticks == 0 || !options.output) {
        log_error("%s is missing; usage: physd %s",
                  flags.operand_count == 0 ? "SCENE"
                  : options.output         ? "--ticks"
                                           : "-o",
                  flags.usage);
        return EXIT_CANNOT_RUN;
    }
    options.scene = flags.operands[0];
    bool apart = setup_check_output(options.output, options.scene) &&
                 setup_check_output(options.output, options.inputs);
    Host *host = apart ? setup_create_host(host_config_default()) : NULL;
    status = host && record(host, &options) ? EXIT_SUCCESS : EXIT_CANNOT_RUN;
    host_destroy(host);
    return status;
}
