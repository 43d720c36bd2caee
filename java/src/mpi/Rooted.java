package mpi;

/** The barrier of {@link Comm}, its rooted collectives, and what all collectives share. */
abstract class Rooted extends Messaging {
    static final int BLOCKING = Native.BLOCKING, NONBLOCKING = Native.NONBLOCKING,
            PERSISTENT = Native.PERSISTENT;

    private Shape shape;

    /** What never changes about a communicator; {@code peers} counts whom its ranks name. */
    record Shape(int rank, int size, int peers, boolean inter) {}

    Rooted(int handle) {
        super(handle);
    }

    /** Returns once every rank has called it. */
    public void barrier() {
        run(Native.BARRIER, BLOCKING, View.UNUSED, View.UNUSED, 0);
    }

    /** Starts {@link #barrier}. */
    public Request iBarrier() {
        return run(Native.BARRIER, NONBLOCKING, View.UNUSED, View.UNUSED, 0);
    }

    /**
     * Copies the root's items to every other rank. In this and all rooted collectives on an
     * intercommunicator, the root passes {@code MPI.ROOT}, the rest of its group
     * {@code MPI.PROC_NULL}, and the other group the root's rank.
     */
    public void bcast(Object buf, long count, Datatype type, int root) {
        bcast(BLOCKING, buf, count, type, root);
    }

    /** Starts {@link #bcast}. */
    public Request iBcast(Object buf, long count, Datatype type, int root) {
        return bcast(NONBLOCKING, buf, count, type, root);
    }

    /**
     * Collects a block from each rank at the root, in rank order. The receive arguments matter only
     * at the root.
     *
     * @param recvcount the items from one rank, not the total
     */
    public void gather(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            long recvcount, Datatype recvtype, int root) {
        gather(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** Starts {@link #gather(Object, long, Datatype, Object, long, Datatype, int)}. */
    public Request iGather(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            long recvcount, Datatype recvtype, int root) {
        return gather(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                root);
    }

    /**
     * Gathers in place: the root's {@code buf} receives all blocks and already holds its own; the
     * other ranks send from the start of theirs.
     */
    public void gather(Object buf, long count, Datatype type, int root) {
        gather(BLOCKING, isRoot(root) ? View.IN_PLACE : buf, count, type, buf, count, type, root);
    }

    /** Starts {@link #gather(Object, long, Datatype, int)}. */
    public Request iGather(Object buf, long count, Datatype type, int root) {
        return gather(NONBLOCKING, isRoot(root) ? View.IN_PLACE : buf, count, type, buf, count,
                type, root);
    }

    /**
     * Gathers blocks of different lengths. The receive arguments matter only at the root.
     *
     * @param displs where each rank's block starts, in extents of {@code recvtype}
     */
    public void gatherv(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] displs, Datatype recvtype, int root) {
        gatherv(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype,
                root);
    }

    /** Starts {@link #gatherv(Object, long, Datatype, Object, int[], int[], Datatype, int)}. */
    public Request iGatherv(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] displs, Datatype recvtype, int root) {
        return gatherv(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs,
                recvtype, root);
    }

    /** The root's side of a gather in place: its own block is already in {@code recvbuf}. */
    public void gatherv(Object recvbuf, int[] recvcounts, int[] displs, Datatype recvtype,
            int root) {
        gatherv(BLOCKING, View.IN_PLACE, 0, null, recvbuf, recvcounts, displs, recvtype, root);
    }

    /** Starts {@link #gatherv(Object, int[], int[], Datatype, int)}. */
    public Request iGatherv(Object recvbuf, int[] recvcounts, int[] displs, Datatype recvtype,
            int root) {
        return gatherv(NONBLOCKING, View.IN_PLACE, 0, null, recvbuf, recvcounts, displs, recvtype,
                root);
    }

    /** The side of a {@code gatherv} for ranks other than the root. */
    public void gatherv(Object sendbuf, long sendcount, Datatype sendtype, int root) {
        gatherv(BLOCKING, sendbuf, sendcount, sendtype, null, null, null, null, root);
    }

    /** Starts {@link #gatherv(Object, long, Datatype, int)}. */
    public Request iGatherv(Object sendbuf, long sendcount, Datatype sendtype, int root) {
        return gatherv(NONBLOCKING, sendbuf, sendcount, sendtype, null, null, null, null, root);
    }

    /**
     * Deals the root's blocks out, one to each rank in order. The send arguments matter only at the
     * root.
     *
     * @param sendcount the items for one rank, not the total
     */
    public void scatter(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            long recvcount, Datatype recvtype, int root) {
        scatter(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** Starts {@link #scatter(Object, long, Datatype, Object, long, Datatype, int)}. */
    public Request iScatter(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            long recvcount, Datatype recvtype, int root) {
        return scatter(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                root);
    }

    /**
     * Scatters in place: the root's {@code buf} holds all blocks and stays as it is; the other
     * ranks receive at the start of theirs.
     */
    public void scatter(Object buf, long count, Datatype type, int root) {
        scatter(BLOCKING, buf, count, type, isRoot(root) ? View.IN_PLACE : buf, count, type, root);
    }

    /** Starts {@link #scatter(Object, long, Datatype, int)}. */
    public Request iScatter(Object buf, long count, Datatype type, int root) {
        return scatter(NONBLOCKING, buf, count, type, isRoot(root) ? View.IN_PLACE : buf, count,
                type, root);
    }

    /**
     * Scatters blocks of different lengths. The send arguments matter only at the root.
     *
     * @param displs where each rank's block starts, in extents of {@code sendtype}
     */
    public void scatterv(Object sendbuf, int[] sendcounts, int[] displs, Datatype sendtype,
            Object recvbuf, long recvcount, Datatype recvtype, int root) {
        scatterv(BLOCKING, sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount, recvtype,
                root);
    }

    /** Starts {@link #scatterv(Object, int[], int[], Datatype, Object, long, Datatype, int)}. */
    public Request iScatterv(Object sendbuf, int[] sendcounts, int[] displs, Datatype sendtype,
            Object recvbuf, long recvcount, Datatype recvtype, int root) {
        return scatterv(NONBLOCKING, sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount,
                recvtype, root);
    }

    /** The root's side of a scatter in place: its own block stays in {@code sendbuf}. */
    public void scatterv(Object sendbuf, int[] sendcounts, int[] displs, Datatype sendtype,
            int root) {
        scatterv(BLOCKING, sendbuf, sendcounts, displs, sendtype, View.IN_PLACE, 0, null, root);
    }

    /** Starts {@link #scatterv(Object, int[], int[], Datatype, int)}. */
    public Request iScatterv(Object sendbuf, int[] sendcounts, int[] displs, Datatype sendtype,
            int root) {
        return scatterv(NONBLOCKING, sendbuf, sendcounts, displs, sendtype, View.IN_PLACE, 0, null,
                root);
    }

    /** The side of a {@code scatterv} for ranks other than the root. */
    public void scatterv(Object recvbuf, long recvcount, Datatype recvtype, int root) {
        scatterv(BLOCKING, null, null, null, null, recvbuf, recvcount, recvtype, root);
    }

    /** Starts {@link #scatterv(Object, long, Datatype, int)}. */
    public Request iScatterv(Object recvbuf, long recvcount, Datatype recvtype, int root) {
        return scatterv(NONBLOCKING, null, null, null, null, recvbuf, recvcount, recvtype, root);
    }

    final Shape shape() {
        Shape known = shape;
        if (known == null) {
            int size = Native.commQuery(Native.COMM_SIZE, handle);
            boolean inter = Native.commQuery(Native.COMM_TEST_INTER, handle) != 0;
            known = new Shape(Native.commQuery(Native.COMM_RANK, handle), size,
                    inter ? Native.commQuery(Native.COMM_REMOTE_SIZE, handle) : size, inter);
            shape = known;
        }
        return known;
    }

    final boolean isRoot(int root) {
        return root == (shape().inter ? MPI.ROOT : shape().rank);
    }

    /** Whether this rank has a block for the root, or gets one from it. */
    final boolean isLeaf(int root) {
        return root >= 0;
    }

    final Request run(int procedure, int form, View send, View recv, int root) {
        return run(procedure, form, send, recv, Handles.OP_NULL, null, root);
    }

    /** Returns null for the blocking form, and a {@link Prequest} for the persistent one. */
    final Request run(int procedure, int form, View send, View recv, int op, Reduction reduction,
            int root) {
        if (form != BLOCKING) {
            int made = Native.collective(procedure, form, send, recv, op, reduction, root, handle);
            return form == PERSISTENT ? new Prequest(made, reduction)
                    : new Request(made, reduction);
        }
        // A nonblocking call cannot stand in, since it would not match other ranks' blocking ones.
        if (Carrier.isBorrowed()) {
            Carrier.spare(() -> Native.collective(procedure, form, send, recv, op, reduction, root,
                    handle), send, recv);
        } else {
            Native.collective(procedure, form, send, recv, op, reduction, root, handle);
        }
        if (reduction != null) {
            reduction.run();
        }
        return null;
    }

    static View sent(Object buf, long count, Datatype type) {
        return buf == View.IN_PLACE ? View.IN_PLACE : View.in(buf, count, type, "sendbuf");
    }

    static View received(Object buf, long count, Datatype type) {
        return buf == View.IN_PLACE ? View.IN_PLACE : View.out(buf, count, type, "recvbuf");
    }

    static View sent(Object buf, int ranks, int[] counts, int[] displs, Datatype type) {
        return View.in(buf, 0, type, "sendbuf").counts(ranks, counts, "sendcounts")
                .displacements(displs, "the array of send displacements");
    }

    static View received(Object buf, int ranks, int[] counts, int[] displs, Datatype type) {
        return View.out(buf, 0, type, "recvbuf").counts(ranks, counts, "recvcounts")
                .displacements(displs, "the array of receive displacements");
    }

    final Request bcast(int form, Object buf, long count, Datatype type, int root) {
        boolean sends = isRoot(root);
        View view = sends || isLeaf(root) ? View.of(buf, count, type, "buf", !sends) : View.UNUSED;
        return run(Native.BCAST, form, sends ? view : View.UNUSED, sends ? View.UNUSED : view,
                root);
    }

    final Request gather(int form, Object sendbuf, long sendcount, Datatype sendtype,
            Object recvbuf, long recvcount, Datatype recvtype, int root) {
        View send = isLeaf(root) ? sent(sendbuf, sendcount, sendtype) : View.UNUSED;
        View recv = isRoot(root) ? received(recvbuf, recvcount, recvtype) : View.UNUSED;
        return run(Native.GATHER, form, send, recv, root);
    }

    final Request gatherv(int form, Object sendbuf, long sendcount, Datatype sendtype,
            Object recvbuf, int[] counts, int[] displs, Datatype recvtype, int root) {
        View send = isLeaf(root) ? sent(sendbuf, sendcount, sendtype) : View.UNUSED;
        View recv = isRoot(root) ? received(recvbuf, shape().peers, counts, displs, recvtype)
                : View.UNUSED;
        return run(Native.GATHERV, form, send, recv, root);
    }

    final Request scatter(int form, Object sendbuf, long sendcount, Datatype sendtype,
            Object recvbuf, long recvcount, Datatype recvtype, int root) {
        View send = isRoot(root) ? sent(sendbuf, sendcount, sendtype) : View.UNUSED;
        View recv = isLeaf(root) ? received(recvbuf, recvcount, recvtype) : View.UNUSED;
        return run(Native.SCATTER, form, send, recv, root);
    }

    final Request scatterv(int form, Object sendbuf, int[] counts, int[] displs,
            Datatype sendtype, Object recvbuf, long recvcount, Datatype recvtype, int root) {
        View send = isRoot(root) ? sent(sendbuf, shape().peers, counts, displs, sendtype)
                : View.UNUSED;
        View recv = isLeaf(root) ? received(recvbuf, recvcount, recvtype) : View.UNUSED;
        return run(Native.SCATTERV, form, send, recv, root);
    }
}
