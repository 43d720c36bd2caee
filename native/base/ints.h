/* A program's array of 32- or 64-bit integers or handles, used in place. It lets one engine
 * function serve the `int` and the large-count form, and C's handles and Fortran's. */
#ifndef PLAIT_BASE_INTS_H
#define PLAIT_BASE_INTS_H

#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

struct plait_ints {
    void *data; /* NULL if the program passed none */
    size_t width;
};

#define plait_ints_of(array) ((struct plait_ints){(void *)(array), sizeof *(array)})

/* The accessors use memcpy because C's handles are declared as pointers. */
PLAIT_INLINE int64_t plait_ints_at(struct plait_ints ints, int64_t index)
{
    int64_t wide;
    int32_t narrow;
    if (ints.width == sizeof wide) {
        memcpy(&wide, (const int64_t *)ints.data + index, sizeof wide);
        return wide;
    }
    memcpy(&narrow, (const int32_t *)ints.data + index, sizeof narrow);
    return narrow;
}

PLAIT_INLINE void plait_ints_set(struct plait_ints ints, int64_t index, int64_t value)
{
    int32_t narrow = (int32_t)value;
    if (ints.width == sizeof value)
        memcpy((int64_t *)ints.data + index, &value, sizeof value);
    else
        memcpy((int32_t *)ints.data + index, &narrow, sizeof narrow);
}

#endif
