// `physd import`, which turns a file into a scene that needs no other, and `physd schema`.
#include "protocol/host/host_state.h"
#include "protocol/json/reader.h"
#include "protocol/scene/scene.h"
#include "protocol/schema/publish.h"
#include "server/cli/commands.h"
#include "server/cli/setup.h"
#include "server/log.h"

#include <string.h>

typedef struct ImportOptions {
    const char *input, *output;
    Files files;
    bool free_base, no_motors, self_collide, merge_fixed, exact_inertia, is_static;
    const char *fit, *up_axis;
    double scale, default_effort;
    FlagList packages;
} ImportOptions;

static bool is_mesh(const char *path) {
    return !files_named_as(path, ".json") && !scene_names_robot(path);
}

// One body, named after its file.
static void write_mesh_scene(const ImportOptions *options, JsonWriter *json) {
    const char *name = basename(options->input);
    const char *dot = strrchr(name, '.');
    json_begin_array(json, "bodies");
    json_begin_object(json, NULL);
    json_string_sized(json, "name", name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
    bool exact = options->fit && strcmp(options->fit, "exact") == 0;
    json_string(json, "type", options->is_static || exact ? "static" : "dynamic");
    json_string(json, "shape", "mesh");
    json_string(json, "path", options->input);
    json_string(json, "fit", options->fit ? options->fit : "hull");
    json_double(json, "scale", options->scale);
    if (options->up_axis) {
        json_string(json, "up_axis", options->up_axis);
    }
    json_end_object(json);
    json_end_array(json);
}

static void write_robot_options(const ImportOptions *options, JsonWriter *json) {
    json_bool(json, "free_base", options->free_base);
    json_bool(json, "motors", !options->no_motors);
    json_bool(json, "self_collide", options->self_collide);
    json_bool(json, "merge_fixed", options->merge_fixed);
    json_bool(json, "exact_inertia", options->exact_inertia);
    json_double(json, "default_effort", options->default_effort);
    json_string(json, "fit", options->fit ? options->fit : "hull");
    json_begin_object(json, "packages");
    for (size_t i = 0; i < options->packages.count; i++) {
        const char *pair = options->packages.items[i];
        Buffer name = {0};
        buffer_append(&name, pair, strcspn(pair, "="));
        json_string(json, buffer_text(&name), pair + strcspn(pair, "=") + 1);
        buffer_free(&name);
    }
    json_end_object(json);
}

static bool read_scene(Reader *reader, const ImportOptions *options, Scene *scene) {
    bool robot = scene_names_robot(options->input);
    if (!robot && !is_mesh(options->input)) {
        return scene_read_file(reader, options->input, scene);
    }
    Buffer text = {0};
    JsonWriter json = {.buffer = &text};
    json_begin_object(&json, NULL);
    (robot ? write_robot_options : write_mesh_scene)(options, &json);
    json_end_object(&json);
    cJSON *tree = json_read(text.data, text.size, reader->fault);
    buffer_free(&text);
    RobotOptions chosen;
    bool valid = tree && schema_keep_tree(reader, tree) &&
                 (robot ? schema_read(reader, &robot_options_type, tree, &chosen) &&
                              scene_read_robot(reader, options->input, &chosen, scene)
                        : schema_read(reader, &scene_type, tree, scene));
    // The scene is not the user's, so only the last part of a path into it means anything.
    char *field = valid ? NULL : strrchr(reader->fault->path, '.');
    if (field) {
        memmove(reader->fault->path, field + 1, strlen(field));
    }
    return valid;
}

static void print_warnings(const Scene *scene, const PhysdWorld *physics) {
    Buffer text = {0};
    Fault fault;
    scene_write_warnings(&(JsonWriter){.buffer = &text}, NULL, scene, physics);
    cJSON *warnings = json_parse(text.data, text.size, &fault);
    const cJSON *warning;
    cJSON_ArrayForEach (warning, warnings) {
        log_error("warning: %s", warning->valuestring);
    }
    cJSON_Delete(warnings);
    buffer_free(&text);
}

static bool import(Host *host, const ImportOptions *options) {
    Arena arena = {0};
    Fault fault;
    Reader reader = host_reader(host, &arena, &fault);
    reader.files = &options->files;
    PhysdRuntime runtime = host_runtime(host, host->config.limits.world_bytes);
    Scene scene;
    WorldImage image = {0};
    bool done = (read_scene(&reader, options, &scene) && scene_build(&scene, &runtime, &image, &fault)) ||
                log_fault(&fault);
    if (done) {
        Buffer text = {0};
        print_warnings(&scene, image.physics);
        scene_write(&(JsonWriter){.buffer = &text}, NULL, &image,
                    SCENE_LINES | (image.start ? SCENE_EXACT : 0));
        buffer_append_text(&text, "\n");
        done = setup_write_file(options->output, &text);
        buffer_free(&text);
        world_image_free(&image);
    }
    arena_free(&arena);
    return done;
}

static void declare(Flags *flags, ImportOptions *options) {
    flags_add(flags, (Flag){"output", "FILE", "The scene (default: standard output)", 'o',
                            .text = &options->output});
    flags_add(flags,
              (Flag){"fit", "hull|decompose|exact", "URDF, mesh: how meshes collide", .text = &options->fit});
    flags_add(flags, (Flag){"free-base", NULL, "URDF: the root link can move", .on = &options->free_base});
    flags_add(flags, (Flag){"no-motors", NULL, "URDF: leave the joints limp", .on = &options->no_motors});
    flags_add(flags, (Flag){"default-effort", "N", "URDF: for joints that state none",
                            .number = &options->default_effort});
    flags_add(flags, (Flag){"self-collide", NULL, "URDF: links collide with each other",
                            .on = &options->self_collide});
    flags_add(flags, (Flag){"merge-fixed", NULL, "URDF: one body for links that are fixed together",
                            .on = &options->merge_fixed});
    flags_add(flags,
              (Flag){"package", "NAME=DIR", "URDF: where package://NAME is", .list = &options->packages});
    flags_add(flags, (Flag){"exact-inertia", NULL, "URDF: never raise a slight link's inertia",
                            .on = &options->exact_inertia});
    flags_add(flags,
              (Flag){"scale", "N", "Mesh: 0.001 for a file in millimetres", .number = &options->scale});
    flags_add(flags,
              (Flag){"up-axis", "y|z", "Mesh: the file's axis that becomes Y", .text = &options->up_axis});
    flags_add(flags, (Flag){"static", NULL, "Mesh: the body never moves", .on = &options->is_static});
    flags_add(flags,
              (Flag){"max-file", "BYTES", "The largest file to read", .bytes = &options->files.max_bytes});
    setup_declare_import_limits(flags, &options->files.import_seconds, &options->files.import_bytes);
}

// A flag's help starts with the kinds of file that it is for.
static bool check_flags(const Flags *flags, const ImportOptions *options) {
    bool robot = scene_names_robot(options->input), mesh = is_mesh(options->input);
    for (const Flag *flag = flags->items; flag < flags->items + flags->count; flag++) {
        bool for_robot = strstr(flag->help, "URDF") == flag->help,
             for_mesh = strcasestr(flag->help, "mesh:") != NULL;
        if (flag->given && (for_robot || for_mesh) && !(for_robot && robot) && !(for_mesh && mesh)) {
            return log_error("--%s is not for a file such as %s", flag->name, options->input);
        }
    }
    for (size_t i = 0; i < options->packages.count; i++) {
        if (!strchr(options->packages.items[i], '=')) {
            return log_error("--package: must be NAME=DIR, got '%s'", options->packages.items[i]);
        }
    }
    return setup_check_output(options->output, options->input);
}

int command_import(int argc, char **argv) {
    HostConfig config = host_config_default();
    ImportOptions options = {.output = "-", .files = {.max_bytes = config.limits.file_bytes}, .scale = 1};
    Flags flags = {
        .usage = "import FILE [OPTION]...",
        .about = "Turns a URDF robot, a mesh (OBJ, STL, glTF, GLB, PLY or DAE), or a scene that names such\n"
                 "files, into one scene that holds all of its geometry.",
        .max_operands = 1};
    declare(&flags, &options);
    int status = 0;
    if (!flags_parse(&flags, argc, argv, &status)) {
        return status;
    }
    if (flags.operand_count == 0) {
        log_error("FILE is missing; usage: physd %s", flags.usage);
        return EXIT_CANNOT_RUN;
    }
    options.input = flags.operands[0];
    Host *host = check_flags(&flags, &options) ? setup_create_host(config) : NULL;
    status = host && import(host, &options) ? EXIT_SUCCESS : EXIT_CANNOT_RUN;
    host_destroy(host);
    return status;
}

int command_schema(int argc, char **argv) {
    Flags flags = {.usage = "schema",
                   .about = "Prints the JSON Schema of a scene file, for editors and validators."};
    int status = 0;
    if (!flags_parse(&flags, argc, argv, &status)) {
        return status;
    }
    Buffer text = {0};
    schema_publish_document(&text, &scene_type);
    status = setup_write_file("-", &text) ? EXIT_SUCCESS : EXIT_CANNOT_RUN;
    buffer_free(&text);
    return status;
}
