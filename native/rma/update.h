/* Atomic updates of a window's elements, by a direct origin or by the target for a distant one. */
#ifndef PLAIT_RMA_UPDATE_H
#define PLAIT_RMA_UPDATE_H

#include "rma/window.h"

/* Stands beside the handles of the predefined operations. Its input is the new element, and then
 * the one to compare with. */
#define PLAIT_RMA_SWAP 1

enum {
    PLAIT_RMA_PIECE = 30720,     /* the most bytes of one update; every element's size divides it */
    PLAIT_RMA_LARGEST_SWAP = 16, /* MPI_INTEGER16 */
};

struct plait_rma_update {
    int op;
    plait_op_kernel *kernel; /* NULL for MPI_REPLACE, MPI_NO_OP and a swap */
};

/* Updates `bytes` of the target's stream from `position` on. `before`, which only a swap cannot do
 * without, gets the old contents. */
void plait_rma_update(struct plait_rma_control *control, struct plait_rma_update update,
                      const struct plait_view *target, int64_t position, int64_t bytes,
                      const char *input, char *before);

#endif
