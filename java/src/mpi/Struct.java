package mpi;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A record type that is laid out in a {@code byte[]} or {@code ByteBuffer}. A subclass adds its
 * fields, and gives them names in a subclass of {@link Data}:
 *
 * <pre>{@code
 * class Particle extends Struct {
 *     final int mass = addDouble(), cell = addInt(3);
 *
 *     protected Data newData() { return new Data(); }
 *
 *     class Data extends Struct.Data {
 *         double getMass() { return getDouble(mass); }
 *         void putCell(int axis, int value) { putInt(cell, axis, value); }
 *     }
 * }
 * }</pre>
 *
 * <p>Each {@code add} method returns the field's offset in bytes. Fields follow each other without
 * padding unless {@link #setOffset} adds some. None can be added once the struct has been used.
 */
public abstract class Struct {
    private record Field(int offset, int length, Datatype type) {}

    private final List<Field> fields = new ArrayList<>();
    private int end;
    private volatile Datatype datatype;

    /** A struct without fields. */
    public Struct() {}

    /** Makes the subclass's accessor; {@code getData} points it at a record. */
    protected abstract Data newData();

    /** The distance in bytes from one record to the next. */
    public final int getExtent() {
        return getType().byteExtent();
    }

    /** The committed datatype of one record. */
    public final Datatype getType() {
        Datatype known = datatype;
        return known != null ? known : commit();
    }

    /** The first record in a buffer. */
    public final <T extends Data> T getData(ByteBuffer buffer) {
        return getData(buffer, 0);
    }

    /** A record in a buffer; {@code index} counts records. */
    public final <T extends Data> T getData(ByteBuffer buffer, int index) {
        return dataAt(buffer, Math.multiplyExact(index, getExtent()));
    }

    /** The first record in an array. */
    public final <T extends Data> T getData(byte[] array) {
        return getData(array, 0);
    }

    /** A record in an array, which is read in native byte order; {@code index} counts records. */
    public final <T extends Data> T getData(byte[] array, int index) {
        return getData(MPI.slice(array, 0), index);
    }

    /** Leaves a gap, so that the next field starts at this offset in bytes. */
    public final synchronized Struct setOffset(int offset) {
        if (datatype != null) {
            throw new IllegalStateException("the struct has been used; add all fields first");
        }
        if (offset < end) {
            throw new IllegalArgumentException(
                    "offset is " + offset + "; the fields so far end at " + end);
        }
        end = offset;
        return this;
    }

    /** Adds a field of one {@code byte}. */
    public final int addByte() {
        return addByte(1);
    }

    /** Adds a field of several {@code byte}s. */
    public final int addByte(int length) {
        return addData(MPI.BYTE, length);
    }

    /** Adds a field of one {@code char}. */
    public final int addChar() {
        return addChar(1);
    }

    /** Adds a field of several {@code char}s. */
    public final int addChar(int length) {
        return addData(MPI.CHAR, length);
    }

    /** Adds a field of one {@code short}. */
    public final int addShort() {
        return addShort(1);
    }

    /** Adds a field of several {@code short}s. */
    public final int addShort(int length) {
        return addData(MPI.SHORT, length);
    }

    /** Adds a field of one {@code int}. */
    public final int addInt() {
        return addInt(1);
    }

    /** Adds a field of several {@code int}s. */
    public final int addInt(int length) {
        return addData(MPI.INT, length);
    }

    /** Adds a field of one {@code long}. */
    public final int addLong() {
        return addLong(1);
    }

    /** Adds a field of several {@code long}s. */
    public final int addLong(int length) {
        return addData(MPI.LONG, length);
    }

    /** Adds a field of one {@code float}. */
    public final int addFloat() {
        return addFloat(1);
    }

    /** Adds a field of several {@code float}s. */
    public final int addFloat(int length) {
        return addData(MPI.FLOAT, length);
    }

    /** Adds a field of one {@code double}. */
    public final int addDouble() {
        return addDouble(1);
    }

    /** Adds a field of several {@code double}s. */
    public final int addDouble(int length) {
        return addData(MPI.DOUBLE, length);
    }

    /** Adds a field of one record of another struct. */
    public final int addStruct(Struct struct) {
        return addStruct(struct, 1);
    }

    /** Adds a field of several records of another struct. */
    public final int addStruct(Struct struct, int length) {
        return addData(struct.getType(), length);
    }

    /** Adds a field of one item of any datatype. */
    public final int addData(Datatype type) {
        return addData(type, 1);
    }

    /** Adds a field of several items of any datatype. */
    public final synchronized int addData(Datatype type, int length) {
        int offset = end;
        setOffset(Math.addExact(offset, Math.multiplyExact(length, type.byteExtent())));
        fields.add(new Field(offset, length, type));
        return offset;
    }

    /** Ends the list of fields, which a predefined datatype already describes. */
    final void adopt(Datatype type) {
        datatype = type;
    }

    private synchronized Datatype commit() {
        if (datatype == null) {
            Datatype type = Datatype.createStruct(fields.stream().mapToInt(Field::length).toArray(),
                    fields.stream().mapToInt(Field::offset).toArray(),
                    fields.stream().map(Field::type).toArray(Datatype[]::new));
            type.commit();
            datatype = type;
        }
        return datatype;
    }

    @SuppressWarnings("unchecked") // The caller names the class that its newData makes.
    private <T extends Data> T dataAt(ByteBuffer buffer, int start) {
        Data data = newData();
        data.buffer = buffer;
        data.start = start;
        return (T) data;
    }

    /**
     * One record, read and written in place. A {@code field} is what an {@code add} method
     * returned. With assertions enabled, each access checks the field's type and length.
     */
    public abstract class Data {
        private ByteBuffer buffer;
        private int start;

        /** An accessor that points at no record yet. */
        public Data() {}

        /** A buffer that starts at this record, to pass to MPI. */
        public final ByteBuffer getBuffer() {
            return start == 0 ? buffer : MPI.slice(buffer, start);
        }

        /** Reads a {@code byte} field. */
        protected final byte getByte(int field) {
            return getByte(field, 0);
        }

        /** Reads an element of a {@code byte} field. */
        protected final byte getByte(int field, int index) {
            return buffer.get(locate(field, index, MPI.BYTE));
        }

        /** Writes a {@code byte} field. */
        protected final void putByte(int field, byte value) {
            putByte(field, 0, value);
        }

        /** Writes an element of a {@code byte} field. */
        protected final void putByte(int field, int index, byte value) {
            buffer.put(locate(field, index, MPI.BYTE), value);
        }

        /** Reads a {@code char} field. */
        protected final char getChar(int field) {
            return getChar(field, 0);
        }

        /** Reads an element of a {@code char} field. */
        protected final char getChar(int field, int index) {
            return buffer.getChar(locate(field, index, MPI.CHAR));
        }

        /** Writes a {@code char} field. */
        protected final void putChar(int field, char value) {
            putChar(field, 0, value);
        }

        /** Writes an element of a {@code char} field. */
        protected final void putChar(int field, int index, char value) {
            buffer.putChar(locate(field, index, MPI.CHAR), value);
        }

        /** Reads a {@code short} field. */
        protected final short getShort(int field) {
            return getShort(field, 0);
        }

        /** Reads an element of a {@code short} field. */
        protected final short getShort(int field, int index) {
            return buffer.getShort(locate(field, index, MPI.SHORT));
        }

        /** Writes a {@code short} field. */
        protected final void putShort(int field, short value) {
            putShort(field, 0, value);
        }

        /** Writes an element of a {@code short} field. */
        protected final void putShort(int field, int index, short value) {
            buffer.putShort(locate(field, index, MPI.SHORT), value);
        }

        /** Reads an {@code int} field. */
        protected final int getInt(int field) {
            return getInt(field, 0);
        }

        /** Reads an element of an {@code int} field. */
        protected final int getInt(int field, int index) {
            return buffer.getInt(locate(field, index, MPI.INT));
        }

        /** Writes an {@code int} field. */
        protected final void putInt(int field, int value) {
            putInt(field, 0, value);
        }

        /** Writes an element of an {@code int} field. */
        protected final void putInt(int field, int index, int value) {
            buffer.putInt(locate(field, index, MPI.INT), value);
        }

        /** Reads a {@code long} field. */
        protected final long getLong(int field) {
            return getLong(field, 0);
        }

        /** Reads an element of a {@code long} field. */
        protected final long getLong(int field, int index) {
            return buffer.getLong(locate(field, index, MPI.LONG));
        }

        /** Writes a {@code long} field. */
        protected final void putLong(int field, long value) {
            putLong(field, 0, value);
        }

        /** Writes an element of a {@code long} field. */
        protected final void putLong(int field, int index, long value) {
            buffer.putLong(locate(field, index, MPI.LONG), value);
        }

        /** Reads a {@code float} field. */
        protected final float getFloat(int field) {
            return getFloat(field, 0);
        }

        /** Reads an element of a {@code float} field. */
        protected final float getFloat(int field, int index) {
            return buffer.getFloat(locate(field, index, MPI.FLOAT));
        }

        /** Writes a {@code float} field. */
        protected final void putFloat(int field, float value) {
            putFloat(field, 0, value);
        }

        /** Writes an element of a {@code float} field. */
        protected final void putFloat(int field, int index, float value) {
            buffer.putFloat(locate(field, index, MPI.FLOAT), value);
        }

        /** Reads a {@code double} field. */
        protected final double getDouble(int field) {
            return getDouble(field, 0);
        }

        /** Reads an element of a {@code double} field. */
        protected final double getDouble(int field, int index) {
            return buffer.getDouble(locate(field, index, MPI.DOUBLE));
        }

        /** Writes a {@code double} field. */
        protected final void putDouble(int field, double value) {
            putDouble(field, 0, value);
        }

        /** Writes an element of a {@code double} field. */
        protected final void putDouble(int field, int index, double value) {
            buffer.putDouble(locate(field, index, MPI.DOUBLE), value);
        }

        /** The record in a field that {@code addStruct} added. */
        protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field) {
            return getData(struct, field, 0);
        }

        /** One of the records in a field that {@code addStruct} added. */
        protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field,
                int index) {
            Struct inner = struct;
            return inner.dataAt(buffer, locate(field, index, inner.getType()));
        }

        /** A buffer that starts at a field that {@code addData} added. */
        protected final ByteBuffer getBuffer(Datatype type, int field) {
            return getBuffer(type, field, 0);
        }

        /** A buffer that starts at one of the items in a field that {@code addData} added. */
        protected final ByteBuffer getBuffer(Datatype type, int field, int index) {
            return MPI.slice(buffer, locate(field, index, type));
        }

        private int locate(int field, int index, Datatype type) {
            assert index >= 0 && fields.stream().anyMatch(
                    found -> found.offset == field && found.type == type && index < found.length)
                    : "no field of that type at offset " + field + " has an element " + index;
            return start + field + index * type.byteExtent();
        }
    }
}
