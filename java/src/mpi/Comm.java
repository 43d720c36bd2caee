package mpi;

/**
 * A group of processes, and a space for their messages that no other communicator shares. The
 * package's description says what a buffer may be. All ranks must start collectives in one order.
 */
public class Comm extends IntCounts implements Freeable, Cloneable {
    /** For {@link Intracomm#splitType}: the processes that can share memory. */
    public static final int TYPE_SHARED = MPI.COMM_TYPE_SHARED;

    private Request request;

    Comm(int handle) {
        super(handle);
    }

    /** The number of processes; in an intercommunicator, those of the local group. */
    public final int getSize() {
        return Native.commQuery(Native.COMM_SIZE, handle);
    }

    /** This process's rank, from 0. */
    public final int getRank() {
        return Native.commQuery(Native.COMM_RANK, handle);
    }

    /** The local group, which the caller frees. */
    public final Group getGroup() {
        return new Group(Native.commQuery(Native.COMM_GROUP, handle));
    }

    /** Whether this joins two groups. */
    public final boolean isInter() {
        return Native.commQuery(Native.COMM_TEST_INTER, handle) != 0;
    }

    /** {@code MPI.CART}, {@code MPI.GRAPH}, {@code MPI.DIST_GRAPH} or {@code MPI.UNDEFINED}. */
    public final int getTopology() {
        return Native.commQuery(Native.TOPO_TEST, handle);
    }

    /**
     * {@code MPI.IDENT} for one communicator, {@code MPI.CONGRUENT} for the same processes in the
     * same order, {@code MPI.SIMILAR} in another order, and otherwise {@code MPI.UNEQUAL}.
     */
    public static int compare(Comm comm1, Comm comm2) {
        return Native.commCompare(handle(comm1), handle(comm2));
    }

    /** The same as {@link #dup}. */
    @Override
    public Comm clone() {
        return dup();
    }

    /** Makes a communicator with the same processes, topology and attributes. Collective. */
    public Comm dup() {
        return wrap(Carrier.spare(() -> Native.commQuery(Native.COMM_DUP, handle)));
    }

    /** Starts {@link #dup}. Complete the result's {@link #getRequest} before any other use. */
    public Comm iDup() {
        int[] started = new int[1];
        Comm copy = wrap(Native.commIdup(handle, started));
        copy.request = new Request(started[0]);
        return copy;
    }

    /** Like {@link #dup}, with these hints. */
    public Comm dupWithInfo(Info info) {
        return wrap(Carrier.spare(() -> Native.commDupWithInfo(handle, Info.handle(info))));
    }

    /** The request of the {@link #iDup} that made this communicator, or null. */
    public final Request getRequest() {
        return request;
    }

    /**
     * Joins two disjoint groups, whose members all call this. Their leaders meet on this
     * communicator, which matters only to them.
     *
     * @param localComm the caller's group
     * @param localLeader a rank of {@code localComm}
     * @param remoteLeader the other group's leader, as a rank of this communicator
     */
    public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader,
            int tag) {
        return new Intercomm(Carrier.spare(() ->
                Native.intercommCreate(handle(localComm), localLeader, handle, remoteLeader, tag)));
    }

    @Override
    public void free() {
        handle = Native.commQuery(Native.COMM_FREE, handle);
    }

    /**
     * Waits for all transfers on this communicator and frees it. Jobs that no communicator joins
     * any more are independent again. Collective.
     */
    public final void disconnect() {
        int[] after = {handle};
        try {
            Carrier.await(() -> Native.commDisconnect(handle, after));
        } finally {
            handle = after[0];
        }
    }

    /** Whether this has been freed, or came from a constructor that left this rank out. */
    public final boolean isNull() {
        return handle == Handles.COMM_NULL;
    }

    /** Changes hints. Collective. */
    public final void setInfo(Info info) {
        Native.commSetInfo(handle, Info.handle(info));
    }

    /** The hints in use, which the caller frees. */
    public final Info getInfo() {
        return new Info(Native.commQuery(Native.COMM_GET_INFO, handle));
    }

    /** Names the communicator in this process's error messages. */
    public final void setName(String name) {
        Native.setName(Native.COMM, handle, Native.bytes(name, "name"));
    }

    /** The name, which is empty if none was set. */
    public final String getName() {
        return Native.text(Native.getName(Native.COMM, handle));
    }

    /** Makes a key for attributes of communicators. {@link #dup} copies their values. */
    public static int createKeyval() {
        return Native.keyvalCreate(Native.COMM);
    }

    /** Gives up a key. */
    public static void freeKeyval(int keyval) {
        Native.keyvalFree(Native.COMM, keyval);
    }

    /** Stores a copy of a serializable value, in this process only. */
    public final void setAttr(int keyval, Object value) {
        Attributes.set(Native.COMM, handle, keyval, value);
    }

    /**
     * A copy of the value, or null if there is none. Predefined keys such as {@code MPI.TAG_UB}
     * give an {@code Integer}, but {@code MPI.WTIME_IS_GLOBAL} a {@code Boolean}.
     */
    public final Object getAttr(int keyval) {
        return Attributes.get(Native.COMM, handle, keyval);
    }

    /** Removes a value. */
    public final void deleteAttr(int keyval) {
        Native.attributeDelete(Native.COMM, handle, keyval);
    }

    /** Chooses what errors do here, and in communicators that are made from this one later. */
    public final void setErrhandler(Errhandler errhandler) {
        Errhandler.set(Native.COMM, handle, errhandler);
    }

    /** What errors do here. */
    public final Errhandler getErrhandler() {
        return Errhandler.get(Native.COMM, handle);
    }

    /** Hands a code to the error handler. Under {@link MPI#ERRORS_RETURN} that does nothing. */
    public void callErrhandler(int errorCode) {
        Native.errhandlerCall(Native.COMM, handle, errorCode);
    }

    /** Ends the whole job, with {@code errorcode} as the exit status of {@code mpirun}. */
    public final void abort(int errorcode) {
        System.out.flush();
        System.err.flush();
        Native.abort(errorcode);
    }

    /** mpiJava's {@link #getSize}. */
    public final int Size() {
        return getSize();
    }

    /** mpiJava's {@link #getRank}. */
    public final int Rank() {
        return getRank();
    }

    /** mpiJava's {@link #getGroup}. */
    public final Group Group() {
        return getGroup();
    }

    /** mpiJava's {@link #compare}. */
    public static int Compare(Comm comm1, Comm comm2) {
        return compare(comm1, comm2);
    }

    /** mpiJava's {@link #free}. */
    public final void Free() {
        free();
    }

    /** mpiJava's {@link #isNull}. */
    public final boolean Is_null() {
        return isNull();
    }

    /** mpiJava's {@link #isInter}. */
    public final boolean Test_inter() {
        return isInter();
    }

    /** mpiJava's {@link #getTopology}. */
    public final int Topo_test() {
        return getTopology();
    }

    /** mpiJava's {@link #createIntercomm}. */
    public final Intercomm Create_intercomm(Comm localComm, int localLeader, int remoteLeader,
            int tag) {
        return createIntercomm(localComm, localLeader, remoteLeader, tag);
    }

    /** mpiJava's {@link #getAttr}. */
    public final Object Attr_get(int keyval) {
        return getAttr(keyval);
    }

    /** mpiJava's {@link #setAttr}. */
    public final void Attr_put(int keyval, Object value) {
        setAttr(keyval, value);
    }

    /** mpiJava's {@link #deleteAttr}. */
    public final void Attr_delete(int keyval) {
        deleteAttr(keyval);
    }

    /** mpiJava's {@link #setErrhandler}. */
    public final void Errhandler_set(Errhandler errhandler) {
        setErrhandler(errhandler);
    }

    /** mpiJava's {@link #getErrhandler}. */
    public final Errhandler Errorhandler_get() {
        return getErrhandler();
    }

    /** mpiJava's {@link #abort}. */
    public final void Abort(int errorcode) {
        abort(errorcode);
    }

    /** Gives a duplicate the class of its original. */
    Comm wrap(int copy) {
        return new Comm(copy);
    }

    static int fromGroups(boolean inter, Group local, int localLeader, Group remote,
            int remoteLeader, String tag, Info info, Errhandler errhandler) {
        return Carrier.spare(() -> Native.commFromGroups(inter, Group.handle(local), localLeader,
                Group.handle(remote), remoteLeader, Native.bytes(tag, "tag"), Info.handle(info),
                Errhandler.handle(errhandler), Errhandler.own(errhandler)));
    }

    static int handle(Comm comm) {
        return comm == null ? Handles.COMM_NULL : comm.handle;
    }
}
