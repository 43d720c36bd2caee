/* The target's half of the messages in channel.h. */
#ifndef PLAIT_RMA_SERVE_H
#define PLAIT_RMA_SERVE_H

#include "rma/window.h"

/* Counts requests for a lock: where one has come, more are likely to. */
extern PLAIT_PRIVATE atomic_uint plait_rma_lock_requests;

/* Starts to take messages. It may be called again. */
void plait_rma_serve_start(void);

/* Grants this rank's lock to those in its queue whose turn has come. */
void plait_rma_serve_lock_queue(struct plait_win *win);

#endif
