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
    final int size, shift;
    final Class<?> arrayClass;

    Element(int code, int size, Class<?> arrayClass) {
        this.code = code;
        this.size = size;
        shift = Integer.numberOfTrailingZeros(size);
        this.arrayClass = arrayClass;
    }

    /** Null unless the object is an array of a primitive type. */
    static Element ofArray(Object array) {
        return array == null ? null : ofArrayClass(array.getClass());
    }

    /** The element of any kind of buffer, or null for anything else. */
    static Element of(Object buf) {
        return buf instanceof Buffer buffer ? ofBuffer(buffer)
                : Segments.isSegment(buf) ? BYTE : ofArray(buf);
    }

    static Element ofArrayClass(Class<?> type) {
        for (Element element : ALL) {
            if (element.arrayClass == type) {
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

    /** The bytes from their position on, as elements of this type. Booleans stay bytes. */
    Buffer view(ByteBuffer bytes) {
        return switch (this) {
            case BYTE, BOOLEAN -> bytes;
            case CHAR -> bytes.asCharBuffer();
            case SHORT -> bytes.asShortBuffer();
            case INT -> bytes.asIntBuffer();
            case FLOAT -> bytes.asFloatBuffer();
            case LONG -> bytes.asLongBuffer();
            case DOUBLE -> bytes.asDoubleBuffer();
        };
    }

    /** Copies the first elements of an array into what {@link #view} gave, or out of it. */
    void copy(Buffer view, Object array, int count, boolean toView) {
        if (array instanceof boolean[] flags) {
            copyFlags((ByteBuffer) view, flags, count, toView);
        } else if (toView) {
            put(view, array, count);
        } else {
            get(view, array, count);
        }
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

    private static void put(Buffer view, Object array, int count) {
        if (array instanceof double[] values) {
            ((DoubleBuffer) view).put(0, values, 0, count);
        } else if (array instanceof int[] values) {
            ((IntBuffer) view).put(0, values, 0, count);
        } else if (array instanceof byte[] values) {
            ((ByteBuffer) view).put(0, values, 0, count);
        } else if (array instanceof long[] values) {
            ((LongBuffer) view).put(0, values, 0, count);
        } else if (array instanceof float[] values) {
            ((FloatBuffer) view).put(0, values, 0, count);
        } else if (array instanceof char[] values) {
            ((CharBuffer) view).put(0, values, 0, count);
        } else if (array instanceof short[] values) {
            ((ShortBuffer) view).put(0, values, 0, count);
        }
    }

    private static void get(Buffer view, Object array, int count) {
        if (array instanceof double[] values) {
            ((DoubleBuffer) view).get(0, values, 0, count);
        } else if (array instanceof int[] values) {
            ((IntBuffer) view).get(0, values, 0, count);
        } else if (array instanceof byte[] values) {
            ((ByteBuffer) view).get(0, values, 0, count);
        } else if (array instanceof long[] values) {
            ((LongBuffer) view).get(0, values, 0, count);
        } else if (array instanceof float[] values) {
            ((FloatBuffer) view).get(0, values, 0, count);
        } else if (array instanceof char[] values) {
            ((CharBuffer) view).get(0, values, 0, count);
        } else if (array instanceof short[] values) {
            ((ShortBuffer) view).get(0, values, 0, count);
        }
    }

    private static void copyFlags(ByteBuffer bytes, boolean[] flags, int count, boolean toBytes) {
        for (int i = 0; i < count; i++) {
            if (toBytes) {
                bytes.put(i, (byte) (flags[i] ? 1 : 0));
            } else {
                flags[i] = bytes.get(i) != 0;
            }
        }
    }

    @Override
    public String toString() {
        return arrayClass.getComponentType().getName();
    }
}
