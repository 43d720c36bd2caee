! test: ranks=2 sources=assertions.f90 flags=-O2
! The mpi module, used as older programs use it.
program mpi_module_test
  use, intrinsic :: iso_c_binding
  use mpi
  use assertions
  implicit none
  integer :: me, peer, ierror

  call MPI_Init(ierror)
  call MPI_Comm_rank(comm=MPI_COMM_WORLD, rank=me, ierror=ierror)
  peer = 1 - me
  call sections()
  call sequence_association()
  call without_asynchronous()
  call memory()
  call MPI_Finalize(ierror)

contains

  subroutine sections()
    real(dp), asynchronous :: a(6, 50)
    real(dp) :: want(6, 50), theirs(6, 50)
    integer :: requests(2)
    call check(MPI_SUBARRAYS_SUPPORTED, 'MPI_SUBARRAYS_SUPPORTED')
    a = reshape(ramp(me, 300), shape(a))
    theirs = reshape(ramp(peer, 300), shape(a))
    want = a
    want(6, :) = theirs(2, :)
    want(4, :) = a(4, :) + theirs(4, :)
    call MPI_Irecv(a(6, :), 50, MPI_DOUBLE_PRECISION, peer, 0, MPI_COMM_WORLD, requests(1), ierror)
    call PMPI_Allreduce(MPI_IN_PLACE, a(4, :), 50, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, &
                        ierror)
    call PMPI_Isend(buf=a(2, :), count=50, datatype=MPI_DOUBLE_PRECISION, dest=peer, tag=0, &
                    comm=MPI_COMM_WORLD, request=requests(2), ierror=ierror)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
    call check(all(a == want), 'rows of a matrix')
  end subroutine

  ! An element stands for the array that starts there, and ranks need not agree.
  subroutine sequence_association()
    integer :: statuses(MPI_STATUS_SIZE, 2), counts(2, 2), table(2, 2), requests(2, 1), got
    call MPI_Sendrecv(me, 1, MPI_INTEGER, peer, 5, got, 1, MPI_INTEGER, peer, 5, MPI_COMM_WORLD, &
                      statuses(1, 2), ierror)
    call check(got == peer .and. statuses(MPI_TAG, 2) == 5, 'a status within an array')
    counts = reshape([1, 1, 3, 2], [2, 2])
    table = -1
    call MPI_Allgatherv(me, 1, MPI_INTEGER, table(1, 1), counts, counts(1, 2), MPI_INTEGER, &
                        MPI_COMM_WORLD, ierror)
    call check(all(table(:, 2) == [1, 0]), 'counts within a matrix')
    requests = MPI_REQUEST_NULL
    call MPI_Waitall(2, requests, statuses, ierror)
    call check(statuses(MPI_SOURCE, 2) == MPI_ANY_SOURCE, 'a matrix of requests')
  end subroutine

  ! The optimiser must neither keep `got` in a register nor drop the stores to `sent`.
  subroutine without_asynchronous()
    integer :: requests(2), sent, got, step
    got = 0
    call MPI_Recv_init(got, 1, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(1), ierror)
    call MPI_Send_init(sent, 1, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(2), ierror)
    do step = 1, 3
      sent = 10 * step + me
      got = -1
      call MPI_Startall(2, requests, ierror)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
      call check(got == 10 * step + peer, 'a buffer that is not ASYNCHRONOUS')
    end do
    call MPI_Request_free(requests(1), ierror)
    call MPI_Request_free(requests(2), ierror)
  end subroutine

  subroutine memory()
    integer(MPI_ADDRESS_KIND) :: as_integer
    type(c_ptr) :: as_pointer
    real(dp), pointer :: block(:)
    integer :: untouched(2), size
    call MPI_Alloc_mem(800_MPI_ADDRESS_KIND, MPI_INFO_NULL, as_pointer, ierror)
    call c_f_pointer(as_pointer, block, [100])
    call MPI_Buffer_attach(block, 800, ierror)
    untouched = 3
    call MPI_Buffer_detach(untouched, size, ierror)
    call check(size == 800 .and. all(untouched == 3), 'MPI_Buffer_detach stores no address')
    call MPI_Free_mem(block, ierror)
    call MPI_Alloc_mem(8_MPI_ADDRESS_KIND, MPI_INFO_NULL, as_integer, ierror)
    call c_f_pointer(transfer(as_integer, as_pointer), block, [1])
    call MPI_Free_mem(block, ierror)
    call check(ierror == MPI_SUCCESS, 'an address as an integer')
  end subroutine
end program
