#include "layout/walk.h"

#include <string.h>

#include "base/compiler.h"
#include "layout/record.h"

/* Items with few runs are copied a batch at a time: the first run of each, then the second, and so
 * on. Each pass is one kernel call, and the batch stays in the first-level cache between them. */
enum { SMALL_ITEM_RUNS = 32, SMALL_ITEM_BYTES = 512, FEWEST_IN_BATCH = 4, MOST_IN_BATCH = 64 };
enum { FEWEST_IN_ROW = 8 };

PLAIT_INLINE int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

PLAIT_INLINE void copy_runs(const struct plait_walk *walk, const struct plait_runs *runs)
{
    if (walk->divert)
        walk->divert(walk, runs);
    else
        plait_runs_copy(runs, walk->unpack);
}

/* Lists of runs mostly hold short ones of mixed lengths, on which memcpy's branches mispredict. */
PLAIT_INLINE void copy_run(char *to, const char *from, int64_t length)
{
    enum { WORD = 8, WORDS = 4 };
    if (length < WORD || length > (int64_t)WORDS * WORD) {
        memcpy(to, from, (size_t)length);
        return;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < WORDS; i++) {
        int64_t at = least(i * WORD, length - WORD);
        memcpy(to + at, from + at, WORD);
    }
}

PLAIT_INLINE void walk_shape(const struct plait_walk *walk, const struct plait_shape *shape,
                             uintptr_t base, struct plait_piece piece)
{
    uintptr_t at = base + (uintptr_t)shape->offset + (uintptr_t)piece.offset;
    if (shape->node)
        plait_walk_shape(walk, shape, base,
                         &(struct plait_piece){piece.offset, piece.bytes, piece.stream});
    else if (walk->divert)
        walk->divert(walk,
                     &(struct plait_runs){
                         .at = at, .length = piece.bytes, .count = 1, .stream = piece.stream});
    else if (walk->unpack)
        copy_run((char *)at, piece.stream, piece.bytes);
    else
        copy_run(piece.stream, (char *)at, piece.bytes);
}

PLAIT_INLINE uintptr_t item_offset(const struct plait_node *node, int64_t i)
{
    return (uintptr_t)plait_node_offset(node, i);
}

/* Copies each run of `shape` for a whole batch, moving `batch` along the stream as it goes. */
static void copy_across(const struct plait_walk *walk, const struct plait_shape *shape,
                        uintptr_t base, struct plait_runs *batch)
{
    const struct plait_node *node = shape->node;
    uintptr_t at = base + (uintptr_t)shape->offset;
    if (!node) {
        batch->at = at;
        batch->length = shape->size;
        copy_runs(walk, batch);
        batch->stream += shape->size;
        return;
    }
    for (int64_t i = 0; i < node->count; i++)
        copy_across(walk, plait_node_child(node, i), at + item_offset(node, i), batch);
}

PLAIT_INLINE struct plait_runs select_items(const struct plait_node *node, uintptr_t at,
                                            int64_t first, int64_t count, char *stream)
{
    return (struct plait_runs){.at = at + (uintptr_t)(first * node->stride),
                               .stride = node->stride,
                               .offsets = node->offsets ? node->offsets + first : NULL,
                               .length = node->item.size,
                               .count = count,
                               .stream = stream,
                               .stream_stride = node->item.size};
}

/* Whether the shape is strided runs, and enough of them to be copied in the stream's order. */
PLAIT_INLINE bool is_row(const struct plait_shape *shape)
{
    const struct plait_node *node = shape->node;
    return node->kind == PLAIT_NODE_STRIDED && !node->item.node &&
           (node->count >= FEWEST_IN_ROW || shape->size > SMALL_ITEM_BYTES);
}

static void copy_whole_items(const struct plait_walk *walk, const struct plait_node *node,
                             uintptr_t at, int64_t first, int64_t count, char *stream)
{
    const struct plait_shape *item = &node->item;
    struct plait_runs items = select_items(node, at, first, count, stream);
    if (!item->node) {
        copy_runs(walk, &items);
    } else if (item->node->record.count && !node->offsets && !walk->divert) {
        plait_record_copy(&item->node->record, &items, walk->unpack);
    } else if (is_row(item) && !node->offsets && !walk->divert) {
        struct plait_runs row = select_items(item->node, items.at + (uintptr_t)item->offset, 0,
                                             item->node->count, stream);
        plait_runs_copy_rows(&row, count, node->stride, walk->unpack);
    } else if (count >= FEWEST_IN_BATCH && item->node->runs <= SMALL_ITEM_RUNS &&
               item->size <= SMALL_ITEM_BYTES) {
        for (int64_t done = 0; done < count; done += MOST_IN_BATCH) {
            struct plait_runs batch =
                select_items(node, at, first + done, least(count - done, MOST_IN_BATCH),
                             stream + done * item->size);
            copy_across(walk, item, batch.at, &batch);
        }
    } else {
        for (int64_t i = 0; i < count; i++)
            plait_walk_shape(walk, item, at + item_offset(node, first + i),
                             &(struct plait_piece){0, item->size, stream + i * item->size});
    }
}

void plait_walk_items(const struct plait_walk *walk, const struct plait_node *node, uintptr_t at,
                      const struct plait_piece *piece)
{
    const struct plait_shape *item = &node->item;
    int64_t i = piece->offset / item->size, skip = piece->offset % item->size;
    int64_t bytes = piece->bytes;
    char *stream = piece->stream;
    if (skip) {
        int64_t head = least(item->size - skip, bytes);
        walk_shape(walk, item, at + item_offset(node, i++),
                   (struct plait_piece){skip, head, stream});
        stream += head;
        bytes -= head;
    }
    int64_t whole = bytes / item->size, tail = bytes % item->size;
    if (whole)
        copy_whole_items(walk, node, at, i, whole, stream);
    if (tail)
        walk_shape(walk, item, at + item_offset(node, i + whole),
                   (struct plait_piece){0, tail, stream + bytes - tail});
}

static const struct plait_field *find_field(const struct plait_node *node, int64_t offset)
{
    const struct plait_field *field = node->fields;
    for (int64_t left = offset ? node->count : 1; left > 1; left -= left / 2)
        if (field[left / 2].start <= offset)
            field += left / 2;
    return field;
}

static void walk_fields(const struct plait_walk *walk, const struct plait_node *node, uintptr_t at,
                        const struct plait_piece *piece)
{
    const struct plait_field *field = find_field(node, piece->offset);
    int64_t skip = piece->offset - field->start;
    char *stream = piece->stream;
    for (int64_t left = piece->bytes; left > 0; field++, skip = 0) {
        int64_t bytes = least(field->shape.size - skip, left);
        walk_shape(walk, &field->shape, at, (struct plait_piece){skip, bytes, stream});
        stream += bytes;
        left -= bytes;
    }
}

void plait_walk_shape(const struct plait_walk *walk, const struct plait_shape *shape,
                      uintptr_t base, const struct plait_piece *piece)
{
    if (!shape->node)
        walk_shape(walk, shape, base, *piece);
    else if (shape->node->kind == PLAIT_NODE_STRUCT)
        walk_fields(walk, shape->node, base + (uintptr_t)shape->offset, piece);
    else
        plait_walk_items(walk, shape->node, base + (uintptr_t)shape->offset, piece);
}
