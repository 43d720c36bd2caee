package mpi;

/**
 * Where the elements of one item lie in a buffer. A new datatype must be committed before it is
 * used to communicate.
 *
 * <p>The getters count <em>units</em>: the primitive elements that the datatype was built from, or
 * bytes for structs and pairs. The constructors say what they count.
 */
public final class Datatype implements Freeable, Cloneable {
    /** The type of every element, or null if they differ. */
    final Element element;
    final Element unit;
    /** Whether this is the predefined datatype of one element. */
    final boolean primitive;

    private int handle;

    Datatype(int handle, Element element) {
        this(handle, element, element);
    }

    Datatype(int handle, Element element, Element unit) {
        this.handle = handle;
        this.element = element;
        this.unit = unit;
        primitive = switch (handle) {
            case Handles.INT8_T, Handles.UINT16_T, Handles.SHORT, Handles.C_BOOL, Handles.INT,
                    Handles.INT64_T, Handles.FLOAT, Handles.DOUBLE -> true;
            default -> false;
        };
    }

    /** {@code count} items of {@code oldType} in a row. */
    public static Datatype createContiguous(int count, Datatype oldType) {
        return regular(Native.TYPE_CONTIGUOUS, count, 0, 0, oldType);
    }

    /**
     * Evenly spaced blocks. A column of a row-major matrix is
     * {@code createVector(rows, 1, columns, MPI.DOUBLE)}.
     *
     * @param stride from the start of one block to the next, in extents of {@code oldType}
     */
    public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType) {
        return regular(Native.TYPE_VECTOR, count, blockLength, stride, oldType);
    }

    /** Like {@link #createVector}, with the stride in bytes. */
    public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType) {
        return regular(Native.TYPE_CREATE_HVECTOR, count, blockLength, stride, oldType);
    }

    /** Blocks of any lengths, at displacements in extents of {@code oldType}. */
    public static Datatype createIndexed(int[] blockLengths, int[] displacements,
            Datatype oldType) {
        return indexed(Native.TYPE_INDEXED, blockLengths, displacements, oldType);
    }

    /** Like {@link #createIndexed}, with displacements in bytes. */
    public static Datatype createHIndexed(int[] blockLengths, int[] displacements,
            Datatype oldType) {
        return indexed(Native.TYPE_CREATE_HINDEXED, blockLengths, displacements, oldType);
    }

    /**
     * Blocks of any datatypes, at displacements in bytes. If their elements differ in type, the
     * buffer must be one of bytes. {@link Struct} computes the displacements.
     */
    public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types) {
        int[] handles = new int[countBlocks(blockLengths, displacements)];
        Arguments.atLeast(types, "types", handles.length, "block");
        Element common = null;
        for (int i = 0; i < handles.length; i++) {
            handles[i] = handle(types[i]);
            Element next = types[i] == null ? null : types[i].element;
            common = i == 0 || next == common ? next : null;
        }
        return new Datatype(Native.typeIndexed(Native.TYPE_CREATE_STRUCT, blockLengths,
                displacements, handles), common, Element.BYTE);
    }

    /** The elements of {@code oldType} with another lower bound and extent, both in bytes. */
    public static Datatype createResized(Datatype oldType, int lb, int extent) {
        return regular(Native.TYPE_CREATE_RESIZED, 0, lb, extent, oldType);
    }

    /** The same as {@link #dup}. */
    @Override
    public Datatype clone() {
        return dup();
    }

    /** A copy with the same attributes, committed if this is. */
    public Datatype dup() {
        return regular(Native.TYPE_DUP, 0, 0, 0, this);
    }

    /** Makes the datatype ready for communication. */
    public void commit() {
        Native.typeQuery(Native.TYPE_COMMIT, handle);
    }

    @Override
    public void free() {
        handle = (int) Native.typeQuery(Native.TYPE_FREE, handle);
    }

    /** Whether this is {@link MPI#DATATYPE_NULL} or has been freed. */
    public boolean isNull() {
        return handle == Handles.DATATYPE_NULL;
    }

    /** The units of data in one item, not counting gaps; {@code MPI.UNDEFINED} if too many. */
    public int getSize() {
        return units(Native.TYPE_SIZE);
    }

    /** Where an item is taken to start, in units. */
    public int getLb() {
        return units(Native.TYPE_LB);
    }

    /** The distance from one item to the next, in units. */
    public int getExtent() {
        return units(Native.TYPE_EXTENT);
    }

    /** Where an item's first element lies, in units, whatever {@link #createResized} said. */
    public int getTrueLb() {
        return units(Native.TYPE_TRUE_LB);
    }

    /** The units from the start of an item's first element to the end of its last. */
    public int getTrueExtent() {
        return units(Native.TYPE_TRUE_EXTENT);
    }

    /** Names the datatype in this process's error messages. */
    public void setName(String name) {
        Native.setName(Native.DATATYPE, handle, Native.bytes(name, "name"));
    }

    /** The name, which is empty if none was set. Predefined datatypes have their C names. */
    public String getName() {
        return Native.text(Native.getName(Native.DATATYPE, handle));
    }

    /** Makes a key for attributes of datatypes. {@link #dup} copies their values. */
    public static int createKeyval() {
        return Native.keyvalCreate(Native.DATATYPE);
    }

    /** Gives up a key. */
    public static void freeKeyval(int keyval) {
        Native.keyvalFree(Native.DATATYPE, keyval);
    }

    /** Stores a copy of a serializable value. */
    public void setAttr(int keyval, Object value) {
        Attributes.set(Native.DATATYPE, handle, keyval, value);
    }

    /** A copy of the value, or null if there is none. */
    public Object getAttr(int keyval) {
        return Attributes.get(Native.DATATYPE, handle, keyval);
    }

    /** Removes a value. */
    public void deleteAttr(int keyval) {
        Native.attributeDelete(Native.DATATYPE, handle, keyval);
    }

    static int handle(Datatype type) {
        return type == null ? Handles.DATATYPE_NULL : type.handle;
    }

    /** A primitive type's needs no running MPI, so structs can be declared before it starts. */
    int byteExtent() {
        return primitive ? unit.size
                : Math.toIntExact(Native.typeQuery(Native.TYPE_EXTENT, handle));
    }

    boolean runsBackwards() {
        return !primitive && (Native.typeQuery(Native.TYPE_TRUE_LB, handle) < 0
                || Native.typeQuery(Native.TYPE_EXTENT, handle) < 0);
    }

    private int units(int query) {
        return Status.narrow(Native.typeQuery(query, handle) / unit.size);
    }

    private static Datatype regular(int procedure, int count, int first, int second, Datatype old) {
        int made = Native.typeRegular(procedure, count, first, second, handle(old));
        return new Datatype(made, old.element, old.unit);
    }

    private static Datatype indexed(int procedure, int[] lengths, int[] displacements,
            Datatype old) {
        countBlocks(lengths, displacements);
        int made = Native.typeIndexed(procedure, lengths, displacements, new int[] {handle(old)});
        return new Datatype(made, old.element, old.unit);
    }

    private static int countBlocks(int[] lengths, int[] displacements) {
        int count = Arguments.length(lengths, "blockLengths");
        Arguments.atLeast(displacements, "displacements", count, "block");
        return count;
    }
}
