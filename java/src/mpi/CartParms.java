package mpi;

/** The shape of a grid, and one rank's place in it. */
public final class CartParms {
    private final int[] dims;
    private final int[] periods;
    private final int[] coords;

    CartParms(int[] dims, int[] periods, int[] coords) {
        this.dims = dims;
        this.periods = periods;
        this.coords = coords;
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
        return periods[i] != 0;
    }

    /** The calling rank's coordinate in dimension {@code i}. */
    public int getCoord(int i) {
        return coords[i];
    }
}
