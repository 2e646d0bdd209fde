// Every place is tried through files_exist, so nothing outside the root is ever found.
#include "tools/import/locate.h"

#include <dirent.h>
#include <libxml/uri.h>
#include <stdlib.h>
#include <string.h>

// How many folders are searched, starting with that of the naming file.
enum { SEARCHED_FOLDERS = 8 };

typedef struct Listing {
    struct dirent **entries; // in the order of their names
    int count;
} Listing;

static int is_shown(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

// Of the folder that holds `path`. It is empty if that cannot be read.
static Listing listing_beside(const Files *files, const char *path) {
    Buffer folder = {0};
    Listing listing = {0};
    if (files->root && path[0] != '/') {
        buffer_printf(&folder, "%s/", files->root);
    }
    files_beside(path, ".", &folder);
    if (files_exist(files, buffer_text(&folder))) {
        listing.count = scandir(folder.data, &listing.entries, is_shown, alphasort);
    }
    buffer_free(&folder);
    return listing;
}

static void listing_free(Listing *listing) {
    for (int i = 0; i < listing->count; i++) {
        free(listing->entries[i]);
    }
    free((void *)listing->entries);
}

// Windows and macOS take "base.STL" for "base.stl". Of two that differ only so, neither is chosen.
static bool mend_case(const Files *files, Buffer *path) {
    char *slash = strrchr(path->data, '/'), *leaf = slash ? slash + 1 : path->data;
    Listing listing = listing_beside(files, path->data);
    int matches = 0, match = 0;
    for (int i = 0; i < listing.count; i++) {
        if (strcasecmp(listing.entries[i]->d_name, leaf) == 0) {
            matches++;
            match = i;
        }
    }
    if (matches == 1) {
        memcpy(leaf, listing.entries[match]->d_name, strlen(leaf) + 1);
    }
    listing_free(&listing);
    return matches == 1 && files_exist(files, path->data);
}

static bool try_spelling(const Files *files, const char *origin, const char *name, Buffer *path) {
    buffer_truncate(path, 0);
    files_beside(origin, name, path);
    return buffer_text(path)[0] && (files_exist(files, path->data) || mend_case(files, path));
}

bool locate_file(const Files *files, const char *origin, const char *name, Buffer *path) {
    if (try_spelling(files, origin, name, path)) {
        return true;
    }
    char *unescaped = strchr(name, '%') ? xmlURIUnescapeString(name, 0, NULL) : NULL;
    bool found = unescaped && try_spelling(files, origin, unescaped, path);
    xmlFree(unescaped);
    return found;
}

// One repository of a workspace holds several packages, so this looks in each folder beside `origin`.
static bool locate_in_neighbours(const Files *files, const char *origin, const char *name, Buffer *path) {
    Listing listing = listing_beside(files, origin);
    Buffer inside = {0};
    bool found = false;
    for (int i = 0; i < listing.count && !found; i++) {
        if (listing.entries[i]->d_type == DT_REG) {
            continue;
        }
        buffer_truncate(&inside, 0);
        files_beside(origin, listing.entries[i]->d_name, &inside);
        buffer_append_text(&inside, "/");
        found = locate_file(files, buffer_text(&inside), name, path);
    }
    buffer_free(&inside);
    listing_free(&listing);
    return found;
}

static bool climb(const Files *files, const char *origin, const char *name, Buffer *path,
                  bool (*locate)(const Files *, const char *, const char *, Buffer *)) {
    Buffer folder = {0};
    files_beside(origin, "", &folder);
    bool found = false;
    for (int i = 0; i < SEARCHED_FOLDERS && !found; i++) {
        found = locate(files, buffer_text(&folder), name, path);
        buffer_append_text(&folder, "../");
    }
    buffer_free(&folder);
    return found;
}

bool locate_above(const Files *files, const char *origin, const char *name, Buffer *path) {
    return climb(files, origin, name, path, locate_file);
}

bool locate_packaged(const Files *files, const char *origin, const char *name, Buffer *path) {
    Buffer installed = {0};
    buffer_printf(&installed, "%.*s/share/%s", (int)strcspn(name, "/\\"), name, name);
    bool found = locate_above(files, origin, name, path) ||
                 locate_above(files, origin, buffer_text(&installed), path) ||
                 climb(files, origin, name, path, locate_in_neighbours);
    buffer_free(&installed);
    return found;
}
