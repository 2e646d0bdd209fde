// Building a body's colliders into pieces, with their mass, bounds and tree.
#include "physics/geometry/compound.h"

#include "physics/geometry/collider.h"
#include "physics/geometry/fixed_tree.h"
#include "physics/geometry/primitive.h"

#include <stdlib.h>
#include <string.h>

// One block holds the compound, then its pieces, colliders, wedge hulls and names.
typedef struct Builder {
    Compound *compound;
    PhysdCollider *colliders;
    WedgeHull *next_wedge;
    char *next_name;
    TreeLeaf *leaves; // by piece; NULL unless there are several
} Builder;

static bool builder_start(Builder *builder, const PhysdCollider *colliders, uint32_t count) {
    size_t pieces = 0, wedges = 0, name_bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        pieces += collider_piece_count(&colliders[i]);
        wedges += shape_kind_is_wedge(colliders[i].shape.kind);
        name_bytes += colliders[i].name == NULL ? 0 : strlen(colliders[i].name) + 1;
    }
    size_t bytes = sizeof(Compound) + pieces * sizeof(Piece) + count * sizeof(PhysdCollider) +
                   wedges * sizeof(WedgeHull) + name_bytes;
    Compound *compound = malloc(bytes);
    builder->leaves = pieces > 1 ? malloc(pieces * sizeof(TreeLeaf)) : NULL;
    if (compound == NULL || (pieces > 1 && builder->leaves == NULL)) {
        free(compound);
        free(builder->leaves);
        return false;
    }
    builder->compound = compound;
    builder->colliders = (PhysdCollider *)(compound->pieces + pieces);
    builder->next_wedge = (WedgeHull *)(builder->colliders + count);
    builder->next_name = (char *)(builder->next_wedge + wedges);
    *compound = (Compound){.collider_count = count, .bytes = bytes, .colliders = builder->colliders};
    atomic_init(&compound->references, 1);
    return true;
}

static Pose collider_pose(const PhysdCollider *collider) {
    return (Pose){point_from(collider->position), collider->rotation};
}

static void piece_add(Builder *builder, uint32_t index, const Part *part) {
    Compound *compound = builder->compound;
    const PhysdCollider *collider = &builder->colliders[index];
    PhysdMaterial material = physd_collider_material(collider);
    Vec3 position = vec3_from(pose_apply(collider_pose(collider), point_from(part->center)));
    bool unturned = vec3_is_zero(quat_vector(collider->rotation));
    Piece piece = {.shape = part->shape,
                   .position = position,
                   .rotation = unturned ? QUAT_IDENTITY : collider->rotation,
                   .collider = index,
                   .friction_static = material.friction_static + 0.0f,
                   .friction_kinetic = material.friction_kinetic + 0.0f,
                   .restitution = material.restitution + 0.0f,
                   .group = collider->group,
                   .mask = collider->mask,
                   .trigger = collider->trigger,
                   .can_collide = collider->can_collide,
                   .can_touch = collider->can_touch,
                   .at_origin = unturned && vec3_is_zero(position)};

    Bounds bounds = part->bounds;
    if (!unturned && piece.shape.kind != SHAPE_SPHERE) {
        bounds = bounds_rotate(bounds, piece.rotation);
    }
    if (!piece.at_origin) {
        bounds = bounds_at(bounds, point_from(position));
    }
    uint32_t slot = compound->piece_count++;
    compound->pieces[slot] = piece;
    compound->bounds = slot == 0 ? bounds : bounds_union(compound->bounds, bounds);
    if (builder->leaves != NULL) {
        builder->leaves[slot] = (TreeLeaf){bounds, slot};
    }
}

static void collider_add(Builder *builder, uint32_t index, const PhysdCollider *given) {
    PhysdCollider *collider = &builder->colliders[index];
    *collider = collider_canonical(given);
    if (given->name != NULL) {
        size_t bytes = strlen(given->name) + 1;
        collider->name = memcpy(builder->next_name, given->name, bytes);
        builder->next_name += bytes;
    }
    PhysdGeometry *geometry = collider->shape.geometry;
    if (geometry == NULL) {
        Part part = primitive_part(&collider->shape, builder->next_wedge);
        builder->next_wedge += shape_kind_is_wedge(collider->shape.kind);
        piece_add(builder, index, &part);
        return;
    }
    physd_geometry_retain(geometry);
    for (uint32_t i = 0; i < geometry->part_count; i++) {
        piece_add(builder, index, &geometry->parts[i]);
    }
}

static MassProperties mass_compute(const PhysdCollider *colliders, uint32_t count) {
    MomentSum sum = {0};
    for (uint32_t i = 0; i < count; i++) {
        Moments local = shape_moments(&colliders[i].shape);
        if (colliders[i].trigger || local.weight == 0.0) {
            continue;
        }
        local.weight *= physd_collider_material(&colliders[i]).density;
        Moments placed = moments_transform(&local, collider_pose(&colliders[i]));
        if (sum.weight == 0.0) {
            sum.origin = placed.center;
        }
        moment_sum_add(&sum, &placed);
    }
    Moments whole = moment_sum_result(&sum);
    MassProperties mass = {.mass = whole.weight, .center = vec3_from(whole.center)};
    moments_principal(&whole, &mass.gyration, &mass.axes);
    return mass;
}

static void compound_summarize(Compound *compound) {
    for (uint32_t i = 0; i < compound->piece_count; i++) {
        const Piece *piece = &compound->pieces[i];
        const Shape *shape = &piece->shape;
        double arm = point_length(point_sub(point_from(piece->position), point_from(compound->mass.center)));
        // Turning a ball about its own centre changes nothing, so only what holds its centres counts.
        bool rounded = shape->kind == SHAPE_SPHERE || shape->kind == SHAPE_CAPSULE;
        float core = rounded ? shape->half_height : shape->outer_radius;
        compound->outer_radius = float_max(compound->outer_radius, round_up(arm + shape->outer_radius));
        compound->turn_radius = float_max(compound->turn_radius, round_up(arm + core));
        if (shape->kind == SHAPE_SURFACE) {
            compound->has_surface = true;
        } else if (compound->inner_radius == 0.0f || shape->inner_radius < compound->inner_radius) {
            compound->inner_radius = shape->inner_radius;
        }
        compound->has_solid |= piece_is_solid(piece);
        compound->has_sensor |= piece->trigger || (piece->can_touch && !piece->can_collide);
    }
}

Compound *compound_build(const PhysdCollider *colliders, uint32_t count) {
    Builder builder;
    if (!builder_start(&builder, colliders, count)) {
        return NULL;
    }
    Compound *compound = builder.compound;
    for (uint32_t i = 0; i < count; i++) {
        collider_add(&builder, i, &colliders[i]);
    }
    compound->hash = compound_hash(colliders, count);
    compound->mass = mass_compute(builder.colliders, count);
    compound_summarize(compound);

    bool built =
        builder.leaves == NULL || fixed_tree_build(&compound->tree, builder.leaves, compound->piece_count);
    free(builder.leaves);
    if (!built) {
        compound_release(compound);
        return NULL;
    }
    compound->bytes += fixed_tree_bytes(compound->tree);
    return compound;
}

void compound_recenter(Compound *compound, Vec3 center) {
    compound->mass.center = center;
    compound->outer_radius = compound->turn_radius = 0.0f;
    compound_summarize(compound);
}

void compound_retain(Compound *compound) {
    atomic_fetch_add_explicit(&compound->references, 1, memory_order_relaxed);
}

void compound_release(Compound *compound) {
    if (compound == NULL || atomic_fetch_sub_explicit(&compound->references, 1, memory_order_acq_rel) != 1) {
        return;
    }
    for (uint32_t i = 0; i < compound->collider_count; i++) {
        physd_geometry_release(compound->colliders[i].shape.geometry);
    }
    fixed_tree_free(compound->tree);
    free(compound);
}

void compound_overlap(const Compound *compound, PhysdIsa isa, Bounds bounds, TreeVisitor *visit,
                      void *context) {
    if (compound->piece_count > 1) {
        tree_overlap(compound->tree, isa, bounds, visit, context);
    } else if (compound->piece_count == 1 && bounds_overlap(compound->bounds, bounds)) {
        visit(context, 0);
    }
}
