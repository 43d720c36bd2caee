/* test: ranks=1 env=PLAIT_btl_eager_window=64k
 * Buffers of communicators, sessions and the process: which one a send uses, and flushing. */
#include "refusal.h"

/* Too long to leave before its receive, so a message holds its room until then. */
enum { LONG = 1 << 20, ROOM = LONG + MPI_BSEND_OVERHEAD };

static char message[LONG], rooms[3][ROOM];

static int send(MPI_Comm comm, char mark)
{
    memset(message, mark, LONG);
    return MPI_Bsend(message, LONG, MPI_CHAR, 0, mark, comm);
}

static void receive(MPI_Comm comm, char mark)
{
    MPI_Recv(message, LONG, MPI_CHAR, 0, mark, comm, MPI_STATUS_IGNORE);
    CHECK(message[0] == mark && message[LONG - 1] == mark);
}

static int is_done(MPI_Request *request)
{
    int flag;
    MPI_Test(request, &flag, MPI_STATUS_IGNORE);
    return flag;
}

static void the_nearest_buffer_is_used(MPI_Session session, MPI_Comm comm, MPI_Comm sibling)
{
    MPI_Buffer_attach(rooms[0], ROOM);
    MPI_Session_attach_buffer(session, rooms[1], ROOM);
    MPI_Comm_attach_buffer(comm, rooms[2], ROOM);
    CHECK_REFUSED(MPI_Comm_attach_buffer(comm, rooms[0], 1), MPI_ERR_BUFFER, "already attached");
    CHECK_EQUAL(send(comm, 'c'), MPI_SUCCESS);
    CHECK_REFUSED(send(comm, 'x'), MPI_ERR_BUFFER, "no room");
    CHECK_EQUAL(send(sibling, 's'), MPI_SUCCESS);
    CHECK_EQUAL(send(MPI_COMM_SELF, 'p'), MPI_SUCCESS);
    CHECK(rooms[0][LONG / 2] == 'p' && rooms[1][LONG / 2] == 's' && rooms[2][LONG / 2] == 'c');

    MPI_Request flushes[3];
    MPI_Buffer_iflush(&flushes[0]);
    MPI_Session_iflush_buffer(session, &flushes[1]);
    MPI_Comm_iflush_buffer(comm, &flushes[2]);
    const MPI_Comm comms[] = {MPI_COMM_SELF, sibling, comm};
    for (int i = 0; i < 3; i++) {
        CHECK(!is_done(&flushes[i]));
        receive(comms[i], "psc"[i]);
        MPI_Wait(&flushes[i], MPI_STATUS_IGNORE);
    }

    void *address;
    int size;
    MPI_Comm_detach_buffer(comm, &address, &size);
    CHECK(address == rooms[2] && size == ROOM);
    MPI_Session_detach_buffer(session, &address, &size);
    CHECK(address == rooms[1] && size == ROOM);
    send(comm, 'q');
    CHECK_EQUAL(rooms[0][LONG / 2], 'q');
    receive(comm, 'q');
    MPI_Buffer_detach(&address, &size);
}

static void a_flush_covers_only_earlier_sends(MPI_Comm comm)
{
    MPI_Request flush;
    MPI_Comm_attach_buffer_c(comm, MPI_BUFFER_AUTOMATIC, 0);
    send(comm, 'a');
    MPI_Comm_iflush_buffer(comm, &flush);
    send(comm, 'b');
    send(comm, 'c');
    receive(comm, 'b');
    CHECK(!is_done(&flush));
    receive(comm, 'a');
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    receive(comm, 'c');
    void *address;
    MPI_Count size;
    MPI_Comm_detach_buffer_c(comm, &address, &size);
    CHECK(address == MPI_BUFFER_AUTOMATIC);
}

/* After each way of waiting, the program may overwrite the buffer. */
static void waiting_empties_the_buffer(MPI_Session *session, MPI_Comm comm, int way)
{
    MPI_Comm copy;
    MPI_Request request;
    MPI_Comm_dup(comm, &copy);
    if (way < 2)
        MPI_Comm_attach_buffer(copy, rooms[0], ROOM);
    else
        MPI_Session_attach_buffer_c(*session, rooms[0], ROOM);
    send(copy, 'w');
    MPI_Irecv(rooms[1], LONG, MPI_CHAR, 0, 'w', copy, &request);
    void *address;
    MPI_Count size;
    if (way == 0)
        MPI_Comm_flush_buffer(copy);
    else if (way == 1)
        MPI_Comm_free(&copy);
    else
        MPI_Session_flush_buffer(*session);
    memset(rooms[0], 0, ROOM);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(rooms[1][LONG - 1], 'w');
    if (way == 2) {
        MPI_Session_detach_buffer_c(*session, &address, &size);
        CHECK(address == rooms[0] && size == ROOM);
    }
    if (copy != MPI_COMM_NULL)
        MPI_Comm_free(&copy);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Session session;
    MPI_Group world, self;
    MPI_Comm comm, sibling;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_union(MPI_GROUP_EMPTY, world, &self);
    MPI_Comm_create_from_group(self, "pool", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    MPI_Comm_split(comm, 0, 0, &sibling);
    the_nearest_buffer_is_used(session, comm, sibling);
    a_flush_covers_only_earlier_sends(comm);
    for (int way = 0; way < 3; way++)
        waiting_empties_the_buffer(&session, comm, way);
    MPI_Comm_free(&comm);
    MPI_Comm_free(&sibling);
    MPI_Group_free(&world);
    MPI_Group_free(&self);
    MPI_Session_finalize(&session);
    return MPI_Finalize();
}
