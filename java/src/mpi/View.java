package mpi;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteOrder;

/**
 * A buffer, count and datatype as the native library takes them. Every kind of buffer is read here,
 * where that needs no call back into the JVM. The engine checks the data against the length.
 */
final class View {
    /** For an argument that does not matter on this rank. */
    static final View UNUSED = new View(Native.UNUSED);
    static final View IN_PLACE = new View(Native.IN_PLACE);

    /** An array or a direct buffer. */
    Object holder;
    /** The code of the holder's element, plus {@link Native#DIRECT} for a direct buffer. */
    int storage;
    /** Both in elements of the holder. */
    int offset, length;
    int count;
    int type;
    /** For a block to or from each of some ranks: all counts, all displacements, all datatypes. */
    int[] blocks;
    int blockCount;

    private View(int storage) {
        this.storage = storage;
        type = Handles.DATATYPE_NULL;
    }

    private View(Object buf, int count, Datatype datatype, String name, boolean written) {
        this.count = count;
        type = Datatype.handle(datatype);
        Element element = datatype == null ? null : datatype.element;
        if (element != null && element.arrayClass.isInstance(buf)) {
            holder = buf;
            storage = element.code;
            length = Array.getLength(buf);
        } else if (buf == null) {
            storage = Native.ABSENT;
        } else {
            checkElements(buf, describe(buf, name, written), datatype, name);
        }
    }

    static View of(Object buf, int count, Datatype type, String name, boolean written) {
        return new View(buf, count, type, name, written);
    }

    /** Data that the call only reads. */
    static View in(Object buf, int count, Datatype type, String name) {
        return new View(buf, count, type, name, false);
    }

    /** Data that the call may write. */
    static View out(Object buf, int count, Datatype type, String name) {
        return new View(buf, count, type, name, true);
    }

    /** Both views of a reduction carry its count and datatype. */
    static View inPlace(int count, Datatype type) {
        View view = new View(Native.IN_PLACE);
        view.count = count;
        view.type = Datatype.handle(type);
        return view;
    }

    /** Refuses a buffer whose numbers the engine would misread when it computes with them. */
    static void checkOrder(Object buf, Datatype type, String name) {
        if (buf instanceof Buffer buffer && Element.order(buffer) != ByteOrder.nativeOrder()
                && type != null && (type.element == null || type.element.size > 1)) {
            throw MPIException.of(MPI.ERR_BUFFER, "%s has byte order %s; a reduction needs "
                    + "ByteOrder.nativeOrder(), as MPI.newByteBuffer gives", name,
                    Element.order(buffer));
        }
    }

    /** Adds a count for each of {@code ranks} ranks. */
    View counts(int ranks, int[] counts, String name) {
        blockCount = ranks;
        blocks = new int[3 * ranks];
        return column(0, counts, name);
    }

    /** Adds a displacement to each count. */
    View displacements(int[] displacements, String name) {
        return column(1, displacements, name);
    }

    /** Adds a datatype to each count; {@code buf} is what this view was made from. */
    View types(Object buf, Datatype[] types, String name) {
        Arguments.atLeast(types, name, blockCount, "rank");
        Element held = buf instanceof Buffer buffer ? Element.ofBuffer(buffer)
                : Element.ofArray(buf);
        for (int i = 0; i < blockCount; i++) {
            if (held != null && blocks[i] != 0) {
                checkElements(buf, held, types[i], "the buffer of " + name + "[" + i + "]");
            }
            blocks[2 * blockCount + i] = Datatype.handle(types[i]);
        }
        return this;
    }

    private View column(int column, int[] values, String name) {
        Arguments.atLeast(values, name, blockCount, "rank");
        if (blockCount > 0) {
            System.arraycopy(values, 0, blocks, column * blockCount, blockCount);
        }
        return this;
    }

    /** Finds the storage, and returns the type of element that the program sees in it. */
    private Element describe(Object buf, String name, boolean written) {
        if (!(buf instanceof Buffer buffer)) {
            Element element = Element.ofArray(buf);
            if (element == null) {
                throw notABuffer(buf, name);
            }
            holder = buf;
            storage = element.code;
            length = Array.getLength(buf);
            return element;
        }
        if (written && buffer.isReadOnly()) {
            throw MPIException.of(MPI.ERR_BUFFER, "%s is read-only; this call writes to it", name);
        }
        Element element = Element.ofBuffer(buffer);
        storage = element.code;
        length = buffer.capacity();
        if (buffer.isDirect()) {
            holder = buffer;
            storage |= Native.DIRECT;
        } else if (buffer.hasArray()) {
            holder = buffer.array();
            offset = buffer.arrayOffset();
        } else {
            findHiddenArray(buffer, element, name);
        }
        return element;
    }

    /** Read-only buffers and typed views of a byte array have an array, but do not show it. */
    private void findHiddenArray(Buffer buffer, Element element, String name) {
        holder = Native.bufferArray(buffer);
        Element stored = Element.ofArray(holder);
        if (stored == null) {
            throw notABuffer(buffer, name);
        }
        long bytes = Native.bufferAddress(buffer) - Native.bufferAddress(stored.wrap(holder));
        storage = stored.code;
        offset = (int) (bytes / stored.size);
        length *= element.size / stored.size;
    }

    private static void checkElements(Object buf, Element held, Datatype type, String name) {
        if (held != Element.BYTE && type != null && held != type.element && !type.isNull()) {
            throw MPIException.of(MPI.ERR_TYPE, "%s is %s, but its datatype has %s elements; use "
                    + "a buffer of those, or of bytes", name,
                    buf instanceof Buffer ? "a buffer of " + held : "an array of " + held,
                    type.element == null ? "mixed" : type.element);
        }
    }

    private static MPIException notABuffer(Object buf, String name) {
        return MPIException.of(MPI.ERR_BUFFER, "%s is a %s; it must be a one-dimensional array of "
                + "a primitive type, or a java.nio buffer over such an array or direct memory",
                name, buf.getClass().getTypeName());
    }
}
