/* Random group operations against lists of world ranks. test: ranks=1,9 */
#include "comm/faults.h"

enum { MOST = 16, POOL = 8, STEPS = 4000 };

struct model {
    MPI_Group group;
    int size, members[MOST];
};

static MPI_Group world;

static int position(const struct model *model, int member)
{
    for (int i = 0; i < model->size; i++)
        if (model->members[i] == member)
            return i;
    return MPI_UNDEFINED;
}

static void add_those(struct model *to, const struct model *from, const struct model *other,
                      int in_other)
{
    for (int i = 0; i < from->size; i++)
        if ((position(other, from->members[i]) != MPI_UNDEFINED) == in_other)
            to->members[to->size++] = from->members[i];
}

static void verify(const struct model *model, const struct model *other)
{
    int size, rank, result, shared = 0, unmoved = 0;
    MPI_Group_size(model->group, &size);
    MPI_Group_rank(model->group, &rank);
    CHECK_EQUAL(size, model->size);
    CHECK_EQUAL(rank, position(model, rank_in(MPI_COMM_WORLD)));
    CHECK_EQUAL(model->group == MPI_GROUP_EMPTY, size == 0);
    for (int i = 0; i < size; i++) {
        MPI_Group_translate_ranks(model->group, 1, &i, world, &rank);
        CHECK_EQUAL(rank, model->members[i]);
        MPI_Group_translate_ranks(model->group, 1, &i, other->group, &rank);
        CHECK_EQUAL(rank, position(other, model->members[i]));
        shared += rank != MPI_UNDEFINED;
        unmoved += rank == i;
    }
    MPI_Group_compare(model->group, other->group, &result);
    if (size != other->size || shared < size)
        CHECK_EQUAL(result, MPI_UNEQUAL);
    else
        CHECK_EQUAL(result, unmoved == size ? MPI_IDENT : MPI_SIMILAR);
}

/* Draws ranges that do not overlap, and lists their ranks and members. Returns how many ranges. */
static int draw_ranges(const struct model *from, int ranges[][3], int *ranks, struct model *chosen)
{
    int count = 0;
    for (int tries = (int)check_below(12); tries > 0 && from->size > 0; tries--) {
        int first = (int)check_below(from->size), last = (int)check_below(from->size);
        int step = 1 + (int)check_below(4), stride = first <= last ? step : -step;
        int length = (last - first) / stride + 1, clashes = 0;
        for (int i = 0; i < length; i++)
            clashes += position(chosen, from->members[first + i * stride]) != MPI_UNDEFINED;
        if (clashes)
            continue;
        memcpy(ranges[count++], (int[]){first, last, stride}, sizeof *ranges);
        for (int i = 0; i < length; i++) {
            ranks[chosen->size] = first + i * stride;
            chosen->members[chosen->size++] = from->members[first + i * stride];
        }
    }
    return count;
}

static struct model derive(const struct model *a, const struct model *b)
{
    struct model chosen = {0}, made = {0};
    int ranges[MOST][3], ranks[MOST], count = draw_ranges(a, ranges, ranks, &chosen);
    switch (check_below(7)) {
    case 0:
        made = *a;
        add_those(&made, b, a, 0);
        MPI_Group_union(a->group, b->group, &made.group);
        return made;
    case 1:
        add_those(&made, a, b, 1);
        MPI_Group_intersection(a->group, b->group, &made.group);
        return made;
    case 2:
        add_those(&made, a, b, 0);
        MPI_Group_difference(a->group, b->group, &made.group);
        return made;
    case 3:
        MPI_Group_incl(a->group, chosen.size, ranks, &chosen.group);
        return chosen;
    case 4:
        MPI_Group_range_incl(a->group, count, ranges, &chosen.group);
        return chosen;
    case 5:
        add_those(&made, a, &chosen, 0);
        MPI_Group_excl(a->group, chosen.size, ranks, &made.group);
        return made;
    default:
        add_those(&made, a, &chosen, 0);
        MPI_Group_range_excl(a->group, count, ranges, &made.group);
        return made;
    }
}

static void test_against_model(void)
{
    struct model pool[POOL] = {{world, size_of(MPI_COMM_WORLD), {0}}};
    for (int i = 0; i < pool[0].size; i++)
        pool[0].members[i] = i;
    for (int i = 1; i < POOL; i++)
        pool[i].group = MPI_GROUP_EMPTY;
    check_seed(2 + (uint64_t)rank_in(MPI_COMM_WORLD));
    for (int step = 0; step < STEPS; step++) {
        const struct model *a = &pool[check_below(POOL)], *b = &pool[check_below(POOL)];
        struct model made = derive(a, b), *victim = &pool[1 + check_below(POOL - 1)];
        verify(&made, b);
        MPI_Group_free(&victim->group);
        CHECK(victim->group == MPI_GROUP_NULL);
        *victim = made;
    }
    for (int i = 1; i < POOL; i++)
        MPI_Group_free(&pool[i].group);
}

static void test_faults(void)
{
    MPI_Group made;
    int size = size_of(MPI_COMM_WORLD), rank = MPI_PROC_NULL;
    CHECK_OK(MPI_Group_translate_ranks(world, 1, &rank, MPI_GROUP_EMPTY, &rank));
    CHECK_EQUAL(rank, MPI_PROC_NULL);
    CHECK_FAULT(MPI_Group_translate_ranks(world, 1, &size, world, &rank), MPI_ERR_RANK,
                "ranks1[0]");
    CHECK_FAULT(MPI_Group_incl(world, 2, (int[]){0, 40}, &made), MPI_ERR_RANK,
                "MPI_Group_incl: ranks[1] names rank 40; the group has ranks 0 to");
    CHECK_FAULT(MPI_Group_excl(world, 2, (int[]){0, 0}, &made), MPI_ERR_RANK, "rank 0 again");
    CHECK_FAULT(MPI_Group_incl(world, -1, &size, &made), MPI_ERR_ARG, "n is -1");
    CHECK_FAULT(MPI_Group_incl(world, 1, NULL, &made), MPI_ERR_ARG, "ranks is NULL");
    CHECK_FAULT(MPI_Group_range_incl(world, 1, (int[][3]){{0, 0, 0}}, &made), MPI_ERR_ARG,
                "(0, 0, 0)");
    CHECK_FAULT(MPI_Group_range_excl(world, 1, (int[][3]){{0, INT32_MAX, INT32_MAX}}, &made),
                MPI_ERR_RANK, "rank 2147483647");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    test_against_model();
    return_faults();
    test_faults();

    /* A second free must not take the communicator's own reference. */
    MPI_Group stale = world;
    CHECK_OK(MPI_Group_free(&world));
    CHECK_FAULT(MPI_Group_free(&stale), MPI_ERR_GROUP, "freed");
    return MPI_Finalize();
}
