! test: ranks=2 sources=assertions.f90
! Random sections under random datatypes, through each kind of call, against Fortran's own array
! assignment. Both ranks draw the same numbers, so each knows what the other sends.

module random_types
  use, intrinsic :: iso_fortran_env, only: int64
  use mpi_f08
  implicit none
  integer(int64) :: seed = 20240607

  ! A datatype of integers, and a model of it: where each lies, from 0, in the order of sending.
  type layout
    type(MPI_Datatype) :: handle
    integer, allocatable :: places(:)
    integer :: extent
  end type
contains
  integer function draw(low, high)
    integer, intent(in) :: low, high
    seed = mod(seed * 48271, 2147483647_int64)
    draw = low + int(mod(seed / 16, int(high - low + 1, int64)))
  end function

  function repeated(item, starts) result(places)
    type(layout), intent(in) :: item
    integer, intent(in) :: starts(:)
    integer, allocatable :: places(:)
    integer :: i
    places = [(item%places + starts(i) * item%extent, i = 1, size(starts))]
  end function

  subroutine release(it)
    type(layout), intent(inout) :: it
    if (it%handle /= MPI_INTEGER) call MPI_Type_free(it%handle)
  end subroutine

  ! No two integers overlap, so the datatype may also receive.
  recursive function random_layout(depth) result(it)
    integer, intent(in) :: depth
    type(layout) :: it, item
    type(MPI_Datatype) :: bare
    integer :: n, length, stride, lengths(3), starts(3), i, j
    if (depth == 0) then
      it = layout(MPI_INTEGER, [0], 1)
      return
    end if
    item = random_layout(depth - 1)
    n = draw(1, 4)
    length = draw(1, 3)
    stride = length + draw(0, 2)
    lengths = [length, n, 1]
    starts = [stride + n + 1, 0, n + draw(0, 1)]
    select case (draw(1, 4))
    case (1)
      call MPI_Type_contiguous(n, item%handle, bare)
      it%places = repeated(item, [(i, i = 0, n - 1)])
    case (2)
      call MPI_Type_vector(n, length, stride, item%handle, bare)
      it%places = repeated(item, [((i * stride + j, j = 0, length - 1), i = 0, n - 1)])
    case (3)
      call MPI_Type_indexed(3, lengths, starts, item%handle, bare)
      it%places = repeated(item, [((starts(i) + j, j = 0, lengths(i) - 1), i = 1, 3)])
    case default
      call MPI_Type_create_struct(2, [1, n], 4_MPI_ADDRESS_KIND * [n + length, 0], &
                                  [item%handle, MPI_INTEGER], bare)
      it%places = [item%places + n + length, (i, i = 0, n - 1)]
    end select
    it%extent = maxval(it%places) + draw(1, 2)
    call MPI_Type_create_resized(bare, 0_MPI_ADDRESS_KIND, 4_MPI_ADDRESS_KIND * it%extent, it%handle)
    call MPI_Type_commit(it%handle)
    call MPI_Type_free(bare)
    call release(item)
  end function
end module

module random_cases
  use assertions
  use random_types
  implicit none
  type(MPI_Comm), parameter :: world = MPI_COMM_WORLD
  integer(MPI_ADDRESS_KIND), parameter :: origin = 0
  integer, parameter :: most = 100000  ! integers in a message
  integer, parameter :: summing = 5, ways = 10
  integer :: me, peer
  integer, asynchronous :: exposed(most)
  type(MPI_Win) :: window
  type(MPI_File) :: file
  type(MPI_Op) :: adding
  type(layout) :: sent

  ! An array, and the subscripts of a section of it.
  type cut
    integer, allocatable :: whole(:, :, :, :)
    integer :: first(4), last(4), step(4)
  end type
contains
  function random_cut(least, offset) result(it)
    integer, intent(in) :: least, offset
    type(cut) :: it
    integer :: extents(4), bounds(4), i, longest
    extents = [(draw(1, 5), i = 1, 4)]
    longest = draw(1, 4)
    extents(longest) = 1
    extents(longest) = least / product(extents) + 1
    do i = 1, 4
      it%step(i) = max(1, draw(-2, 3))
      it%first(i) = max(1, draw(-1, 2))
      it%last(i) = it%first(i) + (extents(i) - 1) * it%step(i)
      bounds(i) = it%last(i) + max(0, draw(-1, 1))
      if (draw(1, 4) > 1) cycle
      it%step(i) = -it%step(i)
      it%last(i) = it%first(i)
      it%first(i) = it%last(i) - (extents(i) - 1) * it%step(i)
    end do
    allocate(it%whole(bounds(1), bounds(2), bounds(3), bounds(4)))
    it%whole = reshape([(offset + i, i = 1, product(bounds))], bounds)
  end function

  function section(it)
    type(cut), intent(in), target :: it
    integer, pointer :: section(:, :, :, :)
    section => it%whole(it%first(1):it%last(1):it%step(1), it%first(2):it%last(2):it%step(2), &
                        it%first(3):it%last(3):it%step(3), it%first(4):it%last(4):it%step(4))
  end function

  ! A user's operation sees the caller's datatype, over adjacent elements.
  subroutine add(invec, inoutvec, len, datatype)
    use, intrinsic :: iso_c_binding, only: c_f_pointer, c_ptr
    type(c_ptr), value :: invec, inoutvec
    integer :: len, i
    type(MPI_Datatype) :: datatype
    integer, pointer :: from(:), to(:)
    call check(datatype == sent%handle, 'the operation''s datatype')
    call c_f_pointer(invec, from, [len * sent%extent])
    call c_f_pointer(inoutvec, to, [len * sent%extent])
    associate (at => repeated(sent, [(i, i = 0, len - 1)]) + 1)
      to(at) = to(at) + from(at)
    end associate
  end subroutine

  ! Brings the peer's `from` into `to`. The way `summing` adds this rank's to it.
  subroutine carry(way, from, count, to, to_count, to_type)
    integer, intent(in) :: way, count, to_count
    integer, asynchronous :: from(:, :, :, :), to(:, :, :, :)
    type(MPI_Datatype), intent(in) :: to_type
    type(MPI_Request) :: requests(2)
    integer :: n
    n = count * size(sent%places)
    requests = MPI_REQUEST_NULL
    select case (way)
    case (1)
      call MPI_Sendrecv(from, count, sent%handle, peer, 0, to, to_count, to_type, peer, 0, world, &
                        MPI_STATUS_IGNORE)
    case (2)
      call MPI_Irecv(to, to_count, to_type, peer, 0, world, requests(1))
      call MPI_Issend(from, count, sent%handle, peer, 0, world, requests(2))
    case (3)
      call MPI_Send_init(from, count, sent%handle, peer, 0, world, requests(1))
      call MPI_Recv_init(to, to_count, to_type, peer, 0, world, requests(2))
      call MPI_Startall(2, requests)
    case (4)
      if (me == 1) call MPI_Ibcast(to, to_count, to_type, 0, world, requests(1))
      call MPI_Ibcast(from, count, sent%handle, me, world, requests(2))
      if (me == 0) call MPI_Ibcast(to, to_count, to_type, 1, world, requests(1))
    case (summing)
      if (sent%handle == MPI_INTEGER) then
        call MPI_Allreduce(from, to, count, MPI_INTEGER, MPI_SUM, world)
      else
        call MPI_Allreduce_init(from, to, count, sent%handle, adding, world, MPI_INFO_NULL, &
                                requests(1))
        call MPI_Start(requests(1))
      end if
    case (6)
      call MPI_Alltoallv(from, count * [me, peer], [0, 0], sent%handle, to, to_count * [me, peer], &
                         [0, 0], to_type, world)
    case (7)
      call MPI_Put(from, count, sent%handle, me, origin, n, MPI_INTEGER, window)
      call MPI_Win_fence(0, window)
      call MPI_Get(to, to_count, to_type, peer, origin, n, MPI_INTEGER, window)
      call MPI_Win_fence(0, window)
    case (8)
      call MPI_Accumulate(from, count, sent%handle, peer, origin, n, MPI_INTEGER, MPI_REPLACE, window)
      call MPI_Win_fence(0, window)
      call MPI_Get_accumulate(from, count, sent%handle, to, to_count, to_type, me, origin, n, &
                              MPI_INTEGER, MPI_SUM, window)
      call MPI_Win_fence(0, window)
    case (9)
      call MPI_File_write_at_all(file, place(me), from, count, sent%handle, MPI_STATUS_IGNORE)
      call MPI_Barrier(world)
      call MPI_File_iread_at(file, place(peer), to, to_count, to_type, requests(1))
    case default
      call MPI_File_iwrite_at(file, place(me), from, count, sent%handle, requests(1))
      call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
      call MPI_Barrier(world)
      call MPI_File_read_at_all_begin(file, place(peer), to, to_count, to_type)
      call MPI_File_read_at_all_end(file, to, MPI_STATUS_IGNORE)
    end select
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    if (requests(1) /= MPI_REQUEST_NULL) call MPI_Request_free(requests(1))
    if (requests(2) /= MPI_REQUEST_NULL) call MPI_Request_free(requests(2))
    call MPI_Barrier(world)
  end subroutine

  integer(MPI_OFFSET_KIND) function place(rank)
    integer, intent(in) :: rank
    place = 4 * most * rank
  end function

  subroutine try(way, large)
    integer, intent(in) :: way
    logical, intent(in) :: large
    integer, parameter :: apart = 100000000  ! between the two ranks' values
    type(cut), target :: from, to, want
    integer, pointer :: source(:, :, :, :), target(:, :, :, :), wanted(:, :, :, :)
    integer, allocatable :: from_at(:), to_at(:), mine(:), flat(:)
    integer :: count, i
    logical :: alike

    sent = random_layout(draw(0, 3))
    count = draw(1, 6)
    if (large) count = draw(1, most / sent%extent)
    from_at = repeated(sent, [(i, i = 0, count - 1)]) + 1
    alike = draw(0, 1) == 1 .or. way == summing
    to_at = merge(from_at, [(i, i = 1, size(from_at))], alike)
    from = random_cut(maxval(from_at), me * apart)
    to = random_cut(maxval(to_at), -apart)
    want = to
    source => section(from)
    target => section(to)
    wanted => section(want)

    mine = reshape(source, [size(source)])
    flat = reshape(wanted, [size(wanted)])
    flat(to_at) = mine(from_at) + (peer - me) * apart
    if (way == summing) flat(to_at) = flat(to_at) + mine(from_at)
    wanted = reshape(flat, shape(wanted))

    call carry(way, source, count, target, merge(count, size(to_at), alike), &
               merge(sent%handle, MPI_INTEGER, alike))
    call check(all(to%whole == want%whole), 'the receiving array')
    call release(sent)
  end subroutine

  subroutine rank_15()
    integer, asynchronous, save :: a(3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3), got(2**15)
    type(MPI_Request) :: request
    integer :: i
    a = reshape([(i, i = 1, size(a))], shape(a))
    call MPI_Isend(a(::2, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, ::2), &
                   size(got), MPI_INTEGER, peer, 0, world, request)
    call MPI_Recv(got, size(got), MPI_INTEGER, peer, 0, world, MPI_STATUS_IGNORE)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(all(got == [a(::2, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, 2:1:-1, :, &
                             2:1:-1, ::2)]), 'rank 15')
  end subroutine
end module

program random_sections_test
  use random_cases
  implicit none
  integer :: round

  call MPI_Init()
  call MPI_Comm_rank(world, me)
  peer = 1 - me
  call MPI_Op_create(add, .true., adding)
  call MPI_Win_create(exposed, 4_MPI_ADDRESS_KIND * most, 4, MPI_INFO_NULL, world, window)
  call MPI_Win_fence(0, window)
  call MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL)
  call MPI_File_open(world, 'sections', MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, &
                     MPI_INFO_NULL, file)
  call MPI_File_set_atomicity(file, .true.)
  do round = 1, 50 * ways
    write (current_case, '(a, i0)') 'round ', round
    call try(1 + mod(round, ways), round <= 2 * ways)
  end do
  call rank_15()
  call MPI_File_close(file)
  call MPI_Win_free(window)
  call MPI_Op_free(adding)
  call MPI_Finalize()
end program
