#include "coll/steps.h"

#include "p2p/loan.h"

/* Longer data would not stay in any cache, nor their scratch memory be kept for the next call. */
#define MOST_STAGED (16 << 20)

int64_t *plait_coll_scratch_starts(struct plait_schedule *schedule, int count)
{
    int64_t bytes = ((int64_t)count + 1) * (int64_t)sizeof(int64_t);
    return (void *)plait_coll_scratch_bytes(schedule, bytes).base;
}

struct plait_split plait_coll_scratch_packed(struct plait_schedule *schedule,
                                             const struct plait_split *blocks, const int *order,
                                             int count)
{
    int64_t *starts = plait_coll_scratch_starts(schedule, count);
    struct plait_view all = plait_coll_scratch_bytes(schedule, plait_split_bytes(blocks, count));
    if (!starts || !all.base)
        return (struct plait_split){.view = all};
    starts[0] = 0;
    for (int i = 0; i < count; i++) {
        struct plait_view block = plait_split_block(blocks, order ? order[i] : i);
        starts[i + 1] = starts[i] + plait_view_bytes(&block);
    }
    return (struct plait_split){.view = all, .starts = starts};
}

void plait_coll_copy_block(struct plait_schedule *schedule, const struct plait_split *from,
                           int from_index, const struct plait_split *to, int to_index)
{
    struct plait_view source = plait_split_block(from, from_index);
    struct plait_view target = plait_split_block(to, to_index);
    plait_schedule_copy(schedule, &source, &target);
}

struct plait_view plait_coll_stage(struct plait_schedule *schedule, const struct plait_view *view)
{
    int64_t bytes = plait_view_bytes(view);
    if (bytes > MOST_STAGED || !plait_loan_would_gain(view))
        return *view;
    struct plait_view staged = plait_coll_scratch_bytes(schedule, bytes);
    plait_schedule_copy(schedule, view, &staged);
    return staged;
}
