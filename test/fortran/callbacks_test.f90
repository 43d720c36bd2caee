! test: ranks=1,3 sources=assertions.f90
! The engine calls procedures that were given through mpi_f08.
module callbacks
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use assertions
  implicit none
  integer(MPI_ADDRESS_KIND), parameter :: wide = 2_MPI_ADDRESS_KIND**40
  integer(MPI_ADDRESS_KIND) :: deleted = 0, freed = 0
  integer :: key, raised = 0
  logical :: cancelled_when_complete = .true.
contains
  ! Joins decimal digits, so it does not commute.
  subroutine join(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: in(:), inout(:)
    call check(datatype == MPI_INTEGER, 'the datatype of an operation')
    call c_f_pointer(invec, in, [len])
    call c_f_pointer(inoutvec, inout, [len])
    inout = in * 10**(1 + int(log10(real(inout)))) + inout
  end subroutine

  subroutine join_large(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer(MPI_COUNT_KIND) :: len
    type(MPI_Datatype) :: datatype
    call check(len == 2, 'a large length')
    call join(invec, inoutvec, int(len), datatype)
  end subroutine

  subroutine add_state(oldcomm, keyval, extra_state, value_in, value_out, flag, ierror)
    type(MPI_Comm) :: oldcomm
    integer :: keyval, ierror
    integer(MPI_ADDRESS_KIND) :: extra_state, value_in, value_out
    logical :: flag
    flag = oldcomm == MPI_COMM_WORLD .and. keyval == key
    value_out = value_in + extra_state
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_deletion(comm, keyval, value, extra_state, ierror)
    type(MPI_Comm) :: comm
    integer :: keyval, ierror
    integer(MPI_ADDRESS_KIND) :: value, extra_state
    if (comm /= MPI_COMM_NULL .and. keyval == key .and. extra_state == wide) deleted = value
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_error(comm, code)
    type(MPI_Comm) :: comm
    integer :: code
    if (comm == MPI_COMM_WORLD) raised = code
  end subroutine

  subroutine query(extra_state, status, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    type(MPI_Status) :: status
    integer :: ierror
    status%MPI_TAG = int(extra_state - wide)
    call MPI_Status_set_cancelled(status, .true., ierror)
  end subroutine

  subroutine release(extra_state, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    integer :: ierror
    freed = extra_state
    ierror = MPI_SUCCESS
  end subroutine

  subroutine cancel(extra_state, complete, ierror)
    integer(MPI_ADDRESS_KIND) :: extra_state
    logical :: complete
    integer :: ierror
    if (extra_state == wide + 9) cancelled_when_complete = complete
    ierror = MPI_SUCCESS
  end subroutine
end module

program callbacks_test
  use callbacks
  implicit none
  call MPI_Init()
  call operations()
  call attributes()
  call error_handler()
  call generalized_request()
  call MPI_Finalize()
contains
  subroutine operations()
    type(MPI_Op) :: op
    integer :: me, ranks, digits(6), joined(2)
    call MPI_Comm_rank(MPI_COMM_WORLD, me)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call MPI_Op_create(join, .false., op)
    digits = me + [1, 2, 3, 4, 5, 6]
    call MPI_Allreduce(digits(::3), joined, 2, MPI_INTEGER, op, MPI_COMM_WORLD)
    call check(all(joined == merge([123, 456], [1, 4], ranks == 3)), 'an operation on a section')
    call MPI_Op_free(op)
    call MPI_Op_create_c(join_large, .false., op)
    joined = [3, 4]
    call MPI_Reduce_local([1, 2], joined, 2, MPI_INTEGER, op)
    call check(all(joined == [13, 24]), 'a large-count operation')
    call MPI_Op_free(op)
  end subroutine

  subroutine attributes()
    type(MPI_Comm) :: copy
    type(MPI_Datatype) :: first, second
    integer(MPI_ADDRESS_KIND) :: value
    integer :: kept, dropped
    logical :: found
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, found)
    call check(found .and. value == huge(0), 'a predefined attribute')
    call MPI_Comm_create_keyval(add_state, note_deletion, key, wide)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, wide + 1)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy)
    call MPI_Comm_get_attr(copy, key, value, found)
    call check(found .and. value == 2 * wide + 1, 'a copied attribute')
    call MPI_Comm_free(copy)
    call check(deleted == value, 'a deleted attribute')
    call MPI_Comm_delete_attr(MPI_COMM_WORLD, key)
    call MPI_Comm_free_keyval(key)

    call MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, kept, wide)
    call MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, dropped, wide)
    call MPI_Type_dup(MPI_REAL, first)
    call MPI_Type_set_attr(first, kept, -wide)
    call MPI_Type_set_attr(first, dropped, wide)
    call MPI_Type_dup(first, second)
    call MPI_Type_get_attr(second, kept, value, found)
    call check(found .and. value == -wide, 'MPI_TYPE_DUP_FN')
    call MPI_Type_get_attr(second, dropped, value, found)
    call check(.not. found, 'MPI_TYPE_NULL_COPY_FN')
    call MPI_Type_free(first)
    call MPI_Type_free(second)
  end subroutine

  subroutine error_handler()
    type(MPI_Errhandler) :: handler
    call MPI_Comm_create_errhandler(note_error, handler)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler)
    call MPI_Errhandler_free(handler)
    call MPI_Probe(0, -9, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call check(raised == MPI_ERR_TAG, 'an error handler')
  end subroutine

  subroutine generalized_request()
    type(MPI_Request) :: request
    type(MPI_Status) :: status
    logical :: cancelled
    call MPI_Grequest_start(query, release, cancel, wide + 9, request)
    call MPI_Cancel(request)
    call MPI_Grequest_complete(request)
    call MPI_Wait(request, status)
    call MPI_Test_cancelled(status, cancelled)
    call check(cancelled .and. status%MPI_TAG == 9, 'the status of a generalised request')
    call check(freed == wide + 9 .and. .not. cancelled_when_complete, 'its other callbacks')
  end subroutine
end program
