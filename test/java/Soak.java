import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import mpi.Datatype;
import mpi.Errhandler;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.Win;

/**
 * Seeded traffic of every kind between two ranks, while another thread forces collections. It fails
 * on a wrong element, on a buffer that MPI still holds afterwards, and on growth.
 * Arguments: the rounds, and the MiB by which the process may grow in the second half of them.
 */
final class Soak {
    private static final Intracomm WORLD = MPI.COMM_WORLD;
    private static final Random RANDOM = new Random(1);
    private static final Queue<WeakReference<Object>> USED = new ArrayDeque<>();
    private static volatile Object garbage;
    private static volatile boolean over;
    private static int rank, peer;

    public static void main(String[] args) throws InterruptedException {
        Check.exitOnFailure();
        MPI.Init(args);
        rank = WORLD.getRank();
        peer = 1 - rank;
        int rounds = Integer.parseInt(args[0]);
        Thread collector = new Thread(Soak::collect);
        collector.start();
        long halfway = 0;
        for (int round = 0; round < rounds; round++) {
            halfway = round == rounds / 2 ? residentKiB() : halfway;
            traffic(round);
            while (!USED.isEmpty() && USED.peek().refersTo(null)) {
                USED.remove();
            }
        }
        over = true;
        collector.join();
        for (int tries = 0; tries < 20 && !USED.isEmpty(); tries++) {
            System.gc();
            USED.removeIf(used -> used.refersTo(null));
        }
        Check.that(USED.isEmpty(), USED.size() + " buffers or functions are still held");
        long grown = residentKiB() - halfway;
        Check.that(grown <= 1024 * Long.parseLong(args[1]), "grew by " + grown + " KiB");
        System.out.println("rank " + rank + ": " + rounds + " rounds, grew by " + grown + " KiB");
        MPI.Finalize();
    }

    private static void collect() {
        for (int i = 0; !over; i++) {
            garbage = new byte[i % 200 * 1000];
            if (i % 20 == 0) {
                System.gc();
                LockSupport.parkNanos(20_000_000);
            }
        }
    }

    private static long residentKiB() {
        try {
            return Files.readAllLines(Path.of("/proc/self/status")).stream()
                    .filter(line -> line.startsWith("VmRSS:"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", ""))).sum();
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }

    private static <T> T used(T object) {
        USED.add(new WeakReference<>(object));
        return object;
    }

    private static Holder hold(int[] values) {
        Holder.Kind[] kinds = Holder.Kind.values();
        Holder holder = new Holder(kinds[RANDOM.nextInt(kinds.length)], values);
        used(holder.buf);
        return holder;
    }

    private static void traffic(int round) {
        int count = 1 + RANDOM.nextInt(1 << RANDOM.nextInt(17)), seed = round % 500 * 2;
        int[] mine = used(Check.ramp(seed + rank, count)), theirs = Check.ramp(seed + peer, count);
        Holder in = hold(new int[count]);
        switch (round % 7) {
            case 0 -> { // The request alone keeps the data alive, even once it is freed.
                WORLD.iSend(hold(mine).buf, count, MPI.INT, peer, 0).free();
                WORLD.recv(in.buf, count, MPI.INT, peer, 0);
                WORLD.barrier();
            }
            case 1 -> persistent(mine, in);
            case 2 -> {
                int[] both = new int[count];
                Request reduction = WORLD.iAllReduce(hold(mine).buf, both, count, MPI.INT,
                        used(Op.ofInts(Integer::sum, true)));
                reduction.toFuture().join();
                Arrays.setAll(both, i -> both[i] - mine[i]);
                in = hold(both);
            }
            case 3 -> {
                int[][] got = new int[1][];
                WORLD.sendRecv(used(new int[][] {mine}), peer, used(got), peer, 0);
                in = hold(got[0]);
            }
            case 4 -> {
                int[][] rows = used(new int[count][1]);
                Request receive = WORLD.iRecvBlock(rows, 0, 0, count, 1, peer, 0);
                WORLD.send(mine, peer, 0);
                receive.waitFor();
                in = hold(Arrays.stream(rows).mapToInt(row -> row[0]).toArray());
            }
            case 5 -> oneSided(mine, in);
            default -> {
                try (Intracomm copy = WORLD.dup()) {
                    copy.setErrhandler(used(new Errhandler(failure -> {})));
                    Check.refused(MPI.ERR_RANK, () -> copy.iSend(mine, 2, 0));
                    copy.sendRecv(hold(mine).buf, count, MPI.INT, peer, 0, in.buf, count, MPI.INT,
                            peer, 0);
                }
            }
        }
        Check.equal(in.values(), theirs);
    }

    private static void persistent(int[] mine, Holder in) {
        int[] spread = new int[2 * mine.length];
        Arrays.setAll(spread, i -> i % 2 == 0 ? mine[i / 2] : -1);
        Datatype even = Datatype.createVector(mine.length, 1, 2, MPI.INT);
        even.commit();
        try (Prequest send = WORLD.sendInit(hold(spread).buf, 1, even, peer, 0);
                Prequest receive = WORLD.recvInit(in.buf, mine.length, MPI.INT, peer, 0)) {
            even.free();
            Prequest[] both = {send, receive};
            for (int i = 0; i < 2; i++) {
                Prequest.startAll(both);
                Request.waitAll(both);
            }
        }
    }

    private static void oneSided(int[] mine, Holder in) {
        IntBuffer memory = used(Check.direct(mine));
        try (Win win = new Win(memory, mine.length, 1, null, WORLD)) {
            win.lock(MPI.LOCK_SHARED, peer, 0);
            win.get(in.buf, mine.length, MPI.INT, peer, 0, mine.length, MPI.INT);
            win.unlock(peer);
        }
    }
}
