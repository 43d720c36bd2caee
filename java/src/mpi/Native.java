package mpi;

import java.nio.Buffer;
import java.nio.charset.StandardCharsets;

/**
 * The native library. Objects travel as their handles and text as UTF-8. Procedures of one shape
 * share a method and are chosen by a constant, which javac passes on to C. The callers have checked
 * that arrays are long enough; all else is checked by the engine.
 */
final class Native {
    /** What a {@link View} is stored in. DIRECT is added to an element's code; ABSENT is null. */
    static final int BYTES = 0, BOOLEANS = 1, CHARS = 2, SHORTS = 3, INTS = 4, FLOATS = 5,
            LONGS = 6, DOUBLES = 7, DIRECT = 8, UNUSED = 16, ABSENT = 17, IN_PLACE = 18;

    static {
        Library.load();
    }

    private Native() {}

    static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, StandardCharsets.UTF_8);
    }

    /** With the zero that ends it in C. */
    static byte[] bytes(String text, String name) {
        if (Arguments.present(text, name).indexOf(0) >= 0) {
            throw MPIException.of(MPI.ERR_ARG, "%s contains the character U+0000", name);
        }
        return (text + '\0').getBytes(StandardCharsets.UTF_8);
    }

    // view.c
    static native Object bufferArray(Buffer buffer);
    static native long bufferAddress(Buffer buffer);

    // world.c
    static final int INITIALIZED = 0, FINALIZED = 1, QUERY_THREAD = 2, IS_THREAD_MAIN = 3;
    static native int ask(int procedure);
    static native int init(boolean withLevel, int required);
    static native void finish();
    static native void abort(int errorcode);
    static native double wtime();
    static native double wtick();
    static native byte[] libraryVersion();
    static native byte[] processorName();
    static native void attach(int size);
    static native void detach();

    // p2p.c
    static final int SEND = 0, BSEND = 1, SSEND = 2, RSEND = 3, ISEND = 4, IBSEND = 5, ISSEND = 6,
            IRSEND = 7, IRECV = 8, SEND_INIT = 9, BSEND_INIT = 10, SSEND_INIT = 11, RSEND_INIT = 12,
            RECV_INIT = 13;
    static native int post(Object holder, int storage, int offset, int length, int count, int type,
            int rank, int tag, int comm, int procedure);
    static native long recv(Object holder, int storage, int offset, int length, int count, int type,
            int source, int tag, int comm, int[] status);
    static native void sendRecv(View send, int dest, int sendtag, View recv, int source,
            int recvtag, int comm, int[] status);

    static final int PROBE = 0, IPROBE = 1, MPROBE = 2, IMPROBE = 3;
    static native boolean probe(int procedure, int source, int tag, int comm,
            int[] statusAndMessage);
    static native int matchedRecv(boolean blocking, View view, int[] statusAndMessage);

    static final int START = 0, STARTALL = 1, CANCEL = 2, REQUEST_FREE = 3, REQUEST_GET_STATUS = 4,
            WAIT = 5, WAITANY = 6, WAITALL = 7, WAITSOME = 8, TEST = 9, TESTANY = 10, TESTALL = 11,
            TESTSOME = 12;
    static native int complete(int procedure, int count, boolean withStatuses, int[] frame);

    // coll.c; the reductions are adjacent, and the neighbourhood collectives come last.
    static final int BARRIER = 0, BCAST = 1, GATHER = 2, GATHERV = 3, SCATTER = 4, SCATTERV = 5,
            ALLGATHER = 6, ALLGATHERV = 7, ALLTOALL = 8, ALLTOALLV = 9, ALLTOALLW = 10, REDUCE = 11,
            ALLREDUCE = 12, SCAN = 13, EXSCAN = 14, REDUCE_SCATTER_BLOCK = 15, REDUCE_SCATTER = 16,
            REDUCE_LOCAL = 17, NEIGHBOR_ALLGATHER = 18, NEIGHBOR_ALLGATHERV = 19,
            NEIGHBOR_ALLTOALL = 20, NEIGHBOR_ALLTOALLV = 21;
    static native int collective(int procedure, boolean blocking, View send, View recv, int op,
            Reduction reduction, int root, int comm);

    // datatype.c
    static final int TYPE_CONTIGUOUS = 0, TYPE_VECTOR = 1, TYPE_CREATE_HVECTOR = 2,
            TYPE_CREATE_RESIZED = 3, TYPE_DUP = 4;
    static native int typeRegular(int procedure, int count, int first, int second, int oldtype);

    static final int TYPE_INDEXED = 0, TYPE_CREATE_HINDEXED = 1, TYPE_CREATE_STRUCT = 2;
    static native int typeIndexed(int procedure, int[] lengths, int[] displacements, int[] types);

    static final int TYPE_COMMIT = 0, TYPE_FREE = 1, TYPE_SIZE = 2, TYPE_LB = 3, TYPE_EXTENT = 4,
            TYPE_TRUE_LB = 5, TYPE_TRUE_EXTENT = 6;
    static native long typeQuery(int procedure, int type);

    static final int GET_COUNT = 0, GET_ELEMENTS = 1, SET_ELEMENTS = 2;
    static native long statusCount(int procedure, long value, int type);

    static native int pack(boolean unpack, View items, View packed, int position, int comm);
    static native int packSize(int count, int type, int comm);

    // comm.c
    static final int COMM_SIZE = 0, COMM_RANK = 1, COMM_GROUP = 2, COMM_TEST_INTER = 3,
            COMM_REMOTE_SIZE = 4, COMM_REMOTE_GROUP = 5, COMM_GET_INFO = 6, COMM_GET_ERRHANDLER = 7,
            COMM_DUP = 8, COMM_FREE = 9, TOPO_TEST = 10, CARTDIM_GET = 11, GRAPH_NODES = 12,
            GRAPH_EDGES = 13, COMM_IN_DEGREE = 14, COMM_OUT_DEGREE = 15;
    static native int commQuery(int procedure, int comm);
    static native int commCompare(int comm1, int comm2);
    static native int commIdup(int comm, int[] request);
    static native int commDupWithInfo(int comm, int info);
    static native int commSplit(int comm, int color, int key);
    static native int commSplitType(int comm, int splitType, int key, int info);
    static native int commCreate(int comm, int group);
    static native int commCreateGroup(int comm, int group, int tag);
    static native int intercommCreate(int local, int localLeader, int peer, int remoteLeader,
            int tag);
    static native int intercommMerge(int comm, boolean high);
    static native void commSetInfo(int comm, int info);
    static native void commSetErrhandler(int comm, int errhandler);
    static native void commCallErrhandler(int comm, int errorcode);

    // topology.c; null weights mean that there are none.
    static native void dimsCreate(int nnodes, int[] dims);
    static native int cartCreate(int comm, int[] dims, int[] periods, boolean reorder);
    static native int cartMap(int comm, int[] dims, int[] periods);
    static native int cartSub(int comm, int[] remain);
    static native void cartGet(int comm, int[] dims, int[] periods, int[] coords);
    static native int cartRank(int comm, int[] coords);
    static native void cartCoords(int comm, int rank, int[] coords);
    static native void cartShift(int comm, int direction, int disp, int[] sourceAndDest);
    static native int graphCreate(int comm, int[] index, int[] edges, boolean reorder);
    static native int graphMap(int comm, int[] index, int[] edges);
    static native void graphGet(int comm, int[] index, int[] edges);
    static native int graphNeighbors(int comm, int rank, int[] neighbors);
    static native int distGraphCreate(int comm, int[] sources, int[] degrees, int[] destinations,
            int[] weights, int info, boolean reorder);
    static native int distGraphCreateAdjacent(int comm, int[] sources, int[] sourceWeights,
            int[] destinations, int[] destWeights, int info, boolean reorder);
    static native boolean distGraphNeighbors(int comm, int[] sources, int[] sourceWeights,
            int[] destinations, int[] destWeights);

    // group.c
    static final int GROUP_SIZE = 0, GROUP_RANK = 1, GROUP_FREE = 2;
    static native int groupQuery(int procedure, int group);

    static final int GROUP_COMPARE = 0, GROUP_UNION = 1, GROUP_INTERSECTION = 2,
            GROUP_DIFFERENCE = 3;
    static native int groupCombine(int procedure, int group1, int group2);

    static final int GROUP_INCL = 0, GROUP_EXCL = 1, GROUP_RANGE_INCL = 2, GROUP_RANGE_EXCL = 3;
    static native int groupSelect(int procedure, int group, int[] ranks);
    static native void groupTranslate(int group1, int[] ranks1, int group2, int[] ranks2);

    // info.c
    static final int INFO_GET_NKEYS = 0, INFO_DUP = 1, INFO_FREE = 2;
    static native int infoQuery(int procedure, int info);
    static native int infoCreate();
    static native void infoSet(int info, byte[] key, byte[] value);
    static native byte[] infoGet(int info, byte[] key);
    static native void infoDelete(int info, byte[] key);
    static native byte[] infoKey(int info, int n);

    // attribute.c
    static final int COMM = 0, DATATYPE = 1;
    static native int keyvalCreate(int kind);
    static native void keyvalFree(int kind, int keyval);
    static native void attributeSet(int kind, int handle, int keyval, byte[] value);
    static native Object attributeGet(int kind, int handle, int keyval);
    static native void attributeDelete(int kind, int handle, int keyval);
    static native void setName(int kind, int handle, byte[] name);
    static native byte[] getName(int kind, int handle);
}
