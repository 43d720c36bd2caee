package mpi;

import static mpi.Native.ALL;
import static mpi.Native.AT;
import static mpi.Native.BEGIN;
import static mpi.Native.BLOCKING;
import static mpi.Native.END;
import static mpi.Native.NONBLOCKING;
import static mpi.Native.READ;
import static mpi.Native.SHARED;
import static mpi.Native.WRITE;

/** The reads and writes of {@link File}. */
abstract class FileAccess {
    int handle;

    /** Reads items at an offset in etypes of the view. The status says how many there were. */
    public Status readAt(long offset, Object buf, long count, Datatype type) {
        return status(access(BLOCKING, READ | AT, offset, buf, count, type));
    }

    /** Starts {@link #readAt}. */
    public Request iReadAt(long offset, Object buf, long count, Datatype type) {
        return new Request((int) access(NONBLOCKING, READ | AT, offset, buf, count, type));
    }

    /** Writes items at an offset in etypes of the view. */
    public Status writeAt(long offset, Object buf, long count, Datatype type) {
        return status(access(BLOCKING, WRITE | AT, offset, buf, count, type));
    }

    /** Starts {@link #writeAt}. */
    public Request iWriteAt(long offset, Object buf, long count, Datatype type) {
        return new Request((int) access(NONBLOCKING, WRITE | AT, offset, buf, count, type));
    }

    /** A {@link #readAt} by all ranks together, which lets MPI merge their pieces. */
    public Status readAtAll(long offset, Object buf, long count, Datatype type) {
        return status(access(BLOCKING, READ | AT | ALL, offset, buf, count, type));
    }

    /** Starts {@link #readAtAll}. */
    public Request iReadAtAll(long offset, Object buf, long count, Datatype type) {
        return new Request((int) access(NONBLOCKING, READ | AT | ALL, offset, buf, count, type));
    }

    /** Begins {@link #readAtAll}. A file has one such access at a time. */
    public void readAtAllBegin(long offset, Object buf, long count, Datatype type) {
        access(BEGIN, READ | AT | ALL, offset, buf, count, type);
    }

    /** Waits for {@link #readAtAllBegin}. */
    public Status readAtAllEnd(Object buf) {
        return end(READ | AT | ALL);
    }

    /** A {@link #writeAt} by all ranks together, which lets MPI merge their pieces. */
    public Status writeAtAll(long offset, Object buf, long count, Datatype type) {
        return status(access(BLOCKING, WRITE | AT | ALL, offset, buf, count, type));
    }

    /** Starts {@link #writeAtAll}. */
    public Request iWriteAtAll(long offset, Object buf, long count, Datatype type) {
        return new Request((int) access(NONBLOCKING, WRITE | AT | ALL, offset, buf, count, type));
    }

    /** Begins {@link #writeAtAll}. A file has one such access at a time. */
    public void writeAtAllBegin(long offset, Object buf, long count, Datatype type) {
        access(BEGIN, WRITE | AT | ALL, offset, buf, count, type);
    }

    /** Waits for {@link #writeAtAllBegin}. */
    public Status writeAtAllEnd(Object buf) {
        return end(WRITE | AT | ALL);
    }

    /** Reads items at this process's pointer, and moves it on. */
    public Status read(Object buf, long count, Datatype type) {
        return status(access(BLOCKING, READ, 0, buf, count, type));
    }

    /** Starts {@link #read}. */
    public Request iRead(Object buf, long count, Datatype type) {
        return new Request((int) access(NONBLOCKING, READ, 0, buf, count, type));
    }

    /** Writes items at this process's pointer, and moves it on. */
    public Status write(Object buf, long count, Datatype type) {
        return status(access(BLOCKING, WRITE, 0, buf, count, type));
    }

    /** Starts {@link #write}. */
    public Request iWrite(Object buf, long count, Datatype type) {
        return new Request((int) access(NONBLOCKING, WRITE, 0, buf, count, type));
    }

    /** A {@link #read} by all ranks together, which lets MPI merge their pieces. */
    public Status readAll(Object buf, long count, Datatype type) {
        return status(access(BLOCKING, READ | ALL, 0, buf, count, type));
    }

    /** Starts {@link #readAll}. */
    public Request iReadAll(Object buf, long count, Datatype type) {
        return new Request((int) access(NONBLOCKING, READ | ALL, 0, buf, count, type));
    }

    /** Begins {@link #readAll}. A file has one such access at a time. */
    public void readAllBegin(Object buf, long count, Datatype type) {
        access(BEGIN, READ | ALL, 0, buf, count, type);
    }

    /** Waits for {@link #readAllBegin}. */
    public Status readAllEnd(Object buf) {
        return end(READ | ALL);
    }

    /** A {@link #write} by all ranks together, which lets MPI merge their pieces. */
    public Status writeAll(Object buf, long count, Datatype type) {
        return status(access(BLOCKING, WRITE | ALL, 0, buf, count, type));
    }

    /** Starts {@link #writeAll}. */
    public Request iWriteAll(Object buf, long count, Datatype type) {
        return new Request((int) access(NONBLOCKING, WRITE | ALL, 0, buf, count, type));
    }

    /** Begins {@link #writeAll}. A file has one such access at a time. */
    public void writeAllBegin(Object buf, long count, Datatype type) {
        access(BEGIN, WRITE | ALL, 0, buf, count, type);
    }

    /** Waits for {@link #writeAllBegin}. */
    public Status writeAllEnd(Object buf) {
        return end(WRITE | ALL);
    }

    /** Reads items at the pointer that all ranks share, and moves it on. */
    public Status readShared(Object buf, long count, Datatype type) {
        return status(access(BLOCKING, READ | SHARED, 0, buf, count, type));
    }

    /** Starts {@link #readShared}. */
    public Request iReadShared(Object buf, long count, Datatype type) {
        return new Request((int) access(NONBLOCKING, READ | SHARED, 0, buf, count, type));
    }

    /** Writes items at the pointer that all ranks share, and moves it on. */
    public Status writeShared(Object buf, long count, Datatype type) {
        return status(access(BLOCKING, WRITE | SHARED, 0, buf, count, type));
    }

    /** Starts {@link #writeShared}. */
    public Request iWriteShared(Object buf, long count, Datatype type) {
        return new Request((int) access(NONBLOCKING, WRITE | SHARED, 0, buf, count, type));
    }

    /** A {@link #readShared} by all ranks, in their order. */
    public Status readOrdered(Object buf, long count, Datatype type) {
        return status(access(BLOCKING, READ | SHARED | ALL, 0, buf, count, type));
    }

    /** Begins {@link #readOrdered}. A file has one such access at a time. */
    public void readOrderedBegin(Object buf, long count, Datatype type) {
        access(BEGIN, READ | SHARED | ALL, 0, buf, count, type);
    }

    /** Waits for {@link #readOrderedBegin}. */
    public Status readOrderedEnd(Object buf) {
        return end(READ | SHARED | ALL);
    }

    /** A {@link #writeShared} by all ranks, in their order. */
    public Status writeOrdered(Object buf, long count, Datatype type) {
        return status(access(BLOCKING, WRITE | SHARED | ALL, 0, buf, count, type));
    }

    /** Begins {@link #writeOrdered}. A file has one such access at a time. */
    public void writeOrderedBegin(Object buf, long count, Datatype type) {
        access(BEGIN, WRITE | SHARED | ALL, 0, buf, count, type);
    }

    /** Waits for {@link #writeOrderedBegin}. */
    public Status writeOrderedEnd(Object buf) {
        return end(WRITE | SHARED | ALL);
    }

    private long access(int form, int how, long offset, Object buf, long count, Datatype type) {
        View view = View.of(buf, count, type, "buf", (how & WRITE) == 0);
        return Carrier.spare(() -> Native.fileAccess(form, how, offset, view, handle), view);
    }

    private Status end(int how) {
        return status(Carrier.spare(() -> Native.fileAccess(END, how, 0, View.UNUSED, handle)));
    }

    private static Status status(long bytes) {
        return new Status(MPI.ANY_SOURCE, MPI.ANY_TAG, bytes);
    }
}
