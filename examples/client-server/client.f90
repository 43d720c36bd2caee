! Has the squares of 1 to 1000 added up by that many servers, whose ports' names it reads.
!
!     { ./server 1 & ./server 1; } | ./client 2
program client
  use mpi_f08
  implicit none
  integer, parameter :: numbers = 1000
  character(MPI_MAX_PORT_NAME) :: port
  character(16) :: argument
  type(MPI_Comm), allocatable :: servers(:)
  integer :: squares(numbers), count, first, last, part, total, i

  argument = '1'
  if (command_argument_count() > 0) call get_command_argument(1, argument)
  read (argument, *) count
  allocate (servers(count))
  squares = [(i * i, i = 1, numbers)]

  call MPI_Init()
  do i = 1, count
    read '(a)', port
    call MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, servers(i))
    first = (i - 1) * numbers / count + 1
    last = i * numbers / count
    call MPI_Send(squares(first:last), last - first + 1, MPI_INTEGER, 0, 0, servers(i))
  end do
  total = 0
  do i = 1, count
    call MPI_Recv(part, 1, MPI_INTEGER, 0, 0, servers(i), MPI_STATUS_IGNORE)
    total = total + part
    call MPI_Comm_disconnect(servers(i))
  end do
  print '(a, i0, a, i0)', 'servers: ', count, ', sum: ', total
  deallocate (servers)
  call MPI_Finalize()
end program client
