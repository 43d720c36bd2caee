#include "layout/record.h"

#include <string.h>

#include "base/compiler.h"
#include "layout/shape.h"

enum { WIDE = 16, MIDDLE = 8, NARROW = 4 };

struct plan {
    struct plait_record record;
    int64_t bytes; /* of the stream, so far */
};

static bool add_move(struct plait_record *record, int64_t memory, int64_t stream, int64_t width)
{
    if (record->count == PLAIT_RECORD_MOVES || memory != (int32_t)memory)
        return false;
    int place = width == WIDE ? 0 : width == MIDDLE ? record->wide : record->count;
    for (int i = record->count++; i > place; i--) {
        record->memory[i] = record->memory[i - 1];
        record->stream[i] = record->stream[i - 1];
    }
    record->memory[place] = (int32_t)memory;
    record->stream[place] = (uint8_t)stream;
    record->wide += width == WIDE;
    record->narrow += width == NARROW;
    return true;
}

/* Each move is the narrowest that finishes the run, overlapping the one before if it must. */
static bool add_run(struct plan *plan, int64_t offset, int64_t length)
{
    for (int64_t done = 0; done < length;) {
        int64_t left = length - done;
        int64_t width = left > MIDDLE ? WIDE : left > NARROW ? MIDDLE : NARROW;
        if (width > length)
            width /= 2;
        int64_t start = width > left ? length - width : done;
        if (width < NARROW || !add_move(&plan->record, offset + start, plan->bytes + start, width))
            return false;
        done = start + width;
    }
    plan->bytes += length;
    return true;
}

static bool add_shape(struct plan *plan, const struct plait_shape *shape, int64_t base)
{
    const struct plait_node *node = shape->node;
    int64_t at = base + shape->offset;
    if (!node)
        return add_run(plan, at, shape->size);
    for (int64_t i = 0; i < node->count; i++)
        if (!add_shape(plan, plait_node_child(node, i), at + plait_node_offset(node, i)))
            return false;
    return true;
}

struct plait_record plait_record_plan(const struct plait_shape *shape)
{
    struct plan plan = {0};
    bool fits = plait_shape_runs(shape) <= PLAIT_RECORD_MOVES &&
                add_shape(&plan, &(struct plait_shape){0, shape->size, shape->node}, 0);
    return fits ? plan.record : (struct plait_record){0};
}

PLAIT_INLINE void copy_records(const struct plait_record *record, const struct plait_runs *items,
                               bool unpack, int count, int wide, int narrow)
{
    uintptr_t to_offsets[PLAIT_RECORD_MOVES], from_offsets[PLAIT_RECORD_MOVES];
#pragma GCC unroll 4
    for (int k = 0; k < count; k++) {
        to_offsets[k] = (uintptr_t)(unpack ? record->memory[k] : record->stream[k]);
        from_offsets[k] = (uintptr_t)(unpack ? record->stream[k] : record->memory[k]);
    }
    uintptr_t to = unpack ? items->at : (uintptr_t)items->stream;
    uintptr_t from = unpack ? (uintptr_t)items->stream : items->at;
    const uintptr_t to_stride = (uintptr_t)(unpack ? items->stride : items->stream_stride);
    const uintptr_t from_stride = (uintptr_t)(unpack ? items->stream_stride : items->stride);
    for (int64_t left = items->count; left > 0; left--, to += to_stride, from += from_stride) {
#pragma GCC unroll 4
        for (int k = 0; k < count; k++)
            memcpy((char *)(to + to_offsets[k]), (const char *)(from + from_offsets[k]),
                   k < wide             ? WIDE
                   : k < count - narrow ? MIDDLE
                                        : NARROW);
    }
}

/* One loop for each mix of widths. */
#define KEY(count, wide, narrow) (((count)*8 + (wide)) * 8 + (narrow))
#define CASE(count, wide, narrow)                                                                  \
    case KEY(count, wide, narrow):                                                                 \
        copy_records(record, items, unpack, count, wide, narrow);                                  \
        break;
// clang-format off
#define UP_TO_1(count) CASE(count, 0, 0) CASE(count, 1, 0) CASE(count, 0, 1)
#define UP_TO_2(count) UP_TO_1(count) CASE(count, 2, 0) CASE(count, 1, 1) CASE(count, 0, 2)
#define UP_TO_3(count) UP_TO_2(count)                                                              \
    CASE(count, 3, 0) CASE(count, 2, 1) CASE(count, 1, 2) CASE(count, 0, 3)
#define UP_TO_4(count) UP_TO_3(count)                                                              \
    CASE(count, 4, 0) CASE(count, 3, 1) CASE(count, 2, 2) CASE(count, 1, 3) CASE(count, 0, 4)
// clang-format on

void plait_record_copy(const struct plait_record *record, const struct plait_runs *items,
                       bool unpack)
{
    switch (KEY(record->count, record->wide, record->narrow)) {
        UP_TO_2(2)
        UP_TO_3(3)
        UP_TO_4(4)
    default:
        break;
    }
}
