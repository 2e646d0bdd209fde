// Finite elements in lanes: corotational tetrahedra, and bricks with incompatible modes (Wilson and others,
// 1973), which bend as beam theory says. A brick's corners are taken as modes (Flanagan and Belytschko,
// 1981): mode m varies along each axis whose bit it has, so 1, 2 and 4 strain it evenly and the rest bend it.
#include "physics/soft/cell_lanes.h"
#include "physics/soft/fem_body.h"

// Each turn cubes the error of a rotation, which starts as what one substep turned.
#define SURVEY_TURNS 2

// A nonlinear model is taken as stiffer than at rest by this many times its squared strain.
#define STEEPENING 12.0f

// A stress under this strain's may be only the rounding of positions, and gives no tension.
#define SLACK_STRAIN 1e-4f

#define EACH_OF(i, count) _Pragma("GCC unroll 8") for (int i = 0, i##_end = (count); (i) < i##_end; (i)++)

typedef struct FemLanes {
    _Alignas(sizeof(Floats)) uint32_t particles[8][LANE_COUNT]; // lanes past `count` repeat the first
    Vec3s gradients[3];
    Floats volume;
    Quats rotation;
    Symmetrics plastic;
    Vec3s bent[4]; // the plastic part of a brick's bending modes
    Vec3s axes[3];
    Floats firmness;     // how many times stiffer than at rest it may be
    Symmetrics swelling; // the gradient of its volume, by the strain
    Floats tension;      // a bound on the stiffness that its stress gives it against turning
    const FemElement *elements;
    uint32_t count;
} FemLanes;

// Three modes that strain an element evenly; then a brick's modes 6, 5 and 3, which lack x, y and z, and 7.
typedef struct Modes {
    Vec3s even[3], bends[4];
} Modes;

// The Walsh-Hadamard transform, or with `back` its transpose.
LANES_INLINE void corners_transform(Vec3s at[8], bool back) {
    EACH_OF(axis, 3) {
        EACH_OF(i, 8) {
            if (!(i >> axis & 1)) {
                Vec3s low = at[i], high = at[i | 1 << axis];
                at[i] = back ? vec3s_sub(low, high) : vec3s_add(low, high);
                at[i | 1 << axis] = back ? vec3s_add(low, high) : vec3s_sub(high, low);
            }
        }
    }
}

LANES_INLINE Modes modes_of(Vec3s at[8], bool brick) {
    if (!brick) {
        return (Modes){.even = {at[1], at[2], at[3]}};
    }
    corners_transform(at, false);
    return (Modes){{at[1], at[2], at[4]}, {at[6], at[5], at[3], at[7]}};
}

// From the first corner, so that rounding goes with the element's size and not the body's.
LANES_INLINE Modes modes_gather(const FemLanes *lanes, const void *items, size_t size, bool brick) {
    Vec3s at[8];
    at[0] = VEC3S_ZERO;
    Vec3s origin = row_vector(lanes_gather((LaneRecords){(char *)items, size, lanes->particles[0]}, 0));
    EACH_OF(i, brick ? 7 : 3) {
        Row row = lanes_gather((LaneRecords){(char *)items, size, lanes->particles[i + 1]}, 0);
        at[i + 1] = vec3s_sub(row_vector(row), origin);
    }
    return modes_of(at, brick);
}

// One element after another, so that the sums do not depend on the width of the lanes.
LANES_INLINE void pulls_scatter(const FemLanes *lanes, const Modes *pulls, bool brick, Float4 *impulses) {
    const Vec3s *even = pulls->even, *bends = pulls->bends;
    Vec3s at[8] = {VEC3S_ZERO, even[0], even[1], bends[2], even[2], bends[1], bends[0], bends[3]};
    if (brick) {
        corners_transform(at, true);
    } else {
        at[0] = vec3s_opposing(even);
        at[3] = even[2];
    }
    Row rows[8];
    EACH_OF(i, brick ? 8 : 4) {
        rows[i] = row_of(at[i], lanes_splat(0.0f));
        lanes_transpose(rows[i].at);
    }
    for (uint32_t lane = 0; lane < lanes->count; lane++) {
        EACH_OF(i, brick ? 8 : 4) {
            impulses[lanes->particles[i][lane]] +=
                float4_load((const float *)&rows[i].at[lane % 4] + (lane & ~3U));
        }
    }
}

LANES_INLINE Vec3s columns_unapply(const Vec3s a[3], Vec3s v) {
    return (Vec3s){vec3s_dot(a[0], v), vec3s_dot(a[1], v), vec3s_dot(a[2], v)};
}

// The gradient of the field with these modes, along the element's own axes.
LANES_INLINE void even_gradient(const FemLanes *lanes, const Vec3s even[3], Vec3s gradient[3]) {
    Vec3s local[3];
    EACH_OF(i, 3) {
        local[i] = columns_unapply(lanes->axes, even[i]);
    }
    outer_sum(local, lanes->gradients, gradient);
}

LANES_INLINE Symmetrics even_strain(const FemLanes *lanes, const Vec3s even[3]) {
    Vec3s gradient[3];
    even_gradient(lanes, even, gradient);
    return symmetric_part(gradient);
}

// Replaces a brick's bending modes by their pulls, times `scale`. A strain that varies along one axis leaves
// no stress on that axis, so it meets the moduli of a plate; one that varies along two meets Young's.
LANES_INLINE void bends_pull(const FemLanes *lanes, const FemBody *body, Floats scale, Vec3s q[4]) {
    Vec3s g = {lanes->gradients[0].x, lanes->gradients[1].y, lanes->gradients[2].z};
    float poisson = body->bulk / (2.0f * body->bulk + body->shear);
    Floats shear = scale * (body->shear / 3.0f);
    Floats plate = shear * (poisson / (1.0f - poisson));
    Floats young = shear * ((1.0f + poisson) / 3.0f);
    // Named by the strain, and then by the axis that it varies along.
    Floats yy_x = q[2].y * g.y, zz_x = q[1].z * g.z, yz_x = 0.5f * shear * (q[1].y * g.z + q[2].z * g.y);
    Floats zz_y = q[0].z * g.z, xx_y = q[2].x * g.x, zx_y = 0.5f * shear * (q[2].z * g.x + q[0].x * g.z);
    Floats xx_z = q[1].x * g.x, yy_z = q[0].y * g.y, xy_z = 0.5f * shear * (q[0].x * g.y + q[1].y * g.x);
    Vec3s pressure = {plate * (yy_x + zz_x), plate * (zz_y + xx_y), plate * (xx_z + yy_z)};
    q[0] = (Vec3s){zx_y * g.z + xy_z * g.y, (shear * yy_z + pressure.z) * g.y,
                   (shear * zz_y + pressure.y) * g.z};
    q[1] = (Vec3s){(shear * xx_z + pressure.z) * g.x, xy_z * g.x + yz_x * g.z,
                   (shear * zz_x + pressure.x) * g.z};
    q[2] = (Vec3s){(shear * xx_y + pressure.y) * g.x, (shear * yy_x + pressure.x) * g.y,
                   yz_x * g.y + zx_y * g.x};
    q[3] = vec3s_scale(vec3s_mul(q[3], vec3s_mul(g, g)), young);
}

// Adds `scale` times the forces of a stress, of its skew part `twist` and of a brick's bends, both along the
// element's own axes.
LANES_INLINE void element_pull(const Fem *fem, const FemLanes *lanes, Symmetrics stress, Vec3s twist,
                               Vec3s bends[4], Floats scale, bool brick, Float4 *impulses) {
    Modes pulls = {0};
    EACH_OF(i, 3) {
        Vec3s pull = vec3s_add(symmetrics_apply(&stress, lanes->gradients[i]),
                               vec3s_cross(twist, lanes->gradients[i]));
        pulls.even[i] = columns_apply(lanes->axes, vec3s_scale(pull, scale));
    }
    if (brick) {
        bends_pull(lanes, fem->body, scale, bends);
        EACH_OF(i, 4) {
            pulls.bends[i] = columns_apply(lanes->axes, bends[i]);
        }
    }
    pulls_scatter(lanes, &pulls, brick, impulses);
}

// Also finds how that stress will change.
static Symmetrics elastic_stress(const Fem *fem, FemLanes *lanes, Symmetrics strain) {
    Moduli moduli = {lanes_splat(fem->body->shear), lanes_splat(fem->body->bulk)};
    Symmetrics stress = linear_stress(moduli, strain);
    Symmetrics cofactors = {0};
    lanes->firmness = lanes_splat(1.0f);
    if (fem->soft->def.model != PHYSD_SOFT_COROTATIONAL) {
        Floats swell;
        cofactors = symmetrics_scale(stretch_cofactors(strain, &swell), nonlinear_share(strain));
        lanes->firmness += STEEPENING * (fem->body->seconds / fem->body->viscous) *
                           lanes_min(symmetrics_squared(strain), lanes_splat(1.0f));
        stress = fem->soft->def.model == PHYSD_SOFT_VOLUME ? volume_stress(moduli, strain)
                                                           : neo_hookean_stress(moduli, strain);
    }
    lanes->swelling = symmetrics_shift(cofactors, lanes_splat(1.0f));
    Floats size = lanes_sqrt(symmetrics_squared(symmetrics_scale(stress, 1.0f / moduli.shear)));
    lanes->tension = lanes_max(size - SLACK_STRAIN, lanes_splat(0.0f)) * moduli.shear;
    return stress;
}

// What a change of strain adds to it.
LANES_INLINE Symmetrics tangent_stress(const FemBody *body, const FemLanes *lanes, Symmetrics change) {
    const Symmetrics *c = &lanes->swelling;
    Floats swell = (c->xx * change.xx + c->yy * change.yy + c->zz * change.zz) +
                   2.0f * (c->xy * change.xy + c->xz * change.xz + c->yz * change.yz);
    return symmetrics_add_scaled(symmetrics_scale(change, lanes->firmness * body->shear), *c,
                                 swell * body->bulk);
}

// Returns the squared elastic strain.
LANES_INLINE Floats element_survey(const Fem *fem, FemLanes *lanes, bool brick, const Float4 *velocities,
                                   Float4 *impulses) {
    const FemBody *body = fem->body;
    Floats minus_one = lanes_splat(-1.0f);
    Modes shape = modes_gather(lanes, fem->particles, sizeof(Particle), brick);
    Vec3s deformation[3];
    outer_sum(shape.even, lanes->gradients, deformation);
    for (int turn = 0; turn < SURVEY_TURNS; turn++) {
        lanes->rotation = rotation_follow(lanes->rotation, deformation);
    }
    quats_axes(lanes->rotation, lanes->axes);
    Symmetrics strain = symmetrics_shift(even_strain(lanes, shape.even), lanes_splat(-body->growth));
    strain = symmetrics_add_scaled(strain, lanes->plastic, minus_one);
    Symmetrics stress = elastic_stress(fem, lanes, strain);

    Modes motion = modes_gather(lanes, velocities, sizeof(Float4), brick);
    Vec3 spin = body->bulk_motion.spin;
    Vec3s w =
        columns_unapply(lanes->axes, (Vec3s){lanes_splat(spin.x), lanes_splat(spin.y), lanes_splat(spin.z)});
    Symmetrics chord = {w.y * w.y + w.z * w.z, -w.x * w.y, -w.x * w.z,
                        w.z * w.z + w.x * w.x, -w.y * w.z, w.x * w.x + w.y * w.y};
    Symmetrics rate = symmetrics_add_scaled(even_strain(lanes, motion.even), chord,
                                            lanes_splat(body->growth * fem_chord_rate(body)));
    Floats ahead = lanes_splat(body->viscous);
    stress = symmetrics_add_scaled(stress, tangent_stress(body, lanes, rate), ahead);
    EACH_OF(i, brick ? 4 : 0) {
        Vec3s bend = vec3s_add_scaled(shape.bends[i], motion.bends[i], ahead);
        shape.bends[i] = vec3s_sub(columns_unapply(lanes->axes, bend), lanes->bent[i]);
    }
    element_pull(fem, lanes, stress, VEC3S_ZERO, shape.bends, lanes->volume * -body->seconds, brick,
                 impulses);
    return symmetrics_squared(strain);
}

LANES_INLINE void element_apply(const Fem *fem, const FemLanes *lanes, bool brick, const Float4 *velocities,
                                Float4 *impulses) {
    const FemBody *body = fem->body;
    Modes motion = modes_gather(lanes, velocities, sizeof(Float4), brick);
    Vec3s gradient[3];
    even_gradient(lanes, motion.even, gradient);
    Symmetrics rate = symmetric_part(gradient);
    // Tension resists only a change of the velocities, as inertia does, so it steadies without damping.
    Floats tension = lanes->tension * (body->seconds / body->viscous);
    Symmetrics stress = symmetrics_add_scaled(tangent_stress(body, lanes, rate), rate, tension);
    Vec3s twist = {gradient[1].z - gradient[2].y, gradient[2].x - gradient[0].z,
                   gradient[0].y - gradient[1].x};
    EACH_OF(i, brick ? 4 : 0) {
        motion.bends[i] = columns_unapply(lanes->axes, motion.bends[i]);
    }
    Floats scale = lanes->volume * (body->seconds * body->viscous);
    element_pull(fem, lanes, stress, vec3s_scale(twist, 0.5f * tension), motion.bends, scale, brick,
                 impulses);
}

// Where the plastic strains of a brick's cells would have its corners: the middle cell places its own four,
// and each of the others the three edges that lead from those to its apex.
static void brick_load_plastic(FemLanes *lanes, const Soft *soft, Vec3s half, Symmetrics middle) {
    Vec3s at[8], moved[8];
    for (int i = 0; i < 8; i++) {
        at[i] = (Vec3s){i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z};
        moved[i] = symmetrics_apply(&middle, at[i]);
    }
    for (int i = 0; i < 8; i++) {
        uint32_t cells[LANE_COUNT];
        for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
            cells[lane] = lanes->elements[lane < lanes->count ? lane : 0].cells[i];
        }
        Symmetrics own = cell_plastic_gather(LANE_RECORDS(soft->cells.items, cells));
        Vec3s beyond = {own.xx - middle.xx, own.yy - middle.yy, own.zz - middle.zz};
        moved[i] = vec3s_add(moved[i], vec3s_mul(beyond, vec3s_add(at[i], at[i])));
    }
    Modes modes = modes_of(moved, true);
    Vec3s gradient[3];
    outer_sum(modes.even, lanes->gradients, gradient);
    lanes->plastic = symmetric_part(gradient);
    memcpy(lanes->bent, modes.bends, sizeof lanes->bent);
}

static void element_load(FemLanes *lanes, const Soft *soft, bool brick) {
    uint32_t middles[LANE_COUNT];
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        const FemElement *element = &lanes->elements[lane < lanes->count ? lane : 0];
        middles[lane] = element->middle;
        EACH_OF(i, 8) {
            lanes->particles[i][lane] = element->particles[i];
        }
    }
    LaneRecords cells = LANE_RECORDS(soft->cells.items, middles);
    lanes->rotation = row_quats(lanes_gather(cells, offsetof(SoftCell, rotation)));
    lanes->plastic = cell_plastic_gather(cells);
    if (!brick) {
        lanes->volume = cell_shape_gather(cells, lanes->gradients);
        return;
    }
    Vec3s ends[2];
    for (size_t i = 0; i < 2; i++) {
        LaneRecords particles = LANE_RECORDS(soft->particles.items, lanes->particles[7 * i]);
        ends[i] = row_vector(lanes_gather(particles, offsetof(SoftParticle, rest)));
    }
    Vec3s sides = vec3s_sub(ends[1], ends[0]);
    Floats zero = {0};
    lanes->volume = sides.x * sides.y * sides.z;
    // A mode sums four edges.
    lanes->gradients[0] = (Vec3s){0.25f / sides.x, zero, zero};
    lanes->gradients[1] = (Vec3s){zero, 0.25f / sides.y, zero};
    lanes->gradients[2] = (Vec3s){zero, zero, 0.25f / sides.z};
    brick_load_plastic(lanes, soft, vec3s_scale(sides, lanes_splat(0.5f)), lanes->plastic);
}

static void element_store(const FemLanes *lanes, Soft *soft, bool brick) {
    const Quats *q = &lanes->rotation;
    for (uint32_t lane = 0; lane < lanes->count; lane++) {
        Quat rotation = {q->vector.x[lane], q->vector.y[lane], q->vector.z[lane], q->w[lane]};
        for (int i = 0; i < (brick ? 8 : 1); i++) {
            soft->cells.items[lanes->elements[lane].cells[i]].rotation = rotation;
        }
    }
}

// Twice the squared angle by which the elements are turned from the body as a whole, while that is small.
static Floats element_bend(const FemLanes *lanes, const Mat3 *turn) {
    const Vec3 axes[3] = {turn->x, turn->y, turn->z};
    Floats sum = {0};
    EACH_OF(i, 3) {
        Vec3s apart = {lanes->axes[i].x - axes[i].x, lanes->axes[i].y - axes[i].y,
                       lanes->axes[i].z - axes[i].z};
        sum += vec3s_dot(apart, apart);
    }
    return sum;
}

static float lanes_largest(Floats values) {
    float largest = 0.0f;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        largest = float_max(values[lane], largest);
    }
    return largest;
}

static uint32_t batch_count(Span elements) {
    return (elements.count + LANE_COUNT - 1) / LANE_COUNT;
}

void ISA_SYMBOL(fem_pass)(const Fem *fem, FemPass pass, const Float4 *velocities, Float4 *impulses) {
    const FemSystem *system = fem_system(fem);
    uint32_t bricks = batch_count(system->bricks);
    uint32_t count = bricks + batch_count(system->tetrahedra);
    if (pass == FEM_LOAD) {
        fem->body->lanes = fem->scratch->lanes.count;
        array_resize(fem->world, fem->scratch->lanes, fem->body->lanes + count * sizeof(FemLanes));
    }
    Floats peak = {0}, bend = {0};
    for (uint32_t i = 0; i < count; i++) {
        FemLanes *lanes = (FemLanes *)(fem->scratch->lanes.items + fem->body->lanes) + i;
        bool brick = i < bricks;
        Span span = brick ? system->bricks : system->tetrahedra;
        uint32_t first = (brick ? i : i - bricks) * LANE_COUNT;
        lanes->elements = fem->scratch->elements.items + span.first + first;
        lanes->count = span.count - first < LANE_COUNT ? span.count - first : LANE_COUNT;
        if (pass == FEM_LOAD) {
            element_load(lanes, fem->soft, brick);
        } else if (pass == FEM_STORE) {
            element_store(lanes, fem->soft, brick);
        } else if (pass == FEM_SURVEY) {
            peak = lanes_max(brick ? element_survey(fem, lanes, true, velocities, impulses)
                                   : element_survey(fem, lanes, false, velocities, impulses),
                             peak);
            bend = lanes_max(element_bend(lanes, &fem->body->turn), bend);
        } else if (brick) {
            element_apply(fem, lanes, true, velocities, impulses);
        } else {
            element_apply(fem, lanes, false, velocities, impulses);
        }
    }
    if (pass == FEM_SURVEY) {
        fem->body->peak_strain = float_max(sqrtf(lanes_largest(peak)), fem->body->peak_strain);
        fem->body->bend = sqrtf(0.5f * lanes_largest(bend));
    }
}
