/* A binomial tree in which every subtree is a range of ranks, whichever rank is the root. So it
 * keeps the order of a reduction's operands, and gathers without rotating blocks. */
#ifndef PLAIT_COLL_TREE_H
#define PLAIT_COLL_TREE_H

#include "comm/comm.h"

struct plait_subtree {
    int root, first, count;
};

struct plait_tree {
    int parent; /* PLAIT_PROC_NULL at the root */
    struct plait_subtree own;
    int child_count;
    struct plait_subtree children[31]; /* the nearest first; each adjoins what came before */
};

/* This rank's place in the tree over the local group. */
PLAIT_INLINE void plait_tree_find(const struct plait_comm *comm, int root, struct plait_tree *tree)
{
    tree->parent = PLAIT_PROC_NULL;
    tree->own = (struct plait_subtree){comm->rank, comm->rank, 1};
    tree->child_count = 0;

    /* Aligned ranges merge in pairs. The root leads its range; the first rank leads any other. */
    for (int64_t width = 1; width < comm->size; width *= 2) {
        int first = (int)((comm->rank & -width) ^ width);
        if (first >= comm->size)
            continue;
        bool has_root = (root & -width) == first;
        struct plait_subtree other = {has_root ? root : first, first,
                                      width < comm->size - first ? (int)width : comm->size - first};
        if (comm->rank != root && (has_root || first < comm->rank)) {
            tree->parent = other.root;
            return;
        }
        tree->children[tree->child_count++] = other;
        tree->own.count += other.count;
        if (first < tree->own.first)
            tree->own.first = first;
    }
}

#endif
