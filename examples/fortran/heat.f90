! Heat spreading through a plate whose top edge is hot and whose other edges are cold.
!
!     mpifort -O2 heat.f90 -o heat && mpirun -n 4 ./heat
!
! Each rank owns a block of the plate, framed by a halo: copies of its neighbours' nearest cells.
! The output is the same on any number of ranks, and from the C and Java programs.
program heat
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_f08
  implicit none
  integer, parameter :: plate_rows = 96, plate_columns = 128, steps = 2000, report_every = 500
  real(real64), parameter :: hot = 100, billion = 1000000000

  type(MPI_Comm) :: grid
  integer :: up, down, left, right  ! ranks; MPI_PROC_NULL at the plate's edges
  integer :: rows, columns          ! without the halo
  real(real64), allocatable, asynchronous :: t(:, :)
  integer :: step

  call MPI_Init()
  call create_block()
  do step = 1, steps
    call exchange_halo()
    call advance()
    if (mod(step, report_every) == 0) call report()
  end do
  deallocate(t)
  call MPI_Comm_free(grid)
  call MPI_Finalize()

contains

  ! How many of `cells` fall to one of `parts`.
  integer function share(cells, parts, part)
    integer, intent(in) :: cells, parts, part
    share = cells / parts + merge(1, 0, part < mod(cells, parts))
  end function

  subroutine create_block()
    integer :: ranks, dims(2), coords(2)
    logical :: periods(2)
    dims = 0
    periods = .false.
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call MPI_Dims_create(ranks, 2, dims)
    call MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, .true., grid)
    call MPI_Cart_get(grid, 2, dims, periods, coords)
    call MPI_Cart_shift(grid, 0, 1, up, down)
    call MPI_Cart_shift(grid, 1, 1, left, right)

    rows = share(plate_rows, dims(1), coords(1))
    columns = share(plate_columns, dims(2), coords(2))
    allocate(t(0:rows + 1, 0:columns + 1), source=0.0_real64)
    ! Nothing is received at the plate's edges, so the halo there keeps the edge's temperature.
    if (up == MPI_PROC_NULL) t(0, :) = hot
  end subroutine

  ! A row is strided in memory, yet needs neither a datatype nor a copy.
  subroutine exchange_halo()
    type(MPI_Datatype), parameter :: double = MPI_DOUBLE_PRECISION
    type(MPI_Request) :: requests(8)
    call MPI_Irecv(t(0, 1:columns), columns, double, up, 0, grid, requests(1))
    call MPI_Irecv(t(rows + 1, 1:columns), columns, double, down, 0, grid, requests(2))
    call MPI_Irecv(t(1:rows, 0), rows, double, left, 0, grid, requests(3))
    call MPI_Irecv(t(1:rows, columns + 1), rows, double, right, 0, grid, requests(4))
    call MPI_Isend(t(1, 1:columns), columns, double, up, 0, grid, requests(5))
    call MPI_Isend(t(rows, 1:columns), columns, double, down, 0, grid, requests(6))
    call MPI_Isend(t(1:rows, 1), rows, double, left, 0, grid, requests(7))
    call MPI_Isend(t(1:rows, columns), rows, double, right, 0, grid, requests(8))
    call MPI_Waitall(8, requests, MPI_STATUSES_IGNORE)
  end subroutine

  ! Each cell takes the mean of its four neighbours. The parentheses fix the order of the sum, so
  ! every language and processor gets the same bits.
  subroutine advance()
    t(1:rows, 1:columns) = 0.25_real64 * ((t(0:rows - 1, 1:columns) + t(2:rows + 1, 1:columns)) &
                                          + (t(1:rows, 0:columns - 1) + t(1:rows, 2:columns + 1)))
  end subroutine

  ! Temperatures are summed in whole billionths of a degree: integers add up alike in any order.
  subroutine report()
    integer(int64) :: billionths(rows, columns), plate_sum, plate_peak
    integer :: rank
    billionths = int(t(1:rows, 1:columns) * billion, int64)
    call MPI_Reduce(sum(billionths), plate_sum, 1, MPI_INTEGER8, MPI_SUM, 0, grid)
    call MPI_Reduce(maxval(billionths), plate_peak, 1, MPI_INTEGER8, MPI_MAX, 0, grid)
    call MPI_Comm_rank(grid, rank)
    if (rank == 0) print '("step ", i4, ": mean ", f12.9, ", hottest ", f12.9)', step, &
      real(plate_sum / (plate_rows * plate_columns), real64) / billion, &
      real(plate_peak, real64) / billion
  end subroutine
end program
