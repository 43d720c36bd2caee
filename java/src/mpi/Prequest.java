package mpi;

/** A persistent request: it is started and completed any number of times, and then freed. */
public final class Prequest extends Request {
    Prequest(int handle) {
        super(handle);
    }

    /** Starts the operation, which must not be in flight. */
    public void start() {
        apply(Native.START, false);
    }

    /** Starts all the operations. */
    public static void startAll(Prequest[] requests) {
        new Completion(Native.STARTALL, requests, false);
    }
}
