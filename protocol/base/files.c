// Files inside a root folder.
#include "protocol/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_CHUNK_BYTES = 1 << 16 };

static bool fail(Fault *fault, const char *verb, const char *path, int error) {
    char text[128];
    return fault_set(fault, error == ENOENT ? FAULT_NOT_FOUND : FAULT_FILE, NULL, "cannot %s \"%.300s\": %s",
                     verb, path, strerror_r(error, text, sizeof text));
}

static bool is_inside(const char *root, const char *path) {
    size_t length = strlen(root);
    return length == 1 || (strncmp(root, path, length) == 0 && (path[length] == '/' || path[length] == '\0'));
}

// Follows every link. The last component need not exist. A path that is missing is judged by its nearest
// existing ancestor, so that a reply never tells what exists outside the root.
static bool resolve(const Files *files, const char *path, const char *verb, char resolved[PATH_MAX],
                    Fault *fault) {
    char full[PATH_MAX];
    const char *base = files->root ? files->root : ".";
    bool absolute = path[0] == '/';
    if (snprintf(full, sizeof full, "%s%s%s", absolute ? "" : base, absolute ? "" : "/", path) >= PATH_MAX) {
        return fail(fault, verb, path, ENAMETOOLONG);
    }
    struct stat status;
    bool present = lstat(full, &status) == 0;
    int error = 0;
    int missing = 0;
    const char *leaf = "";
    for (char *slash; !realpath(full[0] ? full : "/", resolved); missing++) {
        error = errno;
        if (!(slash = strrchr(full, '/'))) {
            return fail(fault, verb, path, error);
        }
        *slash = '\0';
        leaf = slash + 1;
    }
    // What is present but cannot be resolved is a link that leads nowhere.
    if (files->root && (!is_inside(files->root, resolved) || (present && missing > 0))) {
        return fault_set(fault, FAULT_FORBIDDEN, NULL,
                         "\"%.300s\" does not lead to a place inside the root folder (--root)", path);
    }
    if (missing > 1 || (missing == 1 && error != ENOENT)) {
        return fail(fault, verb, path, error);
    }
    size_t length = strlen(resolved);
    return missing == 0 ||
           (size_t)snprintf(resolved + length, PATH_MAX - length, "/%s", leaf) < PATH_MAX - length ||
           fail(fault, verb, path, ENAMETOOLONG);
}

static bool refuse_irregular(const char *path, Fault *fault) {
    return fault_set(fault, FAULT_FILE, NULL, "\"%.300s\" is not a regular file", path);
}

static bool read_all(const Files *files, int file, const char *path, Buffer *contents, Fault *fault) {
    struct stat status;
    if (fstat(file, &status) != 0) {
        return fail(fault, "read", path, errno);
    }
    if (files->root && !S_ISREG(status.st_mode)) {
        return refuse_irregular(path, fault);
    }
    for (size_t total = 0; total <= files->max_bytes && (size_t)status.st_size <= files->max_bytes;) {
        size_t wanted = total == 0 ? (size_t)status.st_size + READ_CHUNK_BYTES : READ_CHUNK_BYTES;
        char *room = buffer_reserve(contents, wanted);
        if (!room) {
            return fault_no_memory(fault);
        }
        ssize_t count = read(file, room, wanted);
        if (count <= 0) {
            return count == 0 || fail(fault, "read", path, errno);
        }
        contents->size += (size_t)count;
        total += (size_t)count;
    }
    return fault_set(fault, FAULT_LIMIT, NULL, "\"%.300s\" is larger than the file limit of %zu bytes", path,
                     files->max_bytes);
}

bool files_read(const Files *files, const char *path, Buffer *contents, Fault *fault) {
    char resolved[PATH_MAX];
    if (files->root && !resolve(files, path, "read", resolved, fault)) {
        return false;
    }
    // A request must not hang on a pipe, while the command line may well name one.
    int file = files->root ? open(resolved, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
                           : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return fail(fault, "read", path, errno);
    }
    bool complete = read_all(files, file, path, contents, fault);
    close(file);
    return complete;
}

bool files_exist(const Files *files, const char *path) {
    char resolved[PATH_MAX];
    Fault fault;
    return files->root ? resolve(files, path, "read", resolved, &fault) && access(resolved, F_OK) == 0
                       : access(path, F_OK) == 0;
}

void files_beside(const char *origin, const char *name, Buffer *path) {
    const char *slash = origin && name[0] != '/' ? strrchr(origin, '/') : NULL;
    if (slash) {
        buffer_append(path, origin, (size_t)(slash + 1 - origin));
    }
    for (; *name; name++) {
        buffer_append(path, *name == '\\' ? "/" : name, 1);
    }
}

bool files_named_as(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static bool write_all(int file, const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t count = write(file, bytes, size);
        if (count < 0) {
            return false;
        }
        bytes += count;
        size -= (size_t)count;
    }
    return fsync(file) == 0;
}

// Writes a file beside the target, then renames it over the target. Returns 0 or an errno.
static int replace_in(int folder, const char *name, const struct stat *old, const void *bytes, size_t size) {
    unsigned long long nonce;
    if (getrandom(&nonce, sizeof nonce, 0) < 0) {
        return errno;
    }
    char temporary[32];
    snprintf(temporary, sizeof temporary, ".physd-%016llx", nonce);
    int file = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) {
        return errno;
    }
    bool replaced = (!old || fchmod(file, old->st_mode & 0777) == 0) && write_all(file, bytes, size) &&
                    renameat(folder, temporary, folder, name) == 0 && fsync(folder) == 0;
    int error = replaced ? 0 : errno;
    close(file);
    if (!replaced) {
        unlinkat(folder, temporary, 0);
    }
    return error;
}

bool files_replace(const Files *files, const char *path, const void *bytes, size_t size, Fault *fault) {
    char resolved[PATH_MAX];
    if (!resolve(files, path, "write", resolved, fault)) {
        return false;
    }
    if (files->reserved && strncmp(resolved, files->reserved, strlen(files->reserved)) == 0) {
        return fault_set(fault, FAULT_FORBIDDEN, NULL, "\"%.300s\" belongs to the data folder (--data)",
                         path);
    }
    struct stat old;
    bool exists = stat(resolved, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        return refuse_irregular(path, fault);
    }
    const char *name = strrchr(resolved, '/') + 1;
    char parent[PATH_MAX];
    memcpy(parent, resolved, strlen(resolved) + 1);
    int folder = open(dirname(parent), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        return fail(fault, "write", path, errno);
    }
    int error = replace_in(folder, name, exists ? &old : NULL, bytes, size);
    close(folder);
    return error == 0 || fail(fault, "write", path, error);
}
