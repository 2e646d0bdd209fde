// Motions in lanes.
#ifndef PHYSICS_BODY_MOTION_LANES_H
#define PHYSICS_BODY_MOTION_LANES_H

#include "physics/math/lane_vectors.h"
#include "physics/world/world.h"

// A field and the floats that follow it, four in all.
#define MOTION_ROW(records, field) lanes_gather(records, offsetof(Motion, field))

// Up to LANE_COUNT motions. Spare lanes repeat the last, and so write the same values to it.
typedef struct MotionBatch {
    uint32_t indices[LANE_COUNT];
    uint32_t count;
} MotionBatch;

// From the awake motions, starting at `first`. Asks for the next batch's memory.
LANES_INLINE void motion_batch_take(MotionBatch *batch, const PhysdWorld *world, uint32_t first,
                                    size_t bytes_used) {
    const IndexArray *awake = &world->state.awake_motions;
    batch->count = awake->count - first < LANE_COUNT ? awake->count - first : LANE_COUNT;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        batch->indices[lane] = awake->items[first + (lane < batch->count ? lane : batch->count - 1)];
        world_prefetch_motion(world, first + LANE_COUNT + lane, 0, bytes_used);
    }
}

typedef struct LaneBounds {
    Vec3s min, max;
} LaneBounds;

LANES_INLINE LaneBounds lane_bounds_gather(LaneRecords records, size_t offset) {
    Row high = lanes_gather(records, offset + 2 * sizeof(float));
    return (LaneBounds){row_vector(lanes_gather(records, offset)), {high.at[1], high.at[2], high.at[3]}};
}

LANES_INLINE Mask lane_bounds_escape(LaneBounds outer, LaneBounds inner) {
    return ~((outer.min.x <= inner.min.x) & (outer.min.y <= inner.min.y) & (outer.min.z <= inner.min.z) &
             (inner.max.x <= outer.max.x) & (inner.max.y <= outer.max.y) & (inner.max.z <= outer.max.z));
}

// The positions, rounded to floats.
LANES_INLINE Vec3s positions_gather(LaneRecords records) {
    Vec3s positions;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        const Point *position =
            (const Point *)lane_record(records, lane, offsetof(Motion, now.pose.position));
        positions.x[lane] = (float)position->x;
        positions.y[lane] = (float)position->y;
        positions.z[lane] = (float)position->z;
    }
    return positions;
}

// A box about rounded positions, grown by `margin`. It holds what bounds_at would give for the exact ones.
LANES_INLINE LaneBounds lane_bounds_at(LaneBounds local, Floats margin, Vec3s position) {
    Vec3s size = vec3s_add(vec3s_abs(position), vec3s_max(vec3s_abs(local.min), vec3s_abs(local.max)));
    Vec3s reach =
        vec3s_add_scaled((Vec3s){margin, margin, margin}, size, lanes_splat((float)(2.0 * BOUNDS_ROUNDING)));
    return (LaneBounds){vec3s_add(position, vec3s_sub(local.min, reach)),
                        vec3s_add(position, vec3s_add(local.max, reach))};
}

// Stores what follows from a rotation, and returns the centre of mass.
LANES_INLINE Vec3s motions_orient(LaneRecords records, Quats rotation) {
    Mat3s axes = mat3s_from_quats(rotation);
    Row sizes = lanes_gather(records, offsetof(Motion, local_middle.z));
    Vec3s middle = mat3s_apply(&axes, row_vector(MOTION_ROW(records, local_middle)));
    Mat3s reach = {vec3s_abs(axes.x), vec3s_abs(axes.y), vec3s_abs(axes.z)};
    Vec3s half = mat3s_apply(&reach, (Vec3s){sizes.at[1], sizes.at[2], sizes.at[3]});
    Vec3s center = mat3s_apply(&axes, row_vector(MOTION_ROW(records, local_center)));

    // A turned box can be far larger than the sphere around the body, which never changes.
    Floats radius = MOTION_ROW(records, turn_radius).at[1];
    Vec3s sphere = {radius, radius, radius};
    LaneBounds extent = {vec3s_max(vec3s_sub(middle, half), vec3s_sub(center, sphere)),
                         vec3s_min(vec3s_add(middle, half), vec3s_add(center, sphere))};

    lanes_scatter(records, offsetof(Motion, center), row_of(center, MOTION_ROW(records, center).at[3]));
    lanes_scatter(records, offsetof(Motion, extent), row_of(extent.min, extent.max.x));
    lanes_scatter(records, offsetof(Motion, extent.min.z),
                  (Row){{extent.min.z, extent.max.x, extent.max.y, extent.max.z}});
    return center;
}

#endif
