// Building the cage's sphere, and walking over its faces.
#include "physics/rig/flesh_sphere.h"

#include <string.h>

#define GOLDEN_RATIO 1.618034f

static bool nodes_adjoin(const Sphere *sphere, uint32_t a, uint32_t b) {
    return vec3_dot(sphere->directions[a], sphere->directions[b]) > 0.0f;
}

static void icosahedron_build(Sphere *sphere) {
    Vec3 *at = sphere->directions;
    for (int i = 0; i < 12; i++) {
        float a = (i & 1) != 0 ? 1.0f : -1.0f, b = (i & 2) != 0 ? GOLDEN_RATIO : -GOLDEN_RATIO;
        Vec3 corner = i < 4 ? vec3(0.0f, a, b) : i < 8 ? vec3(a, b, 0.0f) : vec3(b, 0.0f, a);
        at[i] = vec3_normalize_or(corner, corner);
    }
    uint32_t count = 0;
    for (uint8_t a = 0; a < 12; a++) {
        for (uint8_t b = a + 1; b < 12; b++) {
            for (uint8_t c = a + 1; c < 12; c++) {
                if (b != c && nodes_adjoin(sphere, a, b) && nodes_adjoin(sphere, b, c) &&
                    nodes_adjoin(sphere, c, a) && vec3_dot(vec3_cross(at[a], at[b]), at[c]) > 0.0f) {
                    memcpy(sphere->faces[count++], (uint8_t[3]){a, b, c}, 3);
                }
            }
        }
    }
}

static uint8_t midpoint_of(Sphere *sphere, uint32_t *node_count, uint8_t a, uint8_t b) {
    Vec3 sum = vec3_add(sphere->directions[a], sphere->directions[b]);
    Vec3 direction = vec3_normalize_or(sum, sum);
    uint32_t node = 0;
    while (node < *node_count && !vec3_equal(sphere->directions[node], direction)) {
        node++;
    }
    *node_count += node == *node_count;
    sphere->directions[node] = direction;
    return (uint8_t)node;
}

static void faces_quarter(Sphere *sphere, uint32_t face_count, uint32_t *node_count) {
    for (uint32_t face = 0; face < face_count; face++) {
        uint8_t *corners = sphere->faces[face];
        uint8_t middles[3];
        for (int i = 0; i < 3; i++) {
            middles[i] = midpoint_of(sphere, node_count, corners[i], corners[(i + 1) % 3]);
        }
        for (uint32_t i = 0; i < 3; i++) {
            memcpy(sphere->faces[face_count + 3 * face + i],
                   (uint8_t[3]){corners[i], middles[i], middles[(i + 2) % 3]}, 3);
        }
        memcpy(corners, middles, 3);
    }
}

static void faces_link(Sphere *sphere) {
    uint16_t left[SHELL_NODES][NODE_NEIGHBOURS] = {0}; // the face that has the edge to each neighbour
    uint8_t counts[SHELL_NODES] = {0};
    for (uint8_t node = 0; node < SHELL_NODES; node++) {
        memset(sphere->neighbours[node], node, NODE_NEIGHBOURS);
    }
    for (uint32_t edge = 0; edge < 3 * SHELL_FACES; edge++) {
        uint8_t from = sphere->faces[edge / 3][edge % 3];
        left[from][counts[from]] = (uint16_t)(edge / 3);
        sphere->neighbours[from][counts[from]++] = sphere->faces[edge / 3][(edge + 1) % 3];
    }
    for (uint32_t edge = 0; edge < 3 * SHELL_FACES; edge++) {
        uint8_t from = sphere->faces[edge / 3][edge % 3], to = sphere->faces[edge / 3][(edge + 1) % 3];
        for (int i = 0; i < counts[to]; i++) {
            if (sphere->neighbours[to][i] == from) {
                sphere->beside[edge / 3][(edge + 2) % 3] = left[to][i];
            }
        }
    }
}

void sphere_build(Sphere *sphere) {
    uint32_t node_count = 12;
    icosahedron_build(sphere);
    faces_quarter(sphere, 20, &node_count);
    faces_quarter(sphere, 80, &node_count);
    faces_link(sphere);
}

uint32_t sphere_locate(const Sphere *sphere, Vec3 direction, uint32_t face, Vec3 *shares) {
    direction = vec3_normalize_or(direction, vec3(0.0f, 1.0f, 0.0f));
    for (int steps = 0;; steps++) {
        const uint8_t *corners = sphere->faces[face];
        Vec3 a = sphere->directions[corners[0]], b = sphere->directions[corners[1]];
        Vec3 c = sphere->directions[corners[2]];
        Vec3 volumes = {vec3_dot(vec3_cross(b, c), direction), vec3_dot(vec3_cross(c, a), direction),
                        vec3_dot(vec3_cross(a, b), direction)};
        float least = vec3_smallest(volumes);
        if (least >= -1e-6f || steps == SHELL_FACES) {
            volumes = vec3_max(volumes, vec3_splat(1e-20f));
            *shares = vec3_scale(volumes, 1.0f / (volumes.x + volumes.y + volumes.z));
            return face;
        }
        face = sphere->beside[face][volumes.x == least ? 0 : volumes.y == least ? 1 : 2];
    }
}
