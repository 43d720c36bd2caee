// Spawning, ports and names. The children are this program again, and find the jar by themselves.
// test: ranks=0,2 timeout=120
import java.net.URISyntaxException;
import java.nio.file.Path;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;

final class DynamicTest {
    private static final Intracomm WORLD = MPI.COMM_WORLD;

    public static void main(String[] args) throws URISyntaxException {
        Check.exitOnFailure();
        MPI.Init(args);
        if (Intercomm.getParent().isNull()) {
            parents();
        } else {
            children(args);
        }
        MPI.Finalize();
    }

    private static void parents() throws URISyntaxException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classes = Path.of(DynamicTest.class.getProtectionDomain().getCodeSource()
                .getLocation().toURI()).toString();
        String service = "java test " + ProcessHandle.current().pid();
        String[] first = {"-Xcheck:jni", "-cp", classes, "DynamicTest", service, "", "y z"};
        String[] second = {"-cp", classes, "DynamicTest", service};
        int[] codes = {-1, -1};
        Check.refused(MPI.ERR_SPAWN, () -> WORLD.spawn("./absent", null, 2, null, 0, codes),
                "absent");
        Check.that(codes[0] != MPI.SUCCESS && codes[1] != -1, "no codes of failure");

        boolean root = WORLD.getRank() == 0;
        String port = root ? Intracomm.openPort() : null;
        if (root) {
            Intracomm.publishName(service, port);
        }
        Intercomm children = WORLD.getSize() == 1 ? WORLD.spawn(java, first, 2, null, 0, codes)
                : WORLD.spawnMultiple(root ? new String[] {java, java} : null,
                        new String[][] {first, second}, Check.ints(1, 1), null, 0, codes);
        Check.equal(codes, new int[2]);
        Object[] counts = new Object[2];
        children.Gather(null, 0, 0, null, counts, 0, 1, MPI.OBJECT,
                root ? MPI.ROOT : MPI.PROC_NULL);
        if (root) {
            Check.equal(counts, new Object[] {3, WORLD.getSize() == 1 ? 3 : 1});
        }
        children.disconnect();

        Intercomm clients = WORLD.accept(port, 0);
        int[] sum = new int[1];
        clients.allReduce(Check.ints(1), sum, MPI.SUM);
        Check.equal(sum[0], 14);
        clients.disconnect();
        if (root) {
            Intracomm.unpublishName(service, port);
            Intracomm.closePort(port);
            Check.refused(MPI.ERR_NAME, () -> Intracomm.lookupName(service), service);
            Check.refused(MPI.ERR_PORT, () -> MPI.COMM_SELF.connect("no port", 0));
        }
    }

    private static void children(String[] args) {
        Intercomm parents = Intercomm.getParent();
        Check.refused(MPI.ERR_RANK, () -> parents.send(new int[1], 5, 0));
        parents.Gather(new Object[] {args.length}, 0, 1, MPI.OBJECT, null, 0, 0, null, 0);
        int expected = parents.getRemoteSize();
        parents.disconnect();
        Check.that(Intercomm.getParent().isNull(), "the parent is still there");

        Intercomm server = WORLD.connect(Intracomm.lookupName(args[0]), 0);
        int[] sum = new int[1];
        server.allReduce(Check.ints(7), sum, MPI.SUM);
        Check.equal(sum[0], expected);
        server.disconnect();
    }
}
