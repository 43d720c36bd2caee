package mpi;

import java.lang.reflect.Array;
import java.nio.Buffer;

/** The methods of {@link Comm} that take the count and datatype from the buffer. */
abstract class Shorthand extends ClassicCollectives {
    Shorthand(int handle) {
        super(handle);
    }

    /**
     * Sends all of a buffer. In this and the other short forms, an array of objects is taken as
     * {@link MPI#OBJECT} and a memory segment as bytes.
     */
    public void send(Object buf, int dest, int tag) {
        send(buf, count(buf), type(buf), dest, tag);
    }

    /** Receives at most as many elements as the buffer has. */
    public Status recv(Object buf, int source, int tag) {
        return recv(buf, count(buf), type(buf), source, tag);
    }

    /** Starts {@link #send(Object, int, int)}. */
    public Request iSend(Object buf, int dest, int tag) {
        return iSend(buf, count(buf), type(buf), dest, tag);
    }

    /** Starts {@link #recv(Object, int, int)}. */
    public Request iRecv(Object buf, int source, int tag) {
        return iRecv(buf, count(buf), type(buf), source, tag);
    }

    /** Sends all of one buffer while it receives into another, both with one tag. */
    public Status sendRecv(Object sendbuf, int dest, Object recvbuf, int source, int tag) {
        return sendRecv(sendbuf, count(sendbuf), type(sendbuf), dest, tag, recvbuf, count(recvbuf),
                type(recvbuf), source, tag);
    }

    /** Copies all of the root's buffer to those of the other ranks. */
    public void bcast(Object buf, int root) {
        if (buf instanceof Object[] objects) {
            Bcast(buf, 0, objects.length, MPI.OBJECT, root);
        } else {
            bcast(buf, count(buf), type(buf), root);
        }
    }

    /** Collects all of each {@code sendbuf} at the root; the others may pass a null recvbuf. */
    public void gather(Object sendbuf, Object recvbuf, int root) {
        Datatype type = type(sendbuf);
        if (sendbuf instanceof Object[] objects) {
            Gather(sendbuf, 0, objects.length, type, recvbuf, 0, objects.length, type, root);
        } else {
            gather(sendbuf, count(sendbuf), type, recvbuf, count(sendbuf), type, root);
        }
    }

    /** Fills each {@code recvbuf} from the root's {@code sendbuf}; the others may pass null. */
    public void scatter(Object sendbuf, Object recvbuf, int root) {
        Datatype type = type(recvbuf);
        if (recvbuf instanceof Object[] objects) {
            Scatter(sendbuf, 0, objects.length, type, recvbuf, 0, objects.length, type, root);
        } else {
            scatter(sendbuf, count(recvbuf), type, recvbuf, count(recvbuf), type, root);
        }
    }

    /** Collects all of each {@code sendbuf} on every rank. */
    public void allGather(Object sendbuf, Object recvbuf) {
        Datatype type = type(sendbuf);
        if (sendbuf instanceof Object[] objects) {
            Allgather(sendbuf, 0, objects.length, type, recvbuf, 0, objects.length, type);
        } else {
            allGather(sendbuf, count(sendbuf), type, recvbuf, count(sendbuf), type);
        }
    }

    /** Reduces all of each {@code sendbuf} into the root's {@code recvbuf}. */
    public void reduce(Object sendbuf, Object recvbuf, Op op, int root) {
        if (sendbuf instanceof Object[] objects) {
            Reduce(sendbuf, 0, recvbuf, 0, objects.length, MPI.OBJECT, op, root);
        } else {
            reduce(sendbuf, recvbuf, count(sendbuf), type(sendbuf), op, root);
        }
    }

    /** Reduces all of each {@code sendbuf} into every {@code recvbuf}. */
    public void allReduce(Object sendbuf, Object recvbuf, Op op) {
        if (sendbuf instanceof Object[] objects) {
            Allreduce(sendbuf, 0, recvbuf, 0, objects.length, MPI.OBJECT, op);
        } else {
            allReduce(sendbuf, recvbuf, count(sendbuf), type(sendbuf), op);
        }
    }

    /** Reduces all of a buffer in place. */
    public void allReduce(Object buf, Op op) {
        allReduce(buf, buf, op);
    }

    /**
     * Sends a block of a {@code double[][]}, or another primitive matrix, straight from its rows.
     * The message is {@code rows * columns} elements, row by row, so a flat array can receive it.
     *
     * @param row the index of the block's first row
     * @param column the index of its first column
     */
    public void sendBlock(Object[] matrix, int row, int column, int rows, int columns, int dest,
            int tag) {
        iSendBlock(matrix, row, column, rows, columns, dest, tag).waitFor();
    }

    /** Receives into a block of a matrix, row by row; see {@link #sendBlock}. */
    public Status recvBlock(Object[] matrix, int row, int column, int rows, int columns,
            int source, int tag) {
        return iRecvBlock(matrix, row, column, rows, columns, source, tag).waitStatus();
    }

    /** Starts {@link #sendBlock}. */
    public Request iSendBlock(Object[] matrix, int row, int column, int rows, int columns,
            int dest, int tag) {
        return new Request(
                post(Native.ISEND, View.ofRows(matrix, row, rows, column, columns), dest, tag));
    }

    /** Starts {@link #recvBlock}. */
    public Request iRecvBlock(Object[] matrix, int row, int column, int rows, int columns,
            int source, int tag) {
        return new Request(
                post(Native.IRECV, View.ofRows(matrix, row, rows, column, columns), source, tag));
    }

    private static long count(Object buf) {
        if (buf instanceof Buffer buffer) {
            return buffer.capacity();
        }
        return Segments.isSegment(buf) ? Segments.byteSize(buf)
                : buf != null && buf.getClass().isArray() ? Array.getLength(buf) : 0;
    }

    /** What is no buffer gets a datatype too, and is refused where all others are. */
    private static Datatype type(Object buf) {
        Element element = Element.of(Arguments.present(buf, "the buffer"));
        return element != null ? Datatype.of(element)
                : buf instanceof Object[] ? MPI.OBJECT : MPI.BYTE;
    }
}
