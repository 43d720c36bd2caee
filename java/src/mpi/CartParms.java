package mpi;

/** The shape of a grid, and one rank's place in it. */
public final class CartParms {
    /** mpiJava's {@link #getDim}. */
    public final int[] dims;
    /** mpiJava's {@link #getPeriod}. */
    public final boolean[] periods;
    /** mpiJava's {@link #getCoord}. */
    public final int[] coords;

    CartParms(int[] dims, int[] periods, int[] coords) {
        this.dims = dims;
        this.coords = coords;
        this.periods = new boolean[periods.length];
        for (int i = 0; i < periods.length; i++) {
            this.periods[i] = periods[i] != 0;
        }
    }

    /** The number of dimensions. */
    public int getDimCount() {
        return dims.length;
    }

    /** The number of ranks along dimension {@code i}. */
    public int getDim(int i) {
        return dims[i];
    }

    /** Whether dimension {@code i} wraps round. */
    public boolean getPeriod(int i) {
        return periods[i];
    }

    /** The calling rank's coordinate in dimension {@code i}. */
    public int getCoord(int i) {
        return coords[i];
    }
}
