/* The jobs of connect_test.py. Usage: meeting ROLE [PORT...]. A server prints its port. */
#include <dirent.h>
#include <malloc.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

#include "refusal.h"

enum { LONG = 300000, ROUNDS = 48, WARM_ROUNDS = 16, WAYS = 12 };

static int rank, size;
static char **ports, port[MPI_MAX_PORT_NAME];
static bool serves;
static int out[LONG], in[LONG];

static void say(const char *line)
{
    if (rank == 0)
        printf("%s\n", line);
    fflush(stdout);
}

static void open_port(void)
{
    serves = true;
    if (rank == 0)
        MPI_Open_port(MPI_INFO_NULL, port);
    say(port);
}

static MPI_Comm meet(void)
{
    MPI_Comm other;
    if (serves)
        MPI_Comm_accept(rank ? NULL : port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other);
    else
        MPI_Comm_connect(rank == size - 1 ? ports[0] : NULL, MPI_INFO_NULL, size - 1,
                         MPI_COMM_WORLD, &other);
    return other;
}

static int remote_size(MPI_Comm comm)
{
    int count;
    MPI_Comm_remote_size(comm, &count);
    return count;
}

static void fill(int value, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = value + i;
}

static void expect(int value, int count)
{
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(in[i], value + i);
}

/* Every pair trades a message of that length. */
static void trade(MPI_Comm other, int count)
{
    int own, others = remote_size(other);
    MPI_Comm_rank(other, &own);
    MPI_Request requests[16];
    fill(own, count);
    for (int i = 0; i < others; i++)
        MPI_Isend(out, count, MPI_INT, i, count, other, &requests[i]);
    for (int i = 0; i < others; i++) {
        MPI_Status status;
        MPI_Recv(in, count, MPI_INT, MPI_ANY_SOURCE, count, other, &status);
        expect(status.MPI_SOURCE, count);
    }
    MPI_Waitall(others, requests, MPI_STATUSES_IGNORE);
}

static void check_whole(MPI_Comm comm, int want)
{
    int own, count, all[16];
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &count);
    CHECK_EQUAL(count, want);
    for (int i = 0; i < count; i++)
        out[i] = 100 * own + i;
    MPI_Alltoall(out, 1, MPI_INT, all, 1, MPI_INT, comm);
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(all[i], 100 * i + own);
    fill(1, LONG / 4);
    MPI_Allreduce(out, in, LONG / 4, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(in[0], count);
    CHECK_EQUAL(in[LONG / 4 - 1], count * (LONG / 4));
    MPI_Barrier(comm);
}

/* ---- Talking, and parting in every way ---- */

static void construct(MPI_Comm other)
{
    MPI_Comm all, half, copy, again;
    int total = size + remote_size(other), own;
    MPI_Intercomm_merge(other, !serves, &all);
    MPI_Comm_rank(all, &own);
    CHECK_EQUAL(own, serves ? rank : total - size + rank);
    check_whole(all, total);
    MPI_Comm_split(all, own % 2, own, &half);
    check_whole(half, (total + 1 - own % 2) / 2);
    MPI_Intercomm_create(half, 0, all, 1 - own % 2, 5, &again);
    trade(again, 10);
    MPI_Comm_dup(other, &copy);
    trade(copy, 10);
    MPI_Comm_disconnect(&again);
    MPI_Comm_disconnect(&half);
    MPI_Comm_disconnect(&all);
    MPI_Comm_free(&copy);
}

static void leave_things_pending(MPI_Comm other)
{
    MPI_Request wanted = MPI_REQUEST_NULL, in_vain, freed;
    MPI_Status status;
    int cancelled, spare;
    fill(7, LONG);
    if (rank == 0) {
        MPI_Isend(out, LONG, MPI_INT, 0, 1, other, &freed);
        MPI_Request_free(&freed);
        MPI_Irecv(in, LONG, MPI_INT, 0, 1, other, &wanted);
    }
    MPI_Send(out, 1, MPI_INT, 0, 2, other);
    MPI_Issend(out, LONG, MPI_INT, 0, 3, other, &freed);
    MPI_Request_free(&freed);
    MPI_Irecv(&spare, 1, MPI_INT, MPI_ANY_SOURCE, 4, other, &in_vain);
    MPI_Comm_disconnect(&other);
    CHECK(other == MPI_COMM_NULL);
    if (rank == 0)
        expect(7, LONG);
    MPI_Wait(&wanted, MPI_STATUS_IGNORE);
    MPI_Wait(&in_vain, &status);
    MPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);
}

/* One side frees and meets again while the other has yet to read its last message. */
static void free_one_side(bool frees)
{
    MPI_Comm old = meet();
    MPI_Group outlasting;
    MPI_Request unanswered;
    int spare;
    MPI_Comm_remote_group(old, &outlasting);
    trade(old, 1);
    if (frees) {
        MPI_Send(&rank, 1, MPI_INT, 0, 9, old);
        MPI_Comm_free(&old);
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &spare, MPI_STATUS_IGNORE);
    } else {
        MPI_Irecv(&spare, 1, MPI_INT, 0, 8, old, &unanswered);
    }
    MPI_Comm other = meet();
    trade(other, 1000);
    for (int i = 0; !frees && rank == 0 && i < remote_size(old); i++) {
        MPI_Recv(in, 1, MPI_INT, i, 9, old, MPI_STATUS_IGNORE);
        CHECK_EQUAL(in[0], i);
    }
    if (!frees) {
        MPI_Cancel(&unanswered);
        MPI_Wait(&unanswered, MPI_STATUS_IGNORE);
        MPI_Comm_free(&old);
    }
    MPI_Comm_disconnect(&other);
    MPI_Group_free(&outlasting);
}

/* The other job is finalizing. */
static void wait_for_many(MPI_Comm other)
{
    MPI_Request requests[3];
    MPI_Status statuses[3];
    int index, spare[3];
    for (int i = 0; i < 3; i++)
        MPI_Irecv(&spare[i], 1, MPI_INT, 0, i, other, &requests[i]);
    CHECK_CLASS(MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE), MPI_ERR_PROC_ABORTED);
    CHECK_EQUAL(index, 0);
    CHECK_CLASS(MPI_Waitall(3, requests, statuses), MPI_ERR_IN_STATUS);
    for (int i = 1; i < 3; i++)
        CHECK_CLASS(statuses[i].MPI_ERROR, MPI_ERR_PROC_ABORTED);
}

static void talk(void)
{
    MPI_Comm other = meet(), second = meet();
    for (int count = 0; count <= LONG; count = 17 * count + 3)
        trade(other, count);
    construct(other);
    MPI_Comm_disconnect(&other);
    trade(second, LONG);
    leave_things_pending(second);
    free_one_side(serves);
    free_one_side(!serves);

    /* MPI_Finalize delivers what is pending, and does not wait for the other job to end. */
    other = meet();
    MPI_Request freed;
    fill(3, LONG);
    if (rank == 0 && !serves) {
        MPI_Isend(out, LONG, MPI_INT, 0, 0, other, &freed);
        MPI_Request_free(&freed);
    } else if (rank == 0) {
        MPI_Recv(in, LONG, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
        expect(3, LONG);
        MPI_Comm_set_errhandler(other, MPI_ERRORS_RETURN);
        wait_for_many(other);
        CHECK_REFUSED(MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 0, other, MPI_STATUS_IGNORE),
                      MPI_ERR_PROC_ABORTED, "it has finalized");
    }
}

/* ---- Many rounds ---- */

static int count_descriptors(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static int count_pairs(void)
{
    int count = 0;
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        count += strstr(line, "plait-pair") != NULL;
    fclose(maps);
    return count;
}

static void repeat(void)
{
    int descriptors = 0;
    size_t bytes = 0;
    for (int round = 0; round < WARM_ROUNDS + ROUNDS; round++) {
        MPI_Comm other = meet();
        if (round == 0 && rank == 0)
            say(count_pairs() ? "shares memory" : "shares none");
        trade(other, 100);
        MPI_Comm_disconnect(&other);
        CHECK_EQUAL(count_pairs(), 0);
        /* By then malloc's caches of freed blocks, which count as in use, are full. */
        if (round == WARM_ROUNDS) {
            descriptors = count_descriptors();
            bytes = mallinfo2().uordblks;
        }
    }
    /* A TCP link goes once its last bytes are acknowledged; the runner ends a wait in vain. */
    while (count_descriptors() > descriptors || mallinfo2().uordblks > bytes + 16384)
        usleep(1000);
}

/* ---- Three jobs ---- */

static MPI_Comm merge(MPI_Comm other, int high)
{
    MPI_Comm all;
    MPI_Intercomm_merge(other, high, &all);
    MPI_Comm_disconnect(&other);
    return all;
}

/* The client and the first server, as one group, link to the second through the client. So the two
 * servers get to talk without a port. Each job has `size` ranks. */
static void triangle(void)
{
    bool is_second = serves && ports[0];
    MPI_Comm near = merge(meet(), serves), far = MPI_COMM_NULL, other;
    if (!serves) {
        ports++;
        far = merge(meet(), 0);
    }
    if (is_second)
        MPI_Intercomm_create(MPI_COMM_WORLD, 0, near, 0, 1, &other);
    else
        MPI_Intercomm_create(near, 0, far, size, 1, &other);
    trade(other, 5000);
    MPI_Comm all = merge(other, is_second);
    MPI_Comm_disconnect(&near);
    if (!serves)
        MPI_Comm_disconnect(&far);
    check_whole(all, 3 * size);
    MPI_Comm_disconnect(&all);
}

/* ---- Clients that die ---- */

static int poll_in_vain(MPI_Comm other, bool probes)
{
    MPI_Request request;
    int error = MPI_SUCCESS, flag = 0;
    if (!probes)
        MPI_Irecv(in, 1, MPI_INT, 0, 0, other, &request);
    while (!error && !flag)
        error = probes ? MPI_Iprobe(MPI_ANY_SOURCE, 0, other, &flag, MPI_STATUS_IGNORE)
                       : MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    return error;
}

static int wait_in_vain(int way, MPI_Comm *other, MPI_Comm all)
{
    MPI_Request request;
    MPI_Comm made;
    switch (way) {
    case 0:
        return MPI_Recv(in, 1, MPI_INT, 0, 0, *other, MPI_STATUS_IGNORE);
    case 1:
        return MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, all, MPI_STATUS_IGNORE);
    case 2:
        return MPI_Probe(0, 0, *other, MPI_STATUS_IGNORE);
    case 3:
    case 4:
        return poll_in_vain(*other, way == 3);
    case 5:
        return MPI_Ssend(out, LONG, MPI_INT, 0, 0, *other);
    case 6:
        return MPI_Bcast(in, 10, MPI_INT, 0, *other);
    case 7:
        return MPI_Allreduce(out, in, LONG, MPI_INT, MPI_SUM, all);
    case 8:
        MPI_Ibarrier(all, &request);
        return MPI_Wait(&request, MPI_STATUS_IGNORE);
    case 9: /* the others wait for, or send to, a rank of their own job that never joins in */
        if (rank == 0)
            return MPI_Probe(0, 0, *other, MPI_STATUS_IGNORE);
        return MPI_Alltoall(out, LONG / 8, MPI_INT, in, LONG / 8, MPI_INT, all);
    case 10:
        return MPI_Comm_split(*other, 0, 0, &made);
    default:
        return MPI_Comm_disconnect(other);
    }
}

static void survive(void)
{
    for (int way = 0; way < WAYS; way++) {
        MPI_Comm other = meet(), all;
        MPI_Intercomm_merge(other, 0, &all);
        MPI_Comm_set_errhandler(other, MPI_ERRORS_RETURN);
        MPI_Comm_set_errhandler(all, MPI_ERRORS_RETURN);
        MPI_Send(NULL, 0, MPI_INT, 0, 1, other);
        CHECK_REFUSED(wait_in_vain(way, &other, all), MPI_ERR_PROC_ABORTED, "a connected job");
        CHECK_CLASS(MPI_Comm_disconnect(&all), MPI_ERR_PROC_ABORTED);
        if (way < WAYS - 1)
            CHECK_CLASS(MPI_Comm_disconnect(&other), MPI_ERR_PROC_ABORTED);
        CHECK(other == MPI_COMM_NULL && all == MPI_COMM_NULL);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    check_whole(MPI_COMM_WORLD, size);
    MPI_Comm other = meet();
    trade(other, 10);
    MPI_Comm_disconnect(&other);
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, in, MPI_STATUS_IGNORE);
    CHECK_EQUAL(count_pairs(), 0);
}

static void die(void)
{
    MPI_Comm other = meet(), all;
    MPI_Intercomm_merge(other, 1, &all);
    /* The other ranks see the server leave, and must not report that ahead of rank 0's death. */
    if (rank)
        MPI_Comm_set_errhandler(other, MPI_ERRORS_RETURN);
    for (int i = 0; i < remote_size(other); i++)
        MPI_Recv(NULL, 0, MPI_INT, i, 1, other, MPI_STATUS_IGNORE);
    if (rank)
        pause();
    raise(SIGKILL);
}

/* After a disconnect, its death is nobody's concern. */
static void visit(void)
{
    MPI_Comm other = meet();
    trade(other, 10);
    MPI_Comm_disconnect(&other);
    raise(SIGKILL);
}

static void stay(void)
{
    MPI_Comm other = meet();
    say("connected");
    MPI_Recv(in, 1, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } roles[] = {{"talk", talk}, {"repeat", repeat}, {"triangle", triangle}, {"survive", survive},
                 {"die", die},   {"visit", visit},   {"stay", stay}};
    CHECK(argc > 1);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    ports = argv + 2;
    if (!ports[0] || strcmp(ports[0], "second") == 0)
        open_port();
    size_t i = 0;
    while (strcmp(roles[i].name, argv[1]) != 0)
        CHECK(++i < sizeof roles / sizeof *roles);
    roles[i].play();
    return MPI_Finalize();
}
