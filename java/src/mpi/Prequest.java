package mpi;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;

/** A persistent request: it is started and completed any number of times, and then freed. */
public class Prequest extends Request {
    /** What has to be done in Java before each start, or null. */
    private Runnable prologue;

    Prequest(int handle, Runnable epilogue) {
        super(handle, epilogue);
    }

    /** A send of objects has another length each time, so each start is of a new request. */
    static Prequest renewed(int first, IntSupplier next) {
        AtomicBoolean active = new AtomicBoolean();
        Prequest request = new Prequest(first, () -> active.set(false));
        request.prologue = () -> {
            if (!active.get() && !request.isNull()) {
                request.replace(next.getAsInt());
                active.set(true);
            }
        };
        return request;
    }

    /** Starts the operation, which must not be in flight. */
    public final void start() {
        prepare();
        apply(Native.START, false);
    }

    /** Starts all the operations. */
    public static void startAll(Prequest[] requests) {
        for (Prequest request : Arguments.present(requests, "requests")) {
            if (request != null) {
                request.prepare();
            }
        }
        new Completion(Native.STARTALL, requests, false);
    }

    /** mpiJava's {@link #start}. */
    public final void Start() {
        start();
    }

    /** mpiJava's {@link #startAll}. */
    public static void Startall(Prequest[] requests) {
        startAll(requests);
    }

    private void prepare() {
        if (prologue != null) {
            prologue.run();
        }
    }
}
