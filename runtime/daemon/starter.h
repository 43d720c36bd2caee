/* A virtual machine's standing daemon, in the place of ssh: it starts a daemon for each job. */
#ifndef PLAIT_RUNTIME_DAEMON_STARTER_H
#define PLAIT_RUNTIME_DAEMON_STARTER_H

#include "base/list.h"
#include "runtime/tree/tree.h"

struct plait_starter {
    struct plait_tree *tree;
    struct plait_list daemons;
};

void plait_starter_init(struct plait_starter *starter, struct plait_tree *tree);

/* Kills the daemons that are left. */
void plait_starter_release(struct plait_starter *starter);

/* Takes a START. If the daemon fails, the head gets the message back with the cause as its word. */
void plait_starter_start(struct plait_starter *starter, const struct plait_message *order);

/* Tells of a child's end. One that is no such daemon is ignored. */
void plait_starter_reaped(struct plait_starter *starter, pid_t pid, int wait_status);

#endif
