package mpi;

import java.util.Arrays;

/** mpiJava's datatype constructors, which count elements where the others count bytes. */
final class ClassicTypes {
    private ClassicTypes() {}

    static long bytes(long elements, Datatype type) {
        return type == null ? elements : elements * type.base().size;
    }

    static long[] bytes(int[] elements, Datatype type) {
        return Arrays.stream(Arguments.present(elements, "displacements"))
                .mapToLong(each -> bytes(each, type)).toArray();
    }

    /** MPJ Express needs no commit, so programs leave it out. */
    static Datatype committed(Datatype type) {
        type.commit();
        return type;
    }

    /** Applies MPI-1's rule: a bound that any block has marked is set by the marked ones alone. */
    static Datatype struct(int[] lengths, int[] displacements, Datatype[] types) {
        int count = Arguments.length(lengths, "blockLengths");
        Arguments.atLeast(displacements, "displacements", count, "block");
        Arguments.atLeast(types, "types", count, "block");
        Datatype base = baseOf(Arrays.copyOf(count == 0 ? new Datatype[0] : types, count));
        long[] blocks = Arguments.widen(lengths, "blockLengths"), places = new long[count];
        Datatype[] parts = new Datatype[count];
        Bound low = new Bound(), high = new Bound();
        for (int i = 0; i < count; i++) {
            Datatype type = types[i];
            boolean marker = type == MPI.LB || type == MPI.UB;
            if (blocks[i] > 0 && (type.Size() > 0 || type.marks != 0)) {
                long extent = type.Extent(), span = (blocks[i] - 1) * extent;
                long start = (long) displacements[i] + type.Lb();
                low.offer(-(start + Math.min(span, 0)), (type.marks & Datatype.LOW_MARK) != 0);
                high.offer(start + extent + Math.max(span, 0),
                        (type.marks & Datatype.HIGH_MARK) != 0);
            }
            blocks[i] = marker ? Math.min(blocks[i], 0) : blocks[i];
            places[i] = bytes(displacements[i], base);
            parts[i] = marker ? base : type;
        }
        try (Datatype data = Datatype.struct(blocks, places, parts)) {
            int made = Native.typeRegular(Native.TYPE_CREATE_RESIZED, 0, bytes(-low.value, base),
                    bytes(high.value + low.value, base), Datatype.handle(data));
            int marks = (low.marked ? Datatype.LOW_MARK : 0)
                    | (high.marked ? Datatype.HIGH_MARK : 0);
            return committed(new Datatype(made, base.element, base.base(), base.objects, marks));
        }
    }

    /** Any one of the types that are no markers, which must all have one element. */
    private static Datatype baseOf(Datatype[] types) {
        Datatype base = null;
        for (Datatype type : types) {
            if (Arguments.present(type, "one of types") == MPI.LB || type == MPI.UB) {
                continue;
            }
            if (base != null && (type.element != base.element || type.objects != base.objects)) {
                throw MPIException.of(MPI.ERR_TYPE, "types have different elements, which one "
                        + "array cannot hold; createStruct lays such types over bytes");
            }
            base = type;
        }
        return base == null ? MPI.BYTE : base;
    }

    /** The largest of the values offered, where marked ones beat all others. */
    private static final class Bound {
        long value;
        boolean known, marked;

        void offer(long offered, boolean isMarked) {
            if (!known || (isMarked == marked ? offered > value : isMarked)) {
                value = offered;
                marked = isMarked;
                known = true;
            }
        }
    }
}
