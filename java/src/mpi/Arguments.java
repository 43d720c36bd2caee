package mpi;

import java.lang.reflect.Array;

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
}
