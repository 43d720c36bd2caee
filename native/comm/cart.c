/* Cartesian grids. The last dimension varies fastest. */
#include "comm/argument.h"
#include "comm/topology_data.h"

int plait_cart_check(const struct plait_comm *comm, int ndims, const int *dims, const int *periods,
                     int *nnodes)
{
    if (ndims < 0)
        return plait_fail(PLAIT_ERR_DIMS, "ndims is %d; it must be 0 or more", ndims);
    int error = plait_comm_check_intra(comm, "comm");
    if (!error)
        error = plait_argument_check_array(dims, "dims", ndims, "ndims");
    if (!error)
        error = plait_argument_check_array(periods, "periods", ndims, "ndims");
    if (error)
        return error;
    double product = 1; /* cannot wrap, and is exact while it matters */
    for (int i = 0; i < ndims; i++) {
        if (dims[i] <= 0)
            return plait_fail(PLAIT_ERR_DIMS,
                              "dims[%d] is %d; it must be 1 or more (MPI_Dims_create fills in 0s)",
                              i, dims[i]);
        product *= dims[i];
    }
    if (product > comm->size)
        return plait_fail(PLAIT_ERR_ARG, "dims make a grid of %.15g processes; %s has only %d",
                          product, plait_comm_label(comm), comm->size);
    *nnodes = (int)product;
    return PLAIT_OK;
}

static void find_coords(const struct plait_topology *grid, int rank, int *coords)
{
    for (int i = grid->cart.ndims - 1; i >= 0; i--) {
        coords[i] = rank % grid->cart.dims[i];
        rank /= grid->cart.dims[i];
    }
}

/* Brings a coordinate into the grid, or gives -1 if it lies past an edge. */
static int wrap(const struct plait_topology *grid, int dimension, int64_t coordinate)
{
    int length = grid->cart.dims[dimension];
    if (grid->cart.periods[dimension])
        return (int)((coordinate % length + length) % length);
    return coordinate >= 0 && coordinate < length ? (int)coordinate : -1;
}

/* `step` is the distance in ranks between neighbours in this dimension. */
static int shifted_rank(const struct plait_comm *comm, int dimension, int step, int64_t disp)
{
    int from = comm->topology->cart.coords[dimension];
    int to = wrap(comm->topology, dimension, from + disp);
    return to < 0 ? PLAIT_PROC_NULL : comm->rank + (to - from) * step;
}

int plait_cart_attach(struct plait_comm *comm, int ndims, const int *dims, const int *periods)
{
    struct plait_topology *grid = plait_topology_attach(comm, PLAIT_CART, 5 * (int64_t)ndims);
    if (!grid)
        return PLAIT_ERR_NO_MEM;
    int *own_dims = grid->numbers, *own_periods = own_dims + ndims, *coords = own_periods + ndims;
    int *neighbor = coords + ndims;
    for (int i = 0; i < ndims; i++) {
        own_dims[i] = dims[i];
        own_periods[i] = periods[i] != 0;
    }
    grid->cart.ndims = ndims;
    grid->cart.dims = own_dims;
    grid->cart.periods = own_periods;
    grid->cart.coords = coords;
    grid->neighbors = (struct plait_neighbors){2 * ndims, 2 * ndims, neighbor, neighbor, true};
    find_coords(grid, comm->rank, coords);
    for (int i = 0, step = comm->size; i < ndims; i++) {
        step /= dims[i];
        *neighbor++ = shifted_rank(comm, i, step, -1);
        *neighbor++ = shifted_rank(comm, i, step, 1);
    }
    return PLAIT_OK;
}

int plait_cart_dim_get(struct plait_comm *comm, int *ndims)
{
    int error = plait_topology_check(comm, PLAIT_CART);
    if (!error)
        *ndims = comm->topology->cart.ndims;
    return error;
}

static int check_maxdims(struct plait_comm *comm, int maxdims, int *ndims)
{
    int error = plait_cart_dim_get(comm, ndims);
    if (!error && maxdims < *ndims)
        return plait_fail(PLAIT_ERR_ARG, "maxdims is %d; the grid has %d dimensions", maxdims,
                          *ndims);
    return error;
}

int plait_cart_get(struct plait_comm *comm, int maxdims, int *dims, int *periods, int *coords)
{
    const struct plait_topology *grid = comm->topology;
    int n, error = check_maxdims(comm, maxdims, &n);
    if (!error)
        error = plait_topology_export(grid->cart.dims, n, dims, "dims", maxdims, "maxdims");
    if (!error)
        error =
            plait_topology_export(grid->cart.periods, n, periods, "periods", maxdims, "maxdims");
    if (!error)
        error = plait_topology_export(grid->cart.coords, n, coords, "coords", maxdims, "maxdims");
    return error;
}

int plait_cart_rank(struct plait_comm *comm, const int *coords, int *rank)
{
    int ndims, error = plait_cart_dim_get(comm, &ndims);
    if (!error)
        error = plait_argument_check_array(coords, "coords", ndims, "the number of dimensions");
    if (error)
        return error;
    const struct plait_topology *grid = comm->topology;
    int found = 0;
    for (int i = 0; i < ndims; i++) {
        int coordinate = wrap(grid, i, coords[i]);
        if (coordinate < 0)
            return plait_fail(PLAIT_ERR_ARG,
                              "coords[%d] is %d; that dimension is not periodic, and runs from 0 "
                              "to %d",
                              i, coords[i], grid->cart.dims[i] - 1);
        found = found * grid->cart.dims[i] + coordinate;
    }
    *rank = found;
    return PLAIT_OK;
}

int plait_cart_coords(struct plait_comm *comm, int rank, int maxdims, int *coords)
{
    int ndims, error = check_maxdims(comm, maxdims, &ndims);
    if (!error)
        error = plait_comm_check_rank(comm, rank, "rank");
    if (!error && ndims > 0)
        error = plait_argument_check_array(coords, "coords", maxdims, "maxdims");
    if (!error && ndims > 0)
        find_coords(comm->topology, rank, coords);
    return error;
}

int plait_cart_shift(struct plait_comm *comm, int direction, int disp, int *rank_source,
                     int *rank_dest)
{
    int ndims, error = plait_cart_dim_get(comm, &ndims);
    if (error)
        return error;
    if (direction < 0 || direction >= ndims)
        return plait_fail(PLAIT_ERR_DIMS,
                          "direction is %d; the grid has %d dimensions, numbered from 0", direction,
                          ndims);
    int step = 1;
    for (int i = direction + 1; i < ndims; i++)
        step *= comm->topology->cart.dims[i];
    *rank_source = shifted_rank(comm, direction, step, -(int64_t)disp);
    *rank_dest = shifted_rank(comm, direction, step, disp);
    return PLAIT_OK;
}

int plait_cart_map(struct plait_comm *comm, int ndims, const int *dims, const int *periods,
                   int *newrank)
{
    int nnodes, error = plait_cart_check(comm, ndims, dims, periods, &nnodes);
    if (!error)
        *newrank = comm->rank < nnodes ? comm->rank : PLAIT_UNDEFINED;
    return error;
}
