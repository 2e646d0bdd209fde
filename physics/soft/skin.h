// The surface through which a soft body meets the world: its own faces, or the mesh that it carries.
#ifndef PHYSICS_SOFT_SKIN_H
#define PHYSICS_SOFT_SKIN_H

#include "physics/soft/soft.h"

typedef struct Skin {
    const Soft *soft;
    const SoftFace *faces;
    Vec3 *points; // in the scratch, from the body's origin until the caller moves them
    uint32_t face_count, point_count;
    bool carried;
} Skin;

// `side` says which of the scratch's two arrays of points to use.
static inline Skin skin_of(PhysdWorld *world, const Soft *soft, bool carried, int side) {
    Skin skin = {soft,
                 carried ? soft->carried_faces.items : soft->faces.items,
                 NULL,
                 carried ? soft->carried_faces.count : soft->faces.count,
                 carried ? soft->carried_vertices.count : soft->particles.count,
                 carried};
    skin.points = array_resize(world, world->scratch.soft.points[side], skin.point_count);
    for (uint32_t i = 0; i < skin.point_count; i++) {
        skin.points[i] = carried ? soft_vertex_position(soft, &soft->carried_vertices.items[i])
                                 : soft->particles.items[i].position;
    }
    return skin;
}

// Marks them as not yet measured.
static inline void probes_clear(SoftProbe *probes, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        probes[i].separation = INFINITY;
    }
}

static inline Bounds skin_face_bounds(const Skin *skin, uint32_t face) {
    const uint32_t *at = skin->faces[face].corners;
    Vec3 first = skin->points[at[0]];
    return bounds_include(bounds_include((Bounds){first, first}, skin->points[at[1]]), skin->points[at[2]]);
}

static inline Vec3 skin_face_normal(const Skin *skin, uint32_t face) {
    const uint32_t *at = skin->faces[face].corners;
    Vec3 first = skin->points[at[0]];
    return vec3_normalize_or(
        vec3_cross(vec3_sub(skin->points[at[1]], first), vec3_sub(skin->points[at[2]], first)),
        vec3(0.0f, 1.0f, 0.0f));
}

static inline void contact_weigh(SoftContact *contact, uint32_t particle, float weight) {
    contact->particles[contact->count] = particle;
    contact->weights[contact->count] = weight;
    contact->count += weight != 0.0f;
}

// These add the particles that move a place on the skin, with weights that sum to `sign`.
static inline void skin_weigh_point(const Skin *skin, uint32_t point, float sign, SoftContact *contact) {
    for (int i = 0; i < 4 && skin->carried; i++) {
        const SoftVertex *vertex = &skin->soft->carried_vertices.items[point];
        contact_weigh(contact, vertex->particles[i], sign * vertex->weights[i]);
    }
    if (!skin->carried) {
        contact_weigh(contact, point, sign);
    }
}

// A carried face may span several cells, so its nearest corner's stands for it.
static inline void skin_weigh_face(const Skin *skin, uint32_t face, Vec3 shares, float sign,
                                   SoftContact *contact) {
    const uint32_t *at = skin->faces[face].corners;
    if (skin->carried) {
        float most = vec3_largest(shares);
        skin_weigh_point(skin, at[shares.x == most ? 0 : shares.y == most ? 1 : 2], sign, contact);
        return;
    }
    for (int i = 0; i < 3; i++) {
        contact_weigh(contact, at[i], sign * vec3_axis(shares, i));
    }
}

static inline void contact_mix(SoftContact *contact, const Piece *a, const Piece *b) {
    contact->friction_static = sqrtf(a->friction_static * b->friction_static);
    contact->friction_kinetic = sqrtf(a->friction_kinetic * b->friction_kinetic);
    contact->restitution = float_max(a->restitution, b->restitution);
}

static inline Vec3 shares_mix(Vec3 shares, Vec3 a, Vec3 b, Vec3 c) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(a, shares.x), b, shares.y), c, shares.z);
}

// Whether a segment passes through a triangle.
static inline bool segment_crosses(Vec3 from, Vec3 to, const Vec3 corners[3]) {
    Vec3 normal = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
    float height = vec3_dot(vec3_sub(from, corners[0]), normal);
    bool crosses = height * vec3_dot(vec3_sub(to, corners[0]), normal) < 0.0f;
    for (int i = 0; i < 3 && crosses; i++) {
        Vec3 fan = vec3_cross(vec3_sub(corners[i], from), vec3_sub(corners[(i + 1) % 3], from));
        crosses = vec3_dot(fan, vec3_sub(to, from)) * height <= 0.0f;
    }
    return crosses;
}

// The corners' shares in the point of a triangle that is nearest `point`.
static inline Vec3 triangle_shares(Vec3 point, Vec3 a, Vec3 b, Vec3 c) {
    Vec3 arms[3] = {vec3_sub(a, point), vec3_sub(b, point), vec3_sub(c, point)};
    Vec3 normal = vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
    Vec3 areas = {vec3_dot(vec3_cross(arms[1], arms[2]), normal),
                  vec3_dot(vec3_cross(arms[2], arms[0]), normal),
                  vec3_dot(vec3_cross(arms[0], arms[1]), normal)};
    float total = areas.x + areas.y + areas.z;
    if (vec3_smallest(areas) >= 0.0f && total > 1e-30f) {
        return vec3_scale(areas, 1.0f / total);
    }
    Vec3 best = {1.0f, 0.0f, 0.0f};
    float least = INFINITY;
    for (int i = 0; i < 3; i++) {
        Vec3 edge = vec3_sub(arms[(i + 1) % 3], arms[i]);
        float t =
            float_clamp(-vec3_dot(arms[i], edge) / float_max(vec3_length_squared(edge), 1e-30f), 0.0f, 1.0f);
        float squared = vec3_length_squared(vec3_add_scaled(arms[i], edge, t));
        if (squared < least) {
            least = squared;
            best = i == 0   ? vec3(1.0f - t, t, 0.0f)
                   : i == 1 ? vec3(0.0f, 1.0f - t, t)
                            : vec3(t, 0.0f, 1.0f - t);
        }
    }
    return best;
}

#endif
