/* Virtual topologies: what can be asked of one. construct/topology.h makes them. */
#ifndef PLAIT_COMM_TOPOLOGY_H
#define PLAIT_COMM_TOPOLOGY_H

#include <stdbool.h>

#include "comm/comm.h"

/* MPI_UNWEIGHTED and MPI_WEIGHTS_EMPTY, as in C. */
#define PLAIT_NO_WEIGHTS ((int *)10)
#define PLAIT_EMPTY_WEIGHTS ((int *)11)

/* This process's neighbours, in the standard's order. They last as long as the communicator.
 * In a grid, entries 2d and 2d + 1 of both lists are the ranks below and above in dimension d,
 * and may be PLAIT_PROC_NULL or equal: what is sent in direction i arrives as entry i ^ 1. */
struct plait_neighbors {
    int indegree, outdegree;
    const int *sources, *destinations;
    bool is_cartesian;
};

/* Fails with MPI_ERR_TOPOLOGY if the communicator has no topology. */
int plait_topology_neighbors(const struct plait_comm *comm, struct plait_neighbors *out);

int plait_topology_test(struct plait_comm *comm, int *status);

int plait_dims_create(int nnodes, int ndims, int *dims);

int plait_cart_dim_get(struct plait_comm *comm, int *ndims);
int plait_cart_get(struct plait_comm *comm, int maxdims, int *dims, int *periods, int *coords);
int plait_cart_rank(struct plait_comm *comm, const int *coords, int *rank);
int plait_cart_coords(struct plait_comm *comm, int rank, int maxdims, int *coords);
int plait_cart_shift(struct plait_comm *comm, int direction, int disp, int *rank_source,
                     int *rank_dest);
int plait_cart_map(struct plait_comm *comm, int ndims, const int *dims, const int *periods,
                   int *newrank);

int plait_graph_dims_get(struct plait_comm *comm, int *nnodes, int *nedges);
int plait_graph_get(struct plait_comm *comm, int maxindex, int maxedges, int *index, int *edges);
int plait_graph_neighbors_count(struct plait_comm *comm, int rank, int *nneighbors);
int plait_graph_neighbors(struct plait_comm *comm, int rank, int maxneighbors, int *neighbors);
int plait_graph_map(struct plait_comm *comm, int nnodes, const int *index, const int *edges,
                    int *newrank);

int plait_dist_graph_neighbors_count(struct plait_comm *comm, int *indegree, int *outdegree,
                                     int *weighted);
int plait_dist_graph_neighbors(struct plait_comm *comm, int maxindegree, int *sources,
                               int *sourceweights, int maxoutdegree, int *destinations,
                               int *destweights);

#endif
