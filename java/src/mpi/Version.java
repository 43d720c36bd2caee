package mpi;

/** A version of the MPI standard. */
public final class Version {
    private final int version;
    private final int subVersion;

    Version(int version, int subVersion) {
        this.version = version;
        this.subVersion = subVersion;
    }

    /** The 5 of MPI 5.0. */
    public int getVersion() {
        return version;
    }

    /** The 0 of MPI 5.0. */
    public int getSubVersion() {
        return subVersion;
    }
}
