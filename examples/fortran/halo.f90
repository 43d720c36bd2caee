! The halo exchange of a 3-D grid, written twice: with plain array sections, and with buffers that
! are packed by hand. It checks both, and prints how long each takes.
!
!     mpifort -O2 halo.f90 -o halo && mpirun -n 2 ./halo [CELLS_PER_SIDE [EXCHANGES]]
program halo
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  implicit none
  type(MPI_Datatype), parameter :: double = MPI_DOUBLE_PRECISION
  integer, parameter :: trials = 7

  type(MPI_Comm) :: grid
  integer :: n, exchanges, rank
  integer :: below(3), above(3)  ! the neighbours along each axis
  real(real64), allocatable, asynchronous :: u(:, :, :), outgoing(:, :, :), incoming(:, :, :)
  type(MPI_Request) :: requests(12)
  real(real64) :: sections, packed
  integer :: trial

  call MPI_Init()
  n = argument(1, 64)
  exchanges = argument(2, 200)
  call create_grid()
  sections = huge(sections)
  packed = huge(packed)
  do trial = 1, trials
    sections = min(sections, seconds(by_hand=.false.))
    packed = min(packed, seconds(by_hand=.true.))
  end do
  if (rank == 0) print '(a, f10.1, a)', 'sections      ', sections * 1e6, ' us', &
                                        'packed by hand', packed * 1e6, ' us'
  deallocate(u, outgoing, incoming)
  call MPI_Comm_free(grid)
  call MPI_Finalize()

contains

  subroutine exchange_sections()
    call MPI_Irecv(u(0, 1:n, 1:n), n * n, double, below(1), 1, grid, requests(1))
    call MPI_Irecv(u(n + 1, 1:n, 1:n), n * n, double, above(1), 2, grid, requests(2))
    call MPI_Irecv(u(1:n, 0, 1:n), n * n, double, below(2), 3, grid, requests(3))
    call MPI_Irecv(u(1:n, n + 1, 1:n), n * n, double, above(2), 4, grid, requests(4))
    call MPI_Irecv(u(1:n, 1:n, 0), n * n, double, below(3), 5, grid, requests(5))
    call MPI_Irecv(u(1:n, 1:n, n + 1), n * n, double, above(3), 6, grid, requests(6))
    call MPI_Isend(u(n, 1:n, 1:n), n * n, double, above(1), 1, grid, requests(7))
    call MPI_Isend(u(1, 1:n, 1:n), n * n, double, below(1), 2, grid, requests(8))
    call MPI_Isend(u(1:n, n, 1:n), n * n, double, above(2), 3, grid, requests(9))
    call MPI_Isend(u(1:n, 1, 1:n), n * n, double, below(2), 4, grid, requests(10))
    call MPI_Isend(u(1:n, 1:n, n), n * n, double, above(3), 5, grid, requests(11))
    call MPI_Isend(u(1:n, 1:n, 1), n * n, double, below(3), 6, grid, requests(12))
    call MPI_Waitall(12, requests, MPI_STATUSES_IGNORE)
  end subroutine

  subroutine exchange_packed()
    integer :: sources(6), destinations(6), axis, face
    sources = [(below(axis), above(axis), axis = 1, 3)]
    destinations = [(above(axis), below(axis), axis = 1, 3)]
    do face = 1, 6
      call MPI_Irecv(incoming(:, :, face), n * n, double, sources(face), face, grid, requests(face))
    end do
    outgoing(:, :, 1) = u(n, 1:n, 1:n)
    outgoing(:, :, 2) = u(1, 1:n, 1:n)
    outgoing(:, :, 3) = u(1:n, n, 1:n)
    outgoing(:, :, 4) = u(1:n, 1, 1:n)
    outgoing(:, :, 5) = u(1:n, 1:n, n)
    outgoing(:, :, 6) = u(1:n, 1:n, 1)
    do face = 1, 6
      call MPI_Isend(outgoing(:, :, face), n * n, double, destinations(face), face, grid, &
                     requests(6 + face))
    end do
    call MPI_Waitall(12, requests, MPI_STATUSES_IGNORE)
    u(0, 1:n, 1:n) = incoming(:, :, 1)
    u(n + 1, 1:n, 1:n) = incoming(:, :, 2)
    u(1:n, 0, 1:n) = incoming(:, :, 3)
    u(1:n, n + 1, 1:n) = incoming(:, :, 4)
    u(1:n, 1:n, 0) = incoming(:, :, 5)
    u(1:n, 1:n, n + 1) = incoming(:, :, 6)
  end subroutine

  ! The time of one exchange on the slowest rank.
  real(real64) function seconds(by_hand)
    logical, intent(in) :: by_hand
    integer :: i
    u = -1
    u(1:n, 1:n, 1:n) = rank
    call MPI_Barrier(grid)
    seconds = MPI_Wtime()
    do i = 1, exchanges
      if (by_hand) then
        call exchange_packed()
      else
        call exchange_sections()
      end if
    end do
    seconds = (MPI_Wtime() - seconds) / exchanges
    call MPI_Allreduce(MPI_IN_PLACE, seconds, 1, double, MPI_MAX, grid)
    if (any(nint(u(0, 1:n, 1:n)) /= below(1) .or. nint(u(n + 1, 1:n, 1:n)) /= above(1) .or. &
            nint(u(1:n, 0, 1:n)) /= below(2) .or. nint(u(1:n, n + 1, 1:n)) /= above(2) .or. &
            nint(u(1:n, 1:n, 0)) /= below(3) .or. nint(u(1:n, 1:n, n + 1)) /= above(3))) &
      error stop 'a halo does not hold its neighbour''s cells'
  end function

  subroutine create_grid()
    integer :: ranks, dims(3), axis
    dims = 0
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call MPI_Dims_create(ranks, 3, dims)
    call MPI_Cart_create(MPI_COMM_WORLD, 3, dims, [.true., .true., .true.], .true., grid)
    call MPI_Comm_rank(grid, rank)
    do axis = 1, 3
      call MPI_Cart_shift(grid, axis - 1, 1, below(axis), above(axis))
    end do
    allocate(u(0:n + 1, 0:n + 1, 0:n + 1), outgoing(n, n, 6), incoming(n, n, 6))
  end subroutine

  integer function argument(position, default)
    integer, intent(in) :: position, default
    character(20) :: text
    integer :: status
    argument = default
    if (command_argument_count() < position) return
    call get_command_argument(position, text)
    read (text, *, iostat=status) argument
    if (status /= 0 .or. argument < 1) error stop 'the arguments must be positive integers'
  end function
end program
