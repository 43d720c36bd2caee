/* What MPI_Comm_spawn asks for, in the terms of a command line. */
#ifndef PLAIT_RUNTIME_LAUNCH_SPAWNING_H
#define PLAIT_RUNTIME_LAUNCH_SPAWNING_H

#include "runtime/daemon/daemon.h"
#include "runtime/launch/options.h"
#include "runtime/wire/message.h"

/* Its strings point into the messages. */
struct plait_order {
    struct plait_options options;
    struct plait_demand demand;
    const char *pool, *port, *directory;
    const char **folders; /* for each program, the info key "path" or NULL */
    void *blocks[2];      /* of the messages, if it has received them */
};

/* `order` starts zeroed. Release it after a failure too. */
int plait_order_read(const struct plait_message *heritage, const struct plait_message *errand,
                     struct plait_order *order);
void plait_order_release(struct plait_order *order);

/* Reads the order from standard input. A fault is sent back. */
int plait_order_receive(struct plait_order *order);

/* Completes a plan that was made from the order's options. */
void plait_order_apply(const struct plait_order *order, struct plait_plan *plan);

#endif
