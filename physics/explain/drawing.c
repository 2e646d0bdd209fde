// Shapes as triangles and soft bodies as edges, for whoever draws them.
#include "physd/drawing.h"

#include "physics/geometry/facets.h"
#include "physics/geometry/primitive.h"
#include "physics/soft/softs.h"

static bool part_visit(FacetPile *pile, const Part *part, PhysdTriangleVisitor *visit, void *context) {
    if (setjmp(pile->escape->target) != 0) {
        return false;
    }
    pile->corners.count = 0;
    Facets facets = facets_of_shape(pile, &part->shape, FACETS_INSCRIBED);
    facets_move(pile, facets, (Pose){point_from(part->center), QUAT_IDENTITY});
    EACH_FACET(pile, facets, facet) {
        const FacetCorner *corners = pile->corners.items + facet;
        for (uint32_t i = 2; i < corners->count; i++) {
            visit(context, (const Point[]){corners->at, corners[i - 1].at, corners[i].at});
        }
    }
    return true;
}

bool physd_shape_triangles(const PhysdShape *shape, PhysdTriangleVisitor *visit, void *context) {
    Escape escape;
    FacetPile pile = {.escape = &escape};
    bool whole = true;
    if (shape_kind_has_geometry(shape->kind)) {
        for (uint32_t i = 0; whole && i < shape->geometry->report.pieces; i++) {
            whole = part_visit(&pile, &shape->geometry->parts[i], visit, context);
        }
    } else {
        WedgeHull storage;
        Part part = primitive_part(shape, &storage);
        whole = part_visit(&pile, &part, visit, context);
    }
    raw_array_release(&pile.corners.raw, NULL);
    return whole;
}

PhysdSoftEdge physd_soft_edge(const PhysdWorld *world, PhysdBodyId id, uint32_t edge) {
    const Soft *soft = world_soft(world, id.index);
    const SoftEdge *record = &soft->edges.items[edge];
    const uint32_t *ends = record->element.particles;
    Vec3 span = vec3_sub(soft->particles.items[ends[1]].position, soft->particles.items[ends[0]].position);
    return (PhysdSoftEdge){
        {ends[0], ends[1]}, vec3_length(span) / record->length - 1.0f, soft_edge_load(soft, record)};
}
