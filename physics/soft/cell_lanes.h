// Corotational and neo-Hookean tetrahedra in lanes. Strain and stress are along each cell's rest axes.
#ifndef PHYSICS_SOFT_CELL_LANES_H
#define PHYSICS_SOFT_CELL_LANES_H

#include "physics/soft/element_lanes.h"

// At the limit of stiffness, lambda + 2 mu is this many times mu: a Poisson's ratio of 0.3.
#define CAPPED_MODULUS_RATIO 3.5f

// The neo-Hookean stress grows without bound as a cell flattens, and with the cube of a stretch. It stops
// growing below this share of the rest volume, and gives way to the corotational one between these strains.
#define FLATTEST_VOLUME 0.4f
#define BLEND_START 0.8f
#define BLEND_END 1.2f

// 2 mu and lambda, or a multiple of both.
typedef struct Moduli {
    Floats shear, bulk;
} Moduli;

typedef struct CellLanes {
    Batch batch;
    Vec3s gradients[3];
    Quats rotation;
    Symmetrics plastic;
    Moduli moduli;    // times the volume and the substep
    Floats answer;    // the most strain rate that the impulse for a unit of strain gives
    Floats viscosity; // the sweep's impulse is this times that stress of the strain rate
    Vec3s turned[3];  // the gradients, along world axes
} CellLanes;

// a.x v.x + a.y v.y + a.z v.z, for the columns of a matrix.
LANES_INLINE Vec3s columns_apply(const Vec3s a[3], Vec3s v) {
    return vec3s_add_scaled(vec3s_add_scaled(vec3s_scale(a[0], v.x), a[1], v.y), a[2], v.z);
}

// The columns of the sum of the outer products a[i] b[i].
LANES_INLINE void outer_sum(const Vec3s *a, const Vec3s *b, Vec3s *sum) {
    sum[0] = columns_apply(a, (Vec3s){b[0].x, b[1].x, b[2].x});
    sum[1] = columns_apply(a, (Vec3s){b[0].y, b[1].y, b[2].y});
    sum[2] = columns_apply(a, (Vec3s){b[0].z, b[1].z, b[2].z});
}

LANES_INLINE Symmetrics symmetric_part(const Vec3s m[3]) {
    return (Symmetrics){m[0].x, 0.5f * (m[0].y + m[1].x), 0.5f * (m[0].z + m[2].x),
                        m[1].y, 0.5f * (m[1].z + m[2].y), m[2].z};
}

LANES_INLINE Symmetrics symmetrics_add_scaled(Symmetrics a, Symmetrics b, Floats s) {
    return (Symmetrics){a.xx + b.xx * s, a.xy + b.xy * s, a.xz + b.xz * s,
                        a.yy + b.yy * s, a.yz + b.yz * s, a.zz + b.zz * s};
}

LANES_INLINE Symmetrics symmetrics_shift(Symmetrics m, Floats diagonal) {
    return (Symmetrics){m.xx + diagonal, m.xy, m.xz, m.yy + diagonal, m.yz, m.zz + diagonal};
}

LANES_INLINE Floats symmetrics_trace(Symmetrics m) {
    return m.xx + m.yy + m.zz;
}

LANES_INLINE Floats symmetrics_squared(Symmetrics m) {
    return (m.xx * m.xx + m.yy * m.yy + m.zz * m.zz) + 2.0f * (m.xy * m.xy + m.xz * m.xz + m.yz * m.yz);
}

LANES_INLINE void quats_axes(Quats q, Vec3s axes[3]) {
    Vec3s v = q.vector;
    Vec3s twice = vec3s_add(v, v);
    Vec3s squares = vec3s_mul(v, twice);
    Vec3s turn = vec3s_scale(twice, q.w);
    Floats xy = v.x * twice.y, xz = v.x * twice.z, yz = v.y * twice.z;
    axes[0] = (Vec3s){1.0f - squares.y - squares.z, xy + turn.z, xz - turn.y};
    axes[1] = (Vec3s){xy - turn.z, 1.0f - squares.x - squares.z, yz + turn.x};
    axes[2] = (Vec3s){xz + turn.y, yz - turn.x, 1.0f - squares.x - squares.y};
}

// One step toward the rotation nearest the deformation (Mueller and others, 2016). It never reflects, so a
// cell that is inside out sees a strain that turns it back.
LANES_INLINE Quats rotation_follow(Quats rotation, const Vec3s deformation[3]) {
    Vec3s axes[3];
    quats_axes(rotation, axes);
    Vec3s torque = {0};
    Floats trace = lanes_splat(1e-6f);
    EACH_CORNER(i, 3) {
        torque = vec3s_add(torque, vec3s_cross(axes[i], deformation[i]));
        trace += lanes_abs(vec3s_dot(axes[i], deformation[i]));
    }
    Quats step = {torque, trace * (4.0f / 3.0f)}; // exact for a small turn of an unstrained cell
    return quats_normalize(quats_mul(step, rotation));
}

// Returns the volume.
LANES_INLINE Floats cell_shape_gather(LaneRecords cells, Vec3s gradients[3]) {
    size_t start = offsetof(SoftCell, volume);
    Row a = lanes_gather(cells, start), b = lanes_gather(cells, start + 16),
        c = lanes_gather(cells, start + 24);
    gradients[0] = (Vec3s){a.at[1], a.at[2], a.at[3]};
    gradients[1] = row_vector(b);
    gradients[2] = (Vec3s){c.at[1], c.at[2], c.at[3]};
    return a.at[0];
}

LANES_INLINE Symmetrics cell_plastic_gather(LaneRecords cells) {
    Row low = lanes_gather(cells, offsetof(SoftCell, plastic));
    Row high = lanes_gather(cells, offsetof(SoftCell, plastic.yz));
    return (Symmetrics){low.at[0], low.at[1], low.at[2], low.at[3], high.at[0], high.at[1]};
}

LANES_INLINE void cell_load(CellLanes *cell, Stuff *stuff, SoftCell *cells, float mu, float lambda) {
    LaneRecords records = LANE_RECORDS(cells, cell->batch.elements);
    cell->rotation = row_quats(lanes_gather(records, offsetof(SoftCell, rotation)));
    cell->plastic = cell_plastic_gather(records);
    Floats volume = cell_shape_gather(records, cell->gradients);

    // The strain answers a stress S with sym(S G), where G sums inverse mass times gradient squared.
    Symmetrics response = {0};
    EACH_CORNER(i, 4) {
        Vec3s g = i == 0 ? vec3s_opposing(cell->gradients) : cell->gradients[i - 1];
        Symmetrics outer = {g.x * g.x, g.x * g.y, g.x * g.z, g.y * g.y, g.y * g.z, g.z * g.z};
        response =
            symmetrics_add_scaled(response, outer, speeds_gather(stuff, &cell->batch, i).at[3] * volume);
    }
    Floats to_pressure = symmetrics_trace(response);
    Floats unit = lanes_inverse_or_zero(to_pressure);
    Floats to_shear = to_pressure * lanes_sqrt(symmetrics_squared(symmetrics_scale(response, unit)));
    Floats stiffest = stiffest_for(stuff, to_pressure, CELL_LIMIT);
    Floats shear = 2.0f * lanes_min(lanes_splat(mu), stiffest / CAPPED_MODULUS_RATIO);
    Floats bulk = lanes_min(lanes_splat(lambda), stiffest - shear);
    stuff->capped |= (shear < 2.0f * mu) & (to_pressure > 0.0f);
    cell->answer = (shear * to_shear + bulk * to_pressure) * stuff->seconds;
    cell->moduli = (Moduli){shear * volume * stuff->seconds, bulk * volume * stuff->seconds};
}

// The change of shape past the yield sets. A change of volume never does, as in metals and clay.
LANES_INLINE void cell_flow(CellLanes *cell, Stuff *stuff, Symmetrics strain) {
    Symmetrics distortion = symmetrics_shift(strain, symmetrics_trace(strain) * (-1.0f / 3.0f));
    Floats size = lanes_sqrt(symmetrics_squared(distortion));
    Mask yields = (size > stuff->yield) & cell->batch.used;
    if (!lanes_any(yields)) {
        return;
    }
    Floats share = lanes_where(yields, stuff->creep * (1.0f - stuff->yield / size));
    Symmetrics plastic = symmetrics_add_scaled(cell->plastic, distortion, share);
    Floats taken = lanes_sqrt(symmetrics_squared(plastic));
    Mask beyond = yields & (taken > stuff->most_plastic);
    cell->plastic =
        symmetrics_scale(plastic, lanes_select(beyond, stuff->most_plastic / taken, lanes_splat(1.0f)));
    stuff->flowed |= yields;
}

// Finds the rotation, and returns the elastic strain.
LANES_INLINE Symmetrics cell_strain(CellLanes *cell, Stuff *stuff, Vec3s axes[3], int turns) {
    Vec3s origin = positions_gather(stuff, &cell->batch, 0);
    Vec3s spans[3], deformation[3], stretch[3];
    EACH_CORNER(i, 3) {
        spans[i] = vec3s_sub(positions_gather(stuff, &cell->batch, i + 1), origin);
    }
    outer_sum(spans, cell->gradients, deformation);
    for (int turn = 0; turn < turns; turn++) {
        cell->rotation = rotation_follow(cell->rotation, deformation);
    }
    quats_axes(cell->rotation, axes);
    EACH_CORNER(i, 3) {
        stretch[i] = (Vec3s){vec3s_dot(axes[0], deformation[i]), vec3s_dot(axes[1], deformation[i]),
                             vec3s_dot(axes[2], deformation[i])};
    }
    Floats minus_one = lanes_splat(-1.0f);
    Symmetrics strain =
        symmetrics_add_scaled(symmetrics_shift(symmetric_part(stretch), minus_one), cell->plastic, minus_one);
    note_strain(stuff, &cell->batch, symmetrics_squared(strain));
    if (stuff->creep > 0.0f) {
        cell_flow(cell, stuff, strain);
    }
    return strain;
}

// 2 mu e + lambda tr(e) I
LANES_INLINE Symmetrics linear_stress(Moduli moduli, Symmetrics strain) {
    return symmetrics_shift(symmetrics_scale(strain, moduli.shear), symmetrics_trace(strain) * moduli.bulk);
}

// cof(S) - I and J - 1, for the stretch S = I + e and its determinant J. Near 1 they would round badly.
LANES_INLINE Symmetrics stretch_cofactors(Symmetrics e, Floats *swell) {
    Symmetrics c = {e.yy * e.zz - e.yz * e.yz, e.xz * e.yz - e.xy * e.zz, e.xy * e.yz - e.xz * e.yy,
                    e.xx * e.zz - e.xz * e.xz, e.xy * e.xz - e.xx * e.yz, e.xx * e.yy - e.xy * e.xy};
    *swell = symmetrics_trace(e) + symmetrics_trace(c) + (e.xx * c.xx + e.xy * c.xy + e.xz * c.xz);
    return symmetrics_shift(symmetrics_add_scaled(c, e, lanes_splat(-1.0f)), symmetrics_trace(e));
}

LANES_INLINE Floats nonlinear_share(Symmetrics strain) {
    Floats blend = (BLEND_END - lanes_sqrt(symmetrics_squared(strain))) * (1.0f / (BLEND_END - BLEND_START));
    return lanes_min(lanes_max(blend, lanes_splat(0.0f)), lanes_splat(1.0f));
}

LANES_INLINE Symmetrics stress_blend(Moduli moduli, Symmetrics strain, Symmetrics stress) {
    Floats blend = nonlinear_share(strain);
    return symmetrics_add_scaled(symmetrics_scale(linear_stress(moduli, strain), 1.0f - blend), stress,
                                 blend);
}

// mu S + (lambda (J - 1) - mu / J) cof(S)
LANES_INLINE Symmetrics neo_hookean_stress(Moduli moduli, Symmetrics strain) {
    Floats swell;
    Symmetrics cofactors = stretch_cofactors(strain, &swell);
    Floats mu = 0.5f * moduli.shear;
    Floats held = lanes_max(swell, lanes_splat(FLATTEST_VOLUME - 1.0f));
    Floats excess = moduli.bulk * swell + mu * held / (1.0f + held); // the pressure, plus mu
    Symmetrics stress = symmetrics_add_scaled(symmetrics_scale(strain, mu), cofactors, excess - mu);
    return stress_blend(moduli, strain, symmetrics_shift(stress, excess));
}

// 2 mu dev(e) + K (J - 1) cof(S): linear in a change of shape, with the true volume kept by the bulk modulus.
LANES_INLINE Symmetrics volume_stress(Moduli moduli, Symmetrics strain) {
    Floats swell;
    Symmetrics cofactors = stretch_cofactors(strain, &swell);
    Floats third = moduli.shear * (1.0f / 3.0f);
    Floats pressure = (moduli.bulk + third) * swell;
    Symmetrics stress = symmetrics_add_scaled(symmetrics_scale(strain, moduli.shear), cofactors, pressure);
    return stress_blend(moduli, strain,
                        symmetrics_shift(stress, pressure - third * symmetrics_trace(strain)));
}

LANES_INLINE void cell_push(CellLanes *cell, Stuff *stuff, bool neo_hookean) {
    Vec3s axes[3], pulls[3];
    Symmetrics strain = cell_strain(cell, stuff, axes, 1);
    Symmetrics stress =
        neo_hookean ? neo_hookean_stress(cell->moduli, strain) : linear_stress(cell->moduli, strain);
    EACH_CORNER(i, 3) {
        cell->turned[i] = columns_apply(axes, cell->gradients[i]);
        pulls[i] = vec3s_negate(columns_apply(axes, symmetrics_apply(&stress, cell->gradients[i])));
        speeds_push(stuff, &cell->batch, i + 1, speeds_gather(stuff, &cell->batch, i + 1), pulls[i]);
    }
    speeds_push(stuff, &cell->batch, 0, speeds_gather(stuff, &cell->batch, 0), vec3s_opposing(pulls));
}

LANES_INLINE void cell_sweep(const CellLanes *cell, const Stuff *stuff) {
    Row speeds[4];
    Vec3s relative[3], rate[3], pulls[3];
    speeds[0] = speeds_gather(stuff, &cell->batch, 0);
    EACH_CORNER(i, 3) {
        speeds[i + 1] = speeds_gather(stuff, &cell->batch, i + 1);
        relative[i] = vec3s_sub(row_vector(speeds[i + 1]), row_vector(speeds[0]));
    }
    outer_sum(relative, cell->turned, rate);
    Symmetrics stress = symmetrics_scale(linear_stress(cell->moduli, symmetric_part(rate)), -cell->viscosity);
    EACH_CORNER(i, 3) {
        pulls[i] = symmetrics_apply(&stress, cell->turned[i]);
        speeds_push(stuff, &cell->batch, i + 1, speeds[i + 1], pulls[i]);
    }
    speeds_push(stuff, &cell->batch, 0, speeds[0], vec3s_opposing(pulls));
}

LANES_INLINE void cell_store(const CellLanes *cell, SoftCell *cells, bool plastic) {
    const Quats *q = &cell->rotation;
    const Symmetrics *p = &cell->plastic;
    for (uint32_t i = 0; i < cell->batch.count; i++) {
        SoftCell *stored = &cells[cell->batch.elements[i]];
        stored->rotation = (Quat){q->vector.x[i], q->vector.y[i], q->vector.z[i], q->w[i]};
        if (plastic) {
            stored->plastic = (Symmetric){p->xx[i], p->xy[i], p->xz[i], p->yy[i], p->yz[i], p->zz[i]};
        }
    }
}

#endif
