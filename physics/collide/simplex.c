// The nearest point of a simplex. Directions come from cross products rather than from weighted sums, which
// keeps them true when the simplex is vast and the origin is close.
#include "physics/collide/simplex.h"

// A part of a simplex, and its nearest point.
typedef struct Span {
    Point nearest;
    double weights[3];
    uint8_t members[3], count;
} Span;

static Span span_vertex(const Difference *vertices, uint8_t i) {
    return (Span){vertices[i].point, {1.0}, {i}, 1};
}

static Span span_segment(const Difference *vertices, uint8_t i, uint8_t j) {
    Point from = vertices[i].point;
    Point edge = point_sub(vertices[j].point, from);
    double along = -point_dot(from, edge);
    double squared = point_dot(edge, edge);
    if (along <= 0.0) {
        return span_vertex(vertices, i);
    }
    if (along >= squared) {
        return span_vertex(vertices, j);
    }
    double inverse = 1.0 / squared;
    Point nearest = point_scale(point_cross(edge, point_cross(from, edge)), inverse);
    return (Span){nearest, {1.0 - along * inverse, along * inverse}, {i, j}, 2};
}

static void span_keep_nearer(Span *best, Span other) {
    if (best->count == 0 ||
        point_dot(other.nearest, other.nearest) < point_dot(best->nearest, best->nearest)) {
        *best = other;
    }
}

static Span span_triangle(const Difference *vertices, uint8_t i, uint8_t j, uint8_t k) {
    Point p = vertices[i].point, q = vertices[j].point, r = vertices[k].point;
    Point pq = point_sub(q, p), pr = point_sub(r, p);
    Point normal = point_cross(pq, pr);
    double squared = point_dot(normal, normal);
    // Barycentric weights of the origin's projection, times `squared`.
    double weight_q = point_dot(normal, point_cross(pr, p));
    double weight_r = point_dot(normal, point_cross(p, pq));
    double weight_p = squared - weight_q - weight_r;
    if (weight_p > 0.0 && weight_q > 0.0 && weight_r > 0.0) {
        double inverse = 1.0 / squared;
        return (Span){point_scale(normal, point_dot(normal, p) * inverse),
                      {weight_p * inverse, weight_q * inverse, weight_r * inverse},
                      {i, j, k},
                      3};
    }
    Span best = {0};
    if (!(weight_p > 0.0)) {
        best = span_segment(vertices, j, k);
    }
    if (!(weight_q > 0.0)) {
        span_keep_nearer(&best, span_segment(vertices, i, k));
    }
    if (!(weight_r > 0.0)) {
        span_keep_nearer(&best, span_segment(vertices, i, j));
    }
    return best;
}

// The newest vertex is the last, and was found beyond the face opposite it, so that face cannot be nearest.
// An empty span means that the origin is inside.
static Span span_tetrahedron(const Difference *vertices) {
    Point apex = vertices[3].point;
    Point edges[3];
    for (int i = 0; i < 3; i++) {
        edges[i] = point_sub(vertices[i].point, apex);
    }
    double volume = point_dot(edges[0], point_cross(edges[1], edges[2]));
    Span best = {0};
    for (uint8_t i = 0; i < 3; i++) {
        uint8_t j = i == 2 ? 0 : i + 1;
        if (point_dot(apex, point_cross(edges[i], edges[j])) * volume >= 0.0) {
            span_keep_nearer(&best, span_triangle(vertices, i, j, 3));
        }
    }
    return best;
}

Point simplex_reduce(Simplex *simplex) {
    Difference *vertices = simplex->vertices;
    Span span = simplex->count == 1   ? span_vertex(vertices, 0)
                : simplex->count == 2 ? span_segment(vertices, 0, 1)
                : simplex->count == 3 ? span_triangle(vertices, 0, 1, 2)
                                      : span_tetrahedron(vertices);
    if (span.count == 0) {
        return span.nearest;
    }
    Difference kept[3] = {vertices[span.members[0]], vertices[span.members[1]], vertices[span.members[2]]};
    for (int i = 0; i < 3; i++) {
        vertices[i] = kept[i];
        simplex->weights[i] = span.weights[i];
    }
    simplex->count = span.count;
    return span.nearest;
}

Point simplex_witness(const Simplex *simplex) {
    Point witness = {0.0, 0.0, 0.0};
    for (uint32_t i = 0; i < simplex->count; i++) {
        witness = point_add_scaled(witness, simplex->vertices[i].on_b, simplex->weights[i]);
    }
    return witness;
}
