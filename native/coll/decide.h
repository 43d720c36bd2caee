/* Which algorithm a collective uses. The choice rests only on values that all ranks share. */
#ifndef PLAIT_COLL_DECIDE_H
#define PLAIT_COLL_DECIDE_H

#include "coll/team.h"

enum plait_collective {
    PLAIT_COLL_ALLGATHER,
    PLAIT_COLL_ALLGATHERV,
    PLAIT_COLL_ALLREDUCE,
    PLAIT_COLL_ALLTOALL,
    PLAIT_COLL_ALLTOALLV,
    PLAIT_COLL_BARRIER,
    PLAIT_COLL_BCAST,
    PLAIT_COLL_GATHER,
    PLAIT_COLL_GATHERV,
    PLAIT_COLL_REDUCE,
    PLAIT_COLL_REDUCE_SCATTER,
    PLAIT_COLL_SCAN,
    PLAIT_COLL_SCATTER,
    PLAIT_COLL_SCATTERV,
    PLAIT_COLL_COUNT,
};

enum plait_algorithm {
    PLAIT_ALGORITHM_BINOMIAL,
    PLAIT_ALGORITHM_BRUCK,
    PLAIT_ALGORITHM_CHAIN,
    PLAIT_ALGORITHM_DIRECT, /* every rank to every other, in one round */
    PLAIT_ALGORITHM_DISSEMINATION,
    PLAIT_ALGORITHM_FLAT,    /* between one rank and all others */
    PLAIT_ALGORITHM_LEADERS, /* through one rank of each host */
    PLAIT_ALGORITHM_PAIRWISE,
    PLAIT_ALGORITHM_RECURSIVE_DOUBLING,
    PLAIT_ALGORITHM_RECURSIVE_HALVING,
    PLAIT_ALGORITHM_RING,
    PLAIT_ALGORITHM_SCATTER_ALLGATHER,
    PLAIT_ALGORITHM_SHARED, /* ranks read what others have put in shared memory */
    PLAIT_ALGORITHM_COUNT,
};

/* `bytes` is the size of one block for a gather, a scatter and an all-to-all, 0 where ranks do not
 * share it, and otherwise the size of the whole buffer. */
enum plait_algorithm plait_coll_decide(enum plait_collective collective,
                                       const struct plait_team *team, int64_t bytes);

/* coll_allreduce_segment_size */
extern int64_t plait_coll_segment_size;

#endif
