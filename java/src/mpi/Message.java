package mpi;

/** A message that a probe has matched, and that only this object can then receive. */
public final class Message {
    private int handle = Handles.MESSAGE_NULL;

    /** Holds no message until a probe succeeds. */
    public Message() {}

    /** Whether there is no message to receive. */
    public boolean isNull() {
        return handle == Handles.MESSAGE_NULL;
    }

    /** Whether this is the empty message of a probe from {@code MPI.PROC_NULL}. */
    public boolean isNoProc() {
        return handle == Handles.MESSAGE_NO_PROC;
    }

    /** Waits for a message, takes it out of matching and describes it. */
    public Status mProbe(int source, int tag, Comm comm) {
        return probe(Native.MPROBE, source, tag, Comm.handle(comm));
    }

    /** Like {@link #mProbe}, but returns null at once if no message matches. */
    public Status imProbe(int source, int tag, Comm comm) {
        return probe(Native.IMPROBE, source, tag, Comm.handle(comm));
    }

    /** Receives the message, after which {@link #isNull} is true. */
    public Status mRecv(Object buf, long count, Datatype type) {
        if (Datatype.holdsObjects(type) || Carrier.isBorrowed()) {
            return imRecv(buf, count, type).waitStatus();
        }
        int[] fields = new int[Status.FIELDS + 1];
        receive(true, View.out(buf, count, type, "buf"), fields);
        return new Status(fields, 0, MPI.UNDEFINED);
    }

    /** The same, with {@code int} counts. */
    public Status mRecv(Object buf, int count, Datatype type) {
        return mRecv(buf, (long) count, type);
    }

    /** Starts {@link #mRecv}. */
    public Request imRecv(Object buf, long count, Datatype type) {
        Inbox inbox = Inbox.of(buf, count, type, "buf");
        return new Request(receive(false, Messaging.incoming(inbox, buf, count, type, "buf"),
                new int[Status.FIELDS + 1]), inbox);
    }

    /** The same, with {@code int} counts. */
    public Request imRecv(Object buf, int count, Datatype type) {
        return imRecv(buf, (long) count, type);
    }

    Status probe(int procedure, int source, int tag, int comm) {
        int[] fields = new int[Status.FIELDS + 1];
        boolean waits = procedure == Native.PROBE || procedure == Native.MPROBE;
        if (waits && Carrier.isBorrowed()) {
            Carrier.spare(() -> Native.probe(procedure, source, tag, comm, fields));
        } else if (!Native.probe(procedure, source, tag, comm, fields)) {
            return null;
        }
        handle = fields[Status.FIELDS];
        return new Status(fields, 0, MPI.UNDEFINED);
    }

    /** The handle travels after the status, so that it comes back even with an exception. */
    private int receive(boolean blocking, View view, int[] fields) {
        fields[Status.FIELDS] = handle;
        try {
            return Native.matchedRecv(blocking, view, fields);
        } finally {
            handle = fields[Status.FIELDS];
        }
    }
}
