/**
 * MPI for Java, with the classes and methods of Open MPI's {@code mpi} package. Start with
 * {@link mpi.MPI#Init} and {@link mpi.MPI#COMM_WORLD}.
 *
 * <h2>Buffers</h2>
 *
 * <p>A parameter of type {@code Object} that is named {@code buf}, {@code sendbuf} or the like
 * takes an array of a primitive type or a {@link java.nio.Buffer}, direct or not. Data start at its
 * index 0 and may reach its capacity: position and limit are neither used nor changed. To start
 * elsewhere, pass {@code MPI.slice(buf, offset)}. A datatype with negative displacements reaches
 * back into what the slice was cut from. Null stands for a buffer without elements.
 *
 * <p>The elements of a buffer must be those of its datatype, except that {@code byte[]} and
 * {@code ByteBuffer} can hold any datatype. Only the elements that are received are written.
 *
 * <p>Buffers are used in place. A request keeps its buffers alive; leave them alone until it has
 * completed.
 *
 * <h2>Errors</h2>
 *
 * <p>Any method may throw the unchecked {@link mpi.MPIException}. A call that is refused for its
 * arguments has moved no data.
 *
 * <h2>Threads</h2>
 *
 * <p>Any thread may call at any time, whichever thread level was asked for.
 */
package mpi;
