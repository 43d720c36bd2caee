/* test: ranks=0,4 env=ABRUPT=1
 * Sessions before, beside and after the world model. */
#include <pthread.h>
#include <unistd.h>

#include "refusal.h"

enum { THREADS = 3, LONG = 1 << 18 };

static int rank, size;

static void check_value(MPI_Info info, const char *key, const char *want)
{
    char value[64];
    int length = sizeof value, flag;
    MPI_Info_get_string(info, key, &length, value, &flag);
    CHECK(flag);
    CHECK_TEXT(value, want);
    MPI_Info_free(&info);
}

static MPI_Session open_session(const char *level)
{
    MPI_Session session;
    MPI_Info info;
    MPI_Info_create(&info);
    if (level)
        MPI_Info_set(info, "thread_level", level);
    CHECK_EQUAL(MPI_Session_init(info, MPI_ERRORS_RETURN, &session), MPI_SUCCESS);
    MPI_Info_free(&info);
    MPI_Session_get_info(session, &info);
    check_value(info, "thread_level", level ? level : "MPI_THREAD_MULTIPLE");
    return session;
}

static MPI_Comm open_comm(MPI_Session session, const char *pset, const char *tag)
{
    MPI_Group group;
    MPI_Comm comm;
    CHECK_EQUAL(MPI_Group_from_session_pset(session, pset, &group), MPI_SUCCESS);
    MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    return comm;
}

static int sum(MPI_Comm comm, int value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, comm);
    return value;
}

static void use_and_close(MPI_Session session, const char *tag, int value)
{
    MPI_Comm comm = open_comm(session, "mpi://WORLD", tag);
    CHECK_EQUAL(sum(comm, value), size * value);
    MPI_Comm_free(&comm);
    CHECK_EQUAL(MPI_Session_finalize(&session), MPI_SUCCESS);
    CHECK(session == MPI_SESSION_NULL);
}

static void check_psets(MPI_Session session, MPI_Comm world)
{
    const char *const names[] = {"mpi://WORLD", "mpi://SELF", "mpix://SHARED"};
    int count, sizes[] = {size, 1, 0}, result;
    MPI_Comm comm, split;
    MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    MPI_Comm_size(comm, &sizes[2]);
    MPI_Comm_free(&comm);
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    CHECK_EQUAL(count, 3);
    for (int n = 0; n < count; n++) {
        char name[MPI_MAX_PSET_NAME_LEN], text[16];
        int length = 0, shorter = 4;
        MPI_Session_get_nth_pset(session, MPI_INFO_NULL, n, &length, NULL);
        MPI_Session_get_nth_pset(session, MPI_INFO_NULL, n, &shorter, name);
        CHECK_TEXT(name, "mpi");
        MPI_Session_get_nth_pset(session, MPI_INFO_NULL, n, &length, name);
        CHECK_TEXT(name, names[n]);
        MPI_Info info;
        MPI_Session_get_pset_info(session, name, &info);
        snprintf(text, sizeof text, "%d", sizes[n]);
        check_value(info, "mpi_size", text);

        comm = open_comm(session, name, "psets");
        CHECK_EQUAL(sum(comm, 1), sizes[n]);
        MPI_Info_create(&info);
        MPI_Info_set(info, "mpi_pset_name", name);
        MPI_Comm_split_type(world, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &split);
        MPI_Comm_compare(comm, split, &result);
        CHECK_EQUAL(result, MPI_CONGRUENT);
        MPI_Info_free(&info);
        MPI_Comm_free(&split);
        MPI_Comm_free(&comm);
    }
}

/* The even ranks and the odd ones. Only leaders name the remote group. */
static void check_intercomm(MPI_Group world)
{
    MPI_Group sides[2];
    for (int side = 0; side < 2; side++)
        MPI_Group_range_incl(world, 1, (int[][3]){{side, size - 1, 2}}, &sides[side]);
    int side = rank % 2, leaders[] = {size / 2 - 1, 0}, expected = 0;
    MPI_Group remote = rank / 2 == leaders[side] ? sides[!side] : MPI_GROUP_NULL;
    MPI_Comm inter;
    CHECK_EQUAL(MPI_Intercomm_create_from_groups(sides[side], leaders[side], remote, leaders[!side],
                                                 "sides", MPI_INFO_NULL, MPI_ERRORS_RETURN, &inter),
                MPI_SUCCESS);
    for (int other = !side; other < size; other += 2)
        expected += other;
    int got;
    MPI_Allreduce(&rank, &got, 1, MPI_INT, MPI_SUM, inter);
    CHECK_EQUAL(got, expected);
    CHECK_CLASS(MPI_Send(NULL, 0, MPI_INT, size, 0, inter), MPI_ERR_RANK);
    MPI_Comm_free(&inter);

    CHECK_CLASS(MPI_Intercomm_create_from_groups(sides[side], 0, sides[!side], size, "bad",
                                                 MPI_INFO_NULL, MPI_ERRORS_RETURN, &inter),
                rank < 2 ? MPI_ERR_RANK : MPI_ERR_COMM);
    CHECK_REFUSED(
        MPI_Comm_create_from_group(sides[!side], "", MPI_INFO_NULL, MPI_ERRORS_RETURN, &inter),
        MPI_ERR_GROUP, "only members");
    MPI_Group_free(&sides[0]);
    MPI_Group_free(&sides[1]);
}

static void check_refusals(MPI_Session session, MPI_Group world)
{
    MPI_Group group;
    MPI_Comm comm;
    int length = 0;
    CHECK_REFUSED(MPI_Group_from_session_pset(session, "mpi://MOON", &group), MPI_ERR_ARG,
                  "\"mpi://MOON\"; it must be mpi://WORLD");
    CHECK_REFUSED(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 3, &length, NULL), MPI_ERR_ARG,
                  "n is 3");
    char tag[MPI_MAX_STRINGTAG_LEN + 2] = {0};
    memset(tag, 't', sizeof tag - 1);
    CHECK_REFUSED(MPI_Comm_create_from_group(world, tag, MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm),
                  MPI_ERR_ARG, "the limit is 1024");
    MPI_Comm_create_from_group(MPI_GROUP_EMPTY, "", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    CHECK(comm == MPI_COMM_NULL);
}

static void first_session(void)
{
    MPI_Info info;
    MPI_Session session;
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "many");
    CHECK_REFUSED(MPI_Session_init(info, MPI_ERRORS_RETURN, &session), MPI_ERR_INFO_VALUE,
                  "thread_level is \"many\"");
    MPI_Info_free(&info);

    session = open_session("MPI_THREAD_SINGLE");
    MPI_Comm world = open_comm(session, "mpi://world", "first");
    MPI_Group group;
    MPI_Comm_group(world, &group);
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    check_psets(session, world);
    check_refusals(session, group);
    if (size > 1)
        check_intercomm(group);
    MPI_Group_free(&group);
    MPI_Comm_free(&world);
    MPI_Session_finalize(&session);
}

/* Ranks restart different numbers of times, so one may be between sessions as another sends. */
static void restart_unevenly(void)
{
    for (int round = 0; round < 10; round++) {
        for (int alone = 0; alone < (rank + round) % 3; alone++) {
            MPI_Session session = open_session(NULL);
            MPI_Session_finalize(&session);
        }
        use_and_close(open_session("MPI_THREAD_FUNNELED"), "again", round);
    }
}

static void *use_own_session(void *number)
{
    int value = *(int *)number;
    char tag[] = {(char)('a' + value), '\0'};
    for (int round = 0; round < 5; round++)
        use_and_close(open_session(NULL), tag, value);
    return NULL;
}

static void run_threads(void)
{
    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        pthread_create(&threads[i], NULL, use_own_session, &numbers[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* The end of the last session sees to a send whose request was freed. */
static void last_session(void)
{
    static int data[LONG];
    MPI_Session session = open_session(NULL);
    MPI_Comm comm = open_comm(session, "mpi://WORLD", "last");
    MPI_Request request;
    if (rank == 0 && size > 1) {
        data[LONG - 1] = 42;
        MPI_Isend(data, LONG, MPI_INT, size - 1, 0, comm, &request);
        MPI_Request_free(&request);
    } else if (rank == size - 1 && size > 1) {
        MPI_Recv(data, LONG, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        CHECK_EQUAL(data[LONG - 1], 42);
    }
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}

int main(int argc, char **argv)
{
    int flag;
    first_session();
    restart_unevenly();
    run_threads();
    MPI_Initialized(&flag);
    CHECK(!flag);

    MPI_Init(&argc, &argv);
    MPI_Session outliving = open_session(NULL); /* raises the level, for the threads */
    run_threads();
    CHECK_EQUAL(sum(MPI_COMM_WORLD, 1), size);
    MPI_Finalize();
    use_and_close(outliving, "after", 1);
    last_session();
    if (getenv("ABRUPT") && rank % 2) /* no exit handler runs, and the others go on */
        _exit(0);
    MPI_Session alone = open_session(NULL);
    MPI_Session_finalize(&alone);
    return 0;
}
