! test: ranks=1,3 sources=assertions.f90
! Each kind of argument that mpi_f08 converts, but for sections and callbacks.
program f08_test
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use assertions
  implicit none
  type(MPI_Comm), parameter :: world = MPI_COMM_WORLD, self = MPI_COMM_SELF
  integer :: me, ranks, provided
  logical :: flag

  call MPI_Initialized(flag)
  call check(.not. flag, 'not yet initialized')
  call MPI_Init_thread(required=MPI_THREAD_FUNNELED, provided=provided)
  call check(provided == MPI_THREAD_FUNNELED, 'thread level')
  call MPI_Comm_rank(rank=me, comm=world)
  call PMPI_Comm_size(world, ranks)
  call handles()
  call statuses()
  call indices()
  call many_requests()
  call strings()
  call info_strings()
  call topologies()
  call datatypes()
  call large_counts()
  call memory()
  call errors()
  call check(MPI_SUBARRAYS_SUPPORTED .and. MPI_Wtick() > 0, 'constants and functions')
  call MPI_Pcontrol(1)
  call MPI_Finalize()
  call MPI_Finalized(flag)
  call check(flag, 'finalized')

contains

  subroutine handles()
    type(MPI_Comm) :: copy
    call MPI_Comm_dup(world, copy)
    call check(copy /= world .and. .not. (copy == MPI_COMM_NULL), 'a new handle')
    call check(all(([copy, world] == world) .eqv. [.false., .true.]), 'elemental ==')
    call MPI_Comm_free(copy)
    call check(copy == MPI_COMM_NULL, 'a freed handle')
  end subroutine

  subroutine statuses()
    type(MPI_Status) :: status, again
    type(MPI_Message) :: message
    type(MPI_Request) :: request
    integer :: as_array(MPI_STATUS_SIZE), got(3), n
    call MPI_Isend([4, 5], 2, MPI_INTEGER, 0, 17, self, request)
    call MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, self, message, MPI_STATUS_IGNORE)
    call MPI_Mrecv(got, 3, MPI_INTEGER, message, status)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(all(got(:2) == [4, 5]) .and. message == MPI_MESSAGE_NULL, 'matched receive')
    call check(MPI_STATUS_IGNORE%MPI_TAG == 0, 'the sentinel is not written')
    call MPI_Status_f082f(status, as_array)
    call check(as_array(MPI_TAG) == 17 .and. as_array(MPI_SOURCE) == 0, 'status as an array')
    call MPI_Status_f2f08(as_array, again)
    call MPI_Get_count(again, MPI_INTEGER, n)
    call check(n == 2 .and. again%MPI_TAG == 17, 'status from an array')
  end subroutine

  subroutine indices()
    type(MPI_Request) :: requests(3)
    type(MPI_Status) :: each(3)
    integer, asynchronous :: got(3)
    integer :: i, which, done, list(3)
    do i = 1, 3
      call MPI_Irecv(got(i), 1, MPI_INTEGER, 0, i, self, requests(i))
    end do
    call MPI_Testany(3, requests, which, flag, each(1))
    call check(.not. flag .and. which == MPI_UNDEFINED, 'nothing has arrived')
    call MPI_Ssend(20, 1, MPI_INTEGER, 0, 2, self)
    call MPI_Waitany(count=3, array_of_requests=requests, index=which, status=each(1))
    call check(which == 2 .and. requests(2) == MPI_REQUEST_NULL, 'MPI_Waitany counts from 1')
    call MPI_Ssend(30, 1, MPI_INTEGER, 0, 3, self)
    call MPI_Waitsome(3, requests, done, list, each)
    call check(done == 1 .and. list(1) == 3 .and. each(1)%MPI_TAG == 3, 'MPI_Waitsome too')
    call MPI_Cancel(requests(1))
    call MPI_Waitall(3, requests, each)
    call MPI_Test_cancelled(each(1), flag)
    call check(flag .and. all(got(2:) == [20, 30]), 'cancelled')
    call MPI_Waitsome(3, requests, done, list, MPI_STATUSES_IGNORE)
    call MPI_Waitany(3, requests, which, MPI_STATUS_IGNORE)
    call check(done == MPI_UNDEFINED .and. which == MPI_UNDEFINED, 'no active request')
  end subroutine

  ! More handles than are converted on the stack.
  subroutine many_requests()
    integer, parameter :: n = 700
    type(MPI_Request) :: requests(2 * n)
    integer, asynchronous :: sent(n), got(n)
    integer :: i
    do i = 1, n
      sent(i) = -i
      call MPI_Irecv(got(i), 1, MPI_INTEGER, 0, i, self, requests(i))
      call MPI_Isend(sent(i), 1, MPI_INTEGER, 0, i, self, requests(n + i))
    end do
    call MPI_Waitall(2 * n, requests, MPI_STATUSES_IGNORE)
    call check(all(got == sent) .and. all(requests == MPI_REQUEST_NULL), 'many requests')
  end subroutine

  subroutine strings()
    character(MPI_MAX_OBJECT_NAME) :: name
    character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
    integer :: length
    name = repeat('x', len(name))
    call MPI_Comm_set_name(self, name)
    call MPI_Comm_get_name(self, name, length)
    call check(length == len(name) .and. verify(name, 'x') == 0, 'the longest name')
    call MPI_Comm_set_name(self, ' my own   ')
    call MPI_Comm_get_name(self, name, length)
    call check(name == ' my own' .and. length == 7, 'a name keeps its leading blanks')
    call MPI_Get_library_version(version, length)
    call check(version(:5) == 'Plait' .and. len_trim(version) == length, 'library version')
  end subroutine

  subroutine info_strings()
    type(MPI_Info) :: info
    character(8) :: text
    integer :: length
    call MPI_Info_create(info)
    call MPI_Info_set(info, '  colour ', ' green  ')
    call MPI_Info_get_nthkey(info, 0, text)
    call check(text == 'colour', 'a key loses its blanks')
    text = 'as it is'
    length = 0
    call MPI_Info_get_string(info, 'colour', length, text, flag)
    call check(flag .and. length == 5 .and. text == 'as it is', 'asking for the length')
    call MPI_Info_get_string(info, 'shape', length, text, flag)
    call check(.not. flag .and. length == 5 .and. text == 'as it is', 'a missing key')
    length = 3
    call MPI_Info_get_string(info, 'colour', length, text, flag)
    call check(text == 'gre' .and. length == 5, 'a cut value')
    call MPI_Info_get(info, 'colour', len(text), text, flag)
    call check(flag .and. text == 'green', 'a whole value')
    call MPI_Info_free(info)
  end subroutine

  subroutine topologies()
    type(MPI_Comm) :: grid, ring
    type(MPI_Group) :: group, even
    logical :: periods(2)
    integer :: dims(2), coords(2), left, right, in, out, got(2)
    call MPI_Cart_create(world, 2, [ranks, 1], [.true., .false.], .false., grid)
    call MPI_Cart_get(grid, 2, dims, periods, coords)
    call check(periods(1) .and. .not. periods(2) .and. coords(1) == me, 'logical arrays')
    call MPI_Cart_shift(grid, 0, 1, left, right)
    call MPI_Dist_graph_create_adjacent(world, 1, [left], MPI_UNWEIGHTED, 1, [right], &
                                        MPI_UNWEIGHTED, MPI_INFO_NULL, .false., ring)
    call MPI_Dist_graph_neighbors_count(ring, in, out, flag)
    call check(in == 1 .and. out == 1 .and. .not. flag, 'MPI_UNWEIGHTED')
    got = -1
    call MPI_Neighbor_alltoallw(me, [1], [0_MPI_ADDRESS_KIND], [MPI_INTEGER], got, [1], &
                                [4_MPI_ADDRESS_KIND], [MPI_INTEGER], ring)
    call check(all(got == [-1, left]), 'a datatype for each neighbour')
    call MPI_Comm_free(ring)
    call MPI_Dist_graph_create(world, 0, dims, dims, dims, MPI_WEIGHTS_EMPTY, MPI_INFO_NULL, &
                               .false., ring)
    call MPI_Dist_graph_neighbors_count(ring, in, out, flag)
    call check(in == 0 .and. flag, 'MPI_WEIGHTS_EMPTY')
    call MPI_Comm_group(world, group)
    call MPI_Group_range_incl(group, 1, reshape([0, ranks - 1, 2], [3, 1]), even)
    call MPI_Group_size(even, in)
    call check(in == (ranks + 1) / 2, 'ranges')
    call MPI_Group_free(even)
    call MPI_Group_free(group)
    call MPI_Comm_free(ring)
    call MPI_Comm_free(grid)
  end subroutine

  subroutine datatypes()
    type particle
      integer :: id
      real(dp) :: x(2)
    end type
    type(particle) :: p
    type(MPI_Datatype) :: record, parts(3)
    integer(MPI_ADDRESS_KIND) :: base, at(2), addresses(2)
    integer :: integers(3), bytes
    call MPI_Get_address(p, base)
    call MPI_Get_address(p%id, at(1))
    call MPI_Get_address(p%x, at(2))
    call check(MPI_Aint_add(base, MPI_Aint_diff(at(2), base)) == at(2), 'address arithmetic')
    call MPI_Type_create_struct(2, [1, 2], at - base, [MPI_INTEGER, MPI_DOUBLE_PRECISION], record)
    call MPI_Type_commit(record)
    p = particle(me + 7, [1.5d0, 2.5d0] + me)
    call MPI_Bcast(p, 1, record, 0, world)
    call check(p%id == 7 .and. all(p%x == [1.5d0, 2.5d0]), 'a derived type')
    call MPI_Type_get_contents(record, 3, 2, 3, integers, addresses, parts)
    call check(all(parts(:2) == [MPI_INTEGER, MPI_DOUBLE_PRECISION]), 'handles come back')
    call MPI_Type_free(record)
    call MPI_Sizeof(p%x, bytes)
    call MPI_Type_match_size(MPI_TYPECLASS_REAL, bytes, record)
    call MPI_Type_size(record, bytes)
    call check(bytes == 8, 'MPI_Sizeof')
    call MPI_Get_address(MPI_BOTTOM, base)
    call check(base == 0, 'the address of MPI_BOTTOM')
  end subroutine

  subroutine large_counts()
    integer(MPI_COUNT_KIND), parameter :: many = 2_MPI_COUNT_KIND**33
    integer(MPI_COUNT_KIND) :: size, counts(ranks)
    type(MPI_Datatype) :: huge_type
    integer :: narrow, i, all_ranks(ranks)
    call MPI_Type_contiguous(many, MPI_INTEGER, huge_type)
    call MPI_Type_size(huge_type, size)
    call MPI_Type_size(huge_type, narrow)
    call check(size == 4 * many .and. narrow == MPI_UNDEFINED, 'a large size')
    call MPI_Type_free(huge_type)
    counts = 1
    call MPI_Allgatherv(me, 1_MPI_COUNT_KIND, MPI_INTEGER, all_ranks, counts, &
                        [(int(ranks - i, MPI_ADDRESS_KIND), i = 1, ranks)], MPI_INTEGER, world)
    call check(all(all_ranks == [(ranks - i, i = 1, ranks)]), 'arrays of large counts')
  end subroutine

  subroutine memory()
    type(c_ptr) :: address, detached
    integer, pointer, contiguous :: block(:)
    integer :: size, got
    call MPI_Alloc_mem(4000_MPI_ADDRESS_KIND, MPI_INFO_NULL, address)
    call c_f_pointer(address, block, [1000])
    call MPI_Buffer_attach(block, 4000)
    call MPI_Bsend(42, 1, MPI_INTEGER, 0, 0, self)
    call MPI_Recv(got, 1, MPI_INTEGER, 0, 0, self, MPI_STATUS_IGNORE)
    call MPI_Buffer_detach(detached, size)
    call check(c_associated(detached, address) .and. size == 4000 .and. got == 42, 'detached')
    call MPI_Free_mem(block)
    call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0)
    call MPI_Buffer_detach(detached, size)
    call check(c_associated(detached, c_loc(MPI_BUFFER_AUTOMATIC)), 'MPI_BUFFER_AUTOMATIC')
  end subroutine

  subroutine errors()
    character(MPI_MAX_ERROR_STRING) :: text
    type(MPI_Request) :: none(1)
    integer :: ierror, length
    call MPI_Comm_set_errhandler(self, MPI_ERRORS_RETURN, ierror)
    call check(ierror == MPI_SUCCESS, 'ierror on success')
    call MPI_Send(me, 1, MPI_INTEGER, 5, 0, self, ierror)
    call MPI_Error_string(ierror, text, length)
    call check(ierror == MPI_ERR_RANK .and. index(text, 'MPI_Send: dest is 5') > 0, text(:length))
    call MPI_Waitall(-1, none, MPI_STATUSES_IGNORE, ierror)
    call check(ierror /= MPI_SUCCESS, 'a negative number of handles')
  end subroutine
end program
