package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** One item of {@link MPI#DOUBLE_COMPLEX}, in place. An index counts complex numbers. */
public final class DoubleComplex {
    private final DoubleBuffer parts;

    private DoubleComplex(DoubleBuffer parts) {
        this.parts = parts;
    }

    /** The first number in the buffer. */
    public static DoubleComplex get(DoubleBuffer buffer) {
        return get(buffer, 0);
    }

    /** A number in the buffer. */
    public static DoubleComplex get(DoubleBuffer buffer, int index) {
        return new DoubleComplex(MPI.slice(buffer, Math.multiplyExact(2, index)));
    }

    /** The first number in the array. */
    public static DoubleComplex get(double[] array) {
        return get(array, 0);
    }

    /** A number in the array. */
    public static DoubleComplex get(double[] array, int index) {
        return get(DoubleBuffer.wrap(array), index);
    }

    /** The first number in the bytes. */
    public static DoubleComplex get(ByteBuffer bytes) {
        return get(bytes, 0);
    }

    /** A number in the bytes. */
    public static DoubleComplex get(ByteBuffer bytes, int index) {
        return get(bytes.duplicate().clear().order(bytes.order()).asDoubleBuffer(), index);
    }

    /** The real part. */
    public double getReal() {
        return parts.get(0);
    }

    /** Sets the real part. */
    public void putReal(double value) {
        parts.put(0, value);
    }

    /** The imaginary part. */
    public double getImag() {
        return parts.get(1);
    }

    /** Sets the imaginary part. */
    public void putImag(double value) {
        parts.put(1, value);
    }

    /** A buffer that starts at this number, to pass to MPI. */
    public DoubleBuffer getBuffer() {
        return parts;
    }
}
