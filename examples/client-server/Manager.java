import java.util.Arrays;
import mpi.Intercomm;
import mpi.MPI;

/**
 * Spawns workers, and has them add up the squares of 1 to 1000.
 *
 * <pre>mpirun -n 1 java Manager 3 ./worker</pre>
 */
public final class Manager {
    private Manager() {}

    public static void main(String[] args) {
        if (args.length < 2) {
            System.err.println("usage: Manager WORKERS COMMAND [ARGUMENT...]");
            System.exit(2);
        }
        int count = Integer.parseInt(args[0]);
        String[] arguments = Arrays.copyOfRange(args, 2, args.length);
        MPI.Init(args);
        Intercomm workers = MPI.COMM_SELF.spawn(args[1], arguments, count, MPI.INFO_NULL, 0, null);
        int[] total = new int[1];
        workers.bcast(new int[] {1000}, 1, MPI.INT, MPI.ROOT);
        workers.reduce(new int[1], total, 1, MPI.INT, MPI.SUM, MPI.ROOT);
        System.out.println("workers: " + count + ", sum: " + total[0]);
        workers.disconnect();
        MPI.Finalize();
    }
}
