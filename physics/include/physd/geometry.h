// The data of hulls, meshes and heightfields: immutable, counted, and safe to use from any thread.
#ifndef PHYSD_GEOMETRY_H
#define PHYSD_GEOMETRY_H

#include "physd/collider.h"

#define PHYSD_MAX_VERTICES 2000000            // given for one hull or mesh
#define PHYSD_MAX_TRIANGLES 2000000           // of one mesh
#define PHYSD_MAX_DECOMPOSED_TRIANGLES 250000 // of one mesh with PHYSD_FIT_DECOMPOSE
#define PHYSD_MAX_HEIGHTS (4097 * 4097)       // of one heightfield
#define PHYSD_MAX_HULL_VERTICES 256           // a hull with more is simplified
#define PHYSD_MAX_PIECES 128                  // of one decomposition

typedef enum PhysdFit {
    PHYSD_FIT_HULL,      // the convex hull
    PHYSD_FIT_EXACT,     // the triangles themselves: a surface, which no dynamic body may have
    PHYSD_FIT_DECOMPOSE, // convex pieces that keep the openings
} PhysdFit;

// What geometry is built from. Fields that the kind does not use are ignored, and read back as zero.
typedef struct PhysdGeometrySource {
    PhysdShapeKind kind;        // PHYSD_HULL, PHYSD_MESH or PHYSD_HEIGHTFIELD
    const PhysdPoint *vertices; // a hull's points, or a mesh's vertices
    uint32_t vertex_count;
    const uint32_t *indices; // mesh: three for each triangle
    uint32_t triangle_count;
    PhysdFit fit;
    const float *heights; // heightfield: row by row, from the lowest X and Z
    uint32_t height_count;
    uint32_t rows, cols;  // samples along Z and along X
    float size_x, size_z; // full extents, centred on the origin
} PhysdGeometrySource;

// What was built, and what had to be mended or approximated on the way.
typedef struct PhysdGeometryReport {
    uint32_t pieces;          // convex; 0 for a surface
    uint32_t vertices, faces; // of all pieces, or of the surface
    double volume;            // m^3; 0 for a surface
    PhysdPoint bounds_min, bounds_max;
    uint32_t degenerate_triangles; // dropped for having no area
    uint32_t duplicate_triangles;  // dropped for repeating another
    uint32_t flipped_triangles;    // turned to face outward
    double simplified_by;          // m: how far a point lies outside a hull that reached its vertex limit
    double filled_depth;           // m: the deepest hollow left when a decomposition reached its limit
    double shell_thickness;        // m: given to an open mesh, so that it could be decomposed
} PhysdGeometryReport;

// Finds geometry that is in use by its content, so that it is not built again. It keeps none alive.
typedef struct PhysdGeometryLibrary PhysdGeometryLibrary;

// NULL when memory runs out. Geometry may outlive its library.
PhysdGeometryLibrary *physd_geometry_library_create(void);
void physd_geometry_library_destroy(PhysdGeometryLibrary *library);
size_t physd_geometry_library_count(PhysdGeometryLibrary *library);

// Copies the source and returns one reference. A large mesh can take seconds. `library` may be NULL.
PhysdGeometry *physd_geometry_create(PhysdGeometryLibrary *library, const PhysdGeometrySource *source,
                                     PhysdError *error);

// Both accept NULL.
void physd_geometry_retain(PhysdGeometry *geometry);
void physd_geometry_release(PhysdGeometry *geometry);

// The source as it was given. Both last as long as the geometry.
const PhysdGeometrySource *physd_geometry_source(const PhysdGeometry *geometry);
const PhysdGeometryReport *physd_geometry_report(const PhysdGeometry *geometry);

// True for a heightfield or an exact mesh.
bool physd_geometry_is_surface(const PhysdGeometry *geometry);

#endif
