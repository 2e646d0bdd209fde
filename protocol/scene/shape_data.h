// The values that only shapes have: sizes, points, triangles and heights.
#ifndef PROTOCOL_SCENE_SHAPE_DATA_H
#define PROTOCOL_SCENE_SHAPE_DATA_H

#include "protocol/schema/schema.h"

typedef struct ShapeSize {
    PhysdVec3 extents;
    bool flat; // given as [x,z]
} ShapeSize;

typedef struct Heights {
    List list;           // of float
    uint32_t row_length; // 0 unless they were given as an array for each row
} Heights;

extern const Type shape_size_type; // a ShapeSize
extern const Type points_type;     // a List of PhysdPoint
extern const Type triangles_type;  // a List of uint32_t[3]
extern const Type heights_type;    // Heights

#endif
