package mpi;

/** Any buffer from an element on, as mpiJava's methods name it. */
record Slice(Object buf, int offset) {
    static Object of(Object buf, int offset) {
        Object plain = buf instanceof mpjbuf.Buffer packed ? packed.array() : buf;
        return offset == 0 || plain == null ? plain : new Slice(plain, offset);
    }

    static Object whole(Object buf) {
        return buf instanceof Slice slice ? slice.buf : buf;
    }

    static int offsetOf(Object buf) {
        return buf instanceof Slice slice ? slice.offset : 0;
    }

    /** Whether two arguments name one buffer, and that is not null. */
    static boolean same(Object one, Object other) {
        return one != null && whole(one) == whole(other) && offsetOf(one) == offsetOf(other);
    }

    void check(long elements, String name) {
        if (offset < 0 || offset > elements) {
            throw MPIException.of(MPI.ERR_BUFFER, "the offset of %s is %d; it must be from 0 to "
                    + "the length, %d", name, offset, elements);
        }
    }
}
