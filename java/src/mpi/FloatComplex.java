package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** One item of {@link MPI#FLOAT_COMPLEX}, in place. An index counts complex numbers. */
public final class FloatComplex {
    private final FloatBuffer parts;

    private FloatComplex(FloatBuffer parts) {
        this.parts = parts;
    }

    /** The first number in the buffer. */
    public static FloatComplex get(FloatBuffer buffer) {
        return get(buffer, 0);
    }

    /** A number in the buffer. */
    public static FloatComplex get(FloatBuffer buffer, int index) {
        return new FloatComplex(MPI.slice(buffer, Math.multiplyExact(2, index)));
    }

    /** The first number in the array. */
    public static FloatComplex get(float[] array) {
        return get(array, 0);
    }

    /** A number in the array. */
    public static FloatComplex get(float[] array, int index) {
        return get(FloatBuffer.wrap(array), index);
    }

    /** The first number in the bytes. */
    public static FloatComplex get(ByteBuffer bytes) {
        return get(bytes, 0);
    }

    /** A number in the bytes. */
    public static FloatComplex get(ByteBuffer bytes, int index) {
        return get(bytes.duplicate().clear().order(bytes.order()).asFloatBuffer(), index);
    }

    /** The real part. */
    public float getReal() {
        return parts.get(0);
    }

    /** Sets the real part. */
    public void putReal(float value) {
        parts.put(0, value);
    }

    /** The imaginary part. */
    public float getImag() {
        return parts.get(1);
    }

    /** Sets the imaginary part. */
    public void putImag(float value) {
        parts.put(1, value);
    }

    /** A buffer that starts at this number, to pass to MPI. */
    public FloatBuffer getBuffer() {
        return parts;
    }
}
