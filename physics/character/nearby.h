// The solids around a character, gathered once and then swept against many times. All is in the character's
// own frame, whose Y axis is up.
#ifndef PHYSICS_CHARACTER_NEARBY_H
#define PHYSICS_CHARACTER_NEARBY_H

#include "physics/world/world.h"

// In m. A sweep stops this far short, but passes what comes no more than the slack nearer, as a seam does.
#define SKIN 5e-4
#define SKIN_SLACK 1e-4

// A convex piece, or one triangle of a surface.
typedef struct Obstacle {
    uint32_t body, piece, triangle;
    Bounds bounds;
    bool moving;        // its body is awake
    bool one_sided;     // a heightfield's
    float allowance;    // m of overlap that are the solver's to undo
    float thickness;    // m of skin round a soft body's triangle
    const Shape *shape; // NULL for a triangle
    union {
        Pose pose;
        struct {
            Point corners[3], normal;
        };
    };
} Obstacle;

typedef ARRAY(Obstacle) Obstacles;

typedef struct Nearby {
    PhysdWorld *world;
    uint32_t body;    // the character's
    uint32_t support; // or NONE
    uint32_t ignored; // or NONE: a body that is left out
    Pose frame;
    bool turned;   // its axes are not the world's
    Bounds region; // all that reaches into it is listed
    Obstacles *obstacles;
    bool still_only; // sweeps pass through the support, and what is awake
} Nearby;

typedef struct Hit {
    double fraction;   // of a sweep; 1 if it is clear
    double separation; // negative for an overlap
    Point normal;      // out of the obstacle
    Point point;       // on it
    uint32_t body;     // NONE for no hit
    uint32_t piece;
} Hit;

#define NO_HIT ((Hit){.fraction = 1.0, .body = NONE})

static inline bool hit_found(const Hit *hit) {
    return hit->body != NONE;
}

// `shape` is an upright capsule or a sphere, here and below, and `at` its centre.
Bounds shape_bounds_at(const Shape *shape, Point at, float margin);

void nearby_cover(Nearby *nearby, Bounds bounds);

// The first obstacle on the way. One that it overlaps from the start only keeps it from going deeper.
Hit nearby_sweep(Nearby *nearby, const Shape *shape, Point at, Point travel);

// Likewise, of one body.
Hit nearby_sweep_body(Nearby *nearby, const Shape *shape, Point at, Point travel, uint32_t body);

// The nearest place on a body, if there is one within reach.
Hit nearby_nearest(Nearby *nearby, const Shape *shape, Point at, uint32_t body, double reach);

// The deepest overlap that is more than rounding, if there is one.
Hit nearby_overlap(Nearby *nearby, const Shape *shape, Point at);

// Whether a straight line meets nothing but what it starts inside.
bool nearby_is_in_sight(Nearby *nearby, Point from, Point to);

// A ray. From inside a solid it gives a hit with a negative separation.
Hit nearby_ray(Nearby *nearby, Point from, Point travel);

#endif
