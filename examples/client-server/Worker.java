import mpi.Intercomm;
import mpi.MPI;

/** Adds up its share of the squares for the manager that spawned it. */
public final class Worker {
    private Worker() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Intercomm manager = Intercomm.getParent();
        if (manager.isNull()) {
            System.err.println("start a worker through a manager");
            MPI.COMM_WORLD.abort(2);
        }
        int[] last = new int[1], sum = new int[1];
        int size = MPI.COMM_WORLD.getSize();
        manager.bcast(last, 1, MPI.INT, 0);
        for (int number = MPI.COMM_WORLD.getRank() + 1; number <= last[0]; number += size) {
            sum[0] += number * number;
        }
        manager.reduce(sum, new int[1], 1, MPI.INT, MPI.SUM, 0);
        manager.disconnect();
        MPI.Finalize();
    }
}
