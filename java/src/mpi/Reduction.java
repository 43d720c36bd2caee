package mpi;

/** A user function at work in one reduction. Any thread that drives progress may run it. */
final class Reduction {
    private final UserFunction function;
    private final Datatype type;

    /** The native library reads this. */
    final boolean commute;
    /** The native library sets this and then calls no more, while the reduction runs on. */
    private Throwable failure;

    Reduction(UserFunction function, boolean commute, Datatype type) {
        if (type != null && type.runsBackwards()) {
            throw MPIException.of(MPI.ERR_TYPE, "datatype has a negative displacement or extent, "
                    + "which the arrays of a user function cannot hold");
        }
        this.function = function;
        this.commute = commute;
        this.type = type;
    }

    /** The native library calls this with copies, which the function may therefore keep. */
    void apply(byte[] in, byte[] inOut, int count) {
        function.call(MPI.slice(in, 0), MPI.slice(inOut, 0), count, type);
    }

    void report() {
        if (failure != null) {
            throw new MPIException(MPI.ERR_OP, "the user function threw " + failure, failure);
        }
    }
}
