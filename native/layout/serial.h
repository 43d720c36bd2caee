/* A datatype's layout as bytes, for a process that is to reach the same places in its own memory.
 * The types of the elements are left out. */
#ifndef PLAIT_LAYOUT_SERIAL_H
#define PLAIT_LAYOUT_SERIAL_H

#include "layout/datatype.h"

/* Gives a block for the caller to free. The datatype is not empty. */
int plait_serial_write(const struct plait_datatype *type, void **out, int64_t *size);

/* Gives a reference to a committed datatype that no handle reaches. Its bounds are worked out anew,
 * so they hold whatever the bytes were. */
int plait_serial_read(const void *bytes, int64_t size, struct plait_datatype **out);

#endif
