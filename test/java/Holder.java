import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import mpi.MPI;

/** Ints in one of the kinds of buffer that MPI takes. Slices lie between guards. */
final class Holder {
    enum Kind { ARRAY, HEAP_SLICE, DIRECT_SLICE, HEAP_BYTES, DIRECT_BYTES, VIEW_OF_BYTES }

    private static final int GUARD = 3;

    /** What to pass to MPI. */
    final Object buf;

    private final IntBuffer whole;
    private final int start, length;

    Holder(Kind kind, int[] values) {
        length = values.length;
        start = kind == Kind.ARRAY ? 0 : GUARD;
        int total = length + 2 * start;
        ByteBuffer bytes = switch (kind) {
            case ARRAY, HEAP_SLICE -> null;
            case DIRECT_SLICE, DIRECT_BYTES -> MPI.newByteBuffer(4 * total);
            case HEAP_BYTES, VIEW_OF_BYTES -> MPI.slice(new byte[4 * total + 1], 1);
        };
        whole = bytes == null ? IntBuffer.allocate(total) : bytes.asIntBuffer();
        whole.put(start, values);
        // The position and limit are set to show that they do not matter.
        buf = switch (kind) {
            case ARRAY -> whole.array();
            case HEAP_BYTES, DIRECT_BYTES -> bytes.slice(4 * start, 4 * length)
                    .order(ByteOrder.nativeOrder()).position(length).limit(length);
            default -> whole.slice(start, length).position(length / 2).limit(length / 2);
        };
    }

    void checkEnd() {
        for (int i = start + length; i < whole.capacity(); i++) {
            Check.equal(whole.get(i), 0);
        }
    }

    int[] values() {
        checkEnd();
        for (int i = 0; i < start; i++) {
            Check.equal(whole.get(i), 0);
        }
        int[] values = new int[length];
        whole.get(start, values);
        return values;
    }
}
