// Reading a scene, and building a world from it.
#include "protocol/scene/scene.h"

#include "protocol/base/names.h"
#include "protocol/builtin_scenes.h"
#include "protocol/check/findings.h"
#include "protocol/joints/joint.h"
#include "protocol/json/reader.h"
#include "protocol/observe/condition.h"
#include "protocol/scene/lookup.h"
#include "protocol/scene/shape_report.h"

#include <resolv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool read_format(Reader *reader, const Field *field, cJSON *json, void *value) {
    (void)field;
    return schema_read(reader, &type_u32, json, value) &&
           (*(uint32_t *)value == SCENE_FORMAT ||
            fault_set(reader->fault, FAULT_INVALID, NULL, "this physd reads scenes of format %d, got %u",
                      SCENE_FORMAT, *(uint32_t *)value));
}

static bool read_expectations(Reader *reader, const Field *field, cJSON *json, void *value) {
    struct SceneExpectations *expect = value;
    expect->tree = json;
    return list_read(reader, field, json, &expect->list);
}

static const Type format_type = {
    .label = "integer", .schema = "\"type\":\"integer\"", .size = sizeof(uint32_t), .read = read_format};
static const Type expect_type = {.label = "array",
                                 .size = sizeof(struct SceneExpectations),
                                 .read = read_expectations,
                                 .element = &expectation_type};

static const Field exact_fields[] = {
    {"revision", &type_u32, "Of the solver that wrote it", AT(ExactSection, revision),
     .flags = FIELD_REQUIRED},
    {"tick", &type_u64, "At which it was saved", AT(ExactSection, tick), .flags = FIELD_REQUIRED},
    {"state", &type_string, "The solver's caches, in base64", AT(ExactSection, state),
     .flags = FIELD_REQUIRED},
    {0},
};
static const Type exact_type = {RECORD(ExactSection, exact_fields)};

static const Field scene_fields[] = {
    {"physd", &format_type, "The format's version: 1", AT(Scene, format)},
    {"$schema", &type_string, "For editors: where the output of `physd schema` is", AT(Scene, schema)},
    {"description", &type_string, "For people; kept by scene_save", AT(Scene, description)},
    {"settings", &settings_type, "Gravity, tick rate and the like", AT(Scene, settings)},
    {"robots", LIST_OF(&robot_type), "URDF files, added before the bodies", AT(Scene, robots),
     .max = SCENE_MAX_ROBOTS},
    {"bodies", &new_bodies_type, "In the order in which they are added", AT(Scene, bodies),
     .max = PHYSD_MAX_BODIES},
    {"joints", &new_joints_type, "Between those bodies, as they stand here", AT(Scene, joints),
     .max = PHYSD_MAX_JOINTS},
    {"expect", &expect_type, "What must happen, which makes the scene a test", AT(Scene, expect)},
    {"exact", &exact_type, "Written by scene_save with `exact`", AT(Scene, exact)},
    {0},
};

static void set_defaults(void *record) {
    record_init(&settings_type, &((Scene *)record)->settings);
}

const Type scene_type = {
    RECORD(Scene, scene_fields),
    .defaults = set_defaults,
    .topic = "scene",
    .about = "A whole world as one JSON object, in a file or given to scene_load. Units are SI, angles are "
             "radians, "
             "and Y is up. There is no ground unless a static body makes one.",
    .example =
        "{\"tool\":\"scene_load\",\"arguments\":{\"scene\":{\"physd\":1,\"bodies\":["
        "{\"name\":\"ground\",\"type\":\"static\",\"shape\":\"box\",\"size\":[40,1,40],\"position\":[0,-0.5,"
        "0]},"
        "{\"name\":\"crate\",\"shape\":\"box\",\"size\":[1,1,1],\"position\":[0,8,0],\"material\":\"wood\"}],"
        "\"expect\":[{\"by_tick\":300,\"asleep\":\"crate\"}]}}}",
};

bool scene_read_text(Reader *reader, const char *text, size_t size, Scene *scene) {
    cJSON *tree = json_read(text, size, reader->fault);
    if (!tree || !schema_keep_tree(reader, tree)) {
        return false;
    }
    // A later format may have fields that this one lacks, and its number explains them better than they do.
    cJSON *format = json_member(tree, "physd");
    if (format && !schema_read(reader, &format_type, format, &scene->format)) {
        return fault_in_key(reader->fault, "physd");
    }
    return schema_read(reader, &scene_type, tree, scene);
}

bool scene_names_robot(const char *path) {
    return files_named_as(path, ".urdf") || files_named_as(path, ".xacro") || files_named_as(path, ".xml");
}

bool scene_read_robot(Reader *reader, const char *path, const RobotOptions *options, Scene *scene) {
    Robot *robot = schema_alloc(reader, 1, sizeof *robot);
    if (!robot) {
        return false;
    }
    *robot = (Robot){.path = path, .options = *options};
    record_init(&scene_type, scene);
    scene->robots = (List){robot, 1};
    return robot_import(reader, robot);
}

bool scene_read_contents(Reader *reader, const char *path, const Buffer *text, Scene *scene) {
    if (scene_names_robot(path)) {
        RobotOptions options;
        record_init(&robot_options_type, &options);
        return scene_read_robot(reader, path, &options, scene);
    }
    Reader inside = *reader;
    inside.origin = path;
    return scene_read_text(&inside, text->data, text->size, scene);
}

bool scene_read_file(Reader *reader, const char *path, Scene *scene) {
    Buffer text = {0};
    bool parsed_here = !scene_names_robot(path);
    bool found = !parsed_here || files_read(reader->files, path, &text, reader->fault);
    bool valid = found && scene_read_contents(reader, path, &text, scene);
    buffer_free(&text);
    return valid || (found && parsed_here && fault_append(reader->fault, " (in \"%.200s\")", path));
}

bool scene_read_builtin(Reader *reader, const char *name, Scene *scene) {
    Suggestion suggestion = {.wanted = name};
    for (const BuiltinScene *builtin = builtin_scenes; builtin->name; builtin++) {
        if (name_equals(builtin->name, name)) {
            return scene_read_text(reader, builtin->text, builtin->length, scene);
        }
        suggestion_offer(&suggestion, builtin->name);
    }
    fault_set(reader->fault, FAULT_NOT_FOUND, NULL, "no built-in scene is named \"%.200s\"", name);
    return suggestion_append(&suggestion, reader->fault);
}

bool scene_source_is_file(const char *path_or_name) {
    struct stat status;
    return strpbrk(path_or_name, "./") || (stat(path_or_name, &status) == 0 && !S_ISDIR(status.st_mode));
}

bool scene_read_source(Reader *reader, const char *path_or_name, Scene *scene) {
    return (scene_source_is_file(path_or_name) ? scene_read_file : scene_read_builtin)(reader, path_or_name,
                                                                                       scene);
}

// Adding a joint, a mover or a body to ignore wakes a body, but a scene says which of its bodies sleep.
static bool put_back_to_sleep(const NewBodies *bodies, const PhysdBodyId *ids, PhysdWorld *physics,
                              Fault *fault) {
    for (uint32_t i = 0; i < bodies->count; i++) {
        if (!bodies->defs[i].sleeping) {
            continue;
        }
        PhysdError error;
        PhysdBodyDef def = physd_body_get(physics, ids[i]);
        def.sleeping = true;
        if (!physd_body_set(physics, ids[i], &def, &error)) {
            return fault_from_physics(fault, &error);
        }
    }
    return true;
}

static bool add_contents(const Scene *scene, PhysdWorld *physics, Fault *fault) {
    for (uint32_t i = 0; i < scene->robots.count; i++) {
        if (!robot_add((const Robot *)scene->robots.items + i, physics, fault)) {
            return is_given(scene, &scene->robots) && fault_in_item(fault, "robots", i);
        }
    }
    PhysdBodyId *ids = calloc((size_t)scene->bodies.count + 1, sizeof *ids);
    if (!ids) {
        return fault_no_memory(fault);
    }
    bool added = (new_bodies_add(physics, &scene->bodies, ids, fault) || fault_in_key(fault, "bodies")) &&
                 (new_joints_add(physics, scene->joints, NULL, fault) || fault_in_key(fault, "joints")) &&
                 put_back_to_sleep(&scene->bodies, ids, physics, fault);
    free(ids);
    return added;
}

static bool import_exact(const ExactSection *exact, WorldImage *image, Fault *fault) {
    size_t capacity = strlen(exact->state) + 1;
    uint8_t *bytes = malloc(capacity);
    if (!bytes) {
        return fault_no_memory(fault);
    }
    int size = b64_pton(exact->state, bytes, capacity);
    PhysdError error = {.status = PHYSD_INVALID, .collider = -1, .message = "is not base64"};
    PhysdWorld *continued =
        size < 0 ? NULL : physd_world_import_exact(image->physics, bytes, (size_t)size, &error);
    free(bytes);
    if (!continued) {
        fault_from_physics(fault, &error);
        fault_append(fault, "; if the scene was edited after it was saved, delete its \"exact\" section");
        fault->path[0] = '\0'; // the physics may have named the section already
        return fault_in_key(fault, "exact");
    }
    physd_world_destroy(image->physics);
    image->physics = continued;
    return true;
}

static bool resume(const ExactSection *exact, WorldImage *image, Fault *fault) {
    if (exact->revision != PHYSD_SOLVER_REVISION) {
        physd_world_set_tick(image->physics, exact->tick);
    } else if (!import_exact(exact, image, fault)) {
        return false;
    }
    image->start = physd_world_copy(image->physics);
    return image->start || fault_no_memory(fault);
}

static bool keep_notes(const Scene *scene, WorldImage *image, Fault *fault) {
    Buffer notes = {0};
    JsonWriter json = {.buffer = &notes};
    if (scene->description) {
        json_string(&json, "description", scene->description);
    }
    if (scene->expect.tree) {
        json_tree(&json, "expect", scene->expect.tree);
    }
    if (notes.size > 0) {
        buffer_text(&notes);
    }
    image->notes = notes.data;
    return !notes.failed || fault_no_memory(fault);
}

bool scene_build(const Scene *scene, const PhysdRuntime *runtime, WorldImage *image, Fault *fault) {
    PhysdError error;
    *image = (WorldImage){.physics = physd_world_create(&scene->settings.settings, runtime, &error)};
    if (!image->physics) {
        fault_from_physics(fault, &error);
        return error.field[0] && fault_in_key(fault, "settings");
    }
    bool built = add_contents(scene, image->physics, fault) && keep_notes(scene, image, fault) &&
                 (!is_given(scene, &scene->exact) || resume(&scene->exact, image, fault));
    if (!built) {
        world_image_free(image);
    }
    return built;
}

static void warn_of_massless_bodies(JsonWriter *json, const PhysdWorld *physics) {
    uint32_t count = 0;
    const char *first = NULL;
    FOR_EACH_BODY(physics, id) {
        PhysdBodyDef def = physd_body_get(physics, id);
        if (def.type == PHYSD_DYNAMIC && physd_body_state(physics, id).mass == 0 && count++ == 0) {
            first = def.name;
        }
    }
    if (first) {
        json_format(
            json, NULL,
            "dynamic bodies with no solid collider and no mass will not move: %u, starting with \"%s\"",
            count, first);
    }
}

void scene_write_warnings(JsonWriter *json, const char *key, const Scene *scene, const PhysdWorld *physics) {
    json_begin_array(json, key);
    if (is_given(scene, &scene->exact) && scene->exact.revision != PHYSD_SOLVER_REVISION) {
        json_format(
            json, NULL,
            "saved by solver revision %u, and this is revision %d: the continuation is close, not bit-exact",
            scene->exact.revision, PHYSD_SOLVER_REVISION);
    }
    warn_of_massless_bodies(json, physics);
    for (uint32_t i = 0; i < scene->robots.count; i++) {
        robot_write_warnings(json, (const Robot *)scene->robots.items + i);
    }
    joints_write_warnings(json, physics, NULL, physd_world_joint_counts(physics).joints);
    geometry_write_warnings(json, scene->bodies.defs, scene->bodies.count);
    new_bodies_warn(json, &scene->bodies);
    // A world that has run is as it is by its own doing.
    if (physd_world_tick(physics) == 0) {
        findings_write_warnings(json, physics);
    }
    for (uint32_t i = 0; i < scene->expect.list.count; i++) {
        Fault fault;
        if (!condition_check_names(&((const Expectation *)scene->expect.list.items)[i].condition, physics,
                                   &fault)) {
            fault_in_item(&fault, "expect", i);
            json_string(json, NULL, fault_message(&fault).text);
            break;
        }
    }
    json_end_array(json);
}
