// Assimp's file interface over files_read.
#include "tools/import/mesh_files.h"

#include "tools/import/locate.h"
#include "tools/import/mesh_text.h"

#include <stdlib.h>
#include <string.h>

typedef struct OpenFile {
    struct aiFile file; // first, as in MeshFiles
    Buffer contents;
    size_t position;
} OpenFile;

static size_t file_read(struct aiFile *file, char *into, size_t size, size_t count) {
    OpenFile *open = (OpenFile *)file;
    size_t whole = size > 0 ? (open->contents.size - open->position) / size : 0;
    count = count < whole ? count : whole;
    if (count > 0) {
        memcpy(into, open->contents.data + open->position, size * count);
    }
    open->position += size * count;
    return count;
}

static size_t file_tell(struct aiFile *file) {
    return ((OpenFile *)file)->position;
}

static size_t file_size(struct aiFile *file) {
    return ((OpenFile *)file)->contents.size;
}

static enum aiReturn file_seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    OpenFile *open = (OpenFile *)file;
    size_t start = origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? open->position : open->contents.size;
    if (start + offset > open->contents.size) {
        return aiReturn_FAILURE;
    }
    open->position = start + offset;
    return aiReturn_SUCCESS;
}

static void file_close(struct aiFileIO *io, struct aiFile *file) {
    (void)io;
    if (file) {
        buffer_free(&((OpenFile *)file)->contents);
        free(file);
    }
}

// Assimp puts the mesh's folder before a name that the mesh holds, such as the URI of a glTF buffer.
static bool read_named(const MeshFiles *files, const char *path, Buffer *contents, Fault *fault) {
    const char *slash = strrchr(files->path, '/');
    size_t folder = slash ? (size_t)(slash + 1 - files->path) : 0;
    Buffer located = {0};
    bool found = strncmp(path, files->path, folder) == 0 &&
                 locate_file(files->files, files->path, path + folder, &located);
    bool read = files_read(files->files, found ? located.data : path, contents, fault);
    buffer_free(&located);
    return read;
}

static struct aiFile *file_open(struct aiFileIO *io, const char *path, const char *mode) {
    MeshFiles *files = (MeshFiles *)io;
    // Materials say nothing of shape.
    OpenFile *open = mode[0] == 'r' && !files_named_as(path, ".mtl") ? calloc(1, sizeof *open) : NULL;
    if (!open) {
        return NULL;
    }
    Fault fault;
    bool is_mesh = strcmp(path, files->path) == 0;
    if (is_mesh ? !files_read(files->files, path, &open->contents, &fault)
                : !read_named(files, path, &open->contents, &fault)) {
        files->fault = files->refused ? files->fault : fault;
        files->refused = true;
        file_close(io, &open->file);
        return NULL;
    }
    if (is_mesh) {
        mesh_text_tidy(path, &open->contents);
    }
    open->file = (struct aiFile){
        .ReadProc = file_read, .TellProc = file_tell, .FileSizeProc = file_size, .SeekProc = file_seek};
    return &open->file;
}

MeshFiles mesh_files(const Files *files, const char *path) {
    return (MeshFiles){.io = {.OpenProc = file_open, .CloseProc = file_close}, .files = files, .path = path};
}
