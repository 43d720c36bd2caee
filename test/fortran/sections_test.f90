! test: ranks=2 sources=assertions.f90
! Array sections and other Fortran buffers. Every element of every array has its own value. A case
! states its result as an assignment to a copy, then compares whole arrays, so a write outside the
! section fails too.

module section_cases
  use mpi_f08
  use assertions
  implicit none
  type(MPI_Comm), parameter :: world = MPI_COMM_WORLD
  type(MPI_Datatype), parameter :: double = MPI_DOUBLE_PRECISION
  real(dp) :: a(60), m(9, 8)  ! module variables: safe across MPI_Wait without ASYNCHRONOUS
  real(dp) :: want_a(60), want_m(9, 8), their_a(60), their_m(9, 8)
  type(MPI_Request) :: req(2)
  integer :: me, peer
contains
  subroutine fill()
    a = ramp(me, size(a))
    m = -reshape(ramp(me, size(m)), shape(m))
    their_a = ramp(peer, size(a))
    their_m = -reshape(ramp(peer, size(m)), shape(m))
    want_a = a
    want_m = m
  end subroutine

  subroutine compare()
    call check(all(a == want_a), 'vector')
    call check(all(m == want_m), 'matrix')
  end subroutine

  ! Between MPI_Irecv and MPI_Isend: no receive can finish inside the call that starts it.
  subroutine posted()
    call MPI_Barrier(world)
  end subroutine

  subroutine finish()
    call MPI_Waitall(2, req, MPI_STATUSES_IGNORE)
  end subroutine

  subroutine strided()
    call MPI_Sendrecv(a(1:60:6), 10, double, peer, 0, a(2:30:3), 10, double, peer, 0, world, MPI_STATUS_IGNORE)
    want_a(2:30:3) = their_a(1:60:6)
  end subroutine

  subroutine reversed()
    call MPI_Sendrecv(a(20:1:-1), 20, double, peer, 0, m(8:2:-2, 7:3:-1), 20, double, peer, 0, world, &
                      MPI_STATUS_IGNORE)
    want_m(8:2:-2, 7:3:-1) = reshape(their_a(20:1:-1), [4, 5])
  end subroutine

  ! The outer stride equals the inner stride times the inner extent.
  subroutine every_other_row()
    real(dp) :: b(10, 4), theirs(10, 4)
    b = reshape(ramp(me, 40), shape(b))
    theirs = reshape(ramp(peer, 40), shape(b))
    call MPI_Sendrecv(b(::2, :), 20, double, peer, 0, a, 20, double, peer, 0, world, MPI_STATUS_IGNORE)
    want_a(:20) = reshape(theirs(::2, :), [20])
  end subroutine

  ! The shapes differ, and the message is shorter than the receiving section.
  subroutine submatrix()
    call MPI_Irecv(m(6:8, 2:7), 18, double, peer, 0, world, req(1))
    call posted()
    call MPI_Isend(m(1:2, 1:8), 16, double, peer, 0, world, req(2))
    call finish()
    want_m(6:8, 2:7) = reshape(their_m(1:2, :), [3, 6], pad=want_m(7:8, 7))
  end subroutine

  ! Large enough to travel in several fragments.
  subroutine block_3d()
    integer, parameter :: n = 70
    real(dp), allocatable, asynchronous :: u(:, :, :)
    real(dp), allocatable :: want(:, :, :), theirs(:, :, :)
    allocate(u(n, n, n), source=reshape(ramp(me, n**3), [n, n, n]))
    allocate(theirs(n, n, n), source=reshape(ramp(peer, n**3), [n, n, n]))
    allocate(want, source=u)
    want(40:68, 2:60:2, 3:69) = theirs(2:30, 11:40, 1:67)
    call MPI_Irecv(u(40:68, 2:60:2, 3:69), 29 * 30 * 67, double, peer, 0, world, req(1))
    call posted()
    call MPI_Isend(u(2:30, 11:40, 1:67), 29 * 30 * 67, double, peer, 0, world, req(2))
    call finish()
    call check(all(u == want), 'block')
  end subroutine

  subroutine component()
    type particle
      integer :: id
      real(dp) :: x, y
    end type
    type(particle), asynchronous :: p(60)
    p%id = 7
    p%x = a
    p%y = 0
    call MPI_Irecv(p(:)%y, 60, double, peer, 0, world, req(1))
    call posted()
    call MPI_Isend(p(:)%x, 60, double, peer, 0, world, req(2))
    call finish()
    call check(all(p%y == their_a), 'received component')
    call check(all(p%x == a .and. p%id == 7), 'other components')
  end subroutine

  subroutine complex_part()
    complex(dp), asynchronous :: z(60)
    z = cmplx(0, a, dp)
    call MPI_Irecv(z%re, 60, double, peer, 0, world, req(1))
    call posted()
    call MPI_Isend(a, 60, double, peer, 0, world, req(2))
    call finish()
    call check(all(z == cmplx(their_a, a, dp)), 'real parts')
  end subroutine

  ! One element of the array holds several items of the datatype.
  subroutine characters()
    character(5), asynchronous :: names(6), got(4)
    names = ['alpha', 'bravo', 'coral', 'delta', 'eagle', 'flint']
    got = '.....'
    call MPI_Irecv(got(:)(2:4), 12, MPI_CHARACTER, peer, 0, world, req(1))
    call posted()
    call MPI_Isend(names(1:5:2), 12, MPI_CHARACTER, peer, 0, world, req(2))
    call finish()
    call check(all(got == ['.alp.', '.hac.', '.ora.', '.lea.']), 'substrings')
  end subroutine

  subroutine zero_size()
    type(MPI_Status) :: status
    integer :: n
    call MPI_Irecv(m(5:4, ::2), 0, double, peer, 0, world, req(1))
    call MPI_Isend(a(9:1:2), 0, double, peer, 0, world, req(2))
    call MPI_Wait(req(1), status)
    call MPI_Wait(req(2), MPI_STATUS_IGNORE)
    call MPI_Get_count(status, double, n)
    call check(n == 0 .and. status%MPI_SOURCE == peer, 'status')
  end subroutine

  ! The count ends in the middle of a column, on both sides.
  subroutine short_count()
    call MPI_Sendrecv(m(1:3, 1:4), 7, double, peer, 0, m(5:8, 2:8:2), 7, double, peer, 0, world, MPI_STATUS_IGNORE)
    want_m(5:8, 2:4:2) = reshape([their_m(1:3, 1:2), their_m(1, 3), want_m(8, 4)], [4, 2])
  end subroutine

  ! An array element or an assumed-size array is only a starting address, as in Fortran 77.
  subroutine first_element()
    call MPI_Irecv(m(1, 3), 18, double, peer, 0, world, req(1))
    call posted()
    call pass_on(a)
    call finish()
    want_m(:, 3:4) = reshape(their_a(:18), [9, 2])
  contains
    subroutine pass_on(b)
      real(dp), asynchronous :: b(3, *)
      call MPI_Isend(b, 18, double, peer, 0, world, req(2))
    end subroutine
  end subroutine

  ! The datatype describes the section as if its elements were adjacent.
  subroutine datatype_on_section()
    type(MPI_Datatype) :: pairs
    call MPI_Type_vector(3, 2, 4, double, pairs)
    call MPI_Type_commit(pairs)
    call MPI_Sendrecv(a(1:30:3), 1, pairs, peer, 0, m(2:6, 3:4), 1, pairs, peer, 0, world, MPI_STATUS_IGNORE)
    call MPI_Type_free(pairs)
    want_m([2, 3, 6], 3) = their_a([1, 4, 13])
    want_m([2, 5, 6], 4) = their_a([16, 25, 28])
  end subroutine

  ! A blocking send may take an expression. Without its parentheses, a vector subscript crashes
  ! gfortran 12 when the procedure is BIND(C).
  subroutine expression()
    integer :: pick(4)
    pick = [9, 2, 40, 5]
    call MPI_Irecv(m(1:4, 1), 4, double, peer, 0, world, req(1))
    call MPI_Irecv(m(1:4, 2), 4, double, peer, 1, world, req(2))
    call MPI_Send((a(pick)), 4, double, peer, 0, world)
    call MPI_Send(2 * a(1:8:2), 4, double, peer, 1, world)
    call finish()
    want_m(1:4, 1) = their_a(pick)
    want_m(1:4, 2) = 2 * their_a(1:8:2)
  end subroutine

  subroutine nonblocking()
    call MPI_Irecv(m(9, :), 8, double, peer, 0, world, req(1))
    call posted()
    call MPI_Isend(m(2, :), 8, double, peer, 0, world, req(2))
    call finish()
    want_m(9, :) = their_m(2, :)
  end subroutine

  ! Each start reads the section afresh.
  subroutine persistent()
    integer :: step
    call MPI_Recv_init(m(9, :), 8, double, peer, 0, world, req(1))
    call MPI_Send_init(m(2, :), 8, double, peer, 0, world, req(2))
    do step = 1, 3
      m(2, :) = m(2, :) + 100
      want_m(2, :) = m(2, :)
      want_m(9, :) = their_m(2, :) + 100 * step
      call MPI_Startall(2, req)
      call finish()
      call check(all(m == want_m), 'after a start')
    end do
    call MPI_Request_free(req(1))
    call MPI_Request_free(req(2))
  end subroutine

  subroutine ibcast()
    call MPI_Ibcast(m(2:5, 3:7), 20, double, 0, world, req(1))
    call MPI_Wait(req(1), MPI_STATUS_IGNORE)
    if (me == 1) want_m(2:5, 3:7) = their_m(2:5, 3:7)
  end subroutine

  ! One datatype, two different layouts.
  subroutine iallreduce()
    call MPI_Iallreduce(a(1:24:3), m(4, :), 8, double, MPI_SUM, world, req(1))
    call MPI_Wait(req(1), MPI_STATUS_IGNORE)
    want_m(4, :) = want_a(1:24:3) + their_a(1:24:3)
  end subroutine

  subroutine in_place()
    call MPI_Allreduce(MPI_IN_PLACE, m(2:4, 2:6), 15, double, MPI_SUM, world)
    want_m(2:4, 2:6) = want_m(2:4, 2:6) + their_m(2:4, 2:6)
  end subroutine

  ! Displacements count elements of the section, not of the array under it.
  subroutine gatherv()
    call MPI_Gatherv(a(1:5:2), 2 + me, double, m(3, :), [2, 3], [5, 1], double, 0, world)
    if (me == 1) return
    want_m(3, 6:7) = want_a(1:3:2)
    want_m(3, 2:4) = their_a(1:5:2)
  end subroutine

  subroutine alltoall()
    call MPI_Alltoall(m(1, :), 4, double, m(7, :), 4, double, world)
    want_m(7, 4 * me + 1:4 * me + 4) = want_m(1, 4 * me + 1:4 * me + 4)
    want_m(7, 4 * peer + 1:4 * peer + 4) = their_m(1, 4 * me + 1:4 * me + 4)
  end subroutine

  subroutine bottom()
    type(MPI_Datatype) :: both
    integer(MPI_ADDRESS_KIND) :: at(2)
    call MPI_Get_address(a(11), at(1))
    call MPI_Get_address(m(:, 2), at(2))
    call MPI_Type_create_hindexed(2, [5, 9], at, double, both)
    call MPI_Type_commit(both)
    call MPI_Bcast(MPI_BOTTOM, 1, both, 0, world)
    call MPI_F_sync_reg(a)
    call MPI_F_sync_reg(m)
    call MPI_Type_free(both)
    if (me == 0) return
    want_a(11:15) = their_a(11:15)
    want_m(:, 2) = their_m(:, 2)
  end subroutine

  ! The sum needs more bits than a C long double has.
  subroutine real16_sum()
    integer, parameter :: qp = max(selected_real_kind(33), dp)
    real(qp) :: x(2), total(2)
    if (qp == dp) return  ! the compiler has no such kind
    x = [1 + me * 2.0_qp**(-100), 3.0_qp * (me + 1)]
    call MPI_Allreduce(x, total, 2, MPI_REAL16, MPI_SUM, world)
    call check(all(total == [2 + 2.0_qp**(-100), 9.0_qp]), 'sum')
  end subroutine

  ! Only through a wrapper do these compile with gfortran 12.
  subroutine polymorphic_and_subscripted()
    type point
      real(dp) :: x, y
    end type
    class(point), allocatable :: p
    integer :: pick(3)
    allocate(p, source=point(a(1), a(2)))
    call MPI_Bcast(p, 2, double, 0, world)
    call check(all([p%x, p%y] == ramp(0, 2)), 'class(point)')
    pick = [7, 1, 30]
    call MPI_Allreduce(a(pick), m(2, 1:3), 3, double, MPI_SUM, world)
    want_m(2, 1:3) = want_a(pick) + their_a(pick)
  end subroutine

  ! An element has the size of its dynamic type, but a component has only its own.
  subroutine polymorphic_arrays()
    type point
      real(dp) :: x
    end type
    type, extends(point) :: pair
      real(dp) :: y
    end type
    type(pair), target :: pairs(4)
    type(point), pointer :: parts(:)
    class(point), allocatable :: points(:)
    real(dp) :: got(4)
    integer :: i
    pairs = [(pair(i, -i), i = 1, 4)]
    allocate(points, source=pairs)
    call MPI_Allgather(points, 4, double, got, 4, double, MPI_COMM_SELF)
    call check(all(got == [1, -1, 2, -2]), 'class(point)')
    call MPI_Allgather(points(::2), 4, double, got, 4, double, MPI_COMM_SELF)
    call check(all(got == [1, -1, 3, -3]), 'a section of class(point)')
    parts => pairs%point
    call MPI_Allgather(parts, 4, double, got, 4, double, MPI_COMM_SELF)
    call check(all(got == [1, 2, 3, 4]), 'a pointer to components')
    call check(all(every_other(pairs, 32) == transfer(pairs(::2), 'a', 32)), 'class(*), 16 bytes')
    call check(all(every_other([1, 2, 3], 8) == transfer([1, 3], 'a', 8)), 'class(*), 4 bytes')
  end subroutine

  function every_other(anything, bytes) result(got)
    class(*), intent(in) :: anything(:)
    integer, intent(in) :: bytes
    character :: got(bytes)
    call MPI_Allgather(anything(::2), bytes, MPI_BYTE, got, bytes, MPI_BYTE, MPI_COMM_SELF)
  end function

  subroutine large_count()
    call MPI_Irecv(m(9, :), 8_MPI_COUNT_KIND, double, peer, 0, world, req(1))
    call posted()
    call MPI_Send(a(16:1:-2), 8_MPI_COUNT_KIND, double, peer, 0, world)
    call MPI_Wait(req(1), MPI_STATUS_IGNORE)
    want_m(9, :) = their_a(16:1:-2)
  end subroutine

  subroutine alltoallw()
    call MPI_Ialltoallw(a(::6), [1, 1], [8, 24], [double, double], m(5, :), [1, 1], [48, 0], &
                        [double, double], world, req(1))
    call MPI_Wait(req(1), MPI_STATUS_IGNORE)
    want_m(5, 7 - 6 * me) = want_a(7 + 12 * me)
    want_m(5, 7 - 6 * peer) = their_a(7 + 12 * me)
  end subroutine

  subroutine packing()
    character :: bytes(200)
    integer :: position
    integer(MPI_ADDRESS_KIND) :: at
    position = 0
    call MPI_Pack(m(3, :), 8, double, bytes(::2), 100, position, world)
    position = 0
    call MPI_Unpack(bytes(::2), 100, position, a(24:1:-3), 8, double, world)
    want_a(24:1:-3) = want_m(3, :)
    at = 0
    call MPI_Pack_external('external32  ', m(4, :), 8, double, bytes, 200_MPI_ADDRESS_KIND, at)
    at = 0
    call MPI_Unpack_external('external32', bytes, 64_MPI_ADDRESS_KIND, at, m(6, :), 8, double)
    want_m(6, :) = want_m(4, :)
  end subroutine

  subroutine refusals()
    integer :: ierror
    call MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN)
    call MPI_Irecv(m(9, :), 9, double, peer, 0, world, req(1), ierror)
    call check(ierror == MPI_ERR_BUFFER, 'a count beyond the section')
    call MPI_Send(m(9, :), 8, double, 2, 0, world, ierror)
    call check(ierror == MPI_ERR_RANK, 'a bad rank')
    call MPI_Buffer_attach(a(::2), 240, ierror)
    call check(ierror == MPI_ERR_BUFFER, 'attaching a section')
  end subroutine
end module

program sections_test
  use section_cases
  implicit none

  call MPI_Init()
  call MPI_Comm_rank(world, me)
  peer = 1 - me
  call run('strided', strided)
  call run('reversed', reversed)
  call run('every_other_row', every_other_row)
  call run('submatrix', submatrix)
  call run('block_3d', block_3d)
  call run('component', component)
  call run('complex_part', complex_part)
  call run('characters', characters)
  call run('zero_size', zero_size)
  call run('short_count', short_count)
  call run('first_element', first_element)
  call run('datatype_on_section', datatype_on_section)
  call run('expression', expression)
  call run('nonblocking', nonblocking)
  call run('persistent', persistent)
  call run('ibcast', ibcast)
  call run('iallreduce', iallreduce)
  call run('in_place', in_place)
  call run('gatherv', gatherv)
  call run('alltoall', alltoall)
  call run('bottom', bottom)
  call run('real16_sum', real16_sum)
  call run('polymorphic_and_subscripted', polymorphic_and_subscripted)
  call run('polymorphic_arrays', polymorphic_arrays)
  call run('large_count', large_count)
  call run('alltoallw', alltoallw)
  call run('packing', packing)
  call run('refusals', refusals)
  call MPI_Finalize()
contains
  subroutine run(label, body)
    character(*), intent(in) :: label
    interface
      subroutine body()
      end subroutine
    end interface
    current_case = label
    call fill()
    call body()
    call compare()
  end subroutine
end program
