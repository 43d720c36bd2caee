/* Who a process is, and where. */
#ifndef PLAIT_BASE_NAME_H
#define PLAIT_BASE_NAME_H

#include <stdbool.h>
#include <stdint.h>

/* Means the same in every process, so it can be sent as it is. */
struct plait_name {
    uint64_t job; /* random, chosen when the job is launched */
    int64_t rank; /* in that job */
};

struct plait_place {
    struct plait_name name;
    uint64_t host;  /* equal where kernel and network namespace are the same */
    int local_rank; /* among its job's ranks on that host */
};

static inline bool plait_name_equal(struct plait_name a, struct plait_name b)
{
    return a.job == b.job && a.rank == b.rank;
}

#endif
