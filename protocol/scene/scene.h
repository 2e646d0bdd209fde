// The scene format: reading it, building a world from it, and writing a world as it.
#ifndef PROTOCOL_SCENE_SCENE_H
#define PROTOCOL_SCENE_SCENE_H

#include "protocol/import/robot.h"
#include "protocol/scene/settings.h"
#include "protocol/world/image.h"

enum { SCENE_FORMAT = 1, SCENE_MAX_ROBOTS = 1024 };

// What lets a saved world continue bit for bit.
typedef struct ExactSection {
    Given given;
    uint32_t revision; // of the solver
    uint64_t tick;
    const char *state; // base64
} ExactSection;

typedef struct Scene {
    Given given;
    uint32_t format;
    const char *schema, *description;
    List robots; // of Robot
    NewBodies bodies;
    List joints; // of JointDraft
    struct SceneExpectations {
        List list; // of Expectation
        const cJSON *tree;
    } expect;
    ExactSection exact;
    SettingsSpec settings;
} Scene;

extern const Type scene_type;

// The scene lasts as long as the reader's arena. None of these touches a live world.
bool scene_read_text(Reader *reader, const char *text, size_t size, Scene *scene);
bool scene_read_file(Reader *reader, const char *path, Scene *scene);
bool scene_read_contents(Reader *reader, const char *path, const Buffer *text, Scene *scene);
bool scene_read_builtin(Reader *reader, const char *name, Scene *scene);

// A URDF file, known by its name, is a scene of one robot. scene_read_file gives it the default options.
bool scene_names_robot(const char *path);
bool scene_read_robot(Reader *reader, const char *path, const RobotOptions *options, Scene *scene);

// For the command line: the file if there is one, or else the built-in scene.
bool scene_source_is_file(const char *path_or_name);
bool scene_read_source(Reader *reader, const char *path_or_name, Scene *scene);

// In edit mode or, with an exact section, paused at its tick.
bool scene_build(const Scene *scene, const PhysdRuntime *runtime, WorldImage *image, Fault *fault);

// An array of sentences on what loaded, but is probably not what was meant.
void scene_write_warnings(JsonWriter *json, const char *key, const Scene *scene, const PhysdWorld *physics);

typedef enum SceneStyle {
    SCENE_EXACT = 1 << 0, // with the section that lets it continue bit for bit
    SCENE_LINES = 1 << 1, // a line for each body, for people and diffs; else all on one line
} SceneStyle;

// Reads only the image's physics and notes. Running out of memory fails the buffer.
void scene_write(JsonWriter *json, const char *key, const WorldImage *image, unsigned style);

#endif
