package mpi;

/** The collectives of {@link Comm} in which every rank sends and receives blocks. */
abstract class Exchanging extends Rooted {
    Exchanging(int handle) {
        super(handle);
    }

    /**
     * Collects a block from each rank on every rank, in rank order.
     *
     * @param recvcount the items from one rank, not the total
     */
    public void allGather(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            long recvcount, Datatype recvtype) {
        even(Native.ALLGATHER, BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount,
                recvtype);
    }

    /** Starts {@link #allGather(Object, long, Datatype, Object, long, Datatype)}. */
    public Request iAllGather(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            long recvcount, Datatype recvtype) {
        return even(Native.ALLGATHER, NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount,
                recvtype);
    }

    /** Gathers on every rank in place: a rank's own block is already where it belongs. */
    public void allGather(Object buf, long count, Datatype type) {
        even(Native.ALLGATHER, BLOCKING, View.IN_PLACE, 0, null, buf, count, type);
    }

    /** Starts {@link #allGather(Object, long, Datatype)}. */
    public Request iAllGather(Object buf, long count, Datatype type) {
        return even(Native.ALLGATHER, NONBLOCKING, View.IN_PLACE, 0, null, buf, count, type);
    }

    /**
     * Gathers blocks of different lengths on every rank.
     *
     * @param displs where each rank's block starts, in extents of {@code recvtype}
     */
    public void allGatherv(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] displs, Datatype recvtype) {
        gathered(Native.ALLGATHERV, BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts,
                displs, recvtype);
    }

    /** Starts {@link #allGatherv(Object, long, Datatype, Object, int[], int[], Datatype)}. */
    public Request iAllGatherv(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] displs, Datatype recvtype) {
        return gathered(Native.ALLGATHERV, NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf,
                recvcounts, displs, recvtype);
    }

    /** An {@code allGatherv} in place: a rank's own block is already where it belongs. */
    public void allGatherv(Object recvbuf, int[] recvcounts, int[] displs, Datatype recvtype) {
        gathered(Native.ALLGATHERV, BLOCKING, View.IN_PLACE, 0, null, recvbuf, recvcounts, displs,
                recvtype);
    }

    /** Starts {@link #allGatherv(Object, int[], int[], Datatype)}. */
    public Request iAllGatherv(Object recvbuf, int[] recvcounts, int[] displs, Datatype recvtype) {
        return gathered(Native.ALLGATHERV, NONBLOCKING, View.IN_PLACE, 0, null, recvbuf, recvcounts,
                displs, recvtype);
    }

    /**
     * Sends block <i>j</i> of rank <i>i</i> to be block <i>i</i> of rank <i>j</i>. The counts are
     * those of one block.
     */
    public void allToAll(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            long recvcount, Datatype recvtype) {
        even(Native.ALLTOALL, BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount,
                recvtype);
    }

    /** Starts {@link #allToAll(Object, long, Datatype, Object, long, Datatype)}. */
    public Request iAllToAll(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            long recvcount, Datatype recvtype) {
        return even(Native.ALLTOALL, NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount,
                recvtype);
    }

    /** An {@code allToAll} in place: each block is sent, and replaced by the one received. */
    public void allToAll(Object buf, long count, Datatype type) {
        even(Native.ALLTOALL, BLOCKING, View.IN_PLACE, 0, null, buf, count, type);
    }

    /** Starts {@link #allToAll(Object, long, Datatype)}. */
    public Request iAllToAll(Object buf, long count, Datatype type) {
        return even(Native.ALLTOALL, NONBLOCKING, View.IN_PLACE, 0, null, buf, count, type);
    }

    /**
     * Like {@code allToAll}, with a length for each block and a displacement in extents of the
     * datatype.
     */
    public void allToAllv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
            Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) {
        uneven(Native.ALLTOALLV, BLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf,
                recvcounts, rdispls, recvtype);
    }

    /** Starts {@link #allToAllv}. */
    public Request iAllToAllv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
            Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) {
        return uneven(Native.ALLTOALLV, NONBLOCKING, sendbuf, sendcounts, sdispls, sendtype,
                recvbuf, recvcounts, rdispls, recvtype);
    }

    /** Like {@link #allToAllv}, with a datatype for each block and displacements in bytes. */
    public void allToAllw(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype[] sendtypes,
            Object recvbuf, int[] recvcounts, int[] rdispls, Datatype[] recvtypes) {
        typed(Native.ALLTOALLW, BLOCKING, sendbuf, sendcounts, sdispls, sendtypes, recvbuf,
                recvcounts, rdispls, recvtypes);
    }

    /** Starts {@link #allToAllw}. */
    public Request iAllToAllw(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype[] sendtypes,
            Object recvbuf, int[] recvcounts, int[] rdispls, Datatype[] recvtypes) {
        return typed(Native.ALLTOALLW, NONBLOCKING, sendbuf, sendcounts, sdispls, sendtypes,
                recvbuf, recvcounts, rdispls, recvtypes);
    }

    /**
     * Sends one block to all neighbours in this communicator's topology, and receives a block from
     * each. On a grid their order is by dimension, the lower before the upper; the block of a
     * missing neighbour stays as it is.
     */
    public void neighborAllGather(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            long recvcount, Datatype recvtype) {
        even(Native.NEIGHBOR_ALLGATHER, BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount,
                recvtype);
    }

    /** Starts {@link #neighborAllGather}. */
    public Request iNeighborAllGather(Object sendbuf, long sendcount, Datatype sendtype,
            Object recvbuf, long recvcount, Datatype recvtype) {
        return even(Native.NEIGHBOR_ALLGATHER, NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf,
                recvcount, recvtype);
    }

    /**
     * Like {@link #neighborAllGather}, with a length for each block received and a displacement in
     * extents of {@code recvtype}.
     */
    public void neighborAllGatherv(Object sendbuf, long sendcount, Datatype sendtype,
            Object recvbuf, int[] recvcounts, int[] displs, Datatype recvtype) {
        gathered(Native.NEIGHBOR_ALLGATHERV, BLOCKING, sendbuf, sendcount, sendtype, recvbuf,
                recvcounts, displs, recvtype);
    }

    /** Starts {@link #neighborAllGatherv}. */
    public Request iNeighborAllGatherv(Object sendbuf, long sendcount, Datatype sendtype,
            Object recvbuf, int[] recvcounts, int[] displs, Datatype recvtype) {
        return gathered(Native.NEIGHBOR_ALLGATHERV, NONBLOCKING, sendbuf, sendcount, sendtype,
                recvbuf, recvcounts, displs, recvtype);
    }

    /** Like {@link #neighborAllGather}, but each neighbour is sent a block of its own. */
    public void neighborAllToAll(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            long recvcount, Datatype recvtype) {
        even(Native.NEIGHBOR_ALLTOALL, BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount,
                recvtype);
    }

    /** Starts {@link #neighborAllToAll}. */
    public Request iNeighborAllToAll(Object sendbuf, long sendcount, Datatype sendtype,
            Object recvbuf, long recvcount, Datatype recvtype) {
        return even(Native.NEIGHBOR_ALLTOALL, NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf,
                recvcount, recvtype);
    }

    /**
     * Like {@link #neighborAllToAll}, with a length for each block and a displacement in extents of
     * the datatype.
     */
    public void neighborAllToAllv(Object sendbuf, int[] sendcounts, int[] sdispls,
            Datatype sendtype, Object recvbuf, int[] recvcounts, int[] rdispls,
            Datatype recvtype) {
        uneven(Native.NEIGHBOR_ALLTOALLV, BLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf,
                recvcounts, rdispls, recvtype);
    }

    /** Starts {@link #neighborAllToAllv}. */
    public Request iNeighborAllToAllv(Object sendbuf, int[] sendcounts, int[] sdispls,
            Datatype sendtype, Object recvbuf, int[] recvcounts, int[] rdispls,
            Datatype recvtype) {
        return uneven(Native.NEIGHBOR_ALLTOALLV, NONBLOCKING, sendbuf, sendcounts, sdispls,
                sendtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    /** Like {@link #neighborAllToAllv}, with a datatype for each block and offsets in bytes. */
    public void neighborAllToAllw(Object sendbuf, int[] sendcounts, int[] sdispls,
            Datatype[] sendtypes, Object recvbuf, int[] recvcounts, int[] rdispls,
            Datatype[] recvtypes) {
        typed(Native.NEIGHBOR_ALLTOALLW, BLOCKING, sendbuf, sendcounts, sdispls, sendtypes,
                recvbuf, recvcounts, rdispls, recvtypes);
    }

    /** Starts {@link #neighborAllToAllw}. */
    public Request iNeighborAllToAllw(Object sendbuf, int[] sendcounts, int[] sdispls,
            Datatype[] sendtypes, Object recvbuf, int[] recvcounts, int[] rdispls,
            Datatype[] recvtypes) {
        return typed(Native.NEIGHBOR_ALLTOALLW, NONBLOCKING, sendbuf, sendcounts, sdispls,
                sendtypes, recvbuf, recvcounts, rdispls, recvtypes);
    }

    final Request even(int procedure, int form, Object sendbuf, long sendcount,
            Datatype sendtype, Object recvbuf, long recvcount, Datatype recvtype) {
        return run(procedure, form, sent(sendbuf, sendcount, sendtype),
                received(recvbuf, recvcount, recvtype), 0);
    }

    final Request gathered(int procedure, int form, Object sendbuf, long sendcount,
            Datatype sendtype, Object recvbuf, int[] counts, int[] displs, Datatype recvtype) {
        int sources = partners(procedure, Native.COMM_IN_DEGREE);
        return run(procedure, form, sent(sendbuf, sendcount, sendtype),
                received(recvbuf, sources, counts, displs, recvtype), 0);
    }

    final Request uneven(int procedure, int form, Object sendbuf, int[] sendcounts,
            int[] sdispls, Datatype sendtype, Object recvbuf, int[] recvcounts, int[] rdispls,
            Datatype recvtype) {
        int destinations = partners(procedure, Native.COMM_OUT_DEGREE);
        int sources = partners(procedure, Native.COMM_IN_DEGREE);
        return run(procedure, form, sent(sendbuf, destinations, sendcounts, sdispls, sendtype),
                received(recvbuf, sources, recvcounts, rdispls, recvtype), 0);
    }

    final Request typed(int procedure, int form, Object sendbuf, int[] sendcounts, int[] sdispls,
            Datatype[] sendtypes, Object recvbuf, int[] recvcounts, int[] rdispls,
            Datatype[] recvtypes) {
        View send = sent(sendbuf, partners(procedure, Native.COMM_OUT_DEGREE), sendcounts, sdispls,
                null).types(sendbuf, sendtypes, "sendtypes");
        View recv = received(recvbuf, partners(procedure, Native.COMM_IN_DEGREE), recvcounts,
                rdispls, null).types(recvbuf, recvtypes, "recvtypes");
        return run(procedure, form, send, recv, 0);
    }

    /** How many blocks a procedure has in one direction. */
    private int partners(int procedure, int degree) {
        return procedure >= Native.NEIGHBOR_ALLGATHER ? Native.commQuery(degree, handle)
                : shape().peers();
    }
}
