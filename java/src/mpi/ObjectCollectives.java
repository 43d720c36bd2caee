package mpi;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * Collectives of {@link MPI#OBJECT}. Each is one of lengths and then one of bytes. A reduction
 * gathers the operands and combines them in rank order.
 */
final class ObjectCollectives {
    private final Reducing comm;
    private final int peers;
    private final ClassLoader loader = Serial.callersLoader();

    /** One side of a collective: where the block for each rank is. */
    interface Blocks extends IntFunction<Items> {
        static Blocks even(Object buf, int count, Datatype type, String name) {
            return rank -> new Items(buf, (long) rank * count, count, type, name);
        }

        static Blocks uneven(Object buf, int[] counts, int[] displs, Datatype type, String name) {
            return rank -> {
                Arguments.atLeast(counts, "the array of counts of " + name, rank + 1, "rank");
                Arguments.atLeast(displs, "the array of displacements", rank + 1, "rank");
                return new Items(buf, displs[rank], counts[rank], type, name);
            };
        }
    }

    /** Messages, one after another. */
    private record Parcel(byte[] bytes, int[] lengths, int[] starts) {
        static Parcel withRoom(int[] lengths) {
            int[] starts = new int[lengths.length];
            long total = 0;
            for (int i = 0; i < lengths.length; total += lengths[i++]) {
                starts[i] = (int) total;
            }
            if (total > Serial.MOST_BYTES) {
                throw MPIException.of(MPI.ERR_COUNT, "the objects of all ranks take %d bytes; a "
                        + "collective holds at most %d", total, Serial.MOST_BYTES);
            }
            return new Parcel(new byte[(int) total], lengths, starts);
        }

        static Parcel of(Items[] blocks) {
            byte[][] messages = Arrays.stream(blocks).map(Items::bytes).toArray(byte[][]::new);
            Parcel parcel = withRoom(Arrays.stream(messages).mapToInt(m -> m.length).toArray());
            for (int i = 0; i < messages.length; i++) {
                System.arraycopy(messages[i], 0, parcel.bytes, parcel.starts[i],
                        parcel.lengths[i]);
            }
            return parcel;
        }
    }

    ObjectCollectives(Reducing comm) {
        this.comm = comm;
        peers = comm.shape().peers();
    }

    void bcast(Object buf, int count, Datatype type, int root) {
        Items items = new Items(buf, root == MPI.PROC_NULL ? 0 : count, type, "buf");
        byte[] bytes = comm.isRoot(root) ? items.bytes() : null;
        int[] length = {bytes == null ? 0 : bytes.length};
        comm.bcast(length, 1, MPI.INT, root);
        byte[] message = bytes == null ? new byte[length[0]] : bytes;
        comm.bcast(message, message.length, MPI.BYTE, root);
        if (bytes == null) {
            items.set(Serial.read(message, 0, message.length, loader));
        }
    }

    void gather(Blocks send, Blocks recv, int root) {
        Items[] blocks = resolve(recv, comm.isRoot(root));
        deliver(gathered(comm.isLeaf(root) ? send.apply(0).bytes() : new byte[0], root), blocks);
    }

    void scatter(Blocks send, Blocks recv, int root) {
        Items own = comm.isLeaf(root) ? recv.apply(0) : null;
        Parcel parcel = Parcel.of(resolve(send, comm.isRoot(root)));
        int[] length = new int[1];
        comm.scatter(parcel.lengths, 1, MPI.INT, length, 1, MPI.INT, root);
        byte[] message = new byte[length[0]];
        comm.scatterv(parcel.bytes, parcel.lengths, parcel.starts, MPI.BYTE, message,
                message.length, MPI.BYTE, root);
        if (own != null) {
            own.set(Serial.read(message, 0, message.length, loader));
        }
    }

    void allGather(Blocks send, Blocks recv) {
        Items[] blocks = resolve(recv, true);
        deliver(allGathered(send.apply(0).bytes()), blocks);
    }

    void allToAll(Blocks send, Blocks recv) {
        Items[] blocks = resolve(recv, true);
        Parcel out = Parcel.of(resolve(send, true));
        int[] lengths = new int[peers];
        comm.allToAll(out.lengths, 1, MPI.INT, lengths, 1, MPI.INT);
        Parcel in = Parcel.withRoom(lengths);
        comm.allToAllv(out.bytes, out.lengths, out.starts, MPI.BYTE, in.bytes, in.lengths,
                in.starts, MPI.BYTE);
        deliver(in, blocks);
    }

    void reduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root) {
        UserFunction function = op(op);
        Items result = comm.isRoot(root) ? new Items(recvbuf, count, type, "recvbuf") : null;
        Parcel operands = gathered(comm.isLeaf(root)
                ? new Items(sendbuf, count, type, "sendbuf").bytes() : new byte[0], root);
        if (result != null) {
            result.set(combine(operands, peers, recvbuf, count, type, function));
        }
    }

    void reduceScatter(Object sendbuf, Object recvbuf, int[] counts, Datatype type, Op op) {
        int rank = comm.shape().rank(), size = comm.shape().size();
        Arguments.atLeast(counts, "recvcounts", size, "rank");
        long total = Arrays.stream(counts, 0, size).asLongStream().sum();
        if (total > Serial.MOST_OBJECTS || Arrays.stream(counts, 0, size).anyMatch(n -> n < 0)) {
            throw MPIException.of(MPI.ERR_COUNT, "recvcounts must be 0 or more, and add up to at "
                    + "most %d", Serial.MOST_OBJECTS);
        }
        reduceEverywhere(sendbuf, (int) total, type, op, peers, recvbuf,
                Arrays.stream(counts, 0, rank).sum(), counts[rank]);
    }

    /** Gives this rank its share, from item {@code first}, of some ranks' reduction. */
    void reduceEverywhere(Object sendbuf, int count, Datatype type, Op op, int ranks,
            Object recvbuf, int first, int share) {
        UserFunction function = op(op);
        Items result = new Items(recvbuf, share, type, "recvbuf");
        Parcel operands = allGathered(new Items(sendbuf, count, type, "sendbuf").bytes());
        Object[] all = combine(operands, ranks, sendbuf, count, type, function);
        result.set(Arrays.copyOfRange(all, first * type.Size(), (first + share) * type.Size()));
    }

    private static UserFunction op(Op op) {
        UserFunction function = op == null ? null : op.function();
        if (function == null) {
            throw MPIException.of(MPI.ERR_OP, "op has no user function, which MPI.OBJECT needs");
        }
        return function;
    }

    /** The function gets arrays of the class of {@code buf}, laid out by the datatype. */
    private Object[] combine(Parcel operands, int ranks, Object buf, int count, Datatype type,
            UserFunction function) {
        if (count == 0) {
            return new Object[0];
        }
        Reduction.checkForwards(type);
        Class<?> element = Slice.whole(buf).getClass().getComponentType();
        int length = (count - 1) * type.Extent() + type.getTrueLb() + type.getTrueExtent();
        Object left = null;
        for (int rank = 0; rank < ranks; rank++) {
            Object right = Array.newInstance(element, length);
            new Items(right, count, type, "sendbuf").set(read(operands, rank));
            try {
                if (left != null) {
                    function.call(left, right, count, type);
                }
            } catch (RuntimeException thrown) {
                throw Reduction.failed(thrown);
            }
            left = right;
        }
        return new Items(left, count, type, "recvbuf").get();
    }

    private Items[] resolve(Blocks blocks, boolean matter) {
        Items[] items = new Items[matter ? peers : 0];
        Arrays.setAll(items, blocks);
        return items;
    }

    private Parcel gathered(byte[] message, int root) {
        int[] lengths = new int[peers];
        comm.gather(new int[] {message.length}, 1, MPI.INT, lengths, 1, MPI.INT, root);
        Parcel all = Parcel.withRoom(lengths);
        comm.gatherv(message, message.length, MPI.BYTE, all.bytes, all.lengths, all.starts,
                MPI.BYTE, root);
        return all;
    }

    private Parcel allGathered(byte[] message) {
        int[] lengths = new int[peers];
        comm.allGather(new int[] {message.length}, 1, MPI.INT, lengths, 1, MPI.INT);
        Parcel all = Parcel.withRoom(lengths);
        comm.allGatherv(message, message.length, MPI.BYTE, all.bytes, all.lengths, all.starts,
                MPI.BYTE);
        return all;
    }

    private Object[] read(Parcel parcel, int rank) {
        return Serial.read(parcel.bytes, parcel.starts[rank], parcel.lengths[rank], loader);
    }

    /** Stores every block, or none. */
    private void deliver(Parcel parcel, Items[] blocks) {
        Object[][] objects = new Object[blocks.length][];
        for (int rank = 0; rank < blocks.length; rank++) {
            objects[rank] = read(parcel, rank);
            blocks[rank].check(objects[rank]);
        }
        for (int rank = 0; rank < blocks.length; rank++) {
            blocks[rank].set(objects[rank]);
        }
    }
}
