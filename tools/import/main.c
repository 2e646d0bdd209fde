// physd-import: reads one mesh or URDF file for physd, in a process that may crash or be killed. Its argument
// is a request in JSON, and it prints the result, or {"kind", "error"}.
#include "tools/import/mesh.h"
#include "tools/import/robot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// The address sanitizer reserves terabytes, which any limit would refuse.
extern void __asan_init(void) __attribute__((weak)); // NOLINT: the name is the sanitizer's

// Physd kills a slow importer. The alarm is for one whose physd has gone.
static void limit_self(const Request *request) {
    rlim_t memory = (rlim_t)request_number(request, "memory", 0);
    if (memory > 0 && !__asan_init) {
        setrlimit(RLIMIT_DATA, &(struct rlimit){memory, memory});
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm((unsigned)request_number(request, "seconds", 0) + 2);
}

static bool import_mesh(Request *request, JsonWriter *json) {
    const char *up = request_text(request, "up_axis");
    double scale[3] = {1, 1, 1};
    request_numbers(request, "scale", scale, 3);
    MeshOptions options = {.scale = {scale[0], scale[1], scale[2]},
                           .up = !up                    ? UP_AS_STATED
                                 : strcmp(up, "z") == 0 ? UP_Z
                                                        : UP_Y};
    return mesh_import(request, request->path, &options, json);
}

int main(int argc, char **argv) {
    Request request = {0};
    cJSON *options = argc == 2 ? json_parse(argv[1], strlen(argv[1]), &request.fault) : NULL;
    request.options = options;
    if (!(request.path = request_text(&request, "path"))) {
        fputs("physd runs this program to read mesh and URDF files; see `physd import --help`.\n", stderr);
        cJSON_Delete(options);
        return 2;
    }
    request.files = (Files){.root = request_text(&request, "root"),
                            .max_bytes = (size_t)request_number(&request, "max_bytes", 0)};
    limit_self(&request);

    Buffer output = {0};
    JsonWriter json = {.buffer = &output};
    json_begin_object(&json, NULL);
    bool read =
        request_flag(&request, "robot") ? robot_import(&request, &json) : import_mesh(&request, &json);
    if (!read || (output.failed && !fault_no_memory(&request.fault))) {
        buffer_truncate(&output, 0);
        json = (JsonWriter){.buffer = &output};
        json_begin_object(&json, NULL);
        json_uint(&json, "kind", request.fault.kind);
        json_string(&json, "error", request.fault.reason);
    }
    json_end_object(&json);
    bool written = fwrite(output.data, 1, output.size, stdout) == output.size && fflush(stdout) == 0;
    _exit(written ? EXIT_SUCCESS : EXIT_FAILURE); // the system frees a large model faster than assimp does
}
