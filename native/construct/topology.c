/* Grids and graphs. Every process can work out its new group, so only the context is sent. */
#include "construct/topology.h"

#include "comm/argument.h"
#include "comm/topology_data.h"
#include "construct/context.h"

static int make_for_ranks(struct plait_comm *comm, int count, const int *ranks,
                          struct plait_comm **newcomm)
{
    struct plait_group *group;
    int error = plait_group_select(comm->group, count, ranks, &group);
    if (error)
        return error;
    error = plait_context_make_comm(comm, group, newcomm);
    plait_object_release(&group->object);
    return error;
}

static int make_for_first(struct plait_comm *comm, int count, struct plait_comm **newcomm)
{
    int *ranks = plait_allocate(count, sizeof *ranks, "a group");
    if (!ranks)
        return PLAIT_ERR_NO_MEM;
    for (int rank = 0; rank < count; rank++)
        ranks[rank] = rank;
    int error = make_for_ranks(comm, count, ranks, newcomm);
    free(ranks);
    return error;
}

int plait_cart_create(struct plait_comm *comm_old, int ndims, const int *dims, const int *periods,
                      int reorder, struct plait_comm **comm_cart)
{
    (void)reorder;
    struct plait_comm *made = NULL;
    int nnodes, error = plait_cart_check(comm_old, ndims, dims, periods, &nnodes);
    if (!error)
        error = make_for_first(comm_old, nnodes, &made);
    if (!error && made)
        error = plait_cart_attach(made, ndims, dims, periods);
    return plait_context_deliver(error, made, comm_cart);
}

int plait_graph_create(struct plait_comm *comm_old, int nnodes, const int *index, const int *edges,
                       int reorder, struct plait_comm **comm_graph)
{
    (void)reorder;
    struct plait_comm *made = NULL;
    int error = plait_graph_check(comm_old, nnodes, index, edges);
    if (!error)
        error = make_for_first(comm_old, nnodes, &made);
    if (!error && made)
        error = plait_graph_attach(made, nnodes, index, edges);
    return plait_context_deliver(error, made, comm_graph);
}

/* Lists the ranks that differ from this one in the remaining dimensions only, and counts them. */
static int list_subgrid(const struct plait_comm *comm, const int *remain_dims, int *ranks)
{
    const struct plait_topology *grid = comm->topology;
    int count = 1, step = 1, corner = comm->rank;
    ranks[0] = 0;
    for (int i = grid->cart.ndims - 1; i >= 0; step *= grid->cart.dims[i--]) {
        if (!remain_dims[i])
            continue;
        corner -= grid->cart.coords[i] * step;
        for (int j = count; j < count * grid->cart.dims[i]; j++)
            ranks[j] = ranks[j - count] + step;
        count *= grid->cart.dims[i];
    }
    for (int j = 0; j < count; j++)
        ranks[j] += corner;
    return count;
}

int plait_cart_sub(struct plait_comm *comm, const int *remain_dims, struct plait_comm **newcomm)
{
    int ndims, error = plait_cart_dim_get(comm, &ndims);
    if (!error)
        error = plait_argument_check_array(remain_dims, "remain_dims", ndims,
                                           "the number of dimensions");
    if (error)
        return error;
    int *dims = plait_allocate(2 * (int64_t)ndims + comm->size, sizeof *dims, "a subgrid");
    if (!dims)
        return PLAIT_ERR_NO_MEM;
    int *periods = dims + ndims, *ranks = periods + ndims, kept = 0;
    for (int i = 0; i < ndims; i++) {
        if (remain_dims[i]) {
            dims[kept] = comm->topology->cart.dims[i];
            periods[kept++] = comm->topology->cart.periods[i];
        }
    }
    struct plait_comm *made = NULL;
    error = make_for_ranks(comm, list_subgrid(comm, remain_dims, ranks), ranks, &made);
    if (!error)
        error = plait_cart_attach(made, kept, dims, periods);
    free(dims);
    return plait_context_deliver(error, made, newcomm);
}
