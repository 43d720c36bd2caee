/* The shared file pointer: a counter at one rank, which needs nothing of that rank to be used. */
#ifndef PLAIT_IO_SHARED_H
#define PLAIT_IO_SHARED_H

#include "comm/comm.h"

struct plait_shared_pointer;

/* Collective. `*out` is to be closed whenever it is set, even after a fault. */
int plait_shared_open(struct plait_comm *comm, struct plait_shared_pointer **out);
int plait_shared_close(struct plait_shared_pointer *pointer);

int plait_shared_advance(struct plait_shared_pointer *pointer, int64_t step, int64_t *before);

/* Collective: advances as if each rank had done so in turn, after all their earlier steps. */
int plait_shared_advance_in_order(struct plait_shared_pointer *pointer, int64_t step,
                                  int64_t *before);

/* Collective, once no rank is using the pointer. The last rank's `value` counts. */
int plait_shared_set(struct plait_shared_pointer *pointer, int64_t value);

#endif
