/* Making an intercommunicator of two groups whose leaders can talk. Members that are of different
 * jobs are introduced to each other: they trade cards, and each pair gets a link. */
#ifndef PLAIT_CONSTRUCT_INTRODUCE_H
#define PLAIT_CONSTRUCT_INTRODUCE_H

#include <stddef.h>

#include "comm/comm.h"

/* The leaders' way to each other. */
struct plait_line {
    /* Both call it at the same point, and each knows how much the other sends. */
    int (*trade)(struct plait_line *line, const void *ours, size_t our_size, void *theirs,
                 size_t their_size);
    int error; /* the fault, just described, that keeps the leader from using it */
    bool refuses_overlap;
};

/* Collective over both groups; a fault of any member is returned by all. Of `line`, only
 * `refuses_overlap` matters at the other ranks. */
int plait_introduce(struct plait_comm *comm, int leader, struct plait_line *line,
                    struct plait_comm **intercomm);

/* Collective: all return the root's `error`, with its description. */
int plait_introduce_share_fault(struct plait_comm *comm, int root, int error);

#endif
