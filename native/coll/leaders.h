/* Algorithms in two tiers: the ranks of each host trade with its leader, and only leaders use the
 * network. Each tier has the algorithm that the table picks for it. */
#ifndef PLAIT_COLL_LEADERS_H
#define PLAIT_COLL_LEADERS_H

#include "coll/steps.h"

void plait_coll_barrier_by_leaders(struct plait_schedule *schedule, const struct plait_team *team);
void plait_coll_bcast_by_leaders(struct plait_schedule *schedule, const struct plait_view *view,
                                 int root, const struct plait_team *team);

/* These change the order of operands unless each host has one range of ranks. */
void plait_coll_reduce_by_leaders(struct plait_schedule *schedule, const struct plait_view *operand,
                                  const struct plait_view *result, int root,
                                  const struct plait_team *team);
void plait_coll_allreduce_by_leaders(struct plait_schedule *schedule,
                                     const struct plait_view *operand,
                                     const struct plait_view *result,
                                     const struct plait_team *team);

/* `own` is NULL if it is in place. The blocks of a gather and a scatter have one size. */
void plait_coll_gather_by_leaders(struct plait_schedule *schedule, const struct plait_view *own,
                                  const struct plait_split *blocks, int root,
                                  const struct plait_team *team);
void plait_coll_scatter_by_leaders(struct plait_schedule *schedule,
                                   const struct plait_split *blocks, const struct plait_view *own,
                                   int root, const struct plait_team *team);
void plait_coll_allgather_by_leaders(struct plait_schedule *schedule, const struct plait_view *own,
                                     const struct plait_split *blocks,
                                     const struct plait_team *team);

#endif
