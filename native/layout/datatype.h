/* Datatypes: what the program built, and the layout that it was simplified to. */
#ifndef PLAIT_LAYOUT_DATATYPE_H
#define PLAIT_LAYOUT_DATATYPE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/constants.h"
#include "base/object.h"
#include "layout/element.h"
#include "layout/shape.h"

/* How many constructors deep a datatype may be. It bounds the stack that walking one takes. */
#define PLAIT_DATATYPE_MAX_DEPTH 1000

struct plait_attribute;

/* A datatype that another is made of, and how many items of it one item holds. */
struct plait_part {
    struct plait_datatype *type;
    int64_t count;
};

/* The lists in which MPI_Type_get_contents returns a constructor's numbers. */
enum plait_argument_list {
    PLAIT_LIST_INTEGERS,
    PLAIT_LIST_ADDRESSES,
    PLAIT_LIST_LARGE_COUNTS,
    PLAIT_ARGUMENT_LISTS,
};

struct plait_datatype {
    struct plait_object object;
    int64_t size; /* bytes of data in one item */
    bool committed;
    bool dense;  /* committed, and any count of items is one run that starts at the buffer */
    bool marked; /* its bounds are explicit */
    bool owns_name;
    int alignment;
    int64_t lb, extent, true_lb, true_extent;
    struct plait_shape shape;

    /* The type signature: `parts` in order, down to basic elements, which have none. */
    struct plait_part *parts;
    int64_t part_count;
    int64_t elements;               /* basic ones in one item */
    int64_t external_size;          /* of one item in external32 */
    struct plait_datatype *element; /* the one basic datatype in it, if there is only one */
    struct plait_datatype *operand; /* the same, but taking a predefined pair as a whole */
    enum plait_format format;       /* of a predefined datatype */
    enum plait_family family;

    /* How it was built. */
    int combiner, depth;
    int64_t *arguments; /* the lists, one after another */
    int64_t argument_counts[PLAIT_ARGUMENT_LISTS];
    struct plait_datatype *original; /* if set, the owner of the shape, parts and arguments */

    const char *name;                   /* may be NULL */
    struct plait_attribute *attributes; /* kept by comm/attribute.c */
};

/* The datatype, or NULL. Predefined ones are there from the moment the library is loaded. */
PLAIT_INLINE struct plait_datatype *plait_datatype_find(int64_t handle)
{
    return plait_object_find(handle, PLAIT_KIND_DATATYPE);
}

/* True also for the Fortran kinds that MPI_Type_create_f90_real and its like give. */
PLAIT_INLINE bool plait_datatype_is_predefined(const struct plait_datatype *type)
{
    return type->depth == 0;
}

/* Frees what a derived datatype holds, and the datatype. It is their objects' `destroy`. */
void plait_datatype_destroy(struct plait_object *object);

/* Works out the totals of the type signature from `parts`, once they are known to fit. */
void plait_datatype_sum_parts(struct plait_datatype *type);

int plait_datatype_commit(struct plait_datatype **datatype);

/* Runs no attribute callbacks: comm/attribute.c does that between these two calls. */
int plait_datatype_check_freeable(const struct plait_datatype *datatype);
int plait_datatype_free(struct plait_datatype **datatype);

int plait_datatype_size(struct plait_datatype *datatype, int64_t *size);
int plait_datatype_get_extent(struct plait_datatype *datatype, int64_t *lb, int64_t *extent);
int plait_datatype_get_true_extent(struct plait_datatype *datatype, int64_t *true_lb,
                                   int64_t *true_extent);

int plait_datatype_set_name(struct plait_datatype *datatype, const char *type_name);

/* `datatype` may be NULL, since MPI_DATATYPE_NULL has a name too. */
int plait_datatype_get_name(struct plait_datatype *datatype, char *type_name, int *resultlen);

/* For messages: the name, or else "a derived datatype". */
const char *plait_datatype_label(const struct plait_datatype *type);

/* The one predefined datatype that all of `type`'s elements have (MPI_INT for MPI_2INT), or NULL
 * if it has several or none. */
struct plait_datatype *plait_datatype_sole_element(const struct plait_datatype *type);

#endif
