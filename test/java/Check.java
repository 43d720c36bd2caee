import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi.MPIException;

/** Assertions for the Java tests. A failure ends the process, and with it the job. */
final class Check {
    private Check() {}

    /** Makes a failure on any thread end the process at once, so that no other rank waits. */
    static void exitOnFailure() {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
    }

    static void that(boolean holds, String what) {
        if (!holds) {
            throw new AssertionError(what);
        }
    }

    /** Compares arrays by their elements. */
    static void equal(Object got, Object want) {
        if (!Objects.deepEquals(got, want)) {
            throw new AssertionError("got " + show(got) + ", not " + show(want));
        }
    }

    /** The call must throw an error of this class whose message has all the words. */
    static MPIException refused(int errorClass, Runnable call, String... words) {
        try {
            call.run();
        } catch (MPIException refusal) {
            if (refusal.getErrorClass() != errorClass
                    || !Arrays.stream(words).allMatch(refusal.getMessage()::contains)) {
                throw new AssertionError("wanted class " + errorClass + " and "
                        + Arrays.toString(words) + ", not class " + refusal.getErrorClass(),
                        refusal);
            }
            return refusal;
        }
        throw new AssertionError("no exception");
    }

    static int[] ints(int... values) {
        return values;
    }

    /** Numbers that differ by index and by seed. */
    static int[] ramp(int seed, int length) {
        return IntStream.range(0, length).map(i -> seed * 1_000_000 + i).toArray();
    }

    static java.nio.IntBuffer direct(int[] values) {
        return MPI.newIntBuffer(values.length).put(values).rewind();
    }

    private static String show(Object value) {
        String text = Arrays.deepToString(new Object[] {value});
        return text.substring(1, Math.min(text.length() - 1, 300));
    }
}
