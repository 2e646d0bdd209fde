// From a polytope's triangles to a hull: merging coplanar ones into faces, and dropping idle vertices.
#include "physics/geometry/hull.h"

#include "physics/geometry/extent.h"
#include "physics/geometry/primitive.h"

#include <stdlib.h>
#include <string.h>

#define MAX_VERTICES PHYSD_MAX_HULL_VERTICES
#define MAX_FACETS (2 * MAX_VERTICES)
#define NO_FACE UINT16_MAX

// Mass comes from a hull of up to this many vertices, which holds 99.8% of a ball.
#define MASS_VERTEX_LIMIT 4096

// Triangles are coplanar within the least of these: enough for coordinates written with five decimals, and
// too little to see or to blunt a thin plate.
#define FLATNESS_OF_EXTENT 5e-5
#define FLATNESS_OF_THICKNESS 1e-3
#define FLATNESS_LIMIT 2e-4 // m

// Vertices closer than this fraction of the extent could round to the same floats.
#define DISTINCT_RATIO 2e-7

// When merging gives a face that is not a convex polygon, it is tried this often, four times stricter each
// time, and then not at all.
#define MERGE_ATTEMPTS 6

typedef struct Merger {
    Polytope polytope;
    double tolerance;
    uint32_t face_count, corner_count;
    uint16_t face_of[MAX_FACETS]; // by facet
    HullFace faces[MAX_FACETS];
    Point normals[MAX_FACETS];
    uint16_t corners[3 * MAX_FACETS];
    uint16_t across[3 * MAX_FACETS]; // by corner: the facet beyond the edge that leaves it
} Merger;

static uint32_t largest_free_facet(const Merger *merger) {
    uint32_t best = NO_FACE;
    double largest = -1.0;
    for (uint32_t i = 0; i < merger->polytope.facet_count; i++) {
        if (merger->face_of[i] == NO_FACE && merger->polytope.facets[i].area > largest) {
            largest = merger->polytope.facets[i].area;
            best = i;
        }
    }
    return best;
}

static bool facet_lies_in(const Merger *merger, const Facet *facet, const Facet *seed) {
    for (int i = 0; i < 3; i++) {
        double depth = seed->offset - point_dot(seed->normal, merger->polytope.vertices[facet->vertices[i]]);
        if (!(fabs(depth) < merger->tolerance)) {
            return false;
        }
    }
    return point_dot(facet->normal, seed->normal) > 0.0;
}

// Spreads a new face from `seed` over the facets in its plane. Lists them, and returns how many.
static uint32_t face_spread(Merger *merger, uint32_t seed, uint16_t *members) {
    const Facet *facets = merger->polytope.facets;
    uint16_t face = (uint16_t)merger->face_count++;
    uint32_t count = 1;
    members[0] = (uint16_t)seed;
    merger->face_of[seed] = face;
    Point normal = {0};
    for (uint32_t i = 0; i < count; i++) {
        const Facet *facet = &facets[members[i]];
        normal = point_add_scaled(normal, facet->normal, facet->area);
        for (int edge = 0; edge < 3; edge++) {
            uint32_t next = facet->neighbours[edge];
            if (merger->face_of[next] == NO_FACE && facet_lies_in(merger, &facets[next], &facets[seed])) {
                merger->face_of[next] = face;
                members[count++] = (uint16_t)next;
            }
        }
    }
    merger->normals[face] = point_unit(normal);
    return count;
}

// Walks round the newest face. False unless its border is one simple loop.
static bool face_trace(Merger *merger, const uint16_t *members, uint32_t member_count) {
    uint32_t face = merger->face_count - 1;
    uint16_t following[MAX_VERTICES], beyond[MAX_VERTICES];
    memset(following, 0xff, sizeof following);
    uint32_t edge_count = 0, start = 0;
    for (uint32_t i = 0; i < member_count; i++) {
        const Facet *facet = &merger->polytope.facets[members[i]];
        for (int edge = 0; edge < 3; edge++) {
            if (merger->face_of[facet->neighbours[edge]] == face) {
                continue;
            }
            start = facet->vertices[edge];
            if (following[start] != UINT16_MAX) {
                return false;
            }
            following[start] = (uint16_t)facet->vertices[(edge + 1) % 3];
            beyond[start] = (uint16_t)facet->neighbours[edge];
            edge_count++;
        }
    }
    merger->faces[face] = (HullFace){merger->corner_count, edge_count};
    uint32_t vertex = start;
    for (uint32_t i = 0; i < edge_count; i++, vertex = following[vertex]) {
        if (i > 0 && vertex == start) {
            return false;
        }
        merger->corners[merger->corner_count] = (uint16_t)vertex;
        merger->across[merger->corner_count++] = beyond[vertex];
    }
    return true;
}

// Large facets go first, since their planes are the most trustworthy.
static bool faces_merge(Merger *merger) {
    merger->face_count = merger->corner_count = 0;
    memset(merger->face_of, 0xff, sizeof merger->face_of);
    for (uint32_t seed = largest_free_facet(merger); seed != NO_FACE; seed = largest_free_facet(merger)) {
        uint16_t members[MAX_FACETS];
        if (!face_trace(merger, members, face_spread(merger, seed, members))) {
            return false;
        }
    }
    return true;
}

static bool faces_are_convex(const Merger *merger) {
    const Point *vertices = merger->polytope.vertices;
    for (uint32_t face = 0; face < merger->face_count; face++) {
        const uint16_t *corners = merger->corners + merger->faces[face].first;
        uint32_t count = merger->faces[face].count;
        for (uint32_t i = 0; i < count && count > 3; i++) {
            Point from = vertices[corners[i]];
            Point edge = point_sub(vertices[corners[(i + 1) % count]], from);
            Point outward = point_unit(point_cross(edge, merger->normals[face]));
            for (uint32_t j = 0; j < count; j++) {
                if (point_dot(outward, point_sub(vertices[corners[j]], from)) > merger->tolerance) {
                    return false;
                }
            }
        }
    }
    return true;
}

// Counts the faces at each vertex. False if one that only two faces share is a corner all the same, as at the
// tip of a needle, where faces that differ by less than the tolerance still reach much further.
static bool degrees_count(const Merger *merger, uint16_t *degrees) {
    for (uint32_t i = 0; i < merger->corner_count; i++) {
        degrees[merger->corners[i]]++;
    }
    const Point *vertices = merger->polytope.vertices;
    for (uint32_t face = 0; face < merger->face_count; face++) {
        const uint16_t *corners = merger->corners + merger->faces[face].first;
        uint32_t count = merger->faces[face].count;
        for (uint32_t i = 0; i < count; i++) {
            Point before = vertices[corners[(i + count - 1) % count]];
            Point chord = point_sub(vertices[corners[(i + 1) % count]], before);
            Point arm = point_sub(vertices[corners[i]], before);
            double along = double_clamp(point_dot(arm, chord) / point_dot(chord, chord), 0.0, 1.0);
            if (degrees[corners[i]] == 2 &&
                point_length(point_add_scaled(arm, chord, -along)) > 2.0 * merger->tolerance) {
                return false;
            }
        }
    }
    return true;
}

// Lists the vertices at which three or more faces meet and that repeat no other. Returns how many.
static uint32_t vertices_needed(const Merger *merger, const uint16_t *degrees, Point *needed) {
    double apart = double_max(merger->tolerance, DISTINCT_RATIO * merger->polytope.extent);
    uint32_t count = 0;
    for (uint32_t i = 0; i < merger->polytope.vertex_count; i++) {
        bool keep = degrees[i] >= 3;
        for (uint32_t j = 0; keep && j < count; j++) {
            Point gap = point_sub(merger->polytope.vertices[i], needed[j]);
            keep = point_dot(gap, gap) > apart * apart;
        }
        if (keep) {
            needed[count++] = merger->polytope.vertices[i];
        }
    }
    return count;
}

// Each round either drops a vertex or tightens the tolerance, and unmerged triangles are always valid.
static HullStatus merger_settle(Merger *merger) {
    for (int attempt = 1;;) {
        uint16_t degrees[MAX_VERTICES] = {0};
        if (faces_merge(merger) && degrees_count(merger, degrees)) {
            Point needed[MAX_VERTICES];
            uint32_t count = vertices_needed(merger, degrees, needed);
            if (count < merger->polytope.vertex_count) {
                polytope_free(&merger->polytope);
                HullStatus status = polytope_build(&merger->polytope, needed, count, MAX_VERTICES);
                if (status != HULL_BUILT) {
                    return status;
                }
                continue;
            }
            if (faces_are_convex(merger)) {
                return HULL_BUILT;
            }
        }
        merger->tolerance = attempt++ < MERGE_ATTEMPTS ? 0.25 * merger->tolerance : 0.0;
    }
}

static void edges_write(const Merger *merger, HullEdge *edges) {
    for (uint32_t face = 0; face < merger->face_count; face++) {
        HullFace loop = merger->faces[face];
        for (uint32_t i = 0; i < loop.count; i++) {
            uint16_t right = merger->face_of[merger->across[loop.first + i]];
            if (face < right) {
                *edges++ =
                    (HullEdge){merger->corners[loop.first + i],
                               merger->corners[loop.first + (i + 1) % loop.count], (uint16_t)face, right};
            }
        }
    }
}

static HullStatus hull_write(const Merger *merger, BuiltHull *built) {
    uint32_t vertex_count = merger->polytope.vertex_count, face_count = merger->face_count;
    uint32_t edge_count = merger->corner_count / 2;
    built->bytes = sizeof(Hull) + vertex_count * sizeof(Vec3) +
                   face_count * (sizeof(Plane) + sizeof(HullFace)) + edge_count * sizeof(HullEdge) +
                   merger->corner_count * sizeof(uint16_t);
    Hull *hull = malloc(built->bytes);
    if (hull == NULL) {
        return HULL_NO_MEMORY;
    }
    Vec3 *vertices = (Vec3 *)(hull + 1);
    Plane *planes = (Plane *)(vertices + vertex_count);
    HullFace *faces = (HullFace *)(planes + face_count);
    HullEdge *edges = (HullEdge *)(faces + face_count);
    uint16_t *corners = (uint16_t *)(edges + edge_count);
    *hull = (Hull){vertices, planes, faces, corners, edges, vertex_count, face_count, edge_count};

    for (uint32_t i = 0; i < vertex_count; i++) {
        vertices[i] = vec3_from(merger->polytope.vertices[i]);
    }
    for (uint32_t face = 0; face < face_count; face++) {
        Vec3 normal = vec3_from(merger->normals[face]);
        double offset = -INFINITY;
        for (uint32_t i = 0; i < vertex_count; i++) {
            offset = double_max(offset, point_dot(point_from(normal), point_from(vertices[i])));
        }
        planes[face] = (Plane){normal, (float)offset};
    }
    memcpy(faces, merger->faces, face_count * sizeof *faces);
    memcpy(corners, merger->corners, merger->corner_count * sizeof *corners);
    edges_write(merger, edges);
    built->part = hull_part(hull, vec3_from(built->moments.center));
    if (!(built->part.shape.inner_radius > 0.0f)) {
        free(hull); // thinner than the floats that place it, so far from its collider's origin
        return HULL_FLAT;
    }
    return HULL_BUILT;
}

static double flatness_tolerance(const Polytope *polytope) {
    double relative =
        double_min(FLATNESS_OF_EXTENT * polytope->extent, FLATNESS_OF_THICKNESS * polytope->thickness);
    return double_min(relative, double_max(FLATNESS_LIMIT, DISTINCT_RATIO * polytope->extent));
}

static HullStatus hull_finish(BuiltHull *built, Merger *merger, Polytope *whole, uint32_t vertex_limit) {
    // Faces are found among the floats that will be kept, so that rounding cannot spoil them afterwards.
    built->moments = polytope_moments(whole);
    Point center = point_from(vec3_from(built->moments.center));
    for (uint32_t i = 0; i < whole->vertex_count; i++) {
        whole->vertices[i] = point_from(vec3_from(point_sub(whole->vertices[i], center)));
    }
    HullStatus status = polytope_build(&merger->polytope, whole->vertices, whole->vertex_count, vertex_limit);
    if (status != HULL_BUILT) {
        return status;
    }
    merger->tolerance = flatness_tolerance(whole);
    double outside = 0.0;
    for (uint32_t i = 0; i < whole->vertex_count && whole->vertex_count > vertex_limit; i++) {
        outside = double_max(outside, polytope_height(&merger->polytope, whole->vertices[i]));
    }
    built->simplified_by = outside > merger->tolerance ? outside : 0.0;
    status = merger_settle(merger);
    return status == HULL_BUILT ? hull_write(merger, built) : status;
}

HullStatus hull_build(BuiltHull *built, const Point *points, uint32_t count, uint32_t vertex_limit) {
    Polytope whole;
    HullStatus status = polytope_build(&whole, points, count, MASS_VERTEX_LIMIT);
    if (status == HULL_BUILT) {
        Merger merger;
        status = hull_finish(built, &merger, &whole, vertex_limit);
        polytope_free(&merger.polytope);
        polytope_free(&whole);
    }
    return status;
}
