package mpi;

/** The two partners of a shift on a grid. Beyond an edge they are {@code MPI.PROC_NULL}. */
public final class ShiftParms {
    /** mpiJava's {@link #getRankSource}. */
    public final int rank_source;
    /** mpiJava's {@link #getRankDest}. */
    public final int rank_dest;

    ShiftParms(int source, int dest) {
        rank_source = source;
        rank_dest = dest;
    }

    /** The rank to receive from. */
    public int getRankSource() {
        return rank_source;
    }

    /** The rank to send to. */
    public int getRankDest() {
        return rank_dest;
    }
}
