/* Shared memory with a process of another job. The two have an anonymous file of their own, and a
 * socket that passes it, is their doorbell, and tells each when the other has ended.
 *
 * The one with the lower name calls the other's door, and shows the secret from its address. */
#ifndef PLAIT_TRANSPORT_SHM_PAIR_H
#define PLAIT_TRANSPORT_SHM_PAIR_H

#include "transport/shm/segment.h"

/* One process's part of the file. */
struct plait_shm_half {
    struct plait_shm_inbox *inbox;
    struct plait_shm_link *link; /* to the other */
};

struct plait_shm_pair {
    struct plait_name name;
    uint64_t pairing;
    int socket;
    bool calls, watched;
    size_t other_ring_size;
    char *memory; /* NULL until the two have met */
    size_t size;
    struct plait_shm_half own, other;
};

/* Opens the door, if that has not been done, and gives its address. */
int plait_shm_door_open(const struct plait_transport_host *host, size_t ring_size,
                        const void **address, size_t *size);
void plait_shm_door_close(void);

int plait_shm_pair_start(struct plait_shm_pair *pair, const struct plait_side *peer);

/* Once both have started, this is repeated until `memory` is set. */
int plait_shm_pair_meet(struct plait_shm_pair *pair);

/* Tells the other process that this is no fault. */
void plait_shm_pair_stop(struct plait_shm_pair *pair);

/* Wakes the other process if it is asleep. */
void plait_shm_pair_ring(struct plait_shm_pair *pair) PLAIT_COLD;

/* Silences the bells, and calls `ended` once for each pair whose other process has gone. Says
 * whether there was one. */
bool plait_shm_pairs_listen(void (*ended)(struct plait_shm_pair *pair));

#endif
