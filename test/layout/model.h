/* The standard's type map, as a plain list, and random datatypes built beside their lists. */
#ifndef PLAIT_TEST_LAYOUT_MODEL_H
#define PLAIT_TEST_LAYOUT_MODEL_H

#include "check.h"
#include "layout/construct.h"

enum { LB_MARKER = -1, UB_MARKER = -2, MOST_BLOCKS = 40, MOST_DIMENSIONS = 3 };

struct model {
    struct plait_datatype *type;
    struct entry {
        int64_t at;
        int size; /* or a marker */
        int alignment;
    } * entries;
    int64_t count, capacity;
    int64_t size, lb, ub, true_lb, true_ub;
};

static int64_t between(int64_t least, int64_t most)
{
    return least + check_below(most - least + 1);
}

static void add_entry(struct model *model, int64_t at, int size, int alignment)
{
    if (model->count == model->capacity) {
        model->capacity = 2 * model->capacity + 8;
        model->entries = realloc(model->entries, (size_t)model->capacity * sizeof *model->entries);
        CHECK(model->entries);
    }
    model->entries[model->count++] = (struct entry){at, size, alignment};
}

static void add_block(struct model *model, const struct model *old, int64_t at, int64_t length)
{
    for (int64_t i = 0; i < length; i++)
        for (const struct entry *entry = old->entries; entry != old->entries + old->count; entry++)
            add_entry(model, at + i * (old->ub - old->lb) + entry->at, entry->size,
                      entry->alignment);
}

static void replace_markers(struct model *model, int64_t lb, int64_t ub)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < model->count; i++)
        if (model->entries[i].size > 0)
            model->entries[kept++] = model->entries[i];
    model->count = kept;
    add_entry(model, lb, LB_MARKER, 1);
    add_entry(model, ub, UB_MARKER, 1);
}

static void find_bounds(struct model *model)
{
    int64_t lb = INT64_MAX, ub = INT64_MIN, low = INT64_MAX, high = INT64_MIN, alignment = 1;
    for (int64_t i = 0; i < model->count; i++) {
        struct entry entry = model->entries[i];
        if (entry.size == LB_MARKER) {
            lb = entry.at < lb ? entry.at : lb;
        } else if (entry.size == UB_MARKER) {
            ub = entry.at > ub ? entry.at : ub;
        } else {
            model->size += entry.size;
            low = entry.at < low ? entry.at : low;
            high = entry.at + entry.size > high ? entry.at + entry.size : high;
            alignment = entry.alignment > alignment ? entry.alignment : alignment;
        }
    }
    model->true_lb = model->size ? low : 0;
    model->true_ub = model->size ? high : 0;
    model->lb = lb == INT64_MAX ? model->true_lb : lb;
    model->ub = ub == INT64_MIN ? model->true_ub : ub;
    while (ub == INT64_MIN && (model->ub - model->lb) % alignment)
        model->ub++;
}

static void free_model(struct model *model)
{
    CHECK(model->type);
    if (!plait_datatype_is_predefined(model->type))
        CHECK_EQUAL(plait_datatype_free(&model->type), PLAIT_OK);
    free(model->entries);
}

static void build_predefined(struct model *model)
{
    static const struct {
        int handle, size, alignment, index_at;
    } choices[] = {{PLAIT_CHAR, 1, 1, 0},      {PLAIT_SHORT, 2, 2, 0},
                   {PLAIT_INT, 4, 4, 0},       {PLAIT_FLOAT, 4, 4, 0},
                   {PLAIT_DOUBLE, 8, 8, 0},    {PLAIT_LONG, 8, 8, 0},
                   {PLAIT_COMPLEX, 8, 4, 0},   {PLAIT_LONG_DOUBLE, 16, 16, 0},
                   {PLAIT_SHORT_INT, 2, 2, 4}, {PLAIT_DOUBLE_INT, 8, 8, 8}};
    int64_t i = check_below(plait_countof(choices));
    model->type = plait_datatype_find(choices[i].handle);
    add_entry(model, 0, choices[i].size, choices[i].alignment);
    if (choices[i].index_at)
        add_entry(model, choices[i].index_at, 4, 4);
}

/* Mostly small, so that runs touch and strides repeat; large only over a small datatype. */
static int64_t random_count(const struct model *old)
{
    if (check_below(16) == 0)
        return 0;
    return between(1, old->count <= 4 && check_below(4) == 0 ? MOST_BLOCKS : 3);
}

static int build_strided(struct model *model, const struct model *old, bool large)
{
    int64_t count = random_count(old), length = random_count(old), extent = old->ub - old->lb;
    int64_t stride = between(-5, 5) + check_below(2) * length;
    int64_t form = check_below(3);
    int64_t step = form == 0   ? length * extent
                   : form == 1 ? stride * extent
                               : stride * between(1, 50);
    for (int64_t i = 0; i < count; i++)
        add_block(model, old, i * step, length);
    if (form == 0)
        return plait_datatype_contiguous(count * length, old->type, &model->type, large);
    if (form == 1)
        return plait_datatype_vector(count, length, stride, old->type, &model->type, large);
    return plait_datatype_create_hvector(count, length, step, old->type, &model->type, large);
}

static int build_indexed(struct model *model, const struct model *old, bool large)
{
    int64_t count = random_count(old), length = between(0, 3), next = between(-4, 4);
    bool equal = check_below(2), in_bytes = check_below(2);
    int64_t extent = old->ub - old->lb, gaps = between(1, 4);
    int lengths[MOST_BLOCKS];
    int64_t places[MOST_BLOCKS];
    for (int64_t i = 0; i < count; i++) {
        lengths[i] = (int)(equal ? length : between(0, 3));
        places[i] = check_below(10) ? next : between(-40, 40);
        add_block(model, old, places[i] * (in_bytes ? 1 : extent), lengths[i]);
        next = places[i] + lengths[i] * (in_bytes ? extent : 1) + check_below(gaps);
    }
    if (equal)
        return (in_bytes ? plait_datatype_create_hindexed_block
                         : plait_datatype_create_indexed_block)(
            count, length, plait_ints_of(places), old->type, &model->type, large);
    return (in_bytes ? plait_datatype_create_hindexed : plait_datatype_indexed)(
        count, plait_ints_of(lengths), plait_ints_of(places), old->type, &model->type, large);
}

static struct model random_model(int depth);

static int build_struct(struct model *model, const struct model *old, int depth, bool large)
{
    struct model others[4];
    int lengths[4], handles[4];
    int64_t count = between(0, 4), places[4], next = between(-8, 8);
    for (int64_t i = 0; i < count; i++) {
        others[i] = random_model((int)check_below(depth));
        const struct model *field = check_below(3) ? &others[i] : old;
        handles[i] = field->type->object.index;
        lengths[i] = check_below(2) ? 1 : (int)between(0, 3);
        places[i] = next;
        add_block(model, field, next, lengths[i]);
        next += lengths[i] * (field->ub - field->lb) + check_below(2) * between(-3, 12);
    }
    int error = plait_datatype_create_struct(count, plait_ints_of(lengths), plait_ints_of(places),
                                             plait_ints_of(handles), &model->type, large);
    for (int64_t i = 0; i < count; i++)
        free_model(&others[i]);
    return error;
}

/* An array, and for each index in each dimension whether the datatype takes it. */
struct selection {
    int ndims, order, sizes[MOST_DIMENSIONS];
    bool taken[MOST_DIMENSIONS][MOST_BLOCKS];
};

static struct selection random_array(void)
{
    struct selection array = {.ndims = (int)between(1, MOST_DIMENSIONS)};
    array.order = check_below(2) ? PLAIT_ORDER_C : PLAIT_ORDER_FORTRAN;
    for (int d = 0; d < array.ndims; d++)
        array.sizes[d] = (int)between(1, 16 / array.ndims);
    return array;
}

static void add_selection(struct model *model, const struct model *old,
                          const struct selection *array)
{
    int64_t total = 1;
    for (int d = 0; d < array->ndims; d++)
        total *= array->sizes[d];
    for (int64_t place = 0; place < total; place++) {
        bool taken = true;
        int64_t rest = place;
        for (int nth = 0; nth < array->ndims; nth++) {
            int d = array->order == PLAIT_ORDER_C ? array->ndims - 1 - nth : nth;
            taken = taken && array->taken[d][rest % array->sizes[d]];
            rest /= array->sizes[d];
        }
        add_block(model, old, place * (old->ub - old->lb), taken);
    }
    replace_markers(model, 0, total * (old->ub - old->lb));
}

static int build_subarray(struct model *model, const struct model *old, bool large)
{
    struct selection array = random_array();
    int subsizes[MOST_DIMENSIONS], starts[MOST_DIMENSIONS];
    for (int d = 0; d < array.ndims; d++) {
        subsizes[d] = (int)between(check_below(20) != 0, array.sizes[d]);
        starts[d] = (int)between(0, array.sizes[d] - subsizes[d]);
        for (int i = 0; i < subsizes[d]; i++)
            array.taken[d][starts[d] + i] = true;
    }
    add_selection(model, old, &array);
    return plait_datatype_create_subarray(array.ndims, plait_ints_of(array.sizes),
                                          plait_ints_of(subsizes), plait_ints_of(starts),
                                          array.order, old->type, &model->type, large);
}

static int build_darray(struct model *model, const struct model *old, bool large)
{
    struct selection array = random_array();
    int distribs[MOST_DIMENSIONS], dargs[MOST_DIMENSIONS], psizes[MOST_DIMENSIONS];
    int size = 1, rank = 0;
    for (int d = 0; d < array.ndims; d++) {
        distribs[d] = (int)between(PLAIT_DISTRIBUTE_NONE, PLAIT_DISTRIBUTE_CYCLIC);
        psizes[d] = distribs[d] == PLAIT_DISTRIBUTE_NONE ? 1 : (int)between(1, 3);
        int64_t place = check_below(psizes[d]), extra = check_below(3), length = 1 + extra;
        if (distribs[d] == PLAIT_DISTRIBUTE_BLOCK)
            length = (array.sizes[d] + psizes[d] - 1) / psizes[d] + extra;
        dargs[d] = extra == 0 && check_below(2) ? PLAIT_DISTRIBUTE_DFLT_DARG : (int)length;
        for (int i = 0; i < array.sizes[d]; i++)
            array.taken[d][i] = i / length % psizes[d] == place;
        size *= psizes[d];
        rank = rank * psizes[d] + (int)place;
    }
    add_selection(model, old, &array);
    return plait_datatype_create_darray(size, rank, array.ndims, plait_ints_of(array.sizes),
                                        distribs, dargs, psizes, array.order, old->type,
                                        &model->type, large);
}

static int build_resized(struct model *model, const struct model *old, bool large)
{
    int64_t lb = check_below(2) ? old->lb : between(-16, 16);
    int64_t extent =
        check_below(2) ? old->true_ub - old->true_lb + check_below(9) : between(-40, 200);
    add_block(model, old, 0, 1);
    replace_markers(model, lb, lb + extent);
    return plait_datatype_create_resized(old->type, lb, extent, &model->type, large);
}

static int build_derived(struct model *model, const struct model *old, int depth)
{
    bool large = check_below(2);
    switch (check_below(10)) {
    case 0:
        add_block(model, old, 0, 1);
        return plait_datatype_dup(old->type, &model->type);
    case 1:
        return build_resized(model, old, large);
    case 2:
        return build_subarray(model, old, large);
    case 3:
        return build_darray(model, old, large);
    case 4:
    case 5:
        return build_strided(model, old, large);
    case 6:
    case 7:
        return build_indexed(model, old, large);
    default:
        return build_struct(model, old, depth, large);
    }
}

/* The datatypes inside it are already freed, as a program may free them. */
static struct model random_model(int depth)
{
    struct model model = {0};
    if (depth == 0) {
        build_predefined(&model);
    } else {
        struct model old = random_model(depth - 1);
        if (old.count > 200 || llabs(old.ub - old.lb) > 4000)
            return old;
        CHECK_EQUAL(build_derived(&model, &old, depth), PLAIT_OK);
        free_model(&old);
    }
    find_bounds(&model);
    return model;
}

#endif
