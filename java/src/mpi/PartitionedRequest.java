package mpi;

/**
 * A persistent send or receive whose buffer is handed over in parts. Once it is started, any
 * threads may call these methods, even while another waits for the request.
 */
public final class PartitionedRequest extends Prequest {
    PartitionedRequest(int handle) {
        super(handle, null);
    }

    /** Lets a partition of a send leave. It must not be changed until the request completes. */
    public void ready(int partition) {
        readyRange(partition, partition);
    }

    /** Like {@link #ready}, for the partitions from {@code low} to {@code high}, both included. */
    public void readyRange(int low, int high) {
        Native.partitionedReady(handle(), low, high, null);
    }

    /** Like {@link #ready}, for several partitions. If one is refused, none is marked. */
    public void readyList(int[] partitions) {
        Native.partitionedReady(handle(), 0, 0, Arguments.present(partitions, "partitions"));
    }

    /** Whether a partition of a receive is in the buffer. */
    public boolean hasArrived(int partition) {
        return Native.partitionedArrived(handle(), partition);
    }
}
