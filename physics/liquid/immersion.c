// Submerged volumes. They are exact for flat-sided shapes and for a ball at one face of a liquid; other round
// shapes are measured as polyhedra of the same volume.
#include "physics/liquid/immersion.h"

#include "physics/contact/filter.h"
#include "physics/contact/pieces.h"

// A body feels this many convex pieces of liquid at once, the densest first. It bounds the cutting.
#define MAX_BASINS 64

// Marks the polygons that a liquid's own faces have cut.
#define WET_CUT 1

#define immersion_push(immersion, array) \
    ((__typeof__((array).items))raw_array_push((immersion)->pile.escape, &(array).raw, sizeof *(array).items))

typedef struct Search {
    Immersion *immersion;
    const PhysdWorld *world;
    uint32_t body, liquid;
    Bounds bounds;
} Search;

static bool list_basin(void *context, uint32_t piece) {
    const Search *search = context;
    if (world_body_compound(search->world, search->liquid)->pieces[piece].trigger) {
        *immersion_push(search->immersion, search->immersion->basins) =
            (Basin){.density = world_liquid(search->world, search->liquid)->density,
                    .body = search->liquid,
                    .piece = piece};
    }
    return true;
}

static bool list_basins(void *context, uint32_t liquid) {
    Search *search = context;
    if (liquid != search->body && !bodies_ignore(search->world, search->body, liquid)) {
        Pose inverse = pose_inverse(*world_body_pose(search->world, liquid));
        search->liquid = liquid;
        compound_overlap(world_body_compound(search->world, liquid), search->world->runtime.isa,
                         bounds_transform(search->bounds, inverse), list_basin, search);
    }
    return true;
}

static int compare_basins(const void *left, const void *right) {
    const Basin *a = left;
    const Basin *b = right;
    if (a->density != b->density) {
        return a->density > b->density ? -1 : 1;
    }
    return a->body != b->body ? compare_numbers(a->body, b->body) : compare_numbers(a->piece, b->piece);
}

static const Piece *basin_piece(const PhysdWorld *world, const Basin *basin) {
    return &world_body_compound(world, basin->body)->pieces[basin->piece];
}

// Lists the sides that cut a ball about the frame's origin. False if the ball is outside. Offsets are found
// in the liquid's own frame, so that the size of an ocean costs no precision.
static bool basin_find_sides(Immersion *immersion, const PhysdWorld *world, Basin *basin, Pose frame,
                             double radius) {
    const Piece *piece = basin_piece(world, basin);
    Pose pose = piece_world_pose(piece, world_body_pose(world, basin->body));
    Point center = pose_unapply(pose, frame.position);
    immersion->pile.corners.count = 0;
    Facets facets = facets_of_shape(&immersion->pile, &piece->shape, FACETS_SAME_VOLUME);
    basin->sides = (Span){immersion->sides.count, 0};
    EACH_FACET(&immersion->pile, facets, facet) {
        HalfSpace side = facet_half_space(&immersion->pile, facet);
        double height = half_space_height(side, center);
        if (height >= radius) {
            return false;
        }
        if (height > -radius) {
            Point normal = quat_unrotate_point(frame.rotation, quat_rotate_point(pose.rotation, side.normal));
            *immersion_push(immersion, immersion->sides) = (HalfSpace){normal, -height};
            basin->sides.count++;
        }
    }
    return true;
}

static void waterline_add(const Immersion *immersion, Basin *basin, const FacetCorner *corners) {
    for (uint32_t i = 2; i < corners->count; i++) {
        Point triangle[3] = {corners->at, corners[i - 1].at, corners[i].at};
        Point across = point_cross(point_sub(triangle[1], triangle[0]), point_sub(triangle[2], triangle[0]));
        double area = 0.5 * point_dot(across, immersion->up);
        if (area > 0.0) {
            Moments moments = moments_of_simplex(area, triangle, 3);
            moment_sum_add(&basin->waterline, &moments);
        }
    }
}

static bool basin_may_hold(const Immersion *immersion, const Basin *basin, Facets solid) {
    for (uint32_t i = 0; i < basin->sides.count; i++) {
        if (!facets_enter(&immersion->pile, solid, immersion->sides.items[basin->sides.first + i])) {
            return false;
        }
    }
    return !facets_are_empty(solid);
}

// Gives the first basin that reaches the solid what is inside it, and passes what it cuts away to the others.
static void soak(Immersion *immersion, const PhysdWorld *world, const Piece *piece, Facets solid,
                 uint32_t first) {
    FacetPile *pile = &immersion->pile;
    while (first < immersion->basins.count &&
           !(pieces_match(piece, basin_piece(world, &immersion->basins.items[first])) &&
             basin_may_hold(immersion, &immersion->basins.items[first], solid))) {
        first++;
    }
    if (first == immersion->basins.count) {
        return;
    }
    Basin *basin = &immersion->basins.items[first];
    for (uint32_t i = 0; i < basin->sides.count && !facets_are_empty(solid); i++) {
        HalfSpace side = immersion->sides.items[basin->sides.first + i];
        if (first + 1 < immersion->basins.count) {
            uint32_t kept = pile->corners.count;
            soak(immersion, world, piece, facets_cut(pile, solid, half_space_opposite(side), 0), first + 1);
            pile->corners.count = kept;
        }
        solid = facets_cut(pile, solid, side, WET_CUT);
    }
    Moments moments = facets_moments(pile, solid);
    moment_sum_add(&basin->volume, &moments);
    EACH_FACET(pile, solid, facet) {
        if (pile->corners.items[facet].mark == WET_CUT) {
            waterline_add(immersion, basin, &pile->corners.items[facet]);
        }
    }
}

// With the given means of the squared distance from the centre along an axis, and along each other.
static Moments moments_about(double weight, Point center, Point axis, double along, double across) {
    Moments moments = {.weight = weight, .center = center};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            moments.spread[i][j] =
                (along - across) * point_axis(axis, i) * point_axis(axis, j) + (i == j ? across : 0.0);
        }
    }
    return moments;
}

// A spherical cap. False if more than one side cuts the ball.
static bool soak_ball(Immersion *immersion, Basin *basin, Point center, double r) {
    Point axis = immersion->up;
    double h = 2.0 * r; // of the cap
    for (uint32_t i = 0; i < basin->sides.count; i++) {
        HalfSpace side = immersion->sides.items[basin->sides.first + i];
        double depth = r - half_space_height(side, center);
        if (depth <= 0.0) {
            return true;
        }
        if (depth < 2.0 * r) {
            if (h < 2.0 * r) {
                return false;
            }
            h = depth;
            axis = side.normal;
        }
    }
    // Integrals over the height y from the cap's pole, where a slice has the area pi (2 r y - y^2).
    double fullness = r - h / 3.0;
    double mean = h * (2.0 * r / 3.0 - h / 4.0) / fullness;
    double along = h * h * (r / 2.0 - h / 5.0) / fullness - mean * mean;
    double across = h * (r * r / 3.0 - r * h / 4.0 + h * h / 20.0) / fullness;
    Moments cap =
        moments_about(PI * h * h * fullness, point_add_scaled(center, axis, mean - r), axis, along, across);
    moment_sum_add(&basin->volume, &cap);
    double rim_squared = h * (2.0 * r - h);
    Moments disc = moments_about(PI * rim_squared * double_max(point_dot(axis, immersion->up), 0.0),
                                 point_add_scaled(center, axis, h - r), axis, 0.0, rim_squared / 4.0);
    moment_sum_add(&basin->waterline, &disc);
    return true;
}

static bool piece_displaces(const Piece *piece) {
    return !piece->trigger && piece->shape.kind != SHAPE_SURFACE;
}

static void soak_piece(Immersion *immersion, const PhysdWorld *world, const Piece *piece, Pose pose,
                       Pose frame) {
    Basin *first = immersion->basins.items;
    if (piece->shape.kind == SHAPE_SPHERE) {
        if (immersion->basins.count == 1 && pieces_match(piece, basin_piece(world, first)) &&
            soak_ball(immersion, first, pose.position, piece->shape.radius)) {
            return;
        }
        pose.rotation = quat_conjugate(frame.rotation); // polygons that turned with it would steer it
    }
    immersion->pile.corners.count = 0;
    Facets solid = facets_of_shape(&immersion->pile, &piece->shape, FACETS_SAME_VOLUME);
    facets_move(&immersion->pile, solid, pose);
    soak(immersion, world, piece, solid, 0);
}

void immersion_measure(Immersion *immersion, const PhysdWorld *world, uint32_t body, Pose frame) {
    const Compound *compound = world_body_compound(world, body);
    Search search = {immersion, world, body, NONE, world_body_bounds(world, body)};
    immersion->basins.count = immersion->sides.count = 0;
    liquids_visit(world, search.bounds, list_basins, &search);
    array_sort(immersion->basins, compare_basins);
    double radius = 1.02 * compound->outer_radius; // polygons stand a little proud of a round shape
    uint32_t kept = 0;
    for (uint32_t i = 0; i < immersion->basins.count && kept < MAX_BASINS; i++) {
        immersion->basins.items[kept] = immersion->basins.items[i];
        kept += basin_find_sides(immersion, world, &immersion->basins.items[kept], frame, radius);
    }
    immersion->basins.count = kept;
    if (kept == 0) {
        return;
    }
    immersion->up = quat_unrotate_point(frame.rotation, world_up(world));
    Pose own = pose_relative(frame, *world_body_pose(world, body));
    for (const Piece *piece = compound->pieces; piece < compound->pieces + compound->piece_count; piece++) {
        if (piece_displaces(piece)) {
            soak_piece(immersion, world, piece, piece_world_pose(piece, &own), frame);
        }
    }
}

static double solid_volume(FacetPile *pile, const Compound *compound) {
    double volume = 0.0;
    for (const Piece *piece = compound->pieces; piece < compound->pieces + compound->piece_count; piece++) {
        if (piece_displaces(piece)) {
            pile->corners.count = 0;
            volume += facets_moments(pile, facets_of_shape(pile, &piece->shape, FACETS_SAME_VOLUME)).weight;
        }
    }
    return volume;
}

static PhysdImmersion summarize(Immersion *immersion, const PhysdWorld *world, uint32_t body) {
    const Compound *compound = world_body_compound(world, body);
    Pose frame =
        pose_compose(*world_body_pose(world, body), (Pose){point_from(compound->mass.center), QUAT_IDENTITY});
    immersion_measure(immersion, world, body, frame);
    PhysdImmersion summary = {0};
    double volume = 0.0, displaced = 0.0, most = 0.0;
    for (uint32_t i = 0; i < immersion->basins.count; i++) {
        const Basin *basin = &immersion->basins.items[i];
        double mass = basin->density * basin->volume.weight;
        volume += basin->volume.weight;
        displaced += mass;
        if (mass > most) {
            most = mass;
            summary.liquid = world_body_id(world, basin->body);
        }
    }
    summary.displaced = (float)displaced;
    summary.submerged =
        volume > 0.0 ? (float)double_min(volume / solid_volume(&immersion->pile, compound), 1.0) : 0.0f;
    return summary;
}

static PhysdImmersion try_summarize(Immersion *immersion, const PhysdWorld *world, uint32_t body) {
    if (setjmp(immersion->pile.escape->target) != 0) {
        return (PhysdImmersion){.submerged = NAN, .displaced = NAN};
    }
    return summarize(immersion, world, body);
}

PhysdImmersion physd_body_immersion(const PhysdWorld *world, PhysdBodyId id) {
    const Body *body = world_body(world, id.index);
    if (parts_count(world, PART_LIQUID) == 0 || !body->enabled) {
        return (PhysdImmersion){0};
    }
    if (body->soft > 0) {
        return soft_immersion(world, id.index);
    }
    Escape escape;
    Immersion immersion = {.pile.escape = &escape};
    PhysdImmersion summary = try_summarize(&immersion, world, id.index);
    raw_array_release(&immersion.pile.corners.raw, NULL);
    raw_array_release(&immersion.basins.raw, NULL);
    raw_array_release(&immersion.sides.raw, NULL);
    return summary;
}
