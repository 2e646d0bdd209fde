// Sends each search to the code for its instruction set.
#include "physics/spatial/search.h"

void tree_overlap(Tree tree, PhysdIsa isa, Bounds bounds, TreeVisitor *visit, void *context) {
    if (tree.header->leaf_count > 0) {
        ISA_CHOOSE(search_overlap, isa)(tree.nodes, &bounds, visit, context);
    }
}

double tree_cast(Tree tree, PhysdIsa isa, const TreeCast *cast, TreeCastVisitor *visit, void *context) {
    if (tree.header->leaf_count == 0 || cast->reach < 0.0) {
        return cast->reach;
    }
    return ISA_CHOOSE(search_cast, isa)(tree.nodes, cast, visit, context);
}

void tree_cast_batch(Tree tree, PhysdIsa isa, const TreeBatch *batch) {
    if (tree.header->leaf_count > 0) {
        ISA_CHOOSE(search_batch, isa)(tree.nodes, batch);
    }
}
