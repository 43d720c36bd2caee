/* Where a file view puts its data: a filetype's shape, repeated from a displacement. A position
 * counts bytes of the data, and an offset bytes of the file. */
#ifndef PLAIT_IO_TILING_H
#define PLAIT_IO_TILING_H

#include "io/strips.h"
#include "layout/datatype.h"

struct plait_tiling {
    int64_t displacement;
    struct plait_datatype *tile; /* the filetype, in the sizes of the data representation */
    bool overlaps;               /* a tile has some byte twice, so it can only be read */
};

/* Refuses displacements that are negative or that decrease. It takes no reference. */
int plait_tiling_init(struct plait_tiling *tiling, int64_t displacement,
                      struct plait_datatype *tile);

/* Whether data up to this position lie at offsets from 0 to 2^63 - 1. The functions below take
 * only positions that do, and none but the last takes an empty tile. */
bool plait_tiling_reaches(const struct plait_tiling *tiling, __int128 position);

int64_t plait_tiling_offset(const struct plait_tiling *tiling, int64_t position);

/* Whether each of these bytes lies after the one before. */
bool plait_tiling_rises(const struct plait_tiling *tiling, int64_t position, int64_t bytes);

/* About how many separate pieces they make. */
int64_t plait_tiling_pieces(const struct plait_tiling *tiling, int64_t bytes);

void plait_tiling_list(const struct plait_tiling *tiling, int64_t position, int64_t bytes,
                       struct plait_strips *list);

/* How many of these bytes come before the first that lies at or after `offset`. */
int64_t plait_tiling_before(const struct plait_tiling *tiling, int64_t position, int64_t bytes,
                            int64_t offset);

#endif
