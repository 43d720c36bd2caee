/* The copying kernels for records: items so small that a few machine moves copy all their runs. */
#ifndef PLAIT_LAYOUT_RECORD_H
#define PLAIT_LAYOUT_RECORD_H

#include "layout/runs.h"

/* The offsets of so many moves, and a loop's own variables, just fit the registers. */
#define PLAIT_RECORD_MOVES 4

struct plait_shape;

struct plait_record {
    int32_t memory[PLAIT_RECORD_MOVES]; /* the offsets of each move, the widest first */
    uint8_t stream[PLAIT_RECORD_MOVES];
    uint8_t count;        /* 0 if the item is no record */
    uint8_t wide, narrow; /* how many move 16 bytes and 4; the rest move 8 */
};

/* Offsets count from the shape's first byte. */
struct plait_record plait_record_plan(const struct plait_shape *shape);

/* Copies strided `items` in one pass. */
void plait_record_copy(const struct plait_record *record, const struct plait_runs *items,
                       bool unpack);

#endif
