// How matter is spread in space: mass, its centre and its second moments, in doubles.
#ifndef PHYSICS_GEOMETRY_MOMENTS_H
#define PHYSICS_GEOMETRY_MOMENTS_H

#include "physics/math/rotation.h"

typedef struct Moments {
    double weight; // a volume, or a mass once a density is applied
    Point center;
    // The mean of r r^T about the centre. Unlike the inertia tensor, it keeps a thin shape's small moment.
    double spread[3][3];
} Moments;

// With the given means of x^2, y^2 and z^2 about the centre.
Moments moments_diagonal(double weight, Point center, Point spread);

// Of a segment (2 corners), a triangle (3) or a tetrahedron (4) with this weight.
Moments moments_of_simplex(double weight, const Point *corners, int count);

Moments moments_transform(const Moments *moments, Pose pose);

// The principal moments of inertia for each unit of weight, and their axes.
void moments_principal(const Moments *moments, Vec3 *gyration, Quat *axes);

// Sums about a fixed origin, which should be near the matter. Weights may be negative.
typedef struct MomentSum {
    Point origin;
    double weight;
    Point first;
    double second[3][3];
} MomentSum;

void moment_sum_add(MomentSum *sum, const Moments *moments);

// Adds the tetrahedron between the origin and a triangle. Over a closed surface these give its inside.
void moment_sum_add_face(MomentSum *sum, Point a, Point b, Point c);

// All zero unless the weight is above zero.
Moments moment_sum_result(const MomentSum *sum);

#endif
