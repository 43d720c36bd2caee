/** The one class of MPJ Express's device layer that shows in its {@code mpi} package. */
package mpjdev;
