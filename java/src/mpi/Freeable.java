package mpi;

/** An object that holds resources of the MPI library, which the collector does not release. */
public interface Freeable {
    /** Gives the object up. Operations that already use it still complete; later ones throw. */
    void free();
}
