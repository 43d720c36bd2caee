/* Builds a datatype again from elements of the sizes that they have in a file. Displacements that
 * count items thus scale, and those in bytes stay, as the standard asks. Nothing is aligned. */
#include "comm/argument.h"
#include "io/datarep.h"
#include "layout/construct.h"

static struct plait_ints wide(const int64_t *values)
{
    return plait_ints_of(values);
}

/* A `_c` constructor keeps its counts after all its ints. */
static bool is_large(const struct plait_datatype *type)
{
    return type->argument_counts[PLAIT_LIST_LARGE_COUNTS] > 0;
}

static int rebuild_subarray(const struct plait_datatype *type, struct plait_datatype *old,
                            struct plait_datatype **out)
{
    const int64_t *given = type->arguments, n = given[0];
    const int64_t *sizes = given + (is_large(type) ? 2 : 1);
    int order = (int)(is_large(type) ? given[1] : sizes[3 * n]);
    return plait_datatype_create_subarray((int)n, wide(sizes), wide(sizes + n), wide(sizes + 2 * n),
                                          order, old, out, true);
}

static int rebuild_darray(const struct plait_datatype *type, struct plait_datatype *old,
                          struct plait_datatype **out)
{
    const int64_t *given = type->arguments, n = given[2];
    const int64_t *deals = given + 3 + (is_large(type) ? 0 : n);
    const int64_t *gsizes = is_large(type) ? deals + 3 * n + 1 : given + 3;
    int *ints = plait_allocate(3 * n, sizeof *ints, "a distributed array");
    if (!ints)
        return PLAIT_ERR_NO_MEM;
    for (int64_t i = 0; i < 3 * n; i++)
        ints[i] = (int)deals[i];
    int error =
        plait_datatype_create_darray((int)given[0], (int)given[1], (int)n, wide(gsizes), ints,
                                     ints + n, ints + 2 * n, (int)deals[3 * n], old, out, true);
    free(ints);
    return error;
}

static int rebuild_on(const struct plait_datatype *type, struct plait_datatype *old,
                      struct plait_datatype **out)
{
    const int64_t *a = type->arguments;
    switch (type->combiner) {
    case PLAIT_COMBINER_DUP:
        return plait_datatype_dup(old, out);
    case PLAIT_COMBINER_CONTIGUOUS:
        return plait_datatype_contiguous(a[0], old, out, true);
    case PLAIT_COMBINER_VECTOR:
        return plait_datatype_vector(a[0], a[1], a[2], old, out, true);
    case PLAIT_COMBINER_HVECTOR:
        return plait_datatype_create_hvector(a[0], a[1], a[2], old, out, true);
    case PLAIT_COMBINER_INDEXED:
        return plait_datatype_indexed(a[0], wide(a + 1), wide(a + 1 + a[0]), old, out, true);
    case PLAIT_COMBINER_HINDEXED:
        return plait_datatype_create_hindexed(a[0], wide(a + 1), wide(a + 1 + a[0]), old, out,
                                              true);
    case PLAIT_COMBINER_INDEXED_BLOCK:
        return plait_datatype_create_indexed_block(a[0], a[1], wide(a + 2), old, out, true);
    case PLAIT_COMBINER_HINDEXED_BLOCK:
        return plait_datatype_create_hindexed_block(a[0], a[1], wide(a + 2), old, out, true);
    case PLAIT_COMBINER_SUBARRAY:
        return rebuild_subarray(type, old, out);
    case PLAIT_COMBINER_DARRAY:
        return rebuild_darray(type, old, out);
    case PLAIT_COMBINER_RESIZED:
        return plait_datatype_create_resized(old, a[0], a[1], out, true);
    default:
        return plait_fail(PLAIT_ERR_TYPE, "%s has combiner %d, which has no layout in a file",
                          plait_datatype_label(type), type->combiner);
    }
}

static int rebuild(const struct plait_datarep *datarep, struct plait_datatype *type,
                   struct plait_datatype **out);

static int rebuild_parts(const struct plait_datarep *datarep, const struct plait_datatype *type,
                         struct plait_datatype **out)
{
    int64_t count = type->part_count, made = 0;
    int *handles = plait_allocate(count, sizeof *handles, "a datatype's parts");
    int error = handles ? PLAIT_OK : PLAIT_ERR_NO_MEM;
    struct plait_datatype *part = NULL;
    while (!error && made < count) {
        if (made == 0 || type->parts[made].type != type->parts[made - 1].type)
            error = rebuild(datarep, type->parts[made].type, &part);
        if (!error)
            handles[made++] = part->object.index;
    }
    if (!error && type->combiner == PLAIT_COMBINER_STRUCT)
        error = plait_datatype_create_struct(count, wide(type->arguments + 1),
                                             wide(type->arguments + 1 + count),
                                             plait_ints_of(handles), out, true);
    else if (!error)
        error = rebuild_on(type, part, out);
    for (int64_t i = 0; i < made; i++) {
        if (i > 0 && handles[i] == handles[i - 1])
            continue;
        part = plait_datatype_find(handles[i]);
        plait_datatype_free(&part);
    }
    free(handles);
    return error;
}

/* Gives a new handle. */
static int rebuild(const struct plait_datarep *datarep, struct plait_datatype *type,
                   struct plait_datatype **out)
{
    if (!plait_datatype_is_predefined(type))
        return rebuild_parts(datarep, type, out);
    int64_t size;
    int error = plait_datarep_size(datarep, type, &size);
    return error ? error
                 : plait_datatype_contiguous(size, plait_datatype_find(PLAIT_BYTE), out, true);
}

int plait_datarep_layout(const struct plait_datarep *datarep, struct plait_datatype *type,
                         struct plait_datatype **out)
{
    struct plait_datatype *layout = type;
    int error = datarep ? rebuild(datarep, type, &layout) : PLAIT_OK;
    if (error)
        return error;
    plait_object_retain(&layout->object);
    *out = layout;
    return datarep ? plait_datatype_free(&layout) : PLAIT_OK;
}
