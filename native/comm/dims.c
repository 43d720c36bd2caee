/* MPI_Dims_create: of all factorings, the one whose largest and smallest factors are closest, and
 * of those the one whose smallest factors are largest. A search over divisors, which bounds keep
 * short. */
#include <limits.h>

#include "comm/argument.h"
#include "comm/topology.h"

/* No int has more prime factors than 30, or more divisors than 1600. */
enum { MOST_FACTORS = 31, MOST_DIVISORS = 1600 };

struct search {
    int factor_count, divisor_count, prime_count;
    int divisors[MOST_DIVISORS], primes[MOST_FACTORS]; /* both rising */
    int trial[MOST_FACTORS], best[MOST_FACTORS];       /* both falling */
    int best_spread;
};

static void list_divisors(struct search *search, int number)
{
    int count = 0, rest = number;
    for (int divisor = 1; divisor <= number / divisor; divisor++)
        if (number % divisor == 0)
            search->divisors[count++] = divisor;
    for (int i = count - 1; i >= 0; i--)
        if (number / search->divisors[i] != search->divisors[i])
            search->divisors[count++] = number / search->divisors[i];
    search->divisor_count = count;

    for (int i = 1; i < count; i++) {
        int divisor = search->divisors[i];
        if (rest % divisor == 0)
            search->primes[search->prime_count++] = divisor;
        while (rest % divisor == 0)
            rest /= divisor;
    }
}

/* Exact up to INT_MAX, and merely larger beyond. */
static int64_t power(int64_t base, int exponent)
{
    int64_t result = 1;
    for (; exponent > 0 && result <= INT_MAX; exponent--)
        result *= base;
    return result;
}

static int largest_prime(const struct search *search, int number)
{
    for (int i = search->prime_count - 1; i >= 0; i--)
        if (number % search->primes[i] == 0)
            return search->primes[i];
    return 1;
}

static void keep_if_better(struct search *search)
{
    const int *trial = search->trial;
    int i = search->factor_count - 1, spread = trial[0] - trial[i];
    while (i > 0 && trial[i] == search->best[i])
        i--;
    if (spread < search->best_spread ||
        (spread == search->best_spread && trial[i] > search->best[i])) {
        search->best_spread = spread;
        memcpy(search->best, trial, sizeof search->best);
    }
}

/* Tries the ways to make `rest` from the factors at `position` and after. */
static void try_factors(struct search *search, int position, int rest)
{
    int *trial = search->trial, left = search->factor_count - position;
    if (left == 0) {
        keep_if_better(search);
        return;
    }
    int least = largest_prime(search, rest), most = position ? trial[position - 1] : rest;
    for (int i = 0; i < search->divisor_count && search->divisors[i] <= most; i++) {
        int factor = search->divisors[i];
        if (factor < least || rest % factor || power(factor, left) < rest)
            continue;
        trial[position] = factor;
        /* To do as well as the best, no factor may be smaller than this. */
        int floor = trial[0] - search->best_spread;
        if (floor > 0 && power(floor, left - 1) > rest / factor)
            return;
        if (factor >= floor)
            try_factors(search, position + 1, rest / factor);
    }
}

int plait_dims_create(int nnodes, int ndims, int *dims)
{
    if (nnodes < 1)
        return plait_fail(PLAIT_ERR_ARG, "nnodes is %d; it must be 1 or more", nnodes);
    if (ndims < 0)
        return plait_fail(PLAIT_ERR_DIMS, "ndims is %d; it must be 0 or more", ndims);
    int error = plait_argument_check_array(dims, "dims", ndims, "ndims");
    if (error)
        return error;
    int rest = nnodes, open_count = 0;
    for (int i = 0; i < ndims; i++) {
        if (dims[i] < 0 || (dims[i] > 0 && rest % dims[i]))
            return plait_fail(PLAIT_ERR_DIMS,
                              "dims[%d] is %d; it must be 0 or divide %d, which is nnodes over the "
                              "dims before it",
                              i, dims[i], rest);
        if (dims[i])
            rest /= dims[i];
        else
            open_count++;
    }
    if (open_count == 0)
        return rest == 1 ? PLAIT_OK
                         : plait_fail(PLAIT_ERR_DIMS,
                                      "nnodes is %d, but dims make %d; set one to 0 to have it "
                                      "chosen",
                                      nnodes, nnodes / rest);

    struct search search = {.factor_count = open_count < MOST_FACTORS ? open_count : MOST_FACTORS,
                            .best_spread = INT_MAX};
    list_divisors(&search, rest);
    try_factors(&search, 0, rest);
    for (int i = 0, used = 0; i < ndims; i++)
        if (dims[i] == 0)
            dims[i] = used < search.factor_count ? search.best[used++] : 1;
    return PLAIT_OK;
}
