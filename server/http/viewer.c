// Serves the viewer's page. It holds no secret, and reaches worlds only as any client does.
#include "server/http/viewer.h"

#include "protocol/base/files.h"

#include <string.h>

// The page may load only its own files and talk only to this daemon, and no text can become markup.
#define CONTENT_POLICY                                                                              \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

const ViewerFile *viewer_find(const char *target) {
    static const char folder[] = "/viewer/";
    const char *name = target && strncmp(target, folder, strlen(folder)) == 0 ? target + strlen(folder) : "";
    if (target && target[0] == '/' && strcspn(target, "?") == 1) {
        name = "index.html";
    }
    size_t length = strcspn(name, "?");
    for (const ViewerFile *file = viewer_files; file->name; file++) {
        if (strlen(file->name) == length && strncmp(file->name, name, length) == 0) {
            return file;
        }
    }
    return NULL;
}

void viewer_write_headers(Buffer *output, const ViewerFile *file) {
    const char *type = files_named_as(file->name, ".html")  ? "text/html"
                       : files_named_as(file->name, ".css") ? "text/css"
                       : files_named_as(file->name, ".svg") ? "image/svg+xml"
                                                            : "text/javascript";
    buffer_printf(output,
                  "Content-Type: %s; charset=utf-8\r\nContent-Security-Policy: " CONTENT_POLICY
                  "\r\nReferrer-Policy: no-referrer\r\nContent-Length: %zu\r\n\r\n",
                  type, file->size);
}
