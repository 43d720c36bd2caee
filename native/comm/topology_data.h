/* How a topology is stored and built. It never changes, so duplicates share it. */
#ifndef PLAIT_COMM_TOPOLOGY_DATA_H
#define PLAIT_COMM_TOPOLOGY_DATA_H

#include "comm/topology.h"

struct plait_topology {
    int references;
    int kind; /* PLAIT_CART, PLAIT_GRAPH or PLAIT_DIST_GRAPH */
    struct plait_neighbors neighbors;
    union {
        struct {
            int ndims;
            const int *dims, *periods, *coords;
        } cart;
        struct {
            int nnodes;
            const int *starts, *edges; /* node i has edges starts[i] to starts[i + 1] - 1 */
        } graph;
        struct {
            const int *sources, *destinations; /* both NULL in a graph without weights */
        } weights;
    };
    int numbers[]; /* what the pointers point into */
};

/* The edges that enter or leave one process. `weights` may be PLAIT_NO_WEIGHTS. */
struct plait_edges {
    int degree;
    const int *ranks, *weights;
};

/* Check a grid or a graph against the communicator that is to hold it. */
int plait_cart_check(const struct plait_comm *comm, int ndims, const int *dims, const int *periods,
                     int *nnodes);
int plait_graph_check(const struct plait_comm *comm, int nnodes, const int *index,
                      const int *edges);

/* Give a new communicator its topology, from checked arguments. */
int plait_cart_attach(struct plait_comm *comm, int ndims, const int *dims, const int *periods);
int plait_graph_attach(struct plait_comm *comm, int nnodes, const int *index, const int *edges);
int plait_dist_graph_attach(struct plait_comm *comm, const struct plait_edges *in,
                            const struct plait_edges *out);

/* For those three: a topology with room for `count` numbers, or NULL with the fault described. */
struct plait_topology *plait_topology_attach(struct plait_comm *comm, int kind, int64_t count);

/* Refuses a communicator whose topology is not of this kind. */
int plait_topology_check(const struct plait_comm *comm, int kind);

/* Fills the program's array `to`, of `room` entries, with as many of `count` numbers as fit. */
int plait_topology_export(const int *from, int count, int *to, const char *name, int room,
                          const char *room_name);

/* Both accept NULL. */
struct plait_topology *plait_topology_share(struct plait_topology *topology);
void plait_topology_release(struct plait_topology *topology);

#endif
