/* The thread that serves other ranks' operations while the program computes. It runs only while a
 * window needs it, and the engine's lock is on for that time. */
#ifndef PLAIT_RMA_AGENT_H
#define PLAIT_RMA_AGENT_H

#include "rma/window.h"

/* The caller may not have the lock, so this must be the last that its procedure does. */
int plait_rma_agent_engage(struct plait_win *win);

void plait_rma_agent_dismiss(struct plait_win *win);

/* Ends the thread, once no window is left. */
void plait_rma_agent_stop(void);

#endif
