package mpi;

/** The point-to-point methods of {@link Comm} in mpiJava 1.2's spelling. */
abstract class ClassicMessaging extends Persisting {
    ClassicMessaging(int handle) {
        super(handle);
    }

    /** mpiJava's {@code send}, from element {@code offset} of the buffer. */
    public void Send(Object buf, int offset, int count, Datatype type, int dest, int tag) {
        send(Slice.of(buf, offset), count, type, dest, tag);
    }

    /** mpiJava's {@code iSend}, from element {@code offset} of the buffer. */
    public Request Isend(Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return iSend(Slice.of(buf, offset), count, type, dest, tag);
    }

    /** mpiJava's {@code sendInit}, from element {@code offset} of the buffer. */
    public Prequest Send_init(Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return sendInit(Slice.of(buf, offset), count, type, dest, tag);
    }

    /** mpiJava's {@code bSend}, from element {@code offset} of the buffer. */
    public void Bsend(Object buf, int offset, int count, Datatype type, int dest, int tag) {
        bSend(Slice.of(buf, offset), count, type, dest, tag);
    }

    /** mpiJava's {@code ibSend}, from element {@code offset} of the buffer. */
    public Request Ibsend(Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return ibSend(Slice.of(buf, offset), count, type, dest, tag);
    }

    /** mpiJava's {@code bSendInit}, from element {@code offset} of the buffer. */
    public Prequest Bsend_init(Object buf, int offset, int count, Datatype type, int dest,
            int tag) {
        return bSendInit(Slice.of(buf, offset), count, type, dest, tag);
    }

    /** mpiJava's {@code sSend}, from element {@code offset} of the buffer. */
    public void Ssend(Object buf, int offset, int count, Datatype type, int dest, int tag) {
        sSend(Slice.of(buf, offset), count, type, dest, tag);
    }

    /** mpiJava's {@code isSend}, from element {@code offset} of the buffer. */
    public Request Issend(Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return isSend(Slice.of(buf, offset), count, type, dest, tag);
    }

    /** mpiJava's {@code sSendInit}, from element {@code offset} of the buffer. */
    public Prequest Ssend_init(Object buf, int offset, int count, Datatype type, int dest,
            int tag) {
        return sSendInit(Slice.of(buf, offset), count, type, dest, tag);
    }

    /** mpiJava's {@code rSend}, from element {@code offset} of the buffer. */
    public void Rsend(Object buf, int offset, int count, Datatype type, int dest, int tag) {
        rSend(Slice.of(buf, offset), count, type, dest, tag);
    }

    /** mpiJava's {@code irSend}, from element {@code offset} of the buffer. */
    public Request Irsend(Object buf, int offset, int count, Datatype type, int dest, int tag) {
        return irSend(Slice.of(buf, offset), count, type, dest, tag);
    }

    /** mpiJava's {@code rSendInit}, from element {@code offset} of the buffer. */
    public Prequest Rsend_init(Object buf, int offset, int count, Datatype type, int dest,
            int tag) {
        return rSendInit(Slice.of(buf, offset), count, type, dest, tag);
    }

    /** mpiJava's {@code recv}, from element {@code offset} of the buffer. */
    public Status Recv(Object buf, int offset, int count, Datatype type, int source, int tag) {
        return recv(Slice.of(buf, offset), count, type, source, tag);
    }

    /** mpiJava's {@code iRecv}, from element {@code offset} of the buffer. */
    public Request Irecv(Object buf, int offset, int count, Datatype type, int source, int tag) {
        return iRecv(Slice.of(buf, offset), count, type, source, tag);
    }

    /** mpiJava's {@code recvInit}, from element {@code offset} of the buffer. */
    public Prequest Recv_init(Object buf, int offset, int count, Datatype type, int source,
            int tag) {
        return recvInit(Slice.of(buf, offset), count, type, source, tag);
    }

    /** mpiJava's {@code sendRecv}. */
    public Status Sendrecv(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
            int dest, int sendtag, Object recvbuf, int recvoffset, int recvcount,
            Datatype recvtype, int source, int recvtag) {
        Object send = Slice.of(sendbuf, sendoffset), recv = Slice.of(recvbuf, recvoffset);
        return sendRecv(send, sendcount, sendtype, dest, sendtag, recv, recvcount, recvtype,
                source, recvtag);
    }

    /** mpiJava's {@link #sendRecvReplace}. */
    public Status Sendrecv_replace(Object buf, int offset, int count, Datatype type, int dest,
            int sendtag, int source, int recvtag) {
        return sendRecvReplace(Slice.of(buf, offset), count, type, dest, sendtag, source, recvtag);
    }

    /** mpiJava's {@link #probe}. */
    public Status Probe(int source, int tag) {
        return probe(source, tag);
    }

    /** mpiJava's {@link #iProbe}. */
    public Status Iprobe(int source, int tag) {
        return iProbe(source, tag);
    }

    /** mpiJava's {@link #pack}. */
    public int Pack(Object inbuf, int offset, int incount, Datatype type, byte[] outbuf,
            int position) {
        return pack(Slice.of(inbuf, offset), incount, type, outbuf, position);
    }

    /** mpiJava's {@link #unpack}. */
    public int Unpack(byte[] inbuf, int position, Object outbuf, int offset, int outcount,
            Datatype type) {
        return unpack(inbuf, position, Slice.of(outbuf, offset), outcount, type);
    }

    /** MPJ Express's {@link #pack}. */
    public int Pack(Object inbuf, int offset, int incount, Datatype type, mpjbuf.Buffer outbuf,
            int position) {
        byte[] bytes = Arguments.present(outbuf, "outbuf").array();
        return Pack(inbuf, offset, incount, type, bytes, position);
    }

    /** MPJ Express's {@link #unpack}. */
    public int Unpack(mpjbuf.Buffer inbuf, int position, Object outbuf, int offset, int outcount,
            Datatype type) {
        byte[] bytes = Arguments.present(inbuf, "inbuf").array();
        return Unpack(bytes, position, outbuf, offset, outcount, type);
    }

    /** mpiJava's {@link #packSize}. */
    public int Pack_size(int incount, Datatype type) {
        return packSize(incount, type);
    }
}
