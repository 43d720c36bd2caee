package mpi;

/** How a reduction combines two items: a constant such as {@link MPI#SUM}, or a function. */
public final class Op implements Freeable {
    /** Null for a function: each reduction makes an engine operation of its own. */
    final int handle;

    private final boolean commute;
    private volatile UserFunction function;

    Op(int handle) {
        this.handle = handle;
        commute = handle != Handles.REPLACE && handle != Handles.NO_OP;
    }

    /**
     * An operation of the program's, which must be associative.
     *
     * @param commute whether operands may be swapped; if not, they are combined in rank order
     */
    public Op(UserFunction function, boolean commute) {
        handle = Handles.OP_NULL;
        this.function = Arguments.present(function, "function");
        this.commute = commute;
    }

    /** Whether operands may be swapped. */
    public boolean isCommutative() {
        return commute;
    }

    @Override
    public void free() {
        if (function == null) {
            throw MPIException.of(MPI.ERR_OP, isNull() ? "op was already freed"
                    : "op is predefined; free only what you created");
        }
        function = null;
    }

    /** Whether the operation has been freed. */
    public boolean isNull() {
        return handle == Handles.OP_NULL && function == null;
    }

    /** What one reduction calls back, or null if this has no function. */
    Reduction bind(Datatype type) {
        UserFunction bound = function;
        return bound == null ? null : new Reduction(bound, commute, type);
    }
}
