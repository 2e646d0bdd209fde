// Elements that measure one number, in lanes: an edge's length, a fold's bend and a cell's volume.
#ifndef PHYSICS_SOFT_SPRING_LANES_H
#define PHYSICS_SOFT_SPRING_LANES_H

#include "physics/soft/element_lanes.h"

typedef struct SpringLanes {
    Batch batch;
    Floats rest, plastic;
    Floats stiffness;   // the energy is half of this times the squared strain
    Floats viscosity;   // the sweep's impulse for each unit of strain rate
    Vec3s gradients[3]; // of the strain, at every particle but the first
} SpringLanes;

LANES_INLINE Vec3s spring_gradient(const SpringLanes *spring, int corner, int corners) {
    return corner > 0     ? spring->gradients[corner - 1]
           : corners == 2 ? vec3s_negate(spring->gradients[0])
                          : vec3s_opposing(spring->gradients);
}

LANES_INLINE void spring_flow(SpringLanes *spring, Stuff *stuff, Floats strain) {
    Floats yield = lanes_splat(stuff->yield);
    Floats most = lanes_splat(stuff->most_plastic);
    Floats excess = strain - lanes_min(lanes_max(strain, -yield), yield);
    Mask yields = (excess != 0.0f) & spring->batch.used & (spring->stiffness > 0.0f);
    Floats plastic = lanes_min(lanes_max(spring->plastic + excess * stuff->creep, -most), most);
    spring->plastic = lanes_select(yields, plastic, spring->plastic);
    stuff->flowed |= yields;
}

// Returns which lanes were stiffer than the limit.
LANES_INLINE Mask spring_push(SpringLanes *spring, const Stuff *stuff, Floats strain, int corners) {
    Row speeds[4];
    Floats response = {0};
    EACH_CORNER(i, corners) {
        Vec3s gradient = spring_gradient(spring, i, corners);
        speeds[i] = speeds_gather(stuff, &spring->batch, i);
        response += speeds[i].at[3] * vec3s_dot(gradient, gradient);
    }
    Floats stiffness = lanes_min(spring->stiffness, stiffest_for(stuff, response, SPRING_LIMIT));
    Floats damper = stiffness * (stuff->seconds * stuff->viscous_seconds);
    spring->viscosity = damper / (1.0f + damper * response);
    Floats impulse = stiffness * strain * -stuff->seconds;
    EACH_CORNER(i, corners) {
        speeds_push(stuff, &spring->batch, i, speeds[i],
                    vec3s_scale(spring_gradient(spring, i, corners), impulse));
    }
    return (stiffness < spring->stiffness) & (response > 0.0f);
}

LANES_INLINE void spring_sweep(const SpringLanes *spring, const Stuff *stuff, int corners) {
    Row speeds[4];
    Floats rate = {0};
    speeds[0] = speeds_gather(stuff, &spring->batch, 0);
    EACH_CORNER(i, corners - 1) {
        speeds[i + 1] = speeds_gather(stuff, &spring->batch, i + 1);
        rate += vec3s_dot(vec3s_sub(row_vector(speeds[i + 1]), row_vector(speeds[0])), spring->gradients[i]);
    }
    Floats impulse = -rate * spring->viscosity;
    EACH_CORNER(i, corners) {
        speeds_push(stuff, &spring->batch, i, speeds[i],
                    vec3s_scale(spring_gradient(spring, i, corners), impulse));
    }
}

// An edge's strain, and its gradient at the far end. `rest` is the inverse of the length.
LANES_INLINE Floats edge_measure(Vec3s span, Floats rest, Vec3s *gradient) {
    Floats length = lanes_sqrt(vec3s_dot(span, span));
    *gradient = vec3s_scale(span, lanes_where(length > 1e-9f, rest / length));
    return length * rest - 1.0f;
}

LANES_INLINE void edge_push(SpringLanes *edge, Stuff *stuff) {
    Vec3s span =
        vec3s_sub(positions_gather(stuff, &edge->batch, 1), positions_gather(stuff, &edge->batch, 0));
    Floats strain = edge_measure(span, edge->rest, edge->gradients) - edge->plastic;
    note_strain(stuff, &edge->batch, lanes_where(edge->stiffness > 0.0f, strain * strain));
    if (stuff->creep > 0.0f) {
        spring_flow(edge, stuff, strain);
    }
    stuff->capped |= spring_push(edge, stuff, strain, 2);
}

LANES_INLINE void spring_spans(const SpringLanes *spring, const Stuff *stuff, Vec3s spans[3]) {
    Vec3s origin = positions_gather(stuff, &spring->batch, 0);
    EACH_CORNER(i, 3) {
        spans[i] = vec3s_sub(positions_gather(stuff, &spring->batch, i + 1), origin);
    }
}

// As fold_bend, with the gradient of the angle from Bridson, Marino and Fedkiw (2003).
LANES_INLINE Floats fold_measure(const Vec3s spans[3], Vec3s gradients[3]) {
    Floats squared = vec3s_dot(spans[0], spans[0]);
    Floats length = lanes_sqrt(squared);
    Floats per_squared = lanes_where(squared > 1e-18f, 1.0f / squared);
    Vec3s normals[2] = {vec3s_cross(spans[0], spans[1]), vec3s_cross(spans[2], spans[0])};
    gradients[0] = (Vec3s){0};
    EACH_CORNER(i, 2) {
        Floats area = lanes_sqrt(vec3s_dot(normals[i], normals[i]));
        Floats per_area = lanes_where(area > 1e-4f * squared + 1e-15f, 1.0f / area);
        normals[i] = vec3s_scale(normals[i], per_area);
        gradients[i + 1] = vec3s_scale(normals[i], length * per_area);
        Floats along = vec3s_dot(spans[i + 1], spans[0]) * per_squared;
        gradients[0] = vec3s_add_scaled(gradients[0], gradients[i + 1], -along);
    }
    Vec3s apart = vec3s_sub(normals[0], normals[1]);
    Floats size = lanes_sqrt(vec3s_dot(apart, apart));
    return lanes_select(vec3s_dot(normals[0], spans[2]) < 0.0f, -size, size);
}

LANES_INLINE void fold_push(SpringLanes *fold, Stuff *stuff) {
    Vec3s spans[3];
    spring_spans(fold, stuff, spans);
    Floats strain = fold_measure(spans, fold->gradients) - fold->rest - fold->plastic;
    if (stuff->creep > 0.0f) {
        spring_flow(fold, stuff, strain);
    }
    spring_push(fold, stuff, strain, 4);
}

// `rest` is the inverse of six times the volume.
LANES_INLINE void volume_push(SpringLanes *cell, const Stuff *stuff) {
    Vec3s spans[3];
    spring_spans(cell, stuff, spans);
    EACH_CORNER(i, 3) {
        cell->gradients[i] = vec3s_scale(vec3s_cross(spans[(i + 1) % 3], spans[(i + 2) % 3]), cell->rest);
    }
    spring_push(cell, stuff, vec3s_dot(spans[0], cell->gradients[0]) - 1.0f, 4);
}

#endif
