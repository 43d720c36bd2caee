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
    public Status mRecv(Object buf, int count, Datatype type) {
        int[] fields = new int[Status.FIELDS + 1];
        receive(true, buf, count, type, fields);
        return new Status(fields, 0, MPI.UNDEFINED);
    }

    /** Starts {@link #mRecv}. */
    public Request imRecv(Object buf, int count, Datatype type) {
        return new Request(receive(false, buf, count, type, new int[Status.FIELDS + 1]));
    }

    Status probe(int procedure, int source, int tag, int comm) {
        int[] fields = new int[Status.FIELDS + 1];
        if (!Native.probe(procedure, source, tag, comm, fields)) {
            return null;
        }
        handle = fields[Status.FIELDS];
        return new Status(fields, 0, MPI.UNDEFINED);
    }

    /** The handle travels after the status, so that it comes back even with an exception. */
    private int receive(boolean blocking, Object buf, int count, Datatype type, int[] fields) {
        fields[Status.FIELDS] = handle;
        try {
            return Native.matchedRecv(blocking, View.out(buf, count, type, "buf"), fields);
        } finally {
            handle = fields[Status.FIELDS];
        }
    }
}
