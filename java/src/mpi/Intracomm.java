package mpi;

/**
 * A communicator within one group. The methods that make communicators are collective, and a rank
 * that is left out gets one for which {@link #isNull} is true.
 */
public class Intracomm extends Joining {
    Intracomm(int handle) {
        super(handle);
    }

    /**
     * Makes a communicator for each colour, with its ranks ordered by key and then by old rank.
     *
     * @param colour not negative, or {@code MPI.UNDEFINED} to be left out
     */
    public Intracomm split(int colour, int key) {
        return new Intracomm(Carrier.spare(() ->
                Native.commSplit(handle, colour, key)));
    }

    /** Splits by a shared resource: {@link Comm#TYPE_SHARED} makes a communicator for each host. */
    public Intracomm splitType(int splitType, int key, Info info) {
        return new Intracomm(Carrier.spare(() ->
                Native.commSplitType(handle, splitType, key, Info.handle(info))));
    }

    /** Makes a communicator of a subgroup. All ranks of this communicator call it. */
    public Intracomm create(Group group) {
        return new Intracomm(Carrier.spare(() ->
                Native.commCreate(handle, Group.handle(group))));
    }

    /** Like {@link #create}, but only the members call it; the tag keeps concurrent calls apart. */
    public Intracomm createGroup(Group group, int tag) {
        return new Intracomm(Carrier.spare(() ->
                Native.commCreateGroup(handle, Group.handle(group), tag)));
    }

    /**
     * Makes a communicator of a group, most often from a {@link Session}. Its members call this
     * with one tag, which keeps concurrent calls apart.
     */
    public static Intracomm createFromGroup(Group group, String tag) {
        return createFromGroup(group, tag, null, MPI.ERRORS_RETURN);
    }

    /** The same, with hints and an error handler. */
    public static Intracomm createFromGroup(Group group, String tag, Info info,
            Errhandler errhandler) {
        return new Intracomm(fromGroups(false, group, 0, null, 0, tag, info, errhandler));
    }

    /**
     * Arranges the ranks as a grid, in row-major order. Ranks beyond its size are left out.
     *
     * @param periods whether each dimension wraps round
     * @param reorder whether a process may get another rank than it has here
     */
    public CartComm createCart(int[] dims, boolean[] periods, boolean reorder) {
        int[] flags = Arguments.flags(periods, "periods", Arguments.length(dims, "dims"));
        return new CartComm(Carrier.spare(() ->
                Native.cartCreate(handle, dims, flags, reorder)));
    }

    /**
     * Arranges the ranks as a graph that every rank describes in full.
     *
     * @param index for each node, the number of edges of it and of all nodes before it
     * @param edges the neighbours of node 0, then those of node 1, and so on
     */
    public GraphComm createGraph(int[] index, int[] edges, boolean reorder) {
        return new GraphComm(Carrier.spare(() ->
                Native.graphCreate(handle, GraphComm.checked(index, edges), edges, reorder)));
    }

    /**
     * Arranges the ranks as a directed graph, of which each rank may describe any edges.
     *
     * @param degrees for each of {@code sources}, how many edges from it follow
     * @param destinations the ends of the edges from the first source, then from the second, and so
     *     on
     * @param weights one for each destination
     */
    public GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations,
            int[] weights, Info info, boolean reorder) {
        return distGraph(sources, degrees, destinations, Arguments.present(weights, "weights"),
                info, reorder);
    }

    /** Makes a distributed graph without weights. */
    public GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations, Info info,
            boolean reorder) {
        return distGraph(sources, degrees, destinations, null, info, reorder);
    }

    /** Arranges the ranks as a directed graph, of which each rank gives its own edges. */
    public GraphComm createDistGraphAdjacent(int[] sources, int[] sourceWeights,
            int[] destinations, int[] destWeights, Info info, boolean reorder) {
        Arguments.atLeast(Arguments.present(sourceWeights, "sourceWeights"), "sourceWeights",
                Arguments.length(sources, "sources"), "source");
        Arguments.atLeast(Arguments.present(destWeights, "destWeights"), "destWeights",
                Arguments.length(destinations, "destinations"), "destination");
        return new GraphComm(Carrier.spare(() ->
                Native.distGraphCreateAdjacent(handle, sources, sourceWeights, destinations,
                        destWeights, Info.handle(info), reorder)));
    }

    /** Makes a distributed graph without weights from each rank's own edges. */
    public GraphComm createDistGraphAdjacent(int[] sources, int[] destinations, Info info,
            boolean reorder) {
        return new GraphComm(Carrier.spare(() ->
                Native.distGraphCreateAdjacent(handle, Arguments.present(sources, "sources"), null,
                        Arguments.present(destinations, "destinations"), null, Info.handle(info),
                        reorder)));
    }

    /** Gives rank <i>i</i> the reduction of the items of ranks 0 to <i>i</i>. */
    public void scan(Object sendbuf, Object recvbuf, long count, Datatype type, Op op) {
        reduce(Native.SCAN, BLOCKING, sendbuf, recvbuf, count, type, op);
    }

    /** The same, with {@code int} counts. */
    public void scan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) {
        scan(sendbuf, recvbuf, (long) count, type, op);
    }

    /** Starts {@link #scan(Object, Object, long, Datatype, Op)}. */
    public Request iScan(Object sendbuf, Object recvbuf, long count, Datatype type, Op op) {
        return reduce(Native.SCAN, NONBLOCKING, sendbuf, recvbuf, count, type, op);
    }

    /** The same, with {@code int} counts. */
    public Request iScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) {
        return iScan(sendbuf, recvbuf, (long) count, type, op);
    }

    /** Scans in place: the result replaces the items. */
    public void scan(Object buf, long count, Datatype type, Op op) {
        reduce(Native.SCAN, BLOCKING, buf, buf, count, type, op);
    }

    /** The same, with {@code int} counts. */
    public void scan(Object buf, int count, Datatype type, Op op) {
        scan(buf, (long) count, type, op);
    }

    /** Starts {@link #scan(Object, long, Datatype, Op)}. */
    public Request iScan(Object buf, long count, Datatype type, Op op) {
        return reduce(Native.SCAN, NONBLOCKING, buf, buf, count, type, op);
    }

    /** The same, with {@code int} counts. */
    public Request iScan(Object buf, int count, Datatype type, Op op) {
        return iScan(buf, (long) count, type, op);
    }

    /**
     * Gives rank <i>i</i> the reduction of the items of the ranks below it. Rank 0 gets nothing.
     */
    public void exScan(Object sendbuf, Object recvbuf, long count, Datatype type, Op op) {
        reduce(Native.EXSCAN, BLOCKING, sendbuf, recvbuf, count, type, op);
    }

    /** The same, with {@code int} counts. */
    public void exScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) {
        exScan(sendbuf, recvbuf, (long) count, type, op);
    }

    /** Starts {@link #exScan(Object, Object, long, Datatype, Op)}. */
    public Request iExScan(Object sendbuf, Object recvbuf, long count, Datatype type, Op op) {
        return reduce(Native.EXSCAN, NONBLOCKING, sendbuf, recvbuf, count, type, op);
    }

    /** The same, with {@code int} counts. */
    public Request iExScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) {
        return iExScan(sendbuf, recvbuf, (long) count, type, op);
    }

    /** An {@code exScan} in place: the result replaces the items. */
    public void exScan(Object buf, long count, Datatype type, Op op) {
        reduce(Native.EXSCAN, BLOCKING, buf, buf, count, type, op);
    }

    /** The same, with {@code int} counts. */
    public void exScan(Object buf, int count, Datatype type, Op op) {
        exScan(buf, (long) count, type, op);
    }

    /** Starts {@link #exScan(Object, long, Datatype, Op)}. */
    public Request iExScan(Object buf, long count, Datatype type, Op op) {
        return reduce(Native.EXSCAN, NONBLOCKING, buf, buf, count, type, op);
    }

    /** The same, with {@code int} counts. */
    public Request iExScan(Object buf, int count, Datatype type, Op op) {
        return iExScan(buf, (long) count, type, op);
    }

    /** Prepares a {@code scan} that can be started many times. */
    public Prequest scanInit(Object sendbuf, Object recvbuf, long count, Datatype type, Op op) {
        return (Prequest) reduce(Native.SCAN, PERSISTENT, sendbuf, recvbuf, count, type, op);
    }

    /** Prepares an {@code exScan} that can be started many times. */
    public Prequest exScanInit(Object sendbuf, Object recvbuf, long count, Datatype type, Op op) {
        return (Prequest) reduce(Native.EXSCAN, PERSISTENT, sendbuf, recvbuf, count, type, op);
    }

    /** mpiJava's {@link #split}; a rank that is left out gets null. */
    public Intracomm Split(int colour, int key) {
        return orNull(split(colour, key));
    }

    /** mpiJava's {@link #create}; a rank that is left out gets null. */
    public Intracomm Create(Group group) {
        return orNull(create(group));
    }

    /** mpiJava's {@link #createCart}; a rank that is left out gets null. */
    public Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) {
        return orNull(new Cartcomm(createCart(dims, periods, reorder).handle));
    }

    /** mpiJava's {@link #createGraph}; a rank that is left out gets null. */
    public Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
        return orNull(new Graphcomm(createGraph(index, edges, reorder).handle));
    }

    /** mpiJava's {@code scan}. */
    public void Scan(Object sendbuf, int sendoffset, Object recvbuf, int recvoffset, int count,
            Datatype type, Op op) {
        Object send = Slice.of(sendbuf, sendoffset), recv = Slice.of(recvbuf, recvoffset);
        if (Datatype.holdsObjects(type)) {
            objects().reduceEverywhere(send, count, type, op, getRank() + 1, recv, 0, count);
        } else {
            scan(send, recv, count, type, op);
        }
    }

    @Override
    public Intracomm clone() {
        return (Intracomm) super.clone();
    }

    @Override
    public Intracomm dup() {
        return (Intracomm) super.dup();
    }

    @Override
    public Intracomm iDup() {
        return (Intracomm) super.iDup();
    }

    @Override
    public Intracomm dupWithInfo(Info info) {
        return (Intracomm) super.dupWithInfo(info);
    }

    @Override
    Intracomm wrap(int copy) {
        return new Intracomm(copy);
    }

    private static <T extends Comm> T orNull(T comm) {
        return comm.isNull() ? null : comm;
    }

    private GraphComm distGraph(int[] sources, int[] degrees, int[] destinations, int[] weights,
            Info info, boolean reorder) {
        Arguments.atLeast(degrees, "degrees", Arguments.length(sources, "sources"), "source");
        int[] counted = new int[sources.length];
        long edges = 0;
        for (int i = 0; i < counted.length; i++) {
            counted[i] = degrees[i];
            edges += Math.max(counted[i], 0);
        }
        Arguments.atLeast(destinations, "destinations", edges, "edge");
        Arguments.atLeast(weights, "weights", weights == null ? 0 : edges, "edge");
        return new GraphComm(Carrier.spare(() ->
                Native.distGraphCreate(handle, sources, counted, destinations, weights,
                        Info.handle(info), reorder)));
    }
}
