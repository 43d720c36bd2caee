/* A new daemon's way to its parent. */
#ifndef PLAIT_RUNTIME_TREE_DIAL_H
#define PLAIT_RUNTIME_TREE_DIAL_H

#include "runtime/tree/cord.h"
#include "runtime/tree/ticket.h"

/* Tries all the ticket's addresses at once, and runs the loop until one leads to the parent. That
 * cord is trusted with `calls`. Returns NULL after describing a fault, which starts with
 * `complaint`. */
struct plait_cord *plait_dial(struct event_base *loop, const struct plait_ticket *ticket,
                              const char *host_name, const char *complaint,
                              const struct plait_cord_calls *calls, void *state);

#endif
