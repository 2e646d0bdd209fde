// scene_load and scene_save.
#include "protocol/host/host_state.h"
#include "protocol/scene/scene.h"
#include "protocol/tools/tools.h"
#include "protocol/world/world.h"

enum {
    FEW_BODIES = 500,           // build within a slice
    MAX_INLINE_BYTES = 4 << 20, // MCP repeats a result as text, and clients drop messages over 10 MiB
};

typedef struct LoadArguments {
    Target target;
    const char *path, *name;
    RobotOptions robot;
    Scene scene;
} LoadArguments;

static const Field load_fields[] = {
    WORLD_FIELD,
    {"scene", &scene_type, "{settings, bodies, joints}, with bodies as in body_add",
     AT(LoadArguments, scene)},
    {"path", &type_string, "A scene or URDF file inside the server's root folder", AT(LoadArguments, path)},
    {"robot", &robot_options_type, "For a URDF file", AT(LoadArguments, robot)},
    {"name", &type_name, "A built-in scene, such as \"demo\"", AT(LoadArguments, name)},
    {0},
};

static bool finish_load(Reader *reader, void *record) {
    const LoadArguments *load = record;
    if (is_given(load, &load->robot) && !(load->path && scene_names_robot(load->path))) {
        return fault_set(reader->fault, FAULT_INVALID, "robot", "is only for a path that ends in .urdf");
    }
    return is_given(load, &load->scene) + !!load->path + !!load->name == 1 ||
           fault_set(reader->fault, FAULT_INVALID, NULL, "give exactly one of scene, path and name");
}

typedef struct Load {
    PhysdRuntime runtime;
    MemoryLimit limit;
    WorldImage image;
    Buffer warnings;
} Load;

static void load_release(void *state) {
    world_image_free(&((Load *)state)->image);
    buffer_free(&((Load *)state)->warnings);
}

static bool read_stored_scene(Reader *reader, const LoadArguments *arguments, Scene *scene) {
    bool found = is_given(arguments, &arguments->robot)
                     ? scene_read_robot(reader, arguments->path, &arguments->robot, scene)
                 : arguments->path ? scene_read_file(reader, arguments->path, scene)
                                   : scene_read_builtin(reader, arguments->name, scene);
    return found ||
           (!reader->fault->path[0] && fault_in_key(reader->fault, arguments->path ? "path" : "name"));
}

static bool build_scene(Job *job) {
    const LoadArguments *arguments = job->arguments;
    Load *load = job->state;
    Arena arena = {0}; // of its own, so that a large tree is freed here and not on the host's thread
    Reader reader = host_reader(job->host, &arena, job->fault);
    bool given = is_given(arguments, &arguments->scene);
    Scene scene = arguments->scene;
    bool built = (given || read_stored_scene(&reader, arguments, &scene)) &&
                 (scene_build(&scene, &load->runtime, &load->image, job->fault) ||
                  (given && fault_in_key(job->fault, "scene")));
    if (built) {
        scene_write_warnings(&(JsonWriter){.buffer = &load->warnings}, NULL, &scene, load->image.physics);
    } else {
        memory_limit_explain(load->limit, job->fault);
    }
    arena_free(&arena);
    return built && (!load->warnings.failed || fault_no_memory(job->fault));
}

static CallStatus run_load(Job *job) {
    const LoadArguments *arguments = job->arguments;
    Load *load = job->state;
    if (!load) {
        if (!(load = job_begin_state(job, sizeof *load, load_release))) {
            return CALL_FAILED;
        }
        load->runtime = host_runtime(job->host, world_memory_budget(job->world));
        load->limit = world_memory_limit(job->world);
        if (!is_given(arguments, &arguments->scene) || arguments->scene.bodies.count > FEW_BODIES ||
            arguments->scene.robots.count > 0) {
            job->work = build_scene;
            return CALL_WORK;
        }
        if (!build_scene(job)) {
            return CALL_FAILED;
        }
    }
    if (!world_check_fit(job->world, &load->image, job->fault)) {
        return CALL_FAILED;
    }
    world_replace(job->world, &load->image, job->tool->name);
    json_uint(job->json, "bodies", physd_world_counts(job->world->physics).bodies);
    json_string(job->json, "mode", world_mode_names[job->world->mode]);
    json_hash(job->json, "hash", physd_world_hash(job->world->physics));
    json_raw(job->json, "warnings", load->warnings.data, load->warnings.size);
    return CALL_DONE;
}

const Tool scene_load_tool = {
    .name = "scene_load",
    .about = "Replace the world with a scene, given as an object, a file or a built-in name. It is then in "
             "edit mode "
             "at tick 0, and nothing moves until sim_step.",
    .details =
        "A file saved with `exact` loads paused at its saved tick. Snapshots are kept. `describe` with no "
        "topic lists the built-in scenes.",
    .kind = TOOL_CONTROL,
    .flags = TOOL_REPAIRS | TOOL_REPLACES,
    .arguments = &(const Type){RECORD(LoadArguments, load_fields), .finish = finish_load},
    .result =
        (const Field[]){
            {"bodies", &type_u32, .about = "How many the world has"},
            MODE_RESULT,
            HASH_RESULT,
            {"warnings", LIST_OF(&type_string), .about = "What loaded, but is probably not what was meant"},
            {0},
        },
    .example = "{\"name\":\"wall\"}",
    .run = run_load,
};

typedef struct SaveArguments {
    Target target;
    const char *path;
    bool exact;
} SaveArguments;

static const Field save_fields[] = {
    WORLD_FIELD,
    {"path", &type_string, "A file inside the server's root folder; left out, the scene is returned",
     AT(SaveArguments, path)},
    {"exact", &type_bool, "Also save what it takes to continue bit for bit", AT(SaveArguments, exact)},
    {0},
};

typedef struct Save {
    WorldImage image;
    Buffer text;
} Save;

static void save_release(void *state) {
    world_image_free(&((Save *)state)->image);
    buffer_free(&((Save *)state)->text);
}

static bool write_scene(Job *job) {
    const SaveArguments *arguments = job->arguments;
    Save *save = job->state;
    unsigned style = (arguments->exact ? SCENE_EXACT : 0) | (arguments->path ? SCENE_LINES : 0);
    scene_write(&(JsonWriter){.buffer = &save->text}, NULL, &save->image, style);
    buffer_append_text(&save->text, arguments->path ? "\n" : "");
    if (save->text.failed) {
        return fault_no_memory(job->fault);
    }
    size_t limit = arguments->path ? job->host->files.max_bytes : MAX_INLINE_BYTES;
    if (save->text.size > limit) {
        return fault_set(job->fault, FAULT_LIMIT, "path",
                         "the scene takes %zu bytes, and the limit for %s is %zu", save->text.size,
                         arguments->path ? "a file" : "one without a path", limit);
    }
    return !arguments->path ||
           files_replace(&job->host->files, arguments->path, save->text.data, save->text.size, job->fault) ||
           fault_in_key(job->fault, "path");
}

static CallStatus run_save(Job *job) {
    Save *save = job->state;
    if (!save) {
        save = job_begin_state(job, sizeof *save, save_release);
        if (!save || !world_image_copy(&save->image, &job->world->image, job->fault)) {
            return CALL_FAILED;
        }
        job_leave_world(job);
        job->work = write_scene;
        return CALL_WORK;
    }
    const char *path = ((const SaveArguments *)job->arguments)->path;
    if (path) {
        json_string(job->json, "path", path);
    } else {
        json_raw(job->json, "scene", save->text.data, save->text.size);
    }
    json_uint(job->json, "bytes", save->text.size);
    json_uint(job->json, "bodies", physd_world_counts(save->image.physics).bodies);
    json_hash(job->json, "hash", physd_world_hash(save->image.physics));
    return CALL_DONE;
}

const Tool scene_save_tool = {
    .name = "scene_save",
    .about = "Write the world as it stands as a scene, which scene_load reads back.",
    .details =
        "The file is replaced atomically. Without `exact` it holds definitions and motion, and loads at tick "
        "0. "
        "With `exact` it also holds the tick, contacts, sleep timers and pushes under way; under another "
        "solver revision it still loads, with a warning.",
    .kind = TOOL_CONTROL,
    .arguments = &(const Type){RECORD(SaveArguments, save_fields)},
    .result =
        (const Field[]){
            {"path", &type_string, "As given", .flags = FIELD_OPTIONAL},
            {"scene", &type_object, "If no path was given", .flags = FIELD_OPTIONAL},
            {"bytes", &type_u64, .about = "Of the scene's text"},
            {"bodies", &type_u32, .about = "How many it holds"},
            HASH_RESULT,
            {0},
        },
    .example = "{\"path\":\"saved.json\",\"exact\":true}",
    .run = run_save,
};
