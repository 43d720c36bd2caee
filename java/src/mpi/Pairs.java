package mpi;

import java.lang.reflect.Array;

/** {@link MPI#SHORT2} and {@link MPI#LONG2}, for which the standard has no predefined datatype. */
final class Pairs {
    private Pairs() {}

    /** Makes them when MPI first starts. */
    static synchronized void start() {
        if (MPI.SHORT2.isNull()) {
            MPI.SHORT2.become(Datatype.Contiguous(2, MPI.SHORT));
            MPI.LONG2.become(Datatype.Contiguous(2, MPI.LONG));
        }
    }

    static boolean lacksEngineType(Datatype type) {
        return type == MPI.SHORT2 || type == MPI.LONG2;
    }

    /** {@link MPI#MAXLOC} or {@link MPI#MINLOC}. */
    static Op.Combiner locator(boolean largest) {
        return (in, inOut, count, type) -> {
            for (int i = 0; i < 2 * count; i += 2) {
                int order = Long.compare(Array.getLong(in, i), Array.getLong(inOut, i));
                if (order == 0 ? Array.getLong(in, i + 1) < Array.getLong(inOut, i + 1)
                        : order > 0 == largest) {
                    System.arraycopy(in, i, inOut, i, 2);
                }
            }
        };
    }
}
