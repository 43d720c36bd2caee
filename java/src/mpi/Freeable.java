package mpi;

/** An object that holds resources of the MPI library, which the collector does not release. */
public interface Freeable extends AutoCloseable {
    /** Gives the object up. Operations that already use it still complete; later ones throw. */
    void free();

    /** Whether there is nothing to free. */
    default boolean isNull() {
        return false;
    }

    /** Frees the object unless {@link #isNull} is true, for {@code try} with resources. */
    @Override
    default void close() {
        if (!isNull()) {
            free();
        }
    }
}
