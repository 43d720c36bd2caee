package mpi;

/** mpiJava's {@link UserFunction}. */
public abstract class User_function extends UserFunction {
    /** For subclasses. */
    public User_function() {}

    /**
     * Computes {@code inoutvec[i] = invec[i] op inoutvec[i]} for {@code count} items, in arrays of
     * the datatype's element: an item of {@link MPI#INT2} is two of an {@code int[]}.
     */
    public abstract void Call(Object invec, int inoffset, Object inoutvec, int inoutoffset,
            int count, Datatype datatype);

    @Override
    public final void call(Object inVec, Object inOutVec, int count, Datatype datatype) {
        Call(inVec, 0, inOutVec, 0, count, datatype);
    }

    @Override
    final Element unitOf(Datatype datatype) {
        return datatype.base();
    }
}
