package mpi;

/** A communicator whose ranks form a graph, known to all ranks or distributed among them. */
public class GraphComm extends Intracomm {
    GraphComm(int handle) {
        super(handle);
    }

    /** The arguments of {@link Intracomm#createGraph}. Not for a distributed graph. */
    public GraphParms getDims() {
        int[] index = new int[Native.commQuery(Native.GRAPH_NODES, handle)];
        int[] edges = new int[Native.commQuery(Native.GRAPH_EDGES, handle)];
        Native.graphGet(handle, index, edges);
        return new GraphParms(index, edges);
    }

    /** The neighbours of any rank. Not for a distributed graph. */
    public int[] getNeighbors(int rank) {
        int[] neighbors = new int[Native.graphNeighbors(handle, rank, null)];
        Native.graphNeighbors(handle, rank, neighbors);
        return neighbors;
    }

    /** This rank's edges in a distributed graph. */
    public DistGraphNeighbors getDistGraphNeighbors() {
        int in = Native.commQuery(Native.COMM_IN_DEGREE, handle);
        int out = Native.commQuery(Native.COMM_OUT_DEGREE, handle);
        int[] sources = new int[in], sourceWeights = new int[in];
        int[] destinations = new int[out], destWeights = new int[out];
        boolean weighted = Native.distGraphNeighbors(handle, sources, sourceWeights, destinations,
                destWeights);
        return new DistGraphNeighbors(sources, sourceWeights, destinations, destWeights, weighted);
    }

    /** The rank that this process would have in such a graph, or {@code MPI.UNDEFINED}. */
    public int map(int[] index, int[] edges) {
        return Native.graphMap(handle, checked(index, edges), edges);
    }

    @Override
    public GraphComm clone() {
        return (GraphComm) super.clone();
    }

    @Override
    public GraphComm dup() {
        return (GraphComm) super.dup();
    }

    @Override
    public GraphComm iDup() {
        return (GraphComm) super.iDup();
    }

    @Override
    public GraphComm dupWithInfo(Info info) {
        return (GraphComm) super.dupWithInfo(info);
    }

    @Override
    GraphComm wrap(int copy) {
        return new GraphComm(copy);
    }

    /** A copy of {@code index} that points only at edges that are there. */
    static int[] checked(int[] index, int[] edges) {
        int[] copy = Arguments.present(index, "index").clone();
        for (int end : copy) {
            Arguments.atLeast(edges, "edges", end, "edge that index counts");
        }
        return copy;
    }
}
