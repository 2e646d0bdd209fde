// A rigid body's surface with its dents. Whether an edge is halved depends on that edge alone, so the
// triangles on both sides of it agree and the surface stays closed.
#include "physics/base/error.h"
#include "physics/damage/damage.h"

#include <stdlib.h>
#include <string.h>

// Near a crater, edges are halved until they are no longer than this, in m, or this share of its radius.
#define FINEST_EDGE 0.015
#define CRATER_EDGE_SHARE 0.2

// By how much edges are let grow each time that the triangles come out too many.
#define COARSENING 1.3

// Dents fade to nothing within this distance, in m, of an edge whose faces meet at less than this cosine.
#define FADE_DISTANCE 0.05
#define SHARP_COSINE 0.85f

// Of a piece's smallest dimension: for dents that overlap, and for those exaggerated, so that sides never
// cross.
#define DEPTH_CAP 0.25
#define SCALED_DEPTH_CAP 0.45

// Polygons lie within this share of a round shape's size of its true surface.
#define FACET_SAG 0.02

enum { MAX_CRATERS = PHYSD_MAX_DENTS + PHYSD_MAX_FADING_DENTS };

// A dent on one piece, in that piece's frame.
typedef struct Crater {
    Point center, normal;
    double depth, radius;
} Crater;

typedef struct Corner {
    Point at;
    uint32_t index; // among the triangles' corners
} Corner;

typedef struct Mesher {
    Escape escape;
    const Compound *compound;
    Pose pose;
    double scale;
    uint32_t dent_count, crater_count;
    PhysdDent dents[MAX_CRATERS];
    Crater craters[MAX_CRATERS];
    double coarseness;
    uint32_t spare; // halvings
    FacetPile pile;
    ARRAY(Corner) corners; // of one piece
    ARRAY(Point) normals;  // likewise, by vertex
    ARRAY(Point) vertices;
    IndexArray indices;
} Mesher;

// Keeps the dents that lie on this piece, each moved along its normal onto the polygons.
static void craters_find(Mesher *mesher, const Piece *piece, Facets facets) {
    mesher->crater_count = 0;
    for (const PhysdDent *dent = mesher->dents; dent < mesher->dents + mesher->dent_count; dent++) {
        Crater crater = {pose_unapply(piece_pose(piece), point_from(dent->point)),
                         quat_unrotate_point(piece->rotation, point_from(dent->normal)), dent->depth,
                         dent->radius};
        double slack = crater.radius + FACET_SAG * piece->shape.outer_radius;
        if (!(crater.depth > 0.0 && crater.radius > 0.0) ||
            point_length(crater.center) > piece->shape.outer_radius + slack) {
            continue;
        }
        double rise = INFINITY;
        EACH_FACET(&mesher->pile, facets, facet) {
            HalfSpace half = facet_half_space(&mesher->pile, facet);
            double climb = point_dot(half.normal, crater.normal);
            rise = climb > 0.1 ? double_min(rise, -half_space_height(half, crater.center) / climb) : rise;
        }
        if (fabs(rise) <= slack) {
            crater.center = point_add_scaled(crater.center, crater.normal, rise);
            mesher->craters[mesher->crater_count++] = crater;
        }
    }
}

static bool edge_is_coarse(const Mesher *mesher, Point middle, double length) {
    for (const Crater *crater = mesher->craters; crater < mesher->craters + mesher->crater_count; crater++) {
        double finest = mesher->coarseness * double_max(FINEST_EDGE, CRATER_EDGE_SHARE * crater->radius);
        if (length > finest && point_length(point_sub(middle, crater->center)) < crater->radius + length) {
            return true;
        }
    }
    return false;
}

// Halves the longest of its coarse edges, until it has none or no halving is left.
static void triangle_add(Mesher *mesher, Point a, Point b, Point c) {
    const Point corners[5] = {a, b, c, a, b};
    int edge = -1;
    Point cut = {0};
    double longest = 0.0;
    for (int i = 0; i < 3 && mesher->crater_count > 0 && mesher->spare > 0; i++) {
        Point middle = point_scale(point_add(corners[i], corners[i + 1]), 0.5);
        double length = point_length(point_sub(corners[i], corners[i + 1]));
        if (length > longest && edge_is_coarse(mesher, middle, length)) {
            longest = length;
            edge = i;
            cut = middle;
        }
    }
    if (edge >= 0) {
        mesher->spare--;
        triangle_add(mesher, corners[edge], cut, corners[edge + 2]);
        triangle_add(mesher, cut, corners[edge + 1], corners[edge + 2]);
        return;
    }
    for (int i = 0; i < 3; i++) {
        Corner corner = {corners[i], mesher->corners.count};
        *array_push(mesher, mesher->corners) = corner;
    }
}

static int compare_corners(const void *left, const void *right) {
    const Corner *a = left;
    const Corner *b = right;
    for (int axis = 0; axis < 3; axis++) {
        if (point_axis(a->at, axis) != point_axis(b->at, axis)) {
            return point_axis(a->at, axis) < point_axis(b->at, axis) ? -1 : 1;
        }
    }
    return compare_numbers(a->index, b->index);
}

// Adds the piece's corners as vertices and indices, and sums the normals at each vertex.
static void corners_weld(Mesher *mesher) {
    uint32_t first_vertex = mesher->vertices.count, first_index = mesher->indices.count;
    const Corner *corners = mesher->corners.items;
    array_sort(mesher->corners, compare_corners);
    uint32_t *indices =
        array_resize(mesher, mesher->indices, first_index + mesher->corners.count) + first_index;
    mesher->normals.count = 0;
    for (uint32_t i = 0; i < mesher->corners.count; i++) {
        if (i == 0 || !point_equal(corners[i].at, corners[i - 1].at)) {
            *array_push(mesher, mesher->vertices) = corners[i].at;
            *array_push(mesher, mesher->normals) = (Point){0};
        }
        indices[corners[i].index] = mesher->vertices.count - 1;
    }
    const Point *vertices = mesher->vertices.items;
    for (const uint32_t *at = indices; at < indices + mesher->corners.count; at += 3) {
        Point area = point_cross(point_sub(vertices[at[1]], vertices[at[0]]),
                                 point_sub(vertices[at[2]], vertices[at[0]]));
        for (int i = 0; i < 3; i++) {
            Point *normal = &mesher->normals.items[at[i] - first_vertex];
            *normal = point_add(*normal, area);
        }
    }
}

static double hull_edge_distance(const Hull *hull, Point p) {
    double nearest = INFINITY;
    for (const HullEdge *edge = hull->edges; edge < hull->edges + hull->edge_count; edge++) {
        if (vec3_dot(hull->planes[edge->left].normal, hull->planes[edge->right].normal) < SHARP_COSINE) {
            Point from = point_from(hull->vertices[edge->from]);
            Point along = point_sub(point_from(hull->vertices[edge->to]), from), offset = point_sub(p, from);
            double share = double_clamp(point_dot(offset, along) / point_dot(along, along), 0.0, 1.0);
            nearest = double_min(nearest, point_length(point_add_scaled(offset, along, -share)));
        }
    }
    return nearest;
}

// From a point of the surface to the nearest sharp edge or tip.
static double edge_distance(const Shape *shape, Point p) {
    double inward = shape->radius - sqrt(p.x * p.x + p.z * p.z);
    double above = p.y + shape->half_height, below = shape->half_height - p.y;
    switch (shape->kind) {
    case SHAPE_BOX: {
        double x = shape->half.x - fabs(p.x), y = shape->half.y - fabs(p.y), z = shape->half.z - fabs(p.z);
        return double_clamp(z, double_min(x, y), double_max(x, y));
    }
    case SHAPE_CYLINDER:
        return point_length((Point){inward, double_min(above, below), 0.0});
    case SHAPE_CONE:
        return double_min(point_length((Point){inward, above, 0.0}), point_length((Point){p.x, below, p.z}));
    case SHAPE_HULL:
        return hull_edge_distance(shape->hull, p);
    default:
        return INFINITY;
    }
}

// A crater narrower than the finest edge would slip between the vertices, so the nearest moves to its centre.
static void craters_seat(Mesher *mesher, const Shape *shape, Point *vertices) {
    for (const Crater *crater = mesher->craters; crater < mesher->craters + mesher->crater_count; crater++) {
        uint32_t nearest = 0;
        double least = INFINITY;
        for (uint32_t i = 0; i < mesher->normals.count; i++) {
            double distance = point_length(point_sub(vertices[i], crater->center));
            nearest = distance < least ? i : nearest;
            least = double_min(distance, least);
        }
        if (edge_distance(shape, vertices[nearest]) > least &&
            point_dot(mesher->normals.items[nearest], crater->normal) > 0.0) {
            vertices[nearest] = crater->center;
        }
    }
}

// A ball leaves the depth d (1 - r^2 / a^2) at a distance r from the centre of a crater of radius a.
static Point vertex_pressed(const Mesher *mesher, const Shape *shape, double thickness, Point at,
                            Point normal) {
    Point shift = {0};
    for (const Crater *crater = mesher->craters; crater < mesher->craters + mesher->crater_count; crater++) {
        double share = point_length(point_sub(at, crater->center)) / crater->radius;
        if (share < 1.0 && point_dot(normal, crater->normal) > 0.0) {
            shift = point_add_scaled(shift, crater->normal, -crater->depth * (1.0 - share * share));
        }
    }
    double depth = point_length(shift);
    if (depth == 0.0) {
        return at;
    }
    double shown =
        double_min(mesher->scale * double_min(depth, DEPTH_CAP * thickness), SCALED_DEPTH_CAP * thickness);
    double inside = double_clamp(edge_distance(shape, at) / FADE_DISTANCE, 0.0, 1.0);
    double fade = inside * inside * (3.0 - 2.0 * inside);
    return point_add_scaled(at, shift, fade * shown / depth);
}

static void piece_add(Mesher *mesher, const Piece *piece) {
    mesher->pile.corners.count = mesher->corners.count = 0;
    Facets facets = facets_of_shape(&mesher->pile, &piece->shape, FACETS_INSCRIBED);
    craters_find(mesher, piece, facets);
    EACH_FACET(&mesher->pile, facets, facet) {
        const FacetCorner *corners = mesher->pile.corners.items + facet;
        for (uint32_t i = 2; i < corners->count; i++) {
            triangle_add(mesher, corners->at, corners[i - 1].at, corners[i].at);
        }
    }
    uint32_t first = mesher->vertices.count;
    corners_weld(mesher);
    Point *vertices = mesher->vertices.items + first;
    craters_seat(mesher, &piece->shape, vertices);
    double thickness = vec3_smallest(piece_gauge(mesher->compound, piece).size);
    for (uint32_t i = 0; i < mesher->normals.count; i++) {
        Point pressed =
            vertex_pressed(mesher, &piece->shape, thickness, vertices[i], mesher->normals.items[i]);
        vertices[i] = pose_apply(mesher->pose, pose_apply(piece_pose(piece), pressed));
    }
}

// False if the triangles pass the limit.
static bool pieces_add(Mesher *mesher, uint32_t halvings) {
    const Compound *compound = mesher->compound;
    mesher->vertices.count = mesher->indices.count = 0;
    mesher->spare = halvings;
    for (const Piece *piece = compound->pieces; piece < compound->pieces + compound->piece_count; piece++) {
        if (!piece->trigger || compound->mass.mass == 0.0) {
            piece_add(mesher, piece);
        }
        if (mesher->indices.count > 3 * PHYSD_MAX_SURFACE_TRIANGLES) {
            return false;
        }
    }
    return true;
}

static PhysdSurface *surface_pack(Mesher *mesher) {
    size_t vertex_bytes = mesher->vertices.count * sizeof(Point),
           index_bytes = mesher->indices.count * sizeof(uint32_t);
    PhysdSurface *surface = malloc(sizeof *surface + vertex_bytes + index_bytes);
    if (surface == NULL) {
        escape_now(&mesher->escape);
    }
    char *data = (char *)(surface + 1);
    *surface = (PhysdSurface){memcpy(data, mesher->vertices.items, vertex_bytes),
                              memcpy(data + vertex_bytes, mesher->indices.items, index_bytes),
                              mesher->vertices.count, mesher->indices.count / 3};
    return surface;
}

static PhysdSurface *surface_build(Mesher *mesher, PhysdError *error) {
    if (setjmp(mesher->escape.target) != 0) {
        error_set(error, PHYSD_NO_MEMORY, "", "the system has no memory for the surface");
        return NULL;
    }
    if (!pieces_add(mesher, 0)) {
        error_set(error, PHYSD_LIMIT, "body", "has a surface of more than the limit of %d triangles",
                  PHYSD_MAX_SURFACE_TRIANGLES);
        return NULL;
    }
    // Each halving adds a triangle. Running out of them may have left an edge halved on one side only.
    uint32_t plain = mesher->indices.count / 3;
    while (mesher->dent_count > 0 && plain < PHYSD_MAX_DENTED_TRIANGLES && mesher->spare == 0) {
        pieces_add(mesher, PHYSD_MAX_DENTED_TRIANGLES + 1 - plain);
        mesher->coarseness *= COARSENING;
    }
    return surface_pack(mesher);
}

PhysdSurface *physd_body_surface(const PhysdWorld *world, PhysdBodyId id, PhysdError *error) {
    const Compound *compound = world_body_compound(world, id.index);
    const char *fault = world_body(world, id.index)->soft > 0 ? "is soft"
                        : compound->piece_count == 0          ? "has no collider, and so no surface"
                        : compound->has_surface
                            ? "has a heightfield or an exact mesh, whose triangles are as they were given"
                            : NULL;
    if (fault != NULL) {
        error_set(error, PHYSD_INVALID, "body", "\"%s\" %s", physd_body_name(world, id), fault);
        return NULL;
    }
    Mesher mesher = {.compound = compound, .pose = *world_body_pose(world, id.index), .coarseness = 1.0};
    mesher.pile.escape = &mesher.escape;
    const Damage *damage = world_damage(world, id.index);
    if (damage != NULL) {
        mesher.scale = damage->dent_scale;
        for (uint32_t i = 0; i < damage->dents.count; i++) {
            mesher.dents[mesher.dent_count++] = damage->dents.items[i];
        }
        for (uint32_t i = 0; i < damage->fading.count; i++) {
            mesher.dent_count +=
                dent_as_faded(world, &damage->fading.items[i], &mesher.dents[mesher.dent_count]);
        }
    }
    PhysdSurface *surface = surface_build(&mesher, error);
    RawArray *arrays[] = {&mesher.pile.corners.raw, &mesher.corners.raw, &mesher.normals.raw,
                          &mesher.vertices.raw, &mesher.indices.raw};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        raw_array_release(arrays[i], NULL);
    }
    return surface;
}
