package mpi;

import java.util.function.Consumer;

/**
 * What an error on a communicator, window, file or session does: {@link MPI#ERRORS_RETURN},
 * {@link MPI#ERRORS_ARE_FATAL}, {@link MPI#ERRORS_ABORT}, or a function of the program's.
 */
public final class Errhandler {
    /** Null for a function: each object that is given it makes an engine handler of its own. */
    private final int handle;
    private final Consumer<? super MPIException> function;

    Errhandler(int handle) {
        this.handle = handle;
        function = null;
    }

    /**
     * A handler that is shown each exception before it is thrown, on the thread that made the call.
     * It may use MPI, abort, or throw another exception. If it returns, the call throws as usual.
     */
    public Errhandler(Consumer<? super MPIException> function) {
        handle = Handles.ERRHANDLER_NULL;
        this.function = Arguments.present(function, "function");
    }

    static int handle(Errhandler handler) {
        return handler == null ? Handles.ERRHANDLER_NULL : handler.handle;
    }

    /** The handler if it is the program's, or else null. */
    static Errhandler own(Errhandler handler) {
        return handler == null || handler.function == null ? null : handler;
    }

    static void set(int kind, int object, Errhandler handler) {
        Native.errhandlerSet(kind, object, handle(handler), own(handler));
    }

    /** The result can be compared with {@code ==}. */
    static Errhandler get(int kind, int object) {
        Object found = Native.errhandlerGet(kind, object);
        if (found instanceof Errhandler own) {
            return own;
        }
        int predefined = ((int[]) found)[0];
        return switch (predefined) {
            case Handles.ERRORS_RETURN -> MPI.ERRORS_RETURN;
            case Handles.ERRORS_ARE_FATAL -> MPI.ERRORS_ARE_FATAL;
            case Handles.ERRORS_ABORT -> MPI.ERRORS_ABORT;
            default -> new Errhandler(predefined);
        };
    }

    /** The native library calls this. */
    private void hear(MPIException exception) {
        function.accept(exception);
    }
}
