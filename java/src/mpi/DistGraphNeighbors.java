package mpi;

/** One rank's edges in a distributed graph, in the order that neighbourhood collectives use. */
public final class DistGraphNeighbors {
    private final int[] sources;
    private final int[] sourceWeights;
    private final int[] destinations;
    private final int[] destWeights;
    private final boolean weighted;

    DistGraphNeighbors(int[] sources, int[] sourceWeights, int[] destinations, int[] destWeights,
            boolean weighted) {
        this.sources = sources;
        this.sourceWeights = sourceWeights;
        this.destinations = destinations;
        this.destWeights = destWeights;
        this.weighted = weighted;
    }

    /** The number of edges into this rank. */
    public int getInDegree() {
        return sources.length;
    }

    /** The number of edges out of this rank. */
    public int getOutDegree() {
        return destinations.length;
    }

    /** Whether the graph was made with weights; if not, they read as 0. */
    public boolean isWeighted() {
        return weighted;
    }

    /** The rank at which incoming edge {@code i} starts. */
    public int getSource(int i) {
        return sources[i];
    }

    /** The weight of incoming edge {@code i}. */
    public int getSourceWeight(int i) {
        return sourceWeights[i];
    }

    /** The rank at which outgoing edge {@code i} ends. */
    public int getDestination(int i) {
        return destinations[i];
    }

    /** The weight of outgoing edge {@code i}. */
    public int getDestinationWeight(int i) {
        return destWeights[i];
    }
}
