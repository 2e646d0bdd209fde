// The searches of tree.h, once for each instruction set. The tree is not empty.
#ifndef PHYSICS_SPATIAL_SEARCH_H
#define PHYSICS_SPATIAL_SEARCH_H

#include "physics/base/isa.h"
#include "physics/spatial/tree.h"

typedef void SearchOverlap(const TreeNode *nodes, const Bounds *bounds, TreeVisitor *visit, void *context);
ISA_DECLARE(SearchOverlap, search_overlap);

typedef double SearchCast(const TreeNode *nodes, const TreeCast *cast, TreeCastVisitor *visit, void *context);
ISA_DECLARE(SearchCast, search_cast);

typedef void SearchBatch(const TreeNode *nodes, const TreeBatch *batch);
ISA_DECLARE(SearchBatch, search_batch);

#endif
