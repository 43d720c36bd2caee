package mpi;

/** An ordered set of processes. No method communicates, and the caller frees the groups made. */
public final class Group implements Freeable {
    private int handle;

    Group(int handle) {
        this.handle = handle;
    }

    /** The number of members. */
    public int getSize() {
        return Native.groupQuery(Native.GROUP_SIZE, handle);
    }

    /** This process's rank, or {@code MPI.UNDEFINED} if it is no member. */
    public int getRank() {
        return Native.groupQuery(Native.GROUP_RANK, handle);
    }

    @Override
    public void free() {
        int freed = Native.groupQuery(Native.GROUP_FREE, handle);
        if (this != MPI.GROUP_EMPTY) {
            handle = freed;
        }
    }

    /** Whether the group has been freed. */
    public boolean isNull() {
        return handle == Handles.GROUP_NULL;
    }

    /** For each of {@code ranks1}, that process's rank in group 2, or {@code MPI.UNDEFINED}. */
    public static int[] translateRanks(Group group1, int[] ranks1, Group group2) {
        int[] ranks2 = new int[Arguments.length(ranks1, "ranks1")];
        Native.groupTranslate(handle(group1), ranks1, handle(group2), ranks2);
        return ranks2;
    }

    /**
     * {@code MPI.IDENT} for the same members in the same order, {@code MPI.SIMILAR} in another
     * order, and otherwise {@code MPI.UNEQUAL}.
     */
    public static int compare(Group group1, Group group2) {
        return Native.groupCombine(Native.GROUP_COMPARE, handle(group1), handle(group2));
    }

    /** The members of the first group, then the other members of the second. */
    public static Group union(Group group1, Group group2) {
        return combine(Native.GROUP_UNION, group1, group2);
    }

    /** The members of the first group that are in the second. */
    public static Group intersection(Group group1, Group group2) {
        return combine(Native.GROUP_INTERSECTION, group1, group2);
    }

    /** The members of the first group that are not in the second. */
    public static Group difference(Group group1, Group group2) {
        return combine(Native.GROUP_DIFFERENCE, group1, group2);
    }

    /** The members with these distinct ranks, in the order given. */
    public Group incl(int[] ranks) {
        return select(Native.GROUP_INCL, Arguments.present(ranks, "ranks"));
    }

    /** All members but those with these distinct ranks. */
    public Group excl(int[] ranks) {
        return select(Native.GROUP_EXCL, Arguments.present(ranks, "ranks"));
    }

    /** Like {@link #incl}, with ranks as {@code {first, last, stride}}, both ends included. */
    public Group rangeIncl(int[][] ranges) {
        return select(Native.GROUP_RANGE_INCL, flatten(ranges));
    }

    /** Like {@link #excl}, with ranks given as for {@link #rangeIncl}. */
    public Group rangeExcl(int[][] ranges) {
        return select(Native.GROUP_RANGE_EXCL, flatten(ranges));
    }

    /** mpiJava's {@link #getSize}. */
    public int Size() {
        return getSize();
    }

    /** mpiJava's {@link #getRank}. */
    public int Rank() {
        return getRank();
    }

    /** mpiJava's {@link #free}. */
    public void Free() {
        free();
    }

    /** mpiJava's {@link #translateRanks}. */
    public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2) {
        return translateRanks(group1, ranks1, group2);
    }

    /** mpiJava's {@link #compare}. */
    public static int Compare(Group group1, Group group2) {
        return compare(group1, group2);
    }

    /** mpiJava's {@link #union}. */
    public static Group Union(Group group1, Group group2) {
        return union(group1, group2);
    }

    /** mpiJava's {@link #intersection}. */
    public static Group Intersection(Group group1, Group group2) {
        return intersection(group1, group2);
    }

    /** mpiJava's {@link #difference}. */
    public static Group Difference(Group group1, Group group2) {
        return difference(group1, group2);
    }

    /** mpiJava's {@link #incl}. */
    public Group Incl(int[] ranks) {
        return incl(ranks);
    }

    /** mpiJava's {@link #excl}. */
    public Group Excl(int[] ranks) {
        return excl(ranks);
    }

    /** mpiJava's {@link #rangeIncl}. */
    public Group Range_incl(int[][] ranges) {
        return rangeIncl(ranges);
    }

    /** mpiJava's {@link #rangeExcl}. */
    public Group Range_excl(int[][] ranges) {
        return rangeExcl(ranges);
    }

    static int handle(Group group) {
        return group == null ? Handles.GROUP_NULL : group.handle;
    }

    private static Group combine(int procedure, Group group1, Group group2) {
        return new Group(Native.groupCombine(procedure, handle(group1), handle(group2)));
    }

    private Group select(int procedure, int[] ranks) {
        return new Group(Native.groupSelect(procedure, handle, ranks));
    }

    private static int[] flatten(int[][] ranges) {
        int[] flat = new int[Math.multiplyExact(3, Arguments.length(ranges, "ranges"))];
        for (int i = 0; i < ranges.length; i++) {
            Arguments.atLeast(ranges[i], "ranges[" + i + "]", 3, "of first, last and stride");
            System.arraycopy(ranges[i], 0, flat, 3 * i, 3);
        }
        return flat;
    }
}
