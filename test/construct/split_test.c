/* Every way to make a part of a communicator must give the same members. test: ranks=1,2,3,8 */
#include "construct/members.h"

static int rank, size;

static void test_random_parts(void)
{
    int colors[MOST_RANKS] = {0}, keys[MOST_RANKS] = {0};
    for (int i = 0; i < size; i++) {
        colors[i] = check_below(5) ? (int)check_below(2) * INT32_MAX : MPI_UNDEFINED;
        keys[i] = (int)check_below(5) - 2;
    }
    int joins = colors[rank] != MPI_UNDEFINED;
    struct members part = joins ? members_by_key(colors, keys, colors[rank]) : (struct members){0};
    MPI_Group group = group_of(part);
    MPI_Comm comms[3];
    MPI_Comm_split(MPI_COMM_WORLD, colors[rank], keys[rank], &comms[0]);
    MPI_Comm_create(MPI_COMM_WORLD, group, &comms[1]);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 7, &comms[2]);
    MPI_Group_free(&group);
    for (int i = 0; i < 3; i++) {
        if (joins)
            check_and_free(comms[i], part);
        else
            CHECK(comms[i] == MPI_COMM_NULL);
    }
}

/* The tag of MPI_Comm_create_group must not meet the program's own messages. */
static void test_tag_is_private(void)
{
    MPI_Request request;
    MPI_Comm comm;
    MPI_Group group = group_of(members_from(size - 1, -1, size));
    int heard = -1;
    MPI_Irecv(&heard, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comm);
    MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(heard, rank);
    CHECK_EQUAL(compare(comm, MPI_COMM_WORLD), size > 1 ? MPI_SIMILAR : MPI_CONGRUENT);
    CHECK_EQUAL(compare(comm, MPI_COMM_SELF), size > 1 ? MPI_UNEQUAL : MPI_CONGRUENT);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
}

static void test_types(void)
{
    MPI_Comm comm;
    MPI_Info info;
    struct members others = members_here(members_from(size - 1, -1, size - 1));
    MPI_Comm_split_type(MPI_COMM_WORLD, rank ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, -rank,
                        MPI_INFO_NULL, &comm);
    if (rank)
        check_and_free(comm, others);
    else
        CHECK(comm == MPI_COMM_NULL);
    MPI_Info_create(&info);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, info, &comm);
    CHECK(comm == MPI_COMM_NULL);
    MPI_Info_set(info, "mpi_hw_resource_type", "mpi_shared_memory");
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, info, &comm);
    check_and_free(comm, members_here(members_from(0, 1, size)));
    MPI_Info_free(&info);
}

static void test_faults(void)
{
    MPI_Comm comm;
    MPI_Group all = group_of(members_from(0, 1, size));
    return_faults();
    CHECK_FAULT(MPI_Comm_split(MPI_COMM_WORLD, -5, 0, &comm), MPI_ERR_ARG, "color is -5");
    CHECK_FAULT(MPI_Comm_split_type(MPI_COMM_WORLD, 3, 0, MPI_INFO_NULL, &comm), MPI_ERR_ARG,
                "split_type is 3");
    CHECK_FAULT(MPI_Comm_create_group(MPI_COMM_WORLD, all, -2, &comm), MPI_ERR_TAG, "tag is -2");
    if (size > 1)
        CHECK_FAULT(MPI_Comm_create(MPI_COMM_SELF, all, &comm), MPI_ERR_GROUP, "MPI_COMM_SELF");
    MPI_Group_free(&all);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    check_seed(11);
    for (int round = 0; round < 40; round++)
        test_random_parts();
    test_tag_is_private();
    test_types();
    test_faults();
    return MPI_Finalize();
}
