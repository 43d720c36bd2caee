/* The service names of a pool. */
#ifndef PLAIT_RUNTIME_POOL_BOARD_H
#define PLAIT_RUNTIME_POOL_BOARD_H

#include "base/list.h"
#include "runtime/tree/writer.h"

/* Carries out an errand PUBLISH, UNPUBLISH or LOOKUP on `board`, a list of its own. */
int plait_board_serve(struct plait_list *board, const void *owner,
                      const struct plait_message *errand, struct plait_writer *out);

/* Withdraws the names that `owner` has published. */
void plait_board_drop(struct plait_list *board, const void *owner);

#endif
