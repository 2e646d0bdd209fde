// Round shapes are turned from a profile. Cuts clip each polygon, after Sutherland and Hodgman.
#include "physics/geometry/facets.h"

// Half of a turned ball still fits the vertex limit of a hull.
enum { BALL_SIDES = 24, QUARTER_STEPS = 6, DRUM_SIDES = 32, MAX_RINGS = 2 * QUARTER_STEPS + 2 };

// By this the chords of a cap's outline stand as far outside the circle as inside: cos(pi / 24)^(-2/3).
#define CAP_SWELL 1.00574

// The corners of a box's faces. Bits 0, 1 and 2 are set on the high side along X, Y and Z.
static const uint8_t BOX_FACES[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                        {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};

static void corner_add(FacetPile *pile, Point at) {
    FacetCorner *corner = raw_array_push(pile->escape, &pile->corners.raw, sizeof *corner);
    *corner = (FacetCorner){.at = at};
}

// Makes a polygon of the corners from `first` on, or drops them if they are too few.
static void polygon_close(FacetPile *pile, uint32_t first, uint32_t mark) {
    if (pile->corners.count < first + 3) {
        pile->corners.count = first;
        return;
    }
    pile->corners.items[first].count = pile->corners.count - first;
    pile->corners.items[first].mark = mark;
}

static void box_add(FacetPile *pile, Vec3 half) {
    for (int face = 0; face < 6; face++) {
        for (int i = 0; i < 4; i++) {
            unsigned bits = BOX_FACES[face][i];
            corner_add(pile, (Point){bits & 1U ? half.x : -half.x, bits & 2U ? half.y : -half.y,
                                     bits & 4U ? half.z : -half.z});
        }
        polygon_close(pile, pile->corners.count - 4, 0);
    }
}

static void hull_add(FacetPile *pile, const Hull *hull) {
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        for (uint32_t i = 0; i < face->count; i++) {
            corner_add(pile, point_from(hull->vertices[hull->corners[face->first + i]]));
        }
        polygon_close(pile, pile->corners.count - face->count, 0);
    }
}

// Rings about Y, from the bottom up.
typedef struct Profile {
    uint32_t sides, count;
    double radii[MAX_RINGS], heights[MAX_RINGS];
    double sines[DRUM_SIDES], cosines[DRUM_SIDES];
    double volume; // of the round shape
} Profile;

// Works out one quarter of the circle, so that the rest mirrors it exactly.
static void profile_set_sides(Profile *profile, uint32_t sides) {
    uint32_t quarter = sides / 4;
    double step_sine = physd_sin(2.0 * PI / sides), step_cosine = physd_cos(2.0 * PI / sides);
    double sine = 0.0, cosine = 1.0;
    profile->sides = sides;
    for (uint32_t i = 0; i < quarter; i++) {
        profile->sines[i] = profile->cosines[i + 3 * quarter] = sine;
        profile->cosines[i] = profile->sines[i + quarter] = cosine;
        profile->sines[i + 2 * quarter] = profile->cosines[i + quarter] = -sine;
        profile->cosines[i + 2 * quarter] = profile->sines[i + 3 * quarter] = -cosine;
        double next = sine * step_cosine + cosine * step_sine;
        cosine = cosine * step_cosine - sine * step_sine;
        sine = next;
    }
}

static void ring_add(Profile *profile, double radius, double height) {
    profile->radii[profile->count] = radius;
    profile->heights[profile->count++] = height;
}

static void profile_trace(Profile *profile, const Shape *shape, FacetFit fit) {
    double r = shape->radius, h = shape->half_height;
    profile->count = 0;
    if (shape->kind == SHAPE_CYLINDER || shape->kind == SHAPE_CONE) {
        bool cone = shape->kind == SHAPE_CONE;
        profile_set_sides(profile, DRUM_SIDES);
        ring_add(profile, r, -h);
        ring_add(profile, cone ? 0.0 : r, h);
        profile->volume = 2.0 * PI * r * r * h / (cone ? 3.0 : 1.0);
        return;
    }
    profile_set_sides(profile, BALL_SIDES);
    double cap = fit == FACETS_SAME_VOLUME ? CAP_SWELL * r : r;
    for (int i = 0; i <= QUARTER_STEPS; i++) {
        ring_add(profile, i < QUARTER_STEPS ? cap * profile->sines[i] : r, -h - cap * profile->cosines[i]);
    }
    for (int i = QUARTER_STEPS - (h == 0.0); i >= 0; i--) {
        ring_add(profile, i < QUARTER_STEPS ? cap * profile->sines[i] : r, h + cap * profile->cosines[i]);
    }
    profile->volume = PI * r * r * (2.0 * h + 4.0 / 3.0 * r);
}

// Widens the rings until the frustums between them hold the round shape's volume.
static void profile_swell(Profile *profile) {
    double area = 0.5 * profile->sides * profile->sines[1]; // of a ring of radius 1
    double volume = 0.0;
    for (uint32_t i = 1; i < profile->count; i++) {
        double a = profile->radii[i - 1], b = profile->radii[i];
        volume += area * (a * a + a * b + b * b) * (profile->heights[i] - profile->heights[i - 1]) / 3.0;
    }
    double scale = sqrt(profile->volume / volume);
    for (uint32_t i = 0; i < profile->count; i++) {
        profile->radii[i] *= scale;
    }
}

static void ring_corner_add(FacetPile *pile, const Profile *profile, uint32_t ring, uint32_t side) {
    double radius = profile->radii[ring];
    side = side < profile->sides ? side : 0;
    corner_add(pile, (Point){radius * profile->sines[side] + 0.0, profile->heights[ring],
                             radius * profile->cosines[side] + 0.0});
}

static void profile_add(FacetPile *pile, const Profile *profile) {
    for (uint32_t ring = 1; ring < profile->count; ring++) {
        for (uint32_t side = 0; side < profile->sides; side++) {
            uint32_t first = pile->corners.count;
            ring_corner_add(pile, profile, ring - 1, side);
            if (profile->radii[ring - 1] > 0.0) {
                ring_corner_add(pile, profile, ring - 1, side + 1);
            }
            ring_corner_add(pile, profile, ring, side + 1);
            if (profile->radii[ring] > 0.0) {
                ring_corner_add(pile, profile, ring, side);
            }
            polygon_close(pile, first, 0);
        }
    }
    for (uint32_t top = 0; top < 2; top++) {
        uint32_t ring = top * (profile->count - 1), first = pile->corners.count;
        for (uint32_t side = 0; side < profile->sides && profile->radii[ring] > 0.0; side++) {
            ring_corner_add(pile, profile, ring, top ? side : profile->sides - side);
        }
        polygon_close(pile, first, 0);
    }
}

Facets facets_of_shape(FacetPile *pile, const Shape *shape, FacetFit fit) {
    uint32_t first = pile->corners.count;
    if (shape->kind == SHAPE_BOX) {
        box_add(pile, shape->half);
    } else if (shape->kind == SHAPE_HULL) {
        hull_add(pile, shape->hull);
    } else {
        Profile profile = {0};
        profile_trace(&profile, shape, fit);
        if (fit == FACETS_SAME_VOLUME) {
            profile_swell(&profile);
        }
        profile_add(pile, &profile);
    }
    return (Facets){first, pile->corners.count};
}

void facets_move(FacetPile *pile, Facets facets, Pose pose) {
    Point x = quat_rotate_point(pose.rotation, (Point){1, 0, 0});
    Point y = quat_rotate_point(pose.rotation, (Point){0, 1, 0});
    Point z = point_cross(x, y);
    for (uint32_t i = facets.first; i < facets.end; i++) {
        Point *at = &pile->corners.items[i].at;
        *at =
            point_add_scaled(point_add_scaled(point_add_scaled(pose.position, x, at->x), y, at->y), z, at->z);
    }
}

bool facets_enter(const FacetPile *pile, Facets facets, HalfSpace half) {
    for (uint32_t i = facets.first; i < facets.end; i++) {
        if (half_space_height(half, pile->corners.items[i].at) < 0.0) {
            return true;
        }
    }
    return false;
}

// Always from the inner end, so that both polygons of an edge get the same bits.
static Point edge_crossing(const FacetCorner *inner, const FacetCorner *outer) {
    return point_add_scaled(inner->at, point_sub(outer->at, inner->at),
                            inner->measure / (inner->measure - outer->measure));
}

// Adds what is left of a polygon whose corners have their heights. Where its outline leaves the half space
// goes to `*rim`, which moves on.
static void polygon_clip(FacetPile *pile, uint32_t facet, FacetCorner **rim) {
    const FacetCorner *first = pile->corners.items + facet, *end = first + first->count;
    uint32_t start = pile->corners.count;
    FacetCorner *out = pile->corners.items + start;
    for (const FacetCorner *from = end - 1, *to = first; to < end; from = to++) {
        if (from->measure <= 0.0 && to->measure > 0.0) {
            (*rim)++->at = out++->at = edge_crossing(from, to);
        } else if (to->measure <= 0.0) {
            if (from->measure > 0.0) {
                out++->at = edge_crossing(to, from);
            }
            out++->at = to->at;
        }
    }
    pile->corners.count = (uint32_t)(out - pile->corners.items);
    polygon_close(pile, start, first->mark);
}

// Rises with the angle from `x` toward `y`, once round.
static double bearing(Point offset, Point x, Point y) {
    double along = point_dot(offset, x), across = point_dot(offset, y);
    double size = fabs(along) + fabs(across);
    double share = size > 0.0 ? along / size : 0.0;
    return across >= 0.0 ? 1.0 - share : 3.0 + share;
}

// Closes a cut with these corners, in order about its normal.
static void rim_add(FacetPile *pile, const FacetCorner *rim, uint32_t count, Point normal, uint32_t mark) {
    Point middle = {0};
    for (uint32_t i = 0; i < count; i++) {
        middle = point_add_scaled(middle, rim[i].at, 1.0 / count);
    }
    Point x = point_cross(normal, point_from(vec3_perpendicular(vec3_from(normal))));
    Point y = point_cross(normal, x);
    FacetCorner *sorted = pile->corners.items + pile->corners.count;
    for (uint32_t i = 0; i < count; i++) {
        FacetCorner corner = {.at = rim[i].at, .measure = bearing(point_sub(rim[i].at, middle), x, y)};
        uint32_t place = i;
        for (; place > 0 && sorted[place - 1].measure > corner.measure; place--) {
            sorted[place] = sorted[place - 1];
        }
        sorted[place] = corner;
    }
    pile->corners.count += count;
    polygon_close(pile, pile->corners.count - count, mark);
}

Facets facets_cut(FacetPile *pile, Facets facets, HalfSpace half, uint32_t mark) {
    bool inside = false, outside = false;
    for (uint32_t i = facets.first; i < facets.end; i++) {
        double height = pile->corners.items[i].measure = half_space_height(half, pile->corners.items[i].at);
        inside |= height < 0.0;
        outside |= height > 0.0;
    }
    uint32_t start = pile->corners.count;
    if (!inside || !outside) {
        return outside ? (Facets){start, start} : facets;
    }
    // Of n corners come at most 2 n on polygons and n on the rim, which gathers beyond where the polygons
    // end.
    uint64_t count = facets.end - facets.first;
    raw_array_reserve(pile->escape, &pile->corners.raw, sizeof(FacetCorner), start + 3 * count);
    FacetCorner *rim = pile->corners.items + start + 2 * count, *rim_end = rim;
    EACH_FACET(pile, facets, facet) {
        polygon_clip(pile, facet, &rim_end);
    }
    rim_add(pile, rim, (uint32_t)(rim_end - rim), half.normal, mark);
    return (Facets){start, pile->corners.count};
}

HalfSpace facet_half_space(const FacetPile *pile, uint32_t facet) {
    const FacetCorner *corners = pile->corners.items + facet;
    Point area = {0};
    for (uint32_t i = 2; i < corners->count; i++) {
        area = point_add(area, point_cross(point_sub(corners[i - 1].at, corners->at),
                                           point_sub(corners[i].at, corners->at)));
    }
    double size = point_length(area);
    Point normal = point_scale(area, size > 0.0 ? 1.0 / size : 0.0);
    return (HalfSpace){normal, point_dot(normal, corners->at)};
}

static Point point_times(Point a, Point b) {
    return (Point){a.x * b.x, a.y * b.y, a.z * b.z};
}

// Sums tetrahedra from one corner. Each has the integral of r r^T = V / 20 (s s^T + the sum of p p^T over its
// other corners p), where s is the sum of those.
Moments facets_moments(const FacetPile *pile, Facets facets) {
    if (facets_are_empty(facets)) {
        return (Moments){0};
    }
    Point origin = pile->corners.items[facets.first].at;
    double volume = 0.0;
    Point first = {0}, squares = {0}, products = {0}; // xy, yz and zx
    EACH_FACET(pile, facets, facet) {
        const FacetCorner *corners = pile->corners.items + facet;
        Point a = point_sub(corners->at, origin);
        for (uint32_t i = 2; i < corners->count; i++) {
            Point b = point_sub(corners[i - 1].at, origin), c = point_sub(corners[i].at, origin);
            const Point terms[4] = {a, b, c, point_add(a, point_add(b, c))};
            double six_volumes = point_dot(a, point_cross(b, c));
            volume += six_volumes;
            first = point_add_scaled(first, terms[3], six_volumes);
            for (const Point *p = terms; p < terms + 4; p++) {
                Point weighed = point_scale(*p, six_volumes);
                squares = point_add(squares, point_times(weighed, *p));
                products = point_add(products, point_times(weighed, (Point){p->y, p->z, p->x}));
            }
        }
    }
    Point s = point_scale(squares, 1.0 / 120.0), p = point_scale(products, 1.0 / 120.0);
    return moment_sum_result(&(MomentSum){origin,
                                          volume / 6.0,
                                          point_scale(first, 1.0 / 24.0),
                                          {{s.x, p.x, p.z}, {p.x, s.y, p.y}, {p.z, p.y, s.z}}});
}
