package mpi;

import mpi.ObjectCollectives.Blocks;

/** The collectives of {@link Comm} in mpiJava 1.2's spelling, which also take objects. */
abstract class ClassicCollectives extends ClassicMessaging {
    ClassicCollectives(int handle) {
        super(handle);
    }

    /** mpiJava's {@link #barrier}. */
    public void Barrier() {
        barrier();
    }

    /**
     * mpiJava's {@code bcast}. In all its collectives, offsets count elements of the buffer and
     * displacements count extents of the datatype.
     */
    public void Bcast(Object buf, int offset, int count, Datatype type, int root) {
        if (Datatype.holdsObjects(type)) {
            objects().bcast(Slice.of(buf, offset), count, type, root);
        } else {
            bcast(Slice.of(buf, offset), count, type, root);
        }
    }

    /** mpiJava's {@code gather}. */
    public void Gather(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
            Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int root) {
        Object send = Slice.of(sendbuf, sendoffset), recv = Slice.of(recvbuf, recvoffset);
        if (Datatype.holdsObjects(isRoot(root) ? recvtype : sendtype)) {
            objects().gather(Blocks.even(send, sendcount, sendtype, "sendbuf"),
                    Blocks.even(recv, recvcount, recvtype, "recvbuf"), root);
        } else {
            gather(send, sendcount, sendtype, recv, recvcount, recvtype, root);
        }
    }

    /** mpiJava's {@code gatherv}. */
    public void Gatherv(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
            Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls, Datatype recvtype,
            int root) {
        Object send = Slice.of(sendbuf, sendoffset), recv = Slice.of(recvbuf, recvoffset);
        if (Datatype.holdsObjects(isRoot(root) ? recvtype : sendtype)) {
            objects().gather(Blocks.even(send, sendcount, sendtype, "sendbuf"),
                    Blocks.uneven(recv, recvcounts, rdispls, recvtype, "recvbuf"), root);
        } else {
            gatherv(send, sendcount, sendtype, recv, recvcounts, rdispls, recvtype, root);
        }
    }

    /** mpiJava's {@code scatter}. */
    public void Scatter(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
            Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int root) {
        Object send = Slice.of(sendbuf, sendoffset), recv = Slice.of(recvbuf, recvoffset);
        if (Datatype.holdsObjects(isRoot(root) ? sendtype : recvtype)) {
            objects().scatter(Blocks.even(send, sendcount, sendtype, "sendbuf"),
                    Blocks.even(recv, recvcount, recvtype, "recvbuf"), root);
        } else {
            scatter(send, sendcount, sendtype, recv, recvcount, recvtype, root);
        }
    }

    /** mpiJava's {@code scatterv}. */
    public void Scatterv(Object sendbuf, int sendoffset, int[] sendcounts, int[] sdispls,
            Datatype sendtype, Object recvbuf, int recvoffset, int recvcount, Datatype recvtype,
            int root) {
        Object send = Slice.of(sendbuf, sendoffset), recv = Slice.of(recvbuf, recvoffset);
        if (Datatype.holdsObjects(isRoot(root) ? sendtype : recvtype)) {
            objects().scatter(Blocks.uneven(send, sendcounts, sdispls, sendtype, "sendbuf"),
                    Blocks.even(recv, recvcount, recvtype, "recvbuf"), root);
        } else {
            scatterv(send, sendcounts, sdispls, sendtype, recv, recvcount, recvtype, root);
        }
    }

    /** mpiJava's {@code allGather}. */
    public void Allgather(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
            Object recvbuf, int recvoffset, int recvcount, Datatype recvtype) {
        Object send = Slice.of(sendbuf, sendoffset), recv = Slice.of(recvbuf, recvoffset);
        if (Datatype.holdsObjects(sendtype)) {
            objects().allGather(Blocks.even(send, sendcount, sendtype, "sendbuf"),
                    Blocks.even(recv, recvcount, recvtype, "recvbuf"));
        } else {
            allGather(send, sendcount, sendtype, recv, recvcount, recvtype);
        }
    }

    /** mpiJava's {@code allGatherv}. */
    public void Allgatherv(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
            Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls, Datatype recvtype) {
        Object send = Slice.of(sendbuf, sendoffset), recv = Slice.of(recvbuf, recvoffset);
        if (Datatype.holdsObjects(sendtype)) {
            objects().allGather(Blocks.even(send, sendcount, sendtype, "sendbuf"),
                    Blocks.uneven(recv, recvcounts, rdispls, recvtype, "recvbuf"));
        } else {
            allGatherv(send, sendcount, sendtype, recv, recvcounts, rdispls, recvtype);
        }
    }

    /** mpiJava's {@code allToAll}. */
    public void Alltoall(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
            Object recvbuf, int recvoffset, int recvcount, Datatype recvtype) {
        Object send = Slice.of(sendbuf, sendoffset), recv = Slice.of(recvbuf, recvoffset);
        if (Datatype.holdsObjects(sendtype)) {
            objects().allToAll(Blocks.even(send, sendcount, sendtype, "sendbuf"),
                    Blocks.even(recv, recvcount, recvtype, "recvbuf"));
        } else if (Slice.same(send, recv)) {
            allToAll(recv, recvcount, recvtype);
        } else {
            allToAll(send, sendcount, sendtype, recv, recvcount, recvtype);
        }
    }

    /** mpiJava's {@code allToAllv}. */
    public void Alltoallv(Object sendbuf, int sendoffset, int[] sendcounts, int[] sdispls,
            Datatype sendtype, Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls,
            Datatype recvtype) {
        Object send = Slice.of(sendbuf, sendoffset), recv = Slice.of(recvbuf, recvoffset);
        if (Datatype.holdsObjects(sendtype)) {
            objects().allToAll(Blocks.uneven(send, sendcounts, sdispls, sendtype, "sendbuf"),
                    Blocks.uneven(recv, recvcounts, rdispls, recvtype, "recvbuf"));
        } else {
            allToAllv(send, sendcounts, sdispls, sendtype, recv, recvcounts, rdispls, recvtype);
        }
    }

    /** mpiJava's {@code reduce}. */
    public void Reduce(Object sendbuf, int sendoffset, Object recvbuf, int recvoffset, int count,
            Datatype type, Op op, int root) {
        Object send = Slice.of(sendbuf, sendoffset), recv = Slice.of(recvbuf, recvoffset);
        if (Datatype.holdsObjects(type)) {
            objects().reduce(send, recv, count, type, op, root);
        } else {
            reduce(send, recv, count, type, op, root);
        }
    }

    /** mpiJava's {@code allReduce}. */
    public void Allreduce(Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
            int count, Datatype type, Op op) {
        Object send = Slice.of(sendbuf, sendoffset), recv = Slice.of(recvbuf, recvoffset);
        if (Datatype.holdsObjects(type)) {
            objects().reduceEverywhere(send, count, type, op, shape().peers(), recv, 0, count);
        } else {
            allReduce(send, recv, count, type, op);
        }
    }

    /** mpiJava's {@code reduceScatter}. */
    public void Reduce_scatter(Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
            int[] recvcounts, Datatype type, Op op) {
        Object send = Slice.of(sendbuf, sendoffset), recv = Slice.of(recvbuf, recvoffset);
        if (Datatype.holdsObjects(type)) {
            objects().reduceScatter(send, recv, recvcounts, type, op);
        } else {
            reduceScatter(send, recv, recvcounts, type, op);
        }
    }

    final ObjectCollectives objects() {
        return new ObjectCollectives(this);
    }
}
