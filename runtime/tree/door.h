/* The ports at which a parent waits for its daemons. Whoever does not prove the secrets of the
 * ticket is dropped unheard. */
#ifndef PLAIT_RUNTIME_TREE_DOOR_H
#define PLAIT_RUNTIME_TREE_DOOR_H

#include "runtime/tree/cord.h"
#include "runtime/tree/ticket.h"

struct plait_door;

/* Takes over the cord of a daemon that says it is `node`, or else is on the host `name`. It may
 * destroy the door. */
typedef void plait_door_admit(void *state, struct plait_cord *cord, int node, const char *name);

/* Listens on each address of the control network. Returns NULL after describing a fault. */
struct plait_door *plait_door_create(struct event_base *loop, int expected, plait_door_admit *admit,
                                     void *state);
void plait_door_destroy(struct plait_door *door);

/* With no node and no patience. */
struct plait_ticket plait_door_ticket(const struct plait_door *door);

#endif
