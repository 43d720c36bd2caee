package mpi;

/** A number of elements that may be too large for an {@code int}. */
public final class Count implements Comparable<Object> {
    private long count;

    /** Wraps a number. */
    public Count(long count) {
        this.count = count;
    }

    /** The number. */
    public long getCount() {
        return count;
    }

    /** Replaces the number. */
    public void setCount(long count) {
        this.count = count;
    }

    @Override
    public int compareTo(Object other) {
        return Long.compare(count, ((Count) other).count);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Count that && count == that.count;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(count);
    }

    @Override
    public String toString() {
        return Long.toString(count);
    }
}
