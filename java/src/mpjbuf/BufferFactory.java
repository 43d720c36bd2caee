package mpjbuf;

/** Makes the memory of buffers. */
public final class BufferFactory {
    private BufferFactory() {}

    /** Memory of {@code size} bytes. */
    public static RawBuffer create(int size) {
        return new RawBuffer(size);
    }

    /** Gives memory up. It is on the Java heap, so the collector releases it once it is unused. */
    public static void destroy(RawBuffer buffer) {}
}
