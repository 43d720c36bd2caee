package mpi;

import java.lang.ref.Cleaner;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Memory of the program's that other ranks may reach. It stays valid until it is released. */
record Exposed(long address, long bytes, long held) {
    private static final class Collector {
        static final Cleaner CLEANER = Cleaner.create();
    }

    /** The first {@code size} elements of a buffer. */
    static Exposed of(Object base, long size) {
        View view = viewOf(base, true);
        int unit = unit(base);
        if (size < 0 || size > view.length / unit) {
            throw MPIException.of(MPI.ERR_SIZE, "size is %d; base has %d elements", size,
                    view.length / unit);
        }
        return new Exposed(addressOf(view), size * unit,
                base == null ? 0 : Native.memoryHold(view));
    }

    static long addressOf(Object base) {
        return addressOf(viewOf(base, false));
    }

    /** The bytes of what sizes and displacements count. */
    static int unit(Object base) {
        Element element = Element.of(base);
        return element == null ? 1 : element.size;
    }

    /** A buffer over a part of a window that MPI allocated, which it keeps mapped. */
    static ByteBuffer share(int win, int rank, long offset, long length) {
        long[] found = new long[3];
        Native.winShare(win, rank, found);
        Exposed part = new Exposed(found[0], found[1], found[2]);
        ByteBuffer buffer = null;
        try {
            long bytes = length < 0 ? part.bytes - offset : length;
            Arguments.range(offset, bytes, part.bytes, "bytes of that rank's part");
            if (bytes > Integer.MAX_VALUE) {
                throw MPIException.of(MPI.ERR_SIZE, "that rank's part has %d bytes, which is more "
                        + "than a buffer holds; ask for it in pieces", bytes);
            }
            buffer = bytes == 0 ? ByteBuffer.allocateDirect(0)
                    : Native.bufferAt(part.address + offset, (int) bytes);
            return buffer.order(ByteOrder.nativeOrder());
        } finally {
            if (buffer == null) {
                part.release();
            } else {
                Collector.CLEANER.register(buffer, part::release);
            }
        }
    }

    /** To be called once. */
    void release() {
        if (held != 0) {
            Native.memoryRelease(held);
        }
    }

    private static View viewOf(Object base, boolean written) {
        View view = View.of(base, 0, null, "base", written);
        if (base != null && (view.storage & (Native.DIRECT | Native.FOREIGN)) == 0) {
            throw MPIException.of(MPI.ERR_BUFFER, "base is on the Java heap, where it can move; a "
                    + "window needs a direct buffer or a native segment");
        }
        return view;
    }

    private static long addressOf(View view) {
        return view.offset + ((view.storage & Native.DIRECT) == 0 ? 0
                : Native.bufferAddress((Buffer) view.holder));
    }
}
