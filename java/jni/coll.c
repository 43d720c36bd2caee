/* Collective procedures, blocking and nonblocking. */
#include "coll/coll.h"

#include "java/jni/op.h"
#include "java/jni/view.h"

/* How far a procedure reaches into a buffer: one block, one for each peer, or only it knows. */
enum reach { OTHER, ONE, EACH };

static const struct {
    const char *name, *nonblocking_name;
    enum reach send, recv;
} procedures[] = {
    [mpi_Native_BARRIER] = {"MPI_Barrier", "MPI_Ibarrier", OTHER, OTHER},
    [mpi_Native_BCAST] = {"MPI_Bcast", "MPI_Ibcast", ONE, ONE},
    [mpi_Native_GATHER] = {"MPI_Gather", "MPI_Igather", ONE, EACH},
    [mpi_Native_GATHERV] = {"MPI_Gatherv", "MPI_Igatherv", ONE, OTHER},
    [mpi_Native_SCATTER] = {"MPI_Scatter", "MPI_Iscatter", EACH, ONE},
    [mpi_Native_SCATTERV] = {"MPI_Scatterv", "MPI_Iscatterv", OTHER, ONE},
    [mpi_Native_ALLGATHER] = {"MPI_Allgather", "MPI_Iallgather", ONE, EACH},
    [mpi_Native_ALLGATHERV] = {"MPI_Allgatherv", "MPI_Iallgatherv", ONE, OTHER},
    [mpi_Native_ALLTOALL] = {"MPI_Alltoall", "MPI_Ialltoall", EACH, EACH},
    [mpi_Native_ALLTOALLV] = {"MPI_Alltoallv", "MPI_Ialltoallv", OTHER, OTHER},
    [mpi_Native_ALLTOALLW] = {"MPI_Alltoallw", "MPI_Ialltoallw", OTHER, OTHER},
    [mpi_Native_REDUCE] = {"MPI_Reduce", "MPI_Ireduce", ONE, ONE},
    [mpi_Native_ALLREDUCE] = {"MPI_Allreduce", "MPI_Iallreduce", ONE, ONE},
    [mpi_Native_SCAN] = {"MPI_Scan", "MPI_Iscan", ONE, ONE},
    [mpi_Native_EXSCAN] = {"MPI_Exscan", "MPI_Iexscan", ONE, ONE},
    [mpi_Native_REDUCE_SCATTER_BLOCK] = {"MPI_Reduce_scatter_block", "MPI_Ireduce_scatter_block",
                                         OTHER, OTHER},
    [mpi_Native_REDUCE_SCATTER] = {"MPI_Reduce_scatter", "MPI_Ireduce_scatter", OTHER, OTHER},
    [mpi_Native_NEIGHBOR_ALLGATHER] = {"MPI_Neighbor_allgather", "MPI_Ineighbor_allgather", ONE,
                                       OTHER},
    [mpi_Native_NEIGHBOR_ALLGATHERV] = {"MPI_Neighbor_allgatherv", "MPI_Ineighbor_allgatherv", ONE,
                                        OTHER},
    [mpi_Native_NEIGHBOR_ALLTOALL] = {"MPI_Neighbor_alltoall", "MPI_Ineighbor_alltoall", OTHER,
                                      OTHER},
    [mpi_Native_NEIGHBOR_ALLTOALLV] = {"MPI_Neighbor_alltoallv", "MPI_Ineighbor_alltoallv", OTHER,
                                       OTHER},
    [mpi_Native_REDUCE_LOCAL] = {"MPI_Reduce_local", NULL, ONE, ONE},
};

static struct plait_blocks open_blocks(struct java_call *call, struct java_view *buffer,
                                       jobject view, bool blocking, enum reach reach)
{
    JNIEnv *env = call->env;
    int blocks = call->error || reach == OTHER ? 0 : reach == ONE ? 1 : call->comm->peer_count;
    plait_java_view_read(call, buffer, view, (struct java_use){blocking, true, blocks});

    struct plait_blocks opened = {.view = buffer->view};
    ptrdiff_t count = (*env)->GetIntField(env, view, plait_java.view_block_count);
    int *columns =
        count ? plait_java_ints(call, (*env)->GetObjectField(env, view, plait_java.view_blocks))
              : NULL;
    if (columns) {
        opened.counts = plait_ints_of(columns);
        opened.displacements = plait_ints_of(columns + count);
        opened.types = plait_ints_of(columns + 2 * count);
    }
    return opened;
}

/* A broadcast has its buffer as `send` where `sends` says that this is the root. */
static int run(int procedure, const struct plait_blocks *send, const struct plait_blocks *recv,
               bool sends, struct plait_op *op, int root, struct plait_comm *comm, int *request)
{
    const struct plait_view *in = &send->view, *out = &recv->view;
    enum plait_form form = request ? PLAIT_FORM_NONBLOCKING : PLAIT_FORM_BLOCKING;
    switch (procedure) {
    case mpi_Native_BARRIER:
        return plait_coll_barrier(comm, form, request);
    case mpi_Native_BCAST:
        return plait_coll_bcast(sends ? in : out, root, comm, form, request);
    case mpi_Native_GATHER:
        return plait_coll_gather(in, out, root, comm, form, request);
    case mpi_Native_GATHERV:
        return plait_coll_gatherv(in, recv, root, comm, form, request);
    case mpi_Native_SCATTER:
        return plait_coll_scatter(in, out, root, comm, form, request);
    case mpi_Native_SCATTERV:
        return plait_coll_scatterv(send, out, root, comm, form, request);
    case mpi_Native_ALLGATHER:
        return plait_coll_allgather(in, out, comm, form, request);
    case mpi_Native_ALLGATHERV:
        return plait_coll_allgatherv(in, recv, comm, form, request);
    case mpi_Native_ALLTOALL:
        return plait_coll_alltoall(in, out, comm, form, request);
    case mpi_Native_ALLTOALLV:
        return plait_coll_alltoallv(send, recv, comm, form, request);
    case mpi_Native_ALLTOALLW:
        return plait_coll_alltoallw(send, recv, comm, form, request);
    case mpi_Native_REDUCE:
        return plait_coll_reduce(in, out, op, root, comm, form, request);
    case mpi_Native_ALLREDUCE:
        return plait_coll_allreduce(in, out, op, comm, form, request);
    case mpi_Native_SCAN:
        return plait_coll_scan(in, out, op, comm, form, request);
    case mpi_Native_EXSCAN:
        return plait_coll_exscan(in, out, op, comm, form, request);
    case mpi_Native_REDUCE_SCATTER_BLOCK:
        return plait_coll_reduce_scatter_block(in, out, op, comm, form, request);
    case mpi_Native_REDUCE_SCATTER:
        return plait_coll_reduce_scatter(in, out, recv->counts, op, comm, form, request);
    case mpi_Native_NEIGHBOR_ALLGATHER:
        return plait_coll_neighbor_allgather(in, out, comm, form, request);
    case mpi_Native_NEIGHBOR_ALLGATHERV:
        return plait_coll_neighbor_allgatherv(in, recv, comm, form, request);
    case mpi_Native_NEIGHBOR_ALLTOALL:
        return plait_coll_neighbor_alltoall(in, out, comm, form, request);
    case mpi_Native_NEIGHBOR_ALLTOALLV:
        return plait_coll_neighbor_alltoallv(send, recv, comm, form, request);
    default:
        return plait_op_reduce_local(in, out, op);
    }
}

JAVA_NATIVE(jint, collective, jint procedure, jboolean blocking, jobject send_view,
            jobject recv_view, jint op_handle, jobject reduction, jint root, jint handle)
{
    struct java_call call;
    struct java_view send_buffer, recv_buffer;
    struct plait_comm *comm = java_begin_on(&call, env, JAVA_PROGRESS, handle);
    struct plait_blocks send =
        open_blocks(&call, &send_buffer, send_view, blocking, procedures[procedure].send);
    struct plait_blocks recv =
        open_blocks(&call, &recv_buffer, recv_view, blocking, procedures[procedure].recv);
    if (procedure != mpi_Native_ALLTOALLW)
        send.types = recv.types = (struct plait_ints){0};

    struct plait_op *op = NULL;
    if (reduction)
        op = plait_java_op_create(&call, reduction);
    else if (procedure >= mpi_Native_REDUCE && procedure <= mpi_Native_REDUCE_LOCAL)
        op = java_find(&call, op_handle, PLAIT_KIND_OP, "op");

    int request = PLAIT_REQUEST_NULL;
    JAVA_RUN(&call, blocking ? procedures[procedure].name : procedures[procedure].nonblocking_name,
             run(procedure, &send, &recv, send_buffer.place.storage != mpi_Native_UNUSED, op, root,
                 comm, blocking ? NULL : &request));
    if (reduction && op)
        plait_op_free(&op);
    java_view_close(&call, &send_buffer, 0);
    java_view_close(&call, &recv_buffer, call.error ? 0 : INT64_MAX);
    return java_end(&call, request);
}
