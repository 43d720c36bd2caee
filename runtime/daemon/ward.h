/* The head of a spawned job, towards the head that started it. In any other head it does nothing.
 */
#ifndef PLAIT_RUNTIME_DAEMON_WARD_H
#define PLAIT_RUNTIME_DAEMON_WARD_H

#include "runtime/daemon/daemon.h"
#include "runtime/tree/tree.h"

struct plait_ward {
    struct plait_tree *tree;
    const struct plait_plan *plan;
    struct plait_cord *cord;
    struct event *orphaned;
    int detached; /* ranks that are no longer connected to their parents */
    bool finished, failed_connected;
};

void plait_ward_init(struct plait_ward *ward, struct plait_tree *tree,
                     const struct plait_plan *plan);
void plait_ward_release(struct plait_ward *ward);

/* Whether any rank is still connected to its parents, or has yet to start. */
bool plait_ward_is_connected(const struct plait_ward *ward);

/* Tells the parent how many ranks start. */
void plait_ward_announce(struct plait_ward *ward);

/* Tells a parent that still waits that the job has ended. `why` may be NULL. */
void plait_ward_finish(struct plait_ward *ward, const char *why);

#endif
