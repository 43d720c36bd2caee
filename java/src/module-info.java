/** Plait MPI for Java. The package {@link mpi} has the APIs of Open MPI and of mpiJava 1.2. */
module mpi {
    exports mpi;
    exports mpjbuf;
    exports mpjdev;
}
