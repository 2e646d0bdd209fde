// Assimp parses and triangulates. Placing the nodes and welding are done here, in doubles and in a fixed
// order.
#include "tools/import/mesh.h"

#include "physd/geometry.h"
#include "tools/import/mesh_files.h"
#include "tools/import/mesh_text.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Three rows of a 4 x 4 matrix.
typedef struct Affine {
    double at[3][4];
} Affine;

static const Affine UNMOVED = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
static const Affine Z_TO_Y = {{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}}};
static const Affine Y_TO_Z = {{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}};

static Affine affine_mul(const Affine *a, const Affine *b) {
    Affine product;
    for (int row = 0; row < 3; row++) {
        const double *r = a->at[row];
        for (int column = 0; column < 4; column++) {
            product.at[row][column] =
                r[0] * b->at[0][column] + r[1] * b->at[1][column] + r[2] * b->at[2][column];
        }
        product.at[row][3] += r[3];
    }
    return product;
}

static bool affine_mirrors(const Affine *m) {
    const double *x = m->at[0], *y = m->at[1], *z = m->at[2];
    return x[0] * (y[1] * z[2] - y[2] * z[1]) + x[1] * (y[2] * z[0] - y[0] * z[2]) +
               x[2] * (y[0] * z[1] - y[1] * z[0]) <
           0;
}

// One corner of one triangle. Files hold floats, so more digits would only be noise.
typedef struct Corner {
    float point[3];
    uint32_t index; // among all corners
} Corner;

typedef struct Soup {
    const struct aiScene *scene;
    Buffer corners;
    uint32_t count;
    const char *problem;
} Soup;

static void add_corner(Soup *soup, const Affine *place, struct aiVector3D v) {
    Corner corner = {.index = soup->count++};
    for (int axis = 0; axis < 3; axis++) {
        const double *row = place->at[axis];
        corner.point[axis] = (float)(row[0] * v.x + row[1] * v.y + row[2] * v.z + row[3]) + 0.0f;
        if (!isfinite(corner.point[axis])) {
            soup->problem = "a vertex is not a finite number";
        }
    }
    buffer_append(&soup->corners, &corner, sizeof corner);
}

static bool is_full(const Soup *soup) {
    return soup->count > 3 * PHYSD_MAX_TRIANGLES;
}

static void add_mesh(Soup *soup, const Affine *place, const struct aiMesh *mesh) {
    bool mirrored = affine_mirrors(place);
    for (unsigned i = 0; i < mesh->mNumFaces && !is_full(soup); i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        for (unsigned corner = 0; corner < 3 && face->mNumIndices == 3; corner++) {
            unsigned vertex = face->mIndices[mirrored ? 2 - corner : corner];
            if (vertex >= mesh->mNumVertices) {
                soup->problem = "a face names a vertex that it does not have";
                return;
            }
            add_corner(soup, place, mesh->mVertices[vertex]);
        }
    }
}

static void add_node(Soup *soup, const Affine *parent, const struct aiNode *node) {
    const struct aiMatrix4x4 *m = &node->mTransformation;
    Affine local = {
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
    Affine place = affine_mul(parent, &local);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        if (node->mMeshes[i] < soup->scene->mNumMeshes) {
            add_mesh(soup, &place, soup->scene->mMeshes[node->mMeshes[i]]);
        }
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        add_node(soup, &place, node->mChildren[i]);
    }
}

static int compare_corners(const void *a, const void *b) {
    const float *left = ((const Corner *)a)->point, *right = ((const Corner *)b)->point;
    for (int axis = 0; axis < 3; axis++) {
        if (left[axis] != right[axis]) {
            return left[axis] < right[axis] ? -1 : 1;
        }
    }
    return 0;
}

// Corners at one point become one vertex, so that a solid whose faces were stored apart is closed again.
static bool write_welded(Request *request, Soup *soup, JsonWriter *json) {
    Corner *corners = (Corner *)soup->corners.data;
    uint32_t *vertex_of = soup->corners.failed ? NULL : calloc(soup->count, sizeof *vertex_of);
    if (!vertex_of) {
        return fault_no_memory(&request->fault);
    }
    qsort(corners, soup->count, sizeof *corners, compare_corners);
    json_begin_array(json, "vertices");
    for (uint32_t i = 0, vertices = 0; i < soup->count; i++) {
        if (i == 0 || compare_corners(&corners[i - 1], &corners[i]) != 0) {
            json_vec3(json, NULL, (PhysdVec3){corners[i].point[0], corners[i].point[1], corners[i].point[2]});
            vertices++;
        }
        vertex_of[corners[i].index] = vertices - 1;
    }
    json_end_array(json);
    json_begin_array(json, "triangles");
    for (uint32_t i = 0; i < soup->count; i += 3) {
        json_begin_array(json, NULL);
        for (uint32_t corner = i; corner < i + 3; corner++) {
            json_uint(json, NULL, vertex_of[corner]);
        }
        json_end_array(json);
    }
    json_end_array(json);
    free(vertex_of);
    return true;
}

static bool is_gltf(const char *path) {
    return files_named_as(path, ".gltf") || files_named_as(path, ".glb");
}

static Affine placement(const char *path, const MeshOptions *options) {
    PhysdPoint s = options->scale;
    Affine scale = {{{s.x, 0, 0, 0}, {0, s.y, 0, 0}, {0, 0, s.z, 0}}};
    if (options->up == UP_FOR_LINK && is_gltf(path)) {
        return affine_mul(&scale, &Y_TO_Z);
    }
    return affine_mul(&scale, options->up == UP_Z ? &Z_TO_Y : &UNMOVED);
}

static void refuse_file(Request *request, const char *path, const char *symptom) {
    Fault cause;
    fault_set(&request->fault, FAULT_FILE, NULL, "\"%.300s\" is not a mesh that can be read: %.300s", path,
              mesh_text_diagnose(&request->files, path, &cause) ? cause.reason : symptom);
}

static const struct aiScene *parse(Request *request, const char *path, MeshUp up) {
    MeshFiles files = mesh_files(&request->files, path);
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, up != UP_AS_STATED);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    const struct aiScene *scene =
        aiImportFileExWithProperties(path, aiProcess_Triangulate, &files.io, settings);
    aiReleasePropertyStore(settings);
    if (scene) {
        return scene;
    }
    const char *why = aiGetErrorString();
    if (files.refused) {
        request->fault = files.fault;
    } else if (strstr(why, "bad_alloc")) {
        fault_set(&request->fault, FAULT_LIMIT, NULL,
                  "\"%.300s\" needs more memory than the importer's limit (--max-import-memory)", path);
    } else {
        refuse_file(request, path, why);
    }
    return NULL;
}

bool mesh_import(Request *request, const char *path, const MeshOptions *options, JsonWriter *json) {
    Fault *fault = &request->fault;
    if (!is_gltf(path) && !files_named_as(path, ".obj") && !files_named_as(path, ".stl") &&
        !files_named_as(path, ".ply") && !files_named_as(path, ".dae")) {
        return fault_set(fault, FAULT_INVALID, NULL,
                         "must end in .obj, .stl, .gltf, .glb, .ply or .dae, got \"%.300s\"", path);
    }
    Soup soup = {.scene = parse(request, path, options->up)};
    if (!soup.scene) {
        return false;
    }
    Affine place = placement(path, options);
    if (soup.scene->mRootNode) {
        add_node(&soup, &place, soup.scene->mRootNode);
    }
    aiReleaseImport(soup.scene);
    bool written = false;
    if (is_full(&soup)) {
        fault_set(fault, FAULT_LIMIT, NULL, "\"%.300s\" has more than the limit of %d triangles", path,
                  PHYSD_MAX_TRIANGLES);
    } else if (soup.problem) {
        fault_set(fault, FAULT_FILE, NULL, "\"%.300s\" cannot be used: %s", path, soup.problem);
    } else if (soup.count == 0) {
        refuse_file(request, path, "it has no triangles");
    } else {
        written = write_welded(request, &soup, json);
    }
    buffer_free(&soup.corners);
    return written;
}
