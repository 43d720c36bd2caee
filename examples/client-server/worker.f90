! Adds up its share of the squares for the manager that spawned it.
program worker
  use mpi_f08
  implicit none
  type(MPI_Comm) :: manager
  integer :: rank, ranks, last, unused, i

  call MPI_Init()
  call MPI_Comm_get_parent(manager)
  if (manager == MPI_COMM_NULL) error stop 'start a worker through a manager'
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call MPI_Bcast(last, 1, MPI_INTEGER, 0, manager)
  call MPI_Reduce(sum([(i * i, i = rank + 1, last, ranks)]), unused, 1, MPI_INTEGER, MPI_SUM, 0, &
                  manager)
  call MPI_Comm_disconnect(manager)
  call MPI_Finalize()
end program worker
