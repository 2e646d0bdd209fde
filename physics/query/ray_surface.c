// Rays against meshes and heightfields, by the watertight test of Woop, Benthin and Wald (2013).
#include "physics/geometry/surface.h"
#include "physics/query/ray.h"

// Space is sheared so that the ray runs along z from zero. A vertex then lands on the same spot for every
// triangle that has it, and two triangles get exactly opposite values for the edge they share.
typedef struct SurfaceSearch {
    const Surface *surface;
    Point origin;
    int x, y, z; // the axes, with the ray's longest last
    Point shear;
    uint32_t nearest; // triangle
} SurfaceSearch;

#define NO_TRIANGLE UINT32_MAX

static Point vertex_project(const SurfaceSearch *search, Vec3 vertex) {
    Point offset = point_sub(point_from(vertex), search->origin);
    const double by_axis[3] = {offset.x, offset.y, offset.z};
    double depth = by_axis[search->z];
    return (Point){by_axis[search->x] - search->shear.x * depth, by_axis[search->y] - search->shear.y * depth,
                   search->shear.z * depth};
}

static double edge_side(Point from, Point to) {
    return from.x * to.y - from.y * to.x;
}

static double triangle_visit(void *context, uint32_t triangle, double reach) {
    SurfaceSearch *search = context;
    Vec3 vertices[3];
    surface_vertices(search->surface, triangle, vertices);
    Point a = vertex_project(search, vertices[0]);
    Point b = vertex_project(search, vertices[1]);
    Point c = vertex_project(search, vertices[2]);
    double u = edge_side(b, c), v = edge_side(c, a), w = edge_side(a, b);
    bool some_left = u > 0.0 || v > 0.0 || w > 0.0;
    bool some_right = u < 0.0 || v < 0.0 || w < 0.0;
    if (some_left == some_right) {
        return reach; // outside, or edge on
    }
    double distance = (u * a.z + v * b.z + w * c.z) / (u + v + w);
    if (distance < 0.0 || distance > reach || (distance == reach && triangle > search->nearest)) {
        return reach;
    }
    search->nearest = triangle;
    return fabs(distance); // never a negative zero
}

static Point triangle_normal(const Surface *surface, uint32_t triangle, Point direction) {
    Vec3 vertices[3];
    surface_vertices(surface, triangle, vertices);
    Point corner = point_from(vertices[0]);
    Point normal =
        point_cross(point_sub(point_from(vertices[1]), corner), point_sub(point_from(vertices[2]), corner));
    if (point_dot(normal, normal) == 0.0) {
        return point_scale(direction, -1.0);
    }
    return point_dot(normal, direction) > 0.0 ? point_scale(normal, -1.0) : normal;
}

bool ray_hit_surface(const Ray *ray, const Surface *surface, PhysdIsa isa, RayHit *hit) {
    Point direction = ray->direction;
    int z = fabs(direction.x) > fabs(direction.y) ? 0 : 1;
    z = fabs(direction.z) > fabs(point_axis(direction, z)) ? 2 : z;
    int x = (z + 1) % 3, y = (z + 2) % 3;
    double speed = point_axis(direction, z);
    Point shear = {point_axis(direction, x) / speed, point_axis(direction, y) / speed, 1.0 / speed};
    SurfaceSearch search = {surface, ray->origin, x, y, z, shear, NO_TRIANGLE};

    TreeCast cast = {.origin = ray->origin, .direction = direction, .reach = ray->reach};
    double distance = surface_cast(surface, isa, &cast, triangle_visit, &search);
    if (search.nearest == NO_TRIANGLE) {
        return false;
    }
    *hit = (RayHit){distance, triangle_normal(surface, search.nearest, direction)};
    return true;
}
