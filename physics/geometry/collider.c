// Collider definitions: their defaults, checks and hashes.
#include "physics/geometry/collider.h"

#include "physics/base/error.h"
#include "physics/geometry/compound.h"
#include "physics/geometry/material.h"
#include "physics/geometry/primitive.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

PhysdCollider physd_collider_default(void) {
    return (PhysdCollider){.shape = {.kind = PHYSD_BOX, .size = {1.0f, 1.0f, 1.0f}},
                           .rotation = QUAT_IDENTITY,
                           .material = physd_material_entry(0).material,
                           .density = PHYSD_UNSET,
                           .friction_static = PHYSD_UNSET,
                           .friction_kinetic = PHYSD_UNSET,
                           .restitution = PHYSD_UNSET,
                           .group = 1,
                           .mask = UINT32_MAX,
                           .can_collide = true,
                           .can_touch = true};
}

static float given_or(float given, float fallback) {
    return given == PHYSD_UNSET ? fallback : given;
}

PhysdMaterial physd_collider_material(const PhysdCollider *collider) {
    PhysdMaterial material = collider->material;
    material.density = given_or(collider->density, material.density);
    material.friction_static = given_or(collider->friction_static, material.friction_static);
    material.friction_kinetic = given_or(collider->friction_kinetic, material.friction_kinetic);
    material.restitution = given_or(collider->restitution, material.restitution);
    return material;
}

double physd_collider_mass(const PhysdCollider *collider) {
    double density = given_or(collider->density, collider->material.density);
    return collider->trigger ? 0.0 : shape_moments(&collider->shape).weight * density;
}

bool length_check(PhysdError *error, const char *field, float length) {
    if (!(length > 0.0f)) {
        return error_set(error, PHYSD_INVALID, field, "must be above 0, got %g", length);
    }
    return error_check_range(error, field, length, (float)PHYSD_MIN_SIZE, PHYSD_MAX_SIZE);
}

static bool shape_check(const PhysdShape *shape, PhysdError *error) {
    if (shape_kind_has_size(shape->kind)) {
        return length_check(error, "size[0]", shape->size.x) &&
               length_check(error, "size[1]", shape->size.y) && length_check(error, "size[2]", shape->size.z);
    }
    if (shape_kind_has_geometry(shape->kind)) {
        return (shape->geometry != NULL && shape->geometry->source.kind == shape->kind) ||
               error_set(error, PHYSD_INVALID, "shape", "needs geometry of the same kind");
    }
    if (!shape_kind_has_radius(shape->kind)) {
        return error_set(error, PHYSD_INVALID, "shape", "is not a kind of shape, got %d", (int)shape->kind);
    }
    if (!length_check(error, "radius", shape->radius) ||
        (shape_kind_has_height(shape->kind) && !length_check(error, "height", shape->height))) {
        return false;
    }
    return shape->kind != PHYSD_CAPSULE || shape->height >= 2.0f * shape->radius ||
           error_set(error, PHYSD_INVALID, "height",
                     "includes both caps of a capsule, so must be at least twice the radius (%g), got %g",
                     2.0 * shape->radius, shape->height);
}

static bool override_check(PhysdError *error, const char *field, float value, double low, double high) {
    return value == PHYSD_UNSET || error_check_range(error, field, value, low, high);
}

static bool collider_check(const PhysdCollider *collider, PhysdError *error) {
    if (collider->name != NULL &&
        (collider->name[0] == '\0' ||
         strnlen(collider->name, PHYSD_MAX_NAME_BYTES + 1) > PHYSD_MAX_NAME_BYTES)) {
        return error_set(error, PHYSD_INVALID, "name", "must have from 1 to %d bytes", PHYSD_MAX_NAME_BYTES);
    }
    Quat rotation = collider->rotation;
    if (!quat_accept(&rotation)) {
        return error_set(error, PHYSD_INVALID, "rotation", "must be finite and not all zero");
    }
    return shape_check(&collider->shape, error) &&
           error_check_vector(error, "position", point_from(collider->position), PHYSD_MAX_SIZE) &&
           material_check(&collider->material, error) &&
           override_check(error, "density", collider->density, MIN_DENSITY, MAX_DENSITY) &&
           override_check(error, "friction_static", collider->friction_static, 0, MAX_FRICTION) &&
           override_check(error, "friction_kinetic", collider->friction_kinetic, 0, MAX_FRICTION) &&
           override_check(error, "restitution", collider->restitution, 0, 1);
}

static bool collider_blame(PhysdError *error, uint32_t index) {
    if (error != NULL) {
        error->collider = (int32_t)index;
    }
    return false;
}

// By name, then by place in the list.
static int named_compare(const void *left, const void *right) {
    const PhysdCollider *a = *(const PhysdCollider *const *)left, *b = *(const PhysdCollider *const *)right;
    int order = strcmp(a->name, b->name);
    return order != 0 ? order : (a > b) - (a < b);
}

static bool names_check(const PhysdCollider *colliders, uint32_t count, uint32_t named, PhysdError *error) {
    const PhysdCollider **sorted = malloc(named * sizeof *sorted);
    if (sorted == NULL) {
        return error_set(error, PHYSD_NO_MEMORY, "colliders", "out of memory");
    }
    for (uint32_t i = 0, filled = 0; i < count; i++) {
        if (colliders[i].name != NULL) {
            sorted[filled++] = &colliders[i];
        }
    }
    qsort(sorted, named, sizeof *sorted, named_compare);
    bool unique = true;
    for (uint32_t i = 1; unique && i < named; i++) {
        if (strcmp(sorted[i - 1]->name, sorted[i]->name) == 0) {
            error_set(error, PHYSD_DUPLICATE, "name", "\"%s\" is taken by collider %td of this body",
                      sorted[i]->name, sorted[i - 1] - colliders);
            unique = collider_blame(error, (uint32_t)(sorted[i] - colliders));
        }
    }
    free(sorted);
    return unique;
}

bool compound_check(const PhysdCollider *colliders, uint32_t count, PhysdError *error) {
    if (count > PHYSD_MAX_COLLIDERS) {
        return error_set(error, PHYSD_LIMIT, "colliders", "a body has at most %d, got %u",
                         PHYSD_MAX_COLLIDERS, count);
    }
    uint32_t named = 0, pieces = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!collider_check(&colliders[i], error)) {
            return collider_blame(error, i);
        }
        named += colliders[i].name != NULL;
        pieces += collider_piece_count(&colliders[i]);
    }
    if (pieces > MAX_COMPOUND_PIECES) {
        return error_set(error, PHYSD_LIMIT, "colliders", "a body has at most %d convex pieces, got %u",
                         MAX_COMPOUND_PIECES, pieces);
    }
    return named < 2 || names_check(colliders, count, named, error);
}

uint32_t collider_piece_count(const PhysdCollider *collider) {
    return shape_kind_has_geometry(collider->shape.kind) ? collider->shape.geometry->part_count : 1;
}

// Adding zero turns a negative zero into a positive one, and changes nothing else.
PhysdCollider collider_canonical(const PhysdCollider *collider) {
    PhysdCollider result = *collider;
    const PhysdShape *shape = &collider->shape;
    result.shape =
        (PhysdShape){shape->kind, shape_kind_has_size(shape->kind) ? shape->size : vec3_splat(0.0f),
                     shape_kind_has_radius(shape->kind) ? shape->radius : 0.0f,
                     shape_kind_has_height(shape->kind) ? shape->height : 0.0f,
                     shape_kind_has_geometry(shape->kind) ? shape->geometry : NULL};
    result.position = vec3_add(collider->position, vec3_splat(0.0f));
    Quat q = collider->rotation;
    quat_accept(&q);
    result.rotation = (Quat){q.x + 0.0f, q.y + 0.0f, q.z + 0.0f, q.w + 0.0f};
    return result;
}

// A collider as 32-bit fields, so with no padding.
typedef struct ColliderKey {
    uint32_t kind_and_flags, group, mask;
    Vec3 size, position;
    Quat rotation;
    float radius, height, overrides[4];
    PhysdMaterial material;
} ColliderKey;

uint64_t compound_hash(const PhysdCollider *colliders, uint32_t count) {
    uint64_t hash = count;
    for (uint32_t i = 0; i < count; i++) {
        PhysdCollider c = collider_canonical(&colliders[i]);
        ColliderKey key = {
            (uint32_t)(c.shape.kind << 3 | c.trigger << 2 | c.can_collide << 1 | c.can_touch),
            c.group,
            c.mask,
            c.shape.size,
            c.position,
            c.rotation,
            c.shape.radius,
            c.shape.height,
            {c.density, c.friction_static + 0.0f, c.friction_kinetic + 0.0f, c.restitution + 0.0f},
            c.material};
        hash = XXH3_64bits_withSeed(&key, sizeof key, hash);
        if (c.shape.geometry != NULL) {
            hash = XXH3_64bits_withSeed(c.shape.geometry->hash, sizeof c.shape.geometry->hash, hash);
        }
        if (c.name != NULL) {
            hash = XXH3_64bits_withSeed(c.name, strlen(c.name), hash);
        }
    }
    return hash;
}
