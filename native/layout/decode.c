#include "layout/decode.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"

static int64_t count_datatypes(const struct plait_datatype *type)
{
    return plait_datatype_is_predefined(type) ? 0 : type->part_count;
}

static int check_not_large(const struct plait_datatype *type, const char *procedure)
{
    if (type->argument_counts[PLAIT_LIST_LARGE_COUNTS] == 0)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_TYPE, "datatype was made by a large-count constructor; use %s",
                      procedure);
}

int plait_datatype_get_envelope_c(struct plait_datatype *datatype, int64_t *num_integers,
                                  int64_t *num_addresses, int64_t *num_large_counts,
                                  int64_t *num_datatypes, int *combiner)
{
    *num_integers = datatype->argument_counts[PLAIT_LIST_INTEGERS];
    *num_addresses = datatype->argument_counts[PLAIT_LIST_ADDRESSES];
    *num_large_counts = datatype->argument_counts[PLAIT_LIST_LARGE_COUNTS];
    *num_datatypes = count_datatypes(datatype);
    *combiner = datatype->combiner;
    return PLAIT_OK;
}

int plait_datatype_get_envelope(struct plait_datatype *datatype, int64_t *num_integers,
                                int64_t *num_addresses, int64_t *num_datatypes, int *combiner)
{
    int64_t num_large_counts;
    int error = check_not_large(datatype, "MPI_Type_get_envelope_c");
    return error ? error
                 : plait_datatype_get_envelope_c(datatype, num_integers, num_addresses,
                                                 &num_large_counts, num_datatypes, combiner);
}

/* A derived datatype is returned as a new object, so that naming, committing or freeing it leaves
 * the program's own and its attributes alone. */
static int give_equivalent(struct plait_datatype *type, struct plait_datatype **out)
{
    if (plait_datatype_is_predefined(type)) {
        *out = type;
        return PLAIT_OK;
    }
    struct plait_datatype *copy = malloc(sizeof *copy);
    if (!copy)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for a datatype");
    *copy = *type;
    copy->original = type->original ? type->original : type;
    copy->name = NULL;
    copy->owns_name = false;
    copy->attributes = NULL;
    int error = plait_object_register(&copy->object, PLAIT_KIND_DATATYPE, plait_datatype_destroy);
    if (error) {
        free(copy);
        return error;
    }
    plait_object_retain(&copy->original->object);
    plait_object_give(&copy->object);
    *out = copy;
    return PLAIT_OK;
}

static int give_datatypes(const struct plait_datatype *type, struct plait_ints datatypes)
{
    for (int64_t i = 0; i < count_datatypes(type); i++) {
        struct plait_datatype *given;
        int error = give_equivalent(type->parts[i].type, &given);
        if (error) {
            while (i-- > 0) {
                given = plait_datatype_find(plait_ints_at(datatypes, i));
                if (!plait_datatype_is_predefined(given))
                    plait_datatype_free(&given);
            }
            return error;
        }
        plait_ints_set(datatypes, i, given->object.index);
    }
    return PLAIT_OK;
}

static int check_room(const char *name, struct plait_ints array, int64_t room, int64_t needed)
{
    if (room < needed)
        return plait_fail(PLAIT_ERR_ARG, "max_%s is %" PRId64 "; this datatype needs %" PRId64,
                          name, room, needed);
    if (needed > 0 && !array.data)
        return plait_fail(PLAIT_ERR_ARG, "array_of_%s is NULL; it must have room for %" PRId64,
                          name, needed);
    return PLAIT_OK;
}

int plait_datatype_get_contents_c(struct plait_datatype *datatype, int64_t max_integers,
                                  int64_t max_addresses, int64_t max_large_counts,
                                  int64_t max_datatypes, int *integers, struct plait_ints addresses,
                                  struct plait_ints large_counts, struct plait_ints datatypes)
{
    if (datatype->combiner == PLAIT_COMBINER_NAMED)
        return plait_fail(PLAIT_ERR_TYPE,
                          "datatype is %s, which has no contents; check the combiner from "
                          "MPI_Type_get_envelope first",
                          plait_datatype_label(datatype));
    const struct {
        const char *name;
        struct plait_ints array;
        int64_t room;
    } lists[PLAIT_ARGUMENT_LISTS] = {{"integers", plait_ints_of(integers), max_integers},
                                     {"addresses", addresses, max_addresses},
                                     {"large_counts", large_counts, max_large_counts}};
    int error = check_room("datatypes", datatypes, max_datatypes, count_datatypes(datatype));
    for (int k = 0; k < PLAIT_ARGUMENT_LISTS && !error; k++)
        error =
            check_room(lists[k].name, lists[k].array, lists[k].room, datatype->argument_counts[k]);
    if (error)
        return error;
    const int64_t *next = datatype->arguments;
    for (int k = 0; k < PLAIT_ARGUMENT_LISTS; k++)
        for (int64_t i = 0; i < datatype->argument_counts[k]; i++)
            plait_ints_set(lists[k].array, i, *next++);
    return give_datatypes(datatype, datatypes);
}

int plait_datatype_get_contents(struct plait_datatype *datatype, int64_t max_integers,
                                int64_t max_addresses, int64_t max_datatypes, int *integers,
                                struct plait_ints addresses, struct plait_ints datatypes)
{
    int error = check_not_large(datatype, "MPI_Type_get_contents_c");
    return error ? error
                 : plait_datatype_get_contents_c(datatype, max_integers, max_addresses, 0,
                                                 max_datatypes, integers, addresses,
                                                 (struct plait_ints){0}, datatypes);
}
