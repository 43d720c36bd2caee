package mpi;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Direct memory that stands in for an array in a short blocking send or receive. Compiled Java
 * copies a few elements in nanoseconds, where JNI takes a quarter of the message's latency.
 */
final class Stage {
    private static final int BYTES = 256;
    /** Threads share a few, to bound the memory. */
    private static final Stage[] POOL = new Stage[16];

    static {
        ByteBuffer all = MPI.newByteBuffer(POOL.length * BYTES);
        for (int i = 0; i < POOL.length; i++) {
            POOL[i] = new Stage(all.slice(i * BYTES, BYTES).order(all.order()));
        }
    }

    private final long address;
    private final AtomicBoolean taken = new AtomicBoolean();
    private final Buffer[] typed = new Buffer[Element.values().length];

    private Stage(ByteBuffer bytes) {
        address = Native.bufferAddress(bytes);
        for (Element element : Element.values()) {
            typed[element.ordinal()] = element.view(bytes);
        }
    }

    /** Null unless the items are a few primitive elements of an array, and a stage is free. */
    static Stage take(Object buf, long count, Datatype type) {
        if (type == null || !type.primitive || !type.element.arrayClass.isInstance(buf)
                || type.element == Element.BOOLEAN || count < 0 || count > Array.getLength(buf)
                || count * type.element.size > BYTES) {
            return null;
        }
        Stage stage = POOL[System.identityHashCode(Thread.currentThread()) & (POOL.length - 1)];
        return stage.taken.compareAndSet(false, true) ? stage : null;
    }

    View view(long count, Datatype type) {
        return View.at(address, BYTES, count, type);
    }

    void release() {
        taken.setRelease(false);
    }

    /** Copies the first elements of an array to the stage, or from it. */
    void copy(Element element, Object array, int count, boolean toStage) {
        element.copy(typed[element.ordinal()], array, count, toStage);
    }
}
