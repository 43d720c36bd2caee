/* Datatypes: what the program built, and the layout that it was simplified to. */
#ifndef PLAIT_LAYOUT_DATATYPE_H
#define PLAIT_LAYOUT_DATATYPE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/constants.h"
#include "base/object.h"

struct plait_attribute;

struct plait_datatype {
    struct plait_object object;
    int64_t size; /* bytes of data in one item */
    bool committed;
    bool dense; /* committed, and any count of items is one run that starts at the buffer */
    int64_t lb, extent, true_lb, true_extent;
    struct plait_attribute *attributes; /* kept by comm/attribute.c */
};

/* The datatype, or NULL. Predefined ones are there from the moment the library is loaded. */
PLAIT_INLINE struct plait_datatype *plait_datatype_find(int64_t handle)
{
    return plait_object_find(handle, PLAIT_KIND_DATATYPE);
}

int plait_datatype_commit(struct plait_datatype **datatype);

/* Runs no attribute callbacks: comm/attribute.c does that between these two calls. */
int plait_datatype_check_freeable(const struct plait_datatype *datatype);
int plait_datatype_free(struct plait_datatype **datatype);

int plait_datatype_size(struct plait_datatype *datatype, int64_t *size);
int plait_datatype_get_extent(struct plait_datatype *datatype, int64_t *lb, int64_t *extent);
int plait_datatype_get_true_extent(struct plait_datatype *datatype, int64_t *true_lb,
                                   int64_t *true_extent);

int plait_datatype_set_name(struct plait_datatype *datatype, const char *type_name);
int plait_datatype_get_name(struct plait_datatype *datatype, char *type_name, int *resultlen);

/* For messages: the name, or else "a derived datatype". */
const char *plait_datatype_label(const struct plait_datatype *type);

/* The one predefined datatype that all of `type`'s elements have (MPI_INT for MPI_2INT), or NULL
 * if it has several or none. */
struct plait_datatype *plait_datatype_sole_element(const struct plait_datatype *type);

#endif
