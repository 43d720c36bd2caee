package mpi;

/** A communicator between two groups. A rank that is passed to it names one of the remote group. */
public final class Intercomm extends Comm {
    private static Intercomm parent;

    Intercomm(int handle) {
        super(handle);
    }

    /**
     * Joins two disjoint groups without a communicator that holds both. All their members call it;
     * {@code remoteGroup} and {@code remoteLeader} matter at the local leader only.
     */
    public static Intercomm createFromGroups(Group localGroup, int localLeader, Group remoteGroup,
            int remoteLeader, String tag, Info info, Errhandler errhandler) {
        return new Intercomm(fromGroups(true, localGroup, localLeader, remoteGroup, remoteLeader,
                tag, info, errhandler));
    }

    /** The job that spawned this one. If there is none any more, {@link #isNull} is true. */
    public static synchronized Intercomm getParent() {
        int found = Native.commParent();
        if (parent == null || parent.handle != found) {
            parent = new Intercomm(found);
        }
        return parent;
    }

    /** The number of processes in the other group. */
    public int getRemoteSize() {
        return Native.commQuery(Native.COMM_REMOTE_SIZE, handle);
    }

    /** The other group, which the caller frees. */
    public Group getRemoteGroup() {
        return new Group(Native.commQuery(Native.COMM_REMOTE_GROUP, handle));
    }

    /** Joins the two groups; one that alone passes true gets the higher ranks. Collective. */
    public Intracomm merge(boolean high) {
        return new Intracomm(Carrier.spare(() ->
                Native.intercommMerge(handle, high)));
    }

    /** mpiJava's {@link #getRemoteSize}. */
    public int Remote_size() {
        return getRemoteSize();
    }

    /** mpiJava's {@link #getRemoteGroup}. */
    public Group Remote_group() {
        return getRemoteGroup();
    }

    /** mpiJava's {@link #merge}. */
    public Intracomm Merge(boolean high) {
        return merge(high);
    }

    @Override
    public Intercomm clone() {
        return (Intercomm) super.clone();
    }

    @Override
    public Intercomm dup() {
        return (Intercomm) super.dup();
    }

    @Override
    public Intercomm iDup() {
        return (Intercomm) super.iDup();
    }

    @Override
    public Intercomm dupWithInfo(Info info) {
        return (Intercomm) super.dupWithInfo(info);
    }

    @Override
    Intercomm wrap(int copy) {
        return new Intercomm(copy);
    }
}
