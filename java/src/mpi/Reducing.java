package mpi;

/** The reductions of {@link Comm}. */
abstract class Reducing extends Exchanging {
    Reducing(int handle) {
        super(handle);
    }

    /**
     * Combines the items of all ranks, index by index, into the root's {@code recvbuf}, which
     * matters only there. In every reduction, passing one object as both buffers means in place.
     */
    public void reduce(Object sendbuf, Object recvbuf, long count, Datatype type, Op op, int root) {
        reduceTo(BLOCKING, sendbuf, recvbuf, count, type, op, root);
    }

    /** Starts {@link #reduce(Object, Object, long, Datatype, Op, int)}. */
    public Request iReduce(Object sendbuf, Object recvbuf, long count, Datatype type, Op op,
            int root) {
        return reduceTo(NONBLOCKING, sendbuf, recvbuf, count, type, op, root);
    }

    /** Reduces in place: the result replaces the root's items, and the others' stay as they are. */
    public void reduce(Object buf, long count, Datatype type, Op op, int root) {
        reduceTo(BLOCKING, buf, buf, count, type, op, root);
    }

    /** Starts {@link #reduce(Object, long, Datatype, Op, int)}. */
    public Request iReduce(Object buf, long count, Datatype type, Op op, int root) {
        return reduceTo(NONBLOCKING, buf, buf, count, type, op, root);
    }

    /**
     * Combines the items of all ranks, index by index. Every rank gets the same result, bit for
     * bit.
     */
    public void allReduce(Object sendbuf, Object recvbuf, long count, Datatype type, Op op) {
        reduce(Native.ALLREDUCE, BLOCKING, sendbuf, recvbuf, count, type, op);
    }

    /** Starts {@link #allReduce(Object, Object, long, Datatype, Op)}. */
    public Request iAllReduce(Object sendbuf, Object recvbuf, long count, Datatype type, Op op) {
        return reduce(Native.ALLREDUCE, NONBLOCKING, sendbuf, recvbuf, count, type, op);
    }

    /** Reduces on every rank in place: the result replaces the items. */
    public void allReduce(Object buf, long count, Datatype type, Op op) {
        reduce(Native.ALLREDUCE, BLOCKING, buf, buf, count, type, op);
    }

    /** Starts {@link #allReduce(Object, long, Datatype, Op)}. */
    public Request iAllReduce(Object buf, long count, Datatype type, Op op) {
        return reduce(Native.ALLREDUCE, NONBLOCKING, buf, buf, count, type, op);
    }

    /**
     * Reduces as many items as {@code recvcounts} adds up to, and gives rank <i>i</i> the next
     * {@code recvcounts[i]} of the result.
     */
    public void reduceScatter(Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type,
            Op op) {
        reduceAndDeal(BLOCKING, sendbuf, recvbuf, recvcounts, type, op);
    }

    /** Starts {@link #reduceScatter(Object, Object, int[], Datatype, Op)}. */
    public Request iReduceScatter(Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type,
            Op op) {
        return reduceAndDeal(NONBLOCKING, sendbuf, recvbuf, recvcounts, type, op);
    }

    /** A {@code reduceScatter} in place: a rank's part of the result replaces its first items. */
    public void reduceScatter(Object buf, int[] counts, Datatype type, Op op) {
        reduceAndDeal(BLOCKING, buf, buf, counts, type, op);
    }

    /** Starts {@link #reduceScatter(Object, int[], Datatype, Op)}. */
    public Request iReduceScatter(Object buf, int[] counts, Datatype type, Op op) {
        return reduceAndDeal(NONBLOCKING, buf, buf, counts, type, op);
    }

    /** A {@code reduceScatter} that gives every rank {@code count} items. */
    public void reduceScatterBlock(Object sendbuf, Object recvbuf, long count, Datatype type,
            Op op) {
        reduce(Native.REDUCE_SCATTER_BLOCK, BLOCKING, sendbuf, recvbuf, count, type, op);
    }

    /** Starts {@link #reduceScatterBlock(Object, Object, long, Datatype, Op)}. */
    public Request iReduceScatterBlock(Object sendbuf, Object recvbuf, long count, Datatype type,
            Op op) {
        return reduce(Native.REDUCE_SCATTER_BLOCK, NONBLOCKING, sendbuf, recvbuf, count, type, op);
    }

    /**
     * A {@code reduceScatterBlock} in place: a rank's part of the result replaces its first items.
     */
    public void reduceScatterBlock(Object buf, long count, Datatype type, Op op) {
        reduce(Native.REDUCE_SCATTER_BLOCK, BLOCKING, buf, buf, count, type, op);
    }

    /** Starts {@link #reduceScatterBlock(Object, long, Datatype, Op)}. */
    public Request iReduceScatterBlock(Object buf, long count, Datatype type, Op op) {
        return reduce(Native.REDUCE_SCATTER_BLOCK, NONBLOCKING, buf, buf, count, type, op);
    }

    /** Computes {@code inOutBuf[i] = inBuf[i] op inOutBuf[i]} in this process alone. */
    public static void reduceLocal(Object inBuf, Object inOutBuf, long count, Datatype type,
            Op op) {
        View.checkOrder(inBuf, type, "inBuf");
        View.checkOrder(inOutBuf, type, "inOutBuf");
        Reducing self = MPI.COMM_SELF;
        self.combine(Native.REDUCE_LOCAL, BLOCKING, View.in(inBuf, count, type, "inBuf"),
                View.out(inOutBuf, count, type, "inOutBuf"), type, op, 0);
    }

    /** The same, with {@code int} counts. */
    public static void reduceLocal(Object inBuf, Object inOutBuf, int count, Datatype type, Op op) {
        reduceLocal(inBuf, inOutBuf, (long) count, type, op);
    }

    /** A reduction in which every rank has both buffers. */
    final Request reduce(int procedure, int form, Object sendbuf, Object recvbuf, long count,
            Datatype type, Op op) {
        return combine(procedure, form, operand(sendbuf, recvbuf, count, type),
                result(recvbuf, count, type), type, op, 0);
    }

    final Request reduceTo(int form, Object sendbuf, Object recvbuf, long count,
            Datatype type, Op op, int root) {
        Object target = isRoot(root) ? recvbuf : null;
        View send = operand(isLeaf(root) ? sendbuf : null, target, count, type);
        return combine(Native.REDUCE, form, send, result(target, count, type), type, op, root);
    }

    final Request reduceAndDeal(int form, Object sendbuf, Object recvbuf, int[] counts,
            Datatype type, Op op) {
        View recv = result(recvbuf, 0, type).counts(shape().size(), counts, "recvcounts");
        return combine(Native.REDUCE_SCATTER, form, operand(sendbuf, recvbuf, 0, type), recv,
                type, op, 0);
    }

    private static View operand(Object sendbuf, Object recvbuf, long count, Datatype type) {
        View.checkOrder(sendbuf, type, "sendbuf");
        return Slice.same(sendbuf, recvbuf) ? View.inPlace(count, type)
                : sent(sendbuf, count, type);
    }

    private static View result(Object recvbuf, long count, Datatype type) {
        View.checkOrder(recvbuf, type, "recvbuf");
        return received(recvbuf, count, type);
    }

    private Request combine(int procedure, int form, View send, View recv, Datatype type,
            Op op, int root) {
        return op == null ? run(procedure, form, send, recv, root)
                : run(procedure, form, send, recv, op.handle, op.bind(type), root);
    }
}
