// Small rigs with one part of cloth or flesh, and measuring their meshes.
#ifndef TESTS_PHYSICS_RIG_PUPPETS_H
#define TESTS_PHYSICS_RIG_PUPPETS_H

#include "physd/geometry.h"
#include "physics/rig/frame.h"
#include "tests/physics/props.h"

#define PUPPET_BONES 4
#define PUPPET_VERTICES 4096

// Its first bone is the parent of the rest, and each has one geometry at most.
typedef struct Puppet {
    PhysdBone bones[PUPPET_BONES];
    PhysdCollider geometry[PUPPET_BONES];
    const char *names[PUPPET_BONES];
    uint32_t bone_count;
    PhysdRigPart part;
} Puppet;

// From two shares.
typedef Point Patch(double across, double down);

// A ball of 0.2 m, with a seam and two poles to weld.
static inline Point patch_ball(double across, double down) {
    double ring = 0.2 * physd_sin(PI * down);
    return (Point){ring * physd_cos(2.0 * PI * across), 0.2 * physd_cos(PI * down),
                   -ring * physd_sin(2.0 * PI * across)};
}

static inline Point patch_cape(double across, double down) {
    return (Point){0.6 * (across - 0.5), -down, 0.0};
}

static inline Point patch_skirt(double across, double down) {
    double ring = 0.2 + 0.15 * down;
    return (Point){ring * physd_cos(2.0 * PI * across), -0.5 * down, -ring * physd_sin(2.0 * PI * across)};
}

// puppet_add releases it.
static inline PhysdShape shape_grid(Patch *patch, uint32_t columns, uint32_t rows) {
    static Point vertices[PUPPET_VERTICES];
    static uint32_t indices[6 * PUPPET_VERTICES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < columns * rows; i++) {
        uint32_t row = i / columns, column = i % columns;
        vertices[i] = patch(column / (columns - 1.0), row / (rows - 1.0));
        const uint32_t cell[6] = {i, i + columns, i + 1, i + 1, i + columns, i + columns + 1};
        for (int corner = 0; corner < 6 && row + 1 < rows && column + 1 < columns; corner++) {
            indices[count++] = cell[corner];
        }
    }
    PhysdGeometrySource source = {PHYSD_MESH, vertices,  columns * rows,
                                  indices,    count / 3, .fit = PHYSD_FIT_EXACT};
    PhysdError error;
    PhysdShape shape = {.kind = PHYSD_MESH, .geometry = physd_geometry_create(NULL, &source, &error)};
    must(shape.geometry != NULL, &error);
    return shape;
}

static inline PhysdShape shape_box(float x, float y, float z) {
    return (PhysdShape){.kind = PHYSD_BOX, .size = {x, y, z}};
}

static inline void puppet_bone(Puppet *puppet, const char *name, Vec3 position, PhysdShape shape) {
    uint32_t i = puppet->bone_count++;
    puppet->names[i] = name;
    puppet->geometry[i] = physd_collider_default();
    puppet->geometry[i].shape = shape;
    puppet->bones[i] =
        (PhysdBone){name, i > 0 ? puppet->names[0] : NULL, {position, QUAT_IDENTITY}, .geometry_count = 1};
}

// With a bare root, and its part on a second bone.
static inline Puppet puppet_of(PhysdRigPartKind kind, Vec3 position, PhysdShape shape) {
    Puppet puppet = {.part = physd_rig_part_default(kind, 0)};
    puppet_bone(&puppet, "root", vec3_splat(0.0f), shape_box(1.0f, 1.0f, 1.0f));
    puppet_bone(&puppet, "soft", position, shape);
    puppet.bones[0].geometry_count = 0;
    puppet.part.name = "part";
    puppet.part.bones.count = 1;
    return puppet;
}

// On a kinematic body with no collider. The part is on as many bones as it counts, from the second.
static inline PhysdBodyId puppet_add(PhysdWorld *world, Puppet puppet, Point position) {
    PhysdBodyDef body = physd_body_default();
    body.type = PHYSD_KINEMATIC;
    body.position = position;
    body.collider_count = 0;
    PhysdBodyId id = add_body(world, &body);
    for (uint32_t i = 0; i < puppet.bone_count; i++) {
        puppet.bones[i].geometry = &puppet.geometry[i];
    }
    puppet.part.bones.items = puppet.names + 1;
    PhysdRigDef def = physd_rig_default();
    def.bones = puppet.bones;
    def.bone_count = puppet.bone_count;
    def.parts = &puppet.part;
    def.part_count = 1;
    PhysdError error;
    must(physd_rig_set(world, id, &def, &error), &error);
    for (uint32_t i = 0; i < puppet.bone_count; i++) {
        physd_geometry_release(puppet.geometry[i].shape.geometry);
    }
    return id;
}

static inline void puppet_pose(PhysdWorld *world, PhysdBodyId id, uint32_t bone, Vec3 position) {
    PhysdError error;
    must(physd_rig_set_pose(world, id, &(PhysdBoneKey){bone, 0.0f, {position, QUAT_IDENTITY}}, 1, &error),
         &error);
}

static inline void puppet_kick(PhysdWorld *world, PhysdBodyId id, uint32_t bone, Vec3 velocity) {
    PhysdError error;
    must(physd_rig_kick(world, id, 0, bone, velocity, &error), &error);
}

#define PUPPET_CONTROL(world, id, change)                                       \
    do {                                                                        \
        PhysdRigControls controls = physd_rig_state(world, id).controls;        \
        PhysdError refusal;                                                     \
        (void)(change);                                                         \
        must(physd_rig_set_controls(world, id, &controls, &refusal), &refusal); \
    } while (0)

typedef struct Skinned {
    PhysdRigMesh mesh;
    Point at[PUPPET_VERTICES];
} Skinned;

static inline void puppet_read(const PhysdWorld *world, PhysdBodyId id, Skinned *skinned) {
    skinned->mesh = physd_rig_mesh(world, id, 0, false);
    physd_rig_vertices(world, id, 0, false, 0, skinned->mesh.vertex_count, skinned->at);
}

static inline Bounds skinned_bounds(const Skinned *skinned, uint32_t patch) {
    Bounds bounds = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < skinned->mesh.patches[patch].vertex_count; i++) {
        bounds =
            bounds_include(bounds, vec3_from(skinned->at[skinned->mesh.patches[patch].first_vertex + i]));
    }
    return bounds;
}

static inline double skinned_volume(const Skinned *skinned) {
    double sum = 0.0;
    for (uint32_t i = 0; i < skinned->mesh.triangle_count; i++) {
        const uint32_t *at = skinned->mesh.indices + 3 * i;
        sum += point_dot(point_cross(skinned->at[at[0]], skinned->at[at[1]]), skinned->at[at[2]]);
    }
    return sum / 6.0;
}

static inline double points_apart(Point a, Point b) {
    return point_length(point_sub(a, b));
}

// From the nearest vertex, and the furthest that any is from where it is in `other`.
static inline double skinned_gap(const Skinned *skinned, Point point) {
    double least = INFINITY;
    for (uint32_t i = 0; i < skinned->mesh.vertex_count; i++) {
        least = double_min(least, points_apart(skinned->at[i], point));
    }
    return least;
}

static inline double skinned_change(const Skinned *skinned, const Skinned *other) {
    double most = 0.0;
    for (uint32_t i = 0; i < skinned->mesh.vertex_count; i++) {
        most = double_max(points_apart(skinned->at[i], other->at[i]), most);
    }
    return most;
}

#endif
