package mpi;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** The places in an array of objects that a count and a datatype of {@link MPI#OBJECT} name. */
final class Items {
    private final Object[] array;
    private final int[] places;
    private final String name;

    Items(Object buf, long count, Datatype type, String name) {
        this(buf, 0, count, type, name);
    }

    /** Starts {@code displacement} extents into the buffer. */
    Items(Object buf, long displacement, long count, Datatype type, String name) {
        this.name = name;
        if (!Datatype.holdsObjects(type)) {
            throw MPIException.of(MPI.ERR_TYPE, "the datatype of %s must be of MPI.OBJECT, as the "
                    + "other one is", name);
        }
        Object whole = buf == null ? new Object[0] : Slice.whole(buf);
        if (!(whole instanceof Object[] objects)) {
            throw MPIException.of(MPI.ERR_TYPE, "%s is a %s, but MPI.OBJECT needs an array of "
                    + "objects", name, whole.getClass().getTypeName());
        }
        array = objects;
        long each = type.getSizeX().getCount();
        if (count < 0 || count > Serial.MOST_OBJECTS / Math.max(each, 1)) {
            throw MPIException.of(MPI.ERR_COUNT, "the count of %s is %d; a message holds 0 to %d "
                    + "objects", name, count, Serial.MOST_OBJECTS);
        }
        long first = Slice.offsetOf(buf) + displacement * type.Extent();
        Arguments.range(first, type == MPI.OBJECT ? count : 0, array.length, "elements of " + name);
        places = new int[(int) (count * each)];
        if (type == MPI.OBJECT) {
            Arrays.setAll(places, i -> (int) first + i);
        } else {
            pick((int) first, count, type);
        }
    }

    /** The datatype lies over ints, so packing the indices of the array gives those it selects. */
    private void pick(int first, long count, Datatype type) {
        int[] indices = new int[array.length];
        Arrays.setAll(indices, i -> i);
        View items = View.in(Slice.of(indices, first), count, MPI.INT, name);
        items.type = Datatype.handle(type);
        byte[] packed = new byte[places.length * Integer.BYTES];
        Native.pack(false, items, View.out(packed, 0, MPI.PACKED, name), 0, Native.NO_COMM);
        MPI.slice(packed, 0).asIntBuffer().get(places);
    }

    Object[] get() {
        Object[] objects = new Object[places.length];
        Arrays.setAll(objects, i -> array[places[i]]);
        return objects;
    }

    /** Stores all the objects in the first places, or none. */
    void set(Object[] objects) {
        check(objects);
        for (int i = 0; i < objects.length; i++) {
            array[places[i]] = objects[i];
        }
    }

    void check(Object[] objects) {
        if (objects.length > places.length) {
            throw MPIException.of(MPI.ERR_TRUNCATE, "the message has %d objects, but %s has room "
                    + "for %d", objects.length, name, places.length);
        }
        Class<?> wanted = array.getClass().getComponentType();
        for (Object object : objects) {
            if (object != null && !wanted.isInstance(object)) {
                throw MPIException.of(MPI.ERR_TYPE, "the message has a %s, but %s is a %s",
                        object.getClass().getTypeName(), name, array.getClass().getTypeName());
            }
        }
    }

    byte[] bytes() {
        return Serial.write(get());
    }

    View message() {
        byte[] bytes = bytes();
        return View.in(bytes, bytes.length, MPI.BYTE, name);
    }

    /** Packed objects are their length and their message. */
    int pack(byte[] outbuf, int position) {
        byte[] bytes = bytes();
        Arguments.range(position, (long) Integer.BYTES + bytes.length,
                Arguments.length(outbuf, "outbuf"), "bytes of outbuf");
        return ByteBuffer.wrap(outbuf).position(position).putInt(bytes.length).put(bytes)
                .position();
    }

    int unpack(byte[] inbuf, int position) {
        Arguments.range(position, Integer.BYTES, Arguments.length(inbuf, "inbuf"),
                "bytes of inbuf");
        int length = ByteBuffer.wrap(inbuf).getInt(position), start = position + Integer.BYTES;
        Arguments.range(start, length, inbuf.length, "bytes of inbuf");
        set(Serial.read(inbuf, start, length, Serial.callersLoader()));
        return start + length;
    }
}
