import java.util.Arrays;
import java.util.Locale;
import mpi.CartComm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Request;
import mpi.ShiftParms;

/**
 * Heat spreading through a plate whose top edge is hot and whose other edges are cold.
 *
 * <pre>mpijavac Heat.java &amp;&amp; mpirun -n 4 java Heat</pre>
 *
 * <p>Each rank owns a block of the plate, framed by a halo: copies of its neighbours' nearest
 * cells. The output is the same on any number of ranks, and from the C and Fortran programs.
 */
public final class Heat {
    private static final int ROWS = 96, COLUMNS = 128, STEPS = 2000, REPORT_EVERY = 500;
    private static final double HOT = 100, BILLION = 1e9;

    private final CartComm grid;
    private final int up, down, left, right; // ranks; MPI.PROC_NULL at the plate's edges
    private final int rows, columns; // without the halo
    private final int width; // with it
    private final Datatype column;
    private double[] now, next;

    private Heat() {
        int[] dims = new int[2];
        CartComm.createDims(MPI.COMM_WORLD.getSize(), dims);
        grid = MPI.COMM_WORLD.createCart(dims, new boolean[2], true);
        ShiftParms vertical = grid.shift(0, 1), horizontal = grid.shift(1, 1);
        up = vertical.getRankSource();
        down = vertical.getRankDest();
        left = horizontal.getRankSource();
        right = horizontal.getRankDest();

        int[] coords = grid.getCoords(grid.getRank());
        rows = share(ROWS, dims[0], coords[0]);
        columns = share(COLUMNS, dims[1], coords[1]);
        width = columns + 2;
        column = Datatype.createVector(rows, 1, width, MPI.DOUBLE);
        column.commit();

        // Nothing is received at the plate's edges, so the halo there keeps the edge's temperature.
        now = new double[(rows + 2) * width];
        if (up == MPI.PROC_NULL) {
            Arrays.fill(now, 1, columns + 1, HOT);
        }
        next = now.clone();
    }

    /** How many of {@code cells} fall to one of {@code parts}. */
    private static int share(int cells, int parts, int part) {
        return cells / parts + (part < cells % parts ? 1 : 0);
    }

    /** The array from one cell on. Nothing is copied. */
    private Object from(int i, int j) {
        return MPI.slice(now, i * width + j);
    }

    private void exchangeHalo() {
        Request.waitAll(new Request[] {
            grid.iRecv(from(0, 1), columns, MPI.DOUBLE, up, 0),
            grid.iRecv(from(rows + 1, 1), columns, MPI.DOUBLE, down, 0),
            grid.iRecv(from(1, 0), 1, column, left, 0),
            grid.iRecv(from(1, columns + 1), 1, column, right, 0),
            grid.iSend(from(1, 1), columns, MPI.DOUBLE, up, 0),
            grid.iSend(from(rows, 1), columns, MPI.DOUBLE, down, 0),
            grid.iSend(from(1, 1), 1, column, left, 0),
            grid.iSend(from(1, columns), 1, column, right, 0),
        });
    }

    /** Each cell takes the mean of its four neighbours, summed in the same order as in C. */
    private void advance() {
        for (int i = 1; i <= rows; i++) {
            for (int at = i * width + 1; at <= i * width + columns; at++) {
                double vertical = now[at - width] + now[at + width];
                double horizontal = now[at - 1] + now[at + 1];
                next[at] = 0.25 * (vertical + horizontal);
            }
        }
        double[] old = now;
        now = next;
        next = old;
    }

    /** Temperatures are summed in whole billionths: integers add up alike in any order. */
    private void report(int step) {
        long[] sum = {0}, peak = {0};
        for (int i = 1; i <= rows; i++) {
            for (int j = 1; j <= columns; j++) {
                long billionths = (long) (now[i * width + j] * BILLION);
                sum[0] += billionths;
                peak[0] = Math.max(peak[0], billionths);
            }
        }
        grid.reduce(sum, 1, MPI.LONG, MPI.SUM, 0);
        grid.reduce(peak, 1, MPI.LONG, MPI.MAX, 0);
        if (grid.getRank() == 0) {
            long mean = sum[0] / (ROWS * COLUMNS);
            System.out.printf(Locale.ROOT, "step %4d: mean %12.9f, hottest %12.9f%n", step,
                    mean / BILLION, peak[0] / BILLION);
        }
    }

    public static void main(String[] args) {
        MPI.Init(args);
        Heat block = new Heat();
        for (int step = 1; step <= STEPS; step++) {
            block.exchangeHalo();
            block.advance();
            if (step % REPORT_EVERY == 0) {
                block.report(step);
            }
        }
        block.column.free();
        block.grid.free();
        MPI.Finalize();
    }
}
