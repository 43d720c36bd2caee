package mpi;

import java.util.Arrays;

/**
 * Room for a message of objects, whose length nobody knows when the receive is posted. It grows as
 * the engine writes to it, so such a receive matches and progresses like any other.
 */
final class Inbox implements Runnable {
    private final Items items;
    private final ClassLoader loader = Serial.callersLoader();
    private byte[] bytes;
    private int length;
    /** The native library sets this if {@link #reserve} throws. */
    private Throwable failure;

    private Inbox(Items items) {
        this.items = items;
    }

    /** Null unless the datatype is of objects. */
    static Inbox of(Object buf, long count, Datatype type, String name) {
        return Datatype.holdsObjects(type) ? new Inbox(new Items(buf, count, type, name)) : null;
    }

    /** The native library calls this before it writes the bytes up to {@code end}. */
    byte[] reserve(int end) {
        if (failure != null) {
            return null;
        }
        if (bytes == null) {
            bytes = new byte[end];
        } else if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, (int) Math.min(2L * end, Serial.MOST_BYTES));
        }
        length = Math.max(length, end);
        return bytes;
    }

    /** Delivers what has arrived, and is then empty. */
    @Override
    public void run() {
        byte[] message = bytes;
        int arrived = length;
        Throwable thrown = failure;
        bytes = null;
        length = 0;
        failure = null;
        if (thrown != null) {
            throw new MPIException(MPI.ERR_NO_MEM, "no room for a message of objects: " + thrown,
                    thrown);
        }
        items.set(Serial.read(message, 0, arrived, loader));
    }
}
