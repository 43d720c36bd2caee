import java.util.Scanner;
import java.util.stream.IntStream;
import mpi.Intercomm;
import mpi.MPI;

/**
 * Has the squares of 1 to 1000 added up by that many servers, whose ports' names it reads.
 *
 * <pre>{ ./server 1 &amp; ./server 1; } | mpirun -n 1 java Client 2</pre>
 */
public final class Client {
    private static final int NUMBERS = 1000;

    private Client() {}

    public static void main(String[] args) {
        Intercomm[] servers = new Intercomm[args.length > 0 ? Integer.parseInt(args[0]) : 1];
        Scanner ports = new Scanner(System.in);
        MPI.Init(args);
        for (int i = 0; i < servers.length; i++) {
            servers[i] = MPI.COMM_SELF.connect(ports.nextLine(), 0);
            int first = i * NUMBERS / servers.length + 1, last = (i + 1) * NUMBERS / servers.length;
            int[] squares = IntStream.rangeClosed(first, last).map(n -> n * n).toArray();
            servers[i].send(squares, squares.length, MPI.INT, 0, 0);
        }
        int total = 0;
        for (Intercomm server : servers) {
            int[] sum = new int[1];
            server.recv(sum, 1, MPI.INT, 0, 0);
            total += sum[0];
            server.disconnect();
        }
        System.out.println("servers: " + servers.length + ", sum: " + total);
        MPI.Finalize();
    }
}
