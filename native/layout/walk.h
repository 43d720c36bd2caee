/* Walks any piece of a shape's stream, handing its runs to the kernels in as few calls as it can.
 * It keeps no state: finding a piece costs a division or a binary search at each level. */
#ifndef PLAIT_LAYOUT_WALK_H
#define PLAIT_LAYOUT_WALK_H

#include "layout/runs.h"
#include "layout/shape.h"

struct plait_walk {
    bool unpack;
    /* Unless it is NULL, this gets the runs: their addresses are then offsets into a memory. */
    void (*divert)(const struct plait_walk *walk, const struct plait_runs *runs);
};

/* `bytes` of a shape's stream, from `offset`, which are to be copied to or from `stream`. */
struct plait_piece {
    int64_t offset, bytes;
    char *stream;
};

/* The piece is not empty. */
void plait_walk_shape(const struct plait_walk *walk, const struct plait_shape *shape,
                      uintptr_t base, const struct plait_piece *piece);

/* The same for a strided or indexed node, whose first byte is at `at`. */
void plait_walk_items(const struct plait_walk *walk, const struct plait_node *node, uintptr_t at,
                      const struct plait_piece *piece);

#endif
