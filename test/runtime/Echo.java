import mpi.MPI;
import mpi.MPIException;

/** Prints its rank and its arguments. */
public final class Echo {
    private Echo() {}

    public static void main(String[] arguments) throws MPIException {
        MPI.Init(arguments);
        System.out.println(MPI.COMM_WORLD.getRank() + " of " + MPI.COMM_WORLD.getSize() + ": "
                + String.join(" ", arguments));
        MPI.Finalize();
    }
}
