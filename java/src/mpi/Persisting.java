package mpi;

/** The persistent collectives of {@link Comm}. */
abstract class Persisting extends Reducing {
    Persisting(int handle) {
        super(handle);
    }

    /**
     * Prepares a barrier that can be started many times. Like all persistent collectives, it must
     * be prepared by all ranks in one order.
     */
    public Prequest barrierInit() {
        return (Prequest) run(Native.BARRIER, PERSISTENT, View.UNUSED, View.UNUSED, 0);
    }

    /** Prepares a {@code bcast} that can be started many times. */
    public Prequest bcastInit(Object buf, long count, Datatype type, int root) {
        return (Prequest) bcast(PERSISTENT, buf, count, type, root);
    }

    /** Prepares a {@code gather} that can be started many times. */
    public Prequest gatherInit(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            long recvcount, Datatype recvtype, int root) {
        return (Prequest) gather(PERSISTENT, sendbuf, sendcount, sendtype, recvbuf, recvcount,
                recvtype, root);
    }

    /** Prepares a {@code gatherv} that can be started many times. */
    public Prequest gathervInit(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] rdispls, Datatype recvtype, int root) {
        return (Prequest) gatherv(PERSISTENT, sendbuf, sendcount, sendtype, recvbuf, recvcounts,
                rdispls, recvtype, root);
    }

    /** Prepares a {@code scatter} that can be started many times. */
    public Prequest scatterInit(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            long recvcount, Datatype recvtype, int root) {
        return (Prequest) scatter(PERSISTENT, sendbuf, sendcount, sendtype, recvbuf, recvcount,
                recvtype, root);
    }

    /** Prepares a {@code scatterv} that can be started many times. */
    public Prequest scattervInit(Object sendbuf, int[] sendcounts, int[] sdispls,
            Datatype sendtype, Object recvbuf, long recvcount, Datatype recvtype, int root) {
        return (Prequest) scatterv(PERSISTENT, sendbuf, sendcounts, sdispls, sendtype, recvbuf,
                recvcount, recvtype, root);
    }

    /** Prepares an {@code allGather} that can be started many times. */
    public Prequest allGatherInit(Object sendbuf, long sendcount, Datatype sendtype,
            Object recvbuf, long recvcount, Datatype recvtype) {
        return (Prequest) even(Native.ALLGATHER, PERSISTENT, sendbuf, sendcount, sendtype, recvbuf,
                recvcount, recvtype);
    }

    /** Prepares an {@code allGatherv} that can be started many times. */
    public Prequest allGathervInit(Object sendbuf, long sendcount, Datatype sendtype,
            Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) {
        return (Prequest) gathered(Native.ALLGATHERV, PERSISTENT, sendbuf, sendcount, sendtype,
                recvbuf, recvcounts, rdispls, recvtype);
    }

    /** Prepares an {@code allToAll} that can be started many times. */
    public Prequest allToAllInit(Object sendbuf, long sendcount, Datatype sendtype, Object recvbuf,
            long recvcount, Datatype recvtype) {
        return (Prequest) even(Native.ALLTOALL, PERSISTENT, sendbuf, sendcount, sendtype, recvbuf,
                recvcount, recvtype);
    }

    /** Prepares an {@code allToAllv} that can be started many times. */
    public Prequest allToAllvInit(Object sendbuf, int[] sendcounts, int[] sdispls,
            Datatype sendtype, Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) {
        return (Prequest) uneven(Native.ALLTOALLV, PERSISTENT, sendbuf, sendcounts, sdispls,
                sendtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    /** Prepares an {@code allToAllw} that can be started many times. */
    public Prequest allToAllwInit(Object sendbuf, int[] sendcounts, int[] sdispls,
            Datatype[] sendtypes, Object recvbuf, int[] recvcounts, int[] rdispls,
            Datatype[] recvtypes) {
        return (Prequest) typed(Native.ALLTOALLW, PERSISTENT, sendbuf, sendcounts, sdispls,
                sendtypes, recvbuf, recvcounts, rdispls, recvtypes);
    }

    /** Prepares a {@code neighborAllGather} that can be started many times. */
    public Prequest neighborAllGatherInit(Object sendbuf, long sendcount, Datatype sendtype,
            Object recvbuf, long recvcount, Datatype recvtype) {
        return (Prequest) even(Native.NEIGHBOR_ALLGATHER, PERSISTENT, sendbuf, sendcount, sendtype,
                recvbuf, recvcount, recvtype);
    }

    /** Prepares a {@code neighborAllGatherv} that can be started many times. */
    public Prequest neighborAllGathervInit(Object sendbuf, long sendcount, Datatype sendtype,
            Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) {
        return (Prequest) gathered(Native.NEIGHBOR_ALLGATHERV, PERSISTENT, sendbuf, sendcount,
                sendtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    /** Prepares a {@code neighborAllToAll} that can be started many times. */
    public Prequest neighborAllToAllInit(Object sendbuf, long sendcount, Datatype sendtype,
            Object recvbuf, long recvcount, Datatype recvtype) {
        return (Prequest) even(Native.NEIGHBOR_ALLTOALL, PERSISTENT, sendbuf, sendcount, sendtype,
                recvbuf, recvcount, recvtype);
    }

    /** Prepares a {@code neighborAllToAllv} that can be started many times. */
    public Prequest neighborAllToAllvInit(Object sendbuf, int[] sendcounts, int[] sdispls,
            Datatype sendtype, Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) {
        return (Prequest) uneven(Native.NEIGHBOR_ALLTOALLV, PERSISTENT, sendbuf, sendcounts,
                sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    /** Prepares a {@code neighborAllToAllw} that can be started many times. */
    public Prequest neighborAllToAllwInit(Object sendbuf, int[] sendcounts, int[] sdispls,
            Datatype[] sendtypes, Object recvbuf, int[] recvcounts, int[] rdispls,
            Datatype[] recvtypes) {
        return (Prequest) typed(Native.NEIGHBOR_ALLTOALLW, PERSISTENT, sendbuf, sendcounts,
                sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes);
    }

    /** Prepares a {@code reduce} that can be started many times. */
    public Prequest reduceInit(Object sendbuf, Object recvbuf, long count, Datatype type, Op op,
            int root) {
        return (Prequest) reduceTo(PERSISTENT, sendbuf, recvbuf, count, type, op, root);
    }

    /** Prepares an {@code allReduce} that can be started many times. */
    public Prequest allReduceInit(Object sendbuf, Object recvbuf, long count, Datatype type,
            Op op) {
        return (Prequest) reduce(Native.ALLREDUCE, PERSISTENT, sendbuf, recvbuf, count, type, op);
    }

    /** Prepares a {@code reduceScatter} that can be started many times. */
    public Prequest reduceScatterInit(Object sendbuf, Object recvbuf, int[] recvcounts,
            Datatype type, Op op) {
        return (Prequest) reduceAndDeal(PERSISTENT, sendbuf, recvbuf, recvcounts, type, op);
    }

    /** Prepares a {@code reduceScatterBlock} that can be started many times. */
    public Prequest reduceScatterBlockInit(Object sendbuf, Object recvbuf, long count,
            Datatype type, Op op) {
        return (Prequest) reduce(Native.REDUCE_SCATTER_BLOCK, PERSISTENT, sendbuf, recvbuf, count,
                type, op);
    }
}
