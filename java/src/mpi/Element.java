package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Java's primitive types, as the elements of buffers and datatypes. */
enum Element {
    BYTE(Native.BYTES, 1, byte[].class),
    BOOLEAN(Native.BOOLEANS, 1, boolean[].class),
    CHAR(Native.CHARS, 2, char[].class),
    SHORT(Native.SHORTS, 2, short[].class),
    INT(Native.INTS, 4, int[].class),
    FLOAT(Native.FLOATS, 4, float[].class),
    LONG(Native.LONGS, 8, long[].class),
    DOUBLE(Native.DOUBLES, 8, double[].class);

    private static final Element[] ALL = values();

    final int code;
    final int size;
    final Class<?> arrayClass;

    Element(int code, int size, Class<?> arrayClass) {
        this.code = code;
        this.size = size;
        this.arrayClass = arrayClass;
    }

    /** Null unless the object is an array of a primitive type. */
    static Element ofArray(Object array) {
        for (Element element : ALL) {
            if (element.arrayClass.isInstance(array)) {
                return element;
            }
        }
        return null;
    }

    static Element ofBuffer(Buffer buffer) {
        return buffer instanceof ByteBuffer ? BYTE
                : buffer instanceof DoubleBuffer ? DOUBLE
                : buffer instanceof IntBuffer ? INT
                : buffer instanceof FloatBuffer ? FLOAT
                : buffer instanceof LongBuffer ? LONG
                : buffer instanceof ShortBuffer ? SHORT
                : CHAR;
    }

    static ByteOrder order(Buffer buffer) {
        return switch (ofBuffer(buffer)) {
            case BYTE, BOOLEAN -> ((ByteBuffer) buffer).order();
            case CHAR -> ((CharBuffer) buffer).order();
            case SHORT -> ((ShortBuffer) buffer).order();
            case INT -> ((IntBuffer) buffer).order();
            case FLOAT -> ((FloatBuffer) buffer).order();
            case LONG -> ((LongBuffer) buffer).order();
            case DOUBLE -> ((DoubleBuffer) buffer).order();
        };
    }

    /** Copies all of an array of this type out of the bytes, or into them. */
    void copy(ByteBuffer bytes, Object array, boolean intoBytes) {
        if (array instanceof boolean[] flags) {
            for (int i = 0; i < flags.length; i++) {
                if (intoBytes) {
                    bytes.put(i, (byte) (flags[i] ? 1 : 0));
                } else {
                    flags[i] = bytes.get(i) != 0;
                }
            }
            return;
        }
        ByteBuffer all = MPI.slice(bytes, 0);
        Buffer wrapped = wrap(array);
        Buffer viewed = switch (this) {
            case BYTE, BOOLEAN -> all;
            case CHAR -> all.asCharBuffer();
            case SHORT -> all.asShortBuffer();
            case INT -> all.asIntBuffer();
            case FLOAT -> all.asFloatBuffer();
            case LONG -> all.asLongBuffer();
            case DOUBLE -> all.asDoubleBuffer();
        };
        put(intoBytes ? viewed : wrapped, intoBytes ? wrapped : viewed);
    }

    /** There is no buffer of booleans. */
    Buffer wrap(Object array) {
        return switch (this) {
            case BYTE, BOOLEAN -> ByteBuffer.wrap((byte[]) array);
            case CHAR -> CharBuffer.wrap((char[]) array);
            case SHORT -> ShortBuffer.wrap((short[]) array);
            case INT -> IntBuffer.wrap((int[]) array);
            case FLOAT -> FloatBuffer.wrap((float[]) array);
            case LONG -> LongBuffer.wrap((long[]) array);
            case DOUBLE -> DoubleBuffer.wrap((double[]) array);
        };
    }

    private Buffer put(Buffer to, Buffer from) {
        return switch (this) {
            case BYTE, BOOLEAN -> ((ByteBuffer) to).put((ByteBuffer) from);
            case CHAR -> ((CharBuffer) to).put((CharBuffer) from);
            case SHORT -> ((ShortBuffer) to).put((ShortBuffer) from);
            case INT -> ((IntBuffer) to).put((IntBuffer) from);
            case FLOAT -> ((FloatBuffer) to).put((FloatBuffer) from);
            case LONG -> ((LongBuffer) to).put((LongBuffer) from);
            case DOUBLE -> ((DoubleBuffer) to).put((DoubleBuffer) from);
        };
    }

    @Override
    public String toString() {
        return arrayClass.getComponentType().getName();
    }
}
