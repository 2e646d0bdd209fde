// The importer is a process of its own, so that whatever a file does to it, the caller gets a reply.
#include "protocol/import/importer.h"

#include "protocol/json/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    READ_BYTES = 1 << 16,
    LOADER_FAILED = 127, // the exit status of a program that lacks a shared library
};

// A list, latest first.
typedef struct Imports {
    struct Imports *earlier;
    char *request;
    cJSON *result;
    size_t size;  // of the result's text
    size_t total; // of every use of every result so far
} Imports;

static double seconds_of(const Files *files) {
    return files->import_seconds > 0 ? files->import_seconds : IMPORT_DEFAULT_SECONDS;
}

JsonWriter importer_begin(const Reader *reader, const char *path, Buffer *request) {
    const Files *files = reader->files ? reader->files : &(Files){0};
    JsonWriter json = {.buffer = request};
    Buffer located = {0};
    files_beside(reader->origin, path, &located);
    json_begin_object(&json, NULL);
    json_take_string(&json, "path", &located);
    json_string(&json, "root", files->root);
    json_uint(&json, "max_bytes", files->max_bytes);
    json_uint(&json, "memory", files->import_bytes > 0 ? files->import_bytes : IMPORT_DEFAULT_BYTES);
    json_double(&json, "seconds", seconds_of(files));
    return json;
}

// Beside this program, as it is built, or else where it is installed.
static void find_program(Buffer *program) {
    const char *chosen = getenv("PHYSD_IMPORTER");
    char self[PATH_MAX] = "";
    if ((chosen && chosen[0]) || readlink("/proc/self/exe", self, sizeof self - 1) < 0) {
        buffer_append_text(program, chosen ? chosen : "physd-import");
        return;
    }
    files_beside(self, "physd-import", program);
    if (access(buffer_text(program), X_OK) != 0) {
        buffer_truncate(program, 0);
        files_beside(self, "../libexec/physd/physd-import", program);
    }
}

// Returns 0 or an errno.
static int spawn(const char *program, const char *request, int output, pid_t *process) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error != 0) {
        return error;
    }
    error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    error =
        error ? error : posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    error =
        error ? error : posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    char *arguments[] = {(char *)program, (char *)request, NULL};
    error = error ? error : posix_spawn(process, program, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

// Returns the descriptor from which to read what it prints, or -1.
static int start(const char *request, pid_t *process, Fault *fault) {
    Buffer program = {0};
    find_program(&program);
    int ends[2] = {-1, -1};
    int error = pipe2(ends, O_CLOEXEC) == 0 ? spawn(buffer_text(&program), request, ends[1], process) : errno;
    close(ends[1]);
    if (error != 0) {
        char text[128];
        close(ends[0]);
        fault_set(fault, FAULT_FILE, NULL, "cannot start the importer \"%.300s\": %s%s",
                  buffer_text(&program), strerror_r(error, text, sizeof text),
                  error == ENOENT ? "; `make` builds physd-import beside physd" : "");
    }
    buffer_free(&program);
    return error == 0 ? ends[0] : -1;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool refuse_size(const Files *files, const char *path, Fault *fault) {
    return fault_set(fault, FAULT_LIMIT, NULL,
                     "with \"%.300s\", the imported geometry passes the file limit of %zu bytes (--max-file)",
                     path, files->max_bytes);
}

static bool collect(const Files *files, const char *path, int input, Buffer *output, Fault *fault) {
    double deadline = now() + seconds_of(files);
    while (output->size <= files->max_bytes) {
        double left = deadline - now();
        if (left <= 0) {
            return fault_set(
                fault, FAULT_LIMIT, NULL,
                "\"%.300s\" took longer than the importer's limit of %g s (--max-import-seconds)", path,
                seconds_of(files));
        }
        if (poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1,
                 left < 1 ? (int)(1000 * left) + 1 : 1000) <= 0) {
            continue;
        }
        char *room = buffer_reserve(output, READ_BYTES);
        ssize_t count = room ? read(input, room, READ_BYTES) : 0;
        if (count <= 0) {
            return room || fault_no_memory(fault);
        }
        output->size += (size_t)count;
    }
    return refuse_size(files, path, fault);
}

// Whole JSON shows that it finished, so how it exited matters only when there is none.
static cJSON *run(const Files *files, const char *path, const char *request, size_t *size, Fault *fault) {
    pid_t process = 0;
    int input = start(request, &process, fault);
    if (input < 0) {
        return NULL;
    }
    Buffer output = {0};
    bool ended = collect(files, path, input, &output, fault);
    close(input);
    kill(process, SIGKILL);
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    cJSON *result = ended ? json_parse(output.data, output.size, fault) : NULL;
    *size = output.size;
    buffer_free(&output);
    if (ended && !result && WIFEXITED(status) && WEXITSTATUS(status) == LOADER_FAILED) {
        fault_set(fault, FAULT_FILE, NULL,
                  "the importer cannot start; it needs the libraries assimp and libxml2");
    } else if (ended && !result && fault->kind == FAULT_SYNTAX) {
        fault_set(fault, FAULT_FILE, NULL,
                  "the importer failed on \"%.300s\" (%s %d): the file is damaged, or needs more memory than "
                  "--max-import-memory",
                  path, WIFSIGNALED(status) ? "signal" : "status",
                  WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    }
    return result;
}

static bool accept_result(const cJSON *result, Fault *fault) {
    const char *error = cJSON_GetStringValue(json_member(result, "error"));
    const cJSON *kind = json_member(result, "kind");
    bool known = kind && kind->valueint >= 0 && kind->valueint <= FAULT_CONFLICT;
    return !error || fault_set(fault, known ? (FaultKind)kind->valueint : FAULT_FILE, NULL, "%s", error);
}

static const Imports *find_or_run(Reader *reader, const char *path, Buffer *request) {
    Arena *arena = reader->arena;
    for (const Imports *known = arena->imports; known; known = known->earlier) {
        if (strcmp(known->request, request->data) == 0) {
            return known;
        }
    }
    Imports *fresh = schema_alloc(reader, 1, sizeof *fresh);
    if (!fresh || !(fresh->request = schema_alloc(reader, request->size + 1, 1)) ||
        !(fresh->result = run(reader->files, path, request->data, &fresh->size, reader->fault)) ||
        !schema_keep_tree(reader, fresh->result) || !accept_result(fresh->result, reader->fault)) {
        return NULL;
    }
    memcpy(fresh->request, request->data, request->size);
    fresh->earlier = arena->imports;
    fresh->total = arena->imports ? arena->imports->total : 0;
    return arena->imports = fresh;
}

cJSON *importer_run(Reader *reader, const char *path, Buffer *request) {
    buffer_append_text(request, "}");
    buffer_text(request);
    const Imports *import = NULL;
    if (request->failed) {
        fault_no_memory(reader->fault);
    } else if (!reader->files) {
        fault_set(reader->fault, FAULT_FORBIDDEN, NULL, "no file can be read here");
    } else {
        import = find_or_run(reader, path, request);
    }
    buffer_free(request);
    if (!import) {
        return NULL;
    }
    // Each use is read and journalled in full, so a short call may not ask for more than a file could hold.
    size_t total = reader->arena->imports->total += import->size;
    return total <= reader->files->max_bytes || refuse_size(reader->files, path, reader->fault)
               ? import->result
               : NULL;
}
