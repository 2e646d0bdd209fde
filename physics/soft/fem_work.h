// What the finite-element solver keeps in a world's scratch. None of it changes a result. The records are
// defined in fem_records.h, which the rest of the engine need not see.
#ifndef PHYSICS_SOFT_FEM_WORK_H
#define PHYSICS_SOFT_FEM_WORK_H

#include "physics/base/array.h"

typedef struct FemScratch {
    // Kept from tick to tick, and dropped together.
    ARRAY(struct FemSystem) systems;
    ARRAY(struct FemElement) elements;
    ARRAY(float) numbers;
    IndexArray indices;
    uint64_t uses; // counts the ticks that used any

    // Of the group that is being solved.
    ARRAY(struct FemBody) bodies; // by run
    ARRAY(char) lanes;
    ARRAY(float) vectors;
    ARRAY(struct FemRow) rows;
    ARRAY(struct FemTouch) touches;
    IndexArray touch_of; // by particle
    ARRAY(float) pushes, responses;

    ARRAY(double) unfactorised;
    ARRAY(float) ordered;
} FemScratch;

#define FEM_SCRATCH_ARRAYS(X) \
    X(soft.fem.systems)       \
    X(soft.fem.elements)      \
    X(soft.fem.numbers)       \
    X(soft.fem.indices)       \
    X(soft.fem.bodies)        \
    X(soft.fem.lanes)         \
    X(soft.fem.vectors)       \
    X(soft.fem.rows)          \
    X(soft.fem.touches)       \
    X(soft.fem.touch_of)      \
    X(soft.fem.pushes)        \
    X(soft.fem.responses)     \
    X(soft.fem.unfactorised)  \
    X(soft.fem.ordered)

#endif
