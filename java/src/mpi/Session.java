package mpi;

/**
 * A use of MPI that is independent of {@link MPI#Init} and of other sessions:
 *
 * <pre>{@code
 * try (Session session = new Session();
 *         Group group = session.getGroup("mpi://WORLD");
 *         Intracomm comm = Intracomm.createFromGroup(group, "solver")) {
 *     comm.barrier();
 * }
 * }</pre>
 */
public final class Session implements Freeable {
    private int handle;

    /** Starts a session whose errors throw. */
    public Session() {
        this(null, MPI.ERRORS_RETURN);
    }

    /** Starts a session with hints, such as {@code thread_level}, and an error handler. */
    public Session(Info info, Errhandler errhandler) {
        handle = Native.sessionInit(Info.handle(info), Errhandler.handle(errhandler),
                Errhandler.own(errhandler));
        Pairs.start();
    }

    /** The names of the sets of processes, such as {@code mpi://WORLD} and {@code mpi://SELF}. */
    public String[] getPsetNames() {
        String[] names = new String[query(Native.SESSION_GET_NUM_PSETS, null)];
        for (int i = 0; i < names.length; i++) {
            names[i] = Native.text(Native.sessionPset(handle, i));
        }
        return names;
    }

    /** What is known of a set, such as its {@code mpi_size}. The caller frees it. */
    public Info getPsetInfo(String pset) {
        return new Info(query(Native.SESSION_GET_PSET_INFO, Native.bytes(pset, "pset")));
    }

    /** The processes of a set, which the caller frees. */
    public Group getGroup(String pset) {
        return new Group(query(Native.SESSION_GROUP, Native.bytes(pset, "pset")));
    }

    /** The hints in use, which the caller frees. */
    public Info getInfo() {
        return new Info(query(Native.SESSION_GET_INFO, null));
    }

    /** Chooses what errors of this session's own methods do. */
    public void setErrhandler(Errhandler errhandler) {
        Errhandler.set(Native.SESSION, handle, errhandler);
    }

    /** What errors do here. */
    public Errhandler getErrhandler() {
        return Errhandler.get(Native.SESSION, handle);
    }

    /** Hands a code to the error handler. */
    public void callErrhandler(int errorCode) {
        Native.errhandlerCall(Native.SESSION, handle, errorCode);
    }

    /** Finalizes the session. If that ends MPI, no other thread may be in a call. */
    @Override
    public void free() {
        Watcher.without(() -> handle = query(Native.SESSION_FINALIZE, null));
    }

    /** Whether the session has been finalized. */
    @Override
    public boolean isNull() {
        return handle == Handles.SESSION_NULL;
    }

    private int query(int procedure, byte[] pset) {
        return Native.sessionQuery(procedure, handle, pset);
    }
}
