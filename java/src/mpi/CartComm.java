package mpi;

/** A communicator whose ranks form a grid, in row-major order. */
public class CartComm extends Intracomm {
    CartComm(int handle) {
        super(handle);
    }

    /**
     * Chooses a grid for {@code nnodes} processes that is as near to a cube as possible.
     *
     * @param dims its zeros are replaced, in falling order; other entries are kept
     */
    public static void createDims(int nnodes, int[] dims) {
        Native.dimsCreate(nnodes, Arguments.present(dims, "dims"));
    }

    /** The grid's shape and this rank's place in it. */
    public CartParms getTopo() {
        int count = dimensions();
        int[] dims = new int[count], periods = new int[count], coords = new int[count];
        Native.cartGet(handle, dims, periods, coords);
        return new CartParms(dims, periods, coords);
    }

    /** The rank at these coordinates, which wrap round in periodic dimensions. */
    public int getRank(int[] coords) {
        Arguments.atLeast(coords, "coords", dimensions(), "dimension");
        return Native.cartRank(handle, coords);
    }

    /** The coordinates of a rank. */
    public int[] getCoords(int rank) {
        int[] coords = new int[dimensions()];
        Native.cartCoords(handle, rank, coords);
        return coords;
    }

    /** This rank's partners when all data move {@code disp} steps along one dimension. */
    public ShiftParms shift(int direction, int disp) {
        int[] ranks = new int[2];
        Native.cartShift(handle, direction, disp, ranks);
        return new ShiftParms(ranks[0], ranks[1]);
    }

    /** Splits the grid into those that have only the dimensions marked true. Collective. */
    public CartComm sub(boolean[] remainDims) {
        return new CartComm(Carrier.spare(() ->
                Native.cartSub(handle, Arguments.flags(remainDims, "remainDims", dimensions()))));
    }

    /** The rank that this process would have in such a grid, or {@code MPI.UNDEFINED}. */
    public int map(int[] dims, boolean[] periods) {
        return Native.cartMap(handle, dims,
                Arguments.flags(periods, "periods", Arguments.length(dims, "dims")));
    }

    @Override
    public CartComm clone() {
        return (CartComm) super.clone();
    }

    @Override
    public CartComm dup() {
        return (CartComm) super.dup();
    }

    @Override
    public CartComm iDup() {
        return (CartComm) super.iDup();
    }

    @Override
    public CartComm dupWithInfo(Info info) {
        return (CartComm) super.dupWithInfo(info);
    }

    @Override
    CartComm wrap(int copy) {
        return new CartComm(copy);
    }

    private int dimensions() {
        return Native.commQuery(Native.CARTDIM_GET, handle);
    }
}
