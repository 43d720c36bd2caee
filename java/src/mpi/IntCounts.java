package mpi;

/**
 * The methods of {@link Comm} with {@code int} counts, as Open MPI declares them. Each is the same
 * as its twin with {@code long} counts. Classes that were compiled against these need them to link.
 */
abstract class IntCounts extends Shorthand {
    IntCounts(int handle) {
        super(handle);
    }

    public void allGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype) {
        allGather(sendbuf, (long) sendcount, sendtype, recvbuf, (long) recvcount, recvtype);
    }

    public void allGather(Object buf, int count, Datatype type) {
        allGather(buf, (long) count, type);
    }

    public void allGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] displs, Datatype recvtype) {
        allGatherv(sendbuf, (long) sendcount, sendtype, recvbuf, recvcounts, displs, recvtype);
    }

    public void allReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) {
        allReduce(sendbuf, recvbuf, (long) count, type, op);
    }

    public void allReduce(Object buf, int count, Datatype type, Op op) {
        allReduce(buf, (long) count, type, op);
    }

    public void allToAll(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype) {
        allToAll(sendbuf, (long) sendcount, sendtype, recvbuf, (long) recvcount, recvtype);
    }

    public Prequest bSendInit(Object buf, int count, Datatype type, int dest, int tag) {
        return bSendInit(buf, (long) count, type, dest, tag);
    }

    public void bSend(Object buf, int count, Datatype type, int dest, int tag) {
        bSend(buf, (long) count, type, dest, tag);
    }

    public void bcast(Object buf, int count, Datatype type, int root) {
        bcast(buf, (long) count, type, root);
    }

    public void gather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype, int root) {
        gather(sendbuf, (long) sendcount, sendtype, recvbuf, (long) recvcount, recvtype, root);
    }

    public void gather(Object buf, int count, Datatype type, int root) {
        gather(buf, (long) count, type, root);
    }

    public void gatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] displs, Datatype recvtype, int root) {
        gatherv(sendbuf, (long) sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, root);
    }

    public void gatherv(Object sendbuf, int sendcount, Datatype sendtype, int root) {
        gatherv(sendbuf, (long) sendcount, sendtype, root);
    }

    public Request iAllGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype) {
        return iAllGather(sendbuf, (long) sendcount, sendtype, recvbuf, (long) recvcount, recvtype);
    }

    public Request iAllGather(Object buf, int count, Datatype type) {
        return iAllGather(buf, (long) count, type);
    }

    public Request iAllGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] displs, Datatype recvtype) {
        return iAllGatherv(sendbuf, (long) sendcount, sendtype, recvbuf, recvcounts, displs,
                recvtype);
    }

    public Request iAllReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) {
        return iAllReduce(sendbuf, recvbuf, (long) count, type, op);
    }

    public Request iAllReduce(Object buf, int count, Datatype type, Op op) {
        return iAllReduce(buf, (long) count, type, op);
    }

    public Request iAllToAll(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype) {
        return iAllToAll(sendbuf, (long) sendcount, sendtype, recvbuf, (long) recvcount, recvtype);
    }

    public Request iBcast(Object buf, int count, Datatype type, int root) {
        return iBcast(buf, (long) count, type, root);
    }

    public Request iGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype, int root) {
        return iGather(sendbuf, (long) sendcount, sendtype, recvbuf, (long) recvcount, recvtype,
                root);
    }

    public Request iGather(Object buf, int count, Datatype type, int root) {
        return iGather(buf, (long) count, type, root);
    }

    public Request iGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] displs, Datatype recvtype, int root) {
        return iGatherv(sendbuf, (long) sendcount, sendtype, recvbuf, recvcounts, displs, recvtype,
                root);
    }

    public Request iGatherv(Object sendbuf, int sendcount, Datatype sendtype, int root) {
        return iGatherv(sendbuf, (long) sendcount, sendtype, root);
    }

    public Request iNeighborAllGather(Object sendbuf, int sendcount, Datatype sendtype,
            Object recvbuf, int recvcount, Datatype recvtype) {
        return iNeighborAllGather(sendbuf, (long) sendcount, sendtype, recvbuf, (long) recvcount,
                recvtype);
    }

    public Request iNeighborAllGatherv(Object sendbuf, int sendcount, Datatype sendtype,
            Object recvbuf, int[] recvcounts, int[] displs, Datatype recvtype) {
        return iNeighborAllGatherv(sendbuf, (long) sendcount, sendtype, recvbuf, recvcounts, displs,
                recvtype);
    }

    public Request iNeighborAllToAll(Object sendbuf, int sendcount, Datatype sendtype,
            Object recvbuf, int recvcount, Datatype recvtype) {
        return iNeighborAllToAll(sendbuf, (long) sendcount, sendtype, recvbuf, (long) recvcount,
                recvtype);
    }

    public Request iRecv(Object buf, int count, Datatype type, int source, int tag) {
        return iRecv(buf, (long) count, type, source, tag);
    }

    public Request iReduceScatterBlock(Object sendbuf, Object recvbuf, int count, Datatype type,
            Op op) {
        return iReduceScatterBlock(sendbuf, recvbuf, (long) count, type, op);
    }

    public Request iReduceScatterBlock(Object buf, int count, Datatype type, Op op) {
        return iReduceScatterBlock(buf, (long) count, type, op);
    }

    public Request iReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op,
            int root) {
        return iReduce(sendbuf, recvbuf, (long) count, type, op, root);
    }

    public Request iReduce(Object buf, int count, Datatype type, Op op, int root) {
        return iReduce(buf, (long) count, type, op, root);
    }

    public Request iScatter(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype, int root) {
        return iScatter(sendbuf, (long) sendcount, sendtype, recvbuf, (long) recvcount, recvtype,
                root);
    }

    public Request iScatter(Object buf, int count, Datatype type, int root) {
        return iScatter(buf, (long) count, type, root);
    }

    public Request iScatterv(Object sendbuf, int[] sendcounts, int[] displs, Datatype sendtype,
            Object recvbuf, int recvcount, Datatype recvtype, int root) {
        return iScatterv(sendbuf, sendcounts, displs, sendtype, recvbuf, (long) recvcount, recvtype,
                root);
    }

    public Request iScatterv(Object recvbuf, int recvcount, Datatype recvtype, int root) {
        return iScatterv(recvbuf, (long) recvcount, recvtype, root);
    }

    public Request iSend(Object buf, int count, Datatype type, int dest, int tag) {
        return iSend(buf, (long) count, type, dest, tag);
    }

    public Request ibSend(Object buf, int count, Datatype type, int dest, int tag) {
        return ibSend(buf, (long) count, type, dest, tag);
    }

    public Request irSend(Object buf, int count, Datatype type, int dest, int tag) {
        return irSend(buf, (long) count, type, dest, tag);
    }

    public Request isSend(Object buf, int count, Datatype type, int dest, int tag) {
        return isSend(buf, (long) count, type, dest, tag);
    }

    public void neighborAllGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype) {
        neighborAllGather(sendbuf, (long) sendcount, sendtype, recvbuf, (long) recvcount, recvtype);
    }

    public void neighborAllGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int[] recvcounts, int[] displs, Datatype recvtype) {
        neighborAllGatherv(sendbuf, (long) sendcount, sendtype, recvbuf, recvcounts, displs,
                recvtype);
    }

    public void neighborAllToAll(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype) {
        neighborAllToAll(sendbuf, (long) sendcount, sendtype, recvbuf, (long) recvcount, recvtype);
    }

    public int packSize(int incount, Datatype type) {
        return packSize((long) incount, type);
    }

    public int pack(Object inbuf, int incount, Datatype type, byte[] outbuf, int position) {
        return pack(inbuf, (long) incount, type, outbuf, position);
    }

    public Prequest rSendInit(Object buf, int count, Datatype type, int dest, int tag) {
        return rSendInit(buf, (long) count, type, dest, tag);
    }

    public void rSend(Object buf, int count, Datatype type, int dest, int tag) {
        rSend(buf, (long) count, type, dest, tag);
    }

    public Prequest recvInit(Object buf, int count, Datatype type, int source, int tag) {
        return recvInit(buf, (long) count, type, source, tag);
    }

    public Status recv(Object buf, int count, Datatype type, int source, int tag) {
        return recv(buf, (long) count, type, source, tag);
    }

    public void reduceScatterBlock(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
            {
        reduceScatterBlock(sendbuf, recvbuf, (long) count, type, op);
    }

    public void reduceScatterBlock(Object buf, int count, Datatype type, Op op) {
        reduceScatterBlock(buf, (long) count, type, op);
    }

    public void reduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root) {
        reduce(sendbuf, recvbuf, (long) count, type, op, root);
    }

    public void reduce(Object buf, int count, Datatype type, Op op, int root) {
        reduce(buf, (long) count, type, op, root);
    }

    public Prequest sSendInit(Object buf, int count, Datatype type, int dest, int tag) {
        return sSendInit(buf, (long) count, type, dest, tag);
    }

    public void sSend(Object buf, int count, Datatype type, int dest, int tag) {
        sSend(buf, (long) count, type, dest, tag);
    }

    public void scatter(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
            int recvcount, Datatype recvtype, int root) {
        scatter(sendbuf, (long) sendcount, sendtype, recvbuf, (long) recvcount, recvtype, root);
    }

    public void scatter(Object buf, int count, Datatype type, int root) {
        scatter(buf, (long) count, type, root);
    }

    public void scatterv(Object sendbuf, int[] sendcounts, int[] displs, Datatype sendtype,
            Object recvbuf, int recvcount, Datatype recvtype, int root) {
        scatterv(sendbuf, sendcounts, displs, sendtype, recvbuf, (long) recvcount, recvtype, root);
    }

    public void scatterv(Object recvbuf, int recvcount, Datatype recvtype, int root) {
        scatterv(recvbuf, (long) recvcount, recvtype, root);
    }

    public Prequest sendInit(Object buf, int count, Datatype type, int dest, int tag) {
        return sendInit(buf, (long) count, type, dest, tag);
    }

    public Status sendRecvReplace(Object buf, int count, Datatype type, int dest, int sendtag,
            int source, int recvtag) {
        return sendRecvReplace(buf, (long) count, type, dest, sendtag, source, recvtag);
    }

    public Status sendRecv(Object sendbuf, int sendcount, Datatype sendtype, int dest, int sendtag,
            Object recvbuf, int recvcount, Datatype recvtype, int source, int recvtag) {
        return sendRecv(sendbuf, (long) sendcount, sendtype, dest, sendtag, recvbuf,
                (long) recvcount, recvtype, source, recvtag);
    }

    public void send(Object buf, int count, Datatype type, int dest, int tag) {
        send(buf, (long) count, type, dest, tag);
    }

    public int unpack(byte[] inbuf, int position, Object outbuf, int outcount, Datatype type) {
        return unpack(inbuf, position, outbuf, (long) outcount, type);
    }
}
