package mpi;

/** The operations of {@link Win}. */
abstract class OneSided {
    int handle;

    /**
     * Copies items to a rank's window. Like all one-sided operations, it is complete only after a
     * call that ends the epoch or flushes it; leave its buffers alone until then. {@code
     * targetDisp} counts the target's displacement units.
     */
    public void put(Object origin, long orgCount, Datatype orgType, int targetRank,
            long targetDisp, long targetCount, Datatype targetType) {
        access(Native.PUT, false, View.in(origin, orgCount, orgType, "origin"), null, targetRank,
                targetDisp, targetCount, targetType, null);
    }

    /** A {@link #put} whose request completes when its buffers are free. */
    public Request rPut(Object origin, long orgCount, Datatype orgType, int targetRank,
            long targetDisp, long targetCount, Datatype targetType) {
        return access(Native.PUT, true, View.in(origin, orgCount, orgType, "origin"), null,
                targetRank, targetDisp, targetCount, targetType, null);
    }

    /** Copies items from a rank's window. */
    public void get(Object origin, long orgCount, Datatype orgType, int targetRank,
            long targetDisp, long targetCount, Datatype targetType) {
        access(Native.GET, false, View.out(origin, orgCount, orgType, "origin"), null, targetRank,
                targetDisp, targetCount, targetType, null);
    }

    /** A {@link #get} whose request completes when its buffers are free. */
    public Request rGet(Object origin, long orgCount, Datatype orgType, int targetRank,
            long targetDisp, long targetCount, Datatype targetType) {
        return access(Native.GET, true, View.out(origin, orgCount, orgType, "origin"), null,
                targetRank, targetDisp, targetCount, targetType, null);
    }

    /** Combines items into a rank's window with a predefined operation, each atomically. */
    public void accumulate(Object origin, long orgCount, Datatype orgType, int targetRank,
            long targetDisp, long targetCount, Datatype targetType, Op op) {
        access(Native.ACCUMULATE, false, operand(origin, orgCount, orgType, op), null, targetRank,
                targetDisp, targetCount, targetType, op);
    }

    /** An {@link #accumulate} whose request completes when its buffers are free. */
    public Request rAccumulate(Object origin, long orgCount, Datatype orgType, int targetRank,
            long targetDisp, long targetCount, Datatype targetType, Op op) {
        return access(Native.ACCUMULATE, true, operand(origin, orgCount, orgType, op), null,
                targetRank, targetDisp, targetCount, targetType, op);
    }

    /** Like {@link #accumulate}, and gives what was there. {@link MPI#NO_OP} only reads. */
    public void getAccumulate(Object origin, long orgCount, Datatype orgType, Object result,
            long resultCount, Datatype resultType, int targetRank, long targetDisp,
            long targetCount, Datatype targetType, Op op) {
        access(Native.GET_ACCUMULATE, false, operand(origin, orgCount, orgType, op), result(result,
                resultCount, resultType), targetRank, targetDisp, targetCount, targetType, op);
    }

    /** A {@link #getAccumulate} whose request completes when its buffers are free. */
    public Request rGetAccumulate(Object origin, long orgCount, Datatype orgType, Object result,
            long resultCount, Datatype resultType, int targetRank, long targetDisp,
            long targetCount, Datatype targetType, Op op) {
        return access(Native.GET_ACCUMULATE, true, operand(origin, orgCount, orgType, op),
                result(result, resultCount, resultType), targetRank, targetDisp, targetCount,
                targetType, op);
    }

    /** A {@link #getAccumulate} of one predefined item. */
    public void fetchAndOp(Object origin, Object result, Datatype type, int targetRank,
            long targetDisp, Op op) {
        access(Native.FETCH_AND_OP, false, operand(origin, 1, type, op), result(result, 1, type),
                targetRank, targetDisp, 1, type, op);
    }

    /** Atomically replaces one item if it equals {@code compare}, and gives what was there. */
    public void compareAndSwap(Object origin, Object compare, Object result, Datatype type,
            int targetRank, long targetDisp) {
        Native.winAccess(Native.COMPARE_AND_SWAP, false, View.in(origin, 1, type, "origin"),
                View.out(result, 1, type, "result"), View.in(compare, 1, type, "compare"),
                targetRank, targetDisp, 1, Datatype.handle(type), Handles.OP_NULL, handle);
    }

    private static View operand(Object origin, long count, Datatype type, Op op) {
        if (op == MPI.NO_OP) {
            return View.UNUSED;
        }
        if (op != null && op.function() != null) {
            throw MPIException.of(MPI.ERR_OP, "op has a user function; one-sided calls take only "
                    + "the predefined operations");
        }
        View.checkOrder(origin, type, "origin");
        return View.in(origin, count, type, "origin");
    }

    private static View result(Object result, long count, Datatype type) {
        View.checkOrder(result, type, "result");
        return View.out(result, count, type, "result");
    }

    private Request access(int procedure, boolean withRequest, View origin, View result, int rank,
            long disp, long count, Datatype type, Op op) {
        int request = Native.winAccess(procedure, withRequest, origin, result, null, rank, disp,
                count, Datatype.handle(type), op == null ? Handles.OP_NULL : op.handle, handle);
        return withRequest ? new Request(request) : null;
    }
}
