/* Heat spreading through a plate whose top edge is hot and whose other edges are cold.
 *
 *     mpicc -O2 heat.c -o heat && mpirun -n 4 ./heat
 *
 * Each rank owns a block of the plate, framed by a halo: copies of its neighbours' nearest cells.
 * The output is the same on any number of ranks, and from the Fortran and Java programs. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 96, COLUMNS = 128, STEPS = 2000, REPORT_EVERY = 500 };
#define HOT 100.0
#define BILLION 1000000000

struct block {
    MPI_Comm grid;
    int up, down, left, right; /* ranks; MPI_PROC_NULL at the plate's edges */
    int rows, columns;         /* without the halo */
    int width;                 /* with it */
    MPI_Datatype column;
    double *now, *next;
};

/* How many of `cells` fall to one of `parts`. */
static int share(int cells, int parts, int part)
{
    return cells / parts + (part < cells % parts);
}

static struct block create_block(void)
{
    struct block block;
    int size, dims[2] = {0, 0}, periods[2] = {0, 0}, coords[2];
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 2, dims);
    MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 1, &block.grid);
    MPI_Cart_get(block.grid, 2, dims, periods, coords);
    MPI_Cart_shift(block.grid, 0, 1, &block.up, &block.down);
    MPI_Cart_shift(block.grid, 1, 1, &block.left, &block.right);

    block.rows = share(ROWS, dims[0], coords[0]);
    block.columns = share(COLUMNS, dims[1], coords[1]);
    block.width = block.columns + 2;
    MPI_Type_vector(block.rows, 1, block.width, MPI_DOUBLE, &block.column);
    MPI_Type_commit(&block.column);

    size_t cells = (size_t)(block.rows + 2) * block.width;
    block.now = calloc(cells, sizeof(double));
    block.next = calloc(cells, sizeof(double));
    if (!block.now || !block.next) {
        MPI_Abort(MPI_COMM_WORLD, 1);
        exit(1);
    }
    /* Nothing is received at the plate's edges, so the halo there keeps the edge's temperature. */
    if (block.up == MPI_PROC_NULL)
        for (int j = 1; j <= block.columns; j++)
            block.now[j] = block.next[j] = HOT;
    return block;
}

static void destroy_block(struct block *block)
{
    free(block->now);
    free(block->next);
    MPI_Type_free(&block->column);
    MPI_Comm_free(&block->grid);
}

static double *cell(const struct block *block, int i, int j)
{
    return &block->now[i * block->width + j];
}

static void exchange_halo(const struct block *b)
{
    int rows = b->rows, columns = b->columns;
    MPI_Request requests[8];
    MPI_Irecv(cell(b, 0, 1), columns, MPI_DOUBLE, b->up, 0, b->grid, &requests[0]);
    MPI_Irecv(cell(b, rows + 1, 1), columns, MPI_DOUBLE, b->down, 0, b->grid, &requests[1]);
    MPI_Irecv(cell(b, 1, 0), 1, b->column, b->left, 0, b->grid, &requests[2]);
    MPI_Irecv(cell(b, 1, columns + 1), 1, b->column, b->right, 0, b->grid, &requests[3]);
    MPI_Isend(cell(b, 1, 1), columns, MPI_DOUBLE, b->up, 0, b->grid, &requests[4]);
    MPI_Isend(cell(b, rows, 1), columns, MPI_DOUBLE, b->down, 0, b->grid, &requests[5]);
    MPI_Isend(cell(b, 1, 1), 1, b->column, b->left, 0, b->grid, &requests[6]);
    MPI_Isend(cell(b, 1, columns), 1, b->column, b->right, 0, b->grid, &requests[7]);
    MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
}

/* Each cell takes the mean of its four neighbours. The order of the sum is fixed, and
 * no product is added to anything, so every language and processor gets the same bits. */
static void advance(struct block *b)
{
    for (int i = 1; i <= b->rows; i++) {
        for (int j = 1; j <= b->columns; j++) {
            double vertical = *cell(b, i - 1, j) + *cell(b, i + 1, j);
            double horizontal = *cell(b, i, j - 1) + *cell(b, i, j + 1);
            b->next[i * b->width + j] = 0.25 * (vertical + horizontal);
        }
    }
    double *old = b->now;
    b->now = b->next;
    b->next = old;
}

/* Temperatures are summed in whole billionths of a degree: integers add up alike in any order. */
static void report(const struct block *b, int step)
{
    int64_t sum = 0, peak = 0, plate_sum, plate_peak;
    for (int i = 1; i <= b->rows; i++) {
        for (int j = 1; j <= b->columns; j++) {
            int64_t billionths = (int64_t)(*cell(b, i, j) * BILLION);
            sum += billionths;
            peak = billionths > peak ? billionths : peak;
        }
    }
    MPI_Reduce(&sum, &plate_sum, 1, MPI_INT64_T, MPI_SUM, 0, b->grid);
    MPI_Reduce(&peak, &plate_peak, 1, MPI_INT64_T, MPI_MAX, 0, b->grid);

    int rank;
    MPI_Comm_rank(b->grid, &rank);
    if (rank == 0) {
        int64_t mean = plate_sum / ((int64_t)ROWS * COLUMNS);
        printf("step %4d: mean %12.9f, hottest %12.9f\n", step, (double)mean / BILLION,
               (double)plate_peak / BILLION);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    struct block block = create_block();
    for (int step = 1; step <= STEPS; step++) {
        exchange_halo(&block);
        advance(&block);
        if (step % REPORT_EVERY == 0)
            report(&block, step);
    }
    destroy_block(&block);
    MPI_Finalize();
    return 0;
}
