package mpjdev;

/** The superclass of {@link mpi.MPIException}, by which MPJ Express programs may catch it. */
public class MPJDevException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Either argument may be null. */
    public MPJDevException(String message, Throwable cause) {
        super(message, cause);
    }
}
