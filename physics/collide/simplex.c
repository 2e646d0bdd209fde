// The nearest point of a simplex about which nothing is known.
#include "physics/collide/simplex.h"

static Difference segment_nearest(Difference from, Difference to) {
    Point edge = point_sub(to.point, from.point);
    double squared = point_dot(edge, edge);
    double along = squared > 0.0 ? double_clamp(-point_dot(from.point, edge) / squared, 0.0, 1.0) : 0.0;
    return (Difference){point_add_scaled(from.point, edge, along),
                        point_add_scaled(from.on_b, point_sub(to.on_b, from.on_b), along)};
}

Difference simplex_nearest(const Difference *vertices, uint32_t count) {
    if (count < 3) {
        return segment_nearest(vertices[0], vertices[count - 1]);
    }
    Difference p = vertices[0], q = vertices[1], r = vertices[2];
    Point to_q = point_sub(q.point, p.point), to_r = point_sub(r.point, p.point);
    Point normal = point_cross(to_q, to_r);
    double squared = point_dot(normal, normal);
    // Barycentric weights of the origin's projection, times `squared`.
    double weights[3] = {0.0, point_dot(normal, point_cross(to_r, p.point)),
                         point_dot(normal, point_cross(p.point, to_q))};
    weights[0] = squared - weights[1] - weights[2];
    if (weights[0] > 0.0 && weights[1] > 0.0 && weights[2] > 0.0) {
        Point on_b = point_add_scaled(p.on_b, point_sub(q.on_b, p.on_b), weights[1] / squared);
        return (Difference){point_scale(normal, point_dot(normal, p.point) / squared),
                            point_add_scaled(on_b, point_sub(r.on_b, p.on_b), weights[2] / squared)};
    }
    Difference best = p;
    for (int i = 0; i < 3; i++) {
        if (weights[i] <= 0.0) {
            Difference on_side = segment_nearest(vertices[(i + 1) % 3], vertices[(i + 2) % 3]);
            best =
                point_dot(on_side.point, on_side.point) < point_dot(best.point, best.point) ? on_side : best;
        }
    }
    return best;
}
