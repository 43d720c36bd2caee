/* Intercommunicators between random halves of the world. test: ranks=2,3,7 */
#include "construct/members.h"

static int rank, size;
static int sides[MOST_RANKS], keys[MOST_RANKS];
static struct members ours, theirs;

static MPI_Comm join_random_halves(void)
{
    for (int i = 0; i < size; i++) {
        sides[i] = i == 1 ? !sides[0] : (int)check_below(2);
        keys[i] = (int)check_below(5) - 2;
    }
    int side = sides[rank], picks[] = {(int)check_below(100), (int)check_below(100)};
    ours = members_by_key(sides, keys, side);
    theirs = members_by_key(sides, keys, !side);
    int leader = picks[side] % ours.count, leads = ours.ranks[leader] == rank;
    MPI_Comm half, inter;
    MPI_Comm_split(MPI_COMM_WORLD, side, keys[rank], &half);
    CHECK_OK(MPI_Intercomm_create(half, leader, leads ? MPI_COMM_WORLD : MPI_COMM_NULL,
                                  leads ? theirs.ranks[picks[!side] % theirs.count] : -9, 5,
                                  &inter));
    CHECK_EQUAL(rank_in(inter), rank_in(half));
    CHECK_EQUAL(compare(inter, half), MPI_UNEQUAL);
    MPI_Comm_free(&half);
    return inter;
}

static void test_dup(MPI_Comm inter)
{
    MPI_Comm now, later;
    MPI_Request request;
    MPI_Comm_idup(inter, &later, &request);
    MPI_Comm_dup(inter, &now);
    MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
    CHECK_EQUAL(compare(now, later), MPI_CONGRUENT);
    check_and_free(now, theirs);
    check_and_free(later, theirs);
}

static void test_merge(MPI_Comm inter, int high, int ours_first)
{
    MPI_Comm merged;
    MPI_Intercomm_merge(inter, high, &merged);
    if (ours_first < 0) /* the order is open, but both sides must see the same */
        ours_first = rank_in(merged) == rank_in(inter);
    struct members all = ours_first ? ours : theirs, second = ours_first ? theirs : ours;
    for (int i = 0; i < second.count; i++)
        all.ranks[all.count++] = second.ranks[i];
    check_and_free(merged, all);
}

/* The members that have the color, last first. */
static struct members reversed_part(struct members members, const int *colors, int color)
{
    struct members part = {0};
    for (int i = members.count - 1; i >= 0; i--)
        if (colors[members.ranks[i]] == color)
            part.ranks[part.count++] = members.ranks[i];
    return part;
}

static void check_part(MPI_Comm part, int is_member, struct members peers)
{
    if (is_member && peers.count > 0)
        check_and_free(part, peers);
    else
        CHECK(part == MPI_COMM_NULL);
}

static void test_parts(MPI_Comm inter)
{
    int colors[MOST_RANKS] = {0};
    for (int i = 0; i < size; i++)
        colors[i] = (int)check_below(2);
    MPI_Comm part;
    MPI_Comm_split(inter, colors[rank], -rank_in(inter), &part);
    check_part(part, 1, reversed_part(theirs, colors, colors[rank]));

    MPI_Group group = group_of(reversed_part(ours, colors, 1));
    MPI_Comm_create(inter, group, &part);
    MPI_Group_free(&group);
    check_part(part, colors[rank], reversed_part(theirs, colors, 1));
}

/* A fault that only the leader can see must reach its whole group. */
static void test_faults(void)
{
    MPI_Comm made, world = MPI_COMM_WORLD;
    return_faults();
    CHECK_FAULT(MPI_Intercomm_create(world, 0, world, 99, 0, &made), MPI_ERR_RANK,
                rank ? "the local leader, rank 0" : "remote_leader is 99");
    CHECK_FAULT(MPI_Intercomm_create(world, 0, world, 1, 0, &made), MPI_ERR_RANK,
                rank ? "the local leader" : "no process in common");
    CHECK_FAULT(MPI_Intercomm_create(world, 0, MPI_COMM_NULL, 1, 0, &made), MPI_ERR_COMM,
                "peer_comm");
    CHECK_FAULT(MPI_Intercomm_create(world, -1, world, 1, 0, &made), MPI_ERR_RANK,
                "local_leader is -1");
    CHECK_FAULT(MPI_Intercomm_merge(world, 0, &made), MPI_ERR_COMM, "no remote group");
    MPI_Comm inter = join_random_halves();
    CHECK_FAULT(MPI_Cart_create(inter, 0, NULL, NULL, 0, &made), MPI_ERR_COMM,
                "is an intercommunicator");
    MPI_Comm_free(&inter);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    check_seed(5);
    for (int round = 0; round < 15; round++) {
        MPI_Comm inter = join_random_halves();
        test_dup(inter);
        test_merge(inter, 3 * sides[rank], !sides[rank]);
        test_merge(inter, round % 2, -1);
        test_parts(inter);
        check_and_free(inter, theirs);
    }
    test_faults();
    return MPI_Finalize();
}
