/* Making communicators that have a topology. Ranks keep their order, whatever `reorder` says. */
#ifndef PLAIT_CONSTRUCT_TOPOLOGY_H
#define PLAIT_CONSTRUCT_TOPOLOGY_H

#include "comm/topology.h"

int plait_cart_create(struct plait_comm *comm_old, int ndims, const int *dims, const int *periods,
                      int reorder, struct plait_comm **comm_cart);
int plait_cart_sub(struct plait_comm *comm, const int *remain_dims, struct plait_comm **newcomm);
int plait_graph_create(struct plait_comm *comm_old, int nnodes, const int *index, const int *edges,
                       int reorder, struct plait_comm **comm_graph);
int plait_dist_graph_create(struct plait_comm *comm_old, int n, const int *sources,
                            const int *degrees, const int *destinations, const int *weights,
                            struct plait_info *info, int reorder,
                            struct plait_comm **comm_dist_graph);
int plait_dist_graph_create_adjacent(struct plait_comm *comm_old, int indegree, const int *sources,
                                     const int *sourceweights, int outdegree,
                                     const int *destinations, const int *destweights,
                                     struct plait_info *info, int reorder,
                                     struct plait_comm **comm_dist_graph);

#endif
