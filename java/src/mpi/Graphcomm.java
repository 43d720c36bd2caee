package mpi;

/** A {@link GraphComm} with the methods of mpiJava 1.2. */
public final class Graphcomm extends GraphComm {
    Graphcomm(int handle) {
        super(handle);
    }

    /** mpiJava's {@link #getDims}. */
    public GraphParms Get() {
        return getDims();
    }

    /** mpiJava's {@link #getNeighbors}. */
    public int[] Neighbours(int rank) {
        return getNeighbors(rank);
    }

    /** mpiJava's {@link #map}. */
    public int Map(int[] index, int[] edges) {
        return map(index, edges);
    }

    @Override
    public Graphcomm clone() {
        return (Graphcomm) super.clone();
    }

    @Override
    Graphcomm wrap(int copy) {
        return new Graphcomm(copy);
    }
}
