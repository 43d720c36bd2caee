package mpi;

import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Memory that the ranks of a communicator reach without its owner's help. Making and freeing a
 * window are collective. The buffers of its operations may be of any kind, but its own memory must
 * be a direct buffer or a native segment, which it keeps alive until it is freed.
 */
public final class Win extends OneSided implements Freeable {
    /** Open MPI has this constant; use {@link #isNull}. */
    public static final int WIN_NULL = 0;

    /** Whether other ranks reach the memory that MPI allocates by operations, or directly too. */
    public static final int FLAVOR_PRIVATE = 0, FLAVOR_SHARED = 1;

    private final Queue<Exposed> exposed = new ConcurrentLinkedQueue<>();
    /** This process's, if MPI allocated the memory. */
    private int ownRank = MPI.UNDEFINED;
    private boolean noLocks;

    /**
     * Exposes the start of a buffer.
     *
     * @param size in elements of {@code base}
     * @param dispUnit what a displacement of 1 means on this rank, in elements of {@code base}
     */
    public Win(Object base, long size, int dispUnit, Info info, Comm comm) {
        Exposed memory = Exposed.of(base, size);
        exposed.add(memory);
        try {
            create(MPI.WIN_FLAVOR_CREATE, memory.address(), memory.bytes(),
                    (long) dispUnit * Exposed.unit(base), info, comm);
        } catch (MPIException failure) {
            memory.release();
            throw failure;
        }
    }

    /**
     * Open MPI's form of {@link #allocate} and {@link #allocateShared}.
     *
     * @param base only says what {@code size} and {@code dispUnit} count; see {@link #getBuffer}
     */
    public Win(long size, int dispUnit, Info info, Comm comm, Object base, int flavor) {
        if (flavor != FLAVOR_PRIVATE && flavor != FLAVOR_SHARED) {
            throw MPIException.of(MPI.ERR_ARG, "flavor is %d; it must be Win.FLAVOR_PRIVATE or "
                    + "Win.FLAVOR_SHARED", flavor);
        }
        int unit = Exposed.unit(base);
        if (size < 0 || size > Long.MAX_VALUE / unit) {
            throw MPIException.of(MPI.ERR_SIZE, "size is %d; it must be from 0 to %d", size,
                    Long.MAX_VALUE / unit);
        }
        create(flavor == FLAVOR_SHARED ? MPI.WIN_FLAVOR_SHARED : MPI.WIN_FLAVOR_ALLOCATE, 0,
                size * unit, (long) dispUnit * unit, info, comm);
        ownRank = comm.getRank();
    }

    /** Makes a window without memory. Its displacements are what {@link MPI#getAddress} gives. */
    public Win(Info info, Comm comm) {
        create(MPI.WIN_FLAVOR_DYNAMIC, 0, 0, 1, info, comm);
    }

    /** Makes a window of new memory, which is the fastest kind. Both numbers are in bytes. */
    public static Win allocate(long size, int dispUnit, Info info, Comm comm) {
        return new Win(size, dispUnit, info, comm, null, FLAVOR_PRIVATE);
    }

    /** Like {@link #allocate}, for ranks on one host that use {@link #sharedQuery}. */
    public static Win allocateShared(long size, int dispUnit, Info info, Comm comm) {
        return new Win(size, dispUnit, info, comm, null, FLAVOR_SHARED);
    }

    /** This rank's part of an allocated window, as {@link #sharedQuery(int)} gives it. */
    public ByteBuffer getBuffer() {
        return sharedQuery(ownRank);
    }

    /**
     * A rank's part of an allocated window, in native byte order; empty if this process cannot
     * reach it. The memory lasts as long as the buffer, even after {@link #free}.
     */
    public ByteBuffer sharedQuery(int rank) {
        return Exposed.share(allocated(), rank, 0, -1);
    }

    /** Some bytes of a rank's part, which may be more than one buffer holds. */
    public ByteBuffer sharedQuery(int rank, long offset, int length) {
        Arguments.range(0, length, Integer.MAX_VALUE, "bytes of a buffer");
        return Exposed.share(allocated(), rank, offset, length);
    }

    /** Adds the first {@code size} elements of a buffer to a dynamic window. */
    public void attach(Object base, long size) {
        Exposed memory = Exposed.of(base, size);
        try {
            Native.winAttach(handle, true, memory.address(), memory.bytes());
        } catch (MPIException failure) {
            memory.release();
            throw failure;
        }
        exposed.add(memory);
    }

    /** Undoes {@link #attach}. */
    public void detach(Object base) {
        long address = Exposed.addressOf(base);
        Native.winAttach(handle, false, address, 0);
        for (Exposed memory : exposed) {
            if (memory.address() == address && exposed.remove(memory)) {
                memory.release();
                return;
            }
        }
    }

    /**
     * Ends one epoch and begins the next, on all ranks. Here and below, an assertion is 0 or a sum
     * of {@code MPI.MODE_NO} constants.
     */
    public void fence(int assertion) {
        control(Native.WIN_FENCE, 0, assertion);
    }

    /** Opens this rank's part to a group, until {@link #waitFor}. */
    public void post(Group group, int assertion) {
        control(Native.WIN_POST, Group.handle(group), assertion);
    }

    /** Begins an epoch of operations on a group that has called {@link #post}. */
    public void start(Group group, int assertion) {
        control(Native.WIN_START, Group.handle(group), assertion);
    }

    /** Ends the epoch of {@link #start}. */
    public void complete() {
        control(Native.WIN_COMPLETE, 0, 0);
    }

    /** Waits until the group of {@link #post} has called {@link #complete}. */
    public void waitFor() {
        control(Native.WIN_WAIT, 0, 0);
    }

    /** Like {@link #waitFor}, but returns false where that would wait. */
    public boolean test() {
        return Native.winControl(Native.WIN_TEST, handle, 0, 0, 0) != 0;
    }

    /** Begins an epoch on one rank, as {@code MPI.LOCK_EXCLUSIVE} or {@code MPI.LOCK_SHARED}. */
    public void lock(int lockType, int rank, int assertion) {
        checkLockable();
        Carrier.await(() -> Native.winControl(Native.WIN_LOCK, handle, rank, assertion, lockType));
    }

    /** Completes the operations on a rank, and ends the epoch of {@link #lock}. */
    public void unlock(int rank) {
        control(Native.WIN_UNLOCK, rank, 0);
    }

    /** Takes a shared lock on every rank. */
    public void lockAll(int assertion) {
        checkLockable();
        control(Native.WIN_LOCK_ALL, 0, assertion);
    }

    /** Completes all operations, and ends the epoch of {@link #lockAll}. */
    public void unlockAll() {
        control(Native.WIN_UNLOCK_ALL, 0, 0);
    }

    /** Completes the operations on a locked rank, there and here. */
    public void flush(int targetRank) {
        control(Native.WIN_FLUSH, targetRank, 0);
    }

    /** Like {@link #flush}, for all ranks. */
    public void flushAll() {
        control(Native.WIN_FLUSH_ALL, 0, 0);
    }

    /** Waits until the buffers of the operations on a locked rank are free. */
    public void flushLocal(int targetRank) {
        control(Native.WIN_FLUSH_LOCAL, targetRank, 0);
    }

    /** Like {@link #flushLocal}, for all ranks. */
    public void flushLocalAll() {
        control(Native.WIN_FLUSH_LOCAL_ALL, 0, 0);
    }

    /** Orders this thread's loads and stores of the window against those of others. */
    public void sync() {
        control(Native.WIN_SYNC, 0, 0);
    }

    /** The processes of the window, which the caller frees. */
    public Group getGroup() {
        return new Group(control(Native.WIN_GET_GROUP, 0, 0));
    }

    /** The hints in use, which the caller frees. */
    public Info getInfo() {
        return new Info(control(Native.WIN_GET_INFO, 0, 0));
    }

    /** Changes hints. Collective. */
    public void setInfo(Info info) {
        control(Native.WIN_SET_INFO, Info.handle(info), 0);
        readHints();
    }

    /** Names the window in this process's error messages. */
    public void setName(String name) {
        Native.setName(Native.WIN, handle, Native.bytes(name, "name"));
    }

    /** The name, which is empty if none was set. */
    public String getName() {
        return Native.text(Native.getName(Native.WIN, handle));
    }

    /** Makes a key for attributes of windows. */
    public static int createKeyval() {
        return Native.keyvalCreate(Native.WIN);
    }

    /** Gives up a key. */
    public static void freeKeyval(int keyval) {
        Native.keyvalFree(Native.WIN, keyval);
    }

    /** Stores a copy of a serializable value, in this process only. */
    public void setAttr(int keyval, Object value) {
        Attributes.set(Native.WIN, handle, keyval, value);
    }

    /**
     * A copy of the value, or null if there is none. {@code MPI.WIN_BASE} gives a {@code Long}; the
     * other predefined keys give an {@code Integer} where that holds the value. Sizes are in bytes.
     */
    public Object getAttr(int keyval) {
        return Attributes.get(Native.WIN, handle, keyval);
    }

    /** Removes a value. */
    public void deleteAttr(int keyval) {
        Native.attributeDelete(Native.WIN, handle, keyval);
    }

    /** Chooses what errors of this window do. By default they throw. */
    public void setErrhandler(Errhandler errhandler) {
        Errhandler.set(Native.WIN, handle, errhandler);
    }

    /** What errors do here. */
    public Errhandler getErrhandler() {
        return Errhandler.get(Native.WIN, handle);
    }

    /** Hands a code to the error handler. */
    public void callErrhandler(int errorCode) {
        Native.errhandlerCall(Native.WIN, handle, errorCode);
    }

    @Override
    public void free() {
        handle = control(Native.WIN_FREE, 0, 0);
        for (Exposed memory; (memory = exposed.poll()) != null;) {
            memory.release();
        }
    }

    /** Whether the window has been freed. */
    @Override
    public boolean isNull() {
        return handle == Handles.WIN_NULL;
    }

    private void create(int flavor, long base, long size, long dispUnit, Info info, Comm comm) {
        handle = Carrier.spare(() -> Native.winCreate(flavor, base, size, dispUnit,
                Info.handle(info), Comm.handle(comm)));
        readHints();
    }

    private void readHints() {
        try (Info used = getInfo()) {
            noLocks = "true".equals(used.get("no_locks"));
        }
    }

    private void checkLockable() {
        if (noLocks && !isNull()) {
            throw MPIException.of(MPI.ERR_RMA_SYNC, "the window has the hint no_locks, so it "
                    + "cannot be locked");
        }
    }

    private int allocated() {
        if (ownRank == MPI.UNDEFINED) {
            throw MPIException.of(MPI.ERR_RMA_FLAVOR, "the window's memory is the program's own; "
                    + "only Win.allocate and Win.allocateShared give buffers");
        }
        return handle;
    }

    private int control(int procedure, int whom, int assertion) {
        return Carrier.isBorrowed()
                ? Carrier.spare(() -> Native.winControl(procedure, handle, whom, assertion, 0))
                : Native.winControl(procedure, handle, whom, assertion, 0);
    }
}
