// Building a tree in scratch memory, and keeping only the nodes that it used.
#include "physics/geometry/fixed_tree.h"

#include <stdlib.h>
#include <string.h>

// The header follows the nodes, in a slot that keeps the size a multiple of their alignment.
static size_t storage_size(uint32_t node_count) {
    return node_count * sizeof(TreeNode) + _Alignof(TreeNode);
}

bool fixed_tree_build(Tree *tree, TreeLeaf *leaves, uint32_t count) {
    TreeHeader header = {0};
    TreeNode *roomy = aligned_alloc(_Alignof(TreeNode), storage_size(tree_node_limit(count)));
    void *scratch = malloc(tree_scratch_size(count) + 1);
    TreeNode *nodes = NULL;
    if (roomy != NULL && scratch != NULL) {
        tree_build((Tree){&header, roomy, NULL}, leaves, count, TREE_CAREFUL, scratch);
        nodes = aligned_alloc(_Alignof(TreeNode), storage_size(header.node_count));
    }
    if (nodes != NULL) {
        memcpy(nodes, roomy, header.node_count * sizeof *nodes);
        *tree = (Tree){(TreeHeader *)(nodes + header.node_count), nodes, NULL};
        *tree->header = header;
    }
    free(roomy);
    free(scratch);
    return nodes != NULL;
}

size_t fixed_tree_bytes(Tree tree) {
    return tree.header == NULL ? 0 : storage_size(tree.header->node_count);
}

void fixed_tree_free(Tree tree) {
    free(tree.nodes);
}
