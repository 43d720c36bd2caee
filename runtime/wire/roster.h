/* Where the ranks of a job with several hosts run. mpirun makes the table once; each daemon keeps
 * it in an anonymous file, which its ranks map. */
#ifndef PLAIT_RUNTIME_WIRE_ROSTER_H
#define PLAIT_RUNTIME_WIRE_ROSTER_H

#include <stddef.h>
#include <stdint.h>

struct plait_roster_host {
    uint64_t identity;
    char name[72];
};

struct plait_roster_rank {
    uint32_t node; /* the number of its host's daemon */
    uint32_t local_rank;
};

struct plait_roster {
    uint32_t host_count, size;
    struct plait_roster_host hosts[]; /* by node; the ranks follow */
};

static inline size_t plait_roster_bytes(size_t host_count, size_t size)
{
    return sizeof(struct plait_roster) + host_count * sizeof(struct plait_roster_host) +
           size * sizeof(struct plait_roster_rank);
}

static inline struct plait_roster_rank *plait_roster_ranks(struct plait_roster *roster)
{
    return (struct plait_roster_rank *)(roster->hosts + roster->host_count);
}

#endif
