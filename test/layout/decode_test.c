/* test: engine
 * A random datatype, decoded and built again, is the same datatype. */
#include "base/error.h"
#include "layout/decode.h"
#include "layout/view.h"
#include "model.h"

enum { ROUNDS = 3000, ROOM = 2 * MOST_BLOCKS + 1 };

/* Reads a datatype's contents in the order that the standard's tables give. */
struct reader {
    bool large;
    int integers[ROOM], types[ROOM];
    int64_t addresses[ROOM], counts[ROOM];
    int64_t integers_read, addresses_read, counts_read;
};

static int *next_integers(struct reader *reader, int64_t count)
{
    reader->integers_read += count;
    return reader->integers + reader->integers_read - count;
}

static struct plait_ints next_array(struct reader *reader, int64_t count, bool is_address)
{
    if (!reader->large && !is_address)
        return (struct plait_ints){next_integers(reader, count), sizeof(int)};
    int64_t *read = reader->large ? &reader->counts_read : &reader->addresses_read;
    int64_t *values = (reader->large ? reader->counts : reader->addresses) + *read;
    *read += count;
    return plait_ints_of(values);
}

static int64_t next_number(struct reader *reader, bool is_address)
{
    return plait_ints_at(next_array(reader, 1, is_address), 0);
}

static int rebuild_array(struct reader *reader, int combiner, struct plait_datatype *old,
                         struct plait_datatype **out)
{
    bool distributed = combiner == PLAIT_COMBINER_DARRAY;
    const int *grid = next_integers(reader, distributed ? 2 : 0);
    int ndims = *next_integers(reader, 1);
    struct plait_ints sizes = next_array(reader, ndims, false);
    if (!distributed) {
        struct plait_ints subsizes = next_array(reader, ndims, false);
        struct plait_ints starts = next_array(reader, ndims, false);
        return plait_datatype_create_subarray(ndims, sizes, subsizes, starts,
                                              *next_integers(reader, 1), old, out, reader->large);
    }
    const int *distribs = next_integers(reader, ndims), *dargs = next_integers(reader, ndims);
    const int *psizes = next_integers(reader, ndims);
    return plait_datatype_create_darray(grid[0], grid[1], ndims, sizes, distribs, dargs, psizes,
                                        *next_integers(reader, 1), old, out, reader->large);
}

static int rebuild_blocks(struct reader *reader, int combiner, struct plait_datatype *old,
                          struct plait_datatype **out)
{
    bool large = reader->large;
    bool in_bytes = combiner != PLAIT_COMBINER_VECTOR && combiner != PLAIT_COMBINER_INDEXED &&
                    combiner != PLAIT_COMBINER_INDEXED_BLOCK;
    int64_t count = next_number(reader, false);
    if (combiner == PLAIT_COMBINER_CONTIGUOUS)
        return plait_datatype_contiguous(count, old, out, large);
    if (combiner == PLAIT_COMBINER_VECTOR || combiner == PLAIT_COMBINER_HVECTOR) {
        int64_t length = next_number(reader, false);
        return (in_bytes ? plait_datatype_create_hvector : plait_datatype_vector)(
            count, length, next_number(reader, in_bytes), old, out, large);
    }
    if (combiner == PLAIT_COMBINER_INDEXED_BLOCK || combiner == PLAIT_COMBINER_HINDEXED_BLOCK) {
        int64_t length = next_number(reader, false);
        return (in_bytes ? plait_datatype_create_hindexed_block
                         : plait_datatype_create_indexed_block)(
            count, length, next_array(reader, count, in_bytes), old, out, large);
    }
    struct plait_ints lengths = next_array(reader, count, false);
    struct plait_ints places = next_array(reader, count, in_bytes);
    if (combiner == PLAIT_COMBINER_STRUCT)
        return plait_datatype_create_struct(count, lengths, places, plait_ints_of(reader->types),
                                            out, large);
    return (in_bytes ? plait_datatype_create_hindexed
                     : plait_datatype_indexed)(count, lengths, places, old, out, large);
}

static int rebuild_one(struct reader *reader, int combiner, struct plait_datatype **out)
{
    struct plait_datatype *old = plait_datatype_find(reader->types[0]);
    if (combiner == PLAIT_COMBINER_DUP)
        return plait_datatype_dup(old, out);
    if (combiner == PLAIT_COMBINER_RESIZED) {
        int64_t lb = next_number(reader, true);
        return plait_datatype_create_resized(old, lb, next_number(reader, true), out,
                                             reader->large);
    }
    if (combiner == PLAIT_COMBINER_SUBARRAY || combiner == PLAIT_COMBINER_DARRAY)
        return rebuild_array(reader, combiner, old, out);
    return rebuild_blocks(reader, combiner, old, out);
}

static void release(struct plait_datatype *type)
{
    if (!plait_datatype_is_predefined(type))
        CHECK_EQUAL(plait_datatype_free(&type), PLAIT_OK);
}

static struct plait_datatype *rebuild(struct plait_datatype *type)
{
    int64_t integers, addresses, counts, types;
    int combiner;
    plait_datatype_get_envelope_c(type, &integers, &addresses, &counts, &types, &combiner);
    struct reader reader = {.large = counts > 0};
    CHECK_EQUAL(plait_datatype_get_envelope(type, &integers, &addresses, &types, &combiner),
                reader.large ? PLAIT_ERR_TYPE : PLAIT_OK);
    if (combiner == PLAIT_COMBINER_NAMED) {
        CHECK_EQUAL(integers + addresses + counts + types, 0);
        return type;
    }
    int error =
        plait_datatype_get_contents(type, integers, addresses, types, reader.integers,
                                    plait_ints_of(reader.addresses), plait_ints_of(reader.types));
    CHECK_EQUAL(error, reader.large ? PLAIT_ERR_TYPE : PLAIT_OK);
    if (reader.large)
        CHECK_EQUAL(plait_datatype_get_contents_c(type, ROOM, ROOM, ROOM, ROOM, reader.integers,
                                                  plait_ints_of(reader.addresses),
                                                  plait_ints_of(reader.counts),
                                                  plait_ints_of(reader.types)),
                    PLAIT_OK);
    for (int64_t i = 0; i < types; i++) {
        struct plait_datatype *given = plait_datatype_find(reader.types[i]);
        reader.types[i] = rebuild(given)->object.index;
        release(given);
    }
    struct plait_datatype *copy;
    CHECK_EQUAL(rebuild_one(&reader, combiner, &copy), PLAIT_OK);
    CHECK(reader.integers_read == integers && reader.addresses_read == addresses &&
          reader.counts_read == counts);
    for (int64_t i = 0; i < types; i++)
        release(plait_datatype_find(reader.types[i]));
    return copy;
}

static void check_same(const struct model *model, struct plait_datatype *type)
{
    CHECK(type->size == model->size && type->lb == model->lb &&
          type->extent == model->ub - model->lb);
    plait_datatype_commit(&type);
    size_t span = (size_t)(model->true_ub - model->true_lb);
    char *data = calloc(span + (size_t)model->size + 1, 1);
    CHECK(data);
    for (size_t i = 0; i < span; i++)
        data[i] = (char)check_random();
    char *stream = data + span;
    struct plait_view view = {(char *)((uintptr_t)data - (uintptr_t)model->true_lb), 1, type, NULL};
    plait_view_pack(&view, 0, stream, model->size);
    for (int64_t i = 0; i < model->count; i++)
        for (int k = 0; k < model->entries[i].size; k++)
            CHECK_EQUAL(*stream++, data[model->entries[i].at - model->true_lb + k]);
    free(data);
}

int main(void)
{
    check_seed(3);
    for (int round = 0; round < ROUNDS; round++) {
        struct model model = random_model((int)between(0, 4));
        struct plait_datatype *copy = rebuild(model.type);
        check_same(&model, copy);
        release(copy);
        free_model(&model);
    }
    return 0;
}
