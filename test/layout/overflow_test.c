/* test: engine
 * Given extreme numbers, a constructor is exact or refuses; nothing wraps round. */
#include "base/error.h"
#include "check.h"
#include "layout/construct.h"
#include "layout/status.h"

enum { ROUNDS = 40000, DEPTH = 4 };

static int64_t any_length(void)
{
    if (check_below(2))
        return 1 + check_below(3);
    return check_below(8) ? (int64_t)(check_random() >> (1 + check_below(63))) : INT64_MAX;
}

static int64_t any_offset(void)
{
    return check_below(2) ? any_length() : -any_length() - 1;
}

/* `items` is how many of `old` the new datatype should hold. */
static int construct(struct plait_datatype *old, struct plait_datatype **out, __int128 *items)
{
    int64_t lengths[] = {any_length(), any_length()}, places[] = {any_offset(), any_offset()};
    int64_t sizes[] = {lengths[0] | any_length() | 1, lengths[1] | 1};
    int64_t starts[] = {sizes[0] - lengths[0], 0};
    *items = (__int128)lengths[0] * lengths[1];
    switch (check_below(7)) {
    case 0:
        return plait_datatype_vector(lengths[0], lengths[1], places[0], old, out, true);
    case 1:
        return plait_datatype_create_hvector(lengths[0], lengths[1], places[0], old, out, true);
    case 2:
        return plait_datatype_create_subarray(2, plait_ints_of(sizes), plait_ints_of(lengths),
                                              plait_ints_of(starts), PLAIT_ORDER_C, old, out, true);
    case 3: {
        /* Even, because the ABI gives MPI_DISTRIBUTE_DFLT_DARG the value 19. */
        int length = (int)(lengths[0] & (INT32_MAX - 1)) | 2;
        int64_t rest = sizes[0] % (2LL * length);
        *items = sizes[0] / (2LL * length) * length + (rest > length ? rest - length : 0);
        return plait_datatype_create_darray(2, 1, 1, plait_ints_of(sizes),
                                            (int[]){PLAIT_DISTRIBUTE_CYCLIC}, &length, (int[]){2},
                                            PLAIT_ORDER_C, old, out, true);
    }
    case 4:
        *items = 1;
        return plait_datatype_create_resized(old, places[0], places[1], out, true);
    default:
        *items = (__int128)lengths[0] + lengths[1];
        return (check_below(2) ? plait_datatype_indexed : plait_datatype_create_hindexed)(
            2, plait_ints_of(lengths), plait_ints_of(places), old, out, true);
    }
}

static int count_refusals(struct plait_datatype *old, int depth)
{
    struct plait_datatype *type;
    __int128 items;
    int error = construct(old, &type, &items);
    if (error) {
        CHECK_EQUAL(error, PLAIT_ERR_VALUE_TOO_LARGE);
        return 1;
    }
    CHECK(old->size ? type->size % old->size == 0 && type->size / old->size == items
                    : type->size == 0);
    CHECK(type->size == 0 || type->true_extent >= old->true_extent);

    struct plait_status status = {0};
    int64_t elements;
    plait_status_set_bytes(&status, type->size);
    plait_status_get_elements(&status, type, &elements);
    CHECK_EQUAL(elements, type->size / (sizeof(short) + sizeof(int)) * 2);

    int refusals = depth > 1 ? count_refusals(type, depth - 1) : 0;
    CHECK_EQUAL(plait_datatype_free(&type), PLAIT_OK);
    return refusals;
}

int main(void)
{
    check_seed(4);
    int refusals = 0;
    for (int round = 0; round < ROUNDS; round++)
        refusals += count_refusals(plait_datatype_find(PLAIT_SHORT_INT), DEPTH);
    CHECK(refusals > ROUNDS / 10 && refusals < ROUNDS - ROUNDS / 100);
    return 0;
}
