/* What a job asks of a pool, and how much of that fits. */
#ifndef PLAIT_RUNTIME_POOL_DEMAND_H
#define PLAIT_RUNTIME_POOL_DEMAND_H

#include "runtime/place/place.h"

struct plait_demand {
    const struct plait_program *programs;
    int count;
    const char **soft; /* for each program, the info key of that name or NULL; may be NULL */
    struct plait_lease lease;
};

/* Gives the largest count from 1 to `limit` that a list of triplets such as "1:4,8:64:8" has, or 0.
 */
int plait_soft_choose(const char *text, int limit, int *out);

/* Places the job, with fewer ranks where that is allowed and needed: the last program gives way
 * first. The counts stay in the hosts' wishes. */
int plait_demand_fit(const struct plait_demand *demand, struct plait_hosts *hosts,
                     struct plait_map *out);

#endif
