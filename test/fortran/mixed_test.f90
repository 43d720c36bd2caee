! test: ranks=1 sources=assertions.f90,mixed.c
! C and the three Fortran interfaces in one program, and mpif.h in free form.
module c_half
  use, intrinsic :: iso_c_binding
  implicit none
  interface
    integer(c_int) function profiled_calls() bind(C)
      import
    end function
    subroutine check_ignored(status, statuses) bind(C)
      type(*) :: status(*), statuses(*)
    end subroutine
    subroutine check_ignored_f08(status, statuses) bind(C)
      type(*) :: status, statuses(*)
    end subroutine
    subroutine send_from_c(comm, datatype, request) bind(C)
      import
      integer(c_int), value :: comm, datatype
      integer(c_int) :: request
    end subroutine
    subroutine check_status(status) bind(C)
      type(*) :: status
    end subroutine
    subroutine check_attribute(key, want) bind(C)
      import
      integer(c_int), value :: key
      integer(c_intptr_t), value :: want
    end subroutine
  end interface
end module

subroutine with_include_file(comm)
  use c_half
  implicit none
  include 'mpif.h'
  integer :: comm, x(2), ierror
  x = 1
  call check_ignored(MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE)
  call MPI_Allreduce(MPI_IN_PLACE, x, 2, MPI_INTEGER, MPI_SUM, comm, ierror)
end subroutine

subroutine with_mpi_module(comm)
  use c_half
  use mpi
  implicit none
  integer :: comm, x(2, 2), ierror
  x = 1
  call check_ignored(MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE)
  call MPI_Allreduce(MPI_IN_PLACE, x, 4, MPI_INTEGER, MPI_SUM, comm, ierror)
end subroutine

program mixed_test
  use c_half
  use assertions
  use mpi_f08
  implicit none
  type(MPI_Comm) :: comm
  type(MPI_Request) :: request
  type(MPI_Status) :: status
  integer :: got(3), key

  call MPI_Init()
  call MPI_Comm_dup(MPI_COMM_SELF, comm)
  call check_ignored_f08(MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE)

  call send_from_c(comm%MPI_VAL, MPI_INTEGER%MPI_VAL, request%MPI_VAL)
  call MPI_Recv(got, 3, MPI_INTEGER, 0, MPI_ANY_TAG, comm, status)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call check(all(got == [5, 6, 7]), 'a message from C')
  call check_status(status)

  call with_include_file(comm%MPI_VAL)
  call with_mpi_module(comm%MPI_VAL)
  call MPI_Allreduce(MPI_IN_PLACE, got(2:3), 2, MPI_INTEGER, MPI_SUM, comm)
  call check(profiled_calls() == 3, 'a C profiler sees every interface')

  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, 0_MPI_ADDRESS_KIND)
  call MPI_Comm_set_attr(MPI_COMM_SELF, key, -5_MPI_ADDRESS_KIND)
  call check_attribute(key, -5_MPI_ADDRESS_KIND)
  call MPI_Comm_free(comm)
  call MPI_Finalize()
end program
