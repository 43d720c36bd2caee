package mpi;

/** The two partners of a shift on a grid. Beyond an edge they are {@code MPI.PROC_NULL}. */
public final class ShiftParms {
    private final int source;
    private final int dest;

    ShiftParms(int source, int dest) {
        this.source = source;
        this.dest = dest;
    }

    /** The rank to receive from. */
    public int getRankSource() {
        return source;
    }

    /** The rank to send to. */
    public int getRankDest() {
        return dest;
    }
}
