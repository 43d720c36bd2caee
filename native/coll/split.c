#include "coll/split.h"

struct plait_view plait_split_listed_block(const struct plait_split *split, int index)
{
    const struct plait_blocks *blocks = split->listed;
    int64_t count = plait_ints_at(blocks->counts, index);

    /* Programs leave the displacement and datatype of an empty block unset. */
    if (count == 0)
        return plait_view_of_bytes(NULL, 0);

    int64_t displacement = plait_ints_at(blocks->displacements, index);
    if (!split->typed)
        return plait_view_part(&split->view, displacement, count);

    uintptr_t base = (uintptr_t)split->view.base + (uintptr_t)displacement;
    struct plait_view block =
        plait_view_make((char *)base, count, plait_ints_at(blocks->types, index));
    block.memory = split->view.memory;
    return block;
}

int64_t plait_split_bytes(const struct plait_split *split, int count)
{
    int64_t total = 0;
    for (int i = 0; i < count; i++) {
        struct plait_view block = plait_split_block(split, i);
        if (__builtin_add_overflow(total, plait_view_bytes(&block), &total))
            return INT64_MAX;
    }
    return total;
}
