/* test: engine
 * Given extreme numbers, a constructor is exact or refuses; nothing wraps round. */
#include <sys/mman.h>

#include "base/error.h"
#include "check.h"
#include "layout/construct.h"
#include "layout/status.h"
#include "layout/view.h"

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

/* Fragments far into a stream of 6 GiB, over memory of which only a few pages are ever touched. */
static void check_far_fragments(int64_t length)
{
    enum { FRAGMENT = 1000 };
    const int64_t bytes = 6LL << 30, stride = length + 3, count = bytes / length;
    const size_t span = (size_t)(count * stride);
    char *memory = mmap(NULL, span, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(memory != MAP_FAILED);
    struct plait_datatype *type;
    CHECK_EQUAL(
        plait_datatype_vector(count, length, stride, plait_datatype_find(PLAIT_BYTE), &type, true),
        PLAIT_OK);
    plait_datatype_commit(&type);
    struct plait_view view = {memory, 1, type, NULL};
    for (int64_t end = 1LL << 30; end <= bytes; end += 1LL << 30) {
        char sent[FRAGMENT], back[FRAGMENT];
        int64_t offset = end - (end == bytes ? FRAGMENT : FRAGMENT / 2);
        for (int i = 0; i < FRAGMENT; i++)
            sent[i] = (char)check_random();
        plait_view_unpack(&view, offset, sent, FRAGMENT);
        for (int i = 0; i < FRAGMENT; i++)
            CHECK_EQUAL(memory[(offset + i) / length * stride + (offset + i) % length], sent[i]);
        plait_view_pack(&view, offset, back, FRAGMENT);
        CHECK(memcmp(sent, back, FRAGMENT) == 0);
    }
    plait_datatype_free(&type);
    munmap(memory, span);
}

int main(void)
{
    check_seed(4);
    check_far_fragments(2);
    check_far_fragments(3LL << 30);
    int refusals = 0;
    for (int round = 0; round < ROUNDS; round++)
        refusals += count_refusals(plait_datatype_find(PLAIT_SHORT_INT), DEPTH);
    CHECK(refusals > ROUNDS / 10 && refusals < ROUNDS - ROUNDS / 100);
    return 0;
}
