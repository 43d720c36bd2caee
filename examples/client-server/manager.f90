! Spawns workers, and has them add up the squares of 1 to 1000.
!
!     ./manager 3 ./worker
!     ./manager 3 java Worker
program manager
  use mpi_f08
  implicit none
  character(1024), allocatable :: words(:)  ! a blank one ends the list
  type(MPI_Comm) :: workers
  integer :: count, last, unused, total, i

  if (command_argument_count() < 2) error stop 'usage: manager WORKERS COMMAND [ARGUMENT...]'
  allocate (words(command_argument_count() + 1))
  do i = 1, size(words)
    call get_command_argument(i, words(i))
  end do
  read (words(1), *) count

  call MPI_Init()
  call MPI_Comm_spawn(words(2), words(3:), count, MPI_INFO_NULL, 0, MPI_COMM_SELF, workers, &
                      MPI_ERRCODES_IGNORE)
  last = 1000
  unused = 0
  call MPI_Bcast(last, 1, MPI_INTEGER, MPI_ROOT, workers)
  call MPI_Reduce(unused, total, 1, MPI_INTEGER, MPI_SUM, MPI_ROOT, workers)
  print '(a, i0, a, i0)', 'workers: ', count, ', sum: ', total
  call MPI_Comm_disconnect(workers)
  deallocate (words)
  call MPI_Finalize()
end program manager
