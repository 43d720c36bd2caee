package mpi;

/**
 * What an error on a communicator does: {@link MPI#ERRORS_RETURN}, {@link MPI#ERRORS_ARE_FATAL} or
 * {@link MPI#ERRORS_ABORT}.
 */
public final class Errhandler {
    final int handle;

    Errhandler(int handle) {
        this.handle = handle;
    }

    /** The predefined ones can be compared with {@code ==}. */
    static Errhandler of(int handle) {
        return switch (handle) {
            case Handles.ERRORS_RETURN -> MPI.ERRORS_RETURN;
            case Handles.ERRORS_ARE_FATAL -> MPI.ERRORS_ARE_FATAL;
            case Handles.ERRORS_ABORT -> MPI.ERRORS_ABORT;
            default -> new Errhandler(handle);
        };
    }
}
