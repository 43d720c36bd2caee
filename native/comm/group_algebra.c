/* Groups made from other groups, each in time proportional to their sizes. */
#include "comm/argument.h"
#include "comm/group.h"

enum { TRIPLE = 3 };

static int give(int error, struct plait_group **newgroup)
{
    if (!error)
        plait_object_give(&(*newgroup)->object);
    return error;
}

/* The first `kept` members of `other`, then those of `group` that are or are not in `other`. */
static int filter(const struct plait_group *group, const struct plait_group *other, int kept,
                  bool in_other, struct plait_group **newgroup)
{
    struct plait_name *names =
        plait_allocate((int64_t)kept + group->size, sizeof *names, "a group");
    if (!names)
        return PLAIT_ERR_NO_MEM;
    int size = 0;
    for (; size < kept; size++)
        names[size] = plait_group_name(other, size);
    for (int rank = 0; rank < group->size; rank++) {
        struct plait_name name = plait_group_name(group, rank);
        if ((plait_group_rank_of(other, name) != PLAIT_UNDEFINED) == in_other)
            names[size++] = name;
    }
    int error = plait_group_from_names(names, size, newgroup);
    free(names);
    if (!error) {
        plait_group_derive(*newgroup, other);
        plait_group_derive(*newgroup, group);
    }
    return give(error, newgroup);
}

int plait_group_union(struct plait_group *group1, struct plait_group *group2,
                      struct plait_group **newgroup)
{
    return filter(group2, group1, group1->size, false, newgroup);
}

int plait_group_intersection(struct plait_group *group1, struct plait_group *group2,
                             struct plait_group **newgroup)
{
    return filter(group1, group2, 0, true, newgroup);
}

int plait_group_difference(struct plait_group *group1, struct plait_group *group2,
                           struct plait_group **newgroup)
{
    return filter(group1, group2, 0, false, newgroup);
}

static int check_rank(const struct plait_group *group, int64_t rank, const char *argument, int i)
{
    if (rank >= 0 && rank < group->size)
        return PLAIT_OK;
    if (group->size == 0)
        return plait_fail(PLAIT_ERR_RANK, "%s[%d] names rank %lld; the group is empty", argument, i,
                          (long long)rank);
    return plait_fail(PLAIT_ERR_RANK, "%s[%d] names rank %lld; the group has ranks 0 to %d",
                      argument, i, (long long)rank, group->size - 1);
}

int plait_group_translate_ranks(struct plait_group *group1, int n, const int *ranks1,
                                struct plait_group *group2, int *ranks2)
{
    int error = plait_argument_check_array(ranks1, "ranks1", n, "n");
    if (!error)
        error = plait_argument_check_array(ranks2, "ranks2", n, "n");
    for (int i = 0; i < n && !error; i++)
        if (ranks1[i] != PLAIT_PROC_NULL)
            error = check_rank(group1, ranks1[i], "ranks1", i);
    for (int i = 0; i < n && !error; i++)
        ranks2[i] = ranks1[i] == PLAIT_PROC_NULL
                        ? PLAIT_PROC_NULL
                        : plait_group_rank_of(group2, plait_group_name(group1, ranks1[i]));
    return error;
}

/* The distinct ranks that a program has listed so far. */
struct choice {
    struct plait_group *group;
    int count;
    int *ranks;
    bool *is_listed;
};

static int choose(struct choice *choice, int64_t rank, const char *argument, int i)
{
    int error = check_rank(choice->group, rank, argument, i);
    if (error)
        return error;
    if (choice->is_listed[rank])
        return plait_fail(PLAIT_ERR_RANK, "%s[%d] names rank %d again; list each rank once",
                          argument, i, (int)rank);
    choice->is_listed[rank] = true;
    choice->ranks[choice->count++] = (int)rank;
    return PLAIT_OK;
}

static int choose_rank(struct choice *choice, const int *ranks, int i)
{
    return choose(choice, ranks[i], "ranks", i);
}

static int choose_range(struct choice *choice, const int *ranges, int i)
{
    const int *range = ranges + (ptrdiff_t)TRIPLE * i;
    int first = range[0], last = range[1], stride = range[2];
    if (stride == 0 || (stride > 0 ? first > last : first < last))
        return plait_fail(PLAIT_ERR_ARG,
                          "ranges[%d] is (%d, %d, %d); the stride must lead from first to last, "
                          "and not be 0",
                          i, first, last, stride);
    int error = PLAIT_OK;
    for (int64_t rank = first; !error && (stride > 0 ? rank <= last : rank >= last); rank += stride)
        error = choose(choice, rank, "ranges", i);
    return error;
}

static void invert(struct choice *choice)
{
    choice->count = 0;
    for (int rank = 0; rank < choice->group->size; rank++)
        if (!choice->is_listed[rank])
            choice->ranks[choice->count++] = rank;
}

enum list_kind { RANKS, RANGES };
enum list_use { INCLUDE, EXCLUDE };

static int subset(struct plait_group *group, int n, const int *list, enum list_kind kind,
                  enum list_use use, struct plait_group **newgroup)
{
    int error = plait_argument_check_array(list, kind == RANKS ? "ranks" : "ranges", n, "n");
    if (error)
        return error;
    int *ranks = plait_allocate(group->size, sizeof(int) + sizeof(bool), "a group");
    if (!ranks)
        return PLAIT_ERR_NO_MEM;
    struct choice choice = {group, 0, ranks, (bool *)(ranks + group->size)};
    for (int i = 0; i < n && !error; i++)
        error = kind == RANKS ? choose_rank(&choice, list, i) : choose_range(&choice, list, i);
    if (use == EXCLUDE)
        invert(&choice);
    if (!error)
        error = plait_group_select(group, choice.count, ranks, newgroup);
    free(ranks);
    return give(error, newgroup);
}

int plait_group_incl(struct plait_group *group, int n, const int *ranks,
                     struct plait_group **newgroup)
{
    return subset(group, n, ranks, RANKS, INCLUDE, newgroup);
}

int plait_group_excl(struct plait_group *group, int n, const int *ranks,
                     struct plait_group **newgroup)
{
    return subset(group, n, ranks, RANKS, EXCLUDE, newgroup);
}

int plait_group_range_incl(struct plait_group *group, int n, const int *ranges,
                           struct plait_group **newgroup)
{
    return subset(group, n, ranges, RANGES, INCLUDE, newgroup);
}

int plait_group_range_excl(struct plait_group *group, int n, const int *ranges,
                           struct plait_group **newgroup)
{
    return subset(group, n, ranges, RANGES, EXCLUDE, newgroup);
}
