// The part of a rigid body that is in each liquid, found by cutting its pieces with the liquid's faces.
#ifndef PHYSICS_LIQUID_IMMERSION_H
#define PHYSICS_LIQUID_IMMERSION_H

#include "physics/geometry/facets.h"
#include "physics/liquid/liquids.h"

// One convex piece of a liquid, near the body. Everything is in the frame that the body is measured in.
typedef struct Basin {
    float density;
    uint32_t body, piece;
    Span sides;          // those that come near the body
    MomentSum volume;    // that the body displaces
    MomentSum waterline; // the area in which it crosses the surface, seen from above
} Basin;

typedef struct Immersion {
    FacetPile pile;
    ARRAY(Basin) basins; // the densest first: where liquids overlap, it is the one that counts
    ARRAY(HalfSpace) sides;
    Point up;
} Immersion;

// A rigid body that has been lifted in this tick, with what it is when dry.
typedef struct Lifted {
    uint32_t motion;
    float inverse_mass;
    Vec3 inverse_inertia;
} Lifted;

typedef struct LiquidScratch {
    Immersion immersion;
    ARRAY(Lifted) lifted;
    uint32_t seen; // how many of the awake motions
} LiquidScratch;

// Fills the basins, in a frame whose origin is the body's centre of mass. The pile must have its escape.
void immersion_measure(Immersion *immersion, const PhysdWorld *world, uint32_t body, Pose frame);

#endif
