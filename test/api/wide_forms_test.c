/* test: ranks=3
 * Each large-count form of a collective, a send or a receive does what the plain one does. */
#include <mpi.h>

#include "check.h"

enum { RANKS = 3, ROOM = 8 };

static MPI_Comm ring;
static MPI_Request request;
static int rank, out[ROOM], in[ROOM], want[ROOM];

static void keep(void)
{
    memcpy(want, in, sizeof in);
    memset(in, 0, sizeof in);
}

static void compare(int line)
{
    if (request != MPI_REQUEST_NULL)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (request != MPI_REQUEST_NULL) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Request_free(&request);
    }
    check_equal(__FILE__, line, "the difference", memcmp(in, want, sizeof in), 0);
    memset(in, 0, sizeof in);
}

#define LIST(...) __VA_ARGS__
#define FORMS(name, nonblocking, narrow, wide)                                                     \
    (MPI_##name(LIST narrow, ring), keep(), MPI_##name##_c(LIST wide, ring), compare(__LINE__),    \
     MPI_##nonblocking##_c(LIST wide, ring, &request), compare(__LINE__),                          \
     MPI_##name##_init_c(LIST wide, ring, MPI_INFO_NULL, &request), compare(__LINE__))
#define SAME(name, nonblocking, ...) FORMS(name, nonblocking, (__VA_ARGS__), (__VA_ARGS__))

static void collectives(void)
{
    MPI_Datatype t = MPI_INT, ts[] = {t, t, t};
    const int n[] = {2, 2, 2}, at[] = {5, 0, 2}, bytes[] = {20, 0, 8};
    const MPI_Count wn[] = {2, 2, 2};
    const MPI_Aint wat[] = {5, 0, 2}, wbytes[] = {20, 0, 8};
    SAME(Bcast, Ibcast, rank == 1 ? out : in, 3, t, 1);
    SAME(Gather, Igather, out, 2, t, in, 2, t, 1);
    SAME(Scatter, Iscatter, out, 2, t, in, 2, t, 1);
    SAME(Allgather, Iallgather, out, 2, t, in, 2, t);
    SAME(Alltoall, Ialltoall, out, 2, t, in, 2, t);
    SAME(Reduce, Ireduce, out, in, 3, t, MPI_SUM, 1);
    SAME(Allreduce, Iallreduce, out, in, 3, t, MPI_SUM);
    SAME(Scan, Iscan, out, in, 3, t, MPI_SUM);
    SAME(Exscan, Iexscan, out, in, 3, t, MPI_SUM);
    SAME(Reduce_scatter_block, Ireduce_scatter_block, out, in, 2, t, MPI_SUM);
    SAME(Neighbor_allgather, Ineighbor_allgather, out, 2, t, in, 2, t);
    SAME(Neighbor_alltoall, Ineighbor_alltoall, out, 2, t, in, 2, t);
    FORMS(Reduce_scatter, Ireduce_scatter, (out, in, n, t, MPI_SUM), (out, in, wn, t, MPI_SUM));
    FORMS(Gatherv, Igatherv, (out, 2, t, in, n, at, t, 1), (out, 2, t, in, wn, wat, t, 1));
    FORMS(Scatterv, Iscatterv, (out, n, at, t, in, 2, t, 1), (out, wn, wat, t, in, 2, t, 1));
    FORMS(Allgatherv, Iallgatherv, (out, 2, t, in, n, at, t), (out, 2, t, in, wn, wat, t));
    FORMS(Alltoallv, Ialltoallv, (out, n, at, t, in, n, at, t), (out, wn, wat, t, in, wn, wat, t));
    FORMS(Alltoallw, Ialltoallw, (out, n, bytes, ts, in, n, bytes, ts),
          (out, wn, wbytes, ts, in, wn, wbytes, ts));
    FORMS(Neighbor_allgatherv, Ineighbor_allgatherv, (out, 2, t, in, n, at, t),
          (out, 2, t, in, wn, wat, t));
    FORMS(Neighbor_alltoallv, Ineighbor_alltoallv, (out, n, at, t, in, n, at, t),
          (out, wn, wat, t, in, wn, wat, t));
    FORMS(Neighbor_alltoallw, Ineighbor_alltoallw, (out, n, wbytes, ts, in, n, wbytes, ts),
          (out, wn, wbytes, ts, in, wn, wbytes, ts));
}

#define TO_SELF out, ROOM, MPI_INT, rank, 0, ring
#define FROM_SELF in, ROOM, MPI_INT, rank, 0, ring

static void sends(void)
{
    __typeof__(MPI_Send_c) *const blocking[] = {MPI_Ssend_c, MPI_Bsend_c, MPI_Rsend_c};
    __typeof__(MPI_Isend_c) *const others[] = {MPI_Isend_c,      MPI_Issend_c,    MPI_Ibsend_c,
                                               MPI_Irsend_c,     MPI_Send_init_c, MPI_Ssend_init_c,
                                               MPI_Bsend_init_c, MPI_Rsend_init_c};
    for (int i = 0; i < 3; i++) {
        MPI_Irecv_c(FROM_SELF, &request);
        blocking[i](TO_SELF);
        compare(__LINE__);
    }
    for (int i = 0; i < 8; i++) {
        MPI_Request send;
        MPI_Irecv_c(FROM_SELF, &request);
        others[i](TO_SELF, &send);
        if (i >= 4)
            MPI_Start(&send);
        compare(__LINE__);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        if (i >= 4)
            MPI_Request_free(&send);
    }
}

static void receives(void)
{
    MPI_Message message;
    for (int i = 0; i < 4; i++)
        MPI_Bsend_c(TO_SELF);
    MPI_Recv_c(FROM_SELF, MPI_STATUS_IGNORE);
    compare(__LINE__);
    MPI_Recv_init_c(FROM_SELF, &request);
    compare(__LINE__);
    MPI_Mprobe(rank, 0, ring, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv_c(in, ROOM, MPI_INT, &message, MPI_STATUS_IGNORE);
    compare(__LINE__);
    MPI_Mprobe(rank, 0, ring, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv_c(in, ROOM, MPI_INT, &message, &request);
    compare(__LINE__);
    MPI_Isendrecv_c(out, ROOM, MPI_INT, rank, 0, FROM_SELF, &request);
    compare(__LINE__);
    MPI_Bsend_c(TO_SELF);
    MPI_Sendrecv_replace_c(in, ROOM, MPI_INT, MPI_PROC_NULL, 0, rank, 0, ring, MPI_STATUS_IGNORE);
    compare(__LINE__);
    MPI_Bsend_c(TO_SELF);
    MPI_Isendrecv_replace_c(in, ROOM, MPI_INT, MPI_PROC_NULL, 0, rank, 0, ring, &request);
    compare(__LINE__);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){RANKS}, (int[]){1}, 0, &ring);
    MPI_Comm_rank(ring, &rank);
    request = MPI_REQUEST_NULL;
    for (int i = 0; i < ROOM; i++)
        out[i] = 100 * rank + i + 1;
    collectives();

    static char room[4096];
    void *address;
    MPI_Count size;
    memcpy(want, out, sizeof out);
    MPI_Buffer_attach_c(room, sizeof room);
    sends();
    receives();
    MPI_Buffer_detach_c(&address, &size);
    CHECK(address == room && size == sizeof room);
    MPI_Comm_free(&ring);
    return MPI_Finalize();
}
