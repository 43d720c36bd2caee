package mpjbuf;

import java.util.Objects;

/** What MPJ Express packs into, and sends as {@code MPI.PACKED}, in place of a {@code byte[]}. */
public final class Buffer {
    private final RawBuffer memory;

    /**
     * A buffer over all of some memory. The two numbers leave room for MPJ Express's headers, which
     * Plait does not need.
     */
    public Buffer(RawBuffer memory, int start, int end) {
        this.memory = Objects.requireNonNull(memory, "memory");
    }

    /** The memory that it was made from. */
    public RawBuffer getStaticBuffer() {
        return memory;
    }

    /** The packed bytes, not a copy. */
    public byte[] array() {
        return memory.bytes;
    }
}
