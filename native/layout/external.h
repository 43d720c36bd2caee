/* The external32 representation: big-endian, with the same sizes on every machine. */
#ifndef PLAIT_LAYOUT_EXTERNAL_H
#define PLAIT_LAYOUT_EXTERNAL_H

#include "layout/view.h"

/* Converts `native` to or from the bytes at `position` in `external`, up to the first element that
 * those do not hold whole. Packing refuses a value too large for its external32 size. */
int plait_external_convert(const struct plait_view *native, const struct plait_view *external,
                           int64_t position, bool unpack);

#endif
