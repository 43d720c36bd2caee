package mpi;

/** A graph in the form that {@link Intracomm#createGraph} takes. */
public final class GraphParms {
    /** mpiJava's {@link #getIndex}. */
    public final int[] index;
    /** mpiJava's {@link #getEdge}. */
    public final int[] edges;

    GraphParms(int[] index, int[] edges) {
        this.index = index;
        this.edges = edges;
    }

    /** The number of nodes. */
    public int getIndexCount() {
        return index.length;
    }

    /** The number of edges of nodes 0 to {@code i}. */
    public int getIndex(int i) {
        return index[i];
    }

    /** The number of edges of all nodes. */
    public int getEdgeCount() {
        return edges.length;
    }

    /** The node that edge {@code i} leads to. */
    public int getEdge(int i) {
        return edges[i];
    }
}
