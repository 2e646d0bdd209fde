// Quickhull (Barber, Dobkin and Huhdanpaa, 1996) on an integer grid, where every side test is exact.
#include "physics/geometry/quickhull.h"

#include "physics/geometry/extent.h"

#include <stdlib.h>

#define NONE UINT32_MAX

// Grid steps along the longest side, at most: cross products then fit 64 bits, and volumes 128.
#define GRID_BITS 30

// Heights in doubles are good to this many grid steps. Nearer to a face, the exact test decides.
#define HEIGHT_ERROR 1e-5

// Thinner than either of these is flat: floats could not tell its two sides apart, or it is the noise of a
// plane written with six decimals.
#define FLAT_RATIO 5e-7
#define FLAT_THICKNESS 1e-5 // m

typedef struct Site {
    int32_t x, y, z;
    uint32_t next; // among the points outside one face
} Site;

typedef struct Face {
    uint32_t vertices[3], neighbours[3];
    int64_t cross[3]; // exact, outward
    Point normal;
    double offset;
    uint32_t outside, furthest; // the first of the points above it, and the highest
    bool removed;
} Face;

// An edge between a face that the new vertex sees and one that stays.
typedef struct HorizonEdge {
    uint32_t from, to, kept;
} HorizonEdge;

typedef struct Quickhull {
    Site *sites;
    Face *faces;
    double *heights;   // by face, of its furthest point; 0 when it has none
    uint32_t *joined;  // by vertex: its site
    uint32_t *leaving; // by vertex: the new face whose horizon edge starts there
    uint32_t *visible, *spare;
    HorizonEdge *horizon;
    uint32_t site_count, face_count, vertex_count, spare_count;
    double step; // m
} Quickhull;

static Point site_point(Site site) {
    return (Point){site.x, site.y, site.z};
}

static Site vertex_site(const Quickhull *hull, uint32_t vertex) {
    return hull->sites[hull->joined[vertex]];
}

static Point face_cross(const Face *face) {
    return (Point){(double)face->cross[0], (double)face->cross[1], (double)face->cross[2]};
}

static bool face_sees(const Quickhull *hull, const Face *face, Site site) {
    Site a = vertex_site(hull, face->vertices[0]);
    __int128 volume = (__int128)face->cross[0] * (site.x - a.x) + (__int128)face->cross[1] * (site.y - a.y) +
                      (__int128)face->cross[2] * (site.z - a.z);
    return volume > 0;
}

static uint32_t face_add(Quickhull *hull, uint32_t v0, uint32_t v1, uint32_t v2) {
    uint32_t index = hull->spare_count > 0 ? hull->spare[--hull->spare_count] : hull->face_count++;
    Site a = vertex_site(hull, v0), b = vertex_site(hull, v1), c = vertex_site(hull, v2);
    int64_t ux = b.x - a.x, uy = b.y - a.y, uz = b.z - a.z;
    int64_t vx = c.x - a.x, vy = c.y - a.y, vz = c.z - a.z;
    Face *face = &hull->faces[index];
    *face = (Face){.vertices = {v0, v1, v2},
                   .cross = {uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx},
                   .outside = NONE};
    face->normal = point_unit(face_cross(face));
    face->offset = point_dot(face->normal, site_point(a));
    hull->heights[index] = 0.0;
    return index;
}

// Gives a point to the one of `faces` that it is highest above, or forgets it.
static void site_assign(Quickhull *hull, uint32_t site, const uint32_t *faces, uint32_t count) {
    Point point = site_point(hull->sites[site]);
    uint32_t best = NONE;
    double highest = 0.0;
    for (uint32_t i = 0; i < count; i++) {
        const Face *face = &hull->faces[faces[i]];
        double height = point_dot(face->normal, point) - face->offset;
        if (fabs(height) < HEIGHT_ERROR) {
            height = face_sees(hull, face, hull->sites[site]) ? HEIGHT_ERROR : 0.0;
        }
        if (height > highest) {
            highest = height;
            best = faces[i];
        }
    }
    if (best == NONE) {
        return;
    }
    hull->sites[site].next = hull->faces[best].outside;
    hull->faces[best].outside = site;
    if (highest > hull->heights[best]) {
        hull->heights[best] = highest;
        hull->faces[best].furthest = site;
    }
}

// Joins the site that is furthest from the point, line or plane of the vertices so far. Returns its distance.
static double simplex_extend(Quickhull *hull) {
    uint32_t known = hull->vertex_count;
    Point base = site_point(known > 0 ? vertex_site(hull, 0) : hull->sites[0]);
    Point axis = known > 1 ? point_unit(point_sub(site_point(vertex_site(hull, 1)), base)) : (Point){0};
    if (known == 3) {
        axis = point_unit(point_cross(axis, point_sub(site_point(vertex_site(hull, 2)), base)));
    }
    double furthest = -1.0;
    for (uint32_t i = 0; i < hull->site_count; i++) {
        Point arm = point_sub(site_point(hull->sites[i]), base);
        Point away = known == 3   ? point_scale(axis, point_dot(arm, axis))
                     : known == 2 ? point_cross(arm, axis)
                                  : arm;
        if (point_dot(away, away) > furthest) {
            furthest = point_dot(away, away);
            hull->joined[known] = i;
        }
    }
    hull->vertex_count++;
    return sqrt(furthest) * hull->step;
}

static void simplex_close(Quickhull *hull) {
    static const uint32_t CORNERS[4][3] = {{0, 1, 2}, {1, 0, 3}, {2, 1, 3}, {0, 2, 3}};
    static const uint32_t NEIGHBOURS[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    if (face_sees(hull, &hull->faces[face_add(hull, 0, 1, 2)], vertex_site(hull, 3))) {
        uint32_t first = hull->joined[0];
        hull->joined[0] = hull->joined[1];
        hull->joined[1] = first;
    }
    hull->face_count = 0;
    for (int i = 0; i < 4; i++) {
        Face *face = &hull->faces[face_add(hull, CORNERS[i][0], CORNERS[i][1], CORNERS[i][2])];
        for (int edge = 0; edge < 3; edge++) {
            face->neighbours[edge] = NEIGHBOURS[i][edge];
        }
    }
    for (uint32_t site = 0; site < hull->site_count; site++) {
        site_assign(hull, site, (const uint32_t[]){0, 1, 2, 3}, 4);
    }
}

// Removes the faces that see `eye`, starting from one that does. Returns the number of edges around the hole,
// and chains the points that those faces held into `orphans`.
static uint32_t hole_open(Quickhull *hull, uint32_t start, Site eye, uint32_t *orphans) {
    uint32_t edge_count = 0, pending = 1;
    hull->visible[0] = start;
    hull->faces[start].removed = true;
    while (pending > 0) {
        uint32_t index = hull->visible[--pending];
        Face *face = &hull->faces[index];
        for (int edge = 0; edge < 3; edge++) {
            uint32_t across = face->neighbours[edge];
            if (hull->faces[across].removed) {
                continue;
            }
            if (face_sees(hull, &hull->faces[across], eye)) {
                hull->faces[across].removed = true;
                hull->visible[pending++] = across;
            } else {
                hull->horizon[edge_count++] =
                    (HorizonEdge){face->vertices[edge], face->vertices[(edge + 1) % 3], across};
            }
        }
        while (face->outside != NONE) {
            uint32_t site = face->outside;
            face->outside = hull->sites[site].next;
            hull->sites[site].next = *orphans;
            *orphans = site;
        }
        hull->heights[index] = 0.0;
        hull->spare[hull->spare_count++] = index;
    }
    return edge_count;
}

static void vertex_join(Quickhull *hull, uint32_t start) {
    uint32_t apex = hull->vertex_count++;
    hull->joined[apex] = hull->faces[start].furthest;
    uint32_t orphans = NONE;
    uint32_t edge_count = hole_open(hull, start, vertex_site(hull, apex), &orphans);
    uint32_t *added = hull->visible;
    for (uint32_t i = 0; i < edge_count; i++) {
        HorizonEdge edge = hull->horizon[i];
        added[i] = hull->leaving[edge.from] = face_add(hull, edge.from, edge.to, apex);
        hull->faces[added[i]].neighbours[0] = edge.kept;
        Face *kept = &hull->faces[edge.kept];
        kept->neighbours[kept->vertices[0] == edge.to ? 0 : kept->vertices[1] == edge.to ? 1 : 2] = added[i];
    }
    for (uint32_t i = 0; i < edge_count; i++) {
        uint32_t following = hull->leaving[hull->horizon[i].to];
        hull->faces[added[i]].neighbours[1] = following;
        hull->faces[following].neighbours[2] = added[i];
    }
    while (orphans != NONE) {
        uint32_t site = orphans;
        orphans = hull->sites[site].next;
        site_assign(hull, site, added, edge_count);
    }
}

static void hull_grow(Quickhull *hull, uint32_t vertex_limit) {
    while (hull->vertex_count < vertex_limit) {
        uint32_t best = NONE;
        double highest = 0.0;
        for (uint32_t i = 0; i < hull->face_count; i++) {
            if (hull->heights[i] > highest) {
                highest = hull->heights[i];
                best = i;
            }
        }
        if (best == NONE) {
            return;
        }
        vertex_join(hull, best);
    }
}

// Numbers the faces and vertices that are left from zero, and goes back to metres.
static void polytope_fill(Polytope *polytope, Quickhull *hull, const Point *points) {
    uint32_t *vertex_number = hull->leaving, *face_number = hull->visible;
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        vertex_number[i] = NONE;
    }
    for (uint32_t i = 0; i < hull->face_count; i++) {
        for (int corner = 0; corner < 3 && !hull->faces[i].removed; corner++) {
            vertex_number[hull->faces[i].vertices[corner]] = 0;
        }
        face_number[i] = hull->faces[i].removed ? NONE : polytope->facet_count++;
    }
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        if (vertex_number[i] != NONE) {
            vertex_number[i] = polytope->vertex_count++;
            polytope->vertices[vertex_number[i]] = points[hull->joined[i]];
        }
    }
    for (uint32_t i = 0; i < hull->face_count; i++) {
        const Face *face = &hull->faces[i];
        if (face->removed) {
            continue;
        }
        Facet *facet = &polytope->facets[face_number[i]];
        for (int corner = 0; corner < 3; corner++) {
            facet->vertices[corner] = vertex_number[face->vertices[corner]];
            facet->neighbours[corner] = face_number[face->neighbours[corner]];
        }
        facet->normal = face->normal;
        facet->offset = point_dot(face->normal, polytope->vertices[facet->vertices[0]]);
        facet->area = 0.5 * point_length(face_cross(face)) * hull->step * hull->step;
    }
}

static HullStatus hull_run(Quickhull *hull, Polytope *polytope, const Point *points, uint32_t vertex_limit) {
    Extent extent = extent_of(points, hull->site_count);
    polytope->extent = extent_longest(extent);
    if (!(polytope->extent >= FLAT_THICKNESS)) {
        return HULL_FLAT;
    }
    // A step that is a power of two leaves round coordinates, and so their flat faces, exact.
    int exponent = 0;
    (void)frexp(polytope->extent, &exponent);
    hull->step = ldexp(1.0, exponent - GRID_BITS);
    for (uint32_t i = 0; i < hull->site_count; i++) {
        Point p = point_scale(point_sub(points[i], extent.min), 1.0 / hull->step);
        hull->sites[i] = (Site){(int32_t)(p.x + 0.5), (int32_t)(p.y + 0.5), (int32_t)(p.z + 0.5), NONE};
    }
    for (int i = 0; i < 4; i++) {
        polytope->thickness = simplex_extend(hull);
    }
    if (polytope->thickness < double_max(FLAT_THICKNESS, FLAT_RATIO * polytope->extent)) {
        return HULL_FLAT;
    }
    simplex_close(hull);
    hull_grow(hull, vertex_limit);
    polytope_fill(polytope, hull, points);
    return HULL_BUILT;
}

HullStatus polytope_build(Polytope *polytope, const Point *points, uint32_t count, uint32_t vertex_limit) {
    *polytope = (Polytope){0};
    if (count < 4) {
        return HULL_FLAT;
    }
    size_t vertices = count < vertex_limit ? count : vertex_limit;
    size_t faces = 2 * vertices;
    Quickhull hull = {.sites = malloc(count * sizeof(Site)),
                      .faces = malloc(faces * sizeof(Face)),
                      .heights = malloc(faces * sizeof(double)),
                      .joined = malloc((2 * vertices + 2 * faces) * sizeof(uint32_t)),
                      .horizon = malloc(vertices * sizeof(HorizonEdge)),
                      .site_count = count};
    polytope->vertices = malloc(vertices * sizeof(Point));
    polytope->facets = malloc(faces * sizeof(Facet));
    HullStatus status = HULL_NO_MEMORY;
    if (hull.sites && hull.faces && hull.heights && hull.joined && hull.horizon && polytope->vertices &&
        polytope->facets) {
        hull.leaving = hull.joined + vertices;
        hull.visible = hull.leaving + vertices;
        hull.spare = hull.visible + faces;
        status = hull_run(&hull, polytope, points, (uint32_t)vertices);
    }
    free(hull.sites);
    free(hull.faces);
    free(hull.heights);
    free(hull.joined);
    free(hull.horizon);
    if (status != HULL_BUILT) {
        polytope_free(polytope);
    }
    return status;
}

void polytope_free(Polytope *polytope) {
    free(polytope->vertices);
    free(polytope->facets);
    *polytope = (Polytope){0};
}

Moments polytope_moments(const Polytope *polytope) {
    const Point *vertices = polytope->vertices;
    MomentSum sum = {.origin = vertices[0]};
    for (uint32_t i = 0; i < polytope->facet_count; i++) {
        const uint32_t *corners = polytope->facets[i].vertices;
        moment_sum_add_face(&sum, vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]);
    }
    return moment_sum_result(&sum);
}

double polytope_height(const Polytope *polytope, Point point) {
    double highest = -INFINITY;
    for (uint32_t i = 0; i < polytope->facet_count; i++) {
        highest =
            double_max(highest, point_dot(polytope->facets[i].normal, point) - polytope->facets[i].offset);
    }
    return highest;
}
