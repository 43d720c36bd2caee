import java.util.Arrays;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * A server that adds up arrays. It prints its port's name, and serves that many clients in turn.
 *
 * <pre>mpirun -n 1 java Server 1 | mpirun -n 1 java Client 1</pre>
 */
public final class Server {
    private Server() {}

    private static void serve(Intercomm client) {
        int[] numbers = new int[1000];
        int count = client.recv(numbers, numbers.length, MPI.INT, 0, 0).getCount(MPI.INT);
        client.send(new int[] {Arrays.stream(numbers, 0, count).sum()}, 1, MPI.INT, 0, 0);
    }

    public static void main(String[] args) {
        int clients = args.length > 0 ? Integer.parseInt(args[0]) : 1;
        MPI.Init(args);
        String port = Intracomm.openPort();
        System.out.println(port);

        for (int i = 0; i < clients; i++) {
            Intercomm client = MPI.COMM_SELF.accept(port, 0);
            // So that a client's death does not end the server.
            client.setErrhandler(MPI.ERRORS_RETURN);
            try {
                try {
                    serve(client);
                } finally {
                    client.disconnect();
                }
            } catch (MPIException lost) {
                System.err.println("lost a client");
            }
        }
        Intracomm.closePort(port);
        MPI.Finalize();
    }
}
