package mpi;

/** Hints, as keys with values. It may be used before MPI starts and after it ends. */
public final class Info implements Freeable, Cloneable {
    private int handle;

    /** Makes one without keys. */
    public Info() {
        this(Native.infoCreate());
    }

    Info(int handle) {
        this.handle = handle;
    }

    /** Adds a key or replaces its value. */
    public void set(String key, String value) {
        Native.infoSet(handle, Native.bytes(key, "key"), Native.bytes(value, "value"));
    }

    /** The key's value, or null if it has none. */
    public String get(String key) {
        return Native.text(Native.infoGet(handle, Native.bytes(key, "key")));
    }

    /** Removes a key, which must be there. */
    public void delete(String key) {
        Native.infoDelete(handle, Native.bytes(key, "key"));
    }

    /** The number of keys. */
    public int size() {
        return Native.infoQuery(Native.INFO_GET_NKEYS, handle);
    }

    /** Key number {@code i}, from 0. */
    public String getKey(int i) {
        return Native.text(Native.infoKey(handle, i));
    }

    /** The same as {@link #dup}. */
    @Override
    public Info clone() {
        return dup();
    }

    /** A copy, which the caller frees. */
    public Info dup() {
        return new Info(Native.infoQuery(Native.INFO_DUP, handle));
    }

    @Override
    public void free() {
        handle = Native.infoQuery(Native.INFO_FREE, handle);
    }

    /** Whether this is {@link MPI#INFO_NULL} or has been freed. */
    public boolean isNull() {
        return handle == Handles.INFO_NULL;
    }

    static int handle(Info info) {
        return info == null ? Handles.INFO_NULL : info.handle;
    }
}
