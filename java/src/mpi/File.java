package mpi;

/** A file that the ranks of a communicator have opened together. */
public final class File extends FileAccess implements AutoCloseable {
    /** Of the last {@link #setView}: the engine does not know their elements as Java sees them. */
    private Datatype etype = MPI.BYTE, filetype = MPI.BYTE;

    /**
     * Opens a file. Collective.
     *
     * @param amode a sum of constants such as {@code MPI.MODE_RDWR} and {@code MPI.MODE_CREATE}
     */
    public File(Comm comm, String filename, int amode) {
        this(comm, filename, amode, null);
    }

    /** Opens a file, with hints. */
    public File(Comm comm, String filename, int amode, Info info) {
        handle = Carrier.spare(() -> Native.fileOpen(Comm.handle(comm),
                Native.bytes(filename, "filename"), amode, Info.handle(info)));
    }

    /** Closes the file, if it is open. Collective. */
    @Override
    public void close() {
        int[] after = {handle};
        try {
            if (handle != Handles.FILE_NULL) {
                Carrier.await(() -> Native.fileClose(handle, after));
            }
        } finally {
            handle = after[0];
        }
    }

    /** Deletes a file. */
    public static void delete(String filename) {
        delete(filename, null);
    }

    /** Deletes a file, with hints. */
    public static void delete(String filename, Info info) {
        Native.fileOpen(Native.NO_COMM, Native.bytes(filename, "filename"), 0, Info.handle(info));
    }

    /**
     * Chooses which parts of the file this rank sees, and sets the pointers to 0. Collective.
     *
     * @param disp where the view starts, in bytes
     * @param etype what offsets count
     * @param filetype the pattern of etypes and gaps that is repeated from there
     * @param datarep {@code native}, {@code internal} or {@code external32}
     */
    public void setView(long disp, Datatype etype, Datatype filetype, String datarep) {
        setView(disp, etype, filetype, datarep, null);
    }

    /** Sets the view, with hints. */
    public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info) {
        Carrier.await(() -> Native.fileSetView(handle, disp, Datatype.handle(etype),
                Datatype.handle(filetype), Native.bytes(datarep, "datarep"), Info.handle(info)));
        this.etype = etype;
        this.filetype = filetype;
    }

    /** The view. Its datatypes are copies that the caller frees, unless they are predefined. */
    public FileView getView() {
        long[] found = new long[3];
        String datarep = Native.text(Native.fileGetView(handle, found));
        return new FileView(found[0], copy((int) found[1], etype), copy((int) found[2], filetype),
                datarep);
    }

    /** Cuts or extends the file to a size in bytes. Collective. */
    public void setSize(long size) {
        control(Native.FILE_SET_SIZE, size, 0);
    }

    /** Reserves storage for the first bytes of the file. Collective. */
    public void preallocate(long size) {
        control(Native.FILE_PREALLOCATE, size, 0);
    }

    /** The size in bytes. */
    public long getSize() {
        return control(Native.FILE_GET_SIZE, 0, 0);
    }

    /** The processes that opened the file, which the caller frees. */
    public Group getGroup() {
        return new Group((int) control(Native.FILE_GET_GROUP, 0, 0));
    }

    /** The mode that the file was opened in. */
    public int getAMode() {
        return (int) control(Native.FILE_GET_AMODE, 0, 0);
    }

    /** Changes hints. Collective. */
    public void setInfo(Info info) {
        control(Native.FILE_SET_INFO, 0, Info.handle(info));
    }

    /** The hints in use, which the caller frees. */
    public Info getInfo() {
        return new Info((int) control(Native.FILE_GET_INFO, 0, 0));
    }

    /**
     * Moves this process's pointer, in etypes from {@code MPI.SEEK_SET}, {@code _CUR} or {@code
     * _END}.
     */
    public void seek(long offset, int whence) {
        control(Native.FILE_SEEK, offset, whence);
    }

    /** This process's pointer, in etypes of the view. */
    public long getPosition() {
        return control(Native.FILE_GET_POSITION, 0, 0);
    }

    /** Like {@link #seek}, for the shared pointer. Collective. */
    public void seekShared(long offset, int whence) {
        control(Native.FILE_SEEK_SHARED, offset, whence);
    }

    /** The shared pointer, in etypes of the view. */
    public long getPositionShared() {
        return control(Native.FILE_GET_POSITION_SHARED, 0, 0);
    }

    /** Where an offset in etypes of the view lies in the file, in bytes. */
    public long getByteOffset(long offset) {
        return control(Native.FILE_GET_BYTE_OFFSET, offset, 0);
    }

    /**
     * A datatype's extent in this file's representation, in the units of {@link
     * Datatype#getExtent}.
     */
    public int getTypeExtent(Datatype type) {
        long bytes = control(Native.FILE_GET_TYPE_EXTENT, 0, Datatype.handle(type));
        return Status.narrow(bytes / type.unit.size);
    }

    /** Chooses whether accesses that overlap take effect one after another. Collective. */
    public void setAtomicity(boolean atomicity) {
        control(Native.FILE_SET_ATOMICITY, 0, atomicity ? 1 : 0);
    }

    /** What {@link #setAtomicity} chose. */
    public boolean getAtomicity() {
        return control(Native.FILE_GET_ATOMICITY, 0, 0) != 0;
    }

    /** Sends all writes on to storage, and makes those of others visible. Collective. */
    public void sync() {
        control(Native.FILE_SYNC, 0, 0);
    }

    /** Chooses what errors of this file do. By default they throw. */
    public void setErrhandler(Errhandler errhandler) {
        Errhandler.set(Native.FILE, handle, errhandler);
    }

    /** What errors do here. */
    public Errhandler getErrhandler() {
        return Errhandler.get(Native.FILE, handle);
    }

    /** Hands a code to the error handler. */
    public void callErrhandler(int errorCode) {
        Native.errhandlerCall(Native.FILE, handle, errorCode);
    }

    private static Datatype copy(int given, Datatype like) {
        return given == Handles.BYTE || given == Datatype.handle(like) && like.primitive ? like
                : Datatype.derived(given, like);
    }

    private long control(int procedure, long offset, int other) {
        return Carrier.spare(() -> Native.fileControl(procedure, handle, offset, other));
    }
}
