/* Random grids, checked by coordinates. test: ranks=1,4,9 */
#include "construct/members.h"

enum { MOST_DIMS = 4 };

static int ndims, dims[MOST_DIMS], periods[MOST_DIMS];

static int coordinate(int rank, int dimension)
{
    for (int i = ndims - 1; i > dimension; i--)
        rank /= dims[i];
    return rank % dims[dimension];
}

static int shifted(MPI_Comm grid, int dimension, int disp)
{
    int coords[MOST_DIMS], rank;
    MPI_Cart_coords(grid, rank_in(grid), MOST_DIMS, coords);
    int moved = coords[dimension] += disp;
    if (!periods[dimension] && (moved < 0 || moved >= dims[dimension]))
        return MPI_PROC_NULL;
    MPI_Cart_rank(grid, coords, &rank);
    for (int i = 0; i < ndims; i++)
        CHECK_EQUAL(coordinate(rank, i), (coords[i] + 10 * dims[i]) % dims[i]);
    return rank;
}

static void test_queries(MPI_Comm grid)
{
    int kind, count, got_dims[MOST_DIMS], got_periods[MOST_DIMS], coords[MOST_DIMS];
    MPI_Topo_test(grid, &kind);
    MPI_Cartdim_get(grid, &count);
    CHECK(kind == MPI_CART && count == ndims);
    MPI_Cart_get(grid, MOST_DIMS, got_dims, got_periods, coords);
    for (int i = 0; i < ndims; i++) {
        CHECK(got_dims[i] == dims[i] && got_periods[i] == periods[i]);
        CHECK_EQUAL(coords[i], coordinate(rank_in(grid), i));
        for (int disp = -4; disp <= 4; disp++) {
            int source, dest;
            MPI_Cart_shift(grid, i, disp, &source, &dest);
            CHECK_EQUAL(source, shifted(grid, i, -disp));
            CHECK_EQUAL(dest, shifted(grid, i, disp));
        }
    }
}

static void test_subgrid(MPI_Comm grid, int mask)
{
    int remain[MOST_DIMS], kept = 0, got_dims[MOST_DIMS], got_periods[MOST_DIMS], coords[MOST_DIMS];
    struct members members = {0};
    for (int i = 0; i < MOST_DIMS; i++)
        remain[i] = mask & (1 << i);
    for (int other = 0; other < size_of(grid); other++) {
        int apart = 0;
        for (int i = 0; i < ndims; i++)
            apart |= !remain[i] && coordinate(other, i) != coordinate(rank_in(grid), i);
        if (!apart)
            members.ranks[members.count++] = other;
    }
    MPI_Comm part;
    MPI_Cart_sub(grid, remain, &part);
    MPI_Cart_get(part, MOST_DIMS, got_dims, got_periods, coords);
    for (int i = 0; i < ndims; i++) {
        if (!remain[i])
            continue;
        CHECK(got_dims[kept] == dims[i] && got_periods[kept] == periods[i]);
        CHECK_EQUAL(coords[kept++], coordinate(rank_in(grid), i));
    }
    check_and_free(part, members);
}

static void test_random_grid(void)
{
    int size = size_of(MPI_COMM_WORLD), nnodes = size - (int)check_below(size) / 3, mapped;
    int mask = (int)check_below(1 << MOST_DIMS);
    ndims = (int)check_below(MOST_DIMS + 1);
    nnodes = ndims ? nnodes : 1;
    for (int i = 0; i < ndims; i++) {
        dims[i] = 0;
        periods[i] = (int)check_below(2);
    }
    MPI_Dims_create(nnodes, ndims, dims);
    MPI_Comm grid, twin;
    MPI_Cart_create(MPI_COMM_WORLD, ndims, dims, periods, 1, &grid);
    MPI_Cart_map(MPI_COMM_WORLD, ndims, dims, periods, &mapped);
    if (rank_in(MPI_COMM_WORLD) >= nnodes) {
        CHECK(grid == MPI_COMM_NULL && mapped == MPI_UNDEFINED);
        return;
    }
    CHECK_EQUAL(mapped, rank_in(grid));
    MPI_Comm_dup(grid, &twin);
    check_and_free(grid, members_from(0, 1, nnodes));
    test_queries(twin);
    test_subgrid(twin, mask);
    MPI_Comm_free(&twin);
}

static void test_faults(void)
{
    MPI_Comm line, world = MPI_COMM_WORLD;
    int size = size_of(world), open[] = {0, 0}, number;
    return_faults();
    CHECK_FAULT(MPI_Cart_create(world, 2, (int[]){65536, 65536}, open, 0, &line), MPI_ERR_ARG,
                "4294967296 processes");
    CHECK_FAULT(MPI_Cart_create(world, 2, open, open, 0, &line), MPI_ERR_DIMS, "dims[0] is 0");
    CHECK_FAULT(MPI_Cartdim_get(world, &number), MPI_ERR_TOPOLOGY, "has no topology");
    MPI_Cart_create(world, 1, &size, open, 0, &line);
    CHECK_FAULT(MPI_Cart_rank(line, &size, &number), MPI_ERR_ARG, "not periodic");
    CHECK_FAULT(MPI_Cart_coords(line, size, 1, &number), MPI_ERR_RANK, "rank is");
    CHECK_FAULT(MPI_Cart_coords(line, 0, 0, &number), MPI_ERR_ARG, "maxdims is 0");
    CHECK_FAULT(MPI_Cart_shift(line, 1, 1, &number, &number), MPI_ERR_DIMS, "direction is 1");
    CHECK_FAULT(MPI_Graphdims_get(line, &number, &number), MPI_ERR_TOPOLOGY, "has a Cartesian");
    CHECK_OK(MPI_Cart_shift(line, 0, INT32_MIN, &open[0], &open[1]));
    CHECK(open[0] == MPI_PROC_NULL && open[1] == MPI_PROC_NULL);
    MPI_Comm_free(&line);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    check_seed(3);
    for (int round = 0; round < 60; round++)
        test_random_grid();
    test_faults();
    return MPI_Finalize();
}
