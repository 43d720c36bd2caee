package mpi;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/**
 * The body of an {@link Op}. A subclass overrides one of the two methods, to compute
 * {@code inOut[i] = in[i] op inOut[i]} for {@code count} items. It may be given part of a buffer at
 * a time, on any thread that is in an MPI call, and it may not communicate.
 *
 * <p>If it throws, the reduction still ends on all ranks, with an undefined result. The call that
 * completes it on this rank then throws an {@link MPIException} with that cause.
 */
public abstract class UserFunction implements Op.Combiner {
    /** For subclasses. */
    public UserFunction() {}

    /**
     * Combines items in arrays of the datatype's element type, such as {@code int[]} for
     * {@link MPI#INT}. Structs and pairs come as {@code byte[]}.
     */
    @Override
    public void call(Object inVec, Object inOutVec, int count, Datatype datatype) {
        throw new UnsupportedOperationException(getClass().getName() + " overrides no call method");
    }

    /** Combines items in buffers of native byte order. By default it calls the other method. */
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) {
        Element unit = unitOf(datatype);
        Object inOutVec = toArray(inOut, unit);
        call(toArray(in, unit), inOutVec, count, datatype);
        unit.copy(unit.view(MPI.slice(inOut, 0)), inOutVec, Array.getLength(inOutVec), true);
    }

    /** The element of the arrays that the function is given. */
    Element unitOf(Datatype datatype) {
        return datatype.unit;
    }

    private static Object toArray(ByteBuffer bytes, Element unit) {
        int length = bytes.capacity() / unit.size;
        Object array = Array.newInstance(unit.arrayClass.getComponentType(), length);
        unit.copy(unit.view(MPI.slice(bytes, 0)), array, length, false);
        return array;
    }
}
