/* A binomial tree in which every subtree is a range of ranks, whichever rank is the root. So it
 * keeps the order of a reduction's operands, and gathers without rotating blocks. */
#ifndef PLAIT_COLL_TREE_H
#define PLAIT_COLL_TREE_H

#include "coll/team.h"

struct plait_subtree {
    int root, first, count;
};

struct plait_tree {
    int parent; /* PLAIT_PROC_NULL at the root */
    struct plait_subtree own;
    int child_count;
    struct plait_subtree children[31]; /* the nearest first; each adjoins what came before */
};

/* This rank's place in the tree over a team. */
PLAIT_INLINE void plait_tree_find(const struct plait_team *team, int root, struct plait_tree *tree)
{
    tree->parent = PLAIT_PROC_NULL;
    tree->own = (struct plait_subtree){team->rank, team->rank, 1};
    tree->child_count = 0;

    /* Aligned ranges merge in pairs. The root leads its range; the first rank leads any other. */
    for (int64_t width = 1; width < team->size; width *= 2) {
        int first = (int)((team->rank & -width) ^ width);
        if (first >= team->size)
            continue;
        bool has_root = (root & -width) == first;
        struct plait_subtree other = {has_root ? root : first, first,
                                      width < team->size - first ? (int)width : team->size - first};
        if (team->rank != root && (has_root || first < team->rank)) {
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
