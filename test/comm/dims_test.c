/* MPI_Dims_create against a search of every factoring. test: ranks=0 */
#include "comm/faults.h"

enum { MOST_DIMS = 6 };

static int trial[MOST_DIMS], best[MOST_DIMS];

static void search(int rest, int position, int ndims)
{
    if (position == ndims) {
        int gain = best[0] - best[ndims - 1] - (trial[0] - trial[ndims - 1]);
        for (int i = ndims - 1; i >= 0 && gain == 0; i--)
            gain = trial[i] - best[i];
        if (rest == 1 && (!best[0] || gain > 0))
            memcpy(best, trial, sizeof best);
        return;
    }
    for (int factor = 1; factor <= rest && (!position || factor <= trial[position - 1]); factor++) {
        trial[position] = factor;
        if (rest % factor == 0)
            search(rest / factor, position + 1, ndims);
    }
}

static void check_dims(int nnodes, int ndims, int *dims, const int *want)
{
    CHECK_OK(MPI_Dims_create(nnodes, ndims, dims));
    for (int i = 0; i < ndims; i++)
        CHECK_EQUAL(dims[i], want[i]);
}

static void check_is_factoring(int nnodes, int ndims)
{
    int dims[40] = {0};
    int64_t product = 1;
    CHECK_OK(MPI_Dims_create(nnodes, ndims, dims));
    for (int i = 0; i < ndims; i++) {
        CHECK(i == 0 || dims[i] <= dims[i - 1]);
        product *= dims[i];
    }
    CHECK_EQUAL(product, nnodes);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_faults();
    for (int nnodes = 1; nnodes <= 3000; nnodes++) {
        for (int ndims = 1; ndims <= MOST_DIMS; ndims++) {
            best[0] = 0;
            search(nnodes, 0, ndims);
            check_dims(nnodes, ndims, (int[MOST_DIMS]){0}, best);
        }
    }
    /* The most divisors, the most factors, a prime, and a large prime among small ones. */
    for (int ndims = 1; ndims <= 40; ndims++) {
        check_is_factoring(2095133040, ndims);
        check_is_factoring(1 << 30, ndims);
        check_is_factoring(INT32_MAX, ndims);
        check_is_factoring(1009 * 2073600, ndims);
    }
    check_dims(72, 2, (int[]){0, 0}, (int[]){9, 8});
    check_dims(5040, 3, (int[]){0, 0, 0}, (int[]){21, 16, 15});
    check_dims(98784, 5, (int[5]){0}, (int[]){14, 14, 9, 8, 7});
    check_dims(60, 3, (int[]){0, 2, 0}, (int[]){6, 2, 5});
    check_dims(6, 2, (int[]){2, 3}, (int[]){2, 3});
    CHECK_OK(MPI_Dims_create(1, 0, NULL));
    CHECK_FAULT(MPI_Dims_create(7, 2, (int[]){0, 3}), MPI_ERR_DIMS, "dims[1] is 3");
    CHECK_FAULT(MPI_Dims_create(8, 2, (int[]){2, 2}), MPI_ERR_DIMS, "dims make 4");
    CHECK_FAULT(MPI_Dims_create(8, 1, (int[]){-2}), MPI_ERR_DIMS, "dims[0] is -2");
    CHECK_FAULT(MPI_Dims_create(0, 1, (int[]){0}), MPI_ERR_ARG, "nnodes is 0");
    return MPI_Finalize();
}
