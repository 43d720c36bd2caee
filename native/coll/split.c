#include "coll/split.h"

struct plait_view plait_split_listed_block(const struct plait_split *split, int index)
{
    const struct plait_blocks *blocks = split->listed;
    int64_t count = plait_ints_at(blocks->counts, index);

    /* Programs leave the displacement and datatype of an empty block unset. */
    if (count == 0)
        return plait_coll_bytes(NULL, 0);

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
    if (!split->listed) {
        struct plait_view all = plait_split_range(split, 0, count);
        return plait_view_bytes(&all);
    }
    int64_t items = 0, bytes;
    for (int i = 0; i < count; i++)
        items += plait_ints_at(split->listed->counts, i);
    return __builtin_mul_overflow(items, split->view.type->size, &bytes) ? INT64_MAX : bytes;
}
