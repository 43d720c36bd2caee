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

#endif
