/* A buffer cut into one block for each rank, so that one algorithm serves a procedure's plain, v
 * and w forms. */
#ifndef PLAIT_COLL_SPLIT_H
#define PLAIT_COLL_SPLIT_H

#include "coll/coll.h"

/* MPI_BYTE is always there, so it needs no checked look-up. */
PLAIT_INLINE struct plait_view plait_coll_bytes(char *base, int64_t bytes)
{
    struct plait_datatype *type =
        plait_container_of(plait_objects.slots[PLAIT_BYTE], struct plait_datatype, object);
    return (struct plait_view){base, bytes, type, NULL};
}

struct plait_split {
    struct plait_view view; /* without `listed`, the count is that of one block */
    int64_t longer;         /* so many blocks, the first ones, have one item more */
    const int64_t *starts;  /* if not NULL, block i is the items from starts[i] to starts[i + 1] */
    const struct plait_blocks *listed;
    bool typed; /* `listed` has a datatype for each block */
};

PLAIT_INLINE struct plait_split plait_split_repeated(const struct plait_view *block)
{
    return (struct plait_split){.view = *block};
}

PLAIT_INLINE struct plait_split plait_split_listed(const struct plait_blocks *blocks)
{
    return (struct plait_split){.view = blocks->view, .listed = blocks};
}

PLAIT_INLINE struct plait_split plait_split_typed(const struct plait_blocks *blocks)
{
    return (struct plait_split){.view = blocks->view, .listed = blocks, .typed = true};
}

PLAIT_INLINE struct plait_split plait_split_evenly(const struct plait_view *whole, int blocks)
{
    return (struct plait_split){.view = plait_view_part(whole, 0, whole->count / blocks),
                                .longer = whole->count % blocks};
}

/* `count` blocks from block `first`, as one view. Not for listed blocks, which may lie anywhere. */
PLAIT_INLINE struct plait_view plait_split_range(const struct plait_split *split, int first,
                                                 int count)
{
    if (plait_unlikely(split->starts))
        return plait_view_part(&split->view, split->starts[first],
                               split->starts[first + count] - split->starts[first]);
    int64_t end = (int64_t)first + count, each = split->view.count, longer = split->longer;
    int64_t from = first * each + (first < longer ? first : longer);
    int64_t to = end * each + (end < longer ? end : longer);
    return plait_view_part(&split->view, from, to - from);
}

struct plait_view plait_split_listed_block(const struct plait_split *split, int index);

PLAIT_INLINE struct plait_view plait_split_block(const struct plait_split *split, int index)
{
    return split->listed ? plait_split_listed_block(split, index)
                         : plait_split_range(split, index, 1);
}

/* The bytes in the first `count` checked blocks of one datatype, at most INT64_MAX. */
int64_t plait_split_bytes(const struct plait_split *split, int count);

#endif
