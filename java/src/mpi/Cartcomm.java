package mpi;

/** A {@link CartComm} with the methods of mpiJava 1.2. */
public final class Cartcomm extends CartComm {
    Cartcomm(int handle) {
        super(handle);
    }

    /** mpiJava's {@link #createDims}. */
    public static void Dims_create(int nnodes, int[] dims) {
        createDims(nnodes, dims);
    }

    /** mpiJava's {@link #getTopo}. */
    public CartParms Get() {
        return getTopo();
    }

    /** mpiJava's {@link #getRank(int[])}. */
    public int Rank(int[] coords) {
        return getRank(coords);
    }

    /** mpiJava's {@link #getCoords}. */
    public int[] Coords(int rank) {
        return getCoords(rank);
    }

    /** mpiJava's {@link #shift}. */
    public ShiftParms Shift(int direction, int disp) {
        return shift(direction, disp);
    }

    /** mpiJava's {@link #sub}. */
    public Cartcomm Sub(boolean[] remainDims) {
        return wrap(sub(remainDims).handle);
    }

    /** mpiJava's {@link #map}. */
    public int Map(int[] dims, boolean[] periods) {
        return map(dims, periods);
    }

    @Override
    public Cartcomm clone() {
        return (Cartcomm) super.clone();
    }

    @Override
    Cartcomm wrap(int copy) {
        return new Cartcomm(copy);
    }
}
