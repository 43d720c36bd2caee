package mpi;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** Checks of what only Java knows: the engine takes the length of an array on trust. */
final class Arguments {
    private Arguments() {}

    static <T> T present(T value, String name) {
        if (value == null) {
            throw MPIException.of(MPI.ERR_ARG, "%s is null", name);
        }
        return value;
    }

    static int length(Object array, String name) {
        return Array.getLength(present(array, name));
    }

    /** Refuses an array that lacks an element for each of {@code needed} things. */
    static void atLeast(Object array, String name, long needed, String thing) {
        int length = needed > 0 ? length(array, name) : 0;
        if (length < needed) {
            throw MPIException.of(MPI.ERR_ARG, "%s has length %d; it needs %d, one for each %s",
                    name, length, needed, thing);
        }
    }

    /** The first {@code count} flags as the engine takes them. */
    static int[] flags(boolean[] flags, String name, int count) {
        atLeast(flags, name, count, "dimension");
        int[] numbers = new int[count];
        for (int i = 0; i < count; i++) {
            numbers[i] = flags[i] ? 1 : 0;
        }
        return numbers;
    }

    /** Refuses {@code count} things from {@code first} that are not all among {@code length}. */
    static void range(long first, long count, long length, String things) {
        if (first < 0 || count < 0 || count > length - first) {
            throw MPIException.of(MPI.ERR_BUFFER, "the call names %d %s from index %d, but there "
                    + "are %d", count, things, first, length);
        }
    }

    /** Arrays that describe the same dimensions, one after another. */
    static int[] columns(String[] names, int[]... arrays) {
        int count = length(arrays[0], names[0]);
        int[] all = new int[Math.multiplyExact(count, arrays.length)];
        for (int i = 0; i < arrays.length; i++) {
            atLeast(present(arrays[i], names[i]), names[i], count, "dimension");
            System.arraycopy(arrays[i], 0, all, i * count, count);
        }
        return all;
    }

    static long[] widen(int[] numbers, String name) {
        long[] wide = new long[length(numbers, name)];
        for (int i = 0; i < wide.length; i++) {
            wide[i] = numbers[i];
        }
        return wide;
    }

    /** The first {@code count} numbers as they lie in memory: only arrays of ints cross to C. */
    static int[] halves(long[] numbers, int count) {
        ByteBuffer bytes = MPI.slice(new byte[Math.multiplyExact(count, Long.BYTES)], 0);
        bytes.asLongBuffer().put(numbers, 0, count);
        int[] halves = new int[2 * count];
        bytes.asIntBuffer().get(halves);
        return halves;
    }
}
