/* Packing for the program. The packed buffer is a view too: its size as the count, and MPI_BYTE.
 * `position` is read and advanced. */
#ifndef PLAIT_LAYOUT_PACK_H
#define PLAIT_LAYOUT_PACK_H

#include "layout/view.h"

int plait_pack(const struct plait_view *in, const struct plait_view *out, int64_t *position);
int plait_unpack(const struct plait_view *in, int64_t *position, const struct plait_view *out);
int plait_pack_size(int64_t incount, struct plait_datatype *datatype, int64_t *size);

int plait_pack_external(const char *datarep, const struct plait_view *in,
                        const struct plait_view *out, int64_t *position);
int plait_unpack_external(const char *datarep, const struct plait_view *in, int64_t *position,
                          const struct plait_view *out);
int plait_pack_external_size(const char *datarep, int64_t incount, struct plait_datatype *datatype,
                             int64_t *size);

#endif
