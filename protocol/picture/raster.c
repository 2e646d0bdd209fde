// Clips triangles and walks their rows. Two that share an edge neither overlap nor leave a gap.
#include "protocol/picture/raster.h"

// A piece whose radius covers fewer samples than this is drawn as a box.
#define SPECK_RADIUS 2.5

// What a triangle and a row cost, in samples.
enum { TRIANGLE_EFFORT = 16, ROW_EFFORT = 4 };

Xyz lens_show(const Lens *lens, Xyz seen) {
    double nearness = lens->near > 0 ? 1 / seen.z : -seen.z;
    double zoom = lens->near > 0 ? lens->zoom * nearness : lens->zoom;
    return (Xyz){lens->width / 2.0 + seen.x * zoom, lens->height / 2.0 - seen.y * zoom, nearness};
}

// The first sample whose centre is at or past `at`.
static int sample_from(double at, int count) {
    double clamped = within(at - 0.5, 0, count);
    int whole = (int)clamped;
    return whole + (whole < clamped);
}

static double edge_column(Xyz top, Xyz bottom, double row) {
    return top.x + (bottom.x - top.x) * ((row - top.y) / (bottom.y - top.y));
}

static void corners_order(const RasterVertex **a, const RasterVertex **b) {
    if ((*a)->shown.y > (*b)->shown.y) {
        const RasterVertex *lower = *a;
        *a = *b;
        *b = lower;
    }
}

static void triangle_fill(Raster *raster, const RasterVertex *a, const RasterVertex *b, const RasterVertex *c,
                          bool back) {
    corners_order(&a, &b);
    corners_order(&b, &c);
    corners_order(&a, &b);
    const Lens *lens = &raster->lens;
    int first_row = sample_from(a->shown.y, lens->height), end_row = sample_from(c->shown.y, lens->height);
    Xyz u = xyz_sub(b->shown, a->shown), v = xyz_sub(c->shown, a->shown);
    double area = u.x * v.y - u.y * v.x;
    if (first_row == end_row || area == 0) {
        return;
    }
    // Normals are weighted by nearness, which makes them linear on the screen too.
    double sign = back ? -1 : 1;
    Xyz normal = xyz_scale(a->normal, sign * a->shown.z);
    Xyz normal_u = xyz_sub(xyz_scale(b->normal, sign * b->shown.z), normal);
    Xyz normal_v = xyz_sub(xyz_scale(c->normal, sign * c->shown.z), normal);
    Run run = {.nearness_step = (u.z * v.y - v.z * u.y) / area,
               .normal_step = xyz_along(xyz_scale(normal_u, v.y / area), normal_v, -u.y / area),
               .back = back};
    double nearness_down = (v.z * u.x - u.z * v.x) / area;
    Xyz normal_down = xyz_along(xyz_scale(normal_v, u.x / area), normal_u, -v.x / area);
    for (run.row = first_row; run.row < end_row; run.row++) {
        double y = run.row + 0.5;
        double long_edge = edge_column(a->shown, c->shown, y);
        double short_edge =
            y < b->shown.y ? edge_column(a->shown, b->shown, y) : edge_column(b->shown, c->shown, y);
        run.first = sample_from(lesser(long_edge, short_edge), lens->width);
        run.end = sample_from(greater(long_edge, short_edge), lens->width);
        raster->effort += ROW_EFFORT + run.end - run.first;
        if (run.first < run.end) {
            double right = run.first + 0.5 - a->shown.x, down = y - a->shown.y;
            run.nearness = a->shown.z + right * run.nearness_step + down * nearness_down;
            run.normal = xyz_along(xyz_along(normal, run.normal_step, right), normal_down, down);
            raster->paint(raster->context, &run);
        }
    }
}

static RasterVertex edge_cut(const Lens *lens, const RasterVertex *inside, const RasterVertex *outside) {
    double share = (inside->seen.z - lens->near) / (inside->seen.z - outside->seen.z);
    Xyz seen = xyz_mix(inside->seen, outside->seen, share);
    seen.z = lens->near;
    return (RasterVertex){seen, lens_show(lens, seen), xyz_mix(inside->normal, outside->normal, share)};
}

static void triangle_draw(Raster *raster, const RasterVertex *const corners[3], bool backs) {
    const Lens *lens = &raster->lens;
    Xyz first = corners[0]->seen;
    Xyz across = xyz_cross(xyz_sub(corners[1]->seen, first), xyz_sub(corners[2]->seen, first));
    bool back = (lens->near > 0 ? xyz_dot(across, first) : across.z) < 0; // the lens's axes are left-handed
    if (back && !backs) {
        return;
    }
    if (lens->near == 0 || lesser(first.z, lesser(corners[1]->seen.z, corners[2]->seen.z)) >= lens->near) {
        triangle_fill(raster, corners[0], corners[1], corners[2], back);
        return;
    }
    RasterVertex kept[4];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        const RasterVertex *from = corners[i], *to = corners[(i + 1) % 3];
        bool inside = from->seen.z >= lens->near;
        if (inside) {
            kept[count++] = *from;
        }
        if (inside != (to->seen.z >= lens->near)) {
            kept[count++] = inside ? edge_cut(lens, from, to) : edge_cut(lens, to, from);
        }
    }
    for (int i = 2; i < count; i++) {
        triangle_fill(raster, &kept[0], &kept[i - 1], &kept[i], back);
    }
}

// How many samples the radius of a ball covers at most; negative if it is out of view.
static double ball_cover(const Lens *lens, Xyz seen, double radius) {
    double furthest = lens->near > 0 ? seen.z + radius : 1, nearest = lens->near > 0 ? seen.z - radius : 1;
    double half = furthest / (2 * lens->zoom);
    if (furthest < lens->near || fabs(seen.x) - radius > half * lens->width ||
        fabs(seen.y) - radius > half * lens->height) {
        return -1;
    }
    return nearest > 0 ? radius * lens->zoom / nearest : INFINITY;
}

void raster_piece(Raster *raster, const Figure *figure, const Piece *piece, bool backs) {
    const Lens *lens = &raster->lens;
    const Mesh *mesh = piece->mesh;
    Placement placement = placement_join(figure->placement, piece->placement);
    Xyz scale = piece->scale, center = basis_in(&lens->axes, xyz_sub(placement.position, lens->eye));
    Xyz half = xyz_times(mesh->half, scale);
    double cover = ball_cover(lens, center, xyz_length(half));
    if (cover < 0) {
        return;
    }
    if (cover < SPECK_RADIUS) {
        mesh = raster->speck;
        scale = xyz_along(xyz_scale(half, 2), (Xyz){1, 1, 1}, PHYSD_MIN_SIZE / 100);
    }
    Basis turned = basis_turned(placement.rotation);
    Basis for_points = {xyz_scale(basis_in(&lens->axes, turned.x), scale.x),
                        xyz_scale(basis_in(&lens->axes, turned.y), scale.y),
                        xyz_scale(basis_in(&lens->axes, turned.z), scale.z)};
    Basis for_normals = {xyz_scale(turned.x, 1 / scale.x), xyz_scale(turned.y, 1 / scale.y),
                         xyz_scale(turned.z, 1 / scale.z)};
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        Xyz seen = xyz_add(center, basis_out(&for_points, xyz_of(mesh->vertices[i].position)));
        Xyz normal = xyz_unit(basis_out(&for_normals, xyz_of(mesh->vertices[i].normal)));
        raster->vertices[i] = (RasterVertex){seen, lens_show(lens, seen), normal};
    }
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *at = mesh->indices + 3 * i;
        const RasterVertex *corners[3] = {raster->vertices + at[0], raster->vertices + at[1],
                                          raster->vertices + at[2]};
        triangle_draw(raster, corners, backs || mesh->two_sided);
    }
    raster->effort += (uint64_t)TRIANGLE_EFFORT * mesh->triangle_count;
}
