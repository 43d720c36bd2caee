! A server that adds up arrays. It prints its port's name, and serves that many clients in turn.
!
!     ./server 1 | ./client 1
program server
  use, intrinsic :: iso_fortran_env, only: error_unit, output_unit
  use mpi_f08
  implicit none
  character(MPI_MAX_PORT_NAME) :: port
  character(16) :: argument
  type(MPI_Comm) :: client
  type(MPI_Status) :: status
  integer :: numbers(1000), clients, count, error, i

  argument = '1'
  if (command_argument_count() > 0) call get_command_argument(1, argument)
  read (argument, *) clients
  call MPI_Init()
  call MPI_Open_port(MPI_INFO_NULL, port)
  print '(a)', trim(port)
  flush (output_unit)

  do i = 1, clients
    call MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, client)
    ! So that a client's death does not end the server.
    call MPI_Comm_set_errhandler(client, MPI_ERRORS_RETURN)
    call MPI_Recv(numbers, size(numbers), MPI_INTEGER, 0, 0, client, status, error)
    if (error == MPI_SUCCESS) then
      call MPI_Get_count(status, MPI_INTEGER, count)
      call MPI_Send(sum(numbers(:count)), 1, MPI_INTEGER, 0, 0, client, error)
    end if
    if (error /= MPI_SUCCESS) write (error_unit, '(a)') 'lost a client'
    call MPI_Comm_disconnect(client, error)
  end do
  call MPI_Close_port(port)
  call MPI_Finalize()
end program server
