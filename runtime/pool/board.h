/* The service names of a pool. */
#ifndef PLAIT_RUNTIME_POOL_BOARD_H
#define PLAIT_RUNTIME_POOL_BOARD_H

#include "base/list.h"
#include "runtime/tree/writer.h"

struct plait_publisher {
    void *owner;
    uint64_t errand;
};

/* Carries out an errand about a name on `board`, a list of its own. A RECALL sets `recalled`. */
int plait_board_serve(struct plait_list *board, void *owner, const struct plait_message *errand,
                      struct plait_writer *out, struct plait_publisher *recalled);

/* Withdraws the names that `owner` has published. */
void plait_board_drop(struct plait_list *board, const void *owner);

#endif
