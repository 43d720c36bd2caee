/* The open errands of this host's ranks: each goes to the head, and its outcomes come back. */
#ifndef PLAIT_RUNTIME_DAEMON_ERRANDS_H
#define PLAIT_RUNTIME_DAEMON_ERRANDS_H

#include "base/list.h"
#include "runtime/tree/tree.h"

struct plait_errands {
    struct plait_tree *tree;
    struct plait_list open;
    uint32_t count; /* so far */
};

void plait_errands_init(struct plait_errands *errands, struct plait_tree *tree);
void plait_errands_release(struct plait_errands *errands);

/* Takes over the socket. */
void plait_errands_open(struct plait_errands *errands, int socket, int rank);

/* Hands an outcome to its asker, if that still listens. */
void plait_errands_answer(struct plait_errands *errands, const struct plait_message *outcome);

/* Takes a name that was unpublished elsewhere from this host too. */
void plait_errands_withdraw(const struct plait_message *message);

/* At the head: sends a message to the host of the errand `message.job`. */
void plait_errands_route(struct plait_tree *tree, struct plait_message message);

/* Likewise sends an outcome on its way, or makes one of the fault that was described last. */
void plait_outcome_route(struct plait_tree *tree, struct plait_message outcome);
void plait_outcome_fail(struct plait_tree *tree, uint64_t errand, int error);

#endif
