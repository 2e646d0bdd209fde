// Projecting cloth's edges and folds, which are measured as a soft sheet's are.
#include "physics/rig/cloth.h"
#include "physics/soft/spring_lanes.h"

// The most that one pass turns a fold by, in rad, so that a crushed sheet creases and does not stretch. A
// stiff one yields later: at this much error.
#define MOST_TURN 0.01f
#define STIFF_YIELD 0.1f

// Moves the corners along the gradients, to undo a share of the strain.
LANES_INLINE void lanes_project(Float4 *places, const ClothBatch *batch, uint32_t lane, int corners,
                                float share) {
    Row rows[4];
    Vec3s spans[3], gradients[4];
    Floats rest, strain;
    memcpy(&rest, batch->rest + lane, sizeof rest);
    EACH_CORNER(i, corners) {
        rows[i] = lanes_gather(LANE_RECORDS(places, batch->particles[i] + lane), 0);
    }
    EACH_CORNER(i, corners - 1) {
        spans[i] = vec3s_sub(row_vector(rows[i + 1]), row_vector(rows[0]));
    }
    if (corners == 2) {
        strain = share * edge_measure(spans[0], rest, gradients + 1);
        gradients[0] = vec3s_negate(gradients[1]);
    } else {
        strain = share * (fold_measure(spans, gradients + 1) - rest);
        Floats most = lanes_splat(float_max(MOST_TURN, share * STIFF_YIELD));
        strain = lanes_min(lanes_max(strain, -most), most);
        gradients[0] = vec3s_opposing(gradients + 1);
    }
    Floats response = {0};
    EACH_CORNER(i, corners) {
        response += rows[i].at[3] * vec3s_dot(gradients[i], gradients[i]);
    }
    Floats impulse = -strain * lanes_inverse_or_zero(response);
    EACH_CORNER(i, corners) {
        Vec3s moved = vec3s_add_scaled(row_vector(rows[i]), gradients[i], impulse * rows[i].at[3]);
        lanes_scatter(LANE_RECORDS(places, batch->particles[i] + lane), 0, row_of(moved, rows[i].at[3]));
    }
}

LANES_INLINE void batches_project(Float4 *places, ClothBatches batches, int corners, float share) {
    for (uint32_t i = 0; share > 0.0f && i < batches.count; i++) {
        for (uint32_t lane = 0; lane < batches.items[i].count; lane += LANE_COUNT) {
            lanes_project(places, &batches.items[i], lane, corners, share);
        }
    }
}

void ISA_SYMBOL(cloth_project)(const Cloth *cloth, Float4 *places, float bend, float stiffness) {
    batches_project(places, cloth->folds, 4, bend);
    batches_project(places, cloth->edges, 2, stiffness);
}
