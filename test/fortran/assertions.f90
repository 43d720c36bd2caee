! Checks for tests in Fortran. One that fails says what, and ends the process with status 1.
module assertions
  implicit none
  integer, parameter :: dp = kind(1d0)
  character(40) :: current_case = ''
contains
  subroutine check(right, what)
    logical, intent(in) :: right
    character(*), intent(in) :: what
    if (right) return
    print '(4a)', 'failed: ', trim(current_case), ' ', what
    stop 1
  end subroutine

  ! The n values that a rank starts with.
  pure function ramp(rank, n)
    integer, intent(in) :: rank, n
    real(dp) :: ramp(n)
    integer :: i
    ramp = [(1d7 * (rank + 1) + i, i = 1, n)]
  end function
end module
